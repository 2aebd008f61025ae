/** Whole seconds from the scenario's start. Negative for earlier times that a snapshot records. */
export type Instant = number;

export interface TimeInterval {
  readonly from: Instant;
  readonly until: Instant;
}

/** An absolute time, or one that is relative to the time of evaluation, such as `now+1hour`. */
export type TimeSpec = { readonly at: Instant } | { readonly afterSec: number };

export function resolveTimeSpec(timeSpec: TimeSpec, now: Instant): Instant {
  return 'at' in timeSpec ? timeSpec.at : now + timeSpec.afterSec;
}

/** A number for each TRES, by Slurm's lower-case name: `cpu`, `mem` (in MiB), `node`, `billing`, `gres/gpu:a100`. */
export type TresMap = ReadonlyMap<string, number>;

/** Slurm's UNLIMITED, and any limit that is not set. */
export const UNLIMITED = Number.POSITIVE_INFINITY;

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;

/** Later than any simulated time, but a V8 small integer: Infinity in a field would box every number in it. */
export const NEVER = 0x3fffffff;

/** The duration in minutes that Slurm plans with for a job that has no time limit. */
export const YEAR_MIN = (365 * DAY) / 60;

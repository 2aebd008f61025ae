// A limit that Slurm enforces, from any source: a partition, a QOS, an association or a site rule.
import type { Measure } from '../../model/measure.ts';

/** Whose jobs count against a limit, from the narrowest to the widest. */
export const LIMIT_SCOPES = ['job', 'user', 'account', 'all'] as const;
export type LimitScope = (typeof LIMIT_SCOPES)[number];

/** The measures of accounting limits, and those that only partitions and site rules have. */
export type LimitMeasure = Measure | 'per-cpu' | 'per-gpu' | 'tasks' | 'array-tasks';

export interface EffectiveLimit {
  readonly scope: LimitScope;
  readonly measure: LimitMeasure;
  /** A TRES name. Absent for a limit on jobs, tasks or time. */
  readonly resource?: string;
  /** Times are in minutes, and memory is in MiB. */
  readonly limit: number;
  /** A path such as `qos.ga-1gpu.MaxTRESPerUser`. */
  readonly setting: string;
  /** All partitions whose jobs count against the same counter. Empty if it is not shared. */
  readonly sharedPartitions: readonly string[];
  /** The amount that counts against the limit now. Set only for one user, at a known time. */
  readonly used?: number;
  /** The setting that takes precedence. If it is set, Slurm does not test this limit. */
  readonly maskedBy?: string;
}

/** Equal for limits on the same quantity. */
export function getQuantityKey({ scope, measure, resource }: EffectiveLimit): string {
  return `${scope} ${measure} ${resource}`;
}

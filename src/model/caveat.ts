// A caveat records something that can affect scheduling, and was not modelled, not read or not observed.
import { getSubmittedId } from './het-job.ts';

/**
 * - `submission`: only whether and how sbatch accepts a new job. The jobs in a snapshot are already accepted.
 * - `timing`: start times and pending reasons, but not whether jobs are accepted or can ever start.
 * - `order`: only the order of pending jobs.
 * - `none`: nothing. Slurm parses a value differently from how it is written, and the simulation does the same.
 */
export const CAVEAT_EFFECTS = ['submission', 'timing', 'order', 'none'] as const;
export type CaveatEffect = (typeof CAVEAT_EFFECTS)[number];

export const SCOPE_KINDS = ['nodes', 'partitions', 'qos', 'accounts', 'users', 'licenses'] as const;
export type ScopeKind = (typeof SCOPE_KINDS)[number];

/** Entity names by kind. A job is in scope if it can use any of them; an account includes its descendants. */
export type CaveatScope = { readonly [Kind in ScopeKind]?: readonly string[] };

/** The fields of a caveat that appear in results. */
export interface CaveatData {
  /** A path such as `config.PreemptMode`, an sbatch option, or a client call. */
  readonly setting: string;
  readonly message: string;
  /** The IDs of the jobs whose request or state is affected. */
  readonly jobs?: readonly number[];
}

export interface Caveat extends CaveatData {
  /** Absent if it can change any part of a result. */
  readonly affects?: CaveatEffect;
  /** `{}` matches every job. If absent, a `setting` such as `qos.NAME.Flags` is scoped to the entity NAME. */
  readonly scope?: CaveatScope;
}

export function toCaveatData({ setting, message, jobs }: Caveat): CaveatData {
  return jobs === undefined ? { setting, message } : { setting, message, jobs: [...new Set(jobs.map(getSubmittedId))] };
}

// Randomly generated jobs. Nothing here depends on the policy, so every policy gets the same jobs.
import type { Capacity } from './quantities.ts';
import type { Request } from './request.ts';
import type { JobSpec } from './scenario.ts';

export type DistributionShape =
  | { readonly kind: 'uniform' }
  | { readonly kind: 'exponential'; readonly mean: number }
  | { readonly kind: 'lognormal'; readonly median: number; readonly p95: number };

/** Samples are clamped to `min` and `max`. A constant is a uniform distribution with `min === max`. */
export type Distribution = DistributionShape & { readonly min: number; readonly max: number };

export interface WeightedChoice<Value> {
  readonly value: Value;
  readonly weight: number;
}

/** `share` is the fraction of submissions that consist of several jobs, and `size` is their job count. */
export interface BatchDistribution {
  readonly share: number;
  readonly size: Distribution;
}

export interface SyntheticGroup {
  readonly kind: 'synthetic';
  readonly name: string;
  readonly users: readonly WeightedChoice<string>[];
  /** `load` is the requested fraction of the cluster's GPU time, or of its CPU time if the jobs request no GPU. */
  readonly rate: { readonly jobsPerDay: number } | { readonly load: number };
  readonly scale: number;
  /** Relative submission rates for equal intervals of a day, from midnight. The length divides 24. */
  readonly daily: readonly number[];
  /** Relative rates for the seven days, from Monday. */
  readonly weekly: readonly number[];
  readonly requests: readonly WeightedChoice<Request>[];
  readonly runtimeSec: Distribution;
  /** The ratio of time limit to run time. */
  readonly overstate: Distribution;
  readonly noTimeShare: number;
  /** The upper bound of run times and time limits. */
  readonly maxTimeMin: number;
  /** Time limits are rounded up to a multiple of this. */
  readonly timeStepMin: number;
  /** Batches of equivalent jobs that may run concurrently, as in a parameter sweep. */
  readonly bursts: BatchDistribution;
  /** Batches of equivalent jobs that run sequentially, with `--dependency=singleton`. */
  readonly chains: BatchDistribution;
}

export interface ResampledGroup {
  readonly kind: 'resampled';
  readonly name: string;
  /** The jobs of a trace, sorted by submit time. */
  readonly jobs: readonly JobSpec[];
  readonly scale: number;
}

export type WorkloadGroup = SyntheticGroup | ResampledGroup;

export interface Workload {
  /** The duration of the arrival period. */
  readonly spanSec: number;
  readonly warmUpSec?: number;
  readonly groups: readonly WorkloadGroup[];
  /** The capacity that `load` is a fraction of. */
  readonly capacity: Capacity;
  /** The ID of the first generated job, which follows the IDs of the listed jobs. */
  readonly firstId: number;
}

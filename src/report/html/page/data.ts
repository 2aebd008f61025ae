// The data embedded in a run's page. Long lists are numeric columns, and each string is an index into `strings`.
import type { Instant } from '../../../model/units.ts';
import type { Outage } from '../../../study/outages.ts';

type Columns<Name extends string> = Readonly<Record<Name, number[]>>;

/** Sentinel for an absent time, task ID or string index. */
export const NONE = -(2 ** 31);

/** Time intervals, each with the index of its job. */
export type IntervalColumns<ExtraColumn extends string = never> = Columns<'job' | 'from' | 'until' | ExtraColumn>;

/** One value per element of `RunPageData.sampledAt`. */
export interface SampledSeries {
  readonly name: string;
  readonly values: readonly number[];
}

export interface LimitData {
  readonly title: string;
  /** The holders with the highest mean usage relative to the limit, out of `holderCount`. */
  readonly holders: readonly { readonly name: string; readonly used: number[]; readonly limit: number[] }[];
  readonly holderCount: number;
  /** The total time for which the limit blocked jobs. */
  readonly blockedSec: number;
  /** The fraction of the time during which at least one holder was at the limit. */
  readonly saturatedFraction: number;
}

/** A node has one row per GPU, followed by one row per concurrent job that holds none of its GPUs. */
export interface TimelineNode {
  readonly name: string;
  readonly gpuCount: number;
  readonly rowCount: number;
}

export interface RunPageData {
  readonly epochSec: number;
  readonly timezone: string;
  readonly from: Instant;
  readonly until: Instant;
  /** The `slurmsim why` command line, up to the job ID. */
  readonly whyCommand: string;
  readonly nodes: readonly TimelineNode[];
  readonly outages: readonly Outage[];
  /** True if a job that is still pending never starts. */
  readonly isSettled: boolean;
  readonly partitions: readonly { readonly name: string; readonly nodes: readonly number[] }[];
  readonly strings: readonly string[];
  /** `cause` is sbatch's error lines for a rejected job, and the last Reason for a pending one. */
  readonly jobs: Columns<
    | 'id'
    | 'task'
    | 'user'
    | 'account'
    | 'partition'
    | 'name'
    | 'request'
    | 'state'
    | 'nodes'
    | 'cause'
    | 'backfilled'
    | 'restarts'
    | 'submit'
    | 'start'
    | 'end'
  >;
  /** One entry per range of adjacent rows of one node that a job was allocated. `firstRow` is within the node. */
  readonly bars: IntervalColumns<'node' | 'firstRow' | 'rowCount'>;
  /** The parts of GPUs that jobs held as shards or through MPS. Those jobs also have a bar below the node's GPUs. */
  readonly gpuShares: IntervalColumns<'node' | 'gpu' | 'fraction'>;
  /** Sorted by job, then by time. */
  readonly waits: IntervalColumns<'reason'>;
  readonly sampledAt: readonly Instant[];
  readonly idle: readonly SampledSeries[];
  readonly fairShare: readonly SampledSeries[];
  readonly limits: readonly LimitData[];
}

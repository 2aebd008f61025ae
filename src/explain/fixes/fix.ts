// Changes that may start a job sooner, and the results of simulating them.
import type { Caveat } from '../../model/caveat.ts';
import type { Command, JobChanges } from '../../model/command.ts';
import type { JobRef, Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import type { FixTarget } from './target.ts';

/** In ascending order of impact. Fixes are listed in this order. */
export const FIX_KINDS = [
  'release',
  'correction',
  'time',
  'partition',
  'qos',
  'account',
  'memory',
  'postpone',
  'more-nodes',
  'any-node',
  'segment',
  'no-reservation',
  'share-nodes',
  'gpu-type',
  'cpus',
  'gpus',
  'nodes',
  'tasks',
  'several',
  'rename',
  'make-eligible',
  'cancel',
  'grant',
  'policy',
  'priority',
] as const;

export type FixKind = (typeof FIX_KINDS)[number];

/** A change to a job's request. */
export type Edit = Pick<JobChanges, 'request' | 'resources'>;

export interface FixCandidate {
  readonly kind: FixKind;
  readonly by: 'user' | 'admin';
  readonly edit?: Edit;
  /** Commands that are run in addition to the edit. */
  readonly commands?: readonly Command[];
  /** The job that is edited, if it is a prerequisite of the queried job. */
  readonly prerequisite?: FixTarget;
  /** The earliest time at which the fix can be applied, if that is in the future. */
  readonly notBefore?: Instant;
  /** Set if it makes several independent changes. */
  readonly isCompound?: boolean;
  /** Set if it edits every pending task of the array so that more of them run concurrently. */
  readonly isForConcurrency?: boolean;
  /** Set to resubmit the job even though `scontrol update` could apply the edit. */
  readonly isResubmitted?: boolean;
}

/** A candidate as entries of a scenario. */
export interface FixSteps {
  readonly at: Instant;
  readonly commands: readonly Command[];
  /** The queued jobs or tasks that the edit applies to. */
  readonly editedJobs: readonly JobRef[];
  /** The request before and after the edit. */
  readonly before: Request;
  readonly after: Request;
  /** `isFirst` is set if sbatch accepts it before `commands` have run. */
  readonly submission?: { readonly spec: JobSpec; readonly isFirst: boolean };
}

export type Quantity = 'tasks' | 'nodes' | 'cpus' | 'gpus' | 'gpuShares' | 'memoryMiB' | 'timeLimitMin';

/** A total over all nodes of the job. */
export interface QuantityChange {
  readonly quantity: Quantity;
  readonly from: number;
  readonly to: number;
}

export type Cost =
  | { readonly kind: 'times-out'; readonly runtimeSec: number }
  | { readonly kind: 'exhausts-budget'; readonly elapsedSec: number }
  | { readonly kind: 'loses-work'; readonly job: JobRef; readonly elapsedSec: number }
  /** Dependants that can never start. */
  | { readonly kind: 'breaks-dependants'; readonly jobs: readonly JobRef[] }
  /** Dependants that no longer wait for the job. */
  | { readonly kind: 'releases-dependants'; readonly jobs: readonly JobRef[] }
  /** `hasEnded` is set if the prerequisites have ended, so that only their result is ignored. */
  | { readonly kind: 'skips-dependency'; readonly jobs: readonly JobRef[]; readonly hasEnded: boolean }
  /** `isCertain` is set if none of the `previousTypes` is still possible. */
  | {
      readonly kind: 'other-gpus';
      readonly types: readonly string[];
      readonly previousTypes: readonly string[];
      readonly isCertain: boolean;
    }
  /** Pending jobs whose time limit Slurm replaces. Without `isCertain`, it does so only if it was not their `--time`. */
  | { readonly kind: 'resets-time-limits'; readonly jobs: readonly JobRef[]; readonly isCertain: boolean }
  | { readonly kind: 'preemptible' }
  | { readonly kind: 'shares-cores' }
  /** The ratio of the new billing rate to the old, including the QOS's UsageFactor. */
  | { readonly kind: 'billing'; readonly factor: number }
  | { readonly kind: 'preempts'; readonly jobs: readonly JobRef[] }
  /** `longestSec` is a lower bound if some of the jobs had not started when the trial ended. */
  | { readonly kind: 'delays'; readonly jobs: readonly JobRef[]; readonly longestSec: number };

export interface Fix extends FixCandidate, FixSteps {
  readonly start: Instant;
  readonly commands: readonly Command[];
  /** The last time at which it can be applied. Absent if it was verified for `VALIDITY_MIN` and has no known end. */
  readonly deadline?: Instant;
  readonly changes: readonly QuantityChange[];
  readonly costs: readonly Cost[];
  /** The caveats that apply only with the fix. */
  readonly caveats: readonly Caveat[];
  /** The number of the array's tasks that run at `start`, without and with the fix. */
  readonly concurrency?: { readonly from: number; readonly to: number };
  /** Other partitions, QOSs or accounts with the same result. */
  readonly alternatives?: readonly string[];
}

export interface FixSearchResult {
  /** The user's fixes, then an administrator's, each in ascending order of impact. */
  readonly fixes: readonly Fix[];
  /** Set if the search ran out of budget: a fix that starts the job later than this may have been missed. */
  readonly searchedTo?: Instant;
}

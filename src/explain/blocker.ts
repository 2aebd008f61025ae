// The conditions that prevent a job from starting, as codes and numbers.

import type {
  BlockShortage,
  NodeMismatchReason,
  NodeShortage,
  NodeStatusCounts,
  PrecedenceCause,
  ShareComparison,
  ShareUsage,
} from '../engine/query.ts';
import type { LimitName } from '../model/accounting.ts';
import type { NodeIndex } from '../model/cluster.ts';
import type { Measure } from '../model/measure.ts';
import type { JobState } from '../model/outcome.ts';
import type { Reason, SlurmError } from '../model/reason.ts';
import type { CauseValues, NodeMismatch, PartitionViolation, RejectionCause } from '../model/rejection.ts';
import type { DependencyTerm, JobRef } from '../model/request.ts';
import type { JobSpec } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import type { LimitOwner } from './limit-owner.ts';

export type { NodeMismatchReason, NodeShortage, NodeStatusCounts, ShareComparison, ShareUsage };

/** A running job that holds `amount` of the requested resource. */
export interface ResourceHolder {
  readonly job: JobRef;
  readonly user: string;
  readonly amount: number;
  /** Absent if the job has no end time. */
  readonly endsAt?: Instant;
  /** Whether the job has been preempted and is in its grace time. */
  readonly isInGrace: boolean;
  /** Set if the job has no `endsAt` only because it is not executing now. */
  readonly state?: 'CONFIGURING' | 'SUSPENDED';
}

/** A job that another depends on, directly or transitively. */
export interface DependencyLink {
  readonly job: JobRef;
  readonly state: JobState;
  readonly endsAt?: Instant;
  readonly exitCode?: number;
  readonly isCompleting?: boolean;
  /** The main blocker of a pending job at the root of the chain. */
  readonly blocker?: Blocker;
}

/** Pending jobs for the same nodes that are at a limit, and so do not delay the job that is first in the queue. */
export interface QueueHead {
  readonly limitedJobs: readonly JobRef[];
  /** The limit that blocks `limitedJobs[0]`, and that job's user. */
  readonly setting?: string;
  readonly user: string;
}

/** A job that is ahead in the queue. */
export interface PrecedingJob extends PrecedenceCause {
  readonly job: JobRef;
  readonly user: string;
  readonly partition: string;
  readonly priority: number;
  readonly ownPriority: number;
  readonly shares?: ShareComparison;
}

export interface BlockerDetails {
  hold: { readonly by: 'user' | 'admin' | 'scheduler' | 'reservation' };
  'begin-time': { readonly until: Instant; readonly isRequeued: boolean };
  dependency: {
    readonly term: DependencyTerm;
    readonly hasFailed: boolean;
    readonly chain: readonly DependencyLink[];
    /** Set if Slurm cancels the job when the dependency fails: by the job's option, or by DependencyParameters. */
    readonly cancelledBy?: 'option' | 'config';
  };
  throttle: { readonly holders: readonly ResourceHolder[] };
  'reservation-inactive': { readonly name: string; readonly start: Instant };
  'qos-revoked': { readonly qos: string };
  'partition-rule': PartitionViolation;
  limit: {
    readonly name: LimitName;
    readonly measure: Measure;
    readonly owner: LimitOwner;
    /** The set of jobs whose usage is summed. */
    readonly scope: 'job' | 'user' | 'account' | 'all-users';
    readonly account?: string;
    /** The partitions whose usage is summed, if the limit is attached to partitions. */
    readonly partitions: readonly string[];
    /** In ascending order of `endsAt`. */
    readonly holders: readonly ResourceHolder[];
    /** The time at which enough of `holders` will have ended. */
    readonly freeAt?: Instant;
    /** How the usage of a budget decreases. Absent if it never does. */
    readonly recovery?: 'reset' | 'decay';
    /** Whether the remaining time of running jobs counts against a budget (AccountingStorageEnforce=safe). */
    readonly isSafe: boolean;
    /** Whether `requested` is sbatch's estimate, which may differ from the job's allocation. */
    readonly isEstimate?: boolean;
  };
  licenses: { readonly holders: readonly ResourceHolder[]; readonly completingCount: number };
  'node-mismatch': {
    readonly nodeCounts: NodeStatusCounts;
    readonly mismatch: NodeMismatch;
    /** The GPU types in the partition. */
    readonly gpuTypes: readonly string[];
    /** The partition's nodes whose GPUs Slurm does not count, because their registration is invalid. */
    readonly invalidNodes: readonly NodeIndex[];
  };
  'nodes-unavailable': { readonly nodes: readonly NodeIndex[]; readonly nodeReasons: readonly string[] };
  /** The jobs in `heldBy` are COMPLETING: on nodes that the job needs, or, with `setting`, under CompleteWait. */
  completing: { readonly nodes: readonly NodeIndex[]; readonly until: Instant };
  'powering-down': { readonly nodes: readonly NodeIndex[]; readonly until: Instant };
  /** The job is CONFIGURING. */
  booting: { readonly nodes: readonly NodeIndex[] };
  reserved: {
    readonly name: string;
    readonly start: Instant;
    readonly end: Instant;
    readonly isMaintenance: boolean;
    readonly nodes: readonly NodeIndex[];
    /** The run time that Slurm assumes for the job. */
    readonly durationSec: number;
  };
  busy: {
    readonly nodeCounts: NodeStatusCounts;
    readonly holders: readonly ResourceHolder[];
    readonly maxFree?: number;
    /** The jobs that hold shards or MPS of GPUs that this job needs whole, or the reverse. */
    readonly gpuSharingHolders: readonly JobRef[];
    /** Whether one of `holders` is allocated all of a node's memory without having requested an amount. */
    readonly hasAllMemoryHolder: boolean;
    readonly queueHead?: QueueHead;
    /** Set if enough nodes are free, but not within the blocks that topology/block requires. */
    readonly blockShortage?: BlockShortage;
  };
  /** The job fits, but not under as few leaf switches as `--switches` requests. */
  switches: { readonly count: number; readonly until: Instant };
  priority: { readonly precedingCount: number; readonly precedingJob: PrecedingJob; readonly hasBackfill: boolean };
  promised: {
    readonly precedingJob: PrecedingJob;
    readonly nodes: readonly NodeIndex[];
    readonly start: Instant;
    readonly durationSec: number;
  };
  /** The backfill cycle ends before it reaches the job. */
  'backfill-depth': Record<never, never>;
  'next-pass': Record<never, never>;
  /** `blocker` stops `spec`, another component of the same heterogeneous job. */
  component: { readonly spec: JobSpec; readonly blocker: Blocker };
  /** The components exceed a limit together. */
  'component-limit': Record<never, never>;
  /** The components do not fit on separate nodes. */
  'component-nodes': { readonly componentCount: number };
  /** No blocker was found, but the next passes do not start the job. */
  skipped: Record<never, never>;
  /** The cluster reports it, and the model cannot account for it. `text` is as Slurm printed it. */
  reported: { readonly source: 'squeue' | 'sbatch'; readonly text: string };
  rejected: {
    readonly refusal: SlurmError;
    readonly rule?: string;
    readonly choices?: readonly string[];
    /** Whether a live cluster rejected the job for a cause that the model does not reproduce. */
    readonly isUnexplained?: boolean;
  };
}

export type BlockerCause = keyof BlockerDetails;

/** `partition` is absent if the blocker holds in all of the job's partitions. */
export interface BlockerBase extends CauseValues {
  /** Whether only an action of a user or an administrator can remove the blocker. */
  readonly lasting: boolean;
  /** Whether it would also block the job on an idle cluster. A placement on a busy cluster may still satisfy it. */
  readonly blocksWhenIdle?: boolean;
  /** The Reason that Slurm gives for it. */
  readonly reason?: Reason;
  /** Set on the one blocker for which the submission was rejected. */
  readonly rejection?: RejectionCause;
  readonly heldBy?: readonly JobRef[];
}

export type BlockerOf<C extends BlockerCause> = { readonly cause: C } & BlockerBase & BlockerDetails[C];
export type Blocker = { [C in BlockerCause]: BlockerOf<C> }[BlockerCause];

export function isLasting({ lasting }: Blocker): boolean {
  return lasting;
}

/** A key that is equal for blockers which differ only in their amounts. */
export function getCauseKey(blocker: Blocker | undefined): string {
  if (blocker?.cause === 'component') return `${blocker.spec.id},${getCauseKey(blocker.blocker)}`;
  const name = blocker?.cause === 'reserved' ? blocker.name : blocker?.cause === 'hold' ? blocker.by : undefined;
  return [blocker?.cause, blocker?.setting, blocker?.resource, blocker?.lasting, name].join();
}

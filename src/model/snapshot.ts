// The captured state of a live cluster. The job specifications are in `Scenario.jobs`.

import type { NodeIndex } from './cluster.ts';
import type { ReservationSpec } from './command.ts';
import type { Reason } from './reason.ts';
import type { Request, Resources } from './request.ts';
import type { Instant, TresMap } from './units.ts';

/** The resources allocated to a running job on one node. */
export interface SnapshotAllocation {
  readonly node: NodeIndex;
  /** Slurm's CPU_IDs: every thread of every allocated core, in ascending order. */
  readonly threads: readonly number[];
  readonly memoryMiB: number;
  readonly gpus: readonly number[];
  /** By GPU index, the shard or MPS units. If unset, they are inferred from the request. */
  readonly gpuShares?: readonly number[];
}

export interface SnapshotRun {
  readonly start: Instant;
  readonly partition: string;
  readonly timeLimitMin: number;
  /** When the job is expected to release its nodes, if that is not `timeLimitMin` after `start`. */
  readonly end?: Instant;
  /** Whether the job has been preempted, and is in its grace time until `end`. */
  readonly isInGrace?: boolean;
  /** In node order. */
  readonly shares: readonly SnapshotAllocation[];
}

/** A job, or the tasks of an array that shared one job record. */
export interface SnapshotJob {
  readonly id: number;
  readonly tasks?: readonly number[];
  /** Set for tasks whose request has been updated, and so differs from that of their array. */
  readonly request?: Request;
  /** Set if the job may have requested these instead: scontrol prints both requests in the same way. */
  readonly alternativeResources?: Resources;
  /** Set for tasks that have been requeued, and so have a later submit time than their array. */
  readonly submit?: Instant;
  /** The JobState that Slurm printed, if it is neither PENDING nor RUNNING, such as COMPLETING or SUSPENDED. */
  readonly state?: string;
  /** The number of requeues. */
  readonly restartCount?: number;
  /** 0 for a held job. */
  readonly priority?: number;
  /** Set only for a running job. */
  readonly run?: SnapshotRun;
  /** Set for a job that is kept only because another depends on it. */
  readonly ended?: 'COMPLETED' | 'FAILED';
  /** A pending job's Reason, as squeue printed it. It may be stale. */
  readonly reason?: string;
  /** `reason` as a code, which is the job's initial Reason in the simulation. */
  readonly storedReason?: Reason;
  /** LastSchedEval: when a scheduler last evaluated the job. `reason` may date from then. */
  readonly lastEvaluation?: Instant;
  /** EligibleTime, which may be in the future. */
  readonly eligible?: Instant;
  /** AccrueTime: when the job began to accrue age priority; absent if it is not accruing. */
  readonly accrue?: Instant;
  /** The start time that `squeue --start` reported. */
  readonly expectedStart?: Instant;
}

/** Decayed usage as of second 0, which is the last priority update. */
export interface PastUsage {
  /** Billing seconds, for fair-share. */
  readonly raw: number;
  readonly wallMin: number;
  readonly tresMin: TresMap;
  /** The remaining TRES run minutes according to Slurm, for each TRES that has a run-minutes limit. */
  readonly tresRunMin?: TresMap;
  /** The number of running jobs that Slurm reported together with `tresRunMin`. */
  readonly runningJobCount?: number;
}

/** An account's usage includes that of its descendants. */
export interface AssociationUsage extends PastUsage {
  readonly account: string;
  readonly user?: string;
  readonly partition?: string;
}

/** The usage of the whole QOS, or of one `account` or one `user` in it. */
export interface QosUsage extends PastUsage {
  readonly qos: string;
  readonly account?: string;
  readonly user?: string;
}

export interface Snapshot {
  /** The capture time; -1 if the snapshot has no jobs and no time. It is the only second already simulated. */
  readonly at: Instant;
  /** The user who captured the snapshot. */
  readonly user?: string;
  /** Set if `-M` or SLURM_CLUSTERS selected the cluster, so that a command for it needs `-M` too. */
  readonly chosenCluster?: string;
  /** True if no name was replaced by a pseudonym. */
  readonly hasRealNames?: boolean;
  readonly lastBackfill?: Instant;
  /** The latest end time of the finished jobs that slurmctld had not purged. An earlier Reason may be stale. */
  readonly lastJobEnd?: Instant;
  /** Licenses in use outside `jobs`, for example by other clients of a license server. */
  readonly externalLicenses?: ReadonlyMap<string, number>;
  /** The settings that `--set` or `extends` changed after the capture. Observations that depend on one are stale. */
  readonly changedSettings?: readonly string[];
  readonly jobs: readonly SnapshotJob[];
  readonly reservations: readonly ReservationSpec[];
  readonly associationUsage: readonly AssociationUsage[];
  readonly qosUsage: readonly QosUsage[];
}

const jobIndexBySnapshot = new WeakMap<Snapshot, Map<number, SnapshotJob[]>>();

/** Returns the record of the job `id`, or of its array task `task`. */
export function findSnapshotJob(snapshot: Snapshot, id: number, task?: number): SnapshotJob | undefined {
  const jobsById = jobIndexBySnapshot.getOrInsertComputed(snapshot, () => Map.groupBy(snapshot.jobs, (job) => job.id));
  return jobsById.get(id)?.find((job) => task === undefined || job.tasks?.includes(task));
}

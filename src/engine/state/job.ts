// slurmctld's record of a job. An array is one Job until its tasks are split off. The fields are read-only: the mutators
// of State change them.

import type { NodeIndex } from '../../model/cluster.ts';
import type { Run, Suspension } from '../../model/outcome.ts';
import type { DependencyTerm, Request } from '../../model/request.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { Mutable } from '../common/mutable.ts';
import type { NodeSet } from '../common/node-set.ts';
import { NONE, type StoredReason } from '../common/reasons.ts';
import type { ApplicableLimits } from '../config/applicable-limits.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import { countCommonNodes } from '../placement/nodes/sparse-node-set.ts';
import type { JobSubmission } from './job-submission.ts';

export interface CurrentRun {
  readonly start: Instant;
  readonly partitionRequest: PartitionRequest;
  readonly allocation: Allocation;
  /** If the job has lost nodes: when it last did, and its first allocation. */
  readonly lastResize: { readonly at: Instant; readonly from: Allocation } | undefined;
  readonly backfilled: boolean;
  readonly reservation: string | undefined;
  readonly billing: number;
  /** The priority at the start. It is 0 unless there is a journal, or the QOS has PreemptMode=WITHIN. */
  readonly priority: number;
  readonly accumulatesUsage: boolean;
  readonly isChargedToBudgets: boolean;
  /** Whether the job waits for its nodes to boot. `start` is then provisional, and no usage accumulates. */
  readonly isConfiguring: boolean;
  /** Set if it was CONFIGURING: when that began. */
  readonly allocatedAt: Instant | undefined;
  readonly suspensions: readonly Suspension[] | undefined;
  /** Set while `scontrol suspend` has taken its cores from `allocation`: the allocation with them. */
  readonly allocationToResume: Allocation | undefined;
  /** When its script starts, after the prolog. */
  readonly scriptStart: Instant;
}

/** A linked list, latest first. Array tasks and forks share its tail. */
export interface ReasonHistory {
  readonly at: Instant;
  readonly reason: StoredReason;
  readonly previous: ReasonHistory | undefined;
}

/** What priority/multifactor last calculated for a job. It is valid until the tick after `tickAt`. */
export interface PriorityCalculation {
  readonly tickAt: Instant;
  readonly ageSec: number;
  /** 0 stands for the requested count. */
  readonly cpuCount: number;
  readonly timeLimitMin: number | undefined;
  /** The results, by partition index; undefined if they are deferred. Under INCR_ONLY they bound the next results. */
  readonly values: readonly number[] | undefined;
  /** Whether INCR_ONLY ignores `values`. */
  readonly isFloorIgnored: boolean;
}

/** The earliest start that one backfill cycle found. */
export interface StartEstimate {
  readonly passNumber: number;
  readonly start: Instant;
  /** Undefined if the cycle made no plan for the job. */
  readonly nodes: readonly NodeIndex[] | undefined;
}

export type RunningJob = Job & { readonly run: CurrentRun; readonly timeLimitMin: number };

/** The fields that affect neither a job's eligibility nor its position in the queue. */
export type SchedulingField =
  | 'accountingReason'
  | 'accrualLimits'
  | 'allocatedMemoryMiB'
  | 'exceedsSwitchCount'
  | 'lastPreemptionPass'
  | 'lastPreemptionTime'
  | 'lastTrialUsedGpuMemory'
  | 'staleTrialNodes'
  | 'submitCounterIds'
  | 'switchWaitEnd'
  | 'unsplitOffset';

const EMPTY: readonly never[] = [];

export class Job {
  readonly submission: JobSubmission;
  /** The index in `submission.members`; -1 until slurmctld has accepted the job. */
  readonly memberIndex: number = -1;
  readonly state: 'PENDING' | 'RUNNING' | 'ENDED' = 'PENDING';
  /** After the submit filter and any updates. */
  readonly request: Request;
  /** The index in the array's task list; 0 for a plain job, and NEVER for tasks that are not split off yet. */
  readonly taskIndex: number = 0;
  /** The indices of those tasks, from `unsplitOffset` on. */
  readonly unsplitTaskIndices: readonly number[] | undefined = undefined;
  readonly unsplitOffset: number = 0;
  /** The position in slurmctld's job list. */
  readonly listOrder: number = 0;
  /** The id that Slurm would have assigned, counted from 0. */
  readonly slurmJobId: number = 0;

  /**
   * One for each partition, highest PriorityTier first, and within that for each QOS of a choice. With `--prefer`, each
   * follows one for the preferred features.
   */
  readonly partitionRequests: readonly PartitionRequest[] = EMPTY;
  /** The first partition of `--partition`, which determines the association and the defaults. */
  readonly firstListedPartition: number = 0;
  /** The usage counters in which it counts as submitted. */
  readonly submitCounterIds: readonly number[] = EMPTY;
  readonly submittedAt: Instant;
  readonly timeLimitMin: number | undefined = undefined;
  readonly timeLimitSource: 'user' | 'limit' | 'admin' = 'user';
  readonly timeMinMin: number | undefined = undefined;
  readonly deadline: Instant | undefined = undefined;

  readonly isHeld: boolean = false;
  /** The `--begin` time, or else the time at which the job was first found eligible. */
  readonly beginTime: Instant | undefined = undefined;
  readonly unmetDependencies: readonly DependencyTerm[] = EMPTY;
  /** The unmet terms that can never be met. Slurm keeps this result after it has purged the job that they name. */
  readonly failedDependencies: readonly DependencyTerm[] = EMPTY;
  /** The result of the last dependency test. */
  readonly isDependent: boolean = false;

  readonly reason: StoredReason = NONE;
  /** The last Reason that was sent to the accounting database. */
  readonly accountingReason: StoredReason = NONE;

  readonly accrueTime: Instant | undefined = undefined;
  /** The limits under which it counts as accruing, if it does. */
  readonly accrualLimits: ApplicableLimits | undefined = undefined;
  /** From priority/basic, or from an administrator. */
  readonly fixedPriority: number | undefined = undefined;
  readonly isPrioritySetByAdmin: boolean = false;
  readonly priorityCalculation: PriorityCalculation | undefined = undefined;

  // What earlier trial placements have left in the record. See admission/trial-effects.ts.
  readonly trialCpuCount: number = 0;
  readonly trialNodeCount: number = 0;
  readonly lastTrialUsedGpuMemory: boolean = false;
  /** Of the last selection outside backfill's plans. Undefined for a job from a snapshot, until the next one. */
  readonly lastSelectedNodeCount: number | undefined = undefined;
  readonly staleTrialNodes: NodeSet | undefined = undefined;
  /** When it stops waiting for its `--switches`; undefined before its first trial. */
  readonly switchWaitEnd: Instant | undefined = undefined;
  readonly exceedsSwitchCount: boolean = false;
  /** The memory of an allocation that select/linear made before it preempted. Limits continue to use it. */
  readonly allocatedMemoryMiB: number | undefined = undefined;
  /** When it last preempted other jobs, and in which pass. */
  readonly lastPreemptionTime: Instant | undefined = undefined;
  readonly lastPreemptionPass: number = -1;

  /** The scenario's run time, unless a forecast assumes another. */
  readonly runtimeSec: number;
  /** An ended job keeps its last run. */
  readonly run: CurrentRun | undefined = undefined;
  /** The end by the time limit, which backfill plans with. */
  readonly expectedEnd: Instant = NEVER;
  /** When it really exits or is killed. */
  readonly endTime: Instant = NEVER;
  /** If backfill started it with a shorter time limit than it now has: the end of that limit. See leaked-run-minutes.ts. */
  readonly runMinutesCountdownEnd: Instant = NEVER;
  readonly isInGraceTime: boolean = false;
  readonly hasHadGraceTime: boolean = false;
  /** The requeues that count against MaxBatchRequeue. */
  readonly batchRequeueCount: number = 0;
  /** Of its first run. */
  readonly billing: number | undefined = undefined;
  readonly requeuedRuns: readonly Run[] = EMPTY;
  readonly restartCount: number = 0;

  // Output. No later pass reads these, so they need no mutator.
  reasonHistory: ReasonHistory | undefined = undefined;
  estimate: StartEstimate | undefined = undefined;
  /** Belongs to the state's observer, and is not copied. A Map from jobs would cost several percent of a run. */
  observerData: unknown = undefined;

  constructor(submission: JobSubmission, request: Request, submittedAt: Instant) {
    this.submission = submission;
    this.request = request;
    this.submittedAt = submittedAt;
    this.runtimeSec = submission.spec.runtimeSec;
  }

  get isPending(): boolean {
    return this.state === 'PENDING';
  }

  /** Whether it is pending or CONFIGURING, so that its start time is not known yet. */
  get isAwaitingStart(): boolean {
    return this.state === 'RUNNING' ? this.run?.isConfiguring === true : this.isPending;
  }

  get hasEnded(): boolean {
    return this.state === 'ENDED';
  }

  get taskCount(): number {
    return this.unsplitTaskIndices === undefined ? 1 : this.unsplitTaskIndices.length - this.unsplitOffset;
  }

  /** The indices of the tasks that this record represents. */
  get taskIndices(): readonly number[] {
    return this.unsplitTaskIndices?.slice(this.unsplitOffset) ?? [this.taskIndex];
  }

  /** Names every field, because `Object.assign` is ten times slower and each fork and array task makes a copy. */
  copy(): Mutable<Job> {
    const copy: Mutable<Job> = new Job(this.submission, this.request, this.submittedAt);
    copy.memberIndex = this.memberIndex;
    copy.state = this.state;
    copy.taskIndex = this.taskIndex;
    copy.unsplitTaskIndices = this.unsplitTaskIndices;
    copy.unsplitOffset = this.unsplitOffset;
    copy.listOrder = this.listOrder;
    copy.slurmJobId = this.slurmJobId;
    copy.partitionRequests = this.partitionRequests;
    copy.firstListedPartition = this.firstListedPartition;
    copy.submitCounterIds = this.submitCounterIds;
    copy.timeLimitMin = this.timeLimitMin;
    copy.timeLimitSource = this.timeLimitSource;
    copy.timeMinMin = this.timeMinMin;
    copy.deadline = this.deadline;
    copy.isHeld = this.isHeld;
    copy.beginTime = this.beginTime;
    copy.unmetDependencies = this.unmetDependencies;
    copy.failedDependencies = this.failedDependencies;
    copy.isDependent = this.isDependent;
    copy.reason = this.reason;
    copy.accountingReason = this.accountingReason;
    copy.accrueTime = this.accrueTime;
    copy.accrualLimits = this.accrualLimits;
    copy.fixedPriority = this.fixedPriority;
    copy.isPrioritySetByAdmin = this.isPrioritySetByAdmin;
    copy.priorityCalculation = this.priorityCalculation;
    copy.trialCpuCount = this.trialCpuCount;
    copy.trialNodeCount = this.trialNodeCount;
    copy.lastTrialUsedGpuMemory = this.lastTrialUsedGpuMemory;
    copy.lastSelectedNodeCount = this.lastSelectedNodeCount;
    copy.staleTrialNodes = this.staleTrialNodes;
    copy.switchWaitEnd = this.switchWaitEnd;
    copy.exceedsSwitchCount = this.exceedsSwitchCount;
    copy.allocatedMemoryMiB = this.allocatedMemoryMiB;
    copy.lastPreemptionTime = this.lastPreemptionTime;
    copy.lastPreemptionPass = this.lastPreemptionPass;
    copy.runtimeSec = this.runtimeSec;
    copy.run = this.run;
    copy.expectedEnd = this.expectedEnd;
    copy.endTime = this.endTime;
    copy.runMinutesCountdownEnd = this.runMinutesCountdownEnd;
    copy.isInGraceTime = this.isInGraceTime;
    copy.hasHadGraceTime = this.hasHadGraceTime;
    copy.batchRequeueCount = this.batchRequeueCount;
    copy.billing = this.billing;
    copy.requeuedRuns = this.requeuedRuns;
    copy.restartCount = this.restartCount;
    copy.reasonHistory = this.reasonHistory;
    copy.estimate = this.estimate;
    return copy;
  }
}

export function isRunning(job: Job): job is RunningJob {
  return job.state === 'RUNNING';
}

/** A suspended job is still RUNNING: it counts against limits, and keeps its memory, GRES and licenses. */
export function isSuspended({ state, run }: Job): boolean {
  return state === 'RUNNING' && run?.suspensions !== undefined && run.suspensions.at(-1)?.until === undefined;
}

/** The state that squeue shows for a running job whose script is not executing. */
export function findInactiveState(job: RunningJob): 'CONFIGURING' | 'SUSPENDED' | undefined {
  if (job.run.isConfiguring) return 'CONFIGURING';
  return isSuspended(job) ? 'SUSPENDED' : undefined;
}

/** Whether `--partition` lists several partitions, even if only one of them remains in `partitionRequests`. */
export function hasPartitionList({ request }: Job): boolean {
  return (request.partitions?.length ?? 0) > 1;
}

/** How many of `nodes` the job runs on. */
export function countAllocatedNodes(job: RunningJob, nodes: NodeSet): number {
  return countCommonNodes(job.run.allocation.nodes, nodes);
}

export function usesAnyNode(job: RunningJob, nodes: NodeSet): boolean {
  return countAllocatedNodes(job, nodes) > 0;
}

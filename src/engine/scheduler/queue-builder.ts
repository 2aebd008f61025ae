// Every pass of either scheduler begins by building the queue from all pending jobs.

import { createEntries, QueueEntry } from '../admission/queue-entry.ts';
import {
  HELD_BY_ADMIN,
  INVALID_QOS,
  isReplacedByPriority,
  isValidForHeldJob,
  NONE,
  PRIORITY,
} from '../common/reasons.ts';
import { getPartitionReason, isPartitionReason } from '../config/partition-rules.ts';
import { startAccruing } from '../jobs/accrual.ts';
import { isThrottled, splitTask } from '../jobs/arrays.ts';
import { updateEligibility } from '../jobs/eligibility.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { sortEntries } from './queue-order.ts';

/** `timer` is a pass of the main scheduler that slurmctld's timer thread starts. */
export type PassKind = 'timer' | 'main' | 'backfill';

export class QueueBuilder {
  protected readonly state: State;
  #entries: QueueEntry[] = [];

  constructor(state: State) {
    this.state = state;
  }

  /** The number of entries that the last build made. */
  get size(): number {
    return this.#entries.length;
  }

  listSortedEntries(): QueueEntry[] {
    return sortEntries(this.state, this.#entries);
  }

  build(kind: PassKind): void {
    const { state } = this;
    if (this.#entries.length > 0) this.#entries = [];
    if (kind === 'timer') this.forEachJob(markEligible);
    this.forEachJob(prepareJob);
    const firstNewJobId = state.nextJobId;
    const examine = (_: State, job: Job): void => {
      startAccruing(state, job);
      this.examine(job, kind);
    };
    this.forEachJob(examine);
    // These are the array tasks that `startAccruing` has split off.
    if (state.nextJobId > firstNewJobId) this.forEachJob(examine, firstNewJobId);
  }

  /** Visits the pending jobs from `minJobId` on, in the order of slurmctld's job list. */
  protected forEachJob(visit: (state: State, job: Job) => void, minJobId = 0): void {
    for (const job of this.state.listPendingJobs()) if (job.slurmJobId >= minJobId) visit(this.state, job);
  }

  protected examine(job: Job, kind: PassKind): void {
    if (updateQueueReason(this.state, job, kind)) this.#entries.push(...createEntries(this.state, job, QueueEntry));
  }
}

/**
 * The timer thread sets eligible times just before its pass, so such a job starts to accrue one pass earlier. A
 * throttled task loses a begin time that has passed, before the build can start its age from that time
 * (recording: queue-throttled-after-requeue).
 */
function markEligible(state: State, job: Job): void {
  if (job.isHeld || (job.beginTime !== undefined && !isThrottled(job))) return;
  const { State, MaxTime } = state.cluster.setup.partitions[job.partitionRequests[0].partition];
  if (State !== 'DOWN' && State !== 'INACTIVE' && (job.timeLimitMin ?? 0) <= MaxTime) updateEligibility(state, job);
}

function prepareJob(state: State, job: Job): void {
  if (hasUnreportedReason(job)) {
    state.modifySchedulingFields(job).accountingReason = job.reason;
    state.markUpdated();
  }
  if (needsCorrespondingTasks(job)) splitCorrespondingTasks(state, job);
}

/**
 * The accounting database receives each new Reason, other than `None`, `Priority` and `Resources`
 * (recording: backfill-woken-by-node-limit).
 */
export function hasUnreportedReason({ reason, accountingReason }: Job): boolean {
  return reason !== PRIORITY && !isReplacedByPriority(reason) && reason.code !== accountingReason.code;
}

export function needsCorrespondingTasks({ unsplitTaskIndices, unmetDependencies }: Job): boolean {
  return unsplitTaskIndices !== undefined && unmetDependencies.some(({ kind }) => kind === 'aftercorr');
}

/** For `aftercorr`, Slurm keeps correspond_after_task_cnt pending tasks split off. */
function splitCorrespondingTasks(state: State, array: Job): void {
  let splitCount = array.submission.members.filter((job) => job.isPending && job !== array).length;
  for (
    ;
    array.unsplitTaskIndices !== undefined && splitCount < state.cluster.params.correspond_after_task_cnt;
    splitCount++
  )
    splitTask(state, array);
}

/** Writes the Reason of whatever keeps `job` out of the queue. Returns whether the job is eligible. */
export function updateQueueReason(state: State, job: Job, kind: PassKind): boolean {
  if (job.reason === INVALID_QOS && job.partitionRequests[0].limits.isQosPermitted) {
    state.setReason(job, NONE);
    state.markUpdated();
  }
  const isEligible = updateEligibility(state, job);
  // If another Reason has replaced that of a hold, Slurm assumes that an administrator held the job.
  if (job.isHeld && job.isPending && !isValidForHeldJob(job.reason)) state.setReason(job, HELD_BY_ADMIN);
  if (!isEligible || job.isHeld) return false;
  // Each partition in turn writes its Reason, or clears that of the previous one
  // (recording: queue-alternate-keeps-place).
  const timeLimitMin = kind === 'backfill' ? (job.timeMinMin ?? job.timeLimitMin) : job.timeLimitMin;
  for (const request of job.partitionRequests) {
    const reason = getPartitionReason(state.cluster, job, request, timeLimitMin);
    if (reason.code === job.reason.code || (reason === NONE && !isPartitionReason(job.reason))) continue;
    state.setReason(job, reason);
    state.markUpdated();
  }
  return true;
}

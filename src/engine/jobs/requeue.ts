// A job that is running, or has ended but is not purged yet, returns to the queue.

import { getRequeueDelaySec } from '../../model/scenario.ts';
import { BEGIN_TIME, getReason, NEVER_SATISFIED, NONE } from '../common/reasons.ts';
import { countSubmitted } from '../limits/charges.ts';
import { recomputePriority } from '../priority/priority.ts';
import type { Job, RunningJob } from '../state/job.ts';
import type { JobSubmission } from '../state/job-submission.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { findJobCompletion } from './completion.ts';
import { setHold } from './holds.ts';
import { deallocateNodes, hasEndedRecord } from './lifecycle.ts';
import { createRunRecord, recordEndInJournal } from './records.ts';
import { makeExclusive, refreshPartitionRequests, revalidateLimits } from './request-refresh.ts';

/** Only a batch job can be requeued. */
export function canRequeue(state: ReadonlyState, job: Job): boolean {
  return job.request.client === undefined && (job.request.requeue ?? state.cluster.config.JobRequeue);
}

/** A time limit that came from a limit is assigned again, unless `isNodeFailure`. */
export function requeueRunningJob(state: State, job: RunningJob, isNodeFailure = false): Job {
  recordEndInJournal(state, job, 'REQUEUED');
  state.modifyJob(job).requeuedRuns = [...job.requeuedRuns, createRunRecord(state, job, job.run, state.now)];
  deallocateNodes(state, job);
  resubmitJob(state, job, isNodeFailure);
  return job;
}

/** Returns a component to the queue because another could not start. That does not count as a requeue. */
export function undoStart(state: State, job: RunningJob): void {
  deallocateNodes(state, job);
  state.setJobState(job, 'PENDING');
  const fields = state.modifyJob(job);
  fields.run = undefined;
  fields.beginTime = state.now + getRequeueDelaySec(state.cluster.setup) + 1;
}

/**
 * Counts a requeue that the exit of the job's own script caused, and holds the job at MaxBatchRequeue of them
 * (recording: preempt-max-batch-requeue).
 */
export function countBatchRequeue(state: State, job: Job): void {
  const fields = state.modifyJob(job);
  if (++fields.batchRequeueCount < state.cluster.config.MaxBatchRequeue) return;
  fields.batchRequeueCount = 0;
  setHold(state, job, getReason('JobHeldAdmin', { kind: 'requeue-limit' }));
}

/** The ended jobs of a submission that are not purged yet. Forks share them, so they must not be modified. */
export function listEndedMembers(state: ReadonlyState, { endedJobs = [] }: JobSubmission): Job[] {
  const jobs = new Map<number, Job>();
  for (const job of endedJobs.toReversed()) if (hasEndedRecord(state, job)) jobs.getOrInsert(job.taskIndices[0], job);
  return [...jobs.values()];
}

/** Requeues a copy of `endedJob`, which comes from `listEndedMembers`. */
export function requeueEndedJob(state: State, endedJob: Job): Job {
  const job = endedJob.copy();
  job.submission = state.submissions.get(job.submission.spec.id) as JobSubmission;
  const submission = state.modifySubmission(job.submission);
  const { taskCount, taskIndices } = job;
  const record = state.records[submission.firstRecordIndex + taskIndices[0]];
  if (record?.run !== undefined) job.requeuedRuns = [...job.requeuedRuns, record.run];
  if (record?.state !== 'COMPLETED') submission.unsuccessfulCount -= taskCount;
  for (const taskIndex of taskIndices) state.records[submission.firstRecordIndex + taskIndex] = undefined;
  // The purge that its end has scheduled still subtracts these tasks.
  submission.unpurgedCount += taskCount;
  state.unpurgedTaskCount += taskCount;
  if (job.unsplitTaskIndices !== undefined) submission.hasEndedUnsplit = false;
  // Some releases do not count the job as submitted again (recording: ops-requeue-uncounted).
  if (!state.cluster.behaviours.countsJobsRequeuedAfterEnd) countSubmitted(state, job, -taskCount);
  countSubmitted(state, job, taskCount);
  resubmitJob(state, job, false);
  return job;
}

/** The job keeps its id and its usage, and loses its submit time and its age. It is queued after its epilog. */
function resubmitJob(state: State, job: Job, keepsTimeLimit: boolean): void {
  const now = findJobCompletion(state, job)?.until ?? state.now;
  state.setJobState(job, 'PENDING');
  if (job.run?.partitionRequest.selection.isExclusive) makeExclusive(state, job);
  const fields = state.modifyJob(job);
  fields.run = undefined;
  fields.isInGraceTime = false;
  fields.restartCount++;
  if ((job.beginTime ?? now) <= now) fields.beginTime = now + getRequeueDelaySec(state.cluster.setup) + 1;
  fields.submittedAt = job.submittedAt === now ? now + 1 : now;
  fields.accrueTime = undefined;
  fields.trialCpuCount = 0;
  if (!keepsTimeLimit && job.timeLimitSource === 'limit') fields.timeLimitMin = undefined;
  state.modifySchedulingFields(job).accountingReason = NONE;
  refreshPartitionRequests(state, job);
  if (!keepsTimeLimit) revalidateLimits(state, job);
  state.markUpdated();
  if (job.isHeld) return;
  if (!job.isPrioritySetByAdmin) recomputePriority(state, job);
  // A job that was cancelled for its dependency keeps that Reason, and is not tested or cancelled again
  // (recording: ops-requeue-invalid-dependency).
  if (job.reason === NEVER_SATISFIED) return;
  // It is the next queue build that writes this Reason, and an epilog or a boot can delay that.
  if (state.completions.length === 0 && state.power === undefined) state.setReason(job, BEGIN_TIME);
}

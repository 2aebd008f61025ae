// The start and the end of a job.

import { computeSuspendedSec, type JobRecord, type JobState } from '../../model/outcome.ts';
import { BILLING } from '../../model/tres.ts';
import { type Instant, MINUTE, NEVER, UNLIMITED, YEAR_MIN } from '../../model/units.ts';
import { NONE } from '../common/reasons.ts';
import { PURGE_INTERVAL_SEC, roundUp, TIME_LIMIT_CHECK_INTERVAL_SEC } from '../common/time.ts';
import { computeBilling } from '../config/billing.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { chargeRun, countSubmitted, moveChargesToCurrentQos, setSubmitCounters } from '../limits/charges.ts';
import { leakRunMinutes } from '../limits/leaked-run-minutes.ts';
import { computeJobMinutesEnd } from '../limits/overrun.ts';
import { getPriority } from '../priority/priority.ts';
import { allocateLicenseChoice } from '../resources/licenses.ts';
import { findReservation } from '../resources/reservations.ts';
import { type CurrentRun, findInactiveState, isSuspended, type Job, type RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { stopAccruing } from './accrual.ts';
import { splitTask } from './arrays.ts';
import { beginCompletion } from './completion.ts';
import { areNodesUp, requestNodePower } from './configuring.ts';
import { recordEndInJournal, writeRecords } from './records.ts';

export type RunStart = Pick<CurrentRun, 'start' | 'partitionRequest' | 'allocation' | 'backfilled' | 'reservation'>;

function computeLimitEnd(start: Instant, timeLimitMin: number): Instant {
  return Math.min(NEVER, start + (timeLimitMin === UNLIMITED ? YEAR_MIN : timeLimitMin) * MINUTE);
}

/** Starts `pendingJob`, or the next task if it is an array, and returns the job that has started. */
export function startJob(state: State, pendingJob: Job, runStart: RunStart, timeLimitMin: number): RunningJob {
  const { cluster } = state;
  const { start, allocation, backfilled, reservation } = runStart;
  const partitionRequest = runStart.partitionRequest.licenseChoice
    ? allocateLicenseChoice(state, runStart.partitionRequest, findReservation(state, reservation), allocation.tres)
    : runStart.partitionRequest;
  const { qos, counterIds } = partitionRequest.limits;
  const job = pendingJob.unsplitTaskIndices === undefined ? pendingJob : splitTask(state, pendingJob);
  stopAccruing(state, job);
  // A pending job counts as submitted in the QOS of each of its partitions, and a running job only in its own.
  setSubmitCounters(state, job, counterIds);
  // Slurm computes a job's billing once, so a requeued job keeps that of its first run, wherever it runs next
  // (recording: limit-billing-after-requeue).
  const billing = job.billing ?? computeBilling(cluster, partitionRequest.partition, allocation.tres);
  allocation.tres[BILLING] = Math.floor(billing);
  const isPriorityRead = state.options.journal || qos.PreemptMode?.includes('WITHIN');
  const isConfiguring = !areNodesUp(state, allocation);
  const run: CurrentRun = {
    start,
    partitionRequest,
    allocation,
    lastResize: undefined,
    backfilled,
    reservation,
    billing,
    priority: isPriorityRead ? getPriority(state, job, partitionRequest) : 0,
    accumulatesUsage: cluster.weights.isMultifactor && !isConfiguring,
    isChargedToBudgets: state.tracksBudgets,
    isConfiguring,
    suspensions: undefined,
    allocationToResume: undefined,
    allocatedAt: isConfiguring ? start : undefined,
    scriptStart: start + cluster.config.PrologDuration,
  };
  if (timeLimitMin !== job.timeLimitMin) state.modifyJob(job).timeLimitMin = timeLimitMin;
  state.beginRun(job, run);
  state.setReason(job, NONE);
  state.modifySubmission(job.submission).lastStart = start;

  const runningJob = job as RunningJob;
  state.allocateResources(runningJob, computeLimitEnd(start, timeLimitMin));
  chargeRun(state, runningJob, 1);
  scheduleEnd(state, runningJob);
  requestNodePower(state, runningJob);
  state.markUpdated();
  return runningJob;
}

/** Ends the state CONFIGURING. The job's start time, time limit and usage count from now. */
export function launchJob(state: State, job: RunningJob): void {
  const { cluster, now } = state;
  chargeRun(state, job, -1);
  state.modifyJob(job).run = {
    ...job.run,
    start: now,
    accumulatesUsage: cluster.weights.isMultifactor,
    isConfiguring: false,
    scriptStart: now + cluster.config.PrologDuration,
  };
  chargeRun(state, job, 1);
  state.modifySubmission(job.submission).lastStart = now;
  moveExpectedEnd(state, job, computeLimitEnd(now, job.timeLimitMin));
}

/** When the job's script exits. */
export function getExitTime({ run, runtimeSec }: RunningJob): Instant {
  return Math.min(NEVER, run.scriptStart + runtimeSec + computeSuspendedSec(run, run.start, NEVER));
}

/** Undefined unless `job` is suspended. */
export function getSuspendTime(job: Job): Instant | undefined {
  return isSuspended(job) ? job.run?.suspensions?.at(-1)?.from : undefined;
}

/** OverTimeLimit, in minutes. */
export function getOverTimeLimit({ config, setup }: CompiledConfig, { run }: RunningJob): number {
  return setup.partitions[run.partitionRequest.partition].OverTimeLimit ?? config.OverTimeLimit;
}

function computeOverdueTime({ cluster }: State, job: RunningJob): Instant {
  return job.timeLimitMin === UNLIMITED ? NEVER : job.expectedEnd + getOverTimeLimit(cluster, job) * MINUTE;
}

/**
 * A job that succeeds after its time limit counts as timed out, although no check has found it
 * (recording: ops-exit-after-limit).
 */
export function getExitState(state: State, job: RunningJob): JobState {
  if (job.submission.spec.exitCode !== 0) return 'FAILED';
  return state.now > computeOverdueTime(state, job) ? 'TIMEOUT' : 'COMPLETED';
}

/** When slurmctld kills the job: after its time limit, its TRES minutes, its grace time or its reservation. */
function computeKillTime(state: State, job: RunningJob): Instant {
  const { cluster, now } = state;
  let dueTime = Math.min(computeOverdueTime(state, job), computeJobMinutesEnd(cluster, job));
  const reservation = findReservation(state, job.run.reservation);
  if (reservation !== undefined && !reservation.flags.includes('FLEX'))
    dueTime = Math.min(dueTime, reservation.end + cluster.config.ResvOverRun * MINUTE + 1);
  if (job.isInGraceTime) dueTime = job.expectedEnd;
  return dueTime >= NEVER ? NEVER : roundUp(Math.max(dueTime, now + 1), TIME_LIMIT_CHECK_INTERVAL_SEC);
}

export function scheduleEnd(state: State, job: RunningJob): void {
  state.setEndTime(job, findInactiveState(job) ? NEVER : Math.min(getExitTime(job), computeKillTime(state, job)));
}

export function moveExpectedEnd(state: State, job: RunningJob, expectedEnd: Instant): void {
  state.setExpectedEnd(job, expectedEnd);
  scheduleEnd(state, job);
  state.markUpdated();
}

export function setTimeLimit(state: State, job: RunningJob, timeLimitMin: number): void {
  if (timeLimitMin === job.timeLimitMin) return;
  state.modifyJob(job).timeLimitMin = timeLimitMin;
  const suspendedSec = computeSuspendedSec(job.run, job.run.start, getSuspendTime(job) ?? state.now);
  moveExpectedEnd(state, job, computeLimitEnd(job.run.start + suspendedSec, timeLimitMin));
}

export function deallocateNodes(state: State, job: RunningJob): void {
  if (job.run.isChargedToBudgets) leakRunMinutes(state, job);
  if (job.runMinutesCountdownEnd < NEVER) state.modifyJob(job).runMinutesCountdownEnd = NEVER;
  state.releaseResources(job);
  chargeRun(state, job, -1);
  if (state.hasMiscountedUsage) moveChargesToCurrentQos(state, job);
  state.setEndTime(job, NEVER);
  beginCompletion(state, job);
}

/** Slurm purges an ended job at the first purge interval after MinJobAge, and after its epilog. */
export function computePurgeTime({ cluster }: ReadonlyState, end: Instant): Instant {
  const { MinJobAge, EpilogDuration } = cluster.config;
  return MinJobAge > 0 ? roundUp(end + Math.max(MinJobAge, EpilogDuration), PURGE_INTERVAL_SEC) : NEVER;
}

/** Whether an ended job has been neither purged nor requeued. */
export function hasEndedRecord(
  state: ReadonlyState,
  { submission, taskIndex, unsplitTaskIndices, unsplitOffset }: Job,
): boolean {
  const end = state.records[submission.firstRecordIndex + (unsplitTaskIndices?.[unsplitOffset] ?? taskIndex)]?.end;
  return end !== undefined && computePurgeTime(state, end) > state.now;
}

export function schedulePurge(state: State, id: number, taskCount: number): void {
  const time = computePurgeTime(state, state.now);
  if (time < NEVER) state.purges.add(time, { id, taskCount });
}

function finalizeJob(state: State, job: Job, finalState: JobState): void {
  const { taskCount } = job;
  state.setJobState(job, 'ENDED');
  recordEndInJournal(state, job, finalState);
  countSubmitted(state, job, -taskCount);
  writeRecords(state, job, finalState, state.records);
  if (state.unreportedEnds !== undefined)
    for (const taskIndex of job.taskIndices)
      state.unreportedEnds.push(state.records[job.submission.firstRecordIndex + taskIndex] as JobRecord);
  const submission = state.modifySubmission(job.submission);
  if (submission.endedJobs === undefined) submission.endedJobs = [job];
  else submission.endedJobs.push(job);
  // Otherwise a large array would keep all its tasks in memory.
  while (!hasEndedRecord(state, submission.endedJobs[0])) submission.endedJobs.shift();
  if (finalState !== 'COMPLETED') submission.unsuccessfulCount += taskCount;
  schedulePurge(state, submission.spec.id, taskCount);
  state.markUpdated();
}

export function endRunningJob(state: State, job: RunningJob, finalState: JobState): void {
  deallocateNodes(state, job);
  finalizeJob(state, job, finalState);
}

export function endPendingJob(state: State, job: Job, finalState: JobState): void {
  stopAccruing(state, job);
  const submission = state.modifySubmission(job.submission);
  // For `after`, a cancelled job counts as started (recording: queue-after-cancelled-array).
  submission.lastStart = state.now;
  submission.hasEndedUnsplit ||= job.unsplitTaskIndices !== undefined;
  finalizeJob(state, job, finalState);
}

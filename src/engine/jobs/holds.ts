// States that keep a pending job out of the queue until a command changes them.

import { INVALID_QOS, NONE, type StoredReason } from '../common/reasons.ts';
import { setSubmitCounters } from '../limits/charges.ts';
import { recomputePriority } from '../priority/priority.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { resetAge } from './accrual.ts';

export function setHold(state: State, job: Job, reason: StoredReason): void {
  state.setHeld(job, true);
  state.setReason(job, reason);
  state.markUpdated();
}

export function clearHold(state: State, job: Job): void {
  state.setHeld(job, false);
  state.setReason(job, NONE);
  if (!job.isPending) return;
  clearPastBeginTime(state, job);
  recomputePriority(state, job);
  state.markUpdated();
}

/**
 * A job without a begin time gets one when it is next eligible, so its age counts from then
 * (recording: priority-begin-passes-while-dependent).
 */
export function clearPastBeginTime(state: State, job: Job): void {
  if (job.beginTime !== undefined && state.clock.hasReached(job.beginTime + 1))
    state.modifyJob(job).beginTime = undefined;
}

/**
 * For a job whose user has lost its QOS. From the time that a scheduler reaches it, it counts towards no limit
 * (recording: ops-uncounted-and-recounted).
 */
export function markQosInvalid(state: State, job: Job): void {
  state.setReason(job, INVALID_QOS);
  resetAge(state, job);
  state.modifyJob(job).beginTime = undefined;
  setSubmitCounters(state, job, []);
  state.markUpdated();
}

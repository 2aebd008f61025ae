// Whether a pending job may enter the queue: its dependency, array throttle, begin time and reservation.

import {
  ARRAY_THROTTLE,
  BEGIN_TIME,
  DEPENDENCY,
  INVALID_QOS,
  isHoldReason,
  NEVER_SATISFIED,
  NONE,
  RESERVATION,
  type StoredReason,
} from '../common/reasons.ts';
import { getJobReservation, isActive } from '../resources/reservations.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { resetAge } from './accrual.ts';
import { isThrottled } from './arrays.ts';
import { type DependencyStatus, isCancelledOnInvalidDependency, updateDependency } from './dependencies.ts';
import { clearPastBeginTime } from './holds.ts';
import { endPendingJob } from './lifecycle.ts';

/** Whether the job's Reason is one that only a command clears. slurmctld does not test such a job at all. */
function hasPermanentReason({ reason }: Job): boolean {
  return reason !== NONE && (isHoldReason(reason) || reason === NEVER_SATISFIED || reason === INVALID_QOS);
}

/** Whether `updateEligibility` would find no obstacle, apart from the job's dependency. */
export function isEligibleApartFromDependency(state: ReadonlyState, job: Job): boolean {
  return !job.isHeld && !hasPermanentReason(job) && findObstacle(state, job) === undefined;
}

/** The tests that follow the dependency, in Slurm's order. */
export const ELIGIBILITY_RULES = [
  { kind: 'throttle', reason: ARRAY_THROTTLE, isViolated: (_: ReadonlyState, job: Job): boolean => isThrottled(job) },
  { kind: 'begin-time', reason: BEGIN_TIME, isViolated: isBeforeBeginTime },
  { kind: 'reservation-inactive', reason: RESERVATION, isViolated: hasInactiveReservation },
] as const;

function isBeforeBeginTime({ clock }: ReadonlyState, { beginTime }: Job): boolean {
  return beginTime !== undefined && !clock.hasReached(beginTime);
}

function hasInactiveReservation(state: ReadonlyState, job: Job): boolean {
  const reservation = getJobReservation(state, job);
  return reservation !== undefined && !isActive(state, reservation);
}

/** The Reason of the first obstacle after the dependency. */
function findObstacle(state: ReadonlyState, job: Job): StoredReason | undefined {
  for (let index = 0; index < ELIGIBILITY_RULES.length; index++)
    if (ELIGIBILITY_RULES[index].isViolated(state, job)) return ELIGIBILITY_RULES[index].reason;
  return undefined;
}

/** Tests the job's dependency, and applies the consequences if it is not met. */
export function applyDependency(state: State, job: Job): DependencyStatus {
  const status = updateDependency(state, job);
  if (job.isDependent === (status === 'met')) state.modifyJob(job).isDependent = status !== 'met';
  if (status !== 'met') resetAge(state, job);
  if (status === 'never') {
    state.setReason(job, NEVER_SATISFIED);
    if (isCancelledOnInvalidDependency(state.cluster, job.request)) endPendingJob(state, job, 'CANCELLED');
  }
  return status;
}

/** A throttled task loses its eligible time, but not its age (recording: queue-throttled-after-requeue). */
export function markThrottled(state: State, job: Job): void {
  if (job.beginTime !== undefined && state.clock.hasReached(job.beginTime)) state.modifyJob(job).beginTime = undefined;
  state.setReason(job, ARRAY_THROTTLE);
}

/** Writes the Reason of the job's first obstacle, or its eligible time if there is none. Returns whether there is none. */
export function updateEligibility(state: State, job: Job): boolean {
  if (hasPermanentReason(job)) return false;
  const status = applyDependency(state, job);
  if (status === 'waiting') {
    clearPastBeginTime(state, job);
    state.setReason(job, DEPENDENCY);
  }
  if (status !== 'met') return false;

  const obstacle = findObstacle(state, job);
  if (obstacle !== undefined) {
    if (obstacle === ARRAY_THROTTLE) markThrottled(state, job);
    else state.setReason(job, obstacle);
    return false;
  }
  if (job.reason === DEPENDENCY) state.setReason(job, NONE);
  if (job.beginTime === undefined && !job.isHeld) state.modifyJob(job).beginTime = state.now;
  else if (job.reason === BEGIN_TIME) state.setReason(job, NONE);
  return true;
}

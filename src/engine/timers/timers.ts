// What slurmctld does periodically: it calculates priorities, ends jobs, purges ended jobs and tests pending ones.

import type { Instant } from '../../model/units.ts';
import { evictJob } from '../admission/preemption.ts';
import { compareListOrder } from '../common/lists.ts';
import { HELD_BY_ADMIN } from '../common/reasons.ts';
import { PURGE_INTERVAL_SEC, roundDown, roundUp, TIME_LIMIT_CHECK_INTERVAL_SEC } from '../common/time.ts';
import { hasMissedDeadline } from '../jobs/deadline.ts';
import { applyDependency } from '../jobs/eligibility.ts';
import { endPendingJob, endRunningJob, getExitState, getExitTime } from '../jobs/lifecycle.ts';
import { countBatchRequeue } from '../jobs/requeue.ts';
import { hasExhaustedBudget } from '../limits/overrun.ts';
import { updateClassicFactors } from '../priority/fair-share.ts';
import { storeAllPriorities } from '../priority/priority.ts';
import { listReservationsUntil } from '../resources/reservation-index.ts';
import { findInactiveState, type Job, type RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import type { UsageResets } from './usage-resets.ts';

/** While a reservation is in progress, slurmctld updates its nodes this often. */
export const RESERVATION_CHECK_INTERVAL_SEC = 5;

/** Whether a priority calculation counts as an update, even if no priority changes. */
export function isTickAnUpdate({ cluster, unheldPendingCount, runningJobs }: State): boolean {
  const { isMultifactor, isIncreaseOnly, calculatesRunning } = cluster.weights;
  return isMultifactor && !isIncreaseOnly && (unheldPendingCount > 0 || (calculatesRunning && runningJobs.size > 0));
}

export function isReservationInProgress(state: State): boolean {
  const { reservations, now } = state;
  return (
    reservations.length > 0 && listReservationsUntil(state, now).some(({ start, end }) => start <= now && now < end)
  );
}

export function purgeEndedJobs(state: State, until: Instant): void {
  while (state.purges.nextTime <= until) {
    state.lastUpdateTime = Math.max(state.lastUpdateTime, state.purges.nextTime);
    state.purgeTasks(state.purges.pop());
  }
}

/** The earliest `endTime` of a running job, or NEVER. */
export function findNextJobEnd({ jobEnds }: State): Instant {
  while (jobEnds.nextItem !== undefined && jobEnds.nextItem.endTime !== jobEnds.nextTime) jobEnds.pop();
  return jobEnds.nextTime;
}

export class Timers {
  protected readonly state: State;
  readonly #resets: UsageResets;

  constructor(state: State, resets: UsageResets) {
    this.state = state;
    this.#resets = resets;
  }

  /** The next time at which a timer is due, apart from the ends of jobs and of reservations. */
  findNextTime(): Instant {
    const { state } = this;
    const intervalSec = isReservationInProgress(state) ? RESERVATION_CHECK_INTERVAL_SEC : TIME_LIMIT_CHECK_INTERVAL_SEC;
    return Math.min(state.nextTick, roundUp(state.now + 1, intervalSec));
  }

  /** The first thing that happens in a second. */
  runBeforeJobEnds(): void {
    const { state } = this;
    const { now, decay } = state;
    if (now % decay.periodSec === 0 && isTickAnUpdate(state)) state.markUpdated();
    if (isReservationInProgress(state) && now % RESERVATION_CHECK_INTERVAL_SEC === 0) state.markUpdated();
    purgeEndedJobs(state, now);
    if (now < state.nextTick) return;
    const tickAt = roundDown(now, decay.periodSec);
    state.setTick(tickAt, Math.max(decay.resetAt, this.#resets.takeUntil(tickAt, decay.periodSec)));
    if (state.cluster.weights.isClassic) updateClassicFactors(state);
    this.calculatePriorities();
  }

  /** An exit takes precedence over a timeout in the same second. */
  endDueJobs(): void {
    const { state } = this;
    const { now } = state;
    const overdueJobs =
      now % TIME_LIMIT_CHECK_INTERVAL_SEC === 0 && this.endsJobsOverBudget() ? new Set<RunningJob>() : undefined;
    while (findNextJobEnd(state) <= now) {
      const job = state.jobEnds.pop() as RunningJob;
      const hasExited = getExitTime(job) <= now;
      if (hasExited && !job.hasHadGraceTime) endRunningJob(state, job, getExitState(state, job));
      else if (hasExited || job.isInGraceTime) endPreemptedJob(state, job, hasExited);
      else if (overdueJobs !== undefined) overdueJobs.add(job);
      else endRunningJob(state, job, 'TIMEOUT');
    }
    if (overdueJobs !== undefined) this.checkBudgets(overdueJobs);
  }

  /**
   * slurmctld also tests the jobs that no pass reaches: it ends those past their deadline, and tests held ones'
   * dependencies (recording: queue-split-task-deadline).
   */
  sweepPendingJobs(): void {
    if (this.state.now % PURGE_INTERVAL_SEC === 0) this.forEachJobToSweep(sweepJob);
  }

  protected forEachJobToSweep(visit: (state: State, job: Job) => void): void {
    for (const job of this.state.listPendingJobs()) visit(this.state, job);
  }

  /** Under INCR_ONLY, a calculation is an update only if it raises a priority. */
  protected calculatePriorities(): void {
    const { state } = this;
    const jobs = state.cluster.weights.isIncreaseOnly ? state.listLiveJobs((job) => job.isPending && !job.isHeld) : [];
    const previousValues = jobs.map((job) => job.priorityCalculation?.values);
    storeAllPriorities(state);
    const hasChanged = (job: Job, index: number): boolean =>
      job.partitionRequests.some(
        ({ partition }) => job.priorityCalculation?.values?.[partition] !== previousValues[index]?.[partition],
      );
    if (jobs.some(hasChanged)) state.markUpdated();
  }

  protected endsJobsOverBudget(): boolean {
    return this.state.cluster.hasBudgets && !this.state.cluster.enforces.safe;
  }

  /**
   * One scan checks time limits and budgets, so what a job is charged at its end counts only against later jobs
   * (recording: limit-budget-walk-order).
   */
  protected checkBudgets(overdueJobs: ReadonlySet<RunningJob>): void {
    const { state } = this;
    for (const job of state.runningJobs.jobs.toSorted(compareListOrder)) {
      if (
        !job.isInGraceTime &&
        findInactiveState(job) === undefined &&
        (overdueJobs.has(job) || hasExhaustedBudget(state, job))
      )
        endRunningJob(state, job, 'TIMEOUT');
    }
  }
}

/**
 * A job that has had a grace time counts as preempted even if its script exits by itself
 * (recording: preempt-exit-in-grace).
 */
function endPreemptedJob(state: State, job: RunningJob, hasExited: boolean): void {
  if (hasExited) state.modifyJob(job).hasHadGraceTime = false;
  evictJob(state, job);
  if (hasExited && job.isPending) countBatchRequeue(state, job);
}

function sweepJob(state: State, job: Job): void {
  if (hasMissedDeadline(state, job)) endPendingJob(state, job, 'DEADLINE');
  else if (job.isHeld && applyDependency(state, job) === 'never' && job.isPending) state.setReason(job, HELD_BY_ADMIN);
}

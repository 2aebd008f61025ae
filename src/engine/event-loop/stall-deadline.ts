// A queue that can never drain must not keep a run alive. Once no job is running and no input is left, only timers and
// slow or repeating processes can still start a job. Each of them gets a bounded time to do so.

import { isCumulativeLimit } from '../../model/measure.ts';
import { DAY, type Instant, NEVER } from '../../model/units.ts';
import { PURGE_INTERVAL_SEC, roundUp } from '../common/time.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import { computeLatestStart } from '../jobs/deadline.ts';
import { findDelayEnd } from '../jobs/dependencies.ts';
import { getUsedMinutes, isNoDecay } from '../limits/measures.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import type { InputEventQueue } from './input-event-queue.ts';

/** Long enough for both schedulers to process the queue twice. */
export function computeReactionSec({ cluster: { params } }: ReadonlyState): number {
  return 2 * (Math.max(0, params.sched_interval) + Math.max(0, params.bf_interval));
}

/** When a budget has been reset, or has decayed as far as could help. Under `safe`, that is to zero. */
function computeBudgetRecovery(state: State, check: LimitCheck, from: Instant, nextReset: Instant): Instant {
  const { config, enforces } = state.cluster;
  const excessRatio = (getUsedMinutes(state, check) + 1) / (enforces.safe ? 1 : check.max);
  if (excessRatio <= 1) return from;
  const halfLifeSec = isNoDecay(check) ? 0 : config.PriorityDecayHalfLife;
  // Slurm's real half-life is a little longer than PriorityDecayHalfLife.
  const decayTime = halfLifeSec > 0 ? from + Math.ceil(1.01 * halfLifeSec * Math.log2(excessRatio)) : NEVER;
  const recoveryTime = Math.min(nextReset, decayTime);
  return recoveryTime < NEVER ? recoveryTime : from;
}

function computeLastBudgetRecovery(state: State, from: Instant, nextReset: Instant): Instant {
  const allLimits = new Set(
    state.listPendingJobs().flatMap((job) => job.partitionRequests.map(({ limits }) => limits)),
  );
  return [...allLimits]
    .flatMap(({ preSelectChecks, postSelectChecks }) => [...preSelectChecks, ...postSelectChecks])
    .filter(({ limit }) => isCumulativeLimit(limit))
    .reduce((latest, check) => Math.max(latest, computeBudgetRecovery(state, check, from, nextReset)), from);
}

/** The last future time at which a pending job's begin time, deadline or dependency has an effect, or -1. */
function findLastJobTimer(state: State): Instant {
  const { now } = state;
  let lastTime = -1;
  for (const job of state.listPendingJobs()) {
    const times = [
      job.isHeld ? undefined : job.beginTime,
      roundUp(computeLatestStart(job) + 1, PURGE_INTERVAL_SEC),
      ...job.unmetDependencies.map((term) => findDelayEnd(state, term)),
    ];
    for (const time of times) if (time !== undefined && time > now && time < NEVER) lastTime = Math.max(lastTime, time);
  }
  return lastTime;
}

/** The time after which a queue that has not changed since `from` never changes again. */
function computeStallDeadline(state: State, input: InputEventQueue, from: Instant, nextReset: Instant): Instant {
  const { config, params, weights, hasBudgets, hardware } = state.cluster;
  const reactionSec = Math.max(computeReactionSec(state), 2 * PURGE_INTERVAL_SEC);
  if (state.unheldPendingCount === 0 && input.nextEventTime === NEVER) return from + reactionSec;
  // Age can matter only if backfill is off, or if there is a job that it might not reach.
  const isOrderIrrelevant =
    config.SchedulerType === 'sched/backfill' && params.bf_interval > 0 && state.unheldPendingCount <= 1;
  const times = [
    input.findSecondRecurrence(from),
    weights.age > 0 && !isOrderIrrelevant ? from + Math.min(config.PriorityMaxAge, 30 * DAY) : from,
    hasBudgets ? computeLastBudgetRecovery(state, from, nextReset) : from,
    hardware.hasSwitchTree ? from + params.max_switch_wait : from,
    state.reservations.length > 0 ? from + 14 * DAY : from,
  ];
  return Math.max(...times) + state.decay.periodSec + reactionSec;
}

export class StallDetector {
  /** The last second with an input, the end of a job, or a one-time change of a reservation. */
  lastEventTime: Instant = 0;
  #lastJobTimer: Instant = -1;
  #computedFrom: Instant = -1;
  #deadline: Instant = NEVER;

  /** When the run ends, unless a job starts or ends before. To be called only while no one-time event is left. */
  getDeadline(state: State, input: InputEventQueue, nextReset: Instant): Instant {
    const from = Math.max(this.lastEventTime, state.lastJobActivityTime);
    const isCurrent = from === this.#computedFrom;
    if (isCurrent && state.now < this.#deadline) return this.#deadline;
    // A recurring event can have set a new timer in the meantime.
    const newTimer = state.now < this.#lastJobTimer ? -1 : findLastJobTimer(state);
    if (isCurrent && newTimer < 0) return this.#deadline;
    this.#lastJobTimer = Math.max(this.#lastJobTimer, newTimer);
    this.#computedFrom = from;
    const hasPendingJobs = state.submissions.values().some(({ pendingCount }) => pendingCount > 0);
    this.#deadline = hasPendingJobs
      ? computeStallDeadline(state, input, Math.max(from, this.#lastJobTimer), nextReset)
      : from;
    return this.#deadline;
  }

  /** A detector for a fork, or for a run that has received more input. */
  copy(): StallDetector {
    return Object.assign(new StallDetector(), { lastEventTime: this.lastEventTime });
  }
}

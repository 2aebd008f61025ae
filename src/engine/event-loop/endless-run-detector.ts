// Recurring events can prevent a run from ending: they requeue a job, or postpone its begin time or its time limit. A
// run without an end time stops when that is detected.

import { type Instant, NEVER } from '../../model/units.ts';
import type { State } from '../state/state.ts';

const EVENTS_PER_CHECK = 200;
const MAX_CHECKS_WITHOUT_PROGRESS = 5;

/** The future begin times and end times of jobs, and the end times of reservations. */
function listAwaitedTimes(state: State): Instant[] {
  const jobTimes = state.listLiveJobs().map((job) => (job.isPending ? (job.beginTime ?? NEVER) : job.endTime));
  return [...jobTimes, ...state.reservations.map(({ end }) => end)].filter((time) => time > state.now && time < NEVER);
}

export class EndlessRunDetector {
  eventCount = 0;
  /** Consecutive checks at which no more jobs had finished, and every awaited time had been replaced by another. */
  checksWithoutProgress = 0;
  minUnfinishedCount = NEVER;
  awaitedTimes: ReadonlySet<Instant> = new Set();

  get isEndless(): boolean {
    return this.checksWithoutProgress >= MAX_CHECKS_WITHOUT_PROGRESS;
  }

  /** To be called after each event, once only recurring events remain. */
  recordEvent(state: State): void {
    if (++this.eventCount % EVENTS_PER_CHECK !== 0) return;
    let unfinishedCount = 0;
    for (const { pendingCount, runningCount } of state.submissions.values())
      unfinishedCount += pendingCount + runningCount;
    const times = listAwaitedTimes(state);
    const areAllPostponed = times.length > 0 && !times.some((time) => this.awaitedTimes.has(time));
    this.checksWithoutProgress =
      areAllPostponed && unfinishedCount >= this.minUnfinishedCount ? this.checksWithoutProgress + 1 : 0;
    this.minUnfinishedCount = Math.min(this.minUnfinishedCount, unfinishedCount);
    this.awaitedTimes = new Set(times);
  }

  copy(): EndlessRunDetector {
    return Object.assign(new EndlessRunDetector(), this);
  }
}

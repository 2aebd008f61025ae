import { type Instant, NEVER } from '../../model/units.ts';
import type { Recurrence } from '../common/calendar.ts';
import { roundUp } from '../common/time.ts';

/** The times of PriorityUsageResetPeriod that are still to come. */
export class UsageResets {
  nextTime: Instant;
  readonly #recurrence: Recurrence | undefined;

  constructor(recurrence: Recurrence | undefined, nextTime = recurrence?.findNextAfter(0) ?? NEVER) {
    this.#recurrence = recurrence;
    this.nextTime = nextTime;
  }

  copy(): UsageResets {
    return new UsageResets(this.#recurrence, this.nextTime);
  }

  /** Removes the resets up to `tickAt`, and returns the tick that applies the last of them, or -1. */
  takeUntil(tickAt: Instant, periodSec: number): Instant {
    let lastResetTick = -1;
    for (; this.nextTime <= tickAt; this.nextTime = (this.#recurrence as Recurrence).findNextAfter(this.nextTime))
      lastResetTick = roundUp(this.nextTime, periodSec);
    return lastResetTick;
  }
}

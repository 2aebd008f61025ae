import { type Instant, NEVER } from '../../model/units.ts';

/**
 * The simulated time. A rule that compares a time with the present does so through this class, which records the
 * earliest time at which one of those comparisons would give another result.
 */
export class Clock {
  now: Instant = -1;
  #nextChangeTime: Instant = NEVER;

  hasReached(time: Instant): boolean {
    this.expireAt(time);
    return time <= this.now;
  }

  /** Returns `now` to a rule whose result can differ in every second. */
  read(): Instant {
    this.expireAt(this.now + 1);
    return this.now;
  }

  /** Records that a result which is being computed is valid only until `time`. */
  expireAt(time: Instant): void {
    if (time > this.now && time < this.#nextChangeTime) this.#nextChangeTime = time;
  }

  /** Returns the earliest time that was recorded since the last call, or NEVER. */
  takeNextChangeTime(): Instant {
    const time = this.#nextChangeTime;
    this.#nextChangeTime = NEVER;
    return time;
  }
}

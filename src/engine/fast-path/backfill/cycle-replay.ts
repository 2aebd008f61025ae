import type { Instant } from '../../../model/units.ts';
import { NONE, type StoredReason } from '../../common/reasons.ts';
import type { State } from '../../state/state.ts';
import type { ChangeTracker } from '../change-tracker.ts';
import type { ClassEntry, JobClass } from '../queue/job-class.ts';
import type { QueueIterator } from '../queue/queue-iterator.ts';

/** Whether a cycle does no more with the stored Reasons of a class than keep, clear or replace each. */
function hasIndependentReasons({ preSelectReason, hasSideEffects, hasSiblings }: JobClass): boolean {
  return preSelectReason === NONE && !hasSideEffects && !hasSiblings;
}

/**
 * Repeats a cycle from a recording. A tick changes a cycle only if it reorders the entries that the cycle reached. The
 * main scheduler does not change it by writing back the Reasons that the cycle replaced.
 */
export class CycleReplay {
  /** Whether the recorded cycle made a plan. */
  hasPlans = false;
  readonly #state: State;
  readonly #tracker: ChangeTracker;
  readonly #entries: ClassEntry[] = [];
  /** The Reason of each entry's job before and after the cycle. */
  readonly #initialReasons: StoredReason[] = [];
  readonly #finalReasons: StoredReason[] = [];
  #entryCount = 0;
  #version = -1;
  #reasonVersion = 0;
  #updateCount = 0;
  #isUpdate = false;
  #writesReasons = false;
  #validUntil: Instant = 0;

  constructor(state: State, tracker: ChangeTracker) {
    this.#state = state;
    this.#tracker = tracker;
  }

  beginRecording(): void {
    this.#entryCount = this.#validUntil = 0;
    this.#version = this.#tracker.version;
    this.#reasonVersion = this.#tracker.reasonVersion;
    this.#updateCount = this.#state.updateCount;
  }

  record(entry: ClassEntry): void {
    this.#initialReasons[this.#entryCount] = entry.job.reason;
    this.#entries[this.#entryCount++] = entry;
  }

  /** To be called only after a cycle that has jumped over no entry. */
  finishRecording(hasPlans: boolean, classes: readonly JobClass[]): void {
    const { options, clock, updateCount } = this.#state;
    if (!this.#tracker.switches.global.cycleReplay) return;
    this.#validUntil = clock.takeNextChangeTime();
    clock.expireAt(this.#validUntil);
    this.hasPlans = hasPlans;
    this.#isUpdate = updateCount !== this.#updateCount;
    this.#writesReasons = options.reasons && classes.every(hasIndependentReasons);
    if (this.#writesReasons)
      for (let index = 0; index < this.#entryCount; index++)
        this.#finalReasons[index] = this.#entries[index].job.reason;
  }

  /** If a cycle would now do the same as the recorded one, applies its effects and returns true. */
  tryReplay(iterator: QueueIterator): boolean {
    const state = this.#state;
    if (this.#version !== this.#tracker.version || state.now >= this.#validUntil) return false;
    if (this.#reasonVersion !== this.#tracker.reasonVersion && !this.#writesReasons) return false;
    iterator.begin();
    let matchCount = 0;
    while (
      matchCount < this.#entryCount &&
      iterator.next() === this.#entries[matchCount] &&
      this.#hasRecordedReason(matchCount)
    )
      matchCount++;
    if (matchCount < this.#entryCount) {
      for (const jobClass of iterator.classes) jobClass.lastVisitPass = -1;
      return false;
    }
    if (this.#writesReasons)
      for (let index = 0; index < matchCount; index++)
        state.setReason(this.#entries[index].job, this.#finalReasons[index]);
    if (this.#isUpdate) state.markUpdated();
    state.clock.expireAt(this.#validUntil);
    return true;
  }

  #hasRecordedReason(index: number): boolean {
    const { reason } = this.#entries[index].job;
    return !this.#writesReasons || reason === this.#initialReasons[index] || reason === this.#finalReasons[index];
  }
}

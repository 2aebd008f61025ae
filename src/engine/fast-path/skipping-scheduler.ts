// A pass is skipped if nothing has changed since a pass that changed nothing, and none of that pass's comparisons with
// the clock has a new result. What remains of a skipped pass is whether it counts as an update, which wakes backfill.

import { type Instant, NEVER } from '../../model/units.ts';
import { roundDown, roundUp } from '../common/time.ts';
import type { PassKind } from '../scheduler/queue-builder.ts';
import { Scheduler, type SchedulerParts } from '../scheduler/scheduler.ts';
import type { State } from '../state/state.ts';
import {
  isReservationInProgress,
  isTickAnUpdate,
  purgeEndedJobs,
  RESERVATION_CHECK_INTERVAL_SEC,
} from '../timers/timers.ts';
import type { LazyBackfillCycle } from './backfill/lazy-cycle.ts';
import type { ChangeTracker } from './change-tracker.ts';
import type { JumpingMainPass } from './jumping-main-pass.ts';
import type { OutcomePredictor } from './outcome-predictor.ts';

/** What the last pass of one scheduler read and did. */
class PassRecord {
  version = -1;
  validUntil: Instant = NEVER;
  /** If the pass depended on the order of the queue: the next tick, and the ranking of the users that it saw. */
  orderValidUntil: Instant = NEVER;
  rankingId = -1;
  isUpdate = false;
  hasPlans = false;
}

export interface FastSchedulerParts extends SchedulerParts {
  readonly mainPass: JumpingMainPass;
  readonly backfill: LazyBackfillCycle;
  readonly predictor: OutcomePredictor;
}

export class SkippingScheduler extends Scheduler {
  readonly #tracker: ChangeTracker;
  readonly #parts: FastSchedulerParts;
  readonly #lastMain = new PassRecord();
  readonly #lastCycle = new PassRecord();
  /** Skipped main passes and timers are accounted for up to this time. */
  #accountedTime: Instant = -1;

  constructor(state: State, parts: FastSchedulerParts, tracker: ChangeTracker) {
    super(state, parts);
    this.#parts = parts;
    this.#tracker = tracker;
  }

  /** Accounts for every pass before `limit` that can be skipped. Returns the time of the first that cannot. */
  override advanceToNextPass(limit: Instant): Instant {
    const { state } = this;
    const mainInterval = this.getMainInterval();
    const cycleInterval = this.getBackfillInterval();
    const mainExpiry = this.#findExpiry(this.#lastMain);
    const cycleExpiry = this.#findExpiry(this.#lastCycle);
    let time = mainInterval > 0 ? Math.min(limit, roundUp(Math.max(state.now + 1, mainExpiry), mainInterval)) : limit;
    this.#accountedTime = state.now;
    while (cycleInterval > 0) {
      const wakeTime = this.isBackfillAwake() ? state.now + 1 : this.#findNextUpdate();
      let cycleTime = Math.max(this.lastCycleTime + cycleInterval, wakeTime);
      if (cycleTime >= time) break;
      if (cycleTime >= cycleExpiry) {
        time = cycleTime;
        break;
      }
      // Cycles that wake each other follow at fixed intervals.
      const { isUpdate, hasPlans } = this.#lastCycle;
      const repeatCount =
        isUpdate || hasPlans ? Math.floor((Math.min(time, cycleExpiry) - 1 - cycleTime) / cycleInterval) : 0;
      cycleTime += repeatCount * cycleInterval;
      this.passCounts.backfillSkipped += repeatCount + 1;
      this.#accountUntil(cycleTime);
      if (isUpdate) state.lastUpdateTime = cycleTime;
      this.finishCycle(cycleTime, hasPlans);
    }
    this.#accountUntil(time - 1);
    return time;
  }

  protected override runMainPass(isFull: boolean, kind: PassKind): void {
    const record = this.#lastMain;
    // A limited pass is the beginning of a full one, but may end before the update.
    if (this.#isRepetition(record) && (isFull || !record.isUpdate)) {
      this.passCounts.mainSkipped++;
      if (record.isUpdate) this.state.markUpdated();
      return;
    }
    this.passCounts.mainRun++;
    const updateCount = this.#beginRecord(record, kind);
    const isUpdate = this.#parts.predictor.predictMainPass(this.isBackfillAwake());
    if (isUpdate) this.state.markUpdated();
    if (isUpdate === undefined && !this.#parts.mainPass.runOnClasses(isFull)) record.version = -1;
    this.#finishRecord(record, updateCount);
  }

  protected override runBackfillCycle(): boolean {
    const record = this.#lastCycle;
    if (this.#isRepetition(record)) {
      this.passCounts.backfillSkipped++;
      if (record.isUpdate) this.state.markUpdated();
      return record.hasPlans;
    }
    this.passCounts.backfillRun++;
    const updateCount = this.#beginRecord(record, 'backfill');
    record.hasPlans = this.#tracker.queue.size > 0 && this.#parts.backfill.runOnClasses();
    this.#finishRecord(record, updateCount);
    return record.hasPlans;
  }

  #getVersion(): number {
    this.#tracker.flushReasonChange();
    return this.#tracker.version + this.#tracker.reasonVersion;
  }

  /** The first time at which a pass would differ from `record`. With an empty queue, it updates `record` to do nothing. */
  #findExpiry(record: PassRecord): Instant {
    const { switches, queue, changedJobs } = this.#tracker;
    const version = this.#getVersion();
    if (!switches.global.passSkipping) return 0;
    if (queue.size > 0)
      return record.version === version ? Math.min(record.validUntil, record.orderValidUntil, changedJobs.dueTime) : 0;
    record.isUpdate = record.hasPlans = false;
    record.version = -1;
    return changedJobs.dueTime;
  }

  #isRepetition(record: PassRecord): boolean {
    const { state } = this;
    const mayHaveSameOrder =
      state.now >= record.orderValidUntil && record.rankingId >= 0 && record.version === this.#getVersion();
    if (mayHaveSameOrder && this.#tracker.queue.getRankingId() === record.rankingId)
      record.orderValidUntil = state.nextTick;
    return state.now < this.#findExpiry(record);
  }

  /** A repetition does not repeat the changes of the build, so the record begins after it. */
  #beginRecord(record: PassRecord, kind: PassKind): number {
    this.beginPass(kind);
    record.version = this.#getVersion();
    return this.state.updateCount;
  }

  #finishRecord(record: PassRecord, previousUpdateCount: number): void {
    const { state } = this;
    const { queue } = this.#tracker;
    const dependsOnOrder = queue.lastOrderDependentPass === state.passNumber;
    record.orderValidUntil = dependsOnOrder ? state.nextTick : NEVER;
    record.rankingId = dependsOnOrder ? queue.getRankingId() : -1;
    record.validUntil = state.clock.takeNextChangeTime();
    record.isUpdate = state.updateCount !== previousUpdateCount;
    this.queueSize = queue.size;
  }

  /** The next update by a skipped main pass or timer. */
  #findNextUpdate(): Instant {
    const { state } = this;
    const time = this.#accountedTime + 1;
    return Math.min(
      state.purges.nextTime,
      this.#lastMain.isUpdate && this.getMainInterval() > 0 ? roundUp(time, this.getMainInterval()) : NEVER,
      isTickAnUpdate(state) ? roundUp(time, state.decay.periodSec) : NEVER,
      isReservationInProgress(state) ? roundUp(time, RESERVATION_CHECK_INTERVAL_SEC) : NEVER,
    );
  }

  /** The start and the end of a reservation are always simulated, so none of these conditions changes before `time`. */
  #accountUntil(time: Instant): void {
    const { state } = this;
    if (time <= this.#accountedTime) return;
    const mainInterval = this.getMainInterval();
    if (mainInterval > 0) {
      this.passCounts.mainSkipped += Math.floor(time / mainInterval) - Math.floor(this.#accountedTime / mainInterval);
      if (this.#lastMain.isUpdate) this.#accountForUpdates(time, mainInterval);
    }
    if (isTickAnUpdate(state)) this.#accountForUpdates(time, state.decay.periodSec);
    if (isReservationInProgress(state)) this.#accountForUpdates(time, RESERVATION_CHECK_INTERVAL_SEC);
    purgeEndedJobs(state, time);
    this.#accountedTime = time;
  }

  #accountForUpdates(until: Instant, intervalSec: number): void {
    const lastTime = roundDown(until, intervalSec);
    if (lastTime > this.#accountedTime) this.state.lastUpdateTime = Math.max(this.state.lastUpdateTime, lastTime);
  }
}

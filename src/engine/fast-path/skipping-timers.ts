import { type Instant, NEVER } from '../../model/units.ts';
import { PURGE_INTERVAL_SEC, roundUp, TIME_LIMIT_CHECK_INTERVAL_SEC } from '../common/time.ts';
import type { Job, RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { Timers } from '../timers/timers.ts';
import type { UsageResets } from '../timers/usage-resets.ts';
import type { ChangeTracker } from './change-tracker.ts';

/** Runs a timer only when it can change something. skipping-scheduler.ts accounts for the updates of the others. */
export class SkippingTimers extends Timers {
  readonly #tracker: ChangeTracker;

  constructor(state: State, resets: UsageResets, tracker: ChangeTracker) {
    super(state, resets);
    this.#tracker = tracker;
  }

  override findNextTime(): Instant {
    const { state } = this;
    const { switches, sweepJobs, changedJobs, hasUsageChanged } = this.#tracker;
    if (!switches.global.passSkipping) return super.findNextTime();
    const dueTime = changedJobs.size > 0 ? 0 : sweepJobs.dueTime;
    return Math.min(
      dueTime < NEVER ? roundUp(Math.max(dueTime, state.now + 1), PURGE_INTERVAL_SEC) : NEVER,
      hasUsageChanged && this.endsJobsOverBudget() ? roundUp(state.now + 1, TIME_LIMIT_CHECK_INTERVAL_SEC) : NEVER,
      this.#needsTicks() ? state.nextTick : NEVER,
    );
  }

  protected override calculatePriorities(): void {
    if (!this.#tracker.defersPriorities) super.calculatePriorities();
  }

  protected override checkBudgets(overdueJobs: ReadonlySet<RunningJob>): void {
    if (overdueJobs.size === 0 && !this.#tracker.hasUsageChanged) return;
    this.#tracker.hasUsageChanged = false;
    super.checkBudgets(overdueJobs);
  }

  protected override forEachJobToSweep(visit: (state: State, job: Job) => void): void {
    const tracker = this.#tracker;
    const { sweepJobs, switches } = tracker;
    if (!switches.global.incrementalQueue) tracker.markAllChanged();
    // The tracker is notified before a change, when it cannot yet tell whether a sweep applies.
    if (tracker.changedJobs.size > 0) for (const job of tracker.changedJobs.listJobs()) tracker.scheduleSweep(job);
    if (sweepJobs.dueTime > this.state.now) return;
    sweepJobs.addDueJobs();
    sweepJobs.forEach((state, job) => {
      sweepJobs.delete(job);
      visit(state, job);
      tracker.flushReasonChange();
      if (job.isPending && job.isHeld) tracker.subscribeToDependencies(job);
      sweepJobs.addWhenClockMatters(job);
    });
  }

  /** Whether a tick does something that cannot wait until a later second reads its result. */
  #needsTicks(): boolean {
    const { cluster, unheldPendingCount, runningJobs } = this.state;
    const { isMultifactor, isClassic, calculatesRunning } = cluster.weights;
    if (!isMultifactor) return false;
    if (cluster.hasBudgets || (isClassic && calculatesRunning)) return unheldPendingCount + runningJobs.size > 0;
    return unheldPendingCount > 0 && !this.#tracker.defersPriorities;
  }
}

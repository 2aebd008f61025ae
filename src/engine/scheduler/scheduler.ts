// When the two schedulers run. The main scheduler runs every sched_interval, and after a submission, the end of a job
// or a command. Backfill runs every bf_interval, but only if something was updated since its last cycle
// (recording: backfill-after-quiet).

import { isBackfillEnabled } from '../../model/config.ts';
import type { PassCounts } from '../../model/outcome.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import { updateGangState } from '../admission/gang.ts';
import { roundUp } from '../common/time.ts';
import { listAwaitedCompletions } from '../jobs/completion.ts';
import type { State } from '../state/state.ts';
import { advanceEndedReservations } from '../timers/reservation-timers.ts';
import type { BackfillCycle, Plan } from './backfill/cycle.ts';
import { hasHetRanks, updateHetRanks } from './het-rank.ts';
import type { MainPass } from './main-pass.ts';
import type { PassKind, QueueBuilder } from './queue-builder.ts';

export interface SchedulerParts {
  readonly queue: QueueBuilder;
  readonly mainPass: MainPass;
  readonly backfill: BackfillCycle;
}

export class Scheduler {
  readonly passCounts = { mainRun: 0, mainSkipped: 0, backfillRun: 0, backfillSkipped: 0 } satisfies PassCounts;
  lastCycleTime: Instant = -NEVER;
  /** The pass number in the estimates of the last backfill cycle. */
  lastCyclePass = -1;
  /** The number of queue entries in the last pass. */
  queueSize = 0;
  /** Called after each pass. */
  onPass: ((kind: PassKind) => void) | undefined = undefined;
  protected readonly state: State;
  /** Nodes are marked PLANNED until the next cycle. Marking them is an update, and so is unmarking them. */
  protected hasPlannedNodes = false;
  readonly #parts: SchedulerParts;

  constructor(state: State, parts: SchedulerParts) {
    this.state = state;
    this.#parts = parts;
  }

  /** For a fork. */
  continueFrom(source: Scheduler): void {
    Object.assign(this.passCounts, source.passCounts);
    this.lastCycleTime = source.lastCycleTime;
    this.lastCyclePass = source.lastCyclePass;
    this.queueSize = source.queueSize;
    this.hasPlannedNodes = source.hasPlannedNodes;
  }

  /** Returns the time of the next pass, or `limit` if that is earlier. */
  advanceToNextPass(limit: Instant): Instant {
    const { now } = this.state;
    const mainInterval = this.getMainInterval();
    const mainTime = mainInterval < 0 ? NEVER : roundUp(now + 1, mainInterval);
    const cycleTime = this.isBackfillAwake()
      ? Math.max(now + 1, this.lastCycleTime + this.getBackfillInterval())
      : NEVER;
    return Math.min(limit, mainTime, cycleTime);
  }

  /** Runs the passes of the current second. `isTimerPass` is false if only the end of a job has requested a pass. */
  runDuePasses(isTimerPass: boolean): void {
    const { state } = this;
    const mainInterval = this.getMainInterval();
    const isPeriodic = mainInterval > 0 && state.now % mainInterval === 0;
    if (isPeriodic || state.isPassRequested)
      this.#runMainScheduler(isPeriodic, isPeriodic || isTimerPass ? 'timer' : 'main');
    this.runDueCycle();
  }

  /** Runs backfill if it is due, and the main scheduler if that requests it. */
  runDueCycle(): void {
    if (!this.isBackfillAwake() || this.state.now < this.lastCycleTime + this.getBackfillInterval()) return;
    if (this.#isWaitingForCompletion()) return;
    this.#runBackfill();
    this.runRequestedPass();
  }

  /** Runs the pass that a submission requests after `runDuePasses`, in the same second. */
  runRequestedPass(): void {
    if (this.state.isPassRequested) this.#runMainScheduler(false, 'timer');
  }

  /** Runs a full main pass and a backfill cycle now, and returns the cycle's plans. For a fork with `estimates`. */
  runImmediately(): readonly Plan[] {
    this.#runMainScheduler(true, 'timer');
    if (this.getBackfillInterval() < 0 || this.#isWaitingForCompletion()) return [];
    this.#runBackfill();
    return this.#parts.backfill.plans;
  }

  buildQueue(kind: PassKind): void {
    const { state } = this;
    const { queue } = this.#parts;
    queue.build(kind);
    if (queue.size > 0 && advanceEndedReservations(state)) queue.build(kind);
    this.queueSize = queue.size;
  }

  /** -1 if the scheduler is disabled. */
  protected getMainInterval(): number {
    return this.state.cluster.params.sched_interval || 1;
  }

  protected getBackfillInterval(): number {
    const { config, params } = this.state.cluster;
    return isBackfillEnabled(config) ? params.bf_interval : -1;
  }

  protected isBackfillAwake(): boolean {
    return this.getBackfillInterval() >= 0 && this.state.lastUpdateTime >= this.lastCycleTime;
  }

  protected runMainPass(isFull: boolean, kind: PassKind): void {
    this.passCounts.mainRun++;
    this.beginPass(kind);
    this.#parts.mainPass.run(this.#parts.queue.listSortedEntries(), isFull);
  }

  /** Returns whether the cycle made a plan. */
  protected runBackfillCycle(): boolean {
    this.passCounts.backfillRun++;
    this.beginPass('backfill');
    return this.#parts.backfill.run(this.#parts.queue.listSortedEntries());
  }

  protected beginPass(kind: PassKind): void {
    this.state.passNumber++;
    this.buildQueue(kind);
    if (kind !== 'backfill') return;
    this.lastCyclePass = this.state.passNumber;
    if (hasHetRanks(this.state)) updateHetRanks(this.state);
    this.state.journal?.plannedNodes.clear();
  }

  protected finishCycle(time: Instant, hasPlans: boolean): void {
    if (hasPlans || this.hasPlannedNodes) this.state.lastUpdateTime = time;
    if (!hasPlans) this.state.journal?.plannedNodes.clear();
    this.hasPlannedNodes = hasPlans;
    this.lastCycleTime = time;
  }

  /** The end of a preempted job requests another pass. */
  #runMainScheduler(isFull: boolean, kind: PassKind): void {
    const { state } = this;
    updateGangState(state);
    state.isPassRequested = false;
    state.clearCompleting();
    if (this.getMainInterval() < 0) return;
    if (this.#isWaitingForCompletion() && !state.cluster.params.reduce_completing_frag) return;
    this.runMainPass(isFull, kind);
    this.onPass?.(kind);
    this.runRequestedPass();
  }

  /** CompleteWait. */
  #isWaitingForCompletion(): boolean {
    return listAwaitedCompletions(this.state).length > 0;
  }

  #runBackfill(): void {
    this.finishCycle(this.state.now, this.runBackfillCycle());
    this.onPass?.('backfill');
  }
}

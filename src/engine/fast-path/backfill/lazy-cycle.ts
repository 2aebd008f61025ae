import { MINUTE } from '../../../model/units.ts';
import type { StartAttempt } from '../../admission/start-attempt.ts';
import { NONE } from '../../common/reasons.ts';
import { requestsFirstNodeMemory } from '../../placement/resources/linear.ts';
import { BackfillCycle } from '../../scheduler/backfill/cycle.ts';
import { hasSoftLimitTrials } from '../../scheduler/backfill/soft-limits.ts';
import { FAILED_UNTESTED, type SearchResult } from '../../scheduler/backfill/start-search.ts';
import { getPlannedMinutes } from '../../scheduler/backfill/time-limits.ts';
import { canReserveNodes } from '../../scheduler/reserve-thresholds.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { ChangeTracker } from '../change-tracker.ts';
import type { OutcomePredictor } from '../outcome-predictor.ts';
import type { ClassEntry, JobClass } from '../queue/job-class.ts';
import type { QueueIterator } from '../queue/queue-iterator.ts';
import { CachedFutureUsage } from './cached-future-usage.ts';
import { CachedStartSearch } from './cached-search.ts';
import { CycleReplay } from './cycle-replay.ts';
import { DeferredPlans } from './deferred-plans.ts';
import { EarlyExitCheck, getMinPlannedMinutes } from './early-exit-check.ts';
import { PreempteeCache } from './preemptee-cache.ts';
import { mayChangeReadReason, mayReportLimit, mayTryLaterStart } from './search-effects.ts';
import { TrackedNodeSpaceMap } from './tracked-map.ts';

/** A cycle that makes its plans as late as possible, and ends as soon as the rest of the queue cannot matter. */
export class LazyBackfillCycle extends BackfillCycle {
  declare protected readonly map: TrackedNodeSpaceMap;
  declare protected readonly search: CachedStartSearch;
  readonly #tracker: ChangeTracker;
  readonly #iterator: QueueIterator;
  readonly #predictor: OutcomePredictor;
  readonly #future: CachedFutureUsage;
  readonly #preemptees: PreempteeCache;
  readonly #deferred: DeferredPlans;
  readonly #earlyExit: EarlyExitCheck;
  readonly #replay: CycleReplay;
  /** How many of the cycle's starts are in the map, and how many jumped entries are in `testedCount`. */
  #mappedStartCount = 0;
  #countedJumpCount = 0;
  /** An overdue job counts as ended, so a job without capacity now can still be attempted. */
  #hasOverdueJob = false;
  /** Whether the plan of the entry that is being tested may be deferred. */
  #isDeferring = false;

  constructor(
    state: State,
    attempt: StartAttempt,
    tracker: ChangeTracker,
    iterator: QueueIterator,
    predictor: OutcomePredictor,
  ) {
    const map = new TrackedNodeSpaceMap(state);
    const future = new CachedFutureUsage(state, tracker.switches);
    const preemptees = new PreempteeCache(state);
    super(state, tracker.limits, map, new CachedStartSearch(state, tracker.limits, attempt, map, future, preemptees));
    this.#preemptees = preemptees;
    this.#tracker = tracker;
    this.#iterator = iterator;
    this.#predictor = predictor;
    this.#future = future;
    this.#deferred = new DeferredPlans(state, map, future);
    this.#earlyExit = new EarlyExitCheck(state, map, tracker.limits, preemptees);
    this.#replay = new CycleReplay(state, tracker);
  }

  /** Returns whether the cycle made a plan. */
  runOnClasses(): boolean {
    const iterator = this.#iterator;
    const replay = this.#replay;
    if (replay.tryReplay(iterator)) return replay.hasPlans;
    replay.beginRecording();
    this.#deferred.reset();
    this.#mappedStartCount = this.#countedJumpCount = 0;
    this.#hasOverdueJob = this.state.runningJobs.hasOverdueJob(this.state.now);
    this.begin();
    this.#registerExpiry();
    const predictedPlans = this.#predictPlans();
    if (predictedPlans !== undefined) return predictedPlans;
    this.#earlyExit.reset(iterator.begin().classes);
    while (this.#reachesNextEntry()) {
      const entry = iterator.next();
      if (entry === undefined) break;
      replay.record(entry);
      this.visit(entry);
      this.#tracker.flushReasonChange();
    }
    this.startHetJobs();
    if (iterator.maxJumpedCount === 0) replay.finishRecording(this.hasPlans, iterator.classes);
    return this.hasPlans;
  }

  protected override testJob(entry: ClassEntry): void {
    const { state } = this;
    const { job, jobClass } = entry;
    const { limits } = this.#tracker;
    const wasBlank = this.#isBlank();
    if (this.#jumpOverLimitedJobs(entry, wasBlank) || (wasBlank && !this.#countJumpedEntries())) return;
    const isStopped = limits.checkBeforeSelection(entry) !== NONE && !state.cluster.params.assoc_limit_stop;
    this.#isDeferring = !isStopped && this.#canDefer(entry);
    if (!this.#isDeferring && !(isStopped ? this.#planUntilCertainlyOpen() : this.#planAll())) return;

    const { reason } = job;
    const runningVersion = state.runningJobs.version;
    super.testJob(entry);
    // The main scheduler would only write the limit again. A limit that is new to accounting would count as an update.
    const isReportedLimit = reason.isLimit && reason.code === job.accountingReason.code;
    if (isReportedLimit && !jobClass.isReasonRead && job.isPending && job.reason === NONE) state.setReason(job, reason);
    // The job's other classes may have been settled on its old Reason.
    const affectsOtherClasses = job.reason !== reason && this.#tracker.queue.getEntries(job).length > 1;
    this.#tracker.flushReasonChange();
    if (isStopped) this.#jumpOverStoppedJobs(entry);
    else if (
      this.#isDeferring &&
      jobClass.switches.backfillJumps &&
      this.#isPastWindow(jobClass, getMinPlannedMinutes(state.cluster, jobClass))
    )
      this.#iterator.jump(jobClass, jobClass.entries.length, false);
    const endsBlankMap = wasBlank && !this.#isBlank();
    if (endsBlankMap) this.#iterator.cancelAllJumps();
    if (endsBlankMap || affectsOtherClasses || runningVersion !== state.runningJobs.version) this.#earlyExit.reset();
  }

  protected override findStart(entry: ClassEntry, isStartOnly: boolean): SearchResult {
    const { state, search } = this;
    const { jobClass } = entry;
    if (this.#isDeferring) return this.#startOrDefer(entry);
    const isLimited = (this.#tracker.limits.findFixedResult(entry) ?? NONE) !== NONE;
    if (!isLimited || jobClass.hasSideEffects || jobClass.hasUnpredictableSearch) return search.run(entry, isStartOnly);
    const isCountOnly =
      jobClass.switches.countOnlySearch &&
      !jobClass.isReasonRead &&
      !mayReportLimit(entry) &&
      (this.hasPlans || !mayTryLaterStart(state, this.map, jobClass));
    if (isCountOnly) return search.runForCount(entry, isStartOnly);
    return isStartOnly ? search.run(entry, true) : search.runForReason(entry);
  }

  /** A started job enters the map only after the plans that precede it. */
  protected override addStartedJob(job: RunningJob): void {
    this.#deferred.startedJobs.push(job);
    this.#addSettledStarts();
  }

  #predictPlans(): boolean | undefined {
    const { switches, queue } = this.#tracker;
    if (!switches.global.cyclePrediction) return undefined;
    const classes = queue.listClasses();
    this.#earlyExit.reset(classes);
    return this.#earlyExit.canRestMatter(true) ? undefined : this.#predictor.predictPlans(classes);
  }

  /** Whether the reference cycle would visit another entry, and that could matter. */
  #reachesNextEntry(): boolean {
    const deferred = this.#deferred;
    while (this.canContinue() && this.#earlyExit.canRestMatter(this.hasPlans)) {
      if (this.testedCount + deferred.size < this.state.cluster.params.bf_max_job_test) return true;
      if (deferred.areAllCertainlyTested()) break;
      this.#planOldest();
    }
    return false;
  }

  /** The comparisons with the clock that a cycle makes implicitly, through sorted lists and rounded times. */
  #registerExpiry(): void {
    const { clock, now, runningJobs, cluster } = this.state;
    clock.expireAt(Math.max(now + 1, runningJobs.firstEnd));
    if (hasSoftLimitTrials(cluster) && runningJobs.jobs.some(({ timeMinMin }) => timeMinMin)) clock.expireAt(now + 1);
  }

  /** Whether nothing but the available nodes decides if a job counts as tested. */
  #isBlank(): boolean {
    const { reservations, cluster } = this.state;
    if (reservations.length > 0 || cluster.hasPreemption) return false;
    return this.map.isBlank && this.#deferred.size === 0 && !this.#hasOverdueJob;
  }

  /**
   * A job that a limit on TRES stops only counts as tested. That count is certain on a blank map, and irrelevant if the
   * whole queue is within bf_max_job_test.
   */
  #jumpOverLimitedJobs(entry: ClassEntry, isBlank: boolean): boolean {
    const { cluster, availableNodes, nodeUsage } = this.state;
    const { queue, limits } = this.#tracker;
    const { jobClass, partitionRequest } = entry;
    if (!isBlank && !(this.hasPlans && queue.maxTestCount <= cluster.params.bf_max_job_test)) return false;
    if (!jobClass.switches.backfillJumps || jobClass.hasSideEffects || jobClass.isReasonRead || entry.isStale)
      return false;
    const { preSelectReason, postSelectReason } = limits.update(jobClass);
    if (
      postSelectReason === NONE ||
      preSelectReason !== NONE ||
      jobClass.hasUnpredictableSearch ||
      mayReportLimit(entry)
    )
      return false;
    if (isBlank) {
      const { selection } = partitionRequest;
      if (selection.requiredNodes || nodeUsage.dependsOnUsers(selection)) return false;
      if (this.state.power?.forcedNodes.isEmpty() === false) return false;
      if (!availableNodes.hasIntersectionOfSize(selection.backfillCandidates, selection.minNodes)) return false;
      this.testedCount++;
    }
    this.#iterator.jump(jobClass, jobClass.findFirstUnreported(postSelectReason), isBlank);
    return true;
  }

  /** Adds the jumped entries before the current one to `testedCount`. Returns whether the cycle still gets this far. */
  #countJumpedEntries(): boolean {
    if (this.#iterator.maxJumpedCount === 0) return true;
    const jumpedCount = this.#iterator.countJumped();
    this.testedCount += jumpedCount - this.#countedJumpCount;
    this.#countedJumpCount = jumpedCount;
    return this.canContinue();
  }

  #jumpOverStoppedJobs({ job, jobClass, isStale }: ClassEntry): void {
    if (jobClass.hasSideEffects || isStale || job.reason !== jobClass.preSelectReason) return;
    const settledEnd = jobClass.settle(job.reason);
    if (jobClass.hasCachedLimits && !jobClass.hasSiblings) this.#iterator.jump(jobClass, settledEnd, false);
  }

  /** Whether the search can leave nothing behind but a start or a plan. */
  #canDefer(entry: ClassEntry): boolean {
    const { state } = this;
    const { jobClass, partitionRequest } = entry;
    const { selection } = partitionRequest;
    if (
      !this.hasPlans ||
      this.#hasOverdueJob ||
      !jobClass.switches.deferredPlans ||
      jobClass.hasSideEffects ||
      entry.isStale
    )
      return false;
    if (partitionRequest.isPreferred || state.nodeUsage.dependsOnUsers(selection) || requestsFirstNodeMemory(selection))
      return false;
    if (jobClass.hasUnpredictableSearch || mayChangeReadReason(state, jobClass) || mayReportLimit(entry)) return false;
    return canReserveNodes(state, entry);
  }

  /** Whether jobs of the class that need `minutes` outlast the window, and plans have left them too few nodes at its end. */
  #isPastWindow({ noFitCache, partitionRequest }: JobClass, minutes: number): boolean {
    const { cluster, now, passNumber } = this.state;
    if (minutes < cluster.params.bf_window || now >= this.map.end) return false;
    const { backfillCandidates, minNodes } = partitionRequest.selection;
    if (
      noFitCache.windowFullPass !== passNumber &&
      !this.map.lastFreeNodes.hasIntersectionOfSize(backfillCandidates, minNodes)
    )
      noFitCache.windowFullPass = passNumber;
    return noFitCache.windowFullPass === passNumber;
  }

  /** Starts the job on the plans so far if no deferred plan can be in its way, and defers it if it cannot start. */
  #startOrDefer(entry: ClassEntry): SearchResult {
    const { cluster, now, nodeUsage } = this.state;
    const { map, search } = this;
    const { jobClass, partitionRequest } = entry;
    const deferred = this.#deferred;
    const earlyExit = this.#earlyExit;
    const minutes = getPlannedMinutes(cluster, entry);
    if (this.#isPastWindow(jobClass, minutes)) return FAILED_UNTESTED;
    const durationSec = minutes * MINUTE;
    const isLimited = jobClass.postSelectReason !== NONE;
    const preemptees = this.#preemptees.listJobs(entry);
    while (!isLimited && this.canContinue() && earlyExit.hasCapacityNow(jobClass, durationSec)) {
      if (deferred.size === 0) return search.run(entry, false);
      // No plan may be left when a job is preempted, since the future usage cannot be rewound past that.
      if (preemptees.length > 0) {
        this.#planOldest();
        continue;
      }
      const { version } = map;
      if (!this.#planUntilCertainlyOpen() || version !== map.version) continue;
      const nodes = cluster.selector.keepNodesWithCapacity(
        partitionRequest.selection,
        nodeUsage,
        earlyExit.unplannedNodes,
      );
      const harmlessCount = deferred.countHarmless(nodes, now + durationSec);
      if (harmlessCount < deferred.size) {
        for (let count = 0; count <= harmlessCount; count++) this.#planOldest();
        continue;
      }
      const result = search.run(entry, true);
      if (result.kind === 'started') return result;
      this.#planAll();
    }
    deferred.push(entry, durationSec, isLimited, preemptees);
    return FAILED_UNTESTED;
  }

  /** Makes deferred plans until it is certain whether they fill the map. Returns whether the cycle continues. */
  #planUntilCertainlyOpen(): boolean {
    const { map } = this;
    const deferred = this.#deferred;
    while (deferred.size > 0 && this.canContinue()) {
      const unmappedStartCount = deferred.startedJobs.length - this.#mappedStartCount;
      if (map.createdCount + deferred.maxSliceCount + 2 * unmappedStartCount < map.maxSliceCount) break;
      this.#planOldest();
    }
    return this.canContinue();
  }

  /** Returns whether the cycle continues. */
  #planAll(): boolean {
    while (this.#deferred.size > 0 && this.canContinue()) this.#planOldest();
    return this.canContinue();
  }

  #planOldest(): void {
    const plan = this.#deferred.shift();
    const { entry } = plan;
    const { reason } = entry.job;
    const result = this.search.runDeferred(plan);
    this.#future.cancelRewind();
    this.state.setReason(entry.job, reason);
    if (result.isTested) this.testedCount++;
    if (result.kind === 'planned') {
      this.clearArrayFailure();
      this.reservePlan(entry, result);
    }
    this.#addSettledStarts();
  }

  #addSettledStarts(): void {
    const { startedJobs, settledStartCount } = this.#deferred;
    while (this.#mappedStartCount < settledStartCount) this.reserveRunningJob(startedJobs[this.#mappedStartCount++]);
  }
}

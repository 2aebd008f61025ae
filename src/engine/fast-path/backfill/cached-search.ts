import { type Instant, NEVER } from '../../../model/units.ts';
import type { LimitChecker } from '../../admission/limit-checker.ts';
import type { StartAttempt } from '../../admission/start-attempt.ts';
import { NONE, type StoredReason } from '../../common/reasons.ts';
import type { EstimatedPlacement } from '../../limits/limit-requests.ts';
import type { SelectionRequest } from '../../placement/request/selection-request.ts';
import { type SearchResult, StartSearch } from '../../scheduler/backfill/start-search.ts';
import type { Trial } from '../../scheduler/backfill/will-run-test.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { ClassEntry, JobClass } from '../queue/job-class.ts';
import type { CachedFutureUsage } from './cached-future-usage.ts';
import type { DeferredPlan } from './deferred-plans.ts';
import type { PreempteeCache } from './preemptee-cache.ts';
import { PrunedWillRunTest } from './pruned-will-run-test.ts';
import type { TrackedNodeSpaceMap } from './tracked-map.ts';

/** The last request that did not fit from one start time until `retryTime`. The map only fills, so no longer job fits. */
interface DeadEnd {
  readonly selection: SelectionRequest;
  readonly preemptees: readonly RunningJob[];
  readonly durationSec: number;
  readonly retryTime: Instant;
}

interface FailedSearch {
  readonly result: SearchResult;
  /** Undefined if the search wrote none. */
  readonly reason: StoredReason | undefined;
}

/** Failed searches by class and `timeLimitMin`. A failure leaves the map as it is, so the next equivalent job fails too. */
class FailedSearchCache {
  #searches = new Map<JobClass, Map<number | undefined, FailedSearch>>();
  #version = -1;

  /** `version` increments whenever the map or the running jobs change. */
  get({ jobClass, job }: ClassEntry, version: number): FailedSearch | undefined {
    if (version !== this.#version && this.#searches.size > 0) this.#searches = new Map();
    this.#version = version;
    return this.#searches.get(jobClass)?.get(job.timeLimitMin);
  }

  add({ jobClass, job }: ClassEntry, search: FailedSearch): void {
    this.#searches.getOrInsertComputed(jobClass, () => new Map()).set(job.timeLimitMin, search);
  }
}

export class CachedStartSearch extends StartSearch {
  readonly #map: TrackedNodeSpaceMap;
  readonly #preemptees: PreempteeCache;
  /** By start time. */
  readonly #deadEnds = new Map<Instant, DeadEnd>();
  readonly #deferredFailures = new FailedSearchCache();
  readonly #limitFailures = new FailedSearchCache();
  #usesDeadEnds = false;
  #skipsStartTimes = false;
  #isCountOnly = false;
  #deferredPlan: DeferredPlan | undefined = undefined;

  constructor(
    state: State,
    limits: LimitChecker,
    attempt: StartAttempt,
    map: TrackedNodeSpaceMap,
    future: CachedFutureUsage,
    preemptees: PreempteeCache,
  ) {
    const willRun = new PrunedWillRunTest(state, future, {
      listPreemptees: (entry) => this.#listPreemptees(entry),
      onNoCapacity: (entry) => this.#addDeadEnd(entry),
    });
    super(state, limits, attempt, map, willRun);
    this.#preemptees = preemptees;
    this.#map = map;
  }

  override reset(): void {
    super.reset();
    if (this.#deadEnds.size > 0) this.#deadEnds.clear();
  }

  override run(entry: ClassEntry, isStartOnly: boolean): SearchResult {
    const { selection } = entry.partitionRequest;
    this.#usesDeadEnds =
      !isStartOnly &&
      entry.jobClass.switches.deadEndCache &&
      this.#dependsOnMapOnly(entry) &&
      selection.alternatives.length === 1;
    this.#skipsStartTimes = entry.jobClass.switches.startTimeSkipping && this.#dependsOnMapOnly(entry);
    const { runningJobs } = this.state;
    const { version } = runningJobs;
    const result = super.run(entry, isStartOnly);
    // A preemption releases resources.
    if (result.kind !== 'started' && runningJobs.version !== version) this.#deadEnds.clear();
    return result;
  }

  /** For a job that a limit is sure to stop, if all that matters is whether it counts towards bf_max_job_test. */
  runForCount(entry: ClassEntry, isStartOnly: boolean): SearchResult {
    this.#isCountOnly = true;
    const result = this.run(entry, isStartOnly);
    this.#isCountOnly = false;
    return result;
  }

  /** For a job that a limit is sure to stop, if the search also decides whether its Reason says so. */
  runForReason(entry: ClassEntry): SearchResult {
    const { state } = this;
    const { job } = entry;
    if (!entry.jobClass.switches.failedSearchCache || !this.#dependsOnMapOnly(entry)) return this.run(entry, false);
    const cached = this.#limitFailures.get(entry, this.#map.version + state.runningJobs.version);
    if (cached !== undefined) {
      state.setReason(job, cached.reason ?? job.reason);
      return cached.result;
    }
    const result = this.run(entry, false);
    // The cycle has cleared any limit from the Reason, and the search writes nothing else.
    this.#limitFailures.add(entry, { result, reason: job.reason.isLimit ? job.reason : undefined });
    return result;
  }

  /** Searches with the limits and the running jobs that the cycle had when it deferred the job. */
  runDeferred(plan: DeferredPlan): SearchResult {
    const { entry, isLimited, runningVersion } = plan;
    const isCacheable =
      entry.jobClass.switches.failedSearchCache && (entry.jobClass.hasFixedTres || !entry.partitionRequest.readsTrials);
    const cached = isCacheable ? this.#deferredFailures.get(entry, this.#map.version + runningVersion) : undefined;
    if (cached !== undefined) return cached.result;
    this.#deferredPlan = plan;
    const result = isLimited ? this.runForCount(entry, false) : this.run(entry, false);
    this.#deferredPlan = undefined;
    if (isCacheable && result.kind === 'failed') this.#deferredFailures.add(entry, { result, reason: undefined });
    return result;
  }

  protected override tryStartTime(entry: ClassEntry, isStartOnly: boolean): SearchResult | undefined {
    const { cursor } = this;
    if (this.#skipsStartTimes && cursor.start > this.state.now) {
      // Until the job counts as tested, a start time matters even if its trial is sure to fail.
      const { selection } = entry.partitionRequest;
      const nodes = cursor.isTested ? selection.equippedNodes : selection.backfillCandidates;
      const nodeCount = cursor.isTested ? selection.nodeCountLowerBound : selection.minNodes;
      cursor.start = this.#map.findStartWithNodes(nodes, nodeCount, cursor.start, cursor.durationSec);
      cursor.retryTime = NEVER;
      if (cursor.start === NEVER) return undefined;
    }
    const deadEnd = cursor.isTested ? this.#findDeadEnd(entry) : undefined;
    if (deadEnd !== undefined) {
      cursor.retryTime = this.#map.findRetryTime(entry.partitionRequest.allowedNodes, cursor.start, cursor.durationSec);
      if (cursor.retryTime <= deadEnd.retryTime) return undefined;
    }
    return super.tryStartTime(entry, isStartOnly);
  }

  protected override runTrial(entry: ClassEntry, isStartOnly: boolean): Trial | undefined {
    const { cursor } = this;
    if (this.#isCountOnly) cursor.retryTime = NEVER;
    if (this.#isCountOnly || cursor.retryTime <= (this.#findDeadEnd(entry)?.retryTime ?? -NEVER)) return undefined;
    return super.runTrial(entry, isStartOnly);
  }

  /** A deferred job that gets this far passed the limits at its turn. Later starts must not count against it. */
  protected override checkLimits(entry: ClassEntry, placement: EstimatedPlacement): StoredReason {
    return this.#deferredPlan !== undefined ? NONE : super.checkLimits(entry, placement);
  }

  #dependsOnMapOnly({ partitionRequest, jobClass }: ClassEntry): boolean {
    return !jobClass.hasSideEffects && !this.state.nodeUsage.dependsOnUsers(partitionRequest.selection);
  }

  #listPreemptees(entry: ClassEntry): readonly RunningJob[] {
    return this.#deferredPlan?.preemptees ?? this.#preemptees.listJobs(entry);
  }

  #findDeadEnd(entry: ClassEntry): DeadEnd | undefined {
    const deadEnd = this.#usesDeadEnds && this.#deadEnds.size > 0 ? this.#deadEnds.get(this.cursor.start) : undefined;
    const applies =
      deadEnd?.selection === entry.partitionRequest.selection &&
      deadEnd.durationSec <= this.cursor.durationSec &&
      deadEnd.preemptees === this.#listPreemptees(entry);
    return applies ? deadEnd : undefined;
  }

  #addDeadEnd(entry: ClassEntry): void {
    const { selection } = entry.partitionRequest;
    const { start, durationSec, retryTime } = this.cursor;
    if (this.#usesDeadEnds)
      this.#deadEnds.set(start, { selection, preemptees: this.#listPreemptees(entry), durationSec, retryTime });
  }
}

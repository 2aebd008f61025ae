// Most submissions repeat an earlier one, and have the same result.

import type { FilterOutcome } from '../../lua/job-submit.ts';
import type { Rejection } from '../../model/rejection.ts';
import type { Request } from '../../model/request.ts';
import { NONE } from '../common/reasons.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { getPartitionReason } from '../config/partition-rules.ts';
import { findPreSelectReason } from '../limits/limit-requests.ts';
import type { FilterState } from '../state/filter-state.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { createAheadTest, isCompetingForNodes } from '../submission/initial-reason.ts';
import { Submitter } from '../submission/submit.ts';
import type { ValidatedRequest } from '../submission/validation.ts';
import type { ChangeTracker } from './change-tracker.ts';
import type { JobClass } from './queue/job-class.ts';

/** Above this size the cache is cleared, so that a log of distinct requests does not fill memory. */
const MAX_CACHED_REQUESTS = 20_000;

/** By request and user. Forks share it, since it depends only on the configuration. */
const validationCaches = new WeakMap<CompiledConfig, Map<Request, Map<number, ValidatedRequest>>>();

/** The same for the site's job_submit.lua, and also by whether it traces lines. */
const filterCaches = new WeakMap<CompiledConfig, Map<Request, Map<number, FilterOutcome<Request>>>>();

/** Whether the result depends only on the configuration, and not on other jobs or on reservations. */
function isCacheable({ reservation }: Request, { partitionRequests }: ValidatedRequest): boolean {
  const countsJobs = ({ limits }: PartitionRequest): boolean =>
    limits.submitChecks.some(({ limit }) => limit.stage === 'submission');
  return reservation === undefined && !partitionRequests.some(countsJobs);
}

export class CachedSubmitter extends Submitter {
  readonly #tracker: ChangeTracker;

  constructor(state: State, tracker: ChangeTracker) {
    super(state);
    this.#tracker = tracker;
  }

  /** Most filters keep no variables between calls, and read neither the clock nor other jobs. */
  protected override runFilter(filter: FilterState, user: number, request: Request): FilterOutcome<Request> {
    if (!filter.instance.hasInitialVariables || !this.#tracker.switches.base.validationCache)
      return super.runFilter(filter, user, request);
    const cache = filterCaches.getOrInsertComputed(this.state.cluster, createMap);
    const key = 2 * user + Number(filter.tracesLines);
    const cached = cache.get(request)?.get(key);
    if (cached !== undefined) return cached;
    const outcome = super.runFilter(filter, user, request);
    if (cache.size === MAX_CACHED_REQUESTS) cache.clear();
    if (outcome.isRepeatable) cache.getOrInsertComputed(request, createMap).set(key, outcome);
    return outcome;
  }

  protected override validate(user: number, request: Request): ValidatedRequest | Rejection {
    const { cluster, unpurgedTaskCount } = this.state;
    const isBelowMaxJobCount = unpurgedTaskCount + (request.array?.tasks.length ?? 1) < cluster.config.MaxJobCount;
    if (!isBelowMaxJobCount || !this.#tracker.switches.getForRequest(request).validationCache)
      return super.validate(user, request);
    const cache = validationCaches.getOrInsertComputed(cluster, createMap);
    const cached = cache.get(request)?.get(user);
    if (cached !== undefined) return cached;
    const result = super.validate(user, request);
    if ('partitionRequests' in result && isCacheable(request, result)) {
      if (cache.size === MAX_CACHED_REQUESTS) cache.clear();
      cache.getOrInsertComputed(request, createMap).set(user, result);
    }
    return result;
  }

  /** Within a class, the jobs that are ahead come first. */
  protected override isOutranked(job: Job): boolean {
    const { state } = this;
    const tracker = this.#tracker;
    if (tracker.switches.getForRequest(job.request).reasonElision) return false;
    tracker.flushReasonChange();
    const isAhead = createAheadTest(state, job);
    const hasCompetitor = ({ entries, firstIndex, limitReasonCount, size }: JobClass): boolean => {
      for (let index = firstIndex; limitReasonCount < size && index < entries.length; index++) {
        const { job: other, isStale } = entries[index];
        if (isStale) continue;
        if (!isAhead(other)) return false;
        if (isCompetingForNodes(state, other)) return true;
      }
      return false;
    };
    tracker.changedJobs.addDueJobs();
    return (
      tracker.queue.listClasses().some(hasCompetitor) ||
      [tracker.changedJobs.listJobs(), tracker.queue.jobsWithoutEntries].some((jobs) =>
        jobs.values().some((other) => isCompetingForNodes(state, other) && isAhead(other)),
      )
    );
  }

  /** The test is skipped if it is known to pass, and could write no Reason but `Resources`. */
  protected override testPlacement(job: Job): Rejection | undefined {
    const { cluster, availableNodes } = this.state;
    const request = job.partitionRequests[0];
    const { selection } = request;
    const size = request.idleTrialSizes.get(request.maxNodeCount);
    const isKnownToPass =
      size &&
      job.partitionRequests.length === 1 &&
      job.reason === NONE &&
      request.accessDenial === undefined &&
      selection.memoryPerGpu === 0 &&
      (selection.hasFixedNodeCount || cluster.hardware.kinds.length === 1) &&
      this.#tracker.switches.getForRequest(job.request).submitTestSkipping &&
      availableNodes.includesAll(selection.candidates) &&
      findPreSelectReason(this.state, job, request) === NONE &&
      getPartitionReason(cluster, job, request, job.timeLimitMin) === NONE;
    if (!isKnownToPass) return super.testPlacement(job);
    this.state.setSelectedNodeCount(job, size.nodeCount);
    return undefined;
  }
}

function createMap<Key, Value>(): Map<Key, Value> {
  return new Map();
}

// The search for one job's earliest start. It tries start times from now on: at each, it takes the nodes that
// reservations and plans leave, and finds when running jobs will have released enough of them.

import { type Instant, MINUTE, NEVER } from '../../../model/units.ts';
import { applyStaleGpuMemory, recordGpuMemory } from '../../admission/gpu-memory-default.ts';
import type { LimitChecker } from '../../admission/limit-checker.ts';
import type { QueueEntry } from '../../admission/queue-entry.ts';
import type { StartAttempt } from '../../admission/start-attempt.ts';
import { recordStaleTrialNodes, recordTrialSize } from '../../admission/trial-effects.ts';
import { NodeSet } from '../../common/node-set.ts';
import { isClearedLimit, LICENSES, NONE, type StoredReason } from '../../common/reasons.ts';
import { isQos } from '../../config/applicable-limits.ts';
import { hasQosFlag } from '../../config/partition-rules.ts';
import type { EstimatedPlacement } from '../../limits/limit-requests.ts';
import { isComponent } from '../../state/het-job.ts';
import type { Job, RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import { HetPlanner } from './het-plans.ts';
import { HetJobStarter } from './het-start.ts';
import type { NodeSpaceMap } from './node-space-map.ts';
import { SearchCursor } from './search-cursor.ts';
import { applyStartingLimit, getStartingLimit, isPlannedForOneMinute } from './time-limits.ts';
import type { Trial, WillRunTest } from './will-run-test.ts';

export interface PlannedStart {
  readonly kind: 'planned';
  readonly isTested: true;
  readonly start: Instant;
  readonly durationSec: number;
  /** Valid until the next search. */
  readonly nodes: NodeSet;
}

/** `isTested` is whether the job counts towards bf_max_job_test. */
export type SearchResult =
  | PlannedStart
  | { readonly kind: 'started'; readonly isTested: true; readonly job: RunningJob }
  | { readonly kind: 'failed'; readonly isTested: boolean };

export const FAILED_UNTESTED: SearchResult = { kind: 'failed', isTested: false };
const FAILED_TESTED: SearchResult = { kind: 'failed', isTested: true };

/** Under assoc_limit_stop, a job that a limit stops is planned this far ahead, unless the map has a retry time. */
const LIMIT_RETRY_SEC = 500;

export class StartSearch {
  readonly hetPlanner: HetPlanner;
  readonly hetStarter: HetJobStarter;
  protected readonly state: State;
  protected readonly cursor: SearchCursor;
  readonly #map: NodeSpaceMap;
  readonly #limits: LimitChecker;
  readonly #attempt: StartAttempt;
  readonly #willRun: WillRunTest;
  /** The nodes of the last trial, and whether the limits have not been tested since. See `recordStaleTrialNodes`. */
  readonly #trialNodes: NodeSet;
  #hasUntestedTrial = false;
  /** Under assoc_limit_stop: by QOS name, until when its group limits are assumed to be exhausted. */
  readonly #qosBlockedUntil = new Map<string, Instant>();

  constructor(state: State, limits: LimitChecker, attempt: StartAttempt, map: NodeSpaceMap, willRun: WillRunTest) {
    this.state = state;
    this.cursor = new SearchCursor(state, map);
    this.hetPlanner = new HetPlanner(state);
    this.hetStarter = new HetJobStarter(state, attempt, map);
    this.#map = map;
    this.#limits = limits;
    this.#attempt = attempt;
    this.#willRun = willRun;
    this.#trialNodes = new NodeSet(state.cluster.hardware.nodeCount);
  }

  /** To be called at the start of a cycle. */
  reset(): void {
    if (this.#qosBlockedUntil.size > 0) this.#qosBlockedUntil.clear();
    this.hetPlanner.reset();
    this.hetStarter.startedCount = 0;
  }

  /** With `isStartOnly`, only the present is tried. */
  run(queueEntry: QueueEntry, isStartOnly: boolean): SearchResult {
    const { state, cursor } = this;
    const entry = applyStaleGpuMemory(queueEntry);
    cursor.reset(entry, this.#getFirstStart(entry));
    this.#hasUntestedTrial = false;
    let result: SearchResult | undefined;
    while (result === undefined && cursor.start < NEVER) {
      result = this.tryStartTime(entry, isStartOnly);
      cursor.start = isStartOnly ? NEVER : cursor.retryTime;
    }
    if (this.#hasUntestedTrial) recordStaleTrialNodes(state, entry, this.#trialNodes);
    return result ?? (cursor.isTested ? FAILED_TESTED : FAILED_UNTESTED);
  }

  /** Returns undefined if the search continues at `cursor.retryTime`. */
  protected tryStartTime(entry: QueueEntry, isStartOnly: boolean): SearchResult | undefined {
    const { state, cursor } = this;
    const { job, partitionRequest } = entry;
    state.trialCount++;
    if (!cursor.applyReservations(entry)) return cursor.isTested ? FAILED_TESTED : FAILED_UNTESTED;
    const shortage = cursor.applyPlans(entry);
    if (shortage === 'licenses' && state.cluster.behaviours.backfillSetsLicenseReason) state.setReason(job, LICENSES);
    if (shortage === undefined) {
      cursor.isTested = true;
      recordGpuMemory(state, job, partitionRequest);
    }
    const trial = shortage === undefined ? this.runTrial(entry, isStartOnly) : undefined;
    if (trial === undefined) {
      // After a failure, limits and reservations see the full time limit (recording: backfill-time-min-retry). Only the
      // map still sees `--time-min`.
      if (!isPlannedForOneMinute(state.cluster, partitionRequest)) cursor.testedMin = job.timeLimitMin;
      return undefined;
    }
    const nodes = this.#trialNodes.assign(trial.selection.nodes);
    this.#hasUntestedTrial = true;
    if (partitionRequest.readsTrials || isComponent(job))
      recordTrialSize(state, job, partitionRequest, trial.selection.countCpus(), nodes.count());
    if (trial.start < cursor.start) state.markUpdated();
    const start = Math.max(trial.start, cursor.start);
    if (isComponent(job)) return this.#planComponent(entry, start, isStartOnly);
    if (start <= state.now) return this.#startNow(entry, isStartOnly);
    if (!state.cluster.behaviours.boundsTrialsBySearch) return this.#plan(entry, start, isStartOnly, true);
    return cursor.conflictsWithPlans(entry, nodes, start)
      ? this.#retryFrom(start)
      : this.#plan(entry, start, isStartOnly, false);
  }

  protected runTrial(entry: QueueEntry, isStartOnly: boolean): Trial | undefined {
    return this.#willRun.run(entry, this.cursor, isStartOnly);
  }

  /** Backfill tests the limits against the current usage, not that at the planned start. Plans add no usage. */
  protected checkLimits(entry: QueueEntry, placement: EstimatedPlacement): StoredReason {
    return this.#limits.checkEstimate(entry, placement, this.cursor.testedMin);
  }

  #getFirstStart({ job, partitionRequest }: QueueEntry): Instant {
    let start = this.state.now;
    if (isComponent(job)) start = Math.max(start, this.hetPlanner.getEarliestStart(job));
    if (this.#qosBlockedUntil.size === 0) return start;
    for (const { qos } of partitionRequest.limits.qosGroupCounters)
      start = Math.max(start, this.#qosBlockedUntil.get(qos.name) ?? 0);
    return start;
  }

  /** A component of a heterogeneous job gets a plan even if it could start now. */
  #planComponent(entry: QueueEntry, trialStart: Instant, isStartOnly: boolean): SearchResult | undefined {
    const { state, cursor } = this;
    const nodes = this.#trialNodes;
    const isNow = trialStart <= state.now;
    if (!isNow && cursor.conflictsWithPlans(entry, nodes, trialStart)) return this.#retryFrom(trialStart);
    const start = isNow ? state.clock.read() + Number(nodes.overlaps(state.completingNodes)) : trialStart;
    this.hetPlanner.recordStart(entry, start, nodes.count());
    if (state.cluster.params.bf_hetjob_immediate) this.hetStarter.tryToStart(this.hetPlanner.getPlan(entry.job));
    return this.#plan(entry, start, isStartOnly, isNow);
  }

  #retryFrom(start: Instant): undefined {
    this.cursor.retryTime = start > this.cursor.start ? start : NEVER;
    return undefined;
  }

  /**
   * The attempt selects nodes again. If it finds none, as when the trial assumed an overdue job's end, the job is
   * planned (recording: backfill-time-min-failed-start).
   */
  #startNow(entry: QueueEntry, isStartOnly: boolean): SearchResult | undefined {
    const { state, cursor } = this;
    const { job, partitionRequest } = entry;
    if (this.#trialNodes.overlaps(state.completingNodes)) {
      cursor.retryTime = NEVER;
      return this.#plan(entry, state.clock.read() + 1, isStartOnly, true);
    }
    const startingLimit = getStartingLimit(state, entry);
    // The limits see the trial's nodes if the attempt selects none (recording: limit-trial-nodes-at-start). A denied
    // attempt does not get as far as the limits (recording: limit-trial-nodes-when-barred).
    recordStaleTrialNodes(state, entry, this.#trialNodes);
    this.#hasUntestedTrial = partitionRequest.accessDenial !== undefined;
    const result = this.#attempt.run(entry, cursor.testedMin, state.availableNodes, cursor.nodes);
    if (result.kind === 'started') {
      applyStartingLimit(state, this.#map, result.job, startingLimit);
      return { kind: 'started', isTested: true, job: result.job };
    }
    cursor.testedMin = job.timeLimitMin;
    if (result.kind === 'reserved' || (result.kind === 'limit' && !state.cluster.params.assoc_limit_stop))
      return FAILED_TESTED;
    const now = state.clock.read();
    if (result.kind !== 'limit') {
      cursor.retryTime = NEVER;
      return this.#plan(entry, now, isStartOnly, true);
    }
    const start = cursor.retryTime < NEVER ? cursor.retryTime : now + LIMIT_RETRY_SEC;
    this.#blockQos(entry, start);
    return this.#plan(entry, start, isStartOnly, true);
  }

  /**
   * Only a group limit on TRES delays the other jobs of its QOS. GrpJobs and GrpWall do not
   * (recording: backfill-limit-stop-job-count).
   */
  #blockQos({ job, partitionRequest }: QueueEntry, until: Instant): void {
    const owner = partitionRequest.limits.postSelectChecks.find(({ reason }) => reason === job.reason)?.owner;
    if (owner === undefined || !isQos(owner) || !job.reason.code.startsWith('QOSGrp')) return;
    this.#qosBlockedUntil.set(owner.name, Math.max(until, this.#qosBlockedUntil.get(owner.name) ?? 0));
  }

  /** Decides whether the job gets a plan on the trial's nodes. After a failed attempt, conflicts are not tested yet. */
  #plan(entry: QueueEntry, start: Instant, isStartOnly: boolean, testsConflicts: boolean): SearchResult | undefined {
    const { state, cursor } = this;
    const { params } = state.cluster;
    const nodes = this.#trialNodes;
    const isEstimateOnly = isStartOnly && start > state.now;
    if (!isEstimateOnly && start > cursor.retryTime) return undefined;
    const isPlannable = !isEstimateOnly && state.clock.hasReached(start - params.bf_window * MINUTE);
    if (isPlannable && testsConflicts && cursor.conflictsWithPlans(entry, nodes, start)) return this.#retryFrom(start);
    recordEstimate(state, entry.job, start);
    if (isPlannable && isComponent(entry.job) && !this.hetPlanner.tryToReserve(entry, start)) return FAILED_TESTED;
    if (!isPlannable || (!params.assoc_limit_stop && this.#updateLimitReason(entry) !== NONE)) return FAILED_TESTED;
    if (hasQosFlag(entry.partitionRequest, 'NoReserve')) return FAILED_TESTED;
    return { kind: 'planned', isTested: true, start, durationSec: cursor.durationSec, nodes };
  }

  #updateLimitReason(entry: QueueEntry): StoredReason {
    const { state } = this;
    const nodes = this.#trialNodes;
    const trialNodes = this.#hasUntestedTrial ? nodes : undefined;
    this.#hasUntestedTrial = false;
    recordStaleTrialNodes(state, entry, undefined);
    const hasLimits = entry.partitionRequest.limits.postSelectChecks.length > 0;
    const limit = hasLimits ? this.checkLimits(entry, { nodeCount: nodes.count(), trialNodes }) : NONE;
    if (limit !== NONE || isClearedLimit(entry.job.reason, state.cluster.behaviours)) state.setReason(entry.job, limit);
    return limit;
  }
}

/** Keeps the earliest start that the cycle finds for any of the job's entries, if something reads it. */
function recordEstimate({ passNumber, options, cluster }: State, job: Job, start: Instant): void {
  if (!options.estimates && !cluster.params.bf_one_resv_per_job) return;
  const previous = job.estimate?.passNumber === passNumber ? job.estimate : undefined;
  if (previous === undefined || start < previous.start) job.estimate = { passNumber, start, nodes: previous?.nodes };
}

// A backfill cycle. It starts with an empty plan, and goes through the queue in order. Each job is started now if that
// delays no earlier job's plan; otherwise its nodes are reserved from its earliest start.

import { type Instant, NEVER } from '../../../model/units.ts';
import { computeDurationSec, findNodeCountViolation } from '../../admission/candidate-nodes.ts';
import type { LimitChecker } from '../../admission/limit-checker.ts';
import { getPreemptMode, recordPreemption } from '../../admission/preemption.ts';
import type { QueueEntry } from '../../admission/queue-entry.ts';
import { compareListOrder } from '../../common/lists.ts';
import { NodeSet } from '../../common/node-set.ts';
import { isClearedLimit, NONE, RESERVATION } from '../../common/reasons.ts';
import { isArrayMetaRecord, isThrottled } from '../../jobs/arrays.ts';
import { hasMissedDeadline } from '../../jobs/deadline.ts';
import { markThrottled } from '../../jobs/eligibility.ts';
import { markQosInvalid } from '../../jobs/holds.ts';
import { endPendingJob } from '../../jobs/lifecycle.ts';
import { hasLicenses } from '../../resources/licenses.ts';
import { isActive } from '../../resources/reservations.ts';
import { isComponent } from '../../state/het-job.ts';
import type { Job, RunningJob } from '../../state/job.ts';
import type { JobSubmission } from '../../state/job-submission.ts';
import type { State } from '../../state/state.ts';
import { ArrayFailure } from '../array-failure.ts';
import { canReserveNodes } from '../reserve-thresholds.ts';
import type { NodeSpaceMap } from './node-space-map.ts';
import { BackfillQuotas } from './quotas.ts';
import { computeSoftEnd } from './soft-limits.ts';
import type { PlannedStart, SearchResult, StartSearch } from './start-search.ts';
import { isPlannedForOneMinute } from './time-limits.ts';

export interface Plan {
  readonly job: Job;
  readonly start: Instant;
  readonly nodes: NodeSet;
}

export class BackfillCycle {
  /** The plans of the last cycle that reserve nodes. Kept only with `options.estimates`. */
  plans: Plan[] = [];
  protected readonly state: State;
  protected readonly map: NodeSpaceMap;
  protected readonly search: StartSearch;
  protected readonly limits: LimitChecker;
  /** What bf_max_job_test counts. */
  protected testedCount = 0;
  protected hasPlans = false;
  readonly #arrayFailure = new ArrayFailure('backfill');
  readonly #quotas = new BackfillQuotas();
  readonly #nodeBuffer: NodeSet;
  #startCount = 0;
  #isOver = false;
  /** The array whose tasks were planned last, and how many of them. */
  #plannedArray: JobSubmission | undefined = undefined;
  #plannedTaskCount = 0;
  /**
   * The first task that starts takes over its array's record, so the array's other entries are void for this cycle
   * (recording: backfill-array-other-partitions).
   */
  readonly #startedArrays = new Set<Job>();
  /** The time limit of the last job that passed the limits; 0 before the first. */
  #lastTimeLimitMin: number | undefined = 0;

  constructor(state: State, limits: LimitChecker, map: NodeSpaceMap, search: StartSearch) {
    this.state = state;
    this.limits = limits;
    this.map = map;
    this.search = search;
    this.#nodeBuffer = new NodeSet(state.cluster.hardware.nodeCount);
  }

  /** Returns whether the cycle made a plan. */
  run(queue: readonly QueueEntry[]): boolean {
    this.begin();
    for (const entry of queue) {
      if (!this.canContinue()) break;
      this.visit(entry);
    }
    this.startHetJobs();
    return this.hasPlans;
  }

  /** The end of a cycle. */
  protected startHetJobs(): void {
    const { bf_hetjob_immediate, bf_max_job_start } = this.state.cluster.params;
    const { hetPlanner, hetStarter } = this.search;
    if (hetPlanner.plans.size === 0 || bf_hetjob_immediate) return;
    for (const plan of hetPlanner.plans.values())
      if (this.#startCount + hetStarter.startedCount < (bf_max_job_start || NEVER)) hetStarter.tryToStart(plan);
  }

  protected begin(): void {
    const { cluster, runningJobs, options } = this.state;
    this.map.reset();
    this.search.reset();
    this.#arrayFailure.clear();
    this.#quotas.reset();
    if (this.#startedArrays.size > 0) this.#startedArrays.clear();
    if (options.estimates) this.plans = [];
    this.testedCount = this.#startCount = this.#lastTimeLimitMin = 0;
    this.hasPlans = this.#isOver = false;
    this.#plannedArray = undefined;
    if (cluster.params.bf_running_job_reserve || cluster.params.bf_licenses)
      for (const job of runningJobs.jobs.toSorted(compareListOrder)) this.reserveRunningJob(job);
  }

  protected canContinue(): boolean {
    return !this.#isOver && this.testedCount < this.state.cluster.params.bf_max_job_test;
  }

  protected visit(entry: QueueEntry): void {
    const { job } = entry;
    this.state.visitCount++;
    if (!entry.isQueued || (this.#startedArrays.size > 0 && this.#startedArrays.has(job))) return;
    if (isComponent(job) && !this.search.hetPlanner.addComponent(entry)) return;
    // Unlike a task that has been split off, the array's own record does not get the throttle as its Reason here
    // (recording: backfill-array-at-its-throttle).
    if (isThrottled(job) && isArrayMetaRecord(job)) this.#arrayFailure.copyReason(this.state, job);
    else this.testJob(entry);
  }

  protected testJob(entry: QueueEntry): void {
    const { state } = this;
    const { params } = state.cluster;
    entry.refreshRequest();
    const { job, partitionRequest } = entry;
    if (!partitionRequest.limits.isQosPermitted) {
      markQosInvalid(state, job);
      return;
    }
    const denial = partitionRequest.accessDenial?.reason;
    const isQosDenied = denial?.code === 'QOSNotAllowed';
    const obstacle = isQosDenied ? denial : params.assoc_limit_stop ? NONE : this.limits.checkBeforeSelection(entry);
    if (obstacle !== NONE) {
      state.setReason(job, obstacle);
      if (isQosDenied) state.markUpdated();
      this.#arrayFailure.copyReason(state, job);
      this.#leakTimeLimit(entry);
      return;
    }
    this.#lastTimeLimitMin = job.timeLimitMin;
    if (isClearedLimit(job.reason, state.cluster.behaviours) && !params.assoc_limit_stop) state.setReason(job, NONE);
    if (job.lastPreemptionPass !== state.passNumber) this.#tryTasks(entry);
  }

  /** `isStartOnly` is set for a job that may start now, but gets no plan. */
  protected findStart(entry: QueueEntry, isStartOnly: boolean): SearchResult {
    return this.search.run(entry, isStartOnly);
  }

  /** Running jobs are not in the map, except for whole nodes that cannot be preempted, and for licenses. */
  protected reserveRunningJob(job: RunningJob): void {
    const { cluster, now } = this.state;
    const { map } = this;
    const request = job.run.partitionRequest;
    // select/linear allocates whole nodes, but does not mark an allocation as exclusive
    // (recording: backfill-linear-running-jobs).
    const reservesNodes =
      request.selection.excludesOtherJobs && !cluster.hardware.isLinear && getPreemptMode(cluster, job) === 'OFF';
    if ((!reservesNodes && request.licenses === undefined) || map.isFull()) return;
    const nodes = this.#nodeBuffer.clear();
    if (reservesNodes) for (const { node } of job.run.allocation.shares) nodes.add(node);
    const end = cluster.params.time_min_as_soft_limit ? computeSoftEnd(this.state, job) : job.expectedEnd;
    map.reserve(nodes, map.roundDown(now), map.roundUp(end), request);
  }

  protected addStartedJob(job: RunningJob): void {
    this.reserveRunningJob(job);
  }

  /** Adds a plan to the map. A full map ends the cycle. */
  protected reservePlan({ job, partitionRequest }: QueueEntry, { start, durationSec, nodes }: PlannedStart): void {
    const { map } = this;
    this.#isOver = map.isFull();
    if (this.#isOver) return;
    if (this.state.options.estimates) this.plans.push({ job, start, nodes: nodes.clone() });
    map.reserve(nodes, map.roundDown(start), map.roundPlanEnd(start + durationSec), partitionRequest);
  }

  protected clearArrayFailure(): void {
    this.#arrayFailure.clear();
  }

  /**
   * Slurm plans a NoReserve job for one minute, and afterwards restores the time limit that it saved. It also does so
   * for a job that it rejects before it has saved anything, which therefore gets the time limit of an earlier job
   * (recording: backfill-no-reserve-leaks-limit).
   */
  #leakTimeLimit({ job, partitionRequest }: QueueEntry): void {
    const timeLimitMin = this.#lastTimeLimitMin;
    if (
      isPlannedForOneMinute(this.state.cluster, partitionRequest) &&
      timeLimitMin !== 0 &&
      timeLimitMin !== job.timeLimitMin
    )
      this.state.modifyJob(job).timeLimitMin = timeLimitMin;
  }

  /** Tries a job, or the tasks of an array in turn. */
  #tryTasks(entry: QueueEntry): void {
    const { state } = this;
    const { cluster, passNumber } = state;
    const { job, partitionRequest } = entry;
    const otherEntriesStart = job.estimate?.passNumber === passNumber ? job.estimate.start : NEVER;
    const hasItsOnlyPlan = otherEntriesStart < NEVER && cluster.params.bf_one_resv_per_job;
    const isStartOnly =
      partitionRequest.isPreferred ||
      hasItsOnlyPlan ||
      !canReserveNodes(state, entry) ||
      !this.#quotas.canPlan(cluster, partitionRequest);
    let hasPreempted = false;
    while (this.#prepareTask(entry)) {
      const result = this.findStart(entry, isStartOnly);
      if (result.isTested && !entry.isMagnetic) this.testedCount++;
      const triesNextTask =
        result.kind === 'started'
          ? this.#handleStart(entry, result.job)
          : result.kind === 'planned' && this.#handlePlan(entry, result, otherEntriesStart, !hasItsOnlyPlan);
      if (!triesNextTask) break;
      // Each task may preempt, without the delay that follows a preemption (recording: backfill-array-preempts-many).
      if (job.lastPreemptionPass !== passNumber) continue;
      hasPreempted = true;
      recordPreemption(state, job, false);
    }
    if (hasPreempted) recordPreemption(state, job, true);
  }

  /** Applies the checks that precede the search, and returns whether the task passes them. */
  #prepareTask(entry: QueueEntry): boolean {
    const { state } = this;
    const { cluster } = state;
    entry.refreshRequest();
    const { job, partitionRequest, reservation } = entry;
    if (this.#arrayFailure.matches(entry)) {
      this.#arrayFailure.copyReason(state, job);
      return false;
    }
    this.#arrayFailure.record(entry);
    if (isThrottled(job)) {
      markThrottled(state, job);
      return false;
    }
    if (!this.#quotas.canTest(cluster, partitionRequest)) return false;
    if (!entry.isMagnetic) this.#quotas.countTest(cluster, partitionRequest);
    if (partitionRequest.licenses !== undefined && !cluster.params.bf_licenses) {
      const durationSec = computeDurationSec(cluster, partitionRequest, job.timeLimitMin);
      if (!hasLicenses(state, partitionRequest, reservation, durationSec)) return false;
    }
    if (reservation !== undefined && entry.isMagnetic && !isActive(state, reservation))
      state.setReason(job, RESERVATION);
    else if (partitionRequest.maxNodeCount < partitionRequest.selection.minNodes)
      state.setReason(job, findNodeCountViolation(partitionRequest) ?? job.reason);
    else if (hasMissedDeadline(state, job)) endPendingJob(state, job, 'DEADLINE');
    else return true;
    return false;
  }

  /** Returns whether the next task of the array is tried. */
  #handleStart(entry: QueueEntry, job: RunningJob): boolean {
    this.#arrayFailure.clear();
    this.#isOver = ++this.#startCount === this.state.cluster.params.bf_max_job_start;
    this.addStartedJob(job);
    if (entry.isQueued) this.#startedArrays.add(entry.job);
    return this.canContinue() && entry.isQueued;
  }

  /** Returns whether the next task of the array is tried. */
  #handlePlan(entry: QueueEntry, plan: PlannedStart, otherEntriesStart: Instant, mayReserve: boolean): boolean {
    const { cluster, options, journal } = this.state;
    const { job, partitionRequest } = entry;
    if (!this.#quotas.canPlan(cluster, partitionRequest)) return false;
    this.#quotas.countPlan(cluster, partitionRequest);
    this.hasPlans = true;
    this.#arrayFailure.clear();
    if (options.estimates && job.estimate !== undefined && plan.start < otherEntriesStart) {
      const nodes = plan.nodes.toArray();
      job.estimate = { ...job.estimate, nodes };
      for (const node of nodes) journal?.plannedNodes.add(node);
    }
    if (mayReserve && !entry.isMagnetic) this.reservePlan(entry, plan);
    if (this.#isOver || job.unsplitTaskIndices === undefined) return false;

    const { submission, taskCount } = job;
    this.#plannedTaskCount = this.#plannedArray === submission ? this.#plannedTaskCount + 1 : 1;
    this.#plannedArray = submission;
    const unthrottledCount = submission.maxRunningCount - submission.runningCount;
    return this.#plannedTaskCount < Math.min(cluster.params.bf_max_job_array_resv, taskCount, unthrottledCount);
  }
}

// The jobs of a class make the same request of the same usage counters, so one test of the limits serves all of them
// until one of those counters changes.

import { LimitChecker } from '../admission/limit-checker.ts';
import { type AttemptResult, StartAttempt } from '../admission/start-attempt.ts';
import { createFailure } from '../admission/start-failure.ts';
import type { NodeSet } from '../common/node-set.ts';
import { NONE, type StoredReason } from '../common/reasons.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import type { EstimatedPlacement } from '../limits/limit-requests.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import type { State } from '../state/state.ts';
import type { ClassQueue } from './queue/class-queue.ts';
import type { ClassEntry, JobClass } from './queue/job-class.ts';

export class CachedLimitChecker extends LimitChecker {
  readonly #queue: ClassQueue;
  /** By counter id, the classes whose cached result depends on that counter. */
  readonly #dependents: (Set<JobClass> | undefined)[] = [];

  constructor(state: State, queue: ClassQueue) {
    super(state);
    this.#queue = queue;
  }

  /** Returns `jobClass`, with `preSelectReason` and `postSelectReason` up to date. */
  update(jobClass: JobClass): JobClass {
    if (jobClass.hasCachedLimits) return jobClass;
    const currentEntry = jobClass.findCurrentEntry();
    const entry = currentEntry ?? jobClass.head;
    const { limits, selection } = entry.partitionRequest;
    jobClass.preSelectReason = super.checkBeforeSelection(entry);
    jobClass.postSelectReason = jobClass.hasFixedTres
      ? super.checkEstimate(entry, { nodeCount: selection.minNodes }, entry.job.timeLimitMin)
      : NONE;
    jobClass.hasCachedLimits = currentEntry !== undefined && jobClass.switches.limitCache;
    if (!jobClass.hasCachedLimits) return jobClass;
    for (const check of limits.preSelectChecks) this.#addDependent(check, jobClass);
    if (jobClass.hasFixedTres) for (const check of limits.postSelectChecks) this.#addDependent(check, jobClass);
    return jobClass;
  }

  invalidate(counterId: number): void {
    const dependents = counterId < this.#dependents.length ? this.#dependents[counterId] : undefined;
    if (dependents === undefined || dependents.size === 0) return;
    for (const jobClass of dependents) {
      jobClass.hasCachedLimits = false;
      this.#queue.cancelJump(jobClass);
    }
    dependents.clear();
  }

  override checkBeforeSelection(entry: ClassEntry): StoredReason {
    return entry.isStale ? super.checkBeforeSelection(entry) : this.update(entry.jobClass).preSelectReason;
  }

  override checkEstimate(
    entry: ClassEntry,
    placement: EstimatedPlacement,
    timeLimitMin: number | undefined,
  ): StoredReason {
    return this.findFixedResult(entry) ?? super.checkEstimate(entry, placement, timeLimitMin);
  }

  override checkAllocation(
    entry: ClassEntry,
    allocation: Allocation,
    nodes: NodeSet,
    timeLimitMin: number | undefined,
  ): StoredReason {
    return this.findFixedResult(entry) ?? super.checkAllocation(entry, allocation, nodes, timeLimitMin);
  }

  /** The result of the limits on TRES, if it is the same for every placement. */
  findFixedResult({ isStale, jobClass }: ClassEntry): StoredReason | undefined {
    return jobClass.hasFixedTres && !isStale ? this.update(jobClass).postSelectReason : undefined;
  }

  #addDependent({ limit, counterId }: LimitCheck, jobClass: JobClass): void {
    if (limit.scope === 'job') return;
    while (this.#dependents.length <= counterId) this.#dependents.push(undefined);
    this.#dependents[counterId] ??= new Set();
    this.#dependents[counterId].add(jobClass);
  }
}

/** A limit replaces the result of node selection, so a job that exceeds one in every placement needs no placement. */
export class LimitFirstStartAttempt extends StartAttempt {
  readonly #limits: CachedLimitChecker;

  constructor(state: State, limits: CachedLimitChecker) {
    super(state, limits);
    this.#limits = limits;
  }

  protected override selectAndStart(
    entry: ClassEntry,
    timeLimitMin: number | undefined,
    isBackfill: boolean,
  ): AttemptResult {
    const limit = this.#limits.findFixedResult(entry) ?? NONE;
    if (limit === NONE) return super.selectAndStart(entry, timeLimitMin, isBackfill);
    this.state.setSelectedNodeCount(entry.job, entry.partitionRequest.selection.minNodes);
    return createFailure('limit', limit);
  }
}

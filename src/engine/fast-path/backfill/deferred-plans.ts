// A job that cannot start now matters only if its plan would take a node from a later job that can. So it is planned
// only when that cannot be ruled out: then in queue order, and with the jobs that were running at its turn.

import type { Instant } from '../../../model/units.ts';
import { NodeSet } from '../../common/node-set.ts';
import { computeMaxNodeCount, type SelectionRequest } from '../../placement/request/selection-request.ts';
import type { NodeSpaceMap } from '../../scheduler/backfill/node-space-map.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { ClassEntry } from '../queue/job-class.ts';
import type { CachedFutureUsage } from './cached-future-usage.ts';
import { NO_JOBS } from './preemptee-cache.ts';

export class DeferredPlan {
  entry!: ClassEntry;
  durationSec = 0;
  /** Whether a limit stopped the job at its turn. It then only counts towards bf_max_job_test. */
  isLimited = false;
  /** The jobs that it could preempt at its turn. */
  preemptees = NO_JOBS;
  /** The version of the running jobs at its turn, and how many jobs the cycle had started by then. */
  runningVersion = 0;
  earlierStartCount = 0;
}

/** A FIFO queue, whose items are reused from cycle to cycle. */
export class DeferredPlans {
  /** The jobs that the cycle has started. */
  readonly startedJobs: RunningJob[] = [];
  /** Upper bounds on the slices that the deferred plans create, and on the nodes that they reserve. */
  maxSliceCount = 0;
  #maxNodeCount = 0;
  readonly #state: State;
  readonly #map: NodeSpaceMap;
  readonly #future: CachedFutureUsage;
  readonly #nodeBuffer: NodeSet;
  readonly #plans: DeferredPlan[] = [];
  #firstIndex = 0;
  #endIndex = 0;

  constructor(state: State, map: NodeSpaceMap, future: CachedFutureUsage) {
    this.#state = state;
    this.#map = map;
    this.#future = future;
    this.#nodeBuffer = new NodeSet(state.cluster.hardware.nodeCount);
  }

  get size(): number {
    return this.#endIndex - this.#firstIndex;
  }

  /** How many of `startedJobs` precede every deferred plan. */
  get settledStartCount(): number {
    return this.size === 0 ? this.startedJobs.length : this.#plans[this.#firstIndex].earlierStartCount;
  }

  reset(): void {
    this.#firstIndex = this.#endIndex = this.maxSliceCount = this.#maxNodeCount = 0;
    if (this.startedJobs.length > 0) this.startedJobs.length = 0;
  }

  push(entry: ClassEntry, durationSec: number, isLimited: boolean, preemptees: readonly RunningJob[]): void {
    if (this.#endIndex === this.#plans.length) this.#plans.push(new DeferredPlan());
    const plan = this.#plans[this.#endIndex++];
    plan.entry = entry;
    plan.durationSec = durationSec;
    plan.isLimited = isLimited;
    plan.preemptees = preemptees;
    plan.runningVersion = this.#state.runningJobs.version;
    plan.earlierStartCount = this.startedJobs.length;
    this.#updateBounds(plan, 1);
  }

  /** Removes the oldest plan, and rewinds the future usage to its turn. */
  shift(): DeferredPlan {
    this.#rewindToOldest();
    const plan = this.#plans[this.#firstIndex++];
    this.#updateBounds(plan, -1);
    return plan;
  }

  /** Whether every job will have enough free nodes to count as tested, whatever the plans before it reserve. */
  areAllCertainlyTested(): boolean {
    const freeNodes = this.#map.lastFreeNodes;
    if (this.#state.reservations.length > 0 || freeNodes.count() <= this.#maxNodeCount) return false;
    let checkedSelection: SelectionRequest | undefined;
    for (let index = this.#firstIndex; index < this.#endIndex; index++) {
      const { selection } = this.#plans[index].entry.partitionRequest;
      if (selection === checkedSelection) continue;
      if (
        selection.requiredNodes ||
        freeNodes.countIntersection(selection.backfillCandidates) - this.#maxNodeCount < selection.minNodes
      )
        return false;
      checkedSelection = selection;
    }
    return true;
  }

  /** How many plans precede the first that could take one of `nodes` from a job that would run until `end`. */
  countHarmless(nodes: NodeSet, end: Instant): number {
    const safeStart = this.#map.roundDown(end) + this.#state.cluster.params.bf_resolution;
    let harmlessSelection: SelectionRequest | undefined;
    let harmlessSec = 0;
    for (let index = this.#firstIndex; index < this.#endIndex; index++) {
      const plan = this.#plans[index];
      const { entry, durationSec, isLimited, preemptees } = plan;
      const { selection } = entry.partitionRequest;
      if (isLimited || (selection === harmlessSelection && durationSec >= harmlessSec && preemptees.length === 0))
        continue;
      if (this.#mayTakeNodes(plan, nodes, safeStart)) return index - this.#firstIndex;
      harmlessSelection = selection;
      harmlessSec = durationSec;
    }
    return this.size;
  }

  /** A plan that starts before `safeStart` needs nodes that stay unreserved for its duration, and have capacity by then. */
  #mayTakeNodes(
    { entry, durationSec, preemptees }: DeferredPlan,
    contestedNodes: NodeSet,
    safeStart: Instant,
  ): boolean {
    const { now, cluster } = this.#state;
    const { selection } = entry.partitionRequest;
    const future = this.#future;
    const nodes = this.#map.keepFreeNodes(
      this.#nodeBuffer.assign(selection.equippedNodes),
      safeStart - 1,
      now + durationSec - 1,
    );
    if (!nodes.overlaps(contestedNodes)) return false;
    if (preemptees.length > 0) return true;
    // The oldest plan saw the fewest running jobs, so what does not fit for it does not fit for a later one.
    this.#rewindToOldest();
    future.partition = entry.partitionRequest.partition;
    future.reset();
    const mayFit = cluster.selector.mayFit(
      selection,
      future.getUsageAfter(future.countJobsEndingBefore(safeStart)),
      nodes,
    );
    future.cancelRewind();
    return mayFit;
  }

  #updateBounds({ entry, durationSec, isLimited }: DeferredPlan, sign: 1 | -1): void {
    if (isLimited) return;
    // A plan that outlasts the window creates no slice at its end.
    this.maxSliceCount += sign * (this.#state.now + durationSec >= this.#map.end ? 1 : 2);
    this.#maxNodeCount += sign * computeMaxNodeCount(entry.partitionRequest.selection);
  }

  #rewindToOldest(): void {
    const { runningVersion, earlierStartCount } = this.#plans[this.#firstIndex];
    const { startedJobs } = this;
    this.#future.rewind(
      runningVersion,
      earlierStartCount === startedJobs.length ? NO_JOBS : startedJobs.slice(earlierStartCount),
    );
  }
}

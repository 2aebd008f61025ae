// If no job can start, whatever the order, a pass need not sort the queue, and so need not compute every fair-share
// factor. What remains of such a pass is whether it counts as an update, and for backfill whether it makes a plan.

import { MINUTE } from '../../model/units.ts';
import { NONE } from '../common/reasons.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { hasQosFlag } from '../config/partition-rules.ts';
import { isThrottled } from '../jobs/arrays.ts';
import { createSelectionOptions } from '../placement/request/selection-options.ts';
import type { State } from '../state/state.ts';
import type { ChangeTracker } from './change-tracker.ts';
import type { JobClass } from './queue/job-class.ts';

export class OutcomePredictor {
  readonly #state: State;
  readonly #tracker: ChangeTracker;
  /** Whether only running jobs can keep a job with this request from being planned on a blank map. */
  readonly #isAlwaysPlanned = new WeakMap<PartitionRequest, boolean>();
  readonly #computeIsAlwaysPlanned = (request: PartitionRequest): boolean =>
    isAlwaysPlanned(this.#state.cluster, request);

  constructor(state: State, tracker: ChangeTracker) {
    this.#state = state;
    this.#tracker = tracker;
  }

  /** Whether a main pass counts as an update, or undefined if it has to be run. */
  predictMainPass(isBackfillAwake: boolean): boolean | undefined {
    const { cluster, nodeUsage, availableNodes, passNumber } = this.#state;
    const { switches, queue, limits } = this.#tracker;
    // Without fair-share, the sort is cheaper than this prediction.
    if (
      cluster.weights.fairShare === 0 ||
      !switches.base.mainPassPrediction ||
      cluster.params.default_queue_depth === 0
    )
      return undefined;
    const classes = queue.listClasses();
    if (classes.length < 2) return undefined;
    let waitingCount = 0;
    let isOnePartition = true;
    // The newest classes are the most likely to fit.
    for (let index = classes.length - 1; index >= 0; index--) {
      const jobClass = classes[index];
      const { partition, selection } = jobClass.partitionRequest;
      if (!jobClass.switches.mainPassPrediction || jobClass.hasSideEffects || jobClass.isReasonRead) return undefined;
      const { preSelectReason, postSelectReason, noFitCache, entries } = limits.update(jobClass);
      if (preSelectReason !== NONE || !this.#areAllNodesAvailable(jobClass)) return undefined;
      isOnePartition &&= partition === classes[0].partitionRequest.partition;
      if (postSelectReason !== NONE) {
        if (jobClass.findFirstUnreported(postSelectReason) < entries.length) return undefined;
        continue;
      }
      if (noFitCache.noCapacityPass !== passNumber && cluster.selector.mayFit(selection, nodeUsage, availableNodes))
        return undefined;
      noFitCache.noCapacityPass = passNumber;
      if (!this.#isCertainlyPlanned(jobClass)) return undefined;
      waitingCount++;
    }
    if (waitingCount === 0) return false;
    // The first job blocks the partition for the others, which is an update.
    if (isOnePartition && waitingCount === classes.length) return true;
    // Otherwise that depends on the order. It does not matter if backfill makes plans, since it then wakes itself.
    const isIrrelevant =
      isBackfillAwake && !cluster.hardware.hasPartlyOverlappingPartitions && this.predictPlans(classes) === true;
    return isIrrelevant || undefined;
  }

  /** Whether a cycle that can start no job makes a plan, or undefined if it has to be run. */
  predictPlans(classes: readonly JobClass[]): boolean | undefined {
    const { cluster, runningJobs, nodeUsage, now } = this.#state;
    const { bf_running_job_reserve, bf_licenses, bf_window, bf_max_job_test } = cluster.params;
    if (bf_running_job_reserve || bf_licenses || nodeUsage.hasUserExclusiveJobs) return undefined;
    let stoppedCount = 0;
    let plannedCount = 0;
    const reachesAll = this.#tracker.queue.size <= bf_max_job_test;
    for (let index = 0; index < classes.length && !(reachesAll && plannedCount > 0); index++) {
      const { preSelectReason, postSelectReason, partitionRequest } = this.#tracker.limits.update(classes[index]);
      if (partitionRequest.selection.isUserExclusive) return undefined;
      if (preSelectReason !== NONE || postSelectReason !== NONE) stoppedCount++;
      else if (this.#isCertainlyPlanned(classes[index])) plannedCount++;
    }
    if (stoppedCount === classes.length) return false;
    if (plannedCount < (reachesAll ? 1 : classes.length) || runningJobs.lastEnd > now + bf_window * MINUTE)
      return undefined;
    // The estimated end of an overdue job can be beyond the window.
    return (
      (cluster.config.OverTimeLimit === 0 && cluster.setup.partitions.every(({ OverTimeLimit }) => !OverTimeLimit)) ||
      undefined
    );
  }

  /** Whether the head of a class that passes the limits gets a plan, if no other job has one yet. */
  #isCertainlyPlanned(jobClass: JobClass): boolean {
    if (jobClass.hasUnpredictableSearch || isThrottled(jobClass.head.job) || !this.#areAllNodesAvailable(jobClass))
      return false;
    return this.#isAlwaysPlanned.getOrInsertComputed(jobClass.partitionRequest, this.#computeIsAlwaysPlanned);
  }

  #areAllNodesAvailable({ partitionRequest, noFitCache }: JobClass): boolean {
    const { availableNodes, passNumber } = this.#state;
    if (noFitCache.allAvailablePass !== passNumber && availableNodes.includesAll(partitionRequest.selection.candidates))
      noFitCache.allAvailablePass = passNumber;
    return noFitCache.allAvailablePass === passNumber;
  }
}

function isAlwaysPlanned({ params, selector }: CompiledConfig, request: PartitionRequest): boolean {
  const { selection, limits, isPreferred, maxNodeCount } = request;
  if (isPreferred || selection.isUserExclusive || hasQosFlag(request, 'NoReserve')) return false;
  if (selection.backfillCandidates !== selection.candidates) return false;
  if (limits.minPriorityToReserve > 0 || params.bf_min_age_reserve > 0) return false;
  return (
    selector.selectOnIdleCluster(
      selection,
      createSelectionOptions({ maxNodes: maxNodeCount, isBackfillTrial: true }),
    ) !== undefined
  );
}

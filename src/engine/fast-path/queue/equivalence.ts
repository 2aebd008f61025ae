// Which queue entries may share a class. They always share a PartitionRequest, which covers the resources, the
// partition, the association and the QOS.

import { NEVER } from '../../../model/units.ts';
import { hasMixedGpuMemory } from '../../admission/gpu-memory-default.ts';
import { hasSwitchLimit } from '../../admission/switch-wait.ts';
import { isPartlyExclusiveArray } from '../../jobs/request-refresh.ts';
import { findStoredCalculation } from '../../priority/priority.ts';
import { isPlannedForOneMinute } from '../../scheduler/backfill/time-limits.ts';
import { compareSubmitOrder } from '../../scheduler/queue-order.ts';
import { countReservedNodes } from '../../scheduler/reservation-width.ts';
import type { Job } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { Switches } from '../optimizations.ts';
import type { ClassEntry, ClassTraits, JobClass } from './job-class.ts';

/** Whether every placement, in any of the job's partitions, leaves its recorded trial size as it is. */
function hasFixedTrialSize({ trialCpuCount, partitionRequests }: Job): boolean {
  const cpuCount = trialCpuCount || partitionRequests[0].selection.cpus;
  return partitionRequests.every(
    ({ selection, readsTrialNodes }) =>
      !readsTrialNodes && selection.fixedCpuCount === cpuCount && (trialCpuCount || selection.cpus) === cpuCount,
  );
}

/** Whether some selection of nodes for the job would be too wide for the reservation of one of its entries. */
function mayBeTooWide({ cluster, reservations }: State, job: Job, entries: readonly ClassEntry[]): boolean {
  if (reservations.length === 0) return false;
  const nodeCounts = job.partitionRequests.map(({ selection }) =>
    selection.hasFixedNodeCount
      ? selection.minNodes
      : Math.min(selection.maxNodes, selection.candidates.count(), selection.cpus),
  );
  return entries.some(
    (entry) => countReservedNodes(cluster, entry) < Math.max(job.lastSelectedNodeCount ?? 0, ...nodeCounts),
  );
}

/** Whether the main scheduler can skip the job because of its stored Reason, or another entry can overwrite or copy it. */
function isReasonReadByPass({ request, partitionRequests, timeLimitMin = 0 }: Job): boolean {
  // A command can put a second task of an array in the queue, and a program can add a command at any time.
  const mayHaveOtherEntries = partitionRequests.length > 1 || request.array !== undefined;
  return partitionRequests.some(
    ({ limits, selection }) =>
      limits.countsJobs ||
      selection.requiredNodes !== undefined ||
      timeLimitMin > limits.maxWallMin ||
      (mayHaveOtherEntries && limits.postSelectChecks.length > 0),
  );
}

/** `entries` are all those of the job. */
export function computeTraits(
  state: State,
  entry: ClassEntry,
  entries: readonly ClassEntry[],
  switches: Switches,
  hasSiblings: boolean,
): ClassTraits {
  const { cluster } = state;
  const { job, partitionRequest } = entry;
  const { limits, selection } = partitionRequest;
  const hasChangingRecord =
    (partitionRequest.readsTrials && !hasFixedTrialSize(job)) ||
    hasSwitchLimit(state, job) ||
    hasMixedGpuMemory(job) ||
    isPartlyExclusiveArray(job) ||
    mayBeTooWide(state, job, entries);
  // Backfill tests the limits with `--time-min`, and with one minute for a NoReserve job.
  const hasFixedTime = !limits.readsTime || (job.timeMinMin === undefined && !cluster.hasPreemption);
  const hasFixedAmounts = selection.hasFixedTres && (selection.hasFixedMemory || !limits.readsMemory);
  const hasFixedTres =
    switches.limitCache &&
    hasFixedAmounts &&
    hasFixedTime &&
    !hasChangingRecord &&
    limits.distinctNodeCheck === undefined;
  return {
    switches,
    hasFixedTres,
    hasUnpredictableSearch:
      partitionRequest.licenses !== undefined ||
      entry.reservation !== undefined ||
      partitionRequest.maxNodeCount < selection.minNodes ||
      (!hasFixedTres && limits.postSelectChecks.length > 0),
    isReasonRead: !switches.reasonElision || hasSiblings || isReasonReadByPass(job),
    hasSideEffects:
      hasChangingRecord ||
      partitionRequest.accessDenial !== undefined ||
      !limits.isQosPermitted ||
      (isPlannedForOneMinute(cluster, partitionRequest) && limits.preSelectChecks.length > 0),
  };
}

/** Whether `entry` has the same results as the members of `jobClass`, and will always come after them. */
export function canAppend(state: State, jobClass: JobClass, entry: ClassEntry, traits: ClassTraits): boolean {
  const { tail } = jobClass;
  const a = tail.job;
  const b = entry.job;
  if (tail.isStale || jobClass.switches !== traits.switches) return false;
  if (jobClass.hasFixedTres !== traits.hasFixedTres || jobClass.isReasonRead !== traits.isReasonRead) return false;
  if (tail.reservation !== entry.reservation || a.request.reservation !== b.request.reservation) return false;
  if (a.timeLimitSource !== b.timeLimitSource) return false;
  if (a.timeLimitMin !== b.timeLimitMin) {
    const { readsTime, maxWallMin } = entry.partitionRequest.limits;
    if (readsTime || state.cluster.weights.isSizeRelativeToTime || entry.reservation !== undefined) return false;
    if ((a.timeLimitMin ?? 0) > maxWallMin !== (b.timeLimitMin ?? 0) > maxWallMin) return false;
  }
  return compareSubmitOrder(tail, entry) <= 0 && hasNoHigherPriority(state, entry, tail);
}

/** Whether the priority of `entry` is at most that of `tail`, now and at every later tick. */
function hasNoHigherPriority(state: State, entry: ClassEntry, tail: ClassEntry): boolean {
  const { weights } = state.cluster;
  const a = tail.job;
  const b = entry.job;
  if (a.fixedPriority !== undefined && b.fixedPriority !== undefined) return a.fixedPriority >= b.fixedPriority;
  if (a.fixedPriority !== b.fixedPriority || a.request.nice !== b.request.nice) return false;
  if (weights.age > 0 && (a.accrueTime ?? NEVER) > (b.accrueTime ?? NEVER)) return false;
  // That covers later ticks. For this one, reading the priorities would compute every fair-share factor.
  const calculation = findStoredCalculation(state, b);
  const isNew = weights.size === 0 && calculation?.ageSec === 0 && calculation.values === undefined;
  if (isNew && findStoredCalculation(state, a)?.values === undefined) return true;
  return tail.getPriority(state) >= entry.getPriority(state);
}

// A job's priority. priority/multifactor calculates it at each tick (PriorityCalcPeriod), and when the job is
// submitted, released, requeued or updated. In between, the priority does not follow its inputs
// (recording: queue-tier-swaps-priorities).

import type { Instant } from '../../model/units.ts';
import { filterByFirstQos } from '../config/name-resolution.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { hasPartitionList, type Job, type PriorityCalculation, type RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { getFairShareFactor, updateFairShare } from './fair-share.ts';

const MAX_PRIORITY = 0xffffffff;

/** The priority of `job` in one partition. The result can change at the next tick. */
export function getPriority(state: ReadonlyState, job: Job, request: PartitionRequest): number {
  state.clock.expireAt(state.nextTick);
  return getPriorityAtTick(state, job, request);
}

/**
 * In one partition, all QOSs of a choice are sorted by the priority that the last pass left in the job: that of the
 * last QOS, or at submission the first (recording: request-qos-choice).
 */
function getSortedRequest({ now }: ReadonlyState, job: Job, request: PartitionRequest): PartitionRequest {
  if (!job.isPending || hasPartitionList(job)) return request;
  return job.partitionRequests.at(job.submittedAt === now ? 0 : -1) as PartitionRequest;
}

/** `getPriority` for a caller that tracks ticks itself. */
export function getPriorityAtTick(state: ReadonlyState, job: Job, entryRequest: PartitionRequest): number {
  if (job.isHeld) return 0;
  if (job.fixedPriority !== undefined) return job.fixedPriority;
  const calculation = job.priorityCalculation;
  const request = job.request.qosChoice ? getSortedRequest(state, job, entryRequest) : entryRequest;
  const isStored = !job.request.qosChoice || request.limits.qos === job.partitionRequests[0].limits.qos;
  const stored = isStored ? calculation?.values?.[request.partition] : undefined;
  if (stored !== undefined && calculation?.tickAt === state.decay.tickAt) return stored;
  const { association, partition, qos, tresSum } = request.priorityTerms;
  // The order of the additions is Slurm's: another order could round to the other side of an integer.
  const sum =
    computeAgeTerm(state, job) +
    association +
    computeFairShareTerm(state, request) +
    computeSizeTerm(state, job, request) +
    partition +
    qos +
    tresSum -
    (job.request.nice ?? 0);
  const priority = Math.min(MAX_PRIORITY, Math.max(1, Math.floor(sum)));
  const hasFloor = state.cluster.weights.isIncreaseOnly && !calculation?.isFloorIgnored;
  return hasFloor ? Math.max(priority, stored ?? 0) : priority;
}

/**
 * A running job keeps the priority that it started with, unless a command changes it
 * (recording: preempt-within-updated-priority).
 */
export function getRunningPriority(job: RunningJob): number {
  return job.isHeld ? 0 : (job.fixedPriority ?? job.run.priority);
}

/** Calculates the priority between two ticks. */
export function recomputePriority(state: State, job: Job, cpuCount = job.trialCpuCount): void {
  const fields = state.modifyJob(job);
  fields.isPrioritySetByAdmin = false;
  if (state.cluster.weights.isMultifactor) {
    fields.fixedPriority = undefined;
    fields.priorityCalculation = createCalculation(state, job, state.now, cpuCount);
    if (!state.observer?.defersPriorities) storePriority(state, job);
    return;
  }
  const nextPriority = Math.max(1, state.lowestPriority - 1);
  const nice = job.request.nice ?? 0;
  fields.fixedPriority = nextPriority > nice + 1 ? nextPriority - nice : nextPriority;
  state.lowestPriority = Math.min(state.lowestPriority, fields.fixedPriority + nice);
}

/** Stores the results of the current calculation for every pending job that is not held. */
export function storeAllPriorities(state: State): void {
  if (!state.cluster.weights.isMultifactor) return;
  if (state.cluster.weights.fairShare > 0) updateFairShare(state);
  for (const job of state.listPendingJobs()) if (!job.isHeld) storePriority(state, job);
}

export function storePriority(state: State, job: Job): void {
  const values: number[] = [];
  for (const request of filterByFirstQos(job.partitionRequests))
    values[request.partition] = getPriorityAtTick(state, job, request);
  setPriorityValues(state, job, values);
}

/** `values` are by partition index, and are valid until the next tick. */
export function setPriorityValues(state: State, job: Job, values: readonly number[]): void {
  const calculation = { ...getCalculation(state, job), values, isFloorIgnored: false };
  state.modifyJob(job).priorityCalculation = calculation;
}

/** The last calculation. If none is stored for the last tick, the inputs cannot have changed since that tick. */
export function getCalculation(state: State, job: Job): PriorityCalculation {
  return findStoredCalculation(state, job) ?? createCalculation(state, job, state.decay.tickAt, job.trialCpuCount);
}

export function findStoredCalculation(
  { decay }: ReadonlyState,
  { priorityCalculation }: Job,
): PriorityCalculation | undefined {
  return priorityCalculation?.tickAt === decay.tickAt ? priorityCalculation : undefined;
}

function createCalculation({ decay }: State, job: Job, time: Instant, cpuCount: number): PriorityCalculation {
  return {
    tickAt: decay.tickAt,
    ageSec: computeAgeSec(job, time),
    cpuCount,
    timeLimitMin: job.timeLimitMin,
    values: undefined,
    isFloorIgnored: false,
  };
}

function computeAgeSec({ accrueTime }: Job, time: Instant): number {
  return accrueTime === undefined ? 0 : Math.max(0, time - accrueTime);
}

export function computeAgeTerm(state: ReadonlyState, job: Job): number {
  const ageSec = findStoredCalculation(state, job)?.ageSec ?? computeAgeSec(job, state.decay.tickAt);
  const { PriorityMaxAge } = state.cluster.config;
  return (ageSec < PriorityMaxAge ? ageSec / PriorityMaxAge : 1) * state.cluster.weights.age;
}

export function computeFairShareTerm(state: ReadonlyState, { limits: { association } }: PartitionRequest): number {
  const weight = state.cluster.weights.fairShare;
  return weight === 0 || association === undefined ? 0 : getFairShareFactor(state, association) * weight;
}

export function computeSizeTerm(state: ReadonlyState, job: Job, { selection, partition }: PartitionRequest): number {
  const { weights, hardware, config, setup } = state.cluster;
  if (weights.size === 0) return 0;
  const { presentNodeCount: nodeCount, totalCpus } = hardware;
  const { minNodes } = selection;
  const calculation = findStoredCalculation(state, job);
  const cpuCount = (calculation?.cpuCount ?? job.trialCpuCount) || selection.cpus;
  let factor: number;
  if (weights.isSizeRelativeToTime) {
    const timeLimitMin = (calculation ?? job).timeLimitMin ?? setup.partitions[partition].MaxTime;
    factor = Math.max(cpuCount, (minNodes * totalCpus) / nodeCount) / timeLimitMin / totalCpus;
    if (config.PriorityFavorSmall) factor = 1 - factor;
  } else if (config.PriorityFavorSmall) {
    factor = (Math.max(0, nodeCount - minNodes) / nodeCount + (totalCpus - cpuCount) / totalCpus) / 2;
  } else {
    factor = (minNodes / nodeCount + cpuCount / totalCpus) / 2;
  }
  return Math.min(1, Math.max(0, factor)) * weights.size;
}

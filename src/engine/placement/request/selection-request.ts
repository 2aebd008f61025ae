// A job's request in one partition: everything that placement needs to know about it, computed once.

import { forcesOversubscription, getJobsPerCore } from '../../../model/cluster.ts';
import { isGangEnabled, isPreemptionEnabled } from '../../../model/config.ts';
import { CPU, MEM, NODE } from '../../../model/tres.ts';
import { UNLIMITED } from '../../../model/units.ts';
import type { AllocationOwner } from '../nodes/allocation.ts';
import type { Hardware } from '../nodes/hardware.ts';
import type { NodeKind } from '../nodes/node-kind.ts';
import { getSelectionRules } from '../nodes/selection-rules.ts';
import type { BaseSelectionRequest } from './base-request.ts';
import { findCandidates, findEquippedNodes } from './candidates.ts';
import { listAlternatives } from './features.ts';
import type { JobDetails } from './job-details.ts';
import { countJobGres, createJobGresList, getDefaultCpusPerGpu, type JobGres } from './job-gres.ts';
import {
  computePartitionSizing,
  estimateMemoryPerNode,
  getRequestedMemory,
  hasMemoryOption,
  type MemoryRequest,
} from './memory-rules.ts';
import {
  canTopologyExceedMaxNodes,
  computePlacementInvariants,
  type PlacementInvariants,
} from './placement-invariants.ts';
import { computeTaskRange } from './task-counts.ts';

export interface SelectionRequest extends BaseSelectionRequest, PlacementInvariants {
  /** The request for which backfill selects nodes, if it differs (recording: backfill-exclusive-partition-cap). */
  readonly backfillVariant: SelectionRequest | undefined;
  /**
   * Backfill first tries a job without features as one that prefers not to share nodes. This is that request, if it
   * differs (recording: backfill-tasks-per-node).
   */
  readonly firstBackfillVariant: SelectionRequest | undefined;
}

export const WHOLE_NODE: MemoryRequest = { perCpu: 0, perNode: 0 };

/** The inputs for estimating the TRES of a job that has no allocation. */
type EstimateInput = Pick<
  BaseSelectionRequest,
  'hardware' | 'details' | 'gres' | 'memory' | 'memoryPerGpu' | 'partition'
>;

/** The estimated memory of such a job, without memory per GPU. */
export function estimateNonGpuMemory(
  request: EstimateInput,
  nodeCount: number,
  cpus: number,
  isAfterTrial: boolean,
): number {
  // A trial erases the default memory of a job under DefMemPerGPU, which leaves it all of a node's memory (recording:
  // limit-default-gpu-memory).
  const memory = isAfterTrial && request.memoryPerGpu > 0 ? WHOLE_NODE : request.memory;
  return memory.perCpu * cpus || estimateMemoryPerNode(memory, request.partition, request.hardware) * nodeCount;
}

/**
 * Fills `tres` with Slurm's estimate for a job without an allocation, without billing and licences. An untyped GRES
 * stays untyped.
 */
export function estimateTres(
  request: EstimateInput,
  nodeCount: number,
  cpus: number,
  tres: number[],
  isAfterTrial = false,
): void {
  const { hardware, details, gres } = request;
  const countsGpuMemory = details.resources.memoryPerGpu || hardware.behaviours.requestCountsDefaultGpuMemory;
  let gpuMemory = 0;
  for (let i = 0; i < tres.length; i++) tres[i] = 0;
  for (const jobGres of gres) {
    for (const index of jobGres.tresIndices) tres[index] += countJobGres(jobGres, nodeCount);
    if (countsGpuMemory && !hasMemoryOption(details))
      gpuMemory += jobGres.memoryPerGpu * countJobGres(jobGres, nodeCount);
  }
  tres[CPU] = cpus;
  tres[MEM] = gpuMemory || estimateNonGpuMemory(request, nodeCount, cpus, isAfterTrial);
  tres[NODE] = nodeCount;
}

function sumOverGpus(gres: readonly JobGres[], getAmount: (jobGres: JobGres) => number): number {
  return gres.reduce((sum, jobGres) => sum + (jobGres.isGpu ? getAmount(jobGres) : 0), 0);
}

function findMax(kinds: readonly NodeKind[], getAmount: (kind: NodeKind) => number): number {
  return kinds.reduce((max, kind) => Math.max(max, getAmount(kind)), 1);
}

/** The partition of a request, and the two in its job's list whose defaults also apply in all the others. */
export interface PartitionContext {
  readonly partition: number;
  readonly firstListedPartition?: number;
  readonly firstTriedPartition?: number;
}

export function createSelectionRequest(
  details: JobDetails,
  { partition, firstListedPartition = partition, firstTriedPartition = partition }: PartitionContext,
  hardware: Hardware,
  sizing = computePartitionSizing(details, partition, hardware),
): SelectionRequest {
  const { resources, minNodes, tasks, tasksPerNode } = details;
  const { MaxCPUsPerNode, OverSubscribe, ExclusiveUser } = hardware.setup.partitions[partition];
  const { cpus, memory } = sizing;
  const gres = createJobGresList(details, partition, firstTriedPartition, hardware);
  const gpu = gres.find((jobGres) => jobGres.isGpu);
  const candidates = findCandidates(details, sizing, partition, hardware);
  const maxNodes = details.maxNodes || UNLIMITED;
  const gpusPerNode = sumOverGpus(gres, (jobGres) => jobGres.perNode);
  const gpusPerTask = sumOverGpus(gres, (jobGres) => jobGres.perTask);
  const maxCpusPerNode = findMax(candidates.kinds, (kind) => kind.node.CPUs);
  const nodesForGpus =
    sumOverGpus(gres, (jobGres) => jobGres.total) / findMax(candidates.kinds, (kind) => kind.gpus.count());
  const submittedMemory = getRequestedMemory(details, firstListedPartition, hardware);
  const requestedTres = hardware.tres.createZeros();
  const submission = {
    hardware,
    details,
    gres,
    memory: submittedMemory,
    memoryPerGpu: 0,
    partition: firstListedPartition,
  };
  estimateTres(submission, minNodes, details.cpus, requestedTres);
  const prefersMaxNodes = details.maxNodes > 0 && !resources.useMinNodes;
  const requestsWholeNodes = resources.exclusive === 'node' || hardware.isLinear;
  const isExclusive = requestsWholeNodes || OverSubscribe === 'EXCLUSIVE';
  const isForced = forcesOversubscription(hardware.setup.partitions[partition]);
  const hasSeveralRows = getJobsPerCore(hardware.setup.partitions[partition]) > 1;
  const isOversubscribable =
    !hardware.isLinear && (isForced || (hasSeveralRows && !isExclusive && resources.oversubscribe === true));
  const { config } = hardware.setup;
  // The gang scheduler can suspend a job that has whole nodes, unless its partition makes them exclusive.
  const yieldsNodes = isGangEnabled(config) && isPreemptionEnabled(config) && OverSubscribe !== 'EXCLUSIVE';
  const rules = getSelectionRules(partition, hardware, resources);
  const selectionMaxNodes =
    details.maxNodes || (hardware.behaviours.taskCountLimitsNodeCount ? Math.ceil(tasks / (tasksPerNode || 1)) : 0);
  const { blockLayout, switchTree } = hardware.partitionTopologies[partition];
  const base: BaseSelectionRequest = {
    hardware,
    details,
    partition,
    rules,
    blockLayout,
    switchTree: hardware.setup.config.TopologyParam.TopoOptional && !resources.switches ? undefined : switchTree,
    minNodes,
    maxNodes,
    isNodeCountGiven: resources.minNodes !== undefined,
    selectionMaxNodes,
    prefersMaxNodes,
    preferredNodeCount: prefersMaxNodes ? maxNodes : minNodes,
    cpus,
    cpusPerTask: Math.max(sizing.cpusPerTask, getDefaultCpusPerGpu(details, partition, hardware) * gpusPerTask),
    minCpusPerNode: sizing.minCpusPerNode,
    taskRange: computeTaskRange(details, rules, selectionMaxNodes === minNodes ? minNodes : 0, hardware),
    gpuCpusPerNode:
      (gpu?.cpusPerGpuInTotals ?? 0) * (gpusPerNode || (gpusPerTask > 0 ? gpusPerTask * tasksPerNode : 1)),
    partitionMaxCpusPerNode: MaxCPUsPerNode === UNLIMITED ? 0 : MaxCPUsPerNode,
    memory,
    memoryPerGpu: hasMemoryOption(details) ? 0 : (gpu?.memoryPerGpu ?? 0),
    exceedsMemoryLimit: sizing.exceedsMemoryLimit,
    gres,
    hasGresTotal: !hardware.isLinear && gres.some((jobGres) => jobGres.total > 0),
    enforcesBinding: gres.length > 0 && resources.gresFlags === 'enforce-binding',
    isExclusive,
    excludesOtherJobs: isExclusive && !(isOversubscribable && hasSeveralRows) && !(hardware.tracksCores && yieldsNodes),
    isOversubscribable,
    sharesCores: isOversubscribable || hardware.tracksCores,
    selectsWholeNodes: isExclusive,
    isLimitedByTasksPerNode: tasksPerNode > 0 && gres.length === 0 && !isExclusive,
    hasSocketCounts: details.socketsPerNode + details.coresPerSocket + details.tasksPerSocket > 0,
    isUserExclusive: resources.exclusive === 'user' || ExclusiveUser,
    isContiguous: resources.contiguous === true,
    isSpreadJob: resources.spreadJob === true,
    candidates: candidates.nodes,
    backfillCandidates: candidates.backfillNodes,
    equippedNodes: hardware.isLinear ? candidates.nodes : findEquippedNodes(candidates, gres),
    alternatives: listAlternatives(resources.constraint, details.requiredNodes, candidates.nodes, hardware),
    requiredNodes: details.requiredNodes,
    maxCpusPerNode,
    maxThreadsPerCore: findMax(candidates.kinds, (kind) => kind.threadsPerCore),
    nodeCountLowerBound: Math.max(
      minNodes,
      hardware.isLinear ? 0 : Math.ceil(Math.max(cpus / maxCpusPerNode, nodesForGpus)),
    ),
    minGpusPerNode: sumOverGpus(gres, (jobGres) => jobGres.minPerNode),
    requestedTres,
  };
  const completeVariant = (
    variant: BaseSelectionRequest,
    backfillVariant?: SelectionRequest,
    firstBackfillVariant?: SelectionRequest,
  ): SelectionRequest =>
    Object.assign(variant, computePlacementInvariants(variant, candidates.kinds), {
      backfillVariant,
      firstBackfillVariant,
    });
  const isSameInBackfill = !isExclusive || requestsWholeNodes || hardware.behaviours.trialsFillExclusiveNodes;
  const isLimitedByTasksPerNode = tasksPerNode > 0 && gres.length === 0;
  const backfillBase = isSameInBackfill ? base : { ...base, selectsWholeNodes: false, isLimitedByTasksPerNode };
  const hasFirstVariant =
    (backfillBase.isLimitedByTasksPerNode || (isOversubscribable && !isForced)) && resources.constraint === undefined;
  return completeVariant(
    base,
    isSameInBackfill ? undefined : completeVariant(backfillBase),
    hasFirstVariant
      ? completeVariant({
          ...backfillBase,
          isLimitedByTasksPerNode: false,
          isOversubscribable: isOversubscribable && isForced,
          sharesCores: (isOversubscribable && isForced) || hardware.tracksCores,
        })
      : undefined,
  );
}

export function createAllocationOwner(request: SelectionRequest, user: number): AllocationOwner {
  const { partition, excludesOtherJobs, isUserExclusive, isOversubscribable } = request;
  const acceptsSharing = isOversubscribable || request.details.resources.oversubscribe === true;
  return { partition, user, isExclusive: excludesOtherJobs, isUserExclusive, isOversubscribable, acceptsSharing };
}

/** An upper bound: each node of a job has one of its CPUs or a part of its GRES total, or was requested. */
export function computeMaxNodeCount(request: SelectionRequest): number {
  if (request.hasFixedNodeCount) return request.minNodes;
  const { hardware, hasGresTotal, cpus, preferredNodeCount, maxNodes } = request;
  const requestBound = Math.min(maxNodes, hasGresTotal ? UNLIMITED : Math.max(cpus, preferredNodeCount));
  // Backfill's trials can then exceed every maximum.
  const isUnbounded = hardware.setup.config.SchedulerParameters.bf_busy_nodes || canTopologyExceedMaxNodes(request);
  return isUnbounded ? hardware.nodeCount : Math.min(hardware.nodeCount, requestBound);
}

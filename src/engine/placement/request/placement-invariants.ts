// The amounts that are equal in every placement of a job, so that limits can be tested without placing it.

import type { NodeKind } from '../nodes/node-kind.ts';
import type { BaseSelectionRequest } from './base-request.ts';
import { countTasks } from './task-counts.ts';

export interface PlacementInvariants {
  /** Every placement has `minNodes` nodes. */
  readonly hasFixedNodeCount: boolean;
  /** The CPU total if every placement has the same; otherwise 0. */
  readonly fixedCpuCount: number;
  /** The job shares nodes, and every placement has `minNodes` nodes and `fixedCpuCount` CPUs. */
  readonly hasFixedTres: boolean;
  /** With `hasFixedTres`, every placement also has the memory of `estimateTres`. */
  readonly hasFixedMemory: boolean;
  /**
   * The tasks always fit the nodes of a first attempt and get exactly their own CPUs, so selection need not distribute
   * them.
   */
  readonly hasExactTaskFit: boolean;
}

const NO_INVARIANTS: PlacementInvariants = {
  hasFixedNodeCount: false,
  fixedCpuCount: 0,
  hasFixedTres: false,
  hasFixedMemory: false,
  hasExactTaskFit: false,
};

/**
 * Whether a topology can exceed the maximum node count. That requires nodes that were added before the leaves or base
 * blocks (recording: place-switches-exceed-max-nodes).
 */
export function canTopologyExceedMaxNodes(
  { hardware, blockLayout, switchTree, requiredNodes, hasGresTotal }: BaseSelectionRequest,
  hasCountedNodes = false,
): boolean {
  const { behaviours, kindsByWeight } = hardware;
  if (blockLayout === undefined && (switchTree === undefined || !behaviours.leavesInUseIgnoreMaxNodes)) return false;
  if (blockLayout !== undefined && hasGresTotal) return true;
  return (
    hasCountedNodes || requiredNodes !== undefined || kindsByWeight[0].node.Weight !== kindsByWeight.at(-1)?.node.Weight
  );
}

function isNodeCountFixed(request: BaseSelectionRequest, kinds: readonly NodeKind[]): boolean {
  const { minNodes, details, cpusPerTask } = request;
  if (request.isSpreadJob || (details.tasksPerNode > 0 && details.tasks > minNodes * details.tasksPerNode))
    return false;
  // Backfill's trials may then add one node too many (recording: backfill-busy-nodes-extra-node).
  if (request.hardware.setup.config.SchedulerParameters.bf_busy_nodes) return false;
  if (request.maxNodes === minNodes && !canTopologyExceedMaxNodes(request)) return true;
  if (request.preferredNodeCount > minNodes || request.hasGresTotal) return false;
  const minTasksPerNode = kinds.some((kind) => kind.hasGpuAffinity) ? 1 : Math.max(details.tasksPerNode, 1);
  // A node is usable only if it has all the CPUs that its GPUs require.
  const isSizedByGpus =
    !details.isTaskCountSent && details.tasksPerNode === 0 && cpusPerTask === 1 && request.maxThreadsPerCore === 1;
  const minCpusPerNode = Math.max(minTasksPerNode * cpusPerTask, isSizedByGpus ? request.gpuCpusPerNode : 0);
  return request.cpus <= minNodes * minCpusPerNode && request.partitionMaxCpusPerNode === 0;
}

/** The CPUs on each node, if they are equal in every placement; otherwise 0. */
function computeFixedCpusPerNode(request: BaseSelectionRequest, threads: number): number {
  const { minNodes, details, cpusPerTask, gpuCpusPerNode, rules } = request;
  if (threads > 1 && (details.tasksPerCore > 0 || details.threadsPerCore > 0 || rules.isOneTaskPerCore)) return 0;
  if (request.hasGresTotal && gpuCpusPerNode + request.gres[0].cpusPerGpu > 0) return 0;
  const tasks = countTasks(request, minNodes) / minNodes;
  if (!(minNodes === 1 || tasks === 1 || tasks === details.tasksPerNode)) return 0;
  // A job with GRES can get the CPUs of `--ntasks-per-node` although it has fewer tasks.
  if (request.gres.length > 0 && details.tasksPerNode > tasks) return 0;
  if (gpuCpusPerNode > 0 && (threads > 1 || gpuCpusPerNode < request.minCpusPerNode)) return 0;
  const cpus = Math.max(tasks * cpusPerTask, gpuCpusPerNode);
  return rules.allocationUnit === 'core' ? Math.ceil(cpus / threads) * threads : cpus;
}

export function computePlacementInvariants(
  request: BaseSelectionRequest,
  kinds: readonly NodeKind[],
): PlacementInvariants {
  if (request.gres.some((jobGres) => jobGres.cpusPerGpu !== jobGres.cpusPerGpuInTotals)) return NO_INVARIANTS;
  if (request.details.tasksPerSocket > 0 || request.details.resources.planeSize !== undefined) return NO_INVARIANTS;
  const { details, cpusPerTask, minNodes, memory } = request;
  if (request.blockLayout !== undefined && details.resources.segmentSize) return NO_INVARIANTS;
  const isUniform = (getAmount: (kind: NodeKind) => number): boolean => new Set(kinds.map(getAmount)).size === 1;
  const hasFixedNodeCount = isNodeCountFixed(request, kinds);
  const isAllocatedByTask =
    !request.isExclusive && !request.enforcesBinding && request.rules.allocationUnit !== 'socket';
  const hasExactTaskFit =
    isAllocatedByTask &&
    request.maxThreadsPerCore === 1 &&
    !request.hasGresTotal &&
    !request.isSpreadJob &&
    !request.rules.usesLeastLoadedNodes &&
    request.gres.every((jobGres) => jobGres.cpusPerGpu + jobGres.tasksPerGpu === 0) &&
    details.tasksPerNode + request.partitionMaxCpusPerNode === 0 &&
    request.minCpusPerNode === cpusPerTask &&
    (details.tasks === 0 || details.tasks >= request.minNodes) &&
    (details.tasks === 0 ? request.cpus % cpusPerTask === 0 : request.cpus === details.tasks * cpusPerTask);
  let fixedCpuCount = 0;
  if (hasExactTaskFit && details.isTaskCountSent) fixedCpuCount = request.cpus;
  else if (hasFixedNodeCount && request.isExclusive) {
    const countCpus = (kind: NodeKind): number => (request.hardware.isLinear ? kind.node.CPUs : kind.cpuCount);
    if (isUniform(countCpus)) fixedCpuCount = minNodes * countCpus(kinds[0]);
  } else if (hasFixedNodeCount && isAllocatedByTask && isUniform((kind) => kind.threadsPerCore)) {
    fixedCpuCount = minNodes * computeFixedCpusPerNode(request, request.maxThreadsPerCore);
  }
  const isGpuMemoryEstimated = request.memoryPerGpu === 0 || details.resources.memoryPerGpu !== undefined;
  return {
    hasFixedNodeCount,
    fixedCpuCount,
    hasFixedTres: hasFixedNodeCount && fixedCpuCount > 0 && !request.isExclusive,
    hasFixedMemory:
      request.rules.tracksMemory && isGpuMemoryEstimated && request.memoryPerGpu + memory.perCpu + memory.perNode > 0,
    hasExactTaskFit,
  };
}

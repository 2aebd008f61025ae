// The CPUs and GRES that one node has available for a job under select/cons_tres, or the resource that it lacks.

import type { NodeIndex } from '../../../model/cluster.ts';
import { ceilDivide, floorDivide, NO_LIMIT, roundDown, roundUp } from '../nodes/counts.ts';
import { GpuSet } from '../nodes/gpu-set.ts';
import type { NodeKind } from '../nodes/node-kind.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import { getEffectiveCpusPerGpu, type JobGres } from '../request/job-gres.ts';
import {
  countMinGresPerNode,
  countMinTasksPerNode,
  getMemoryStepCpus,
  isMemoryLimitPerCpu,
  needsCoreMemoryPerTask,
} from '../request/node-rules.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import {
  countCpusPerCore,
  requestsMultipleThreads,
  usesAllThreads,
  usesWholeCoresPerTask,
} from '../request/threads.ts';
import type { AvailableGres, AvailableResources } from './available-resources.ts';
import { evaluateSharedGres, listAvailableShares } from './shared-gres.ts';
import { limitCoresBySocketTasks, selectUsableSockets } from './socket-counts.ts';

/** `partition-cpus` is the partition's MaxCPUsPerNode. */
export type Shortage = 'gres' | 'cpus' | 'partition-cpus' | 'memory';

const scratchGpus = new GpuSet();

/**
 * The cores of `socket` that Slurm charges to `partition`. Until the partition has run a job, these are all the cores
 * that are not free (recordings: place-part-of-a-socket, place-cap-after-partition-change).
 */
function countChargedCores(partition: number, usage: NodeUsage, node: NodeIndex, socket: number): number {
  if (usage.hasPartitionRunJob(partition)) return usage.countPartitionCores(node, socket, partition);
  return usage.hardware.kindByNode[node].coresPerSocket - usage.countFreeCoresOnSocket(node, socket);
}

function evaluateCores(
  resources: AvailableResources,
  request: SelectionRequest,
  usage: NodeUsage,
  node: NodeIndex,
): void {
  const { kind, coresBySocket } = resources;
  const allocatesSockets = request.rules.allocationUnit === 'socket';
  let coreCount = 0;
  for (let socket = 0; socket < kind.socketCount; socket++) {
    const isInUse = allocatesSockets && countChargedCores(request.partition, usage, node, socket) > 0;
    coresBySocket[socket] = isInUse ? 0 : usage.countFreeCoresOnSocket(node, socket);
    coreCount += coresBySocket[socket];
  }
  resources.coreCount = coreCount;
  resources.freeCpus = coreCount * kind.threadsPerCore;
  resources.cpusPerCore = countCpusPerCore(request, kind);
}

/** Whether enforce-binding confines the job to one socket, because it has a GPU total and only one CPU per node. */
function isBoundToOneSocket(request: SelectionRequest, { total, perNode, requestedCpusPerGpu }: JobGres): boolean {
  if (!request.enforcesBinding || total === 0 || !request.hardware.behaviours.bindsOneCpuToOneSocket) return false;
  const cpus = Math.max(request.cpus, request.details.tasks * request.cpusPerTask);
  return cpus < 2 * request.minNodes && requestedCpusPerGpu * (perNode || total / request.minNodes) < 2;
}

/** Of the sockets with free GPUs, keeps only the one with most, the last on ties. */
function keepBestSocket(resources: AvailableResources, gres: AvailableGres): void {
  const { kind, coresBySocket } = resources;
  const { countBySocket } = gres;
  let best = 0;
  for (let socket = 1; socket < kind.socketCount; socket++)
    if (countBySocket[socket] >= countBySocket[best]) best = socket;
  for (let socket = 0; socket < kind.socketCount; socket++) {
    if (socket === best || countBySocket[socket] === 0) continue;
    gres.freeCount -= countBySocket[socket];
    countBySocket[socket] = 0;
    resources.coreCount -= coresBySocket[socket];
    coresBySocket[socket] = 0;
  }
  resources.freeCpus = resources.coreCount * kind.threadsPerCore;
}

function evaluateGpus(
  resources: AvailableResources,
  gres: AvailableGres,
  jobGres: JobGres,
  request: SelectionRequest,
  freeGpus: GpuSet,
): void {
  const { kind } = resources;
  gres.countWithoutAffinity = freeGpus.countIntersection(kind.gpusWithoutAffinity);
  gres.freeCount = gres.countWithoutAffinity;
  if (!kind.hasGpuAffinity) return;
  for (let socket = 0; socket < kind.socketCount; socket++) {
    const isReachable = !request.enforcesBinding || resources.coresBySocket[socket] > 0;
    gres.countBySocket[socket] = isReachable ? freeGpus.countIntersection(kind.gpusBySocket[socket]) : 0;
    gres.freeCount += gres.countBySocket[socket];
  }
  if (isBoundToOneSocket(request, jobGres)) keepBestSocket(resources, gres);
}

/** Sets the free counts of `resources.gres`. Returns whether each reaches its `minPerNode`. */
function evaluateGres(
  resources: AvailableResources,
  request: SelectionRequest,
  usage: NodeUsage,
  node: NodeIndex,
  isTestOnly: boolean,
): boolean {
  for (let i = 0; i < request.gres.length; i++) {
    const jobGres = request.gres[i];
    const gres = resources.getGres(i);
    if (jobGres.isGpu) {
      usage.findFreeGpus(node, jobGres.gpusByKind[resources.kind.index], scratchGpus);
      evaluateGpus(resources, gres, jobGres, request, scratchGpus);
    } else if (jobGres.isShared) {
      evaluateSharedGres(resources, gres, jobGres, request, listAvailableShares(jobGres, usage, node), isTestOnly);
    } else {
      gres.freeCount = 0;
      for (const model of jobGres.models) {
        const freeCount = usage.countFreeGres(node, model);
        if (freeCount >= jobGres.minPerNode) gres.freeCount += freeCount;
      }
      gres.countWithoutAffinity = gres.freeCount;
    }
    if (gres.freeCount < jobGres.minPerNode) return false;
  }
  return true;
}

/** The CPUs that MaxCPUsPerNode leaves for the job; NO_LIMIT if it leaves all the free ones. */
function computePartitionCpuLimit(
  { kind, coresBySocket, freeCpus }: AvailableResources,
  request: SelectionRequest,
  usage: NodeUsage,
  node: NodeIndex,
): number {
  const { partition } = request;
  const isCharged = usage.hasPartitionRunJob(partition) || usage.hardware.behaviours.unusedPartitionIsChargedAllCores;
  let chargedCores = 0;
  for (let socket = 0; isCharged && socket < kind.socketCount; socket++) {
    const unavailableCores = usage.countFreeCoresOnSocket(node, socket) - coresBySocket[socket];
    chargedCores += countChargedCores(partition, usage, node, socket) + unavailableCores;
  }
  const limit = request.partitionMaxCpusPerNode - chargedCores * kind.threadsPerCore;
  if (limit >= freeCpus) return NO_LIMIT;
  return request.selectsWholeNodes ? 0 : limit;
}

/**
 * Returns the CPUs that the free cores provide. For a job without GRES it counts only whole tasks, and removes the
 * highest cores, which those tasks do not use, from `resources`.
 */
function evaluateCpus(resources: AvailableResources, request: SelectionRequest): number {
  const { cpusPerTask, details, minCpusPerNode } = request;
  const maxTasks = request.hasSocketCounts ? selectUsableSockets(resources, request) : NO_LIMIT;
  const { coreCount, cpusPerCore } = resources;
  const totalCpus = coreCount * cpusPerCore;
  if (totalCpus < minCpusPerNode || maxTasks === 0) return 0;
  const usesWholeCores = usesWholeCoresPerTask(request, cpusPerCore) && !usesAllThreads(request);
  const coresPerTask = usesWholeCores ? ceilDivide(cpusPerTask, cpusPerCore) : 0;
  let taskCount = usesWholeCores ? floorDivide(coreCount, coresPerTask) : floorDivide(totalCpus, cpusPerTask);
  const maxCpus = details.tasksPerSocket > 0 ? limitCoresBySocketTasks(resources, request, coresPerTask) : totalCpus;
  if (request.gres.length > 0)
    return Math.min(
      maxCpus,
      usesWholeCores ? taskCount * cpusPerTask + (coreCount % coresPerTask) * cpusPerCore : totalCpus,
    );
  if (!usesWholeCores)
    taskCount = Math.min(taskCount, request.isLimitedByTasksPerNode ? details.tasksPerNode : maxTasks);
  const isRaisedForMemory = minCpusPerNode > details.minCpusPerNode;
  const cpus = Math.max(taskCount * cpusPerTask, isRaisedForMemory ? minCpusPerNode : 0);
  const usedCores = Math.max(taskCount * coresPerTask, ceilDivide(cpus, cpusPerCore));
  for (let socket = resources.kind.socketCount - 1; resources.coreCount > usedCores; socket--) {
    const removedCount = Math.min(resources.coresBySocket[socket], resources.coreCount - usedCores);
    resources.coresBySocket[socket] -= removedCount;
    resources.coreCount -= removedCount;
  }
  return cpus < minCpusPerNode ? 0 : Math.min(cpus, maxCpus);
}

/** Limits each GRES by the CPUs and the memory that its units require. */
function applyGresLimits(
  resources: AvailableResources,
  request: SelectionRequest,
  freeMemoryMiB: number,
): Shortage | undefined {
  const { kind } = resources;
  const { selectsWholeNodes } = request;
  for (let i = 0; i < request.gres.length; i++) {
    const jobGres = request.gres[i];
    const gres = resources.gres[i];
    if (gres.freeCount < countMinGresPerNode(request, jobGres)) return 'gres';
    const requiredCount = selectsWholeNodes
      ? gres.freeCount
      : Math.max(jobGres.perNode, jobGres.perTask * request.details.tasksPerNode, 1);
    let countNearCores = gres.freeCount;
    for (let socket = 0; jobGres.isGpu && kind.hasGpuAffinity && socket < kind.socketCount; socket++) {
      if (resources.coresBySocket[socket] === 0) countNearCores -= gres.countBySocket[socket];
    }
    let limit = selectsWholeNodes ? NO_LIMIT : jobGres.perNode || jobGres.total;
    if (jobGres.isShared) {
      // A whole-node job requires all free units, so it fits only if they are on one GPU.
      if (gres.sharedUnitLimit < Math.max(requiredCount, countMinGresPerNode(request, jobGres))) return 'gres';
      limit = Math.min(limit, gres.sharedUnitLimit);
    }
    const cpusPerGpu = getEffectiveCpusPerGpu(jobGres, request.cpusPerTask);
    if (cpusPerGpu > 0) {
      if (resources.cpus < cpusPerGpu * jobGres.minPerNode) return 'cpus';
      if (jobGres.tasksPerGpu === 0 || !selectsWholeNodes) {
        limit = Math.min(limit, floorDivide(resources.coreCount * kind.threadsPerCore, cpusPerGpu));
      }
      if (limit < requiredCount) return 'cpus';
    }
    if (jobGres.memoryPerGpu > 0 && request.rules.tracksMemory) {
      const memoryLimit = floorDivide(freeMemoryMiB, jobGres.memoryPerGpu);
      if (memoryLimit < requiredCount) return 'memory';
      limit = Math.min(limit, memoryLimit);
      gres.freeCount = Math.min(gres.freeCount, memoryLimit);
    }
    gres.excludedGpus.clear();
    gres.limit = limit === NO_LIMIT ? 0 : limit;
    if (jobGres.isGpu) {
      resources.gpuCount += gres.freeCount;
      resources.rankedGpuCount += Math.min(countNearCores, limit);
    }
  }
  return undefined;
}

/** How many of the available CPUs `freeMemoryMiB` is enough for. */
function countCpusWithinMemory(
  { kind, cpus }: AvailableResources,
  request: SelectionRequest,
  freeMemoryMiB: number,
): number {
  const { perCpu, perNode } = request.memory;
  if (perCpu === 0) return perNode <= freeMemoryMiB ? cpus : 0;
  const cpuLimit = floorDivide(freeMemoryMiB, perCpu);
  if (request.selectsWholeNodes && cpus > cpuLimit) return 0;
  let remainingCpus = cpus;
  if (needsCoreMemoryPerTask(request)) remainingCpus = Math.min(cpus, floorDivide(cpuLimit, kind.threadsPerCore));
  else if (cpus > cpuLimit) {
    const step = getMemoryStepCpus(request, kind);
    remainingCpus = Math.max(0, cpus - roundUp(cpus - cpuLimit, step));
  }
  const taskCpus = roundDown(remainingCpus, request.cpusPerTask);
  return taskCpus < request.details.tasksPerNode ? 0 : taskCpus;
}

/** Whether `memoryMiB` covers the minimum memory that the job would take on a node of `kind`. */
export function hasMinMemory(request: SelectionRequest, kind: NodeKind, memoryMiB: number): boolean {
  const { perCpu, perNode } = request.memory;
  const cpus = Math.max(request.details.tasksPerNode, request.minCpusPerNode, request.cpusPerTask);
  return memoryMiB >= (request.memoryPerGpu || perCpu * cpus || perNode || kind.memoryMiB);
}

/**
 * Fills `resources` for `node`, or returns the resource that the node lacks. `isTestOnly` selects Slurm's test of
 * whether a job could ever run, which omits `hasMinMemory`.
 */
export function evaluateNode(
  resources: AvailableResources,
  request: SelectionRequest,
  usage: NodeUsage,
  node: NodeIndex,
  isTestOnly: boolean,
): Shortage | undefined {
  const kind = usage.hardware.kindByNode[node];
  const hasGres = request.gres.length > 0;
  resources.kind = kind;
  resources.gpuCount = 0;
  resources.rankedGpuCount = 0;
  resources.matchGeneration = 0;
  evaluateCores(resources, request, usage, node);
  if (hasGres && !evaluateGres(resources, request, usage, node, isTestOnly))
    return resources.coreCount === 0 ? 'cpus' : 'gres';

  const partitionLimit =
    request.partitionMaxCpusPerNode > 0 ? computePartitionCpuLimit(resources, request, usage, node) : NO_LIMIT;
  const minCpus = countMinTasksPerNode(request) * request.cpusPerTask;
  const cpus = evaluateCpus(resources, request);
  if (cpus < minCpus) return 'cpus';
  if (partitionLimit < minCpus || (partitionLimit === 1 && requestsMultipleThreads(request, kind)))
    return 'partition-cpus';
  resources.cpus = Math.min(cpus, partitionLimit);

  const freeMemoryMiB = usage.getFreeMemoryMiB(node);
  const gresShortage = hasGres ? applyGresLimits(resources, request, freeMemoryMiB) : undefined;
  if (gresShortage !== undefined || !request.rules.tracksMemory) return gresShortage;
  if (!isTestOnly && !hasMinMemory(request, kind, freeMemoryMiB)) return 'memory';
  if (isMemoryLimitPerCpu(request, isTestOnly))
    resources.cpus = countCpusWithinMemory(resources, request, freeMemoryMiB);
  return resources.cpus === 0 ? 'memory' : undefined;
}

// How many tasks an evaluated node can run, and which GRES and cores those tasks use.
//
// A node runs as many tasks as the job's TaskRange and the node's CPUs allow. Each requested GRES, GPUs first, then
// determines three amounts, within the sockets that socket-assignment.ts assigns to it:
// - its units: the minimum of the target count, the units on those sockets, and the units that the CPUs suffice for;
// - the tasks: the minimum of the tasks so far, the tasks that those units serve, and the tasks that the cores hold;
// - the cores: the maximum of those for the tasks, those for the GPUs' CPUs, and under enforce-binding one per socket.
// The node is unusable if the units are below the job's minimum, no task remains, or it lacks those cores. Otherwise
// it keeps only those cores.
import { ceilDivide, copyCounts, floorDivide, NO_LIMIT, roundDown, roundUp } from '../nodes/counts.ts';
import { countGresForTasks, getEffectiveCpusPerGpu, type JobGres, usesGpus } from '../request/job-gres.ts';
import { isSizedByGpuCpus } from '../request/node-rules.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { getGresTasksPerCore } from '../request/task-counts.ts';
import { getThreadsInUse } from '../request/threads.ts';
import type { AvailableResources } from './available-resources.ts';
import { SocketAssigner, trimCores } from './socket-assignment.ts';

/** The state of a selection attempt that a node's match depends on. */
export interface AttemptProgress {
  /** The first attempt keeps a job on the sockets of its GPUs. Later attempts do so only under enforce-binding. */
  readonly isFirstAttempt: boolean;
  readonly remainingMinNodes: number;
  /** For each GRES, the part of its total that the selected nodes do not yet provide. */
  readonly remainingGres: readonly number[];
}

/**
 * The CPUs that each GPU needs; 0 if there is no such requirement. Without an option or default for it, the first
 * attempt assumes the ratio of `-n` times `-c` to the GPU total, if tasks and CPUs divide evenly among the GPUs.
 */
export function getMatchedCpusPerGpu(request: SelectionRequest, jobGres: JobGres, isFirstAttempt: boolean): number {
  const { cpusPerTask, details } = request;
  const { total } = jobGres;
  const cpusPerGpu = getEffectiveCpusPerGpu(jobGres, cpusPerTask);
  if (cpusPerGpu > 0 || !isFirstAttempt || total === 0 || details.tasks === 0 || jobGres.isShared) return cpusPerGpu;
  const cpus = details.tasks * cpusPerTask;
  return (details.tasks % total === 0 || total % details.tasks === 0) && cpus % total === 0 ? cpus / total : 0;
}

/** How many of `gresCount` units have their CPUs among `cpus`. */
function limitByCpus(gresCount: number, cpus: number, cpusPerGpu: number): number {
  return cpusPerGpu > 0 ? Math.min(gresCount, floorDivide(cpus, cpusPerGpu)) : gresCount;
}

/** The node's maximum share of a GRES total, which leaves one unit for each further node that the job requires. */
function computeShareOfTotal(jobGres: JobGres, remainingCount: number, remainingMinNodes: number): number {
  if (remainingCount <= 0) return jobGres.perNode || jobGres.perTask || 1;
  const share = remainingCount - Math.max(remainingMinNodes - 1, 0);
  return share < 0 ? NO_LIMIT : share;
}

/** The units of `request.gres[index]` to aim for on the node; 0 if its share is too small for the job. */
function computeTargetCount(
  resources: AvailableResources,
  request: SelectionRequest,
  index: number,
  progress: AttemptProgress,
): number {
  const jobGres = request.gres[index];
  const { total, perNode, perTask } = jobGres;
  const nodeLimit = resources.gres[index].limit;
  // A count per node of a GRES without devices may exceed NO_LIMIT.
  if (total === 0) return nodeLimit > 0 && nodeLimit < perNode ? 0 : perNode;
  const share = computeShareOfTotal(jobGres, progress.remainingGres[index], progress.remainingMinNodes);
  const isLimitedByTasks = perTask > 0 && request.hardware.behaviours.taskCountLimitsNodeCount;
  if (isLimitedByTasks && share < perTask * request.taskRange.min) return 0;
  const taskLimit = isLimitedByTasks ? perTask * resources.maxTasks : NO_LIMIT;
  // Without a limit of the node's own, the other limits do not apply. Slurm also reads a share of 0 as unlimited.
  const limit = nodeLimit === 0 ? NO_LIMIT : Math.min(nodeLimit, share || NO_LIMIT, taskLimit);
  return limit < perNode ? 0 : perNode || limit;
}

/** How many of `maxTasks` tasks `gresCount` units serve, by CPUs per GPU, GPUs per task and tasks per GPU. */
function countServedTasks(
  request: SelectionRequest,
  { perTask, tasksPerGpu: tasksEach }: JobGres,
  gresCount: number,
  cpusPerGpu: number,
  maxTasks: number,
): number {
  const { cpusPerTask, taskRange } = request;
  const gpuCpus = cpusPerGpu * gresCount;
  // GPUs whose CPUs are below the node's minimum still serve its minimum of tasks.
  const isBelowMinimum = gpuCpus < Math.max(taskRange.min * cpusPerTask, request.minCpusPerNode);
  const byGpuCpus = isBelowMinimum ? taskRange.min : Math.min(maxTasks, floorDivide(gpuCpus, cpusPerTask));
  const byGpusPerTask = perTask > 0 ? floorDivide(gresCount, perTask) : NO_LIMIT;
  const byTasksPerGpu = tasksEach > 0 ? gresCount * tasksEach : NO_LIMIT;
  return roundDown(Math.min(cpusPerGpu > 0 ? byGpuCpus : maxTasks, byGpusPerTask, byTasksPerGpu), tasksEach || 1);
}

export class GresMatcher {
  readonly #sockets: SocketAssigner;

  constructor(maxSocketCount: number) {
    this.#sockets = new SocketAssigner(maxSocketCount);
  }

  /** Sets the matched fields of `resources`. `usableCpus` and `maxTasks` become 0 if the node is unusable. */
  match(resources: AvailableResources, request: SelectionRequest, progress: AttemptProgress): void {
    const { min, max, maxPerCore, maxPerSocket } = request.taskRange;
    const byLayout = maxPerCore * resources.kind.coreCount || maxPerSocket * resources.kind.socketCount || NO_LIMIT;
    const byCpus = floorDivide(resources.cpus, request.cpusPerTask);
    resources.maxTasks = byCpus < min ? 0 : Math.min(max, byCpus, byLayout);
    resources.usableCpus = resources.cpus;
    resources.matchedCoreCount = resources.coreCount;
    resources.gresCpus = 0;
    if (resources.maxTasks > 0 && (request.gres.length === 0 || this.#matchGresList(resources, request, progress)))
      return;
    resources.maxTasks = 0;
    resources.usableCpus = 0;
  }

  /** Returns whether the node is usable. */
  #matchGresList(resources: AvailableResources, request: SelectionRequest, progress: AttemptProgress): boolean {
    const { gres, cpusPerTask } = request;
    const ignoresCountedGres = request.hardware.behaviours.coreSelectionIgnoresCountOnlyGres;
    copyCounts(resources.matchedCoresBySocket, resources.coresBySocket);
    let minCoreCount = NO_LIMIT;
    for (let i = 0; i < gres.length; i++) {
      resources.gres[i].usableCount = resources.gres[i].freeCount;
      if (ignoresCountedGres && !usesGpus(gres[i])) continue;
      minCoreCount = Math.min(minCoreCount, this.#matchGres(resources, request, i, progress));
      if (minCoreCount === 0) return false;
    }
    // The matched cores are mandatory under enforce-binding, and with CPUs per GPU.
    const hasCpusPerGpu = isSizedByGpuCpus(request);
    const gresCores = (hasCpusPerGpu || request.enforcesBinding) && minCoreCount < NO_LIMIT ? minCoreCount : 0;
    resources.gresCpus = gresCores * resources.cpusPerCore;
    if (!hasCpusPerGpu && (cpusPerTask > 1 || !request.rules.isOneTaskPerCore)) {
      const cpus = Math.max(resources.maxTasks * cpusPerTask, gresCores * getThreadsInUse(request, resources.kind));
      resources.usableCpus = Math.min(resources.usableCpus, cpus);
    }
    return true;
  }

  /** Applies `request.gres[index]` to `resources`. Returns the cores that it requires, or 0 if the node is unusable. */
  #matchGres(
    resources: AvailableResources,
    request: SelectionRequest,
    index: number,
    progress: AttemptProgress,
  ): number {
    const { cpusPerTask, rules, enforcesBinding: isEnforced } = request;
    const jobGres = request.gres[index];
    const { perNode, perTask } = jobGres;
    const gres = resources.gres[index];
    const minTasks = request.taskRange.min;
    const threadsPerCore = getThreadsInUse(request, resources.kind);
    const cpusPerGpu = getMatchedCpusPerGpu(request, jobGres, progress.isFirstAttempt);
    const targetCount = computeTargetCount(resources, request, index, progress);
    if (targetCount === 0) return 0;
    const hasAffinity = usesGpus(jobGres) && resources.kind.hasGpuAffinity;
    const isStrict = isEnforced || progress.isFirstAttempt;
    // Without affinity or enforce-binding all sockets are equivalent, and CorePicker divides the cores among them.
    const sockets =
      hasAffinity || isEnforced
        ? this.#sockets.assign(resources, gres, {
            isStrict,
            isEnforced,
            hasAffinity,
            threadsPerCore,
            cpusPerGpu,
            targetCount,
          })
        : undefined;

    const reachableCount = Math.min(targetCount, sockets?.gresCount ?? gres.countWithoutAffinity);
    const gresCount = limitByCpus(reachableCount, resources.usableCpus, cpusPerGpu);

    const maxTasks = jobGres.isShared ? Math.min(resources.maxTasks, gres.sharedTaskLimit) : resources.maxTasks;
    const servedTasks = countServedTasks(request, jobGres, gresCount, cpusPerGpu, maxTasks);
    const byGres = roundDown(servedTasks, minTasks);
    const isTaskPerCore = getGresTasksPerCore(request.details, rules) === 1;
    const taskCpus = isTaskPerCore ? roundUp(cpusPerTask, threadsPerCore) : cpusPerTask;
    // If the cores hold fewer than `minTasks`, Slurm continues with `minTasks - 1`, counted at one CPU per core.
    const byCores = Math.max(floorDivide(resources.matchedCoreCount * threadsPerCore, taskCpus), minTasks - 1);
    const taskCount = Math.min(byGres, byCores);

    const taskGres = countGresForTasks(jobGres, byCores < byGres ? byCores : servedTasks);
    const usedCount = perNode > 0 ? gresCount : Math.min(gresCount, taskGres);
    const gpuCpus = cpusPerGpu * (perNode || perTask * taskCount || usedCount || 1);
    const coreCount = Math.max(
      ceilDivide(taskCount * taskCpus, taskCount < minTasks ? 1 : threadsPerCore),
      ceilDivide(gpuCpus, threadsPerCore),
      isEnforced && sockets ? sockets.assignedCount : 0,
    );

    const lacksCores =
      coreCount > resources.matchedCoreCount || (isEnforced && coreCount * threadsPerCore > resources.usableCpus);
    if (gresCount < jobGres.minPerNode || taskCount === 0 || lacksCores) return 0;
    if (rules.allocationUnit !== 'socket') {
      if (sockets) trimCores(resources, sockets, coreCount, threadsPerCore);
      else resources.limitMatchedCores(coreCount, threadsPerCore);
    }
    const supportedCount = limitByCpus(gres.freeCount, resources.usableCpus, cpusPerGpu);
    if (cpusPerGpu > 0 && supportedCount < Math.max(perNode, perTask)) return 0;
    resources.maxTasks = Math.min(taskCount, gpuCpus || NO_LIMIT);
    gres.usableCount = Math.min(usedCount, supportedCount);
    return coreCount;
  }
}

// The pools of one node from which a job takes GPUs, in order of preference (recording: request-gpu-sockets).
import { ceilDivide, floorDivide, NO_LIMIT } from '../nodes/counts.ts';
import type { GpuSet } from '../nodes/gpu-set.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { getGresTasksPerCore } from '../request/task-counts.ts';
import { getThreadsInUse } from '../request/threads.ts';
import type { ShareDraft } from './share-draft.ts';

/** A job takes at most `quota` GPUs from `pool` before it goes to the next tier. */
export interface GpuTier {
  readonly pool: GpuSet;
  readonly quota: number;
}

export function createTier(pool: GpuSet, quota = NO_LIMIT): GpuTier {
  return { pool, quota };
}

/** One tier for each socket, with the quota that `getQuota` returns for the job's cores there. */
export function listSocketTiers(draft: ShareDraft, getQuota: (coreCount: number) => number): GpuTier[] {
  const { kind } = draft.resources;
  if (!kind.hasGpuAffinity) return [];
  return kind.gpusBySocket.map((pool, socket) => createTier(pool, getQuota(draft.coresBySocket[socket])));
}

/**
 * The sockets where the job has cores, each up to its proportion of `gpuCount`; the GPUs without affinity; and those
 * sockets without a quota. In single precision, a socket's proportion can be one too low.
 */
export function listLocalTiers(draft: ShareDraft, gpuCount: number, isDoublePrecision: boolean): GpuTier[] {
  const round = isDoublePrecision ? Number : Math.fround;
  const gpusPerCore = round(gpuCount / draft.coreCount);
  return [
    ...listSocketTiers(draft, (coreCount) => Math.floor(round(coreCount * gpusPerCore))),
    createTier(draft.resources.kind.gpusWithoutAffinity),
    ...listSocketTiers(draft, (coreCount) => (coreCount > 0 ? NO_LIMIT : 0)),
  ];
}

/** The sockets where the job has no cores; none under enforce-binding. */
export function listRemoteTiers(draft: ShareDraft, request: SelectionRequest): GpuTier[] {
  return request.enforcesBinding ? [] : listSocketTiers(draft, (coreCount) => (coreCount > 0 ? 0 : NO_LIMIT));
}

/** A search by links can skip a free GPU, which the job then gets at launch unless its binding is enforced. */
function listLaunchTiers({ resources: { kind } }: ShareDraft, request: SelectionRequest): GpuTier[] {
  return request.enforcesBinding && kind.hasGpuAffinity ? [] : [createTier(kind.gpus)];
}

/** For `--gres` and `--gpus-per-node`. */
export function listPerNodeTiers(draft: ShareDraft, request: SelectionRequest, gpuCount: number): GpuTier[] {
  const { kind } = draft.resources;
  // The common case of the list below, without its empty tiers.
  if (!kind.hasGpuAffinity) return [createTier(kind.gpusWithoutAffinity), createTier(kind.gpus)];
  return listLocalTiers(draft, gpuCount, request.hardware.behaviours.gpuQuotaInDoubles).concat(
    listRemoteTiers(draft, request),
    listLaunchTiers(draft, request),
  );
}

/** The tasks that Slurm expects on `coreCount` of the job's cores on this node. */
function countTasksOnCores(draft: ShareDraft, request: SelectionRequest, coreCount: number): number {
  const { kind } = draft.resources;
  const threadsInUse = getThreadsInUse(request, kind);
  // Under CR_Socket, a job may be charged for more CPUs than it holds.
  const heldCpus = Math.min(draft.cpus, draft.coreCount * kind.threadsPerCore);
  const taskCpus = Math.max(1, floorDivide(heldCpus, draft.taskCount));
  const tasksPerCore = getGresTasksPerCore(request.details, request.rules) || floorDivide(threadsInUse, taskCpus);
  if (tasksPerCore > 0) return coreCount * tasksPerCore;
  const threadsPerCore = request.hardware.behaviours.tasksCountAllThreads ? kind.threadsPerCore : threadsInUse;
  return ceilDivide(coreCount, Math.max(1, floorDivide(taskCpus, threadsPerCore)));
}

/** The tasks for which Slurm finds a socket; may differ from `draft.taskCount`. */
export function countTasksOnSockets(draft: ShareDraft, request: SelectionRequest): number {
  let taskCount = 0;
  for (let socket = 0; socket < draft.resources.kind.socketCount; socket++) {
    taskCount += countTasksOnCores(draft, request, draft.coresBySocket[socket]);
  }
  return taskCount;
}

/** For `--gpus-per-task`: each socket up to the GPUs of its tasks; those without affinity; then any socket. */
export function listPerTaskTiers(
  draft: ShareDraft,
  request: SelectionRequest,
  taskCount: number,
  perTask: number,
): GpuTier[] {
  let remainingTasks = request.hardware.behaviours.tasksCountAllThreads ? NO_LIMIT : taskCount;
  const getQuota = (coreCount: number): number => {
    const socketTasks = Math.min(remainingTasks, countTasksOnCores(draft, request, coreCount));
    remainingTasks -= socketTasks;
    return socketTasks * perTask;
  };
  return [
    ...listSocketTiers(draft, getQuota),
    createTier(draft.resources.kind.gpusWithoutAffinity),
    ...(request.enforcesBinding ? [] : listSocketTiers(draft, () => NO_LIMIT)),
    ...listLaunchTiers(draft, request),
  ];
}

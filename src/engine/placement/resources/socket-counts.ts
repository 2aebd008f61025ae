// How `--sockets-per-node`, `--cores-per-socket` and `--ntasks-per-socket` restrict the free cores of a node
// (recording: request-socket-counts).
import { ceilDivide, floorDivide, NO_LIMIT } from '../nodes/counts.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import type { AvailableResources } from './available-resources.ts';

function limitSocketCores(resources: AvailableResources, socket: number, maxCores: number): void {
  const removedCount = Math.max(0, resources.coresBySocket[socket] - maxCores);
  resources.coresBySocket[socket] -= removedCount;
  resources.coreCount -= removedCount;
}

/**
 * Removes the sockets with fewer free cores than `--cores-per-socket`. Returns the tasks that the others may run, or 0
 * if they are too few. Slurm counts each task as one CPU here, whatever `--cpus-per-task` is.
 */
export function selectUsableSockets(resources: AvailableResources, { details }: SelectionRequest): number {
  const { kind, coresBySocket, cpusPerCore } = resources;
  if (details.tasksPerSocket > kind.coresPerSocket * kind.threadsPerCore) return 0;
  let socketCount = 0;
  let taskCount = 0;
  for (let socket = 0; socket < kind.socketCount; socket++) {
    if (coresBySocket[socket] < details.coresPerSocket) limitSocketCores(resources, socket, 0);
    if (coresBySocket[socket] > 0) socketCount++;
    taskCount += Math.min(coresBySocket[socket] * cpusPerCore, details.tasksPerSocket || NO_LIMIT);
  }
  return socketCount < details.socketsPerNode || taskCount < details.tasksPerNode ? 0 : taskCount;
}

/**
 * Keeps on each socket only the cores of `--ntasks-per-socket` tasks, and returns the CPUs that they provide.
 * `coresPerTask` is 0 unless each task uses whole cores.
 */
export function limitCoresBySocketTasks(
  resources: AvailableResources,
  { details, cpusPerTask }: SelectionRequest,
  coresPerTask: number,
): number {
  const maxCores = ceilDivide(details.tasksPerSocket * cpusPerTask, resources.cpusPerCore);
  for (let socket = 0; socket < resources.kind.socketCount; socket++) limitSocketCores(resources, socket, maxCores);
  const { coreCount, cpusPerCore } = resources;
  if (coresPerTask === 0) return coreCount * cpusPerCore;
  return floorDivide(coreCount, coresPerTask) * cpusPerTask + (coreCount % coresPerTask) * cpusPerCore;
}

// Which sockets of a node are assigned to a job for one GRES.
//
// - A binding is strict in the first selection attempt, and in every attempt under `--gres-flags=enforce-binding`.
// - Under a strict binding, a socket provides only the GPUs for which it has the CPUs itself. Under enforce-binding,
//   the GPUs of a socket that has the CPUs for none are also excluded from later attempts.
// - If some free unit has no affinity, every socket is assigned. Otherwise the sockets that provide GPUs are assigned,
//   those with more cores first, until they reach the target count.
// - Under a strict binding the job has no cores on other sockets. Otherwise those cores are only the first to be removed.
// (recordings: request-gpu-sockets, place-binding-strikes-sockets)
import { floorDivide, removeCoresEvenly } from '../nodes/counts.ts';
import type { AvailableGres, AvailableResources } from './available-resources.ts';

/** How many of a socket's `gpuCount` GPUs it provides under a strict binding. `cpusPerGpu` is 0 if it is not set. */
export function countBoundGpus(gpuCount: number, socketCpus: number, cpusPerGpu: number): number {
  if (socketCpus === 0) return 0;
  return cpusPerGpu > 0 ? Math.min(gpuCount, floorDivide(socketCpus, cpusPerGpu)) : gpuCount;
}

/** Whether `socket` provides GPUs, and the sockets that precede it provide fewer than `targetCount` in total. */
export function isSocketRequired(
  socket: number,
  socketCount: number,
  gpusBySocket: ArrayLike<number>,
  coresBySocket: ArrayLike<number>,
  targetCount: number,
): boolean {
  if (gpusBySocket[socket] === 0) return false;
  let precedingGpus = 0;
  for (let other = 0; other < socketCount; other++) {
    const precedes = (coresBySocket[other] - coresBySocket[socket] || socket - other) > 0;
    if (precedes) precedingGpus += gpusBySocket[other];
  }
  return precedingGpus < targetCount;
}

/** The parameters of one assignment. */
export interface Binding {
  readonly isStrict: boolean;
  readonly isEnforced: boolean;
  /** False for a GRES whose units are all without affinity. */
  readonly hasAffinity: boolean;
  readonly threadsPerCore: number;
  readonly cpusPerGpu: number;
  readonly targetCount: number;
}

/** The result of `SocketAssigner.assign`; valid until its next call. */
export interface SocketAssignment {
  /** 1 for each assigned socket. */
  readonly isAssigned: Uint8Array;
  readonly assignedCount: number;
  /** The units that all sockets provide together, including those without affinity. */
  readonly gresCount: number;
}

export class SocketAssigner {
  readonly #gpusBySocket: Int32Array;
  readonly #isAssigned: Uint8Array;

  constructor(maxSocketCount: number) {
    this.#gpusBySocket = new Int32Array(maxSocketCount);
    this.#isAssigned = new Uint8Array(maxSocketCount);
  }

  /** Under a strict binding, also removes the cores of unassigned sockets from `resources`. */
  assign(resources: AvailableResources, gres: AvailableGres, binding: Binding): SocketAssignment {
    const { kind, matchedCoresBySocket: cores } = resources;
    const { isStrict, threadsPerCore } = binding;
    const gpusBySocket = this.#gpusBySocket;
    const isAssigned = this.#isAssigned;
    const needsAffinity = gres.countWithoutAffinity === 0;
    let gresCount = gres.countWithoutAffinity;
    for (let socket = 0; socket < kind.socketCount; socket++) {
      const isVisible = binding.hasAffinity && !gres.excludedGpus.overlaps(kind.gpusBySocket[socket]);
      const freeCount = isVisible ? gres.countBySocket[socket] : 0;
      const count = isStrict
        ? countBoundGpus(freeCount, cores[socket] * threadsPerCore, binding.cpusPerGpu)
        : freeCount;
      if (count === 0 && binding.cpusPerGpu > 0 && needsAffinity && binding.isEnforced)
        gres.excludedGpus.addAll(kind.gpusBySocket[socket]);
      gpusBySocket[socket] = count;
      gresCount += count;
    }
    let assignedCount = 0;
    for (let socket = 0; socket < kind.socketCount; socket++) {
      isAssigned[socket] = Number(
        needsAffinity
          ? isSocketRequired(socket, kind.socketCount, gpusBySocket, cores, binding.targetCount)
          : cores[socket] > 0,
      );
      assignedCount += isAssigned[socket];
    }
    const assignment = { isAssigned, assignedCount, gresCount };
    if (isStrict) removeUnassignedCores(resources, assignment, 0, threadsPerCore);
    return assignment;
  }
}

/** Removes cores of unassigned sockets, the lowest socket first, while the node has more than `minCoreCount`. */
function removeUnassignedCores(
  resources: AvailableResources,
  { isAssigned }: SocketAssignment,
  minCoreCount: number,
  threadsPerCore: number,
): void {
  const cores = resources.matchedCoresBySocket;
  let coreCount = resources.matchedCoreCount;
  for (let socket = 0; socket < resources.kind.socketCount; socket++) {
    const removedCount = isAssigned[socket] === 1 ? 0 : Math.min(cores[socket], coreCount - minCoreCount);
    cores[socket] -= removedCount;
    coreCount -= removedCount;
  }
  resources.limitMatchedCores(coreCount, threadsPerCore);
}

/** Reduces the matched cores to `coreCount`: first on the unassigned sockets, then evenly on the assigned ones. */
export function trimCores(
  resources: AvailableResources,
  sockets: SocketAssignment,
  coreCount: number,
  threadsPerCore: number,
): void {
  removeUnassignedCores(resources, sockets, coreCount, threadsPerCore);
  const { matchedCoresBySocket, matchedCoreCount, kind } = resources;
  removeCoresEvenly(matchedCoresBySocket, kind.socketCount, matchedCoreCount - coreCount, sockets.isAssigned);
  resources.limitMatchedCores(coreCount, threadsPerCore);
}

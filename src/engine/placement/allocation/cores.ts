// Which sockets provide a job's cores on one node, and the CPUs that the job is charged for them.

import { ceilDivide, copyCounts, floorDivide, removeCoresEvenly, roundDown } from '../nodes/counts.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { usesWholeCoresPerTask } from '../request/threads.ts';
import type { ShareDraft } from './share-draft.ts';

export class CorePicker {
  /** By socket, the cores that are available to the job and not yet picked. */
  readonly #availableCores: Int32Array;
  /** 1 for each socket that had no core left at its turn in the cyclic distribution. */
  readonly #isExhausted: Uint8Array;
  #draft!: ShareDraft;
  #remainingCpus = 0;
  /** If tasks use whole cores, the CPUs per task and those that the current task still needs; otherwise 0. */
  #taskCpus = 0;
  #remainingTaskCpus = 0;

  constructor(socketCount: number) {
    this.#availableCores = new Int32Array(socketCount);
    this.#isExhausted = new Uint8Array(socketCount);
  }

  /** Sets the cores of `draft`, and rounds up its `cpus`. Returns whether the available cores suffice. */
  pick(draft: ShareDraft, request: SelectionRequest, usage: NodeUsage): boolean {
    const { kind, cpusPerCore } = draft.resources;
    this.#draft = draft;
    this.#remainingCpus = draft.cpus;
    this.#taskCpus = usesWholeCoresPerTask(request, cpusPerCore) ? request.cpusPerTask : 0;
    this.#remainingTaskCpus = this.#taskCpus;
    this.#initializeAvailableCores(request);
    draft.coreCount = 0;
    for (let socket = 0; socket < kind.socketCount; socket++) {
      draft.coresBySocket[socket] = 0;
      this.#isExhausted[socket] = 0;
    }
    if (request.rules.usesBlockDistribution) this.#pickBlock();
    else {
      if (request.details.tasksPerSocket > 0) this.#removeSpareSockets();
      else if (request.cpusPerTask > 1) this.#pickWholeTasks(request.cpusPerTask);
      this.#pickCyclic();
    }
    if (draft.cpus === 0) return true;
    if (request.rules.allocationUnit === 'socket') this.#roundUpToSockets(usage);
    else if (request.rules.allocationUnit === 'core') draft.cpus = draft.coreCount * kind.threadsPerCore;
    return this.#remainingCpus === 0;
  }

  #initializeAvailableCores(request: SelectionRequest): void {
    const { resources } = this.#draft;
    const { socketCount } = resources.kind;
    const cores = this.#availableCores;
    copyCounts(cores, request.gres.length > 0 ? resources.matchedCoresBySocket : resources.coresBySocket);
    let coreCount = 0;
    for (let socket = 0; socket < socketCount; socket++) coreCount += cores[socket];
    removeCoresEvenly(cores, socketCount, coreCount - resources.matchedCoreCount);
  }

  #addCores(socket: number, coreCount: number, cpus: number): void {
    this.#availableCores[socket] -= coreCount;
    this.#draft.coresBySocket[socket] += coreCount;
    this.#draft.coreCount += coreCount;
    this.#remainingCpus = Math.max(0, this.#remainingCpus - cpus);
  }

  /** Adds cores of `socket` until they provide `maxCpus`, or the job has all its CPUs. */
  #pickFromSocket(socket: number, maxCpus: number): void {
    const { cpusPerCore } = this.#draft.resources;
    if (this.#taskCpus === 0) {
      const neededCores = ceilDivide(Math.min(maxCpus, this.#remainingCpus), cpusPerCore);
      const coreCount = Math.min(this.#availableCores[socket], neededCores);
      this.#addCores(socket, coreCount, coreCount * cpusPerCore);
      return;
    }
    for (let cpuBudget = maxCpus; cpuBudget > 0 && this.#remainingCpus > 0 && this.#availableCores[socket] > 0;) {
      const usedCpus = Math.min(this.#remainingTaskCpus, cpusPerCore);
      this.#remainingTaskCpus = this.#remainingTaskCpus - usedCpus || this.#taskCpus;
      cpuBudget = cpuBudget < cpusPerCore ? 0 : cpuBudget - usedCpus;
      this.#addCores(socket, 1, this.#remainingCpus < cpusPerCore ? cpusPerCore : usedCpus);
    }
  }

  /** Fills each socket in turn with as many whole tasks as it holds. */
  #pickWholeTasks(cpusPerTask: number): void {
    const { kind, cpusPerCore } = this.#draft.resources;
    for (let socket = 0; socket < kind.socketCount; socket++) {
      this.#pickFromSocket(socket, roundDown(this.#availableCores[socket] * cpusPerCore, cpusPerTask));
    }
  }

  /** Under `--ntasks-per-socket`, a job leaves out the lowest sockets for as long as the others have its CPUs. */
  #removeSpareSockets(): void {
    const cores = this.#availableCores;
    const { kind, cpusPerCore } = this.#draft.resources;
    let spareCpus = -this.#remainingCpus;
    for (let socket = 0; socket < kind.socketCount; socket++) spareCpus += cores[socket] * cpusPerCore;
    for (let socket = 0; socket < kind.socketCount; socket++) {
      if (cores[socket] * cpusPerCore > spareCpus) continue;
      spareCpus -= cores[socket] * cpusPerCore;
      cores[socket] = 0;
    }
  }

  /** Adds one core of each socket in turn. */
  #pickCyclic(): void {
    const { kind, cpusPerCore } = this.#draft.resources;
    for (let previousCpus = 0; this.#remainingCpus > 0 && this.#remainingCpus !== previousCpus;) {
      previousCpus = this.#remainingCpus;
      // This many rounds in one step give the same result as one by one.
      const roundCount = Math.max(1, floorDivide(previousCpus, cpusPerCore * kind.socketCount));
      for (let socket = 0; socket < kind.socketCount && this.#remainingCpus > 0; socket++) {
        const coreCount = Math.min(roundCount, this.#availableCores[socket]);
        if (coreCount < roundCount) this.#isExhausted[socket] = 1;
        this.#addCores(socket, coreCount, coreCount * cpusPerCore);
      }
    }
  }

  /** Repeatedly uses the smallest socket that would hold all the job's cores on this node, or else the largest. */
  #pickBlock(): void {
    const cores = this.#availableCores;
    const { resources, cpus } = this.#draft;
    const { kind, cpusPerCore } = resources;
    const neededCores =
      this.#taskCpus > 0
        ? floorDivide(cpus, this.#taskCpus) * ceilDivide(this.#taskCpus, cpusPerCore)
        : ceilDivide(cpus, cpusPerCore);
    // On a node without tasks, Slurm leaves all available cores in the allocation (recording: place-memory-without-tasks).
    for (let socket = 0; cpus === 0 && socket < kind.socketCount; socket++) this.#addCores(socket, cores[socket], 0);
    while (this.#remainingCpus > 0) {
      let best = 0;
      for (let socket = 1; socket < kind.socketCount; socket++) {
        const isSufficient = cores[socket] >= neededCores;
        if (isSufficient ? cores[best] < neededCores || cores[socket] < cores[best] : cores[socket] > cores[best])
          best = socket;
      }
      if (cores[best] === 0) return;
      this.#pickFromSocket(best, this.#remainingCpus + cpusPerCore);
    }
  }

  /** An exhausted socket is charged in full, but Slurm does not allocate its other cores (recording: place-part-of-a-socket). */
  #roundUpToSockets(usage: NodeUsage): void {
    const draft = this.#draft;
    const { kind } = draft.resources;
    draft.coreCount = 0;
    draft.cpus = 0;
    for (let socket = 0; socket < kind.socketCount; socket++) {
      if (draft.coresBySocket[socket] === 0) continue;
      if (!this.#isExhausted[socket]) draft.coresBySocket[socket] = usage.countFreeCoresOnSocket(draft.node, socket);
      draft.coreCount += draft.coresBySocket[socket];
      draft.cpus += kind.coresPerSocket * kind.threadsPerCore;
    }
  }
}

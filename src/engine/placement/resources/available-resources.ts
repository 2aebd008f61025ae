// The resources of one node that are available to one job (Slurm's avail_res).
import { copyCounts } from '../nodes/counts.ts';
import { GpuSet } from '../nodes/gpu-set.ts';
import type { NodeKind } from '../nodes/node-kind.ts';

/** The units of one requested GRES on the node. */
export class AvailableGres {
  /** The free units, limited to those that the node's free memory is enough for. */
  freeCount = 0;
  /** The free units that have no socket affinity. */
  countWithoutAffinity = 0;
  /** The free GPUs that have affinity to each socket. */
  readonly countBySocket: Int32Array;
  /** The maximum that the request and the node's memory and cores allow; 0 if there is none. */
  limit = 0;
  /** For shards and MPS: the units and the tasks that their division among the GPUs allows. */
  sharedUnitLimit = 0;
  sharedTaskLimit = 0;
  /** The units that the node provides once its cores are matched to the GRES. */
  usableCount = 0;
  /**
   * The GPUs of sockets that had too few cores under enforce-binding. Later attempts do not see them
   * (recording: place-binding-strikes-sockets).
   */
  readonly excludedGpus = new GpuSet();

  constructor(socketCount: number) {
    this.countBySocket = new Int32Array(socketCount);
  }

  assign(other: AvailableGres): void {
    this.freeCount = other.freeCount;
    this.countWithoutAffinity = other.countWithoutAffinity;
    this.limit = other.limit;
    this.sharedUnitLimit = other.sharedUnitLimit;
    this.sharedTaskLimit = other.sharedTaskLimit;
    this.usableCount = other.usableCount;
    this.excludedGpus.assign(other.excludedGpus);
    copyCounts(this.countBySocket, other.countBySocket);
  }
}

/** A reused record: `evaluateNode` fills it, and each selection attempt reduces it. */
export class AvailableResources {
  kind: NodeKind;
  /** The CPUs available to the job. Selecting the node reduces them to its share, and Slurm does not restore them. */
  cpus = 0;
  /** `cpus` as `evaluateNode` set them. */
  initialCpus = 0;
  /** `cpus` as of the last computed share, before any reduction for GRES. */
  cpusBeforeGres = 0;
  /** The free CPUs, regardless of the job's options. */
  freeCpus = 0;
  /** The CPUs that each core provides to the job. */
  cpusPerCore = 1;
  /** The cores that provide `cpus`. */
  coreCount = 0;
  readonly coresBySocket: Int32Array;
  /** The free GPUs that the job could use. */
  gpuCount = 0;
  /** Those of them that count towards `rank`: on sockets with a free core, and up to the requested count. */
  rankedGpuCount = 0;
  /** In the order of `SelectionRequest.gres`. */
  readonly gres: AvailableGres[] = [];
  /** Lower is preferred. `rank` orders by `weight`, and then by descending `rankedGpuCount`. */
  weight = 0;
  rank = 0;

  /** The generation of the attempt in which GresMatcher set the fields below; 0 if it has not set them. */
  matchGeneration = 0;
  /** The CPUs by which nodes are compared; 0 if the node is unusable. */
  usableCpus = 0;
  maxTasks = 0;
  /** The CPUs that the job must take because of its GRES on the node. */
  gresCpus = 0;
  /** The cores that remain after matching. The counts by socket may sum to more, until CorePicker evens them out. */
  matchedCoreCount = 0;
  readonly matchedCoresBySocket: Int32Array;

  constructor(kind: NodeKind, socketCount: number) {
    this.kind = kind;
    this.coresBySocket = new Int32Array(socketCount);
    this.matchedCoresBySocket = new Int32Array(socketCount);
  }

  /** Returns `gres[index]`, which it creates if `index` is the next unused one. */
  getGres(index: number): AvailableGres {
    if (index === this.gres.length) this.gres.push(new AvailableGres(this.coresBySocket.length));
    return this.gres[index];
  }

  reduceToShare(cpus: number): void {
    this.cpus = cpus;
    this.cpusBeforeGres = cpus;
  }

  /** Lowers `matchedCoreCount` to `coreCount`, if it is higher, and `usableCpus` with it. */
  limitMatchedCores(coreCount: number, threadsPerCore: number): void {
    if (coreCount >= this.matchedCoreCount) return;
    this.matchedCoreCount = coreCount;
    this.usableCpus = Math.min(this.usableCpus, coreCount * threadsPerCore);
  }

  assign(other: AvailableResources, gresCount: number): void {
    this.kind = other.kind;
    this.cpus = other.cpus;
    this.initialCpus = other.initialCpus;
    this.cpusBeforeGres = other.cpusBeforeGres;
    this.freeCpus = other.freeCpus;
    this.cpusPerCore = other.cpusPerCore;
    this.coreCount = other.coreCount;
    this.gpuCount = other.gpuCount;
    this.rankedGpuCount = other.rankedGpuCount;
    this.weight = other.weight;
    this.rank = other.rank;
    this.matchGeneration = other.matchGeneration;
    this.usableCpus = other.usableCpus;
    this.maxTasks = other.maxTasks;
    this.gresCpus = other.gresCpus;
    this.matchedCoreCount = other.matchedCoreCount;
    copyCounts(this.coresBySocket, other.coresBySocket);
    if (gresCount > 0) copyCounts(this.matchedCoresBySocket, other.matchedCoresBySocket);
    for (let i = 0; i < gresCount; i++) this.getGres(i).assign(other.gres[i]);
  }
}

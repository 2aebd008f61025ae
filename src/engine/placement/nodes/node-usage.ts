// The resources in use on every node (Slurm's node_usage).

import type { NodeIndex } from '../../../model/cluster.ts';
import { countBits, NodeSet } from '../../common/node-set.ts';
import type { Allocation, AllocationOwner, NodeShare } from './allocation.ts';
import { type CoreMasks, countCoresBySocket } from './core-mask.ts';
import { CoreRows, getCoreMask } from './core-rows.ts';
import type { GpuSet } from './gpu-set.ts';
import type { Hardware } from './hardware.ts';
import { findGresModel } from './node-kind.ts';
import {
  BUSY_GPUS_HIGH,
  BUSY_GPUS_LOW,
  computeRowLayout,
  FIRST_SOCKET,
  FREE_CORES,
  FREE_GPUS,
  FREE_MEMORY,
  JOB_COUNT,
  type RowLayout,
  USER_EXCLUSIVE_JOB_COUNT,
  USER_SQUARE_SUM,
  USER_SUM,
} from './node-usage-layout.ts';

export class NodeUsage {
  /** Nodes that run no job. */
  readonly idleNodes: NodeSet;
  /** Nodes that one job holds exclusively. */
  readonly exclusiveNodes: NodeSet;
  readonly nodesWithFreeCore: NodeSet;
  readonly #sets: readonly NodeSet[];
  /** For each word index of a NodeSet: that word of the nodes with at least 1 free GPU, at least 2, and so on. */
  readonly #freeGpuWords: Int32Array;
  readonly #rowLength: number;
  readonly #rows: Int32Array;
  readonly #layout: RowLayout;
  /** 1 for a partition whose cores are tracked, once it has run a job. */
  readonly #hasPartitionRunJob: Uint8Array;
  /** In use, by node and GRES model. A count may be too large for a row. */
  readonly #countedGres: Float64Array;
  /** The shard or MPS units in use, by node and GPU. Empty without shared GRES. */
  readonly #sharedGres: Float64Array;
  /** Whether a GPU with shards in use counts as free, and the shards of an allocated GPU do too. */
  #ignoresGpuSharing = false;
  #isTrialCopy = false;

  /** The number of shares without CPUs. */
  #tasklessShareCount = 0;
  #userExclusiveJobCount = 0;
  #sharingJobCount = 0;
  /**
   * The lowest valid value of each element of `#rows`. It is set only if a node has fewer cores than its jobs hold, as
   * after an update of its hardware; otherwise free cores never go below 0.
   */
  #rowMinimums: Int32Array | undefined;
  /** Undefined until a job shares cores. A shared core counts as allocated once. */
  #coreRows: CoreRows | undefined;
  readonly hardware: Hardware;

  /** Empty, or a copy of `original`. */
  constructor(hardware: Hardware, original?: NodeUsage) {
    this.hardware = hardware;
    const { nodeCount, setup } = hardware;
    this.idleNodes = new NodeSet(nodeCount);
    this.exclusiveNodes = new NodeSet(nodeCount);
    this.nodesWithFreeCore = new NodeSet(nodeCount);
    this.#sets = [this.idleNodes, this.exclusiveNodes, this.nodesWithFreeCore];
    this.#freeGpuWords = new Int32Array(this.idleNodes.words.length * hardware.maxGpuCount);
    this.#layout = original === undefined ? computeRowLayout(hardware) : original.#layout;
    this.#hasPartitionRunJob = new Uint8Array(setup.partitions.length);
    this.#rowLength = this.#layout.rowLength;
    this.#rows = new Int32Array(nodeCount * this.#rowLength);
    this.#countedGres = new Float64Array(hardware.hasCountedGres ? nodeCount * hardware.gresModels.length : 0);
    this.#sharedGres = new Float64Array(hardware.hasSharedGres ? nodeCount * hardware.maxGpuCount : 0);
    if (original === undefined) this.#initializeIdle();
    else this.assign(original);
  }

  clone(): NodeUsage {
    return new NodeUsage(this.hardware, this);
  }

  /** A copy from which a trial releases jobs (recording: shard-trials). */
  cloneForTrial(): NodeUsage {
    const usage = this.clone();
    usage.#isTrialCopy = true;
    usage.#ignoresGpuSharing = this.hardware.behaviours.trialsIgnoreGpuSharing;
    return usage;
  }

  /** Whether a job may fit on `cloneForTrial()`, with no job released, although it does not fit here. */
  get differsInTrials(): boolean {
    return this.hasSharingJobs || (this.hardware.hasSharedGres && this.hardware.behaviours.trialsIgnoreGpuSharing);
  }

  /** A copy for selection only, in which the shared cores outside `busyCores` are free. */
  cloneWithBusyCores(busyCores: CoreMasks): NodeUsage {
    const usage = this.clone();
    usage.#isTrialCopy = this.#isTrialCopy;
    usage.#ignoresGpuSharing = this.#ignoresGpuSharing;
    for (const node of this.#coreRows?.listNodes() ?? []) {
      const [coreRows, freeMask] = [this.#coreRows as CoreRows, ~(busyCores.get(node) ?? 0n)];
      usage.#addFreeCores(node, coreRows.getMask(node) & freeMask, 1);
      for (const partition of new Set(coreRows.listJobPartitions(node)))
        usage.#addPartitionCores(node, partition, coreRows.getMask(node, partition) & freeMask, -1);
      setMembership(usage.nodesWithFreeCore.words, node, usage.countFreeCores(node) > 0);
    }
    return usage;
  }

  /** `other` must have the same `hardware`. */
  assign(other: NodeUsage): void {
    for (let i = 0; i < this.#sets.length; i++) this.#sets[i].assign(other.#sets[i]);
    this.#rows.set(other.#rows);
    this.#rowMinimums = other.#rowMinimums;
    this.#coreRows = other.#coreRows && new CoreRows(this.hardware, other.#coreRows);
    this.#tasklessShareCount = other.#tasklessShareCount;
    this.#userExclusiveJobCount = other.#userExclusiveJobCount;
    this.#sharingJobCount = other.#sharingJobCount;
    if (this.hardware.maxGpuCount > 0) this.#freeGpuWords.set(other.#freeGpuWords);
    if (this.#rowLength > FIRST_SOCKET + this.hardware.maxSocketCount)
      this.#hasPartitionRunJob.set(other.#hasPartitionRunJob);
    if (this.hardware.hasCountedGres) this.#countedGres.set(other.#countedGres);
    if (this.hardware.hasSharedGres) this.#sharedGres.set(other.#sharedGres);
  }

  /** Whether both have the same resources in use. It ignores which partitions have run a job, which is history. */
  equals(other: NodeUsage): boolean {
    return (
      this.#sets.every((nodes, i) => nodes.equals(other.#sets[i])) &&
      areEqual(this.#rows, other.#rows) &&
      areEqual(this.#freeGpuWords, other.#freeGpuWords) &&
      areEqual(this.#countedGres, other.#countedGres) &&
      areEqual(this.#sharedGres, other.#sharedGres) &&
      this.#tasklessShareCount === other.#tasklessShareCount &&
      this.#userExclusiveJobCount === other.#userExclusiveJobCount
    );
  }

  /**
   * The usage of `allocations` on `hardware`, which may have fewer resources than they hold. A change to any partition,
   * or to slurm.conf, makes Slurm forget which partitions have run a job: `resetsPartitions`
   * (recording: place-cap-after-partition-change).
   */
  cloneForHardware(hardware: Hardware, allocations: Iterable<Allocation>, resetsPartitions: boolean): NodeUsage {
    const usage = new NodeUsage(hardware);
    if (!resetsPartitions) usage.#hasPartitionRunJob.set(this.#hasPartitionRunJob);
    let isOvercommitted = false;
    for (const allocation of allocations) if (usage.#update(allocation, 1)) isOvercommitted = true;
    if (isOvercommitted) usage.#rowMinimums = usage.#rows.map((value) => Math.min(value, 0));
    return usage;
  }

  /** Throws if one of its GPUs or cores is already allocated. */
  allocate(allocation: Allocation): void {
    if (this.#update(allocation, 1)) this.#assertCoresInRange(allocation);
  }

  /** Throws if one of its GPUs or cores is not allocated. */
  release(allocation: Allocation): void {
    if (this.#update(allocation, -1)) this.#assertCoresInRange(allocation);
  }

  get coreRows(): CoreRows | undefined {
    return this.#coreRows;
  }

  /**
   * Whether some job has `acceptsSharing`, on a cluster where that can keep other jobs off its nodes. A trial does not see
   * that (recording: oversubscribe-yes).
   */
  get hasSharingJobs(): boolean {
    return this.#sharingJobCount > 0 && !this.#isTrialCopy;
  }

  runsSharingJob(node: NodeIndex): boolean {
    return this.hasSharingJobs && this.#rows[node * this.#rowLength + this.#layout.sharingJobColumn] > 0;
  }

  countJobs(node: NodeIndex): number {
    return this.#rows[node * this.#rowLength + JOB_COUNT];
  }

  hasAllocatedGres(node: NodeIndex): boolean {
    const { gpuModels, gresCounts } = this.hardware.kindByNode[node];
    const countedGres = this.#countedGres.subarray(node * gresCounts.length, (node + 1) * gresCounts.length);
    return this.countFreeGpus(node) < gpuModels.length || countedGres.some((count) => count > 0);
  }

  countFreeCores(node: NodeIndex): number {
    return this.#rows[node * this.#rowLength + FREE_CORES];
  }

  countFreeCoresOnSocket(node: NodeIndex, socket: number): number {
    return this.#rows[node * this.#rowLength + FIRST_SOCKET + socket];
  }

  countFreeCpus(node: NodeIndex): number {
    return this.countFreeCores(node) * this.hardware.kindByNode[node].threadsPerCore;
  }

  getFreeMemoryMiB(node: NodeIndex): number {
    return this.#rows[node * this.#rowLength + FREE_MEMORY];
  }

  /** The GPUs that no job holds whole. */
  countFreeGpus(node: NodeIndex): number {
    return this.#rows[node * this.#rowLength + FREE_GPUS];
  }

  /**
   * The nodes that node selection treats as idle: it ignores a job that has no task on a node, or is suspended (recording:
   * backfill-node-without-tasks).
   */
  getNodesWithoutTasks(): NodeSet {
    if (this.#tasklessShareCount === 0) return this.idleNodes;
    const { nodeCount, kindByNode } = this.hardware;
    const isFree = (node: NodeIndex): boolean =>
      this.countFreeCores(node) === kindByNode[node].coreCount && !this.hasAllocatedGres(node);
    return NodeSet.of(nodeCount, this.nodesWithFreeCore.toArray().filter(isFree));
  }

  listNodesWithFreeGpu(): NodeSet {
    const nodes = new NodeSet(this.hardware.nodeCount);
    for (let i = 0; i < nodes.words.length; i++) nodes.words[i] = this.getFreeGpuWord(i, 1);
    return nodes;
  }

  /** One word of the set of nodes with at least `gpuCount` GPUs that no job holds whole. */
  getFreeGpuWord(wordIndex: number, gpuCount: number): number {
    if (gpuCount === 0) return -1;
    const { maxGpuCount } = this.hardware;
    return gpuCount > maxGpuCount ? 0 : this.#freeGpuWords[wordIndex * maxGpuCount + gpuCount - 1];
  }

  /** Sets `result` to those of `gpus` that no job holds, whole or in part. */
  findFreeGpus(node: NodeIndex, gpus: GpuSet, result: GpuSet): void {
    const row = node * this.#rowLength;
    result.low = gpus.low & ~this.#rows[row + BUSY_GPUS_LOW];
    result.high = gpus.high & ~this.#rows[row + BUSY_GPUS_HIGH];
    if (this.hardware.hasSharedGres && !this.#ignoresGpuSharing)
      for (const gpu of result.toArray()) if (this.countUsedShares(node, gpu) > 0) result.delete(gpu);
  }

  /** The shard or MPS units of `gpu` that are allocated. */
  countUsedShares(node: NodeIndex, gpu: number): number {
    return this.#sharedGres[node * this.hardware.maxGpuCount + gpu];
  }

  /** The shard or MPS units of `gpu` that are free; 0 if a job holds the whole GPU. */
  countFreeShares(node: NodeIndex, gpu: number): number {
    const busyWord = this.#rows[node * this.#rowLength + (gpu < 32 ? BUSY_GPUS_LOW : BUSY_GPUS_HIGH)];
    if ((busyWord & (1 << gpu)) !== 0 && !this.#ignoresGpuSharing) return 0;
    return Math.max(0, this.hardware.kindByNode[node].gpuShares[gpu].count - this.countUsedShares(node, gpu));
  }

  countFreeGres(node: NodeIndex, model: number): number {
    const { kindByNode, gresModels } = this.hardware;
    return Math.max(0, kindByNode[node].gresCounts[model] - this.#countedGres[node * gresModels.length + model]);
  }

  isUserExclusive(node: NodeIndex): boolean {
    return this.#rows[node * this.#rowLength + USER_EXCLUSIVE_JOB_COUNT] > 0;
  }

  get hasUserExclusiveJobs(): boolean {
    return this.#userExclusiveJobCount > 0;
  }

  /** Whether the users of running jobs can affect where a job with this owner may run. */
  dependsOnUsers({ isUserExclusive }: Pick<AllocationOwner, 'isUserExclusive'>): boolean {
    return isUserExclusive || this.hasUserExclusiveJobs;
  }

  /** Whether every job on `node` belongs to `user`. */
  runsOnlyJobsOf(node: NodeIndex, user: number): boolean {
    const rows = this.#rows;
    const row = node * this.#rowLength;
    const sum = Math.imul(rows[row + JOB_COUNT], user);
    return rows[row + USER_SUM] === sum && rows[row + USER_SQUARE_SUM] === Math.imul(sum, user);
  }

  /** This and `countPartitionCores` are valid only for a partition with MaxCPUsPerNode, CR_Socket or an
   * OverSubscribe count. */
  hasPartitionRunJob(partition: number): boolean {
    return this.#hasPartitionRunJob[partition] === 1;
  }

  markPartitionsAsUsed(): void {
    for (const [partition, column] of this.#layout.partitionColumns.entries())
      if (column > 0) this.#hasPartitionRunJob[partition] = 1;
  }

  countPartitionCores(node: NodeIndex, socket: number, partition: number): number {
    return this.#rows[node * this.#rowLength + this.#layout.partitionColumns[partition] + socket];
  }

  #initializeIdle(): void {
    for (const [node, kind] of this.hardware.kindByNode.entries()) {
      const row = node * this.#rowLength;
      this.#rows[row + FREE_CORES] = kind.coreCount;
      this.#rows[row + FREE_MEMORY] = kind.memoryMiB;
      this.#setFreeGpuCount(node, row, kind.gpuModels.length);
      for (let socket = 0; socket < kind.socketCount; socket++) {
        this.#rows[row + FIRST_SOCKET + socket] = kind.coresBySocket[socket];
      }
    }
    for (const kind of this.hardware.kinds) {
      this.idleNodes.addAll(kind.nodes);
      if (kind.coreCount > 0) this.nodesWithFreeCore.addAll(kind.nodes);
    }
  }

  /**
   * Adds or subtracts `allocation`. Returns whether some core count is then outside its node's range. This is
   * backfill's hot path.
   */
  #update(allocation: Allocation, sign: number): boolean {
    if (allocation.acceptsSharing || allocation.coreMasks !== undefined) this.#updateSharing(allocation, sign);
    const { shares } = allocation;
    const rows = this.#rows;
    const rowLength = this.#rowLength;
    const { kindByNode } = this.hardware;
    const idleWords = this.idleNodes.words;
    const freeCoreWords = this.nodesWithFreeCore.words;
    const user = Math.imul(sign, allocation.user);
    const userSquared = Math.imul(user, allocation.user);
    // The bitwise OR of counts that must not be negative.
    let signBits = 0;
    for (let i = 0; i < shares.length; i++) {
      const share = shares[i];
      const { node, coresBySocket } = share;
      const row = Math.imul(node, rowLength);
      const freeCores = rows[row + FREE_CORES] - Math.imul(sign, share.coreCount);
      const jobCount = rows[row + JOB_COUNT] + sign;
      rows[row + FREE_CORES] = freeCores;
      rows[row + JOB_COUNT] = jobCount;
      // MinNodes can give a job more nodes than tasks. On those it is billed for memory, but does not hold it
      // (recording: place-node-without-tasks).
      if (share.cpus > 0) rows[row + FREE_MEMORY] -= Math.imul(sign, share.memoryMiB);
      if (share.coreCount === 0) this.#tasklessShareCount += sign;
      rows[row + USER_SUM] += user;
      rows[row + USER_SQUARE_SUM] += userSquared;
      for (let socket = 0; socket < coresBySocket.length; socket++) {
        const index = row + FIRST_SOCKET + socket;
        rows[index] -= Math.imul(sign, coresBySocket[socket]);
        signBits |= rows[index];
      }
      signBits |= jobCount | (kindByNode[node].coreCount - freeCores);
      setMembership(idleWords, node, jobCount === 0);
      setMembership(freeCoreWords, node, freeCores > 0);
      if ((share.gpusLow | share.gpusHigh) !== 0) this.#updateGpus(share, row, sign);
    }
    const tracksPartitionCores = this.#layout.partitionColumns[allocation.partition] > 0;
    if (allocation.isExclusive || allocation.isUserExclusive || tracksPartitionCores || this.hardware.hasCountedGres) {
      this.#updateOptionalCounters(allocation, sign);
    }
    return signBits < 0;
  }

  #updateSharing(allocation: Allocation, sign: number): void {
    if (allocation.coreMasks !== undefined) this.#updateCoreRows(allocation, sign);
    const column = this.#layout.sharingJobColumn;
    if (column === 0 || !allocation.acceptsSharing) return;
    this.#sharingJobCount += sign;
    for (const { node } of allocation.shares) this.#rows[node * this.#rowLength + column] += sign;
  }

  /** Also offsets the counts of the cores that other jobs hold too, which `#update` then adds or subtracts in full. */
  #updateCoreRows(allocation: Allocation, sign: number): void {
    const coreRows = this.#coreRows ?? new CoreRows(this.hardware);
    const { shares, partition } = allocation;
    if (sign < 0) coreRows.delete(allocation);
    for (const { node } of shares) {
      const coreMask = getCoreMask(allocation, node);
      this.#addFreeCores(node, coreMask & coreRows.getMask(node), sign);
      this.#addPartitionCores(node, partition, coreMask & coreRows.getMask(node, partition), -sign);
    }
    if (sign > 0) coreRows.add(allocation);
    this.#coreRows = coreRows;
  }

  #addFreeCores(node: NodeIndex, mask: bigint, sign: number): void {
    const row = node * this.#rowLength;
    for (const [socket, count] of countCoresBySocket(mask, this.hardware.kindByNode[node]).entries()) {
      this.#rows[row + FIRST_SOCKET + socket] += sign * count;
      this.#rows[row + FREE_CORES] += sign * count;
    }
  }

  #addPartitionCores(node: NodeIndex, partition: number, mask: bigint, sign: number): void {
    const column = this.#layout.partitionColumns[partition];
    if (column === 0) return;
    for (const [socket, count] of countCoresBySocket(mask, this.hardware.kindByNode[node]).entries())
      this.#rows[node * this.#rowLength + column + socket] += sign * count;
  }

  #assertCoresInRange({ shares }: Allocation): void {
    for (const { node, coresBySocket } of shares) {
      const row = node * this.#rowLength;
      if (this.#rows[row + JOB_COUNT] < 0 || this.countFreeCores(node) > this.hardware.kindByNode[node].coreCount)
        throw this.#createError(node, 'released cores that are not allocated');
      for (let index = row + FIRST_SOCKET; index < row + FIRST_SOCKET + coresBySocket.length; index++) {
        if (this.#rows[index] < (this.#rowMinimums?.[index] ?? 0))
          throw this.#createError(node, 'allocated cores that are not free');
      }
    }
  }

  #createError(node: NodeIndex, violation: string): Error {
    return new Error(`internal error: ${violation} on node ${this.hardware.setup.nodes[node].name}`);
  }

  #updateOptionalCounters({ shares, partition, isExclusive, isUserExclusive }: Allocation, sign: number): void {
    const rows = this.#rows;
    const partitionColumn = this.#layout.partitionColumns[partition];
    if (partitionColumn > 0) this.#hasPartitionRunJob[partition] = 1;
    if (isUserExclusive) this.#userExclusiveJobCount += sign;
    for (let i = 0; i < shares.length; i++) {
      const { node, coresBySocket, countedGres: counted } = shares[i];
      const row = node * this.#rowLength;
      for (let socket = 0; partitionColumn > 0 && socket < coresBySocket.length; socket++) {
        rows[row + partitionColumn + socket] += sign * coresBySocket[socket];
      }
      if (isExclusive) setMembership(this.exclusiveNodes.words, node, sign > 0);
      if (isUserExclusive) rows[row + USER_EXCLUSIVE_JOB_COUNT] += sign;
      if (counted.length > 0) this.#updateCountedGres(shares[i], sign);
    }
  }

  /** A job may hold GPUs that its node no longer has, so the free count is recomputed and not adjusted. */
  #updateGpus({ node, gpusLow, gpusHigh }: NodeShare, row: number, sign: number): void {
    const rows = this.#rows;
    const { low, high } = this.hardware.kindByNode[node].gpus;
    const busyLow = rows[row + BUSY_GPUS_LOW] ^ gpusLow;
    const busyHigh = rows[row + BUSY_GPUS_HIGH] ^ gpusHigh;
    if (sign > 0 && ((gpusLow & ~busyLow) | (gpusHigh & ~busyHigh)) !== 0)
      throw this.#createError(node, 'allocated a GPU that is not free');
    if (sign < 0 && ((gpusLow & busyLow) | (gpusHigh & busyHigh)) !== 0)
      throw this.#createError(node, 'released a GPU that is not allocated');
    rows[row + BUSY_GPUS_LOW] = busyLow;
    rows[row + BUSY_GPUS_HIGH] = busyHigh;
    this.#setFreeGpuCount(node, row, countBits(low & ~busyLow) + (high === 0 ? 0 : countBits(high & ~busyHigh)));
  }

  #setFreeGpuCount(node: NodeIndex, row: number, freeCount: number): void {
    const words = this.#freeGpuWords;
    const offset = Math.imul(node >>> 5, this.hardware.maxGpuCount);
    const previousCount = this.#rows[row + FREE_GPUS];
    const end = offset + Math.max(previousCount, freeCount);
    for (let i = offset + Math.min(previousCount, freeCount); i < end; i++) words[i] ^= 1 << node;
    this.#rows[row + FREE_GPUS] = freeCount;
  }

  #updateCountedGres({ node, countedGres: counted }: NodeShare, sign: number): void {
    const { gresModels, maxGpuCount } = this.hardware;
    for (const { model, count, gpu } of counted) {
      if (gpu !== undefined && gpu < maxGpuCount) this.#sharedGres[node * maxGpuCount + gpu] += sign * count;
      // The share may be older than `hardware`, whose model indices differ.
      const index = findGresModel(gresModels, model);
      if (index >= 0) this.#countedGres[node * gresModels.length + index] += sign * count;
    }
  }
}

function areEqual(a: Int32Array | Float64Array, b: Int32Array | Float64Array): boolean {
  return a.length === b.length && a.every((value, i) => value === b[i]);
}

/** Adds or deletes `node` without a branch that the processor could mispredict. */
function setMembership(words: Int32Array, node: NodeIndex, isMember: boolean): void {
  words[node >>> 5] = (words[node >>> 5] & ~(1 << node)) | (Number(isMember) << node);
}

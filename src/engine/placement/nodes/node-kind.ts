// A class of identically configured nodes. Values that depend only on the configuration are computed once per kind.

import type { GresCount, Node } from '../../../model/cluster.ts';
import type { ReleaseBehaviours } from '../../../model/release.ts';
import { hasDistinctGpus, listEffectiveGpuShares } from '../../../model/shared-gres.ts';
import { countCpusInCore, countSpecializedCoresBySocket } from '../../../model/specialized-cores.ts';
import { NodeSet } from '../../common/node-set.ts';
import { GpuSet } from './gpu-set.ts';

/** A GRES and its type, such as `gpu:a100`, numbered across the cluster. */
export interface GresModel {
  readonly name: string;
  readonly type?: string;
  /** The tracked TRES that it counts as. */
  readonly tresIndices: readonly number[];
  /** gres.conf's `Flags=explicit`: a whole-node job gets only as many as it requests. */
  readonly isExplicit: boolean;
}

export const GPU = 'gpu';

export function matchesGres(model: GresModel, { name, type }: Omit<GresCount, 'count'>): boolean {
  return model.name === name && (type === undefined || type === model.type);
}

/** The index of the model with exactly this name and type; -1 if there is none. */
export function findGresModel(models: readonly GresModel[], { name, type }: Omit<GresCount, 'count'>): number {
  return models.findIndex((model) => model.name === name && model.type === type);
}

/** The first socket that a GPU's `cores` belong to; undefined if they belong to none, or span all. */
function findGpuSocket(cores: readonly number[], node: Node): number | undefined {
  const sockets = new Set(cores.map((core) => Math.floor(core / node.CoresPerSocket)));
  return sockets.size === 0 || sockets.size === node.Sockets ? undefined : Math.min(...sockets);
}

/** A node's CPUs, or more if `--ntasks-per-core` tasks on each core would have more: Slurm credits the node with those. */
export function countTaskSlotCpus({ node }: NodeKind, tasksPerCore: number, cpusPerTask: number): number {
  return Math.max(node.CPUs, node.Sockets * node.CoresPerSocket * tasksPerCore * cpusPerTask);
}

export class NodeKind {
  readonly nodes: NodeSet;
  readonly socketCount: number;
  readonly coresPerSocket: number;
  /** 1 if the node's CPUs count cores and not threads. */
  readonly threadsPerCore: number;
  /** These four exclude what CoreSpecCount, CpuSpecList and MemSpecLimit reserve. */
  readonly coresBySocket: readonly number[];
  readonly coreCount: number;
  readonly cpuCount: number;
  readonly memoryMiB: number;
  /** The configured count of each GRES model. */
  readonly gresCounts: number[];
  /** The GRES model of each GPU. */
  readonly gpuModels: number[] = [];
  readonly gpus = new GpuSet();
  /** The shard or MPS units of each GPU, and their GRES model (-1 if it has none). Empty without shared GRES. */
  readonly gpuShares: readonly { readonly model: number; readonly count: number }[];
  /** The GPUs with affinity to each socket. */
  readonly gpusBySocket: readonly GpuSet[];
  readonly gpusWithoutAffinity = new GpuSet();
  readonly hasGpuAffinity: boolean;
  /**
   * Slurm distinguishes GPUs only if they have a type, cores or shards. It only counts any others, and ignores their links
   * (recording: place-untyped-gpus).
   */
  readonly hasGpuTopology: boolean;
  readonly gpuLinks: Node['GpuLinks'];
  readonly index: number;
  /** The first node of the kind. */
  readonly node: Node;

  constructor(
    index: number,
    node: Node,
    nodeCount: number,
    models: readonly GresModel[],
    behaviours: ReleaseBehaviours,
    specializesFirstCores: boolean,
  ) {
    this.index = index;
    this.node = node;
    this.nodes = new NodeSet(nodeCount);
    this.socketCount = node.Sockets;
    this.coresPerSocket = node.CoresPerSocket;
    this.threadsPerCore = countCpusInCore(node);
    this.coresBySocket = countSpecializedCoresBySocket(node, specializesFirstCores).map((count) =>
      Math.max(0, node.CoresPerSocket - count),
    );
    this.coreCount = this.coresBySocket.reduce((sum, cores) => sum + cores);
    this.cpuCount = this.coreCount * this.threadsPerCore;
    this.memoryMiB = node.RealMemory - node.MemSpecLimit;
    this.gresCounts = models.map(() => 0);
    for (const { name, type, count } of node.Gres) {
      if (name === GPU && node.invalidReason !== undefined && !behaviours.invalidNodeKeepsGpus) continue;
      const model = findGresModel(models, { name, type });
      this.gresCounts[model] += count;
      if (name === GPU) for (let i = 0; i < count; i++) this.gpuModels.push(model);
    }
    this.gpuShares = listEffectiveGpuShares(node)
      .slice(0, this.gpuModels.length)
      .map(({ entry, count }) => ({ model: entry === undefined ? -1 : findGresModel(models, entry), count }));
    this.gpusBySocket = this.coresBySocket.map(() => new GpuSet());
    for (const gpu of this.gpuModels.keys()) {
      const socket = findGpuSocket(node.GpuCores?.[gpu] ?? [], node);
      this.gpus.add(gpu);
      (socket === undefined ? this.gpusWithoutAffinity : this.gpusBySocket[socket]).add(gpu);
    }
    this.hasGpuAffinity = this.gpusWithoutAffinity.count() < this.gpuModels.length;
    this.hasGpuTopology = this.gpuShares.length > 0 || hasDistinctGpus(node);
    this.gpuLinks = this.hasGpuTopology ? node.GpuLinks : undefined;
  }
}

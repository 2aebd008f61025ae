// The resources that a running job holds.

import type { NodeAllocation } from '../../../model/outcome.ts';
import { CPU, MEM, NODE } from '../../../model/tres.ts';
import type { CoreMasks } from './core-mask.ts';
import type { Hardware } from './hardware.ts';
import type { GresModel, NodeKind } from './node-kind.ts';
import { createSparseNodeSet, type SparseNodeSet } from './sparse-node-set.ts';

/** Units of a GRES other than whole GPUs. */
export interface CountedGres {
  readonly model: GresModel;
  readonly count: number;
  /** For shards and MPS, the GPU that they are part of. */
  readonly gpu?: number;
}

/** A job's resources on one node. Core indices within a socket matter only if jobs share cores. */
export interface NodeShare extends NodeAllocation {
  readonly coreCount: number;
  readonly coresBySocket: readonly number[];
  /** Shards and MPS come first. */
  readonly countedGres: readonly CountedGres[];
  /** `gpus` as the two words of a GpuSet. */
  readonly gpusLow: number;
  readonly gpusHigh: number;
}

/** The job's partition and user, and which other jobs it excludes from its nodes. */
export interface AllocationOwner {
  readonly partition: number;
  readonly user: number;
  readonly isExclusive: boolean;
  readonly isUserExclusive: boolean;
  /** The cores themselves, for a job that may share them. */
  readonly coreMasks?: CoreMasks;
  /** Whether OverSubscribe lets other jobs have its cores. */
  readonly isOversubscribable?: boolean;
  /** The job `isOversubscribable`, or has requested `--oversubscribe` where that has no other effect. */
  readonly acceptsSharing?: boolean;
}

export interface Allocation extends AllocationOwner {
  /** In node order. */
  readonly shares: readonly NodeShare[];
  readonly nodes: SparseNodeSet;
  /** The maximum of `cores` over `shares`. */
  readonly maxCoresPerNode: number;
  /** By TRES index. Billing and licences are left at 0. */
  readonly tres: number[];
}

export const NO_COUNTED_GRES: readonly CountedGres[] = [];

/** Converts the shard or MPS units on each GPU of `kind`. Units that a GPU does not have are omitted. */
export function listSharedGres(gpuShares: readonly number[], kind: NodeKind, { gresModels }: Hardware): CountedGres[] {
  return gpuShares.flatMap((count, gpu) =>
    count > 0 && kind.gpuShares[gpu]?.count > 0 ? { model: gresModels[kind.gpuShares[gpu].model], count, gpu } : [],
  );
}

/** The value of `NodeAllocation.gpuFractions`. */
export function computeGpuFractions(
  countedGres: readonly CountedGres[],
  { gpuShares }: NodeKind,
): number[] | undefined {
  if (countedGres[0]?.gpu === undefined) return undefined;
  return gpuShares.map(({ count }, index) => (countedGres.find(({ gpu }) => gpu === index)?.count ?? 0) / (count || 1));
}

function addGresTres(
  tres: number[],
  { node, gpus, countedGres }: NodeShare,
  { kindByNode, gresModels }: Hardware,
): void {
  const { gpuModels } = kindByNode[node];
  for (const gpu of gpus) for (const index of gresModels[gpuModels[gpu]].tresIndices) tres[index]++;
  for (const { model, count } of countedGres) for (const index of model.tresIndices) tres[index] += count;
}

export function createAllocation(shares: readonly NodeShare[], owner: AllocationOwner, hardware: Hardware): Allocation {
  const tres = hardware.tres.createZeros();
  let maxCoresPerNode = 0;
  for (let i = 0; i < shares.length; i++) {
    const share = shares[i];
    tres[CPU] += share.cpus;
    tres[MEM] += share.memoryMiB;
    maxCoresPerNode = Math.max(maxCoresPerNode, share.coreCount);
    if (share.gpus.length + share.countedGres.length > 0) addGresTres(tres, share, hardware);
  }
  tres[NODE] = shares.length;
  const {
    partition,
    user,
    isExclusive,
    isUserExclusive,
    coreMasks,
    isOversubscribable = false,
    acceptsSharing = false,
  } = owner;
  return {
    shares,
    nodes: createSparseNodeSet(shares),
    maxCoresPerNode,
    tres,
    partition,
    user,
    isExclusive,
    isUserExclusive,
    coreMasks,
    isOversubscribable,
    acceptsSharing,
  };
}

/** `allocation` with only its memory and GRES. It keeps no job off its nodes. */
export function omitCores(allocation: Allocation): Allocation {
  const shares = allocation.shares.map((share) => ({
    ...share,
    coreCount: 0,
    coresBySocket: share.coresBySocket.map(() => 0),
  }));
  return { ...allocation, shares, isExclusive: false, coreMasks: new Map(), isOversubscribable: true };
}

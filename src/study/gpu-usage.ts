// GPU capacity and usage in whole GPUs: a MIG slice, a shard and an MPS unit count as their fraction of one.

import type { GresCount, Node } from '../model/cluster.ts';
import { getGpuFraction } from '../model/gres-names.ts';
import type { NodeAllocation, Run } from '../model/outcome.ts';
import { countGpus } from '../model/quantities.ts';
import { listGpuTypes } from '../model/shared-gres.ts';

const weightCache = new WeakMap<readonly GresCount[], readonly number[]>();

function computeGpuWeights(gres: readonly GresCount[]): number[] {
  return listGpuTypes(gres).map((type) => getGpuFraction(type));
}

/** By GPU index. */
function getGpuWeights({ Gres }: Node): readonly number[] {
  return weightCache.getOrInsertComputed(Gres, computeGpuWeights);
}

/** The GPUs of `node` from index `firstGpu` to before `endGpu`. One that an event has added counts as whole. */
export function sumGpuRange(node: Node, firstGpu: number, endGpu: number): number {
  const weights = getGpuWeights(node);
  let sum = 0;
  for (let gpu = firstGpu; gpu < endGpu; gpu++) sum += weights[gpu] ?? 1;
  return sum;
}

/** `gpuCounts` replaces the GPU count of each node. */
export function computeGpuCapacity(nodes: readonly Node[], gpuCounts?: readonly number[]): number {
  return nodes.reduce((sum, node, index) => sum + sumGpuRange(node, 0, gpuCounts?.[index] ?? countGpus(node.Gres)), 0);
}

/** Counts only the GPUs from index `firstGpu` up. */
export function computeShareGpuUsage(
  { node, gpus, gpuFractions }: NodeAllocation,
  nodes: readonly Node[],
  firstGpu = 0,
): number {
  if (gpus.length === 0 && gpuFractions === undefined) return 0;
  const weights = getGpuWeights(nodes[node]);
  let usage = 0;
  for (const gpu of gpus) if (gpu >= firstGpu) usage += weights[gpu] ?? 1;
  for (let gpu = firstGpu; gpuFractions !== undefined && gpu < gpuFractions.length; gpu++)
    usage += gpuFractions[gpu] * (weights[gpu] ?? 1);
  return usage;
}

export function computeRunGpuUsage({ shares }: Run, nodes: readonly Node[]): number {
  let usage = 0;
  for (const share of shares) usage += computeShareGpuUsage(share, nodes);
  return usage;
}

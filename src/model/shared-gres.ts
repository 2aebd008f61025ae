// Shards and MPS: GRES whose units are fractions of a node's GPUs.
import type { GresCount, Node } from './cluster.ts';

export function isSharedGres({ name }: { readonly name: string }): boolean {
  return name === 'mps' || name === 'shard';
}

/** The type of each GPU, in index order. */
export function listGpuTypes(gres: readonly GresCount[]): (string | undefined)[] {
  return gres.flatMap(({ name, type, count }) => (name === 'gpu' ? Array.from({ length: count }, () => type) : []));
}

/** The shard or MPS units of one GPU, and the entry of its node's `Gres` that they belong to. */
export interface GpuShare {
  readonly entry: GresCount | undefined;
  readonly count: number;
}

/**
 * One element per GPU, or none if the node has no shared GRES. Without `GpuShares`, an entry is divided evenly among
 * the GPUs of its type, and the last GPUs get the remainder (recording: shard-basics).
 */
export function listGpuShares({ Gres, GpuShares }: Pick<Node, 'Gres' | 'GpuShares'>): GpuShare[] {
  const entries = Gres.filter(isSharedGres);
  if (entries.length === 0) return [];
  const entryByGpu = listGpuTypes(Gres).map((gpuType) =>
    entries.find(({ type }) => type === undefined || type === gpuType),
  );
  return entryByGpu.map((entry, gpu) => {
    if (entry === undefined) return { entry, count: 0 };
    const gpus = [...entryByGpu.keys()].filter((other) => entryByGpu[other] === entry);
    return { entry, count: GpuShares?.[gpu] ?? Math.floor((entry.count + gpus.indexOf(gpu)) / gpus.length) };
  });
}

/** Whether slurmctld tells the node's GPUs apart by themselves: they have a type or cores. */
export function hasDistinctGpus({ Gres, GpuCores = [] }: Node): boolean {
  return listGpuTypes(Gres).some((type) => type !== undefined) || GpuCores.some((cores) => cores.length > 0);
}

/** slurmctld ignores `GpuShares` without `hasDistinctGpus` (recording: shard-basics). */
export function listEffectiveGpuShares(node: Node): GpuShare[] {
  return listGpuShares(node.GpuShares === undefined || hasDistinctGpus(node) ? node : { Gres: node.Gres });
}

/** The first shared GRES of the node whose count differs from the sum over its GPUs, with that sum. */
export function findUnmatchedSharedGres(
  node: Pick<Node, 'Gres' | 'GpuShares'>,
): { entry: GresCount; gpuTotal: number } | undefined {
  const shares = listGpuShares(node);
  return node.Gres.filter(isSharedGres)
    .map((entry) => ({
      entry,
      gpuTotal: shares.reduce((sum, share) => sum + (share.entry === entry ? share.count : 0), 0),
    }))
    .find(({ entry, gpuTotal }) => entry.count !== gpuTotal);
}

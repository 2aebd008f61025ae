// The allocation of a job that was already running when a snapshot was taken.

import type { GresCount } from '../../../model/cluster.ts';
import { isSharedGres } from '../../../model/shared-gres.ts';
import type { SnapshotAllocation } from '../../../model/snapshot.ts';
import {
  type Allocation,
  type AllocationOwner,
  type CountedGres,
  computeGpuFractions,
  createAllocation,
  listSharedGres,
  type NodeShare,
} from './allocation.ts';
import { countCoresBySocket, selectLowestCores } from './core-mask.ts';
import { GpuSet } from './gpu-set.ts';
import { GPU, matchesGres } from './node-kind.ts';
import type { NodeUsage } from './node-usage.ts';

/** The cores of a job that shares them. Of those that no such job holds yet, it gets only as many as are free. */
function restoreCoreMask({ node, threads }: SnapshotAllocation, usage: NodeUsage): bigint {
  const kind = usage.hardware.kindByNode[node];
  const usedMask = usage.coreRows?.getMask(node) ?? 0n;
  const ownMask = threads.reduce(
    (mask, thread) => mask | (1n << BigInt(Math.floor(thread / kind.node.ThreadsPerCore))),
    0n,
  );
  const newCounts = countCoresBySocket(ownMask & ~usedMask, kind).map((count, socket) =>
    Math.min(count, usage.countFreeCoresOnSocket(node, socket)),
  );
  return (ownMask & usedMask) | selectLowestCores(newCounts, usedMask | ~ownMask, kind);
}

/** Without OverSubscribe, a core that several jobs hold counts for the first one restored. */
function restoreCores({ node, threads }: SnapshotAllocation, usage: NodeUsage): number[] {
  const kind = usage.hardware.kindByNode[node];
  const { ThreadsPerCore, CoresPerSocket } = kind.node;
  const coresBySocket = kind.coresBySocket.map(() => 0);
  for (const core of new Set(threads.map((thread) => Math.floor(thread / ThreadsPerCore)))) {
    coresBySocket[Math.min(coresBySocket.length - 1, Math.floor(core / CoresPerSocket))]++;
  }
  return coresBySocket.map((cores, socket) => Math.min(cores, usage.countFreeCoresOnSocket(node, socket)));
}

function restoreCountedGres(node: number, gres: readonly GresCount[], usage: NodeUsage): CountedGres[] {
  return gres.flatMap((requested) => {
    const model = usage.hardware.gresModels.find(
      (candidate, index) =>
        candidate.name !== GPU &&
        !isSharedGres(candidate) &&
        matchesGres(candidate, requested) &&
        usage.countFreeGres(node, index) > 0,
    );
    return model === undefined ? [] : [{ model, count: requested.count }];
  });
}

/** Where a snapshot does not list a job's shards or MPS, they are assumed to fill the first GPUs that have room. */
function inferGpuShares({ node, gpus }: SnapshotAllocation, gres: readonly GresCount[], usage: NodeUsage): number[] {
  let remaining = gpus.length > 0 ? 0 : (gres.find(isSharedGres)?.count ?? 0);
  const freeCounts = usage.hardware.kindByNode[node].gpuShares.map((_, gpu) => usage.countFreeShares(node, gpu));
  const sufficientGpu = freeCounts.findIndex((count) => count >= remaining);
  return freeCounts.map((freeCount, gpu) => {
    const count = gpu < sufficientGpu ? 0 : Math.min(freeCount, remaining);
    remaining -= count;
    return count;
  });
}

/**
 * `gres` is the job's request per node. `usage` holds the jobs restored so far, and is not changed. A GPU that one of
 * those jobs holds, or that the node no longer has, is omitted.
 */
export function restoreAllocation(
  snapshotShares: readonly SnapshotAllocation[],
  gres: readonly GresCount[],
  owner: AllocationOwner,
  usage: NodeUsage,
  sharesCores = false,
): Allocation {
  const coreMasks = sharesCores
    ? new Map(snapshotShares.map((share) => [share.node, restoreCoreMask(share, usage)]))
    : undefined;
  const freeGpus = new GpuSet();
  const shares = snapshotShares.map((share): NodeShare => {
    const { node, memoryMiB } = share;
    usage.findFreeGpus(node, usage.hardware.kindByNode[node].gpus, freeGpus);
    const gpus = new GpuSet();
    for (const gpu of share.gpus) if (gpu < usage.hardware.maxGpuCount && freeGpus.has(gpu)) gpus.add(gpu);
    const kind = usage.hardware.kindByNode[node];
    const coreMask = coreMasks?.get(node);
    const coresBySocket = coreMask === undefined ? restoreCores(share, usage) : countCoresBySocket(coreMask, kind);
    const cores = coresBySocket.reduce((sum, count) => sum + count);
    const cpus = cores * kind.threadsPerCore;
    const sharedGres = listSharedGres(share.gpuShares ?? inferGpuShares(share, gres, usage), kind, usage.hardware);
    const countedGres = [...sharedGres, ...restoreCountedGres(node, gres, usage)];
    const { low: gpusLow, high: gpusHigh } = gpus;
    return {
      node,
      cpus,
      memoryMiB,
      gpus: gpus.toArray(),
      coreCount: cores,
      coresBySocket,
      countedGres,
      gpuFractions: computeGpuFractions(countedGres, kind),
      gpusLow,
      gpusHigh,
    };
  });
  return createAllocation(shares, { ...owner, coreMasks }, usage.hardware);
}

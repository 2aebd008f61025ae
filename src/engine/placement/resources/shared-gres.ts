// The shards or MPS units that one node has available for a job (recording: shard-basics).
//
// A GPU is allocated either whole or in shares. By default, all of a job's shares on a node come from one GPU.
import type { NodeIndex } from '../../../model/cluster.ts';
import { floorDivide, NO_LIMIT } from '../nodes/counts.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { JobGres } from '../request/job-gres.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import type { AvailableGres, AvailableResources } from './available-resources.ts';

/** By GPU index, the free units that the job may take. Under `one_sharing`, a GPU in use excludes the unused ones. */
export function listAvailableShares({ name, gpusByKind }: JobGres, usage: NodeUsage, node: NodeIndex): number[] {
  const { kindByNode, setup } = usage.hardware;
  const { gpuShares, index } = kindByNode[node];
  const isInUse = (gpu: number): boolean => usage.countUsedShares(node, gpu) > 0;
  const requiresUsedGpu = setup.config.OneSharingGres.includes(name) && gpuShares.keys().some(isInUse);
  return gpuShares.map((_, gpu) =>
    gpusByKind[index].has(gpu) && (!requiresUsedGpu || isInUse(gpu)) ? usage.countFreeShares(node, gpu) : 0,
  );
}

/**
 * Sets the free counts and the limits of `gres`. Test-only mode does not apply the limit of one GPU, so Slurm accepts a
 * job that needs more than any GPU has.
 */
export function evaluateSharedGres(
  { kind, coresBySocket }: AvailableResources,
  gres: AvailableGres,
  jobGres: JobGres,
  request: SelectionRequest,
  shares: readonly number[],
  isTestOnly: boolean,
): void {
  const { sharesMultipleGpus } = request.rules;
  const sumShares = (gpus: readonly number[]): number => gpus.reduce((sum, gpu) => sum + (shares[gpu] ?? 0), 0);
  gres.countWithoutAffinity = sumShares(kind.gpusWithoutAffinity.toArray());
  gres.freeCount = gres.countWithoutAffinity;
  for (const [socket, gpus] of kind.gpusBySocket.entries()) {
    const isReachable = !request.enforcesBinding || coresBySocket[socket] > 0;
    gres.countBySocket[socket] = isReachable ? sumShares(gpus.toArray()) : 0;
    gres.freeCount += gres.countBySocket[socket];
  }
  gres.sharedUnitLimit = sharesMultipleGpus || isTestOnly ? NO_LIMIT : Math.max(0, ...shares);
  const taskCounts = shares.map((count) => (jobGres.perTask > 0 ? floorDivide(count, jobGres.perTask) : NO_LIMIT));
  gres.sharedTaskLimit = sharesMultipleGpus ? taskCounts.reduce((a, b) => a + b, 0) : Math.max(0, ...taskCounts);
}

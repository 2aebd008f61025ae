// Which GPUs provide a job's shards or MPS units on one node (recordings: shard-basics, shard-select-parameters).
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { JobGres } from '../request/job-gres.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { listAvailableShares } from '../resources/shared-gres.ts';
import { countTasksOnSockets } from './gpu-tiers.ts';
import type { ShareDraft } from './share-draft.ts';

/** The GPUs on the job's sockets, then those without affinity, then the rest unless the binding is enforced. */
function listGpusByPreference(draft: ShareDraft, request: SelectionRequest, usage: NodeUsage): number[] {
  const { gpusBySocket, gpusWithoutAffinity, gpuShares } = draft.resources.kind;
  const isLocal = (socket: number): boolean => draft.coresBySocket[socket] > 0;
  const getLoad = (gpu: number): number => usage.countUsedShares(draft.node, gpu) / (gpuShares[gpu].count || 1);
  return [
    ...gpusBySocket.filter((_, socket) => isLocal(socket)),
    gpusWithoutAffinity,
    ...gpusBySocket.filter((_, socket) => !isLocal(socket) && !request.enforcesBinding),
  ].flatMap((gpus) =>
    request.rules.usesLeastLoadedGpus ? gpus.toArray().toSorted((a, b) => getLoad(a) - getLoad(b)) : gpus.toArray(),
  );
}

/** The amounts that must each come from one GPU. */
function listRequiredCounts(draft: ShareDraft, { perNode, perTask }: JobGres, request: SelectionRequest): number[] {
  if (perNode > 0) return [perNode];
  const taskCount = Math.min(countTasksOnSockets(draft, request), request.details.tasksPerNode || draft.taskCount);
  return request.rules.sharesMultipleGpus ? Array<number>(taskCount).fill(perTask) : [taskCount * perTask];
}

/** Adds the units of `jobGres` to `draft`. Returns false if its GPUs cannot provide them. */
export function assignSharedGres(
  draft: ShareDraft,
  jobGres: JobGres,
  request: SelectionRequest,
  usage: NodeUsage,
): boolean {
  const available = listAvailableShares(jobGres, usage, draft.node);
  const gpus = listGpusByPreference(draft, request, usage);
  const maySplit = request.rules.sharesMultipleGpus && jobGres.perNode > 0;
  for (const requiredCount of listRequiredCounts(draft, jobGres, request)) {
    const sufficientGpu = gpus.find((gpu) => available[gpu] >= requiredCount);
    let remaining = requiredCount;
    for (const gpu of sufficientGpu === undefined ? (maySplit ? gpus : []) : [sufficientGpu]) {
      const count = Math.min(remaining, available[gpu]);
      draft.gpuShares[gpu] = (draft.gpuShares[gpu] ?? 0) + count;
      available[gpu] -= count;
      remaining -= count;
    }
    if (remaining > 0) return false;
  }
  return true;
}

/** A whole-node job that requests a shared GRES gets all of its units, and no whole GPU. */
export function assignAllSharedGres(draft: ShareDraft): void {
  for (const [gpu, { count }] of draft.resources.kind.gpuShares.entries()) draft.gpuShares[gpu] = count;
}

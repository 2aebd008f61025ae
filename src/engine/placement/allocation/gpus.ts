// Which GPUs a job gets on each of its nodes.
//
// The form of the request determines a count for each node and a list of tiers (gpu-tiers.ts). Within a tier the job
// takes the lowest free indices or, on a node with `Links=`, follows gpu-links.ts.

import { floorDivide, NO_LIMIT } from '../nodes/counts.ts';
import { GpuSet } from '../nodes/gpu-set.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { JobGres } from '../request/job-gres.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { getThreadsInUse } from '../request/threads.ts';
import { type GpuLinks, LinkOrder, selectBestLinkedGpus } from './gpu-links.ts';
import {
  countTasksOnSockets,
  createTier,
  type GpuTier,
  listLocalTiers,
  listPerNodeTiers,
  listPerTaskTiers,
  listRemoteTiers,
  listSocketTiers,
} from './gpu-tiers.ts';
import type { DraftList, ShareDraft } from './share-draft.ts';
import { assignSharedGres } from './shared-gres.ts';

/** The GPUs of one requested type on one node that no job has, including the job of `draft`. */
function findAvailableGpus(draft: ShareDraft, jobGres: JobGres, usage: NodeUsage): GpuSet {
  const gpus = new GpuSet();
  usage.findFreeGpus(draft.node, jobGres.gpusByKind[draft.resources.kind.index], gpus);
  return gpus.deleteAll(draft.gpus);
}

function findCandidateGpus(available: GpuSet, { pool }: GpuTier, taken: GpuSet): GpuSet {
  return available.clone().intersectWith(pool).deleteAll(taken);
}

/** Returns the up to `count` GPUs of `available` that `tiers` provide, in ascending order within a tier. */
function takeLowestGpus(available: GpuSet, tiers: readonly GpuTier[], count: number): GpuSet {
  const taken = new GpuSet();
  for (let i = 0, remaining = count; i < tiers.length && remaining > 0; i++) {
    taken.addLowest(findCandidateGpus(available, tiers[i], taken), Math.min(tiers[i].quota, remaining));
    remaining = count - taken.count();
  }
  return taken;
}

/** The same in LinkOrder. After the first GPU of a tier, Slurm skips the GPU that is first on the whole node. */
function takeGpusByLinks(
  available: GpuSet,
  tiers: readonly GpuTier[],
  count: number,
  order: LinkOrder,
  nodeGpus: GpuSet,
): GpuSet {
  const taken = new GpuSet();
  for (let i = 0, remaining = count; i < tiers.length && remaining > 0; i++) {
    for (let tierCount = 0; tierCount < tiers[i].quota && remaining > 0; tierCount++) {
      const skippedGpu = tierCount === 0 || order.prefersLinks ? -1 : order.findFirst(nodeGpus);
      const gpu = order.findFirst(findCandidateGpus(available, tiers[i], taken), skippedGpu);
      if (gpu < 0) break;
      taken.add(gpu);
      if (--remaining > 0) order.recordPick([gpu]);
    }
  }
  return taken;
}

function createLinkOrder(links: GpuLinks, draft: ShareDraft, jobGres: JobGres, usage: NodeUsage): LinkOrder {
  const { kind } = draft.resources;
  const freeGpus = new GpuSet();
  usage.findFreeGpus(draft.node, kind.gpus, freeGpus);
  const heldGpus = draft.gpus.clone().intersectWith(jobGres.gpusByKind[kind.index]);
  return new LinkOrder(
    links,
    kind.gpuModels.length,
    freeGpus,
    heldGpus.toArray(),
    usage.hardware.behaviours.prefersLinkedGpus,
  );
}

/** Adds up to `count` GPUs from `tiers` to `draft`, and returns their number. */
function addGpus(
  draft: ShareDraft,
  jobGres: JobGres,
  usage: NodeUsage,
  tiers: readonly GpuTier[],
  count: number,
): number {
  const { gpuLinks, gpus } = draft.resources.kind;
  const available = findAvailableGpus(draft, jobGres, usage);
  const taken = gpuLinks
    ? takeGpusByLinks(available, tiers, count, createLinkOrder(gpuLinks, draft, jobGres, usage), gpus)
    : takeLowestGpus(available, tiers, count);
  draft.gpus.addAll(taken);
  return taken.count();
}

/** `--gres`, `--gpus-per-node` or `--gpus-per-task`. Returns whether Slurm accepts the result. */
function assignGpusByNode(
  { drafts, count }: DraftList,
  jobGres: JobGres,
  request: SelectionRequest,
  usage: NodeUsage,
): boolean {
  const { perNode, perTask } = jobGres;
  let assignedCount = 0;
  // The GPUs of tasks that enforce-binding leaves unassigned (recording: place-bound-tasks-by-socket).
  let missingCount = 0;
  for (let i = 0; i < count; i++) {
    const draft = drafts[i];
    if (perNode > 0) {
      assignedCount += addGpus(draft, jobGres, usage, listPerNodeTiers(draft, request, perNode), perNode);
      continue;
    }
    const taskCount = Math.min(countTasksOnSockets(draft, request), request.details.tasksPerNode || draft.taskCount);
    const tiers = listPerTaskTiers(draft, request, taskCount, perTask);
    const addedCount = addGpus(draft, jobGres, usage, tiers, taskCount * perTask);
    assignedCount += addedCount;
    if (request.enforcesBinding && draft.resources.kind.hasGpuAffinity)
      missingCount += taskCount * perTask - addedCount;
  }
  if (missingCount > 0 && request.hardware.behaviours.boundTasksRequireLocalGpus) return false;
  return assignedCount + missingCount >= jobGres.total;
}

/**
 * The GPUs that one node provides towards `--gpus`: at most `share`. A node without GPU topology provides its lowest
 * (recording: place-untyped-gpus). Any other provides local GPUs, no more than selection counted or its cores have the
 * CPUs for, but at least one, which may be remote.
 */
function selectGpusOfTotal(
  draft: ShareDraft,
  request: SelectionRequest,
  gresIndex: number,
  share: number,
  usage: NodeUsage,
): GpuSet {
  const jobGres = request.gres[gresIndex];
  const { kind, gres } = draft.resources;
  const available = findAvailableGpus(draft, jobGres, usage);
  if (!kind.hasGpuTopology) return takeLowestGpus(available, [createTier(kind.gpus)], share);
  const cpusPerGpu = jobGres.requestedCpusPerGpu || jobGres.tasksPerGpu * request.cpusPerTask;
  const cpuLimit =
    cpusPerGpu > 0 ? floorDivide(draft.coreCount * getThreadsInUse(request, kind), cpusPerGpu) : NO_LIMIT;
  const count = Math.max(1, Math.min(share, gres[gresIndex].usableCount, cpuLimit));
  const links = count > 1 ? kind.gpuLinks : undefined;
  const localGpus = takeLowestGpus(available, listLocalTiers(draft, count, false), links ? NO_LIMIT : count);
  if (localGpus.count() === 0) return takeLowestGpus(available, listRemoteTiers(draft, request), 1);
  return links ? GpuSet.of(selectBestLinkedGpus(links, localGpus.toArray(), count)) : localGpus;
}

/** `--gpus`. Returns whether Slurm accepts the result. */
function assignGpuTotal(
  { drafts, count }: DraftList,
  gresIndex: number,
  request: SelectionRequest,
  usage: NodeUsage,
): boolean {
  const jobGres = request.gres[gresIndex];
  let remaining = jobGres.total;
  for (let i = 0; i < count; i++) {
    if (drafts[i].coreCount === 0) return false;
    // A share leaves one GPU for each later node. With more nodes than GPUs, it is unlimited (recording: place-gpu-totals).
    const share = remaining - (count - 1 - i);
    const gpus = selectGpusOfTotal(drafts[i], request, gresIndex, share < 0 ? NO_LIMIT : share, usage);
    drafts[i].gpus.addAll(gpus);
    remaining -= gpus.count();
  }
  // The first nodes that can provide the rest do so, from any socket.
  for (let i = 0; i < count && remaining > 0; i++) {
    const tiers = [
      ...listSocketTiers(drafts[i], () => NO_LIMIT),
      createTier(drafts[i].resources.kind.gpusWithoutAffinity),
    ];
    remaining -= addGpus(drafts[i], jobGres, usage, tiers, remaining);
  }
  // Without GPU topology, Slurm does not verify the total.
  return remaining <= 0 || !drafts[0].resources.kind.hasGpuTopology;
}

/** Adds the job's GPUs, or its shares of GPUs, to each draft. Returns false if Slurm does not find them all. */
export function assignGpus(list: DraftList, request: SelectionRequest, usage: NodeUsage): boolean {
  for (let i = 0; i < request.gres.length; i++) {
    const jobGres = request.gres[i];
    for (let index = 0; jobGres.isShared && index < list.count; index++)
      if (!assignSharedGres(list.drafts[index], jobGres, request, usage)) return false;
    if (!jobGres.isGpu) continue;
    const isTotal = jobGres.perNode === 0 && jobGres.perTask === 0;
    if (!(isTotal ? assignGpuTotal(list, i, request, usage) : assignGpusByNode(list, jobGres, request, usage)))
      return false;
  }
  return true;
}

/**
 * On a whole node, unused threads count towards each task's CPUs, so Slurm may find no socket for some tasks and their
 * `--gpus-per-task` (recording: place-whole-nodes-lose-tasks).
 */
export function hasTasksWithoutSocket(draft: ShareDraft, request: SelectionRequest): boolean {
  const { kind } = draft.resources;
  if (request.rules.allocationUnit === 'cpu' || getThreadsInUse(request, kind) === kind.threadsPerCore) return false;
  return request.gres.some(({ perTask }) => perTask > 0) && countTasksOnSockets(draft, request) < draft.taskCount;
}

// From selected nodes to an allocation: the tasks, cores, GPUs and memory on each.

import { isSharedGres } from '../../../model/shared-gres.ts';
import {
  type CountedGres,
  computeGpuFractions,
  listSharedGres,
  NO_COUNTED_GRES,
  type NodeShare,
} from '../nodes/allocation.ts';
import { ceilDivide, floorDivide } from '../nodes/counts.ts';
import type { Hardware } from '../nodes/hardware.ts';
import { GPU } from '../nodes/node-kind.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import { usesGpus } from '../request/job-gres.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { countTasks } from '../request/task-counts.ts';
import { getThreadsInUse } from '../request/threads.ts';
import type { SelectionAttempt } from '../selection/selection-attempt.ts';
import { CorePicker } from './cores.ts';
import { assignGpus, hasTasksWithoutSocket } from './gpus.ts';
import { type DraftList, ShareDraft } from './share-draft.ts';
import { assignAllSharedGres } from './shared-gres.ts';
import { distributeTasks } from './tasks.ts';

/** A number for one or two sockets, since creating a string would cost more than the rest of an allocation. */
function getCoreCountsKey(coresBySocket: Int32Array, socketCount: number): number | string {
  if (socketCount > 2) return coresBySocket.subarray(0, socketCount).join();
  return socketCount === 1 ? ~coresBySocket[0] : (coresBySocket[0] << 15) + coresBySocket[1];
}

function computeMemoryMiB(
  { resources: { kind }, cpus, coreCount, gpus }: ShareDraft,
  request: SelectionRequest,
): number {
  const { perCpu, perNode } = request.memory;
  // A whole node includes the memory of all its GPUs, even of explicit ones that the job does not get.
  if (request.memoryPerGpu > 0) return request.memoryPerGpu * (request.isExclusive ? kind.gpus : gpus).count();
  if (perCpu === 0) return perNode || kind.memoryMiB;
  // Threads that `--threads-per-core` leaves unused are charged, but add no memory (recording: request-cpus).
  if (request.isExclusive) return perCpu * floorDivide(cpus, kind.threadsPerCore) * getThreadsInUse(request, kind);
  return (
    perCpu * (request.rules.allocationUnit === 'cpu' || cpus === 0 ? cpus : coreCount * getThreadsInUse(request, kind))
  );
}

function listCountedGres(
  { node, resources, cpus, taskCount, gpuShares }: ShareDraft,
  request: SelectionRequest,
  usage: NodeUsage,
): readonly CountedGres[] {
  const { gresModels, isLinear } = request.hardware;
  if (isLinear || cpus === 0) return NO_COUNTED_GRES;
  const countedGres = listSharedGres(gpuShares, resources.kind, request.hardware);
  if (request.isExclusive) {
    for (const [index, model] of gresModels.entries()) {
      const count = resources.kind.gresCounts[index];
      if (model.name !== GPU && !isSharedGres(model) && !model.isExplicit && count > 0)
        countedGres.push({ model, count });
    }
  }
  for (const jobGres of request.gres) {
    let remaining = usesGpus(jobGres) ? 0 : jobGres.perNode || jobGres.perTask * taskCount;
    for (const index of jobGres.models) {
      if (request.isExclusive && !gresModels[index].isExplicit) continue;
      const count = Math.min(remaining, usage.countFreeGres(node, index));
      if (count > 0) countedGres.push({ model: gresModels[index], count });
      remaining -= count;
    }
  }
  return countedGres.length > 0 ? countedGres : NO_COUNTED_GRES;
}

export class AllocationBuilder {
  readonly #attempt: SelectionAttempt;
  readonly #hardware: Hardware;
  readonly #list: DraftList = { drafts: [], count: 0 };
  readonly #corePicker: CorePicker;
  /** The last share created on each node. Most jobs can reuse it, and a simulation keeps every job's shares. */
  readonly #lastShareByNode: (NodeShare | undefined)[];
  readonly #coreCountsCache = new Map<number | string, readonly number[]>();

  constructor(attempt: SelectionAttempt) {
    this.#attempt = attempt;
    this.#hardware = attempt.hardware;
    this.#corePicker = new CorePicker(attempt.hardware.maxSocketCount);
    this.#lastShareByNode = attempt.hardware.kindByNode.map(() => undefined);
  }

  /** Drafts the job's share of each selected node. Returns the CPUs that it is charged, or 0 if it does not fit. */
  distribute(usage: NodeUsage): number {
    const { request } = this.#attempt;
    const { drafts, count } = this.#initializeDrafts(request);
    const fits = request.isExclusive ? this.#draftWholeNodes(request, usage) : this.#draftSharedNodes(request, usage);
    if (!fits) return 0;
    let cpus = 0;
    for (let i = 0; i < count; i++) {
      const draft = drafts[i];
      draft.memoryMiB = request.rules.tracksMemory ? computeMemoryMiB(draft, request) : 0;
      cpus += draft.cpus;
      // At launch, Slurm skips a node that has none of the job's tasks.
      if (draft.cpus === 0) draft.gpus.clear();
    }
    return cpus;
  }

  /** Whether the drafts, with their CPUs rounded up, fit in free memory. Slurm does not check memory per GPU. */
  fitsFreeMemory(usage: NodeUsage): boolean {
    const { drafts, count } = this.#list;
    if (this.#attempt.request.memoryPerGpu > 0) return true;
    for (let i = 0; i < count; i++) if (drafts[i].memoryMiB > usage.getFreeMemoryMiB(drafts[i].node)) return false;
    return true;
  }

  /** Converts the drafts of the last `distribute` call. */
  createShares(usage: NodeUsage): NodeShare[] {
    const { drafts, count } = this.#list;
    const shares = new Array<NodeShare>(count);
    for (let i = 0; i < count; i++) shares[i] = this.#createShare(drafts[i], usage);
    return shares;
  }

  #initializeDrafts(request: SelectionRequest): DraftList {
    const { selectedNodes, table } = this.#attempt;
    const list = this.#list;
    list.count = 0;
    for (let node = selectedNodes.findNext(0); node >= 0; node = selectedNodes.findNext(node + 1)) {
      const resources = table.get(node);
      if (list.count === list.drafts.length) list.drafts.push(new ShareDraft(resources, this.#hardware.maxSocketCount));
      const draft = list.drafts[list.count++];
      draft.node = node;
      draft.resources = resources;
      draft.cpuLimit =
        request.gres.length > 0
          ? Math.min(resources.cpus, resources.matchedCoreCount * resources.kind.threadsPerCore)
          : resources.cpus;
      draft.gpus.clear();
      if (this.#hardware.hasSharedGres) draft.gpuShares.length = 0;
    }
    return list;
  }

  #draftSharedNodes(request: SelectionRequest, usage: NodeUsage): boolean {
    const list = this.#list;
    if (!distributeTasks(list, request)) return false;
    for (let i = 0; i < list.count; i++) {
      const draft = list.drafts[i];
      if (!this.#corePicker.pick(draft, request, usage) || (draft.coreCount === 0 && request.gres.length > 0))
        return false;
    }
    return assignGpus(list, request, usage);
  }

  #draftWholeNodes(request: SelectionRequest, usage: NodeUsage): boolean {
    const { drafts, count } = this.#list;
    const { isLinear, hasExplicitGpus } = this.#hardware;
    const taskCount = countTasks(request, count);
    const isShared = request.gres.length > 0 && request.gres[0].isShared;
    let totalTaskCapacity = 0;
    for (let i = 0; i < count; i++) {
      const draft = drafts[i];
      const { kind } = draft.resources;
      draft.cpus = isLinear ? kind.node.CPUs : kind.cpuCount;
      draft.coreCount = kind.coreCount;
      for (let socket = 0; socket < kind.socketCount; socket++)
        draft.coresBySocket[socket] = kind.coresBySocket[socket];
      if (isLinear) continue;
      if (isShared) assignAllSharedGres(draft);
      else if (!hasExplicitGpus) draft.gpus.assign(kind.gpus);
      const taskCapacity = Math.max(
        1,
        floorDivide(kind.coreCount * getThreadsInUse(request, kind), request.cpusPerTask),
      );
      draft.taskCount = Math.min(taskCapacity, Math.max(1, ceilDivide(taskCount - i, count)));
      if (hasTasksWithoutSocket(draft, request)) return false;
      totalTaskCapacity += taskCapacity;
    }
    return (
      isLinear ||
      (totalTaskCapacity >= taskCount && (isShared || !hasExplicitGpus || assignGpus(this.#list, request, usage)))
    );
  }

  #createShare(draft: ShareDraft, usage: NodeUsage): NodeShare {
    const { node, cpus, memoryMiB, coreCount: cores } = draft;
    const gpus = draft.gpus.toArray();
    const coresBySocket = this.#internCoreCounts(draft);
    const counted = this.#hardware.hasCountedGres
      ? listCountedGres(draft, this.#attempt.request, usage)
      : NO_COUNTED_GRES;
    const last = this.#lastShareByNode[node];
    if (last?.coresBySocket === coresBySocket && last.gpus === gpus && last.countedGres === counted) {
      if (last.cpus === cpus && last.memoryMiB === memoryMiB) return last;
    }
    const { low: gpusLow, high: gpusHigh } = draft.gpus;
    const share: NodeShare = {
      node,
      cpus,
      memoryMiB,
      gpus,
      coreCount: cores,
      coresBySocket,
      countedGres: counted,
      gpuFractions: computeGpuFractions(counted, draft.resources.kind),
      gpusLow,
      gpusHigh,
    };
    this.#lastShareByNode[node] = share;
    return share;
  }

  /** Returns the same array for equal counts. */
  #internCoreCounts({ coresBySocket, resources: { kind } }: ShareDraft): readonly number[] {
    const key = getCoreCountsKey(coresBySocket, kind.socketCount);
    let counts = this.#coreCountsCache.get(key);
    if (counts === undefined) {
      counts = Array.from(coresBySocket.subarray(0, kind.socketCount));
      this.#coreCountsCache.set(key, counts);
    }
    return counts;
  }
}

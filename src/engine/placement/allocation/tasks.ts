// The distribution of a job's tasks over its nodes.
import { ceilDivide, floorDivide, NO_LIMIT } from '../nodes/counts.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { countTasks } from '../request/task-counts.ts';
import type { DraftList, ShareDraft } from './share-draft.ts';

/** The tasks that the node's GRES serve. `--gpus-per-task` is a hard limit; `maxTasks` is a soft one. */
function computeGresTaskLimit(
  { resources }: ShareDraft,
  { gres }: SelectionRequest,
  ignoresSoftLimit: boolean,
): number {
  let limit = NO_LIMIT;
  for (let i = 0; i < gres.length; i++) {
    if (gres[i].perTask > 0) limit = Math.min(limit, floorDivide(resources.gres[i].usableCount, gres[i].perTask));
  }
  return limit < NO_LIMIT || ignoresSoftLimit || gres.length === 0 ? limit : resources.maxTasks;
}

/** Adds up to `maxCount` tasks to `draft`, and returns their number. */
function addTasks(draft: ShareDraft, maxCount: number, request: SelectionRequest, ignoresSoftLimit: boolean): number {
  const limit = Math.min(
    computeGresTaskLimit(draft, request, ignoresSoftLimit),
    request.details.tasksPerNode || NO_LIMIT,
  );
  const tasksByCpus = floorDivide(draft.cpuLimit - draft.cpus, request.cpusPerTask);
  const addedCount = Math.max(0, Math.min(maxCount, tasksByCpus, limit - draft.taskCount));
  draft.taskCount += addedCount;
  draft.cpus += addedCount * request.cpusPerTask;
  return addedCount;
}

/** Gives each node in turn as many tasks as one core holds. Returns the number of tasks that do not fit. */
function distributeRoundRobin(
  { drafts, count }: DraftList,
  taskCount: number,
  request: SelectionRequest,
  ignoresSoftLimit: boolean,
): number {
  let remaining = taskCount;
  for (let previous = 0; remaining > 0 && remaining !== previous;) {
    previous = remaining;
    for (let i = 0; i < count && remaining > 0; i++) {
      const step =
        count === 1
          ? remaining
          : Math.max(1, floorDivide(drafts[i].resources.kind.threadsPerCore, request.cpusPerTask));
      remaining -= addTasks(drafts[i], Math.min(step, remaining), request, ignoresSoftLimit);
    }
  }
  return remaining;
}

/**
 * `--distribution=plane`: gives each node in turn `planeSize` tasks. Unlike the other methods it ignores
 * `--ntasks-per-node`, and may give a task fewer than its CPUs. Returns the number of tasks that do not fit.
 */
function distributeInPlanes({ drafts, count }: DraftList, request: SelectionRequest, planeSize: number): number {
  const { cpusPerTask } = request;
  let remaining = countTasks(request, count);
  let appliesGresLimit = true;
  for (let i = 0; i < count; i++) [drafts[i].taskCount, drafts[i].cpus] = [0, 0];
  for (let hasFreeCpus = true; remaining > 0 && hasFreeCpus;) {
    hasFreeCpus = false;
    for (let i = 0; i < count; i++) {
      const draft = drafts[i];
      const byGres = appliesGresLimit ? computeGresTaskLimit(draft, request, false) - draft.taskCount : NO_LIMIT;
      // The first node that has no GRES for a further task lifts that limit for all nodes.
      if (byGres <= 0) appliesGresLimit = false;
      const byCpus = ceilDivide(draft.cpuLimit - draft.cpus, cpusPerTask);
      const addedCount = Math.max(0, Math.min(planeSize, remaining, byGres, byCpus));
      draft.taskCount += addedCount;
      draft.cpus = Math.min(draft.cpuLimit, draft.cpus + addedCount * cpusPerTask);
      remaining -= addedCount;
      hasFreeCpus ||= draft.cpus < draft.cpuLimit;
    }
  }
  return remaining;
}

/** Gives each node one task, then fills partly used cores, then goes round-robin. Returns the tasks that do not fit. */
function distributeEvenly(list: DraftList, request: SelectionRequest): number {
  const { drafts, count } = list;
  const { cpusPerTask } = request;
  let remaining = countTasks(request, count);
  for (let i = 0; i < count; i++) {
    drafts[i].taskCount = remaining > 0 ? 1 : 0;
    drafts[i].cpus = Math.min(drafts[i].taskCount * cpusPerTask, drafts[i].cpuLimit);
    remaining -= drafts[i].taskCount;
  }
  for (let i = 0; i < count && remaining > 0; i++) {
    const tasksOnPartialCore = floorDivide(drafts[i].cpus % drafts[i].resources.kind.threadsPerCore, cpusPerTask);
    remaining -= addTasks(drafts[i], Math.min(tasksOnPartialCore, remaining), request, false);
  }
  remaining = distributeRoundRobin(list, remaining, request, false);
  return distributeRoundRobin(list, remaining, request, true);
}

/** Sets `taskCount` and `cpus` of each draft. Returns whether all tasks fit. */
export function distributeTasks(list: DraftList, request: SelectionRequest): boolean {
  const { drafts, count } = list;
  const { planeSize } = request.details.resources;
  const remaining = planeSize ? distributeInPlanes(list, request, planeSize) : distributeEvenly(list, request);
  for (let i = 0; i < count; i++) {
    drafts[i].cpus = Math.max(drafts[i].cpus, Math.min(drafts[i].resources.gresCpus, drafts[i].cpuLimit));
  }
  return remaining === 0;
}

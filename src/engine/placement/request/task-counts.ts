// The number of tasks that a job's options imply, in total and on one node.
import { floorDivide, NO_LIMIT } from '../nodes/counts.ts';
import type { Hardware } from '../nodes/hardware.ts';
import type { SelectionRules } from '../nodes/selection-rules.ts';
import type { BaseSelectionRequest, TaskRange } from './base-request.ts';
import type { JobDetails } from './job-details.ts';
import { countJobGres, sumGpuCpus } from './job-gres.ts';

/** When Slurm matches GRES, `--hint=multithread` does not override CR_ONE_TASK_PER_CORE. */
export function getGresTasksPerCore(details: JobDetails, rules: SelectionRules): number {
  return details.tasksPerCore || (rules.isOneTaskPerCore ? 1 : 0);
}

/**
 * The first option that is set determines the range: tasks per node, per socket, per core or per GPU, then `-n`.
 * `fixedNodeCount` is 0 unless the job's minimum and maximum node counts are equal.
 */
export function computeTaskRange(
  details: JobDetails,
  rules: SelectionRules,
  fixedNodeCount: number,
  { behaviours }: Hardware,
): TaskRange {
  const { tasks, tasksPerNode, tasksPerSocket, resources } = details;
  const tasksPerCore = getGresTasksPerCore(details, rules);
  const jobMax = (behaviours.taskCountLimitsNodeCount && tasks) || NO_LIMIT;
  const createRange = (min: number, max = min, maxPerCore = 0, maxPerSocket = 0): TaskRange => ({
    min,
    max: Math.min(max, jobMax),
    maxPerSocket,
    maxPerCore,
  });
  if (tasksPerNode > 0) return createRange(tasksPerNode);
  if (tasksPerSocket > 0) return createRange(tasksPerSocket, NO_LIMIT, 0, tasksPerSocket);
  if (tasksPerCore > 0) return createRange(tasksPerCore, NO_LIMIT, tasksPerCore);
  if (resources.tasksPerGpu && details.gres.length > 0) {
    return fixedNodeCount > 0
      ? createRange(floorDivide(tasks, fixedNodeCount))
      : createRange(resources.tasksPerGpu, tasks);
  }
  if (tasks === 0) return createRange(1, NO_LIMIT);
  if (fixedNodeCount === 1) return createRange(tasks);
  return createRange(1, tasks === 1 || tasks === fixedNodeCount ? 1 : NO_LIMIT);
}

/** The job's tasks on `nodeCount` nodes. Without `-n`, they follow from the CPUs that its nodes and GPUs require. */
export function countTasks(request: BaseSelectionRequest, nodeCount: number): number {
  const { details, gres } = request;
  const { tasks, tasksPerNode, resources } = details;
  // Given a per-task option and a fixed node count, sbatch converts `--ntasks-per-node` to a task count.
  const hasPerTaskOption = (resources.cpusPerTask ?? resources.gpusPerTask) !== undefined;
  const isTaskCountSent =
    details.isTaskCountSent || (tasksPerNode > 0 && hasPerTaskOption && request.maxNodes === request.minNodes);
  if (tasksPerNode > 0 && (!isTaskCountSent || request.hardware.behaviours.tasksPerNodeIsExact))
    return tasksPerNode * nodeCount;
  if (isTaskCountSent) return tasks;
  let cpus = Math.max(request.cpus, nodeCount * request.minCpusPerNode, sumGpuCpus(gres, nodeCount));
  for (let i = 0; i < gres.length; i++) cpus = Math.max(cpus, gres[i].tasksPerGpu * countJobGres(gres[i], nodeCount));
  return Math.max(1, floorDivide(cpus, request.cpusPerTask));
}

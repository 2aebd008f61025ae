// The rules on what a job requires of a node and can use of it. Selection applies them, and diagnosis/ reports them.
import { ceilDivide } from '../nodes/counts.ts';
import type { NodeKind } from '../nodes/node-kind.ts';
import type { JobGres } from './job-gres.ts';
import type { SelectionRequest } from './selection-request.ts';
import { getThreadLimit } from './threads.ts';

/** The nodes that `-n` needs at `--ntasks-per-node`; 0 without both. */
export function countNodesForTasks({ details: { tasks, tasksPerNode } }: SelectionRequest): number {
  return tasksPerNode > 0 ? ceilDivide(tasks, tasksPerNode) : 0;
}

/** The minimum node count of a selection. select/linear may select fewer than `countNodesForTasks`. */
export function countRequiredNodes(request: SelectionRequest): number {
  return Math.max(request.minNodes, request.hardware.isLinear ? 0 : countNodesForTasks(request));
}

/** The tasks that every node of the job must be able to run. */
export function countMinTasksPerNode({ details, selectionMaxNodes }: SelectionRequest): number {
  return details.tasksPerNode || (selectionMaxNodes === 1 && details.tasks) || 1;
}

/** The units of `jobGres` that every node of the job must have free. */
export function countMinGresPerNode({ details, hardware }: SelectionRequest, jobGres: JobGres): number {
  return hardware.isLinear ? jobGres.perNode : Math.max(jobGres.minPerNode, jobGres.perTask * details.tasksPerNode);
}

/** Whether `--cpus-per-gpu` or its default, and not the tasks, determines a node's CPUs. All GPU types share it. */
export function isSizedByGpuCpus({ gres }: SelectionRequest): boolean {
  return gres.length > 0 && (gres[0].requestedCpusPerGpu > 0 || (gres[0].cpusPerGpu > 0 && gres[0].tasksPerGpu === 0));
}

/** The configured units of a shared GRES on each matching GPU of `kind`. */
export function listConfiguredShares({ gpusByKind }: JobGres, kind: NodeKind): number[] {
  return gpusByKind[kind.index].toArray().map((gpu) => kind.gpuShares[gpu].count);
}

/** The configured units of `kind` that match `jobGres`. */
export function countConfiguredGres(jobGres: JobGres, kind: NodeKind): number {
  const { models, isShared } = jobGres;
  if (isShared) return listConfiguredShares(jobGres, kind).reduce((sum, count) => sum + count, 0);
  return models.reduce((sum, model) => sum + kind.gresCounts[model], 0);
}

/** Whether `--mem-per-cpu` or DefMemPerCPU limits a node's CPUs. Test-only mode does not yet apply memory per GPU. */
export function isMemoryLimitPerCpu({ rules, hardware, memoryPerGpu }: SelectionRequest, isTestOnly: boolean): boolean {
  return rules.tracksMemory && (isTestOnly ? !hardware.isLinear : memoryPerGpu === 0);
}

/** Whether each task has one CPU on a core of its own, and so needs the memory of all that core's threads. */
export function needsCoreMemoryPerTask({ rules, details, cpusPerTask }: SelectionRequest): boolean {
  return rules.allocationUnit !== 'cpu' && details.tasksPerCore === 1 && cpusPerTask === 1;
}

/** The CPUs that Slurm removes from a node at a time, until its memory is enough for the remaining ones. */
export function getMemoryStepCpus(request: SelectionRequest, kind: NodeKind): number {
  const { allocationUnit: unit } = request.rules;
  const unitCpus = unit === 'cpu' ? 1 : kind.threadsPerCore * (unit === 'socket' ? kind.coresPerSocket : 1);
  return Math.min(unitCpus, getThreadLimit(request, kind));
}

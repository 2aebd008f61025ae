// How many threads of a core a job uses. Slurm has one rule for counting CPUs, and another for matching GRES.
import { NO_LIMIT } from '../nodes/counts.ts';
import type { NodeKind } from '../nodes/node-kind.ts';
import type { SelectionRequest } from './selection-request.ts';

/** The threads per core that `--ntasks-per-core` and `--threads-per-core` allow; NO_LIMIT if neither is set. */
export function getThreadLimit({ details, cpusPerTask }: SelectionRequest, kind: NodeKind): number {
  const taskLimit =
    details.tasksPerCore > 0 ? Math.min(kind.threadsPerCore, details.tasksPerCore * cpusPerTask) : NO_LIMIT;
  return details.threadsPerCore > 0 ? Math.min(taskLimit, details.threadsPerCore) : taskLimit;
}

export function requestsMultipleThreads(request: SelectionRequest, kind: NodeKind): boolean {
  const threadLimit = getThreadLimit(request, kind);
  return threadLimit > 1 && threadLimit < NO_LIMIT;
}

/** `--cpus-per-gpu` and DefCpuPerGPU override CR_ONE_TASK_PER_CORE. */
export function usesAllThreads(request: SelectionRequest): boolean {
  return request.rules.isOneTaskPerCore && request.gpuCpusPerNode > 0;
}

/** The CPUs that each core provides to the job when Slurm counts CPUs. */
export function countCpusPerCore(request: SelectionRequest, kind: NodeKind): number {
  return usesAllThreads(request) ? kind.threadsPerCore : Math.min(kind.threadsPerCore, getThreadLimit(request, kind));
}

/** Whether a task that uses only a part of its last core leaves the rest of that core unused. */
export function usesWholeCoresPerTask(request: SelectionRequest, cpusPerCore: number): boolean {
  return request.details.tasksPerCore === 1 && request.cpusPerTask > cpusPerCore;
}

/** The threads per core when Slurm matches GRES: only `--threads-per-core` reduces them. */
export function getThreadsInUse({ details }: SelectionRequest, kind: NodeKind): number {
  return Math.min(kind.threadsPerCore, details.threadsPerCore || kind.threadsPerCore);
}

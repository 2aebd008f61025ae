// Resource counts of requests and nodes. Before node selection, only a request's minimum is known.

import type { GresCount, Node } from './cluster.ts';
import type { Resources } from './request.ts';
import { isSharedGres } from './shared-gres.ts';

export function computeMinNodeCount({ minNodes, tasks, tasksPerNode, nodeList }: Resources): number {
  return minNodes ?? nodeList?.length ?? (tasks && tasksPerNode ? Math.ceil(tasks / tasksPerNode) : 1);
}

export function computeMinTaskCount(resources: Resources): number {
  if (resources.tasks !== undefined) return resources.tasks;
  if (resources.tasksPerGpu !== undefined) return Math.max(1, resources.tasksPerGpu * countJobAndNodeGpus(resources));
  return computeMinNodeCount(resources) * (resources.tasksPerNode ?? 1);
}

export function countGpus(counts: readonly GresCount[] = []): number {
  return counts.reduce((sum, { name, count }) => sum + (name === 'gpu' ? count : 0), 0);
}

function countJobAndNodeGpus(resources: Resources): number {
  const gpusPerNode = countGpus(resources.gres) + countGpus(resources.gpusPerNode);
  return Math.max(countGpus(resources.gpus), gpusPerNode * computeMinNodeCount(resources));
}

export function computeMinGpuCount(resources: Resources): number {
  const gpusPerTask = resources.tasksPerGpu ? 1 / resources.tasksPerGpu : countGpus(resources.gpusPerTask);
  return Math.max(countJobAndNodeGpus(resources), Math.ceil(gpusPerTask * computeMinTaskCount(resources)));
}

/** The shards or MPS units of a request. */
export function countSharedGres(resources: Resources): number {
  const [perNode, perTask] = [resources.gres, resources.gpusPerTask].map(
    (counts) => counts?.find(isSharedGres)?.count ?? 0,
  );
  return Math.max(perNode * computeMinNodeCount(resources), perTask * computeMinTaskCount(resources));
}

export function computeMinCpuCount(resources: Resources): number {
  const { cpusPerTask = 1, cpusPerGpu = 0, minCpusPerNode = 0 } = resources;
  return Math.max(
    computeMinTaskCount(resources) * cpusPerTask,
    computeMinGpuCount(resources) * cpusPerGpu,
    computeMinNodeCount(resources) * minCpusPerNode,
  );
}

export interface Capacity {
  readonly gpus: number;
  readonly cpus: number;
}

export function computeCapacity(nodes: readonly Node[]): Capacity {
  let gpus = 0;
  let cpus = 0;
  for (const node of nodes) {
    cpus += node.CPUs;
    gpus += countGpus(node.Gres);
  }
  return { gpus, cpus };
}

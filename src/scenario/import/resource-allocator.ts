// Allocates cores and GPUs to running jobs whose allocation details are not in the input.

import { getJobField, type ScontrolAllocation, type ScontrolJob } from '../../slurm/files/scontrol-job.ts';
import { formatIndices, parseIndices } from '../../slurm/hostlist.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { parseTres } from '../../slurm/tres.ts';
import { addJobCaveat } from './caveats.ts';
import type { ImportedCluster, NodeLoad } from './imported-cluster.ts';
import { computeNodeCpuCounts } from './node-cpu-counts.ts';
import { getSubmissionId } from './queue-writer.ts';

interface AllocatedResources {
  readonly threads: Set<number>;
  readonly gpus: Set<number>;
  readonly gpuShares: number[];
  memoryMiB: number;
}

export class ResourceAllocator {
  readonly #cluster: ImportedCluster;
  readonly #allocatedByNode = new Map<string, AllocatedResources>();

  constructor(cluster: ImportedCluster) {
    this.#cluster = cluster;
    for (const job of cluster.jobs)
      for (const allocation of job.state === 'RUNNING' ? job.allocations : []) this.#markAllocated(allocation);
  }

  /** Allocates the free threads and GPUs of `node` that have the lowest indices. */
  allocate(node: string, cpuCount: number, memoryMiB: number, gpuCount: number): ScontrolAllocation {
    checkSize('gpusPerNode', gpuCount);
    return this.#createAllocation(node, cpuCount, memoryMiB, findFreeIndices(this.#getAllocated(node).gpus, gpuCount));
  }

  /** Allocates the part of `load` that no known job accounts for. Returns undefined if that part has no CPUs. */
  allocateRemainder(node: string, load: NodeLoad): ScontrolAllocation | undefined {
    const allocated = this.#getAllocated(node);
    const cpuCount = load.cpuCount - Math.ceil(allocated.threads.size / this.#getThreadCounts(node).threadsPerCpu);
    const gpus = load.gpus.filter((gpu) => !allocated.gpus.has(gpu));
    if (cpuCount <= 0) return undefined;
    const gpuShares = load.gpuShares.map((count, gpu) => Math.max(0, count - (allocated.gpuShares[gpu] ?? 0)));
    return {
      ...this.#createAllocation(node, cpuCount, Math.max(0, load.memoryMiB - allocated.memoryMiB), gpus),
      gpuShares,
    };
  }

  #createAllocation(node: string, cpuCount: number, memoryMiB: number, gpus: readonly number[]): ScontrolAllocation {
    const { threadsPerCpu, threadsPerCore } = this.#getThreadCounts(node);
    const threadCount = Math.ceil((cpuCount * threadsPerCpu) / threadsPerCore) * threadsPerCore;
    checkSize('cpusPerNode', threadCount);
    const threads = findFreeIndices(this.#getAllocated(node).threads, threadCount);
    const allocation = { nodes: node, cpuIds: formatIndices(threads), memoryMiB: String(memoryMiB), gpus };
    this.#markAllocated(allocation);
    return allocation;
  }

  /** A CPU is a thread, unless the node's `CPUs` equals its core count. */
  #getThreadCounts(node: string): { threadsPerCpu: number; threadsPerCore: number } {
    const { cpuCount, coreCount, threadsPerCore } = computeNodeCpuCounts(this.#cluster.nodes.get(node) ?? new Map());
    return { threadsPerCpu: Math.floor((coreCount * threadsPerCore) / cpuCount), threadsPerCore };
  }

  #getAllocated(node: string): AllocatedResources {
    return this.#allocatedByNode.getOrInsertComputed(node, () => ({
      threads: new Set(),
      gpus: new Set(),
      gpuShares: [],
      memoryMiB: 0,
    }));
  }

  #markAllocated({ nodes, cpuIds, memoryMiB, gpus, gpuShares = [] }: ScontrolAllocation): void {
    for (const allocated of this.#cluster.expandHostlist(nodes).map((node) => this.#getAllocated(node))) {
      for (const thread of parseIndices(cpuIds)) allocated.threads.add(thread);
      for (const gpu of gpus) allocated.gpus.add(gpu);
      for (const [gpu, count] of gpuShares.entries())
        allocated.gpuShares[gpu] = (allocated.gpuShares[gpu] ?? 0) + count;
      allocated.memoryMiB += Number(memoryMiB);
    }
  }
}

const ESTIMATED_ALLOCATIONS_CAVEAT = {
  setting: 'snapshot.running',
  message:
    'the cores and GPUs of running jobs are assumed to be distributed evenly; scontrol --details show job lists them',
  affects: 'timing',
} as const;

/** Adds `allocations` to each running job that scontrol printed without `--details`. */
export function addMissingAllocations(cluster: ImportedCluster): void {
  let allocator: ResourceAllocator | undefined;
  for (const [index, job] of cluster.jobs.entries()) {
    if (job.state !== 'RUNNING' || job.allocations.length > 0) continue;
    allocator ??= new ResourceAllocator(cluster);
    cluster.jobs[index] = {
      ...job,
      allocations: distributeEvenly(job, cluster.expandHostlist(getJobField(job, 'NodeList') ?? ''), allocator),
    };
    addJobCaveat(cluster, ESTIMATED_ALLOCATIONS_CAVEAT, getSubmissionId(job));
  }
}

function distributeEvenly(
  job: ScontrolJob,
  nodes: readonly string[],
  allocator: ResourceAllocator,
): ScontrolAllocation[] {
  const tres = parseTres(getJobField(job, 'AllocTRES') ?? getJobField(job, 'TRES') ?? '');
  const gpusPerNode = /gpu(?::[^:,]+)?:(\d+)/.exec(
    getJobField(job, 'TresPerNode') ?? getJobField(job, 'Gres') ?? '',
  )?.[1];
  const totals = [
    tres.get('cpu') ?? (Number(getJobField(job, 'NumCPUs')) || nodes.length),
    tres.get('mem') ?? 0,
    tres.get('gres/gpu') ?? Number(gpusPerNode ?? 0) * nodes.length,
  ];
  return nodes.map((node, index) => {
    const [cpuCount, memoryMiB, gpuCount] = totals.map((total) => Math.ceil((total - index) / nodes.length));
    return allocator.allocate(node, Math.max(1, cpuCount), memoryMiB, gpuCount);
  });
}

function findFreeIndices(allocated: ReadonlySet<number>, count: number): number[] {
  const freeIndices: number[] = [];
  for (let index = 0; freeIndices.length < count; index++) if (!allocated.has(index)) freeIndices.push(index);
  return freeIndices;
}

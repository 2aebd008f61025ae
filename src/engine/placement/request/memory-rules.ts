// Default and maximum memory in a partition. Slurm satisfies MaxMemPerCPU by giving the job more CPUs.
import type { ResourceDefaults } from '../../../model/config.ts';
import type { Hardware } from '../nodes/hardware.ts';
import type { JobDetails } from './job-details.ts';

/** MiB for each CPU or for each node. With both at 0, a job gets all the memory of its nodes. */
export interface MemoryRequest {
  readonly perCpu: number;
  readonly perNode: number;
}

/** The part of JobDetails that a partition's memory settings can change. */
export interface Sizing {
  memory: MemoryRequest;
  cpusPerTask: number;
  cpus: number;
  minCpusPerNode: number;
  exceedsMemoryLimit: boolean;
}

export function hasMemoryOption({ resources }: JobDetails): boolean {
  return (resources.memoryPerCpu ?? resources.memoryPerNode) !== undefined;
}

/** A partition that sets either form of a setting hides both forms of the cluster's. */
export function getMemorySetting(
  name: 'DefMemPer' | 'MaxMemPer',
  partition: number,
  { setup }: Hardware,
): MemoryRequest {
  const isSet = (source: ResourceDefaults): boolean => Boolean(source[`${name}CPU`] || source[`${name}Node`]);
  const source = isSet(setup.partitions[partition]) ? setup.partitions[partition] : setup.config;
  const perCpu = source[`${name}CPU`] ?? 0;
  return { perCpu, perNode: perCpu > 0 ? 0 : (source[`${name}Node`] ?? 0) };
}

export function getRequestedMemory(details: JobDetails, partition: number, hardware: Hardware): MemoryRequest {
  const { memoryPerCpu = 0, memoryPerNode = 0 } = details.resources;
  if (hasMemoryOption(details)) return { perCpu: memoryPerCpu, perNode: memoryPerNode };
  return getMemorySetting('DefMemPer', partition, hardware);
}

/** Before it selects nodes, Slurm estimates "all memory" as that of the partition's first node. */
export function estimateMemoryPerNode({ perNode }: MemoryRequest, partition: number, hardware: Hardware): number {
  return perNode || (hardware.kindByNode[hardware.partitionNodes[partition].findNext(0)]?.memoryMiB ?? 0);
}

function splitMemoryOverMoreCpus(sizing: Sizing, { tasks }: JobDetails, maxPerCpu: number): void {
  const factor = Math.ceil(sizing.memory.perCpu / maxPerCpu);
  if (factor === 1) return;
  sizing.memory = { perCpu: Math.ceil(sizing.memory.perCpu / factor), perNode: 0 };
  sizing.cpusPerTask *= factor;
  if (tasks > 0) sizing.cpus = tasks * sizing.cpusPerTask;
  else sizing.minCpusPerNode = sizing.cpusPerTask;
}

function raiseCpusPerNode(sizing: Sizing, details: JobDetails, cpus: number, { behaviours }: Hardware): void {
  const { tasks, tasksPerNode, minNodes } = details;
  if (!behaviours.memoryRaisesCpusPerTask && tasksPerNode === 0) return;
  sizing.minCpusPerNode = cpus;
  sizing.cpus = Math.max(sizing.cpus, cpus);
  if (tasksPerNode > 0) {
    sizing.cpusPerTask = Math.ceil(cpus / tasksPerNode);
    sizing.minCpusPerNode = sizing.cpusPerTask * tasksPerNode;
  } else if (tasks > 0) {
    sizing.cpusPerTask = Math.ceil((cpus * minNodes) / tasks);
    sizing.minCpusPerNode = Math.floor((sizing.cpusPerTask * tasks) / minNodes);
    sizing.cpus = sizing.minCpusPerNode;
  } else sizing.cpusPerTask = Math.max(sizing.cpusPerTask, cpus);
}

/** The CPUs per node that the memory limits are tested with. */
function estimateCpusPerNode(sizing: Sizing, details: JobDetails, partition: number, hardware: Hardware): number {
  if (details.resources.exclusive === 'node' || hardware.setup.partitions[partition].OverSubscribe === 'EXCLUSIVE') {
    const members = hardware.partitionNodes[partition];
    return hardware.kinds.reduce((max, kind) => Math.max(max, kind.nodes.overlaps(members) ? kind.node.CPUs : 0), 0);
  }
  const tasks = Math.max(1, details.tasksPerNode, details.maxNodes && Math.ceil(details.tasks / details.maxNodes));
  return Math.max(tasks * sizing.cpusPerTask, sizing.minCpusPerNode);
}

export function getRequestedSizing(details: JobDetails, partition: number, hardware: Hardware): Sizing {
  const memory = getRequestedMemory(details, partition, hardware);
  const { cpus, minCpusPerNode } = details;
  return { memory, cpusPerTask: details.cpusPerTask || 1, cpus, minCpusPerNode, exceedsMemoryLimit: false };
}

/** The CPUs and memory on one node that are tested against MaxMemPerNode and MaxMemPerCPU. */
export function estimateNodeShare(
  details: JobDetails,
  partition: number,
  hardware: Hardware,
): { cpuCount: number; memoryMiB: number } {
  const sizing = getRequestedSizing(details, partition, hardware);
  const cpuCount = estimateCpusPerNode(sizing, details, partition, hardware);
  return {
    cpuCount,
    memoryMiB: sizing.memory.perCpu * cpuCount || estimateMemoryPerNode(sizing.memory, partition, hardware),
  };
}

export function computePartitionSizing(details: JobDetails, partition: number, hardware: Hardware): Sizing {
  const sizing = getRequestedSizing(details, partition, hardware);
  const { memory, minCpusPerNode } = sizing;
  const limit = getMemorySetting('MaxMemPer', partition, hardware);
  if (limit.perCpu === 0 && limit.perNode === 0) return sizing;
  const perNode = estimateNodeShare(details, partition, hardware).memoryMiB;
  if (limit.perNode > 0) sizing.exceedsMemoryLimit = perNode > limit.perNode;
  else if (memory.perCpu > 0) splitMemoryOverMoreCpus(sizing, details, limit.perCpu);
  else {
    const cpusNeeded = Math.ceil(perNode / limit.perCpu);
    if (cpusNeeded > minCpusPerNode) raiseCpusPerNode(sizing, details, cpusNeeded, hardware);
  }
  return sizing;
}

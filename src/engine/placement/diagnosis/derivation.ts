// The arithmetic that leads from a job's options and its partition's defaults to an amount of a resource.
import type { ResourceDefaults } from '../../../model/config.ts';
import type { AllocationUnit, Derivation, ValueSource, WholeNodeSource } from '../../../model/rejection.ts';
import type { Resources } from '../../../model/request.ts';
import { GPU } from '../nodes/node-kind.ts';
import type { BaseSelectionRequest } from '../request/base-request.ts';
import { estimateMemoryPerNode, getRequestedMemory, hasMemoryOption } from '../request/memory-rules.ts';

/** The counts of the part of the job that the amount is for: one node, or all. */
export interface UnitCounts {
  readonly node: number;
  readonly task: number;
  readonly cpu: number;
  readonly 'gres/gpu': number;
  readonly roundedTo?: AllocationUnit;
}

export type CountedUnit = Exclude<keyof UnitCounts, 'roundedTo'>;

interface Rate {
  readonly source: ValueSource | undefined;
  readonly amount: number | undefined;
  readonly unit: CountedUnit;
}

/** The partition's value of `key`, or else the cluster's. */
export function getSettingSource(
  { hardware, partition }: Pick<BaseSelectionRequest, 'hardware' | 'partition'>,
  key: keyof ResourceDefaults,
): { setting: string; value: number } {
  const { partitions, config } = hardware.setup;
  const partitionConfig = partitions[partition];
  return partitionConfig[key]
    ? { setting: `partitions.${partitionConfig.name}.${key}`, value: partitionConfig[key] }
    : { setting: `config.${key}`, value: config[key] ?? 0 };
}

function getOptionSource(resources: Resources, field: keyof Resources): ValueSource | undefined {
  return resources[field] === undefined ? undefined : { options: { [field]: resources[field] } };
}

function getMemoryRates(request: BaseSelectionRequest): [perNode: Rate, perCpu: Rate, perGpu: Rate] {
  const { details, partition, hardware, gres } = request;
  const { perNode, perCpu } = getRequestedMemory(details, partition, hardware);
  const getSource = (field: keyof Resources, key: keyof ResourceDefaults): ValueSource =>
    getOptionSource(details.resources, field) ?? getSettingSource(request, key);
  return [
    { source: getSource('memoryPerNode', 'DefMemPerNode'), amount: perNode, unit: 'node' },
    { source: getSource('memoryPerCpu', 'DefMemPerCPU'), amount: perCpu, unit: 'cpu' },
    { source: getSource('memoryPerGpu', 'DefMemPerGPU'), amount: gres[0]?.memoryPerGpu, unit: 'gres/gpu' },
  ];
}

function getCpuRates(request: BaseSelectionRequest): Rate[] {
  const { resources } = request.details;
  const perGpuSource = getOptionSource(resources, 'cpusPerGpu') ?? getSettingSource(request, 'DefCpuPerGPU');
  const createRate = (
    field: 'cpusPerTask' | 'tasksPerNode' | 'minCpusPerNode' | 'tasksPerGpu',
    unit: Rate['unit'],
  ): Rate => ({
    source: getOptionSource(resources, field),
    amount: resources[field],
    unit,
  });
  return [
    createRate('cpusPerTask', 'task'),
    createRate('tasksPerNode', 'node'),
    createRate('minCpusPerNode', 'node'),
    createRate('tasksPerGpu', 'gres/gpu'),
    { source: perGpuSource, amount: request.gres[0]?.cpusPerGpu, unit: 'gres/gpu' },
  ];
}

function getGresRates({ details: { resources } }: BaseSelectionRequest, resource: string): Rate[] {
  const [name, type] = resource.slice('gres/'.length).split(':');
  const units = { gres: 'node', gpusPerNode: 'node', gpusPerTask: 'task' } as const;
  return (['gres', 'gpusPerNode', 'gpusPerTask'] as const).map((field) => {
    const counts = (resources[field] ?? []).filter(
      (gres) => gres.name === name && (type === undefined || gres.type?.toLowerCase() === type.toLowerCase()),
    );
    const amount = counts.reduce((sum, { count }) => sum + count, 0);
    return { source: { options: { [field]: counts } }, amount, unit: units[field] };
  });
}

/** Defined if MaxMemPerCPU has raised the job's CPUs. */
export function findMemoryToCpus(request: BaseSelectionRequest): Derivation | undefined {
  const { details, partition, hardware, memory } = request;
  const [perNode, perCpu] = getMemoryRates(request);
  const isSplit = memory.perCpu < (perCpu.amount ?? 0);
  if (!isSplit && request.minCpusPerNode <= details.minCpusPerNode) return undefined;
  const maxPerCpu = getSettingSource(request, 'MaxMemPerCPU');
  const { source, amount } = isSplit ? perCpu : perNode;
  const memoryMiB = amount || estimateMemoryPerNode(memory, partition, hardware);
  return {
    kind: 'memory-to-cpus',
    memory: amount ? source : undefined,
    memoryMiB,
    maxPerCpu,
    cpuCount: Math.ceil(memoryMiB / maxPerCpu.value),
    unit: isSplit ? 'cpu' : 'node',
  };
}

/** Returns a product only if it equals `amount`. Undefined if an option states `amount` itself. */
export function findDerivation(
  request: BaseSelectionRequest,
  resource: string,
  amount: number,
  counts: UnitCounts,
): Derivation | undefined {
  const { tasks: taskCount, tasksPerNode, resources } = request.details;
  if (
    resource === 'node' &&
    tasksPerNode > 0 &&
    amount > (resources.minNodes ?? 1) &&
    amount === Math.ceil(taskCount / tasksPerNode)
  )
    return { kind: 'tasks-to-nodes', taskCount, tasksPerNode };
  const isGres = resource.startsWith('gres/');
  if (!isGres && resource !== 'cpu' && resource !== 'mem') return undefined;
  const rates = isGres
    ? getGresRates(request, resource)
    : resource === 'cpu'
      ? getCpuRates(request)
      : getMemoryRates(request);
  const matching = rates.filter((rate) => rate.amount && rate.amount * counts[rate.unit] === amount);
  const { source, unit } = matching[0] ?? {};
  if (source !== undefined && unit !== undefined) {
    const isStated = 'options' in source && counts[unit] === 1;
    return isStated
      ? undefined
      : {
          kind: 'product',
          source,
          unit,
          count: counts[unit],
          roundedTo: unit === 'node' || unit === 'task' ? undefined : counts.roundedTo,
        };
  }
  if (resource === 'mem' && request.memory.perCpu + request.memory.perNode + request.memoryPerGpu === 0)
    return { kind: 'all-memory', isExplicit: hasMemoryOption(request.details) };
  if (request.isExclusive && resource !== 'mem' && amount > countRequested(request, resource, counts.node))
    return { kind: 'whole-nodes', source: getWholeNodeSource(request) };
  const { cpusPerTask, minCpusPerNode } = request.details;
  const isRaised = amount > Math.max(counts.task * (cpusPerTask || 1), counts.node * minCpusPerNode);
  return resource === 'cpu' && isRaised ? findMemoryToCpus(request) : undefined;
}

/** For a job that takes whole nodes. */
export function getWholeNodeSource({ details, hardware }: BaseSelectionRequest): WholeNodeSource {
  if (hardware.isLinear) return 'SelectType';
  return details.resources.exclusive === 'node' ? 'option' : 'OverSubscribe';
}

function countRequested(
  { cpus, minCpusPerNode, details }: BaseSelectionRequest,
  resource: string,
  nodeCount: number,
): number {
  if (resource === 'cpu') return Math.max(cpus, minCpusPerNode * nodeCount);
  const matching = details.gres.filter(({ name }) => resource.split(/[/:]/)[1] === name);
  return matching.reduce((sum, { total, perNode }) => sum + (total || perNode * nodeCount), 0);
}

/** The counts of the whole job, on `nodeCount` nodes with `cpuCount` CPUs. */
export function countUnits({ details }: BaseSelectionRequest, nodeCount: number, cpuCount: number): UnitCounts {
  const gpus = details.gres.filter(({ name }) => name === GPU);
  return {
    node: nodeCount,
    task: details.tasks || nodeCount,
    cpu: cpuCount,
    'gres/gpu': gpus.reduce((sum, { total, perNode }) => sum + (total || perNode * nodeCount), 0),
  };
}

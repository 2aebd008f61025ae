// The amounts that selection requires of a node and of all a job's nodes, and what limits a node's capacity.
import type { CapacityBound } from '../../../model/rejection.ts';
import { floorDivide, roundDown, roundUp } from '../nodes/counts.ts';
import { countTaskSlotCpus, type NodeKind } from '../nodes/node-kind.ts';
import { countJobGres, getEffectiveCpusPerGpu, type JobGres } from '../request/job-gres.ts';
import {
  countConfiguredGres,
  countMinGresPerNode,
  countMinTasksPerNode,
  getMemoryStepCpus,
  isMemoryLimitPerCpu,
  isSizedByGpuCpus,
  listConfiguredShares,
  needsCoreMemoryPerTask,
} from '../request/node-rules.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { countCpusPerCore, getThreadsInUse } from '../request/threads.ts';
import { getMatchedCpusPerGpu } from '../resources/gres-matching.ts';
import { countBoundGpus, isSocketRequired } from '../resources/socket-assignment.ts';
import { type CountedUnit, countUnits, type UnitCounts } from './derivation.ts';

export interface Capacity {
  readonly bound: CapacityBound;
  /** Infinite where the bound does not apply. */
  readonly amount: number;
  /** The value of the setting or option behind the bound. */
  readonly value?: number;
}

export interface Amount {
  readonly requested: number;
  readonly counts: UnitCounts;
}

export interface Requirement {
  /** A TRES; `tmp`; or `socket`, `core` and `thread`, for those of a node, a socket and a core. */
  readonly resource: string;
  /** On every node of the job. It depends on the kind of node only for a job that takes whole nodes. */
  readonly getPerNode: (kind: NodeKind) => Amount;
  readonly total?: Amount;
  /** The hardware first, and then each further restriction. Every kind has the same bounds. */
  readonly getCapacities: (kind: NodeKind) => Capacity[];
  /** A bound that the amount per node is not tested against. */
  readonly exemptBound?: CapacityBound;
  /** Restrictions that matter only to the sum over nodes. */
  readonly getTotalCapacities?: (kind: NodeKind) => Capacity[];
}

const UNBOUNDED = Number.POSITIVE_INFINITY;

function countGresPerNode(request: SelectionRequest, jobGres: JobGres): number {
  const needsTotal = request.hasGresTotal && request.selectionMaxNodes === 1;
  return Math.max(countMinGresPerNode(request, jobGres), needsTotal ? jobGres.total : 0);
}

/** The minimum that the job has on any one of its nodes. */
function countUnitsPerNode(request: SelectionRequest): UnitCounts {
  const { selectionMaxNodes, cpusPerTask, minCpusPerNode } = request;
  const task = countMinTasksPerNode(request);
  let gpuCount = 0;
  let gpuCpuCount = 0;
  for (const jobGres of request.gres.filter(({ isGpu }) => isGpu)) {
    // Selection tests the CPUs and the memory of each GPU type separately.
    gpuCount = Math.max(gpuCount, countGresPerNode(request, jobGres));
    gpuCpuCount = Math.max(
      gpuCpuCount,
      countGresPerNode(request, jobGres) * getEffectiveCpusPerGpu(jobGres, cpusPerTask),
    );
  }
  const cpu = request.hardware.isLinear
    ? minCpusPerNode
    : Math.max(task * cpusPerTask, minCpusPerNode, gpuCpuCount, selectionMaxNodes === 1 ? request.cpus : 0);
  return { node: 1, task, cpu, 'gres/gpu': gpuCount };
}

/** The CPUs and GPUs whose memory a node must have: Slurm rounds them up to whole cores, sockets or nodes. */
function countAllocatedUnits(request: SelectionRequest, kind: NodeKind): UnitCounts {
  const counts = countUnitsPerNode(request);
  const { rules, hardware } = request;
  if (request.selectsWholeNodes) {
    const gpu = request.gres.find(({ isGpu }) => isGpu);
    const cpu = hardware.isLinear ? kind.node.CPUs : countUsableCpus(request, kind);
    return { ...counts, cpu, 'gres/gpu': gpu === undefined ? 0 : countConfiguredGres(gpu, kind), roundedTo: 'node' };
  }
  if (rules.allocationUnit === 'cpu') return counts;
  const step = getMemoryStepCpus(request, kind);
  const isTaskPerCore = needsCoreMemoryPerTask(request);
  // Slurm steps down from the node's usable CPUs, so the result is congruent to them.
  const usableCount = countUsableCpus(request, kind);
  const cpu = isTaskPerCore
    ? counts.task * kind.threadsPerCore
    : usableCount - roundDown(usableCount - counts.cpu, step);
  return cpu > counts.cpu
    ? { ...counts, cpu, roundedTo: isTaskPerCore || step <= kind.threadsPerCore ? 'core' : 'socket' }
    : counts;
}

/** The cores of the sockets that enforce-binding assigns for `jobGres` on an idle node, in one attempt. */
function countAssignedCores(
  request: SelectionRequest,
  jobGres: JobGres,
  kind: NodeKind,
  isFirstAttempt: boolean,
): number {
  const { coresBySocket, socketCount } = kind;
  const gpus = jobGres.gpusByKind[kind.index];
  const cpusPerGpu = getMatchedCpusPerGpu(request, jobGres, isFirstAttempt);
  const targetCount = jobGres.perNode || (request.selectsWholeNodes ? UNBOUNDED : jobGres.total);
  const gpusBySocket = kind.gpusBySocket.map((socketGpus, socket) =>
    countBoundGpus(
      gpus.countIntersection(socketGpus),
      coresBySocket[socket] * getThreadsInUse(request, kind),
      cpusPerGpu,
    ),
  );
  // If the CPUs of the sockets allow too few GPUs, the bound is the cores that the GPUs alone would require.
  const isReachable = gpusBySocket.reduce((sum, count) => sum + count) >= countGresPerNode(request, jobGres);
  const counts = isReachable ? gpusBySocket : kind.gpusBySocket.map((socketGpus) => gpus.countIntersection(socketGpus));
  return coresBySocket
    .filter((_, socket) => isSocketRequired(socket, socketCount, counts, coresBySocket, targetCount))
    .reduce((sum, coreCount) => sum + coreCount, 0);
}

/** Under enforce-binding a job has only the sockets that are assigned for its GPUs. */
function countCoresNearGpus(request: SelectionRequest, kind: NodeKind): number {
  const gpu = request.gres.find(({ isGpu }) => isGpu);
  if (!request.enforcesBinding || gpu === undefined || gpu.gpusByKind[kind.index].overlaps(kind.gpusWithoutAffinity))
    return UNBOUNDED;
  return Math.max(countAssignedCores(request, gpu, kind, true), countAssignedCores(request, gpu, kind, false));
}

/** Under CR_Socket, a socket with a specialized core counts as in use. */
function countCpusOfWholeSockets({ rules }: SelectionRequest, kind: NodeKind): number {
  if (rules.allocationUnit !== 'socket') return UNBOUNDED;
  const wholeCount = Array.from(kind.coresBySocket).filter((cores) => cores === kind.coresPerSocket).length;
  return wholeCount * kind.coresPerSocket * kind.threadsPerCore;
}

function getCpuCapacities(request: SelectionRequest, kind: NodeKind): Capacity[] {
  const { CPUs, CpuSpecList } = kind.node;
  if (request.hardware.isLinear)
    return [
      {
        bound: 'CPUs',
        amount: countTaskSlotCpus(kind, request.details.tasksPerCore, request.cpusPerTask),
        value: CPUs,
      },
    ];
  const threadCount = countCpusPerCore(request, kind);
  return [
    { bound: 'CPUs', amount: CPUs, value: CPUs },
    {
      bound: CpuSpecList ? 'CpuSpecList' : 'CoreSpecCount',
      amount: Math.min(kind.cpuCount, countCpusOfWholeSockets(request, kind)),
      value: kind.socketCount * kind.coresPerSocket - kind.coreCount,
    },
    { bound: 'threads-in-use', amount: kind.coreCount * threadCount, value: threadCount },
    {
      bound: 'MaxCPUsPerNode',
      amount: request.partitionMaxCpusPerNode || UNBOUNDED,
      value: request.partitionMaxCpusPerNode,
    },
    { bound: 'gpu-sockets', amount: countCoresNearGpus(request, kind) * threadCount },
  ];
}

function countUsableCpus(request: SelectionRequest, kind: NodeKind): number {
  return Math.min(...getCpuCapacities(request, kind).map(({ amount }) => amount));
}

function createGresRequirement(request: SelectionRequest, jobGres: JobGres, isTestOnly: boolean): Requirement {
  const { name, type } = jobGres;
  const cpusPerGpu =
    getEffectiveCpusPerGpu(jobGres, request.cpusPerTask) || (jobGres.perTask && request.cpusPerTask / jobGres.perTask);
  const memoryPerGpu = request.rules.tracksMemory ? jobGres.memoryPerGpu : 0;
  const isOnOneGpu = jobGres.isShared && !request.rules.sharesMultipleGpus && (!isTestOnly || jobGres.perTask > 0);
  const countPerNode = (kind: NodeKind): number =>
    Math.max(
      countGresPerNode(request, jobGres),
      isOnOneGpu && request.isExclusive ? countConfiguredGres(jobGres, kind) : 0,
    );
  return {
    resource: `gres/${name}${type === undefined ? '' : `:${type}`}`,
    getPerNode: (kind) => ({ requested: countPerNode(kind), counts: countUnitsPerNode(request) }),
    total: {
      requested: request.hardware.isLinear ? 0 : jobGres.total,
      counts: countUnits(request, request.minNodes, request.cpus),
    },
    getCapacities: (kind) => [
      { bound: 'Gres', amount: countConfiguredGres(jobGres, kind) },
      { bound: 'one-gpu', amount: isOnOneGpu ? Math.max(0, ...listConfiguredShares(jobGres, kind)) : UNBOUNDED },
    ],
    getTotalCapacities: (kind) => [
      {
        bound: 'whole-tasks',
        amount: roundDown(countConfiguredGres(jobGres, kind), jobGres.perTask || 1),
        value: jobGres.perTask,
      },
      {
        bound: 'gpus-within-cpus',
        amount: computeUnitCount(countUsableCpus(request, kind), cpusPerGpu),
        value: cpusPerGpu,
      },
      { bound: 'gpus-within-memory', amount: computeUnitCount(kind.memoryMiB, memoryPerGpu), value: memoryPerGpu },
    ],
  };
}

function computeUnitCount(amount: number, amountPerUnit: number): number {
  return amountPerUnit > 0 ? floorDivide(amount, amountPerUnit) : UNBOUNDED;
}

function createCpuRequirement(request: SelectionRequest, memoryPerCpu: number): Requirement {
  const { cpusPerTask, details, gres, minNodes } = request;
  const gpuCpuCount = gres.reduce(
    (sum, jobGres) => sum + getEffectiveCpusPerGpu(jobGres, cpusPerTask) * jobGres.total,
    0,
  );
  const totalCpuCount = Math.max(request.cpus, gpuCpuCount, details.tasks * cpusPerTask);
  const counts = countUnitsPerNode(request);
  // Under enforce-binding, a node also provides one core for each assigned socket.
  const isAllocatedByCpu =
    !request.enforcesBinding &&
    !request.selectsWholeNodes &&
    request.rules.allocationUnit !== 'socket' &&
    !request.rules.isOneTaskPerCore;
  const isTotalOfTasks =
    !request.hardware.isLinear && (!isSizedByGpuCpus(request) || totalCpuCount === details.tasks * cpusPerTask);
  // With a fixed number of GPUs per node, a node runs only the tasks that the cores for those GPUs hold.
  const cpusPerGpu = gres.length === 1 && gres[0].perNode > 0 && gres[0].tasksPerGpu === 0 ? gres[0].cpusPerGpu : 0;
  return {
    resource: 'cpu',
    getPerNode: () => ({ requested: counts.cpu, counts }),
    total: { requested: totalCpuCount, counts: countUnits(request, minNodes, totalCpuCount) },
    getCapacities: (kind) => getCpuCapacities(request, kind),
    // Slurm tests the tasks against MaxCPUsPerNode, but not `--mincpus`.
    exemptBound:
      counts.cpu === request.minCpusPerNode && counts.task * cpusPerTask <= request.partitionMaxCpusPerNode
        ? 'MaxCPUsPerNode'
        : undefined,
    getTotalCapacities: (kind) => [
      {
        bound: 'cpus-per-gpu',
        amount: cpusPerGpu > 0 && isAllocatedByCpu ? roundUp(counts.cpu, getThreadsInUse(request, kind)) : UNBOUNDED,
        value: cpusPerGpu,
      },
      {
        bound: 'whole-tasks',
        amount: isTotalOfTasks ? roundDown(countUsableCpus(request, kind), cpusPerTask) : UNBOUNDED,
        value: cpusPerTask,
      },
      {
        bound: 'cpus-within-memory',
        amount: memoryPerCpu > 0 ? roundDown(floorDivide(kind.memoryMiB, memoryPerCpu), cpusPerTask) : UNBOUNDED,
        value: memoryPerCpu,
      },
    ],
  };
}

/** A job that takes whole nodes needs MaxCPUsPerNode to allow all of a node's CPUs. */
function createWholeNodeRequirement(request: SelectionRequest): Requirement {
  const value = request.partitionMaxCpusPerNode;
  const isApplicable = value > 0 && request.selectsWholeNodes && !request.hardware.isLinear;
  return {
    resource: 'cpu',
    getPerNode: ({ cpuCount: cpus }) => ({ requested: cpus, counts: countUnitsPerNode(request) }),
    getCapacities: () => [{ bound: 'MaxCPUsPerNode', amount: isApplicable ? value : UNBOUNDED, value }],
  };
}

function createMemoryRequirements(request: SelectionRequest, memoryPerCpu: number): Requirement[] {
  const { memory, rules, minNodes, hardware } = request;
  const memoryPerGpu = rules.tracksMemory ? (request.gres[0]?.memoryPerGpu ?? 0) : 0;
  const totals = countUnits(request, minNodes, request.cpus);
  const gpuTotals = request.gres.map((jobGres) => (jobGres.isGpu ? countJobGres(jobGres, minNodes) : 0));
  const getCapacities = ({ node, memoryMiB }: NodeKind): Capacity[] => [
    { bound: 'RealMemory', amount: node.RealMemory, value: node.RealMemory },
    { bound: 'MemSpecLimit', amount: rules.tracksMemory ? memoryMiB : UNBOUNDED, value: node.MemSpecLimit },
  ];
  const createProduct = (
    rate: number,
    unit: CountedUnit,
    total: UnitCounts | undefined,
    counts?: UnitCounts,
  ): Requirement => ({
    resource: 'mem',
    getPerNode: (kind) => {
      const perNode = counts ?? countAllocatedUnits(request, kind);
      return { requested: rate * perNode[unit], counts: perNode };
    },
    total: total && { requested: rate * total[unit], counts: total },
    getCapacities,
  });
  const counts = countUnitsPerNode(request);
  const requirements = [
    createProduct(memory.perNode, 'node', undefined),
    createProduct(memoryPerGpu, 'gres/gpu', { ...totals, 'gres/gpu': Math.max(0, ...gpuTotals) }),
    createProduct(memoryPerCpu, 'cpu', totals),
    // Even where memory is not tracked, a node must have the memory of one CPU.
    createProduct(memory.perCpu, 'cpu', undefined, { ...counts, cpu: 1 }),
  ];
  if (!hardware.isLinear || memory.perCpu + memory.perNode > 0) return requirements;
  return [{ resource: 'mem', getPerNode: ({ node }) => ({ requested: node.RealMemory, counts }), getCapacities }];
}

/** A minimum for one setting of a node. */
function createSettingRequirement(
  request: SelectionRequest,
  resource: string,
  bound: 'TmpDisk' | 'Sockets' | 'CoresPerSocket' | 'ThreadsPerCore',
  requested: number,
): Requirement {
  return {
    resource,
    getPerNode: () => ({ requested, counts: countUnitsPerNode(request) }),
    getCapacities: ({ node }) => [{ bound, amount: node[bound], value: node[bound] }],
  };
}

/** In the order in which they are tested. `isTestOnly` is as in `evaluateNode`. */
export function listRequirements(request: SelectionRequest, isTestOnly: boolean): Requirement[] {
  const { details } = request;
  const memoryPerCpu = isMemoryLimitPerCpu(request, isTestOnly) ? request.memory.perCpu : 0;
  return [
    ...request.gres.map((jobGres) => createGresRequirement(request, jobGres, isTestOnly)),
    createSettingRequirement(request, 'tmp', 'TmpDisk', details.resources.tmpDiskPerNode ?? 0),
    createSettingRequirement(request, 'socket', 'Sockets', details.socketsPerNode),
    createSettingRequirement(request, 'core', 'CoresPerSocket', details.coresPerSocket),
    createSettingRequirement(request, 'thread', 'ThreadsPerCore', details.threadsPerCore),
    createCpuRequirement(request, memoryPerCpu),
    createWholeNodeRequirement(request),
    ...createMemoryRequirements(request, memoryPerCpu),
  ];
}

// The amounts in a request that a user can reduce.

import { computeMinCpuCount, computeMinGpuCount, computeMinNodeCount } from '../../model/quantities.ts';
import type { Resources } from '../../model/request.ts';
import { isSharedGres } from '../../model/shared-gres.ts';
import { UNLIMITED } from '../../model/units.ts';
import type { Edit, FixKind } from './fix.ts';
import { createGpuCountEdit, GPU_FIELDS, isGpu } from './gpu-types.ts';
import { computeTargetRequest, createProbeJob, type FixTarget } from './target.ts';
import { listRoundLimits } from './time-limit.ts';

export interface ReducibleField {
  readonly kind: FixKind;
  /** The number of settings. All are below the current value, and `createEdit` takes 1 to `stepCount`. */
  readonly stepCount: number;
  readonly createEdit: (step: number) => Edit;
}

const MEMORY_FIELDS = ['memoryPerNode', 'memoryPerCpu', 'memoryPerGpu'] as const;

type MemoryField = (typeof MEMORY_FIELDS)[number];

/** The step of a round amount of memory. */
export function getMemoryUnitMiB(amountMiB: number): number {
  return amountMiB > 4096 ? 1024 : 100;
}

/** Sets one memory option, and removes the others because sbatch accepts only one. */
export function createMemoryEdit(resources: Resources, field: MemoryField, amountMiB: number): Edit {
  const conflicts = MEMORY_FIELDS.filter((other) => resources[other] !== undefined).map((other) => [other, null]);
  return { resources: { ...Object.fromEntries(conflicts), [field]: amountMiB } };
}

function createTimeField({ request, blockers }: FixTarget, currentMin: number): ReducibleField {
  const { timeMinMin = 0, timeLimitMin } = request;
  // A default that equals a configured maximum can be set explicitly.
  const maxMin = timeLimitMin === undefined ? currentMin : currentMin - 1;
  const configured = blockers.flatMap(({ setting, limit = 0 }) =>
    /\.Max(?:Time|Wall)$/.test(setting ?? '') && limit >= Math.max(1, timeMinMin) && limit <= maxMin ? [limit] : [],
  );
  const limits = [...new Set([...listRoundLimits(timeMinMin, maxMin), ...configured])].sort((a, b) => a - b);
  return {
    kind: 'time',
    stepCount: limits.length,
    createEdit: (step) => ({ request: { timeLimitMin: limits[step - 1] } }),
  };
}

function listMemoryFields(target: FixTarget, perNodeMiB: number): ReducibleField[] {
  const { resources } = target.request;
  const createField = (field: MemoryField, currentMiB: number, extraSteps = 0): ReducibleField => {
    const unitMiB = getMemoryUnitMiB(currentMiB);
    return {
      kind: 'memory',
      stepCount: Math.ceil(currentMiB / unitMiB) - 1 + extraSteps,
      createEdit: (step) => createMemoryEdit(resources, field, step * unitMiB),
    };
  };
  const field = MEMORY_FIELDS.find((name) => resources[name]) ?? 'memoryPerNode';
  const fields = [createField(field, resources[field] || perNodeMiB)];
  const defaultMiB = createProbeJob(target, target.request)?.partitionRequests[0].selection.gres[0]?.memoryPerGpu;
  const gpusPerNode = computeMinGpuCount(resources) / computeMinNodeCount(resources);
  if (field === 'memoryPerGpu' || !defaultMiB || gpusPerNode === 0) return fields;
  // DefMemPerGPU applies in spite of --mem. Only --mem-per-gpu overrides it, so the same total is requested that way.
  const requestedMiB =
    resources.memoryPerNode ??
    ((resources.memoryPerCpu ?? 0) * computeMinCpuCount(resources)) / computeMinNodeCount(resources);
  const perGpuMiB = requestedMiB / gpusPerNode || defaultMiB;
  return [...fields, createField('memoryPerGpu', Math.min(perGpuMiB, defaultMiB), 1)];
}

function listCpuFields(resources: Resources): ReducibleField[] {
  const kinds = {
    cpusPerTask: 'cpus',
    cpusPerGpu: 'cpus',
    minCpusPerNode: 'cpus',
    tasksPerNode: 'tasks',
    tasksPerGpu: 'tasks',
    tasks: 'tasks',
  } as const;
  return (Object.keys(kinds) as (keyof typeof kinds)[]).map((field) => {
    // With fewer tasks than nodes, sbatch also reduces the nodes and everything that is counted per node.
    const offset = field === 'tasks' ? (resources.minNodes ?? 1) - 1 : 0;
    return {
      kind: kinds[field],
      stepCount: (resources[field] ?? 0) - 1 - offset,
      createEdit: (step) => ({ resources: { [field]: offset + step } }),
    };
  });
}

function listGpuFields(resources: Resources): ReducibleField[] {
  return GPU_FIELDS.map((field) => ({
    kind: 'gpus',
    stepCount: (resources[field]?.find(isGpu)?.count ?? 0) - 1,
    createEdit: (count) => createGpuCountEdit(resources, field, count),
  }));
}

function listSharedGresFields(resources: Resources): ReducibleField[] {
  return GPU_FIELDS.map((field) => ({
    kind: 'gpus',
    stepCount: (resources[field]?.find(isSharedGres)?.count ?? 0) - 1,
    createEdit: (count) => ({
      resources: { [field]: resources[field]?.map((gres) => (isSharedGres(gres) ? { ...gres, count } : gres)) },
    }),
  }));
}

function createNodeField({ minNodes = 1, maxNodes = minNodes }: Resources): ReducibleField {
  return {
    kind: 'nodes',
    stepCount: maxNodes - 1,
    createEdit: (step) => ({ resources: { minNodes: Math.min(minNodes, step), maxNodes: step } }),
  };
}

export function listReducibleFields(target: FixTarget): ReducibleField[] {
  const { resources, timeLimitMin } = target.request;
  const effectiveRequest = computeTargetRequest(target);
  const fields = [
    createTimeField(target, timeLimitMin ?? effectiveRequest?.timeLimitMin ?? UNLIMITED),
    ...listMemoryFields(
      target,
      effectiveRequest === undefined ? 0 : effectiveRequest.memoryMiB / effectiveRequest.nodeCount,
    ),
    ...listCpuFields(resources),
    ...listGpuFields(resources),
    ...listSharedGresFields(resources),
    createNodeField(resources),
  ];
  return fields.filter(({ stepCount }) => stepCount > 0);
}

// The GPU models that a request can be allocated.
import type { Job } from '../../engine/query.ts';
import type { GresCount } from '../../model/cluster.ts';
import type { Resources } from '../../model/request.ts';
import type { Edit } from './fix.ts';

export const GPU_FIELDS = ['gres', 'gpus', 'gpusPerNode', 'gpusPerTask'] as const;

export function isGpu({ name }: GresCount): boolean {
  return name === 'gpu';
}

/** The types of the GPUs that the job can be allocated in its partitions. */
export function listGpuTypes(job: Job | undefined): string[] {
  const types = (job?.partitionRequests ?? []).flatMap(
    ({ selection: { hardware, candidates, gres, details, minNodes } }) => {
      const { requiredNodes } = details;
      const usableNodes = requiredNodes !== undefined && requiredNodes.count() >= minNodes ? requiredNodes : candidates;
      const models = gres.find(({ isGpu }) => isGpu)?.models ?? [];
      return hardware.kinds
        .filter(({ nodes }) => nodes.overlaps(usableNodes))
        .flatMap(({ gpuModels }) => models.filter((model) => gpuModels.includes(model)))
        .flatMap((model) => hardware.gresModels[model].type ?? []);
    },
  );
  return [...new Set(types)];
}

export function findRequestedGpuType(resources: Resources): string | undefined {
  return GPU_FIELDS.flatMap((field) => resources[field] ?? []).find((gres) => isGpu(gres) && gres.type)?.type;
}

/** Sets the type in every GPU option, or removes it if `type` is undefined. */
export function createGpuTypeEdit(resources: Resources, type: string | undefined): Edit {
  const setType = (gres: GresCount): GresCount =>
    isGpu(gres) ? { name: gres.name, ...(type && { type }), count: gres.count } : gres;
  const fields = GPU_FIELDS.filter((field) => resources[field]?.some(isGpu));
  return { resources: Object.fromEntries(fields.map((field) => [field, resources[field]?.map(setType)])) };
}

/** Sets the number of GPUs in one option, and keeps their type and the other GRES. */
export function createGpuCountEdit(resources: Resources, field: (typeof GPU_FIELDS)[number], count: number): Edit {
  const list = resources[field] ?? [];
  const gpus = list.find(isGpu);
  const updated = gpus ? list.with(list.indexOf(gpus), { ...gpus, count }) : [...list, { name: 'gpu', count }];
  return { resources: { [field]: updated } };
}

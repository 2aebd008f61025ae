// Edits that satisfy a job_submit.lua which rejects a job. Its conditions are not known, so each edit is tried.
import { previewSubmission } from '../../engine/query.ts';
import { computeMinGpuCount } from '../../model/quantities.ts';
import type { Request } from '../../model/request.ts';
import type { Edit } from './fix.ts';
import { createGpuTypeEdit, findRequestedGpuType } from './gpu-types.ts';
import { createAddition } from './site-rules.ts';
import { applyEdit, type FixTarget, mergeEdits } from './target.ts';

/** The options that filters commonly require. */
const REQUIRED_FIELDS = [
  'timeLimitMin',
  'memoryPerNode',
  'memoryPerCpu',
  'account',
  'partitions',
  'qos',
  'gres',
  'cpusPerTask',
  'tasks',
  'minNodes',
] as const;

const MAX_EDIT_COUNT = 4;

/** Identifies the filter's objection to `request`. Undefined if it has none. */
export function findFilterObjection({ context, spec }: FixTarget, request: Request): string | undefined {
  const result = previewSubmission(context.state, spec.user, request);
  if ('resources' in result || !['filter', 'filter-error'].includes(result.cause.kind)) return undefined;
  // The numbers in a message may be the request's own amounts.
  return result.cause.kind === 'filter' && result.cause.location
    ? JSON.stringify([result.cause.location, result.cause.caller])
    : `${result.details}`.replace(/\d+/g, '');
}

function listAdditions(target: FixTarget): Edit[] {
  const { context, request } = target;
  const { resources } = request;
  const fields: Record<string, unknown> = { ...request, ...resources };
  const hasMemory = (resources.memoryPerNode ?? resources.memoryPerCpu ?? resources.memoryPerGpu) !== undefined;
  const hasGpus = computeMinGpuCount(resources) > 0;
  // The same GPUs under another option would evade the filter, not satisfy it.
  const isMissing = (field: string): boolean =>
    field.startsWith('memory') ? !hasMemory : field === 'gres' ? !hasGpus : fields[field] === undefined;
  const gpuTypes = context.state.cluster.hardware.gresModels.flatMap(({ name, type }) =>
    name === 'gpu' && hasGpus && findRequestedGpuType(resources) === undefined ? (type ?? []) : [],
  );
  return [
    ...REQUIRED_FIELDS.filter(isMissing).flatMap((field) => createAddition(target, field) ?? []),
    ...gpuTypes.map((type) => createGpuTypeEdit(resources, type)),
  ];
}

/** Adds the options without which the filter rejects the job, for one objection after another. */
export function findFilterEdit(target: FixTarget): Edit | undefined {
  if (target.context.state.cluster.setup.jobSubmit === undefined) return undefined;
  let combined: Edit | undefined;
  for (let count = 0; count < MAX_EDIT_COUNT; count++) {
    const request = applyEdit(target.request, combined);
    const objection = findFilterObjection(target, request);
    if (objection === undefined) break;
    const trials = listAdditions({ ...target, request }).map((edit) => ({
      edit,
      objection: findFilterObjection(target, applyEdit(request, edit)),
    }));
    const best =
      trials.find((trial) => trial.objection === undefined) ?? trials.find((trial) => trial.objection !== objection);
    if (best === undefined) break;
    combined = mergeEdits(combined, best.edit);
  }
  return combined;
}

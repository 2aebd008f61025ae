// Edits that satisfy a site rule which rejects a job for giving or omitting an option.
import { findRejectingRule } from '../../engine/query.ts';
import { getDefaultPartitionName } from '../../model/cluster.ts';
import { computeMinGpuCount, computeMinNodeCount, computeMinTaskCount } from '../../model/quantities.ts';
import type { RequestField, Rule } from '../../model/rule.ts';
import { UNLIMITED } from '../../model/units.ts';
import type { Edit } from './fix.ts';
import { findRequestedGpuType, GPU_FIELDS, isGpu } from './gpu-types.ts';
import { createMemoryEdit } from './reducible-fields.ts';
import { applyEdit, type FixTarget } from './target.ts';

/** Suggested if a rule requires an option for which the cluster has no default. */
const FALLBACK = { timeLimitMin: 24 * 60, memoryMiB: 4096 };

/** Requests the same GPUs with another option, or one GPU if there are none. */
export function createGpuOptionEdit({ request }: FixTarget, field: 'gres' | 'gpus' | 'gpusPerNode'): Edit {
  const { resources } = request;
  const type = findRequestedGpuType(resources);
  const count = Math.ceil(
    Math.max(1, computeMinGpuCount(resources)) / (field === 'gpus' ? 1 : computeMinNodeCount(resources)),
  );
  const listOtherGres = (name: (typeof GPU_FIELDS)[number]) => resources[name]?.filter((gres) => !isGpu(gres)) ?? [];
  const removals = GPU_FIELDS.filter((name) => resources[name]?.some(isGpu)).map((name) => {
    const otherGres = listOtherGres(name);
    return [name, otherGres.length > 0 ? otherGres : null];
  });
  const list = [{ name: 'gpu', ...(type && { type }), count }, ...listOtherGres(field)];
  return { resources: { ...Object.fromEntries(removals), [field]: list } };
}

/** Adds an option with the value that is implied or is the default. Undefined if there is no such value. */
export function createAddition(target: FixTarget, field: RequestField): Edit | undefined {
  const { context, spec, request } = target;
  const { resources } = request;
  const { setup, associations } = context.state.cluster;
  const partitionName = request.partitions?.[0] ?? getDefaultPartitionName(setup.partitions);
  const partition = setup.partitions.find(({ name }) => name === partitionName);
  switch (field) {
    case 'gres':
    case 'gpus':
    case 'gpusPerNode':
      return createGpuOptionEdit(target, field);
    case 'timeLimitMin': {
      const limitMin = partition?.DefaultTime ?? partition?.MaxTime ?? UNLIMITED;
      return { request: { timeLimitMin: limitMin === UNLIMITED ? FALLBACK.timeLimitMin : limitMin } };
    }
    case 'memoryPerNode':
    case 'memoryPerCpu':
    case 'memoryPerGpu':
      return createMemoryEdit(resources, field, FALLBACK.memoryMiB);
    case 'minNodes':
      return { resources: { minNodes: computeMinNodeCount(resources), maxNodes: computeMinNodeCount(resources) } };
    case 'tasks':
      return { resources: { tasks: computeMinTaskCount(resources) } };
    case 'cpusPerTask':
      return { resources: { cpusPerTask: 1 } };
    case 'partitions':
      return partition && { request: { partitions: [partition.name] } };
    case 'account': {
      const account = setup.users.find(({ name }) => name === spec.user)?.DefaultAccount;
      return account === undefined ? undefined : { request: { account } };
    }
    case 'qos': {
      const qos = associations.listForUser(spec.user)[0]?.qos[0];
      return qos === undefined ? undefined : { request: { qos } };
    }
    default:
      return undefined;
  }
}

/** The first edit that adds an option which the rule requires, or removes one which it forbids, and so passes it. */
export function findRuleEdit(target: FixTarget): Edit | undefined {
  const { context, spec, request } = target;
  const { cluster } = context.state;
  const rule = findRejectingRule(cluster, spec.user, request);
  if (rule === undefined) return undefined;
  const listFields = (conditions: Rule['when'], kind: 'given' | 'missing'): RequestField[] =>
    conditions.flatMap((condition) => (condition.kind === kind ? condition.fields : []));
  const required = [...listFields(rule.when, 'missing'), ...listFields(rule.unless, 'given')];
  // If the rule also tests a range, the amount causes the rejection, not the presence of the option.
  const hasRange = rule.when.some(({ kind }) => kind === 'range');
  const forbidden = hasRange ? [] : [...listFields(rule.when, 'given'), ...listFields(rule.unless, 'missing')];
  const removals = forbidden.flatMap((field): Edit[] => {
    if (GPU_FIELDS.some((name) => name === field))
      return (['gres', 'gpus'] as const).map((other) => createGpuOptionEdit(target, other));
    return [field in request.resources ? { resources: { [field]: null } } : { request: { [field]: null } }];
  });
  return [...required.flatMap((field) => createAddition(target, field) ?? []), ...removals].find(
    (edit) => findRejectingRule(cluster, spec.user, applyEdit(request, edit)) !== rule,
  );
}

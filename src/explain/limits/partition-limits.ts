// The limits that do not come from slurmdbd: those of a partition, and those of the site's rules.
import { type CompiledConfig, getMaxTimeMin, getMemorySetting, isConditionMet } from '../../engine/query.ts';
import type { Qos, User } from '../../model/accounting.ts';
import type { Request } from '../../model/request.ts';
import type { Condition, Quantity, Rule } from '../../model/rule.ts';
import type { EffectiveLimit } from './effective-limit.ts';

type LimitedQuantity = Pick<EffectiveLimit, 'measure' | 'resource'>;

export function listPartitionLimits(cluster: CompiledConfig, partitionIndex: number, qos: Qos): EffectiveLimit[] {
  const partition = cluster.setup.partitions[partitionIndex];
  const path = `partitions.${partition.name}`;
  const memory = getMemorySetting('MaxMemPer', partitionIndex, cluster.hardware);
  const memoryPath = partition.MaxMemPerCPU || partition.MaxMemPerNode ? path : 'config';
  const maxNodes = qos.Flags.includes('PartitionMaxNodes') ? Infinity : partition.MaxNodes;
  const minNodes = qos.Flags.includes('PartitionMinNodes') || partition.MinNodes <= 1 ? Infinity : partition.MinNodes;
  // biome-ignore format: one row for each limit
  const limits: Omit<EffectiveLimit, 'sharedPartitions'>[] = [
    { scope: 'job', measure: 'time-limit', limit: getMaxTimeMin(partition, qos), setting: `${path}.MaxTime` },
    { scope: 'job', measure: 'of-job', resource: 'node', limit: maxNodes, setting: `${path}.MaxNodes` },
    { scope: 'job', measure: 'minimum', resource: 'node', limit: minNodes, setting: `${path}.MinNodes` },
    { scope: 'job', measure: 'of-node', resource: 'mem', limit: memory.perNode || Infinity, setting: `${memoryPath}.MaxMemPerNode` },
    { scope: 'job', measure: 'per-cpu', resource: 'mem', limit: memory.perCpu || Infinity, setting: `${memoryPath}.MaxMemPerCPU` },
    { scope: 'all', measure: 'of-node', resource: 'cpu', limit: partition.MaxCPUsPerNode, setting: `${path}.MaxCPUsPerNode` },
  ];
  return limits.filter(({ limit }) => limit < Infinity).map((limit) => ({ ...limit, sharedPartitions: [] }));
}

const LIMITED_QUANTITIES: Record<Quantity, LimitedQuantity> = {
  time: { measure: 'time-limit' },
  nodes: { measure: 'of-job', resource: 'node' },
  cpus: { measure: 'of-job', resource: 'cpu' },
  gpus: { measure: 'of-job', resource: 'gres/gpu' },
  mem: { measure: 'of-node', resource: 'mem' },
  'cpus-per-gpu': { measure: 'per-gpu', resource: 'cpu' },
  tasks: { measure: 'tasks' },
  'array-tasks': { measure: 'array-tasks' },
};

/** Whether `condition` depends only on who submits, and to which partition and QOS. */
function isRouteCondition(condition: Condition): boolean {
  return condition.kind === 'label'
    ? ['user', 'group', 'account', 'qos', 'partition'].includes(condition.label)
    : condition.kind !== 'range' && condition.fields.every((field) => field === 'partitions');
}

/** Defined if `rule` rejects every job above or below some amount, whatever its other options. */
export function findRuleLimit({ name, when, unless, reject }: Rule): EffectiveLimit | undefined {
  const [range, ...otherConditions] = when.filter((condition) => !isRouteCondition(condition));
  if (reject === undefined || range?.kind !== 'range' || otherConditions.length > 0) return undefined;
  if (!unless.every(isRouteCondition)) return undefined;
  const { measure, resource } = LIMITED_QUANTITIES[range.quantity];
  const common = { scope: 'job', resource, setting: `rules.${name}`, sharedPartitions: [] } as const;
  if (range.max === Infinity && range.min > 0) return { ...common, measure, limit: Math.ceil(range.min) - 1 };
  if (range.min > 0 || range.max === Infinity || measure !== 'of-job') return undefined;
  return { ...common, measure: 'minimum', limit: Math.floor(range.max) + 1 };
}

/** The limits that the site's rules put on the jobs of `user` with the partition, account and QOS of `request`. */
export function listRuleLimits(rules: readonly Rule[], request: Request, user: User): EffectiveLimit[] {
  const isMet = (condition: Condition): boolean =>
    condition.kind === 'range' || isConditionMet(condition, request, user);
  return rules.flatMap((rule) => {
    const isExempt = rule.unless.length > 0 && rule.unless.every(isMet);
    return (rule.when.every(isMet) && !isExempt && findRuleLimit(rule)) || [];
  });
}

// A site's `rules`, which are applied to a request before slurmctld validates it.

import type { User } from '../../model/accounting.ts';
import {
  computeMinCpuCount,
  computeMinGpuCount,
  computeMinNodeCount,
  computeMinTaskCount,
} from '../../model/quantities.ts';
import type { EvaluatedCondition, Rejection } from '../../model/rejection.ts';
import type { Request, Resources } from '../../model/request.ts';
import type { Condition, Label, Quantity, RequestPatch, Rule } from '../../model/rule.ts';
import { copyWith } from '../../util/copy-with.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { FilterResult } from '../config/name-resolution.ts';
import { listFeatures } from '../placement/request/features.ts';

/** Returns `request` itself if no rule changes it. A Request has `resources`, and a Rejection does not. */
export function applyRules(rules: readonly Rule[], request: Request, user: User): Request | Rejection {
  let current = request;
  for (const rule of rules) {
    const { when, unless, reject, set, defaults } = rule;
    const isMet = (condition: Condition): boolean => isConditionMet(condition, current, user);
    if (!when.every(isMet) || (unless.length > 0 && unless.every(isMet))) continue;
    if (reject !== undefined) return { details: [reject], cause: describeRule(rule, current, user) };
    if (set !== undefined) current = mergeRequests(current, set);
    if (defaults !== undefined) current = mergeRequests(defaults, current);
  }
  return current;
}

/** The TRES name of each quantity that has one. */
const TRES_BY_QUANTITY: Partial<Record<Quantity, string>> = {
  nodes: 'node',
  cpus: 'cpu',
  gpus: 'gres/gpu',
  mem: 'mem',
};

function describeRule({ name, when, unless }: Rule, request: Request, user: User): Rejection['cause'] {
  const evaluate = (condition: Condition): EvaluatedCondition => ({
    condition,
    amount: condition.kind === 'range' ? QUANTITY_GETTERS[condition.quantity](request) : undefined,
    names:
      condition.kind === 'label'
        ? LABEL_GETTERS[condition.label](request, user).filter((label) => label !== undefined)
        : undefined,
  });
  const unmetCondition = unless.find((condition) => !isConditionMet(condition, request, user));
  const cause = {
    kind: 'site-rule',
    rule: name,
    setting: `rules.${name}`,
    conditions: when.map(evaluate),
    unmetExemption: unmetCondition && evaluate(unmetCondition),
  } as const;
  const range = when.find((condition) => condition.kind === 'range');
  if (range === undefined) return cause;
  // The limit is the nearest whole amount outside the range that the rule rejects.
  const limit = range.min > 0 ? Math.ceil(range.min) - 1 : Math.floor(range.max) + 1;
  return {
    ...cause,
    resource: TRES_BY_QUANTITY[range.quantity],
    limit: Number.isSafeInteger(limit) ? limit : undefined,
    requested: QUANTITY_GETTERS[range.quantity](request),
  };
}

export function isConditionMet(condition: Condition, request: Request, user: User): boolean {
  if (condition.kind === 'range') {
    const amount = QUANTITY_GETTERS[condition.quantity](request);
    return amount !== undefined && amount >= condition.min && amount <= condition.max;
  }
  if (condition.kind === 'label') {
    return LABEL_GETTERS[condition.label](request, user).some(
      (name) => name !== undefined && condition.anyOf.includes(name),
    );
  }
  const isGiven = condition.fields.some((field) => field in request || field in request.resources);
  return isGiven === (condition.kind === 'given');
}

const QUANTITY_GETTERS: Record<Quantity, (request: Request) => number | undefined> = {
  time: (request) => request.timeLimitMin,
  nodes: ({ resources }) => computeMinNodeCount(resources),
  tasks: ({ resources }) => computeMinTaskCount(resources),
  cpus: ({ resources }) => computeMinCpuCount(resources),
  gpus: ({ resources }) => computeMinGpuCount(resources),
  'cpus-per-gpu': ({ resources }) =>
    computeMinGpuCount(resources) > 0 ? computeMinCpuCount(resources) / computeMinGpuCount(resources) : undefined,
  mem: ({ resources }) => computeMemoryPerNode(resources),
  'array-tasks': (request) => request.array?.tasks.length ?? 0,
};

const LABEL_GETTERS: Record<Label, (request: Request, user: User) => readonly (string | undefined)[]> = {
  user: (_, user) => [user.name],
  group: (_, user) => [user.name, ...user.Groups],
  account: (request, user) => [request.account ?? user.DefaultAccount],
  qos: (request) => request.qos?.split(',') ?? [undefined],
  partition: (request) => request.partitions ?? [],
  reservation: (request) => [request.reservation],
  name: (request) => [request.name],
  gres: ({ resources }) =>
    [resources.gres, resources.gpus, resources.gpusPerNode, resources.gpusPerTask]
      .flatMap((counts) => counts ?? [])
      .flatMap(({ name, type, count }) => (count > 0 ? [name, type && `${name}:${type}`] : [])),
  feature: ({ resources }) => (resources.constraint === undefined ? [] : listFeatures(resources.constraint)),
};

function computeMemoryPerNode(resources: Resources): number | undefined {
  if (resources.memoryPerCpu !== undefined)
    return (resources.memoryPerCpu * computeMinCpuCount(resources)) / computeMinNodeCount(resources);
  if (resources.memoryPerGpu !== undefined)
    return (resources.memoryPerGpu * computeMinGpuCount(resources)) / computeMinNodeCount(resources);
  return resources.memoryPerNode;
}

/** Groups of mutually exclusive options: setting one removes the others of its group. */
const EXCLUSIVE_OPTIONS: readonly (readonly (keyof Resources)[])[] = [
  ['memoryPerNode', 'memoryPerCpu', 'memoryPerGpu'],
  ['cpusPerTask', 'cpusPerGpu'],
  ['minNodes', 'maxNodes'],
  ['gres', 'gpus', 'gpusPerNode', 'gpusPerTask'],
];

function mergeRequests<Base extends RequestPatch, Patch extends RequestPatch>(base: Base, patch: Patch): Base & Patch {
  const replacedFields = EXCLUSIVE_OPTIONS.filter((fields) => fields.some((field) => field in patch.resources)).flat();
  const keptEntries = Object.entries(base.resources).filter(
    ([field]) => !replacedFields.includes(field as keyof Resources),
  );
  return copyWith(base, { ...patch, resources: copyWith(Object.fromEntries(keptEntries), patch.resources) });
}

/** Applies the site's rules, and caches the result by request and user. */
export function filterRequest(cluster: CompiledConfig, request: Request, user: number): FilterResult {
  const { rules, users } = cluster.setup;
  if (rules.length === 0) return request;
  const cached = cluster.filterCache.get(request)?.get(user);
  if (cached !== undefined) return cached;
  const result = applyRules(rules, request, users[user]);
  cluster.filterCache.set(request, (cluster.filterCache.get(request) ?? new Map()).set(user, result));
  return result;
}

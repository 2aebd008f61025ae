// Corrections of options that make sbatch reject a job whatever the load of the cluster.

import { canUseReservation, checkSelectType, findReservation, isValidDependency } from '../../engine/query.ts';
import { type GresCount, getDefaultPartitionName } from '../../model/cluster.ts';
import { isMigType } from '../../model/gres-names.ts';
import {
  computeMinCpuCount,
  computeMinGpuCount,
  computeMinNodeCount,
  computeMinTaskCount,
} from '../../model/quantities.ts';
import type { Constraint } from '../../model/request.ts';
import { MINUTE, resolveTimeSpec } from '../../model/units.ts';
import { findClosestMatch } from '../../util/closest-match.ts';
import type { Edit } from './fix.ts';
import { createGpuTypeEdit, findRequestedGpuType, GPU_FIELDS, isGpu } from './gpu-types.ts';
import { createMemoryEdit } from './reducible-fields.ts';
import { findFilterEdit } from './site-filter.ts';
import { createGpuOptionEdit, findRuleEdit } from './site-rules.ts';
import { applyEdit, createProbeJob, type FixTarget, mergeEdits } from './target.ts';

/** Returns undefined if the options that it inspects are valid. */
type Corrector = (target: FixTarget) => Edit | undefined;

/** `name` if it is known, or else a known name that it may be a misspelling of. */
function correctName(name: string, known: readonly string[]): string | undefined {
  return known.includes(name) ? name : findClosestMatch(name, known);
}

function isEqual(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function correctPartitions({ context, request }: FixTarget): Edit | undefined {
  const { partitions } = context.state.cluster.setup;
  if (request.partitions === undefined) return undefined;
  const known = partitions.filter(({ name, Hidden }) => !Hidden || request.partitions?.includes(name));
  const knownNames = known.map(({ name }) => name);
  const names = request.partitions.flatMap((name) => correctName(name, knownNames) ?? []);
  if (isEqual(names, request.partitions)) return undefined;
  const corrected = names.length > 0 ? [...new Set(names)] : [getDefaultPartitionName(partitions)].filter(Boolean);
  return corrected.length > 0 ? { request: { partitions: corrected } } : undefined;
}

function correctAccount({ context, spec, request }: FixTarget): Edit | undefined {
  const { associations, enforces, setup } = context.state.cluster;
  if (request.account === undefined || !enforces.associations) return undefined;
  const accounts = associations.listForUser(spec.user).map(({ account }) => account);
  const account =
    correctName(request.account, accounts) ?? setup.users.find(({ name }) => name === spec.user)?.DefaultAccount;
  return account === undefined || account === request.account ? undefined : { request: { account } };
}

function correctQos(target: FixTarget): Edit | undefined {
  const { context, request } = target;
  const { enforces, qos: allQos, hasAccounting } = context.state.cluster;
  if (request.qos === undefined || !hasAccounting) return undefined;
  const limits = createProbeJob(target, applyEdit(request, { request: { qos: null } }))?.partitionRequests[0].limits;
  if (limits === undefined) return undefined;
  const granted = (enforces.qos ? limits.association?.qos : undefined) ?? [...allQos.keys()];
  const qos = correctName(request.qos, granted) ?? limits.qos.name;
  return qos === request.qos ? undefined : { request: { qos } };
}

function correctReservation(target: FixTarget): Edit | undefined {
  const { context, request } = target;
  const { state } = context;
  if (request.reservation === undefined) return undefined;
  const limits = createProbeJob(target, request)?.partitionRequests[0].limits;
  const usable = state.reservations.filter(
    (reservation) => limits === undefined || canUseReservation(state.cluster, reservation, limits),
  );
  const usableNames = usable.map(({ name }) => name);
  if (usableNames.includes(request.reservation)) return undefined;
  const reservation = findReservation(state, request.reservation);
  if (reservation === undefined)
    return { request: { reservation: findClosestMatch(request.reservation, usableNames) ?? null } };
  // Another account of the user keeps the job in its reservation.
  const account = state.cluster.associations
    .listForUser(target.spec.user)
    .map((association) => association.account)
    .find((name) => {
      const probe = createProbeJob(target, applyEdit(request, { request: { account: name } }));
      return probe !== undefined && canUseReservation(state.cluster, reservation, probe.partitionRequests[0].limits);
    });
  return { request: account === undefined ? { reservation: null } : { account } };
}

function correctFeatures({ context, request: { resources } }: FixTarget): Edit | undefined {
  const known = [...new Set(context.state.cluster.hardware.kinds.flatMap(({ node }) => node.Features))];
  const correctConstraint = (constraint: Constraint): Constraint | undefined => {
    if (constraint.kind === 'feature') {
      const name = correctName(constraint.name, known);
      return name === undefined ? undefined : { kind: 'feature', name };
    }
    const terms = constraint.terms.flatMap((term) => correctConstraint(term) ?? []);
    return terms.length > 1 ? { kind: constraint.kind, terms } : terms[0];
  };
  const edits = (['constraint', 'prefer'] as const).map((field) => {
    const corrected = resources[field] && correctConstraint(resources[field]);
    return isEqual(corrected, resources[field]) ? undefined : { resources: { [field]: corrected ?? null } };
  });
  return mergeEdits(...edits);
}

/** An unknown node name is removed: a similar one is another node. A node in both lists is required. */
function correctNodeLists({ context, request: { resources } }: FixTarget): Edit | undefined {
  const { nodeList, excludedNodes } = resources;
  if (nodeList === undefined && excludedNodes === undefined) return undefined;
  const known = new Set(context.state.cluster.setup.nodes.map(({ name }) => name));
  const required = new Set(nodeList).intersection(known);
  const excluded = new Set(excludedNodes).intersection(known).difference(required);
  const toList = (names: Set<string>): string[] | null => (names.size > 0 ? [...names] : null);
  return {
    resources: {
      ...(required.size < (nodeList?.length ?? 0) && { nodeList: toList(required) }),
      ...(excluded.size < (excludedNodes?.length ?? 0) && { excludedNodes: toList(excluded) }),
    },
  };
}

function correctGres({ context, request: { resources } }: FixTarget): Edit | undefined {
  const { gresModels } = context.state.cluster.hardware;
  const knownNames = gresModels.map(({ name }) => name);
  const correctGresCount = (gres: GresCount): GresCount[] => {
    const name = correctName(gres.name, knownNames);
    if (name === undefined) return [];
    if (gres.type === undefined) return [{ ...gres, name }];
    const types = gresModels.flatMap((model) => (model.name === name ? (model.type ?? []) : []));
    if (types.length === 0) return [{ name, count: gres.count }];
    const { type } = gres;
    const comparable = types.filter((other) => other === type || isMigType(other) === isMigType(type));
    return [{ ...gres, name, type: correctName(type, comparable) ?? type }];
  };
  const edits = GPU_FIELDS.map((field) => {
    const corrected = resources[field]?.flatMap(correctGresCount);
    if (corrected === undefined || isEqual(corrected, resources[field])) return undefined;
    return { resources: { [field]: corrected.length > 0 ? corrected : null } };
  });
  return mergeEdits(...edits);
}

/** Adds the count, or the GPU type, that another option presumes. */
function correctGpuCounts(target: FixTarget): Edit | undefined {
  if (createProbeJob(target, target.request) !== undefined) return undefined;
  const { resources } = target.request;
  const { gpus, gpusPerTask, tasks, tasksPerNode, cpusPerGpu, memoryPerGpu, tasksPerGpu } = resources;
  const requested = GPU_FIELDS.flatMap((field) => resources[field] ?? []).filter(isGpu);
  const type = findRequestedGpuType(resources);
  if (type !== undefined && requested.some((gres) => gres.type === undefined))
    return createGpuTypeEdit(resources, type);
  if (requested.length === 0 && (cpusPerGpu ?? memoryPerGpu ?? (tasks ? undefined : tasksPerGpu)) !== undefined)
    return createGpuOptionEdit(target, 'gres');
  const lacksTaskCount = gpusPerTask !== undefined && (tasks ?? tasksPerNode ?? gpus) === undefined;
  return lacksTaskCount ? { resources: { tasks: computeMinNodeCount(resources) } } : undefined;
}

/** select/linear accepts GPUs only as `--gres`, and no option that is counted per GPU. */
function correctGpuOptions(target: FixTarget): Edit | undefined {
  const { context, request } = target;
  const { resources } = request;
  if (checkSelectType(context.state.cluster, request) === undefined) return undefined;
  const { cpusPerGpu, memoryPerGpu } = resources;
  const gpusPerNode = Math.ceil(computeMinGpuCount(resources) / computeMinNodeCount(resources));
  const cpusPerTask = Math.ceil(computeMinCpuCount(resources) / computeMinTaskCount(resources));
  return mergeEdits(
    createGpuOptionEdit(target, 'gres'),
    cpusPerGpu === undefined ? undefined : { resources: { cpusPerGpu: null, cpusPerTask } },
    memoryPerGpu === undefined ? undefined : createMemoryEdit(resources, 'memoryPerNode', memoryPerGpu * gpusPerNode),
  );
}

function correctLicenses({ context, request: { licenses } }: FixTarget): Edit | undefined {
  const { Licenses } = context.state.cluster.config;
  const corrected = [...(licenses ?? [])].flatMap(([requested, count]): [string, number][] => {
    const name = correctName(requested, [...Licenses.keys()]);
    return name === undefined ? [] : [[name, Math.min(count, Licenses.get(name) ?? 0)]];
  });
  if (isEqual(corrected, [...(licenses ?? [])])) return undefined;
  return { request: { licenses: corrected.length > 0 ? new Map(corrected) : null } };
}

/** Keeps the tasks that MaxArraySize, MaxJobCount and the limits on submitted jobs allow in one array. */
function correctArray({ context, request: { array }, blockers }: FixTarget): Edit | undefined {
  if (array === undefined) return undefined;
  const { config, params } = context.state.cluster;
  const submitLimits = blockers.flatMap((blocker) =>
    blocker.cause === 'limit' && blocker.measure === 'submitted-jobs' ? [blocker] : [],
  );
  const maxCount = Math.min(
    params.max_array_tasks ?? Infinity,
    config.MaxJobCount - 1,
    // An array that is within a limit is accepted once other jobs have ended.
    ...submitLimits.map(({ limit = 0, used = 0 }) => (array.tasks.length > limit ? limit - used : Infinity)),
  );
  const tasks = array.tasks.filter((task) => task < config.MaxArraySize).slice(0, Math.max(0, maxCount));
  const { maxIndex = 0, maxStep = 0 } = array.ranges ?? {};
  const isChanged = tasks.length < array.tasks.length || Math.max(maxIndex, maxStep) >= config.MaxArraySize;
  return tasks.length > 0 && isChanged ? { request: { array: { tasks, throttle: array.throttle } } } : undefined;
}

function correctDependency({ context, spec, request: { dependency } }: FixTarget): Edit | undefined {
  if (dependency === undefined) return undefined;
  const terms = dependency.terms.filter((term) =>
    isValidDependency(context.state, { ...dependency, terms: [term] }, spec.id),
  );
  if (terms.length === dependency.terms.length) return undefined;
  return { request: { dependency: terms.length > 0 ? { ...dependency, terms } : null } };
}

function correctTimeMin({ context, request }: FixTarget): Edit | undefined {
  const { timeMinMin = 0, timeLimitMin = Infinity, partitions } = request;
  const allPartitions = context.state.cluster.setup.partitions;
  const names = partitions ?? [getDefaultPartitionName(allPartitions)];
  const maxTimeMin = Math.max(
    ...allPartitions.filter(({ name }) => names.includes(name)).map(({ MaxTime }) => MaxTime),
  );
  const maxMin = Math.min(timeLimitMin, maxTimeMin > 0 ? maxTimeMin : Infinity);
  return timeMinMin > maxMin ? { request: { timeMinMin: maxMin } } : undefined;
}

function correctDeadline({ at, request }: FixTarget): Edit | undefined {
  const { deadline, begin, timeMinMin, timeLimitMin = 0 } = request;
  if (deadline === undefined) return undefined;
  const earliestStart = Math.max(at, begin === undefined ? at : resolveTimeSpec(begin, at));
  const earliestEnd = earliestStart + (timeMinMin ?? timeLimitMin) * MINUTE;
  return earliestEnd > resolveTimeSpec(deadline, at) ? { request: { deadline: null } } : undefined;
}

function correctNice({ request: { nice = 0 } }: FixTarget): Edit | undefined {
  return nice < 0 ? { request: { nice: 0 } } : undefined;
}

/** In this order, because the later ones resolve the names that the earlier ones correct. */
const CORRECTORS: readonly Corrector[] = [
  correctPartitions,
  correctAccount,
  correctFeatures,
  correctNodeLists,
  correctGres,
  findRuleEdit,
  findFilterEdit,
  correctGpuCounts,
  correctGpuOptions,
  correctQos,
  correctReservation,
  correctLicenses,
  correctArray,
  correctDependency,
  correctTimeMin,
  correctDeadline,
  correctNice,
];

/** All corrections as one edit, because each of the errors causes a rejection. */
export function findCorrections(target: FixTarget): Edit {
  return CORRECTORS.reduce<Edit>(
    (edit, corrector) => mergeEdits(edit, corrector({ ...target, request: applyEdit(target.request, edit) })),
    {},
  );
}

// Candidate edits of a request. They are filtered before their trial by the blockers that would remain.
import { findRejectingRule, getPlacementQuery, listPartitionRequests } from '../../engine/query.ts';

import { isMigType } from '../../model/gres-names.ts';
import { computeMinGpuCount, computeMinNodeCount, computeMinTaskCount } from '../../model/quantities.ts';
import type { NodeMismatch } from '../../model/rejection.ts';
import { findPartitionPoint } from '../../util/search.ts';
import type { Blocker } from '../blocker.ts';
import { findBlockersInPartition } from '../job-blockers.ts';
import type { Edit, FixCandidate, FixKind } from './fix.ts';
import {
  createGpuCountEdit,
  createGpuTypeEdit,
  findRequestedGpuType,
  GPU_FIELDS,
  isGpu,
  listGpuTypes,
} from './gpu-types.ts';
import { createMemoryEdit, getMemoryUnitMiB, listReducibleFields, type ReducibleField } from './reducible-fields.ts';
import { findFilterObjection } from './site-filter.ts';
import { listPendingTasks } from './steps.ts';
import { applyEdit, createProbeJob, type FixTarget, mergeEdits } from './target.ts';
import { listConflictTimes } from './time-limit.ts';

/** Counts the blockers that remain after an edit; Infinity if the request cannot be resolved. */
type BlockerCounter = (edit: Edit) => number;

const MAX_MOVE_COUNT = 8;
/** An amount is raised by at most this many steps. */
const MAX_INCREASE_STEPS = 16;

function createBlockerCounter(target: FixTarget, isCounted: (blocker: Blocker) => boolean): BlockerCounter {
  return (edit) => {
    const job = createProbeJob(target, applyEdit(target.request, edit));
    if (job === undefined) return Infinity;
    return Math.min(
      ...listPartitionRequests(job).map(
        (partitionRequest) => findBlockersInPartition(target.context, job, partitionRequest).filter(isCounted).length,
      ),
    );
  };
}

function createCandidate(kind: FixKind, edit: Edit): FixCandidate {
  return { kind, by: 'user', edit };
}

/** The highest setting that leaves as few blockers as the lowest, if that is fewer than now. */
function findReduction({ stepCount, createEdit }: ReducibleField, countBlockers: BlockerCounter): Edit | undefined {
  const minCount = countBlockers(createEdit(1));
  if (!(minCount < countBlockers({}))) return undefined;
  return createEdit(findPartitionPoint(stepCount, (index) => countBlockers(createEdit(index + 1)) > minCount));
}

/** Each reduction that is sufficient alone, or else their combination. */
function listReductions(fields: readonly ReducibleField[], countBlockers: BlockerCounter): FixCandidate[] {
  if (countBlockers({}) === 0) return [];
  const simple = fields.flatMap((field) => {
    const edit = findReduction(field, countBlockers);
    return edit !== undefined && countBlockers(edit) === 0 ? [createCandidate(field.kind, edit)] : [];
  });
  if (simple.length > 0) return simple;
  let combined: Edit = {};
  for (const field of fields) {
    const reduction = findReduction(field, (edit) => countBlockers(mergeEdits(combined, edit)));
    combined = mergeEdits(combined, reduction);
  }
  return countBlockers(combined) === 0 ? [{ ...createCandidate('several', combined), isCompound: true }] : [];
}

/** Each option that restricts the group of nodes, removed. */
function listRelaxations({ context, request: { resources, reservation } }: FixTarget): FixCandidate[] {
  const isSharingOptional = context.state.cluster.setup.partitions.some(({ OverSubscribe }) =>
    OverSubscribe.startsWith('YES'),
  );
  const fields = (
    [
      'constraint',
      'nodeList',
      'excludedNodes',
      'contiguous',
      'switches',
      'spreadSegments',
      'consolidateSegments',
    ] as const
  ).filter((field) => resources[field]);
  return [
    ...fields.map((field) => createCandidate('any-node', { resources: { [field]: null } })),
    ...(resources.gresFlags === 'enforce-binding'
      ? [createCandidate('any-node', { resources: { gresFlags: null } })]
      : []),
    ...(resources.exclusive ? [createCandidate('share-nodes', { resources: { exclusive: null } })] : []),
    ...(isSharingOptional && !resources.exclusive
      ? [createCandidate('share-nodes', { resources: { oversubscribe: resources.oversubscribe ? null : true } })]
      : []),
    ...(reservation ? [createCandidate('no-reservation', { request: { reservation: null } })] : []),
  ];
}

/** The values with which node selection has found a placement for a job whose amounts all suffice. */
function listLayoutChanges({ blockers }: FixTarget): FixCandidate[] {
  return blockers.flatMap((blocker) =>
    blocker.cause === 'node-mismatch' && blocker.mismatch.kind === 'layout' && blocker.mismatch.fittingOptions
      ? [createCandidate('tasks', { resources: blocker.mismatch.fittingOptions })]
      : [],
  );
}

/** Under topology/block, the largest smaller segment with which fewer blockers remain. */
function listSegmentChanges({ blockers, request }: FixTarget, countBlockers: BlockerCounter): FixCandidate[] {
  const { minNodes = 0, segmentSize = minNodes } = request.resources;
  const isBlockedByTopology = blockers.some((blocker) =>
    blocker.cause === 'busy'
      ? blocker.blockShortage
      : blocker.cause === 'node-mismatch' && isBlockMismatch(blocker.mismatch),
  );
  if (!isBlockedByTopology) return [];
  const blockerCount = countBlockers({});
  for (let size = Math.min(segmentSize - 1, minNodes); size >= 1; size--) {
    const edit = { resources: { segmentSize: size } };
    if (minNodes % size === 0 && countBlockers(edit) < blockerCount) return [createCandidate('segment', edit)];
  }
  return [];
}

function isBlockMismatch(mismatch: NodeMismatch): boolean {
  return mismatch.kind === 'segment' || (mismatch.kind === 'node-group' && mismatch.grouping === 'block');
}

/** Each other model of whole GPU, by name: a request without a type could be allocated a MIG slice. */
function listGpuTypeChanges({ context, request: { resources } }: FixTarget): FixCandidate[] {
  const current = findRequestedGpuType(resources);
  if (current === undefined) return [];
  return context.state.cluster.hardware.gresModels
    .flatMap(({ name, type }) => (name === 'gpu' && type !== undefined && type !== current ? [type] : []))
    .filter((type) => isMigType(current) || !isMigType(type))
    .map((type) => createCandidate('gpu-type', createGpuTypeEdit(resources, type)));
}

/** For a job that is below a minimum, or whose tasks do not fit on the nodes that it allows. */
function listIncreases(target: FixTarget, countPermanent: BlockerCounter): FixCandidate[] {
  const { blockers, request } = target;
  const { resources } = request;
  if (countPermanent({}) === 0) return [];
  const findIncrease = (kind: FixKind, first: number, createEdit: (amount: number) => Edit): FixCandidate[] => {
    const amounts = Array.from({ length: MAX_INCREASE_STEPS }, (_, index) => first + index);
    const amount = amounts.find((candidate) => countPermanent(createEdit(candidate)) === 0);
    return amount === undefined ? [] : [createCandidate(kind, createEdit(amount))];
  };
  const getMinimum = (resource: string): number | undefined =>
    blockers.find((blocker) => blocker.resource === resource && /\.Min\w+$/.test(blocker.setting ?? ''))?.limit;
  const [minNodes, minCpus, minGpus, minMemoryMiB] = ['node', 'cpu', 'gres/gpu', 'mem'].map(getMinimum);
  const gpuField = GPU_FIELDS.find((field) => resources[field]?.some(isGpu));
  const nodeCount = computeMinNodeCount(resources);
  const canSpread = resources.minNodes !== undefined && (resources.tasks ?? 0) > nodeCount;
  const needsGpus = minGpus !== undefined || (gpuField !== undefined && countPermanent({}) === Infinity);
  return [
    minNodes === undefined && !canSpread
      ? []
      : findIncrease('more-nodes', minNodes ?? nodeCount + 1, (count) => ({
          resources: { minNodes: count, maxNodes: count },
        })),
    minCpus === undefined
      ? []
      : findIncrease('cpus', Math.ceil(minCpus / computeMinTaskCount(resources)), (cpusPerTask) => ({
          resources: { cpusPerTask },
        })),
    needsGpus ? findIncrease('gpus', 1, (count) => createGpuCountEdit(resources, gpuField ?? 'gres', count)) : [],
    minMemoryMiB === undefined
      ? []
      : findIncrease('memory', Math.ceil(minMemoryMiB / nodeCount / 1024), (amountGiB) =>
          createMemoryEdit(resources, 'memoryPerNode', amountGiB * 1024),
        ),
  ].flat();
}

/** Other partitions, grouped by whether the GPU models change; and the user's other QOSs, accounts and reservations. */
function listMoves(target: FixTarget): FixCandidate[][] {
  const { context, spec, request, blockers } = target;
  const { cluster, reservations } = context.state;
  const { setup, hardware, associations } = cluster;
  const probe = createProbeJob(target, request);
  const partitionRequests = probe?.partitionRequests ?? [];
  const [currentPartitionRequest] = partitionRequests;
  const computeDistance = (index: number): number => {
    const nodes = hardware.partitionNodes[index];
    const isWastingGpus =
      computeMinGpuCount(request.resources) === 0 &&
      hardware.kinds.some((kind) => kind.gpuModels.length > 0 && kind.nodes.overlaps(nodes));
    const hasOtherNodes =
      currentPartitionRequest === undefined ||
      !nodes.equals(hardware.partitionNodes[currentPartitionRequest.partition]);
    const penalty = hasOtherNodes ? 1 + Number(isWastingGpus) : 0;
    return penalty * setup.partitions.length + Math.abs(index - (currentPartitionRequest?.partition ?? 0));
  };
  // One partition of a list is a move too: the list is rejected if another one is.
  const isCurrent = (index: number): boolean =>
    partitionRequests.some(({ partition }) => partition === index) &&
    (target.job !== undefined || request.partitions?.length === 1);
  const gpuTypes = new Set(listGpuTypes(probe));
  const partitionMoves = [...setup.partitions.keys()]
    .filter((index) => !setup.partitions[index].Hidden && !isCurrent(index))
    .sort((a, b) => computeDistance(a) - computeDistance(b))
    .map((index) => {
      const edit = { request: { partitions: [setup.partitions[index].name] } };
      const newTypes = gpuTypes.size === 0 ? [] : listGpuTypes(createProbeJob(target, applyEdit(request, edit)));
      return createCandidate(gpuTypes.isSupersetOf(new Set(newTypes)) ? 'partition' : 'gpu-type', edit);
    });
  const usable = associations.listForUser(spec.user);
  const qosNames = new Set(
    (currentPartitionRequest?.limits.association ? [currentPartitionRequest.limits.association] : usable).flatMap(
      ({ qos }) => qos,
    ),
  );
  const accounts = new Set(usable.map(({ account }) => account));
  qosNames.delete(currentPartitionRequest?.limits.qos.name ?? '');
  accounts.delete(currentPartitionRequest?.limits.association?.account ?? '');
  const needsReservation =
    blockers.some(({ setting }) => setting?.endsWith('.ReqResv')) ||
    currentPartitionRequest?.limits.qos.Flags.includes('RequiresReservation');
  return [
    ...Map.groupBy(partitionMoves, ({ kind }) => kind).values(),
    [...qosNames].map((qos) => createCandidate('qos', { request: { qos } })),
    [...accounts].map((account) => createCandidate('account', { request: { account } })),
    needsReservation && request.reservation === undefined
      ? reservations.map(({ name }) => createCandidate('correction', { request: { reservation: name } }))
      : [],
  ];
}

/** For an array whose tasks cannot share a node only because of their memory: a share in proportion to CPUs and GPUs. */
export function listConcurrencyEdits({ context, job, request: { resources } }: FixTarget): FixCandidate[] {
  if (job?.request.array === undefined || listPendingTasks(job).length < 2) return [];
  const [partitionRequest] = listPartitionRequests(job);
  const share = getPlacementQuery(context, job, partitionRequest).idlePlacements[0]?.allocation.shares[0];
  if (share === undefined) return [];
  const { cpuCount, gpuModels, memoryMiB } = context.state.cluster.hardware.kindByNode[share.node];
  const gpuFraction = computeMinGpuCount(resources) > 0 ? share.gpus.length / gpuModels.length : 0;
  const tasksPerNode = Math.floor(1 / Math.max(share.cpus / cpuCount, gpuFraction));
  if (tasksPerNode < 2 || share.memoryMiB * 2 <= memoryMiB) return [];
  const unitMiB = getMemoryUnitMiB(memoryMiB / tasksPerNode);
  const amountMiB = Math.floor(memoryMiB / tasksPerNode / unitMiB) * unitMiB;
  if (amountMiB === 0) return [];
  const update = {
    ...createCandidate('memory', createMemoryEdit(resources, 'memoryPerNode', amountMiB)),
    isForConcurrency: true,
  };
  // A snapshot lacks the script and some options that a resubmission needs.
  return context.simulation.scenario.snapshot === undefined ? [{ ...update, isResubmitted: true }, update] : [update];
}

/** Each inner list holds alternatives, of which only the best is offered. */
export function listEditCandidateGroups(target: FixTarget): FixCandidate[][] {
  const countPermanent = createBlockerCounter(
    target,
    ({ lasting, blocksWhenIdle }) => lasting || blocksWhenIdle === true,
  );
  const countAll = createBlockerCounter(target, () => true);
  const isViable = ({ edit = {} }: FixCandidate): boolean => countPermanent(edit) === 0;
  const fields = listReducibleFields(target);
  // `findFittingLimit` finds the time limit that avoids a conflict, with a margin.
  const hasConflict = listConflictTimes(target).length > 0;
  // Removing the option that a site rule tests would evade the rule, not satisfy it.
  const isRuleRejected =
    (findRejectingRule(target.context.state.cluster, target.spec.user, target.request) ??
      findFilterObjection(target, target.request)) !== undefined;
  const simple = [
    ...listReductions(fields, countPermanent),
    ...listReductions(fields, countAll).filter(({ kind }) => kind !== 'time' || !hasConflict),
    ...(isRuleRejected ? [] : listRelaxations(target).filter(isViable)),
    ...listIncreases(target, countPermanent),
    ...listLayoutChanges(target).filter(isViable),
    ...listSegmentChanges(target, countPermanent),
    ...listSegmentChanges(target, countAll),
  ];
  const distinct = new Map(simple.map((candidate) => [JSON.stringify(candidate.edit), [candidate]]));
  const moves = [...listMoves(target), listGpuTypeChanges(target)];
  return [
    ...moves.map((group) => group.values().filter(isViable).take(MAX_MOVE_COUNT).toArray()),
    ...distinct.values(),
  ];
}

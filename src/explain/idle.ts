// Why each free GPU is free.

import {
  findNodeTransition,
  getJobRef,
  getNodeStatus,
  getPlacementQuery,
  isInService,
  type Job,
  listFreeGpus,
  listNodeReservations,
  listPartitionRequests,
  type NodeShortage,
  type PartitionRequest,
  type PlacementQuery,
  QueryContext,
  type SelectionRequest,
  type Simulation,
} from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import type { NodeIndex } from '../model/cluster.ts';
import { isMigType } from '../model/gres-names.ts';
import type { NodeAllocation } from '../model/outcome.ts';
import type { JobRef } from '../model/request.ts';
import type { Instant } from '../model/units.ts';
import { copyWith } from '../util/copy-with.ts';
import { type Blocker, isLasting } from './blocker.ts';
import { hasTrait } from './blocker-descriptors.ts';
import { findIdleCaveats } from './idle-caveats.ts';
import { findBlockersInPartition } from './job-blockers.ts';
import { findReasonCaveats } from './reported-reason.ts';

/**
 * A GPU gets the first cause that applies. Those from `next-pass` to `not-ready` need apply to only one job that can
 * use it.
 */
export const IDLE_CAUSES = [
  'node-state',
  'completing',
  'powering-down',
  'next-pass',
  'promised',
  'reserved',
  'queued',
  'limit',
  'stranded',
  'too-few',
  'not-ready',
  'powered-down',
  'unwanted',
] as const;

export type IdleCause = (typeof IDLE_CAUSES)[number];

/** Free GPUs of one node that are free for one cause. */
export interface IdleGpus {
  readonly node: NodeIndex;
  readonly gpus: readonly number[];
  readonly cause: IdleCause;
  /** The job that is planned on the GPUs, or the jobs that request them and are blocked. */
  readonly jobs: readonly JobRef[];
  /** The blocker of `jobs[0]`. */
  readonly blocker?: Blocker;
  readonly shortage?: NodeShortage;
  readonly reservation?: string;
  /** The Reason of a node that is out of service. */
  readonly nodeReason?: string;
  /** The GPUs' type, if they are MIG slices. */
  readonly migType?: string;
  /** The start time of the planned job or of the reservation. */
  readonly from?: Instant;
}

export interface IdleReport {
  /** Every free GPU, once. */
  readonly groups: readonly IdleGpus[];
  readonly caveats: readonly Caveat[];
}

/** Pending jobs with the same partition request, readiness, time limit and reservation. */
interface PendingJobGroup {
  readonly query: PlacementQuery;
  readonly isReady: boolean;
  /** Computed when the first free GPU is usable by the group. */
  blockers?: readonly Blocker[];
  readonly partitionRequest: PartitionRequest;
  readonly jobs: Job[];
}

type IdleDiagnosis = Omit<IdleGpus, 'node' | 'gpus'>;

/** A job that is allocated whole nodes gets their GPUs, whether or not it requests any. */
function isExclusiveOnGpuNodes({ isExclusive, hardware, candidates }: SelectionRequest): boolean {
  return (
    isExclusive && hardware.kinds.some(({ gpuModels, nodes }) => gpuModels.length > 0 && nodes.overlaps(candidates))
  );
}

/** The jobs that the cluster reports as blocked for a Reason that the model does not reproduce. */
function getBlockedIds(context: QueryContext): Set<number> {
  return new Set(findReasonCaveats(context).flatMap(({ jobs = [] }) => jobs));
}

function groupPendingJobs(context: QueryContext): PendingJobGroup[] {
  const jobGroups: PendingJobGroup[] = [];
  const blockedIds = getBlockedIds(context);
  const addGroup = (job: Job, partitionRequest: PartitionRequest, isReady: boolean): PendingJobGroup => {
    jobGroups.push({ query: getPlacementQuery(context, job, partitionRequest), isReady, partitionRequest, jobs: [] });
    return jobGroups[jobGroups.length - 1];
  };
  for (const job of context.state.listLiveJobs((liveJob) => liveJob.isPending)) {
    for (const partitionRequest of listPartitionRequests(job).filter(
      ({ selection }) => selection.gres[0]?.isGpu || selection.gres[0]?.isShared || isExclusiveOnGpuNodes(selection),
    )) {
      const isReady = context.getEntries(job).length > 0 && !blockedIds.has(job.submission.spec.id);
      const cacheKey = `group ${isReady} ${job.timeLimitMin} ${job.request.reservation}`;
      context.memoize(partitionRequest, cacheKey, () => addGroup(job, partitionRequest, isReady)).jobs.push(job);
    }
  }
  return jobGroups;
}

/** Whether the jobs of `query` can use a GPU of `model` on `node`. */
function isGpuUsable(query: PlacementQuery, node: NodeIndex, model: number): boolean {
  const { isExclusive, gres, hardware } = query.selection;
  const { index, gpuModels } = hardware.kindByNode[node];
  return (
    query.suitableNodes.has(node) &&
    (isExclusive || gres[0].gpusByKind[index].toArray().some((gpu) => gpuModels[gpu] === model)) &&
    getNodeStatus(query).matchingNodes.has(node)
  );
}

function diagnoseForGroup(jobGroup: PendingJobGroup, node: NodeIndex): Omit<IdleDiagnosis, 'jobs'> {
  const { query, isReady } = jobGroup;
  jobGroup.blockers ??= findBlockersInPartition(query.context, jobGroup.jobs[0], jobGroup.partitionRequest);
  const { blockers } = jobGroup;
  const shortage = getNodeStatus(query).shortages.get(node);
  const limitBlocker = blockers.find((blocker) => hasTrait(blocker, 'withholds-free-nodes'));
  if (limitBlocker !== undefined && (isReady || limitBlocker.lasting) && shortage === undefined)
    return { cause: 'limit', blocker: limitBlocker };
  if (!isReady || blockers.some(isLasting)) return { cause: 'not-ready' };
  if (shortage !== undefined)
    return { cause: shortage === 'gres' || shortage === 'not-idle' ? 'too-few' : 'stranded', shortage };
  if (query.usableNodes.has(node)) return { cause: query.currentPlacement === undefined ? 'too-few' : 'queued' };
  const reservation = listNodeReservations(query.context.state, node, query.durationSec).at(0);
  return { cause: 'reserved', reservation: reservation?.name, from: reservation?.start };
}

function usesGpu({ gpus, gpuFractions }: NodeAllocation, gpu: number): boolean {
  return gpus.includes(gpu) || Boolean(gpuFractions?.[gpu]);
}

function getCauseRank({ cause }: Pick<IdleDiagnosis, 'cause'>): number {
  return IDLE_CAUSES.indexOf(cause);
}

/** The cause that applies to `node` independently of the pending jobs. */
function diagnoseNode({ state }: QueryContext, node: NodeIndex): IdleDiagnosis {
  const { power, nodeUsage } = state;
  if (!isInService(state, node))
    return {
      cause: 'node-state',
      jobs: [],
      nodeReason: state.cluster.setup.nodes[node].isAbsent ? 'not created' : state.nodeReasons.get(node),
    };
  const transition = findNodeTransition(state, node);
  if (transition !== undefined) return { cause: transition, jobs: [] };
  const reservation = listNodeReservations(state, node).at(0);
  if (reservation !== undefined)
    return { cause: 'reserved', jobs: [], reservation: reservation.name, from: reservation.start };
  if (power?.poweredDownNodes.has(node)) return { cause: 'powered-down', jobs: [] };
  const hasSharedCores = Boolean(nodeUsage.coreRows?.getMask(node));
  const shortage =
    nodeUsage.countFreeCores(node) === 0 && !hasSharedCores
      ? 'cpus'
      : nodeUsage.getFreeMemoryMiB(node) <= 0
        ? 'memory'
        : undefined;
  return { cause: shortage === undefined ? 'unwanted' : 'stranded', jobs: [], shortage };
}

function diagnoseGpus(
  context: QueryContext,
  jobGroups: readonly PendingJobGroup[],
  node: NodeIndex,
  model: number,
): IdleDiagnosis {
  const nodeDiagnosis = diagnoseNode(context, node);
  if (getCauseRank(nodeDiagnosis) < IDLE_CAUSES.indexOf('next-pass')) return nodeDiagnosis;
  // Most nodes of a large cluster are equivalent for every job.
  const queries = context.memoize(jobGroups, 'queries', () => [...new Set(jobGroups.map(({ query }) => query))]);
  const getNodeKey = (query: PlacementQuery): string =>
    isGpuUsable(query, node, model)
      ? `${getNodeStatus(query).shortages.get(node) ?? ''}${Number(query.usableNodes.has(node))}`
      : '';
  const reservationMask = context.state.reservations.map(({ nodes }) => nodes.has(node));
  const cacheKey = [
    model,
    nodeDiagnosis.cause,
    nodeDiagnosis.shortage,
    reservationMask,
    queries.map(getNodeKey),
  ].join();
  return context.memoize(jobGroups, cacheKey, () => {
    let best: Omit<IdleDiagnosis, 'jobs'> = nodeDiagnosis;
    let bestGroups: PendingJobGroup[] = [];
    for (const jobGroup of jobGroups) {
      const diagnosis = isGpuUsable(jobGroup.query, node, model) ? diagnoseForGroup(jobGroup, node) : undefined;
      if (diagnosis === undefined || getCauseRank(diagnosis) > getCauseRank(best)) continue;
      if (getCauseRank(diagnosis) < getCauseRank(best)) [best, bestGroups] = [diagnosis, []];
      bestGroups.push(jobGroup);
    }
    return copyWith(best, { jobs: [...new Set(bestGroups.flatMap(({ jobs }) => jobs))].map(getJobRef) });
  });
}

export function explainIdleGpus(simulation: Simulation): IdleReport {
  const context = new QueryContext(simulation);
  const jobGroups = groupPendingJobs(context);
  const blockedIds = getBlockedIds(context);
  const isUnblocked = ({ job }: { job: Job }): boolean => !blockedIds.has(job.submission.spec.id);
  const [plans, starts] = [context.dryRun.plans.filter(isUnblocked), context.dryRun.starts.filter(isUnblocked)];
  const shares = starts.flatMap(({ job, shares }) => shares.map((share) => ({ job, ...share })));
  const sharesByNode = Map.groupBy(shares, ({ node }) => node);
  const futurePlans = plans.filter(({ start }) => start > context.state.now).sort((a, b) => a.start - b.start);
  const groups = listFreeGpus(context.state).flatMap(({ node, model, gpus }): IdleGpus[] => {
    const startingShares = (sharesByNode.get(node) ?? []).filter((share) => gpus.some((gpu) => usesGpu(share, gpu)));
    const allocatedGpus = gpus.filter((gpu) => startingShares.some((share) => usesGpu(share, gpu)));
    const diagnosis = diagnoseGpus(context, jobGroups, node, model);
    const plan = futurePlans.find(({ nodes }) => nodes.has(node));
    const isPlanned = plan !== undefined && ['queued', 'too-few'].includes(diagnosis.cause);
    const remainderDiagnosis = isPlanned
      ? ({ cause: 'promised', jobs: [getJobRef(plan.job)], from: plan.start } as const)
      : diagnosis;
    const parts: IdleGpus[] = [
      {
        node,
        gpus: allocatedGpus,
        cause: 'next-pass',
        jobs: [...new Set(startingShares.map(({ job }) => job))].map(getJobRef),
      },
      { node, gpus: gpus.filter((gpu) => !allocatedGpus.includes(gpu)), ...remainderDiagnosis },
    ];
    const { type = '' } = context.state.cluster.hardware.gresModels[model];
    return parts
      .filter((part) => part.gpus.length > 0)
      .map((part) => (isMigType(type) ? { ...part, migType: type } : part));
  });
  return {
    groups,
    caveats: findIdleCaveats(
      context,
      jobGroups.map(({ jobs }) => jobs[0]),
    ),
  };
}

/**
 * The GPU counts of `explainIdleGpus` without its dry run, so `promised` and `next-pass` are not distinguished from
 * `queued`. Empty unless a job is ready to use GPUs.
 */
export function countIdleGpusByCause(simulation: Simulation): Map<IdleCause, number> {
  const gpuCounts = new Map<IdleCause, number>();
  if (simulation.scheduler.queueSize === 0 || simulation.state.nodeUsage.listNodesWithFreeGpu().isEmpty())
    return gpuCounts;
  const context = new QueryContext(simulation);
  const jobGroups = groupPendingJobs(context);
  if (!jobGroups.some(({ isReady }) => isReady)) return gpuCounts;
  for (const { node, model, gpus } of listFreeGpus(context.state)) {
    const { cause } = diagnoseGpus(context, jobGroups, node, model);
    gpuCounts.set(cause, (gpuCounts.get(cause) ?? 0) + gpus.length);
  }
  return gpuCounts;
}

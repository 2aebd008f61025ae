// Blockers on nodes and licenses: no matching node, or unavailable, reserved or busy ones.

import {
  BAD_CONSTRAINTS,
  computeBestCaseUsage,
  findBlockShortage,
  findSwitchWait,
  getNodeStatus,
  type Job,
  listAvailableShares,
  listLicenseShortages,
  listPlacementObstacles,
  type NodeShortage,
  type PartitionRequest,
  type PlacementObstacle,
  type PlacementQuery,
  type RunningJob,
  requestsAllMemory,
} from '../../engine/query.ts';
import type { NodeIndex } from '../../model/cluster.ts';
import type { NodeMismatch } from '../../model/rejection.ts';
import { CPU, MEM } from '../../model/tres.ts';
import type { Blocker } from '../blocker.ts';
import { listHolderRefs, listHolders } from '../jobs.ts';
import { getLimitSettingPath } from '../limit-owner.ts';
import { createTransitionBlocker } from './node-lifecycle.ts';

/** On a large cluster every running job is a holder, so only the first to end are listed. */
const MAX_LISTED_HOLDERS = 20;

export function findHardwareBlockers(query: PlacementQuery): readonly Blocker[] {
  if (query.currentPlacement !== undefined) return [];
  return query.context.memoize(query, 'blockers', () => {
    const partition = query.context.getPartitionName(query.partitionRequest.partition);
    return listPlacementObstacles(query).map((obstacle) => ({ ...createPlacementBlocker(query, obstacle), partition }));
  });
}

function createPlacementBlocker(query: PlacementQuery, obstacle: PlacementObstacle): Blocker {
  const commonFields = { lasting: obstacle.isPermanent, reason: obstacle.reason };
  switch (obstacle.kind) {
    case 'mismatch':
      return { ...createMismatchBlocker(query, obstacle.mismatch), ...commonFields };
    case 'unavailable': {
      const nodes = obstacle.nodes.toArray();
      const nodeReasons = [...new Set(nodes.flatMap((node) => query.context.state.nodeReasons.get(node) ?? []))];
      return { cause: 'nodes-unavailable', ...commonFields, nodes, nodeReasons };
    }
    case 'completing':
    case 'powering-down':
      return { ...createTransitionBlocker(query.context, obstacle.kind, obstacle.nodes.toArray()), ...commonFields };
    case 'reserved': {
      const { name, start, end, flags } = obstacle.reservation;
      const details = { name, start, end, isMaintenance: flags.includes('MAINT'), nodes: obstacle.nodes.toArray() };
      return { cause: 'reserved', ...commonFields, ...details, durationSec: query.durationSec };
    }
    case 'busy':
      return createBusyBlocker(query, obstacle);
  }
}

export function createMismatchBlocker(query: PlacementQuery, mismatch: NodeMismatch): Blocker {
  const { selection, partitionRequest, context } = query;
  const { kinds, partitionNodes, gresModels } = selection.hardware;
  const partitionKinds = kinds.filter(({ nodes }) => nodes.overlaps(partitionNodes[selection.partition]));
  const gpuTypes = partitionKinds.flatMap(({ gpuModels }) =>
    gpuModels.flatMap((model) => gresModels[model].type ?? []),
  );
  const { nodeCountCheck } = partitionRequest.limits;
  const isLimitedByNodeLimit = mismatch.kind === 'total' && mismatch.maxNodesSource === 'limit';
  const setting =
    isLimitedByNodeLimit && nodeCountCheck !== undefined ? getLimitSettingPath(nodeCountCheck) : mismatch.setting;
  const { resource, limit, requested } = mismatch;
  return {
    cause: 'node-mismatch',
    lasting: true,
    blocksWhenIdle: true,
    reason: BAD_CONSTRAINTS,
    partition: context.getPartitionName(partitionRequest.partition),
    ...{ setting, resource, limit, requested },
    mismatch: { ...mismatch, setting },
    nodeCounts: getNodeStatus(query).nodeCounts,
    gpuTypes: [...new Set(gpuTypes)],
    invalidNodes: partitionKinds
      .filter(({ node, gpuModels }) => node.invalidReason !== undefined && gpuModels.length === 0)
      .flatMap(({ nodes }) => nodes.clone().intersectWith(partitionNodes[selection.partition]).toArray()),
  };
}

function createBusyBlocker(
  query: PlacementQuery,
  { reason, nodes, jobs }: PlacementObstacle & { kind: 'busy' },
): Blocker {
  const { state } = query.context;
  const { nodeCounts, shortages } = getNodeStatus(query);
  const { shortage, resource, tresIndex, getFreeAmount } = findScarcestResource(
    query,
    nodes.toArray().flatMap((node) => shortages.get(node) ?? []),
  );
  const isGpuShortage =
    shortage === 'gres' &&
    state.cluster.hardware.hasSharedGres &&
    query.selection.gres.some(({ isGpu, isShared }) => isGpu || isShared);
  const getAmount = ({ run }: RunningJob): number => run.allocation.tres[tresIndex] ?? 1;
  // Whole GPUs and their shards exclude each other, so a job that holds the other kind blocks this one too.
  const holdsOtherKind = (job: RunningJob): boolean =>
    isGpuShortage &&
    getAmount(job) === 0 &&
    job.run.allocation.shares.some(({ gpus, gpuFractions }) => gpus.length > 0 || gpuFractions !== undefined);
  const holders = listHolders(jobs, getAmount).slice(0, MAX_LISTED_HOLDERS);
  // On a node with another shortage, a job that holds none of `resource` also blocks the queried job.
  const hasOtherShortage = ({ node }: { node: NodeIndex }): boolean =>
    shortages.has(node) && shortages.get(node) !== shortage;
  const blockingJobs = listHolders(
    jobs,
    (job) => getAmount(job) || Number(holdsOtherKind(job) || job.run.allocation.shares.some(hasOtherShortage)),
  );
  const blockShortage = findBlockShortage(query, nodes);
  return {
    cause: 'busy',
    lasting: false,
    reason,
    setting: findSharingSetting(query, shortage) ?? (blockShortage && 'blocks'),
    blockShortage,
    resource,
    requested: query.idlePlacements[0]?.allocation.tres[tresIndex],
    heldBy: listHolderRefs(blockingJobs.slice(0, MAX_LISTED_HOLDERS)),
    nodeCounts,
    holders,
    gpuSharingHolders: listHolderRefs(
      listHolders(jobs, (job) => Number(holdsOtherKind(job))).slice(0, MAX_LISTED_HOLDERS),
    ),
    hasAllMemoryHolder: resource === 'mem' && jobs.some(({ run }) => requestsAllMemory(run.partitionRequest.selection)),
    maxFree: getFreeAmount && Math.max(0, ...nodes.toArray().map(getFreeAmount)),
  };
}

/** The setting that determines how the job shares nodes, if it causes `shortage`. */
function findSharingSetting({ selection, context }: PlacementQuery, shortage: NodeShortage): string | undefined {
  if (selection.hardware.isLinear) return 'config.SelectType';
  const isCause = selection.isOversubscribable && (shortage === 'cpus' || shortage === 'unshared-jobs');
  return isCause ? `partitions.${context.getPartitionName(selection.partition)}.OverSubscribe` : undefined;
}

/**
 * The most frequent of `shortages`. If there is none, only the total is insufficient, and the result is the job's GRES
 * or CPUs.
 */
function findScarcestResource(
  { selection, context }: PlacementQuery,
  shortages: readonly NodeShortage[],
): { shortage: NodeShortage; resource: string; tresIndex: number; getFreeAmount?: (node: NodeIndex) => number } {
  const { cluster } = context.state;
  const nodeUsage = computeBestCaseUsage(selection, context.state.nodeUsage);
  const countNodes = (shortage: NodeShortage): number => shortages.filter((other) => other === shortage).length;
  const [shortage = selection.gres.length > 0 ? 'gres' : 'cpus'] = [...new Set(shortages)].sort(
    (a, b) => countNodes(b) - countNodes(a),
  );
  if (shortage === 'memory')
    return { shortage, resource: 'mem', tresIndex: MEM, getFreeAmount: (node) => nodeUsage.getFreeMemoryMiB(node) };
  if (shortage === 'cpus' || shortage === 'partition-cpus')
    return { shortage, resource: 'cpu', tresIndex: CPU, getFreeAmount: (node) => nodeUsage.countFreeCpus(node) };
  const name = selection.gres[0]?.name;
  const resource = shortage === 'gres' ? `gres/${name}` : 'node';
  const tresIndex = cluster.tres.indexOf(resource);
  if (shortage !== 'gres' || !selection.gres[0]?.isShared || selection.rules.sharesMultipleGpus)
    return { shortage, resource, tresIndex };
  const getFreeAmount = (node: NodeIndex): number =>
    Math.max(0, ...listAvailableShares(selection.gres[0], nodeUsage, node));
  return { shortage, resource, tresIndex, getFreeAmount };
}

export function findSwitchBlockers(query: PlacementQuery, job: Job): Blocker[] {
  const wait = findSwitchWait(query, job);
  if (wait === undefined) return [];
  const { reason, count, until } = wait;
  const partition = query.context.getPartitionName(query.partitionRequest.partition);
  return [{ cause: 'switches', lasting: false, reason, partition, count, until }];
}

export function findLicenseBlockers(query: PlacementQuery, partitionRequest: PartitionRequest): Blocker[] {
  const { context } = query;
  return listLicenseShortages(query, partitionRequest).map(
    ({ reason, name, requestedCount, freeCount, totalCount }) => {
      const holders = listHolders(
        context.state.runningJobs.jobs,
        ({ run }) => run.partitionRequest.licenses?.get(name) ?? 0,
      );
      return {
        cause: 'licenses',
        lasting: requestedCount > totalCount,
        reason,
        partition: context.getPartitionName(partitionRequest.partition),
        setting: 'config.Licenses',
        resource: `license/${name}`,
        limit: totalCount,
        used: totalCount - freeCount,
        requested: requestedCount,
        heldBy: listHolderRefs(holders),
        holders,
        completingCount: context.state.completingLicenses.get(name) ?? 0,
      };
    },
  );
}

// OverSubscribe: which busy cores a job may be allocated (recordings: oversubscribe-*).
//
// A job that shares cores prefers, in this order: idle cores; those of jobs in other priority tiers; and those of any
// job outside one row of its own partition. Memory and GRES are never shared.

import { getJobsPerCore, type NodeIndex } from '../../../model/cluster.ts';
import { isGangEnabled, isPreemptionEnabled } from '../../../model/config.ts';
import { type CoreMasks, countCoresBySocket, mergeCoreMasks } from '../nodes/core-mask.ts';
import type { CoreRows } from '../nodes/core-rows.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { SelectionRequest } from '../request/selection-request.ts';

/** Under PreemptMode=GANG any job can: the gang scheduler then suspends the job in the lower tier. */
function canUseBusyCores({ isOversubscribable, sharesCores, hardware }: SelectionRequest): boolean {
  return isOversubscribable || (sharesCores && isGangEnabled(hardware.setup.config));
}

/** How many jobs of its partition may have one of the job's cores, including the job. */
export function getSharingJobCount({ isOversubscribable, hardware, partition }: SelectionRequest): number {
  return isOversubscribable ? getJobsPerCore(hardware.setup.partitions[partition]) : 1;
}

/**
 * A job that shares cores cannot use a node with a job that does not. Any other job cannot use a node with a job that
 * accepts sharing, if another partition with an OverSubscribe count has a job there (recording: oversubscribe-yes).
 */
export function hasSharingConflict(request: SelectionRequest, usage: NodeUsage, node: NodeIndex): boolean {
  if (request.isOversubscribable) return usage.countJobs(node) > (usage.coreRows?.countOversubscribableJobs(node) ?? 0);
  if (!usage.runsSharingJob(node)) return false;
  const { setup, behaviours, kindByNode } = usage.hardware;
  const occupiesNode = (partition: number): boolean =>
    behaviours.sharingPartitionOccupiesAllNodes
      ? usage.hasPartitionRunJob(partition)
      : kindByNode[node].coresBySocket.some((_, socket) => usage.countPartitionCores(node, socket, partition) > 0);
  return setup.partitions.some(
    (settings, partition) => partition !== request.partition && getJobsPerCore(settings) > 1 && occupiesNode(partition),
  );
}

/** Whether a whole-node job cannot have `node`. One that shares cores still needs all of its GRES to be free. */
export function isWholeNodeUnavailable(request: SelectionRequest, usage: NodeUsage, node: NodeIndex): boolean {
  if (request.excludesOtherJobs) return !usage.getNodesWithoutTasks().has(node);
  const { coreCount } = usage.hardware.kindByNode[node];
  return request.isExclusive && (usage.countFreeCores(node) < coreCount || usage.hasAllocatedGres(node));
}

function getPartitionCores(rows: CoreRows, partitions: readonly number[]): CoreMasks {
  return mergeCoreMasks(partitions.flatMap((partition) => rows.listRowMasks(partition)));
}

/** Under preempt/partition_prio, the other partitions whose cores the job never gets: those that it cannot preempt. */
function listProtectedPartitions({ hardware, partition }: SelectionRequest): number[] {
  const { partitions, config } = hardware.setup;
  if (config.PreemptType !== 'preempt/partition_prio' || !isPreemptionEnabled(config)) return [];
  return [...partitions.keys()].filter((other) => {
    const { PriorityTier, PreemptMode } = partitions[other];
    return other !== partition && (PriorityTier > partitions[partition].PriorityTier || PreemptMode === 'OFF');
  });
}

/** For each row that the job may join, the cores that it must then avoid. */
function listRowChoices(request: SelectionRequest, rows: CoreRows): CoreMasks[] {
  const protectedCores = getPartitionCores(rows, listProtectedPartitions(request));
  const choices = rows.listRowMasks(request.partition).map((masks) => mergeCoreMasks([protectedCores, masks]));
  return [...choices, protectedCores].slice(0, getSharingJobCount(request));
}

/** The busy cores that a job avoids, or undefined if it fits nowhere. `fits` selects nodes without the given cores. */
export function findAvoidedCores(
  request: SelectionRequest,
  rows: CoreRows,
  fits: (avoidedCores: CoreMasks) => boolean,
): CoreMasks | undefined {
  const { partitions } = request.hardware.setup;
  const getTierOffset = (other: number): number =>
    partitions[other].PriorityTier - partitions[request.partition].PriorityTier;
  const usedPartitions = [...partitions.keys()].filter((other) => rows.listRowMasks(other).length > 0);
  // Slurm first tests the job as if all cores were free, and that choice must meet `--switches` too.
  if (!fits(new Map())) return undefined;
  const allCores = getPartitionCores(rows, usedPartitions);
  if (fits(allCores)) return allCores;
  if (!canUseBusyCores(request)) return undefined;

  const protectedPartitions = listProtectedPartitions(request);
  if (protectedPartitions.length > 0 && !fits(getPartitionCores(rows, protectedPartitions))) return undefined;
  const equalPartitions = usedPartitions.filter((other) => getTierOffset(other) === 0);
  let avoidedCores = getPartitionCores(rows, [...protectedPartitions, ...equalPartitions]);
  if (!fits(avoidedCores)) return listRowChoices(request, rows).find(fits);

  // It also avoids the lower tiers, the highest first, for as long as it still fits.
  const lowerPartitions = usedPartitions.filter((other) => getTierOffset(other) < 0);
  for (const other of lowerPartitions.sort((a, b) => getTierOffset(b) - getTierOffset(a))) {
    const moreCores = mergeCoreMasks([avoidedCores, ...rows.listRowMasks(other)]);
    if (!fits(moreCores)) break;
    avoidedCores = moreCores;
  }
  return avoidedCores;
}

/** `usage` with, on each node, the most free cores that any one row would leave the job. For diagnosis. */
export function computeBestCaseUsage(request: SelectionRequest, usage: NodeUsage): NodeUsage {
  const { coreRows, hardware } = usage;
  if (!canUseBusyCores(request) || coreRows === undefined) return usage;
  const choices = listRowChoices(request, coreRows);
  const findSmallestMask = (node: NodeIndex): bigint => {
    const countCores = (mask: bigint): number =>
      countCoresBySocket(mask, hardware.kindByNode[node]).reduce((a, b) => a + b);
    return choices.map((masks) => masks.get(node) ?? 0n).sort((a, b) => countCores(a) - countCores(b))[0];
  };
  return usage.cloneWithBusyCores(new Map(Array.from(coreRows.listNodes(), (node) => [node, findSmallestMask(node)])));
}

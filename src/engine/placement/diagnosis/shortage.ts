// Why one node cannot run a job, by the checks of selection itself.

import type { NodeIndex } from '../../../model/cluster.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { AvailableResources } from '../resources/available-resources.ts';
import { GresMatcher } from '../resources/gres-matching.ts';
import { evaluateWholeNode } from '../resources/linear.ts';
import { evaluateNode, type Shortage } from '../resources/node-evaluation.ts';
import { hasUserConflict } from '../resources/user-conflict.ts';
import { hasSharingConflict, isWholeNodeUnavailable } from '../selection/core-sharing.ts';

/**
 * `kind`: the node could not run the job even if it were idle. `exclusive`: another job holds it exclusively.
 * `other-user`: see `hasUserConflict`. `not-idle`: the job requests whole nodes. `unshared-jobs` and
 * `oversubscribed`: see `hasSharingConflict`, for a job that shares cores and for one that does not.
 */
export type NodeObstacle =
  'kind' | 'exclusive' | 'other-user' | 'not-idle' | 'unshared-jobs' | 'oversubscribed' | Shortage;

/** The resource that `node` lacks for its share of the job. With an empty `usage`, the shortage is permanent. */
export function findNodeShortage(request: SelectionRequest, usage: NodeUsage, node: NodeIndex): Shortage | undefined {
  const { hardware } = usage;
  const resources = new AvailableResources(hardware.kindByNode[node], hardware.maxSocketCount);
  if (hardware.isLinear) return evaluateWholeNode(resources, request, node, false);
  const shortage = evaluateNode(resources, request, usage, node, false);
  if (shortage !== undefined) return shortage;
  const isSingleNode = request.selectionMaxNodes === 1;
  if (isSingleNode && request.gres.some((jobGres, i) => resources.gres[i].freeCount < jobGres.total)) return 'gres';
  const remainingGres = request.gres.map((jobGres) => jobGres.total);
  new GresMatcher(hardware.maxSocketCount).match(resources, request, {
    isFirstAttempt: false,
    remainingMinNodes: request.minNodes,
    remainingGres,
  });
  if (resources.usableCpus >= (isSingleNode ? request.cpus : 1)) return undefined;
  const requiredMiB =
    request.memory.perCpu * Math.max(isSingleNode ? request.cpus : 0, request.minCpusPerNode, resources.cpusPerCore);
  return request.rules.tracksMemory && requiredMiB > usage.getFreeMemoryMiB(node) ? 'memory' : 'cpus';
}

/** Undefined if `node` can run its share of the job. `emptyUsage` has no jobs. */
export function findNodeObstacle(
  request: SelectionRequest,
  user: number,
  node: NodeIndex,
  usage: NodeUsage,
  emptyUsage: NodeUsage,
): NodeObstacle | undefined {
  if (!request.candidates.has(node) || findNodeShortage(request, emptyUsage, node) !== undefined) return 'kind';
  if (usage.exclusiveNodes.has(node)) return 'exclusive';
  if (hasUserConflict(user, request, usage, node)) return 'other-user';
  if (isWholeNodeUnavailable(request, usage, node)) return 'not-idle';
  if (hasSharingConflict(request, usage, node)) return request.isOversubscribable ? 'unshared-jobs' : 'oversubscribed';
  return findNodeShortage(request, usage, node);
}

// Classifies the nodes of a partition by whether they can run a job.

import type { NodeIndex } from '../../model/cluster.ts';
import { NodeSet } from '../common/node-set.ts';
import { findNodeObstacle, findNodeShortage } from '../placement/diagnosis/shortage.ts';
import type { NodeKind } from '../placement/nodes/node-kind.ts';
import { satisfiesConstraint } from '../placement/request/features.ts';
import { computeBestCaseUsage } from '../placement/selection/core-sharing.ts';
import { isInService } from '../state/readonly-state.ts';
import { findNodeTransition } from './node-lifecycle.ts';
import type { PlacementQuery } from './placement.ts';

/** Why a node could not run its part of a job even if it were idle. */
export type NodeMismatchReason = 'excluded' | 'features' | 'gres' | 'cpus' | 'bound-cpus' | 'partition-cpus' | 'memory';

/** Why a matching node cannot run its part of a job now. */
export type NodeShortage =
  | 'gres'
  | 'cpus'
  | 'partition-cpus'
  | 'memory'
  | 'exclusive'
  | 'other-user'
  | 'not-idle'
  | 'unshared-jobs'
  | 'oversubscribed'
  | 'completing'
  | 'powering-down';

/** Every node of a partition is counted once. */
export interface NodeStatusCounts {
  readonly mismatched: ReadonlyMap<NodeMismatchReason, number>;
  /** Down or drained. */
  readonly unavailableCount: number;
  readonly reservedCount: number;
  readonly shortages: ReadonlyMap<NodeShortage, number>;
  /** The nodes with enough free capacity for their part of the job. */
  readonly fittingCount: number;
}

interface NodeStatus {
  readonly nodeCounts: NodeStatusCounts;
  /**
   * The nodes that match the request, and those of them with enough free capacity now, including reserved and
   * unavailable ones.
   */
  readonly matchingNodes: NodeSet;
  readonly fittingNodes: NodeSet;
  readonly shortages: ReadonlyMap<NodeIndex, NodeShortage>;
}

function incrementCount<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function findMismatchReason(
  { selection, context }: PlacementQuery,
  { node, nodes }: NodeKind,
): NodeMismatchReason | undefined {
  const { constraint } = selection.details.resources;
  if (constraint !== undefined && !satisfiesConstraint(node.Features, constraint)) return 'features';
  const shortage = findNodeShortage(selection, context.emptyNodeUsage, nodes.findNext(0));
  if (shortage === 'cpus' && selection.enforcesBinding && node.CPUs * selection.minNodes >= selection.cpus)
    return 'bound-cpus';
  if (shortage !== undefined || nodes.overlaps(selection.candidates)) return shortage;
  return selection.memory.perNode + selection.memory.perCpu > node.RealMemory ? 'memory' : 'cpus';
}

export function getNodeStatus(query: PlacementQuery): NodeStatus {
  return query.context.memoize(query, 'node status', () => computeNodeStatus(query));
}

function computeNodeStatus(query: PlacementQuery): NodeStatus {
  const { context, selection, partitionRequest, options } = query;
  const { cluster } = context.state;
  const nodeUsage = computeBestCaseUsage(selection, context.state.nodeUsage);
  const { hardware } = cluster;
  const mismatchByKind = hardware.kinds.map((kind) => findMismatchReason(query, kind));
  const nodeCounts = {
    mismatched: new Map<NodeMismatchReason, number>(),
    unavailableCount: 0,
    reservedCount: 0,
    shortages: new Map<NodeShortage, number>(),
    fittingCount: 0,
  };
  const [matchingNodes, fittingNodes] = [new NodeSet(hardware.nodeCount), new NodeSet(hardware.nodeCount)];
  const shortages = new Map<NodeIndex, NodeShortage>();
  const isLimitedToNodeList =
    selection.requiredNodes !== undefined &&
    selection.requiredNodes.count() >= (selection.selectionMaxNodes || selection.nodeCountLowerBound);
  for (const node of cluster.setup.partitions[partitionRequest.partition].Nodes) {
    const isExcluded =
      selection.details.excludedNodes?.has(node) || (isLimitedToNodeList && !selection.requiredNodes?.has(node));
    const mismatch = isExcluded ? 'excluded' : mismatchByKind[hardware.kindByNode[node].index];
    if (mismatch !== undefined) {
      incrementCount(nodeCounts.mismatched, mismatch);
      continue;
    }
    matchingNodes.add(node);
    const resourceShortage = nodeUsage.idleNodes.has(node)
      ? undefined
      : (findNodeObstacle(selection, options.user, node, nodeUsage, context.emptyNodeUsage) as NodeShortage);
    const shortage = resourceShortage ?? findNodeTransition(context.state, node);
    if (shortage === undefined) fittingNodes.add(node);
    else shortages.set(node, shortage);
    if (!isInService(context.state, node)) nodeCounts.unavailableCount++;
    else if (!query.usableNodes.has(node)) nodeCounts.reservedCount++;
    else if (shortage === undefined) nodeCounts.fittingCount++;
    else incrementCount(nodeCounts.shortages, shortage);
  }
  return { nodeCounts, matchingNodes, fittingNodes, shortages };
}

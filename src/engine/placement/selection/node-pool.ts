// The nodes from which a topology strategy selects: those of as few of the lowest ranks as cover the job.
import { NodeSet } from '../../common/node-set.ts';
import { findNextNodeBelow, type NodeGroup } from '../nodes/switch-tree.ts';
import { NO_RANK } from '../resources/resource-table.ts';
import { ResourceTotals } from '../resources/resource-totals.ts';
import type { SelectionAttempt } from './selection-attempt.ts';

/** The selectable nodes of a group, before their CPUs are matched to GRES. */
export interface GroupSummary {
  readonly nodeCount: number;
  readonly cpus: number;
  readonly minRank: number;
}

/** `nodes` is a subset of the table's nodes. */
export function summarizeGroup({ table }: SelectionAttempt, group: NodeGroup, nodes: NodeSet): GroupSummary {
  let nodeCount = 0;
  let cpus = 0;
  let minRank = Number.POSITIVE_INFINITY;
  let node = findNextNodeBelow(group, nodes);
  while (node >= 0) {
    const end = Math.min(table.findRangeEnd(node), group.nodes.findNextAbsent(node), nodes.findNextAbsent(node));
    const resources = table.get(node);
    nodeCount += end - node;
    cpus += (end - node) * resources.cpus;
    minRank = Math.min(minRank, resources.rank);
    node = findNextNodeBelow(group, nodes, end);
  }
  return { nodeCount, cpus, minRank };
}

/** Unlike `isFinished`, false once the maximum node count is exceeded. */
export function isFull(attempt: SelectionAttempt, ignoresMaxNodes = false): boolean {
  return attempt.isComplete || (attempt.remainingMaxNodes === 0 && !ignoresMaxNodes);
}

/** Adds those of `nodes` that are in `group`, in node order, until the job is full. Returns their number. */
export function addGroupNodes(
  attempt: SelectionAttempt,
  group: NodeGroup,
  nodes: NodeSet,
  ignoresMaxNodes = false,
): number {
  const initialCount = attempt.selectedCount;
  let node = findNextNodeBelow(group, nodes);
  for (; node >= 0 && !isFull(attempt, ignoresMaxNodes); node = findNextNodeBelow(group, nodes, node + 1)) {
    if (!attempt.selectedNodes.has(node)) attempt.addNode(node);
  }
  return attempt.selectedCount - initialCount;
}

export class NodePool {
  readonly nodes: NodeSet;
  /** Those of `nodes` below its last rank. */
  readonly lowerRankNodes: NodeSet;
  readonly #attempt: SelectionAttempt;
  readonly #unselectedNodes: NodeSet;
  readonly #totals = new ResourceTotals();

  constructor(attempt: SelectionAttempt) {
    const { nodeCount } = attempt.hardware;
    this.#attempt = attempt;
    this.nodes = new NodeSet(nodeCount);
    this.lowerRankNodes = new NodeSet(nodeCount);
    this.#unselectedNodes = new NodeSet(nodeCount);
  }

  /**
   * Includes ranks of the unselected nodes in `scope` until they cover the preferred node count, or with
   * `stopsAtMinimum` the minimum. Returns false if all ranks do not cover the minimum.
   */
  build(scope: NodeSet, stopsAtMinimum = false): boolean {
    const attempt = this.#attempt;
    const { table, request } = attempt;
    const totals = this.#totals;
    const nodes = this.#unselectedNodes.assignIntersection(table.nodes, scope).deleteAll(attempt.selectedNodes);
    this.nodes.clear();
    totals.clear(request);
    for (let rank = table.findNextRank(NO_RANK); rank !== NO_RANK; rank = table.findNextRank(rank)) {
      this.lowerRankNodes.assign(this.nodes);
      for (let node = nodes.findNext(0), end = 0; node >= 0; node = nodes.findNext(end)) {
        end = Math.min(table.findRangeEnd(node), nodes.findNextAbsent(node));
        if (table.get(node).rank !== rank || attempt.matchNode(node).usableCpus === 0) continue;
        this.nodes.addRange(node, end);
        totals.add(table.get(node), end - node, request);
      }
      if (attempt.isCoveredBy(totals) && (stopsAtMinimum || totals.nodeCount >= attempt.remainingPreferredNodes)) break;
    }
    return attempt.isCoveredBy(totals);
  }
}

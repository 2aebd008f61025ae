// The strategies that add nodes rank by rank, each in its own order within a rank.
import type { NodeIndex } from '../../../model/cluster.ts';
import type { NodeSet } from '../../common/node-set.ts';
import { NO_RANK } from '../resources/resource-table.ts';
import type { SelectionAttempt } from './selection-attempt.ts';

/** Adds nodes of `rank` to `attempt`. `idleNodes` is as in SelectionOptions. */
export type RankStrategy = (attempt: SelectionAttempt, rank: number, idleNodes: NodeSet) => void;

function isSelectable({ table, selectedNodes }: SelectionAttempt, node: NodeIndex, rank: number): boolean {
  return table.nodes.has(node) && !selectedNodes.has(node) && table.get(node).rank === rank;
}

function addAndInvalidate(attempt: SelectionAttempt, node: NodeIndex): boolean {
  const isAdded = attempt.addNode(node);
  if (isAdded && attempt.request.hasGresTotal) attempt.invalidateMatches();
  return isAdded;
}

/** `--spread-job`, in a release that does not balance its CPUs. */
export function addInNodeOrder(attempt: SelectionAttempt, rank: number): void {
  const { nodes } = attempt.table;
  for (let node = nodes.findNext(0); node >= 0 && !attempt.isFinished; node = nodes.findNext(node + 1)) {
    if (isSelectable(attempt, node, rank)) addAndInvalidate(attempt, node);
  }
}

/** pack_serial_at_end. */
export function addInReverseOrder(attempt: SelectionAttempt, rank: number): void {
  for (let node = attempt.hardware.nodeCount - 1; node >= 0 && !attempt.isFinished; node--) {
    if (isSelectable(attempt, node, rank)) addAndInvalidate(attempt, node);
  }
}

/**
 * bf_busy_nodes. Slurm adds one idle node even if the busy ones are sufficient (recording:
 * backfill-busy-nodes-extra-node). If the busy ones have reached the maximum node count, that maximum no longer stops
 * it (recording: backfill-busy-nodes-exceeds-maximum).
 */
export function addBusyNodesFirst(attempt: SelectionAttempt, rank: number, idleNodes: NodeSet): void {
  const { nodes } = attempt.table;
  for (let pass = 0; pass < 2; pass++) {
    for (let node = nodes.findNext(0); node >= 0; node = nodes.findNext(node + 1)) {
      if (idleNodes.has(node) !== (pass === 1) || !isSelectable(attempt, node, rank)) continue;
      if (addAndInvalidate(attempt, node) && (attempt.isComplete || attempt.remainingMaxNodes === 0)) break;
    }
  }
}

export function selectByRank(attempt: SelectionAttempt, addNodes: RankStrategy, idleNodes: NodeSet): boolean {
  const { table, request } = attempt;
  if (!attempt.addRequiredNodes()) return false;
  if (request.requiredNodes !== undefined && attempt.isFinished) return attempt.isComplete;
  for (
    let rank = table.findNextRank(NO_RANK);
    rank !== NO_RANK && !attempt.isFinished;
    rank = table.findNextRank(rank)
  ) {
    addNodes(attempt, rank, idleNodes);
  }
  return attempt.isSufficient;
}

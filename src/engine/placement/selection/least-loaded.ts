// LLN: each step adds the node with the highest fraction of free CPUs, the first on ties.
//
// A step compares only a prefix of the remaining nodes. The prefix ends at the first usable node that scores above all
// before it and has exactly as many free CPUs as the node added last. The release determines the CPUs of the best node:
// - with `leastLoadedTrimsEveryCandidate`, every usable node of the prefix is reduced to its share, and keeps that;
// - without it, the best node is credited with the usable CPUs of the last node of the prefix.
// (recordings: request-node-choice, place-least-loaded)
import type { NodeIndex } from '../../../model/cluster.ts';
import type { AvailableResources } from '../resources/available-resources.ts';
import type { SelectionAttempt } from './selection-attempt.ts';

/** The unselected nodes of `rank` that have CPUs. The first node of a range that shares a record represents it. */
function listCandidates(
  { table, selectedNodes }: SelectionAttempt,
  rank: number,
  rejectedNodes: ReadonlySet<NodeIndex>,
): NodeIndex[] {
  const candidates: NodeIndex[] = [];
  for (let node = table.nodes.findNext(0); node >= 0; node = table.nodes.findNext(table.findRangeEnd(node))) {
    const resources = table.get(node);
    if (resources.rank === rank && resources.cpus > 0 && !selectedNodes.has(node) && !rejectedNodes.has(node))
      candidates.push(node);
  }
  return candidates;
}

/** The fraction of free CPUs; 0 for an unusable node. */
function computeScore({ usableCpus, freeCpus, kind }: AvailableResources): number {
  return usableCpus > 0 ? freeCpus / kind.node.CPUs : 0;
}

/** The scores of the prefix of `candidates` that is compared. Later candidates stay unmatched. */
function scorePrefix(attempt: SelectionAttempt, candidates: readonly NodeIndex[], previousFreeCpus: number): number[] {
  const scores: number[] = [];
  let maxScore = 0;
  for (const node of candidates) {
    const resources = attempt.matchNode(node);
    const score = computeScore(resources);
    scores.push(score);
    if (score > maxScore && resources.freeCpus === previousFreeCpus) break;
    maxScore = Math.max(maxScore, score);
  }
  return scores;
}

/** Reduces each of `nodes` to its share of the job's CPUs. Returns whether any has changed. */
function reduceToShares(attempt: SelectionAttempt, nodes: readonly NodeIndex[]): boolean {
  let hasChanged = false;
  for (const node of nodes) {
    const resources = attempt.table.get(node);
    const share = attempt.computeCpuShare(resources, resources.usableCpus);
    if (resources.usableCpus === 0 || share === resources.usableCpus) continue;
    resources.reduceToShare(share);
    hasChanged = true;
  }
  return hasChanged;
}

export function addLeastLoadedFirst(attempt: SelectionAttempt, rank: number): void {
  const { table, request } = attempt;
  const reducesPrefix = attempt.hardware.behaviours.leastLoadedTrimsEveryCandidate;
  const assignsGres = reducesPrefix ? request.gres.length > 0 : request.hasGresTotal;
  const rejectedNodes = new Set<NodeIndex>();
  // A reduction of a shared record must not affect the selected nodes.
  for (const node of attempt.selectedNodes.toArray()) table.unshare(node, request);
  for (let previousFreeCpus = -1; !attempt.isFinished;) {
    const candidates = listCandidates(attempt, rank, rejectedNodes);
    const scores = scorePrefix(attempt, candidates, previousFreeCpus);
    const bestIndex = scores.reduce((best, score, index) => (score > scores[best] ? index : best), 0);
    if (!scores[bestIndex]) return;
    const hasReduced = reducesPrefix && reduceToShares(attempt, candidates.slice(0, scores.length));
    const node = candidates[bestIndex];
    const resources = table.unshare(node, request);
    const cpus = reducesPrefix
      ? attempt.computeCpuShare(resources, resources.usableCpus)
      : table.get(candidates[scores.length - 1]).usableCpus;
    if (attempt.addNodeWithCpus(node, cpus, assignsGres)) previousFreeCpus = resources.freeCpus;
    else rejectedNodes.add(node);
    if (hasReduced || request.hasGresTotal) attempt.invalidateMatches();
  }
}

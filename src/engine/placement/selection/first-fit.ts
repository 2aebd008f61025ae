// A job that can use only one node gets the first that fits: by weight, and then in node order.
import type { TrialGpuCounts } from '../request/selection-options.ts';
import type { SelectionRequest } from '../request/selection-request.ts';
import { computeRank, RANKS_PER_WEIGHT, type ResourceTable } from '../resources/resource-table.ts';
import type { SelectionAttempt } from './selection-attempt.ts';

/** Whether `previousTrialGpus` can affect the job. Only one with a GRES total can fail on a node that has GPUs for it. */
export function readsPreviousTrialGpus(
  { hardware, hasGresTotal, selectionMaxNodes }: SelectionRequest,
  maxNodes: number,
): boolean {
  return hasGresTotal && hardware.behaviours.firstFitForOneNode && (selectionMaxNodes === 1 || maxNodes === 1);
}

export function collectTrialGpuCounts(table: ResourceTable): TrialGpuCounts {
  return new Map(table.nodes.toArray().map((node) => [node, table.get(node).rankedGpuCount]));
}

function runAttempt(
  attempt: SelectionAttempt,
  isFirstAttempt: boolean,
  previousGpus: TrialGpuCounts | undefined,
): boolean {
  const { table, request } = attempt;
  const nodes = request.requiredNodes ?? table.nodes;
  attempt.begin(isFirstAttempt, 1, 1, 1);
  for (let rank = 0, nextRank = 0; rank < Number.POSITIVE_INFINITY; rank = nextRank) {
    nextRank = Number.POSITIVE_INFINITY;
    for (let node = nodes.findNext(0), end = 0; node >= 0; node = nodes.findNext(end)) {
      end = request.hasGresTotal ? node + 1 : table.findRangeEnd(node);
      const { cpus, weight } = table.get(node);
      const nodeRank = computeRank(weight, previousGpus?.get(node) ?? RANKS_PER_WEIGHT - 1);
      if (nodeRank > rank) nextRank = Math.min(nextRank, nodeRank);
      if (nodeRank !== rank) continue;
      if (attempt.addNode(node) && attempt.isComplete) return true;
      // Slurm evaluates the node again for its next attempt.
      const resources = table.get(node);
      resources.cpus = cpus;
      for (const gres of resources.gres) gres.excludedGpus.clear();
      // The GPUs of an insufficient node stay counted, so a job can pass although no single node has its total.
      attempt.resetNodes(1, 1, 1);
    }
  }
  return false;
}

export function selectFirstFit(attempt: SelectionAttempt, previousGpus: TrialGpuCounts | undefined): boolean {
  return runAttempt(attempt, true, previousGpus) || runAttempt(attempt, false, previousGpus);
}

// select/linear on nodes of different sizes: a job that does not fit on the smallest nodes gets the largest.
import type { SelectionAttempt } from './selection-attempt.ts';

export function needsLargeNodes({ table, request, remainingPreferredNodes }: SelectionAttempt): boolean {
  const { nodes } = table;
  let minCpus = table.maxCpus;
  let remainingCpus = request.cpus;
  let remainingNodes = remainingPreferredNodes;
  for (let node = nodes.findNext(0); node >= 0; node = nodes.findNext(node + 1)) {
    const { cpus } = table.get(node);
    minCpus = Math.min(minCpus, cpus);
    if (request.requiredNodes?.has(node)) {
      remainingCpus -= cpus;
      remainingNodes--;
    }
  }
  return minCpus < table.maxCpus && remainingCpus > minCpus * remainingNodes;
}

/** Adds nodes by descending CPU count, the last on ties. */
export function selectLargestFirst(attempt: SelectionAttempt): boolean {
  const { table, selectedNodes } = attempt;
  if (!attempt.addRequiredNodes()) return false;
  while (!attempt.isFinished) {
    let largest = -1;
    for (let node = table.nodes.findNext(0); node >= 0; node = table.nodes.findNext(node + 1)) {
      if (!selectedNodes.has(node) && (largest < 0 || table.get(node).cpus >= table.get(largest).cpus)) largest = node;
    }
    if (largest < 0) break;
    attempt.addNode(largest);
  }
  return attempt.isSufficient;
}

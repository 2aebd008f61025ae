// After a failed attempt, Slurm removes the smallest nodes one at a time and retries, because small nodes may have used
// up the maximum node count.
import type { NodeIndex } from '../../../model/cluster.ts';
import type { NodeSet } from '../../common/node-set.ts';
import type { AvailableResources } from '../resources/available-resources.ts';
import type { AttemptResult, SelectionAttempt } from './selection-attempt.ts';

/** `failure` is the result of the first attempt, and `runAttempt` makes another. Keeps at least `minNodes` nodes. */
export type RetryPolicy = (
  attempt: SelectionAttempt,
  failure: AttemptResult,
  minNodes: number,
  runAttempt: () => AttemptResult,
) => AttemptResult;

/** A reduction for GRES does not make a node smaller (recording: place-retries-ignore-gres-cuts). */
function addCpusAndGpus({ cpusBeforeGres, gpuCount }: AvailableResources): number {
  return cpusBeforeGres + gpuCount;
}

function multiplyCpusAndGpus({ initialCpus, gpuCount }: AvailableResources): number {
  return initialCpus * Math.max(gpuCount, 1);
}

/** The smallest of `nodes` that is not required, the first on ties; -1 if there is none. */
function findSmallestNode(
  { table, request }: SelectionAttempt,
  nodes: NodeSet,
  getSize: (resources: AvailableResources) => number,
): NodeIndex {
  let smallest = -1;
  let minSize = 0;
  for (let node = nodes.findNext(0), end = 0; node >= 0; node = nodes.findNext(end)) {
    end = node + 1;
    if (request.requiredNodes?.has(node)) continue;
    end = table.findRangeEnd(node);
    const size = getSize(table.get(node));
    if (smallest < 0 || size < minSize) {
      smallest = node;
      minSize = size;
    }
  }
  return smallest;
}

/** Never removes a node of the largest size. Returns the result of the last attempt. */
export const retryKeepingLargestNodes: RetryPolicy = (attempt, failure, minNodes, runAttempt) => {
  const { table } = attempt;
  const { nodes } = table;
  if (table.nodeCount <= minNodes) return runAttempt();
  let maxSize = 0;
  for (let node = nodes.findNext(0); node >= 0; node = nodes.findNext(table.findRangeEnd(node))) {
    maxSize = Math.max(maxSize, addCpusAndGpus(table.get(node)));
  }
  const smallest = findSmallestNode(attempt, nodes, addCpusAndGpus);
  // A node of size 1 is removed before the first retry.
  let result = maxSize > 1 && (smallest < 0 || addCpusAndGpus(table.get(smallest)) > 1) ? runAttempt() : failure;
  while (!result.isSuccess && table.nodeCount > minNodes) {
    const node = findSmallestNode(attempt, nodes, addCpusAndGpus);
    if (node < 0 || addCpusAndGpus(table.get(node)) >= maxSize) break;
    table.delete(node);
    result = runAttempt();
  }
  return result;
};

/** Removes the nodes that Slurm holds responsible for a failure. Returns whether a retry follows. */
function removeFailedNodes(
  attempt: SelectionAttempt,
  { topologyError, insufficientNodes, retryScope }: AttemptResult,
): boolean {
  const { table } = attempt;
  if (retryScope === 'none') return false;
  if (insufficientNodes !== undefined) {
    for (const node of insufficientNodes.toArray()) if (table.nodes.has(node)) table.delete(node);
    return attempt.request.requiredNodes === undefined;
  }
  // After a topology error, the node is one that the attempt selected.
  const nodes = topologyError === undefined || retryScope === 'all-nodes' ? table.nodes : attempt.selectedNodes;
  const node = findSmallestNode(attempt, nodes, multiplyCpusAndGpus);
  if (node >= 0) table.delete(node);
  return node >= 0;
}

/** `retriesDownToLargestNodes`. If all retries fail, returns the result of the first. */
export const retryRemovingAnyNode: RetryPolicy = (attempt, failure, minNodes, runAttempt) => {
  const { table } = attempt;
  if (failure.topologyError === 'unfit') return failure;
  const firstResult = runAttempt();
  let result = firstResult;
  while (!result.isSuccess && table.nodeCount > minNodes && removeFailedNodes(attempt, result)) {
    if (table.nodeCount >= minNodes) result = runAttempt();
  }
  return result.isSuccess ? result : firstResult;
};

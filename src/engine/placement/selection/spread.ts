// `--spread-job` with `spreadJobBalancesCpus`: nodes are listed first, and then get one task's CPUs each, round-robin.
import type { NodeIndex } from '../../../model/cluster.ts';
import { NO_RANK } from '../resources/resource-table.ts';
import type { SelectionAttempt } from './selection-attempt.ts';

export function selectSpread(attempt: SelectionAttempt): boolean {
  const { table, request } = attempt;
  const usableNodes = table.nodes.toArray().filter((node) => attempt.matchNode(node).usableCpus > 0);
  const cpusByNode = new Map<NodeIndex, number>();
  const listInNodeOrder = (): [NodeIndex, number][] => [...cpusByNode].sort(([a], [b]) => a - b);
  let { remainingCpus, remainingPreferredNodes: targetCount } = attempt;
  const addTask = (node: NodeIndex): void => {
    cpusByNode.set(node, (cpusByNode.get(node) ?? 0) + request.cpusPerTask);
    remainingCpus -= request.cpusPerTask;
  };
  const isAtMaxNodes = (): boolean => cpusByNode.size === attempt.remainingMaxNodes;
  // Reaching `targetCount` ends only the current rank, so each later rank adds one node, even above the maximum.
  const extendList = (): void => {
    for (let rank = table.findNextRank(NO_RANK); rank !== NO_RANK; rank = table.findNextRank(rank)) {
      for (const node of usableNodes) {
        if (cpusByNode.has(node) || table.get(node).rank !== rank) continue;
        addTask(node);
        if (cpusByNode.size >= targetCount || isAtMaxNodes()) break;
      }
    }
  };

  // Slurm omits a required node that is unusable, and runs the job without it (recording: place-spread-omits-required-node).
  for (const node of usableNodes) if (request.requiredNodes?.has(node)) addTask(node);
  for (
    let previousSize = -1;
    previousSize < cpusByNode.size;
    targetCount = Math.max(targetCount, cpusByNode.size + 1)
  ) {
    previousSize = cpusByNode.size;
    if (!isAtMaxNodes()) extendList();
    for (let previousCpus = 0; remainingCpus > 0 && remainingCpus !== previousCpus;) {
      previousCpus = remainingCpus;
      for (const [node, cpus] of listInNodeOrder())
        if (remainingCpus > 0 && cpus < table.get(node).usableCpus) addTask(node);
    }
    // No GPU is counted at this stage, so a job with a GRES total lists as many nodes as it may have.
    if (remainingCpus <= 0 && !request.hasGresTotal) break;
  }
  for (const [node, cpus] of listInNodeOrder()) attempt.addNodeWithCpus(node, Math.max(cpus, request.minCpusPerNode));
  return attempt.isSufficient;
}

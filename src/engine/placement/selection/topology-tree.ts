// topology/tree keeps a job below one top switch, on few leaf switches that are close to each other.
//
// 1. The top switch is the highest one that has a required node or, without `--nodelist`, enough nodes and CPUs.
// 2. The pool is the usable nodes below it, of as few of the lowest ranks as cover the job. The job gets the nodes of
//    all those ranks but the last.
// 3. It then gets pool nodes leaf by leaf: first from the leaves that it already uses, then in the order of
//    leaf-ranking.ts.
// (recordings: request-topology-tree, place-switch-faults)
import type { NodeSet } from '../../common/node-set.ts';
import { countNodesBelow, findNextNodeBelow, type SwitchTree, type TreeSwitch } from '../nodes/switch-tree.ts';
import { selectDragonfly } from './dragonfly.ts';
import { findBestLeaf, type LeafVisit, type SwitchCapacity } from './leaf-ranking.ts';
import { addGroupNodes, type GroupSummary, isFull, NodePool, summarizeGroup } from './node-pool.ts';
import { type AttemptResult, type SelectionAttempt, SUCCESS, type TopologyError } from './selection-attempt.ts';

interface SwitchSummary extends GroupSummary {
  readonly treeSwitch: TreeSwitch;
}

function createFailure(topologyError: TopologyError, insufficientNodes?: NodeSet): AttemptResult {
  return { isSuccess: false, topologyError, insufficientNodes };
}

/** With required nodes, ties go to the first switch. Otherwise a later one wins unless its level or rank is worse. */
function findTopSwitch(attempt: SelectionAttempt, summaries: readonly SwitchSummary[]): TreeSwitch | undefined {
  const { requiredNodes } = attempt.request;
  const candidates = summaries.filter(({ treeSwitch, nodeCount, cpus }) =>
    requiredNodes === undefined
      ? nodeCount > 0 && attempt.isNodeCountSufficient(nodeCount) && cpus >= attempt.remainingCpus
      : findNextNodeBelow(treeSwitch, requiredNodes) >= 0,
  );
  if (candidates.length === 0) return undefined;
  return candidates.reduce((top, next) => {
    const levelGain = next.treeSwitch.level - top.treeSwitch.level;
    const isBetter = requiredNodes === undefined ? levelGain >= 0 && next.minRank <= top.minRank : levelGain > 0;
    return isBetter ? next : top;
  }).treeSwitch;
}

export class TreeStrategy {
  readonly #attempt: SelectionAttempt;
  readonly #tree: SwitchTree;
  readonly #pool: NodePool;

  constructor(attempt: SelectionAttempt, tree: SwitchTree) {
    this.#attempt = attempt;
    this.#tree = tree;
    this.#pool = new NodePool(attempt);
  }

  /** Continues an attempt that already has its required nodes. */
  select(): AttemptResult {
    const attempt = this.#attempt;
    const { requiredNodes } = attempt.request;
    const rejectsOversizedJob = attempt.hardware.behaviours.rejectsOversizedJobForTopology;
    const summaries = this.#tree.switches.map((treeSwitch) => ({
      treeSwitch,
      ...summarizeGroup(attempt, treeSwitch, attempt.table.nodes),
    }));
    const top = findTopSwitch(attempt, summaries);
    if (top === undefined)
      return createFailure(requiredNodes !== undefined || rejectsOversizedJob ? 'unfit' : 'no-room');
    if (requiredNodes !== undefined) {
      if (!top.nodes.includesAll(requiredNodes)) return createFailure('unfit');
      if (attempt.isComplete) return SUCCESS;
      if (attempt.isFinished) return createFailure(rejectsOversizedJob ? 'unfit' : 'node-limit');
    }
    const pool = this.#pool;
    if (!pool.build(top.nodes)) return createFailure('no-room', top.nodes);
    addGroupNodes(attempt, top, pool.lowerRankNodes);
    if (attempt.isFinished) return attempt.isComplete ? SUCCESS : createFailure('node-limit');
    this.#addFromLeaves(pool.nodes.addAll(attempt.selectedNodes), summaries);
    return attempt.isSufficient ? SUCCESS : createFailure(attempt.isFinished ? 'node-limit' : 'no-room');
  }

  selectDragonfly(): AttemptResult {
    return selectDragonfly(this.#attempt, this.#tree, this.#pool);
  }

  countLeavesInUse(): number {
    return this.#tree.leaves.filter((leaf) => findNextNodeBelow(leaf, this.#attempt.selectedNodes) >= 0).length;
  }

  #addFromLeaves(poolNodes: NodeSet, summaries: readonly SwitchSummary[]): void {
    const attempt = this.#attempt;
    const tree = this.#tree;
    const capacities = summaries.map(
      ({ treeSwitch, cpus }): SwitchCapacity => ({ cpus, nodeCount: countNodesBelow(treeSwitch, poolNodes) }),
    );
    const usedSwitches = tree.switches.filter(
      (treeSwitch) => findNextNodeBelow(treeSwitch, attempt.selectedNodes) >= 0,
    );
    const visits: LeafVisit[] = [];
    // This can exceed the maximum node count (recording: place-switches-exceed-max-nodes). Slurm also deducts a running
    // total of the added nodes from each of these leaves, and not the leaf's own count.
    let addedCount = 0;
    for (const leaf of usedSwitches.filter(({ level }) => level === 0)) {
      addedCount += addGroupNodes(attempt, leaf, poolNodes, attempt.hardware.behaviours.leavesInUseIgnoreMaxNodes);
      visits.push({ leaf, deductedCount: addedCount });
    }
    while (!isFull(attempt)) {
      const leaf = findBestLeaf(attempt, tree, { capacities, usedSwitches, visits });
      if (leaf === undefined || addGroupNodes(attempt, leaf, poolNodes) === 0) return;
      usedSwitches.push(leaf);
      visits.push({ leaf, deductedCount: capacities[leaf.index].nodeCount });
    }
  }
}

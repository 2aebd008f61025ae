// TopologyParam=Dragonfly puts a job on one leaf switch if that has room, and otherwise spreads it over all leaves.
//
// The pool and its lower ranks are as in topology-tree.ts, below the highest switch that has a usable or required node
// (recording: place-dragonfly).
import type { NodeSet } from '../../common/node-set.ts';
import { countNodesBelow, findNextNodeBelow, type SwitchTree, type TreeSwitch } from '../nodes/switch-tree.ts';
import { ResourceTotals } from '../resources/resource-totals.ts';
import { addGroupNodes, type NodePool } from './node-pool.ts';
import {
  type AttemptResult,
  FAILURE,
  type SelectionAttempt,
  SUCCESS,
  type TopologyError,
} from './selection-attempt.ts';

/** The first of `switches` with the highest score. */
function findBestSwitch(
  switches: readonly TreeSwitch[],
  getScore: (treeSwitch: TreeSwitch) => number,
): TreeSwitch | undefined {
  return switches.toSorted((a, b) => getScore(b) - getScore(a))[0];
}

/** The leaf that the job already uses, or else the one with most of `nodes`. Undefined if the job uses several. */
function findSingleLeaf(
  { selectedNodes }: SelectionAttempt,
  { leaves }: SwitchTree,
  nodes: NodeSet,
): TreeSwitch | undefined {
  const usedLeaves = leaves.filter((leaf) => findNextNodeBelow(leaf, selectedNodes) >= 0);
  if (usedLeaves.length > 1) return undefined;
  return usedLeaves[0] ?? findBestSwitch(leaves, (leaf) => countNodesBelow(leaf, nodes));
}

function canCoverJob(attempt: SelectionAttempt, leaf: TreeSwitch, nodes: NodeSet): boolean {
  const totals = new ResourceTotals();
  totals.clear(attempt.request);
  for (const node of nodes.clone().intersectWith(leaf.nodes).toArray())
    totals.add(attempt.table.get(node), 1, attempt.request);
  return attempt.isCoveredBy(totals);
}

/** Adds one node of each leaf in turn, and removes it from `nodes`. */
function addRoundRobin(attempt: SelectionAttempt, { leaves }: SwitchTree, nodes: NodeSet): void {
  for (let previousCount = -1; previousCount < attempt.selectedCount;) {
    previousCount = attempt.selectedCount;
    for (const leaf of leaves) {
      const initialCount = attempt.selectedCount;
      while (!attempt.isFinished && attempt.selectedCount === initialCount) {
        const node = findNextNodeBelow(leaf, nodes);
        if (node < 0) break;
        nodes.delete(node);
        attempt.addNode(node);
      }
    }
  }
}

/** Continues an attempt that already has its required nodes. */
export function selectDragonfly(attempt: SelectionAttempt, tree: SwitchTree, pool: NodePool): AttemptResult {
  const { requiredNodes } = attempt.request;
  const createFailure = (topologyError: TopologyError): AttemptResult => ({ ...FAILURE, topologyError });
  if (requiredNodes !== undefined && attempt.isFinished)
    return attempt.isComplete ? SUCCESS : createFailure('node-limit');
  const usableSwitches = tree.switches.filter(
    (group) => findNextNodeBelow(group, requiredNodes ?? attempt.table.nodes) >= 0,
  );
  const top = findBestSwitch(usableSwitches, ({ level }) => level);
  if (top === undefined || (requiredNodes !== undefined && !top.nodes.includesAll(requiredNodes)))
    return createFailure(
      requiredNodes || attempt.hardware.behaviours.rejectsOversizedJobForTopology ? 'unfit' : 'no-room',
    );
  if (!pool.build(top.nodes, true)) return createFailure('no-room');
  addGroupNodes(attempt, top, pool.lowerRankNodes);
  if (attempt.remainingMaxNodes <= 0) return createFailure('node-limit');
  const nodes = pool.nodes.deleteAll(attempt.selectedNodes);
  const leaf = findSingleLeaf(attempt, tree, nodes);
  if (leaf !== undefined && canCoverJob(attempt, leaf, nodes)) {
    addGroupNodes(attempt, leaf, nodes);
    nodes.deleteAll(leaf.nodes);
  }
  addRoundRobin(attempt, tree, nodes);
  if (attempt.isFinished) return attempt.isComplete ? SUCCESS : createFailure('node-limit');
  return attempt.isSufficient ? SUCCESS : createFailure('no-room');
}

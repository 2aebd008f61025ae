// Which leaf switch a job uses next under topology/tree.
//
// The candidates are the unused leaves that have pool nodes and a path to every used switch. In the order of
// topology.conf, each challenges the best so far. A more distant leaf loses. A closer leaf wins if it is sufficient for
// the rest of the job. At equal distance a sufficient leaf is preferred, then the smaller of two sufficient or the
// larger of two insufficient ones, then the lower level. Two insufficient leaves are represented by their ancestors.
import type { SwitchTree, TreeSwitch } from '../nodes/switch-tree.ts';
import type { SelectionAttempt } from './selection-attempt.ts';

/** What is below a switch before any leaf is visited. */
export interface SwitchCapacity {
  /** The pool nodes. */
  readonly nodeCount: number;
  /** The CPUs of all selectable nodes. Slurm does not lower this as it selects nodes. */
  readonly cpus: number;
}

export interface LeafVisit {
  readonly leaf: TreeSwitch;
  /** The nodes that no longer count for the leaf and its ancestors. */
  readonly deductedCount: number;
}

export interface LeafHistory {
  /** By switch index. */
  readonly capacities: readonly SwitchCapacity[];
  /** Distances are measured from these. */
  readonly usedSwitches: readonly TreeSwitch[];
  readonly visits: readonly LeafVisit[];
}

interface SwitchScore {
  readonly treeSwitch: TreeSwitch;
  readonly nodeCount: number;
  readonly isSufficient: boolean;
  /** The sum of the hop counts from the used switches. */
  readonly distance: number;
}

/** By switch index. */
function scoreSwitches(
  attempt: SelectionAttempt,
  tree: SwitchTree,
  { capacities, usedSwitches, visits }: LeafHistory,
): SwitchScore[] {
  const deductions = tree.switches.map(() => 0);
  for (const { leaf, deductedCount } of visits) {
    for (let ancestor: TreeSwitch | undefined = leaf; ancestor !== undefined; ancestor = ancestor.parent)
      deductions[ancestor.index] += deductedCount;
  }
  const hopCounts = usedSwitches.map((origin) => tree.getHopCounts(origin));
  return tree.switches.map((treeSwitch, index) => {
    const nodeCount = Math.max(0, capacities[index].nodeCount - deductions[index]);
    const isSufficient =
      nodeCount >= attempt.remainingPreferredNodes && capacities[index].cpus >= attempt.remainingCpus;
    return { treeSwitch, nodeCount, isSufficient, distance: hopCounts.reduce((sum, hops) => sum + hops[index], 0) };
  });
}

/**
 * Whether `challenger` wins against `best`. While both are insufficient and have different parents, the parents are
 * compared instead.
 */
function isPreferred(
  challenger: SwitchScore,
  best: SwitchScore,
  isCloser: boolean,
  scores: readonly SwitchScore[],
): boolean {
  const { isSufficient } = challenger;
  const { parent } = challenger.treeSwitch;
  const bestParent = best.treeSwitch.parent;
  if (!isSufficient && !best.isSufficient && parent && bestParent && parent !== bestParent)
    return isPreferred(scores[parent.index], scores[bestParent.index], isCloser, scores);
  if (isCloser || isSufficient !== best.isSufficient) return isSufficient;
  const sizeOrder = isSufficient ? challenger.nodeCount - best.nodeCount : best.nodeCount - challenger.nodeCount;
  return (sizeOrder || challenger.treeSwitch.level - best.treeSwitch.level) < 0;
}

export function findBestLeaf(
  attempt: SelectionAttempt,
  tree: SwitchTree,
  history: LeafHistory,
): TreeSwitch | undefined {
  const scores = scoreSwitches(attempt, tree, history);
  const usedSwitches = new Set(history.usedSwitches);
  const candidates = scores.filter(
    ({ treeSwitch, nodeCount, distance }) =>
      treeSwitch.level === 0 && nodeCount > 0 && Number.isFinite(distance) && !usedSwitches.has(treeSwitch),
  );
  if (candidates.length === 0) return undefined;
  return candidates.reduce((best, next) =>
    next.distance <= best.distance && isPreferred(next, best, next.distance < best.distance, scores) ? next : best,
  ).treeSwitch;
}

// The classic fair-share formula (NO_FAIR_TREE). It uses an account's usage from before the tick, but a user's usage at
// the time that the factor is first needed. So a factor mixes old and new usage (recording: queue-classic-running).
import type { Association } from '../config/associations.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { ShareNode } from '../state/share-tree.ts';
import type { State } from '../state/state.ts';

export type UsageGetter = (association: Association) => number;

function computeSiblingFraction(node: ShareNode): number {
  return node.levelShares === 0 ? 0 : (node.shares ?? 0) / node.levelShares;
}

export function computeNormalizedShares(node: ShareNode): number {
  if (node.parent === undefined) return 1;
  return computeNormalizedShares(node.parent) * (node.shares === undefined ? 1 : computeSiblingFraction(node));
}

/** The usage of `association` as a fraction of the root's. */
export function computeNormalizedUsage(
  state: ReadonlyState,
  association: Association,
  getUserUsage: UsageGetter,
): number {
  const getUsage: UsageGetter =
    association.user === undefined
      ? ({ counterId }) => state.getUsage(counterId).fairShareUsage.getBeforeTick(state.decay)
      : getUserUsage;
  const total = getUsage(state.cluster.associations.all[0]);
  return total > 0 ? Math.min(1, getUsage(association) / total) : 0;
}

export function computeEffectiveUsage(state: ReadonlyState, node: ShareNode, getUserUsage: UsageGetter): number {
  const { parent } = node;
  if (parent === undefined) return 1;
  if (node.shares === undefined) return computeEffectiveUsage(state, parent, getUserUsage);
  const ownUsage = computeNormalizedUsage(state, node.association, getUserUsage);
  if (parent.parent === undefined) return ownUsage;
  const parentUsage = computeEffectiveUsage(state, parent, getUserUsage);
  return node.levelShares === 0 ? parentUsage : ownUsage + (parentUsage - ownUsage) * computeSiblingFraction(node);
}

export function computeClassicFactor(state: ReadonlyState, node: ShareNode, getUserUsage: UsageGetter): number {
  const shares = computeNormalizedShares(node);
  if (shares <= 0) return 0;
  return (
    2 ** -(computeEffectiveUsage(state, node, getUserUsage) / shares / state.cluster.config.FairShareDampeningFactor)
  );
}

/**
 * Iterates over the job list as a tick does, and charges each running job. Calls `visit` for each job whose priority is
 * calculated, with the usage up to that job.
 */
export function visitJobsAtTick(
  state: State,
  visit: (partitionRequest: PartitionRequest, getUsage: UsageGetter) => void,
): void {
  const { decay } = state;
  const chargeByCounterId = new Map<number, number>();
  const getUsage: UsageGetter = ({ counterId }) =>
    state.getUsage(counterId).fairShareUsage.getBeforeTick(decay) * decay.factorPerTick +
    (chargeByCounterId.get(counterId) ?? 0);
  for (const job of state.listLiveJobs()) {
    const isCalculated = !job.isHeld && job.fixedPriority === undefined;
    if (job.run === undefined) {
      if (isCalculated) visit(job.partitionRequests[0], getUsage);
      continue;
    }
    const { association, qos } = job.run.partitionRequest.limits;
    const seconds = Math.min(decay.periodSec, state.now - job.run.start);
    const charge = decay.computeCharge(seconds) * job.run.billing * qos.UsageFactor;
    for (let level = association; level !== undefined; level = level.parent) {
      chargeByCounterId.set(level.counterId, (chargeByCounterId.get(level.counterId) ?? 0) + charge);
    }
    if (isCalculated && state.cluster.weights.calculatesRunning) visit(job.run.partitionRequest, getUsage);
  }
}

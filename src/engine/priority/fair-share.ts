// Fair-share factors, as of the last tick.

import type { Association } from '../config/associations.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { computeClassicFactor, computeNormalizedUsage, type UsageGetter, visitJobsAtTick } from './classic.ts';
import { rankUsers } from './fair-tree.ts';

export function getFairShareFactor(state: ReadonlyState, association: Association): number {
  updateFairShare(state);
  const { factors } = state.fairShare;
  // Slurm computes a classic factor when it is first needed after the tick, from the usage at that time.
  if (Number.isNaN(factors[association.index]))
    storeClassicFactor(state, association, ({ counterId }) =>
      state.getUsage(counterId).fairShareUsage.getCurrent(state.decay),
    );
  return factors[association.index];
}

/** Overrides the factor of `association` until the next tick. */
export function setFairShareFactor(state: State, association: Association, factor: number): void {
  updateFairShare(state);
  state.fairShare.factors[association.index] = factor;
}

/** Computes the factors of the last tick, unless that has been done. */
export function updateFairShare(state: ReadonlyState): void {
  const { fairShare, decay, cluster } = state;
  if (fairShare.tickAt === decay.tickAt) return;
  fairShare.tickAt = decay.tickAt;
  if (cluster.hasPriorityFlag('NO_FAIR_TREE')) fairShare.factors.fill(Number.NaN);
  else if (rankUsers(state, fairShare.nodes[0], fairShare.factors)) fairShare.changeCount++;
}

/** The tick computes the classic factors of users with pending jobs. They depend on the order of the job list. */
export function updateClassicFactors(state: State): void {
  updateFairShare(state);
  visitJobsAtTick(state, ({ limits: { association } }, getUsage) => {
    if (association && Number.isNaN(state.fairShare.factors[association.index]))
      storeClassicFactor(state, association, getUsage);
  });
}

function storeClassicFactor(state: ReadonlyState, association: Association, getUsage: UsageGetter): void {
  const { factors, nodes } = state.fairShare;
  factors[association.index] = computeClassicFactor(state, nodes[association.index], getUsage);
  state.journal?.classicUsage.set(association.counterId, computeNormalizedUsage(state, association, getUsage));
}

// Fair-share values: those that sshare prints, and the level of the account tree at which two factors come to differ.

import type { Association } from '../config/associations.ts';
import {
  computeClassicFactor,
  computeEffectiveUsage,
  computeNormalizedShares,
  computeNormalizedUsage,
} from '../priority/classic.ts';
import { getFairShareFactor, updateFairShare } from '../priority/fair-share.ts';
import type { Journal } from '../state/journal.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { ShareNode } from '../state/share-tree.ts';

/** An account, or a user's association if `user` is set, with its fractions of the usage and shares of one level. */
export interface ShareUsage {
  readonly account: string;
  readonly user?: string;
  readonly usage: number;
  /** Absent for Fairshare=parent. */
  readonly shares?: number;
}

/** The two branches below the account `parent` at which the fair-share of two jobs comes to differ. */
export interface ShareComparison {
  readonly parent: string;
  readonly own: ShareUsage;
  readonly preceding: ShareUsage;
  /** The `preceding` branch has used no less of its share, and only the traversal order ranks it first. */
  readonly isTied: boolean;
  /** If `own` is an account, the fraction of its usage that is the job's own association's. */
  readonly ownUsage?: number;
}

/** As of the last priority calculation. */
export interface FairShareValues {
  readonly shares: number;
  readonly usage: number;
  readonly effectiveUsage: number;
  readonly factor?: number;
  readonly level?: number;
}

/** The path from the root to `node`. */
function listPath(node: ShareNode): ShareNode[] {
  return node.parent === undefined ? [node] : [...listPath(node.parent), node];
}

/** The usage at the last priority calculation, from which the factors are derived. */
function getUsage(state: ReadonlyState, association: Association): number {
  return state.getUsage(association.counterId).fairShareUsage.getAfterTick(state.decay);
}

/** Usage and shares as fractions of those of `ancestor`. */
function measureShare(state: ReadonlyState, node: ShareNode, ancestor: ShareNode): ShareUsage {
  const { account, user } = node.association;
  const siblingFraction = (node.shares ?? 0) / node.levelShares;
  const shares =
    node.parent === ancestor ? siblingFraction : computeNormalizedShares(node) / computeNormalizedShares(ancestor);
  return {
    account,
    user,
    usage: getUsage(state, node.association) / getUsage(state, ancestor.association) || 0,
    shares: node.shares === undefined ? undefined : shares || 0,
  };
}

/** Shares over usage, as sshare's LevelFS. A user with Fairshare=parent ranks first among its siblings. */
function computeLevelFairShare({ usage, shares = Number.POSITIVE_INFINITY }: ShareUsage): number {
  return shares === 0 ? 0 : shares / usage;
}

/** `preceding` has the higher fair-share factor. Undefined if it is the same association as `own`. */
export function compareShares(
  state: ReadonlyState,
  own: Association,
  preceding: Association,
): ShareComparison | undefined {
  const [ownPath, precedingPath] = [own, preceding].map(({ index }) => listPath(state.fairShare.nodes[index]));
  const depth = ownPath.findIndex((node, index) => node !== precedingPath[index]);
  if (depth < 0) return undefined;
  const compareNodes = (ownNode: ShareNode, precedingNode: ShareNode): ShareComparison => {
    const parent = ownPath[depth - 1];
    const [ownShare, precedingShare] = [ownNode, precedingNode].map((node) => measureShare(state, node, parent));
    const isTied = !(computeLevelFairShare(precedingShare) > computeLevelFairShare(ownShare));
    const ownUsage = ownNode.isUser ? undefined : measureShare(state, ownPath.at(-1) as ShareNode, ownNode).usage;
    return { parent: parent.association.account, own: ownShare, preceding: precedingShare, isTied, ownUsage };
  };
  const siblingComparison = compareNodes(ownPath[depth], precedingPath[depth]);
  // Fair Tree decides at that level alone. The classic formula also counts the levels below it.
  if (!siblingComparison.isTied || !state.cluster.hasPriorityFlag('NO_FAIR_TREE')) return siblingComparison;
  return compareNodes(ownPath.at(-1) as ShareNode, precedingPath.at(-1) as ShareNode);
}

function computeFairTreeValues(state: ReadonlyState, association: Association): FairShareValues {
  const getUsageShare = (ancestor: Association): number =>
    getUsage(state, association) / getUsage(state, ancestor) || 0;
  const { nodes } = state.fairShare;
  const node = nodes[association.index];
  if (association.parent === undefined) return { shares: 0, usage: 1, effectiveUsage: 1 };
  const factor = association.user === undefined ? undefined : getFairShareFactor(state, association);
  const parent = nodes[association.parent.index];
  const usage = getUsageShare(nodes[0].association);
  const usesParentShares = association.settings.Fairshare === 'parent';
  const { shares: rawShares = 0, levelShares } = usesParentShares ? parent : node;
  const shares = rawShares / levelShares || 0;
  const effectiveUsage = getUsageShare(parent.association);
  return {
    shares,
    usage,
    effectiveUsage,
    factor,
    level: usesParentShares ? undefined : shares && shares / effectiveUsage,
  };
}

/** Whether nothing has needed the classic factor of `association` since the last tick, so that none is stored. */
function isFactorMissing(state: ReadonlyState, { index }: Association): boolean {
  updateFairShare(state);
  return Number.isNaN(state.fairShare.factors[index]);
}

function getCurrentUsage(state: ReadonlyState, { counterId }: Association): number {
  return state.getUsage(counterId).fairShareUsage.getCurrent(state.decay);
}

/** The factor that a job would get now. Unlike `getFairShareFactor`, this does not fix a classic one until the next tick. */
export function peekFairShareFactor(state: ReadonlyState, association: Association): number {
  if (!isFactorMissing(state, association)) return getFairShareFactor(state, association);
  return computeClassicFactor(state, state.fairShare.nodes[association.index], (other) =>
    getCurrentUsage(state, other),
  );
}

function computeClassicValues(state: ReadonlyState, association: Association): FairShareValues {
  const node = state.fairShare.nodes[association.index];
  const { classicUsage } = state.journal as Journal;
  const getNormalizedUsage = (other: Association): number => {
    if (other.user === undefined) return 1;
    if (!isFactorMissing(state, other)) return classicUsage.get(other.counterId) ?? 0;
    return computeNormalizedUsage(state, other, (level) => getCurrentUsage(state, level));
  };
  return {
    shares: computeNormalizedShares(node),
    usage: computeNormalizedUsage(state, association, getNormalizedUsage),
    effectiveUsage: computeEffectiveUsage(state, node, getNormalizedUsage),
    factor: computeClassicFactor(state, node, getNormalizedUsage),
  };
}

/** With NO_FAIR_TREE, `state` must have a journal. */
export function computeFairShareValues(state: ReadonlyState, association: Association): FairShareValues {
  const isClassic = state.cluster.hasPriorityFlag('NO_FAIR_TREE');
  return (isClassic ? computeClassicValues : computeFairTreeValues)(state, association);
}

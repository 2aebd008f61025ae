// The account tree as fair-share sees it.
import type { Association, AssociationTree } from '../config/associations.ts';
import type { DecayedUsage } from './decayed-usage.ts';

export interface ShareNode {
  readonly association: Association;
  readonly isUser: boolean;
  /** Undefined for a user with Fairshare=parent. */
  readonly shares: number | undefined;
  /** The sum of `shares` over this node and its siblings. */
  levelShares: number;
  readonly parent: ShareNode | undefined;
  readonly children: ShareNode[];
  /** The users in its subtree; 1 for a user. */
  userCount: number;

  // The working fields of priority/fair-tree.ts.
  /** Shares over usage: LevelFS, up to a factor that siblings have in common. */
  levelFs: number;
  /** The association's `fairShareUsage`, cached. */
  usage: DecayedUsage | undefined;
  /** For an account: the position of its first user, and whether that user continues a tie group. */
  firstPosition: number;
  isTied: boolean;
}

/**
 * The nodes by association index. An account with Fairshare=parent has no node of its own: its index maps to its
 * parent's node, which gets its children.
 */
export function buildShareTree(tree: AssociationTree): ShareNode[] {
  const nodes: ShareNode[] = [];
  for (const association of tree.all) {
    const parent = association.parent && nodes[association.parent.index];
    const { Fairshare } = association.settings;
    const isUser = association.user !== undefined;
    if (Fairshare === 'parent' && !isUser && parent !== undefined) {
      nodes[association.index] = parent;
      continue;
    }
    const shares = Fairshare === 'parent' ? undefined : Fairshare;
    const node: ShareNode = {
      association,
      isUser,
      shares,
      levelShares: 0,
      parent,
      children: [],
      userCount: 0,
      levelFs: 0,
      usage: undefined,
      firstPosition: 0,
      isTied: false,
    };
    parent?.children.push(node);
    nodes[association.index] = node;
    if (isUser) for (let level: ShareNode | undefined = node; level; level = level.parent) level.userCount++;
  }
  for (const { children } of new Set(nodes)) {
    const total = children.reduce((sum, child) => sum + (child.shares ?? 0), 0);
    for (const child of children) child.levelShares = total;
  }
  return nodes;
}

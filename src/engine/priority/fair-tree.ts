// Fair Tree: a user's fair-share factor is a rank.
//
// Siblings are ordered by LevelFS, their shares over their usage, highest first. Replacing each account by its ordered
// children flattens the tree into one list of users. That list consists of tie groups: a node whose LevelFS equals that
// of its previous sibling continues the group before it, and an account passes this on to its first child. So the
// children of tied accounts are not merged. Of N users, those in a group that begins at position P get (N - P) / N.

import type { ReadonlyState } from '../state/readonly-state.ts';
import type { ShareNode } from '../state/share-tree.ts';

/** The buffers of one share tree, so that a calculation allocates nothing. */
interface UserList {
  /** Each parent precedes its children. */
  readonly accounts: readonly ShareNode[];
  /** By position: the user's association index, and whether the user continues a tie group. */
  readonly associationIndices: Int32Array;
  readonly isTied: Uint8Array;
}

const userLists = new WeakMap<ShareNode, UserList>();

function createUserList(root: ShareNode): UserList {
  const accounts = [root];
  for (const { children } of accounts) for (const child of children) if (!child.isUser) accounts.push(child);
  return { accounts, associationIndices: new Int32Array(root.userCount), isTied: new Uint8Array(root.userCount) };
}

/** In a tie, users precede accounts. Accounts keep the database's order, by name (recording: queue-tied-accounts). */
function isOrderedBefore(a: ShareNode, b: ShareNode): boolean {
  if (a.levelFs !== b.levelFs) return a.levelFs > b.levelFs;
  if (a.isUser !== b.isUser) return a.isUser;
  return a.isUser ? a.association.index < b.association.index : a.association.account < b.association.account;
}

/** Updates LevelFS and sorts by it. An insertion sort, since few siblings move from one tick to the next. */
function sortSiblings(state: ReadonlyState, siblings: ShareNode[]): void {
  for (let sortedCount = 0; sortedCount < siblings.length; sortedCount++) {
    const node = siblings[sortedCount];
    node.usage ??= state.getUsage(node.association.counterId).fairShareUsage;
    const usage = node.usage.getAfterTick(state.decay);
    node.levelFs = node.shares === 0 ? 0 : (node.shares ?? Number.POSITIVE_INFINITY) / usage;
    if (sortedCount === 0 || node.levelFs < siblings[sortedCount - 1].levelFs) continue;
    let index = sortedCount;
    for (; index > 0 && isOrderedBefore(node, siblings[index - 1]); index--) siblings[index] = siblings[index - 1];
    siblings[index] = node;
  }
}

/** Divides each account's range of positions among its children. */
function flattenTree(state: ReadonlyState, { accounts, associationIndices, isTied }: UserList): void {
  for (let accountIndex = 0; accountIndex < accounts.length; accountIndex++) {
    const account = accounts[accountIndex];
    const { children } = account;
    if (children.length > 1) sortSiblings(state, children);
    let position = account.firstPosition;
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      const continuesGroup = index === 0 ? account.isTied : child.levelFs === children[index - 1].levelFs;
      if (child.isUser) {
        associationIndices[position] = child.association.index;
        isTied[position] = continuesGroup ? 1 : 0;
      } else {
        child.firstPosition = position;
        child.isTied = continuesGroup;
      }
      position += child.userCount;
    }
  }
}

/** Writes the factor of each user's association to `factors`, and returns whether any has changed. */
export function rankUsers(state: ReadonlyState, root: ShareNode, factors: Float64Array): boolean {
  const userList = userLists.getOrInsertComputed(root, createUserList);
  flattenTree(state, userList);
  const { associationIndices, isTied } = userList;
  const { userCount } = root;
  let hasChanged = false;
  let factor = 1;
  for (let position = 0; position < userCount; position++) {
    if (isTied[position] === 0) factor = (userCount - position) / userCount;
    hasChanged ||= factor !== factors[associationIndices[position]];
    factors[associationIndices[position]] = factor;
  }
  return hasChanged;
}

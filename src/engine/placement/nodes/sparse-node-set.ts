import type { NodeAllocation } from '../../../model/outcome.ts';
import { countBits, type NodeSet } from '../../common/node-set.ts';

/** A compact NodeSet for a few nodes of a large cluster: pairs of a word index and a non-zero word. */
export type SparseNodeSet = readonly number[];

/** `shares` must be in node order. */
export function createSparseNodeSet(shares: readonly NodeAllocation[]): SparseNodeSet {
  const sparseSet: number[] = [];
  for (let i = 0; i < shares.length; i++) {
    const { node } = shares[i];
    const lastPair = sparseSet.length - 2;
    if (lastPair >= 0 && sparseSet[lastPair] === node >>> 5) sparseSet[lastPair + 1] |= 1 << node;
    else sparseSet.push(node >>> 5, 1 << node);
  }
  return sparseSet;
}

export function countCommonNodes(sparseSet: SparseNodeSet, { words }: NodeSet): number {
  let count = 0;
  for (let i = 0; i < sparseSet.length; i += 2) {
    const common = words[sparseSet[i]] & sparseSet[i + 1];
    if (common !== 0) count += countBits(common);
  }
  return count;
}

import type { NodeIndex } from '../../model/cluster.ts';

/** The number of bits set in a 32-bit word. */
export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The index of the lowest set bit of `word`, which must not be 0. */
export function findLowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** The bits of the nodes from `from` to before `to` that are in the word of `from`. */
function getRangeMask(from: NodeIndex, to: NodeIndex): number {
  return to > (from | 31) ? -1 << from : (-1 << from) & ~(-1 << to);
}

/** A bitmap of node indices. All sets in one operation must belong to one cluster, so that they have equal length. */
export class NodeSet {
  readonly words: Int32Array;

  constructor(nodeCount: number) {
    this.words = new Int32Array((nodeCount + 31) >>> 5);
  }

  static of(nodeCount: number, nodes: Iterable<NodeIndex>): NodeSet {
    const set = new NodeSet(nodeCount);
    for (const node of nodes) set.add(node);
    return set;
  }

  clone(): NodeSet {
    return new NodeSet(this.words.length << 5).assign(this);
  }

  has(node: NodeIndex): boolean {
    return (this.words[node >>> 5] & (1 << node)) !== 0;
  }

  add(node: NodeIndex): void {
    this.words[node >>> 5] |= 1 << node;
  }

  delete(node: NodeIndex): void {
    this.words[node >>> 5] &= ~(1 << node);
  }

  clear(): this {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] = 0;
    return this;
  }

  assign(other: NodeSet): this {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] = other.words[i];
    return this;
  }

  /** Sets this to the intersection of `a` and `b`. */
  assignIntersection(a: NodeSet, b: NodeSet): this {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] = a.words[i] & b.words[i];
    return this;
  }

  intersectWith(other: NodeSet): this {
    return this.assignIntersection(this, other);
  }

  addAll(other: NodeSet): this {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] |= other.words[i];
    return this;
  }

  deleteAll(other: NodeSet): this {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] &= ~other.words[i];
    return this;
  }

  count(): number {
    const { words } = this;
    let count = 0;
    for (let i = 0; i < words.length; i++) count += countBits(words[i]);
    return count;
  }

  countIntersection(other: NodeSet): number {
    const { words } = this;
    let count = 0;
    for (let i = 0; i < words.length; i++) count += countBits(words[i] & other.words[i]);
    return count;
  }

  hasIntersectionOfSize(other: NodeSet, count: number): boolean {
    const { words } = this;
    let remaining = count;
    for (let i = 0; i < words.length && remaining > 0; i++) remaining -= countBits(words[i] & other.words[i]);
    return remaining <= 0;
  }

  isEmpty(): boolean {
    return !this.overlaps(this);
  }

  overlaps(other: NodeSet): boolean {
    const { words } = this;
    for (let i = 0; i < words.length; i++) if ((words[i] & other.words[i]) !== 0) return true;
    return false;
  }

  includesAll(other: NodeSet): boolean {
    const { words } = this;
    for (let i = 0; i < words.length; i++) if ((other.words[i] & ~words[i]) !== 0) return false;
    return true;
  }

  /** Whether some node of `scope` is in this set and not in `other`. */
  hasNodeAbsentFrom(other: NodeSet, scope: NodeSet): boolean {
    const { words } = this;
    for (let i = 0; i < words.length; i++) if ((words[i] & scope.words[i] & ~other.words[i]) !== 0) return true;
    return false;
  }

  equals(other: NodeSet): boolean {
    const { words } = this;
    for (let i = 0; i < words.length; i++) if (words[i] !== other.words[i]) return false;
    return true;
  }

  /** The first member at or after `from`, or -1. */
  findNext(from: NodeIndex): NodeIndex {
    const { words } = this;
    let i = from >>> 5;
    if (i >= words.length) return -1;
    let word = words[i] & (-1 << from);
    while (word === 0) {
      if (++i === words.length) return -1;
      word = words[i];
    }
    return (i << 5) + findLowestBit(word);
  }

  /** The first node at or after `from` that is not a member. */
  findNextAbsent(from: NodeIndex): NodeIndex {
    const { words } = this;
    let i = from >>> 5;
    if (i >= words.length) return from;
    let word = ~words[i] & (-1 << from);
    while (word === 0) {
      if (++i === words.length) return i << 5;
      word = ~words[i];
    }
    return (i << 5) + findLowestBit(word);
  }

  /** Adds the nodes from `from` to before `to`. */
  addRange(from: NodeIndex, to: NodeIndex): void {
    for (let start = from; start < to; start = (start | 31) + 1) this.words[start >>> 5] |= getRangeMask(start, to);
  }

  deleteRange(from: NodeIndex, to: NodeIndex): void {
    for (let start = from; start < to; start = (start | 31) + 1) this.words[start >>> 5] &= ~getRangeMask(start, to);
  }

  toArray(): NodeIndex[] {
    const nodes: NodeIndex[] = [];
    for (let node = this.findNext(0); node >= 0; node = this.findNext(node + 1)) nodes.push(node);
    return nodes;
  }
}

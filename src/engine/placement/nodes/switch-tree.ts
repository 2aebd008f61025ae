import type { NodeIndex, Switch } from '../../../model/cluster.ts';
import { countBits, findLowestBit, NodeSet } from '../../common/node-set.ts';

/** The nodes below a switch, or in a block. */
export interface NodeGroup {
  readonly nodes: NodeSet;
  /** All of `nodes` are from `start` to before `end`, so a search in a small group need not scan the whole cluster. */
  start: NodeIndex;
  end: NodeIndex;
}

export interface TreeSwitch extends NodeGroup {
  readonly index: number;
  /** 0 for a leaf. */
  level: number;
  parent: TreeSwitch | undefined;
  readonly neighbours: TreeSwitch[];
}

/** The number of nodes of `set` in the group. */
export function countNodesBelow({ nodes, start, end }: NodeGroup, set: NodeSet): number {
  let count = 0;
  for (let i = start >>> 5; i << 5 < end; i++) count += countBits(nodes.words[i] & set.words[i]);
  return count;
}

/** The first node of `set` in the group that is at or after `from`, or -1. */
export function findNextNodeBelow({ nodes, start, end }: NodeGroup, set: NodeSet, from = start): NodeIndex {
  for (let i = from >>> 5, mask = -1 << from; i << 5 < end; i++, mask = -1) {
    const word = nodes.words[i] & set.words[i] & mask;
    if (word !== 0) return (i << 5) + findLowestBit(word);
  }
  return -1;
}

/** topology.conf. Switches keep the order in which they were written, since that breaks ties. */
export class SwitchTree {
  readonly switches: readonly TreeSwitch[];
  readonly leaves: readonly TreeSwitch[];
  readonly #hopCountCache: (readonly number[] | undefined)[] = [];

  constructor(definitions: readonly Switch[], nodeCount: number) {
    this.switches = definitions.map((definition, index) => ({
      index,
      level: 0,
      nodes: NodeSet.of(nodeCount, definition.Nodes),
      start: 0,
      end: 0,
      parent: undefined,
      neighbours: [],
    }));
    const switchByName = new Map(definitions.map((definition, index) => [definition.name, this.switches[index]]));
    const children = definitions.map((definition) =>
      definition.Switches.flatMap((name) => switchByName.get(name) ?? []),
    );
    const visited = new Set<TreeSwitch>();
    const aggregateChildren = (parent: TreeSwitch): void => {
      if (visited.has(parent)) return;
      visited.add(parent);
      for (const child of children[parent.index]) {
        aggregateChildren(child);
        parent.level = Math.max(parent.level, child.level + 1);
        parent.nodes.addAll(child.nodes);
      }
    };
    for (const parent of this.switches) {
      aggregateChildren(parent);
      const nodes = parent.nodes.toArray();
      parent.start = nodes[0] ?? 0;
      parent.end = (nodes.at(-1) ?? -1) + 1;
      for (const child of children[parent.index]) {
        child.parent = parent;
        child.neighbours.push(parent);
        parent.neighbours.push(child);
      }
    }
    this.leaves = this.switches.filter((candidate) => candidate.level === 0);
  }

  /** By switch index, the number of links from `origin`; infinite where there is no path. */
  getHopCounts(origin: TreeSwitch): readonly number[] {
    const cached = this.#hopCountCache[origin.index];
    if (cached !== undefined) return cached;
    const hopCounts = this.switches.map(() => Number.POSITIVE_INFINITY);
    hopCounts[origin.index] = 0;
    const reached = new Set([origin]);
    for (const from of reached) {
      for (const to of from.neighbours) {
        hopCounts[to.index] = Math.min(hopCounts[to.index], hopCounts[from.index] + 1);
        reached.add(to);
      }
    }
    this.#hopCountCache[origin.index] = hopCounts;
    return hopCounts;
  }
}

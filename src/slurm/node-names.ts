import type { NodeIndex } from '../model/cluster.ts';
import { createUnknownNameError } from '../util/bad-value.ts';
import { memoize } from '../util/memoize.ts';
import { createLimitedExpander, foldHostlist } from './hostlist.ts';

/** Converts between hostlists and a cluster's node indices. */
export class NodeNames {
  readonly #names: readonly string[];
  readonly #indices = new Map<string, NodeIndex>();

  constructor(nodes: readonly { readonly name: string }[]) {
    this.#names = nodes.map((node) => node.name);
    for (const [index, name] of this.#names.entries()) this.#indices.set(name, index);
  }

  /** Returns ascending, distinct indices. `ALL` is every node. Cached, because partitions often repeat a long list. */
  readonly parse = memoize((hostlist: string): readonly NodeIndex[] => {
    if (hostlist.toUpperCase() === 'ALL') return [...this.#names.keys()];
    const names = this.expand(hostlist);
    const indices = new Int32Array(names.length);
    // A hostlist is usually in node order, and comparing with the next name is cheaper than a map lookup.
    let previousIndex = -1;
    for (let nameIndex = 0; nameIndex < names.length; nameIndex++) {
      previousIndex =
        this.#names[previousIndex + 1] === names[nameIndex] ? previousIndex + 1 : this.#getIndex(names[nameIndex]);
      indices[nameIndex] = previousIndex;
    }
    return Array.from(indices.sort().filter((index, nameIndex) => index !== indices[nameIndex - 1]));
  });

  /** Expands any hostlist in the scenario's settings, and limits the total name count. */
  readonly expand = createLimitedExpander();

  format(indices: readonly NodeIndex[]): string {
    return foldHostlist(indices.map((index) => this.#names[index]));
  }

  #getIndex(name: string): NodeIndex {
    const index = this.#indices.get(name);
    if (index === undefined) throw createUnknownNameError('node', name, this.#names);
    return index;
  }
}

// The TRES that a cluster tracks, and the index of each in an array of amounts.

import type { GresCount } from '../../model/cluster.ts';
import { listGresTresNames } from '../../model/gres-names.ts';
import type { Setup } from '../../model/scenario.ts';

export class TresTable {
  /** In slurmctld's order, by name after the fixed four. Limits are tested in this order. */
  readonly names: readonly string[];
  readonly #indexByName: ReadonlyMap<string, number>;
  readonly #zeros: readonly number[];

  constructor({ config, nodes }: Setup) {
    const gresLists = new Set(nodes.map((node) => node.Gres));
    const trackedNames = config.AccountingStorageTRES ?? [...gresLists].flat().flatMap(listGresTresNames);
    this.names = [...new Set(['cpu', 'mem', 'node', 'billing', ...trackedNames.toSorted()])];
    this.#indexByName = new Map(this.names.map((name, index) => [name, index]));
    this.#zeros = Array.from(this.names, () => 0);
  }

  /** -1 for a TRES that is not tracked. */
  indexOf(name: string): number {
    return this.#indexByName.get(name) ?? -1;
  }

  /** The indices of the tracked TRES that `gres` counts towards. */
  getGresIndices(gres: Omit<GresCount, 'count'>): number[] {
    return listGresTresNames(gres)
      .map((name) => this.indexOf(name))
      .filter((index) => index >= 0);
  }

  createZeros(): number[] {
    return this.#zeros.slice();
  }
}

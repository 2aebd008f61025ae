import type { Instant } from '../../model/units.ts';
import type { AssociationTree } from '../config/associations.ts';
import { buildShareTree, type ShareNode } from './share-tree.ts';

/** The fair-share factors of one priority calculation. priority/fair-share.ts fills it. */
export class FairShareTable {
  /** By association index. NaN where the classic formula has not been needed since the tick. */
  factors: Float64Array;
  /** The tick that `factors` belongs to. */
  tickAt: Instant = -1;
  /** How many Fair Tree calculations have changed a factor. */
  changeCount = 0;
  #associations: AssociationTree;
  #nodes: readonly ShareNode[] | undefined = undefined;

  constructor(associations: AssociationTree) {
    this.#associations = associations;
    this.factors = new Float64Array(associations.size);
  }

  /** By association index. Only the shares of a node's `association` are current, and not its limits. */
  get nodes(): readonly ShareNode[] {
    this.#nodes ??= buildShareTree(this.#associations);
    return this.#nodes;
  }

  /** The factors stay until the next tick. That of a new association is 0. */
  setAssociations(associations: AssociationTree): void {
    const { factors } = this;
    if (associations.changesShares) this.#nodes = undefined;
    this.#associations = associations;
    if (associations.size === factors.length) return;
    this.factors = new Float64Array(associations.size);
    this.factors.set(factors);
  }

  copy(): FairShareTable {
    const copy = new FairShareTable(this.#associations);
    copy.tickAt = this.tickAt;
    copy.factors.set(this.factors);
    return copy;
  }
}

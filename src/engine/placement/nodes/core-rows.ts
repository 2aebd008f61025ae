// The cores of the jobs that may share them (OverSubscribe). Slurm keeps a partition's jobs in rows, as many as its
// OverSubscribe count, and the jobs of one row have no core in common.

import { getJobsPerCore, type NodeIndex } from '../../../model/cluster.ts';
import { CPU } from '../../../model/tres.ts';
import type { Allocation } from './allocation.ts';
import type { CoreMasks } from './core-mask.ts';
import type { Hardware } from './hardware.ts';

interface Row {
  readonly allocations: readonly Allocation[];
  readonly masks: CoreMasks;
  readonly coreCount: number;
}

export function getCoreMask({ coreMasks }: Allocation, node: NodeIndex): bigint {
  return coreMasks?.get(node) ?? 0n;
}

function addToRow(row: Row | undefined, allocation: Allocation): Row {
  const masks = new Map(row?.masks);
  let coreCount = row?.coreCount ?? 0;
  for (const share of allocation.shares) {
    masks.set(share.node, getCoreMask(allocation, share.node) | (masks.get(share.node) ?? 0n));
    coreCount += share.coreCount;
  }
  return { allocations: [...(row?.allocations ?? []), allocation], masks, coreCount };
}

/** Adds `allocation` to the first row in which its cores are free, or else as a new row. */
function addToFirstFit(rows: readonly Row[], allocation: Allocation): Row[] {
  const index = rows.findIndex(({ masks }) =>
    allocation.shares.every(({ node }) => (getCoreMask(allocation, node) & (masks.get(node) ?? 0n)) === 0n),
  );
  return index < 0 ? [...rows, addToRow(undefined, allocation)] : rows.with(index, addToRow(rows[index], allocation));
}

function sortFullestFirst(rows: readonly Row[]): Row[] {
  return rows.toSorted((a, b) => b.coreCount - a.coreCount);
}

function compareByFirstCore(a: Allocation, b: Allocation): number {
  const [nodeA, nodeB] = [a.shares[0].node, b.shares[0].node];
  const [maskA, maskB] = [getCoreMask(a, nodeA), getCoreMask(b, nodeB)];
  return nodeA - nodeB || Number((maskA & -maskA) - (maskB & -maskB)) || a.tres[CPU] - b.tres[CPU];
}

interface Removal {
  readonly allocation: Allocation;
  readonly previous: PartitionRows;
}

/** The rows of one partition. Immutable, apart from a cache. */
class PartitionRows {
  /** The allocations of each row. */
  readonly #members: readonly (readonly Allocation[])[];
  /** Undefined from the end of a job until the rows are next read. */
  #rows: readonly Row[] | undefined;
  /** The allocation that was removed last, and the rows before that, so that a trial can undo its releases exactly. */
  readonly lastRemoval: Removal | undefined;

  constructor(members: readonly (readonly Allocation[])[], rows?: readonly Row[], lastRemoval?: Removal) {
    this.#members = members;
    this.#rows = rows;
    this.lastRemoval = lastRemoval;
  }

  /** After a job has ended, the others are packed again, unless they would then need more than `maxRowCount` rows. */
  getRows(maxRowCount: number): readonly Row[] {
    if (this.#rows !== undefined) return this.#rows;
    const packedRows = this.#members
      .flat()
      .sort(compareByFirstCore)
      .reduce<Row[]>((rows, allocation) => sortFullestFirst(addToFirstFit(rows, allocation)), []);
    this.#rows =
      packedRows.length <= maxRowCount
        ? packedRows
        : this.#members.flatMap((allocations) => allocations.reduce<Row | undefined>(addToRow, undefined) ?? []);
    return this.#rows;
  }

  copyWithout(allocation: Allocation): PartitionRows {
    const members = this.#members.map((allocations) => allocations.filter((other) => other !== allocation));
    return new PartitionRows(members, undefined, { allocation, previous: this });
  }
}

export class CoreRows {
  readonly #hardware: Hardware;
  readonly #rowsByPartition: Map<number, PartitionRows>;
  readonly #holdersByNode: Map<NodeIndex, readonly Allocation[]>;

  /** Empty, or a copy of `original`. */
  constructor(hardware: Hardware, original?: CoreRows) {
    this.#hardware = hardware;
    this.#rowsByPartition = new Map(original === undefined ? [] : original.#rowsByPartition);
    this.#holdersByNode = new Map(original === undefined ? [] : original.#holdersByNode);
  }

  listNodes(): Iterable<NodeIndex> {
    return this.#holdersByNode.keys();
  }

  /** The partition of each job on `node`. */
  listJobPartitions(node: NodeIndex): number[] {
    return this.#holdersByNode.get(node)?.map(({ partition }) => partition) ?? [];
  }

  countOversubscribableJobs(node: NodeIndex): number {
    return this.#holdersByNode.get(node)?.filter((allocation) => allocation.isOversubscribable).length ?? 0;
  }

  /** The cores in use on `node`: by any job, or by those of `partition`. */
  getMask(node: NodeIndex, partition?: number): bigint {
    let union = 0n;
    for (const allocation of this.#holdersByNode.get(node) ?? [])
      if (allocation.partition === (partition ?? allocation.partition)) union |= getCoreMask(allocation, node);
    return union;
  }

  /** The cores of each row that has a job, in the order in which a new job tries them. */
  listRowMasks(partition: number): CoreMasks[] {
    return this.#listRows(partition).map(({ masks }) => masks);
  }

  add(allocation: Allocation): void {
    this.#rowsByPartition.set(allocation.partition, this.#computeRowsWith(allocation));
    for (const { node } of allocation.shares)
      this.#holdersByNode.set(node, [...(this.#holdersByNode.get(node) ?? []), allocation]);
  }

  delete(allocation: Allocation): void {
    const { partition, shares } = allocation;
    this.#rowsByPartition.set(
      partition,
      (this.#rowsByPartition.get(partition) as PartitionRows).copyWithout(allocation),
    );
    for (const { node } of shares) {
      const holders = this.#holdersByNode.get(node)?.filter((holder) => holder !== allocation) ?? [];
      if (holders.length > 0) this.#holdersByNode.set(node, holders);
      else this.#holdersByNode.delete(node);
    }
  }

  #computeRowsWith(allocation: Allocation): PartitionRows {
    const removal = this.#rowsByPartition.get(allocation.partition)?.lastRemoval;
    if (removal?.allocation === allocation) return removal.previous;
    const rows = addToFirstFit(this.#listRows(allocation.partition), allocation);
    return new PartitionRows(
      rows.map(({ allocations }) => allocations),
      rows,
    );
  }

  #listRows(partition: number): readonly Row[] {
    const { partitions, config } = this.#hardware.setup;
    const rows = this.#rowsByPartition.get(partition)?.getRows(getJobsPerCore(partitions[partition])) ?? [];
    return config.PreemptType === 'preempt/qos' ? rows : sortFullestFirst(rows);
  }
}

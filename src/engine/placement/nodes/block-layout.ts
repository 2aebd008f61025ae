// The blocks of topology/block. A block of a larger size is a run of consecutive base blocks, aligned to that size.
import type { BlockTopology } from '../../../model/cluster.ts';
import { NodeSet } from '../../common/node-set.ts';
import { ceilDivide } from './counts.ts';
import type { NodeGroup } from './switch-tree.ts';

export interface BaseBlock extends NodeGroup {
  readonly index: number;
  readonly name: string;
}

/** The base blocks of one block of any size. */
export type AggregateBlock = readonly BaseBlock[];

/** How a number of nodes must be placed. A width is a number of base blocks. */
export interface BlockConstraint {
  /** All the nodes are in one block of this width. */
  readonly outerWidth: number;
  /** The width of the next smaller block size. The nodes are in at most `maxInnerCount` such blocks. */
  readonly innerWidth: number;
  readonly maxInnerCount: number;
  /** False if `maxInnerCount` inner blocks are the whole outer block. */
  readonly limitsInnerCount: boolean;
}

/** Without BlockSizes. */
const DEFAULT_WIDTHS = [1, 2, 4, 8, 16];

export function splitIntoBlocks(baseBlocks: AggregateBlock, width: number): AggregateBlock[] {
  return Array.from({ length: ceilDivide(baseBlocks.length, width) }, (_, index) =>
    baseBlocks.slice(index * width, (index + 1) * width),
  );
}

export class BlockLayout {
  readonly baseBlocks: AggregateBlock;
  /** The node count that Slurm assumes for a base block, which may have more. */
  readonly baseSize: number;
  /** The nodes of all blocks. */
  readonly nodes: NodeSet;
  /** In ascending order. */
  readonly #widths: readonly number[];
  readonly #blocksByWidth = new Map<number, readonly AggregateBlock[]>();

  constructor({ blocks, sizes }: BlockTopology, nodeCount: number) {
    this.baseBlocks = blocks.map(({ name, Nodes }, index) => {
      const nodes = NodeSet.of(nodeCount, Nodes);
      return { index, name, nodes, start: Math.max(nodes.findNext(0), 0), end: (nodes.toArray().at(-1) ?? -1) + 1 };
    });
    this.baseSize = sizes[0] ?? blocks.find(({ Nodes }) => Nodes.length > 0)?.Nodes.length ?? 1;
    this.nodes = this.getNodes(this.baseBlocks);
    this.#widths = sizes.length > 0 ? sizes.map((size) => size / this.baseSize).sort((a, b) => a - b) : DEFAULT_WIDTHS;
  }

  getNodes([first, ...others]: AggregateBlock): NodeSet {
    return others.reduce((nodes, block) => nodes.addAll(block.nodes), first.nodes.clone());
  }

  /** The last block is narrower if `width` does not divide the number of base blocks. */
  listBlocks(width: number): readonly AggregateBlock[] {
    return this.#blocksByWidth.getOrInsertComputed(width, () => splitIntoBlocks(this.baseBlocks, width));
  }

  /** Above the largest size, the outer block is the whole topology. */
  getConstraint(nodeCount: number): BlockConstraint {
    const minWidth = ceilDivide(nodeCount, this.baseSize);
    const outerWidth = this.#widths.find((width) => width >= minWidth) ?? this.baseBlocks.length;
    const innerWidth = this.#widths.findLast((width) => width < minWidth) ?? 1;
    const maxInnerCount = ceilDivide(minWidth, innerWidth);
    return { outerWidth, innerWidth, maxInnerCount, limitsInnerCount: innerWidth * maxInnerCount !== outerWidth };
  }
}

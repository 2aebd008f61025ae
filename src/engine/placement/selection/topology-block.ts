// topology/block keeps a job within the smallest size of block that holds its minimum node count. With `--segment`,
// the same applies to each segment in turn.
//
// 1. The outer block is the one with a required node or else, of those that suffice, the one with the lowest rank and
//    then the fewest usable nodes.
// 2. The job gets the nodes of the lower ranks of that block's pool (node-pool.ts).
// 3. It then gets pool nodes base block by base block: first from those that it uses, then by best fit, in as few
//    inner blocks as its node count allows.
// (recordings: place-block-*)
import type { NodeSet } from '../../common/node-set.ts';
import {
  type AggregateBlock,
  type BaseBlock,
  type BlockConstraint,
  type BlockLayout,
  splitIntoBlocks,
} from '../nodes/block-layout.ts';
import { ceilDivide } from '../nodes/counts.ts';
import { countNodesBelow, findNextNodeBelow } from '../nodes/switch-tree.ts';
import { countSegments } from '../request/segments.ts';
import { addGroupNodes, type GroupSummary, isFull, NodePool, summarizeGroup } from './node-pool.ts';
import { type AttemptResult, type SelectionAttempt, SUCCESS, type TopologyError } from './selection-attempt.ts';

function createFailure(topologyError: TopologyError, retryScope?: AttemptResult['retryScope']): AttemptResult {
  return { isSuccess: false, topologyError, insufficientNodes: undefined, retryScope };
}

function sumOverBlock(block: AggregateBlock, getAmount: (baseBlock: BaseBlock) => number): number {
  return block.reduce((sum, baseBlock) => sum + getAmount(baseBlock), 0);
}

/** Best fit: negative if `a` is the better number of nodes. A negative `remainingCount` fits nowhere. */
function compareFit(a: number, b: number, remainingCount: number): number {
  const [doesAFit, doesBFit] = [a, b].map((count) => remainingCount >= 0 && count >= remainingCount);
  return doesAFit === doesBFit ? (doesAFit ? a - b : b - a) : doesAFit ? -1 : 1;
}

export class BlockStrategy {
  readonly #attempt: SelectionAttempt;
  readonly #pool: NodePool;
  // The state of the current `select` call.
  #layout!: BlockLayout;
  #constraint!: BlockConstraint;
  #requiredNodes: NodeSet | undefined;
  /** The nodes that the next segment may have. */
  #usableNodes!: NodeSet;
  /** The base blocks that the current segment uses. */
  readonly #usedBlocks = new Set<BaseBlock>();

  constructor(attempt: SelectionAttempt) {
    this.#attempt = attempt;
    this.#pool = new NodePool(attempt);
  }

  /** Continues an attempt that has begun with these node counts, and has no nodes yet. */
  select(layout: BlockLayout, minNodes: number, preferredNodes: number, maxNodes: number): AttemptResult {
    const attempt = this.#attempt;
    const { request, table } = attempt;
    const nodeCount = Math.min(minNodes, preferredNodes);
    const segmentCount = countSegments(request, nodeCount);
    if (typeof segmentCount === 'string') return createFailure('unfit');
    this.#layout = layout;
    this.#constraint = layout.getConstraint(nodeCount / (segmentCount || 1));
    this.#usableNodes = table.nodes.clone().intersectWith(layout.nodes);
    this.#requiredNodes = segmentCount > 1 ? undefined : request.requiredNodes;
    if (request.requiredNodes !== undefined) {
      if (!layout.nodes.includesAll(request.requiredNodes))
        return createFailure(
          attempt.hardware.behaviours.topologyErrorReplacesResources ? 'split-nodes' : 'unfit',
          'none',
        );
      if (segmentCount > 1) this.#usableNodes.intersectWith(request.requiredNodes);
    }
    const { consolidateSegments, spreadSegments } = request.details.resources;
    let commonBlockNodes: NodeSet | undefined;
    const commonBlocks = segmentCount > 0 && consolidateSegments ? this.#keepCommonBlocks(nodeCount, segmentCount) : [];
    for (let index = 0; index < (segmentCount || 1); index++) {
      attempt.beginSegment(index, segmentCount, minNodes, preferredNodes, maxNodes);
      if (this.#requiredNodes !== undefined && !attempt.addRequiredNodes())
        return createFailure(attempt.remainingMaxNodes === 0 ? 'node-limit' : 'required-nodes', 'none');
      const outerBlock = this.#findOuterBlock();
      if (outerBlock !== undefined && index === 0) {
        commonBlockNodes = commonBlocks.find((nodes) => nodes.overlaps(layout.getNodes(outerBlock)));
        if (commonBlockNodes !== undefined) this.#usableNodes.intersectWith(commonBlockNodes);
      }
      const result = outerBlock
        ? this.#selectInBlock(outerBlock)
        : createFailure(segmentCount > 1 ? 'no-segment-block' : 'no-block', 'none');
      if (!result.isSuccess)
        return commonBlockNodes
          ? { ...createFailure('no-segment-block'), insufficientNodes: commonBlockNodes }
          : result;
      this.#usableNodes.deleteAll(attempt.selectedNodes);
      if (spreadSegments) for (const { nodes } of this.#usedBlocks) this.#usableNodes.deleteAll(nodes);
    }
    return SUCCESS;
  }

  /** `--consolidate-segments`: keeps usable only the blocks that can hold all segments, and returns their nodes. */
  #keepCommonBlocks(nodeCount: number, segmentCount: number): NodeSet[] {
    const layout = this.#layout;
    const { spreadSegments } = this.#attempt.request.details.resources;
    const spreadSize = ceilDivide(nodeCount / segmentCount, layout.baseSize) * layout.baseSize * segmentCount;
    const { outerWidth } = layout.getConstraint(spreadSegments ? spreadSize : nodeCount);
    const blocks = layout.listBlocks(outerWidth).map((block) => layout.getNodes(block));
    for (const nodes of blocks)
      if (nodes.countIntersection(this.#usableNodes) < nodeCount) this.#usableNodes.deleteAll(nodes);
    return blocks;
  }

  /** Ties go to the later block. */
  #findOuterBlock(): AggregateBlock | undefined {
    const attempt = this.#attempt;
    const requiredNodes = this.#requiredNodes;
    const blocks = this.#layout.listBlocks(this.#constraint.outerWidth);
    if (requiredNodes !== undefined)
      return blocks.find((block) => block.some((baseBlock) => findNextNodeBelow(baseBlock, requiredNodes) >= 0));
    const summaries = this.#layout.baseBlocks.map((block) => summarizeGroup(attempt, block, this.#usableNodes));
    let best: { block: AggregateBlock; nodeCount: number; minRank: number } | undefined;
    for (const block of blocks) {
      const nodeCount = sumOverBlock(block, ({ index }) => summaries[index].nodeCount);
      if (nodeCount === 0 || sumOverBlock(block, ({ index }) => summaries[index].cpus) < attempt.remainingCpus)
        continue;
      const allowedCount = this.#constraint.limitsInnerCount ? this.#countAllowedNodes(block, summaries) : nodeCount;
      if (!attempt.isNodeCountSufficient(allowedCount)) continue;
      const minRank = Math.min(...block.map(({ index }) => summaries[index].minRank));
      if (best === undefined || (minRank - best.minRank || nodeCount - best.nodeCount) <= 0)
        best = { block, nodeCount, minRank };
    }
    return best?.block;
  }

  /** The usable nodes in the `maxInnerCount` inner blocks of `block` that have most. */
  #countAllowedNodes(block: AggregateBlock, summaries: readonly GroupSummary[]): number {
    const { outerWidth, innerWidth, maxInnerCount } = this.#constraint;
    // Slurm omits an incomplete inner block at the end of the whole topology.
    return splitIntoBlocks(block, innerWidth)
      .slice(0, Math.floor(outerWidth / innerWidth))
      .map((innerBlock) => sumOverBlock(innerBlock, ({ index }) => summaries[index].nodeCount))
      .sort((a, b) => b - a)
      .slice(0, maxInnerCount)
      .reduce((sum, count) => sum + count, 0);
  }

  #selectInBlock(outerBlock: AggregateBlock): AttemptResult {
    const attempt = this.#attempt;
    const pool = this.#pool;
    const requiredNodes = this.#requiredNodes;
    const blockNodes = this.#layout.getNodes(outerBlock);
    this.#usedBlocks.clear();
    if (requiredNodes !== undefined) {
      if (!blockNodes.includesAll(requiredNodes)) return createFailure('split-nodes', 'none');
      // Otherwise Slurm does not prefer the base blocks of the required nodes.
      if (this.#constraint.limitsInnerCount) this.#markUsedBlocks(outerBlock, requiredNodes);
      if (this.#countSpareInnerBlocks() < 0) return createFailure('unfit');
      if (attempt.isComplete) return SUCCESS;
      if (attempt.isFinished) return createFailure('node-limit', 'none');
    }
    if (!pool.build(blockNodes.intersectWith(this.#usableNodes))) return createFailure('no-room', 'all-nodes');
    if (!pool.lowerRankNodes.isEmpty()) {
      for (const node of pool.lowerRankNodes.toArray()) if (attempt.remainingMaxNodes > 0) attempt.addNode(node);
      if (attempt.isFinished) return attempt.isComplete ? SUCCESS : createFailure('node-limit');
      this.#markUsedBlocks(outerBlock, pool.lowerRankNodes);
      if (this.#countSpareInnerBlocks() < 0) return createFailure('weights', 'all-nodes');
    }
    // This can exceed the maximum node count.
    for (const block of outerBlock) if (this.#usedBlocks.has(block)) addGroupNodes(attempt, block, pool.nodes, true);
    this.#addFromUnusedBlocks(outerBlock);
    return attempt.isComplete || attempt.isSufficient ? SUCCESS : createFailure('no-room');
  }

  #markUsedBlocks(outerBlock: AggregateBlock, nodes: NodeSet): void {
    for (const block of outerBlock) if (findNextNodeBelow(block, nodes) >= 0) this.#usedBlocks.add(block);
  }

  #getInnerIndex({ index }: BaseBlock): number {
    return Math.floor(index / this.#constraint.innerWidth);
  }

  #getUsedInnerIndices(): Set<number> {
    return new Set(this.#usedBlocks.values().map((block) => this.#getInnerIndex(block)));
  }

  #countSpareInnerBlocks(): number {
    return this.#constraint.maxInnerCount - this.#getUsedInnerIndices().size;
  }

  /** Prefers a used inner block, then the inner block that fits best, then the base block that does, then the later. */
  #addFromUnusedBlocks(outerBlock: AggregateBlock): void {
    const attempt = this.#attempt;
    const { nodes } = this.#pool;
    const { limitsInnerCount } = this.#constraint;
    const candidates = new Set(
      outerBlock
        .filter((block) => !this.#usedBlocks.has(block))
        .map((block) => ({ block, innerIndex: this.#getInnerIndex(block), count: countNodesBelow(block, nodes) })),
    );
    // These counts do not decrease as nodes are selected.
    const innerCounts: number[] = [];
    for (const { innerIndex, count } of candidates) innerCounts[innerIndex] = (innerCounts[innerIndex] ?? 0) + count;
    while (candidates.size > 0 && !isFull(attempt)) {
      const remainingCount = attempt.remainingPreferredNodes;
      const usedIndices = this.#getUsedInnerIndices();
      const compareInnerBlocks = (a: number, b: number): number =>
        Number(usedIndices.has(b)) - Number(usedIndices.has(a)) ||
        compareFit(innerCounts[a], innerCounts[b], remainingCount);
      const next = candidates.values().reduce((best, candidate) => {
        const innerOrder = limitsInnerCount ? compareInnerBlocks(candidate.innerIndex, best.innerIndex) : 0;
        return (innerOrder || compareFit(candidate.count, best.count, remainingCount)) <= 0 ? candidate : best;
      });
      if (limitsInnerCount && !usedIndices.has(next.innerIndex) && this.#countSpareInnerBlocks() <= 0) return;
      if (addGroupNodes(attempt, next.block, nodes) === 0) return;
      candidates.delete(next);
      this.#usedBlocks.add(next.block);
    }
  }
}

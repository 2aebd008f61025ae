// Whether a job waits only because its free nodes are in too many blocks of topology/block.
import type { NodeSet } from '../common/node-set.ts';
import { countSegments } from '../placement/request/segments.ts';
import type { PlacementQuery } from './placement.ts';

export interface BlockShortage {
  /** The job needs `segmentCount` times `segmentSize` nodes. A job without `--segment` is one segment. */
  readonly segmentCount: number;
  readonly segmentSize: number;
  /** Each segment must be within one block of `blockSize` nodes, and in at most `innerBlocks.count` smaller ones. */
  readonly blockSize: number;
  readonly innerBlocks?: { readonly count: number; readonly size: number };
  /** The base blocks that have nodes with enough free resources, in order of definition. */
  readonly freeBlocks: readonly { readonly name: string; readonly nodeCount: number }[];
}

/** For a job that does not fit `nodes` now. Undefined unless it would fit without the topology. */
export function findBlockShortage(
  { selection, context, options }: PlacementQuery,
  nodes: NodeSet,
): BlockShortage | undefined {
  const { blockLayout, minNodes } = selection;
  if (blockLayout === undefined) return undefined;
  const { nodeUsage, cluster } = context.state;
  const flatRequest = { ...selection, blockLayout: undefined };
  const sharableNodes = nodes.clone().deleteAll(nodeUsage.exclusiveNodes);
  const flatNodeCount = cluster.selector.selectNodes(flatRequest, nodeUsage, sharableNodes, options)?.nodes.count();
  if (flatNodeCount === undefined) return undefined;
  const segmentCount = Number(countSegments(selection, minNodes)) || 1;
  const { outerWidth, innerWidth, maxInnerCount, limitsInnerCount } = blockLayout.getConstraint(
    minNodes / segmentCount,
  );
  const freeNodes = cluster.selector.listSelectableNodes(selection, nodeUsage, sharableNodes);
  return {
    segmentCount,
    segmentSize: segmentCount > 1 || selection.prefersMaxNodes ? minNodes / segmentCount : flatNodeCount,
    blockSize: outerWidth * blockLayout.baseSize,
    innerBlocks: limitsInnerCount ? { count: maxInnerCount, size: innerWidth * blockLayout.baseSize } : undefined,
    freeBlocks: blockLayout.baseBlocks
      .map((block) => ({ name: block.name, nodeCount: block.nodes.countIntersection(freeNodes) }))
      .filter(({ nodeCount }) => nodeCount > 0),
  };
}

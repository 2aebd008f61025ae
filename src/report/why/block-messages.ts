// Messages for a job whose free nodes are in too many blocks of topology/block.
import type { BlockerOf } from '../../explain/blocker.ts';
import { formatCount, formatList } from '../format.ts';
import type { LabeledRow } from '../layout.ts';

type BlockShortage = NonNullable<BlockerOf<'busy'>['blockShortage']>;

const MAX_LISTED_BLOCKS = 8;

export function formatAwaitedBlocks({ segmentCount, segmentSize }: BlockShortage): string {
  const nodes = formatCount(segmentSize, 'node');
  return segmentCount > 1
    ? `blocks with room for ${segmentCount} segments of ${nodes}`
    : `${nodes} to come free in one block`;
}

export function createBlocksRow({ segmentCount, blockSize, innerBlocks, freeBlocks }: BlockShortage): LabeledRow {
  const subject = segmentCount > 1 ? 'each segment' : 'the job';
  const innerLimit = innerBlocks ? `, and within ${innerBlocks.count} blocks of ${innerBlocks.size}` : '';
  const counts = freeBlocks.map(({ name, nodeCount }) => `${nodeCount} in ${name}`);
  return {
    label: 'Blocks',
    text: `topology/block keeps ${subject} within one block of ${formatCount(blockSize, 'node')}${innerLimit}. Nodes with room: ${formatList(counts, 'and', MAX_LISTED_BLOCKS) || 'none'}.`,
  };
}

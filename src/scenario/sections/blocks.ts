// The sections `blocks` and `block_sizes`: topology/block.
import type { Block, BlockTopology } from '../../model/cluster.ts';
import { RELEASES } from '../../model/release.ts';
import { BLOCK_SETTINGS, parseBlockSizes } from '../../slurm/settings/block.ts';
import { expectJoinedText, expectMapping, getSection, getValue, listNonNullEntries, type Mapping } from '../tree.ts';
import { createSettingContext, type ParseContext, readSettings } from './settings.ts';

/**
 * Reads the keys `blocks` and `block_sizes` of `record`. Returns undefined if it defines no block. A snapshot's blocks
 * may lack nodes that the cluster does not show, so `isSnapshot` disables the check of their size.
 */
export function readBlockTopology(
  record: Mapping,
  parseContext: ParseContext,
  isSnapshot: boolean,
): BlockTopology | undefined {
  const { diagnostics } = parseContext;
  const { release } = parseContext.clock;
  const sizesValue = getValue(record, 'block_sizes');
  const sizes =
    (sizesValue &&
      diagnostics.tryRead(sizesValue, () => parseBlockSizes(expectJoinedText(sizesValue)), 'block_sizes')) ??
    [];
  const entries = listNonNullEntries(getSection(record, 'blocks', diagnostics));
  const blocks = entries.map((entry): Block => {
    const path = `blocks.${entry.key}`;
    const settings = readSettings(BLOCK_SETTINGS, expectMapping(entry.value, diagnostics, path), path, parseContext);
    diagnostics.recordSource(path, entry);
    return { name: entry.key, ...BLOCK_SETTINGS.applyDefaults(settings) };
  });
  if (blocks.length === 0) {
    if (sizes.length > 0) createSettingContext('block_sizes', parseContext).reportNote('there are no `blocks`');
    return undefined;
  }
  if (!RELEASES[release].hasSegments)
    createSettingContext('blocks', parseContext).reportCaveat(
      `topology/block is modelled from Slurm 24.11 on, not for ${release}`,
    );
  const baseSize = sizes[0] ?? blocks[0].Nodes.length;
  const smallIndex = blocks.findIndex(({ Nodes }) => Nodes.length < Math.max(baseSize, 1));
  if (smallIndex >= 0 && !isSnapshot && !RELEASES[release].acceptsSmallBlocks)
    diagnostics.addError(
      entries[smallIndex],
      `blocks.${entries[smallIndex].key}: Slurm ${release} requires at least ${Math.max(baseSize, 1)} nodes in each block, got ${blocks[smallIndex].Nodes.length}`,
      'the minimum is the first value of `block_sizes`, or else the size of the first block',
    );
  return { blocks, sizes };
}

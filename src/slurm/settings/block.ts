// The BlockName and BlockSizes lines of topology.conf.
import type { Block } from '../../model/cluster.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { splitList } from '../lists.ts';
import { SettingTable } from './table.ts';
import { NODE_LIST_TYPE } from './values.ts';

export const BLOCK_SETTINGS = new SettingTable<Omit<Block, 'name'>>({
  displayName: 'a block',
  settings: { Nodes: { type: NODE_LIST_TYPE, default: [], description: 'The nodes of a base block' } },
});

const MAX_BLOCK_LEVEL = 15;

export function parseBlockSizes(text: string): number[] {
  const items = splitList(text).map((item) => item.trim());
  return items.map((item) => {
    if (!/^0*[1-9]\d{0,8}$/.test(item)) throw new BadValue(`expected a positive node count, got ${quoteInput(item)}`);
    const level = Math.log2(Number(item) / Number(items[0]));
    if (!Number.isInteger(level) || level < 0 || level > MAX_BLOCK_LEVEL)
      throw new BadValue(
        `${item} is not the first size, ${items[0]}, times a power of 2 up to ${2 ** MAX_BLOCK_LEVEL}`,
        'write sizes such as 18,36,144',
      );
    return Number(item);
  });
}

// Messages for the blockers of a heterogeneous job as a whole.
import type { Blocker, BlockerOf } from '../../explain/blocker.ts';
import { getComponentOffset } from '../../model/het-job.ts';
import { formatCount } from '../format.ts';
import { formatSettingName } from '../setting-names.ts';
import { formatJobNames, formatQuantity } from './formatters.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';

export function describeComponent(
  { spec, blocker, rejection }: BlockerOf<'component'>,
  { formatter }: MessageContext,
  describeBlocker: (blocker: Blocker, context: MessageContext) => BlockerMessage,
): BlockerMessage {
  const { awaited, because = awaited, rows } = describeBlocker(blocker, { spec, formatter, capacities: [] });
  const name = `component +${getComponentOffset(spec.id)}`;
  const rule = rejection
    ? 'one error rejects all components of a heterogeneous job'
    : 'all components of a heterogeneous job start together';
  return {
    awaited: `${name}, which waits for ${awaited}`,
    because: `in ${name}, ${because}`,
    rows: [{ label: 'Components', text: `${rule}.${rows.length > 0 ? ` For ${name}:` : ''}` }, ...rows],
  };
}

export function describeComponentLimit(
  { setting = '', resource, limit = 0, used = 0, requested = 0, heldBy = [] }: BlockerOf<'component-limit'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const formatAmount = (amount: number): string =>
    resource === undefined ? formatCount(amount, 'running job') : formatQuantity(resource, amount);
  const name = formatSettingName(setting);
  const total = `its components together count as ${formatAmount(requested)}`;
  return {
    awaited: `room for all its components under ${name}`,
    because: `${total}, and ${name} allows ${formatAmount(limit)}`,
    rows: [
      { label: 'The limit', text: `${name} allows ${formatAmount(limit)}`, location: formatter.findLocation(setting) },
      ...(used > 0 ? [{ label: 'In use', text: `${formatAmount(used)}, by ${formatJobNames(heldBy)}` }] : []),
      { label: 'This job', text: `is heterogeneous, and ${total}.` },
    ],
  };
}

export function describeComponentNodes({
  componentCount,
  blocksWhenIdle,
}: BlockerOf<'component-nodes'>): BlockerMessage {
  const nodes = `separate nodes for its ${componentCount} components`;
  const text = `never share a node. Each fits alone, but the earlier ones leave too few ${blocksWhenIdle ? 'nodes, even on an idle cluster' : 'free nodes'}.`;
  return { awaited: nodes, because: `Slurm finds no ${nodes}`, rows: [{ label: 'Components', text }] };
}

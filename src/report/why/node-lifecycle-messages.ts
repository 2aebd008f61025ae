// Messages for nodes that are COMPLETING, powering down or booting.
import type { BlockerOf } from '../../explain/blocker.ts';
import type { JobPrediction } from '../../explain/lookahead.ts';
import { formatRoundedDuration, selectIsOrAre } from '../format.ts';
import { formatJobNames } from './formatters.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';

export function describeCompleting(
  { heldBy = [], nodes, until, setting }: BlockerOf<'completing'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const effect =
    setting === undefined
      ? 'Slurm starts no job on such a node.'
      : `With CompleteWait=${formatter.scenario.config.CompleteWait}, Slurm stops scheduling meanwhile.`;
  const status = `${formatter.formatNodes(nodes)} ${selectIsOrAre(nodes.length)} COMPLETING`;
  return {
    awaited: `the epilog of ${formatJobNames(heldBy)}`,
    rows: [{ label: 'Epilog', text: `${status}, for ${formatter.formatTimeUntil(until)} more. ${effect}` }],
  };
}

export function describePoweringDown(
  { nodes, until }: BlockerOf<'powering-down'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const status = `${formatter.formatNodes(nodes)} ${selectIsOrAre(nodes.length)} powering down`;
  const text = `${status}. Slurm starts no job there until SuspendTimeout has passed, in ${formatter.formatTimeUntil(until)}.`;
  return { awaited: 'nodes to finish powering down', rows: [{ label: 'Power', text }] };
}

export function describeBooting({ nodes }: BlockerOf<'booting'>, { formatter }: MessageContext): BlockerMessage {
  const text = `The job is CONFIGURING: it has been allocated ${formatter.formatNodes(nodes)}, which Slurm is powering up. Its time limit counts from when every node is ready.`;
  return { awaited: 'its nodes to boot', rows: [{ label: 'Power', text }] };
}

/** A sentence with a leading space if the job's nodes have to boot, or else ''. */
export function formatBootNote({ start, allocatedAt }: JobPrediction, { formatter }: MessageContext): string {
  if (start === undefined || allocatedAt === undefined || allocatedAt < formatter.now) return '';
  return start === allocatedAt
    ? ' Its nodes must boot first, which adds a time that Slurm does not report (BootDuration can state it).'
    : allocatedAt > formatter.now
      ? ` The last ${formatRoundedDuration(start - allocatedAt)} of that is the boot of its nodes.`
      : '';
}

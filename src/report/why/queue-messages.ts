// Messages for blockers that result from queue order and from scheduler timing.
import type { BlockerOf, PrecedingJob } from '../../explain/blocker.ts';
import { getMaxSchedulerIntervalSec } from '../../model/config.ts';
import { formatCount, selectIsOrAre } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { formatJobName, formatJobNames, formatMaxRuntime } from './formatters.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';
import { createPrecedenceRows } from './priority-messages.ts';

function formatPrecedingJob({ job, user }: PrecedingJob, { spec }: MessageContext): string {
  return user === spec.user ? `your ${formatJobName(job)}` : `${formatJobName(job)} (${user})`;
}

export function describeQueuePosition(
  { precedingCount, precedingJob, hasBackfill, heldBy = [] }: BlockerOf<'priority'>,
  context: MessageContext,
): BlockerMessage {
  const subject =
    precedingCount === 1
      ? `${formatPrecedingJob(precedingJob, context)} wants`
      : precedingCount <= 4
        ? `${formatJobNames(heldBy)} want`
        : `${formatCount(precedingCount, 'job')} want`;
  const firstJobNote = precedingCount > 4 ? `; the first is ${formatPrecedingJob(precedingJob, context)}` : '';
  const fifoNote = hasBackfill ? '' : ' This cluster lets no job overtake another, even where it would fit.';
  return {
    awaited: `its turn, behind ${formatCount(precedingCount, 'job')}`,
    rows: [
      { label: 'Ahead of it', text: `${subject} the same nodes${firstJobNote}.${fifoNote}` },
      ...createPrecedenceRows(precedingJob, context),
    ],
  };
}

export function describePlannedNodes(
  { precedingJob, nodes, start, durationSec }: BlockerOf<'promised'>,
  context: MessageContext,
): BlockerMessage {
  const { formatter } = context;
  const nodesClause = `${formatter.formatNodes(nodes)} ${nodes.length === 1 ? 'has' : 'have'} room, but ${selectIsOrAre(nodes.length)}`;
  const rows: LabeledRow[] =
    start <= formatter.now
      ? [{ label: 'Promised', text: `${nodesClause} about to go to ${formatPrecedingJob(precedingJob, context)}` }]
      : [
          {
            label: 'Promised',
            text: `${nodesClause} kept for ${formatPrecedingJob(precedingJob, context)}, which Slurm plans to start in ${formatter.formatTimeUntil(start)}`,
          },
          {
            label: 'This job',
            text: `${formatMaxRuntime(durationSec)}, and may go first only if it is sure to be done by then.`,
          },
        ];
  return {
    awaited: `nodes that are kept for ${formatJobName(precedingJob.job)}`,
    rows: [...rows, ...createPrecedenceRows(precedingJob, context)],
  };
}

export function describeBackfillDepth(
  { setting = '', limit = 0 }: BlockerOf<'backfill-depth'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const scope =
    {
      user: ' of a user',
      part: ' in a partition',
      assoc: ' of a user in an account',
      user_part: ' of a user in a partition',
    }[setting.replace(/.*bf_max_job_/, '')] ?? '';
  const text = `there is room, but when Slurm looks for jobs to fit into gaps, it stops after ${formatCount(limit, 'job')}${scope}`;
  return {
    awaited: 'the scheduler to look that far down the queue',
    rows: [{ label: 'Not reached', text, location: formatter.formatSettingSource(setting) }],
  };
}

export function describeNextPass(_: BlockerOf<'next-pass'>, { formatter }: MessageContext): BlockerMessage {
  const text = `there is room, and no limit is in the way. Slurm looks at the whole queue about every ${getMaxSchedulerIntervalSec(formatter.scenario.config)} seconds.`;
  return { awaited: "the scheduler's next pass", rows: [{ label: 'All is well', text }] };
}

export function describeSkippedJob(): BlockerMessage {
  const text =
    "there is room, and no limit was found, but Slurm's next look at the queue does not start it. An administrator can look for the cause in slurmctld's log.";
  return { awaited: 'the scheduler, which has passed it over', rows: [{ label: 'Passed over', text }] };
}

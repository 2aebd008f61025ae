// Messages for jobs that are not eligible: holds, begin times, array throttles, inactive reservations and a revoked
// QOS.

import type { BlockerOf } from '../../explain/blocker.ts';
import { DEFAULT_REQUEUE_DELAY_SEC } from '../../model/config.ts';
import type { JobState } from '../../model/outcome.ts';
import { getRequeueDelaySec } from '../../model/scenario.ts';
import { formatCount } from '../format.ts';
import { type BlockerMessage, formatHolders, type MessageContext } from './message-context.ts';

const HOLD_MESSAGES: Record<BlockerOf<'hold'>['by'], readonly [because: string, text: string]> = {
  user: [
    'you, or someone for you, put it on hold',
    'Slurm leaves a held job alone until it is released, which you may do yourself.',
  ],
  admin: ['an administrator put it on hold', 'Only an administrator can release it.'],
  scheduler: ['Slurm found no nodes that could ever run it', 'Slurm has set it aside until its request is changed.'],
  reservation: ['its reservation is over', 'Slurm holds such a job. Released, it waits for ordinary nodes.'],
};

export function describeHold({ by, reason, limit }: BlockerOf<'hold'>): BlockerMessage {
  const [cause, text] = HOLD_MESSAGES[by];
  const because =
    reason?.note?.kind === 'requeue-limit'
      ? `Slurm has requeued it as often as MaxBatchRequeue=${limit} allows`
      : cause;
  return { awaited: 'someone to release it', because, rows: [{ label: 'On hold', text }] };
}

export const STATE_PHRASES: Record<JobState, string> = {
  PENDING: 'has not started',
  RUNNING: 'is running',
  COMPLETED: 'succeeded',
  FAILED: 'failed',
  TIMEOUT: 'ran out of time',
  CANCELLED: 'was cancelled',
  NODE_FAIL: 'lost its node',
  PREEMPTED: 'was pushed aside by a more urgent job',
  DEADLINE: 'could no longer meet its deadline',
  REJECTED: 'was refused',
};

export function describeBeginTime(
  { until, isRequeued }: BlockerOf<'begin-time'>,
  { formatter }: MessageContext,
): BlockerMessage {
  const delaySec = getRequeueDelaySec(formatter.scenario);
  const delay = delaySec === DEFAULT_REQUEUE_DELAY_SEC ? 'about two minutes' : `requeue_delay=${delaySec} seconds`;
  const text = isRequeued
    ? `it was stopped and put back in the queue, and Slurm lets ${delay} pass`
    : 'the job was told not to start earlier, as with --begin';
  return {
    awaited: isRequeued ? 'the pause after a requeue' : 'the start time that you gave it',
    rows: [{ label: 'Not before', text: `${formatter.formatTime(until)}: ${text}` }],
  };
}

export function describeArrayThrottle(
  { limit = 0, holders }: BlockerOf<'throttle'>,
  context: MessageContext,
): BlockerMessage {
  return {
    awaited: 'other tasks of its array',
    rows: [
      {
        label: 'The limit',
        text: `you asked for at most ${formatCount(limit, 'task')} at a time`,
        location: `%${limit} in --array`,
      },
      { label: 'Running', text: formatHolders(holders, context) },
    ],
  };
}

export function describeInactiveReservation(
  { name, start }: BlockerOf<'reservation-inactive'>,
  { formatter }: MessageContext,
): BlockerMessage {
  return {
    awaited: `its reservation, ${name}, to begin`,
    rows: [{ label: 'Reservation', text: `${name} begins at ${formatter.formatTime(start)}` }],
  };
}

export function describeRevokedQos({ qos }: BlockerOf<'qos-revoked'>): BlockerMessage {
  const text = `the job is in QOS (class of service) ${qos}, which was taken from you after you submitted it`;
  return { awaited: `QOS ${qos}`, because: `you may no longer use QOS ${qos}`, rows: [{ label: 'Its QOS', text }] };
}

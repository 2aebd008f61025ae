// Maps each blocker cause to its message function. A missing cause is a type error.

import type { Blocker, BlockerCause, BlockerOf, DependencyLink } from '../../explain/blocker.ts';
import { describeDependency } from './dependency-messages.ts';
import {
  describeArrayThrottle,
  describeBeginTime,
  describeHold,
  describeInactiveReservation,
  describeRevokedQos,
} from './eligibility-messages.ts';
import { describeComponent, describeComponentLimit, describeComponentNodes } from './het-job-messages.ts';
import { describeLimit } from './limit-messages.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';
import { describeBooting, describeCompleting, describePoweringDown } from './node-lifecycle-messages.ts';
import { describePartitionRule } from './partition-messages.ts';
import {
  describeBackfillDepth,
  describeNextPass,
  describePlannedNodes,
  describeQueuePosition,
  describeSkippedJob,
} from './queue-messages.ts';
import { describeRejection } from './rejection-messages.ts';
import { describeReported } from './reported-messages.ts';
import {
  describeBusyNodes,
  describeLicenses,
  describeNodeMismatch,
  describeReservedNodes,
  describeSwitches,
  describeUnavailableNodes,
} from './resource-messages.ts';

const BLOCKER_MESSAGES: {
  readonly [C in BlockerCause]: (blocker: BlockerOf<C>, context: MessageContext) => BlockerMessage;
} = {
  hold: describeHold,
  'begin-time': describeBeginTime,
  dependency: (blocker, context) => describeDependency(blocker, context, (link) => formatChainRoot(link, context)),
  throttle: describeArrayThrottle,
  'reservation-inactive': describeInactiveReservation,
  'qos-revoked': describeRevokedQos,
  'partition-rule': describePartitionRule,
  limit: describeLimit,
  licenses: describeLicenses,
  'node-mismatch': describeNodeMismatch,
  'nodes-unavailable': describeUnavailableNodes,
  completing: describeCompleting,
  'powering-down': describePoweringDown,
  booting: describeBooting,
  reserved: describeReservedNodes,
  busy: describeBusyNodes,
  switches: describeSwitches,
  component: (blocker, context) => describeComponent(blocker, context, describeBlocker),
  'component-limit': describeComponentLimit,
  'component-nodes': describeComponentNodes,
  priority: describeQueuePosition,
  promised: describePlannedNodes,
  'backfill-depth': describeBackfillDepth,
  'next-pass': describeNextPass,
  skipped: describeSkippedJob,
  reported: describeReported,
  rejected: describeRejection,
};

export function describeBlocker(blocker: Blocker, context: MessageContext): BlockerMessage {
  return (BLOCKER_MESSAGES[blocker.cause] as (blocker: Blocker, context: MessageContext) => BlockerMessage)(
    blocker,
    context,
  );
}

function formatChainRoot({ blocker }: DependencyLink, context: MessageContext): string {
  const { awaited, because } = describeBlocker(blocker as Blocker, {
    ...context,
    effectiveRequest: undefined,
    capacities: [],
  });
  return blocker?.lasting ? `cannot start: ${because ?? awaited}` : `waits for ${awaited}`;
}

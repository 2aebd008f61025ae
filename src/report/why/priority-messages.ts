// Messages for why one job is ahead of another in the queue.
import type { PrecedingJob, ShareComparison, ShareUsage } from '../../explain/blocker.ts';
import { formatInteger } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { formatJobName } from './formatters.ts';
import type { MessageContext } from './message-context.ts';

/** Each completes "job 5 comes first because …". */
const PRECEDENCE_MESSAGES: Record<PrecedingJob['by'], (precedingJob: PrecedingJob, context: MessageContext) => string> =
  {
    age: () => 'it has waited longer',
    'fair-share': ({ shares }, context) =>
      shares === undefined ? 'its fair-share factor is higher' : formatFairShareCause(shares, context),
    size: () => 'this cluster favours jobs of its size',
    partition: ({ partition }) => `its partition, ${partition}, adds more to priority`,
    qos: () => 'its QOS, or class of service, adds more to priority',
    association: ({ user }) => `the administrators give ${user} or their account more priority`,
    tres: () => 'this cluster gives priority to the resources that it asks for',
    nice: ({ isOwnChanged }) =>
      isOwnChanged ? 'your job has given up priority with --nice' : 'it has a negative nice value',
    reservation: () => 'it runs in a reservation',
    tier: ({ partition }) => `jobs in ${partition} always go before those in your partition`,
    preemption: () => 'its QOS, or class of service, may push yours aside',
    administrator: ({ isOwnChanged }) =>
      `an administrator has set ${isOwnChanged ? "your job's" : 'its'} priority by hand`,
    unexplained: () => 'it has the higher priority, for a reason that the priority factors do not show',
    seniority: () => 'it was submitted earlier',
  };

/**
 * Small fractions get more decimals: on a large cluster every share is below 1%, and two must still be distinguishable.
 */
function formatFraction(fraction: number): string {
  return `${Number((100 * fraction).toFixed(fraction < 0.01 ? 3 : fraction < 0.1 ? 1 : 0))}%`;
}

/**
 * Formats an account or a user. The account is appended to the user's name if `other` is an association of the same
 * user.
 */
function formatHolder({ account, user }: ShareUsage, other: ShareUsage): string {
  if (user === undefined) return `account ${account}`;
  return user === other.user ? `${user} in account ${account}` : user;
}

function formatFairShareCause({ own, preceding, isTied }: ShareComparison, { spec }: MessageContext): string {
  const isOnlyUser = own.user === spec.user && preceding.user !== spec.user;
  const ownName = isOnlyUser
    ? 'you'
    : own.user === undefined
      ? `your account, ${own.account}`
      : formatHolder(own, preceding);
  const precedingName = formatHolder(preceding, own);
  if (isTied)
    return `fair-share ranks ${precedingName} above ${ownName}, although they are level in use of their shares`;
  if (preceding.shares === undefined)
    return `${precedingName} has Fairshare=parent, which ranks it first in its account (fair-share)`;
  return `${precedingName} has lately used less of ${preceding.user === undefined ? 'its' : 'their'} share than ${ownName} (fair-share)`;
}

function formatShareRow({ parent, own, preceding, ownUsage }: ShareComparison): LabeledRow {
  const formatShare = (share: ShareUsage, other: ShareUsage): string =>
    `${formatHolder(share, other)} has ${formatFraction(share.usage)} of recent use and ${share.shares === undefined ? 'Fairshare=parent' : `${formatFraction(share.shares)} of the shares`}`;
  const level = parent === 'root' ? 'at the top of the account tree' : `within account ${parent}`;
  const ownUsageNote =
    ownUsage === undefined || own.usage === 0
      ? ''
      : ` Your own jobs are ${formatFraction(ownUsage)} of the use of ${own.account}.`;
  return {
    label: 'Fair-share',
    text: `${level}, ${formatShare(own, preceding)}; ${formatShare(preceding, own)}.${ownUsageNote}`,
  };
}

export function createPrecedenceRows(precedingJob: PrecedingJob, context: MessageContext): LabeledRow[] {
  const { by, priority, ownPriority, priorityGap, shares } = precedingJob;
  const showsPriorities = priorityGap > 0 && context.formatter.scenario.config.PriorityType === 'priority/multifactor';
  const gapNote =
    priorityGap < priority - ownPriority - 1 ? `, and ${formatInteger(priorityGap)} of the gap is from that` : '';
  const priorityNote = showsPriorities
    ? ` Its priority is ${formatInteger(priority)} to your ${formatInteger(ownPriority)}${gapNote}.`
    : '';
  return [
    {
      label: 'Why',
      text: `${formatJobName(precedingJob.job)} comes first because ${PRECEDENCE_MESSAGES[by](precedingJob, context)}.${priorityNote}`,
    },
    ...(shares === undefined ? [] : [formatShareRow(shares)]),
  ];
}

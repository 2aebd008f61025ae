// Messages for a Reason or a result of sbatch that the cluster reports and the model cannot account for.

import type { BlockerOf } from '../../explain/blocker.ts';
import type { BlockerKind } from '../../explain/blocker-descriptors.ts';
import { isLimitCode } from '../../explain/reported-reason.ts';
import type { SchedulerCode } from '../../model/reason.ts';
import { formatSettingName } from '../setting-names.ts';
import { formatQuantity } from './formatters.ts';
import type { BlockerMessage, MessageContext } from './message-context.ts';

/** For each Reason, its blocker kind and the phrase that completes "Job 3 waits for …". */
const REPORTED_REASONS: Record<SchedulerCode, readonly [kind: BlockerKind, awaited: string]> = {
  None: ['scheduler', 'the scheduler'],
  Priority: ['priority', 'jobs that are ahead of it'],
  Resources: ['resources', 'resources'],
  Licenses: ['resources', 'licences'],
  Dependency: ['dependency', 'another job'],
  DependencyNeverSatisfied: ['dependency', 'a dependency that can no longer be satisfied'],
  JobArrayTaskLimit: ['limit', 'other tasks of its array'],
  BeginTime: ['begin-time', 'its begin time'],
  JobHeldUser: ['hold', 'a hold to be released'],
  JobHeldAdmin: ['hold', "an administrator's hold to be released"],
  Reservation: ['reservation', 'a reservation'],
  ReservationDeleted: ['reservation', 'a reservation that was deleted'],
  ReqNodeNotAvail: ['node-state', 'nodes that are unavailable'],
  BadConstraints: ['request', 'nodes that match its request'],
  PartitionConfig: ['partition', 'its partition to allow it'],
  PartitionDown: ['partition', 'its partition to come up'],
  PartitionInactive: ['partition', 'its partition to open'],
  PartitionNodeLimit: ['partition', 'its partition to allow its node count'],
  PartitionTimeLimit: ['partition', 'its partition to allow its time limit'],
  MaxMemPerLimit: ['partition', 'its partition to allow its memory'],
  QOSNotAllowed: ['partition', 'its partition to allow its QOS'],
  AccountNotAllowed: ['partition', 'its partition to allow its account'],
  InvalidAccount: ['request', 'a valid account'],
  InvalidQOS: ['request', 'a valid QOS'],
};

function classifyReported({ reason, setting }: BlockerOf<'reported'>): readonly [BlockerKind, string] {
  if (reason === undefined) return ['scheduler', 'something that slurmsim cannot identify'];
  if (!isLimitCode(reason.code)) return REPORTED_REASONS[reason.code as SchedulerCode];
  const owner = reason.code.startsWith('Assoc') ? 'its user or account' : 'a QOS';
  return ['limit', setting === undefined ? `a limit of ${owner}` : `the limit ${formatSettingName(setting)}`];
}

export function getReportedKind(blocker: BlockerOf<'reported'>): BlockerKind {
  return classifyReported(blocker)[0];
}

export function describeReported(blocker: BlockerOf<'reported'>, { formatter }: MessageContext): BlockerMessage {
  const { source, text, setting, resource, limit } = blocker;
  const [, awaited] = classifyReported(blocker);
  if (source === 'sbatch')
    return { awaited, rows: text.startsWith('allocation failure') ? [{ label: 'sbatch says', text }] : [] };
  const amount = limit === undefined || resource === undefined ? limit : formatQuantity(resource, limit);
  return {
    awaited: `${awaited}, as Slurm reports (${text})`,
    rows:
      amount === undefined
        ? []
        : [{ label: 'The limit', text: String(amount), location: formatter.formatSettingSource(setting) }],
  };
}

// Formats Slurm's Reason, with a note if it is less specific than the blockers or differs from them.
import type { JobExplanation } from '../../explain/job-explanation.ts';
import { NODE_REASONS } from '../../explain/reported-reason.ts';
import type { LimitCode, Reason, ReasonCode, SchedulerCode } from '../../model/reason.ts';
import type { Scenario } from '../../model/scenario.ts';
import { findSnapshotJob } from '../../model/snapshot.ts';
import { formatSqueueReason } from '../../slurm/reasons.ts';

const REASON_DESCRIPTIONS: Record<SchedulerCode, string> = {
  None: 'it has not settled on a Reason since the last change',
  Priority: 'other jobs are ahead',
  Resources: 'too little is free',
  Licenses: 'too few licences are free',
  Dependency: 'the job waits for another',
  DependencyNeverSatisfied: 'the job waits for something that can no longer happen',
  JobArrayTaskLimit: 'the array runs as many tasks as it may',
  BeginTime: 'the job may not start yet',
  JobHeldUser: 'the job is on hold',
  JobHeldAdmin: 'an administrator has put the job on hold',
  Reservation: 'a reservation is in the way, or has not begun',
  ReservationDeleted: "the job's reservation is gone",
  ReqNodeNotAvail: 'nodes that the job needs are down, reserved or kept for another job',
  BadConstraints: 'no nodes can run the job',
  PartitionConfig: 'the partition does not take such a job',
  PartitionDown: 'the partition starts no jobs',
  PartitionInactive: 'the partition is closed',
  PartitionNodeLimit: 'the partition does not allow that number of nodes',
  PartitionTimeLimit: 'the partition does not allow so long a time limit',
  MaxMemPerLimit: 'the partition does not allow so much memory',
  QOSNotAllowed: "the partition does not admit the job's QOS",
  AccountNotAllowed: 'the partition does not admit you',
  InvalidAccount: "the job's account is gone",
  InvalidQOS: "you may no longer use the job's QOS",
};

function describeLimitCode(code: LimitCode): string {
  return `a limit of ${code.startsWith('Assoc') ? 'your user or account' : 'a QOS'} stops the job`;
}

function describeReasonCode(code: ReasonCode): string {
  const isSchedulerCode = (candidate: ReasonCode): candidate is SchedulerCode => candidate in REASON_DESCRIPTIONS;
  return isSchedulerCode(code) ? REASON_DESCRIPTIONS[code] : describeLimitCode(code);
}

/** Returns the Reason as squeue prints it, using the snapshot's text if it has one for this time. */
export function formatDisplayedReason(
  { job, at, reason }: JobExplanation,
  { snapshot, nodes }: Scenario,
): string | undefined {
  const reportedText = snapshot?.at === at ? findSnapshotJob(snapshot, job.id, job.task)?.reason : undefined;
  return reason && (reportedText ?? formatSqueueReason(reason, nodes));
}

/** The relation between Slurm's Reason and the job's blockers. */
type ReasonRelation =
  'same' | 'generic-note' | 'nodes-busy' | 'equivalent' | 'partial' | 'not-evaluated' | 'last-attempt' | 'stale';

function classifyReason({ blockers, reasonStatus }: JobExplanation, { code, note }: Reason): ReasonRelation {
  if (reasonStatus === 'unexplained') return 'same';
  if (reasonStatus === 'stale') return 'stale';
  const [mainBlocker] = blockers;
  const reasons = blockers.flatMap(({ reason }) => reason?.code ?? []);
  const areNodesUp = !blockers.some(({ cause }) => cause === 'nodes-unavailable');
  if (note?.kind === 'nodes-closed' && areNodesUp) return 'generic-note';
  const citesUnavailableNodes = code === 'ReqNodeNotAvail' && note?.kind !== 'maintenance';
  if (citesUnavailableNodes && areNodesUp && !reasons.includes(code)) return 'nodes-busy';
  if (code === mainBlocker.reason?.code || (code === 'None' && mainBlocker.cause === 'next-pass')) return 'same';
  if (note !== undefined && note.kind === mainBlocker.reason?.note?.kind) return 'same';
  const isListed = blockers.some(
    ({ cause, reason }) => reason?.code === code || (code === 'PartitionConfig' && cause === 'partition-rule'),
  );
  if (mainBlocker.cause === 'skipped') return 'equivalent';
  if (isListed) return 'partial';
  if (code === 'None' || (NODE_REASONS.includes(code) && reasons.some((candidate) => NODE_REASONS.includes(candidate))))
    return 'equivalent';
  if (code === 'Priority' && mainBlocker.cause !== 'next-pass') return 'not-evaluated';
  return 'last-attempt';
}

/** Returns undefined if the explanation already describes the Reason. */
export function formatReasonNote(explanation: JobExplanation, reason: Reason, scenario: Scenario): string | undefined {
  const description = describeReasonCode(reason.code);
  if (reason.code === 'Resources' && explanation.blockers[0].cause.startsWith('component'))
    return 'backfill shows this for any component of a heterogeneous job that it has reached';
  const expectedReason = explanation.blockers[0].reason;
  const expectedText =
    expectedReason === undefined
      ? 'nothing is in the way'
      : `it should say ${formatSqueueReason(expectedReason, scenario.nodes)}`;
  const notes: Record<ReasonRelation, string | undefined> = {
    same: undefined,
    'generic-note': 'a stock phrase: no broken node is what holds this job up',
    'nodes-busy': 'here that only means that the nodes are taken',
    equivalent: description,
    partial: `${description}, but that is only part of it`,
    'not-evaluated': `${description}, so it has not looked any further`,
    'last-attempt': `${description}; but that is only what it found when it last tried the job`,
    stale: `${description}; but that no longer holds, and ${expectedText}: Slurm changes a Reason only when it tries the job again`,
  };
  return notes[classifyReason(explanation, reason)];
}

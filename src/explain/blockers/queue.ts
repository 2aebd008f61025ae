// Blockers in the queue: preceding jobs, their backfill plans, and the depth of the backfill cycle.

import {
  countPrecedingEntries,
  findFirstViolation,
  findPlanConflict,
  getJobRef,
  getPartitionQueue,
  type Job,
  type PartitionRequest,
  type PlacementQuery,
  PRIORITY,
  type QueryContext,
  type QueueEntry,
} from '../../engine/query.ts';
import { isBackfillEnabled } from '../../model/config.ts';
import type { Blocker, QueueHead } from '../blocker.ts';
import { getLimitSettingPath } from '../limit-owner.ts';
import { describePrecedingJob } from './preceding-job.ts';

const MAX_LISTED_JOBS = 20;

/**
 * The settings that can end a backfill cycle early, for all jobs or for a subset. The first that the queue size exceeds
 * is reported.
 */
const BACKFILL_DEPTH_SETTINGS = [
  'bf_max_job_user_part',
  'bf_max_job_user',
  'bf_max_job_assoc',
  'bf_max_job_part',
  'bf_max_job_test',
] as const;

/** Defined if the job is the first to compete for its nodes, and a limit blocks other pending jobs for them. */
export function findQueueHead(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
): QueueHead | undefined {
  const { competing, limited } = getPartitionQueue(context, partitionRequest.partition);
  if (competing[0]?.job !== job || limited.length === 0 || job.reason.code === 'Priority') return undefined;
  const violation = findFirstViolation(context, limited[0]);
  const ids = new Set(limited.map((entry) => entry.job.submission.spec.id));
  return {
    limitedJobs: [...ids].map((id) => ({ id })),
    setting: violation && getLimitSettingPath(violation.check),
    user: limited[0].job.submission.spec.user,
  };
}

function findPriorityBlockers(context: QueryContext, ownEntry: QueueEntry): Blocker[] {
  const { state } = context;
  const { competing } = getPartitionQueue(context, ownEntry.partitionRequest.partition);
  const precedingCount = countPrecedingEntries(context, ownEntry);
  const listedEntries = competing
    .slice(0, Math.min(precedingCount, MAX_LISTED_JOBS))
    .filter(({ job }) => job !== ownEntry.job);
  if (listedEntries.length === 0) return [];
  const commonFields = {
    partition: context.getPartitionName(ownEntry.partitionRequest.partition),
    heldBy: listedEntries.map(({ job }) => getJobRef(job)),
  };
  return [
    {
      cause: 'priority',
      lasting: false,
      reason: PRIORITY,
      ...commonFields,
      precedingCount,
      precedingJob: describePrecedingJob(state, listedEntries[0], ownEntry),
      hasBackfill: isBackfillEnabled(state.cluster.config),
    },
  ];
}

function findPlanBlockers(query: PlacementQuery, ownEntry: QueueEntry): Blocker[] {
  const conflict = findPlanConflict(query, ownEntry);
  if (conflict === undefined) return [];
  const { context } = query;
  const { plan, jobs, durationSec } = conflict;
  const heldBy = jobs.slice(-MAX_LISTED_JOBS).map(getJobRef);
  const precedingJob = describePrecedingJob(context.state, context.getEntries(plan.job)[0], ownEntry);
  const commonFields = {
    partition: context.getPartitionName(ownEntry.partitionRequest.partition),
    heldBy,
    nodes: plan.nodes.toArray(),
  };
  return [
    {
      cause: 'promised',
      lasting: false,
      reason: PRIORITY,
      ...commonFields,
      precedingJob,
      start: plan.start,
      durationSec,
    },
  ];
}

/** `hasNoOtherBlocker` is set if only the queue can block the job in this partition. */
export function findQueueBlockers(
  query: PlacementQuery,
  job: Job,
  partitionRequest: PartitionRequest,
  hasNoOtherBlocker: boolean,
): Blocker[] {
  const { context } = query;
  const { cluster } = context.state;
  const ownEntry = context.getEntries(job).find((entry) => entry.partitionRequest === partitionRequest);
  if (ownEntry === undefined) return [];
  if (!hasNoOtherBlocker) return findPriorityBlockers(context, ownEntry);
  const status = context.dryRun.getJobStatus(job);
  if (status === 'starts') return [];
  const planBlockers = findPlanBlockers(query, ownEntry);
  if (planBlockers.length > 0) return planBlockers;
  const name = BACKFILL_DEPTH_SETTINGS.find(
    (setting) => cluster.params[setting] > 0 && cluster.params[setting] < context.simulation.scheduler.queueSize,
  );
  if (status === 'examined' || !isBackfillEnabled(cluster.config) || name === undefined)
    return findPriorityBlockers(context, ownEntry);
  const commonFields = {
    partition: context.getPartitionName(partitionRequest.partition),
    setting: `config.SchedulerParameters.${name}`,
  };
  return [
    { cause: 'backfill-depth', lasting: false, ...commonFields, limit: cluster.params[name] },
    ...findPriorityBlockers(context, ownEntry),
  ];
}

// What a backfill search can leave behind for a job that it does not start, apart from its plan. The classes here have
// their limits up to date, and pass those that precede node selection.

import { NONE } from '../../common/reasons.ts';
import { hasSoftLimitTrials } from '../../scheduler/backfill/soft-limits.ts';
import type { State } from '../../state/state.ts';
import type { ClassEntry, JobClass } from '../queue/job-class.ts';
import type { TrackedNodeSpaceMap } from './tracked-map.ts';

/** Whether the search could change a Reason that a later decision or the output reads. */
export function mayChangeReadReason(
  { cluster, runningJobs, now, completingNodes }: State,
  jobClass: JobClass,
): boolean {
  if (!jobClass.isReasonRead) return false;
  if (jobClass.limitReasonCount > 0 || jobClass.hasSiblings || jobClass.postSelectReason !== NONE) return true;
  // An overdue job counts as ended, so a start is attempted on its nodes, and fails.
  return runningJobs.hasOverdueJob(now) || hasSoftLimitTrials(cluster) || !completingNodes.isEmpty();
}

/** Whether the search could write a limit that is new to the accounting database. That counts as an update. */
export function mayReportLimit({ job, jobClass: { postSelectReason } }: ClassEntry): boolean {
  return postSelectReason !== NONE && job.accountingReason.code !== postSelectReason.code;
}

/** Whether the search could try a later start than now. If the job fits there at once, that counts as an update. */
export function mayTryLaterStart(
  { reservations, nodeUsage }: State,
  map: TrackedNodeSpaceMap,
  { partitionRequest }: JobClass,
): boolean {
  return reservations.length > 0 || !map.isBlank || nodeUsage.dependsOnUsers(partitionRequest.selection);
}

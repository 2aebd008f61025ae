import type { Dependency } from '../../model/request.ts';
import type { Job } from '../state/job.ts';
import type { ClassEntry } from './queue/job-class.ts';

export const NO_ENTRIES: readonly ClassEntry[] = [];

/** What the fast path keeps for one job. */
export class TrackedJob {
  entries = NO_ENTRIES;
  /** One bit for each JobWorklist: whether the job is a member, and whether it is in that worklist's array. */
  memberMask = 0;
  listedMask = 0;
  /** The dependency to whose prerequisites the job has subscribed. */
  subscribedDependency: Dependency | undefined = undefined;
}

export function getTrackedJob(job: Job): TrackedJob {
  job.observerData ??= new TrackedJob();
  return job.observerData as TrackedJob;
}

/** For a job that is no longer pending. Its record can stay in memory for a long time. */
export function releaseTrackedJob(job: Job): void {
  const tracked = job.observerData as TrackedJob | undefined;
  if (tracked?.listedMask === 0) job.observerData = undefined;
  else if (tracked !== undefined) tracked.subscribedDependency = undefined;
}

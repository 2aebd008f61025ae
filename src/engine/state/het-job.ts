// What slurmctld knows of a heterogeneous job as a whole.
import { getComponentId, getComponentOffset, getSubmittedId, isComponentId } from '../../model/het-job.ts';
import type { Job } from './job.ts';
import type { JobSubmission } from './job-submission.ts';

/** What orders the queue, in order of precedence. */
export interface QueueRank {
  readonly hasReservation: boolean;
  readonly tier: number;
  readonly priority: number;
}

export interface HetJob {
  readonly componentCount: number;
  /** Set only under bf_hetjob_prio. */
  readonly rank?: QueueRank;
}

interface HetJobIndex {
  readonly submissions: ReadonlyMap<number, JobSubmission>;
  readonly hetJobs: ReadonlyMap<number, HetJob>;
}

export function isComponent({ submission }: Job): boolean {
  return isComponentId(submission.spec.id);
}

export function getHetJobId({ submission }: Job): number {
  return getSubmittedId(submission.spec.id);
}

/** The `slurmJobId` of the first component, or of `job` itself if it is not a component. */
export function getLeaderSlurmJobId({ slurmJobId, submission }: Job): number {
  return slurmJobId - Math.max(getComponentOffset(submission.spec.id), 0);
}

/** The ids of all components, in order. Empty if `hetJobId` is not that of a heterogeneous job. */
export function listComponentIds({ hetJobs }: HetJobIndex, hetJobId: number): number[] {
  return Array.from({ length: hetJobs.get(hetJobId)?.componentCount ?? 0 }, (_, offset) =>
    getComponentId(hetJobId, offset),
  );
}

/** The pending and running components, in order. */
export function listLiveComponents(state: HetJobIndex, hetJobId: number): Job[] {
  return listComponentIds(state, hetJobId).flatMap((id) => state.submissions.get(id)?.members ?? []);
}

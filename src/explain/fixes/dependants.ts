// The pending jobs whose dependency is affected when other jobs are cancelled.

import { findLiveJob, getJobRef, type Job, type ReadonlyState } from '../../engine/query.ts';
import { getSubmittedId } from '../../model/het-job.ts';
import type { DependencyTerm, JobRef } from '../../model/request.ts';

export interface Dependants {
  /** Jobs whose dependency can never be satisfied, directly or through another such job. */
  readonly broken: readonly JobRef[];
  /** Jobs that stop waiting for the cancelled jobs. */
  readonly released: readonly JobRef[];
}

/** Whether two references have a job or a task in common. */
export function isOverlapping(a: JobRef, b: JobRef): boolean {
  return (
    getSubmittedId(a.id) === getSubmittedId(b.id) && (a.task === undefined || b.task === undefined || a.task === b.task)
  );
}

function getSingletonKey({ submission, request }: Job): string {
  return `${submission.spec.user}\n${request.name}`;
}

export function findDependants(state: ReadonlyState, cancelled: readonly JobRef[]): Dependants {
  const cancelledJobs = [...new Set(cancelled.flatMap((ref) => findLiveJob(state, ref) ?? []))];
  const brokenIds = new Set<number>();
  const brokenKeys = new Set<string>();
  const broken: JobRef[] = [];
  const released: JobRef[] = [];
  const candidates = state.listLiveJobs(
    (job) => job.isPending && job.unmetDependencies.length > 0 && !cancelledJobs.includes(job),
  );
  // In id order, so that one pass follows a chain.
  for (const job of candidates.sort((a, b) => a.slurmJobId - b.slurmJobId)) {
    const key = getSingletonKey(job);
    const isDirect = (term: DependencyTerm): boolean =>
      term.kind === 'singleton'
        ? cancelledJobs.some(
            (other) => getSingletonKey(other) === key && (!other.isPending || other.slurmJobId < job.slurmJobId),
          )
        : cancelled.some((ref) => isOverlapping(ref, term.job));
    const isBroken = (term: DependencyTerm): boolean =>
      term.kind === 'singleton'
        ? brokenKeys.has(key)
        : brokenIds.has(term.job.id) || ((term.kind === 'afterok' || term.kind === 'aftercorr') && isDirect(term));
    if (
      job.request.dependency?.needs === 'any'
        ? job.unmetDependencies.every(isBroken)
        : job.unmetDependencies.some(isBroken)
    ) {
      broken.push(getJobRef(job));
      brokenIds.add(job.submission.spec.id);
      brokenKeys.add(key);
    } else if (job.unmetDependencies.some(isDirect)) released.push(getJobRef(job));
  }
  return { broken, released };
}

export function hasDependants(state: ReadonlyState, jobs: readonly JobRef[]): boolean {
  const { broken, released } = findDependants(state, jobs);
  return broken.length + released.length > 0;
}

// The unmet terms of a dependency, and the jobs that they wait for.

import type { DependencyTerm, Request } from '../../model/request.ts';
import { findPartitionPoint } from '../../util/search.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import {
  findSubmission,
  getAwaitedTask,
  getTermStatus,
  isCancelledOnInvalidDependency,
  isDependencyMet,
} from '../jobs/dependencies.ts';
import { getLeaderSlurmJobId } from '../state/het-job.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { findLiveJob } from './jobs.ts';
import type { QueryContext } from './query-context.ts';

export interface UnmetTerm {
  readonly term: DependencyTerm;
  /** Whether the term can never be met. */
  readonly hasFailed: boolean;
}

/** Empty if the dependency is met. */
export function listUnmetTerms(state: ReadonlyState, job: Job): UnmetTerm[] {
  if (isDependencyMet(state, job)) return [];
  return job.unmetDependencies.flatMap((term) => {
    const status = getTermStatus(state, job, term);
    return status === 'met' ? [] : { term, hasFailed: status === 'never' };
  });
}

/**
 * The terms for which `job` has the Reason DependencyNeverSatisfied. Slurm never tests a failed dependency again, not
 * even after it has purged the job that failed it.
 */
export function listFailedTerms(context: QueryContext, job: Job): readonly DependencyTerm[] {
  const { unmetDependencies, request } = job;
  const allTerms = request.dependency?.terms ?? [];
  const failedTerms = unmetDependencies.filter((term) => getTermStatus(context.state, job, term) === 'never');
  // A snapshot may lack the job that failed. A term on a job that is still in the queue has not failed.
  const endedTerms = (unmetDependencies.length > 0 ? unmetDependencies : allTerms).filter(
    (term) => canFail(term) && findAwaitedJob(context, job, term) === undefined,
  );
  return [failedTerms, endedTerms].find(({ length }) => length > 0) ?? allTerms;
}

/** Whether Slurm cancels a job with `request` if `term` fails. */
export function isCancelledOnFailure(cluster: CompiledConfig, request: Request, term: DependencyTerm): boolean {
  return canFail(term) && isCancelledOnInvalidDependency(cluster, request);
}

function canFail({ kind }: DependencyTerm): boolean {
  return kind === 'afterok' || kind === 'afternotok' || kind === 'aftercorr';
}

/** Among the unfinished jobs that `term` waits for, the one that is likely to end last. */
export function findAwaitedJob(context: QueryContext, job: Job, term: DependencyTerm): Job | undefined {
  if (term.kind === 'singleton') return findSingletonPredecessor(context, job);
  const submission = findSubmission(context.state, term.job);
  const task = getAwaitedTask(context.state, job, term);
  if (submission === undefined) return undefined;
  if (task !== undefined) return findLiveJob(context.state, { id: term.job.id, task });
  return context.memoize(submission, 'last to end', () => findLastToEnd(submission.members));
}

function findLastToEnd(jobs: readonly Job[]): Job | undefined {
  return jobs.findLast((job) => job.isPending) ?? jobs.toSorted((a, b) => b.endTime - a.endTime)[0];
}

/**
 * Among the jobs with the same user and name, the pending one just before `job`, or else the running one that ends
 * last.
 */
function findSingletonPredecessor(context: QueryContext, job: Job): Job | undefined {
  const sameNameJobs = context.state.getNameGroup(job);
  const byPending = context.memoize(sameNameJobs, 'by state', () =>
    Map.groupBy(sameNameJobs.jobs, ({ isPending }) => isPending),
  );
  const pending = byPending.get(true) ?? [];
  const earlierCount = findPartitionPoint(
    pending.length,
    (index) => pending[index].slurmJobId >= getLeaderSlurmJobId(job),
  );
  return pending[earlierCount - 1] ?? findLastToEnd(byPending.get(false) ?? []);
}

// --dependency: its validation, and whether it is met.

import { getComponentId, isNamedBy } from '../../model/het-job.ts';
import type { JobRecord, JobState } from '../../model/outcome.ts';
import type { JobTerm, RejectionCause } from '../../model/rejection.ts';
import type { Dependency, DependencyTerm, JobRef, Request } from '../../model/request.ts';
import { type Instant, MINUTE } from '../../model/units.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { getLeaderSlurmJobId } from '../state/het-job.ts';
import type { Job } from '../state/job.ts';
import type { JobSubmission } from '../state/job-submission.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { findTaskIndex } from './arrays.ts';
import { findCompletion } from './completion.ts';
import { computePurgeTime } from './lifecycle.ts';

export type DependencyStatus = 'met' | 'waiting' | 'never';

interface JobProgress {
  /** Undefined while any task is pending. A cancelled job counts as started. */
  readonly startedAt: Instant | undefined;
  /** False while it is COMPLETING. */
  readonly hasEnded: boolean;
  readonly hasSucceeded: boolean;
}

function getProgress(state: ReadonlyState, submission: JobSubmission, task: number | undefined): JobProgress {
  if (task === undefined) {
    const hasEnded =
      submission.pendingCount + submission.runningCount === 0 && !findCompletion(state, submission.spec.id);
    const isPending = submission.pendingCount > 0 || submission.hasEndedUnsplit;
    return {
      startedAt: isPending ? undefined : submission.lastStart,
      hasEnded,
      hasSucceeded: !submission.unsuccessfulCount,
    };
  }
  const taskIndex = findTaskIndex(submission, task);
  const record = state.records[submission.firstRecordIndex + taskIndex];
  const hasSucceeded = record?.state === ('COMPLETED' satisfies JobState);
  if (record !== undefined) {
    const hasEnded = !findCompletion(state, submission.spec.id, taskIndex);
    return { startedAt: record.run?.start ?? record.end, hasEnded, hasSucceeded };
  }
  return {
    startedAt: submission.members.find((job) => job.taskIndex === taskIndex)?.run?.start,
    hasEnded: false,
    hasSucceeded,
  };
}

/** The submission that a reference names, unless it never existed or has been purged. */
export function findSubmission(state: ReadonlyState, { id, task }: JobRef): JobSubmission | undefined {
  // The id of a heterogeneous job names its leader.
  const submission = state.submissions.get(state.hetJobs.has(id) ? getComponentId(id, 0) : id);
  return submission && (task === undefined || findTaskIndex(submission, task) >= 0) ? submission : undefined;
}

/**
 * Ended tasks are purged one by one, except for the last, which is the array's own record
 * (recording: queue-forgotten-tasks).
 */
function hasTaskRecord(state: ReadonlyState, submission: JobSubmission, task: number): boolean {
  const taskIndex = findTaskIndex(submission, task);
  if (taskIndex < 0 || state.droppedTasks.has(submission.firstRecordIndex + taskIndex)) return false;
  const end = state.records[submission.firstRecordIndex + taskIndex]?.end;
  return (
    end === undefined ||
    !state.clock.hasReached(computePurgeTime(state, end)) ||
    task === submission.spec.request.array?.tasks.at(-1)
  );
}

function findAwaitedSubmission(state: ReadonlyState, ref: JobRef): JobSubmission | undefined {
  const submission = findSubmission(state, ref);
  return submission && (ref.task === undefined || hasTaskRecord(state, submission, ref.task)) ? submission : undefined;
}

/** The task that a term names, or that corresponds to this one. Without one, `aftercorr` waits for the whole array. */
export function getAwaitedTask(
  state: ReadonlyState,
  job: Job,
  term: Extract<DependencyTerm, { job: JobRef }>,
): number | undefined {
  if (term.kind !== 'aftercorr' || job.unsplitTaskIndices !== undefined) return term.job.task;
  const task = job.request.array?.tasks[job.taskIndex];
  return task !== undefined && findAwaitedSubmission(state, { id: term.job.id, task }) ? task : term.job.task;
}

export function getTermStatus(state: ReadonlyState, job: Job, term: DependencyTerm): DependencyStatus {
  if (term.kind === 'singleton') {
    const { jobs, runningCount } = state.getNameGroup(job);
    const [first] = jobs;
    return runningCount > 0 || (first !== undefined && first.slurmJobId < getLeaderSlurmJobId(job)) ? 'waiting' : 'met';
  }
  if (job.failedDependencies.includes(term)) return 'never';
  const submission = findAwaitedSubmission(state, term.job);
  // A purged job meets any term, even one whose delay has not ended (recording: queue-delay-ends-at-purge).
  if (submission === undefined) return 'met';
  const { startedAt, hasEnded, hasSucceeded } = getProgress(state, submission, getAwaitedTask(state, job, term));
  if (term.kind === 'after') {
    return startedAt !== undefined && state.clock.hasReached(startedAt + (term.delayMin ?? 0) * MINUTE)
      ? 'met'
      : 'waiting';
  }
  if (!hasEnded) return 'waiting';
  if (term.kind === 'afterany' || hasSucceeded === (term.kind !== 'afternotok')) return 'met';
  // An array's tasks wait until they are split off, and each is tested against its own counterpart.
  return term.kind === 'aftercorr' && job.unsplitTaskIndices !== undefined ? 'waiting' : 'never';
}

function listTermStatuses(state: ReadonlyState, job: Job): DependencyStatus[] {
  return job.unmetDependencies.map((term) => getTermStatus(state, job, term));
}

function combineStatuses({ request }: Job, statuses: readonly DependencyStatus[]): DependencyStatus {
  const [decisiveStatus, defaultStatus] =
    request.dependency?.needs === 'any' ? (['met', 'never'] as const) : (['never', 'met'] as const);
  return statuses.includes(decisiveStatus) ? decisiveStatus : statuses.includes('waiting') ? 'waiting' : defaultStatus;
}

export function isDependencyMet(state: ReadonlyState, job: Job): boolean {
  return job.unmetDependencies.length === 0 || combineStatuses(job, listTermStatuses(state, job)) === 'met';
}

/** Tests the job's dependency. A term that is met, or has failed, stays so (recording: queue-failed-dependency). */
export function updateDependency(state: State, job: Job): DependencyStatus {
  const terms = job.unmetDependencies;
  if (terms.length === 0) return 'met';
  const statuses = listTermStatuses(state, job);
  const status = combineStatuses(job, statuses);
  const matchingTerms = status === 'met' ? [] : terms.filter((_, index) => statuses[index] === status);
  const field = status === 'never' ? 'failedDependencies' : 'unmetDependencies';
  const isUnchanged =
    matchingTerms.length === job[field].length && matchingTerms.every((term, index) => term === job[field][index]);
  if (!isUnchanged) state.modifyJob(job)[field] = matchingTerms;
  return status;
}

/** When the delay of an `after` term ends, or undefined if that is not known yet. */
export function findDelayEnd(state: State, term: DependencyTerm): Instant | undefined {
  if (term.kind !== 'after') return undefined;
  const submission = findAwaitedSubmission(state, term.job);
  if (submission === undefined) return undefined;
  const { startedAt, hasEnded } = getProgress(state, submission, term.job.task);
  if (startedAt !== undefined) return startedAt + (term.delayMin ?? 0) * MINUTE;
  // Tasks that were cancelled together count as pending until they are purged (recording: queue-after-cancelled-array).
  return hasEnded ? computePurgeTime(state, state.now) : undefined;
}

/** Whether Slurm cancels a job whose dependency can never be met, instead of leaving it pending. */
export function isCancelledOnInvalidDependency(
  { config }: CompiledConfig,
  { killOnInvalidDependency }: Request,
): boolean {
  return killOnInvalidDependency ?? config.DependencyParameters.length > 0;
}

/** Whether `terms` lead to job `id`, directly or through the dependencies of the jobs that they name. */
export function isCircular(state: State, terms: readonly DependencyTerm[], id: number): boolean {
  const reachableIds = new Set<number>();
  const addTargets = (jobTerms: readonly DependencyTerm[]): void => {
    for (const term of jobTerms) if (term.kind !== 'singleton') reachableIds.add(term.job.id);
  };
  addTargets(terms);
  for (const reachableId of reachableIds)
    for (const { unmetDependencies } of state.submissions.get(reachableId)?.members ?? [])
      addTargets(unmetDependencies);
  return reachableIds.has(id);
}

/** Returns why the dependency of job `ownId` is rejected. Success or failure cannot be awaited without a job record. */
export function checkDependency(
  state: ReadonlyState,
  { terms }: Dependency,
  ownId: number,
): RejectionCause | undefined {
  for (const term of terms) {
    if (term.kind === 'singleton') continue;
    if (term.job.id === ownId) return { kind: 'dependency-on-itself', term };
    const needsRecord = term.kind === 'afterok' || term.kind === 'afternotok';
    if (needsRecord && findAwaitedSubmission(state, term.job) === undefined) return describeMissingJob(state, term);
  }
  return undefined;
}

export function isValidDependency(state: ReadonlyState, dependency: Dependency, ownId: number): boolean {
  return checkDependency(state, dependency, ownId) === undefined;
}

/** The records of job `id`. They are adjacent, and a dependency is mostly on a recent job, so the search is from the end. */
function findRecords({ records }: ReadonlyState, id: number): JobRecord[] {
  const jobRecords: JobRecord[] = [];
  for (let index = records.length - 1; index >= 0; index--) {
    const record = records[index];
    if (record !== undefined && isNamedBy(record.spec.id, id)) jobRecords.push(record);
    else if (record !== undefined && jobRecords.length > 0) break;
  }
  return jobRecords.reverse();
}

function describeMissingJob(state: ReadonlyState, term: JobTerm): RejectionCause {
  const { id, task } = term.job;
  const records = findRecords(state, id).filter(({ refusal }) => refusal === undefined);
  const ended = records.filter((record) => task === undefined || record.task === task);
  if (ended.length === 0) {
    const isJobKnown = records.length > 0 || state.submissions.has(id);
    return { kind: isJobKnown ? 'dependency-unknown-task' : 'dependency-unknown-job', term };
  }
  const endedAt = ended.reduce((latest, { end = 0 }) => Math.max(latest, end), Number.NEGATIVE_INFINITY);
  const outcome = ended.find((record) => record.state !== 'COMPLETED') ?? ended[0];
  const values = { limit: state.cluster.config.MinJobAge / MINUTE, requested: (state.now - endedAt) / MINUTE };
  return { kind: 'dependency-purged', term, state: outcome.state, endedAt, setting: 'config.MinJobAge', ...values };
}

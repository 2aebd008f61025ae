// Selects the jobs that a command names, and executes the command on each.

import type { JobChanges, JobCommand, JobFilter } from '../../model/command.ts';
import { getComponentOffset, getSubmittedId, isComponentId } from '../../model/het-job.ts';
import type { SlurmError } from '../../model/reason.ts';
import type { JobRef } from '../../model/request.ts';
import { NEVER, UNLIMITED } from '../../model/units.ts';
import { compareListOrder } from '../common/lists.ts';
import { getReason } from '../common/reasons.ts';
import { findTaskIndex, splitTask } from '../jobs/arrays.ts';
import { findSubmission } from '../jobs/dependencies.ts';
import { setHold } from '../jobs/holds.ts';
import { endPendingJob, endRunningJob } from '../jobs/lifecycle.ts';
import { canRequeue, listEndedMembers, requeueEndedJob, requeueRunningJob } from '../jobs/requeue.ts';
import { resumeJob, suspendIndefinitely } from '../jobs/suspension.ts';
import { getHetJobId, listComponentIds, listLiveComponents } from '../state/het-job.ts';
import { isRunning, isSuspended, type Job } from '../state/job.ts';
import type { JobSubmission } from '../state/job-submission.ts';
import type { State } from '../state/state.ts';
import { applyModifyFilter } from '../submission/lua-filter.ts';
import { holdJob, releaseJob } from './priority.ts';
import { finishUpdate, updateJob } from './update-job.ts';
import { recountTasks } from './update-request.ts';

const THROTTLE_ERROR: SlurmError = { details: ['Update of ArrayTaskThrottle is only allowed on ArrayJobId'] };

/**
 * The array's own record comes first, and then its tasks from the latest (recording: ops-array-order). Running tasks
 * come last, since their nodes must respond.
 */
function sortForCommand(jobs: readonly Job[]): Job[] {
  const arrayJobId = jobs.reduce((min, { slurmJobId }) => Math.min(min, slurmJobId), NEVER);
  const getRank = ({ slurmJobId }: Job): number => (slurmJobId === arrayJobId ? -NEVER : -slurmJobId);
  const nonRunningJobs = jobs.filter((job) => !isRunning(job)).sort((a, b) => getRank(a) - getRank(b));
  return [...nonRunningJobs, ...jobs.filter(isRunning).sort(compareListOrder)];
}

interface JobSelection {
  readonly jobs: readonly Job[];
  /** Whether the one job was split off from its array for this command. */
  readonly isSplitOff?: boolean;
}

/**
 * Splits a task that is named alone off from its array, except to requeue a pending one
 * (recording: ops-commands-on-tasks). Only a requeue selects jobs that have ended (recording: ops-requeue-ended).
 */
function selectJobs(state: State, ref: JobRef, command: JobCommand): JobSelection | SlurmError {
  const { kind } = command;
  const submission = findSubmission(state, ref);
  if (submission === undefined) return { code: 'invalid-job-id' };
  const taskIndex = ref.task === undefined ? undefined : findTaskIndex(submission, ref.task);
  const isRequeue = kind.startsWith('requeue');
  const hasRecord = (job: Job): boolean => !state.droppedTasks.has(submission.firstRecordIndex + job.taskIndex);
  const endedJobs = isRequeue ? listEndedMembers(state, submission).filter(hasRecord) : [];
  const jobs = [
    ...submission.members.filter((job) => taskIndex === undefined || job.taskIndices.includes(taskIndex)),
    ...endedJobs.filter((job) => taskIndex === undefined || job.taskIndex === taskIndex),
  ];
  if (jobs.length === 0) return { code: ['cancel', 'suspend', 'resume'].includes(kind) ? 'already-done' : 'finished' };
  const isArray = submission.spec.request.array !== undefined;
  const setsThrottle = kind === 'update-job' && command.changes.arrayThrottle !== undefined;
  if (taskIndex === undefined) return setsThrottle && !isArray ? THROTTLE_ERROR : { jobs: sortForCommand(jobs) };
  const [job] = jobs;
  const needsSplit = job.unsplitTaskIndices !== undefined && !(isRequeue && job.isPending);
  const task = needsSplit ? splitTask(state, job, taskIndex) : job;
  return setsThrottle ? THROTTLE_ERROR : { jobs: [task], isSplitOff: task !== job };
}

/** The id of a heterogeneous job names all its components (recording: het-job-ends). */
function selectComponents(state: State, ref: JobRef, command: JobCommand): (JobSelection | SlurmError)[] {
  if (isComponentId(ref.id) && command.kind.startsWith('requeue')) return [{ code: 'invalid-job-id' }];
  const isWholeJob = state.cluster.params.whole_hetjob && command.kind !== 'update-job';
  const ids = listComponentIds(state, isWholeJob ? getSubmittedId(ref.id) : ref.id);
  if (ids.length === 0) return [selectJobs(state, ref, command)];
  const selections = ids.map((id) => selectJobs(state, { ...ref, id }, command));
  return selections.some((selection) => 'jobs' in selection)
    ? selections.filter((selection) => 'jobs' in selection)
    : selections;
}

/** The leader of a heterogeneous job is cancelled with its components. Another is cancelled alone, if it is running. */
function cancelJob(state: State, job: Job): SlurmError | undefined {
  const offset = getComponentOffset(job.submission.spec.id);
  if (offset > 0 && job.isPending) return { code: 'not-whole-het-job' };
  for (const target of offset === 0 ? listLiveComponents(state, getHetJobId(job)) : [job]) {
    if (isRunning(target)) endRunningJob(state, target, 'CANCELLED');
    else if (target.isPending) endPendingJob(state, target, 'CANCELLED');
  }
  return undefined;
}

/** scancel compares a pending job's whole partition list with `filter.partition` (recording: ops-commands-on-tasks). */
function matchesFilter(state: State, job: Job, filter: JobFilter): boolean {
  const { partitions } = state.cluster.setup;
  const partitionRequests = job.run === undefined ? job.partitionRequests : [job.run.partitionRequest];
  const { association, qos } = partitionRequests[0].limits;
  const matches = (filterValue: string | undefined, value: string | undefined): boolean =>
    filterValue === undefined || filterValue === value;
  return (
    matches(filter.user, job.submission.spec.user) &&
    matches(filter.account, association?.account) &&
    matches(filter.name, job.request.name) &&
    matches(filter.qos, qos.name) &&
    matches(filter.state, job.isPending ? 'PENDING' : isSuspended(job) ? 'SUSPENDED' : 'RUNNING') &&
    matches(filter.partition, [...new Set(partitionRequests.map(({ partition }) => partitions[partition].name))].join())
  );
}

/** `user` is undefined for root. An error for one job does not stop the command; the first one is returned. */
export function executeJobCommand(state: State, command: JobCommand, user: string | undefined): SlurmError | undefined {
  const { filter } = command;
  const isAdmin = user === undefined;
  const isPermitted = (job: Job): boolean => isAdmin || job.submission.spec.user === user;
  // scancel counts as an update even if the job does not exist.
  if (command.kind === 'cancel' && filter.jobs !== undefined) state.markUpdated();
  const selections = filter.jobs?.flatMap((ref) => selectComponents(state, ref, command)) ?? [
    { jobs: state.listLiveJobs(isPermitted) },
  ];
  const splitTasks = new Set(
    selections.flatMap((selection) => ('jobs' in selection && selection.isSplitOff ? selection.jobs : [])),
  );
  const submissionsWithNewQos = new Set<JobSubmission>();
  let firstError: SlurmError | undefined;
  for (const selection of selections) {
    if (!('jobs' in selection)) {
      firstError ??= selection;
      continue;
    }
    for (const job of selection.jobs.filter((job) => matchesFilter(state, job, filter))) {
      const { submission } = job;
      const { qos } = job.partitionRequests[0].limits;
      const jobCommand = submissionsWithNewQos.has(submission) ? omitQos(command) : command;
      const error = isPermitted(job)
        ? executeOnJob(state, jobCommand, job, isAdmin)
        : { code: 'access-denied' as const };
      firstError ??= error;
      // Slurm keeps no record of a task that is cancelled before it is split off (recording: queue-forgotten-tasks).
      if (command.kind === 'cancel' && job.hasEnded && splitTasks.has(job))
        state.droppedTasks.add(submission.firstRecordIndex + job.taskIndex);
      if (job.partitionRequests[0].limits.qos !== qos) submissionsWithNewQos.add(submission);
    }
  }
  return firstError;
}

/**
 * The first record of an array that takes a new QOS removes it from the command, so the other tasks keep theirs
 * (recording: ops-array-new-qos).
 */
function omitQos(command: JobCommand): JobCommand {
  if (command.kind !== 'update-job') return command;
  return { ...command, changes: { ...command.changes, request: { ...command.changes.request, qos: undefined } } };
}

function executeOnJob(state: State, command: JobCommand, job: Job, isAdmin: boolean): SlurmError | undefined {
  /** `updateHold` implements `changes.priority`, unless the site's filter replaces that. */
  const runUpdate = (changes: JobChanges, updateHold?: () => SlurmError | undefined): SlurmError | undefined => {
    const filteredChanges = applyModifyFilter(state, job, changes, isAdmin);
    if ('cause' in filteredChanges) return filteredChanges;
    const applyFilteredChanges = (): SlurmError | undefined => {
      if (updateHold === undefined || filteredChanges.priority !== changes.priority)
        return updateJob(state, job, filteredChanges, isAdmin);
      if (filteredChanges === changes) return updateHold();
      return updateJob(state, job, { ...filteredChanges, priority: undefined }, isAdmin) ?? updateHold();
    };
    return finishUpdate(state, job, recountTasks(state, job, isAdmin) ?? applyFilteredChanges());
  };
  switch (command.kind) {
    case 'cancel':
      return cancelJob(state, job);
    case 'requeue':
    case 'requeuehold':
      return requeueJob(state, job, command.kind === 'requeuehold');
    case 'suspend':
    case 'resume':
      return isAdmin ? updateSuspension(state, job, command.kind) : { code: 'access-denied' };
    case 'hold':
    case 'uhold':
      return runUpdate({ priority: 0 }, () => void holdJob(state, job, isAdmin, command.kind === 'uhold'));
    case 'release':
      return runUpdate({ priority: UNLIMITED }, () => releaseJob(state, job, isAdmin));
    case 'update-job':
      return runUpdate(command.changes);
  }
}

function updateSuspension(state: State, job: Job, kind: 'suspend' | 'resume'): SlurmError | undefined {
  if (!isRunning(job)) return { code: 'already-pending' };
  if (kind === 'suspend') {
    suspendIndefinitely(state, job);
    state.isPassRequested = true;
  } else if (isSuspended(job)) resumeJob(state, job);
  else return { details: ['Job is not suspended'] };
  return undefined;
}

function requeueJob(state: State, job: Job, shouldHold: boolean): SlurmError | undefined {
  if (!canRequeue(state, job)) return { code: 'disabled' };
  if (job.isPending) return { code: 'already-pending' };
  const requeuedJob = isRunning(job) ? requeueRunningJob(state, job) : requeueEndedJob(state, job);
  if (shouldHold) setHold(state, requeuedJob, getReason('JobHeldUser', { kind: 'requeued-held' }));
  return undefined;
}

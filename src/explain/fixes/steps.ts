// Converts a fix candidate into commands and a submission.

import { isRejected, type Job, listTaskRefs, previewSubmission } from '../../engine/query.ts';
import type { Command } from '../../model/command.ts';
import { isHeterogeneous } from '../../model/het-job.ts';
import type { JobRef, Request } from '../../model/request.ts';
import type { Instant } from '../../model/units.ts';
import { isLasting } from '../blocker.ts';
import { compareRefs } from '../jobs.ts';
import { hasDependants } from './dependants.ts';
import type { Edit, FixCandidate, FixSteps } from './fix.ts';
import { applyEdit, type FixTarget, listEditedFields } from './target.ts';

/** The fields that the owner can change with `scontrol update`, which preserves the job's id, script and dependants. */
const UPDATABLE_FIELDS: ReadonlySet<string> = new Set([
  'account',
  'begin',
  'constraint',
  'dependency',
  'excludedNodes',
  'memoryPerCpu',
  'memoryPerNode',
  'name',
  'nodeList',
  'partitions',
  'qos',
  'reservation',
  'timeLimitMin',
]);

/** After `scontrol update Gres=`, Slurm 24.11 never starts a job whose CPUs are derived from its GPUs. */
function isUpdatable({ partitionRequests }: Job, field: string): boolean {
  if (field !== 'gres') return UPDATABLE_FIELDS.has(field);
  return partitionRequests.every(({ selection }) =>
    selection.gres.every(({ cpusPerGpu, tasksPerGpu }) => cpusPerGpu + tasksPerGpu === 0),
  );
}

/** Slurm creates a job record for each task that a command lists. */
const MAX_LISTED_TASKS = 1000;

/** Whether the site's rules and filter accept the edited request and keep the edit. `scontrol update` would bypass them. */
function isPermittedByRules({ context, spec }: FixTarget, after: Request, edit: Edit): boolean {
  const result = previewSubmission(context.state, spec.user, after);
  if (!('resources' in result)) return false;
  const fields: Record<string, unknown> = { ...result, ...result.resources };
  return Object.entries({ ...edit.request, ...edit.resources }).every(
    ([field, value]) => value === null || JSON.stringify(fields[field]) === JSON.stringify(value),
  );
}

/** The pending tasks of the job's array, or none if they differ: by an update, a hold or an `aftercorr` dependency. */
export function listPendingTasks(job: Job): JobRef[] {
  if (job.unmetDependencies.some(({ kind }) => kind === 'aftercorr')) return [];
  const pending = job.submission.members.filter(({ isPending }) => isPending);
  const isEquivalent = ({ request, isHeld, timeLimitMin }: Job): boolean =>
    isHeld === job.isHeld &&
    timeLimitMin === job.timeLimitMin &&
    (request === job.request || JSON.stringify(request) === JSON.stringify(job.request));
  return pending.every(isEquivalent) ? pending.flatMap(listTaskRefs).sort(compareRefs) : [];
}

/**
 * The ids by which scontrol addresses `tasks`, which are all the known tasks of an array. On the array's own id it
 * exits with an error if any task has ended, and a snapshot omits the ended tasks.
 */
export function selectWholeArray({ context, ref }: FixTarget, tasks: JobRef[]): JobRef[] {
  const mayHaveEndedTasks = context.simulation.scenario.snapshot !== undefined;
  return mayHaveEndedTasks && tasks.length <= MAX_LISTED_TASKS ? tasks : [{ id: ref.id }];
}

/** A cause that is permanent applies to every pending task of an array, so the edit does too. */
function selectEditedJobs({ job, ref, blockers }: FixTarget, { isForConcurrency }: FixCandidate): JobRef[] {
  if (job === undefined) return [];
  const tasks = isForConcurrency || blockers.some(isLasting) ? listPendingTasks(job) : [];
  return tasks.length > 0 ? tasks : [ref];
}

/** Undefined if the candidate cannot be applied safely. `newId` is the id of the job if it is submitted. */
export function createSteps(
  queried: FixTarget,
  candidate: FixCandidate,
  at: Instant,
  newId: number,
): FixSteps | undefined {
  const { edit = {}, commands = [], prerequisite: target = queried } = candidate;
  const { context, ref, spec, job, request: before, blockers } = target;
  const fields = listEditedFields(edit);
  const after = applyEdit(before, edit);
  if (job !== undefined && fields.length === 0) return { at, commands, editedJobs: [], before, after };
  if (!isPermittedByRules(target, after, edit)) return undefined;
  // An option on the command line can reach several components, so a heterogeneous job is never resubmitted.
  const isUpdate = job !== undefined && !candidate.isResubmitted && fields.every((field) => isUpdatable(job, field));
  if (isHeterogeneous(spec) && !isUpdate) return undefined;
  const createSubmission = (request: Request): NonNullable<FixSteps['submission']> => ({
    spec: { ...spec, id: newId, at, request, recordedStart: undefined },
    // srun and salloc do not return until their job has ended.
    isFirst: job !== undefined && request.client === undefined && !isRejected(context.state, spec.user, request),
  });
  if (job === undefined) return { at, commands, editedJobs: [], before, after, submission: createSubmission(after) };

  const editedJobs = selectEditedJobs(target, candidate);
  const isWholeArray = editedJobs.length === spec.request.array?.tasks.length;
  if (isUpdate) {
    const jobs = isWholeArray
      ? selectWholeArray(target, editedJobs)
      : editedJobs.length > MAX_LISTED_TASKS
        ? [ref]
        : editedJobs;
    const update: Command = { kind: 'update-job', filter: { jobs }, changes: edit };
    return { at, commands: [update, ...commands], editedJobs: isWholeArray ? editedJobs : jobs, before, after };
  }

  // A new id breaks the job's dependants, which is acceptable only if the job could otherwise never start.
  if (target !== queried || (!blockers.some(isLasting) && hasDependants(context.state, editedJobs))) return undefined;
  // The state filter protects a job that has started by the time the command is run.
  const jobs = isWholeArray || editedJobs.length > MAX_LISTED_TASKS ? [{ id: ref.id }] : editedJobs;
  const cancel: Command = { kind: 'cancel', filter: { jobs, state: 'PENDING' } };
  const tasks = editedJobs.flatMap(({ task }) => task ?? []);
  const isOwnCommand = (command: Command): boolean => 'filter' in command && command.filter.jobs?.[0].id === ref.id;
  const isReleased = commands.some((command) => command.kind === 'release' && isOwnCommand(command));
  const request = applyEdit(after, {
    request: {
      ...(after.array && { array: { tasks, throttle: after.array.throttle } }),
      ...(isReleased && { hold: null }),
    },
  });
  return {
    at,
    commands: [cancel, ...commands.filter((command) => !isOwnCommand(command))],
    editedJobs,
    before,
    after: request,
    submission: createSubmission(request),
  };
}

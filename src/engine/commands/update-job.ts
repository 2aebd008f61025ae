// scontrol update JobId=… Slurm applies the changes in a fixed order, and keeps those that precede an error.

import type { JobChanges } from '../../model/command.ts';
import type { SlurmError } from '../../model/reason.ts';
import type { Dependency } from '../../model/request.ts';
import { NEVER, resolveTimeSpec, UNLIMITED } from '../../model/units.ts';
import {
  BAD_CONSTRAINTS,
  isHoldReason,
  NONE,
  PARTITION_DOWN,
  PARTITION_NODE_LIMIT,
  PARTITION_TIME_LIMIT,
} from '../common/reasons.ts';
import { getPartitionReason } from '../config/partition-rules.ts';
import { resetAge } from '../jobs/accrual.ts';
import { checkDependency, isCircular } from '../jobs/dependencies.ts';
import { clearHold } from '../jobs/holds.ts';
import { scheduleEnd, setTimeLimit } from '../jobs/lifecycle.ts';
import { recomputePriority } from '../priority/priority.ts';
import { canUseReservation, findReservation } from '../resources/reservations.ts';
import { isRunning, type Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { setNice, setPriority } from './priority.ts';
import { updateRequest } from './update-request.ts';

export function updateJob(state: State, job: Job, changes: JobChanges, isAdmin: boolean): SlurmError | undefined {
  const { arrayThrottle, priority, addTimeMin, request = {} } = changes;
  if (arrayThrottle !== undefined) {
    state.modifySubmission(job.submission).maxRunningCount = arrayThrottle || NEVER;
  }
  const timeLimitMin =
    addTimeMin === undefined ? request.timeLimitMin : Math.max(1, (job.timeLimitMin ?? 0) + addTimeMin);
  const error =
    updateRequest(state, job, changes, timeLimitMin ?? job.timeLimitMin, isAdmin) ??
    applyIfDefined(request.reservation, (name) => setReservation(state, job, name || undefined)) ??
    applyIfDefined(timeLimitMin ?? undefined, (minutes) =>
      updateTimeLimit(state, job, minutes, request.timeMinMin, isAdmin),
    ) ??
    applyIfDefined(request.timeMinMin, (minutes) => setTimeMin(state, job, minutes ?? undefined)) ??
    applyIfDefined(request.deadline ?? undefined, (time) =>
      setDeadline(state, job, resolveTimeSpec(time, state.now), isAdmin),
    ) ??
    applyIfDefined(priority, (value) => setPriority(state, job, value, isAdmin));
  if (error !== undefined) return error;
  if (typeof request.requeue === 'boolean') state.setRequest(job, { ...job.request, requeue: request.requeue });
  if (typeof request.name === 'string') state.setRequest(job, { ...job.request, name: request.name });
  // Any update can make the constraints satisfiable.
  if (priority === undefined && job.isHeld && job.reason === BAD_CONSTRAINTS) clearHold(state, job);
  return (
    applyIfDefined(request.nice, (nice) => setNice(state, job, nice ?? 0, isAdmin)) ??
    applyIfDefined(request.dependency, (dependency) => setDependency(state, job, dependency ?? undefined)) ??
    applyIfDefined(request.begin ?? undefined, (time) => setBegin(state, job, resolveTimeSpec(time, state.now)))
  );
}

function applyIfDefined<Value>(
  value: Value | undefined,
  apply: (value: Value) => SlurmError | undefined,
): SlurmError | undefined {
  return value === undefined ? undefined : apply(value);
}

/** The last step of every update, hold and release: recalculates the priority, and requests a pass on success. */
export function finishUpdate(state: State, job: Job, error: SlurmError | undefined): SlurmError | undefined {
  // This also covers an update that changes only the job's array, such as its throttle.
  state.modifyJob(job);
  state.markUpdated();
  if (job.isPending && !job.isHeld && job.fixedPriority === undefined) recomputePriority(state, job);
  const finalError = error ?? (job.isPending ? refreshReason(state, job) : undefined);
  // For an array, slurmctld responds with a list of errors, which counts as success.
  state.isPassRequested ||= finalError === undefined || job.request.array !== undefined;
  return finalError;
}

/** Some of a partition's Reasons are also reported as errors, although the update has been applied. */
function refreshReason(state: State, job: Job): SlurmError | undefined {
  const reasons = job.partitionRequests.map((partitionRequest) =>
    getPartitionReason(state.cluster, job, partitionRequest, job.timeLimitMin),
  );
  const reason = reasons.includes(NONE) ? NONE : reasons[reasons.length - 1];
  if (reason === PARTITION_TIME_LIMIT || reason === PARTITION_NODE_LIMIT || reason === PARTITION_DOWN) return undefined;
  if (!isHoldReason(job.reason)) state.setReason(job, reason);
  return reason === NONE ? undefined : { code: 'partition-configuration' };
}

function setReservation(state: State, job: Job, name: string | undefined): SlurmError | undefined {
  const reservation = findReservation(state, name);
  if (name !== undefined && reservation === undefined) return { code: 'invalid-reservation' };
  if (reservation && !canUseReservation(state.cluster, reservation, job.partitionRequests[0].limits))
    return { code: 'reservation-access' };
  state.setRequest(job, { ...job.request, reservation: name });
  if (isRunning(job)) {
    state.modifyJob(job).run = { ...job.run, reservation: name };
    scheduleEnd(state, job);
  }
  return undefined;
}

/** The owner may raise the time limit only while the job is pending, and only up to MaxTime. */
function updateTimeLimit(
  state: State,
  job: Job,
  minutes: number,
  newTimeMin: number | null | undefined,
  isAdmin: boolean,
): SlurmError | undefined {
  if (job.isInGraceTime) return { code: 'finished' };
  if (minutes === job.timeLimitMin) return undefined;
  const { MaxTime } = state.cluster.setup.partitions[job.partitionRequests[job.partitionRequests.length - 1].partition];
  const maxUserLimitMin = Math.max(job.timeLimitMin ?? UNLIMITED, job.isPending ? MaxTime : 0);
  if (!isAdmin && minutes > maxUserLimitMin) return { code: 'access-denied' };
  if (minutes < (newTimeMin ?? job.timeMinMin ?? 0)) return { code: 'invalid-time-min' };
  if (isRunning(job)) setTimeLimit(state, job, minutes);
  else state.modifyJob(job).timeLimitMin = minutes;
  state.modifyJob(job).timeLimitSource = isAdmin ? 'admin' : 'user';
  return undefined;
}

function setTimeMin(state: State, job: Job, minutes: number | undefined): SlurmError | undefined {
  if (!job.isPending) return undefined;
  if ((minutes ?? 0) > (job.timeLimitMin ?? UNLIMITED)) return { code: 'invalid-time-min' };
  state.modifyJob(job).timeMinMin = minutes;
  return undefined;
}

/** When an administrator sets a deadline, Slurm also treats the time limit as set by an administrator. */
function setDeadline(state: State, job: Job, deadline: number, isAdmin: boolean): SlurmError | undefined {
  if (!job.isPending) return undefined;
  if (deadline < state.now) return { code: 'invalid-time' };
  if (!isAdmin) return { code: 'access-denied' };
  const fields = state.modifyJob(job);
  fields.deadline = deadline;
  fields.timeLimitSource = 'admin';
  return undefined;
}

function setDependency(state: State, job: Job, dependency: Dependency | undefined): SlurmError | undefined {
  if (!job.isPending) return { code: 'not-pending' };
  const { id } = job.submission.spec;
  if (dependency && checkDependency(state, dependency, id) !== undefined) return { code: 'dependency' };
  if (dependency && isCircular(state, dependency.terms, id)) return { code: 'circular-dependency' };
  state.setRequest(job, { ...job.request, dependency });
  state.modifyJob(job).unmetDependencies = dependency?.terms ?? [];
  return undefined;
}

function setBegin(state: State, job: Job, begin: number): SlurmError | undefined {
  if (!job.isPending) return { code: 'not-pending' };
  const beginTime = Math.max(state.now, begin);
  if (beginTime === job.beginTime) return undefined;
  resetAge(state, job);
  state.modifyJob(job).beginTime = beginTime;
  return undefined;
}

// When a pending job starts to accrue age priority (AccrueTime), and the limits on the number of accruing jobs.

import { type Instant, UNLIMITED } from '../../model/units.ts';
import type { ApplicableLimits } from '../config/applicable-limits.ts';
import { getInherited, listAncestry } from '../config/associations.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { splitTask } from './arrays.ts';

export interface AccrueLimit {
  readonly max: number;
  readonly counterId: number;
}

const accrueLimits = new WeakMap<ApplicableLimits, AccrueLimit | undefined>();

/** Only the smallest limit of the job's QOS applies, or else that of the nearest association that has one. */
function findAccrueLimit({ qos, qosCounterIds, association }: ApplicableLimits): AccrueLimit | undefined {
  const sources = [
    [
      { max: qos.GrpJobsAccrue, counterId: qosCounterIds.group },
      { max: qos.MaxJobsAccruePerAccount, counterId: qosCounterIds.account },
      { max: qos.MaxJobsAccruePerUser, counterId: qosCounterIds.user },
    ],
    ...listAncestry(association).map((level) => [
      { max: level.settings.GrpJobsAccrue, counterId: level.counterId },
      {
        max: level === association ? getInherited(level, (settings) => settings.MaxJobsAccrue) : undefined,
        counterId: level.counterId,
      },
    ]),
  ];
  return sources.flatMap((limits) =>
    limits.filter((limit): limit is AccrueLimit => (limit.max ?? UNLIMITED) < UNLIMITED).sort((a, b) => a.max - b.max),
  )[0];
}

/** Whether jobs are counted while they accrue, so that limits apply. */
export function countsAccruingJobs({ weights, enforces }: CompiledConfig): boolean {
  return enforces.limits && !weights.accruesAlways;
}

export function getAccrueLimit(job: Job): AccrueLimit | undefined {
  return accrueLimits.getOrInsertComputed(job.partitionRequests[0].limits, findAccrueLimit);
}

export function countFreeAccrueSlots(state: State, { max, counterId }: AccrueLimit): number {
  return max - state.getUsage(counterId).accruingJobCount;
}

/** Whether nothing but an accrue limit can keep the job from accruing. */
export function isReadyToAccrue({ clock }: State, { isHeld, isDependent, beginTime }: Job): boolean {
  return !isHeld && !isDependent && (beginTime === undefined || clock.hasReached(beginTime));
}

export function setAccrueTime(state: State, job: Job, accrueTime: Instant | undefined): void {
  if (accrueTime === undefined) return;
  state.modifyJob(job).accrueTime = accrueTime;
  if (!countsAccruingJobs(state.cluster)) return;
  const { limits } = job.partitionRequests[0];
  state.modifySchedulingFields(job).accrualLimits = limits;
  state.addAccruingJobs(limits, job.taskCount);
}

/** The first thing that a queue build does for each pending job. */
export function startAccruing(state: State, job: Job): void {
  if (job.accrueTime !== undefined) return;
  const { cluster, now } = state;
  if (!countsAccruingJobs(cluster)) {
    setAccrueTime(state, job, cluster.weights.accruesAlways ? job.submittedAt : job.beginTime);
    return;
  }
  if (!isReadyToAccrue(state, job)) return;
  const limit = getAccrueLimit(job);
  if (limit === undefined) {
    setAccrueTime(state, job, job.beginTime);
    return;
  }
  // Tasks take the free slots one by one, and need no eligible time for that (recording: queue-last-task-unsplit).
  const canAccrue = job.unsplitTaskIndices !== undefined || job.beginTime !== undefined;
  while (job.taskCount > 1 && countFreeAccrueSlots(state, limit) > 0) setAccrueTime(state, splitTask(state, job), now);
  if (canAccrue && countFreeAccrueSlots(state, limit) > 0) setAccrueTime(state, job, now);
}

/** Frees the job's accrue slots. It keeps its age. */
export function stopAccruing(state: State, job: Job): void {
  if (job.accrualLimits === undefined) return;
  state.addAccruingJobs(job.accrualLimits, -job.taskCount);
  state.modifySchedulingFields(job).accrualLimits = undefined;
}

/** A hold or an unmet dependency resets a job's age, but only where accruing jobs are counted. */
export function resetAge(state: State, job: Job): void {
  if (job.accrualLimits === undefined) return;
  stopAccruing(state, job);
  state.modifyJob(job).accrueTime = undefined;
}

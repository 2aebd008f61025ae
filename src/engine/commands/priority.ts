// Commands that set a job's priority. In Slurm a hold is a priority of 0, and a release recalculates the priority.

import type { SlurmError } from '../../model/reason.ts';
import { HELD_BY_ADMIN, HELD_BY_USER, replaceReasonCode } from '../common/reasons.ts';
import { resetAge } from '../jobs/accrual.ts';
import { clearHold, clearPastBeginTime, setHold } from '../jobs/holds.ts';
import { getPriority, recomputePriority } from '../priority/priority.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';

/** Only an administrator can change an existing hold. With `isUserHold`, the owner may release it. */
export function holdJob(state: State, job: Job, isAdmin: boolean, isUserHold = false): void {
  if (job.isHeld && !isAdmin) return;
  const reason = isAdmin && !isUserHold ? HELD_BY_ADMIN : HELD_BY_USER;
  if (job.isPending) clearPastBeginTime(state, job);
  setHold(state, job, job.isHeld ? replaceReasonCode(job.reason, reason) : reason);
  resetAge(state, job);
}

/** An administrator's release of a job that is not held clears its nice value and any priority that a command has set. */
export function releaseJob(state: State, job: Job, isAdmin: boolean): SlurmError | undefined {
  if (job.isHeld) {
    const { code } = job.reason;
    if (!isAdmin && code !== 'JobHeldUser' && code !== 'ReservationDeleted') return { code: 'access-denied' };
    clearHold(state, job);
  } else if (isAdmin) {
    clearNice(state, job);
    recomputePriority(state, job);
  }
  return undefined;
}

/** An owner may lower a priority, and gets the error that it will not be kept. Under priority/basic it is kept. */
export function setPriority(state: State, job: Job, priority: number, isAdmin: boolean): SlurmError | undefined {
  if (priority === 0) {
    holdJob(state, job, isAdmin);
    return undefined;
  }
  const currentPriority = getPriority(state, job, job.partitionRequests[0]);
  if (priority === currentPriority) return undefined;
  if (job.isHeld) return { code: 'job-held' };
  if (!isAdmin && priority > currentPriority) return { code: 'access-denied' };
  clearNice(state, job);
  if (isAdmin || !state.cluster.weights.isMultifactor) state.modifyJob(job).fixedPriority = priority;
  if (isAdmin) state.modifyJob(job).isPrioritySetByAdmin = true;
  return isAdmin ? undefined : { code: 'priority-not-kept' };
}

/** `nice` is ignored once an administrator has set the priority. */
export function setNice(state: State, job: Job, nice: number, isAdmin: boolean): SlurmError | undefined {
  if (job.isPrioritySetByAdmin && !job.isHeld) return undefined;
  if (nice < 0 && !isAdmin) return { code: 'access-denied' };
  if (job.fixedPriority !== undefined)
    state.modifyJob(job).fixedPriority = Math.max(2, job.fixedPriority + (job.request.nice ?? 0) - nice);
  state.setRequest(job, { ...job.request, nice });
  return undefined;
}

function clearNice(state: State, job: Job): void {
  state.setRequest(job, { ...job.request, nice: undefined });
}

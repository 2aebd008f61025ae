// Job references, and the running jobs that hold a resource.

import { compareListOrder, findInactiveState, getJobRef, type Job, type RunningJob } from '../engine/query.ts';
import type { JobRef } from '../model/request.ts';
import type { Instant } from '../model/units.ts';
import { NEVER } from '../model/units.ts';
import type { ResourceHolder } from './blocker.ts';

export function getJobKey({ id, task }: JobRef): string {
  return `${id}_${task}`;
}

export function getEndTime({ endTime }: Job): Instant | undefined {
  return endTime < NEVER ? endTime : undefined;
}

/** The jobs whose `getAmount` is positive, in ascending order of end time. */
export function listHolders(jobs: readonly RunningJob[], getAmount: (job: RunningJob) => number): ResourceHolder[] {
  return jobs
    .filter((job) => getAmount(job) > 0)
    .sort((a, b) => a.endTime - b.endTime || compareListOrder(a, b))
    .map((job) => ({
      job: getJobRef(job),
      user: job.submission.spec.user,
      amount: getAmount(job),
      endsAt: getEndTime(job),
      isInGrace: job.isInGraceTime,
      state: findInactiveState(job),
    }));
}

export function compareRefs(a: JobRef, b: JobRef): number {
  return a.id - b.id || (a.task ?? 0) - (b.task ?? 0);
}

export function listHolderRefs(holders: readonly ResourceHolder[]): JobRef[] {
  return holders.map(({ job }) => job).sort(compareRefs);
}

/** Undefined unless the job is an array, or a task of one. */
export function getFirstTask({ submission, taskIndices }: Job): number | undefined {
  return submission.spec.request.array?.tasks[taskIndices[0]];
}

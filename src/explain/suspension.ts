// Why a job that has started is suspended.
import { isSuspended, listSuspendingJobs, type ReadonlyState, type RunningJob } from '../engine/query.ts';
import type { ResourceHolder } from './blocker.ts';
import { listHolders } from './jobs.ts';

export interface SuspensionCause {
  /** The jobs of a higher PriorityTier that have its cores. Absent after `scontrol suspend`. */
  readonly holders?: readonly ResourceHolder[];
}

export function findSuspensionCause(state: ReadonlyState, job: RunningJob): SuspensionCause | undefined {
  if (!isSuspended(job)) return undefined;
  if (job.run.allocationToResume !== undefined) return {};
  return { holders: listHolders(listSuspendingJobs(state, job), () => 1) };
}

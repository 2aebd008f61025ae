// The components of a heterogeneous job depend on its leader, which runs the script (recording: het-job-ends).
import { getComponentId } from '../../model/het-job.ts';
import { getHetJobId, isComponent, listComponentIds, listLiveComponents } from '../state/het-job.ts';
import { isRunning, type RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { endRunningJob } from './lifecycle.ts';

/** `job` alone, or all running components of its heterogeneous job. */
export function listRunningPeers(state: ReadonlyState, job: RunningJob): RunningJob[] {
  return isComponent(job) ? listLiveComponents(state, getHetJobId(job)).filter(isRunning) : [job];
}

/** A node's failure ends or requeues the component on it, and those before it. */
export function listJobsFailingWith(state: ReadonlyState, job: RunningJob): RunningJob[] {
  return listRunningPeers(state, job).filter(({ submission }) => submission.spec.id <= job.submission.spec.id);
}

/**
 * Fails the components whose script was killed with their leader, and forgets purged heterogeneous jobs. To be called
 * between passes.
 */
export function updateHetJobs(state: State): void {
  let hasPendingComponent = false;
  for (const hetJobId of state.hetJobs.keys()) {
    const components = listLiveComponents(state, hetJobId);
    const isLeaderRunning = state.submissions.get(getComponentId(hetJobId, 0))?.runningCount === 1;
    for (const job of components) if (isRunning(job) && !isLeaderRunning) endRunningJob(state, job, 'FAILED');
    if (components.some(({ isPending }) => isPending)) hasPendingComponent = true;
    if (!listComponentIds(state, hetJobId).some((id) => state.submissions.has(id))) state.hetJobs.delete(hetJobId);
  }
  state.setHasPendingHetJobs(hasPendingComponent);
}

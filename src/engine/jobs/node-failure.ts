// What happens to the jobs on a node that fails.
import type { NodeIndex } from '../../model/cluster.ts';
import { compareListOrder } from '../common/lists.ts';
import type { RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { cancelEpilogs } from './completion.ts';
import { listJobsFailingWith } from './het-jobs.ts';
import { endRunningJob } from './lifecycle.ts';
import { canRequeue, requeueRunningJob } from './requeue.ts';
import { shrinkJob } from './shrink.ts';

export function evictJobs(state: State, node: NodeIndex): void {
  cancelEpilogs(state, node);
  const jobs = state.runningJobs.jobs
    .filter(({ run }) => run.allocation.shares.some((share) => share.node === node))
    .flatMap((job) => listJobsFailingWith(state, job));
  // A job is requeued, and gets its priority, only when its other nodes have responded
  // (recording: ops-node-failure-order).
  const getRank = ({ run }: RunningJob): number => Number(run.allocation.shares.length > 1);
  for (const job of jobs.sort((a, b) => getRank(a) - getRank(b) || compareListOrder(a, b))) {
    const remainingShares = job.run.allocation.shares.filter((share) => share.node !== node);
    if (job.request.noKill && remainingShares.length > 0) shrinkJob(state, job, remainingShares);
    else if (canRequeue(state, job)) requeueRunningJob(state, job, true);
    else endRunningJob(state, job, 'NODE_FAIL');
  }
}

// What the next scheduler passes would do, found by running them on a fork.

import type { NodeAllocation } from '../../model/outcome.ts';
import { NodeSet } from '../common/node-set.ts';
import type { Plan } from '../scheduler/backfill/cycle.ts';
import type { Simulation } from '../simulation.ts';
import type { Job } from '../state/job.ts';
import { findLiveJob, listTaskRefs } from './jobs.ts';

/** The result of running the next scheduler passes immediately, on a fork. */
export interface DryRun {
  /** In order of creation. A job that starts has a plan for the current time. */
  readonly plans: readonly Plan[];
  readonly starts: readonly { readonly job: Job; readonly shares: readonly NodeAllocation[] }[];
  /** Whether the passes start a pending job, only examine it, or do not reach it. */
  getJobStatus(job: Job): 'starts' | 'examined' | 'unexamined';
}

export function simulateNextPasses(simulation: Simulation): DryRun {
  const { state, scheduler } = simulation.fork({ reasons: false, estimates: true });
  const forkedPendingJobs = state.listLiveJobs((job) => job.isPending);
  const previouslyRunning = new Set(state.runningJobs.jobs);
  const planned = scheduler.runImmediately();
  const started = state.runningJobs.jobs.filter((job) => !previouslyRunning.has(job));
  const startedSubmissions = new Set(started.map(({ submission }) => submission));
  const findOriginalJob = (job: Job): Job => findLiveJob(simulation.state, listTaskRefs(job)[0]) as Job;
  const starts = started.map((job) => ({ job: findOriginalJob(job), shares: job.run.allocation.shares }));
  const createNodeSet = (shares: readonly NodeAllocation[]): NodeSet =>
    NodeSet.of(
      state.cluster.hardware.nodeCount,
      shares.map(({ node }) => node),
    );
  const forkedByOriginal = new Map(
    simulation.state.listLiveJobs((job) => job.isPending).map((job, index) => [job, forkedPendingJobs[index]]),
  );
  return {
    plans: [
      ...starts.map(({ job, shares }) => ({ job, start: state.now, nodes: createNodeSet(shares) })),
      ...planned.map((plan) => ({ ...plan, job: findOriginalJob(plan.job) })),
    ],
    starts,
    getJobStatus(job) {
      const forkedJob = forkedByOriginal.get(job) as Job;
      if (
        forkedJob.run !== undefined ||
        (job.unsplitTaskIndices !== undefined && startedSubmissions.has(forkedJob.submission))
      )
        return 'starts';
      return forkedJob.estimate?.passNumber === scheduler.lastCyclePass ? 'examined' : 'unexamined';
    },
  };
}

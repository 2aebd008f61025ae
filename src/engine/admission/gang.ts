// PreemptMode=GANG. Node selection lets a job take the cores of jobs in a lower PriorityTier, and the gang scheduler
// then keeps those jobs from running (recording: suspend-for-higher-tier). Time-slicing is not modelled.

import type { NodeIndex } from '../../model/cluster.ts';
import { isGangEnabled } from '../../model/config.ts';
import { compareListOrder } from '../common/lists.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { resumeJob, suspendJob } from '../jobs/suspension.ts';
import type { CoreMasks } from '../placement/nodes/core-mask.ts';
import { isSuspended, type RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { evictJob, getPreemptMode } from './preemption.ts';

function getTier({ setup }: CompiledConfig, { run }: RunningJob): number {
  return setup.partitions[run.partitionRequest.partition].PriorityTier;
}

/** The cores that running jobs use, each with the PriorityTier of its job. */
class ActiveCores {
  readonly #usersByNode = new Map<NodeIndex, { tier: number; coreMask: bigint }[]>();

  add(tier: number, coreMasks: CoreMasks | undefined): void {
    for (const [node, coreMask] of coreMasks ?? []) this.#usersByNode.getOrInsert(node, []).push({ tier, coreMask });
  }

  isUsedAbove(tier: number, coreMasks: CoreMasks = new Map()): boolean {
    return coreMasks
      .entries()
      .some(([node, coreMask]) =>
        this.#usersByNode.get(node)?.some((user) => user.tier > tier && (user.coreMask & coreMask) !== 0n),
      );
  }
}

/** The active jobs of a higher tier that have cores of `job`. */
export function listSuspendingJobs({ cluster, runningJobs }: ReadonlyState, job: RunningJob): RunningJob[] {
  return runningJobs.jobs.filter((other) => {
    const activeCores = new ActiveCores();
    if (!isSuspended(other)) activeCores.add(getTier(cluster, other), other.run.allocation.coreMasks);
    return activeCores.isUsedAbove(getTier(cluster, job), job.run.allocation.coreMasks);
  });
}

/**
 * Suspends or preempts each job that coreMasks a core with an active job of a higher tier, and resumes the others. A job
 * stays active until its epilog has ended.
 */
export function updateGangState(state: State): void {
  const { cluster, runningJobs } = state;
  if (state.gangVersion === state.version || !isGangEnabled(cluster.config)) return;
  const activeCores = new ActiveCores();
  for (const { partition, activeCoreMasks } of state.completions)
    activeCores.add(cluster.setup.partitions[partition].PriorityTier, activeCoreMasks);
  const jobs = runningJobs.jobs
    .filter(({ run }) => run.allocationToResume === undefined)
    .sort((a, b) => getTier(cluster, b) - getTier(cluster, a) || compareListOrder(a, b));
  for (const job of jobs) {
    const tier = getTier(cluster, job);
    const { coreMasks } = job.run.allocation;
    if (!activeCores.isUsedAbove(tier, coreMasks)) {
      if (isSuspended(job) && !job.isHeld) resumeJob(state, job);
      if (!isSuspended(job)) activeCores.add(tier, coreMasks);
    } else if (['CANCEL', 'REQUEUE'].includes(getPreemptMode(cluster, job))) {
      state.markCompleting(job);
      evictJob(state, job);
    } else if (!isSuspended(job)) suspendJob(state, job);
  }
  state.gangVersion = state.version;
}

// Suspending and resuming a running job. Its script and its time limit stand still meanwhile.

import { getJobsPerCore } from '../../model/cluster.ts';
import type { Instant } from '../../model/units.ts';
import { NEVER } from '../../model/units.ts';
import type { NodeSet } from '../common/node-set.ts';
import { type Allocation, omitCores } from '../placement/nodes/allocation.ts';
import type { RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { getSuspendTime, moveExpectedEnd, scheduleEnd } from './lifecycle.ts';

/** The job keeps its cores, and backfill still expects it to end at its old time. */
export function suspendJob(state: State, job: RunningJob): void {
  const { run } = job;
  state.modifyJob(job).run = { ...run, suspensions: [...(run.suspensions ?? []), { from: state.now }] };
  scheduleEnd(state, job);
  state.markUpdated();
}

/** `scontrol suspend`. Only a command resumes such a job, so other jobs may have its cores. */
export function suspendIndefinitely(state: State, job: RunningJob): void {
  const { allocation, allocationToResume } = job.run;
  if (allocationToResume !== undefined) return;
  const isActive = getSuspendTime(job) === undefined;
  if (isActive) suspendJob(state, job);
  state.replaceAllocation(job, isActive ? omitCores(allocation) : allocation);
  state.modifyJob(job).run = { ...job.run, allocationToResume: allocation };
}

/** If its partition has one row, and another job in that row has one of the cores, Slurm counts none of them as used. */
function canRecordCores({ cluster, nodeUsage }: State, { partition, coreMasks }: Allocation): boolean {
  if (getJobsPerCore(cluster.setup.partitions[partition]) > 1 || cluster.config.PreemptType === 'preempt/qos')
    return true;
  return [...(coreMasks ?? [])].every(
    ([node, mask]) => (mask & (nodeUsage.coreRows?.getMask(node, partition) ?? 0n)) === 0n,
  );
}

/** The job returns to its own cores, even if another job has them now. */
export function resumeJob(state: State, job: RunningJob): void {
  const { now } = state;
  const from = getSuspendTime(job) as Instant;
  const { suspensions = [], allocationToResume } = job.run;
  if (allocationToResume !== undefined && canRecordCores(state, allocationToResume))
    state.replaceAllocation(job, allocationToResume);
  state.modifyJob(job).run = {
    ...job.run,
    suspensions: suspensions.with(-1, { from, until: now }),
    allocationToResume: undefined,
  };
  moveExpectedEnd(state, job, job.isInGraceTime ? job.expectedEnd : Math.min(NEVER, job.expectedEnd + now - from));
}

/** The idle nodes, and those on which `scontrol suspend` has suspended every job. */
export function getNodesWithoutActiveJobs({ nodeUsage, runningJobs }: ReadonlyState): NodeSet {
  const nodes = nodeUsage.getNodesWithoutTasks();
  if (nodes === nodeUsage.idleNodes) return nodes;
  for (const { run } of runningJobs.jobs)
    if (run.allocationToResume === undefined) for (const { node } of run.allocation.shares) nodes.delete(node);
  return nodes;
}

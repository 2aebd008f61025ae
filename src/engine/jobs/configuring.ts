// CONFIGURING: a job has been allocated nodes that are not up. It starts again when they all are.
import type { Allocation } from '../placement/nodes/allocation.ts';
import type { RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';

export function areNodesUp({ power }: ReadonlyState, { shares }: Allocation): boolean {
  return power === undefined || shares.every(({ node }) => power.states[node] === undefined);
}

/** To be called when `job` has been allocated its nodes. */
export function requestNodePower({ power, cluster, now }: State, { run }: RunningJob): void {
  if (power === undefined) return;
  const { PowerDownOnIdle } = cluster.setup.partitions[run.partitionRequest.partition];
  for (const { node } of run.allocation.shares) {
    if (power.states[node] === 'POWERED_DOWN') power.resumeQueue.add(node);
    if (PowerDownOnIdle) power.flaggedNodes.add(node);
  }
  if (run.isConfiguring) power.scheduleScan(now);
}

// A trial placement that starts nothing still writes to Slurm's job record, and later decisions read those fields.

import type { NodeSet } from '../common/node-set.ts';
import type { PartitionRequest, TrialSize } from '../config/partition-request.ts';
import { isComponent } from '../state/het-job.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import type { QueueEntry } from './queue-entry.ts';

/**
 * Limits and the JobSize factor use the size of the last trial (recording: backfill-busy-nodes-adds-tasks). It is
 * recorded only if one of them applies, or for the billing of a component.
 */
export function recordTrialSize(
  state: State,
  job: Job,
  request: PartitionRequest,
  cpuCount: number,
  nodeCount: number,
): void {
  if (!(request.readsTrials || isComponent(job)) || cpuCount === 0) return;
  const { selection } = request;
  const isUnchanged =
    job.trialCpuCount === 0
      ? cpuCount === selection.cpus && nodeCount === selection.minNodes && job.partitionRequests.length === 1
      : cpuCount === job.trialCpuCount && nodeCount === job.trialNodeCount;
  if (isUnchanged) return;
  const fields = state.modifyJob(job);
  fields.trialCpuCount = cpuCount;
  fields.trialNodeCount = nodeCount;
}

export function recordTrial(state: State, job: Job, request: PartitionRequest, { cpus, nodeCount }: TrialSize): void {
  state.setSelectedNodeCount(job, nodeCount);
  recordTrialSize(state, job, request, cpus, nodeCount);
}

/**
 * Slurm discards the nodes of a trial when it tests the limits. Backfill can leave a job without that test, as when its
 * start is beyond bf_window. The next test of a limit on distinct nodes then assumes that the job is on those nodes
 * (recording: limit-node-count-beyond-window). `nodes` is undefined after a test.
 */
export function recordStaleTrialNodes(
  state: State,
  { job, partitionRequest }: QueueEntry,
  nodes: NodeSet | undefined,
): void {
  if (partitionRequest.limits.distinctNodeCheck === undefined) return;
  const isUnchanged = nodes === undefined ? job.staleTrialNodes === undefined : job.staleTrialNodes?.equals(nodes);
  if (!isUnchanged) state.modifySchedulingFields(job).staleTrialNodes = nodes?.clone();
}

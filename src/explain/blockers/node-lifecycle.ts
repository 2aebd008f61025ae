// Blockers on nodes that are COMPLETING, powering down or booting.

import {
  computePowerDownEnd,
  findCompleteWait,
  findCompletionsOnNodes,
  listBootingNodes,
  type QueryContext,
  type RunningJob,
} from '../../engine/query.ts';
import type { NodeIndex } from '../../model/cluster.ts';
import type { Blocker } from '../blocker.ts';

export function createTransitionBlocker(
  { state }: QueryContext,
  cause: 'completing' | 'powering-down',
  nodes: readonly NodeIndex[],
): Blocker {
  const wait = cause === 'completing' ? findCompletionsOnNodes(state, nodes) : undefined;
  return { cause, lasting: false, nodes, heldBy: wait?.jobs, until: wait?.until ?? computePowerDownEnd(state, nodes) };
}

export function findCompleteWaitBlockers(context: QueryContext, partition: number): Blocker[] {
  const wait = findCompleteWait(context.state, partition);
  if (wait === undefined) return [];
  const { jobs: heldBy, nodes, until } = wait;
  const values = { setting: 'config.CompleteWait', partition: context.getPartitionName(partition) };
  return [{ cause: 'completing', lasting: false, ...values, heldBy, nodes, until }];
}

/** Empty unless `job` is CONFIGURING. */
export function findBootBlockers(context: QueryContext, job: RunningJob): Blocker[] {
  if (!job.run.isConfiguring) return [];
  const partition = context.getPartitionName(job.run.partitionRequest.partition);
  return [{ cause: 'booting', lasting: false, partition, nodes: listBootingNodes(context.state, job) }];
}

// --exclusive=user in backfill. A node that the job may not share is unusable until its last job is expected to end.

import type { Instant } from '../../../model/units.ts';
import type { NodeSet } from '../../common/node-set.ts';
import type { PartitionRequest } from '../../config/partition-request.ts';
import { hasUserConflict } from '../../placement/resources/user-conflict.ts';
import type { State } from '../../state/state.ts';

export interface ExclusiveUserConflict {
  /** When the first such node becomes free, or the last one that the job cannot do without. */
  readonly endTime: Instant;
  readonly isBlocking: boolean;
}

/** Removes from `nodes` those that the job may not share at `time`, starting with the one that becomes free last. */
export function removeOtherUsersNodes(
  { cluster, nodeUsage, runningJobs }: State,
  { selection, limits }: PartitionRequest,
  nodes: NodeSet,
  time: Instant,
): ExclusiveUserConflict | undefined {
  if (!nodeUsage.dependsOnUsers(selection)) return undefined;
  if (!cluster.behaviours.plansPastOtherUsers) {
    for (const node of nodes.toArray())
      if (hasUserConflict(limits.user, selection, nodeUsage, node)) nodes.delete(node);
    return undefined;
  }
  const { jobs } = runningJobs;
  let spareCount = nodes.count() - selection.minNodes;
  let conflict: ExclusiveUserConflict | undefined;
  for (let index = jobs.length - 1; index >= 0 && jobs[index].expectedEnd > time; index--) {
    for (const { node } of jobs[index].run.allocation.shares) {
      if (!nodes.has(node) || !hasUserConflict(limits.user, selection, nodeUsage, node)) continue;
      const isBlocking = spareCount-- <= 0 || selection.requiredNodes?.has(node) === true;
      conflict = { endTime: jobs[index].expectedEnd, isBlocking };
      if (isBlocking) return conflict;
      nodes.delete(node);
    }
  }
  return conflict;
}

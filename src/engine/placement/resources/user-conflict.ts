import type { NodeIndex } from '../../../model/cluster.ts';
import type { NodeUsage } from '../nodes/node-usage.ts';
import type { SelectionRequest } from '../request/selection-request.ts';

/** Whether `--exclusive=user` or ExclusiveUser, of this job or of one on `node`, keeps `user` off the node. */
export function hasUserConflict(user: number, request: SelectionRequest, usage: NodeUsage, node: NodeIndex): boolean {
  return (request.isUserExclusive || usage.isUserExclusive(node)) && !usage.runsOnlyJobsOf(node, user);
}

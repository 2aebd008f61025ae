// What keeps the components of a heterogeneous job from starting together, although each could start alone.
import type { NodeSet } from '../common/node-set.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import { createEstimatedRequest } from '../limits/limit-requests.ts';
import { getRequestedAmount, getUsedAmount, listChargedJobs } from '../limits/measures.ts';
import type { NodeUsage } from '../placement/nodes/node-usage.ts';
import type { Job, RunningJob } from '../state/job.ts';
import { listPartitionRequests } from './jobs.ts';
import { getPlacementQuery, type PlacementQuery } from './placement.ts';
import type { QueryContext } from './query-context.ts';

export interface TotalViolation {
  readonly check: LimitCheck;
  readonly used: number;
  /** The sum over the components that the limit applies to. */
  readonly requested: number;
  readonly chargedJobs: readonly RunningJob[];
}

function isAdditive({ limit }: LimitCheck): boolean {
  return limit.measure === 'running-jobs' || limit.measure === 'held';
}

/** The limits that several of `components` exceed together, each in its first partition. */
export function listTotalViolations(context: QueryContext, components: readonly Job[]): TotalViolation[] {
  const { state } = context;
  const amounts = components.flatMap((job) => {
    const [partitionRequest] = listPartitionRequests(job);
    const { limits, selection } = partitionRequest;
    const nodeCount = getPlacementQuery(context, job, partitionRequest).idlePlacements[0]?.nodes.count();
    const request = createEstimatedRequest(state, job, partitionRequest, {
      nodeCount: nodeCount ?? selection.minNodes,
    });
    return [...limits.preSelectChecks, ...limits.postSelectChecks]
      .filter(isAdditive)
      .map((check) => ({ check, amount: getRequestedAmount(state, check, request) }))
      .filter(({ amount }) => amount > 0);
  });
  const groups = Map.groupBy(amounts, ({ check }) => `${check.counterId} ${check.limit.setting} ${check.tres}`);
  return [...groups.values()].flatMap((group) => {
    const [{ check }] = group;
    const used = getUsedAmount(state, check);
    const requested = group.reduce((sum, { amount }) => sum + amount, 0);
    if (group.length < 2 || used + requested <= check.max) return [];
    return { check, used, requested, chargedJobs: listChargedJobs(state, check.counterId) };
  });
}

/** The nodes of the first placement of `job`, in any of its partitions, that avoids `takenNodes`. */
function findNodes(
  context: QueryContext,
  job: Job,
  usage: NodeUsage,
  takenNodes: readonly NodeSet[],
): NodeSet | undefined {
  const getNodes = (query: PlacementQuery): NodeSet =>
    takenNodes.reduce(
      (nodes, taken) => nodes.deleteAll(taken),
      (usage === context.emptyNodeUsage ? query.upNodes : query.usableNodes).clone(),
    );
  return listPartitionRequests(job)
    .values()
    .map((partitionRequest) => getPlacementQuery(context, job, partitionRequest))
    .map((query) => query.findPlacement(getNodes(query), usage)?.nodes)
    .find((nodes) => nodes !== undefined);
}

/** Whether each component fits alone with `usage`, but not after the earlier ones have taken their nodes. */
export function lacksSeparateNodes(context: QueryContext, components: readonly Job[], usage: NodeUsage): boolean {
  if (!components.every((job) => findNodes(context, job, usage, []))) return false;
  const takenNodes: NodeSet[] = [];
  return components.some((job) => {
    const nodes = findNodes(context, job, usage, takenNodes);
    if (nodes !== undefined) takenNodes.push(nodes);
    return nodes === undefined;
  });
}

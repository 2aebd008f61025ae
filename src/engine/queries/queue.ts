// The entries that precede a job in the queue, and the backfill plans that keep it from its nodes.

import { findPartitionPoint } from '../../util/search.ts';
import type { QueueEntry } from '../admission/queue-entry.ts';
import type { NodeSet } from '../common/node-set.ts';
import type { Plan } from '../scheduler/backfill/cycle.ts';
import { compareEntries } from '../scheduler/queue-order.ts';
import type { Job } from '../state/job.ts';
import { computeShortestDurationSec } from './jobs.ts';
import { type LimitViolation, listLimitViolations } from './limit-violations.ts';
import { getNodeStatus } from './node-status.ts';
import { getPlacementQuery, type PlacementQuery } from './placement.ts';
import type { QueryContext } from './query-context.ts';

/** The queue entries that share nodes with a partition, one for each job. */
interface PartitionQueue {
  /** In queue order. */
  readonly competing: readonly QueueEntry[];
  /** The entries that a limit blocks, which therefore do not compete. */
  readonly limited: readonly QueueEntry[];
}

export function findFirstViolation(
  context: QueryContext,
  { job, partitionRequest }: QueueEntry,
): LimitViolation | undefined {
  return listLimitViolations(getPlacementQuery(context, job, partitionRequest), job, partitionRequest).at(0);
}

export function getPartitionQueue(context: QueryContext, partition: number): PartitionQueue {
  const { state } = context;
  const { partitionNodes } = state.cluster.hardware;
  const byLimit = context.memoize(context, 'queue entries', () => {
    const entries = state
      .listPendingJobs()
      .flatMap((job) => context.getEntries(job))
      .filter(({ partitionRequest }) => partitionRequest.accessDenial === undefined);
    const groups = Map.groupBy(
      entries,
      (entry) => !state.cluster.params.assoc_limit_stop && findFirstViolation(context, entry) !== undefined,
    );
    groups.get(false)?.sort((a, b) => compareEntries(state, a, b));
    return groups;
  });
  return context.memoize(byLimit, `${partition}`, () => {
    const seen = new Set<Job>();
    const [competing, limited] = [false, true].map((isLimited) =>
      (byLimit.get(isLimited) ?? []).filter(
        ({ job, partitionRequest }) =>
          partitionNodes[partitionRequest.partition].overlaps(partitionNodes[partition]) &&
          !seen.has(job) &&
          seen.add(job),
      ),
    );
    return { competing, limited };
  });
}

/** The number of `competing` entries of its partition that come before `ownEntry`. */
export function countPrecedingEntries(context: QueryContext, ownEntry: QueueEntry): number {
  const { competing } = getPartitionQueue(context, ownEntry.partitionRequest.partition);
  return findPartitionPoint(
    competing.length,
    (index) => competing[index].job === ownEntry.job || compareEntries(context.state, competing[index], ownEntry) >= 0,
  );
}

/** The plans that overlap the job's run time, on nodes that have free capacity for it now. */
function listConflictingPlans(query: PlacementQuery, ownEntry: QueueEntry, durationSec: number): Plan[] {
  const { state, dryRun } = query.context;
  const fittingNodes = getNodeStatus(query).fittingNodes.clone().intersectWith(query.usableNodes);
  const isAhead = (job: Job): boolean =>
    query.context.getEntries(job).some((entry) => compareEntries(state, entry, ownEntry) < 0);
  const end = state.now + durationSec + state.cluster.params.bf_resolution;
  return dryRun.plans
    .filter(
      ({ job, start, nodes }) =>
        job !== ownEntry.job && start <= end && nodes.overlaps(fittingNodes) && (start <= state.now || isAhead(job)),
    )
    .map((plan) => ({ ...plan, nodes: plan.nodes.clone().intersectWith(fittingNodes) }))
    .sort((a, b) => a.start - b.start);
}

export interface PlanConflict {
  /** The first plan after which too few nodes remain, with only those of its nodes that the job could use now. */
  readonly plan: Plan;
  /** The jobs of the conflicting plans up to that one. */
  readonly jobs: readonly Job[];
  /** The run time that backfill assumes for the queried job. */
  readonly durationSec: number;
}

/** Applies the conflicting plans in order of start time. */
export function findPlanConflict(query: PlacementQuery, ownEntry: QueueEntry): PlanConflict | undefined {
  const { context } = query;
  const { cluster, now } = context.state;
  const durationSec = computeShortestDurationSec(cluster, ownEntry.job, ownEntry.partitionRequest);
  const plans = listConflictingPlans(query, ownEntry, durationSec).filter(
    ({ job }) => context.getEntries(job).length > 0,
  );
  const getRemainingNodes = (count: number): NodeSet =>
    plans.slice(0, count).reduce((remaining, { nodes }) => remaining.deleteAll(nodes), query.usableNodes.clone());
  const decisiveIndex = findPartitionPoint(plans.length, (index) => !query.fitsNow(getRemainingNodes(index + 1)));
  const plan = plans.at(decisiveIndex) ?? plans.findLast(({ start }) => start <= now);
  return plan && { plan, jobs: [...new Set(plans.slice(0, decisiveIndex + 1).map(({ job }) => job))], durationSec };
}

// bf_hetjob_prio: against other jobs, all components of a heterogeneous job have one position in the queue.
import type { SchedulerParameters } from '../../model/config.ts';
import type { QueueEntry } from '../admission/queue-entry.ts';
import { getPriorityAtTick } from '../priority/priority.ts';
import { getHetJobId, isComponent, listLiveComponents, type QueueRank } from '../state/het-job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';

type Method = NonNullable<SchedulerParameters['bf_hetjob_prio']>;

const AGGREGATES: Record<Method, (values: number[]) => number> = {
  min: (values) => Math.min(...values),
  avg: (values) => Math.floor(values.reduce((sum, value) => sum + value) / values.length),
  max: (values) => Math.max(...values),
};

function getMethod({ cluster: { params } }: ReadonlyState): Method | undefined {
  return params.bf_hetjob_prio ?? (params.bf_hetjob_immediate ? 'min' : undefined);
}

export function hasHetRanks(state: ReadonlyState): boolean {
  return state.hasPendingHetJobs && getMethod(state) !== undefined;
}

/** Each backfill cycle computes the ranks, and the main scheduler uses those of the last cycle. */
export function updateHetRanks(state: State): void {
  const aggregate = AGGREGATES[getMethod(state) as Method];
  for (const hetJobId of state.hetJobs.keys()) {
    const jobs = listLiveComponents(state, hetJobId);
    if (!jobs[0]?.isPending) continue;
    const priorities = jobs.flatMap((job) =>
      job.partitionRequests.map((request) => getPriorityAtTick(state, job, request)),
    );
    const rank = {
      hasReservation: jobs.some(({ request }) => request.reservation !== undefined),
      tier: aggregate(jobs.flatMap(({ partitionRequests }) => partitionRequests.map(({ tier }) => tier))),
      priority: jobs.some(({ isHeld }) => isHeld) ? 0 : aggregate(priorities),
    };
    state.setHetJobRank(hetJobId, rank);
  }
}

/** The rank by which `entry` is compared with `other`. */
export function getRank(state: ReadonlyState, entry: QueueEntry, other: QueueEntry): QueueRank {
  const { job, reservation, partitionRequest } = entry;
  const usesHetRank = isComponent(job) && getHetJobId(job) !== getHetJobId(other.job);
  return (
    (usesHetRank ? state.hetJobs.get(getHetJobId(job))?.rank : undefined) ?? {
      hasReservation: reservation !== undefined,
      tier: partitionRequest.tier,
      priority: entry.getPriority(state),
    }
  );
}

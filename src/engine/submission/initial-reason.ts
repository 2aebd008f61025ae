// A new job shows `Priority` from the start if another pending job is ahead of it on nodes that both can use.

import { isPartitionReason } from '../config/partition-rules.ts';
import { isDependencyMet } from '../jobs/dependencies.ts';
import { isEligibleApartFromDependency } from '../jobs/eligibility.ts';
import { getPriority } from '../priority/priority.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';

/** Whether `other` has at least the PriorityTier and the priority of `job`, and shares its reservation and some nodes. */
export function createAheadTest(state: State, job: Job): (other: Job) => boolean {
  const { partitionNodes } = state.cluster.hardware;
  const lowestTier = job.partitionRequests[job.partitionRequests.length - 1].tier;
  const getHighestPriority = (candidate: Job): number =>
    Math.max(...candidate.partitionRequests.map((request) => getPriority(state, candidate, request)));
  const priority = getHighestPriority(job);
  return (other) =>
    other.request.reservation === job.request.reservation &&
    (other.partitionRequests[0].tier - lowestTier || getHighestPriority(other) - priority) >= 0 &&
    other.partitionRequests.some(({ partition }) =>
      job.partitionRequests.some((ownRequest) =>
        partitionNodes[partition].overlaps(partitionNodes[ownRequest.partition]),
      ),
    );
}

/** Whether the pending `job` waits for nothing but nodes, as far as its Reason shows. */
export function isCompetingForNodes(state: State, job: Job): boolean {
  const { reason, beginTime = state.now } = job;
  if (reason.isLimit || isPartitionReason(reason) || reason.code === 'ReqNodeNotAvail') return false;
  if (!job.isPending || beginTime + state.cluster.params.bf_min_age_reserve > state.now) return false;
  // It need not be in the queue (recording: submit-outranked-by-unqueued-job).
  return isEligibleApartFromDependency(state, job) && isDependencyMet(state, job);
}

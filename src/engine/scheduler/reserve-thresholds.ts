import type { QueueEntry } from '../admission/queue-entry.ts';
import { getPriority } from '../priority/priority.ts';
import type { State } from '../state/state.ts';

/** Whether nodes may be kept idle for the job: bf_min_age_reserve, and bf_min_prio_reserve or MinPrioThreshold. */
export function canReserveNodes(state: State, { job, partitionRequest }: QueueEntry): boolean {
  const { bf_min_age_reserve } = state.cluster.params;
  const { minPriorityToReserve } = partitionRequest.limits;
  return (
    state.clock.hasReached((job.beginTime ?? state.now) + bf_min_age_reserve) &&
    (minPriorityToReserve === 0 || getPriority(state, job, partitionRequest) >= minPriorityToReserve)
  );
}

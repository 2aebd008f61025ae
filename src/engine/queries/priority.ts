// The terms of a priority, and the cause of the order of two queue entries.

import type { QueueEntry } from '../admission/queue-entry.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { computeAgeTerm, computeFairShareTerm, computeSizeTerm, getPriority } from '../priority/priority.ts';
import { compareSubmitOrder } from '../scheduler/queue-order.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';

export type PriorityFactor = 'age' | 'fair-share' | 'size' | 'partition' | 'qos' | 'association' | 'tres' | 'nice';

export interface PrecedenceCause {
  readonly by: PriorityFactor | 'reservation' | 'tier' | 'preemption' | 'administrator' | 'unexplained' | 'seniority';
  /** The part of the difference in priority that is due to `by`. */
  readonly priorityGap: number;
  /** For `administrator` and `nice`: whether the changed priority is the queried job's, and not the preceding job's. */
  readonly isOwnChanged?: boolean;
}

/** The weighted factors that `getPriority` adds up. */
export function computePriorityTerms(
  state: ReadonlyState,
  job: Job,
  request: PartitionRequest,
): Readonly<Record<PriorityFactor, number>> {
  const { partition, qos, association, tresSum } = request.priorityTerms;
  return {
    age: computeAgeTerm(state, job),
    'fair-share': computeFairShareTerm(state, request),
    size: computeSizeTerm(state, job, request),
    partition,
    qos,
    association,
    tres: tresSum,
    nice: -(job.request.nice ?? 0),
  };
}

/** The priority in the record of a pending job: that of the queue entry that the scheduler evaluates last. */
export function getRecordedPriority(state: ReadonlyState, job: Job): number {
  const { partitionRequests } = job;
  const { tier } = partitionRequests[partitionRequests.length - 1];
  return Math.min(
    ...partitionRequests.filter((request) => request.tier === tier).map((request) => getPriority(state, job, request)),
  );
}

/** Why `preceding` comes before `own` in the queue. */
export function findPrecedenceCause(state: ReadonlyState, preceding: QueueEntry, own: QueueEntry): PrecedenceCause {
  const priorityGap = preceding.getPriority(state) - own.getPriority(state);
  if (preceding.reservation !== undefined && own.reservation === undefined)
    return { by: 'reservation', priorityGap: 0 };
  if (preceding.partitionRequest.tier > own.partitionRequest.tier) return { by: 'tier', priorityGap: 0 };
  if (priorityGap <= 0) return { by: priorityGap < 0 ? 'preemption' : 'seniority', priorityGap: 0 };
  const [precedingTerms, ownTerms] = [preceding, own].map(({ job, partitionRequest }) =>
    computePriorityTerms(state, job, partitionRequest),
  );
  const getFactorGap = (factor: PriorityFactor): number => precedingTerms[factor] - ownTerms[factor];
  if (preceding.job.isPrioritySetByAdmin || own.job.isPrioritySetByAdmin)
    return { by: 'administrator', priorityGap, isOwnChanged: !preceding.job.isPrioritySetByAdmin };
  const isOwnChanged = (own.job.request.nice ?? 0) > 0;
  if (!state.cluster.weights.isMultifactor) {
    if (getFactorGap('nice') > 0) return { by: 'nice', priorityGap, isOwnChanged };
    return { by: compareSubmitOrder(preceding, own) < 0 ? 'seniority' : 'unexplained', priorityGap };
  }
  const [by] = (Object.keys(ownTerms) as PriorityFactor[]).sort((a, b) => getFactorGap(b) - getFactorGap(a));
  // A snapshot keeps in `fixedPriority` a priority that the factors do not reproduce.
  const isFromFactors = (preceding.job.fixedPriority ?? own.job.fixedPriority) === undefined;
  if (!isFromFactors || getFactorGap(by) <= 0) return { by: 'unexplained', priorityGap };
  return { by, priorityGap: Math.max(1, Math.round(getFactorGap(by))), isOwnChanged };
}

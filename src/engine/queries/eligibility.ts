// Why a pending job is not in the queue, apart from its dependency.

import { INVALID_QOS, type StoredReason } from '../common/reasons.ts';
import { ELIGIBILITY_RULES } from '../jobs/eligibility.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';

export interface EligibilityObstacle {
  readonly kind: 'hold' | 'qos-revoked' | (typeof ELIGIBILITY_RULES)[number]['kind'];
  readonly reason: StoredReason;
}

/** Every obstacle, in the order in which Slurm tests them. The scheduler stops at the first. */
export function listEligibilityObstacles(state: ReadonlyState, job: Job): EligibilityObstacle[] {
  const obstacles: EligibilityObstacle[] = job.isHeld ? [{ kind: 'hold', reason: job.reason }] : [];
  if (!job.partitionRequests[0].limits.isQosPermitted || job.reason === INVALID_QOS)
    obstacles.push({ kind: 'qos-revoked', reason: INVALID_QOS });
  return [...obstacles, ...ELIGIBILITY_RULES.filter(({ isViolated }) => isViolated(state, job))];
}

import type { NodeSet } from '../common/node-set.ts';
import { NONE, type StoredReason } from '../common/reasons.ts';
import {
  computeChargedMinutes,
  computeTestedTres,
  createEstimatedRequest,
  type EstimatedPlacement,
  findLimitReason,
  findPreSelectReason,
} from '../limits/limit-requests.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import type { State } from '../state/state.ts';
import type { QueueEntry } from './queue-entry.ts';

/** Tests the limits of QOSs and associations. Each method returns the Reason of the first violation, or NONE. */
export class LimitChecker {
  protected readonly state: State;

  constructor(state: State) {
    this.state = state;
  }

  /** The limits on job counts and wall time, which Slurm tests before it selects nodes. */
  checkBeforeSelection({ job, partitionRequest }: QueueEntry): StoredReason {
    return findPreSelectReason(this.state, job, partitionRequest);
  }

  /** The limits on TRES, for a job that has no allocation. */
  checkEstimate(
    { job, partitionRequest }: QueueEntry,
    placement: EstimatedPlacement,
    timeLimitMin: number | undefined,
  ): StoredReason {
    const { state } = this;
    const checks = partitionRequest.limits.postSelectChecks;
    if (checks.length === 0) return NONE;
    return findLimitReason(
      state,
      checks,
      createEstimatedRequest(state, job, partitionRequest, placement, timeLimitMin),
    );
  }

  /** The limits on TRES, for an allocation on `nodes`. */
  checkAllocation(
    { partitionRequest }: QueueEntry,
    allocation: Allocation,
    nodes: NodeSet,
    timeLimitMin: number | undefined,
  ): StoredReason {
    const { state } = this;
    const checks = partitionRequest.limits.postSelectChecks;
    if (checks.length === 0) return NONE;
    const tres = computeTestedTres(state.cluster, partitionRequest, allocation);
    return findLimitReason(state, checks, {
      tres,
      timeMin: computeChargedMinutes(state, partitionRequest, timeLimitMin),
      nodes,
    });
  }
}

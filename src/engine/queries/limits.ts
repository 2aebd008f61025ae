// Limits at submission and on running jobs, and limits that override others.

import type { RejectionCauseOf } from '../../model/rejection.ts';
import { MINUTE } from '../../model/units.ts';
import { type ApplicableLimits, isMasking, type LimitCheck } from '../config/applicable-limits.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { createPreSelectRequest } from '../limits/limit-requests.ts';
import { isBudgetExhausted } from '../limits/measures.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { type LimitViolation, measureViolation } from './limit-violations.ts';

export interface SubmitCountViolation extends LimitViolation {
  /** The jobs that make up `used`. */
  readonly countedJobs: readonly Job[];
}

/** The limits on the number of submitted jobs that `job` violates. `job` is hypothetical, with a rejected job's spec. */
export function listSubmitCountViolations(
  state: ReadonlyState,
  job: Job,
  partitionRequest: PartitionRequest,
): SubmitCountViolation[] {
  const { submission, taskCount } = job;
  // The state also contains the jobs that were submitted after this one in the same second.
  const recordIndex = state.records.findLastIndex((record) => record?.spec === submission.spec);
  return partitionRequest.limits.submitChecks.flatMap((check) => {
    if (check.limit.measure !== 'submitted-jobs') return [];
    const countedJobs = state.listLiveJobs(
      (other) => other.submitCounterIds.includes(check.counterId) && other.submission.firstRecordIndex < recordIndex,
    );
    const used = countedJobs.reduce((sum, other) => sum + other.taskCount, 0);
    if (used + taskCount <= check.max) return [];
    const violation = measureViolation(
      state,
      partitionRequest,
      check,
      createPreSelectRequest(state, job, partitionRequest),
      true,
    );
    return { ...violation, used, requested: taskCount, countedJobs };
  });
}

/** The limit that rejected a submission, measured now. Undefined if an event in that second has changed the limits. */
export function findRejectedViolation(
  state: ReadonlyState,
  partitionRequest: PartitionRequest,
  { checkIndex, reason }: RejectionCauseOf<'accounting-limit'>,
): LimitViolation | undefined {
  const check = partitionRequest.limits.submitChecks[checkIndex];
  if (check?.reason.code !== reason) return undefined;
  const limitRequest = { tres: partitionRequest.submittedTres, timeMin: 0, nodes: undefined };
  return measureViolation(state, partitionRequest, check, limitRequest, true);
}

/** The first limit on minutes that a job with the amounts `tres` has exhausted after running for `elapsedSec`. */
export function findExhaustedBudget(
  state: ReadonlyState,
  { limits }: PartitionRequest,
  tres: readonly number[],
  elapsedSec: number,
): LimitCheck | undefined {
  return [...limits.preSelectChecks, ...limits.postSelectChecks].find(
    (check) =>
      isBudgetExhausted(state, check, tres) ||
      (check.limit.measure === 'minutes-of-job' && (tres[check.tres] * elapsedSec) / MINUTE >= check.max),
  );
}

/** The limits that Slurm tests, each once. */
export function listTestedLimits({ preSelectChecks, postSelectChecks, submitChecks }: ApplicableLimits): LimitCheck[] {
  return [...new Set([...preSelectChecks, ...postSelectChecks, ...submitChecks])];
}

/** The limits that Slurm does not test, each with the limit of a QOS that overrides it. */
export function listMaskedLimits(limits: ApplicableLimits): { check: LimitCheck; maskingCheck: LimitCheck }[] {
  const testedChecks = listTestedLimits(limits);
  return limits.maskedChecks.flatMap((check) => {
    const maskingCheck = testedChecks.find((earlier) => isMasking(earlier, check));
    return maskingCheck === undefined ? [] : { check, maskingCheck };
  });
}

// The limits at submission: they reject a job, or assign a time limit to one that has none.

import { isQos, type LimitCheck } from '../config/applicable-limits.ts';
import { filterByFirstQos } from '../config/name-resolution.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { getRequestedAmount, getUsedAmount, isViolated } from './measures.ts';

export interface SubmitLimitResult {
  /** The check that rejects the job, its partition, and the amounts that it compared with `check.max`. */
  readonly violation?: {
    readonly check: LimitCheck;
    readonly partitionRequest: PartitionRequest;
    readonly used: number;
    readonly requested: number;
  };
  readonly timeLimitMin: number | undefined;
}

/** The longest time limit that the check allows, or undefined if the check does not restrict the time limit. */
function computeAllowedMinutes(
  { limit, max, tres }: LimitCheck,
  partitionRequest: PartitionRequest,
): number | undefined {
  if (limit.measure === 'time-limit' || limit.measure === 'wall-used') return max;
  if (
    !limit.measure.startsWith('minutes') ||
    !partitionRequest.limits.denyOnLimit ||
    partitionRequest.submittedTres[tres] === 0
  )
    return undefined;
  return Math.floor(max / partitionRequest.submittedTres[tres]);
}

/**
 * Only limits on submitted jobs reject, unless a QOS has DenyOnLimit. Then the request by itself is tested against
 * every limit (recording: limit-deny-on-limit).
 *
 * With `isTimeSetByAdmin`, the only limits on time that apply are an association's wall limits
 * (recording: limit-retest-time-set-by-root). With `isUserUnknown`, MaxSubmitJobsPerUser counts no existing jobs
 * (recording: limit-retest-without-user).
 */
export function checkSubmitLimits(
  state: ReadonlyState,
  partitionRequests: readonly PartitionRequest[],
  requestedMin: number | undefined,
  newJobCount: number,
  { isTimeSetByAdmin = false, isUserUnknown = false } = {},
): SubmitLimitResult {
  let timeLimitMin = requestedMin;
  for (const partitionRequest of filterByFirstQos(partitionRequests)) {
    const { submitChecks, denyOnLimit } = partitionRequest.limits;
    for (const check of submitChecks) {
      const { measure } = check.limit;
      const allowedMin = computeAllowedMinutes(check, partitionRequest);
      if (isTimeSetByAdmin && allowedMin !== undefined && (isQos(check.owner) || measure.startsWith('minutes')))
        continue;
      let isExceeded = false;
      let used = 0;
      let requested = 0;
      if (allowedMin !== undefined) {
        const canLower = requestedMin === undefined && (denyOnLimit || isQos(check.owner));
        if (timeLimitMin === undefined || (canLower && timeLimitMin > allowedMin))
          timeLimitMin = allowedMin || undefined;
        isExceeded = denyOnLimit && (timeLimitMin ?? 1) > allowedMin;
        requested =
          (timeLimitMin ?? 1) * (measure.startsWith('minutes') ? partitionRequest.submittedTres[check.tres] : 1);
      } else if (measure === 'submitted-jobs') {
        const ignoresExistingJobs = isUserUnknown && check.limit.setting === 'MaxSubmitJobsPerUser';
        used = ignoresExistingJobs ? 0 : getUsedAmount(state, check);
        requested = newJobCount;
        isExceeded = used + requested > check.max;
      } else if (denyOnLimit && !measure.startsWith('minutes')) {
        const request = { tres: partitionRequest.submittedTres, timeMin: 0, nodes: undefined };
        requested = getRequestedAmount(state, check, request);
        isExceeded = measure === 'held' ? requested > check.max : isViolated(state, check, request);
      }
      if (isExceeded) return { violation: { check, partitionRequest, used, requested }, timeLimitMin };
    }
  }
  return { timeLimitMin };
}

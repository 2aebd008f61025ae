// A pending job's request is compiled or validated again, after the job or the configuration has changed.

import { hasSameItems } from '../common/lists.ts';
import { BAD_CONSTRAINTS, INVALID_QOS, replaceReasonCode } from '../common/reasons.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { getJobResolution, getPartitionRequests, listCounterIds } from '../config/name-resolution.ts';
import { getCompiledRequest, type PartitionRequest } from '../config/partition-request.ts';
import { recountSubmitted } from '../limits/charges.ts';
import { checkSubmitLimits } from '../limits/submit-limits.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { setHold } from './holds.ts';

/** The job's partition requests under `cluster`. Undefined if its resources cannot be compiled for these nodes. */
function compileRequests(cluster: CompiledConfig, job: Job): PartitionRequest[] | undefined {
  const { request, partitionRequests } = job;
  const compiled = getCompiledRequest(cluster, request.resources, partitionRequests[0].selection.minNodes);
  if ('rejection' in compiled) return undefined;
  return getPartitionRequests(cluster, compiled, request, getJobResolution(cluster, job));
}

function listSubmitCounterIds(job: Job, requests: readonly PartitionRequest[]): readonly number[] {
  const isCounted = job.reason !== INVALID_QOS || requests[0].limits.isQosPermitted;
  return isCounted ? listCounterIds(requests) : job.submitCounterIds;
}

/** Whether `refreshPartitionRequests` would change the job under `cluster`. */
export function needsRefresh(cluster: CompiledConfig, job: Job): boolean {
  const requests = compileRequests(cluster, job);
  return (
    requests === undefined ||
    !hasSameItems(requests, job.partitionRequests) ||
    !hasSameItems(listSubmitCounterIds(job, requests), job.submitCounterIds)
  );
}

export function refreshPartitionRequests(state: State, job: Job): void {
  const requests = compileRequests(state.cluster, job);
  if (requests === undefined) setHold(state, job, BAD_CONSTRAINTS);
  else replacePartitionRequests(state, job, requests);
}

export function replacePartitionRequests(state: State, job: Job, requests: readonly PartitionRequest[]): void {
  state.modifyJob(job).partitionRequests = requests;
  recountSubmitted(state, job, listSubmitCounterIds(job, requests));
}

/**
 * A job that has run in a partition with OverSubscribe=EXCLUSIVE is `--exclusive` from then on, in every partition
 * (recording: ops-requeue-stays-exclusive).
 */
export function makeExclusive(state: State, job: Job): void {
  const { resources } = job.request;
  if (resources.exclusive === undefined)
    state.setRequest(job, { ...job.request, resources: { ...resources, exclusive: 'node' } });
}

/** Whether the job is an array for which only some of its partitions allocate whole nodes. */
export function isPartlyExclusiveArray({ unsplitTaskIndices, partitionRequests }: Job): boolean {
  return (
    unsplitTaskIndices !== undefined &&
    partitionRequests.some(({ selection }) => selection.isExclusive !== partitionRequests[0].selection.isExclusive)
  );
}

/** Repeats the submit-time limit checks. A violation only sets the Reason. A time limit from a limit is assigned again. */
export function revalidateLimits(state: State, job: Job): void {
  if (!state.cluster.enforces.limits) return;
  const isTimeSetByAdmin = job.timeLimitSource === 'admin';
  const requestedMin = job.timeLimitSource === 'user' ? job.timeLimitMin : undefined;
  const { violation, timeLimitMin } = checkSubmitLimits(state, job.partitionRequests, requestedMin, 1, {
    isTimeSetByAdmin,
    isUserUnknown: true,
  });
  if (violation !== undefined) {
    state.setReason(job, replaceReasonCode(job.reason, violation.check.reason));
  } else if (!isTimeSetByAdmin || timeLimitMin !== undefined) {
    // An association's MaxWall replaces a time limit that an administrator has set
    // (recording: limit-retest-time-set-by-root).
    if (isTimeSetByAdmin) state.modifyJob(job).timeLimitSource = 'limit';
    if (timeLimitMin === job.timeLimitMin) return;
    state.modifyJob(job).timeLimitMin = timeLimitMin;
    state.markUpdated();
  }
}

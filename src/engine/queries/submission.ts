// What Slurm would make of a request, without submitting it.

import type { Request } from '../../model/request.ts';
import type { Rule } from '../../model/rule.ts';
import type { JobSpec } from '../../model/scenario.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { getPartitionRequests, resolveNames } from '../config/name-resolution.ts';
import { getCompiledRequest } from '../config/partition-request.ts';
import { findReservation } from '../resources/reservations.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { filterRequest } from '../submission/filter.ts';
import { previewSubmission } from '../submission/lua-filter.ts';
import { createJob } from '../submission/submit.ts';
import { checkSelectType, validateSubmission } from '../submission/validation.ts';

/** Undefined if Slurm cannot resolve the request. A request that only fails validation still gets a job. */
export function createHypotheticalJob(state: ReadonlyState, spec: JobSpec): Job | undefined {
  const { cluster } = state;
  const user = cluster.userIndex.get(spec.user);
  if (user === undefined || spec.request.sbatchErrors !== undefined) return undefined;
  const request = previewSubmission(state, spec.user, spec.request);
  if (!('resources' in request) || checkSelectType(cluster, request) !== undefined) return undefined;
  const compiledRequest = getCompiledRequest(cluster, request.resources);
  const resolution = resolveNames(cluster, user, request, findReservation(state, request.reservation)?.PartitionName);
  if ('rejection' in compiledRequest || !('partitions' in resolution)) return undefined;
  const { firstListedPartition } = resolution;
  const validated = validateSubmission(state, user, request);
  const fallback = {
    partitionRequests: getPartitionRequests(cluster, compiledRequest, request, resolution),
    firstListedPartition,
    timeLimitMin: request.timeLimitMin ?? cluster.setup.partitions[firstListedPartition].DefaultTime,
    timeLimitSource: 'user',
    timeMinMin: undefined,
    deadline: undefined,
  } as const;
  return createJob(state, spec, request, 'partitionRequests' in validated ? validated : fallback, state.nextJobId);
}

/** Whether slurmctld would reject the request before it tests the nodes. */
export function isRejected(state: ReadonlyState, user: string, request: Request): boolean {
  const userIndex = state.cluster.userIndex.get(user);
  if (userIndex === undefined) return true;
  const result = previewSubmission(state, user, request);
  return !('resources' in result && 'partitionRequests' in validateSubmission(state, userIndex, result));
}

/** The site rule that rejects `request`, if one does. */
export function findRejectingRule(cluster: CompiledConfig, userName: string, request: Request): Rule | undefined {
  const user = cluster.userIndex.get(userName);
  const result = user === undefined ? request : filterRequest(cluster, request, user);
  if ('resources' in result || result.cause.kind !== 'site-rule') return undefined;
  const { rule } = result.cause;
  return cluster.setup.rules.find(({ name }) => name === rule);
}

/** The name of the QOS that `request` resolves to. Undefined if a name in `request` is invalid. */
export function resolveQosName(cluster: CompiledConfig, user: number, request: Request): string | undefined {
  const resolution = resolveNames(cluster, user, request);
  return 'qos' in resolution ? resolution.qos.name : undefined;
}

// The checks that a submission must pass, in Slurm's order. They do not modify the state.

import { isSubmitHostAllowed } from '../../model/cluster.ts';
import type { ErrorCode } from '../../model/reason.ts';
import type { PartitionRule, Rejection } from '../../model/rejection.ts';
import type { MalformedOption, Request } from '../../model/request.ts';
import { type Instant, MINUTE, resolveTimeSpec } from '../../model/units.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { filterByFirstQos, getPartitionRequests, type Resolution, resolveNames } from '../config/name-resolution.ts';
import { getCompiledRequest, type PartitionRequest } from '../config/partition-request.ts';
import {
  getMinNodeCount,
  getPartitionError,
  hasQosFlag,
  isAccessError,
  isRootRejected,
  listViolatedLimits,
} from '../config/partition-rules.ts';
import { checkSubmitLimits, type SubmitLimitResult } from '../limits/submit-limits.ts';
import { checkTaskCount, type JobDetails } from '../placement/request/job-details.ts';
import { hasMemoryOption } from '../placement/request/memory-rules.ts';
import { findReservation } from '../resources/reservations.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { describeViolation, getAccessRule } from './partition-violations.ts';

export interface ValidatedRequest {
  readonly partitionRequests: readonly PartitionRequest[];
  readonly firstListedPartition: number;
  readonly timeLimitMin: number | undefined;
  readonly timeLimitSource: 'user' | 'limit';
  readonly timeMinMin: number | undefined;
  readonly deadline: Instant | undefined;
}

const SYNTAX_ERRORS: Record<MalformedOption, ErrorCode> = {
  array: 'invalid-array',
  constraint: 'invalid-feature',
  dependency: 'dependency',
  licenses: 'invalid-license',
  nodeList: 'invalid-node-name',
};

export function checkSyntax({ malformed, parseErrors }: Request, option: MalformedOption): Rejection | undefined {
  if (!malformed?.includes(option)) return undefined;
  const code = parseErrors?.[option]?.option === '--prefer' ? 'invalid-prefer' : SYNTAX_ERRORS[option];
  return { code, cause: { kind: 'parse-error', option } };
}

/** An update, unlike a submission, may exclude a node that the job requires (recording: ops-exclude-required-node). */
function checkNodeLists(
  { setup }: CompiledConfig,
  { requiredNodes, excludedNodes }: JobDetails,
): Rejection | undefined {
  if (!requiredNodes || !excludedNodes?.overlaps(requiredNodes)) return undefined;
  const nodeNames = requiredNodes
    .clone()
    .intersectWith(excludedNodes)
    .toArray()
    .map((node) => setup.nodes[node].name);
  return { code: 'invalid-node-name', cause: { kind: 'node-required-and-excluded', nodeNames } };
}

export function checkNice(cluster: CompiledConfig, { nice = 0 }: Request, user: number): Rejection | undefined {
  if (nice >= 0 || cluster.setup.users[user].uid === 0) return undefined;
  return { code: 'invalid-nice', cause: { kind: 'negative-nice', limit: 0, requested: nice } };
}

function checkArray({ config: { MaxArraySize }, params }: CompiledConfig, { array }: Request): Rejection | undefined {
  if (array === undefined) return undefined;
  const { maxIndex = array.tasks.at(-1) as number, maxStep = 0 } = array.ranges ?? {};
  if (maxIndex >= MaxArraySize)
    return {
      code: 'invalid-array',
      cause: { kind: 'array-index', setting: 'config.MaxArraySize', limit: MaxArraySize, requested: maxIndex },
    };
  if (maxStep >= MaxArraySize)
    return {
      code: 'invalid-array',
      cause: { kind: 'array-step', setting: 'config.MaxArraySize', limit: MaxArraySize, requested: maxStep },
    };
  const [limit, requested] = [params.max_array_tasks ?? MaxArraySize, array.tasks.length];
  if (requested <= limit) return undefined;
  return {
    code: 'invalid-array',
    cause: { kind: 'array-task-count', setting: 'config.SchedulerParameters.max_array_tasks', limit, requested },
  };
}

function checkJobCount({ cluster, unpurgedTaskCount }: ReadonlyState, requested: number): Rejection | undefined {
  const canReachLimit = cluster.behaviours.queueFillsToMaxJobCount;
  const limit = cluster.config.MaxJobCount;
  const capacity = canReachLimit ? limit : limit - 1;
  if (unpurgedTaskCount + requested <= capacity) return undefined;
  return {
    code: cluster.behaviours.fullQueueNamesMaxJobCount ? 'max-job-count' : 'queue-full',
    cause: {
      kind: 'max-job-count',
      setting: 'config.MaxJobCount',
      limit,
      used: unpurgedTaskCount,
      requested,
      capacity,
    },
  };
}

function rejectForRule(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  request: Request,
  code: ErrorCode,
  rule: PartitionRule,
  requested?: number,
): Rejection {
  const violation = describeViolation(cluster, partitionRequest, rule, request, request.timeLimitMin);
  return { code, cause: { kind: 'partition-rule', ...violation, requested: requested ?? violation.requested } };
}

/** The first limit or access list of the partition that the request violates. */
function checkPartition(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  request: Request,
): Rejection | undefined {
  const hasReservation = request.reservation !== undefined;
  const code = getPartitionError(cluster, partitionRequest, request.timeLimitMin, hasReservation);
  if (code === undefined) return undefined;
  const rule =
    listViolatedLimits(cluster, partitionRequest, request.timeLimitMin, hasReservation).at(0) ??
    getAccessRule(cluster, partitionRequest);
  return rejectForRule(cluster, partitionRequest, request, code, rule);
}

/** MinNodes is tested against the requested `minNodes`, although the job would be raised to MinNodes. */
function checkPartitionAsRequested(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  request: Request,
  minNodes: number,
): Rejection | undefined {
  const rejection = checkPartition(cluster, partitionRequest, request);
  const code = rejection?.code;
  if (isAccessError(code) || code === 'too-many-cpus' || code === 'nodes-not-in-partition') return rejection;
  if (
    cluster.setup.partitions[partitionRequest.partition].State === 'UP' &&
    minNodes < getMinNodeCount(cluster, partitionRequest)
  )
    return rejectForRule(cluster, partitionRequest, request, 'invalid-node-count', 'MinNodes', minNodes);
  // Slurm derives a maximum node count from the task count only later.
  const isMaxNodesImplied =
    partitionRequest.selection.details.maxNodes === 0 &&
    listViolatedLimits(cluster, partitionRequest, undefined, true)[0] === 'MaxNodes';
  return isMaxNodesImplied ? undefined : rejection;
}

/** If `amount` exceeds `setting` in every partition, returns the request for the partition with the highest limit. */
function findExceededPartition(
  cluster: CompiledConfig,
  partitionRequests: readonly PartitionRequest[],
  setting: 'MaxNodes' | 'MaxTime',
  amount: number,
): PartitionRequest | undefined {
  if (hasQosFlag(partitionRequests[0], setting === 'MaxNodes' ? 'PartitionMaxNodes' : 'PartitionTimeLimit'))
    return undefined;
  const getLimit = ({ partition }: PartitionRequest): number => cluster.setup.partitions[partition][setting];
  const largest = partitionRequests.reduce((best, partitionRequest) =>
    getLimit(partitionRequest) > getLimit(best) ? partitionRequest : best,
  );
  return amount > getLimit(largest) ? largest : undefined;
}

/**
 * Under EnforcePartLimits=ALL every partition must pass, and under ANY one. Under both, a partition that denies the
 * user access rejects the whole list (recording: submit-enforced-lists). Under NO, only denied access rejects, and only
 * if the job has one partition.
 */
export function checkPartitions(
  cluster: CompiledConfig,
  partitionRequests: readonly PartitionRequest[],
  request: Request,
  minNodes: number,
): Rejection | undefined {
  const enforcement = cluster.config.EnforcePartLimits;
  if (enforcement === 'NO') {
    const isDenied = isAccessError(
      getPartitionError(cluster, partitionRequests[0], undefined, request.reservation !== undefined),
    );
    return isDenied && partitionRequests[0].partition === partitionRequests[partitionRequests.length - 1].partition
      ? checkPartition(cluster, partitionRequests[0], request)
      : undefined;
  }
  let lastRejection: Rejection | undefined;
  let hasPassed = false;
  for (const firstRequest of filterByFirstQos(partitionRequests)) {
    // A partition must admit every QOS of a choice.
    const rejection = partitionRequests
      .filter(
        (other) =>
          other === firstRequest ||
          (other.partition === firstRequest.partition && other.limits !== firstRequest.limits),
      )
      .map((partitionRequest) => checkPartitionAsRequested(cluster, partitionRequest, request, minNodes))
      .find(Boolean);
    if (rejection !== undefined && enforcement === 'ALL') return rejection;
    if (rejection !== undefined && isAccessError(rejection.code))
      return hasPassed && !cluster.behaviours.deniedListIsNotUnavailable
        ? { ...rejection, code: 'partition-not-available' }
        : rejection;
    hasPassed ||= rejection === undefined;
    lastRejection = rejection ?? lastRejection;
  }
  if (!hasPassed) return lastRejection;
  // These are tested even if the partition is down (recording: submit-down-partition-bounds).
  const { maxNodes } = partitionRequests[0].selection.details;
  if (
    maxNodes > 0 &&
    partitionRequests.every((partitionRequest) => maxNodes < getMinNodeCount(cluster, partitionRequest))
  )
    return rejectForRule(cluster, partitionRequests[0], request, 'invalid-node-count', 'MinNodes', maxNodes);
  const overMaxNodes = findExceededPartition(cluster, partitionRequests, 'MaxNodes', minNodes);
  if (overMaxNodes !== undefined)
    return rejectForRule(cluster, overMaxNodes, request, 'invalid-node-count', 'MaxNodes', minNodes);
  const overMaxTime = findExceededPartition(
    cluster,
    partitionRequests,
    'MaxTime',
    request.timeMinMin === undefined ? (request.timeLimitMin ?? 0) : 0,
  );
  return overMaxTime && rejectForRule(cluster, overMaxTime, request, 'invalid-time-limit', 'MaxTime');
}

/** Memory that comes from a default is never rejected. */
function checkMemory(
  cluster: CompiledConfig,
  partitionRequests: readonly PartitionRequest[],
  request: Request,
): Rejection | undefined {
  const enforcement = cluster.config.EnforcePartLimits;
  if (enforcement === 'NO' || !hasMemoryOption(partitionRequests[0].selection.details)) return undefined;
  const exceedsLimit = ({ selection }: PartitionRequest): boolean => selection.exceedsMemoryLimit;
  const partitionRequest =
    enforcement === 'ALL' || partitionRequests.every(exceedsLimit) ? partitionRequests.find(exceedsLimit) : undefined;
  return partitionRequest && rejectForRule(cluster, partitionRequest, request, 'memory-not-available', 'MaxMemPerNode');
}

function checkQosReservation(
  partitionRequests: readonly PartitionRequest[],
  { reservation }: Request,
): Rejection | undefined {
  const partitionRequest = partitionRequests.find((candidate) => hasQosFlag(candidate, 'RequiresReservation'));
  if (reservation !== undefined || partitionRequest === undefined) return undefined;
  const qos = partitionRequest.limits.qos.name;
  return { code: 'invalid-qos', cause: { kind: 'qos-requires-reservation', qos, setting: `qos.${qos}.Flags` } };
}

/**
 * The node count that a job is raised to: the lowest MinNodes of its partitions. Slurm stops at a partition that denies
 * the user access. If that is the first of a list, the job requests 2^32 - 1 nodes and never starts
 * (recording: submit-denied-list).
 */
function computeLowestMinNodes(
  cluster: CompiledConfig,
  request: Request,
  { user, partitions, qos }: Resolution,
): number {
  if (cluster.behaviours.partitionMinNodesFlagKeepsNodeCount && qos.Flags.includes('PartitionMinNodes')) return 0;
  let lowestMinNodes = 2 ** 32 - 1;
  for (const index of partitions) {
    const partition = cluster.setup.partitions[index];
    const { MinNodes, RootOnly, ReqResv } = partition;
    const isDenied =
      (RootOnly && cluster.setup.users[user].uid !== 0) ||
      isRootRejected(cluster, partition, user) ||
      (ReqResv && request.reservation === undefined) ||
      !isSubmitHostAllowed(partition, cluster.setup.partitions);
    if (isDenied && partitions.length > 1) break;
    lowestMinNodes = Math.min(lowestMinNodes, MinNodes);
  }
  return lowestMinNodes;
}

/** `requestedMin` is `--time`, or else the DefaultTime of `firstListedPartition`. */
function checkTimes(
  state: ReadonlyState,
  partitionRequests: readonly PartitionRequest[],
  request: Request,
  requestedMin: number | undefined,
  firstListedPartition: number,
): Rejection | undefined {
  const { partitions } = state.cluster.setup;
  const { timeMinMin, begin } = request;
  const isDefault = request.timeLimitMin === undefined;
  if (requestedMin !== 0 && timeMinMin === undefined && request.deadline === undefined) return undefined;
  const setting = isDefault ? `partitions.${partitions[firstListedPartition].name}.DefaultTime` : undefined;
  if (requestedMin === 0)
    return { code: 'invalid-time-limit', cause: { kind: 'zero-time-limit', setting, requested: 0 } };
  if (timeMinMin !== undefined) {
    if (
      requestedMin !== undefined &&
      timeMinMin > requestedMin &&
      !hasQosFlag(partitionRequests[0], 'PartitionTimeLimit')
    )
      return {
        code: 'invalid-time-min',
        cause: { kind: 'time-min-exceeds-time', setting, limit: requestedMin, requested: timeMinMin },
      };
    const exceeded = findExceededPartition(state.cluster, partitionRequests, 'MaxTime', timeMinMin);
    if (exceeded !== undefined) {
      const { name, MaxTime } = partitions[exceeded.partition];
      const values = { partition: name, setting: `partitions.${name}.MaxTime`, limit: MaxTime, requested: timeMinMin };
      return { code: 'invalid-time-min', cause: { kind: 'time-min-exceeds-max-time', ...values } };
    }
  }
  if (request.deadline === undefined) return undefined;
  const earliestStart = Math.max(state.now, begin === undefined ? 0 : resolveTimeSpec(begin, state.now));
  const deadline = resolveTimeSpec(request.deadline, state.now);
  const limit = (deadline - earliestStart) / MINUTE;
  if (limit < 0)
    return { code: 'invalid-time-limit', cause: { kind: 'deadline-before-start', deadline, earliestStart } };
  const requested = timeMinMin ?? requestedMin ?? 0;
  if (requested <= limit) return undefined;
  const cause = { kind: 'deadline-too-early', deadline, earliestStart, limit: Math.floor(limit), requested } as const;
  return timeMinMin === undefined
    ? { code: 'invalid-time-limit', cause: { ...cause, option: 'time', setting } }
    : { code: 'invalid-time-min', cause: { ...cause, option: 'time-min' } };
}

export function checkLicenses(cluster: CompiledConfig, request: Request): Rejection | undefined {
  const syntaxError = checkSyntax(request, 'licenses');
  if (syntaxError !== undefined || request.licenses === undefined) return syntaxError;
  for (const [name, requested] of request.licenses) {
    const limit = cluster.config.Licenses.get(name);
    if (limit !== undefined && (requested <= limit || cluster.params.allow_zero_lic)) continue;
    const values = { setting: 'config.Licenses', resource: `license/${name}`, limit: limit ?? 0, requested };
    return {
      code: 'invalid-license',
      cause:
        limit === undefined
          ? { kind: 'unknown-name', entity: 'license', names: [name], option: 'licenses', ...values }
          : { kind: 'license-count', ...values },
    };
  }
  return undefined;
}

export function checkSelectType({ hardware }: CompiledConfig, { resources }: Request): Rejection | undefined {
  if (!hardware.isLinear) return undefined;
  const field = (['gpus', 'gpusPerTask', 'cpusPerGpu', 'memoryPerGpu'] as const).find(
    (option) => resources[option] !== undefined,
  );
  return (
    field && {
      code: 'unsupported-gres',
      cause: { kind: 'option-needs-cons-tres', setting: 'config.SelectType', options: { [field]: resources[field] } },
    }
  );
}

/** For a rejection that arises only once the job has been raised to the lowest MinNodes of its partitions. */
function attributeToMinNodes(
  { setup }: CompiledConfig,
  partitionRequests: readonly PartitionRequest[],
  { cause, ...rejection }: Rejection,
): Rejection {
  const [{ name }] = partitionRequests
    .map(({ partition }) => setup.partitions[partition])
    .sort((a, b) => a.MinNodes - b.MinNodes);
  return { ...rejection, cause: { ...cause, partition: name, setting: `partitions.${name}.MinNodes` } };
}

export function rejectForLimit(
  cluster: CompiledConfig,
  { check, partitionRequest, used, requested }: NonNullable<SubmitLimitResult['violation']>,
): Rejection {
  const cause = {
    kind: 'accounting-limit',
    partition: cluster.setup.partitions[partitionRequest.partition].name,
    name: check.limit.setting,
    reason: check.reason.code,
    checkIndex: partitionRequest.limits.submitChecks.indexOf(check),
    resource: cluster.tres.names[check.tres],
    limit: check.max,
    used,
    requested,
  } as const;
  return { code: 'accounting-policy', details: [check.reason.code], cause };
}

/** Every check that precedes the assignment of a job id. */
export function validateSubmission(state: ReadonlyState, user: number, request: Request): ValidatedRequest | Rejection {
  const { cluster } = state;
  const compiledRequest = getCompiledRequest(cluster, request.resources);
  if ('rejection' in compiledRequest) return compiledRequest.rejection;
  const taskCount = request.array?.tasks.length ?? 1;
  const earlyRejection =
    checkNodeLists(cluster, compiledRequest.details) ??
    // A filter may set any value.
    (request.filterReport === undefined ? checkNice(cluster, request, user) : undefined) ??
    checkSyntax(request, 'constraint') ??
    checkSyntax(request, 'array') ??
    checkArray(cluster, request) ??
    checkSyntax(request, 'nodeList') ??
    checkJobCount(state, taskCount);
  if (earlyRejection !== undefined) return earlyRejection;

  const resolution = resolveNames(cluster, user, request, findReservation(state, request.reservation)?.PartitionName);
  if (!('partitions' in resolution)) return resolution;
  const { firstListedPartition } = resolution;
  const raisedRequest = getCompiledRequest(
    cluster,
    request.resources,
    computeLowestMinNodes(cluster, request, resolution),
  );
  const partitionRequests = getPartitionRequests(
    cluster,
    'rejection' in raisedRequest ? compiledRequest : raisedRequest,
    request,
    resolution,
  );
  const requestedMin = request.timeLimitMin ?? cluster.setup.partitions[firstListedPartition].DefaultTime;
  const rejection =
    checkQosReservation(partitionRequests, request) ??
    checkPartitions(cluster, partitionRequests, request, compiledRequest.details.minNodes) ??
    checkTimes(state, partitionRequests, request, requestedMin, firstListedPartition) ??
    checkMemory(cluster, partitionRequests, request) ??
    checkLicenses(cluster, request) ??
    checkSelectType(cluster, request);
  if (rejection !== undefined) return rejection;
  if ('rejection' in raisedRequest) return attributeToMinNodes(cluster, partitionRequests, raisedRequest.rejection);

  const { violation, timeLimitMin } = checkSubmitLimits(state, partitionRequests, requestedMin, taskCount);
  if (violation !== undefined) return rejectForLimit(cluster, violation);
  // Slurm tests the limits before the task count (recording: submit-limits-before-task-count).
  const taskCountError = checkTaskCount(raisedRequest.details, cluster.hardware);
  if (taskCountError !== undefined)
    return raisedRequest === compiledRequest
      ? taskCountError
      : attributeToMinNodes(cluster, partitionRequests, taskCountError);
  const deadline = request.deadline && resolveTimeSpec(request.deadline, state.now);
  return {
    partitionRequests,
    firstListedPartition,
    timeLimitMin,
    timeLimitSource: requestedMin === undefined ? 'limit' : 'user',
    timeMinMin: request.timeMinMin ?? (deadline !== undefined && requestedMin === undefined ? 1 : undefined),
    deadline,
  };
}

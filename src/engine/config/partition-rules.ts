// The access lists and limits of a partition.

import type { Qos, QosFlag } from '../../model/accounting.ts';
import { isSubmitHostAllowed, type Partition } from '../../model/cluster.ts';
import type { ErrorCode } from '../../model/reason.ts';
import type { PartitionLimit, PartitionRule } from '../../model/rejection.ts';
import type { Request } from '../../model/request.ts';
import { UNLIMITED } from '../../model/units.ts';
import {
  getReason,
  MAX_MEMORY,
  NONE,
  PARTITION_CONFIG,
  PARTITION_DOWN,
  PARTITION_INACTIVE,
  PARTITION_NODE_LIMIT,
  PARTITION_TIME_LIMIT,
  type StoredReason,
} from '../common/reasons.ts';
import type { ApplicableLimits } from './applicable-limits.ts';
import { listAncestry } from './associations.ts';
import type { CompiledConfig } from './compiled-config.ts';
import type { PartitionRequest } from './partition-request.ts';

/** The fields of a job that a partition's limits read. */
interface JobFields {
  readonly request: Request;
  readonly timeLimitSource: string;
}

type JobCredentials = Pick<ApplicableLimits, 'user' | 'association' | 'qos'>;

export function hasQosFlag({ limits }: Pick<PartitionRequest, 'limits'>, flag: QosFlag): boolean {
  return limits.qos.Flags.length > 0 && limits.qos.Flags.includes(flag);
}

export function isQosAllowed(cluster: CompiledConfig, index: number, qos: string): boolean {
  const { AllowQos, DenyQos } = cluster.setup.partitions[index];
  return AllowQos?.includes(qos) ?? !DenyQos?.includes(qos);
}

export function isAccountAllowed(cluster: CompiledConfig, index: number, { association }: JobCredentials): boolean {
  const { AllowAccounts, DenyAccounts } = cluster.setup.partitions[index];
  if (!cluster.enforces.associations) return true;
  const isListed = (list: readonly string[]): boolean =>
    listAncestry(association).some(({ account }) => list.includes(account));
  return AllowAccounts !== undefined ? isListed(AllowAccounts) : !isListed(DenyAccounts ?? []);
}

export function listGroups(cluster: CompiledConfig, user: number): string[] {
  const { name, Groups } = cluster.setup.users[user];
  return [name, ...Groups];
}

function isGroupAllowed(cluster: CompiledConfig, index: number, { user }: JobCredentials): boolean {
  const { AllowGroups } = cluster.setup.partitions[index];
  return (
    cluster.setup.users[user].uid === 0 ||
    AllowGroups?.some((group) => listGroups(cluster, user).includes(group)) !== false
  );
}

/** AllowQos, AllowAccounts, AllowGroups and their Deny forms. A denied account sets no Reason of its own. */
export function checkPartitionAccess(
  cluster: CompiledConfig,
  index: number,
  limits: JobCredentials,
): PartitionRequest['accessDenial'] {
  const { name: partition, AllowQos, DenyQos, AllowGroups } = cluster.setup.partitions[index];
  const qos = limits.qos.name;
  if (!isQosAllowed(cluster, index, qos)) {
    const kind = AllowQos === undefined ? 'qos-denied' : 'qos-not-allowed';
    return { reason: getReason('QOSNotAllowed', { kind, partition, list: AllowQos ?? DenyQos ?? [], qos }) };
  }
  if (!isAccountAllowed(cluster, index, limits)) return { reason: undefined };
  if (AllowGroups !== undefined && !isGroupAllowed(cluster, index, limits)) {
    const { uid } = cluster.setup.users[limits.user];
    return { reason: getReason('AccountNotAllowed', { kind: 'group-not-allowed', partition, list: AllowGroups, uid }) };
  }
  return undefined;
}

/** A partition's limits in the order in which Slurm tests them, each with the error that a submission would get. */
const LIMIT_ERRORS = {
  ReqResv: 'access-denied',
  RootOnly: 'access-denied',
  DisableRootJobs: 'invalid-user',
  AllocNodes: 'access-denied',
  cpus: 'too-many-cpus',
  nodes: 'invalid-node-count',
  nodeList: 'nodes-not-in-partition',
  MinNodes: 'invalid-node-count',
  MaxNodes: 'invalid-node-count',
  MaxTime: 'invalid-time-limit',
} as const satisfies Record<PartitionLimit, ErrorCode>;

/** The maximum CPU count of one job in the partition at `index`. */
export function countPartitionCpus(cluster: CompiledConfig, index: number): number {
  const { MaxCPUsPerNode, Nodes } = cluster.setup.partitions[index];
  return Math.min(cluster.hardware.partitionCpus[index], MaxCPUsPerNode * Nodes.length || 0);
}

/** The partition's MinNodes, unless the job's QOS overrides it. */
export function getMinNodeCount(cluster: CompiledConfig, partitionRequest: PartitionRequest): number {
  return hasQosFlag(partitionRequest, 'PartitionMinNodes')
    ? 0
    : cluster.setup.partitions[partitionRequest.partition].MinNodes;
}

/** The longest time limit that `partition` allows a job with `qos`. */
export function getMaxTimeMin({ MaxTime }: Partition, { Flags }: Qos): number {
  return Flags.length > 0 && Flags.includes('PartitionTimeLimit') ? UNLIMITED : MaxTime;
}

export function isRootRejected(
  { config, setup }: CompiledConfig,
  { DisableRootJobs }: Partition,
  user: number,
): boolean {
  return (DisableRootJobs ?? config.DisableRootJobs) && setup.users[user].uid === 0;
}

/** The errors that reject a job whatever EnforcePartLimits is. */
export function isAccessError(code: ErrorCode | undefined): boolean {
  return code === 'access-denied' || code === 'invalid-user';
}

/** The limits of the partition that the request violates, in the order in which Slurm tests them. */
export function listViolatedLimits(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  timeLimitMin: number | undefined,
  hasReservation: boolean,
): PartitionLimit[] {
  const { partition: index, selection, limits } = partitionRequest;
  const partition = cluster.setup.partitions[index];
  const isScheduled = partition.State === 'UP' || partition.State === 'DRAIN';
  const violated: PartitionLimit[] = [];
  if (partition.ReqResv && !hasReservation) violated.push('ReqResv');
  if (partition.RootOnly && cluster.setup.users[limits.user].uid !== 0) violated.push('RootOnly');
  if (isRootRejected(cluster, partition, limits.user)) violated.push('DisableRootJobs');
  if (!isSubmitHostAllowed(partition, cluster.setup.partitions)) violated.push('AllocNodes');
  if (isScheduled && selection.details.cpus > countPartitionCpus(cluster, index)) violated.push('cpus');
  if (isScheduled && selection.minNodes > partition.Nodes.length) violated.push('nodes');
  if (selection.requiredNodes && !cluster.hardware.partitionNodes[index].includesAll(selection.requiredNodes))
    violated.push('nodeList');
  if (!isScheduled) return violated;
  if (selection.minNodes < getMinNodeCount(cluster, partitionRequest)) violated.push('MinNodes');
  const maxNodes = selection.details.tasksPerNode > 0 ? selection.selectionMaxNodes : selection.details.maxNodes;
  if (maxNodes > partition.MaxNodes && !hasQosFlag(partitionRequest, 'PartitionMaxNodes')) violated.push('MaxNodes');
  if ((timeLimitMin ?? 0) > getMaxTimeMin(partition, limits.qos)) violated.push('MaxTime');
  return violated;
}

/** The error with which the partition would reject a submission. */
export function getPartitionError(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  timeLimitMin: number | undefined,
  hasReservation: boolean,
): ErrorCode | undefined {
  return toErrorCode(
    cluster,
    partitionRequest,
    listViolatedLimits(cluster, partitionRequest, timeLimitMin, hasReservation).at(0),
  );
}

function toErrorCode(
  cluster: CompiledConfig,
  partitionRequest: PartitionRequest,
  violatedLimit: PartitionLimit | undefined,
): ErrorCode | undefined {
  if (violatedLimit !== undefined) return LIMIT_ERRORS[violatedLimit];
  if (partitionRequest.accessDenial === undefined || cluster.config.EnforcePartLimits === 'NO') return undefined;
  if (partitionRequest.accessDenial.reason?.code === 'QOSNotAllowed') return 'invalid-qos';
  return isGroupAllowed(cluster, partitionRequest.partition, partitionRequest.limits)
    ? 'invalid-account'
    : 'group-not-permitted';
}

/** Why a pending job is left out of a partition's queue, or NONE. */
export function getPartitionReason(
  cluster: CompiledConfig,
  job: JobFields,
  partitionRequest: PartitionRequest,
  timeLimitMin: number | undefined,
): StoredReason {
  const testedLimitMin = getTestedLimitMin(job, timeLimitMin);
  const violated = listViolatedLimits(cluster, partitionRequest, testedLimitMin, job.request.reservation !== undefined);
  // The `--nodelist` of an accepted job is not tested against the partition again.
  const limit = violated.length === 0 ? undefined : violated.find((rule) => rule !== 'nodeList');
  if (limit !== undefined) return getRuleReason(cluster, partitionRequest, limit);
  if (toErrorCode(cluster, partitionRequest, undefined) !== undefined) return PARTITION_CONFIG;
  const { State } = cluster.setup.partitions[partitionRequest.partition];
  if (State === 'DOWN' || State === 'INACTIVE') return getRuleReason(cluster, partitionRequest, 'State');
  return partitionRequest.selection.exceedsMemoryLimit
    ? getRuleReason(cluster, partitionRequest, 'MaxMemPerNode')
    : NONE;
}

/** A time limit that an administrator has set is not tested against MaxTime. */
export function getTestedLimitMin(job: JobFields, timeLimitMin: number | undefined): number | undefined {
  return job.timeLimitSource === 'admin' ? undefined : timeLimitMin;
}

/** The Reason of a pending job that violates `rule`. */
export function getRuleReason(
  cluster: CompiledConfig,
  { partition, accessDenial }: PartitionRequest,
  rule: PartitionRule,
): StoredReason {
  switch (rule) {
    case 'MaxTime':
      return PARTITION_TIME_LIMIT;
    case 'MaxNodes':
    case 'MinNodes':
    case 'nodes':
      return PARTITION_NODE_LIMIT;
    case 'State':
      return cluster.setup.partitions[partition].State === 'DOWN' ? PARTITION_DOWN : PARTITION_INACTIVE;
    case 'MaxMemPerNode':
      return MAX_MEMORY;
    case 'QOS':
    case 'group':
    case 'account':
      return accessDenial?.reason ?? PARTITION_CONFIG;
    default:
      return PARTITION_CONFIG;
  }
}

/** The Reasons that a queue build clears once they no longer apply. */
export function isPartitionReason({ code }: StoredReason): boolean {
  return (
    code === 'PartitionTimeLimit' ||
    code === 'PartitionNodeLimit' ||
    code === 'PartitionDown' ||
    code === 'PartitionInactive'
  );
}

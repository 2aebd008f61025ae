// The request of a job in a snapshot. Slurm has accepted it, so nothing here rejects it: a part of the request that the
// model cannot represent is omitted, and reported as a caveat.

import type { Caveat } from '../../model/caveat.ts';
import type { Request, Resources } from '../../model/request.ts';
import type { Snapshot, SnapshotJob } from '../../model/snapshot.ts';
import { BILLING } from '../../model/tres.ts';
import { EXEMPT } from '../config/applicable-limits.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { getPartitionRequests } from '../config/name-resolution.ts';
import { type CompiledRequest, getCompiledRequest, type PartitionRequest } from '../config/partition-request.ts';
import { hasQosFlag } from '../config/partition-rules.ts';

export interface RestoredRequest {
  readonly request: Request;
  readonly partitionRequests: readonly PartitionRequest[];
  readonly firstListedPartition: number;
  /** Without `jobs`. */
  readonly caveats: readonly Caveat[];
}

/** Tried in turn, until the remaining request can be represented. */
const OMISSIONS: readonly (readonly [option: string, omitted: Resources])[] = [
  ['--prefer', { prefer: undefined }],
  ['--constraint', { prefer: undefined, constraint: undefined }],
  ['--nodelist', { nodeList: undefined }],
  ['--gres', { gres: undefined, gpus: undefined, gpusPerNode: undefined, gpusPerTask: undefined }],
];

function createOmissionCaveat(setting: string): Caveat {
  return {
    setting,
    message: 'Slurm accepted this request, but it does not match the cluster as it was read, and is simulated without',
  };
}

/** `omittedOption` is the option that had to be omitted, if any. */
function compileWithOmissions(
  cluster: CompiledConfig,
  requested: Resources,
): { compiledRequest: CompiledRequest; omittedOption?: string } {
  // `--exclude` has no effect for a node that the snapshot lacks.
  const excludedNodes = requested.excludedNodes?.filter((name) => cluster.hardware.findNodeIndex(name) !== undefined);
  const resources =
    excludedNodes?.length === requested.excludedNodes?.length ? requested : { ...requested, excludedNodes };
  const compiledRequest = getCompiledRequest(cluster, resources);
  if (!('rejection' in compiledRequest)) return { compiledRequest };
  for (const [omittedOption, fields] of OMISSIONS) {
    const reduced = getCompiledRequest(cluster, { ...resources, ...fields });
    if (!('rejection' in reduced)) return { compiledRequest: reduced, omittedOption };
  }
  return { compiledRequest: getCompiledRequest(cluster, {}) as CompiledRequest, omittedOption: 'sbatch' };
}

/** Unlike a submission, the job may be in a partition that accepts no new jobs, or in a QOS that its user has lost. */
export function restoreRequest(
  cluster: CompiledConfig,
  userName: string,
  original: Request,
  exemptions = 0,
): RestoredRequest {
  const { partitions, users } = cluster.setup;
  const { sbatchErrors, malformed, ...wellFormed } = original;
  const { compiledRequest, omittedOption } = compileWithOmissions(cluster, wellFormed.resources);
  const isChanged = compiledRequest.resources !== original.resources || (sbatchErrors ?? malformed) !== undefined;
  const request = isChanged ? { ...wellFormed, resources: compiledRequest.resources } : original;
  const knownIndices = request.partitions?.flatMap((name) => cluster.partitionIndex.get(name) ?? []) ?? [];
  const indices = knownIndices.length > 0 ? knownIndices : [Math.max(0, cluster.defaultPartition)];
  const [firstListedPartition] = indices;
  const user = cluster.userIndex.get(userName) as number;
  const account = request.account ?? users[user].DefaultAccount;
  const association = cluster.associations.find(userName, account, partitions[firstListedPartition].name);
  const qosNames = (request.qos ?? 'normal').split(',');
  const knownQos = qosNames.flatMap((name) => cluster.qos.get(name) ?? []).sort((a, b) => b.Priority - a.Priority);
  const partitionRequests = getPartitionRequests(cluster, compiledRequest, request, {
    user,
    firstListedPartition,
    partitions: indices.toSorted((a, b) => partitions[b].PriorityTier - partitions[a].PriorityTier),
    association,
    qos: knownQos[0] ?? cluster.setup.qos[0],
    otherQos: knownQos.slice(1),
    exemptions,
  });
  const omissions = [
    omittedOption,
    (sbatchErrors ?? malformed) && 'sbatch',
    knownIndices.length < (request.partitions?.length ?? Number(cluster.defaultPartition < 0)) && '--partition',
    association === undefined && cluster.enforces.associations && '--account',
    knownQos.length < qosNames.length && cluster.hasAccounting && '--qos',
  ];
  const caveats = omissions.filter((option) => typeof option === 'string').map(createOmissionCaveat);
  return { request, partitionRequests, firstListedPartition, caveats };
}

/** What an administrator has exempted a pending job from. No client prints that. */
export interface Exemptions {
  readonly isTimeSetByAdmin: boolean;
  /** A set of EXEMPT bits. */
  readonly exemptions: number;
  /** Whether the job violates a limit, and its Reason does not show whether that limit applies to it. */
  readonly isUncertain: boolean;
}

export const UNCERTAIN_EXEMPTION: Caveat = {
  setting: 'scontrol update',
  message: 'the job exceeds a limit that its Reason does not name; no client shows if an administrator has exempted it',
};

/**
 * If a job violates a limit, and a scheduler has tested it without setting that limit's Reason, an administrator has
 * exempted it. The inference does not hold for a setting that has been changed since the snapshot.
 */
export function inferExemptions(
  cluster: CompiledConfig,
  { request, partitionRequests }: RestoredRequest,
  { storedReason, eligible }: SnapshotJob,
  { lastBackfill, changedSettings = [] }: Snapshot,
): Exemptions {
  const code = storedReason?.code;
  const minutes = request.timeLimitMin ?? 0;
  const isViolated = (setting: string, violates: (partitionRequest: PartitionRequest) => boolean): boolean =>
    code !== undefined && !changedSettings.includes(setting) && partitionRequests.every(violates);
  const exceedsMaxTime = isViolated(
    'MaxTime',
    (partitionRequest) =>
      minutes > cluster.setup.partitions[partitionRequest.partition].MaxTime &&
      !hasQosFlag(partitionRequest, 'PartitionTimeLimit'),
  );
  const exceedsMaxWall = isViolated('MaxWall', ({ limits }) => minutes > limits.maxWallMin);
  const lacksQos = isViolated('QOS', ({ limits }) => !limits.isQosPermitted);
  const { denyOnLimit } = partitionRequests[0].limits;

  // Every queue build tests the partition's limits, but only a scheduler that reaches the job tests the others.
  const isQueued = code === 'Resources' || code === 'Priority' || code === 'ReqNodeNotAvail' || code === 'Licenses';
  const wasTested = isQueued && (code !== 'Priority' || (lastBackfill ?? -Infinity) > (eligible ?? Infinity));
  const isLimitReason = /^(?:QOS|Assoc|Max\w+Per(?:Account|User))/.test(code ?? '');
  const hasPassedPartitionLimits = isQueued || isLimitReason;
  // sbatch rejects these under DenyOnLimit, and lowering the limit sets the Reason of each job that it would reject.
  const oversizedBits = denyOnLimit && isQueued ? findOversizedTres(partitionRequests[0], changedSettings) : 0;

  const hasUncertainMaxTime =
    exceedsMaxTime &&
    !hasPassedPartitionLimits &&
    code !== 'PartitionTimeLimit' &&
    cluster.config.EnforcePartLimits !== 'NO';
  const isUnconfirmed = code !== 'Resources' && !isLimitReason;
  return {
    isTimeSetByAdmin: (exceedsMaxTime && hasPassedPartitionLimits) || (exceedsMaxWall && wasTested),
    exemptions: oversizedBits | (lacksQos && wasTested ? EXEMPT.qos : 0),
    isUncertain:
      hasUncertainMaxTime ||
      (isUnconfirmed && exceedsMaxWall && (wasTested || denyOnLimit)) ||
      (isUnconfirmed && lacksQos && code !== 'InvalidQOS'),
  };
}

/** The EXEMPT bits of the TRES whose requested amount by itself exceeds a limit. */
function findOversizedTres({ limits, tres }: PartitionRequest, changedSettings: readonly string[]): number {
  return limits.submitChecks
    .filter(({ limit }) => ['of-job', 'held'].includes(limit.measure) && !changedSettings.includes(limit.setting))
    .filter((check) => check.tres < BILLING && tres[check.tres] > check.max)
    .reduce((bits, check) => bits | (1 << check.tres), 0);
}

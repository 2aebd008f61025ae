// The limits that apply to one association's jobs in one QOS and partition, and which of them mask others.

import type { AssociationLimits, Qos, QosLimits } from '../../model/accounting.ts';
import { BILLING, CPU, MEM, NODE } from '../../model/tres.ts';
import { type TresMap, UNLIMITED } from '../../model/units.ts';
import { getLimitReason, type StoredReason } from '../common/reasons.ts';
import { type Association, findNearestWith, getInherited, listAncestry } from './associations.ts';
import type { CompiledConfig } from './compiled-config.ts';
import { formatLimitCode, isTimeDependent, LIMITS, type Limit } from './limit-table.ts';
import { getUserCache } from './user-cache.ts';

/** One limit of one QOS or association, for one TRES. */
export interface LimitCheck {
  readonly limit: Limit;
  /** The QOS or association that sets it. For an inherited limit, that is an ancestor of the job's association. */
  readonly owner: Qos | Association;
  /** The UsageCounters that it is compared with. */
  readonly counterId: number;
  /** The TRES index, or -1 for a limit on jobs or on time. */
  readonly tres: number;
  readonly max: number;
  readonly reason: StoredReason;
  /**
   * For a job whose UsageFactor is 0, a group's or an account's TRES minutes count as unused
   * (recording: limit-unasked-time-and-free-qos).
   */
  readonly ignoresUsage?: boolean;
}

export interface QosCounterIds {
  readonly group: number;
  readonly account: number;
  readonly user: number;
}

/**
 * A job field that an administrator has set is exempt from limits (recording: ops-update-job). The bit of a TRES is its
 * index.
 */
export const EXEMPT = { cpu: 1 << CPU, mem: 1 << MEM, node: 1 << NODE, qos: 1 << BILLING } as const;

export interface ApplicableLimits {
  readonly user: number;
  readonly association: Association | undefined;
  readonly qos: Qos;
  /** A set of EXEMPT bits. */
  readonly exemptions: number;
  /** Whether the association may use the QOS. */
  readonly isQosPermitted: boolean;
  readonly qosCounterIds: QosCounterIds;
  /** All counters that a running job is charged to, even those whose limits are masked. */
  readonly counterIds: readonly number[];
  /** The group counters of the partition's QOS and of the job's. */
  readonly qosGroupCounters: readonly { readonly qos: Qos; readonly counterId: number }[];
  readonly preSelectChecks: readonly LimitCheck[];
  readonly postSelectChecks: readonly LimitCheck[];
  readonly submitChecks: readonly LimitCheck[];
  /** Limits that are set, and never tested because an earlier source sets the same one. */
  readonly maskedChecks: readonly LimitCheck[];
  readonly denyOnLimit: boolean;
  /** The limit that bounds the job's node count before node selection. */
  readonly nodeCountCheck: LimitCheck | undefined;
  /** The first limit that counts distinct nodes. */
  readonly distinctNodeCheck: LimitCheck | undefined;
  readonly maxWallMin: number;
  /** Whether the result depends on the time limit, other than through MaxWall. */
  readonly readsTime: boolean;
  readonly readsCpus: boolean;
  readonly readsMemory: boolean;
  /** Whether the result of `preSelectChecks` can change while the job is pending. */
  readonly countsJobs: boolean;
  /** MinPrioThreshold, or else bf_min_prio_reserve. */
  readonly minPriorityToReserve: number;
}

export function countsDistinctNodes({ limit, tres }: LimitCheck): boolean {
  return limit.measure === 'held' && tres === NODE;
}

export function isQos(owner: Qos | Association): owner is Qos {
  return 'Flags' in owner;
}

export function getApplicableLimits(
  cluster: CompiledConfig,
  user: number,
  association: Association | undefined,
  qos: Qos,
  partition: number,
  exemptions = 0,
): ApplicableLimits {
  const cachedLimits = getUserCache(cluster, user, qos, partition).limits;
  for (const limits of cachedLimits)
    if (limits.association === association && limits.exemptions === exemptions) return limits;
  const limits = compileLimits(cluster, user, association, qos, partition, exemptions);
  cachedLimits.push(limits);
  return limits;
}

/** The counters of all jobs in the QOS `name`. */
export function getQosCounterId(cluster: CompiledConfig, name: string): number {
  return cluster.getCounterId(`qos\n${name}`);
}

function compileLimits(
  cluster: CompiledConfig,
  user: number,
  association: Association | undefined,
  qos: Qos,
  partition: number,
  exemptions: number,
): ApplicableLimits {
  const { setup, enforces } = cluster;
  const partitionQos = cluster.qos.get(setup.partitions[partition].QOS ?? '') ?? qos;
  const qosOrder = [...new Set(qos.Flags.includes('OverPartQOS') ? [qos, partitionQos] : [partitionQos, qos])];
  const getCounterIds = ({ name }: Qos): QosCounterIds => ({
    group: getQosCounterId(cluster, name),
    account: cluster.getCounterId(`qos\n${name}\naccount\n${association?.account}`),
    user: cluster.getCounterId(`qos\n${name}\nuser\n${setup.users[user].name}`),
  });
  const ancestry = listAncestry(association);
  const listChecksBySource = (factor: number): LimitCheck[][] =>
    enforces.limits
      ? [
          ...qosOrder.map((source) => listQosChecks(cluster, source, getCounterIds(source))),
          ...ancestry.map((level) => listAssociationChecks(cluster, level, factor)),
        ]
      : [];
  const limitFactor = qosOrder.find(({ LimitFactor }) => LimitFactor !== undefined)?.LimitFactor ?? 1;
  const checksBySource = listChecksBySource(limitFactor);
  const allChecks = checksBySource.flat();
  const unmaskedChecks = omitMasked(allChecks);
  const activeChecks = unmaskedChecks.filter(
    ({ tres }) => tres < 0 || tres >= BILLING || (exemptions & (1 << tres)) === 0,
  );
  const preSelectChecks = activeChecks.filter(({ limit }) => limit.stage === 'pre-select');
  const ignoresUsage = ({ limit }: LimitCheck): boolean =>
    qos.UsageFactor === 0 && isTimeDependent(limit) && limit.scope !== 'user';
  const postSelectChecks = activeChecks
    .filter(({ limit }) => limit.stage === 'post-select')
    .map((check) => (ignoresUsage(check) ? { ...check, ignoresUsage: true } : check));
  // Only the first QOS's LimitFactor applies to the node count (recording: limit-job-minutes-and-factor).
  const hasFirstQosFactor = limitFactor === (qosOrder[0].LimitFactor ?? 1);
  const thresholds = [
    ...qosOrder.map(({ MinPrioThreshold }) => MinPrioThreshold),
    getInherited(association, ({ MinPrioThreshold }) => MinPrioThreshold),
  ];
  return {
    user,
    association,
    qos,
    exemptions,
    isQosPermitted: !enforces.qos || (exemptions & EXEMPT.qos) !== 0 || association?.qos.includes(qos.name) !== false,
    qosCounterIds: getCounterIds(qos),
    counterIds: [
      ...qosOrder.flatMap((source) => Object.values(getCounterIds(source))),
      ...ancestry.map((level) => level.counterId),
    ],
    qosGroupCounters: qosOrder.map((source) => ({ qos: source, counterId: getQosCounterId(cluster, source.name) })),
    preSelectChecks,
    postSelectChecks,
    submitChecks: listSubmitChecks(checksBySource, activeChecks),
    maskedChecks: allChecks.filter((check) => !unmaskedChecks.includes(check)),
    denyOnLimit: qosOrder.some(({ Flags }) => Flags.includes('DenyOnLimit')),
    nodeCountCheck: findNodeCountCheck(hasFirstQosFactor ? unmaskedChecks : omitMasked(listChecksBySource(1).flat())),
    distinctNodeCheck: postSelectChecks.find(countsDistinctNodes),
    maxWallMin: preSelectChecks.find(({ limit }) => limit.measure === 'time-limit')?.max ?? UNLIMITED,
    readsTime:
      qos.Flags.includes('UsageFactorSafe') ||
      activeChecks.some(({ limit }) => limit.measure.startsWith('minutes') || limit.measure === 'wall-used'),
    readsCpus: postSelectChecks.some(({ tres }) => tres === CPU || tres === MEM || tres === BILLING),
    readsMemory: postSelectChecks.some(({ tres }) => tres === MEM || tres === BILLING),
    countsJobs: preSelectChecks.some(({ limit }) => limit.measure !== 'time-limit'),
    minPriorityToReserve:
      (enforces.limits && thresholds.find((threshold) => threshold)) || cluster.params.bf_min_prio_reserve,
  };
}

/** The value of `limit` in `settings`, for the TRES index `tres`. Undefined if it is unset or UNLIMITED. */
function getLimitValue(
  cluster: CompiledConfig,
  settings: QosLimits & AssociationLimits,
  limit: Limit,
  tres: number,
): number | undefined {
  const value = settings[limit.setting];
  const max = tres < 0 ? (value as number | undefined) : (value as TresMap | undefined)?.get(cluster.tres.names[tres]);
  return max === UNLIMITED ? undefined : max;
}

/** Calls `findBound` for each limit and TRES that an owner of this kind can set, and lists those that it finds. */
function listChecks(
  cluster: CompiledConfig,
  ownerKind: 'qos' | 'association',
  maySet: (limit: Limit) => boolean,
  findBound: (limit: Limit, tres: number) => Pick<LimitCheck, 'owner' | 'counterId' | 'max'> | undefined,
): LimitCheck[] {
  const { names } = cluster.tres;
  const checks: LimitCheck[] = [];
  for (const limit of LIMITS) {
    const pattern = limit[ownerKind];
    if (pattern === undefined || !maySet(limit)) continue;
    for (const tres of pattern.includes('*') ? names.keys() : [-1]) {
      const bound = findBound(limit, tres);
      if (bound === undefined) continue;
      const { owner, counterId, max } = bound;
      const reason = getLimitReason(formatLimitCode(pattern, tres < 0 ? '' : names[tres]));
      checks.push({ limit, owner, counterId, tres, max, reason });
    }
  }
  return checks;
}

function listQosChecks(cluster: CompiledConfig, qos: Qos, counterIds: QosCounterIds): LimitCheck[] {
  const maySet = ({ setting }: Limit): boolean => (qos as AssociationLimits & QosLimits)[setting] !== undefined;
  return listChecks(cluster, 'qos', maySet, (limit, tres) => {
    const max = getLimitValue(cluster, qos, limit, tres);
    if (max === undefined) return undefined;
    return { owner: qos, counterId: counterIds[limit.scope === 'job' ? 'user' : limit.scope], max };
  });
}

function listAssociationChecks(cluster: CompiledConfig, level: Association, limitFactor: number): LimitCheck[] {
  const maySet = ({ setting }: Limit): boolean => cluster.associations.hasSetting(setting);
  return listChecks(cluster, 'association', maySet, (limit, tres) => {
    const isGroupLimit = limit.scope === 'group';
    if (!isGroupLimit && level.user === undefined) return undefined;
    const owner = isGroupLimit
      ? level
      : findNearestWith(level, (settings) => getLimitValue(cluster, settings, limit, tres));
    const value = owner && getLimitValue(cluster, owner.settings, limit, tres);
    if (owner === undefined || value === undefined) return undefined;
    const isScaled = limit.measure === 'held' || limit.measure === 'of-job';
    return { owner, counterId: level.counterId, max: isScaled ? Math.floor(value * limitFactor) : value };
  });
}

/** Whether `earlier` disables `later`, whatever their values. Only a QOS masks (recording: limit-precedence). */
export function isMasking(earlier: LimitCheck, later: LimitCheck): boolean {
  if (!isQos(earlier.owner) || earlier.owner === later.owner || earlier.tres !== later.tres) return false;
  return earlier.limit === later.limit || earlier.limit.masks === later.limit.setting;
}

function omitMasked(checks: readonly LimitCheck[], masks = isMasking): LimitCheck[] {
  return checks.filter((check, index) => !checks.slice(0, index).some((earlier) => masks(earlier, check)));
}

/** The rank of `check` in the tests at submission, or 0 if it is not tested there. */
function getSubmitRank({ limit, owner }: LimitCheck): number {
  return limit.submitOrder?.[isQos(owner) ? 0 : 1] ?? 0;
}

/**
 * At submission, limits of equal rank also mask each other, from one QOS to the next. Budgets do so up the account tree
 * too (recording: limit-budget-masks-parent).
 */
function isMaskingAtSubmission(earlier: LimitCheck, later: LimitCheck): boolean {
  return (
    (isQos(earlier.owner) ? isQos(later.owner) : isTimeDependent(earlier.limit)) &&
    earlier.owner !== later.owner &&
    earlier.tres === later.tres &&
    getSubmitRank(earlier) === getSubmitRank(later)
  );
}

function listSubmitChecks(checksBySource: readonly LimitCheck[][], activeChecks: readonly LimitCheck[]): LimitCheck[] {
  const sortedChecks = checksBySource.flatMap((checks) =>
    checks
      .filter((check) => getSubmitRank(check) > 0 && activeChecks.includes(check))
      .reverse() // MaxTRESPerUser has the rank of GrpTRES, and precedes it.
      .sort((a, b) => getSubmitRank(a) - getSubmitRank(b) || a.tres - b.tres),
  );
  return omitMasked(sortedChecks, isMaskingAtSubmission);
}

const NODE_LIMIT_ORDER = ['MaxTRESPerAccount', 'MaxTRESPerJob', 'MaxTRESPerUser', 'GrpTRES'];

/** The smallest limit on nodes, regardless of the current usage. */
function findNodeCountCheck(checks: readonly LimitCheck[]): LimitCheck | undefined {
  const getRank = ({ limit }: LimitCheck): number => NODE_LIMIT_ORDER.indexOf(limit.setting);
  const nodeChecks = checks.filter((check) => check.tres === NODE && getRank(check) >= 0);
  const qosChecks = nodeChecks.filter(({ owner }) => isQos(owner)).sort((a, b) => getRank(a) - getRank(b));
  const hasQosMaxLimit = qosChecks.some(({ limit }) => limit.scope !== 'group');
  let smallest: LimitCheck | undefined;
  for (const check of [...qosChecks, ...nodeChecks.filter(({ owner }) => !isQos(owner))]) {
    if (!isQos(check.owner) && check.limit.scope === 'job' && hasQosMaxLimit) continue;
    // The search up the account tree ends at the first level whose group limit is the smallest so far.
    if (
      smallest &&
      !isQos(smallest.owner) &&
      smallest.limit.scope === 'group' &&
      smallest.counterId !== check.counterId
    )
      break;
    if (smallest === undefined || check.max < smallest.max) smallest = check;
  }
  return smallest;
}

// The limits on the jobs of one user and account, in one partition and QOS. The engine decides their precedence.
import {
  type Association,
  type CompiledConfig,
  checkPartitionAccess,
  getApplicableLimits,
  getUsedAmount,
  isQos,
  isQosAllowed,
  type LimitCheck,
  listGroups,
  listMaskedLimits,
  listTestedLimits,
  type ReadonlyState,
} from '../../engine/query.ts';
import type { Qos } from '../../model/accounting.ts';
import { hasGres } from '../../model/gres-names.ts';
import { listRuleUserNames } from '../../model/rule.ts';
import { getLimitSettingPath } from '../limit-owner.ts';
import { type EffectiveLimit, getQuantityKey, type LimitScope } from './effective-limit.ts';
import { listPartitionLimits, listRuleLimits } from './partition-limits.ts';

/** A user with one of their accounts. `account` is undefined if the user is not in slurmdbd. */
export interface Submitter {
  readonly user: string;
  readonly account: string | undefined;
  readonly hasSeveralAccounts?: boolean;
}

/** The limits in one partition, for each QOS that the submitter may use there. */
export type LimitsByQos = ReadonlyMap<string, readonly EffectiveLimit[]>;

/** The index of root, whom AllowGroups never denies. */
const ROOT_USER = 0;

export class LimitResolver {
  readonly cluster: CompiledConfig;
  /** Set if the query is about one user. Otherwise some user is assumed to be in each group of AllowGroups. */
  readonly #isForOneUser: boolean;
  /** The source of `used`. */
  readonly #state: ReadonlyState | undefined;
  readonly #ruleUserNames: ReadonlySet<string>;
  readonly #grantedQos: ReadonlySet<string>;
  readonly #commonLimits = new Map<string, { limits: EffectiveLimit[]; maskingKey: string }>();
  readonly #associationLimits = new Map<Association, Map<string, EffectiveLimit[]>>();
  readonly #sharedPartitions = new Map<string, readonly string[]>();
  readonly #hasResource = new Map<string, boolean>();

  constructor(cluster: CompiledConfig, isForOneUser = false, state?: ReadonlyState) {
    this.cluster = cluster;
    this.#isForOneUser = isForOneUser;
    this.#state = state;
    this.#ruleUserNames = new Set(listRuleUserNames(cluster.setup.rules));
    this.#grantedQos = new Set(
      cluster.enforces.qos
        ? cluster.associations.all.flatMap(({ user, qos }) => (user ? qos : []))
        : cluster.qos.keys(),
    );
  }

  /** One submitter for each account of `user`, the default account first. */
  listSubmitters(user: string): Submitter[] {
    const { associations, enforces, setup, userIndex } = this.cluster;
    const index = userIndex.get(user);
    if (index === undefined) return [];
    const accounts = associations.listForUser(user).map(({ account }) => account);
    if (accounts.length === 0) return enforces.associations ? [] : [{ user, account: undefined }];
    const distinctAccounts = [...new Set([setup.users[index].DefaultAccount ?? accounts[0], ...accounts])];
    return distinctAccounts.map((account) => ({ user, account, hasSeveralAccounts: distinctAccounts.length > 1 }));
  }

  /** Equal for submitters who have the same limits in every partition. */
  getEquivalenceKey({ user, account }: Submitter): string {
    const { cluster } = this;
    const settings = cluster.associations
      .listForUser(user)
      .filter((association) => association.account === account)
      .map(({ settings }) => ({ ...settings, Fairshare: undefined, Priority: undefined }));
    const names = listGroups(cluster, cluster.userIndex.get(user) as number).filter((name) =>
      this.#ruleUserNames.has(name),
    );
    return JSON.stringify([settings, names], (_, value) => (value instanceof Map ? [...value] : value));
  }

  /** Empty if `submitter` may not use the partition. */
  resolveLimits({ user: userName, account }: Submitter, partitionName: string): LimitsByQos {
    const { cluster } = this;
    const limitsByQos = new Map<string, EffectiveLimit[]>();
    const partition = cluster.partitionIndex.get(partitionName);
    const user = cluster.userIndex.get(userName) as number;
    const association = cluster.associations.find(userName, account, partitionName);
    if (partition === undefined || (association === undefined && cluster.enforces.associations)) return limitsByQos;
    if (cluster.setup.partitions[partition].RootOnly && user !== ROOT_USER) return limitsByQos;
    const grantedQos = cluster.enforces.qos ? association?.qos : undefined;
    for (const name of cluster.hasAccounting ? (grantedQos ?? cluster.qos.keys()) : ['normal']) {
      const qos = cluster.qos.get(name);
      if (qos === undefined) continue;
      const credentials = { user: this.#isForOneUser ? user : ROOT_USER, association, qos };
      if (checkPartitionAccess(cluster, partition, credentials) !== undefined) continue;
      const request = { name: '', resources: {}, partitions: [partitionName], account, qos: name };
      const limits = [
        ...this.#listConfiguredLimits(user, association, qos, partition),
        ...listRuleLimits(cluster.setup.rules, request, cluster.setup.users[user]),
      ];
      limitsByQos.set(name, keepStrictestJobLimits(limits.filter((limit) => this.#isRelevant(limit, partition))));
    }
    return limitsByQos;
  }

  /** A large site has a million combinations, so the engine compiles only those that can differ. */
  #listConfiguredLimits(
    user: number,
    association: Association | undefined,
    qos: Qos,
    partition: number,
  ): EffectiveLimit[] {
    const { cluster } = this;
    const listLimits = (isSelected: (check: LimitCheck) => boolean): EffectiveLimit[] => {
      const limits = getApplicableLimits(cluster, user, association, qos, partition);
      return [
        ...listTestedLimits(limits)
          .filter(isSelected)
          .map((check) => this.#describeCheck(check, association)),
        ...listMaskedLimits(limits)
          .filter(({ check }) => isSelected(check))
          .map(({ check, maskingCheck }) => ({
            ...this.#describeCheck(check, association),
            used: undefined,
            maskedBy: getLimitSettingPath(maskingCheck),
          })),
      ];
    };
    const commonKey = `${partition} ${qos.name} ${this.#state ? association?.counterId : ''}`;
    const common = this.#commonLimits.getOrInsertComputed(commonKey, () => {
      const qosLimits = listLimits(({ owner }) => isQos(owner));
      const partitionQos = cluster.qos.get(cluster.setup.partitions[partition].QOS ?? '');
      const maskingLimits = qosLimits.filter(({ setting }) => this.#canMaskAssociation(setting));
      return {
        limits: [...listPartitionLimits(cluster, partition, qos), ...qosLimits],
        maskingKey: JSON.stringify([
          maskingLimits.map(({ setting, resource }) => [setting, resource]),
          [qos.LimitFactor, partitionQos?.LimitFactor, qos.Flags.includes('OverPartQOS'), qos.UsageFactor === 0],
        ]),
      };
    });
    if (association === undefined) return common.limits;
    const associationLimits = this.#associationLimits
      .getOrInsertComputed(association, () => new Map())
      .getOrInsertComputed(common.maskingKey, () => listLimits(({ owner }) => !isQos(owner)));
    return [...common.limits, ...associationLimits];
  }

  /** Whether some association sets the limit that the QOS limit at `setting` would mask. */
  #canMaskAssociation(setting: string): boolean {
    const name = setting.slice(setting.lastIndexOf('.') + 1);
    return this.cluster.associations.hasSetting(name.replace(/(?<=Jobs)Per(?:User|Account)$/, ''));
  }

  #describeCheck(check: LimitCheck, association: Association | undefined): EffectiveLimit {
    const scope = getCheckScope(check);
    const resource = this.cluster.tres.names[check.tres];
    return {
      scope,
      measure: check.limit.measure,
      resource,
      limit: check.max,
      setting: getLimitSettingPath(check),
      sharedPartitions: scope === 'job' ? [] : this.#listSharedPartitions(check, association as Association, resource),
      used: this.#state && scope !== 'job' ? getUsedAmount(this.#state, check) : undefined,
    };
  }

  /** A job is charged to a counter even in a partition where the limit is masked. */
  #listSharedPartitions({ owner, limit }: LimitCheck, association: Association, resource?: string): readonly string[] {
    const { cluster } = this;
    const isUserCounter = !isQos(owner) && (limit.scope === 'user' || owner.user !== undefined);
    const key = isQos(owner) ? `qos ${owner.name}` : isUserCounter ? association.counterId : 'account';
    return this.#sharedPartitions.getOrInsertComputed(`${key} ${resource}`, () => {
      const partitions = cluster.setup.partitions.filter(({ name, QOS }, index) => {
        if (!this.#hasPartitionResource(index, resource)) return false;
        if (isQos(owner))
          return QOS === owner.name || (this.#grantedQos.has(owner.name) && isQosAllowed(cluster, index, owner.name));
        const { user = '', account } = association;
        return !isUserCounter || cluster.associations.find(user, account, name) === association;
      });
      return partitions.length > 1 ? partitions.map(({ name }) => name) : [];
    });
  }

  /** A maximum of GPUs has no effect in a partition without any. */
  #isRelevant({ measure, resource }: EffectiveLimit, partition: number): boolean {
    return measure === 'minimum' || this.#hasPartitionResource(partition, resource);
  }

  #hasPartitionResource(partition: number, resource: string | undefined): boolean {
    if (!resource?.startsWith('gres/')) return true;
    const { nodes, partitions } = this.cluster.setup;
    return this.#hasResource.getOrInsertComputed(`${partition} ${resource}`, () =>
      partitions[partition].Nodes.some((node) => hasGres(nodes[node], resource)),
    );
  }
}

function getCheckScope({ limit: { scope }, owner }: LimitCheck): LimitScope {
  if (scope !== 'group') return scope;
  if (isQos(owner) || owner.parent === undefined) return 'all';
  return owner.user === undefined ? 'account' : 'user';
}

/** Of several limits on the same quantity of one job, only the strictest has an effect. */
function keepStrictestJobLimits(limits: readonly EffectiveLimit[]): EffectiveLimit[] {
  const isJobLimit = ({ scope, maskedBy }: EffectiveLimit): boolean => scope === 'job' && maskedBy === undefined;
  const strictest = new Map<string, EffectiveLimit>();
  for (const limit of limits.filter(isJobLimit)) {
    const key = getQuantityKey(limit);
    const excess = limit.limit - strictest.getOrInsert(key, limit).limit;
    if (limit.measure === 'minimum' ? excess > 0 : excess < 0) strictest.set(key, limit);
  }
  return [...strictest.values(), ...limits.filter((limit) => !isJobLimit(limit))];
}

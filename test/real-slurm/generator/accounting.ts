import type { Settings } from '../scenario.ts';
import type { GeneratedCluster, User } from './cluster.ts';
import { ASSOCIATION_LIMITS, generateLimits, QOS_LIMITS } from './limits.ts';

const USERS = ['alice', 'bob', 'carol', 'dave', 'erin', 'frank'];
const QOS_FLAGS =
  'DenyOnLimit OverPartQOS NoReserve PartitionTimeLimit PartitionMaxNodes PartitionMinNodes NoDecay UsageFactorSafe';

/** Partitions and limits refer to these names, so they come first. */
export function generateNames(cluster: GeneratedCluster): void {
  const { random } = cluster;
  cluster.qos = [
    'normal',
    ...(random.hasFeature('preempt-qos', 0.1) || random.hasFeature('job-qos', 0.5) ? ['high', 'low'] : []),
  ];
  cluster.accounts = ['physics', 'biology', 'chemistry'].slice(0, random.nextInt(1, 3));
  cluster.users = USERS.slice(0, random.nextInt(3, 6)).map((name) => ({
    name,
    accounts: random.sample(cluster.accounts, random.usesFeature('several-accounts', 0.5) ? 2 : 1),
    qos: random.usesFeature('restricted-qos', 0.4) ? ['normal'] : cluster.qos,
  }));
}

function generateQosSettings(cluster: GeneratedCluster): Settings {
  const { random } = cluster;
  const settings = generateLimits(cluster, QOS_LIMITS, 0.5);
  const flags = QOS_FLAGS.split(' ').filter(
    (flag) => random.hasFeature(flag, flag === 'DenyOnLimit' ? 0.2 : 0.07) && random.nextBoolean(0.5),
  );
  if (flags.length) settings.Flags = flags.join();
  if (random.usesFeature('usage-factor', 0.6)) settings.UsageFactor = random.pick([0, 0.5, 2, 3]);
  if (random.hasFeature('limit-factor', 0.05) && random.nextBoolean(0.5)) settings.LimitFactor = random.pick([0.5, 2]);
  if (random.hasFeature('prio-threshold', 0.03) && random.nextBoolean(0.5))
    settings.MinPrioThresh = random.pick([500, 3000]);
  return settings;
}

export function generateQos(cluster: GeneratedCluster): Record<string, Settings> {
  const { random } = cluster;
  const priorities: Settings = { low: 0, normal: 10, high: random.pick([20, 100]) };
  const qos: Record<string, Settings> = {};
  for (const name of cluster.qos) qos[name] = { Priority: priorities[name], ...generateQosSettings(cluster) };
  if (random.hasFeature('preempt-qos') && !random.hasFeature('preempt-partition')) {
    qos.high.Preempt = random.pick(['low', 'low,normal']);
    if (random.nextBoolean(0.7)) qos.normal.Preempt = 'low';
    if (random.nextBoolean(0.3)) qos.low.PreemptMode = random.pick(['cancel', 'requeue']);
    if (random.hasFeature('grace', 0.3)) qos.low.GraceTime = random.pick([60, 120, 300]);
    if (random.hasFeature('preempt-within', 0.1)) qos.normal.PreemptMode = 'within,requeue';
    if (random.hasFeature('qos-exempt-time')) qos.low.PreemptExemptTime = '00:05:00';
  }
  for (const { name, settings } of cluster.partitions) {
    if (!random.hasFeature('partition-qos', 0.45) || random.nextBoolean(0.3)) continue;
    settings.QOS = random.nextBoolean(0.3) ? 'shared' : `p_${name}`;
    qos[settings.QOS] ??= generateQosSettings(cluster);
  }
  return qos;
}

function generateAssociationSettings(cluster: GeneratedCluster, limitProbability: number): Settings {
  const { random } = cluster;
  const settings = random.hasFeature('association-limits', 0.5)
    ? generateLimits(cluster, ASSOCIATION_LIMITS, limitProbability)
    : {};
  if (random.hasFeature('shares', 0.5))
    settings.Fairshare = random.usesFeature('parent-shares', 0.3) ? 'parent' : random.pick([1, 2, 5, 10, 30]);
  if (random.hasFeature('weight-Assoc') && random.nextBoolean(0.6)) settings.Priority = random.nextInt(1, 10);
  return settings;
}

export function generateAccounts(cluster: GeneratedCluster): Record<string, Settings> {
  const accounts: Record<string, Settings> = {};
  if (cluster.random.hasFeature('account-tree', 0.35)) accounts.science = generateAssociationSettings(cluster, 0.3);
  for (const name of cluster.accounts) {
    const parent: Settings = accounts.science && cluster.random.nextBoolean(0.7) ? { Parent: 'science' } : {};
    accounts[name] = { ...parent, ...generateAssociationSettings(cluster, 0.4) };
  }
  return accounts;
}

function generateAssociations(cluster: GeneratedCluster, user: User, isInLab: boolean): Settings | Settings[] {
  const { random } = cluster;
  const scopes: Settings[] = user.accounts.map((Account) => ({ Account }));
  if (random.usesFeature('partition-associations', 0.5))
    scopes.push({ ...scopes[0], Partition: random.pick(cluster.partitions).name });
  const qos: Settings =
    user.qos.length > 1
      ? { QOS: user.qos.join(), DefaultQOS: random.usesFeature('default-qos', 0.4) ? 'low' : 'normal' }
      : {};
  const associations = scopes.map((scope) => ({ ...scope, ...qos, ...generateAssociationSettings(cluster, 0.3) }));
  if (isInLab) associations[0].Groups = 'lab';
  return associations.length > 1 ? associations : associations[0];
}

export function generateUsers(cluster: GeneratedCluster): Record<string, Settings | Settings[]> {
  const isInLab = (index: number): boolean => cluster.random.hasFeature('unix-groups') && index % 2 === 0;
  return Object.fromEntries(
    cluster.users.map((user, index) => [user.name, generateAssociations(cluster, user, isInLab(index))]),
  );
}

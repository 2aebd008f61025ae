// Partitions, QOSs and associations, in the combinations that production sites use.
import type { Settings } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';
import { countGpus, listAccounts, type NodeGroup, type ProductionCluster, type SubmitTarget } from './model.ts';

const DAY_MIN = 1440;
const USERS = 'ana ben chen dara eli fay gus hana ivo jun kai lena'.split(' ');
const ACCOUNTS = ['astro', 'bio', 'chem', 'ml'];

export function generateAccountByUser(random: SeededRandom): Map<string, string> {
  const accounts = ACCOUNTS.slice(0, random.nextInt(2, 4));
  return new Map(USERS.slice(0, random.nextInt(6, 12)).map((user, index) => [user, accounts[index % accounts.length]]));
}

/** Formats a TRES limit of about `fraction` of the group's capacity, and at least one node's. */
function generateTresLimit(random: SeededRandom, group: NodeGroup, fraction: number): string {
  const nodeCount = Math.ceil(group.nodeNames.length * fraction);
  const cpuLimit = `cpu=${nodeCount * group.cpuCount}`;
  const typedLimits = Object.entries(group.gpuCounts).map(([type, count]) => `gres/gpu:${type}=${nodeCount * count}`);
  const gpuLimit = `gres/gpu=${nodeCount * countGpus(group)}`;
  if (random.nextBoolean(0.15)) return `node=${nodeCount}`;
  if (typedLimits.length) return random.pick([gpuLimit, gpuLimit, `${cpuLimit},${gpuLimit}`, typedLimits.join()]);
  return random.pick([cpuLimit, cpuLimit, `${cpuLimit},mem=${nodeCount * group.memoryMiB}`]);
}

/** Adds a partition, and one submit target for each of its node groups. */
function addPartition(
  cluster: ProductionCluster,
  name: string,
  groups: NodeGroup[],
  settings: Settings & { MaxTime: number },
  access: Pick<SubmitTarget, 'qos' | 'account'> = {},
): void {
  const { random } = cluster;
  const partition: Settings = { Nodes: groups.map((group) => group.hostlist).join(), ...settings };
  if (random.hasFeature('default-time', 0.6))
    partition.DefaultTime = Math.min(settings.MaxTime, random.pick([30, 60, 120]));
  if (random.hasFeature('billing', 0.4)) {
    partition.TRESBillingWeights = `CPU=1.0,Mem=0.25G${groups.some(countGpus) ? ',GRES/gpu=16.0' : ''}`;
  }
  cluster.partitions[name] = partition;
  for (const group of groups) {
    const maxNodeCount = Math.min(group.nodeNames.length, Number(settings.MaxNodes ?? Infinity));
    cluster.targets.push({ partitions: [name], group, maxNodeCount, maxTimeMin: settings.MaxTime, ...access });
  }
}

function addPublicPartition(cluster: ProductionCluster, name: string, groups: NodeGroup[]): void {
  const { random } = cluster;
  const [group] = groups;
  const hasGpus = countGpus(group) > 0;
  const settings: Settings = { PriorityTier: 2 };
  if (name === 'cpu') settings.Default = 'YES';
  if (random.hasFeature('partition-preemption')) settings.PreemptMode = 'OFF';
  if (random.hasFeature('partition-qos', 0.6) && random.nextBoolean(0.8)) {
    const limit = random.pick(['MaxTRESPerUser', 'MaxTRESPerUser', 'MaxTRESPerAccount']);
    const qos: Settings = { [limit]: generateTresLimit(random, group, random.pick([0.3, 0.5])) };
    if (hasGpus && random.hasFeature('min-gpus', 0.3)) qos.MinTRESPerJob = 'gres/gpu=1';
    if (random.hasFeature('deny-on-limit', 0.4)) qos.Flags = 'DenyOnLimit';
    settings.QOS = `part_${name}`;
    cluster.qos[settings.QOS] = qos;
  }
  if (hasGpus && random.hasFeature('gpu-defaults', 0.3)) {
    settings.DefCpuPerGPU = 4;
    if (random.nextBoolean(0.6)) settings.DefMemPerGPU = 16000;
  } else if (random.hasFeature('partition-memory', 0.25)) {
    settings.DefMemPerCPU = Math.floor(
      Math.min(...groups.map(({ memoryMiB, cpuCount }) => memoryMiB / cpuCount)) * 0.95,
    );
    if (random.hasFeature('max-mem-per-cpu', 0.4)) settings.MaxMemPerCPU = settings.DefMemPerCPU;
  }
  if (name === 'cpu' && random.hasFeature('whole-nodes', 0.12)) settings.OverSubscribe = 'EXCLUSIVE';
  if (random.usesFeature('max-nodes', 0.5)) settings.MaxNodes = random.pick([1, 2, 4]);
  if (random.usesFeature('least-loaded', 0.4)) settings.LLN = 'YES';
  addPartition(cluster, name, groups, { ...settings, MaxTime: random.pick([1, 2, 3, 7]) * DAY_MIN });
}

function addPublicPartitions(cluster: ProductionCluster): void {
  const { random, groups } = cluster;
  const getPartitionName = (group: NodeGroup): string => {
    if (group.name === 'hm') return 'bigmem';
    if (!countGpus(group)) return 'cpu';
    return random.hasFeature('partition-per-model', 0.5) ? `gpu_${group.name}` : 'gpu';
  };
  for (const [name, members] of Map.groupBy(groups, getPartitionName)) addPublicPartition(cluster, name, members);
  if (random.hasFeature('short-partition', 0.5)) {
    const priority: Settings = random.pick<Settings>([{ PriorityTier: 3 }, { PriorityTier: 2, PriorityJobFactor: 5 }]);
    if (random.hasFeature('partition-preemption')) priority.PreemptMode = 'OFF';
    addPartition(cluster, 'short', groups, { ...priority, MaxTime: random.pick([60, 240]) });
  }
}

/** Each owner has a high-tier partition on some nodes, or a QOS with a group limit of the same size. */
function addCondominiums(cluster: ProductionCluster): void {
  const { random } = cluster;
  for (const account of random.sample(listAccounts(cluster), random.nextInt(1, 3))) {
    const target = random.pick(cluster.targets.filter(({ account }) => account === undefined));
    const name = `own_${account}`;
    if (random.hasFeature('qos-preemption')) {
      const limit = generateTresLimit(random, target.group, 0.5);
      cluster.qos[name] = { Priority: 100, GrpTRES: limit, Preempt: 'scavenger', Flags: 'OverPartQOS' };
      cluster.ownerByQos.set(name, account);
      cluster.targets.push({ ...target, qos: name, account }, { ...target, qos: name, account });
      continue;
    }
    const nodeNames = target.group.nodeNames.slice(-random.nextInt(1, Math.ceil(target.group.nodeNames.length / 2)));
    const group = { ...target.group, nodeNames, hostlist: nodeNames.join() };
    const settings: Settings = { PriorityTier: 10, AllowAccounts: account };
    if (random.hasFeature('partition-preemption')) settings.PreemptMode = 'OFF';
    addPartition(cluster, name, [group], { ...settings, MaxTime: 14 * DAY_MIN }, { account });
    cluster.targets.push(cluster.targets[cluster.targets.length - 1]);
  }
}

function addPreemptibleTargets(cluster: ProductionCluster): void {
  const { random } = cluster;
  const settings: Settings = { PreemptMode: random.pick(['REQUEUE', 'REQUEUE', 'CANCEL']) };
  if (random.hasFeature('grace', 0.4)) settings.GraceTime = random.pick([60, 120, 300]);
  if (random.hasFeature('partition-preemption')) {
    addPartition(cluster, 'scavenge', cluster.groups, { ...settings, PriorityTier: 1, MaxTime: 2 * DAY_MIN });
    return;
  }
  if (random.hasFeature('qos-exempt-time', 0.2)) settings.PreemptExemptTime = '00:10:00';
  if (random.hasFeature('no-reserve', 0.2)) settings.Flags = 'NoReserve';
  cluster.qos.scavenger = { Priority: 0, UsageFactor: random.pick([0, 0.25, 1]), ...settings };
  if (random.nextBoolean(0.7)) cluster.qos.normal.Preempt = 'scavenger';
  if (random.hasFeature('scavenge-partition', 0.5)) {
    const partition = { AllowQos: 'scavenger', PriorityTier: random.pick([1, 2]), MaxTime: 2 * DAY_MIN };
    addPartition(cluster, 'scavenge', cluster.groups, partition, { qos: 'scavenger' });
  } else {
    const publicTargets = cluster.targets.filter(({ account, qos }) => !account && !qos);
    cluster.targets.push(...publicTargets.map((target) => ({ ...target, qos: 'scavenger' })));
  }
}

function addServiceLevels(cluster: ProductionCluster): void {
  const { random, qos } = cluster;
  qos.debug = { Priority: 200, MaxWall: 30, MaxJobsPerUser: 1, MaxSubmitJobsPerUser: 4 };
  qos.long = { Priority: 5, Flags: 'PartitionTimeLimit', GrpTRES: generateTresLimit(random, cluster.groups[0], 0.3) };
  qos.high = { Priority: 100, UsageFactor: 2, MaxJobsPerAccount: random.nextInt(3, 8) };
  if (random.hasFeature('qos-preemption')) qos.high.Preempt = random.pick(['scavenger', 'scavenger,normal']);
  for (const target of random.sample(cluster.targets, 3)) {
    const name = random.pick(['debug', 'long', 'high', 'high']);
    const maxTimeMin = { debug: 30, long: 14 * DAY_MIN }[name] ?? target.maxTimeMin;
    cluster.targets.push({ ...target, qos: name, maxTimeMin });
  }
}

/** Adds targets that list two partitions, as users do to start in whichever has room first. */
function addMultiPartitionTargets({ random, targets }: ProductionCluster): void {
  for (const target of random.sample(targets, 4)) {
    const alternatives = targets.filter(
      (other) =>
        other.partitions.length === 1 &&
        other.partitions[0] !== target.partitions[0] &&
        other.qos === target.qos &&
        (!other.account || other.account === target.account) &&
        other.group.name === target.group.name,
    );
    if (!alternatives.length) continue;
    const other = random.pick(alternatives);
    const maxTimeMin = Math.min(target.maxTimeMin, other.maxTimeMin);
    targets.push({ ...target, partitions: [...target.partitions, ...other.partitions], maxTimeMin });
  }
}

/** Fills in `cluster.partitions`, `cluster.qos` and `cluster.targets`. */
export function addPolicy(cluster: ProductionCluster): void {
  const { random } = cluster;
  const hasQosPreemption = random.hasFeature('qos-preemption', 0.35);
  const hasPreemption = random.hasFeature('partition-preemption', hasQosPreemption ? 0 : 0.55) || hasQosPreemption;
  cluster.qos.normal = { Priority: 10 };
  if (random.hasFeature('job-count-limits', 0.3)) cluster.qos.normal.MaxJobsPerUser = random.nextInt(4, 12);
  if (random.hasFeature('submit-limits', 0.15)) cluster.qos.normal.MaxSubmitJobsPerUser = random.pick([50, 200]);
  if (random.hasFeature('accrue-limits', 0.25)) cluster.qos.normal.MaxJobsAccruePerUser = random.nextInt(2, 5);
  addPublicPartitions(cluster);
  if (random.hasFeature('service-levels', 0.4)) addServiceLevels(cluster);
  if (random.hasFeature('condominiums', 0.6)) addCondominiums(cluster);
  if (hasPreemption) addPreemptibleTargets(cluster);
  if (random.hasFeature('several-partitions', 0.5)) addMultiPartitionTargets(cluster);
}

export function generateAccounts(cluster: ProductionCluster): Record<string, Settings> {
  const { random, groups } = cluster;
  const accounts: Record<string, Settings> = random.hasFeature('account-tree', 0.3)
    ? { science: { Fairshare: 20 } }
    : {};
  const cpuCount = groups[0].cpuCount * groups[0].nodeNames.length;
  for (const name of listAccounts(cluster)) {
    const account: Settings = { Fairshare: random.pick([1, 1, 10, 40]) };
    if (accounts.science && random.nextBoolean(0.6)) account.Parent = 'science';
    if (random.hasFeature('account-limits', 0.3)) account.GrpTRES = generateTresLimit(random, random.pick(groups), 0.9);
    if (random.hasFeature('running-minutes', 0.15)) account.GrpTRESRunMins = `cpu=${cpuCount * DAY_MIN}`;
    if (random.hasFeature('budgets', 0.08)) account.GrpTRESMins = `cpu=${cpuCount * random.pick([600, 3000])}`;
    accounts[name] = account;
  }
  return accounts;
}

export function generateUsers({ random, accountByUser, qos, ownerByQos }: ProductionCluster): Record<string, Settings> {
  const jobQosNames = Object.keys(qos).filter((name) => !name.startsWith('part_'));
  const users: Record<string, Settings> = {};
  for (const [user, account] of accountByUser) {
    const allowedNames = jobQosNames.filter((name) => (ownerByQos.get(name) ?? account) === account);
    users[user] = { Account: account, QOS: allowedNames.join(), DefaultQOS: 'normal' };
    if (random.hasFeature('parent-shares', 0.15)) users[user].Fairshare = 'parent';
  }
  return users;
}

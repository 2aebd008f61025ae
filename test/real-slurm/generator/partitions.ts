import type { Settings } from '../scenario.ts';
import { type GeneratedCluster, generateMinutes, listNodeNames, type NodeGroup, type Partition } from './cluster.ts';

const PARTITION_NAMES: Record<string, string> = { g: 'gpu', c: 'cpu', v: 'volta' };

function generateLimits(cluster: GeneratedCluster, groups: NodeGroup[]): Settings {
  const { random } = cluster;
  const settings: Settings = {};
  const { cpus, memoryMiB, gpus } = groups[0];
  if (random.nextBoolean(0.7))
    settings.MaxTime = random.usesFeature('short-max-time', 0.6)
      ? generateMinutes(cluster, 0.3, 0.8)
      : random.pick([240, '1-00:00:00']);
  if (random.usesFeature('default-time', 0.7)) settings.DefaultTime = generateMinutes(cluster, 0.1, 0.3);
  if (random.usesFeature('max-nodes', 0.6)) settings.MaxNodes = random.nextInt(1, 3);
  if (random.usesFeature('min-nodes', 0.2)) settings.MinNodes = 2;
  if (random.usesFeature('max-cpus-per-node', 0.5)) settings.MaxCPUsPerNode = cpus - random.pick([2, cpus / 2]);
  if (random.usesFeature('partition-memory', 0.7)) {
    const perCpu = Math.floor(memoryMiB / cpus);
    const choices: Settings[] = [
      { DefMemPerCPU: perCpu },
      { DefMemPerCPU: perCpu / 2, MaxMemPerCPU: perCpu },
      { DefMemPerNode: memoryMiB / 4, MaxMemPerNode: memoryMiB / 2 },
    ];
    Object.assign(settings, random.pick(choices));
  }
  if (gpus && random.usesFeature('gpu-defaults', 0.7)) {
    if (random.nextBoolean(0.7)) settings.DefCpuPerGPU = Math.max(1, Math.floor(cpus / gpus / random.pick([1, 2])));
    if (random.nextBoolean(0.5)) settings.DefMemPerGPU = Math.floor(memoryMiB / gpus / random.pick([1, 2]));
  }
  return settings;
}

function generateAccess(cluster: GeneratedCluster, defaultName: string): Settings {
  const { random } = cluster;
  const settings: Settings = {};
  if (random.usesFeature('unix-groups', 0.6)) settings.AllowGroups = 'lab';
  if (random.usesFeature('partition-accounts', 0.6))
    settings[random.pick(['AllowAccounts', 'DenyAccounts'])] = random.pick(cluster.accounts);
  if (random.usesFeature('partition-qos-lists', 0.6))
    settings[random.pick(['AllowQos', 'DenyQos'])] = random.pick(cluster.qos);
  if (random.hasFeature('closed-partitions', 0.03) && random.nextBoolean(0.5))
    settings[random.pick(['RootOnly', 'ReqResv'])] = 'YES';
  if (random.hasFeature('partition-states') && random.hasFeature('alternate', 0.3)) settings.Alternate = defaultName;
  if (random.usesFeature('partition-states', 0.3)) settings.State = random.pick(['DOWN', 'DRAIN', 'INACTIVE']);
  return settings;
}

function generateScheduling(cluster: GeneratedCluster, groups: NodeGroup[]): Settings {
  const { random } = cluster;
  const settings: Settings = {};
  if (random.hasFeature('tiers', 0.25) || random.hasFeature('preempt-partition'))
    settings.PriorityTier = random.nextInt(1, 3);
  if (random.hasFeature('partition-priority', 0.2)) settings.PriorityJobFactor = random.pick([1, 5, 10, 20]);
  if (random.hasFeature('preempt-partition') && random.nextBoolean(0.5))
    settings.PreemptMode = random.pick(['OFF', 'CANCEL', 'REQUEUE']);
  if (random.hasFeature('preempt-partition') && random.hasFeature('grace', 0.3))
    settings.GraceTime = random.pick([60, 120, 300]);
  if (random.usesFeature('exclusive-partition', 0.4)) settings.OverSubscribe = 'EXCLUSIVE';
  if (random.hasFeature('exclusive-user', 0.05) && random.nextBoolean(0.4)) settings.ExclusiveUser = 'YES';
  if (random.usesFeature('partition-lln', 0.5)) settings.LLN = 'YES';
  if (random.usesFeature('over-time', 0.3)) settings.OverTimeLimit = random.nextInt(1, 5);
  if (random.hasFeature('billing', 0.25)) {
    const gpu = groups.some((group) => group.gpus) ? [`GRES/gpu=${random.pick(['2.0', '8.0'])}`] : [];
    settings.TRESBillingWeights = [
      `CPU=${random.pick(['1.0', '0.5'])}`,
      ...random.sample(['Mem=0.25G'], random.nextInt(0, 1)),
      ...gpu,
    ].join();
  }
  return settings;
}

/** One partition for everything or one for each model, and then some that overlap those. */
export function generatePartitions(cluster: GeneratedCluster): Record<string, Settings> {
  const { random } = cluster;
  const layout: [string, string[]][] = random.nextBoolean(0.5)
    ? [['batch', listNodeNames(cluster)]]
    : cluster.groups.map((group) => [PARTITION_NAMES[group.hostlist[0]], group.names]);
  const overlapping = random.nextInt(random.hasFeature('preempt-partition', 0.08) ? 1 : 0, 2);
  for (const name of random.sample(['short', 'long', 'owners', 'debug'], overlapping)) {
    const nodes = random.nextBoolean(0.5) ? listNodeNames(cluster) : random.pick(cluster.groups).names;
    layout.push([name, random.nextBoolean(0.6) ? nodes : nodes.slice(-Math.ceil(nodes.length / 2))]);
  }
  cluster.partitions = layout.map(([name, nodeNames], index): Partition => {
    const groups = cluster.groups.filter((group) => group.names.some((node) => nodeNames.includes(node)));
    const role = index === 0 ? { Default: 'YES' } : generateAccess(cluster, layout[0][0]);
    const settings = {
      Nodes: nodeNames.join(),
      ...role,
      ...generateLimits(cluster, groups),
      ...generateScheduling(cluster, groups),
    } as Settings;
    return { name, groups, nodeNames, settings };
  });
  return Object.fromEntries(cluster.partitions.map(({ name, settings }) => [name, settings]));
}

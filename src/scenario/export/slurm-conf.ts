// Formats a scenario's setup as slurm.conf, gres.conf and topology.conf.

import type { Node } from '../../model/cluster.ts';
import type { Config } from '../../model/config.ts';
import { hasDatabase } from '../../model/config.ts';
import { listCasedTresNames } from '../../model/gres-names.ts';
import { hasSuspendTime } from '../../model/node-lifecycle.ts';
import { RELEASES } from '../../model/release.ts';
import type { Scenario } from '../../model/scenario.ts';
import { isSharedGres, listGpuShares, listGpuTypes } from '../../model/shared-gres.ts';
import { type ConfPair, formatConfLine } from '../../slurm/files/conf.ts';
import { foldHostlist, formatIndices } from '../../slurm/hostlist.ts';
import { BLOCK_SETTINGS } from '../../slurm/settings/block.ts';
import { CONFIG_SETTINGS, RELEASE_DEPENDENT_SETTINGS, SLURM_MAX_JOB_COUNT } from '../../slurm/settings/config.ts';
import { NODE_SETTINGS, SWITCH_SETTINGS } from '../../slurm/settings/node.ts';
import { PARTITION_SETTINGS } from '../../slurm/settings/partition.ts';
import type { WriteContext } from '../../slurm/settings/table.ts';

/** Nodes for which `createLines` returns equal results share their lines. */
function formatNodeLines(nodes: readonly Node[], createLines: (node: Node) => ConfPair[][]): string[] {
  const groups = Map.groupBy(nodes, (node) => createLines(node).map(formatConfLine).join('\n'));
  return [...groups].flatMap(([lines, group]) => {
    const hostlist = foldHostlist(group.map(({ name }) => name));
    return lines.split('\n').map((line) => `NodeName=${hostlist} ${line}`);
  });
}

/** These are not settings of Slurm. */
const NO_DURATIONS = { BootDuration: 0, PrologDuration: 0, EpilogDuration: 0 };

/** slurmctld does not start with a SuspendTime and without these programs. */
const POWER_SAVING_LINES = [
  '# Replace these with programs that power the given nodes up and down.',
  'ResumeProgram=/bin/true',
  'SuspendProgram=/bin/true',
];

/** Includes the settings whose default in a scenario differs from Slurm's. */
function createConfigPairs(
  { release, config, nodes, switches, blockTopology }: Scenario,
  context: WriteContext,
): ConfPair[] {
  const gres = nodes.flatMap((node) => node.Gres);
  const allGresTres = listCasedTresNames(gres);
  const restoreCase = (tres: string): string => allGresTres.find((name) => name.toLowerCase() === tres) ?? tres;
  const maxJobCount = config.MaxJobCount === SLURM_MAX_JOB_COUNT ? undefined : config.MaxJobCount;
  const pairs = new Map([
    ['ClusterName', config.ClusterName],
    ['SlurmctldHost', 'localhost'],
    ['AccountingStorageType', config.AccountingStorageType],
    ['AccountingStorageEnforce', config.AccountingStorageEnforce.join(',')],
    ['TopologyPlugin', blockTopology ? 'topology/block' : switches.length > 0 ? 'topology/tree' : ''],
    ...RELEASE_DEPENDENT_SETTINGS.map(
      (key) => [key, RELEASES[release].defaultsToConsumableResources ? '' : config[key]] as const,
    ),
    // Slurm rejects PriorityDecayHalfLife=0 unless PriorityUsageResetPeriod is set.
    ['PriorityUsageResetPeriod', config.PriorityDecayHalfLife === 0 ? config.PriorityUsageResetPeriod : ''],
    ...CONFIG_SETTINGS.formatSettings(
      { ...config, ...NO_DURATIONS, ExplicitGres: [], OneSharingGres: undefined, MaxJobCount: maxJobCount },
      context,
    ),
    ['GresTypes', [...new Set([...config.GresTypes, ...gres.map(({ name }) => name)])].join(',')],
    ['AccountingStorageTRES', [...new Set(config.AccountingStorageTRES?.map(restoreCase) ?? allGresTres)].join(',')],
  ]);
  // Without a database, Slurm rejects AccountingStorageEnforce and AccountingStorageTRES.
  const needsDatabase = (key: string): boolean => /^AccountingStorage(?:Enforce|TRES)$/.test(key);
  return [...pairs].filter(([key, text]) => text !== '' && (hasDatabase(config) || !needsDatabase(key)));
}

export function formatSlurmConf(scenario: Scenario, context: WriteContext): string[] {
  const createHardwareLines = ({
    GpuCores,
    GpuLinks,
    GpuShares,
    BootDuration,
    Dynamic,
    PowerState,
    LastBusyTime,
    ...node
  }: Node): ConfPair[][] => [
    // Slurm drains an invalid node itself.
    NODE_SETTINGS.formatSettings(node.invalidReason ? { ...node, State: undefined, Reason: undefined } : node, context),
  ];
  return [
    `# For Slurm ${scenario.release}. Set SlurmctldHost, and add the paths, users and plugins of your own site.`,
    ...createConfigPairs(scenario, context).map((pair) => formatConfLine([pair])),
    ...(scenario.jobSubmit === undefined ? [] : ['JobSubmitPlugins=lua']),
    ...(hasSuspendTime(scenario) ? POWER_SAVING_LINES : []),
    '',
    ...formatNodeLines(
      scenario.nodes.filter(({ isAbsent }) => !isAbsent),
      createHardwareLines,
    ),
    '',
    ...scenario.partitions.map((partition) =>
      formatConfLine([['PartitionName', partition.name], ...PARTITION_SETTINGS.formatSettings(partition, context)]),
    ),
  ];
}

/** Consecutive GPUs with equal attributes share a line. */
function createGresLines(node: Node, { ExplicitGres: explicitGres, OneSharingGres }: Config): ConfPair[][] {
  const { Gres, GpuCores, GpuLinks } = node;
  const groups: { pairs: ConfPair[]; gpus: number[] }[] = [];
  for (const [gpu, Type = ''] of listGpuTypes(Gres).entries()) {
    const attributes = {
      Type,
      Cores: formatIndices(GpuCores?.[gpu] ?? []),
      Links: GpuLinks?.[gpu].join(',') ?? '',
      Flags: explicitGres.includes('gpu') ? 'explicit' : '',
    };
    const pairs = Object.entries(attributes).filter(([, text]) => text !== '');
    if (groups.length === 0 || groups[groups.length - 1].pairs.join() !== pairs.join())
      groups.push({ pairs, gpus: [] });
    groups[groups.length - 1].gpus.push(gpu);
  }
  const formatDeviceFiles = (gpus: readonly number[]): string => foldHostlist(gpus.map((gpu) => `/dev/nvidia${gpu}`));
  const sharedLines = listGpuShares(node).flatMap(({ entry, count }, gpu) => {
    if (entry === undefined || count === 0) return [];
    const { name, type } = entry;
    const Flags = `${OneSharingGres.includes(name) ? 'one' : 'all'}_sharing${explicitGres.includes(name) ? ',explicit' : ''}`;
    return [
      Object.entries({
        Name: name,
        ...(type && { Type: type }),
        File: formatDeviceFiles([gpu]),
        Count: String(count),
        Flags,
      }),
    ];
  });
  const countOnlyLines = Gres.filter((gres) => gres.name !== 'gpu' && !isSharedGres(gres)).map(
    ({ name, type, count }) =>
      Object.entries({
        Name: name,
        ...(type && { Type: type }),
        Count: String(count),
        Flags: explicitGres.includes(name) ? 'CountOnly,explicit' : 'CountOnly',
      }),
  );
  return [
    ...groups.map(({ pairs, gpus }): ConfPair[] => [['Name', 'gpu'], ['File', formatDeviceFiles(gpus)], ...pairs]),
    ...sharedLines,
    ...countOnlyLines,
  ];
}

export function formatGresConf({ nodes, config }: Scenario): string[] {
  const gresNodes = nodes.filter((node) => node.Gres.some(({ count }) => count > 0));
  return [
    "# The device files are named as by NVIDIA's driver.",
    'AutoDetect=off',
    ...formatNodeLines(gresNodes, (node) => createGresLines(node, config)),
  ];
}

export function formatTopologyConf({ switches, blockTopology }: Scenario, context: WriteContext): string[] {
  if (blockTopology !== undefined) {
    const { blocks, sizes } = blockTopology;
    return [
      ...blocks.map((block) =>
        formatConfLine([['BlockName', block.name], ...BLOCK_SETTINGS.formatSettings(block, context)]),
      ),
      ...(sizes.length > 0 ? [`BlockSizes=${sizes}`] : []),
    ];
  }
  return switches.map((switchRecord) =>
    formatConfLine([['SwitchName', switchRecord.name], ...SWITCH_SETTINGS.formatSettings(switchRecord, context)]),
  );
}

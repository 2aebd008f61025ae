// Creates the scenario sections for a cluster's setup: config, nodes, topology, partitions, QOSs, accounts and users.

import type { ConfPair } from '../../slurm/files/conf.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import { ACCOUNT_SETTINGS, QOS_SETTINGS } from '../../slurm/settings/accounting.ts';
import { CONFIG_SETTINGS } from '../../slurm/settings/config.ts';
import { NODE_SETTINGS } from '../../slurm/settings/node.ts';
import { PARTITION_SETTINGS } from '../../slurm/settings/partition.ts';
import type { SettingTable } from '../../slurm/settings/table.ts';
import { memoize } from '../../util/memoize.ts';
import type { PlainMap, PlainValue } from '../tree.ts';
import type { ImportedCluster, NodeSettings, Settings } from './imported-cluster.ts';
import { createPlainMap } from './plain.ts';
import {
  checkClusterChoice,
  defineReferencedEntities,
  removeRedundantSettings,
  removeUnknownNodes,
  removeUnknownPartitions,
  replaceAllocNodesByCaveats,
} from './references.ts';
import { createTopologySections } from './switches.ts';
import { createUsersSection } from './users.ts';

export function completeSetup(cluster: ImportedCluster): void {
  checkClusterChoice(cluster);
  removeUnknownNodes(cluster);
  removeUnknownPartitions(cluster);
  defineReferencedEntities(cluster);
  replaceAllocNodesByCaveats(cluster);
  removeRedundantSettings(cluster);
}

export function createSetupSections(cluster: ImportedCluster): Record<string, PlainValue | undefined> {
  const explicitGres: ConfPair[] =
    cluster.explicitGres.size > 0 ? [['ExplicitGres', [...cluster.explicitGres].join(',')]] : [];
  const oneSharingNames = [...cluster.isOneSharingByGres]
    .flatMap(([name, isOneSharing]) => (isOneSharing ? name : []))
    .join(',');
  const oneSharingGres: ConfPair[] = oneSharingNames === 'mps' ? [] : [['OneSharingGres', oneSharingNames || 'none']];
  const config = sortSettings(
    CONFIG_SETTINGS,
    new Map([...(cluster.config ?? []), ...explicitGres, ...oneSharingGres]),
  );
  const createSection = <Fields>(
    table: SettingTable<Fields>,
    records: ReadonlyMap<string, Settings>,
    builtInName?: string,
  ): PlainMap =>
    new Map(
      [...records]
        .filter(([name, settings]) => name !== builtInName || settings.size > 0)
        .map(([name, settings]) => [name, new Map(sortSettings(table, settings))]),
    );
  return {
    config: new Map(config.map(([key, text]) => [key, text || 'none'])),
    nodes: createNodesSection(cluster),
    ...createTopologySections(cluster),
    topologies: new Map(
      cluster.topologies.entries().map(([name, topology]) => [name, createPlainMap(createTopologySections(topology))]),
    ),
    partitions: createSection(PARTITION_SETTINGS, cluster.partitions),
    qos: createSection(QOS_SETTINGS, cluster.qos, 'normal'),
    accounts: createSection(ACCOUNT_SETTINGS, cluster.accounts, 'root'),
    users: createUsersSection(cluster),
  };
}

/** Sorts `settings` in the order of the table's `names`, with unmodelled settings last. */
function sortSettings<Fields>({ names }: SettingTable<Fields>, settings: ReadonlyMap<string, string>): ConfPair[] {
  const getSortIndex = (key: string): number => (names.includes(key) ? names.indexOf(key) : names.length);
  return [...settings].sort(([a], [b]) => getSortIndex(a) - getSortIndex(b));
}

const STATE_KEYS = ['State', 'Reason', 'PowerState', 'LastBusyTime'];

/**
 * Nodes with equal settings share an entry. STATE_KEYS go in later entries, so that they split no hostlist range.
 */
function createNodesSection({ nodes }: ImportedCluster): PlainMap {
  const entries = new Map<string, PlainMap>();
  for (const isStatePass of [false, true]) {
    const getPairs = memoize((settings: NodeSettings) =>
      sortSettings(NODE_SETTINGS, mergeBoardsIntoSockets(settings)).filter(
        ([key]) => STATE_KEYS.includes(key) === isStatePass,
      ),
    );
    const getGroupKey = memoize((settings: NodeSettings) => JSON.stringify(getPairs(settings)));
    const members = [...nodes].filter(([, settings]) => !isStatePass || STATE_KEYS.some((key) => settings.has(key)));
    for (const group of Map.groupBy(members, ([, settings]) => getGroupKey(settings)).values()) {
      const hostlist = foldHostlist(group.map(([name]) => name));
      const pairs = getPairs(group[0][1]).map(
        ([key, text]) => [key, key.startsWith('Gpu') ? text.split(key === 'GpuShares' ? ',' : ';') : text] as const,
      );
      entries.set(hostlist, new Map([...(entries.get(hostlist) ?? []), ...pairs]));
    }
  }
  return entries;
}

function mergeBoardsIntoSockets(settings: NodeSettings): NodeSettings {
  if (!settings.has('SocketsPerBoard')) return settings;
  const socketCount = Number(settings.get('SocketsPerBoard')) * Number(settings.get('Boards') ?? 1);
  return new Map([...[...settings].filter(([key]) => !/Board/.test(key)), ['Sockets', String(socketCount)]]);
}

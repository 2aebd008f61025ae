// Applies a Renamer to every name in an ImportedCluster.

import type { CaveatScope, ScopeKind } from '../../model/caveat.ts';
import { expandHostlist, foldHostlist } from '../../slurm/hostlist.ts';
import { mapExcludedNodes } from '../../slurm/settings/node-lifecycle.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import type { ImportedCluster, Settings } from '../import/imported-cluster.ts';
import { type NameKind, type Renamer, renameInRecord } from '../import/names.ts';
import { listTopologySections } from '../import/switches.ts';

/** Returns every record of settings except those of nodes, which are shared and must not be mutated. */
export function listRecords(cluster: ImportedCluster): Settings[] {
  const sections = [
    cluster.partitions,
    cluster.qos,
    cluster.accounts,
    cluster.reservations,
    ...listTopologySections(cluster),
  ];
  return [
    ...(cluster.config ? [cluster.config] : []),
    ...sections.flatMap((section) => [...section.values()]),
    ...[...cluster.users.values()].flat(),
    ...cluster.usage,
    ...cluster.jobs.map(({ fields }) => fields),
  ];
}

/** Calls `update`, which mutates its argument, on every record. Node settings are copied first. */
export function updateRecords(cluster: ImportedCluster, update: (record: Settings) => void): void {
  for (const record of listRecords(cluster)) update(record);
  for (const [name, sharedSettings] of cluster.nodes) {
    const settings = new Map(sharedSettings);
    update(settings);
    cluster.nodes.set(name, settings);
  }
}

function renameKeys<Value>(section: Map<string, Value>, rename: (name: string) => string): void {
  const entries = [...section];
  section.clear();
  for (const [name, value] of entries) section.set(rename(name), value);
}

/** The sections of a scenario, and the kinds of a caveat's scope, whose keys are names. */
const KIND_BY_SECTION: Readonly<Record<string, NameKind>> = {
  partitions: 'partition',
  qos: 'qos',
  accounts: 'account',
  users: 'user',
  reservations: 'reservation',
  licenses: 'license',
  nodes: 'node',
};

const HOSTLIST_KEYS = ['Nodes', 'NodeList', 'ReqNodeList', 'ExcNodeList'];

/** Limits, weights and usage name a licence as a TRES. */
const LICENSE_TRES = /(?<=\blicense\/)[^,=]+/gi;

export function renameInHostlist(hostlist: string, kind: NameKind, rename: Renamer): string {
  if (/^all$/i.test(hostlist)) return hostlist;
  const names = catchBadValue(() => expandHostlist(hostlist)) ?? [hostlist];
  const renamed = names.map((name) => rename(kind, name));
  return renamed.every((name, index) => name === names[index]) ? hostlist : foldHostlist(renamed);
}

export function renameInCluster(cluster: ImportedCluster, rename: Renamer): void {
  updateRecords(cluster, (record) => {
    renameInRecord(record, rename);
    for (const [key, text] of record) {
      if (key.includes('TRES'))
        record.set(
          key,
          text.replace(LICENSE_TRES, (name) => rename('license', name)),
        );
      else if (key === 'SuspendExcNodes')
        record.set(
          key,
          mapExcludedNodes(text, (name) => [name === 'ALL' ? name : rename('node', name)]),
        );
      else if (key === 'Topology' && cluster.topologies.has(text)) record.set(key, rename('switch', text));
      else if (HOSTLIST_KEYS.includes(key)) record.set(key, renameInHostlist(text, 'node', rename));
    }
  });
  for (const settings of listTopologySections(cluster).flatMap((section) => [...section.values()])) {
    const children = settings.get('Switches');
    if (children !== undefined) settings.set('Switches', renameInHostlist(children, 'switch', rename));
  }
  for (const [index, job] of cluster.jobs.entries()) {
    const allocations = job.allocations.map((allocation) => ({
      ...allocation,
      nodes: renameInHostlist(allocation.nodes, 'node', rename),
    }));
    cluster.jobs[index] = { ...job, user: rename('user', job.user), allocations };
  }
  for (const [user, account] of cluster.defaultAccounts) cluster.defaultAccounts.set(user, rename('account', account));
  for (const [user, groups] of cluster.groups)
    cluster.groups.set(user, new Set(groups.values().map((group) => rename('group', group))));
  const sections: [Map<string, unknown>, NameKind][] = [
    [cluster.nodes, 'node'],
    ...[...listTopologySections(cluster), cluster.topologies].map((section): [Map<string, unknown>, NameKind] => [
      section,
      'switch',
    ]),
    [cluster.partitions, 'partition'],
    [cluster.qos, 'qos'],
    [cluster.accounts, 'account'],
    [cluster.reservations, 'reservation'],
    [cluster.licenseLoads, 'license'],
    [cluster.users, 'user'],
    [cluster.defaultAccounts, 'user'],
    [cluster.groups, 'user'],
  ];
  for (const [section, kind] of sections) renameKeys(section, (name) => rename(kind, name));
  renameKeys(cluster.caveats, (path) => renameInPath(path, rename));
  for (const [index, { setting, scope, ...rest }] of cluster.scopedCaveats.entries())
    cluster.scopedCaveats[index] = {
      ...rest,
      setting: renameInPath(setting, rename),
      scope: scope && renameInScope(scope, rename),
    };
}

/** `path` has the form `qos.NAME.Flags` or `reservations.NAME`. NAME may contain dots. */
function renameInPath(path: string, rename: Renamer): string {
  const [, section, rest] = /^(\w+)\.(.+)$/s.exec(path) ?? [];
  if (!Object.hasOwn(KIND_BY_SECTION, section)) return path;
  const kind = KIND_BY_SECTION[section];
  const dotIndex = rest.lastIndexOf('.');
  const isWholeName = dotIndex < 0 || (kind === 'reservation' && rename(kind, rest) !== rest);
  return `${section}.${isWholeName ? rename(kind, rest) : rename(kind, rest.slice(0, dotIndex)) + rest.slice(dotIndex)}`;
}

function renameInScope(scope: CaveatScope, rename: Renamer): CaveatScope {
  const entries = Object.entries(scope) as [ScopeKind, readonly string[]][];
  return Object.fromEntries(
    entries.map(([kind, names]) => [kind, names.map((name) => rename(KIND_BY_SECTION[kind], name))]),
  );
}

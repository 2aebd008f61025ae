// Resolves the imported settings of power saving against the imported nodes.
import { foldHostlist } from '../../slurm/hostlist.ts';
import { mapExcludedNodes } from '../../slurm/settings/node-lifecycle.ts';
import { addCaveat, type ImportedCluster } from './imported-cluster.ts';

export function replaceExcludedNodes({ config }: ImportedCluster, mapName: (name: string) => readonly string[]): void {
  const text = mapExcludedNodes(config?.get('SuspendExcNodes') ?? '', mapName);
  if (text === '') config?.delete('SuspendExcNodes');
  else config?.set('SuspendExcNodes', text);
}

/** To be called once every node is known. */
export function resolvePowerSaving(cluster: ImportedCluster): void {
  const { config, nodes, partitions } = cluster;
  const suspendTimes = [
    config?.get('SuspendTime') ?? 'INFINITE',
    ...[...partitions.values()].flatMap((settings) => settings.get('SuspendTime') ?? []),
  ];
  const isEnabled = suspendTimes.some((text) => text !== 'INFINITE');
  for (const [name, settings] of nodes) {
    // scontrol also prints the SuspendTime that a node inherits.
    const ownTime = settings.get('SuspendTime');
    const hasOwnTime = ownTime !== undefined && !(cluster.nodeLoads.has(name) && suspendTimes.includes(ownTime));
    const isRedundant = (key: string): boolean =>
      !hasOwnTime && (key === 'SuspendTime' || (key === 'LastBusyTime' && !isEnabled));
    if (settings.keys().some(isRedundant)) nodes.set(name, new Map([...settings].filter(([key]) => !isRedundant(key))));
  }
  if (nodes.size === 0) return;
  const unknownNames: string[] = [];
  replaceExcludedNodes(cluster, (name) => {
    if (nodes.has(name) || name === 'ALL') return [name];
    unknownNames.push(name);
    return [];
  });
  if (unknownNames.length === 0 || !isEnabled) return;
  // scontrol prints the name of a NodeSet, but not its nodes.
  if (cluster.configDate === undefined)
    cluster.notes.add(`left ${foldHostlist(unknownNames)} out of SuspendExcNodes, as there are no such nodes`);
  else {
    const message = 'it names a node or a NodeSet that was not shown, so too many nodes may be powered down';
    addCaveat(cluster, { setting: 'config.SuspendExcNodes', message, affects: 'timing' });
  }
}

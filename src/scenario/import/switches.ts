import { foldHostlist } from '../../slurm/hostlist.ts';
import { parseName } from '../../slurm/settings/values.ts';
import type { PlainValue } from '../tree.ts';
import type { ImportedCluster, ImportedTopology, Settings } from './imported-cluster.ts';

/** `nodes` and `children` are hostlists. A switch with neither is a leaf without nodes. */
export function addSwitch(
  cluster: ImportedCluster,
  name: string,
  nodes = '',
  children = '',
  topology: ImportedTopology = cluster,
): void {
  const settings: Settings = new Map();
  if (nodes !== '' || children === '') settings.set('Nodes', foldHostlist(cluster.expandHostlist(nodes)));
  if (cluster.expandHostlist(children).length > 0) settings.set('Switches', children);
  topology.switches.set(parseName(name), settings);
}

/** `nodes` is a hostlist. */
export function addBlock(
  cluster: ImportedCluster,
  name: string,
  nodes = '',
  topology: ImportedTopology = cluster,
): void {
  topology.blocks.set(parseName(name), new Map([['Nodes', foldHostlist(cluster.expandHostlist(nodes))]]));
}

/** Adds a flat topology to `cluster.topologies`, and returns it. */
export function addTopology(cluster: ImportedCluster, name: string): ImportedTopology {
  const topology = { switches: new Map(), blocks: new Map(), blockSizes: [] };
  cluster.topologies.set(parseName(name), topology);
  return topology;
}

/** The switches and the blocks of every topology. */
export function listTopologySections(cluster: ImportedCluster): Map<string, Settings>[] {
  return [cluster, ...cluster.topologies.values()].flatMap(({ switches, blocks }) => [switches, blocks]);
}

export function createTopologySections({
  switches,
  blocks,
  blockSizes,
}: ImportedTopology): Record<string, PlainValue | undefined> {
  return { switches, blocks, block_sizes: blockSizes.join(',') || undefined };
}

// TopologyParam=SwitchAsNodeRank and BlockAsNodeRank: the order of nodes follows the default topology.
import type { Node, NodeIndex, Topology } from '../../model/cluster.ts';
import type { Config } from '../../model/config.ts';
import { RELEASES, type Release } from '../../model/release.ts';

interface NodeGroup {
  readonly Nodes: readonly NodeIndex[];
}

function listRankedGroups(
  { switches, blockTopology }: Topology,
  config: Config,
  release: Release,
): readonly NodeGroup[] {
  const { BlockAsNodeRank, SwitchAsNodeRank } = config.TopologyParam;
  const { ranksNodesByBlock, ranksNodesBySwitch } = RELEASES[release];
  if (blockTopology !== undefined) return BlockAsNodeRank && ranksNodesByBlock ? blockTopology.blocks : [];
  return SwitchAsNodeRank && ranksNodesBySwitch ? switches : [];
}

/**
 * Sorts `nodes` by the last leaf switch or block that lists them, and then in order of definition. Unlisted nodes come
 * first. Returns them with `topology` in their new indices (recording: place-switch-as-node-rank).
 */
export function rankNodes(
  nodes: readonly Node[],
  topology: Topology,
  config: Config,
  release: Release,
): Topology & { readonly nodes: readonly Node[] } {
  const groups = listRankedGroups(topology, config, release);
  if (groups.length === 0) return { nodes, ...topology };
  const ranks = nodes.map(() => -1);
  for (const [rank, { Nodes }] of groups.entries()) for (const node of Nodes) ranks[node] = rank;
  const getDefinitionIndex = (node: NodeIndex): number => nodes[node].definitionIndex ?? node;
  const order = [...nodes.keys()].sort((a, b) => ranks[a] - ranks[b] || getDefinitionIndex(a) - getDefinitionIndex(b));
  const newIndices = order.map(() => 0);
  for (const [newIndex, node] of order.entries()) newIndices[node] = newIndex;
  const reindexGroup = <Group extends NodeGroup>(group: Group): Group => ({
    ...group,
    Nodes: group.Nodes.map((node) => newIndices[node]).sort((a, b) => a - b),
  });
  const { switches, blockTopology } = topology;
  return {
    nodes: order.map((node) => nodes[node]),
    switches: switches.map(reindexGroup),
    ...(blockTopology && { blockTopology: { ...blockTopology, blocks: blockTopology.blocks.map(reindexGroup) } }),
  };
}

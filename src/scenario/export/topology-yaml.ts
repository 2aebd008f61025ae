// Formats a scenario that has named topologies as topology.yaml.
import { dump } from 'js-yaml';
import type { Topology } from '../../model/cluster.ts';
import type { Scenario } from '../../model/scenario.ts';
import { foldHostlist } from '../../slurm/hostlist.ts';
import type { WriteContext } from '../../slurm/settings/table.ts';

function createTopologyFields({ switches, blockTopology }: Topology, { nodes }: WriteContext): object {
  if (blockTopology !== undefined) {
    const blocks = blockTopology.blocks.map(({ name, Nodes }) => ({ block: name, nodes: nodes.format(Nodes) }));
    return { block: { ...(blockTopology.sizes.length > 0 && { block_sizes: blockTopology.sizes }), blocks } };
  }
  const records = switches.map(({ name, Nodes, Switches }) =>
    Switches.length > 0
      ? { switch: name, children: foldHostlist(Switches) }
      : { switch: name, nodes: nodes.format(Nodes) },
  );
  return records.length > 0 ? { tree: { switches: records } } : { flat: true };
}

export function formatTopologyYaml(scenario: Scenario, context: WriteContext): string[] {
  const { topologies } = scenario;
  if (topologies === undefined) return [];
  const defaultName = topologies.has('default') ? 'cluster-default' : 'default';
  const records = [[defaultName, scenario] as const, ...topologies].map(([name, topology]) => ({
    topology: name,
    cluster_default: topology === scenario,
    ...createTopologyFields(topology, context),
  }));
  return [dump(records).trimEnd()];
}

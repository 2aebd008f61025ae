import { dump } from 'js-yaml';
import type { Scenario } from '../scenario.ts';

/** The default topology and the named ones, as topology.yaml. */
export function formatTopologyYaml(scenario: Scenario): string {
  const records = Object.entries({ default: scenario, ...scenario.topologies }).map(([name, topology]) => {
    const switches = Object.entries(topology.switches ?? {}).map(([name, { Nodes, Switches }]) =>
      Switches ? { switch: name, children: Switches } : { switch: name, nodes: Nodes },
    );
    const blocks = Object.entries(topology.blocks ?? {}).map(([name, { Nodes }]) => ({ block: name, nodes: Nodes }));
    const sizes = topology.block_sizes && { block_sizes: `${topology.block_sizes}`.split(',').map(Number) };
    const kind = switches.length
      ? { tree: { switches } }
      : blocks.length
        ? { block: { ...sizes, blocks } }
        : { flat: true };
    return { topology: name, cluster_default: topology === scenario, ...kind };
  });
  return dump(records);
}

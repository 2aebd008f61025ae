// TopologyParam and, on the releases that read topology.yaml, a topology for each partition.
import { appendParameter, type Scenario, type Settings } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

function listNodeNames(scenario: Scenario): string[] {
  return Object.keys(scenario.nodes).flatMap((hostlist) => {
    const [, prefix, first, last] = /^(.*)\[(\d+)-(\d+)\]$/.exec(hostlist) ?? [];
    if (prefix === undefined) return hostlist;
    return Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => prefix + (Number(first) + index));
  });
}

/** The leaves are not in the order of the nodes' names. */
function generateTree(scenario: Scenario, random: SeededRandom): Record<string, Settings> {
  const names = listNodeNames(scenario);
  const unassigned = random.sample(names, names.length);
  const leaves: Record<string, Settings> = {};
  for (let leaf = 1; unassigned.length; leaf++)
    leaves[`leaf${leaf}`] = { Nodes: unassigned.splice(0, random.nextInt(1, 3)).join() };
  return { ...leaves, spine: { Switches: Object.keys(leaves).join() } };
}

export function addTopologies(scenario: Scenario, random: SeededRandom): void {
  if (scenario.blocks === undefined) scenario.switches = generateTree(scenario, random);
  for (const parameter of ['SwitchAsNodeRank', 'BlockAsNodeRank', 'TopoOptional', 'Dragonfly'])
    if (random.hasFeature(parameter, parameter.endsWith('Rank') ? 0.6 : 0.3))
      appendParameter(scenario, 'TopologyParam', parameter);
  for (const job of scenario.jobs)
    if (!job.sbatch.includes('--switches') && random.nextBoolean(0.15))
      job.sbatch += ` --switches=${random.pick([1, 1, 2])}`;
  if ((scenario.slurm ?? '') < '25.05' || !random.hasFeature('named-topologies', 0.8)) return;
  scenario.topologies = { other: { switches: generateTree(scenario, random) }, plain: {} };
  for (const partition of Object.values(scenario.partitions))
    if (random.nextBoolean(0.7)) partition.Topology = random.pick(['other', 'plain']);
}

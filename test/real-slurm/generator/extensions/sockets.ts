// Per-socket counts, --distribution, --tmp and the settings that reserve cores for the system.
import { appendParameter, type NodeSettings, type Scenario } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

function addNodeSettings(node: NodeSettings, random: SeededRandom): void {
  if (random.nextBoolean(0.6)) node.TmpDisk = random.pick([1000, 4000]);
  const cpuCount = Number(node.CPUs ?? 0);
  if (cpuCount >= 8 && node.CoreSpecCount === undefined && random.hasFeature('cpu-spec-list', 0.25))
    node.CpuSpecList = random.pick(['0', '0-2', `1,${cpuCount - 1}`]);
}

function generateOption(random: SeededRandom): string {
  return random.pick([
    `--tmp=${random.pick(['500', '2G', '3000'])}`,
    `--sockets-per-node=${random.pick([1, 2, 2])}`,
    `--cores-per-socket=${random.pick([1, 2, 2, 4])}`,
    `--ntasks-per-socket=${random.pick([1, 2, 4])}`,
    `--ntasks-per-socket=${random.pick([1, 2])}`,
    `-B ${random.pick(['2', '1:2', '2:2', '2:1:1'])}`,
    `-m ${random.pick(['block:block', 'cyclic:block', 'block:cyclic', 'cyclic', 'block:fcyclic,pack'])}`,
    `-m plane=${random.pick([1, 2, 3])}`,
  ]);
}

export function addSocketOptions(scenario: Scenario, random: SeededRandom): void {
  for (const node of Object.values(scenario.nodes)) addNodeSettings(node, random);
  for (const job of scenario.jobs) if (random.nextBoolean(0.4)) job.sbatch += ` ${generateOption(random)}`;
  if (random.hasFeature('spec-cores-first', 0.3)) appendParameter(scenario, 'SchedulerParameters', 'spec_cores_first');
}

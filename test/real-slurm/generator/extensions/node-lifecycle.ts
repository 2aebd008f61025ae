// Power saving with cloud nodes, and prologs and epilogs that take time.
import { duration, type Scenario, seconds } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

/** A timeout expires in the second after its length, which must be on the recorder's step. */
const generateTimeoutSec = (random: SeededRandom, maxMinutes: number): number => 60 * random.nextInt(1, maxMinutes) - 1;

const generateDuration = (random: SeededRandom, maxMinutes: number): string => `${random.nextInt(1, maxMinutes)}m`;

export function addPowerSaving(scenario: Scenario, random: SeededRandom): void {
  const hasFeature = (name: string, probability = 0.2): boolean => random.hasFeature(name, probability);
  const hostlists = Object.keys(scenario.nodes);
  const partitionNames = Object.keys(scenario.partitions);
  hasFeature('power-saving', 1);
  scenario.config = {
    ...scenario.config,
    SuspendTime: generateTimeoutSec(random, 6),
    SuspendTimeout: generateTimeoutSec(random, 3),
    ResumeTimeout: hasFeature('boot-timeout', 0.1) ? 179 : 1799,
    BootDuration: generateDuration(random, 2),
    ResumeRate: 0,
    SuspendRate: 0,
    ...(hasFeature('idle_on_node_suspend') && { SlurmctldParameters: 'idle_on_node_suspend' }),
    ...(hasFeature('SuspendExcNodes', 0.3) && {
      SuspendExcNodes: random.pick(hostlists) + random.pick(['', ':1', ':2']),
    }),
    ...(hasFeature('SuspendExcParts', 0.1) && { SuspendExcParts: random.pick(partitionNames) }),
    ...(hasFeature('SuspendExcStates') && { SuspendExcStates: 'DOWN,DRAIN,MAINTENANCE,RESERVED' }),
  };
  for (const node of Object.values(scenario.nodes)) {
    if (hasFeature('cloud-nodes', 0.6) && node.State === undefined && random.nextBoolean(0.7)) node.State = 'CLOUD';
    if (random.nextBoolean(0.2)) node.BootDuration = generateDuration(random, 6);
  }
  for (const partition of Object.values(scenario.partitions)) {
    if (hasFeature('partition-SuspendTime') && random.nextBoolean(0.5))
      partition.SuspendTime = random.pick(['INFINITE', generateTimeoutSec(random, 10)]);
    if (hasFeature('PowerDownOnIdle') && random.nextBoolean(0.5)) partition.PowerDownOnIdle = 'YES';
  }
  if (!hasFeature('power-commands', 0.3)) return;
  const events = Array.from({ length: 4 }, () => ({
    at: duration(60 * random.nextInt(1, 40)),
    command: `scontrol update NodeName=${random.pick(hostlists)} State=POWER_${random.pick(['UP', 'DOWN', 'DOWN_ASAP', 'DOWN_FORCE'])}`,
  }));
  scenario.events = [...(scenario.events ?? []), ...events].sort((a, b) => seconds(a.at) - seconds(b.at));
}

export function addJobScripts(scenario: Scenario, random: SeededRandom): void {
  const config = { ...scenario.config };
  scenario.config = config;
  random.hasFeature('epilog', 1);
  config.EpilogDuration = generateDuration(random, 3);
  if (random.hasFeature('prolog', 0.3)) config.PrologDuration = '1m';
  if (!random.hasFeature('CompleteWait', 0.4)) return;
  config.CompleteWait = generateTimeoutSec(random, 3);
  if (random.hasFeature('reduce_completing_frag', 0.4))
    config.SchedulerParameters = [config.SchedulerParameters, 'reduce_completing_frag'].filter(Boolean).join();
}

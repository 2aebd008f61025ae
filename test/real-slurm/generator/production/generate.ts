import { printScenario, type Scenario } from '../../scenario.ts';
import { applyExtensions } from '../extensions/extensions.ts';
import { SeededRandom } from '../seeded-random.ts';
import { generateConfig } from './config.ts';
import { generateEvents } from './events.ts';
import { generateGroups, generateNodes, generateSwitches } from './hardware.ts';
import type { ProductionCluster } from './model.ts';
import { addPolicy, generateAccountByUser, generateAccounts, generateUsers } from './policy.ts';
import { generateJobs } from './workload.ts';

/** Generates a production-shaped cluster and one busy hour. Returns the scenario text and its duration in seconds. */
export function generateProduction(
  seed: number,
  release: string,
  extensions: readonly string[] = [],
): { text: string; until: number } {
  const random = new SeededRandom(seed);
  const cluster: ProductionCluster = {
    random,
    start: '2024-04-01T09:00',
    durationMin: 60,
    groups: generateGroups(random),
    accountByUser: generateAccountByUser(random),
    partitions: {},
    qos: {},
    ownerByQos: new Map(),
    targets: [],
  };
  addPolicy(cluster);
  const scenario: Scenario = {
    slurm: release,
    start: cluster.start,
    config: generateConfig(random),
    nodes: generateNodes(cluster),
    switches: generateSwitches(cluster),
    partitions: cluster.partitions,
    qos: cluster.qos,
    accounts: generateAccounts(cluster),
    users: generateUsers(cluster),
    jobs: generateJobs(cluster),
  };
  scenario.events = generateEvents(cluster, scenario.jobs);
  const features = [...random.enabledFeatures, ...applyExtensions(scenario, seed, extensions)];
  const comment = `Production seed ${seed}: ${features.join(' ')}`;
  return { text: printScenario(scenario, comment), until: cluster.durationMin * 60 };
}

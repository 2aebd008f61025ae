// The part of a random scenario that describes the cluster, without its workload.
import type { Event, Scenario } from '../scenario.ts';
import { generateAccounts, generateNames, generateQos, generateUsers } from './accounting.ts';
import type { GeneratedCluster } from './cluster.ts';
import { generateConfig } from './config.ts';
import { generateReservations } from './events.ts';
import { generateNodes, generateSwitches } from './nodes.ts';
import { generatePartitions } from './partitions.ts';

/** `setup` has no jobs. Reservations are generated here if at all, so that each seed keeps its scenario. */
export function generateSetup(
  base: Pick<GeneratedCluster, 'random' | 'start' | 'step' | 'minutes'>,
  release: string,
  { hasReservations }: { hasReservations: boolean },
): { cluster: GeneratedCluster; setup: Scenario & Required<Pick<Scenario, 'config'>>; reservations: Event[] } {
  const cluster: GeneratedCluster = {
    ...base,
    groups: [],
    partitions: [],
    users: [],
    accounts: [],
    qos: [],
    reservations: [],
  };
  generateNames(cluster);
  const nodes = generateNodes(cluster);
  const partitions = generatePartitions(cluster);
  // 22.05 has another default, which sites rarely keep.
  const config = { ...(release === '22.05' && { PriorityType: 'priority/multifactor' }), ...generateConfig(cluster) };
  const reservations = hasReservations ? [...generateReservations(cluster)] : [];
  const setup = {
    slurm: release,
    start: base.start,
    config,
    nodes,
    switches: generateSwitches(cluster),
    partitions,
    qos: generateQos(cluster),
    accounts: generateAccounts(cluster),
    users: generateUsers(cluster),
    jobs: [],
  };
  return { cluster, setup, reservations };
}

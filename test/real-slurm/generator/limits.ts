import type { Settings } from '../scenario.ts';
import { type GeneratedCluster, generateMinutes, listNodeNames } from './cluster.ts';

/** Generates a limit's value (TRES, job count or minutes), small enough to block some jobs. */
type LimitGenerator = (cluster: GeneratedCluster) => string | number;

function createTresGenerator(
  minNodes: number,
  maxNodes: number,
  minutes: (cluster: GeneratedCluster) => number = () => 1,
  perNode = false,
): LimitGenerator {
  return (cluster) => {
    const { random } = cluster;
    const { cpus, memoryMiB, gpus, gpuTypes } = random.pick(cluster.groups);
    const nodeCapacities: [string, number][] = [
      ['cpu', cpus],
      ['cpu', cpus],
      ['mem', memoryMiB / 2],
    ];
    if (!perNode) nodeCapacities.push(['node', Math.min(1.5, listNodeNames(cluster).length / 3)]);
    if (gpus) nodeCapacities.push(['gres/gpu', gpus], ['gres/gpu', gpus], ['gres/gpu', gpus]);
    if (gpuTypes.length) nodeCapacities.push([`gres/gpu:${random.pick(gpuTypes)}`, gpus]);
    if (random.hasFeature('billing') && !perNode)
      nodeCapacities.push(['billing', cpus + 4 * gpus], ['billing', cpus + 4 * gpus]);
    const chosen = new Map(random.sample(nodeCapacities, random.pick([1, 1, 2])));
    const generateNodeFraction = (): number => random.nextInt(minNodes * 8, maxNodes * 8) / 8;
    return [...chosen]
      .map(([name, amount]) => `${name}=${Math.ceil(amount * generateNodeFraction()) * minutes(cluster)}`)
      .join();
  };
}

const createCountGenerator =
  (min: number, max: number): LimitGenerator =>
  (cluster) =>
    cluster.random.nextInt(min, max);
const createMinutesGenerator =
  (minFraction: number, maxFraction: number) =>
  (cluster: GeneratedCluster): number =>
    generateMinutes(cluster, minFraction, maxFraction);

const SHARED: Record<string, LimitGenerator> = {
  GrpTRES: createTresGenerator(1, 3),
  GrpTRESMins: createTresGenerator(1, 2, createMinutesGenerator(0.3, 0.8)),
  GrpTRESRunMins: createTresGenerator(1, 2, createMinutesGenerator(0.3, 0.8)),
  GrpJobs: createCountGenerator(2, 6),
  GrpJobsAccrue: createCountGenerator(1, 4),
  GrpSubmitJobs: createCountGenerator(6, 16),
  GrpWall: createMinutesGenerator(1, 3),
  MaxTRESPerJob: createTresGenerator(0.5, 2),
  MaxTRESPerNode: createTresGenerator(0.5, 1, undefined, true),
  MaxTRESMinsPerJob: createTresGenerator(1, 2, createMinutesGenerator(0.2, 0.5)),
  MaxWall: createMinutesGenerator(0.3, 1),
};

export const QOS_LIMITS: Record<string, LimitGenerator> = {
  ...SHARED,
  MaxTRESPerUser: createTresGenerator(0.5, 2),
  MaxTRESPerAccount: createTresGenerator(1, 3),
  MaxTRESRunMinsPerUser: createTresGenerator(1, 2, createMinutesGenerator(0.2, 0.6)),
  MaxTRESRunMinsPerAccount: createTresGenerator(1, 2, createMinutesGenerator(0.3, 0.8)),
  MinTRESPerJob: createTresGenerator(0.125, 0.25),
  MaxJobsPerUser: createCountGenerator(1, 3),
  MaxJobsPerAccount: createCountGenerator(2, 5),
  MaxJobsAccruePerUser: createCountGenerator(1, 3),
  MaxJobsAccruePerAccount: createCountGenerator(1, 4),
  MaxSubmitJobsPerUser: createCountGenerator(3, 8),
  MaxSubmitJobsPerAccount: createCountGenerator(5, 12),
};

export const ASSOCIATION_LIMITS: Record<string, LimitGenerator> = {
  ...SHARED,
  MaxJobs: createCountGenerator(1, 4),
  MaxJobsAccrue: createCountGenerator(1, 3),
  MaxSubmitJobs: createCountGenerator(3, 8),
};

/** Sites use these far more than the rest. */
const COMMON = new Set(['GrpTRES', 'MaxTRESPerUser', 'MaxTRESPerJob', 'MaxJobsPerUser', 'MaxWall']);

export function generateLimits(
  cluster: GeneratedCluster,
  table: Record<string, LimitGenerator>,
  probability: number,
): Settings {
  const { random } = cluster;
  const used = Object.entries(table).filter(
    ([name]) => random.hasFeature(name, COMMON.has(name) ? 0.3 : 0.1) && random.nextBoolean(probability),
  );
  return Object.fromEntries(used.map(([name, generateValue]) => [name, generateValue(cluster)]));
}

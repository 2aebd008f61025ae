// Seeded snapshots of a full cluster with a long queue, as `slurmsim snapshot` writes them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import seedrandom from 'seedrandom';
import { DAY, HOUR, MINUTE } from '../src/model/units.ts';
import { pickWeighted, type Random, sampleUser, type Weighted, type WorkloadWriter } from './workloads.ts';

const NOW_SEC = Date.UTC(2025, 2, 3, 9, 12) / 1000;
const CPUS_PER_NODE = 64;
const MEMORY_PER_CPU_MIB = 4000;
/** Each partition has the same number of nodes. */
const PARTITIONS = [
  { name: 'a100', gpus: 4 },
  { name: 'h100', gpus: 8 },
  { name: 'l40', gpus: 4 },
  { name: 'v100', gpus: 4 },
  { name: 'batch', gpus: 0 },
  { name: 'mpi', gpus: 0 },
];
type Partition = (typeof PARTITIONS)[number];

// biome-ignore format: a table
const NODE_FRACTIONS: Weighted<number> = [[0.25, 35], [0.5, 20], [1, 30], [2, 8], [4, 5], [16, 2]];
// biome-ignore format: a table
const TIME_LIMITS_MIN: Weighted<number> = [[30, 5], [60, 10], [240, 20], [480, 15], [720, 15], [1440, 25], [2880, 10]];

interface Job {
  readonly user: number;
  readonly partition: Partition;
  readonly nodeCount: number;
  /** Of each node. */
  readonly fraction: number;
  readonly limitMin: number;
}

const formatDate = (unixSec: number): string => new Date(unixSec * 1000).toISOString().slice(0, 19);
const formatRange = (first: number, count: number): string => `${first}-${first + count - 1}`;
const countAccounts = (userCount: number): number => Math.ceil(userCount / 8);

function sampleJob(random: Random, partition: Partition, userCount: number): Job {
  const size = pickWeighted(random, NODE_FRACTIONS);
  const [user, limitMin] = [sampleUser(random, userCount), pickWeighted(random, TIME_LIMITS_MIN)];
  return { user, partition, nodeCount: Math.ceil(size), fraction: Math.min(1, size), limitMin };
}

function formatJob(id: number, submitSec: number, { user, partition, nodeCount, fraction, limitMin }: Job): string {
  const gres = partition.gpus > 0 ? ` --gres=gpu:${fraction * partition.gpus}` : '';
  const sbatch = `-p ${partition.name} -N ${nodeCount} -c ${fraction * CPUS_PER_NODE}${gres} -t ${limitMin} -J job${id}`;
  return `  - {id: ${id}, at: ${formatDate(submitSec)}, user: u${user}, runtime: unknown, sbatch: ${sbatch}}`;
}

/** `offset` is the fraction of the first node that other jobs hold. */
function formatAllocation({ partition, nodeCount, fraction }: Job, firstNode: number, offset: number): string {
  const { name, gpus } = partition;
  const cpus = fraction * CPUS_PER_NODE;
  const gpuIds = gpus > 0 ? ` GPU_IDs=${formatRange(offset * gpus, fraction * gpus)}` : '';
  const cpuIds = formatRange(offset * CPUS_PER_NODE, cpus);
  return `${name}-[${formatRange(firstNode, nodeCount)}] CPU_IDs=${cpuIds} Mem=${cpus * MEMORY_PER_CPU_MIB}${gpuIds}`;
}

function formatCluster(nodeCount: number, userCount: number): string {
  const accountCount = countAccounts(userCount);
  const formatHosts = (name: string): string => `"${name}-[1-${nodeCount}]"`;
  const formatNodes = ({ name, gpus }: Partition): string =>
    `  ${formatHosts(name)}: {CPUs: ${CPUS_PER_NODE}, Sockets: 2, CoresPerSocket: ${CPUS_PER_NODE / 2}, RealMemory: 512000${gpus > 0 ? `, Gres: "gpu:${name}:${gpus}"` : ''}}`;
  return [
    `start: ${formatDate(NOW_SEC - 2 * MINUTE)}`,
    'config:',
    '  SchedulerParameters: bf_window=2880,bf_resolution=300,bf_max_job_test=1000',
    '  PriorityWeightFairshare: 20000',
    '  PriorityWeightAge: 10000',
    `  DefMemPerCPU: ${MEMORY_PER_CPU_MIB}`,
    'nodes:',
    ...PARTITIONS.map(formatNodes),
    'partitions:',
    ...PARTITIONS.map(({ name }) => `  ${name}: {Nodes: ${formatHosts(name)}, MaxTime: 2-00:00:00, QOS: ${name}}`),
    'qos:',
    ...PARTITIONS.map(({ name }) => `  ${name}: {MaxTRESPerUser: cpu=${(nodeCount * CPUS_PER_NODE) / 4}}`),
    'accounts:',
    ...Array.from({ length: accountCount }, (_, index) => `  a${index}: {GrpTRES: gres/gpu=${4 * nodeCount}}`),
    'users:',
    ...Array.from({ length: userCount }, (_, index) => `  u${index}: {Account: a${index % accountCount}}`),
  ].join('\n');
}

/** A week of the whole cluster, divided among the users as their jobs are. */
function formatUsage(random: Random, userCount: number, nodeCount: number): string[] {
  const usageByUser = new Array<number>(userCount).fill(0);
  for (let index = 0; index < 7 * nodeCount; index++) usageByUser[sampleUser(random, userCount)] += CPUS_PER_NODE * DAY;
  const accountCount = countAccounts(userCount);
  const sumUsage = (users: readonly number[]): number => users.reduce((sum, user) => sum + usageByUser[user], 0);
  const users = [...usageByUser.keys()];
  return [
    `Account: root, RawUsage: ${sumUsage(users)}`,
    ...Map.groupBy(users, (user) => user % accountCount)
      .entries()
      .map(([account, members]) => `Account: a${account}, RawUsage: ${sumUsage(members)}`),
    ...users.map((user) => `Account: a${user % accountCount}, User: u${user}, RawUsage: ${usageByUser[user]}`),
  ].map((fields) => `    - {${fields}}`);
}

/** The pending jobs have the ids from 1 to `pendingCount`, and were submitted in that order over the last day. */
export function createQueueSnapshot(name: string, size: { nodes: number; pendingCount: number }): WorkloadWriter {
  return (directory) => {
    const random = seedrandom.alea(name);
    const nodeCount = size.nodes / PARTITIONS.length;
    const userCount = size.nodes / 4;
    const [jobs, pending, running]: string[][] = [[], [], []];
    for (let id = 1; id <= size.pendingCount; id++) {
      const submitSec = NOW_SEC - DAY + Math.floor(((DAY - HOUR) * id) / size.pendingCount);
      const partition = PARTITIONS[Math.floor(random() * PARTITIONS.length)];
      jobs.push(formatJob(id, submitSec, sampleJob(random, partition, userCount)));
      const time = formatDate(submitSec);
      pending.push(`    - {JobId: ${id}, Reason: Priority, EligibleTime: ${time}, AccrueTime: ${time}}`);
    }
    for (const partition of PARTITIONS) {
      for (let position = 0; position < nodeCount;) {
        const job = sampleJob(random, partition, userCount);
        const offset = position % 1;
        if (offset + job.fraction > 1 || position + job.nodeCount * job.fraction > nodeCount) continue;
        const startSec = NOW_SEC - 1 - Math.floor(random() * (job.limitMin - 1) * MINUTE);
        const id = jobs.length + 1;
        const nodes = formatAllocation(job, Math.floor(position) + 1, offset);
        jobs.push(formatJob(id, startSec, job));
        running.push(
          `    - {JobId: ${id}, StartTime: ${formatDate(startSec)}, Partition: ${partition.name}, TimeLimit: ${job.limitMin}, Nodes: ["${nodes}"]}`,
        );
        position += job.nodeCount * job.fraction;
      }
    }
    const path = join(directory, `${name}.yaml`);
    const snapshot = ['snapshot:', '  format: 1', `  at: ${formatDate(NOW_SEC)}`, '  running:', ...running];
    writeFileSync(
      path,
      [
        formatCluster(nodeCount, userCount),
        ...snapshot,
        '  pending:',
        ...pending,
        '  usage:',
        ...formatUsage(random, userCount, size.nodes),
        'jobs:',
        ...jobs,
        '',
      ].join('\n'),
    );
    return path;
  };
}

// Seeded workloads, as the files that a user would have: a scenario and a gzipped job list.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import seedrandom from 'seedrandom';
import { DAY, HOUR, MINUTE } from '../src/model/units.ts';

/** Writes the workload's files into `directory`, and returns the scenario's path. */
export type WorkloadWriter = (directory: string) => string;

export type Random = () => number;
export type Weighted<T> = readonly (readonly [value: T, weight: number])[];

interface Job {
  readonly user: number;
  readonly runtimeSec: number;
  /** GPUs, or CPUs on a cluster that has none. */
  readonly size: number;
  readonly sbatch: string;
}

const TIME_LIMITS = [HOUR, 4 * HOUR, 12 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY];

export function pickWeighted<T>(random: Random, choices: Weighted<T>): T {
  let remainingWeight = random() * choices.reduce((sum, [, weight]) => sum + weight, 0);
  for (const [value, weight] of choices) {
    remainingWeight -= weight;
    if (remainingWeight < 0) return value;
  }
  return choices[0][0];
}

/** Samples a log-normal run time, and a `-t` option with one of `TIME_LIMITS` above it. */
function sampleTiming(random: Random, medianSec: number, maxSec: number): { runtimeSec: number; limit: string } {
  const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const runtimeSec = Math.min(maxSec, Math.ceil(medianSec * Math.exp(1.5 * normal)));
  const estimateSec = runtimeSec * (1 + random());
  const limitSec = Math.min(maxSec, TIME_LIMITS.find((limit) => limit >= estimateSec) ?? maxSec);
  return { runtimeSec, limit: `-t ${limitSec / MINUTE}` };
}

/** A few users submit most of the jobs. */
export function sampleUser(random: Random, userCount: number): number {
  return Math.floor(userCount * random() ** 2);
}

/** Poisson arrivals over the duration that `computeSpanSec` returns. */
function createWorkload(
  name: string,
  cluster: string,
  jobCount: number,
  sampleJob: (random: Random) => Job,
  computeSpanSec: (jobs: readonly Job[]) => number,
): WorkloadWriter {
  return (directory) => {
    const random = seedrandom.alea(name);
    const jobs = Array.from({ length: jobCount }, () => sampleJob(random));
    const gapSec = computeSpanSec(jobs) / jobCount;
    let at = 0;
    const lines = jobs.map(({ user, runtimeSec, sbatch }) => {
      at -= gapSec * Math.log(1 - random());
      return `${Math.floor(at)}s,u${user},${runtimeSec}s,${sbatch}\n`;
    });
    writeFileSync(join(directory, `${name}.csv.gz`), gzipSync(`at,user,runtime,sbatch\n${lines.join('')}`));
    const path = join(directory, `${name}.yaml`);
    writeFileSync(path, `${cluster}trace: ${name}.csv.gz\n`);
    return path;
  };
}

function createSpanForLoad(load: number, capacity: number): (jobs: readonly Job[]) => number {
  return (jobs) => jobs.reduce((work, { size, runtimeSec }) => work + size * runtimeSec, 0) / (capacity * load);
}

function formatGpuCluster(nodeCount: number, maxGpusPerUser: number): string {
  return `start: 2024-01-01T00:00
config:
  SchedulerParameters: bf_window=10080,bf_resolution=300
  PriorityWeightFairshare: 100000
  PriorityWeightAge: 10000
  DefMemPerCPU: 8000
  MaxArraySize: 10001
nodes:
  g[0001-${String(nodeCount).padStart(4, '0')}]: {CPUs: 64, Sockets: 2, CoresPerSocket: 32, RealMemory: 1024000, Gres: "gpu:8"}
partitions:
  gpu: {Nodes: ALL, Default: YES, MaxTime: 7-00:00:00, TRESBillingWeights: GRES/gpu=1.0}
qos:
  normal: {MaxTRESPerUser: gres/gpu=${maxGpusPerUser}}
`;
}

function formatGpuOptions(gpus: number): string {
  return gpus <= 8 ? `--gres=gpu:${gpus} -c ${4 * gpus}` : `-N ${gpus / 8} --gres=gpu:8 -c 32`;
}

// biome-ignore format: a table
const TRAINING_GPUS: Weighted<number> = [
  [1, 350], [2, 100], [4, 100], [8, 250], [16, 80], [32, 60], [64, 35], [128, 15], [256, 7], [512, 3],
];

/** Training jobs at 90% load on nodes of eight GPUs, with fair-share, and a quarter of the GPUs as a user's quota. */
export function createTrainingWorkload(
  name: string,
  size: { jobs: number; nodes: number; users: number; maxGpus: number },
): WorkloadWriter {
  const sizes = TRAINING_GPUS.filter(([gpus]) => gpus <= size.maxGpus);
  const sampleJob = (random: Random): Job => {
    const gpus = pickWeighted(random, sizes);
    const { runtimeSec, limit } = sampleTiming(random, 7 * HOUR, 7 * DAY);
    return {
      user: sampleUser(random, size.users),
      runtimeSec,
      size: gpus,
      sbatch: `${formatGpuOptions(gpus)} ${limit}`,
    };
  };
  return createWorkload(
    name,
    formatGpuCluster(size.nodes, 2 * size.nodes),
    size.jobs,
    sampleJob,
    createSpanForLoad(0.9, 8 * size.nodes),
  );
}

/** Training jobs far in excess of the cluster's capacity, all submitted within an hour. */
export function createBacklogWorkload(name: string, size: { jobs: number; nodes: number }): WorkloadWriter {
  const sizes = TRAINING_GPUS.filter(([gpus]) => gpus <= 16);
  const sampleJob = (random: Random): Job => {
    const gpus = pickWeighted(random, sizes);
    const { runtimeSec, limit } = sampleTiming(random, 3 * HOUR, 2 * DAY);
    return { user: sampleUser(random, 200), runtimeSec, size: gpus, sbatch: `${formatGpuOptions(gpus)} ${limit}` };
  };
  return createWorkload(name, formatGpuCluster(size.nodes, 256), size.jobs, sampleJob, () => 0.95 * HOUR);
}

/** All submitted within an hour, by 100 users who may each hold 8 of the 2,048 GPUs. */
export function createLimitBoundWorkload(name: string, jobCount: number, tasksPerJob = 1): WorkloadWriter {
  const array = tasksPerJob > 1 ? ` --array=1-${tasksPerJob}` : '';
  const sampleJob = (random: Random): Job => {
    const gpus = 2 ** Math.floor(3 * random());
    const { runtimeSec, limit } = sampleTiming(random, 30 * MINUTE, DAY);
    return {
      user: Math.floor(100 * random()),
      runtimeSec,
      size: gpus,
      sbatch: `${formatGpuOptions(gpus)} ${limit}${array}`,
    };
  };
  return createWorkload(name, formatGpuCluster(256, 8), jobCount / tasksPerJob, sampleJob, () => HOUR);
}

// biome-ignore format: a table
const CFCA_REQUESTS: Weighted<readonly [partition: string, gpus: number, days: number]> = [
  [['dgx-full', 1, 1], 20], [['dgx-full', 4, 1], 8], [['dgx-full', 8, 1], 5],
  [['ga80-4gpu', 4, 2], 3], [['ga80-2gpu', 2, 4], 4], [['ga80-1gpu', 1, 7], 12],
  [['ga40-4gpu', 4, 2], 3], [['ga40-2gpu', 2, 4], 4], [['ga40-1gpu', 1, 7], 12],
];

/** The bundled cluster at 75% load, under all its limits. */
export function createCfcaWorkload(name: string, jobCount: number): WorkloadWriter {
  const sampleJob = (random: Random): Job => {
    const [partition, gpus, days] = pickWeighted(random, CFCA_REQUESTS);
    const { runtimeSec, limit } = sampleTiming(random, 3 * HOUR, days * DAY);
    return {
      user: sampleUser(random, 25),
      runtimeSec,
      size: gpus,
      sbatch: `-p ${partition} ${formatGpuOptions(gpus)} ${limit}`,
    };
  };
  return createWorkload(name, 'extends: cfca\n', jobCount, sampleJob, createSpanForLoad(0.75, 32));
}

/** Parallel jobs on 128 one-CPU nodes, in order of arrival with backfill: the setting of the classic simulators. */
export function createClassicWorkload(name: string, jobCount: number): WorkloadWriter {
  const cluster = `config: {PriorityType: priority/basic, SchedulerParameters: bf_window=4320}
nodes:
  n[001-128]: {CPUs: 1}
partitions:
  batch: {Nodes: ALL, Default: YES}
`;
  const sampleJob = (random: Random): Job => {
    const tasks = 2 ** Math.floor(7 * random() ** 1.5);
    const { runtimeSec, limit } = sampleTiming(random, 30 * MINUTE, 2 * DAY);
    return { user: sampleUser(random, 200), runtimeSec, size: tasks, sbatch: `-n ${tasks} ${limit}` };
  };
  return createWorkload(name, cluster, jobCount, sampleJob, createSpanForLoad(0.75, 128));
}

const CAMPUS = { jobs: 600, partitions: 4, nodesPerPartition: 8, accounts: 10, users: 100 };

function formatCampusCluster(partitionCount: number, accountCount: number, userCount: number): string {
  const formatEntries = (count: number, formatEntry: (index: number) => string): string =>
    Array.from({ length: count }, (_, index) => `  ${formatEntry(index)}\n`).join('');
  const formatNodes = (index: number): string => `"p${index}n[1-${CAMPUS.nodesPerPartition}]"`;
  const formatGres = (index: number): string => `gpu:${['a100', 'h100', 'l40'][index % 3]}:${index % 2 ? 4 : 8}`;
  return `start: 2024-01-01T00:00
config: {PriorityWeightFairshare: 100000, PriorityWeightAge: 10000, PriorityWeightQOS: 5000, DefMemPerCPU: 4000}
nodes:
${formatEntries(partitionCount, (index) => `${formatNodes(index)}: {CPUs: 64, Sockets: 2, CoresPerSocket: 32, RealMemory: 512000, Gres: "${formatGres(index)}"}`)}\
partitions:
  DEFAULT: {MaxTime: 2-00:00:00}
${formatEntries(partitionCount, (index) => `p${index}: {Nodes: ${formatNodes(index)}, QOS: p${index}, Default: ${index === 0 ? 'YES' : 'NO'}}`)}\
qos:
  urgent: {Priority: 100, MaxJobsPerUser: 2}
${formatEntries(partitionCount, (index) => `p${index}: {MaxTRESPerUser: gres/gpu=${16 + (index % 5)}}`)}\
accounts:
${formatEntries(accountCount, (index) => `a${index}: {Fairshare: ${1 + (index % 7)}, GrpTRES: gres/gpu=${48 + index}}`)}\
users:
${formatEntries(userCount, (index) => `u${index}: {Account: a${index % accountCount}, QOS: "normal,urgent"}`)}`;
}

/** A cluster of which every part grows with `scale`: jobs, nodes, partitions, QOSs, accounts and users. */
export function createCampusWorkload(name: string, scale: number): WorkloadWriter {
  const { jobs, partitions, accounts, users, nodesPerPartition } = CAMPUS;
  const sampleJob = (random: Random): Job => {
    const user = Math.floor(users * scale * random());
    const [primaryPartition, secondaryPartition] = [user, user + 2].map((index) => `p${index % (partitions * scale)}`);
    const gpus = 2 ** Math.floor(3 * random() ** 2);
    const { runtimeSec, limit } = sampleTiming(random, 2 * HOUR, 2 * DAY);
    // biome-ignore format: a table
    const [extraOptions, tasks] = pickWeighted<readonly [string, number]>(random, [
      [['', 1], 90], [[' --qos=urgent', 1], 5], [[' --array=1-10', 10], 2], [[' -d singleton -J chain', 1], 3],
    ]);
    const sbatch = `"-p ${random() < 0.1 ? `${primaryPartition},${secondaryPartition}` : primaryPartition} ${formatGpuOptions(gpus)} ${limit}${extraOptions}"`;
    return { user, runtimeSec, size: gpus * tasks, sbatch };
  };
  const cluster = formatCampusCluster(partitions * scale, accounts * scale, users * scale);
  return createWorkload(
    name,
    cluster,
    jobs * scale,
    sampleJob,
    createSpanForLoad(0.6, 6 * nodesPerPartition * partitions * scale),
  );
}

/** Writes a batch script for `check`, and returns its path. */
export function writeJobScript(directory: string): string {
  const path = join(directory, 'job.sh');
  writeFileSync(path, '#!/bin/bash\n#SBATCH --gres=gpu:2 -c 8 -t 4:00:00\n');
  return path;
}

/** 3,000 users, one running and one pending job, and `eventCount` sacctmgr commands that each change one user's limit. */
export function createAccountingEventWorkload(name: string, eventCount: number): WorkloadWriter {
  const users = Array.from({ length: 3000 }, (_, index) => `u${index}`);
  const scenario = {
    config: { PriorityWeightFairshare: 1000 },
    nodes: { g1: { CPUs: 8, RealMemory: 8000, Gres: 'gpu:2' } },
    partitions: { gpu: { Nodes: 'ALL', Default: 'YES', DefMemPerCPU: 100 } },
    users: Object.fromEntries(users.map((user) => [user, { Account: 'root' }])),
    jobs: ['30d', '1h'].map((runtime, index) => ({ at: 0, user: users[index], runtime, sbatch: '--gres=gpu:2' })),
    events: Array.from({ length: eventCount }, (_, index) => ({
      at: `${index + 1}m`,
      command: `sacctmgr modify user ${users[index % users.length]} set MaxJobs=10`,
    })),
  };
  return (directory) => {
    const path = join(directory, `${name}.yaml`);
    writeFileSync(path, JSON.stringify(scenario));
    return path;
  };
}

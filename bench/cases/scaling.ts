// Inputs whose cost must grow slowly with their size: each row is held to a ratio to a smaller or plainer one.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import seedrandom from 'seedrandom';
import { DAY, HOUR } from '../../src/model/units.ts';
import type { BenchmarkCase } from '../benchmark-case.ts';
import { createTrainingWorkload } from '../workloads.ts';

type Targets = Omit<BenchmarkCase, 'name' | 'prepareArgs'>;

const PARTITIONS = { p: { Nodes: 'ALL', Default: 'YES', DefMemPerCPU: 100, MaxTime: '1-0' } };
const SMALL_NODE = { CPUs: 8, RealMemory: 8000 };

const createRange = (length: number): number[] => Array.from({ length }, (_, index) => index);

function createJob(sbatch: string, runtimeSec: number, user = 'u0', atSec = 0): object {
  return { at: `${atSec}s`, user, runtime: `${runtimeSec}s`, sbatch };
}

function createCase(name: string, createScenario: (directory: string) => object, targets: Targets = {}): BenchmarkCase {
  const prepareArgs = (directory: string): string[] => {
    const path = join(directory, `${name}.yaml`);
    writeFileSync(path, JSON.stringify(createScenario(directory)));
    return ['run', path];
  };
  return { name, prepareArgs, ...targets };
}

/** One job depends on all the others. */
function createFanIn(jobCount: number): object {
  const ids = createRange(jobCount).map((index) => index + 1);
  return {
    config: { SchedulerType: 'sched/builtin' },
    nodes: { 'g[1-64]': SMALL_NODE },
    partitions: PARTITIONS,
    jobs: [
      ...ids.map((id) => createJob('-t 300', 600 + ((id * 7) % 9000))),
      createJob(`-t 90 -d afterok:${ids.join(':')}`, HOUR),
    ],
  };
}

/** 2,000 jobs on 200 nodes of one partition. */
function createGpuTypes(typeCount: number): object {
  const random = seedrandom.alea('gpu-types');
  const sampleIndex = (length: number): number => Math.floor(random() * length);
  const createNode = (index: number): object => ({
    CPUs: 64,
    RealMemory: 512_000,
    Gres: `gpu:t${index % typeCount}:8`,
  });
  const sampleJob = (index: number): object => {
    const sbatch = `--gres=gpu:t${sampleIndex(typeCount)}:${[1, 1, 2, 4, 8][sampleIndex(5)]} -t 5:00:00`;
    return createJob(sbatch, 600 + sampleIndex(4 * HOUR), `u${sampleIndex(100)}`, 10 * index);
  };
  return {
    config: { PriorityWeightFairshare: 10_000, PriorityWeightAge: 1000 },
    nodes: Object.fromEntries(createRange(200).map((index) => [`g${index}`, createNode(index)])),
    partitions: PARTITIONS,
    jobs: createRange(2000).map(sampleJob),
  };
}

/** Two days of jobs, and a reservation of one node in each hour. */
function createReservations(reservationCount: number): object {
  const formatCommand = (index: number): string =>
    `scontrol create reservation ReservationName=r${index} StartTime=now+${index + 1}hours Duration=60 Nodes=n${1 + (index % 200)} Users=root`;
  const group = { users: 20, load: '90%', gpus: 4, runtime: { median: '4h', p95: '12h' }, max_time: '1d' };
  return {
    nodes: { 'n[1-200]': { ...SMALL_NODE, Gres: 'gpu:4' } },
    partitions: PARTITIONS,
    workload: { span: '2d', groups: { g: group } },
    events: createRange(reservationCount).map((index) => ({ at: 0, command: formatCommand(index) })),
  };
}

function createLargeArray(taskCount: number): object {
  return {
    config: { MaxArraySize: taskCount + 1 },
    nodes: { g1: SMALL_NODE },
    partitions: PARTITIONS,
    jobs: [createJob(`-a 0-${taskCount - 1} -t 1`, 10)],
  };
}

/** The row `training`, with a weekly maintenance, and a preemptible array that fills idle GPUs in each week. */
function createPreemptionPolicy(directory: string): object {
  const writeTraining = createTrainingWorkload('training', { jobs: 20_000, nodes: 128, users: 100, maxGpus: 128 });
  const sbatch = '--qos=scavenger --gres=gpu:1 -c 4 -t 4:00:00 -a 1-50';
  const command =
    'scontrol create reservation ReservationName=m StartTime=now+7days Duration=480 Nodes=g[0001-0004] Users=root Flags=WEEKLY,MAINT';
  return {
    extends: writeTraining(directory),
    config: { PreemptType: 'preempt/qos', PreemptMode: 'REQUEUE' },
    qos: { scavenger: {}, normal: { Preempt: 'scavenger' } },
    users: { DEFAULT: { Account: 'root' }, guest: { Account: 'root', QOS: 'scavenger', DefaultQOS: 'scavenger' } },
    jobs: createRange(20).map((week) => createJob(sbatch, 3 * HOUR, 'guest', 7 * week * DAY)),
    events: [{ at: 0, command }],
  };
}

const holdToRatio = (baseline: string, factor: number): Targets => ({ maxRatio: { baseline, factor } });

export const SCALING_CASES: readonly BenchmarkCase[] = [
  createCase('training-preemption', createPreemptionPolicy, holdToRatio('training', 2)),
  createCase('fan-in', () => createFanIn(500)),
  createCase('fan-in-10x', () => createFanIn(5000), holdToRatio('fan-in', 5)),
  createCase('gpu-types', () => createGpuTypes(5)),
  createCase('gpu-types-10x', () => createGpuTypes(50), holdToRatio('gpu-types', 2)),
  createCase('reservations-none', () => createReservations(0)),
  createCase('reservations-1000', () => createReservations(1000), holdToRatio('reservations-none', 5)),
  createCase('array-4m', () => createLargeArray(4_000_000), { maxMiB: 1900, isHeavy: true }),
];

// Wait times and resource usage of one run: in total, by partition and by user.

import { quantileSorted, sumSimple } from 'simple-statistics';
import type { Node } from '../model/cluster.ts';
import { computeSuspendedSec, type JobRecord, type JobState, type Outcome, type Run } from '../model/outcome.ts';
import { type Capacity, computeCapacity } from '../model/quantities.ts';
import type { Scenario } from '../model/scenario.ts';
import { HOUR, type TimeInterval } from '../model/units.ts';
import { computeGpuCapacity, computeRunGpuUsage } from './gpu-usage.ts';
import { computeWaitSec, getJobPartition } from './job-metrics.ts';

/** In seconds, over the jobs that started. */
export interface WaitStatistics {
  readonly mean: number;
  readonly median: number;
  readonly p95: number;
  readonly max: number;
}

export interface GroupSummary {
  readonly name: string;
  /** The number of jobs that sbatch accepted. */
  readonly jobs: number;
  readonly pending: number;
  readonly wait?: WaitStatistics;
  readonly gpuHours: number;
  readonly cpuHours: number;
  /**
   * The mean allocated fraction of the partition's GPUs, or of the cluster's for other groups. Undefined without GPUs.
   */
  readonly gpuUtilisation?: number;
  readonly cpuUtilisation?: number;
}

export interface RunSummary {
  /** From the first submission to the last job end, or to the stop time of an unfinished run. */
  readonly spanSec: number;
  readonly states: Partial<Record<JobState, number>>;
  readonly all: GroupSummary;
  readonly partitions: readonly GroupSummary[];
  readonly users: readonly GroupSummary[];
}

class GroupAccumulator {
  jobCount = 0;
  pendingCount = 0;
  gpuSec = 0;
  cpuSec = 0;
  /** Most jobs start immediately, so zero waits are counted instead of stored. */
  zeroWaitCount = 0;
  readonly nonzeroWaitsSec: number[] = [];

  addJob(job: JobRecord, wait: number): void {
    this.jobCount++;
    if (job.state === 'PENDING') this.pendingCount++;
    else if (job.run === undefined) return;
    else if (wait === 0) this.zeroWaitCount++;
    else this.nonzeroWaitsSec.push(wait);
  }

  addUsage(gpuSec: number, cpuSec: number): void {
    this.gpuSec += gpuSec;
    this.cpuSec += cpuSec;
  }

  toSummary(name: string, { gpus, cpus }: Capacity, spanSec: number): GroupSummary {
    return {
      name,
      jobs: this.jobCount,
      pending: this.pendingCount,
      wait: this.#computeWaitStatistics(),
      gpuHours: this.gpuSec / HOUR,
      cpuHours: this.cpuSec / HOUR,
      gpuUtilisation: gpus * spanSec > 0 ? this.gpuSec / (gpus * spanSec) : undefined,
      cpuUtilisation: cpus * spanSec > 0 ? this.cpuSec / (cpus * spanSec) : undefined,
    };
  }

  #computeWaitStatistics(): WaitStatistics | undefined {
    const waits = new Float64Array(this.zeroWaitCount + this.nonzeroWaitsSec.length);
    waits.set(this.nonzeroWaitsSec, this.zeroWaitCount);
    return waits.length === 0 ? undefined : computeWaitStatistics(waits);
  }
}

/** Sorts `seconds` in place. `seconds` must not be empty. */
export function computeWaitStatistics(seconds: Float64Array): WaitStatistics {
  const sorted = seconds.sort() as unknown as number[];
  const [median, p95, max] = [0.5, 0.95, 1].map((quantile) => quantileSorted(sorted, quantile));
  return { mean: sumSimple(sorted) / sorted.length, median, p95, max };
}

function getAccumulator(accumulators: Map<string, GroupAccumulator>, name: string): GroupAccumulator {
  return accumulators.getOrInsertComputed(name, () => new GroupAccumulator());
}

/** From the first submission to the last job end, or to the stop time of an unfinished run. At least 1 second long. */
export function computeRunWindow(scenario: Scenario, { jobs, until, settled }: Outcome): TimeInterval {
  const from = Math.max(0, scenario.jobs[0]?.at ?? 0);
  const lastEndTime = settled ? jobs.reduce((latest, { end, spec }) => Math.max(latest, end ?? spec.at), from) : until;
  return { from, until: Math.max(from + 1, lastEndTime) };
}

/** The capacity with its GPUs counted as `computeRunGpuUsage` counts them. */
function computeUsableCapacity(nodes: readonly Node[]): Capacity {
  return { ...computeCapacity(nodes), gpus: computeGpuCapacity(nodes) };
}

export function summariseRun(scenario: Scenario, outcome: Outcome): RunSummary {
  const { until, tresNames } = outcome;
  const cluster = computeUsableCapacity(scenario.nodes);
  const cpuIndex = tresNames.indexOf('cpu');
  const all = new GroupAccumulator();
  const byPartition = new Map(scenario.partitions.map(({ name }) => [name, new GroupAccumulator()]));
  const byUser = new Map<string, GroupAccumulator>();
  const states: Partial<Record<JobState, number>> = {};
  // Usage of a snapshot's jobs before time 0 is excluded.
  const { from, until: lastEndTime } = computeRunWindow(scenario, outcome);

  const addRunUsage = (run: Run, user: GroupAccumulator): void => {
    const end = run.end ?? until;
    const seconds = Math.max(0, end - Math.max(from, run.start));
    const gpuSec = cluster.gpus && seconds * computeRunGpuUsage(run, scenario.nodes);
    const cpuSec = (seconds - computeSuspendedSec(run, from, end)) * run.tres[cpuIndex];
    all.addUsage(gpuSec, cpuSec);
    user.addUsage(gpuSec, cpuSec);
    getAccumulator(byPartition, run.partition).addUsage(gpuSec, cpuSec);
  };

  outcome.jobs.forEach((job) => {
    states[job.state] = (states[job.state] ?? 0) + 1;
    if (job.state === 'REJECTED') return;
    const user = getAccumulator(byUser, job.spec.user);
    const wait = computeWaitSec(job, until);
    all.addJob(job, wait);
    user.addJob(job, wait);
    getAccumulator(byPartition, getJobPartition(job, scenario)).addJob(job, wait);
    if (job.run) addRunUsage(job.run, user);
    if (job.requeuedRuns.length > 0) for (const run of job.requeuedRuns) addRunUsage(run, user);
  });

  const spanSec = outcome.jobs.length === 0 ? 0 : lastEndTime - from;
  const nodesByPartition = new Map(
    scenario.partitions.map(({ name, Nodes, absentNodes = [] }) => [name, [...Nodes, ...absentNodes]]),
  );
  const computePartitionCapacity = (name: string): Capacity =>
    computeUsableCapacity(nodesByPartition.get(name)?.map((node) => scenario.nodes[node]) ?? []);
  return {
    spanSec,
    states,
    all: all.toSummary('all', cluster, spanSec),
    partitions: [...byPartition]
      .filter(([, accumulator]) => accumulator.jobCount > 0 || accumulator.cpuSec > 0)
      .map(([name, accumulator]) => accumulator.toSummary(name, computePartitionCapacity(name), spanSec)),
    users: [...byUser]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, accumulator]) => accumulator.toSummary(name, cluster, spanSec)),
  };
}

// The metrics of one run of a study. Plain data with finite numbers only, so that it round-trips through JSON.

import { quantileSorted } from 'simple-statistics';
import type { IdleCause } from '../explain/idle.ts';
import type { Caveat } from '../model/caveat.ts';
import type { Node } from '../model/cluster.ts';
import { computeActiveSec, computeSuspendedSec, type JobRecord, type Outcome } from '../model/outcome.ts';
import { computeCapacity } from '../model/quantities.ts';
import type { Scenario } from '../model/scenario.ts';
import { HOUR, type Instant, MINUTE, type TimeInterval } from '../model/units.ts';
import { findPartitionPoint } from '../util/search.ts';
import { computeGpuCapacity, computeRunGpuUsage } from './gpu-usage.ts';
import { computeIdleGpuSec, distributeIdleGpuHours, type IdleByCause } from './idle.ts';
import {
  computeEligibleWaitSec,
  computeOverlapSec,
  getEligibleTime,
  getLoss,
  type Loss,
  listRuns,
} from './job-metrics.ts';
import { DIMENSIONS, type Dimension, type MetricName, type SliceMetricName } from './metrics.ts';
import type { Availability } from './outages.ts';
import { createSliceKeyFunctions } from './slices.ts';

export type SliceMetrics = Readonly<Record<SliceMetricName, number>>;

export interface SeedResult {
  readonly overall: Readonly<Record<MetricName, number>>;
  readonly slices: Readonly<Record<Dimension, readonly (readonly [name: string, SliceMetrics])[]>>;
  readonly idleByCause: IdleByCause;
  /** The fraction of jobs that waited longer than each of `WAIT_THRESHOLDS_SEC`. */
  readonly waitedLonger: readonly number[];
  /** The queue's mean length in the window's first half, and in its second. */
  readonly queueByHalf: readonly [number, number];
  /** A hash of the jobs' submit times and run times. */
  readonly jobsDigest: number;
  /** The caveats that arose during the run, without their jobs. */
  readonly caveats?: readonly Caveat[];
}

export interface MeasuredWindow extends TimeInterval {
  /** Jobs submitted outside the window are measured too. */
  readonly includesAllJobs: boolean;
  /** A job that never starts counts as waiting at least until this time. */
  readonly horizon: Instant;
}

/** A geometric series from 1 minute to about 11 days. */
export const WAIT_THRESHOLDS_SEC = Array.from({ length: 29 }, (_, step) =>
  Math.round(MINUTE * Math.exp((step * Math.LN2) / 2)),
);

/**
 * The minimum run time in the bounded slowdown; without it, a few jobs that fail immediately would dominate the mean.
 */
const SLOWDOWN_BOUND_SEC = 10 * MINUTE;

interface MeasuredJob {
  readonly job: JobRecord;
  waitSec: number;
  readonly elapsedSec: number;
  readonly gpuSec: number;
  readonly loss: Loss | undefined;
}

function measureJob(job: JobRecord, now: number, nodes: readonly Node[]): MeasuredJob {
  let elapsedSec = 0;
  let gpuSec = 0;
  for (const run of listRuns(job)) {
    elapsedSec = computeActiveSec(run, run.start, run.end ?? now);
    gpuSec += ((run.end ?? now) - run.start) * computeRunGpuUsage(run, nodes);
  }
  return { job, waitSec: computeEligibleWaitSec(job, now), elapsedSec, gpuSec, loss: getLoss(job) };
}

/**
 * Sorted by `waitSec`. A job that never starts waits until `horizon` or `until`, and at least as long as any job that
 * started.
 */
function measureJobs(
  { jobs, until: now }: Outcome,
  { from, until, horizon, includesAllJobs }: MeasuredWindow,
  nodes: readonly Node[],
): MeasuredJob[] {
  const measuredJobs = jobs
    .filter(({ spec }) => includesAllJobs || (spec.at >= from && spec.at < until))
    .map((job) => measureJob(job, now, nodes));
  const hasNeverRun = ({ loss }: MeasuredJob): boolean => loss === 'refused' || loss === 'stuck';
  const maxWaitSec = measuredJobs.reduce(
    (max, measured) => (hasNeverRun(measured) ? max : Math.max(max, measured.waitSec)),
    0,
  );
  for (const measured of measuredJobs) {
    if (hasNeverRun(measured)) measured.waitSec = Math.max(maxWaitSec, Math.max(until, horizon) - measured.job.spec.at);
  }
  return measuredJobs.sort((a, b) => a.waitSec - b.waitSec);
}

function computeSliceMetrics(jobs: readonly MeasuredJob[]): SliceMetrics {
  const waits = jobs.length > 0 ? jobs.map(({ waitSec }) => waitSec) : [0];
  const losses = { refused: 0, stuck: 0, killed: 0 };
  let [totalWaitSec, totalSlowdown, gpuSec] = [0, 0, 0];
  for (const job of jobs) {
    const { waitSec, elapsedSec, loss } = job;
    totalWaitSec += waitSec;
    totalSlowdown += Math.max(1, (waitSec + elapsedSec) / Math.max(elapsedSec, SLOWDOWN_BOUND_SEC));
    gpuSec += job.gpuSec;
    if (loss !== undefined) losses[loss]++;
  }
  return {
    jobs: jobs.length,
    meanWaitSec: totalWaitSec / waits.length,
    medianWaitSec: quantileSorted(waits, 0.5),
    p95WaitSec: quantileSorted(waits, 0.95),
    maxWaitSec: waits[waits.length - 1],
    slowdown: jobs.length > 0 ? totalSlowdown / jobs.length : 1,
    gpuHours: gpuSec / HOUR,
    ...losses,
  };
}

function computeSlices(
  jobs: readonly MeasuredJob[],
  getSliceKey: (job: JobRecord) => string,
): [string, SliceMetrics][] {
  return Array.from(
    Map.groupBy(jobs, ({ job }) => getSliceKey(job)),
    ([name, slice]) => [name, computeSliceMetrics(slice)],
  );
}

/** GPU utilisation, or CPU utilisation if the cluster has no GPUs. */
function computeUtilisation({ jobs, tresNames }: Outcome, scenario: Scenario, window: TimeInterval): number {
  const [{ cpus }, gpus] = [computeCapacity(scenario.nodes), computeGpuCapacity(scenario.nodes)];
  const cpuIndex = tresNames.indexOf('cpu');
  let usedSec = 0;
  for (const job of jobs) {
    for (const run of listRuns(job)) {
      const seconds = computeOverlapSec(run.start, run.end ?? window.until, window);
      // A suspended job keeps its GPUs, but not its CPUs.
      usedSec +=
        gpus > 0
          ? seconds * computeRunGpuUsage(run, scenario.nodes)
          : (seconds - computeSuspendedSec(run, window.from, Math.min(run.end ?? window.until, window.until))) *
            run.tres[cpuIndex];
    }
  }
  return usedSec / ((gpus || cpus || 1) * (window.until - window.from));
}

/** Jain's fairness index: 1 if all `values` are equal, and 1/n if only one of n is nonzero. */
function computeJainIndex(values: readonly number[]): number {
  const sum = values.reduce((total, value) => total + value, 0);
  const sumOfSquares = values.reduce((total, value) => total + value * value, 0);
  return sumOfSquares === 0 ? 1 : (sum * sum) / (values.length * sumOfSquares);
}

/** The time-averaged number of eligible pending jobs in `window`, counting only jobs that eventually started. */
function computeMeanQueueLength({ jobs }: Outcome, window: TimeInterval): number {
  let waitedSec = 0;
  for (const job of jobs)
    if (job.run) waitedSec += computeOverlapSec(getEligibleTime(job) ?? job.run.start, job.run.start, window);
  return waitedSec / (window.until - window.from);
}

function hashJobs({ jobs }: Scenario): number {
  return jobs.reduce((hash, { at, runtimeSec }) => (Math.imul(hash ^ at, 0x01000193) + (runtimeSec | 0)) | 0, 0);
}

export function measureRun(
  scenario: Scenario,
  outcome: Outcome,
  window: MeasuredWindow,
  idleCauses: ReadonlyMap<IdleCause, number>,
  removedGpus?: Availability,
): SeedResult {
  const jobs = measureJobs(outcome, window, scenario.nodes);
  const sliceKeyFunctions = createSliceKeyFunctions(scenario);
  const slices = Object.fromEntries(DIMENSIONS.map((by) => [by, computeSlices(jobs, sliceKeyFunctions[by])])) as Record<
    Dimension,
    [string, SliceMetrics][]
  >;
  const idleGpuHours = computeIdleGpuSec(outcome, scenario.nodes, window, removedGpus) / HOUR;
  const middle = (window.from + window.until) / 2;
  const countLongerWaits = (thresholdSec: number): number =>
    jobs.length - findPartitionPoint(jobs.length, (index) => jobs[index].waitSec > thresholdSec);
  return {
    overall: {
      ...computeSliceMetrics(jobs),
      utilisation: computeUtilisation(outcome, scenario, window),
      idleGpuHours,
      fairness: computeJainIndex(slices.user.map(([, { slowdown }]) => slowdown)),
    },
    slices,
    idleByCause: distributeIdleGpuHours(idleGpuHours, idleCauses),
    waitedLonger: WAIT_THRESHOLDS_SEC.map((thresholdSec) => countLongerWaits(thresholdSec) / (jobs.length || 1)),
    queueByHalf: [
      computeMeanQueueLength(outcome, { ...window, until: middle }),
      computeMeanQueueLength(outcome, { ...window, from: middle }),
    ],
    jobsDigest: hashJobs(scenario),
  };
}

// GPU time that was idle while jobs were pending for GPUs. The total is exact; its causes are sampled.

import { sum } from 'simple-statistics';
import type { Simulation } from '../engine/query.ts';
import { countIdleGpusByCause, type IdleCause } from '../explain/idle.ts';
import type { Node } from '../model/cluster.ts';
import type { Outcome } from '../model/outcome.ts';
import { computeMinGpuCount, countSharedGres } from '../model/quantities.ts';
import type { Instant, TimeInterval } from '../model/units.ts';
import { findPartitionPoint } from '../util/search.ts';
import { computeGpuCapacity, computeRunGpuUsage } from './gpu-usage.ts';
import { computeOverlapSec, getEligibleTime, listRuns } from './job-metrics.ts';
import { type Availability, computeOutageGpuSec, type OutageRecorder } from './outages.ts';

/** `unsampled`: the run had idle GPU time, but no sample found an idle GPU. */
export type SampledIdleCause = IdleCause | 'unsampled';
export type IdleByCause = Readonly<Partial<Record<SampledIdleCause, number>>>;

const SAMPLES_PER_RUN = 32;
/** Its multiples modulo 1 are equidistributed, so the samples do not alias with daily or weekly cycles. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/**
 * Advances `simulation` through `window` with `runner`, and sums idle GPUs by cause, with one sample in each equal
 * subinterval.
 */
export function sampleIdleCauses(
  simulation: Simulation,
  window: TimeInterval,
  seed: number,
  runner: Pick<OutageRecorder, 'runUntil'> = simulation,
): Map<IdleCause, number> {
  const sums = new Map<IdleCause, number>();
  const intervalSec = (window.until - window.from) / SAMPLES_PER_RUN;
  for (let index = 0; index < SAMPLES_PER_RUN; index++) {
    const offset = ((seed * SAMPLES_PER_RUN + index) * GOLDEN_RATIO) % 1;
    runner.runUntil(window.from + Math.floor((index + offset) * intervalSec));
    for (const [cause, gpuCount] of countIdleGpusByCause(simulation))
      sums.set(cause, (sums.get(cause) ?? 0) + gpuCount);
  }
  return sums;
}

/** Distributes `gpuHours` over the causes in proportion to `samples`. */
export function distributeIdleGpuHours(gpuHours: number, samples: ReadonlyMap<IdleCause, number>): IdleByCause {
  const total = sum([...samples.values()]);
  if (gpuHours === 0) return {};
  if (total === 0) return { unsampled: gpuHours };
  return Object.fromEntries([...samples].map(([cause, gpuCount]) => [cause, (gpuHours * gpuCount) / total]));
}

/** The sorted, disjoint intervals of `window` in which at least one job was pending for a GPU. */
function listWaitIntervals({ jobs }: Outcome, window: TimeInterval): TimeInterval[] {
  const intervals: TimeInterval[] = [];
  const addInterval = (from: Instant, until: Instant): void => {
    if (computeOverlapSec(from, until, window) > 0) {
      intervals.push({ from: Math.max(from, window.from), until: Math.min(until, window.until) });
    }
  };
  for (const job of jobs) {
    let from = getEligibleTime(job);
    if (from === undefined || job.run?.start === job.spec.at) continue;
    if (computeMinGpuCount(job.spec.request.resources) + countSharedGres(job.spec.request.resources) === 0) continue;
    for (const run of listRuns(job)) {
      addInterval(from, run.start);
      from = run.end ?? window.until;
    }
    if (job.run === undefined) addInterval(from, job.end ?? window.until);
  }
  const merged: { from: Instant; until: Instant }[] = [];
  for (const interval of intervals.sort((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && interval.from <= last.until) last.until = Math.max(last.until, interval.until);
    else merged.push({ ...interval });
  }
  return merged;
}

/** Returns a function that computes how many seconds of `intervals` precede `time`. */
function createCumulativeDuration(intervals: readonly TimeInterval[]): (time: Instant) => number {
  let totalSec = 0;
  const cumulativeSec = intervals.map(({ from, until }) => {
    totalSec += until - from;
    return totalSec;
  });
  return (time) => {
    const index = findPartitionPoint(intervals.length, (candidate) => intervals[candidate].until >= time);
    if (index === intervals.length) return totalSec;
    return cumulativeSec[index] - (intervals[index].until - Math.max(time, intervals[index].from));
  };
}

/** The GPUs of the outages in `availability` do not count as idle. */
export function computeIdleGpuSec(
  outcome: Outcome,
  nodes: readonly Node[],
  window: TimeInterval,
  availability?: Availability,
): number {
  const getWaitSecBefore = createCumulativeDuration(listWaitIntervals(outcome, window));
  let idleGpuSec = computeGpuCapacity(nodes, availability?.gpuCounts) * getWaitSecBefore(window.until);
  for (const job of outcome.jobs) {
    for (const run of listRuns(job)) {
      idleGpuSec -=
        computeRunGpuUsage(run, nodes) * (getWaitSecBefore(run.end ?? window.until) - getWaitSecBefore(run.start));
    }
  }
  if (availability !== undefined)
    idleGpuSec -= computeOutageGpuSec(
      outcome,
      nodes,
      availability,
      (from, until) => getWaitSecBefore(until) - getWaitSecBefore(from),
    );
  return Math.max(0, idleGpuSec);
}

// Forecasts start times when run times are unknown, as percentiles over seeded simulations of the future.

import { findLiveJob, type Simulation } from '../../engine/query.ts';
import type { JobRef } from '../../model/request.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import { type Instant, UNLIMITED } from '../../model/units.ts';
import { createStep, stepUntilStarted } from '../approximate-starts.ts';
import { forkRelevantJobs } from '../relevant-jobs.ts';
import { WorkBudget } from '../work-budget.ts';
import { FutureSampler, type StepPolicy } from './future-sampler.ts';

/** The times by which the job starts with a probability of 10%, 50% and 90%. */
export interface StartPercentiles {
  readonly p10: Instant;
  readonly p50: Instant;
  readonly p90: Instant;
}

/** About two seconds. Work is counted, not timed, so that a forecast is the same on every machine. */
const TOTAL_WORK_UNITS = 6_400_000;
/** Beyond this many relevant jobs, even the fewest futures take many seconds. */
const MAX_JOB_COUNT = 15_000;
/** With 19 or 9 samples, the percentiles need no rounding. */
const FUTURE_COUNTS = [19, 9, 5];
/** Per future. Fewer leaps are too inaccurate; any steps beyond the maximum simulate the beginning exactly. */
const [MIN_LEAP_COUNT, MAX_LEAP_COUNT] = [25, 150];
/** With `leapFraction = LEAP_GROWTH_FACTOR / leapCount`, the leaps reach about 30 days. */
const LEAP_GROWTH_FACTOR = 8;
/** The samples reflect only the last week. Each wait's ratio to the median is raised to this power to compensate. */
export const WIDENING_EXPONENT = 1.4;

type SamplingPlan = StepPolicy & { readonly futureCount: number };

/** For a queue that only an approximation can forecast. It has its own steps, with this window fraction. */
const LONG_QUEUE_PLAN: SamplingPlan = { futureCount: 5, exactStepCount: Infinity, leapFraction: 0.5 };

/** Undefined if the futures might not reach a distant start within `TOTAL_WORK_UNITS`. */
function planSampling({ scheduler, state: { runningJobs, cluster } }: Simulation): SamplingPlan | undefined {
  const maxStepCost = 8 * (10 + scheduler.queueSize + runningJobs.size / 4) * (1 + cluster.hardware.nodeCount / 200);
  const computeStepsPerFuture = (futureCount: number): number =>
    Math.floor(TOTAL_WORK_UNITS / futureCount / maxStepCost);
  const futureCount = FUTURE_COUNTS.find((count) => computeStepsPerFuture(count) >= MIN_LEAP_COUNT);
  if (futureCount === undefined) return undefined;
  const leapCount = Math.min(computeStepsPerFuture(futureCount), MAX_LEAP_COUNT);
  return {
    futureCount,
    exactStepCount: computeStepsPerFuture(futureCount) - leapCount,
    leapFraction: LEAP_GROWTH_FACTOR / leapCount,
  };
}

/** False if `partitions` have too many jobs for a forecast, so that no history has to be fetched. */
export function canForecast({ jobs }: Scenario, partitions: readonly string[]): boolean {
  const isInPartitions = ({ request }: JobSpec): boolean =>
    request.partitions?.some((name) => partitions.includes(name)) ?? false;
  return jobs.filter(isInPartitions).length <= MAX_JOB_COUNT;
}

/** Counted from 1. */
function computeRank(quantile: number, sampleCount: number): number {
  return Math.min(sampleCount, Math.round(quantile * (sampleCount + 1)));
}

function computePercentiles(starts: readonly Instant[], from: Instant): StartPercentiles | undefined {
  const sorted = starts.toSorted((a, b) => a - b || 0);
  const [p10, p50, p90] = [0.1, 0.5, 0.9].map((quantile) => sorted[computeRank(quantile, sorted.length) - 1]);
  if (p90 === UNLIMITED) return undefined;
  const widenStart = (start: Instant): Instant =>
    from + Math.round((p50 - from) * ((start - from) / (p50 - from)) ** WIDENING_EXPONENT);
  return p50 > from ? { p10: widenStart(p10), p50, p90: widenStart(p90) } : { p10, p50, p90 };
}

/**
 * One result for each of `refs`; undefined if the job remains pending in too many futures. `history` contains recent
 * jobs that have ended, with their real run times.
 */
export function forecastStarts(
  simulation: Simulation,
  refs: readonly JobRef[],
  history: readonly JobSpec[],
): (StartPercentiles | undefined)[] {
  const { state, now } = simulation;
  if (refs.length === 0) return [];
  const fullPlan = planSampling(simulation);
  const plan = fullPlan ?? LONG_QUEUE_PLAN;
  const base = fullPlan === undefined ? forkRelevantJobs(simulation, refs) : simulation;
  if (base.state.unheldPendingCount + base.state.runningJobs.size > MAX_JOB_COUNT) return refs.map(() => undefined);
  const sampler = new FutureSampler(base, history);
  // Futures that all leap to the same times would underestimate the variance.
  const createStepPolicy = (futureIndex: number): StepPolicy => ({
    ...plan,
    leapFraction: plan.leapFraction * (0.8 + (0.4 * futureIndex) / plan.futureCount),
  });
  // The queue of a future may grow, so each may use twice its share of the work.
  const simulateStarts = (futureIndex: number): Instant[] => {
    const stepPolicy = createStepPolicy(futureIndex);
    const future = sampler.sampleFuture(futureIndex, stepPolicy);
    const step = fullPlan
      ? future.step
      : createStep(future.simulation, refs, stepPolicy.leapFraction, future.addArrivals);
    const workBudget = new WorkBudget((2 * TOTAL_WORK_UNITS) / plan.futureCount);
    return stepUntilStarted(future.simulation, refs, step, workBudget).map((record) => record?.run?.start ?? UNLIMITED);
  };
  const starts: Instant[][] = [];
  const maxMissCount = plan.futureCount - computeRank(0.9, plan.futureCount);
  const canHaveResult = (index: number): boolean =>
    starts.filter((futureStarts) => futureStarts[index] === UNLIMITED).length <= maxMissCount;
  while (starts.length < plan.futureCount) {
    starts.push(simulateStarts(starts.length));
    if (!refs.keys().some(canHaveResult)) return refs.map(() => undefined);
  }
  return refs.map((ref, index) =>
    computePercentiles(
      starts.map((futureStarts) => futureStarts[index]),
      Math.max(now, findLiveJob(state, ref)?.beginTime ?? now),
    ),
  );
}

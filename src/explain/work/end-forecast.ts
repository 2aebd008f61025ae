// The distribution of the end of a piece of work, over the futures of a `FutureSource`.

import type { JobSpec } from '../../model/scenario.ts';
import { DAY, type Instant } from '../../model/units.ts';
import { WIDENING_EXPONENT } from '../forecast/forecast.ts';
import type { WorkBudget } from '../work-budget.ts';
import type { FutureSource } from './futures.ts';
import { advanceUntilEnded, summarizeRun } from './work-run.ts';

export interface EndForecast extends Pick<FutureSource, 'kind' | 'pastJobCount'> {
  /** One for each future, in ascending order. Infinity where the work had not ended when its simulation stopped. */
  readonly ends: readonly Instant[];
}

export interface ForecastPlan {
  readonly source: FutureSource;
  readonly maxFutureCount: number;
  readonly minFutureCount: number;
  readonly workBudget: WorkBudget;
  /** The jobs to add to each future. */
  readonly newJobs?: readonly JobSpec[];
}

/** The 2nd and the 18th of 19 ends bound 80% of the distribution, and so do the first and the last of 9. */
export const DEFAULT_FUTURE_COUNT = 19;
export const MIN_FUTURE_COUNT = 9;

/** A future is given up after this multiple of the work's duration in the scenario itself, plus `HORIZON_MARGIN_SEC`. */
const HORIZON_FACTOR = 4;
const HORIZON_MARGIN_SEC = 30 * DAY;

/**
 * One forecast for each of `works`; undefined if one future takes a third of the budget, or if the work does not end
 * in half of the futures. `latestEnd` is from the scenario.
 */
export function forecastEnds(
  { source, maxFutureCount, minFutureCount, workBudget, newJobs }: ForecastPlan,
  works: readonly (readonly JobSpec[])[],
  latestEnd: Instant,
): (EndForecast | undefined)[] {
  const specs = works.flat();
  const from = source.startTime;
  const endsByFuture: Instant[][] = [];
  // The first future shows whether a forecast is affordable. A later one that is cut short would bias the result.
  const budgets = Array.from({ length: maxFutureCount }, (_, index) => workBudget.createShare(index === 0 ? 3 : 0.5));
  for (const [index, futureBudget] of budgets.entries()) {
    const future =
      workBudget.isExhausted && index >= minFutureCount ? undefined : source.createFuture(index, futureBudget);
    if (future === undefined) break;
    const { simulation } = future;
    simulation.add({ jobs: newJobs });
    const horizon = from + HORIZON_FACTOR * (latestEnd - from) + HORIZON_MARGIN_SEC;
    const isComplete = advanceUntilEnded(future, specs, futureBudget, horizon);
    const ends = works.map((work) => summarizeRun(simulation, work, isComplete).end ?? Infinity);
    if (index === 0 && futureBudget.isExhausted && !ends.some(Number.isFinite)) break;
    endsByFuture.push(ends);
  }
  return works.map((_, workIndex) => {
    const ends = endsByFuture.map((futureEnds) => futureEnds[workIndex]).sort((a, b) => a - b || 0);
    const forecast = { kind: source.kind, pastJobCount: source.pastJobCount, ends };
    const medianEnd = getEndQuantile(forecast, 0.5);
    if (ends.length < minFutureCount || medianEnd === Infinity) return undefined;
    // As for starts, last week's samples vary too little. Work cannot end earlier than its run times allow, so only the late side is widened.
    const widenEnd = (end: Instant): Instant =>
      end <= medianEnd
        ? end
        : from + Math.round((medianEnd - from) * ((end - from) / (medianEnd - from)) ** WIDENING_EXPONENT);
    return source.kind === 'history' && medianEnd > from ? { ...forecast, ends: ends.map(widenEnd) } : forecast;
  });
}

/** The time by which the work ends with a probability of `quantile`. */
export function getEndQuantile({ ends }: EndForecast, quantile: number): Instant {
  return ends[Math.min(ends.length, Math.max(1, Math.round(quantile * (ends.length + 1)))) - 1];
}

export function countEndsBy({ ends }: EndForecast, deadline: Instant): number {
  return ends.filter((end) => end <= deadline).length;
}

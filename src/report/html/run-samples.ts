// Reduces a run's `History` to the series that its page shows.
import { sum } from 'simple-statistics';
import type { IdleCause } from '../../explain/idle.ts';
import type { Instant } from '../../model/units.ts';
import type { LimitUsageSeries, RunHistory } from '../../study/run-history.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { IDLE_LABELS } from '../idle-labels.ts';
import type { LimitData, RunPageData } from './page/data.ts';

const MAX_LIMITS = 40;
const MAX_HOLDERS = 12;

/** Integrates a step function that has the value `getValue(step)` from `times[step]` to the next time. */
function integrateSteps(times: readonly Instant[], getValue: (step: number) => number): number {
  return sum(times.slice(1).map((nextTime, step) => (nextTime - times[step]) * getValue(step)));
}

function computeTimeWeightedMean(times: readonly Instant[], getValue: (step: number) => number): number {
  return integrateSteps(times, getValue) / (times[times.length - 1] - times[0]);
}

/** The sampled GPU-seconds of each cause, in descending order. */
export function sumIdleGpuSec({ idle, sampleTimes }: RunHistory): Map<IdleCause, number> {
  const totals = [...idle].map(
    ([cause, values]) => [cause, integrateSteps(sampleTimes, (step) => values[step])] as const,
  );
  return new Map(totals.filter(([, gpuSec]) => gpuSec > 0).sort(([, a], [, b]) => b - a));
}

function createLimitData(
  title: string,
  holders: ReadonlyMap<string, LimitUsageSeries>,
  { sampleTimes: times, blockedJobs }: RunHistory,
): LimitData {
  const computeUsedFraction = ({ used, limit }: LimitUsageSeries, step: number): number =>
    used[step] > 0 ? used[step] / (limit[step] || 1) : 0;
  const rankedHolders = [...holders]
    .map(([name, usage]) => ({
      name,
      usage,
      mean: computeTimeWeightedMean(times, (step) => computeUsedFraction(usage, step)),
    }))
    .filter(({ mean }) => mean > 0)
    .sort((a, b) => b.mean - a.mean);
  return {
    title: escapeUnprintable(title),
    holders: rankedHolders
      .slice(0, MAX_HOLDERS)
      .map(({ name, usage }) => ({ name: escapeUnprintable(name), ...usage })),
    holderCount: rankedHolders.length,
    blockedSec: integrateSteps(times, (step) => blockedJobs.get(title)?.[step] ?? 0),
    saturatedFraction: computeTimeWeightedMean(times, (step) =>
      Number(rankedHolders.some(({ usage }) => computeUsedFraction(usage, step) >= 1)),
    ),
  };
}

export function createSampleData(
  history: RunHistory,
): Pick<RunPageData, 'sampledAt' | 'idle' | 'limits' | 'fairShare'> {
  const { sampleTimes: times } = history;
  return {
    sampledAt: times,
    idle: [...sumIdleGpuSec(history).keys()].map((cause) => ({
      name: IDLE_LABELS[cause],
      values: history.idle.get(cause) ?? [],
    })),
    limits: [...history.limitUsage]
      .map(([title, holders]) => createLimitData(title, holders, history))
      .filter(({ holderCount, blockedSec }) => holderCount > 0 || blockedSec > 0)
      .sort((a, b) => b.blockedSec - a.blockedSec || b.saturatedFraction - a.saturatedFraction)
      .slice(0, MAX_LIMITS),
    fairShare: [...history.fairShare].map(([user, values]) => ({
      name: escapeUnprintable(user),
      values: values.map((value) => Number(value.toFixed(3))),
    })),
  };
}

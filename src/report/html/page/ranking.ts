import type { TimeInterval } from '../../../model/units.ts';
import type { IntervalColumns } from './data.ts';

/** Returns the distinct keys of `intervals`, by descending weighted duration within `range`. */
export function rankKeysByDuration(
  intervals: IntervalColumns,
  range: TimeInterval,
  getKey: (interval: number) => number,
  getWeight = (_: number): number => 1,
): number[] {
  const totals = new Map<number, number>();
  intervals.job.forEach((_, interval) => {
    const durationSec =
      Math.min(range.until, intervals.until[interval]) - Math.max(range.from, intervals.from[interval]);
    const total = durationSec * getWeight(interval);
    const key = getKey(interval);
    if (total > 0) totals.set(key, (totals.get(key) ?? 0) + total);
  });
  return [...totals].sort(([, a], [, b]) => b - a).map(([key]) => key);
}

// Each job's Reason history, and the page-wide colour of each Reason.
import type { Instant } from '../../../model/units.ts';
import { findPartitionPoint } from '../../../util/search.ts';
import type { RunPageData } from './data.ts';
import { createElement, createSwatch } from './dom.ts';
import { rankKeysByDuration } from './ranking.ts';

let cachedRanking: number[] | undefined;

/** Returns the string indices of the Reasons, by descending total wait time. */
export function getRankedReasons({ waits }: RunPageData): readonly number[] {
  cachedRanking ??= rankKeysByDuration(
    waits,
    { from: -Infinity, until: Infinity },
    (interval) => waits.reason[interval],
  );
  return cachedRanking;
}

/** Returns the indices in `waits` of the intervals of `job`. */
export function findWaitIntervals(job: number, { waits }: RunPageData): number[] {
  const start = findPartitionPoint(waits.job.length, (interval) => waits.job[interval] >= job);
  const end = findPartitionPoint(waits.job.length, (interval) => waits.job[interval] > job);
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}

export interface ReasonTotal {
  /** A string index. */
  readonly reason: number;
  readonly totalSec: number;
  /** The start of the longest interval with this Reason. */
  readonly longestFrom: Instant;
}

/** The time for which `job` had each Reason, in descending order. */
export function listReasonTotals(job: number, data: RunPageData): ReasonTotal[] {
  const { waits } = data;
  const getDurationSec = (interval: number): number => waits.until[interval] - waits.from[interval];
  return [...Map.groupBy(findWaitIntervals(job, data), (interval) => waits.reason[interval])]
    .map(([reason, intervals]) => ({
      reason,
      totalSec: intervals.reduce((sum, interval) => sum + getDurationSec(interval), 0),
      longestFrom: waits.from[intervals.reduce((a, b) => (getDurationSec(b) > getDurationSec(a) ? b : a))],
    }))
    .sort((a, b) => b.totalSec - a.totalSec);
}

export function createReasonSwatch(reason: number, data: RunPageData): HTMLElement {
  return createSwatch(getRankedReasons(data).indexOf(reason));
}

/** Draws the wait of `job` by Reason as a bar, scaled so that `fullWidthSec` fills the width. */
export function createReasonStrip(job: number, fullWidthSec: number, data: RunPageData): HTMLElement {
  const segments = listReasonTotals(job, data).map(({ reason, totalSec }) => {
    const segment = Object.assign(createReasonSwatch(reason, data), { title: data.strings[reason] });
    segment.style.width = `${(100 * totalSec) / fullWidthSec}%`;
    return segment;
  });
  return createElement('div', { className: 'strip' }, ...segments);
}

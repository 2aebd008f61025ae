// Moves a cursor over the bars of the timeline with the arrow keys.
import type { RunPageData } from './data.ts';
import { getBarTop, type Layout } from './timeline-layout.ts';

/** `position` is the row of `bar` that the cursor is in, since a bar can span several. */
export interface Cursor {
  readonly bar: number;
  readonly position: number;
}

/** Returns the bar with the lowest cost. A cost that is NaN or infinite excludes its bar. */
export function findMinCostBar({ bars }: RunPageData, getCost: (bar: number) => number): number | undefined {
  let [bestBar, minCost]: [number | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (let bar = 0; bar < bars.job.length; bar++) {
    const cost = getCost(bar);
    if (cost < minCost) [bestBar, minCost] = [bar, cost];
  }
  return bestBar;
}

/** The distance in seconds from `time` to the nearest point of `bar`. */
export function computeDistanceSec(bar: number, time: number, { bars }: RunPageData): number {
  return Math.max(0, bars.from[bar] - time, time - bars.until[bar]);
}

/**
 * Left and Right stay in the row; Up and Down go to the bar nearest in time in the next row that has one. Without a
 * `cursor`, every arrow finds the bar nearest to `startTime` in the top row. Returns undefined for any other `key`.
 */
export function moveCursor(
  cursor: Cursor | undefined,
  key: string,
  startTime: number,
  layout: Layout,
  data: RunPageData,
): Cursor | undefined {
  if (!key.startsWith('Arrow')) return undefined;
  const { bars } = data;
  const getTop = (bar: number): number => getBarTop(bar, layout, data);
  const getBottom = (bar: number): number => getTop(bar) + bars.rowCount[bar] - 1;
  const sign = cursor === undefined || key === 'ArrowRight' || key === 'ArrowDown' ? 1 : -1;
  if (cursor !== undefined && (key === 'ArrowLeft' || key === 'ArrowRight')) {
    const { position } = cursor;
    // Bars are sorted by start time.
    const bar = findMinCostBar(data, (candidate) => {
      const offset = sign * (candidate - cursor.bar);
      return offset > 0 && getTop(candidate) <= position && position <= getBottom(candidate) ? offset : Number.NaN;
    });
    return bar === undefined ? cursor : { bar, position };
  }
  const origin = cursor?.position ?? -1;
  const time = cursor === undefined ? startTime : (bars.from[cursor.bar] + bars.until[cursor.bar]) / 2;
  const getNextRow = (bar: number): number =>
    sign > 0 ? Math.max(getTop(bar), origin + 1) : Math.min(getBottom(bar), origin - 1);
  const rowCost = 2 * (data.until - Math.min(data.from, bars.from[0]));
  const bar = findMinCostBar(data, (candidate) => {
    const row = getNextRow(candidate);
    if (row < getTop(candidate) || row > getBottom(candidate)) return Number.NaN;
    return 2 * Math.abs(row - origin) * rowCost + computeDistanceSec(candidate, time, data);
  });
  return bar === undefined ? cursor : { bar, position: getNextRow(bar) };
}

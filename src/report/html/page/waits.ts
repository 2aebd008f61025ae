// The chart of pending jobs by Reason.

import { BinnedTimeSeries } from '../../binned-time-series.ts';
import { SERIES_COLOR_COUNT } from '../palette.ts';
import type { PageContext } from './chart.ts';
import { createLegend, getElement } from './dom.ts';
import { getRankedReasons } from './reasons.ts';
import { addStackedChart, type StepData } from './series.ts';

const BIN_COUNT = 1000;

/** Computes the mean number of pending jobs per Reason, in each of `BIN_COUNT` equal bins of the view. */
function computeQueueSeries({ data, view }: PageContext): StepData {
  const { waits, strings } = data;
  const seriesByReason = new Map(
    getRankedReasons(data).map((reason) => [reason, new BinnedTimeSeries(view, BIN_COUNT)]),
  );
  for (const [interval, reason] of waits.reason.entries())
    seriesByReason.get(reason)?.addInterval(waits.from[interval], waits.until[interval], 1);
  const times = Array.from(
    { length: BIN_COUNT + 1 },
    (_, bin) => view.from + (bin * (view.until - view.from)) / BIN_COUNT,
  );
  return {
    times,
    series: [...seriesByReason].map(([reason, series]) => ({
      name: strings[reason],
      values: [...series.computeMeans(), 0],
    })),
  };
}

export function addQueueChart(page: PageContext): void {
  const parent = getElement('queue');
  const names = getRankedReasons(page.data).map((reason) => page.data.strings[reason]);
  parent.append(
    createLegend(names.length > SERIES_COLOR_COUNT + 1 ? [...names.slice(0, SERIES_COLOR_COUNT), 'others'] : names),
  );
  addStackedChart(parent, 'The number of pending jobs over time, by Reason', () => computeQueueSeries(page), page);
}

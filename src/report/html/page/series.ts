// Step charts, drawn as stacked areas or as lines.
import uPlot from 'uplot';
import type { Instant } from '../../../model/units.ts';
import { findPartitionPoint } from '../../../util/search.ts';
import { getColorVariable } from '../palette.ts';
import { addChart, formatTime, type PageContext } from './chart.ts';
import type { SampledSeries } from './data.ts';
import { createLegend, getCssColor } from './dom.ts';

export interface StepData {
  readonly times: readonly Instant[];
  readonly series: readonly SampledSeries[];
}

const HEIGHT = 150;
const STEP_SERIES_OPTIONS = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
const DASHES = [[], [8, 4], [2, 3]];

/** Returns the index of the last element of `times` that is not after `time`, or 0. */
export function findStepIndex(times: readonly Instant[], time: Instant): number {
  return Math.max(0, findPartitionPoint(times.length, (index) => times[index] > time) - 1);
}

function formatStepTooltip({ times, series }: StepData, time: Instant, page: PageContext): string {
  const step = findStepIndex(times, time);
  const lines = series
    .filter(({ values }) => values[step] > 0)
    .map(({ name, values }) => `${name}: ${Number(values[step].toFixed(2))}`);
  return [formatTime(times[step], page.data), ...lines].join('\n');
}

/** `getSteps` is called again after each zoom. The index of a series selects its colour. */
export function addStackedChart(parent: HTMLElement, label: string, getSteps: () => StepData, page: PageContext): void {
  let current = getSteps();
  const names = current.series.map(({ name }) => name);
  const getPoints = (): number[][] => {
    current = getSteps();
    let runningTotals = current.times.map(() => 0);
    const cumulativeSeries = current.series.map(({ values }) => {
      runningTotals = runningTotals.map((sum, index) => sum + values[index]);
      return runningTotals;
    });
    // Draw the tallest cumulative series first, and each lower one over it.
    return [[...current.times], ...cumulativeSeries.reverse()];
  };
  const series = names.map((_, colorIndex) => ({
    ...STEP_SERIES_OPTIONS,
    width: 0,
    fill: () => getCssColor(getColorVariable(colorIndex)),
  }));
  const formatTooltip = (time: Instant): string => formatStepTooltip(current, time, page);
  addChart(parent, { label, getHeight: () => HEIGHT, getPoints, series: series.reverse(), formatTooltip }, page);
}

export function addLineChart(parent: HTMLElement, label: string, steps: StepData, page: PageContext): void {
  parent.append(createLegend(steps.series.map(({ name }) => name)));
  const series = steps.series.map((_, colorIndex) => ({
    ...STEP_SERIES_OPTIONS,
    width: 1.6,
    dash: DASHES[colorIndex % DASHES.length].map((length) => length * devicePixelRatio),
    stroke: () => getCssColor(getColorVariable(colorIndex)),
  }));
  const getPoints = (): number[][] => [steps.times, ...steps.series.map(({ values }) => values)] as number[][];
  addChart(
    parent,
    {
      label,
      getHeight: () => HEIGHT,
      getPoints,
      series,
      formatTooltip: (time) => formatStepTooltip(steps, time, page),
    },
    page,
  );
}

// HTML sections that compare one policy with the baseline.
import { DAY, HOUR, MINUTE } from '../../model/units.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import type { Verdict } from '../../study/change.ts';
import type { Contrast } from '../../study/compare.ts';
import { AIMS, getSliceMetric, METRICS, type MetricName } from '../../study/metrics.ts';
import type { PolicySummary } from '../../study/policy-summary.ts';
import type { Estimate } from '../../study/statistics.ts';
import { formatPercent } from '../format.ts';
import {
  formatConfidenceInterval,
  formatMetric,
  formatSignedMetric,
  METRIC_LABELS,
  VERDICT_LABELS,
} from '../study/metric-format.ts';
import { type ChangeRow, createOverallRows, createSliceRows } from '../study/rows.ts';
import { groupSlicesByDimension, listAffectedSlices } from '../study/study-messages.ts';
import { renderSection, renderTile } from './document.ts';
import { renderLegend, renderLineChart } from './line-chart.ts';
import { html, type Markup } from './markup.ts';
import { type Column, renderRowGroup, renderTable } from './table.ts';

const MAX_SLICES = 40;
const TILE_METRICS: readonly MetricName[] = ['meanWaitSec', 'p95WaitSec', 'slowdown', 'utilisation', 'fairness'];

export function renderBadge(verdict: Verdict): Markup {
  return html`<span class="badge ${verdict}">${VERDICT_LABELS[verdict]}</span>`;
}

function renderTiles({ aim, overall }: Contrast): Markup {
  const tiles = [...new Set([AIMS[aim], ...TILE_METRICS])].map((name) => {
    const { baseline, value, verdict } = overall[name];
    const { unit } = METRICS[name];
    return renderTile(
      METRIC_LABELS[name],
      formatMetric(value, unit),
      html`was ${formatMetric(baseline, unit)} ${renderBadge(verdict)}`,
    );
  });
  return html`<div class="tiles">${tiles}</div>`;
}

function renderAffectedList(contrast: Contrast, verdict: 'better' | 'worse', title: string): Markup {
  const dimensions = listAffectedSlices(contrast, verdict).map(
    ({ label, names }) => html`<dt>By ${label}</dt><dd>${names}</dd>`,
  );
  const list =
    dimensions.length > 0 ? html`<dl>${dimensions}</dl>` : html`<p class="hint">No one, as far as can be told.</p>`;
  return html`<section class="side ${verdict}"><h2>${title}</h2>${list}</section>`;
}

/**
 * Draws the mean difference as a dot and its confidence interval as a line, on an axis from `-axisLimit` to
 * `axisLimit`.
 */
export function renderIntervalPlot(difference: Estimate, verdict: Verdict, axisLimit: number): Markup {
  const toX = (value: number): string => (50 + 48 * Math.max(-1, Math.min(1, value / axisLimit))).toFixed(1);
  const { mean, low = mean, high = mean } = difference;
  return html`<svg class="change ${verdict}" height="26" aria-hidden="true"><line class="zero" x1="50%" x2="50%" y2="100%"/>
    <line x1="${toX(low)}%" x2="${toX(high)}%" y1="50%" y2="50%"/><circle cx="${toX(mean)}%" cy="50%" r="4.5"/></svg>`;
}

/** With `axisLimit`, the columns include a plot of each interval. */
function createChangeColumns(title: string, axisLimit?: number): Column<ChangeRow>[] {
  const plotColumn: Column<ChangeRow> = {
    title: 'lower ← → higher',
    className: 'plot',
    renderCell: ({ change, verdict }) => renderIntervalPlot(change.difference, verdict, axisLimit ?? 1),
  };
  return [
    { title, renderCell: ({ label, isNested }) => (isNested ? html`<span class="nested">${label}</span>` : label) },
    { title: 'Before', renderCell: ({ change, unit }) => formatMetric(change.baseline, unit) },
    { title: 'After', renderCell: ({ change, unit }) => formatMetric(change.value, unit) },
    { title: 'Change', renderCell: ({ change, unit }) => formatSignedMetric(change.difference.mean, unit) },
    {
      title: '95% interval',
      className: 'faint',
      renderCell: ({ change, unit }) => formatConfidenceInterval(change.difference, unit),
    },
    ...(axisLimit === undefined ? [] : [plotColumn]),
    { title: 'Verdict', className: 'status', renderCell: ({ verdict }) => renderBadge(verdict) },
  ];
}

function renderSlicesTable(contrast: Contrast): Markup {
  const dimensions = groupSlicesByDimension(contrast).map((dimension) => ({
    ...dimension,
    rows: createSliceRows(dimension.slices, contrast.aim, MAX_SLICES),
  }));
  const groups = dimensions.map(({ label, slices, rows }) => {
    const bounds = rows.map(({ change: { difference } }) => [
      difference.mean,
      difference.low ?? 0,
      difference.high ?? 0,
    ]);
    const [maxBound, maxMean] = [bounds.flat(), bounds.map(([mean]) => mean)].map((values) =>
      Math.max(...values.map(Math.abs)),
    );
    // Clamp the axis, so that the wide interval of a user with few jobs does not compress the other rows.
    const axisLimit = Math.min(maxBound, 3 * maxMean) || 1;
    const title = `By ${label}${rows.length < slices.length ? `, ${rows.length} of ${slices.length}` : ''}`;
    return renderRowGroup(rows, createChangeColumns(title, axisLimit));
  });
  return html`<table>${groups}</table>`;
}

/** Plots the fraction of jobs that wait longer than each duration, with one curve per policy. */
export function renderWaitDistributions(policies: readonly PolicySummary[]): Markup {
  const thresholdsSec = policies[0].waitedLonger.map(({ thanSec }) => thanSec);
  const toX = (seconds: number): number =>
    Math.log(seconds / thresholdsSec[0]) / Math.log(thresholdsSec[thresholdsSec.length - 1] / thresholdsSec[0]);
  const chart = renderLineChart({
    label: 'The share of jobs that wait longer than each time',
    curves: policies.map((policy) => policy.waitedLonger.map(({ thanSec, share }) => ({ x: toX(thanSec), y: share }))),
    ticks: [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 4 * HOUR, DAY, 7 * DAY].map((seconds) => ({
      x: toX(seconds),
      label: formatScenarioDuration(seconds),
    })),
    units: [0.01],
    formatValue: formatPercent,
  });
  const hint = 'The share of jobs that wait longer than each time. Lower is better.';
  return renderSection('How long jobs wait', hint, [renderLegend(policies.map(({ name }) => name)), chart]);
}

export function renderContrastSummary(contrast: Contrast): Markup {
  if (contrast.withheld.length > 0) return renderTiles(contrast);
  return html`${renderTiles(contrast)}
    <div class="pair">${renderAffectedList(contrast, 'better', 'Who gains')}${renderAffectedList(contrast, 'worse', 'Who loses')}</div>`;
}

export function renderContrastDetail(contrast: Contrast): Markup {
  const legendText = `Before is ${contrast.baseline}; after is ${contrast.policy}.`;
  const metricsTable = renderTable(createOverallRows(contrast), createChangeColumns('Metric'));
  return html`${renderSection(contrast.withheld.length > 0 ? 'By user, partition and job' : 'Winners and losers', `${METRIC_LABELS[getSliceMetric(contrast.aim)]}. ${legendText} An interval that crosses the middle is within the noise.`, renderSlicesTable(contrast))}
    ${renderSection('Every metric', legendText, metricsTable)}`;
}

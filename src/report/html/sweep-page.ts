import { extent } from 'simple-statistics';
import { DAY, HOUR, MINUTE } from '../../model/units.ts';
import { AIMS, METRICS, toCost, type Unit } from '../../study/metrics.ts';
import type { Sweep, SweepPoint } from '../../study/sweep.ts';
import { formatHistoryMatch } from '../study/evidence-messages.ts';
import { formatMetric, formatMetricName, METRIC_LABELS } from '../study/metric-format.ts';
import {
  formatLostJobs,
  formatMargin,
  formatMean,
  getAxisTitles,
  listDistinctLabels,
  STATUS_LABELS,
  selectMetrics,
  selectPoints,
} from '../study/points.ts';
import { formatUnmetRequirements } from '../study/requirement-messages.ts';
import {
  formatDetails,
  formatHeadline,
  formatMethod,
  formatSweepDetails,
  formatSweepHeadline,
  getSweepContrast,
  listWarnings,
} from '../study/study-messages.ts';
import { renderContrastDetail, renderContrastSummary, renderWaitDistributions } from './contrast.ts';
import { renderDocument, renderSection, renderWarning } from './document.ts';
import { renderLegend, renderLineChart } from './line-chart.ts';
import { html, type Markup } from './markup.ts';
import { SERIES_COLOR_COUNT } from './palette.ts';
import { renderRowGroup, renderTable } from './table.ts';

const MAX_POINTS = 500;
const MAX_TICKS = 6;
/** A wider heat map is split into groups of rows, so that it fits on paper. */
const MAX_HEAT_COLUMNS = 6;
const AXIS_UNITS: Partial<Record<Unit, number[]>> = { seconds: [1, MINUTE, HOUR, DAY] };

/** Returns one series of points along the first axis for each combination of the other axes. */
function groupPointsIntoSeries({ axes, points }: Sweep): { name: string; points: SweepPoint[] }[] {
  const seriesCount = points.length / axes[0].values.length;
  return Array.from({ length: seriesCount }, (_, seriesIndex) => ({
    name: points[seriesIndex].values.slice(1).join(', '),
    points: axes[0].values.map((_, valueIndex) => points[valueIndex * seriesCount + seriesIndex]),
  }));
}

function renderCurves(sweep: Sweep): Markup | false {
  const series = groupPointsIntoSeries(sweep);
  if (series.length > SERIES_COLOR_COUNT) return false;
  const { values, path } = sweep.axes[0];
  const toX = (valueIndex: number): number => (valueIndex + 0.5) / values.length;
  const stride = Math.ceil(values.length / MAX_TICKS);
  const ticks = listDistinctLabels(values).map((label, valueIndex) => ({ x: toX(valueIndex), label }));
  const charts = selectMetrics(sweep)
    .slice(0, 4)
    .map((name) => {
      const chart = renderLineChart({
        label: METRIC_LABELS[name],
        curves: series.map(({ points }) =>
          points.map((point, valueIndex) => {
            const { mean, low, high } = point.figures[name];
            return { x: toX(valueIndex), y: mean, low, high, title: `${point.name}: ${formatMean(point, name)}` };
          }),
        ),
        ticks: ticks.filter((_, valueIndex) => valueIndex % stride === 0),
        units: AXIS_UNITS[METRICS[name].unit] ?? [1],
        formatValue: (value) => formatMetric(value, METRICS[name].unit),
      });
      return html`<div><h3>${METRIC_LABELS[name]}</h3>${chart}</div>`;
    });
  const otherAxes = getAxisTitles(sweep).slice(1).join(', ');
  const hint = `${otherAxes && `A curve for each ${otherAxes}. `}Bars are the 95% intervals of each setting by itself; differences between settings are known more closely.`;
  return renderSection(`Along ${path}`, hint, [
    series.length > 1 && renderLegend(series.map(({ name }) => name)),
    html`<div class="pair">${charts}</div>`,
  ]);
}

function renderStatusBadge({ standing }: SweepPoint): Markup | false {
  return STATUS_LABELS[standing] !== '' && html`<span class="badge ${standing}">${STATUS_LABELS[standing]}</span>`;
}

function renderHeatMap(sweep: Sweep): Markup | false {
  if (sweep.axes.length < 2) return false;
  const metric = AIMS[sweep.aim];
  const computePointCost = ({ figures }: SweepPoint): number => toCost(metric, figures[metric].mean);
  const [minCost, maxCost] = extent(sweep.points.map(computePointCost));
  const renderCell = (point: SweepPoint): Markup => {
    const heat = Math.round((100 * (computePointCost(point) - minCost)) / (maxCost - minCost || 1));
    return html`<div class="${point.standing}" style="--heat:${heat}%">${formatMean(point, metric)} ${renderStatusBadge(point)}</div>`;
  };
  const [firstAxis, ...otherAxes] = getAxisTitles(sweep);
  const series = groupPointsIntoSeries(sweep);
  type Series = (typeof series)[number];
  const columns = listDistinctLabels(sweep.axes[0].values).map((title, valueIndex) => ({
    title,
    renderCell: ({ points }: Series) => renderCell(points[valueIndex]),
  }));
  const groups = [...Map.groupBy(columns, (_, index) => Math.floor(index / MAX_HEAT_COLUMNS)).values()].map((group) =>
    renderRowGroup(series, [{ title: otherAxes.join(', '), renderCell: ({ name }) => name }, ...group]),
  );
  const hint = `The ${formatMetricName(metric)} of each setting, with ${firstAxis} across. The stronger the colour, the worse.`;
  return renderSection('The grid', hint, html`<table class="heat">${groups}</table>`);
}

function renderPointsTable(sweep: Sweep): Markup {
  const names = selectMetrics(sweep);
  const visiblePoints = selectPoints(sweep, MAX_POINTS);
  const table = renderTable(visiblePoints, [
    {
      title: getAxisTitles(sweep).join('; ') || 'Scenario',
      renderCell: ({ values, name }) => values.join('; ') || name,
    },
    ...names.map((name) => ({
      title: METRIC_LABELS[name],
      renderCell: (point: SweepPoint) =>
        html`${formatMean(point, name)} <span class="faint">${formatMargin(point, name)}</span>`,
    })),
    { title: 'Jobs lost', renderCell: formatLostJobs },
    {
      title: 'Verdict',
      className: 'status',
      renderCell: (point) => html`${renderStatusBadge(point)} ${formatUnmetRequirements(point)}`,
    },
  ]);
  const title =
    visiblePoints.length < sweep.points.length ? `The ${visiblePoints.length} leading settings` : 'Every setting';
  return renderSection(title, '', table);
}

export function renderSweepPage(sweep: Sweep, command: string): string {
  const { contrast, points, replay, caveats } = sweep;
  return renderDocument({
    kind: 'sweep',
    title: formatSweepHeadline(sweep),
    lead: formatSweepDetails(sweep),
    preface: formatHistoryMatch(replay),
    body: [
      listWarnings(sweep).map(renderWarning),
      renderHeatMap(sweep),
      sweep.axes.length > 0 && renderCurves(sweep),
      renderPointsTable(sweep),
      contrast && [
        html`<h2 class="finding">${formatHeadline(getSweepContrast(sweep) ?? contrast)}</h2><p class="lead">${formatDetails(contrast)}</p>`,
        renderContrastSummary(contrast),
      ],
      renderWaitDistributions(points.filter(({ standing }, index) => index === 0 || standing === 'best')),
      contrast && renderContrastDetail(contrast),
      renderSection('Method', formatMethod(sweep), ''),
    ],
    caveats,
    command,
  });
}

// The text output of `sweep`: the best setting, then the others.
import { AIMS, type MetricName } from '../../study/metrics.ts';
import type { Sweep, SweepPoint } from '../../study/sweep.ts';
import { renderCaveats } from '../caveats.ts';
import { formatParagraph, joinSections } from '../layout.ts';
import type { Style } from '../style.ts';
import { type Column, renderTable } from '../table.ts';
import { renderConclusion } from './compare-text.ts';
import { formatHistoryMatch } from './evidence-messages.ts';
import {
  formatLostJobs,
  formatMargin,
  formatMean,
  getAxisTitles,
  STATUS_LABELS,
  selectMetrics,
  selectPoints,
} from './points.ts';
import { formatUnmetRequirements } from './requirement-messages.ts';
import {
  formatMethod,
  formatSweepDetails,
  formatSweepHeadline,
  getSweepContrast,
  listWarnings,
} from './study-messages.ts';

const MAX_POINTS = 40;

function renderPointsTable(sweep: Sweep, style: Style): string {
  const visiblePoints = selectPoints(sweep, MAX_POINTS);
  const [aimMetric, ...otherMetrics] = selectMetrics(sweep);
  const createMetricColumn = (name: MetricName, dropOrder?: number): Column<SweepPoint> => ({
    title: (Object.entries(AIMS).find(([, metric]) => metric === name)?.[0] ?? name).toUpperCase(),
    formatCell: (point) => formatMean(point, name),
    align: 'right',
    dropOrder,
  });
  const table = renderTable<SweepPoint>(
    visiblePoints,
    [
      ...getAxisTitles(sweep).map((title, index) => ({ title, formatCell: ({ values }: SweepPoint) => values[index] })),
      createMetricColumn(aimMetric),
      { title: '', formatCell: (point) => formatMargin(point, aimMetric), dropOrder: 1 },
      ...otherMetrics.map((name, index) => createMetricColumn(name, index + 2)),
      { title: 'JOBS LOST', formatCell: formatLostJobs, align: 'right', dropOrder: 1 },
      {
        title: '',
        formatCell: (point) =>
          point.standing === 'excluded' ? `fails ${formatUnmetRequirements(point)}` : STATUS_LABELS[point.standing],
        getColor: ({ standing }) => (standing === 'loses-jobs' || standing === 'excluded' ? 'red' : 'cyan'),
      },
    ],
    style,
  );
  const omittedCount = sweep.points.length - visiblePoints.length;
  return omittedCount > 0 ? `${table}\nand ${omittedCount} more, which --format csv lists` : table;
}

export function renderSweep(sweep: Sweep, style: Style): string {
  const contrasts = [getSweepContrast(sweep) ?? []].flat();
  const text = joinSections(
    formatParagraph(formatHistoryMatch(sweep.replay), style),
    `${style.colors.bold(formatParagraph(formatSweepHeadline(sweep), style))}\n${formatParagraph(formatSweepDetails(sweep), style)}`.trimEnd(),
    renderPointsTable(sweep, style),
    ...contrasts.map((contrast) => renderConclusion(contrast, style)),
    ...listWarnings(sweep).map((warning) => style.colors.yellow(formatParagraph(warning, style))),
    style.colors.dim(formatParagraph(formatMethod(sweep), style)),
    renderCaveats(sweep.caveats, style),
  );
  return `${text}\n`;
}

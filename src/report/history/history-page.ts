// The HTML report of `history`.
import type { CauseKey } from '../../explain/history/cause-key.ts';
import { GROUPINGS, type Grouping, type GroupTotals, type WaitTotals } from '../../explain/history/wait-totals.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { formatDecimal, formatInteger, formatPercent } from '../format.ts';
import { renderDocument, renderSection } from '../html/document.ts';
import { renderLegend, renderLineChart } from '../html/line-chart.ts';
import { html, type Markup } from '../html/markup.ts';
import { renderTable } from '../html/table.ts';
import { capitalize } from '../why/formatters.ts';
import { formatCauseName, formatTotalWait } from './cause-messages.ts';
import type { HistoryData } from './history-data.ts';
import { formatMainCause, listCauseRows, listSuggestionLines } from './history-text.ts';

const MAX_CHARTED_CAUSES = 5;
const MAX_GROUPS = 30;
const TICK_POSITIONS = [0.125, 0.375, 0.625, 0.875];

function renderTimeline({ causes, timeline, from, to, unexplainedWaitSec }: HistoryData, scenario: Scenario): Markup {
  const chartedCauses = causes.slice(0, MAX_CHARTED_CAUSES);
  const isSame = (a: CauseKey, b: CauseKey): boolean => a.kind === b.kind && a.setting === b.setting;
  const createSeries = (
    name: string,
    isIncluded: (cause: CauseKey) => boolean,
  ): [string, (bin: WaitTotals) => number] => [
    name,
    (bin) => bin.causes.filter(isIncluded).reduce((sum, { waitSec }) => sum + waitSec, 0),
  ];
  const series = chartedCauses.map((key) => createSeries(formatCauseName(key), (cause) => isSame(cause, key)));
  if (causes.length > chartedCauses.length)
    series.push(createSeries('other causes', (cause) => !chartedCauses.some((key) => isSame(cause, key))));
  if (unexplainedWaitSec > 0) series.push(['unexplained', (bin) => bin.unexplainedWaitSec]);
  const chart = renderLineChart({
    label: 'Waiting jobs by cause, over time',
    curves: series.map(([, getWaitSec]) =>
      timeline.flatMap((bin) =>
        [bin.from, bin.to].map((time) => ({
          x: (time - from) / (to - from),
          y: getWaitSec(bin) / (bin.to - bin.from),
        })),
      ),
    ),
    ticks: TICK_POSITIONS.map((x) => ({
      x,
      label: formatDate(Math.round(from + x * (to - from)), scenario)
        .slice(0, -3)
        .replace('T', ' '),
    })),
    units: [1],
    formatValue: (value) => String(Number(value.toPrecision(6))),
  });
  return renderSection('Causes over time', 'The mean number of jobs that waited for each cause.', [
    renderLegend(series.map(([name]) => name)),
    chart,
  ]);
}

function renderCauses(data: HistoryData): Markup {
  const table = renderTable(listCauseRows(data), [
    { title: 'Waited for', renderCell: ({ name }) => name },
    { title: 'Waiting', renderCell: ({ waitSec }) => formatTotalWait(waitSec) },
    { title: 'Share', renderCell: ({ waitSec }) => formatPercent(waitSec / data.totalWaitSec) },
    {
      title: 'Idle GPU-hours',
      renderCell: ({ idleGpuHours }) => idleGpuHours !== undefined && formatDecimal(idleGpuHours),
    },
  ]);
  return renderSection(
    'Causes',
    'Idle GPU-hours are those that were free for the jobs that a limit blocked. One GPU can count for several limits.',
    table,
  );
}

function renderSuggestions({ suggestions }: HistoryData): Markup | false {
  const items = suggestions.map(
    (suggestion) => html`<h3>${suggestion.summary}</h3><p>${suggestion.evidence}</p>
      <pre>${listSuggestionLines(suggestion).map((line) => html`<code>${line}</code><br>`)}</pre>`,
  );
  return (
    items.length > 0 &&
    renderSection(
      'What the model may lack',
      'Each reduces the unexplained waiting, and contradicts no recorded start.',
      items,
    )
  );
}

function renderGroups(grouping: Grouping, groups: readonly GroupTotals[]): Markup {
  const table = renderTable(groups.slice(0, MAX_GROUPS), [
    { title: capitalize(grouping), renderCell: ({ name }) => name },
    { title: 'Jobs', renderCell: ({ jobCount }) => formatInteger(jobCount) },
    { title: 'Waiting', renderCell: ({ totalWaitSec }) => formatTotalWait(totalWaitSec) },
    { title: 'Unexplained', renderCell: (group) => formatPercent(group.unexplainedWaitSec / group.totalWaitSec) },
    { title: 'Main cause', renderCell: formatMainCause, className: 'text' },
  ]);
  const hint =
    groups.length > MAX_GROUPS &&
    `The ${MAX_GROUPS} of ${formatInteger(groups.length)} with the most waiting. --format csv has them all.`;
  return renderSection(`By ${grouping}`, hint, table);
}

export function renderHistoryPage(data: HistoryData, scenario: Scenario, command: string): string {
  const [title, lead = ''] = data.summary.split(/ (?=The model )/);
  return renderDocument({
    kind: 'history',
    title,
    lead,
    body: data.totalWaitSec > 0 && [
      renderTimeline(data, scenario),
      renderCauses(data),
      renderSuggestions(data),
      GROUPINGS.map((grouping) => renderGroups(grouping, data.groups[grouping])),
    ],
    caveats: data.caveats,
    command,
  });
}

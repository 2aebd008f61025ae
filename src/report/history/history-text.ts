// The text and CSV output of `history`.
import { GROUPINGS, type Grouping, type GroupTotals, type WaitTotals } from '../../explain/history/wait-totals.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { formatCaveat, renderCaveats } from '../caveats.ts';
import { type CsvValue, formatCsvWithCaveats } from '../csv.ts';
import { formatDecimal, formatInteger, formatPercent } from '../format.ts';
import { formatParagraph, joinSections, limitTextWidth } from '../layout.ts';
import type { Style } from '../style.ts';
import { renderTable } from '../table.ts';
import { formatCauseName, formatTotalWait } from './cause-messages.ts';
import type { CauseData, HistoryData } from './history-data.ts';
import type { SuggestionData } from './suggestion-data.ts';

const MAX_CAUSES = 8;
const MAX_GROUPS = 3;

const UNEXPLAINED_NAME = 'unexplained: the model would have started the job';

export interface CauseRow extends Pick<CauseData, 'waitSec' | 'idleGpuHours'> {
  readonly name: string;
}

/** The rows add up to the total. */
export function listCauseRows({ causes, unexplainedWaitSec }: HistoryData, maxCauseCount = Infinity): CauseRow[] {
  const omitted = causes.length > maxCauseCount ? causes.slice(maxCauseCount - 1) : [];
  const rows = [
    ...causes.slice(0, causes.length - omitted.length).map((cause) => ({ ...cause, name: formatCauseName(cause) })),
    { name: `${omitted.length} other causes`, waitSec: omitted.reduce((sum, { waitSec }) => sum + waitSec, 0) },
    { name: UNEXPLAINED_NAME, waitSec: unexplainedWaitSec },
  ];
  return rows.filter(({ waitSec }) => waitSec > 0);
}

export function formatMainCause({ causes: [mainCause], totalWaitSec, unexplainedWaitSec }: WaitTotals): string {
  const isUnexplained = unexplainedWaitSec > (mainCause?.waitSec ?? 0);
  const share = formatPercent((isUnexplained ? unexplainedWaitSec : mainCause.waitSec) / totalWaitSec);
  return `${share} ${isUnexplained ? 'unexplained' : `for ${formatCauseName(mainCause)}`}`;
}

/** The lines to add to the command line, and to the scenario's `events`. */
export function listSuggestionLines({ set, events }: SuggestionData): string[] {
  return [
    ...(set.length > 0 ? [joinShellArgs(set.flatMap((value) => ['--set', value]))] : []),
    ...(events.length > 0 ? ['events:'] : []),
    ...events.map(({ at, command }) => `  - {at: ${at}, command: ${JSON.stringify(command)}}`),
  ];
}

function renderCauseTable(data: HistoryData, style: Style): string {
  return renderTable(
    listCauseRows(data, MAX_CAUSES),
    [
      { title: 'WAITED', formatCell: ({ waitSec }) => formatTotalWait(waitSec), align: 'right' },
      { title: 'SHARE', formatCell: ({ waitSec }) => formatPercent(waitSec / data.totalWaitSec), align: 'right' },
      {
        title: 'IDLE GPU-HOURS',
        formatCell: ({ idleGpuHours }) => (idleGpuHours === undefined ? '' : formatDecimal(idleGpuHours)),
        align: 'right',
      },
      { title: 'WAITED FOR', formatCell: ({ name }) => name },
    ],
    style,
  );
}

function renderGroupTable({ groups }: HistoryData, style: Style): string {
  const rows = GROUPINGS.filter((grouping) => groups[grouping].length > 1).flatMap((grouping) =>
    groups[grouping].slice(0, MAX_GROUPS).map((group, index): GroupTotals & { label: Grouping | '' } => ({
      ...group,
      label: index === 0 ? grouping : '',
    })),
  );
  if (rows.length === 0) return '';
  return renderTable(
    rows,
    [
      { title: 'MOST BY', formatCell: ({ label }) => label },
      { title: 'NAME', formatCell: ({ name }) => name },
      { title: 'JOBS', formatCell: ({ jobCount }) => formatInteger(jobCount), align: 'right', dropOrder: 1 },
      { title: 'WAITED', formatCell: ({ totalWaitSec }) => formatTotalWait(totalWaitSec), align: 'right' },
      { title: 'MAIN CAUSE', formatCell: formatMainCause },
    ],
    style,
  );
}

function renderSuggestion(suggestion: SuggestionData, style: Style): string[] {
  if (suggestion.alternative) return [formatParagraph(suggestion.summary, style, '  ')];
  return [
    style.colors.bold(formatParagraph(suggestion.summary, style)),
    formatParagraph(suggestion.evidence, style, '  '),
    ...listSuggestionLines(suggestion).map((line) => `  ${escapeUnprintable(line)}`),
  ];
}

export function renderHistory(data: HistoryData, terminalStyle: Style): string {
  const style = limitTextWidth(terminalStyle);
  return `${joinSections(
    style.colors.bold(formatParagraph(data.summary, style)),
    data.totalWaitSec === 0 ? '' : renderCauseTable(data, style),
    data.suggestions.flatMap((suggestion, index) => [
      ...(index > 0 && !suggestion.alternative ? [''] : []),
      ...renderSuggestion(suggestion, style),
    ]),
    renderGroupTable(data, style),
    renderCaveats(data.caveats, style),
  )}\n`;
}

/** One row for each cause of each group. The rows of each `by` add up to the total. */
export function formatHistoryCsv(data: HistoryData): Iterable<string> {
  const listRows = (
    by: string,
    name: string,
    totals: Omit<WaitTotals, 'causes'> & Pick<HistoryData, 'causes'>,
  ): CsvValue[][] => [
    ...totals.causes.map(({ kind, setting, waitSec, idleGpuHours }) => [
      by,
      name,
      kind,
      setting,
      waitSec,
      idleGpuHours,
    ]),
    [by, name, 'unexplained', undefined, totals.unexplainedWaitSec, undefined],
  ];
  return formatCsvWithCaveats(
    ['by', 'name', 'kind', 'setting', 'wait_sec', 'idle_gpu_hours'],
    [
      ...listRows('all', '', data),
      ...GROUPINGS.flatMap((grouping) =>
        data.groups[grouping].flatMap((group) => listRows(grouping, group.name, group)),
      ),
    ],
    data.caveats.map(formatCaveat),
  );
}

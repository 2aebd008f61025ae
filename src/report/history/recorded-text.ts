// The text output of `why` for recorded waits.
import type { RecordedExplanation, RecordedPeriod } from '../../explain/history/recorded-why.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { formatCaveat, renderCaveats } from '../caveats.ts';
import { formatCount, formatRoundedDuration } from '../format.ts';
import { formatParagraph, joinSections, limitTextWidth, renderRow } from '../layout.ts';
import type { Style } from '../style.ts';
import { renderTable } from '../table.ts';
import { describeBlocker } from '../why/blocker-messages.ts';
import { formatJobNames } from '../why/formatters.ts';
import {
  createPeriodContext,
  createRecordedFixes,
  formatAwaited,
  formatRecordedVerdict,
  listCaveats,
} from './recorded-data.ts';

const MAX_PERIODS = 8;
const MAX_DETAILED_BLOCKERS = 2;
const MAX_FIXES = 4;
const MAX_DETAILED_JOBS = 3;
const MAX_LISTED_JOBS = 20;

function formatPeriodCause(period: RecordedPeriod, scenario: Scenario): string {
  if (period.cause === undefined) return 'nothing: it ran, until it was requeued';
  const { heldBy = [] } = period.details?.mainBlocker ?? {};
  return `${formatAwaited(period, scenario)}${heldBy.length === 0 ? '' : ` (${formatJobNames(heldBy)})`}`;
}

function renderPeriodTable({ periods }: RecordedExplanation, scenario: Scenario, style: Style): string {
  const longest = new Set(periods.toSorted((a, b) => b.to - b.from - (a.to - a.from)).slice(0, MAX_PERIODS));
  const table = renderTable(
    periods.filter((period) => longest.has(period)),
    [
      { title: 'FROM', formatCell: ({ from }) => formatDate(from, scenario) },
      { title: 'FOR', formatCell: ({ from, to }) => formatRoundedDuration(to - from), align: 'right' },
      { title: 'IN THE WAY', formatCell: (period) => formatPeriodCause(period, scenario) },
    ],
    style,
  );
  const omittedCount = periods.length - longest.size;
  return omittedCount === 0
    ? table
    : `${table}\n${style.colors.dim(`${formatCount(omittedCount, 'shorter period')} left out.`)}`;
}

function renderBlockers({ mainPeriod }: RecordedExplanation, scenario: Scenario, style: Style): string[] {
  const context = mainPeriod && createPeriodContext(mainPeriod, scenario);
  const blockers = mainPeriod?.details?.blockers.slice(0, MAX_DETAILED_BLOCKERS) ?? [];
  if (mainPeriod === undefined || context === undefined || blockers.length === 0) return [];
  return [
    style.colors.bold(`As things stood at ${formatDate(mainPeriod.from, scenario)}`),
    ...blockers.flatMap((blocker) => describeBlocker(blocker, context).rows).map((row) => renderRow(row, style)),
  ];
}

function renderExplanation(explanation: RecordedExplanation, scenario: Scenario, style: Style, at?: Instant): string {
  const fixes = createRecordedFixes(explanation, scenario).slice(0, MAX_FIXES);
  return joinSections(
    style.colors.bold(formatParagraph(formatRecordedVerdict(explanation, scenario, at), style)),
    explanation.periods.length > 1 ? renderPeriodTable(explanation, scenario, style) : '',
    renderBlockers(explanation, scenario, style),
    fixes.length === 0
      ? ''
      : [
          style.colors.bold('What would have started it sooner, with all other jobs as recorded'),
          ...fixes.map(({ summary }) => formatParagraph(summary, style, '  ')),
        ],
    renderCaveats(listCaveats(explanation), style),
  );
}

export interface RecordedWhyResult {
  readonly explanations: readonly RecordedExplanation[];
  /** The number of jobs that waited no longer than these, and have no explanation. */
  readonly omittedCount: number;
  readonly at?: Instant;
  /** The scenario with the log. */
  readonly scenario: Scenario;
}

/** Returns text without a trailing newline. */
export function renderRecordedWaits(
  { explanations, omittedCount, at, scenario }: RecordedWhyResult,
  terminalStyle: Style,
): string {
  const style = limitTextWidth(terminalStyle);
  const state = at === undefined ? 'waited' : `waited at ${formatDate(at, scenario)}`;
  if (explanations.length === 0) return `No job ${state}, as the log records.`;
  if (explanations.length <= MAX_DETAILED_JOBS)
    return explanations.map((explanation) => renderExplanation(explanation, scenario, style, at)).join('\n\n\n');
  const longest = explanations.toSorted((a, b) => b.waitSec - a.waitSec).slice(0, MAX_LISTED_JOBS);
  const jobCount = explanations.length + omittedCount;
  const caveats = longest.flatMap(({ caveats: jobCaveats }) => jobCaveats);
  return joinSections(
    formatParagraph(
      `The log records the waits of ${formatCount(jobCount, 'job')}${at === undefined ? '' : ` that ${state}`}.${jobCount > longest.length ? ` These ${longest.length} were the longest.` : ''}`,
      style,
    ),
    renderTable(
      longest,
      [
        { title: 'JOB', formatCell: ({ attempts }) => formatJobRef(attempts[0].job) },
        { title: 'USER', formatCell: ({ user }) => user, dropOrder: 1 },
        { title: 'WAITED', formatCell: ({ waitSec }) => formatRoundedDuration(waitSec), align: 'right' },
        {
          title: at === undefined ? 'LONGEST FOR' : 'THEN FOR',
          formatCell: ({ mainPeriod }) => (mainPeriod ? formatAwaited(mainPeriod, scenario) : ''),
        },
      ],
      style,
    ),
    style.colors.dim(
      formatParagraph("Add a job's id for each period of its wait. `slurmsim history` adds up all the waits.", style),
    ),
    renderCaveats([...new Map(caveats.map((caveat) => [formatCaveat(caveat), caveat])).values()], style),
  );
}

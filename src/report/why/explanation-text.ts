// The text output for one job: the verdict first, and short enough to fit on one screen.

import type { Blocker } from '../../explain/blocker.ts';
import { isConclusive } from '../../explain/certainty.ts';
import type { JobExplanation, WaitPeriod } from '../../explain/job-explanation.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatSbatchErrorLines } from '../../slurm/error-messages.ts';
import { renderCaveats } from '../caveats.ts';
import { formatCount, formatRoundedDuration } from '../format.ts';
import { createRows, formatParagraph, joinSections, type LabeledRow, limitTextWidth, renderRow } from '../layout.ts';
import type { Style } from '../style.ts';
import { renderTable } from '../table.ts';
import { describeBlocker } from './blocker-messages.ts';
import { createMessageContext, listExplanationCaveats, summarizeBlocker } from './explanation-data.ts';
import { formatFixSections } from './fix-text.ts';
import type { MessageContext } from './message-context.ts';
import { formatDisplayedReason, formatReasonNote } from './reason-messages.ts';
import { listRequestNotes } from './request-messages.ts';
import { createSubject, formatVerdict, type Subject } from './verdict.ts';
import { formatWorkVerdict, isWorkBlockedByJob } from './work-messages.ts';

const MAX_DETAILED_BLOCKERS = 2;
const MAX_SUMMARIZED_BLOCKERS = 4;
const MAX_PERIODS = 8;

interface ExplanationOptions {
  readonly subject?: Subject;
  /** Additional rows, and an additional section, to print before the fixes. */
  readonly rows?: readonly LabeledRow[];
  readonly section?: string;
  readonly notes?: readonly string[];
}

/** On a real cluster, only output that Slurm printed is labelled as Slurm's. */
function createSlurmRows(explanation: JobExplanation, scenario: Scenario, { isUnsubmitted }: Subject): LabeledRow[] {
  const { reason, refusal, reasonStatus, sbatchTest } = explanation;
  const isExactSimulation = scenario.snapshot === undefined && isConclusive(explanation);
  if (refusal !== undefined)
    return createRows(
      isExactSimulation || sbatchTest !== undefined ? 'sbatch says' : 'Simulated',
      formatSbatchErrorLines(refusal),
    );
  const testRows = createRows('sbatch says', sbatchTest?.status === 'accepted' ? sbatchTest.lines : []);
  if (reason === undefined || (isUnsubmitted && reason.code === 'None')) return testRows;
  const note = formatReasonNote(explanation, reason, scenario);
  const text = `${formatDisplayedReason(explanation, scenario)}${note === undefined ? '' : ` (${note})`}`;
  return [...testRows, { label: isExactSimulation || reasonStatus !== undefined ? 'Slurm says' : 'Simulated', text }];
}

/**
 * Returns a row group for the main blocker and for closely related ones, then one group with a line for each other
 * blocker.
 */
function createBlockerRows(explanation: JobExplanation, context: MessageContext): LabeledRow[][] {
  const { blockers, capacities } = explanation;
  const [mainBlocker] = blockers;
  const isRelated = (blocker: Blocker): boolean =>
    blocker === mainBlocker || (blocker.lasting === mainBlocker.lasting && blocker.partition === mainBlocker.partition);
  const detailedBlockers = blockers.filter(isRelated).slice(0, MAX_DETAILED_BLOCKERS);
  const summaries = blockers
    .filter((blocker) => !detailedBlockers.includes(blocker) && blocker.cause !== 'next-pass')
    .map(
      (blocker) =>
        `${capacities.length > 1 && blocker.partition ? `in ${blocker.partition}, ` : ''}${blocker.lasting ? '' : 'it '}${summarizeBlocker(blocker, context)}`,
    );
  const distinctSummaries = [...new Set(summaries)];
  const visibleSummaries =
    distinctSummaries.length > MAX_SUMMARIZED_BLOCKERS
      ? [
          ...distinctSummaries.slice(0, MAX_SUMMARIZED_BLOCKERS - 1),
          `and ${distinctSummaries.length - MAX_SUMMARIZED_BLOCKERS + 1} more, which --format json lists`,
        ]
      : distinctSummaries;
  return [
    // With a caveat, the absence of blockers is not certain, so it is not reported.
    ...detailedBlockers.map((blocker) =>
      blocker.cause === 'next-pass' && !isConclusive(explanation) ? [] : [...describeBlocker(blocker, context).rows],
    ),
    visibleSummaries.map((text, index) => ({ label: index === 0 ? 'Also' : '', text })),
  ];
}

function renderPeriodTable(
  explanation: JobExplanation,
  periods: readonly WaitPeriod[],
  scenario: Scenario,
  style: Style,
): string {
  const getDurationSec = ({ from, to = Infinity }: WaitPeriod): number => to - from;
  const longestPeriods = new Set(
    periods.toSorted((a, b) => getDurationSec(b) - getDurationSec(a) || a.from - b.from).slice(0, MAX_PERIODS),
  );
  const { formatter } = createMessageContext(explanation, scenario);
  const formatCause = ({ blockers: [mainBlocker], from }: WaitPeriod): string =>
    mainBlocker === undefined
      ? 'nothing: it ran, until it was put back in the queue'
      : summarizeBlocker(mainBlocker, createMessageContext(explanation, scenario, from)).replace(/^waits for /, '');
  const table = renderTable(
    periods.filter((period) => longestPeriods.has(period)),
    [
      { title: 'FROM', formatCell: ({ from }) => formatter.formatTime(from), align: 'right' },
      {
        title: 'FOR',
        formatCell: (period) => (period.to === undefined ? 'ever' : formatRoundedDuration(getDurationSec(period))),
        align: 'right',
      },
      {
        title: isConclusive(explanation) ? 'SLURM SAYS' : 'SIMULATED',
        formatCell: ({ reasons }) => [...new Set(reasons.map(({ code }) => code))].slice(-2).join(', '),
        dropOrder: 1,
      },
      { title: 'IN THE WAY', formatCell: formatCause },
    ],
    style,
  );
  const notes = [
    periods.length > longestPeriods.size
      ? `${formatCount(periods.length - longestPeriods.size, 'shorter period')} left out.`
      : '',
    explanation.isSampled ? 'So much happened that the wait was only sampled, and these times are rough.' : '',
  ];
  return [table, style.colors.dim(notes.join(' ').trim())].filter(Boolean).join('\n');
}

/** Returns text without a trailing newline. */
export function renderExplanation(
  explanation: JobExplanation,
  scenario: Scenario,
  terminalStyle: Style,
  options: ExplanationOptions = {},
): string {
  const style = limitTextWidth(terminalStyle);
  const { periods, blockers, at, work } = explanation;
  const { subject = createSubject(explanation), rows = [], section = '' } = options;
  const context = createMessageContext(explanation, scenario);
  const [mainRows = [], ...otherRowGroups] = blockers.length === 0 ? [] : createBlockerRows(explanation, context);
  const notes = createRows('Note', [...(options.notes ?? []), ...listRequestNotes(explanation, scenario)]);
  const renderRows = (group: readonly LabeledRow[]): string[] => group.map((row) => renderRow(row, style));
  const hasPeriods = periods !== undefined && periods.length > 0;
  return joinSections(
    style.colors.bold(formatParagraph(formatVerdict(explanation, context, subject), style)),
    work && !subject.isUnsubmitted && !isWorkBlockedByJob(explanation)
      ? formatParagraph(formatWorkVerdict(work, context), style)
      : '',
    hasPeriods && periods.length > 1 ? renderPeriodTable(explanation, periods, scenario, style) : '',
    [
      ...(hasPeriods ? [style.colors.bold(`As things stood at ${context.formatter.formatTime(at)}`)] : []),
      ...renderRows([...createSlurmRows(explanation, scenario, subject), ...rows, ...mainRows]),
    ],
    ...otherRowGroups.slice(0, -1).map(renderRows),
    renderRows([...(otherRowGroups.at(-1) ?? []), ...notes]),
    section,
    ...formatFixSections(explanation, scenario, style),
    renderCaveats(listExplanationCaveats(explanation), style),
  );
}

// The text output of `why --ticket`.

import { escapeUnprintable } from '../../util/escape.ts';
import { formatCsv } from '../csv.ts';
import { formatCount, formatJobIds } from '../format.ts';
import { createRows, formatParagraph, joinSections, limitTextWidth, renderRow } from '../layout.ts';
import type { Style } from '../style.ts';
import { renderExplanation } from '../why/explanation-text.ts';
import { createValueRows, renderReason } from './reason-text.ts';
import type { TicketData, TicketEvidence, TicketJobData } from './ticket-data.ts';

const MAX_SHOWN_COUNT = 3;

function renderJob(job: TicketJobData, style: Style): string {
  const { summary, reason, expectedStart, values, heldBy, similarIds, advice, notes, fixes } = job;
  const createRow = (label: string, text: string | false | undefined) => createRows(label, text ? [text] : []);
  const rows = [
    ...createRow('Slurm says', reason),
    ...createRow('It expects', expectedStart && `a start at ${expectedStart}, going by time limits`),
    ...createValueRows('This site', values),
    ...createRow('Running', heldBy.length > 0 && formatJobIds(heldBy)),
    ...createRow('Likewise', similarIds.length > 0 && formatJobIds(similarIds)),
    ...createRow('What to do', fixes.length === 0 && advice),
    ...createRows('Note', notes),
  ];
  const fixLines = fixes.flatMap(({ by, summary: text, command }) => [
    `  ${command}`,
    formatParagraph(`${by === 'admin' ? 'For an administrator. ' : ''}${text}`, style, '    '),
  ]);
  return joinSections(
    style.colors.bold(formatParagraph(summary, style)),
    rows.map((row) => renderRow(row, style)),
    fixLines.length === 0 ? '' : [style.colors.bold('To let it start'), ...fixLines],
  );
}

/** `evidence` corresponds to `jobs`. Returns text without a trailing newline. */
export function renderTicket(
  { jobs, reasons, nextCommand, omittedCount = 0 }: TicketData,
  evidence: readonly TicketEvidence[],
  terminalStyle: Style,
): string {
  const style = limitTextWidth(terminalStyle);
  const hiddenCount = jobs
    .slice(MAX_SHOWN_COUNT)
    .reduce((sum, { similarIds }) => sum + 1 + similarIds.length, omittedCount);
  return joinSections(
    ...jobs.slice(0, MAX_SHOWN_COUNT).map((job, index) => {
      const { observed } = evidence[index];
      return observed === undefined
        ? renderJob(job, style)
        : renderExplanation(observed.explanation, observed.scenario, style);
    }),
    ...reasons.slice(0, MAX_SHOWN_COUNT).map((reason) => renderReason(reason, style)),
    hiddenCount === 0
      ? ''
      : formatParagraph(
          `The text has ${formatCount(hiddenCount, 'more job')}. --user selects one person's, and --format json lists more.`,
          style,
        ),
    nextCommand === undefined
      ? ''
      : [style.colors.bold('Ask the user for the output of'), `  ${escapeUnprintable(nextCommand)}`],
  );
}

export function formatTicketCsv({ jobs, reasons, nextCommand }: TicketData): Iterable<string> {
  return formatCsv(
    ['id', 'state', 'reason', 'verdict', 'summary', 'conclusive', 'nextCommand'],
    [
      ...jobs.map((job) => [
        job.id,
        job.state,
        job.reason,
        job.verdict,
        job.summary,
        String(job.conclusive),
        job.nextCommand,
      ]),
      ...reasons.map(({ reason, verdict, summary }) => ['', '', reason, verdict, summary, 'false', nextCommand]),
    ],
  );
}

// The sections of an explanation that list its fixes.

import { isNodeFault } from '../../explain/fixes/admin.ts';
import type { Fix } from '../../explain/fixes/fix.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { Scenario } from '../../model/scenario.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { formatList } from '../format.ts';
import { formatParagraph, INDENT, LABEL_WIDTH } from '../layout.ts';
import type { Style } from '../style.ts';
import { formatCommandLine } from './fix-commands.ts';
import { formatFixSummary } from './fix-summary.ts';
import { ScenarioFormatter } from './formatters.ts';

const MAX_FIXES = 4;
/** For a shorter wait, the absence of a fix is not reported. */
const MIN_REPORTED_WAIT_SEC = 300;

function formatFixTable(
  fixes: readonly Fix[],
  explanation: JobExplanation,
  scenario: Scenario,
  style: Style,
): string[] {
  const { dim, green } = style.colors;
  const formatter = new ScenarioFormatter(scenario, explanation.at);
  const formatLabel = (text: string): string => `  ${text}`.padEnd(LABEL_WIDTH - 1);
  const formatStart = ({ start, at, notBefore }: Fix): string =>
    start <= at && notBefore === undefined ? 'now' : `in ${formatter.formatTimeUntil(start)}`;
  const rows = fixes.slice(0, MAX_FIXES).map((fix) => ({
    start: formatStart(fix),
    command: formatCommandLine(fix, explanation, scenario),
    summary: escapeUnprintable(formatFixSummary(fix, explanation, scenario)),
  }));
  const { recordBlock } = style;
  if (recordBlock) return rows.map((row) => recordBlock({ kind: 'fix', ...row }));
  return [
    dim(`${formatLabel('JOB STARTS')} COMMAND`),
    ...rows.flatMap(({ start, command, summary }) => [
      `${green(formatLabel(start))} ${command}`,
      dim(formatParagraph(summary, style, INDENT)),
    ]),
  ];
}

function formatUserSection(explanation: JobExplanation, scenario: Scenario, style: Style): string[] {
  const { fixSearch, verdict, prediction, spec } = explanation;
  if (fixSearch === undefined) return [];
  const fixes = fixSearch.fixes.filter(({ by }) => by === 'user');
  if (fixes.length === 0) {
    if (verdict !== 'waits' || (prediction.start ?? Infinity) - explanation.at <= MIN_REPORTED_WAIT_SEC) return [];
    const qualifier = fixSearch.searchedTo === undefined ? '' : ', but the search had to be cut short';
    return [formatParagraph(`No change of yours that was tried starts it sooner${qualifier}.`, style)];
  }
  const title = verdict === 'rejected' || prediction.start === undefined ? 'To get it started' : 'To start sooner';
  const isOtherUsersJob = (scenario.snapshot?.user ?? spec.user) !== spec.user;
  const actor = isOtherUsersJob ? `, its owner ${escapeUnprintable(spec.user)} could` : '';
  return [style.colors.bold(title + actor), ...formatFixTable(fixes, explanation, scenario, style)];
}

function formatAdminSection(explanation: JobExplanation, scenario: Scenario, style: Style): string[] {
  const fixes = explanation.fixSearch?.fixes.filter(({ by }) => by === 'admin') ?? [];
  if (fixes.length === 0) return [];
  return [style.colors.bold('An administrator could'), ...formatFixTable(fixes, explanation, scenario, style)];
}

/** Explains why `State=RESUME` is not offered. */
function formatNodeFaults({ fixSearch, blockers }: JobExplanation, style: Style): string[] {
  const faultReasons = blockers.flatMap((blocker) =>
    blocker.cause === 'nodes-unavailable' ? blocker.nodeReasons.filter(isNodeFault) : [],
  );
  if (fixSearch === undefined || faultReasons.length === 0) return [];
  const reasons = formatList([...new Set(faultReasons)].map((reason) => `"${reason}"`));
  const text = `An administrator must repair the hardware or correct the configuration of the nodes that report ${reasons}. Until then Slurm does not keep them in service.`;
  return [formatParagraph(text, style)];
}

/** No command can apply this fix, because the script must change along with the indices. */
function formatArrayOffset({ fixSearch, blockers, spec }: JobExplanation, style: Style): string[] {
  const rejection = blockers[0]?.rejection;
  if (fixSearch === undefined || rejection?.kind !== 'array-index') return [];
  if (spec.request.array?.tasks.every((task) => task < rejection.limit)) return [];
  const text =
    'To run the tasks with higher indices, submit another array that starts at 0, and add an offset to SLURM_ARRAY_TASK_ID in the script.';
  return [formatParagraph(text, style)];
}

/** Returns the lines of each section. A section may be empty. */
export function formatFixSections(explanation: JobExplanation, scenario: Scenario, style: Style): string[][] {
  return [
    formatUserSection(explanation, scenario, style),
    formatAdminSection(explanation, scenario, style),
    formatNodeFaults(explanation, style),
    formatArrayOffset(explanation, style),
  ];
}

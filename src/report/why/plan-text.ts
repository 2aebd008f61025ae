// The text output of `check` for a whole piece of work.

import type { PartitionExplanation } from '../../explain/check.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import { getExpectedEnd, type WorkEstimate } from '../../explain/work/work-estimate.ts';
import type { Scenario } from '../../model/scenario.ts';
import { type Instant, MINUTE } from '../../model/units.ts';
import { formatScenarioDuration } from '../../slurm/scenario-time.ts';
import { renderCaveats } from '../caveats.ts';
import { formatInteger } from '../format.ts';
import { createRows, formatParagraph, joinSections, limitTextWidth, renderCommands, renderRow } from '../layout.ts';
import type { Style } from '../style.ts';
import type { Column } from '../table.ts';
import { type CheckReport, listCheckNotes } from './check-data.ts';
import { createMessageContext } from './explanation-data.ts';
import { formatRequestedResources, formatTimeLimitMin, type ScenarioFormatter } from './formatters.ts';
import { listRequestNotes } from './request-messages.ts';
import { foldCommands, listSegmentCommands } from './segment-commands.ts';
import { computeDeadlineProbability } from './work-data.ts';
import {
  createWorkRows,
  describeFailure,
  formatEndRange,
  formatProbability,
  formatTimeToEnd,
  formatWorkVerdict,
  summarizePace,
} from './work-messages.ts';

const TIMEOUT_NOTE = 'Raise --time. If the work writes checkpoints, --total-runtime splits it into segments.';
const UNSPLIT_NOTE =
  'The work cannot be split: a restart costs a whole segment, or the chain would have over 1,000 jobs.';

/** False if the first job does not start, which its own explanation covers, with its fixes. */
export function hasWorkVerdict(explanation: JobExplanation): explanation is JobExplanation & { work: WorkEstimate } {
  return explanation.work !== undefined && (explanation.verdict === 'started' || explanation.verdict === 'waits');
}

function getFinishTime({ work }: JobExplanation): Instant {
  return (work?.failure === undefined ? work && getExpectedEnd(work) : undefined) ?? Number.MAX_VALUE;
}

export function compareEnds(a: JobExplanation, b: JobExplanation): number {
  return getFinishTime(a) - getFinishTime(b);
}

/** For the last column of the partition table. Undefined if the first job's blocker belongs there. */
export function summarizeWork(explanation: JobExplanation, formatter: ScenarioFormatter): string | undefined {
  if (!hasWorkVerdict(explanation)) return undefined;
  const { work } = explanation;
  const context = { formatter, isUnsubmitted: true };
  if (work.failure !== undefined) return `a job ${describeFailure(work.failure, context)}`;
  return summarizePace(work, context);
}

/** Their cells are empty for a row without an estimate, so a plain check has none of them. */
export function createPlanColumns(formatter: ScenarioFormatter, deadline?: Instant): Column<PartitionExplanation>[] {
  const createColumn = (title: string, format: (work: WorkEstimate) => string | undefined, dropOrder?: number) => ({
    title,
    dropOrder,
    formatCell: ({ explanation: { work } }: PartitionExplanation): string =>
      (work !== undefined && work.failure === undefined && format(work)) || '',
  });
  const formatEnd = (work: WorkEstimate): string => {
    const end = getExpectedEnd(work);
    return end === undefined
      ? `after ${formatter.formatTimeUntil(work.notBy ?? 0)}`
      : `in ${work.forecast ? formatter.formatTimeUntil(end) : formatTimeToEnd(end, MINUTE, formatter)}`;
  };
  const formatInTime = (work: WorkEstimate): string | undefined => {
    const probability = deadline === undefined ? undefined : computeDeadlineProbability(work, deadline);
    if (probability === undefined) return undefined;
    return work.forecast === undefined
      ? probability === 1
        ? 'yes'
        : 'no'
      : formatProbability(probability, work.forecast);
  };
  return [
    createColumn('SEGMENTS', ({ specs, segmentSec }) =>
      segmentSec === undefined ? undefined : `${formatInteger(specs.length)} × ${formatScenarioDuration(segmentSec)}`,
    ),
    createColumn('ENDS', (work) => `${formatEnd(work)}${work.caveats.length === 0 ? '' : ' (uncertain)'}`),
    createColumn('RANGE', ({ forecast }) => forecast && formatEndRange(forecast, formatter), 1),
    createColumn('IN TIME', formatInTime),
  ];
}

/** `table` is that of the partitions. Returns text without a trailing newline. */
export function renderPlan(
  report: CheckReport,
  work: WorkEstimate,
  scenario: Scenario,
  terminalStyle: Style,
  table: string,
): string {
  const style = limitTextWidth(terminalStyle);
  const { explanation, plan } = report;
  const { effectiveRequest, spec } = explanation;
  const context = { ...createMessageContext(explanation, scenario), isUnsubmitted: true };
  const label = work.specs.length > 1 ? 'Job 1 gets' : spec.request.array ? 'A task gets' : 'It gets';
  const resources = effectiveRequest && [
    `${formatRequestedResources(effectiveRequest)}, for up to ${formatTimeLimitMin(effectiveRequest.timeLimitMin)}`,
  ];
  const hasTimedOut = work.failure?.record.state === 'TIMEOUT' && work.segmentSec === undefined;
  const rows = [
    ...createWorkRows(work, context),
    ...createRows(label, resources ?? []),
    ...createRows('Note', [
      ...(plan?.isRuntimeAssumed ? ['Without --runtime, each job is taken to use its whole time limit.'] : []),
      ...(hasTimedOut ? [plan?.isSplit ? UNSPLIT_NOTE : TIMEOUT_NOTE] : []),
      ...listCheckNotes(report),
      ...listRequestNotes(explanation, scenario),
    ]),
  ];
  const commands = plan === undefined ? [] : foldCommands(listSegmentCommands(work, plan.original, scenario));
  const commandTitle =
    work.specs.length > 1 ? 'To submit the chain (each segment must resume from the last checkpoint)' : 'To submit it';
  return joinSections(
    style.colors.bold(formatParagraph(formatWorkVerdict(work, context, plan?.deadline), style)),
    rows.map((row) => renderRow(row, style)),
    table,
    commands.length === 0 ? '' : [style.colors.bold(commandTitle), renderCommands(commands, style)],
    renderCaveats(work.caveats, style),
  );
}

// Messages of `check` for an array that starts only in part, and for a job that Slurm would stop early.

import type { EarlyEnd, PartialStart } from '../../explain/check-outlook.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import { formatInteger, formatRoundedDuration } from '../format.ts';
import type { LabeledRow } from '../layout.ts';
import { describeBlocker } from './blocker-messages.ts';
import { formatTimeLimitMin, getUnitName, ScenarioFormatter } from './formatters.ts';
import type { MessageContext } from './message-context.ts';

function describePartialStart(
  { taskCount, startedCount, blockers: [mainBlocker] }: PartialStart,
  context: MessageContext,
): string {
  const { awaited, because = awaited } = describeBlocker(mainBlocker, context);
  const remainingCount = formatInteger(taskCount - startedCount);
  const remainingText = mainBlocker.lasting
    ? `${remainingCount} would never start: ${because}`
    : `${remainingCount} would wait for ${awaited}`;
  return `only ${formatInteger(startedCount)} of its ${formatInteger(taskCount)} tasks would start then, and ${remainingText}`;
}

function describeEarlyEnd({ afterSec, state, isShortened, budget }: EarlyEnd): string {
  const elapsedText = `after ${formatRoundedDuration(afterSec)}`;
  if (isShortened) return `Slurm would lower its time limit, and kill it ${elapsedText}`;
  if (state === 'TIMEOUT')
    return `it would be killed ${elapsedText}, ${budget === undefined ? 'before its time limit' : 'when a budget runs out'}`;
  return `it would be ${state === 'PENDING' ? 'requeued' : `stopped (${state})`} ${elapsedText}`;
}

/** Returns clauses that follow "but", or '' if the whole job starts and runs to its time limit. */
export function describeOutlook(
  { outlook: { partialStart, earlyEnd } = {} }: JobExplanation,
  context: MessageContext,
): string {
  return [partialStart && describePartialStart(partialStart, context), earlyEnd && describeEarlyEnd(earlyEnd)]
    .filter(Boolean)
    .join('; ');
}

/** A short form of `describeOutlook`, for a cell of the partition table. */
export function summarizeOutlook({ outlook: { partialStart, earlyEnd } = {} }: JobExplanation): string {
  return [
    partialStart &&
      `only ${formatInteger(partialStart.startedCount)} of ${formatInteger(partialStart.taskCount)} tasks start then`,
    earlyEnd && `stopped after ${formatRoundedDuration(earlyEnd.afterSec)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

export function createOutlookRows(
  { outlook: { partialStart, earlyEnd } = {}, blockers }: JobExplanation,
  context: MessageContext,
): LabeledRow[] {
  const { formatter } = context;
  const rows: LabeledRow[] = [];
  if (partialStart !== undefined && blockers.length === 0) {
    const startContext = { ...context, formatter: new ScenarioFormatter(formatter.scenario, partialStart.at) };
    const [firstRow] = describeBlocker(partialStart.blockers[0], startContext).rows;
    if (firstRow !== undefined) rows.push({ ...firstRow, label: firstRow.label.replace('This job', 'Next task') });
  }
  if (earlyEnd?.budget !== undefined) {
    const { setting, resource, limit } = earlyEnd.budget;
    const amount =
      resource === undefined
        ? `${formatTimeLimitMin(limit)} of run time`
        : `${formatInteger(limit)} ${getUnitName(resource)}-minutes`;
    rows.push({ label: 'The budget', text: amount, location: formatter.formatSettingSource(setting) });
  }
  return rows;
}

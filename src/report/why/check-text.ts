// The text output of `check`.

import { hasTrait } from '../../explain/blocker-descriptors.ts';
import { isConclusive } from '../../explain/certainty.ts';
import type { PartitionExplanation } from '../../explain/check.ts';
import type { Scenario } from '../../model/scenario.ts';
import { limitTextWidth } from '../layout.ts';
import type { Style } from '../style.ts';
import { renderTable } from '../table.ts';
import { describeBlocker } from './blocker-messages.ts';
import { type CheckReport, listCheckNotes, UNSUBMITTED_SUBJECT } from './check-data.ts';
import { createMessageContext, summarizeBlocker } from './explanation-data.ts';
import { renderExplanation } from './explanation-text.ts';
import { formatRequestedResources, formatTimeLimitMin } from './formatters.ts';
import { createOutlookRows, summarizeOutlook } from './outlook-messages.ts';
import { compareEnds, createPlanColumns, hasWorkVerdict, renderPlan, summarizeWork } from './plan-text.ts';

function renderPartitionTable(report: CheckReport, scenario: Scenario, style: Style): string {
  const { explanation, partitions, plan } = report;
  const { formatter } = createMessageContext(explanation, scenario);
  const getStartSortKey = ({ explanation: { prediction, verdict } }: PartitionExplanation): number =>
    verdict === 'rejected' ? Infinity : (prediction.start ?? Number.MAX_VALUE);
  const isRequested = ({ partition }: PartitionExplanation): boolean =>
    plan?.isSplit
      ? plan.original.partitions?.includes(partition) === true
      : explanation.capacities.some((capacity) => capacity.partition === partition) ||
        (explanation.capacities.length === 0 && explanation.spec.request.partitions?.includes(partition) === true);
  const formatStart = ({ explanation: { verdict, prediction } }: PartitionExplanation): string => {
    if (verdict === 'started') return 'at once';
    if (prediction.notBy !== undefined && verdict === 'waits')
      return `after ${formatter.formatTimeUntil(prediction.notBy)}`;
    if (prediction.start === undefined && verdict === 'waits' && scenario.snapshot !== undefined) return 'unknown';
    return prediction.start === undefined
      ? ({ rejected: 'refused', held: 'held' }[verdict as string] ?? 'never')
      : `in ${prediction.isApproximate ? 'about ' : ''}${formatter.formatTimeUntil(prediction.start)}`;
  };
  const formatCause = ({ explanation: partitionExplanation, partition }: PartitionExplanation): string => {
    const [mainBlocker] = partitionExplanation.blockers;
    const context = createMessageContext(partitionExplanation, scenario);
    const workCause = summarizeWork(partitionExplanation, formatter);
    if (workCause !== undefined) return workCause;
    if (mainBlocker === undefined) return summarizeOutlook(partitionExplanation);
    // The request is the same in every row, so only the rule is shown.
    const isRule = mainBlocker.lasting && hasTrait(mainBlocker, 'policy');
    return isRule
      ? describeBlocker(mainBlocker, context).rows[0].text.replace(
          `${partition} `,
          mainBlocker.cause === 'limit' ? '$&' : '',
        )
      : [summarizeBlocker(mainBlocker, context), summarizeOutlook(partitionExplanation)].filter(Boolean).join('; ');
  };
  // A start is that of the scenario itself, so it could be later than the median of the ends.
  const hasForecast = partitions.some((row) => row.explanation.work?.forecast !== undefined);
  const formatStartCell = (row: PartitionExplanation): string =>
    hasForecast && hasWorkVerdict(row.explanation)
      ? ''
      : `${formatStart(row)}${isConclusive(row.explanation) ? '' : ' (uncertain)'}`;
  return renderTable(
    partitions.toSorted(
      (a, b) =>
        compareEnds(a.explanation, b.explanation) ||
        getStartSortKey(a) - getStartSortKey(b) ||
        Number(isRequested(b)) - Number(isRequested(a)),
    ),
    [
      { title: 'PARTITION', formatCell: (row) => `${row.partition}${isRequested(row) ? ' (asked)' : ''}` },
      {
        title: 'STARTS',
        formatCell: formatStartCell,
        getColor: (row) =>
          row.explanation.verdict === 'started' ? 'green' : getStartSortKey(row) >= Number.MAX_VALUE ? 'red' : 'yellow',
      },
      ...createPlanColumns(formatter, plan?.deadline),
      { title: 'WHY', formatCell: formatCause },
    ],
    style,
  );
}

/** Returns text without a trailing newline. */
export function renderCheck(report: CheckReport, scenario: Scenario, style: Style): string {
  const { explanation, partitions } = report;
  const { effectiveRequest, blockers } = explanation;
  const timeLimit =
    effectiveRequest && explanation.outlook?.earlyEnd === undefined
      ? `, for up to ${formatTimeLimitMin(effectiveRequest.timeLimitMin)}`
      : '';
  const label = explanation.spec.request.array === undefined ? 'It gets' : 'A task gets';
  const rows = [
    ...(effectiveRequest && blockers.length === 0
      ? [{ label, text: `${formatRequestedResources(effectiveRequest)}${timeLimit}` }]
      : []),
    ...createOutlookRows(explanation, createMessageContext(explanation, scenario)),
  ];
  const hasUniformRejection = partitions.every(
    (row) =>
      row.explanation.blockers[0]?.cause === 'rejected' &&
      row.explanation.refusal?.code === explanation.refusal?.code &&
      explanation.refusal?.code,
  );
  const section =
    partitions.length > 1 && !hasUniformRejection ? renderPartitionTable(report, scenario, limitTextWidth(style)) : '';
  if (hasWorkVerdict(explanation)) return renderPlan(report, explanation.work, scenario, style, section);
  const notes = listCheckNotes(report);
  return renderExplanation(explanation, scenario, style, { subject: UNSUBMITTED_SUBJECT, rows, section, notes });
}

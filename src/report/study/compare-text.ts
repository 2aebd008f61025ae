// The text output of `compare`: the conclusions, then the metrics of each contrast.
import type { Change, Verdict } from '../../study/change.ts';
import type { Comparison, Contrast } from '../../study/compare.ts';
import { getSliceMetric, type Unit } from '../../study/metrics.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { renderCaveats } from '../caveats.ts';
import { wrapText } from '../format.ts';
import { formatParagraph, joinSections, limitTextWidth } from '../layout.ts';
import type { Style, TextColor } from '../style.ts';
import { renderTable } from '../table.ts';
import { formatHistoryMatch } from './evidence-messages.ts';
import {
  formatConfidenceInterval,
  formatMetric,
  formatSignedMetric,
  METRIC_LABELS,
  VERDICT_LABELS,
} from './metric-format.ts';
import { formatRankingHeadline, formatRunnerUp } from './ranking-messages.ts';
import { type ChangeRow, createOverallRows, createSliceRows } from './rows.ts';
import {
  formatDetails,
  formatHeadline,
  formatMethod,
  groupSlicesByDimension,
  listAffectedSlices,
  listWarnings,
} from './study-messages.ts';

const MAX_SLICES = 8;
const VERDICT_COLORS: Partial<Record<Verdict, TextColor>> = {
  better: 'cyan',
  worse: 'red',
  noise: 'dim',
  same: 'dim',
  undetermined: 'dim',
};

function renderAffectedSlices(contrast: Contrast, style: Style): string[] {
  const directions = [
    ['Gain', listAffectedSlices(contrast, 'better')],
    ['Lose', listAffectedSlices(contrast, 'worse')],
  ] as const;
  const indent = ' '.repeat('Gain  '.length);
  return directions.flatMap(([direction, dimensions]) => {
    if (dimensions.length === 0) return [`${direction}  no one, as far as can be told`];
    return dimensions.map(({ label, names }, index) => {
      const line = wrapText(
        escapeUnprintable(`${label}: ${names}`),
        limitTextWidth(style).width - indent.length - 2,
        `${indent}  `,
      );
      return (index === 0 ? `${direction}  ` : indent) + line;
    });
  });
}

export function renderConclusion(contrast: Contrast, style: Style): string {
  const title = style.colors.bold(formatParagraph(formatHeadline(contrast), style));
  if (contrast.conclusion === 'same' && contrast.withheld.length === 0) return title;
  const lead = [title, formatParagraph(formatDetails(contrast), style)].filter(Boolean).join('\n');
  if (contrast.withheld.length > 0) return lead;
  return `${lead}\n\n${renderAffectedSlices(contrast, style).join('\n')}`;
}

function renderChangesTable(contrast: Contrast, style: Style): string {
  const rows: (ChangeRow | string)[] = [
    ...createOverallRows(contrast),
    ...groupSlicesByDimension(contrast).flatMap(({ label, slices }) => {
      const visibleRows = createSliceRows(slices, contrast.aim, MAX_SLICES).map((row) => ({ ...row, isNested: true }));
      const omittedCount = slices.length - visibleRows.length;
      return [
        `${METRIC_LABELS[getSliceMetric(contrast.aim)]} by ${label}`,
        ...visibleRows,
        ...(omittedCount > 0 ? [`  and ${omittedCount} more`] : []),
      ];
    }),
  ];
  const createCellFormatter =
    (formatChange: (change: Change, unit: Unit) => string) =>
    (row: ChangeRow | string): string =>
      typeof row === 'string' ? '' : formatChange(row.change, row.unit);
  return renderTable(
    rows,
    [
      {
        title: '',
        formatCell: (row) => (typeof row === 'string' ? row : `${row.isNested ? '  ' : ''}${row.label}`),
        getColor: (row) => (typeof row === 'string' ? 'dim' : undefined),
      },
      {
        title: 'BEFORE',
        formatCell: createCellFormatter(({ baseline }, unit) => formatMetric(baseline, unit)),
        align: 'right',
      },
      {
        title: 'AFTER',
        formatCell: createCellFormatter(({ value }, unit) => formatMetric(value, unit)),
        align: 'right',
      },
      {
        title: 'CHANGE',
        formatCell: createCellFormatter(({ difference }, unit) => formatSignedMetric(difference.mean, unit)),
        align: 'right',
        dropOrder: 1,
      },
      {
        title: '95% INTERVAL',
        formatCell: createCellFormatter(({ difference }, unit) => formatConfidenceInterval(difference, unit)),
        align: 'right',
        dropOrder: 2,
      },
      {
        title: '',
        formatCell: (row) => (typeof row === 'string' ? '' : VERDICT_LABELS[row.verdict]),
        getColor: (row) => (typeof row === 'string' ? undefined : VERDICT_COLORS[row.verdict]),
      },
    ],
    style,
  );
}

function renderRanking(comparison: Comparison, style: Style): string {
  const named = { ...comparison, ranking: comparison.ranking.map((policy) => ({ ...policy, title: undefined })) };
  return formatParagraph(`${formatRankingHeadline(named)} ${formatRunnerUp(named)}`.trim(), style);
}

export function renderComparison(comparison: Comparison, style: Style): string {
  const { contrasts, caveats, replay } = comparison;
  const tables = contrasts
    .filter(({ conclusion }) => conclusion !== 'same')
    .map((contrast) => {
      const title = `${style.colors.bold(formatParagraph(`From ${contrast.baseline} to ${contrast.policy}`, style))}\n`;
      return (contrasts.length > 1 ? title : '') + renderChangesTable(contrast, style);
    });
  const text = joinSections(
    formatParagraph(formatHistoryMatch(replay), style),
    ...contrasts.map((contrast) => renderConclusion(contrast, style)),
    contrasts.length > 1 ? renderRanking(comparison, style) : '',
    ...listWarnings(comparison).map((warning) => style.colors.yellow(formatParagraph(warning, style))),
    ...tables,
    style.colors.dim(formatParagraph(formatMethod(comparison), style)),
    renderCaveats(caveats, style),
  );
  return `${text}\n`;
}

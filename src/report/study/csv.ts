// The results of `compare` and `sweep` as CSV, with one observation per row.
import type { Change } from '../../study/change.ts';
import type { Comparison } from '../../study/compare.ts';
import { METRIC_NAMES } from '../../study/metrics.ts';
import type { PolicyRuns } from '../../study/policy-summary.ts';
import type { Sweep } from '../../study/sweep.ts';
import { formatCaveat } from '../caveats.ts';
import { type CsvValue, formatCsvWithCaveats } from '../csv.ts';
import { formatHistoryMatch } from './evidence-messages.ts';
import { formatUnmetRequirements } from './requirement-messages.ts';
import { formatHeadline, formatSweepHeadline, listWarnings } from './study-messages.ts';

function formatColumnName(metric: string): string {
  return metric.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function roundMetric(value: number | undefined): number | undefined {
  return value && Number(value.toPrecision(8));
}

/** Lists everything that qualifies the metrics: an inaccurate replay, a withheld verdict, warnings and caveats. */
export function listQualifications(result: Comparison | Sweep): string[] {
  const withheldHeadlines =
    'points' in result
      ? result.withheld.length > 0
        ? [formatSweepHeadline(result)]
        : []
      : result.contrasts.filter(({ withheld }) => withheld.length > 0).map(formatHeadline);
  return [
    ...(result.replay !== undefined ? [formatHistoryMatch(result.replay)] : []),
    ...withheldHeadlines,
    ...listWarnings(result),
    ...result.caveats.map(formatCaveat),
  ];
}

/** A row for each policy, slice and metric. */
export function formatComparisonCsv(comparison: Comparison): Iterable<string> {
  const rows = comparison.contrasts.flatMap(({ policy, overall, idle, slices }) => {
    const createRows = (dimension: string, name: string, changes: Readonly<Record<string, Change>>): CsvValue[][] =>
      Object.entries(changes).map(([metric, { baseline, value, difference, verdict }]) => {
        const numbers = [baseline, value, difference.mean, difference.low, difference.high].map(roundMetric);
        return [policy, dimension, name, formatColumnName(metric), ...numbers, verdict];
      });
    return [
      ...createRows('all', 'all', overall),
      ...idle.flatMap(({ cause, change }) => createRows('cause', cause, { idleGpuHours: change })),
      ...slices.flatMap(({ by, name, changes }) => createRows(by, name, changes)),
    ];
  });
  return formatCsvWithCaveats(
    ['policy', 'by', 'name', 'metric', 'baseline', 'value', 'difference', 'low', 'high', 'verdict'],
    rows,
    listQualifications(comparison),
  );
}

/** A row for each run. */
export function formatSweepCsv(sweep: Sweep, policyRuns: readonly PolicyRuns[]): Iterable<string> {
  const { axes, points, design } = sweep;
  const rows = points.flatMap((point, pointIndex) =>
    policyRuns[pointIndex].runs.map(({ overall }, index) => [
      ...point.values,
      design.firstSeed + index,
      ...METRIC_NAMES.map((name) => roundMetric(overall[name])),
      ...(point.requirements ? [formatUnmetRequirements(point)] : []),
    ]),
  );
  const header = [
    ...axes.map(({ path }) => path),
    'seed',
    ...METRIC_NAMES.map(formatColumnName),
    ...(points[0].requirements ? ['unmet_requirements'] : []),
  ];
  return formatCsvWithCaveats(header, rows, listQualifications(sweep));
}

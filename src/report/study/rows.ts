// Selects the metrics of a contrast that a table shows.
import type { Change, Verdict } from '../../study/change.ts';
import type { Contrast, SliceChange } from '../../study/compare.ts';
import { type Aim, getSliceMetric, METRICS, type MetricName, type Unit } from '../../study/metrics.ts';
import { getIdleCauseLabel, METRIC_LABELS } from './metric-format.ts';
import { sortByChange } from './study-messages.ts';

export interface ChangeRow {
  readonly label: string;
  readonly change: Change;
  readonly unit: Unit;
  readonly verdict: Verdict;
  /** True if the row is a component of a preceding row. */
  readonly isNested?: boolean;
}

export function createOverallRows({ overall, idle }: Contrast): ChangeRow[] {
  const hasGpus = overall.gpuHours.baseline + overall.gpuHours.value > 0;
  const names = (Object.keys(METRIC_LABELS) as MetricName[]).filter(
    (name) => hasGpus || METRICS[name].unit !== 'hours',
  );
  const createRow = (label: string, change: Change, unit: Unit): ChangeRow => ({
    label,
    change,
    unit,
    verdict: change.verdict,
  });
  return [
    ...names.map((name) => createRow(METRIC_LABELS[name], overall[name], METRICS[name].unit)),
    ...idle.map(({ cause, change }) => ({ ...createRow(getIdleCauseLabel(cause), change, 'hours'), isNested: true })),
  ];
}

/** With more than `maxCount` slices, keeps those with the largest changes. */
export function createSliceRows(slices: readonly SliceChange[], aim: Aim, maxCount: number): ChangeRow[] {
  const metric = getSliceMetric(aim);
  const visibleSlices = slices.length > maxCount ? sortByChange(slices, metric).slice(0, maxCount) : slices;
  return visibleSlices.map(({ name, changes, verdict }) => ({
    label: name,
    change: changes[metric],
    unit: METRICS[metric].unit,
    verdict,
  }));
}

// Labels and formatters for a study's metrics.
import type { Change, Verdict } from '../../study/change.ts';
import type { SampledIdleCause } from '../../study/idle.ts';
import type { Dimension, MetricName, Unit } from '../../study/metrics.ts';
import type { Estimate } from '../../study/statistics.ts';
import { formatDecimal, formatPercent, formatRoundedDuration } from '../format.ts';
import { IDLE_LABELS } from '../idle-labels.ts';

/** The key order is the row order of the tables. */
export const METRIC_LABELS: Readonly<Record<MetricName, string>> = {
  meanWaitSec: 'Mean wait',
  medianWaitSec: 'Median wait',
  p95WaitSec: '95th percentile wait',
  maxWaitSec: 'Longest wait',
  slowdown: 'Bounded slowdown',
  fairness: "Fairness (Jain's index)",
  jobs: 'Jobs',
  refused: 'Jobs refused',
  stuck: 'Jobs stuck',
  killed: 'Jobs killed',
  utilisation: 'Utilisation',
  gpuHours: 'GPU-hours delivered',
  idleGpuHours: 'GPU-hours idle while jobs waited',
};

export const DIMENSION_LABELS: Readonly<Record<Dimension, string>> = {
  group: 'workload group',
  size: 'job size',
  partition: 'partition',
  account: 'account',
  user: 'user',
};

export const VERDICT_LABELS: Readonly<Record<Verdict, string>> = {
  same: 'same',
  noise: 'within noise',
  better: 'better',
  worse: 'worse',
  changed: 'changed',
  undetermined: 'no verdict',
};

export function getIdleCauseLabel(cause: SampledIdleCause): string {
  return cause === 'unsampled' ? 'too brief to be sampled' : IDLE_LABELS[cause];
}

/** Returns the label of metric `name`, in lower case for use inside a sentence. */
export function formatMetricName(name: MetricName): string {
  return METRIC_LABELS[name].replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
}

const UNIT_FORMATTERS: Readonly<Record<Unit, (value: number) => string>> = {
  seconds: (value) => formatRoundedDuration(value >= 600 ? Math.round(value / 60) * 60 : value),
  ratio: (value) => (value > 0 && value < 0.01 ? value.toPrecision(1) : value.toFixed(value < 10 ? 2 : 1)),
  share: (value) => `${(value * 100).toFixed(1)}%`,
  hours: formatDecimal,
  jobs: (value) => formatDecimal(value).replace(/\.0$/, ''),
};

export function formatMetric(value: number, unit: Unit): string {
  return UNIT_FORMATTERS[unit](value);
}

export function formatSignedMetric(value: number, unit: Unit): string {
  const magnitude = formatMetric(Math.abs(value), unit).replace('%', ' pt');
  return value === 0 ? '0' : `${value < 0 ? '-' : '+'}${magnitude}`;
}

/** Formats the interval of a difference. Returns '' if it is absent or both bounds are 0. */
export function formatConfidenceInterval({ low, high }: Estimate, unit: Unit): string {
  if (low === undefined || high === undefined || (low === 0 && high === 0)) return '';
  return `${formatSignedMetric(low, unit)} to ${formatSignedMetric(high, unit)}`;
}

/** `-16%`. Returns '' if the baseline or the difference is 0. */
export function formatRelativeChange({ baseline, difference: { mean } }: Change): string {
  return baseline === 0 || mean === 0 ? '' : `${mean < 0 ? '-' : '+'}${formatPercent(Math.abs(mean / baseline))}`;
}

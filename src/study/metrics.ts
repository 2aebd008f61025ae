// The metrics of a study. To add one, add an entry here and compute it in measure.ts.

export type Unit = 'seconds' | 'ratio' | 'share' | 'hours' | 'jobs';

export interface Metric {
  readonly unit: Unit;
  /** Undefined if neither direction is an improvement. */
  readonly better?: 'lower' | 'higher';
}

/** Computed for each slice (user, account, partition and so on) as well as for all jobs. */
export const SLICE_METRICS = {
  jobs: { unit: 'jobs' },
  meanWaitSec: { unit: 'seconds', better: 'lower' },
  medianWaitSec: { unit: 'seconds', better: 'lower' },
  p95WaitSec: { unit: 'seconds', better: 'lower' },
  maxWaitSec: { unit: 'seconds', better: 'lower' },
  slowdown: { unit: 'ratio', better: 'lower' },
  gpuHours: { unit: 'hours' },
  refused: { unit: 'jobs', better: 'lower' },
  stuck: { unit: 'jobs', better: 'lower' },
  killed: { unit: 'jobs', better: 'lower' },
} as const satisfies Record<string, Metric>;

export const METRICS = {
  ...SLICE_METRICS,
  utilisation: { unit: 'share', better: 'higher' },
  idleGpuHours: { unit: 'hours', better: 'lower' },
  fairness: { unit: 'ratio', better: 'higher' },
} as const satisfies Record<string, Metric>;

export type SliceMetricName = keyof typeof SLICE_METRICS;
export type MetricName = keyof typeof METRICS;

export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

/** The metrics that count jobs that a policy prevents from completing. */
export const LOSSES = ['refused', 'stuck', 'killed'] as const satisfies readonly SliceMetricName[];

/** `group` is the workload group that generated the job. */
export const DIMENSIONS = ['group', 'size', 'partition', 'account', 'user'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/** Maps each value of `--aim` to the metric that it optimises. */
export const AIMS = {
  'mean-wait': 'meanWaitSec',
  'median-wait': 'medianWaitSec',
  'p95-wait': 'p95WaitSec',
  'max-wait': 'maxWaitSec',
  slowdown: 'slowdown',
  utilisation: 'utilisation',
  idle: 'idleGpuHours',
  fairness: 'fairness',
} as const satisfies Record<string, MetricName>;

export type Aim = keyof typeof AIMS;

export const DEFAULT_AIM: Aim = 'mean-wait';

/** The metric that determines a slice's verdict: that of `aim`, or `meanWaitSec` if that one is cluster-wide only. */
export function getSliceMetric(aim: Aim): SliceMetricName {
  const name = AIMS[aim];
  return Object.hasOwn(SLICE_METRICS, name) ? (name as SliceMetricName) : 'meanWaitSec';
}

export function mapMetrics<Name extends MetricName, Value>(
  metrics: Readonly<Record<Name, Metric>>,
  createValue: (name: Name, metric: Metric) => Value,
): Record<Name, Value> {
  const names = Object.keys(metrics) as Name[];
  return Object.fromEntries(names.map((name) => [name, createValue(name, metrics[name])])) as Record<Name, Value>;
}

/** Negates `value` if higher is better for the metric `name`, so that lower is always better. */
export function toCost(name: MetricName, value: number): number {
  const { better }: Metric = METRICS[name];
  return better === 'higher' ? -value : value;
}

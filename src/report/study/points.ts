// Selects and formats the sweep points and metrics that a table shows.
import { sum } from 'simple-statistics';
import { AIMS, LOSSES, METRICS, type MetricName, toCost } from '../../study/metrics.ts';
import type { PolicySummary } from '../../study/policy-summary.ts';
import type { Sweep, SweepPoint, SweepPointStatus } from '../../study/sweep.ts';
import { formatMetric } from './metric-format.ts';

export const STATUS_LABELS: Readonly<Record<SweepPointStatus, string>> = {
  best: 'best',
  tied: 'tied',
  worse: '',
  'loses-jobs': 'loses jobs',
  excluded: 'excluded',
  undetermined: '',
};

/** Returns all points if there are at most `maxCount`, else the `maxCount` best for `aim`. */
export function selectPoints({ points, aim }: Sweep, maxCount: number): readonly SweepPoint[] {
  if (points.length <= maxCount) return points;
  const getExclusionRank = ({ standing }: SweepPoint): number =>
    Number(standing === 'loses-jobs' || standing === 'excluded');
  const computePointCost = ({ figures }: SweepPoint): number => toCost(AIMS[aim], figures[AIMS[aim]].mean);
  return points
    .toSorted((a, b) => getExclusionRank(a) - getExclusionRank(b) || computePointCost(a) - computePointCost(b))
    .slice(0, maxCount);
}

/** The metric of `aim` comes first. */
export function selectMetrics({ aim }: Sweep): MetricName[] {
  return [...new Set<MetricName>([AIMS[aim], 'meanWaitSec', 'p95WaitSec', 'utilisation', 'fairness'])];
}

export function formatLostJobs({ figures }: PolicySummary): string {
  return formatMetric(sum(LOSSES.map((loss) => figures[loss].mean)), 'jobs');
}

export function formatMean({ figures }: PolicySummary, name: MetricName): string {
  return formatMetric(figures[name].mean, METRICS[name].unit);
}

export function formatMargin({ figures }: PolicySummary, name: MetricName): string {
  const { mean, high } = figures[name];
  return high === undefined ? '' : `±${formatMetric(high - mean, METRICS[name].unit)}`;
}

/** Returns the last segment of each axis path, or the full path if that segment is not unique. */
export function getAxisTitles({ axes }: Sweep): string[] {
  const lastSegments = axes.map(({ path }) => path.slice(path.lastIndexOf('.') + 1));
  return axes.map(({ path }, index) =>
    lastSegments.filter((title) => title === lastSegments[index]).length > 1 ? path : lastSegments[index],
  );
}

/** Labels for the values of one axis, without the list items that they all share: `cpu=28` of `cpu=28,gres/gpu=4`. */
export function listDistinctLabels(values: readonly string[]): string[] {
  const itemLists = values.map((value) => value.split(','));
  const isShared = (item: string): boolean => itemLists.every((items) => items.includes(item));
  const labels = itemLists.map((items) => items.filter((item) => !isShared(item)).join(', '));
  return labels.includes('') ? itemLists.map((items) => items.join(', ')) : labels;
}

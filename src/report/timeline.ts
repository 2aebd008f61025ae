// Sparklines of GPU usage over a run: one row per node or group of nodes, and one for pending jobs.

import type { Outcome } from '../model/outcome.ts';
import { computeCapacity } from '../model/quantities.ts';
import type { Scenario } from '../model/scenario.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import { computeGpuCapacity, computeShareGpuUsage } from '../study/gpu-usage.ts';
import { listRuns } from '../study/job-metrics.ts';
import { computeRunWindow } from '../study/run-summary.ts';
import { escapeUnprintable } from '../util/escape.ts';
import { BinnedTimeSeries } from './binned-time-series.ts';
import { formatCount, formatInteger, formatPercent, formatRoundedDuration } from './format.ts';
import type { Style } from './style.ts';

const MAX_ROWS = 8;
const MAX_COLUMNS = 64;
const MIN_COLUMNS = 16;
const MAX_LABEL_LENGTH = 22;
/** Terminal columns reserved for the two gaps and for the utilisation at the end of a row. */
const RESERVED_WIDTH = 2 + 2 + '100% of 1,000'.length;
const BLOCKS = '·▁▂▃▄▅▆▇█';

function formatSparkline(means: readonly number[], maxValue: number): string {
  return means
    .map((mean) => BLOCKS[mean === 0 ? 0 : Math.max(1, Math.min(8, Math.round((8 * mean) / maxValue)))])
    .join('');
}

/** Returns '' if the run used no GPU, or if `width` is too small. */
export function renderTimeline(scenario: Scenario, outcome: Outcome, { width, colors }: Style): string {
  const window = computeRunWindow(scenario, outcome);
  const gpuNodes = [...scenario.nodes.keys()].filter((node) => computeCapacity([scenario.nodes[node]]).gpus > 0);
  if (gpuNodes.length === 0) return '';
  const nodesPerRow = Math.ceil(gpuNodes.length / MAX_ROWS);
  const groups = Array.from({ length: Math.ceil(gpuNodes.length / nodesPerRow) }, (_, row) => {
    const nodeIndices = gpuNodes.slice(row * nodesPerRow, (row + 1) * nodesPerRow);
    const nodes = nodeIndices.map((node) => scenario.nodes[node]);
    const label = escapeUnprintable(foldHostlist(nodes.map(({ name }) => name)));
    return {
      nodeIndices,
      gpus: computeGpuCapacity(nodes),
      label: label.length > MAX_LABEL_LENGTH ? `${label.slice(0, MAX_LABEL_LENGTH - 1)}…` : label,
    };
  });
  const labelWidth = Math.max('GPUs in use'.length, ...groups.map(({ label }) => label.length));
  const columnCount = Math.min(MAX_COLUMNS, width - labelWidth - RESERVED_WIDTH);
  if (columnCount < MIN_COLUMNS) return '';

  const rowSeries = groups.map(() => new BinnedTimeSeries(window, columnCount));
  const seriesByNode: BinnedTimeSeries[] = [];
  for (const [row, { nodeIndices }] of groups.entries())
    for (const node of nodeIndices) seriesByNode[node] = rowSeries[row];
  const pendingSeries = new BinnedTimeSeries(window, columnCount);
  for (const job of outcome.jobs) {
    if (job.state === 'REJECTED') continue;
    pendingSeries.addInterval(job.spec.at, job.end ?? window.until, 1);
    for (const { start, end = window.until, shares } of listRuns(job)) {
      pendingSeries.addInterval(start, end, -1);
      for (const share of shares)
        seriesByNode[share.node]?.addInterval(start, end, computeShareGpuUsage(share, scenario.nodes));
    }
  }
  const usedGpuMeans = rowSeries.map((series) => series.computeMeans());
  if (usedGpuMeans.every((means) => means.every((mean) => mean === 0))) return '';
  const pendingMeans = pendingSeries.computeMeans();
  const maxPendingCount = Math.max(1, Math.round(Math.max(...pendingMeans)));
  const formatLine = (label: string, chart: string, suffix = ''): string =>
    `${label.padEnd(labelWidth)}  ${chart}  ${suffix}`.trimEnd();
  const [startLabel, endLabel] = [window.from, window.until].map(formatRoundedDuration);
  return [
    colors.dim(formatLine('GPUs in use', startLabel + endLabel.padStart(columnCount - startLabel.length))),
    ...groups.map(({ label, gpus }, row) => {
      const utilisation = usedGpuMeans[row].reduce((sum, mean) => sum + mean, 0) / (columnCount * gpus);
      return formatLine(
        label,
        colors.cyan(formatSparkline(usedGpuMeans[row], gpus)),
        `${formatPercent(utilisation).padStart(4)} of ${formatInteger(gpus)}`,
      );
    }),
    ...(pendingMeans.some(Boolean)
      ? [
          formatLine(
            'Pending',
            colors.yellow(formatSparkline(pendingMeans, maxPendingCount)),
            `█ ${formatCount(maxPendingCount, 'job')}`,
          ),
        ]
      : []),
  ].join('\n');
}

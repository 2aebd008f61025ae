// The runs of one policy, aggregated over the seeds.
import { mean } from 'simple-statistics';
import type { Caveat } from '../model/caveat.ts';
import { type SeedResult, WAIT_THRESHOLDS_SEC } from './measure.ts';
import { METRICS, type MetricName, mapMetrics } from './metrics.ts';
import { type Estimate, estimateMean } from './statistics.ts';

export interface PolicyRuns {
  readonly name: string;
  readonly caveats: readonly Caveat[];
  /** Ordered by seed. */
  readonly runs: readonly SeedResult[];
}

export interface PolicySummary {
  readonly name: string;
  readonly figures: Readonly<Record<MetricName, Estimate>>;
  readonly waitedLonger: readonly { readonly thanSec: number; readonly share: number }[];
  /** The queue was still growing at the end, so the wait metrics depend on the study's duration. */
  readonly unsettled: boolean;
}

/**
 * A queue is growing if its mean length in the second half significantly exceeds this factor times that in the first
 * half, plus 1.
 */
const QUEUE_GROWTH_FACTOR = 1.3;

function isUnsettled(runs: readonly SeedResult[]): boolean {
  const { low = 0 } = estimateMean(
    runs.map(({ queueByHalf: [firstHalf, secondHalf] }) => secondHalf - QUEUE_GROWTH_FACTOR * firstHalf - 1),
  );
  return low > 0;
}

export function summarisePolicy({ name, runs }: PolicyRuns): PolicySummary {
  const figures = mapMetrics(METRICS, (metric) => estimateMean(runs.map(({ overall }) => overall[metric])));
  return {
    name,
    figures,
    waitedLonger: WAIT_THRESHOLDS_SEC.map((thanSec, index) => ({
      thanSec,
      share: mean(runs.map(({ waitedLonger }) => waitedLonger[index])),
    })),
    unsettled: isUnsettled(runs),
  };
}

// The paired difference of one metric between two policies that ran the same jobs for each seed.
import type { Metric } from './metrics.ts';
import { type Estimate, estimateMean } from './statistics.ts';

/** With fewer seeds, one outlier determines both the mean and its confidence interval. */
export const MIN_SEED_COUNT = 5;

/**
 * `same`: equal for every seed. `changed`: significant, in a metric without `better`. `undetermined`: not enough
 * evidence.
 */
export type Verdict = 'same' | 'noise' | 'better' | 'worse' | 'changed' | 'undetermined';

export interface Change {
  /** `baseline` and `value` are means over the seeds. */
  readonly baseline: number;
  readonly value: number;
  readonly difference: Estimate;
  readonly verdict: Verdict;
}

export type SamplePair = readonly [baseline: number, value: number];

export interface TestParameters {
  /** The number of simultaneous comparisons, for the Bonferroni correction. */
  readonly comparisonCount?: number;
  /** The study runs one fixed job list, so its single pair has no sampling error. */
  readonly isExact: boolean;
  /** The simulation does not represent the change or the cluster, so no number of runs gives a verdict. */
  readonly isModelInvalid?: boolean;
}

/** The significance test that produces every verdict of a study. */
export function computeChange(pairs: readonly SamplePair[], { better }: Metric, parameters: TestParameters): Change {
  const { comparisonCount, isExact, isModelInvalid } = parameters;
  const differences = pairs.map(([baseline, value]) => value - baseline);
  const difference = estimateMean(differences, comparisonCount);
  const { mean, low = 0, high = 0 } = difference;
  const computeVerdict = (): Verdict => {
    if (isModelInvalid) return 'undetermined';
    if (differences.every((difference) => difference === 0)) return 'same';
    if (!isExact && pairs.length < MIN_SEED_COUNT) return 'undetermined';
    if (!isExact && low <= 0 && high >= 0) return 'noise';
    if (better === undefined) return 'changed';
    return mean < 0 === (better === 'lower') ? 'better' : 'worse';
  };
  const computeMean = (side: 0 | 1): number => pairs.reduce((sum, pair) => sum + pair[side], 0) / (pairs.length || 1);
  return { baseline: computeMean(0), value: computeMean(1), difference, verdict: computeVerdict() };
}

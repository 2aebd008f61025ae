// Confidence intervals over seeds. Each seed is an independent sample of the workload, so Student's t applies.
import { bisect, mean, sampleStandardDeviation } from 'simple-statistics';

const CONFIDENCE = 0.95;

/** `low` and `high` are undefined for fewer than 2 samples. */
export interface Estimate {
  readonly mean: number;
  readonly low?: number;
  readonly high?: number;
}

/** P(|t| < tan(`angle`) · √`degreesOfFreedom`), by the finite series for integer degrees of freedom. */
function computeCentralProbability(angle: number, degreesOfFreedom: number): number {
  const cosine = Math.cos(angle);
  const isOdd = degreesOfFreedom % 2 === 1;
  let sum = 0;
  for (let power = isOdd ? 1 : 0, term = isOdd ? cosine : 1; power <= degreesOfFreedom - 2; power += 2) {
    sum += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * sum) : Math.sin(angle) * sum;
}

const criticalValues = new Map<string, number>();

/** The two-sided critical value of Student's t: the half-width of a confidence interval, in standard errors. */
export function computeCriticalT(confidence: number, degreesOfFreedom: number): number {
  const computeResidual = (angle: number): number => computeCentralProbability(angle, degreesOfFreedom) - confidence;
  const findRoot = (): number =>
    Math.sqrt(degreesOfFreedom) * Math.tan(bisect(computeResidual, 0, Math.PI / 2, 100, 1e-12));
  return criticalValues.getOrInsertComputed(`${confidence} ${degreesOfFreedom}`, findRoot);
}

/**
 * The mean of `samples` with its confidence interval, Bonferroni-corrected for `comparisonCount` simultaneous
 * estimates.
 */
export function estimateMean(samples: readonly number[], comparisonCount = 1): Estimate {
  const sampleMean = samples.length === 0 ? 0 : mean(samples as number[]);
  if (samples.length < 2) return { mean: sampleMean };
  const standardError = sampleStandardDeviation(samples as number[]) / Math.sqrt(samples.length);
  const halfWidth = computeCriticalT(1 - (1 - CONFIDENCE) / comparisonCount, samples.length - 1) * standardError;
  return { mean: sampleMean, low: sampleMean - halfWidth, high: sampleMean + halfWidth };
}

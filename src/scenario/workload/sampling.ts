// Inverse transform sampling. Each sample consumes exactly one random number, so changing one distribution does not
// affect other samples.
import { probit } from 'simple-statistics';
import type { Distribution, WeightedChoice } from '../../model/workload.ts';
import { findPartitionPoint } from '../../util/search.ts';

const NORMAL_P95 = 1.6448536269514722;

/** The inverse cumulative distribution function, clamped to `min` and `max`. */
export function computeQuantile(distribution: Distribution, probability: number): number {
  return Math.min(distribution.max, Math.max(distribution.min, computeUnboundedQuantile(distribution, probability)));
}

function computeUnboundedQuantile(distribution: Distribution, probability: number): number {
  switch (distribution.kind) {
    case 'uniform':
      return distribution.min + probability * (distribution.max - distribution.min);
    case 'exponential':
      return -distribution.mean * Math.log(1 - probability);
    case 'lognormal': {
      const { median, p95 } = distribution;
      return median * Math.exp((Math.log(p95 / median) / NORMAL_P95) * probit(probability));
    }
  }
}

/** Integrates `evaluate` over probabilities in (0, 1). Steps are uniform in the logit, to resolve heavy tails. */
export function computeExpectation(evaluate: (probability: number) => number): number {
  const step = 1 / 32;
  let sum = 0;
  for (let logit = -20 + step / 2; logit < 20; logit += step) {
    const probability = 1 / (1 + Math.exp(-logit));
    sum += evaluate(probability) * probability * (1 - probability) * step;
  }
  return sum;
}

export function createWeightedSampler<Value>(
  choices: readonly WeightedChoice<Value>[],
): (probability: number) => Value {
  let totalWeight = 0;
  const cumulativeWeights = choices.map(({ weight }) => {
    totalWeight += weight;
    return totalWeight;
  });
  return (probability) =>
    choices[
      findPartitionPoint(cumulativeWeights.length - 1, (index) => probability * totalWeight < cumulativeWeights[index])
    ].value;
}

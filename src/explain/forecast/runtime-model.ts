// Samples a job's run time from the observed run times of similar jobs.
import { computeMinCpuCount, computeMinGpuCount } from '../../model/quantities.ts';
import type { Request } from '../../model/request.ts';
import { DAY, HOUR, type Instant, UNLIMITED } from '../../model/units.ts';
import type { RandomStream } from '../../util/random.ts';
import { findPartitionPoint } from '../../util/search.ts';

export interface JobFeatures {
  readonly user: string;
  readonly request: Request;
  readonly limitSec: number;
}

/** A job that has ended after `elapsedSec`, or is still running (a right-censored observation). */
export interface RuntimeObservation extends JobFeatures {
  readonly elapsedSec: number;
  readonly hasEnded: boolean;
  readonly submittedAt: Instant;
}

/** The observations of one job class, in ascending order of scaled run time. */
interface RuntimeDistribution {
  readonly scaledRuntimes: number[];
  readonly hasEnded: boolean[];
  /** The total weight of the observations from each index to the end. */
  readonly suffixWeights: number[];
}

/** The weight of the next broader job class, relative to that of an observation of age 0. */
const PRIOR_WEIGHT = 0.3;
/** An observation of this age has half the weight. */
const HALF_WEIGHT_AGE_SEC = 6 * HOUR;
/**
 * The probability that a job shares its random numbers with its class: a batch tends to fail, or run long, as a whole.
 */
const SHARED_SAMPLE_PROBABILITY = 0.7;
/**
 * Without observations, a job uses its whole time limit with `FULL_LIMIT_PROBABILITY`, and otherwise a log-uniform
 * fraction from `MIN_LIMIT_FRACTION` to 1.
 */
const [FULL_LIMIT_PROBABILITY, MIN_LIMIT_FRACTION] = [0.1, 0.005];

/** The keys of the job's classes, from the most specific to the broadest. */
function listClassKeys({ user, request: { name, resources }, limitSec }: JobFeatures): string[] {
  const size = `${computeMinCpuCount(resources)} ${computeMinGpuCount(resources)}`;
  return [`${user}\n${limitSec}\n${size}\n${name}`, `${user}\n${limitSec}`, `${user}\n`, `\n${limitSec}`, ''];
}

/** Run times grow sublinearly with time limits. A scaled run time is the run time divided by this value. */
function getRuntimeScale({ limitSec }: JobFeatures): number {
  return (limitSec === UNLIMITED ? 7 * DAY : limitSec) ** 0.75;
}

function createDistribution(observations: readonly RuntimeObservation[], now: Instant): RuntimeDistribution {
  const getScaledRuntime = (observation: RuntimeObservation): number =>
    observation.hasEnded && observation.elapsedSec >= observation.limitSec
      ? UNLIMITED
      : observation.elapsedSec / getRuntimeScale(observation);
  const sorted = observations
    .map((observation) => ({ observation, scaledRuntime: getScaledRuntime(observation) }))
    .sort((a, b) => a.scaledRuntime - b.scaledRuntime || 0);
  const suffixWeights = new Array<number>(sorted.length + 1).fill(0);
  for (let index = sorted.length - 1; index >= 0; index--) {
    suffixWeights[index] =
      suffixWeights[index + 1] + 1 / (1 + (now - sorted[index].observation.submittedAt) / HALF_WEIGHT_AGE_SEC);
  }
  return {
    scaledRuntimes: sorted.map(({ scaledRuntime }) => scaledRuntime),
    hasEnded: sorted.map(({ observation }) => observation.hasEnded),
    suffixWeights,
  };
}

/** Samples a run time in one future, for a job that has already run for `elapsedSec`. */
export type RuntimeSampler = (randomSource: CorrelatedRandom, elapsedSec: number) => number;

/** The random numbers of one future. */
export class CorrelatedRandom {
  readonly #sharedSamples = new Map<RuntimeSampler, number[]>();
  readonly random: RandomStream;

  constructor(random: RandomStream) {
    this.random = random;
  }

  /** Returns the same sequence for most jobs that share `sampler`, and otherwise independent numbers. */
  getStream(sampler: RuntimeSampler): RandomStream {
    if (this.random() >= SHARED_SAMPLE_PROBABILITY) return this.random;
    const samples = this.#sharedSamples.getOrInsertComputed(sampler, (): number[] => []);
    let nextIndex = 0;
    return () => {
      samples[nextIndex] ??= this.random();
      return samples[nextIndex++];
    };
  }
}

export class RuntimeModel {
  readonly #now: Instant;
  readonly #observationsByKey = new Map<string, RuntimeObservation[]>();
  readonly #distributions = new Map<string, RuntimeDistribution>();
  readonly #samplers = new Map<string, RuntimeSampler>();

  constructor(observations: readonly RuntimeObservation[], now: Instant) {
    this.#now = now;
    for (const observation of observations) {
      for (const key of listClassKeys(observation))
        this.#observationsByKey.getOrInsertComputed(key, (): RuntimeObservation[] => []).push(observation);
    }
  }

  getSampler(features: JobFeatures): RuntimeSampler {
    const keys = listClassKeys(features);
    return this.#samplers.getOrInsertComputed(keys[0], () => {
      const distributions = keys.map((key) =>
        this.#distributions.getOrInsertComputed(key, () =>
          createDistribution(this.#observationsByKey.get(key) ?? [], this.#now),
        ),
      );
      const sampler: RuntimeSampler = (randomSource, elapsedSec) =>
        Math.ceil(sampleRuntime(features, distributions, randomSource.getStream(sampler), elapsedSec));
      return sampler;
    });
  }
}

/**
 * Samples an observation longer than `elapsedSec`. A censored one only raises `lowerBound`, as in a Kaplan-Meier
 * estimate.
 */
function sampleRuntime(
  features: JobFeatures,
  distributions: readonly RuntimeDistribution[],
  random: RandomStream,
  elapsedSec: number,
): number {
  const scale = getRuntimeScale(features);
  let lowerBound = elapsedSec / scale;
  for (const { scaledRuntimes, hasEnded, suffixWeights } of distributions) {
    for (;;) {
      const firstIndex = findPartitionPoint(scaledRuntimes.length, (index) => scaledRuntimes[index] > lowerBound);
      const sampledWeight = random() * (suffixWeights[firstIndex] + PRIOR_WEIGHT);
      if (sampledWeight >= suffixWeights[firstIndex]) break;
      const sampledIndex = findPartitionPoint(
        scaledRuntimes.length,
        (index) => suffixWeights[index + 1] <= sampledWeight,
      );
      if (hasEnded[sampledIndex]) return scaledRuntimes[sampledIndex] * scale;
      lowerBound = scaledRuntimes[sampledIndex];
    }
  }
  const { limitSec } = features;
  if (limitSec === UNLIMITED || random() < FULL_LIMIT_PROBABILITY) return limitSec;
  const minSec = Math.max(lowerBound * scale, MIN_LIMIT_FRACTION * limitSec);
  return minSec * (limitSec / minSec) ** random();
}

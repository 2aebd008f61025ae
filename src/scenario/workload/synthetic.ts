// Generates the jobs of a group that is defined by distributions.

import { sum, weightedMean } from 'simple-statistics';
import { type Capacity, computeMinCpuCount, computeMinGpuCount } from '../../model/quantities.ts';
import type { Dependency, Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { DAY, MINUTE } from '../../model/units.ts';
import type { BatchDistribution, SyntheticGroup } from '../../model/workload.ts';
import { copyWith } from '../../util/copy-with.ts';
import { memoize } from '../../util/memoize.ts';
import { createRandomStream, type RandomStream } from '../../util/random.ts';
import { type ArrivalPeriod, generateArrivalTimes } from './arrivals.ts';
import { computeExpectation, computeQuantile, createWeightedSampler } from './sampling.ts';

export type GeneratedJob = Omit<JobSpec, 'id'>;

/** The width of the quantile range of a batch's run times. They are similar, because a batch runs one script. */
const BATCH_SPREAD = 0.1;

const SINGLETON: Dependency = { needs: 'all', terms: [{ kind: 'singleton' }] };

function sampleRuntimeSec(group: SyntheticGroup, probability: number): number {
  return Math.max(1, Math.round(Math.min(group.maxTimeMin * MINUTE, computeQuantile(group.runtimeSec, probability))));
}

function sampleBatchSize(batches: BatchDistribution, probability: number): number {
  return Math.max(1, Math.round(computeQuantile(batches.size, probability)));
}

/** The weighted mean of `getAmount` over the group's `requests`, summed over array tasks. */
function computeMeanPerRequest({ requests }: SyntheticGroup, getAmount: (request: Request) => number): number {
  return weightedMean(
    requests.map(({ value }) => getAmount(value) * (value.array?.tasks.length ?? 1)),
    requests.map(({ weight }) => weight),
  );
}

export function computeJobsPerDay(group: SyntheticGroup, capacity: Capacity): number {
  if ('jobsPerDay' in group.rate) return group.rate.jobsPerDay * group.scale;
  const meanGpuCount = computeMeanPerRequest(group, ({ resources }) => computeMinGpuCount(resources));
  const concurrentJobCount =
    meanGpuCount > 0
      ? capacity.gpus / meanGpuCount
      : capacity.cpus / computeMeanPerRequest(group, (request) => computeMinCpuCount(request.resources));
  return (
    (group.scale * group.rate.load * concurrentJobCount * DAY) /
    computeExpectation((probability) => sampleRuntimeSec(group, probability))
  );
}

function computeJobsPerSubmission({ bursts, chains }: SyntheticGroup): number {
  const batches = [bursts, chains].filter(({ share }) => share > 0);
  return (
    1 +
    sum(
      batches.map(
        (batch) => batch.share * (computeExpectation((probability) => sampleBatchSize(batch, probability)) - 1),
      ),
    )
  );
}

/** Reflection at 0 and 1 keeps `probability` uniform, so batches do not change the run time distribution. */
function perturbProbability(probability: number, random: RandomStream): number {
  return 1 - Math.abs(1 - Math.abs(probability + BATCH_SPREAD * (random() - 0.5)));
}

/** Memoized, because jobs with identical options must share one request. */
function createTimeLimitSetter(group: SyntheticGroup): (request: Request, seconds: number) => Request {
  const getRequestFactory = memoize((request: Request) =>
    memoize((timeLimitMin: number) => copyWith(request, { timeLimitMin })),
  );
  return (request, seconds) => {
    const stepCount = Math.max(1, Math.ceil(seconds / (group.timeStepMin * MINUTE)));
    return getRequestFactory(request)(Math.min(group.maxTimeMin, stepCount * group.timeStepMin));
  };
}

function createChainRequest(request: Request, name: string): Request {
  return copyWith(request, { name, dependency: SINGLETON });
}

/** Precomputes the values that do not depend on the seed, and returns the generator. */
export function createSyntheticGenerator(
  group: SyntheticGroup,
  capacity: Capacity,
): (seed: number, period: ArrivalPeriod) => GeneratedJob[] {
  const submissionsPerDay = computeJobsPerDay(group, capacity) / computeJobsPerSubmission(group);
  const [sampleUser, sampleRequest, setTimeLimit] = [
    createWeightedSampler(group.users),
    createWeightedSampler(group.requests),
    createTimeLimitSetter(group),
  ];
  const { bursts, chains, name } = group;
  return (seed, period) => {
    const [random, batchRandom] = [
      createRandomStream(seed, name, 'submissions'),
      createRandomStream(seed, name, 'batches'),
    ];
    const jobs: GeneratedJob[] = [];
    generateArrivalTimes(group, submissionsPerDay, period, createRandomStream(seed, name, 'arrivals')).forEach(
      (at, index) => {
        // Every submission consumes all seven random numbers, even if it does not use them.
        const [user, baseRequest, runtimeProbability] = [sampleUser(random()), sampleRequest(random()), random()];
        const [overstate, omitsTime] = [computeQuantile(group.overstate, random()), random() < group.noTimeShare];
        const [kindProbability, sizeProbability] = [random(), random()];
        const isChain = kindProbability >= 1 - chains.share;
        const batchSize = isChain
          ? sampleBatchSize(chains, sizeProbability)
          : kindProbability < bursts.share
            ? sampleBatchSize(bursts, sizeProbability)
            : 1;
        for (let memberIndex = 0; memberIndex < batchSize; memberIndex++) {
          const runtimeSec = sampleRuntimeSec(
            group,
            memberIndex === 0 ? runtimeProbability : perturbProbability(runtimeProbability, batchRandom),
          );
          const timedRequest =
            omitsTime || baseRequest.timeLimitMin !== undefined
              ? baseRequest
              : setTimeLimit(baseRequest, runtimeSec * overstate);
          const request = isChain ? createChainRequest(timedRequest, `${name}-${index + 1}`) : timedRequest;
          jobs.push({ at, user, runtimeSec, exitCode: 0, request, group: name });
        }
      },
    );
    return jobs;
  };
}

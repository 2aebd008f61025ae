import { factorial, probit, sum } from 'simple-statistics';
import { expect, test } from 'vitest';
import { compare } from '../../src/api/compare.ts';
import { computeCriticalT, estimateMean } from '../../src/study/statistics.ts';
import { createRandomStream } from '../../src/util/random.ts';
import { loadText } from '../support/load.ts';

const containsValue = ({ low, high }, value) => low <= value && value <= high;
const computeSuccessRate = (trialCount, runTrial) =>
  Array.from({ length: trialCount }, (_, trial) => runTrial(trial)).filter(Boolean).length / trialCount;

test.for([
  { confidence: 0.95, degreesOfFreedom: 1, expected: 12.706 },
  { confidence: 0.95, degreesOfFreedom: 2, expected: 4.303 },
  { confidence: 0.95, degreesOfFreedom: 9, expected: 2.262 },
  { confidence: 0.95, degreesOfFreedom: 30, expected: 2.042 },
  { confidence: 0.99, degreesOfFreedom: 5, expected: 4.032 },
  { confidence: 0.999, degreesOfFreedom: 120, expected: 3.373 },
])(
  'the critical t is $expected for confidence $confidence and $degreesOfFreedom degrees of freedom',
  ({ confidence, degreesOfFreedom, expected }) => {
    expect(computeCriticalT(confidence, degreesOfFreedom)).toBeCloseTo(expected, 3);
  },
);

test.for([
  { sampleCount: 3, comparisonCount: 1 },
  { sampleCount: 30, comparisonCount: 1 },
  { sampleCount: 10, comparisonCount: 12 },
])(
  '$comparisonCount intervals of $sampleCount samples each have 95% joint coverage',
  ({ sampleCount, comparisonCount }) => {
    const random = createRandomStream(sampleCount);
    const isCovered = () =>
      containsValue(
        estimateMean(
          Array.from({ length: sampleCount }, () => probit(random())),
          comparisonCount,
        ),
        0,
      );
    expect(
      Math.abs(
        computeSuccessRate(5000, () => Array.from({ length: comparisonCount }, isCovered).every(Boolean)) - 0.95,
      ),
    ).toBeLessThan(0.01);
  },
);

/** An M/M/c FIFO queue: 2 jobs per hour with a mean run time of 1 hour, on `gpuCount` GPUs. */
const createQueuePolicy = (gpuCount, span) => ({
  name: `${gpuCount} GPUs`,
  scenario: loadText(`
config: {PriorityType: priority/basic, SchedulerType: sched/builtin, SelectTypeParameters: CR_CPU}
nodes: {n1: {CPUs: 8, Gres: "gpu:${gpuCount}"}}
partitions: {p: {Nodes: n1, Default: YES}}
workload: {span: ${span}, warm_up: 1d, groups: {g: {jobs_per_day: 48, gpus: 1, runtime: {mean: 1h}, no_time: 100%}}}`),
});

/** The Erlang C formula for `serverCount` and the offered `load`. */
function computeErlangC(serverCount, load = 2) {
  const allBusyTerm = load ** serverCount / factorial(serverCount) / (1 - load / serverCount);
  const waitProbability =
    allBusyTerm / (allBusyTerm + sum(Array.from({ length: serverCount }, (_, k) => load ** k / factorial(k))));
  return { waitProbability, meanWaitSec: (3600 * waitProbability) / (serverCount - load) };
}

test('the waits of an M/M/c queue match the Erlang C formula', () => {
  const { policies } = compare([createQueuePolicy(3, '100d'), createQueuePolicy(4, '100d')], { seeds: 20 });
  [3, 4].forEach((serverCount, index) => {
    const { figures, waitedLonger } = policies[index];
    const { waitProbability, meanWaitSec } = computeErlangC(serverCount);
    const standardError = (figures.meanWaitSec.high - figures.meanWaitSec.mean) / computeCriticalT(0.95, 19);
    expect(Math.abs(figures.meanWaitSec.mean - meanWaitSec)).toBeLessThan(3 * standardError);
    expect(standardError).toBeLessThan(0.05 * meanWaitSec);
    expect(figures.utilisation.mean).toBeCloseTo(2 / serverCount, 2);
    for (const { thanSec, share } of waitedLonger) {
      expect(Math.abs(share - waitProbability * Math.exp(((2 - serverCount) * thanSec) / 3600))).toBeLessThan(0.012);
    }
  });
});

test("compare's intervals cover the true effect of an additional GPU at about their 95% confidence level", () => {
  const policies = [createQueuePolicy(4, '8d'), createQueuePolicy(5, '8d')];
  const expectedDifferenceSec = computeErlangC(5).meanWaitSec - computeErlangC(4).meanWaitSec;
  const isCovered = (studyIndex) => {
    const reseeded = policies.map(({ name, scenario }) => ({ name, scenario: { ...scenario, seed: studyIndex * 10 } }));
    return containsValue(
      compare(reseeded, { seeds: 10 }).contrasts[0].overall.meanWaitSec.difference,
      expectedDifferenceSec,
    );
  };
  // 0.885 is 3 standard errors below 95% for 100 studies. A coverage of 1 would mean that the intervals are too wide.
  expect(computeSuccessRate(100, isCovered)).toSatisfy((share) => share >= 0.885 && share < 1);
});

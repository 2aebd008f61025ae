import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { forecastStarts } from '../../src/explain/forecast/forecast.ts';
import { FutureSampler } from '../../src/explain/forecast/future-sampler.ts';
import { why } from '../../src/index.ts';
import { DAY, HOUR, MINUTE } from '../../src/model/units.ts';
import { createTestWorkspace, ROOT } from '../support/command.ts';
import { loadText } from '../support/load.ts';

/** One node, which alice holds for up to 10 hours. bob waits for it. */
function createScenario({ runtime = 'unknown', options = '' } = {}) {
  return loadText(`
nodes: {n1: {CPUs: 1}}
partitions: {p: {Nodes: n1, Default: YES}, first: {Nodes: n1, PriorityTier: 2}}
jobs:
  - {at: 0, user: alice, runtime: ${runtime}, sbatch: "-t 600"}
  - {at: 0, user: bob, runtime: unknown, sbatch: "-t 600 ${options}"}`);
}

/** Copies of alice's job with the given run times, submitted yesterday just before this time of day. */
function createHistory(scenario, runtimesMin) {
  return runtimesMin.map((runtimeMin, index) => ({
    ...scenario.jobs[0],
    id: 100 + index,
    at: -DAY - 60,
    runtimeSec: runtimeMin * MINUTE,
  }));
}

const repeatValues = (values, repeatCount) => Array.from({ length: repeatCount }, () => values).flat();

function computeForecast(time, scenario, history) {
  return forecastStarts(new Simulation(scenario).runUntil(time), [{ id: 2 }], history)[0];
}

test('the median wait is two hours if equivalent jobs have always run for two hours', () => {
  const scenario = createScenario();
  expect(computeForecast(0, scenario, createHistory(scenario, repeatValues([120], 400))).p50).toBeCloseTo(2 * HOUR, -1);
});

test('a job that has run longer than the short observations is assumed to be a long one', () => {
  const scenario = createScenario();
  const history = createHistory(scenario, repeatValues([5, 5, 5, 240], 200));
  expect(computeForecast(0, scenario, history).p50).toBeCloseTo(5 * MINUTE, -1);
  expect(computeForecast(10 * MINUTE, scenario, history).p50).toBeCloseTo(4 * HOUR, -1);
});

test('the range from p10 to p90 covers the variation of the run times', () => {
  const scenario = createScenario();
  const { p10, p50, p90 } = computeForecast(
    0,
    scenario,
    createHistory(scenario, repeatValues([60, 120, 180, 240, 300], 80)),
  );
  expect(p10).toBeLessThanOrEqual(2 * HOUR);
  expect(p10).toBeLessThan(p50);
  expect(p50).toBeLessThan(p90);
  expect(p90).toBeGreaterThanOrEqual(4 * HOUR);
});

test('a higher-tier job that was submitted daily at the same time is forecast to arrive again', () => {
  const scenario = createScenario({ runtime: '2h' });
  const [{ request }] = scenario.jobs;
  const dailyJobs = [1, 2, 3].map((days) => ({
    ...scenario.jobs[0],
    id: 100 + days,
    at: HOUR - days * DAY,
    runtimeSec: 3 * HOUR,
    request: { ...request, partitions: ['first'] },
  }));
  expect(computeForecast(0, scenario, dailyJobs)).toEqual({ p10: 5 * HOUR, p50: 5 * HOUR, p90: 5 * HOUR });
});

test('p10 is not earlier than the begin time', () => {
  expect(computeForecast(0, createScenario({ options: '--begin=now+3hours' }), []).p10).toBeGreaterThanOrEqual(
    3 * HOUR,
  );
});

test('a future that is simulated in leaps approximates the exact start in few steps', () => {
  const sampler = new FutureSampler(new Simulation(createScenario({ runtime: '7h' })).runUntil(0), []);
  const { simulation, step } = sampler.sampleFuture(0, { exactStepCount: 0, leapFraction: 0.2 });
  let stepCount = 0;
  for (; simulation.state.submissions.get(2).pendingCount > 0; stepCount++) step();
  expect(stepCount).toBeLessThan(32);
  expect(Math.abs(simulation.now / (7 * HOUR) - 1)).toBeLessThan(0.11);
});

test('why forecasts only if run times are unknown, and deterministically', () => {
  const explainWaitingJob = (scenario) => why(scenario, { jobs: [2], at: 0 })[0];
  expect(explainWaitingJob(createScenario({ runtime: '2h' }))).toMatchObject({ start: 2 * HOUR, forecast: undefined });
  const { start, forecast, summary } = explainWaitingJob(createScenario());
  expect(forecast).toMatchObject({ p50: start, byLimits: 10 * HOUR, pastJobs: 0 });
  expect(summary).toContain('rough guess');
  expect(explainWaitingJob(createScenario()).forecast).toEqual(forecast);
});

test("on a live cluster, why runs sacct once, for the job's partition", () => {
  const { sh, read } = createTestWorkspace();
  const env = `RECORDING=${join(ROOT, 'test/live/24.11')} CALLS=calls PATH=${join(ROOT, 'test/live/clients')}:$PATH`;
  const [{ start, forecast }] = JSON.parse(sh(`${env} slurmsim why 4 --format json`).stdout).jobs;
  expect(forecast.pastJobs).toBeGreaterThan(0);
  expect(forecast.p10).toBeLessThanOrEqual(start);
  expect(start).toBeLessThanOrEqual(forecast.p90);
  expect(start).toBeLessThan(forecast.byLimits);
  expect(read('calls').match(/^sacct .*/gm)).toEqual([expect.stringContaining('--partition=gpu ')]);
});

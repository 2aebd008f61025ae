import { mean, quantile, sum, variance } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { computeMinGpuCount } from '../../src/model/quantities.ts';
import { DAY, HOUR } from '../../src/model/units.ts';
import { BUNDLED_SCENARIOS } from '../../src/scenario/bundled.ts';
import { loadScenario } from '../../src/scenario/load.ts';
import { load, loadText } from '../support/load.ts';

/** CfCA starts on a Monday, at midnight UTC. */
const generateJobs = (groups, span = '100d', extraYaml = '') =>
  loadText(`extends: cfca\n${extraYaml}\nworkload: {span: ${span}, groups: {${groups}}}`).jobs;
const generateGroupJobs = (fields) => generateJobs(`g: {jobs_per_day: 200, ${fields}}`);
const computeFraction = (items, predicate) => items.filter(predicate).length / items.length;
const expectNear = (actual, expected, relativeTolerance) =>
  expect(Math.abs(actual / expected - 1)).toBeLessThan(relativeTolerance);
const listRuntimes = (jobs) => jobs.map(({ runtimeSec }) => runtimeSec);
const omitIdsAndGroups = (jobs) => jobs.map(({ at, user, runtimeSec, request }) => ({ at, user, runtimeSec, request }));

describe('arrivals', () => {
  test('are a Poisson process at the rate `jobs_per_day`', () => {
    const hourlyCounts = new Array(2400).fill(0);
    for (const { at } of generateGroupJobs('runtime: 1h')) hourlyCounts[Math.floor(at / HOUR)]++;
    expectNear(mean(hourlyCounts), 200 / 24, 0.02);
    expectNear(variance(hourlyCounts), 200 / 24, 0.09);
  });

  test('follow the `daily` and `weekly` weights, and keep their mean rate', () => {
    const jobs = generateJobs(
      'g: {jobs_per_day: 200, runtime: 1h, daily: [0, 1, 3], weekly: [2, 2, 2, 2, 1, 1, 0]}',
      '98d',
    );
    expectNear(jobs.length, 200 * 98, 0.02);
    expect(computeFraction(jobs, ({ at }) => at % DAY < 8 * HOUR || Math.floor(at / DAY) % 7 === 6)).toBe(0);
    expectNear(
      computeFraction(jobs, ({ at }) => at % DAY >= 16 * HOUR),
      0.75,
      0.02,
    );
    expectNear(
      computeFraction(jobs, ({ at }) => Math.floor(at / DAY) % 7 === 0),
      0.2,
      0.05,
    );
  });

  test("apply the weights in the scenario's time zone", () => {
    const extraYaml = 'start: 2024-04-06T18:30\ntimezone: Asia/Tokyo';
    const jobs = generateJobs(
      'g: {jobs_per_day: 500, runtime: 1h, daily: [1, 0], weekly: [1, 0, 0, 0, 0, 0, 0]}',
      '7d',
      extraYaml,
    );
    expectNear(jobs[0].at, 29.5 * HOUR, 0.005);
    expectNear(jobs.at(-1).at, 41.5 * HOUR, 0.005);
  });

  test.for([
    {
      name: 'GPUs',
      options: 'gpus: {1: 3, 4: 1}',
      capacity: 32,
      getJobSize: (job) => computeMinGpuCount(job.request.resources),
    },
    { name: 'CPUs, for jobs without a GPU', options: 'sbatch: -n 24', capacity: 360, getJobSize: () => 24 },
  ])('reach the configured load of $name, with bursts and truncated run times', ({ options, capacity, getJobSize }) => {
    const distributions = 'runtime: {median: 20m, p95: 4h}, max_time: 3h, bursts: {share: 20%, size: {min: 2, max: 4}}';
    const jobs = generateJobs(`g: {load: 70%, ${options}, ${distributions}}`);
    expectNear(sum(jobs.map((job) => job.runtimeSec * getJobSize(job))) / (capacity * 100 * DAY), 0.7, 0.05);
  });
});

describe('jobs', () => {
  test('have log-normal run times given `median` and `p95`, including in bursts', () => {
    const runtimes = listRuntimes(generateGroupJobs('runtime: {median: 1h, p95: 1d}, bursts: {share: 30%, size: 3}'));
    expectNear(quantile(runtimes, 0.5), HOUR, 0.07);
    expectNear(quantile(runtimes, 0.95), DAY, 0.12);
    expectNear(quantile(runtimes, 0.05), HOUR / 24, 0.12);
  });

  test('have exponential, uniform or clamped run times given `mean`, `min` and `max`', () => {
    const exponential = listRuntimes(generateGroupJobs('runtime: {mean: 1h}'));
    expectNear(mean(exponential), HOUR, 0.03);
    expectNear(quantile(exponential, 0.5), HOUR * Math.LN2, 0.03);
    expectNear(quantile(listRuntimes(generateGroupJobs('runtime: {min: 1h, max: 5h}')), 0.25), 2 * HOUR, 0.03);
    const bounded = listRuntimes(generateGroupJobs('runtime: {mean: 1h, min: 10m, max: 2h}'));
    expect(quantile(bounded, [0, 1])).toEqual([600, 7200]);
  });

  test('request GPUs and partitions by weight, and are assigned to users by `skew`', () => {
    const jobs = generateGroupJobs(
      'runtime: 1h, users: 3, skew: 1, gpus: {1: 6, 2: 3, 8: 1}, sbatch: [-p dgx-full, -p ga80-4gpu]',
    );
    expectNear(
      computeFraction(jobs, ({ request }) => computeMinGpuCount(request.resources) === 2),
      0.3,
      0.04,
    );
    expectNear(
      computeFraction(jobs, ({ request }) => computeMinGpuCount(request.resources) === 8),
      0.1,
      0.07,
    );
    expectNear(
      computeFraction(jobs, ({ request }) => request.partitions[0] === 'dgx-full'),
      0.5,
      0.03,
    );
    expectNear(
      computeFraction(jobs, ({ user }) => user === 'g1'),
      6 / 11,
      0.03,
    );
  });

  test('have time limits that follow `overstate`, or none with the probability `no_time`', () => {
    const jobs = generateGroupJobs('runtime: 10h, overstate: {median: 3, p95: 12}, no_time: 25%');
    expectNear(
      computeFraction(jobs, ({ request }) => request.timeLimitMin === undefined),
      0.25,
      0.04,
    );
    const ratios = jobs.flatMap(({ request }) => (request.timeLimitMin ? request.timeLimitMin / 600 : []));
    expectNear(quantile(ratios, 0.5), 3, 0.03);
    expectNear(quantile(ratios, 0.95), 12, 0.05);
  });

  test('have time limits rounded up to `time_step` and at most `max_time`, and share requests', () => {
    const jobs = generateGroupJobs('runtime: {mean: 1h}, time_step: 2h, max_time: 5h');
    expect(new Set(jobs.map(({ request }) => request.timeLimitMin))).toEqual(new Set([120, 240, 300]));
    expect(new Set(jobs.map(({ request }) => request)).size).toBe(3);
    expect(jobs.every(({ runtimeSec, request }) => runtimeSec <= request.timeLimitMin * 60)).toBe(true);
  });

  test('form uniquely named singleton chains given `chains`, at an unchanged job rate', () => {
    const jobs = generateGroupJobs('runtime: 1h, chains: {share: 10%, size: 4}');
    const chainedJobs = jobs.filter(({ request }) => request.dependency?.terms[0].kind === 'singleton');
    expectNear(jobs.length, 20_000, 0.03);
    expectNear(chainedJobs.length / jobs.length, 0.4 / 1.3, 0.06);
    expect(new Set(chainedJobs.map(({ request }) => request.name)).size).toBe(chainedJobs.length / 4);
  });

  test('get IDs that follow those in `jobs`', () => {
    const jobs = generateJobs(
      'g: {jobs_per_day: 9, runtime: 1h}',
      '2d',
      'jobs: [{id: 7, at: 3d, user: ann, runtime: 1h}]',
    );
    expect(jobs[0].id).toBe(8);
    expect(jobs[1].id).toBe(9);
    expect(jobs.at(-1).id).toBe(7);
  });
});

describe('random samples', () => {
  const baselineJobs = load('cfca/month').jobs;

  test('are equal for the same seed, and differ for another', () => {
    expect(omitIdsAndGroups(load('cfca/month', 'seed=1').jobs)).toEqual(omitIdsAndGroups(baselineJobs));
    expect(load('cfca/month', 'seed=11').jobs[0].at).not.toBe(baselineJobs[0].at);
  });

  test('are the same under another policy', () => {
    expect(load('cfca/month', 'partitions.dgx-full.MaxTime=60', 'config.PriorityWeightFairshare=0').jobs).toEqual(
      baselineJobs,
    );
  });

  test.for([{ override: 'workload.groups.dgx.load=10%' }, { override: 'workload.groups.dgx=null' }])(
    'of other groups are unchanged by $override',
    ({ override }) => {
      const selectOtherGroups = (jobs) => omitIdsAndGroups(jobs.filter((job) => job.group !== 'dgx'));
      const changedJobs = load('cfca/month', override).jobs;
      expect(changedJobs.length).toBeLessThan(baselineJobs.length);
      expect(selectOtherGroups(changedJobs)).toEqual(selectOtherGroups(baselineJobs));
    },
  );

  test('are unchanged by `no_time`, except for the time limits', () => {
    const clearTimeLimits = (jobs) => jobs.map(({ request, ...job }) => ({ ...job, ...request, timeLimitMin: 0 }));
    const changedJobs = load('cfca/month', 'workload.groups.DEFAULT.no_time=0').jobs;
    expect(changedJobs.every(({ request }) => request.timeLimitMin > 0)).toBe(true);
    expect(clearTimeLimits(changedJobs)).toEqual(clearTimeLimits(baselineJobs));
  });
});

describe('resampling', () => {
  // Six weeks in which each of 40 users submits two jobs on Tuesday mornings, longer ones each week.
  const rows = Array.from({ length: 480 }, (_, rowIndex) => {
    const week = Math.floor(rowIndex / 80);
    return `${week * 7 + 1}d9h${rowIndex % 2}m,u${Math.floor(rowIndex / 2) % 40},${week + 1}h,-d afterok:1`;
  });
  const resampleJobs = (scale) => {
    const yaml = `extends: base\nworkload: {span: 70d, groups: {past: {resample: log.csv, scale: ${scale}}}}`;
    const base = 'nodes: {n1: {CPUs: 1}}\npartitions: {p: {Nodes: n1, Default: YES}}';
    const files = { 'a.yaml': yaml, base, 'log.csv': ['at,user,runtime,sbatch', ...rows].join('\n') };
    return loadScenario('a.yaml', { read: (path) => files[path] }).scenario.jobs;
  };

  test("samples a user's week as one block, keeps its time of the week, and drops job dependencies", () => {
    const jobs = resampleJobs(1);
    expect(new Set(jobs.map(({ at }) => at % (7 * DAY)))).toEqual(new Set([33 * HOUR, 33 * HOUR + 60]));
    const listJobsAtMinute = (minute) =>
      jobs.filter(({ at }) => at % HOUR === minute * 60).map((job) => [job.user, job.runtimeSec]);
    expect(listJobsAtMinute(1)).toEqual(listJobsAtMinute(0));
    expect(new Set(listRuntimes(jobs)).size).toBe(6);
    expect(jobs.some(({ request }) => request.dependency)).toBe(false);
  });

  test.for([{ scale: 0.5 }, { scale: 1 }, { scale: 2.5 }])(
    "generates $scale times the trace's job rate",
    ({ scale }) => {
      expectNear(resampleJobs(scale).length, (scale * 480 * 70) / 35, 0.1);
    },
  );
});

test.for([
  { groups: 'g: {runtime: 1h}', expectedMessage: 'expected exactly one of load and jobs_per_day, got neither' },
  { groups: 'g: {load: 1}', expectedMessage: "missing required key 'runtime'" },
  { groups: 'g: {load: 80, runtime: 1h}', expectedMessage: "80 times the cluster's capacity" },
  { groups: 'g: {load: 1, runtme: 1h}', expectedMessage: "unknown key 'runtme'" },
  { groups: 'g: {load: 1, runtime: 3600}', expectedMessage: 'seconds or, as in Slurm, minutes' },
  { groups: 'g: {load: 1, runtime: {median: 2h, p95: 1h}}', expectedMessage: 'expected 0 < median <= p95' },
  {
    groups: 'g: {load: 1, runtime: {median: 2h}}',
    expectedMessage: 'expected the keys of a distribution, got {median}',
  },
  { groups: 'g: {load: 1, runtime: 1h, no_time: 25}', expectedMessage: 'no_time: expected a share of at most 100%' },
  { groups: 'g: {load: 1, runtime: 1h, weekly: [1, 1]}', expectedMessage: 'weekly: expected 7 weights, got 2' },
  { groups: 'g: {load: 1, runtime: 1h, gpus: {1: 0}}', expectedMessage: 'at least one weight' },
  { groups: 'g: {load: 1, runtime: 1h, users: 999999999}', expectedMessage: 'limit of 100000 users' },
  { groups: 'g: {jobs_per_day: 999999999, runtime: 1h}', expectedMessage: 'limit of 5000000 jobs' },
  { groups: '', expectedMessage: 'expected at least one group' },
])('rejects the workload groups $groups', ({ groups, expectedMessage }) => {
  expect(() => generateJobs(groups)).toThrow(expectedMessage);
});

test('every bundled site has a `month` scenario with over 1000 jobs', () => {
  const sites = BUNDLED_SCENARIOS.map(({ name }) => name).filter((name) => !name.includes('/'));
  for (const site of sites) expect(load(`${site}/month`).jobs.length).toBeGreaterThan(1000);
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { OPTIMIZATIONS } from '../../src/engine/fast-path/optimizations.ts';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { createJobRow } from '../../src/report/job-rows.ts';
import { generateSmall } from '../real-slurm/generator/generate.ts';
import { generateProduction } from '../real-slurm/generator/production/generate.ts';
import { loadText } from '../support/load.ts';
import { secondsUpTo } from './arbitraries.ts';
import { findLimitViolations } from './check-limits.ts';
import { findEarlyStarts, findOverallocations, findPlacementViolations, findRuntimeViolations } from './check-runs.ts';
import { deepQueue, FIXED_SEED, forAll, forAllScenarios, randomScenario } from './random-scenario.ts';

/** Long enough for nearly every random scenario to finish, and short enough to run without skipping. */
const HORIZON_SEC = 8 * 3600;

function getResult(scenario, simulation) {
  const outcome = simulation.outcome();
  return {
    jobs: outcome.jobs.map((job) => ({
      ...createJobRow(job, scenario, outcome),
      requeuedRuns: job.requeuedRuns,
      eligible: job.eligible,
    })),
    rejectedEvents: outcome.refusedEvents.map(({ at, event }) => [at, event.text]),
  };
}

const simulate = (scenario, options) => getResult(scenario, new Simulation(scenario, options).runUntil(HORIZON_SEC));
const omitReasons = ({ jobs, rejectedEvents }) => ({
  rejectedEvents,
  jobs: jobs.map(({ reason, reasons, ...rest }) => rest),
});

test('no run violates a node capacity, limit, dependency, time limit or placement constraint', async () => {
  await forAllScenarios(300, (scenario) => {
    const outcome = new Simulation(scenario).runUntil(HORIZON_SEC).outcome();
    const checks = [
      findOverallocations,
      findLimitViolations,
      findEarlyStarts,
      findRuntimeViolations,
      findPlacementViolations,
    ];
    expect(checks.flatMap((check) => [...check(scenario, outcome)])).toEqual([]);
  });
});

/** The shadow mode compares every pass. This also compares the final results, with and without Reasons. */
function expectSameResultWithoutSkipping(scenario) {
  const simulateWithShadow = (options) =>
    getResult(scenario, runWithShadow(new Simulation(scenario, options), HORIZON_SEC));
  const expected = simulate(scenario, { reasons: true, skipping: false });
  expect(simulateWithShadow({ reasons: true })).toEqual(expected);
  expect(omitReasons(simulateWithShadow({}))).toEqual(omitReasons(expected));
}

test('the fast path agrees with the reference after every pass, and recording Reasons changes no decision', async () => {
  await forAllScenarios(60, expectSameResultWithoutSkipping);
});

test.for(['shards', 'oversubscribe'])('the fast path agrees with the reference with the extension %s', (extension) => {
  for (let seed = FIXED_SEED; seed < FIXED_SEED + Number(process.env.PROPERTY_RUNS ?? 6); seed++)
    expectSameResultWithoutSkipping(loadText(generateSmall(seed, seed % 2 ? '24.11' : '26.05', [extension]).text));
});

test('the fast path agrees with the reference in a queue deeper than bf_max_job_test', async () => {
  await forAll(deepQueue, 20, expectSameResultWithoutSkipping);
});

test('the fast path agrees with the reference when any optimizations are disabled', async () => {
  const check = (scenario, disabledOptimizations, estimates) =>
    runWithShadow(new Simulation(scenario, { disabledOptimizations, estimates }), HORIZON_SEC);
  await forAllScenarios(30, check, fc.subarray([...OPTIMIZATIONS]), fc.boolean());
});

test.for([
  { name: 'a failed --time-min attempt behind a job that cannot start', seed: 500236, release: '26.05' },
  { name: 'a task whose array reaches its throttle during a cycle', seed: 501499, release: '24.11' },
  { name: 'the BeginTime Reason set at submission', seed: 510028, release: '26.05' },
  { name: 'the Reason of a job attracted early by a MAGNETIC reservation', seed: 530686, release: '24.11' },
])('skipping changes nothing for $name', ({ seed, release }) => {
  expectSameResultWithoutSkipping(loadText(generateSmall(seed, release).text));
});

test('skipping changes nothing for an array queued between two tasks of another array', () => {
  expectSameResultWithoutSkipping(loadText(generateProduction(284, '26.05').text));
});

test('a job that is pending when a run has settled does not start later', async () => {
  await forAllScenarios(30, (scenario) => {
    const settled = new Simulation(scenario);
    // Excludes scenarios that take weeks to settle while usage decays below a limit.
    fc.pre(!settled.advance(2000) && settled.now <= HORIZON_SEC);
    const later = new Simulation(scenario, { skipping: false }).runUntil(settled.now + HORIZON_SEC);
    expect(omitReasons(getResult(scenario, later))).toEqual(omitReasons(getResult(scenario, settled)));
  });
});

test('a fork and its original both give the result of an uninterrupted run', async () => {
  const check = (scenario, at, reasons) => {
    const normalize = reasons ? (result) => result : omitReasons;
    const expected = normalize(simulate(scenario, { reasons }));
    const original = new Simulation(scenario, { reasons }).runUntil(at);
    const fork = original.fork();
    expect(normalize(getResult(scenario, fork.runUntil(HORIZON_SEC)))).toEqual(expected);
    expect(normalize(getResult(scenario, original.runUntil(HORIZON_SEC)))).toEqual(expected);
  };
  await forAllScenarios(60, check, secondsUpTo(6000), fc.boolean());
});

test('jobs and events added to a paused run give the same result as if the scenario contained them', async () => {
  const check = (scenario, at) => {
    const selectInputs = (predicate) => ({
      jobs: scenario.jobs.filter(predicate),
      events: scenario.events.filter(predicate),
    });
    const simulation = new Simulation({ ...scenario, ...selectInputs((item) => item.at <= at) }, { reasons: true });
    simulation.runUntil(at).add(selectInputs((item) => item.at > at));
    expect(getResult(scenario, simulation.runUntil(HORIZON_SEC))).toEqual(simulate(scenario, { reasons: true }));
  };
  await forAllScenarios(40, check, secondsUpTo(4000));
});

const TRES_PATTERN = '(GRES|Cpu|CPU|Mem|Memory|Node|Billing)';
// biome-ignore format: grouped by scope
const QOS_AND_ASSOCIATION_LIMITS = [
  'GrpJobs', 'GrpWall', 'GrpSubmitJobs', 'Grp*', 'Grp*Minutes', 'Grp*RunMinutes',
  'MaxWallDurationPerJob', 'Max*MinutesPerJob', 'Max*PerJob', 'Max*PerNode',
];
/** Reasons and job states, without the suffix `Limit`. `*` matches any TRES. */
// biome-ignore format: grouped by kind
const EXPECTED_CODES = [
  ...QOS_AND_ASSOCIATION_LIMITS.flatMap((limit) => [`QOS${limit}`, `Assoc${limit}`]),
  'AssocMaxJobs', 'AssocMaxSubmitJob', 'QOSMaxJobsPerUser', 'QOSMaxSubmitJobPerUser', 'QOSMax*PerUser', 'QOSMin*',
  'MaxJobsPerAccount', 'MaxSubmitJobsPerAccount', 'Max*PerAccount', 'Max*RunMinsPerAccount', 'Max*RunMinsPerUser',
  'Priority', 'Resources', 'Licenses', 'Dependency', 'DependencyNeverSatisfied', 'JobArrayTask', 'BeginTime',
  'JobHeldUser', 'JobHeldAdmin', 'Reservation', 'ReqNodeNotAvail', 'PartitionDown', 'PartitionTime', 'PartitionNode',
  'COMPLETED', 'FAILED', 'TIMEOUT', 'CANCELLED', 'NODE_FAIL', 'PREEMPTED', 'DEADLINE', 'REJECTED',
];
/** Simulating longer reaches no further code. */
const COVERAGE_HORIZON_SEC = 3600;

/** The job states, rejection details and Reasons that occur in `scenario`. */
function listCodes(scenario) {
  const { jobs } = new Simulation(scenario, { reasons: true }).runUntil(COVERAGE_HORIZON_SEC).outcome();
  return jobs.flatMap(({ state, refusal, reasons }) => [
    state,
    ...(refusal?.details ?? []),
    ...(reasons ?? []).map(({ reason }) => reason.code),
  ]);
}

test('the random scenarios reach every kind of limit, pending Reason and final job state', async () => {
  let missingCodes = EXPECTED_CODES;
  for (const yaml of await fc.sample(fc.noBias(randomScenario), { seed: FIXED_SEED, numRuns: 400 })) {
    const codes = listCodes(loadText(yaml)).join('\n');
    missingCodes = missingCodes.filter(
      (code) => !new RegExp(`^${code.replace('*', TRES_PATTERN)}(Limit)?$`, 'm').test(codes),
    );
    if (missingCodes.length === 0) break;
  }
  expect(missingCodes).toEqual([]);
});

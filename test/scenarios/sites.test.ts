// Each bundled scenario has the outcome that its comment states.
import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { createJobRow } from '../../src/report/job-rows.ts';
import { BUNDLED_SCENARIOS } from '../../src/scenario/bundled.ts';
import { formatScenarioDuration } from '../../src/slurm/scenario-time.ts';
import { load, loadText } from '../support/load.ts';

function simulate(scenario) {
  const outcome = new Simulation(scenario, { reasons: true }).run().outcome();
  expect(outcome.refusedEvents).toEqual([]);
  expect(scenario.caveats).toEqual([]);
  return outcome.jobs.map((job) => createJobRow(job, scenario, outcome));
}

/** Returns, by ID, the wait and first Reason of each job that did not start at its submit time. */
function summarizeWaits(jobs) {
  const delayedJobs = jobs.filter(({ submit, start }) => start !== submit);
  return Object.fromEntries(
    delayedJobs.map(({ id, submit, start, reasons, errors }) => [
      id,
      errors
        ? `rejected: ${errors[0]}`
        : `${start === undefined ? 'never' : formatScenarioDuration(start - submit)} ${reasons[0][1]}`,
    ]),
  );
}

const GPU_QUOTA_WAIT = '1h QOSMaxGRESPerUser';

/** `waits` is the expected result of `summarizeWaits`; `jobFields` has further expected fields, by job ID. */
const EXPECTED_OUTCOMES = [
  { name: 'cfca/example-1', waits: { 3: GPU_QUOTA_WAIT } },
  { name: 'cfca/example-2', waits: { 2: GPU_QUOTA_WAIT, 5: GPU_QUOTA_WAIT, 8: GPU_QUOTA_WAIT, 13: GPU_QUOTA_WAIT } },
  { name: 'cfca/shared-cap', waits: { 2: '1h59m QOSMaxGRESPerUser' } },
  { name: 'cfca/user-cap', waits: { 3: '55m AssocGrpGRES' } },
  {
    name: 'cfca/backfill',
    waits: { 3: '3h59m Resources', 4: '4h50m Priority' },
    jobFields: { 5: { backfilled: true, nodes: 'gxa1' } },
  },
  { name: 'cfca/fair-share', waits: { 4: '3h Resources', 5: '1h Resources', 8: '2h Resources', 9: '2h Priority' } },
  { name: 'cfca/singleton', waits: { 2: '1h Dependency', 3: '2h Dependency' }, jobFields: { 2: { state: 'FAILED' } } },
  {
    name: 'cfca/mpi',
    waits: {},
    jobFields: { 1: { gpus: { gxa1: [0, 1] } }, 2: { gpus: { gxa1: [2, 3], gxa2: [0, 1] } } },
  },
  { name: 'cfca/partition-wide-cap', waits: { 3: '1h QOSGrpGRES' } },
  {
    name: 'cfca/job-limits',
    waits: {
      1: 'never QOSMaxGRESPerJob',
      2: 'never PartitionTimeLimit',
      3: 'rejected: a job in ga40 may have at most 24 CPUs',
    },
  },
  {
    name: 'cfca/gxa1-six-gpus',
    waits: { 4: '1h Resources' },
    jobFields: { 3: { nodes: 'gxa2' }, 4: { nodes: 'gxa2' }, 5: { nodes: 'gxa1' } },
  },
  {
    name: 'cfca/gxa2-out',
    waits: { 2: '3h BeginTime', 3: expect.stringMatching(/^6d20h Nodes required for job are DOWN/) },
    jobFields: { 2: { restarts: 1, nodes: 'gxa1' } },
  },
  {
    name: 'cfca/ga1002-mixed-cards',
    waits: { 3: '2h50m Resources' },
    jobFields: {
      2: { nodes: 'ga1002', tres: expect.stringContaining('gres/gpu:a100_40=3,gres/gpu:a100_80=1') },
      3: { nodes: 'ga1001' },
    },
  },
  {
    name: 'lille/cards',
    waits: { 4: '59m Resources', 5: 'never QOSMinGRES' },
    jobFields: { 1: { gpus: { 'tesla-07-01': [0] } }, 2: { gpus: { 'tesla-07-01': [1, 2] } } },
  },
  {
    name: 'lille/one-hour-rule',
    waits: { 4: '50m Resources', 5: '2h45m Resources' },
    jobFields: { 2: { nodes: 'tesla-07-01' }, 3: { nodes: 'tesla-07-02' } },
  },
  { name: 'austral/weekend', waits: { 3: '2h QOSMaxGRESPerUser', 6: '1h20m QOSMaxGRESPerUser' } },
  { name: 'austral/build', waits: { 5: '1h55m Resources' } },
  {
    name: 'austral/gpu-types',
    waits: { '1_5': '1h Resources' },
    jobFields: { 2: { gpus: { 'austral-c23gpu11': [0] } }, 3: { nodes: 'austral-amd1' } },
  },
  {
    name: 'cc-in2p3/interactive',
    waits: { '4_5': '1h QOSMaxJobsPerUserLimit' },
    jobFields: { 3: { partition: 'gpu_v100' } },
  },
  { name: 'cc-in2p3/group-cap', waits: { 3: '1h50m AssocGrpGRES', 5: 'never QOSMaxWallDurationPerJobLimit' } },
  {
    name: 'cc-in2p3/submit-filter',
    waits: { 1: 'rejected: a job must give its memory with --mem', 2: 'rejected: a job may have 5 CPUs for each V100' },
  },
  {
    name: 'komondor/mpi',
    waits: { 2: '1h50m Resources' },
    jobFields: { 2: { nodes: 'ai[1-4]', tres: expect.stringMatching(/^cpu=32,.*gres\/gpu=4,/) } },
  },
  {
    name: 'komondor/budget',
    waits: { 3: '2h30m AssocGrpGRESMinutes' },
    jobFields: { 2: { state: 'TIMEOUT', end: 3 * 3600 } },
  },
];

test.for(EXPECTED_OUTCOMES)('$name has its documented waits and job fields', ({ name, waits, jobFields = {} }) => {
  const jobs = simulate(load(name));
  expect(summarizeWaits(jobs)).toEqual(waits);
  expect(Object.fromEntries(jobs.map((job) => [job.id, job]))).toMatchObject(jobFields);
});

test('every bundled scenario with a `jobs` section is in EXPECTED_OUTCOMES', () => {
  const namesWithJobs = BUNDLED_SCENARIOS.filter(({ text }) => /^jobs:/m.test(text)).map(({ name }) => name);
  expect(namesWithJobs).toEqual(EXPECTED_OUTCOMES.map(({ name }) => name).sort());
});

test.for(BUNDLED_SCENARIOS.filter(({ name }) => !name.includes('/')))(
  'the cluster $name has no jobs, rejected events or caveats',
  ({ name }) => {
    expect(simulate(load(name))).toEqual([]);
  },
);

test("with AccountingStorageEnforce=safe, Komondor's budget delays a job instead of ending it", () => {
  const jobs = simulate(load('komondor/budget', 'config.AccountingStorageEnforce=safe'));
  expect(summarizeWaits(jobs)).toEqual({ 2: '4h30m AssocGrpGRESMinutes' });
});

test.for([
  { sbatch: '-p ga40-4gpu -N 2 -n 24', expectedState: 'COMPLETED' },
  { sbatch: '-p ga40-4gpu -N 2 -n 25', expectedState: 'REJECTED' },
  { sbatch: '-N 2 --ntasks-per-node=13', expectedState: 'REJECTED' },
  { sbatch: '-p ga80-1gpu -c 28', expectedState: 'COMPLETED' },
])("under CfCA's limit of 24 CPUs in ga40, $sbatch is $expectedState", ({ sbatch, expectedState }) => {
  expect(
    simulate(loadText(`{extends: cfca, jobs: [{at: 0, user: alice, runtime: 1m, sbatch: ${sbatch}}]}`)),
  ).toMatchObject([{ state: expectedState }]);
});

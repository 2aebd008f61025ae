import { expect, test } from 'vitest';
import {
  createHypotheticalJob,
  findLiveJob,
  getPlacementQuery,
  listEligibilityObstacles,
  listLimitViolations,
  listTimeLimitResets,
  peekFairShareFactor,
  QueryContext,
  Simulation,
} from '../../src/engine/query.ts';
import { loadText } from '../support/load.ts';

const simulate = (yaml, until) =>
  new Simulation(
    loadText(`
nodes: {n1: {CPUs: 8, RealMemory: 8000}}
partitions: {main: {Nodes: n1, Default: 'YES', DefMemPerCPU: 100}}
${yaml}`),
    { reasons: true },
  ).runUntil(until);

test('the Reason is that of the first eligibility obstacle, and the query returns all', () => {
  const { state } = simulate(
    `
events: [{at: 0, command: scontrol create reservation ReservationName=later StartTime=now+2hours Duration=60 Nodes=n1 Users=ann}]
jobs: [{user: ann, runtime: 1m, sbatch: -t 5 --begin=now+1hour --reservation=later}]`,
    120,
  );
  const job = findLiveJob(state, { id: 1 });
  const obstacles = listEligibilityObstacles(state, job);
  expect(obstacles.map(({ kind }) => kind)).toEqual(['begin-time', 'reservation-inactive']);
  expect(job.reason).toBe(obstacles[0].reason);
});

const LIMITED_JOBS = `
config: {AccountingStorageEnforce: [limits, qos]}
qos: {normal: {MaxJobsPerUser: 1, MaxTRESPerUser: cpu=3, MaxWall: 60}}
jobs: [{user: ann, runtime: 30m, sbatch: -c 2}, {user: ann, runtime: 30m, sbatch: -c 2}]`;

test('the Reason is that of the first violated limit, and the query returns all', () => {
  const context = new QueryContext(simulate(LIMITED_JOBS, 120));
  const job = findLiveJob(context.state, { id: 2 });
  const [request] = job.partitionRequests;
  const violations = listLimitViolations(getPlacementQuery(context, job, request), job, request);
  expect(violations.map(({ check, used, requested }) => [check.limit.setting, used, requested])).toEqual([
    ['MaxJobsPerUser', 1, 1],
    ['MaxTRESPerUser', 2, 2],
  ]);
  expect(job.reason).toBe(violations[0].check.reason);
});

test('a hypothetical job takes no job id', () => {
  const { state, scenario } = simulate(LIMITED_JOBS, 120);
  expect(createHypotheticalJob(state, { ...scenario.jobs[0], id: 3 }).slurmJobId).toBe(2);
  expect(state.nextJobId).toBe(2);
});

test('a query for the time limits that a command resets leaves them unchanged', () => {
  const { state, scenario } = simulate(
    `${LIMITED_JOBS}\nevents: [{at: 10m, command: sacctmgr -i modify qos normal set MaxWall=40}]`,
    120,
  );
  expect(listTimeLimitResets(state, [scenario.events[0].command], () => 'limit')).toEqual([{ id: 2 }]);
  expect(findLiveJob(state, { id: 2 }).timeLimitMin).toBe(60);
});

test('reading a classic fair-share factor does not fix it until the next tick', () => {
  const { state } = simulate(
    `
config: {PriorityType: priority/multifactor, PriorityFlags: NO_FAIR_TREE, PriorityWeightFairshare: 1000}
jobs: [{user: ann, runtime: 1m, sbatch: -t 5}, {at: 1h, user: bob, runtime: 1m, sbatch: -t 5}]`,
    400,
  );
  const [association] = state.cluster.associations.listForUser('ann');
  expect(peekFairShareFactor(state, association)).toBeLessThan(0.5);
  expect(state.fairShare.factors[association.index]).toBeNaN();
});

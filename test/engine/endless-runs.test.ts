import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

const DAY = 86_400;

const loadWithRecurringCommand = (command, ...jobs) =>
  loadText(`
nodes: {n1: {CPUs: 4}}
partitions: {all: {Nodes: n1, Default: 'YES'}}
jobs: [${jobs.map((job) => `{user: alice, ${job}}`)}]
events: [{cron: "* * * * *", command: "${command}"}]
`);
const simulate = (scenario) => new Simulation(scenario).run().outcome();

test.each([
  { command: 'scontrol requeue 1', job: 'runtime: 30d' },
  { command: 'scontrol update JobId=1 TimeLimit+=1', job: 'runtime: unknown, sbatch: -t 10' },
  { command: 'scontrol update JobId=1 StartTime=now+1hour', job: 'runtime: 1m, sbatch: --begin=now+1hour' },
])('a run stops unsettled if $command recurs every minute', ({ command, job }) => {
  const { settled, until } = simulate(loadWithRecurringCommand(command, job));
  expect(settled).toBe(false);
  expect(until).toBeLessThan(DAY);
});

test('a run continues until a job that the recurring command does not affect has completed', () => {
  const { jobs } = simulate(loadWithRecurringCommand('scontrol requeue 1', 'runtime: 1h', 'runtime: 3d'));
  expect(jobs[1].state).toBe('COMPLETED');
  expect(jobs[1].end - jobs[1].run.start).toBe(3 * DAY);
});

test('a run waits for delayed jobs if the recurring command postpones nothing', () => {
  const delayedJobs = ['runtime: 2d, sbatch: --begin=now+2days', 'runtime: unknown, sbatch: -d after:1+6000 -t 2-0'];
  const { settled, jobs } = simulate(
    loadWithRecurringCommand('sacctmgr modify qos normal set Priority=1', ...delayedJobs),
  );
  expect(settled).toBe(true);
  expect(jobs.map(({ state }) => state)).toEqual(['COMPLETED', 'TIMEOUT']);
});

test('runUntil reaches its end time although a job is requeued every minute', () => {
  expect(new Simulation(loadWithRecurringCommand('scontrol requeue 1', 'runtime: 1h')).runUntil(2 * DAY).now).toBe(
    2 * DAY,
  );
});

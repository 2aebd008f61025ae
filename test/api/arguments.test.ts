// Invalid calls of the library. The valid ones are the examples of docs/library.md.
import { expect, test } from 'vitest';
import * as slurmsim from '../../src/index.ts';

const { BadValue, check, compare, exportScenario, idle, importScenario, lint, load, parse } = slurmsim;
const { resultOf, run, Simulation, show, why } = slurmsim;
const scenario = load('cfca/example-1');

test.for([
  { call: () => why(scenario, '5'), message: 'options must be an object such as {jobs, user, at}' },
  { call: () => why(scenario, { job: 3 }), message: "unknown option 'job'; did you mean 'jobs'?" },
  { call: () => why(scenario, { jobs: 3 }), message: 'jobs must be a list of job ids' },
  { call: () => run('cfca'), message: 'scenario must be a scenario from load or parse' },
  { call: () => lint(), message: 'scenario must be' },
  { call: () => exportScenario({}), message: 'scenario must be' },
  { call: () => new Simulation('cfca'), message: 'scenario must be' },
  { call: () => new Simulation(scenario).runUntil('20m'), message: 'runUntil takes seconds' },
  { call: () => new Simulation(scenario).runUntil(Number.NaN), message: 'runUntil takes seconds' },
  { call: () => new Simulation(scenario).add(scenario.jobs), message: 'add takes {jobs, events}' },
  { call: () => new Simulation(scenario).add(), message: 'add takes {jobs, events}' },
  { call: () => new Simulation(scenario).add({ user: 'ann', runtime: '1h' }), message: "got the unknown key 'user'" },
  { call: () => new Simulation(scenario).add({ jobs: scenario.jobs[0] }), message: 'jobs must be a list' },
  {
    call: () => new Simulation(scenario).add({ jobs: [{ id: 9, at: 5, user: 'ann', sbatch: '-t 5' }] }),
    message: 'jobs[0] must be',
  },
  {
    call: () => new Simulation(scenario).add({ jobs: [{ ...scenario.jobs[0], id: 9, at: '5m' }] }),
    message: 'jobs[0] must be',
  },
  {
    call: () => new Simulation(scenario).add({ events: [{ at: 5, command: 'scancel 1' }] }),
    message: 'events[0] must be',
  },
  { call: () => new Simulation(scenario).submit({ user: 'ann' }), message: 'runtime must be' },
  { call: () => new Simulation(scenario).submit({ runtime: 60 }), message: 'user must be a string' },
  { call: () => new Simulation(scenario).submit({ user: 'ann', at: 5 }), message: "unknown option 'at'" },
  { call: () => new Simulation(scenario).getJob(), message: 'id must be a job id' },
  { call: () => new Simulation(scenario).onJobEnd(), message: 'listener must be a function' },
  { call: () => resultOf(run(scenario)), message: 'simulation must be a Simulation' },
  { call: () => run(scenario, { until: 1.5 }), message: 'until must be whole seconds' },
  { call: () => idle(scenario), message: 'a time must be whole seconds' },
  { call: () => check(scenario, { sbatch: '-t 5' }), message: 'user must be a string' },
  { call: () => show(scenario, 0, 'squeue'), message: 'words must be a list of strings' },
  { call: () => compare([scenario, scenario]), message: "a policy's name must be a string" },
  { call: () => load('cfca', { set: 'seed=1' }), message: 'set must be a list of strings' },
  { call: () => parse({ extends: 'cfca' }), message: 'text must be a string' },
  { call: () => importScenario(['slurm.conf'], {}), message: 'read must be a function' },
])('an invalid argument is a TypeError: $message', ({ call, message }) => {
  expect(call).toThrow(TypeError);
  expect(call).toThrow(message);
});

test.for([
  { call: () => why(scenario, { user: 'alise' }), message: "there is no user 'alise'" },
  { call: () => why(scenario, { user: 'alice', jobs: [1] }), message: 'expected job IDs or a user' },
  { call: () => new Simulation(scenario).submit({ user: 'ann', runtime: '90' }), message: 'may be seconds or' },
  { call: () => why(scenario, { jobs: [99] }), message: 'there is no job 99' },
  { call: () => idle(scenario, '3600'), message: 'may be seconds' },
  { call: () => show(scenario, -5, ['squeue']), message: '-5s is before the scenario start' },
])('an unusable value is a BadValue: $message', ({ call, message }) => {
  expect(call).toThrow(BadValue);
  expect(call).toThrow(message);
});

test('a job whose id is taken cannot be added', () => {
  const simulation = new Simulation(scenario);
  const newJob = { ...scenario.jobs[0], id: 99 };
  expect(() => simulation.add({ jobs: [scenario.jobs[0]] })).toThrow('Another job has the id 1');
  expect(() => simulation.add({ jobs: [newJob, newJob] })).toThrow('Another job has the id 99');
  expect(() => simulation.add({ jobs: [newJob] }).add({ jobs: [newJob] })).toThrow('Another job has the id 99');
});

test.for([
  { users: '{DEFAULT: {MaxJobs: 1}}', expectedStates: ['COMPLETED', 'COMPLETED'] },
  { users: '{ann: {}}', expectedStates: ['REJECTED', 'REJECTED'] },
])('add admits a new user as run does, under users: $users', ({ users, expectedStates }) => {
  const cluster = `nodes: {n1: {CPUs: 4, RealMemory: 100}}\npartitions: {p: {Nodes: n1, Default: YES, DefMemPerCPU: 1}}\nusers: ${users}`;
  const parseJobs = (jobs) => parse(`${cluster}\njobs: [${jobs}]`);
  const first = '{user: ann, runtime: 1h}';
  const complete = parseJobs(`${first}, &job {at: 10m, user: zoe, runtime: 1h}, *job`);
  const original = new Simulation(parseJobs(first)).runUntil(60);
  const { jobs } = resultOf(
    original
      .fork()
      .add({ jobs: complete.jobs.slice(1) })
      .run(),
  );
  expect(jobs.slice(1).map(({ state }) => state)).toEqual(expectedStates);
  expect(jobs).toEqual(run(complete).jobs);
  expect(original.scenario.users.map(({ name }) => name)).not.toContain('zoe');
});

test('a read function that returns bytes is a TypeError', () => {
  expect(() => load('a.yaml', { read: () => Buffer.from('extends: cfca') })).toThrow(
    'what read returns must be a string',
  );
});

test('check admits a user whom the scenario does not name, unless it lists everyone', () => {
  const getVerdict = (users) =>
    check(parse(`nodes: {n1: {CPUs: 1}}\npartitions: {p: {Nodes: n1, Default: YES}}\nusers: ${users}`), { user: 'zoe' })
      .jobs[0].verdict;
  expect(getVerdict('{DEFAULT: {}}')).toBe('started');
  expect(getVerdict('{ann: {}}')).toBe('rejected');
});

// A filter's variables across forks and cached calls.
import { expect, test } from 'vitest';
import { run, Simulation } from '../../src/index.ts';
import { createFilter, formatCaveats, loadWithFilter } from './support.ts';

const listStates = ({ jobs }) => jobs.map(({ state }) => state[0]).join('');

test.for([
  ['an upvalue', 'local count = 0', 'count = count + 1'],
  ['a new global', '', 'count = (count or 0) + 1'],
  ['a nested table', 'local seen = {users = {}}', 'table.insert(seen.users, uid) local count = #seen.users'],
  ['a library table', '', 'math.count = (math.count or 0) + 1 local count = math.count'],
  ['an iterator', 'local nextDigit = ("123"):gmatch("%d")', 'local count = tonumber(nextDigit())'],
])('state in %s distinguishes identical submissions', ([, header, statement]) => {
  const filter = createFilter(`${statement} if count == 2 then return slurm.ERROR end`, { header });
  expect(listStates(run(loadWithFilter(filter, ['', '', ''])))).toBe('CRC');
});

test('a filter that reads the clock is called for each of several identical submissions', () => {
  const scenario = loadWithFilter(createFilter('if os.date("*t").min == 1 then return slurm.ERROR end'), ['', '', '']);
  const jobs = scenario.jobs.map((job, index) => ({ ...job, at: index * 60 }));
  expect(listStates(run({ ...scenario, jobs }))).toBe('CRC');
});

test('each fork continues from the variables at the time of the fork', () => {
  const body = 'count = count + 1 if count == 3 then return slurm.ERROR end';
  const scenario = loadWithFilter(createFilter(body, { header: 'local count = 0' }), ['']);
  const submitJobs = (simulation, jobCount) => {
    const at = simulation.now + 1;
    const jobs = Array.from({ length: jobCount }, (_, index) => ({ ...scenario.jobs[0], id: 10 * at + index, at }));
    return simulation.add({ jobs }).runUntil(at);
  };
  const original = new Simulation(scenario).runUntil(0);
  const fork = submitJobs(original.fork(), 1);
  submitJobs(original, 3);
  submitJobs(fork, 2);
  expect([original, fork].map((simulation) => listStates(simulation.run().outcome()))).toEqual(['CCRC', 'CCRC']);
  expect(listStates(run(scenario))).toBe('C');
});

test.for([
  ['a local variable', 'local name = io.popen("id")', '[2]'],
  ['a global variable that only lacks `local`', 'name = io.popen("id")', '[2]'],
  ['a cache', 'name = name or io.popen("id")', '[2,3]'],
])('the result of a program in %s is a caveat for the jobs that can depend on it', ([, statement, expectedJobs]) => {
  const result = run(loadWithFilter(createFilter(`if job.name == "x" then ${statement} end`), ['', '-J x', '']));
  expect(formatCaveats(result)).toEqual([`job_submit.lua:2 calls a program ('id') ${expectedJobs}`]);
});

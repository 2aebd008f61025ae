import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { approximateStarts } from '../../src/explain/approximate-starts.ts';
import { forkRelevantJobs } from '../../src/explain/relevant-jobs.ts';
import { WorkBudget } from '../../src/explain/work-budget.ts';
import { why } from '../../src/index.ts';
import { loadText } from '../support/load.ts';

const HOUR = 3600;

function createScenario(jobs, extraText = '') {
  const formatJob = ([sbatch, user = 'alice', runtime = '1h']) =>
    `  - {at: 0, user: ${user}, runtime: ${runtime}, sbatch: "-t 60 ${sbatch}"}`;
  return loadText(`
nodes:
  "n[1-4]": {CPUs: 20, RealMemory: 1000}
partitions:
  a: {Nodes: n1, Default: YES}
  overlapping: {Nodes: "n[1-2]"}
  b: {Nodes: n3}
  c: {Nodes: n4}
${extraText}
jobs:
${jobs.map(formatJob).join('\n')}
`);
}

function listRelevantIds(scenario, id) {
  return [...forkRelevantJobs(new Simulation(scenario).runUntil(0), [{ id }]).state.submissions.keys()];
}

test('the relevant jobs are those that share nodes, and those in the partitions of prerequisites', () => {
  const jobs = [['-p overlapping -w n2'], ['-p b'], ['-p b'], ['-p c'], ['-c 20'], ['-c 20'], ['-p c -d afterok:2']];
  expect(listRelevantIds(createScenario(jobs), 6)).toEqual([1, 5, 6]);
  expect(listRelevantIds(createScenario(jobs), 7)).toEqual([2, 3, 4, 7]);
});

test('a job that counts against a limit of the queried job is relevant, so that it ends', () => {
  const scenario = createScenario([['-p b'], ['-p c', 'bob'], ['-p a']], 'qos: {normal: {MaxJobsPerUser: 1}}');
  expect(listRelevantIds(scenario, 3)).toEqual([1, 3]);
});

test.each([
  ['many at a time', '--mem=1'],
  ['one at a time', '--exclusive'],
])('approximate starts are close to the exact ones, for short jobs that run %s', (_, option) => {
  const jobs = Array.from({ length: 150 }, (_, index) => [
    `-c ${1 + (index % 3)} ${option}`,
    'alice',
    `${20 + (index % 41)}m`,
  ]);
  const simulation = new Simulation(createScenario(jobs)).runUntil(0);
  const refs = [{ id: 40 }, { id: 80 }, { id: 120 }];
  const { records } = approximateStarts(simulation, refs, new WorkBudget());
  const exactJobs = simulation.run().outcome().jobs;
  for (const { spec, run } of records.values())
    expect(Math.abs(run.start / exactJobs[spec.id - 1].run.start - 1)).toBeLessThan(0.15);
  expect(records.size).toBe(3);
});

test('why gives an approximate start and a forecast at the end of a long queue, and says that it is approximate', () => {
  const ids = Array.from({ length: 2100 }, (_, index) => index + 1);
  const scenario = loadText(`
nodes:
  "n[1-100]": {CPUs: 1}
partitions:
  a: {Nodes: ALL, Default: YES}
jobs:
${ids.map((id) => `  - {id: ${id}, at: 0, user: u${id % 20}, runtime: unknown, sbatch: -t ${600 + (id % 97)}}`).join('\n')}
snapshot:
  format: 1
  at: 2024-01-01T00:00
  pending:
${ids.map((id) => `    - {JobId: ${id}}`).join('\n')}
`);
  const [{ approximate, notBy, forecast, summary }] = why(scenario, { jobs: [1050] });
  expect({ approximate, notBy }).toEqual({ approximate: true, notBy: undefined });
  // Ten rounds of jobs, of 10.8 hours on average, precede it.
  expect(Math.abs(forecast.byLimits / (108 * HOUR) - 1)).toBeLessThan(0.15);
  expect(summary).toContain('approximate');
});

// OverSubscribe outside the scheduler's decisions, which the recordings `oversubscribe-*` cover.
import { expect, test } from 'vitest';
import { run, show, why } from '../../src/index.ts';
import { editJob, readCluster } from '../live/support.ts';
import { loadText } from '../support/load.ts';

const formatCluster = (mode) => `
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100}
nodes:
  c1: {CPUs: 8, RealMemory: 64000}
partitions:
  lab: {Nodes: c1, Default: YES, OverSubscribe: "${mode}"}
`;

const formatJobs = (requests) =>
  `jobs: [${requests.map((request) => `{user: ana, runtime: 1h, sbatch: "-t 60 ${request}"}`)}]\n`;
const createScenario = (mode, ...requests) => loadText(formatCluster(mode) + formatJobs(requests));
const explainLastJob = (scenario) => why(scenario, { jobs: [scenario.jobs.length], at: '1m' })[0];

test('why names OverSubscribe if every row is full', () => {
  expect(explainLastJob(createScenario('FORCE:2', '-c 8', '-c 8', '-c 1'))).toMatchObject({
    conclusive: true,
    start: 3600,
    blockers: [{ resource: 'cpu', setting: 'partitions.lab.OverSubscribe', heldBy: ['1', '2'] }],
  });
});

test('why names memory, and not the CPUs that the job could share', () => {
  const result = explainLastJob(createScenario('FORCE:2', '-c 8 --mem=60000', '-c 8 --mem=8000'));
  expect(result.blockers).toMatchObject([{ resource: 'mem' }]);
});

test.for([
  { running: '-c 8 -s', pending: '-c 8', expected: /Use --oversubscribe.* same cores/ },
  { running: '-c 4', pending: '-c 4 -s', expected: /Remove --oversubscribe/ },
])('a fix changes --oversubscribe for $pending beside $running', ({ running, pending, expected }) => {
  const { fixes } = explainLastJob(createScenario('YES', running, pending));
  expect(fixes).toContainEqual(expect.objectContaining({ start: 120, summary: expect.stringMatching(expected) }));
});

test('the clients count a shared core once, and show that a job accepts sharing', () => {
  const scenario = createScenario('FORCE:2', '-c 6', '-c 6');
  expect(show(scenario, '1m', ['sinfo', '-h', '-o', '%C %h']).trim()).toBe('6/2/0/8 FORCE:2');
  expect(show(scenario, '1m', ['scontrol', 'show', 'job', '1'])).toContain('OverSubscribe=YES');
});

test.for([
  { cpuIds: '0-3', expected: 0 },
  { cpuIds: '4-7', expected: 0 },
  { cpuIds: '0-7', expected: 3600 },
])('a snapshot restores the rows of jobs on the CPUs 0-5 and $cpuIds', ({ cpuIds, expected }) => {
  const formatRun = (id, cpus) =>
    `{JobId: ${id}, StartTime: 2024-04-01T00:00, Partition: lab, TimeLimit: 1:00:00, Nodes: [c1 CPU_IDs=${cpus} Mem=100]}`;
  const snapshot = `snapshot:
  format: 1
  at: 2024-04-01T00:00
  running: [${formatRun(1, '0-5')}, ${formatRun(2, cpuIds)}]
  pending: [{JobId: 3}]`;
  const { jobs } = run(loadText(formatCluster('FORCE:2') + formatJobs(['-c 6', '-c 4', '-c 4']) + snapshot));
  expect(Math.floor(jobs[2].start / 3600) * 3600).toBe(expected);
});

test('a live job with OverSubscribe=YES has --oversubscribe', async () => {
  const { jobs } = await readCluster('24.11', editJob(4, 'OverSubscribe=OK', 'OverSubscribe=YES'));
  expect(jobs.filter(({ request }) => request.resources.oversubscribe).map(({ id }) => id)).toEqual([4]);
});

test('select/linear with a count has a caveat', () => {
  const scenario = loadText(formatCluster('FORCE:2'), 'config.SelectType=select/linear');
  expect(scenario.caveats).toMatchObject([{ setting: 'partitions.lab.OverSubscribe', affects: 'timing' }]);
});

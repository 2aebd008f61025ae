// The end of an array or a chain, in `check` and `why`.
import { expect, test } from 'vitest';
import { computeCheck } from '../../src/api/check.ts';
import { check, load, parse, run, Simulation, why } from '../../src/index.ts';
import { createCheckData } from '../../src/report/why/check-data.ts';
import { createCluster } from '../live/support.ts';

const [HOUR, DAY] = [3600, 86_400];
const cfca = load('cfca');
const SCRIPT = '#!/bin/sh\n#SBATCH -p dgx-full --gres=gpu:1 -t 1-0 -J hoge\n';
const read = (path) => (path.endsWith('.sh') ? SCRIPT : undefined);
const SMALL_CLUSTER = `
config: {SelectTypeParameters: CR_Core}
nodes: {n1: {CPUs: 4}}
partitions: {p: {Nodes: n1, Default: YES, MaxTime: 2-00:00:00}}
`;

function checkPlan(options, scenario = cfca) {
  return check(scenario, { user: 'alice', read, ...options });
}

function getEnds({ partitions }) {
  return Object.fromEntries(partitions.map(({ partition, end }) => [partition, end]));
}

test('an array ends as the limit of each partition allows', () => {
  const result = checkPlan({ sbatch: '-p ga80-1gpu --gres=gpu:1 -t 240 -a 1-20', runtime: '3h', by: '1d' });
  expect(result).toMatchObject({ end: 30 * HOUR, taskCount: 20, maxRunningCount: 2, probability: 0 });
  expect(result.pace.setting).toBe('qos.ga-1gpu.MaxTRESPerUser');
  expect(getEnds(result)).toMatchObject({ 'ga80-1gpu': 30 * HOUR, 'ga40-4gpu': 15 * HOUR, 'dgx-full': 6 * HOUR });
  expect(result.partitions[0]).toMatchObject({ probability: 1, pace: { setting: 'users.alice.GrpTRES' } });
});

test('the end among other jobs is that of a run with the array', () => {
  const job = { user: 'alice', at: '20m', runtime: '50m', sbatch: '-p ga80-1gpu --gres=gpu:1 -t 60 -a 1-7%3' };
  const scenario = load('cfca/example-1');
  const { jobs } = parse(JSON.stringify({ extends: 'cfca', jobs: [{ ...job, id: 5 }] }));
  const expected = Math.max(...run({ ...scenario, jobs: [...scenario.jobs, ...jobs] }).jobs.map(({ end }) => end));
  expect(checkPlan({ at: job.at, runtime: job.runtime, sbatch: job.sbatch }, scenario).end).toBe(expected);
});

test.for([
  { name: 'a time limit', sbatch: '-t 60 -a 1-4', runtime: '2h', expected: { jobIndex: 0, state: 'TIMEOUT' } },
  {
    name: 'a limit on submitted jobs',
    set: 'qos.normal.MaxSubmitJobsPerUser=2',
    script: 'for i in 1 2 3; do sbatch -d singleton --wrap true; done',
    expected: { jobIndex: 2, state: 'REJECTED', blocker: { setting: 'qos.normal.MaxSubmitJobsPerUser' } },
  },
  {
    name: 'a later job that never starts',
    script: 'sbatch --wrap true\nsbatch -t 3-0 --wrap true',
    expected: { jobIndex: 1, state: 'PENDING', blocker: { setting: 'partitions.p.MaxTime' } },
  },
])('work does not finish with $name', ({ name, set, expected, ...options }) => {
  const result = checkPlan({ ...options, by: '30d' }, parse(SMALL_CLUSTER, { set: set && [set] }));
  expect(result).toMatchObject({ failure: expected, probability: 0 });
});

test.for([
  'sbatch job1.sh\nsbatch -d singleton job2.sh\nsbatch -d singleton job3.sh',
  '\uFEFF[alice@g00 ~]$ sbatch a.sh\r\nSubmitted batch job 95\r\n[alice@g00 ~]$ sbatch -d afterok:95 b.sh\r\n' +
    'Submitted batch job 96\r\n$ sbatch \\\r\n> --dependency=afterok:96 c.sh input.dat # last',
  '#!/bin/bash\nset -e\na=$(sbatch --parsable a.sh)\nb=`sbatch -d afterok:$a b.sh | cut -d" " -f4`\nsbatch -d "afterany:$b" c.sh',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: these are shell expansions
  'a=$(sbatch a.sh) && b=$(sbatch -d afterok:${a##* } b.sh); sbatch -d afterok:${b##* } c.sh > /dev/null',
  '```\n% for i in {1..3}; do sbatch -d singleton job$i.sh; done\n```',
  'n=3\nfor i in $(seq $n)\ndo\n  sbatch --dependency singleton a.sh\ndone',
])('a chain of three is read from %j', (script) => {
  expect(checkPlan({ script, runtime: '20h' })).toMatchObject({ end: 60 * HOUR, taskCount: 3, maxRunningCount: 1 });
});

test.for([
  { script: 'sbatch a.sh\nrm -r out', message: "job.sh:2: expected an sbatch command, got 'rm -r out'" },
  { script: 'sbatch -d afterok:$id a.sh', message: 'job.sh:1: the variable id is not set' },
  { script: 'sbatch a.sh\nsbatch missing', message: 'job.sh:2: cannot read the script missing' },
  { script: 'for i in $(seq 5000); do sbatch a.sh; done', message: 'limit of 1000 jobs in a chain' },
  { script: 'sbatch a.sh; sbatch a.sh', runtime: '1h,2h,3h', message: 'one for each job (2), got 3' },
  { runtime: '90', message: "--runtime: '90' may be seconds" },
  { runtime: '1h', totalRuntime: '1d', message: 'got both' },
  { at: '2d', by: '1d', message: '--by: 1d is not after the submission, at 2d' },
  { restartCost: '5m', message: '--restart-cost requires --total-runtime' },
])('invalid input is an error: $message', ({ message, ...options }) => {
  expect(() => checkPlan(options)).toThrow(message);
});

test('a job without a time limit or a run time has no end and no probability', () => {
  const result = checkPlan({ by: '30d' }, parse(SMALL_CLUSTER, { set: ['partitions.p.MaxTime=UNLIMITED'] }));
  expect([result.end, result.probability, result.failure.state]).toEqual([undefined, undefined, 'RUNNING']);
});

test.for([
  { name: 'a restart after a timeout', later: 'sbatch -d afternotok:$a b.sh', expected: 2 * DAY },
  {
    name: 'an unneeded clean-up',
    later: 'sbatch -d afternotok:$a b.sh; sbatch -d afterok:$a -t 60 c.sh',
    expected: DAY + HOUR,
  },
])('a chain with $name finishes', ({ later, expected }) => {
  expect(checkPlan({ script: `a=$(sbatch --parsable a.sh); ${later}` })).toMatchObject({
    end: expected,
    failure: undefined,
  });
});

test('a live cluster gives a range from its history', async () => {
  const cluster = await createCluster().open();
  const options = {
    sbatch: '-p gpu --gres=gpu:1 -t 30 -a 1-8',
    runtime: '20m',
    by: '1d',
    user: cluster.scenario.snapshot.user,
    seeds: 9,
  };
  const result = computeCheck(cluster.scenario, options, { cluster });
  const { endForecast, probability } = createCheckData(result, result.scenario);
  expect(endForecast).toMatchObject({ source: 'history', futureCount: 9 });
  expect(endForecast.pastJobs).toBeGreaterThan(0);
  expect(endForecast.p10).toBeLessThan(endForecast.scenarioEnd);
  expect(probability).toBe(1);
});

test('a chain can have a heterogeneous job, which cannot be split', () => {
  const components = '-p dgx-full --gres=gpu:1 : -p ga40-1gpu --gres=gpu:1';
  const result = checkPlan({
    script: `a=$(sbatch --parsable ${components} a.sh); sbatch -d afterok:$a b.sh`,
    runtime: '2h',
  });
  expect(result.failure).toBeUndefined();
  expect(Math.floor(result.end / HOUR)).toBe(4);
  expect(() => checkPlan({ sbatch: components, totalRuntime: '3d' })).toThrow('cannot split a heterogeneous job');
});

test('several scripts run in turn, each to its time limit unless a run time is given', () => {
  const scripts = ['a.sh', 'b.sh'].map((path) => ({ path, text: SCRIPT }));
  expect(checkPlan({ scripts }).end).toBe(2 * DAY);
  expect(checkPlan({ scripts, runtime: '1h,2h' }).end).toBe(3 * HOUR);
});

test('singleton does not order jobs with different names, and a note says so', () => {
  const result = checkPlan({ script: 'sbatch -J a a.sh\nsbatch -J b -d singleton b.sh', runtime: '1h' });
  expect(result.end).toBe(HOUR);
  expect(result.jobs[0].notes[0]).toContain('singleton orders only jobs of one name');
});

test.for([
  { name: 'a job', sbatch: '' },
  { name: 'an array', sbatch: '-a 1-2' },
])('the commands for the segments of $name reproduce the end', ({ sbatch }) => {
  const result = checkPlan({ script: SCRIPT, sbatch, totalRuntime: '30d', restartCost: '10m' });
  expect(result).toMatchObject({ end: 30 * DAY + 40 * 60, segmentCount: 5, segmentSec: 7 * DAY });
  expect(result.partitions[0]).toMatchObject({ end: 30 * DAY + 5 * HOUR, segmentCount: 31, segmentSec: DAY });
  const replayed = checkPlan({ script: result.commands.join('\n'), runtime: '7d,7d,7d,7d,2d40m' });
  expect(replayed.end).toBe(result.end);
});

test.for([
  { name: 'MaxWall', yaml: 'qos: {normal: {MaxWall: "10:00:00"}}', segmentSec: 10 * HOUR },
  { name: 'MaxTRESMinsPerJob', yaml: 'qos: {normal: {MaxTRESMinsPerJob: cpu=1000}}', segmentSec: 500 * 60 },
])('a segment is no longer than $name allows', ({ yaml, segmentSec }) => {
  const result = checkPlan({ sbatch: '-c 2 -t 30-0', totalRuntime: '3d' }, parse(SMALL_CLUSTER + yaml));
  expect(result).toMatchObject({ segmentSec, end: 3 * DAY });
});

test('work that cannot be split has a failure and no commands', () => {
  const result = checkPlan({ totalRuntime: '30d', restartCost: '2d' }, parse(SMALL_CLUSTER));
  expect([result.failure.state, result.segmentCount, result.commands]).toEqual(['TIMEOUT', undefined, undefined]);
});

test('shorter segments use the time before a maintenance', () => {
  const command =
    'scontrol create reservation Name=m StartTime=now+30hours Duration=600 Nodes=ALL Users=root Flags=MAINT';
  const scenario = parse(`${SMALL_CLUSTER}events: [{at: 0, command: ${command}}]`);
  const { segmentSec, end } = checkPlan({ totalRuntime: '4d', restartCost: '10m', at: 60 }, scenario);
  expect(segmentSec).toBeLessThan(30 * HOUR);
  expect(end).toBeLessThan(4 * DAY + 11 * HOUR);
});

test("a chain of segments does not wait for the user's other jobs of that name", () => {
  const scenario = parse(`${SMALL_CLUSTER}jobs: [{user: alice, runtime: 1d}]`);
  expect(checkPlan({ totalRuntime: '3d', at: 60 }, scenario).end).toBe(3 * DAY + 60);
});

const BUSY_CLUSTER = `${SMALL_CLUSTER}
workload:
  span: 4d
  groups: {all: {users: "u[1-3]", load: 60%, sbatch: -c 2, runtime: {median: 3h, p95: 8h}, max_time: 1d}}
`;

test('a generated workload gives a range over seeds, after its warm-up', () => {
  const result = checkPlan({ sbatch: '-c 4 -t 60 -a 1-8', runtime: '1h', seeds: 9, by: '30d' }, parse(BUSY_CLUSTER));
  const { p10, p50, p90, futureCount } = result.endForecast;
  expect([result.jobs[0].at, futureCount, result.end, result.probability]).toEqual([DAY, 9, p50, 1]);
  expect(p10).toBeLessThan(p90);
  expect(result.jobs[0].notes[0]).toContain("after the workload's warm-up");
});

test("the arrivals of a future continue beyond the workload's span", () => {
  const { endForecast } = checkPlan({ sbatch: '-c 4', runtime: '1h', at: '7d', seeds: 5 }, parse(BUSY_CLUSTER));
  expect(endForecast.scenarioEnd).toBe(7 * DAY + HOUR);
  expect(endForecast.p90).toBeGreaterThan(endForecast.scenarioEnd);
});

test('a check on the empty start of a busy scenario says so', () => {
  expect(checkPlan({}, parse(BUSY_CLUSTER)).jobs[0].notes[0]).toContain('the cluster is still empty');
  expect(checkPlan({ at: '1d' }, parse(BUSY_CLUSTER)).jobs[0].notes.join()).not.toContain('empty');
});

test('a caveat on a later job of the chain makes the end inconclusive', () => {
  const result = checkPlan({ script: 'sbatch a.sh\nsbatch -d singleton --reboot b.sh' });
  expect(result.conclusive).toBe(false);
  expect(result.summary).toMatch(/^The end cannot be determined/);
});

test('why gives the end of an array, and of a chain with a later submission', () => {
  const scenario = parse(`${SMALL_CLUSTER}
jobs:
  - {user: ann, runtime: 1h, sbatch: -c 1 -a 1-6%2}
  - {user: bob, runtime: 2h}
  - {user: bob, runtime: 2h, sbatch: -d afterok:2}
  - {user: bob, runtime: 2h, sbatch: -d afterok:3, at: 3h}
  - {user: eve, runtime: 2h}
`);
  const expected = [3 * HOUR, 6 * HOUR, undefined];
  for (const at of [60, undefined])
    expect(why(scenario, { jobs: ['1_6', 3, 5], at }).map(({ end }) => end)).toEqual(expected);
});

test('a check on a simulation starts no earlier than a submission would', () => {
  const scenario = parse(`${SMALL_CLUSTER}
jobs: [{user: ann, runtime: 1h, sbatch: -c 4}, {user: ann, runtime: 1h, sbatch: -c 4 --nice=100}]`);
  const simulation = new Simulation(scenario).runUntil(HOUR);
  const { start } = check(simulation, { user: 'ann' }).jobs[0];
  const id = simulation.submit({ user: 'ann', runtime: '1h' });
  expect([start, simulation.run().getJob(id).start]).toEqual([2 * HOUR, 2 * HOUR]);
});

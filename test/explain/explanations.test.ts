import { describe, expect, test } from 'vitest';
import { explainAt } from '../../src/explain/why.ts';
import { check, idle, parse, why } from '../../src/index.ts';
import { createTestWorkspace, ROOT } from '../support/command.ts';
import { load } from '../support/load.ts';

const CLUSTER = `
config: {DefMemPerCPU: 1000}
nodes:
  n[1-2]: {CPUs: 8, RealMemory: 32000, Gres: "gpu:4"}
partitions:
  gpu: {Nodes: ALL, Default: YES, MaxTime: 600}
`;

/** Each job is `[user, sbatch]`; all are submitted at 0, and run for an hour. */
function createScenario(jobs, extraYaml = '') {
  const lines = jobs.map(([user, sbatch]) => `  - {user: ${user}, runtime: 1h, sbatch: "${sbatch}"}`);
  return parse(`${CLUSTER}${extraYaml}\njobs:\n${lines.join('\n')}`);
}

const formatEvent = (command) => `events: [{at: 0, command: "${command}"}]`;
const ALL_GPUS_JOB = ['bob', '-N 2 --gres=gpu:4 -t 90'];
const MAINTENANCE_COMMAND =
  'scontrol create reservation ReservationName=m StartTime=now+7200 Duration=60 Users=root Nodes=ALL Flags=MAINT';

describe('why, for the last job after ten minutes', () => {
  // biome-ignore format: one row per case
  test.for([
    { name: 'reports an exceeded per-user limit', jobs: [['ann', '--gres=gpu:2 -t 90'], ['ann', '--gres=gpu:2 -t 90']], extraYaml: 'qos: {normal: {MaxTRESPerUser: gres/gpu=3}}', verdict: 'waits',
      blockers: [{ kind: 'limit', setting: 'qos.normal.MaxTRESPerUser', resource: 'gres/gpu', limit: 3, used: 2, requested: 2, heldBy: ['1'] }] },
    { name: 'reports both a partition rule and a limit', jobs: [['ann', '--gres=gpu:2 -t 700']], extraYaml: 'qos: {normal: {MaxTRESPerJob: gres/gpu=1}}', verdict: 'never',
      blockers: [{ kind: 'partition', setting: 'partitions.gpu.MaxTime', limit: 600, requested: 700 }, { kind: 'limit', reason: 'QOSMaxGRESPerJob' }] },
    { name: 'counts all GPUs of an exclusive node', jobs: [['ann', '--exclusive --gres=gpu:1 -t 9']], extraYaml: 'qos: {normal: {MaxTRESPerJob: gres/gpu=2}}', verdict: 'never',
      blockers: [{ kind: 'limit', requested: 4 }] },
    { name: 'reports busy GPUs and a preceding job', jobs: [ALL_GPUS_JOB, ['cat', '--gres=gpu:1 -t 9'], ['ann', '--gres=gpu:1 -t 9']], extraYaml: '', verdict: 'waits',
      blockers: [{ kind: 'resources', resource: 'gres/gpu', heldBy: ['1'] }, { kind: 'priority', heldBy: ['2'] }] },
    { name: 'reports allocated memory', jobs: [['bob', '-N 2 --mem=30G -t 90'], ['ann', '--mem=8G -t 9']], extraYaml: '', verdict: 'waits', blockers: [{ kind: 'resources', resource: 'mem' }] },
    { name: 'reports a conflicting backfill plan', jobs: [['bob', '--gres=gpu:4 -t 90'], ALL_GPUS_JOB, ['ann', '--gres=gpu:1 -t 300']], extraYaml: '', verdict: 'waits', blockers: [{ kind: 'priority', heldBy: ['2'] }] },
    { name: 'reports an overlapping maintenance', jobs: [['ann', '-t 300']], extraYaml: formatEvent(MAINTENANCE_COMMAND), verdict: 'waits', blockers: [{ kind: 'reservation' }] },
    { name: 'reports a drained node that it needs', jobs: [['ann', '-N 2 -t 9']], extraYaml: formatEvent('scontrol update NodeName=n1 State=DRAIN Reason=fan'), verdict: 'never', blockers: [{ kind: 'node-state' }] },
    { name: 'reports a hold', jobs: [['ann', '--hold -t 9']], extraYaml: '', verdict: 'held', blockers: [{ kind: 'hold' }] },
    { name: 'reports a dependency on a held job', jobs: [['ann', '--hold -t 9'], ['ann', '-d afterok:1 -t 9']], extraYaml: '', verdict: 'never', blockers: [{ kind: 'dependency', heldBy: ['1'] }] },
    { name: 'reports a future begin time', jobs: [['ann', '--begin=now+1hour -t 9']], extraYaml: '', verdict: 'waits', blockers: [{ kind: 'begin-time' }] },
    { name: 'rejects a job larger than any node', jobs: [['ann', '--gres=gpu:5 -t 9']], extraYaml: '', verdict: 'rejected', blockers: [{ kind: 'request' }] },
    { name: 'rejects a job over a submit limit', jobs: [['ann', '-t 90'], ['ann', '-t 90']], extraYaml: 'qos: {normal: {MaxSubmitJobsPerUser: 1}}', verdict: 'rejected',
      blockers: [{ kind: 'limit', limit: 1, used: 1, requested: 1, heldBy: ['1'] }] },
    { name: 'rejects a job over a whole budget', jobs: [['ann', '-c 8 -t 30']], extraYaml: 'qos: {normal: {GrpTRESMins: cpu=100, Flags: DenyOnLimit}}', verdict: 'rejected',
      blockers: [{ kind: 'limit', setting: 'qos.normal.GrpTRESMins', limit: 100, requested: 240 }] },
    { name: 'applies a node limit after an update', jobs: [['ann', '--begin=now+2minutes -t 9']],
      extraYaml: 'qos: {normal: {MaxTRESPerJob: node=1}}\nevents: [{at: 1m, command: scontrol update JobId=1 NumNodes=2-2}]', verdict: 'never',
      blockers: [{ kind: 'limit', reason: 'QOSMaxNodePerJobLimit', limit: 1, requested: 2 }] },
    { name: 'reports no blocker for a running job', jobs: [['ann', '-t 90']], extraYaml: '', verdict: 'started', blockers: [] },
  ])('$name', ({ jobs, extraYaml, verdict, blockers }) => {
    expect(why(createScenario(jobs, extraYaml), { at: '10m', jobs: [jobs.length] })).toMatchObject([{ verdict, blockers }]);
  });
});

test('the longest round time limit that works for 15 minutes is offered for the next whole minute', () => {
  const [{ fixes }] = why(createScenario([['ann', '-t 300']], formatEvent(MAINTENANCE_COMMAND)), { at: '10m' });
  expect(fixes).toMatchObject([
    {
      by: 'user',
      start: 660,
      events: [{ at: '11m', user: 'ann', command: 'scontrol update JobId=1 TimeLimit=01:30:00' }],
    },
  ]);
});

test('a job whose nodes become free before maintenance is offered a time limit that fits the interval', () => {
  const [{ fixes }] = why(
    createScenario([ALL_GPUS_JOB, ['ann', '--gres=gpu:1 -t 300']], formatEvent(MAINTENANCE_COMMAND)),
    { at: '10m' },
  );
  expect(fixes).toMatchObject([{ start: 3600, events: [{ command: 'scontrol update JobId=2 TimeLimit=00:45:00' }] }]);
});

test.for([
  { runtime: '58m', expected: [] },
  { runtime: '30m', expected: ['scancel 1'] },
])('offers scancel only if it saves a tenth of the wait: the other job runs for $runtime', ({ runtime, expected }) => {
  const scenario = parse(`${CLUSTER}jobs:
  - {user: ann, runtime: 1h, sbatch: "--gres=gpu:4 -t 90"}
  - {user: bob, runtime: ${runtime}, sbatch: "--gres=gpu:4 -t 90"}
  - {user: ann, runtime: 1h, sbatch: "-N 2 --gres=gpu:4 -t 90"}`);
  const commands = why(scenario, { at: '10m' })[0].fixes.flatMap(({ events }) => events.map(({ command }) => command));
  expect(commands.filter((command) => command === 'scancel 1')).toEqual(expected);
});

test.for([
  { sbatch: '-w n1,n7', expected: 'there is no node named n7' },
  { sbatch: '-p gpu,gpus', expected: 'there is no partition named gpus' },
])('the rejection of $sbatch states the unknown name', ({ sbatch, expected }) => {
  expect(why(createScenario([['ann', sbatch]]), { jobs: [1] })[0].summary).toContain(expected);
});

test('a memory limit that rejects a job is reported even if memory is not a consumable resource', () => {
  const scenario = parse(`config: {SelectTypeParameters: CR_CPU}
nodes: {n1: {CPUs: 8, RealMemory: 32000}}
partitions: {p: {Nodes: n1, Default: YES}}
qos: {normal: {MaxTRESPerJob: mem=8G, Flags: DenyOnLimit}}
jobs: [{user: ann, runtime: 1h}]`);
  expect(why(scenario, { jobs: [1] })[0].blockers).toMatchObject([
    { setting: 'qos.normal.MaxTRESPerJob', resource: 'mem', requested: 32000 },
  ]);
});

test('running minutes that Slurm has leaked are reported as leaked', () => {
  const [{ blockers }] = why(load('test/conformance/limit-basic-strands-minutes.yaml'), { jobs: [2] });
  expect(blockers[0]).toMatchObject({ used: 10, heldBy: [] });
  const { stdout } = createTestWorkspace().sh(
    `slurmsim why ${ROOT}/test/conformance/limit-basic-strands-minutes.yaml 2`,
  );
  expect(stdout).toContain('did not take off its books');
});

test('the summary of a fix warns if the new time limit is below the run time', () => {
  const [{ fixes }] = why(createScenario([['ann', '-t 300']], formatEvent(MAINTENANCE_COMMAND)), { at: '90m' });
  expect(fixes[0].summary).toContain('would be stopped');
});

test('a job that depends on a failed job still never starts after Slurm has purged that job', () => {
  const scenario = parse(`${CLUSTER}jobs:
  - {user: ann, runtime: 1m, exit_code: 1, sbatch: "-t 9"}
  - {user: ann, runtime: 1m, sbatch: "-t 9 -d afterok:1"}`);
  expect(why(scenario, { at: '1h' })).toMatchObject([
    { verdict: 'never', blockers: [{ kind: 'dependency', heldBy: ['1'] }] },
  ]);
});

test('a long chain of dependencies is followed to its root', () => {
  const chain = Array.from({ length: 3000 }, (_, index) => ['ann', `-t 9 -d afterok:${index + 1}`]);
  expect(why(createScenario([['ann', '--hold -t 9'], ...chain]), { at: 0, jobs: [3001] })[0].verdict).toBe('never');
});

test('the verdict is not never if it depends on an option that is not modelled', () => {
  const scenario = createScenario([['ann', '-n 8 --overcommit -t 9']], 'qos: {normal: {MaxTRESPerJob: cpu=4}}');
  expect(why(scenario, { at: 0 })).toMatchObject([{ verdict: 'waits', caveats: [{ setting: '--overcommit' }] }]);
});

test('a wait is divided into one period for each main blocker', () => {
  const [{ periods }] = why(createScenario([ALL_GPUS_JOB, ['ann', '--gres=gpu:1 --begin=now+20minutes -t 9']]), {
    jobs: [2],
  });
  expect(periods.map(({ from, to, blockers }) => [from, to, blockers[0].kind])).toEqual([
    [0, 1200, 'begin-time'],
    [1200, 3600, 'resources'],
  ]);
});

test('check returns a verdict for every partition that the user may use', () => {
  const scenario = parse(
    `${CLUSTER}  short: {Nodes: n1, MaxTime: 10}\n  owned: {Nodes: n2, AllowGroups: lab}\nusers: {ann: {}}`,
  );
  const { jobs, partitions } = check(scenario, { user: 'ann', sbatch: '-t 60' });
  expect(jobs).toMatchObject([{ id: 'new', verdict: 'started', start: 0 }]);
  expect(partitions.map(({ partition, verdict }) => [partition, verdict])).toEqual([
    ['gpu', 'started'],
    ['short', 'never'],
  ]);
});

// biome-ignore format: one row per case
test.for([
  { expected: { unwanted: 8 }, jobs: [['ann', '-t 90']], extraYaml: '' },
  { expected: { limit: 6 }, jobs: [['ann', '--gres=gpu:2 -t 90'], ['ann', '--gres=gpu:1 -t 90']], extraYaml: 'qos: {normal: {MaxTRESPerUser: gres/gpu=2}}' },
  { expected: { stranded: 8 }, jobs: [['ann', '-n 16 -t 90'], ['bob', '--gres=gpu:1 -t 90']], extraYaml: '' },
  { expected: { promised: 4 }, jobs: [['ann', '--gres=gpu:4 -t 90'], ALL_GPUS_JOB], extraYaml: '' },
  { expected: { reserved: 8 }, jobs: [['ann', '--gres=gpu:1 -t 300']], extraYaml: formatEvent(MAINTENANCE_COMMAND) },
  { expected: { 'node-state': 4, 'not-ready': 4 }, jobs: [['ann', '--gres=gpu:1 --hold -t 9']], extraYaml: formatEvent('scontrol update NodeName=n1 State=DRAIN Reason=fan') },
])('idle counts the free GPUs by cause as $expected', ({ expected, jobs, extraYaml }) => {
  expect(idle(createScenario(jobs, extraYaml), '10m').causes).toEqual(expected);
});

test('a job that enforce-binding confines to one socket is reported as short of CPUs, not memory', () => {
  const { nodeCounts } = explainAt(load('test/conformance/request-gpu-sockets.yaml'), 3 * 3600, {
    jobs: [{ id: 5 }],
  })[0].blockers[0];
  expect([...nodeCounts.mismatched]).toEqual([['bound-cpus', 4]]);
});

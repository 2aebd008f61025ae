// The jobs and priorities in a snapshot take precedence over those that the model would compute.
import { describe, expect, test } from 'vitest';
import { computeFairShareTerm } from '../../../src/engine/priority/priority.ts';
import { Simulation } from '../../../src/engine/simulation.ts';
import { loadScenario } from '../../../src/scenario/load.ts';
import { listCaveatSettings, readCluster } from '../../live/support.ts';

const HOUR = 3600;

/** Job 41 holds both GPUs until 10:00, which is second 3000. Jobs 42 and 43 are pending. */
function formatSnapshot({ setup = '', sbatch = '-t 60', job43User = 'bob', pending = [], extraSection = '' }) {
  const [job42Fields = 'Reason: Resources', job43Fields = 'Reason: Priority'] = pending;
  return `start: 2025-03-03T09:10
${setup.includes('config:') ? '' : 'config: {PriorityWeightFairshare: 10000, PriorityWeightAge: 1000, EnforcePartLimits: ALL}'}
${setup}
nodes: {g1: {CPUs: 8, Gres: gpu:2}}
partitions: {gpu: {Nodes: g1, Default: YES, MaxTime: 1-0}}
jobs:
  - {id: 41, at: 2025-03-03T08:00, user: carol, runtime: unknown, sbatch: --gres=gpu:2 -t 2:00:00}
  - {id: 42, at: 2025-03-03T08:30, user: alice, runtime: unknown, sbatch: "--gres=gpu:2 ${sbatch}"}
  - {id: 43, at: 2025-03-03T08:40, user: ${job43User}, runtime: unknown, sbatch: --gres=gpu:2 -t 9:00:00}
snapshot:
  format: 1
  at: 2025-03-03T09:12
  running:
    - {JobId: 41, StartTime: 2025-03-03T08:00, Partition: gpu, TimeLimit: 2:00:00, Nodes: [g1 CPU_IDs=0 Mem=0 GPU_IDs=0-1]}
  pending:
    - {JobId: 42, EligibleTime: 2025-03-03T08:30, AccrueTime: 2025-03-03T08:30, ${job42Fields}}
    - {JobId: 43, EligibleTime: 2025-03-03T08:40, AccrueTime: 2025-03-03T08:40, ${job43Fields}}
  ${extraSection}
`;
}

function simulateSnapshot(snapshot, { overlay = '', set } = {}) {
  const files = { 'now.yaml': formatSnapshot(snapshot), 'top.yaml': `extends: now.yaml\n${overlay}` };
  const simulation = new Simulation(loadScenario('top.yaml', { read: (path) => files[path], set }).scenario);
  const jobs = new Map(simulation.state.listLiveJobs().map((job) => [job.submission.spec.id, job.copy()]));
  const records = simulation.runUntil(72 * HOUR).outcome().jobs;
  const starts = Object.fromEntries(records.map(({ spec, run }) => [spec.id, run?.start]));
  return { jobs, records, starts, caveats: simulation.scenario.caveats };
}

describe('a queued job in a snapshot', () => {
  test.for([
    { sbatch: '-C gone', setting: '--constraint' },
    { sbatch: '--prefer=gone', setting: '--prefer' },
    { sbatch: '-w gone', setting: '--nodelist' },
    { sbatch: '--gres=fpga:1', setting: '--gres' },
    { sbatch: '-p gone', setting: '--partition' },
    { sbatch: '-q gone', setting: '--qos' },
    { sbatch: '-A gone', setting: '--account' },
    { sbatch: '-L gone', setting: '--licenses' },
    { sbatch: '--reservation=gone', setting: '--reservation' },
    { sbatch: '--mem=1G --mem-per-cpu=1G', setting: 'sbatch' },
  ])('stays pending with a caveat if $sbatch is invalid', ({ sbatch, setting }) => {
    const { jobs, caveats } = simulateSnapshot({ sbatch: `-t 60 ${sbatch}` });
    expect(jobs.get(42).isPending).toBe(true);
    expect(caveats).toMatchObject([{ setting, jobs: [42] }]);
  });

  test('starts without a caveat if it excludes a removed node', () => {
    expect(simulateSnapshot({ sbatch: '-t 60 -x gone' })).toMatchObject({ starts: { 42: 3000 }, caveats: [] });
  });

  test('has a caveat if it depends on a job that is not in the snapshot', () => {
    const { caveats } = simulateSnapshot({ sbatch: '-d afterok:7', pending: ['Reason: Dependency'] });
    expect(caveats).toMatchObject([{ setting: '--dependency', jobs: [42] }]);
  });
});

describe('a limit that a queued job exceeds', () => {
  const MAX_WALL = 'qos: {normal: {MaxWall: 10:00:00}}';
  const MAX_CPUS = 'qos: {normal: {Flags: DenyOnLimit, MaxTRESPerJob: cpu=2}}';
  const DENIED_QOS = 'qos: {high: {}}\nusers: {DEFAULT: {QOS: normal}}';

  test.for([
    { name: 'MaxTime', setup: '', sbatch: '-t 2-0', reason: 'Resources', expectedStart: 3000, expectedCaveats: [] },
    { name: 'MaxTime', setup: '', sbatch: '-t 2-0', reason: 'Priority', expectedStart: 3000, expectedCaveats: [] },
    {
      name: 'MaxTime',
      setup: '',
      sbatch: '-t 2-0',
      reason: 'PartitionTimeLimit',
      expectedStart: undefined,
      expectedCaveats: [],
    },
    {
      name: 'MaxTime',
      setup: '',
      sbatch: '-t 2-0',
      reason: 'BeginTime',
      expectedStart: undefined,
      expectedCaveats: ['scontrol update'],
    },
    {
      name: 'MaxWall',
      setup: MAX_WALL,
      sbatch: '-t 20:00:00',
      reason: 'Resources',
      expectedStart: 3000,
      expectedCaveats: [],
    },
    {
      name: 'MaxWall',
      setup: MAX_WALL,
      sbatch: '-t 20:00:00',
      reason: 'QOSMaxWallDurationPerJobLimit',
      expectedStart: undefined,
      expectedCaveats: [],
    },
    {
      name: 'MaxWall',
      setup: MAX_WALL,
      sbatch: '-t 20:00:00',
      reason: 'None',
      expectedStart: undefined,
      expectedCaveats: [],
    },
    {
      name: 'MaxTRESPerJob',
      setup: MAX_CPUS,
      sbatch: '-t 60 -n 4',
      reason: 'Resources',
      expectedStart: 3000,
      expectedCaveats: [],
    },
    {
      name: 'MaxTRESPerJob',
      setup: MAX_CPUS,
      sbatch: '-t 60 -n 4',
      reason: 'QOSMaxCpuPerJobLimit',
      expectedStart: undefined,
      expectedCaveats: [],
    },
    {
      name: 'QOS',
      setup: DENIED_QOS,
      sbatch: '-t 60 -q high',
      reason: 'Resources',
      expectedStart: 3000,
      expectedCaveats: [],
    },
    {
      name: 'QOS',
      setup: DENIED_QOS,
      sbatch: '-t 60 -q high',
      reason: 'InvalidQOS',
      expectedStart: undefined,
      expectedCaveats: [],
    },
  ])(
    'gives the start $expectedStart for $name with the Reason $reason',
    ({ setup, sbatch, reason, expectedStart, expectedCaveats }) => {
      const result = simulateSnapshot({ setup, sbatch, pending: [`Reason: ${reason}`] });
      expect(result.starts[42]).toBe(expectedStart);
      expect(listCaveatSettings(result)).toEqual(expectedCaveats);
    },
  );

  test('applies if it was lowered after the snapshot', () => {
    expect(simulateSnapshot({}, { set: ['partitions.gpu.MaxTime=30'] }).starts[42]).toBeUndefined();
    expect(simulateSnapshot({}, { overlay: 'qos: {normal: {MaxWall: 30}}' }).starts[42]).toBeUndefined();
  });
});

test('a job without --time in a snapshot gets its MaxWall as its time limit', () => {
  const { jobs } = simulateSnapshot({ setup: 'qos: {normal: {MaxWall: 600}}', sbatch: '' });
  expect(jobs.get(42)).toMatchObject({ timeLimitMin: 600, timeLimitSource: 'limit' });
});

test("MaxCPUsPerNode in a snapshot does not count the cores of another partition's jobs", () => {
  const overlay = `partitions: {side: {Nodes: g1, MaxCPUsPerNode: 1}}
jobs: [{id: 44, user: bob, runtime: 5m, sbatch: -p side --mem=1 -t 5}]`;
  expect(simulateSnapshot({}, { overlay }).starts[44]).toBeLessThan(3000);
});

describe('a priority in a snapshot', () => {
  const USAGE = 'usage: [{Account: root, RawUsage: 100}, {Account: root, User: carol, RawUsage: 100}]';

  test('is kept as set by an administrator if it exceeds the maximum of the weights', () => {
    const { jobs, starts } = simulateSnapshot({ pending: ['Priority: 10004', 'Priority: 1000000'] });
    expect(starts).toMatchObject({ 43: 3000, 42: 3000 + 9 * HOUR });
    expect(jobs.get(42).isPrioritySetByAdmin).toBe(false);
    expect(jobs.get(43).isPrioritySetByAdmin).toBe(true);
  });

  test('is kept as set by an administrator if it is inconsistent with another job of the association', () => {
    const { jobs, starts } = simulateSnapshot({
      job43User: 'alice',
      pending: ['Priority: 5004', 'Priority: 10003'],
      extraSection: USAGE,
    });
    expect(starts[43]).toBe(3000);
    expect(jobs.get(42).isPrioritySetByAdmin).toBe(true);
  });

  test('is computed again if it lacks only the age, as after an update of the partition', () => {
    const { jobs, starts } = simulateSnapshot({
      setup: 'config: {PriorityWeightAge: 1000, PriorityMaxAge: 100, PriorityWeightPartition: 500}',
      job43User: 'alice',
      pending: ['Priority: 500', 'Priority: 800'],
    });
    expect(jobs.get(42).fixedPriority).toBeUndefined();
    expect(starts[42]).toBe(3000);
  });

  test('is kept if it is lower than any trial placement makes the size factor', () => {
    const { jobs } = simulateSnapshot({
      setup: 'config: {PriorityWeightJobSize: 1000}',
      pending: ['Priority: 1', 'Priority: 1000'],
      extraSection: USAGE,
    });
    expect(jobs.get(42).fixedPriority).toBe(1);
    expect(jobs.get(43).fixedPriority).toBeUndefined();
  });

  test('is kept, and not attributed to an administrator, if hidden usage can explain it', () => {
    const { jobs, starts } = simulateSnapshot({ pending: ['Priority: 1238', 'Priority: 4321'] });
    expect(starts[43]).toBe(3000);
    expect(jobs.get(42)).toMatchObject({ fixedPriority: 1238, isPrioritySetByAdmin: false });
  });

  test('is recomputed if it matches the fair-share rank of earlier usage', () => {
    expect(simulateSnapshot({ pending: ['Priority: 7504', 'Priority: 10003'], extraSection: USAGE }).starts[42]).toBe(
      3000,
    );
  });

  test.for([
    { usageSec: 1000, expected: undefined },
    { usageSec: 1_000_000, expected: 2000 },
  ])('has a classic factor that may lag by one period of a usage of $usageSec s', ({ usageSec, expected }) => {
    const { jobs } = simulateSnapshot({
      setup: 'config: {PriorityWeightFairshare: 10000, PriorityFlags: NO_FAIR_TREE}',
      job43User: 'carol',
      pending: ['Priority: 10000', 'Priority: 2000'],
      extraSection: USAGE.replaceAll('100', `${usageSec}`),
    });
    expect(jobs.get(43).fixedPriority).toBe(expected);
  });

  test('gives a new job of the association the same fair-share factor until the next calculation', () => {
    const text = formatSnapshot({ pending: ['Priority: 7504', 'Priority: 10003'], extraSection: USAGE });
    const files = { 'now.yaml': text, 'top.yaml': 'extends: now.yaml\njobs: [{user: alice, runtime: 1m}]' };
    const { state } = new Simulation(loadScenario('top.yaml', { read: (path) => files[path] }).scenario).runUntil(121);
    const [job] = state.submissions.get(44).members;
    expect(computeFairShareTerm(state, job.partitionRequests[0])).toBe(7500);
  });

  test('is recomputed if a weight is overridden', () => {
    const pending = ['Priority: 1238', 'Priority: 4321'];
    expect(simulateSnapshot({ pending }, { set: ['config.PriorityWeightFairshare=0'] }).starts[42]).toBe(3000);
  });

  test('does not lower the priorities of new jobs if an administrator lowered it under priority/basic', () => {
    const snapshot = {
      setup: 'config: {PriorityType: priority/basic}',
      pending: ['Priority: 5', 'Priority: 4294901700'],
    };
    const { starts } = simulateSnapshot(snapshot, {
      overlay: 'jobs: [{user: bob, runtime: 1h, sbatch: --gres=gpu:2}]',
    });
    expect(starts[44]).toBeLessThan(starts[42]);
  });

  test('is detected as set by an administrator in a recording of real Slurm', async () => {
    const { state } = new Simulation(await readCluster('unusual'));
    const fixedPriorityJobs = state.listLiveJobs((job) => job.fixedPriority !== undefined);
    expect(fixedPriorityJobs).toMatchObject([{ fixedPriority: 7777, isPrioritySetByAdmin: true }]);
  });
});

describe('the jobs of a scenario that extends a snapshot', () => {
  test('get the next ids, and by default are submitted one second after the snapshot', () => {
    const { records } = simulateSnapshot(
      {},
      { overlay: 'jobs: [{user: dan, runtime: 1m}, {user: dan, runtime: 1m, at: 1h}]' },
    );
    expect(records.map(({ spec }) => ({ id: spec.id, at: spec.at })).slice(2)).toEqual([
      { id: 43, at: -1800 },
      { id: 44, at: 121 },
      { id: 45, at: HOUR },
    ]);
  });

  test("are merged into the snapshot's jobs with the same id", () => {
    expect(simulateSnapshot({}, { overlay: 'jobs: [{id: 41, runtime: 80m}]' }).starts[42]).toBe(600);
  });

  test("replace the snapshot's jobs if `snapshot` is null", () => {
    const { starts } = simulateSnapshot({}, { overlay: 'snapshot: null\njobs: [{user: dan, runtime: 1m}]' });
    expect(starts).toEqual({ 1: 0 });
  });
});

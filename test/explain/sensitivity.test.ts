// A result from a snapshot is conclusive only if no unseen value can change it.
import { describe, expect, test } from 'vitest';
import { parse, why } from '../../src/index.ts';

/** Job 41 holds both nodes until 10:00. Job 42 is ahead of job 43, which is explained. */
function explainLastJob({ setup = '', sbatch, fields = '', lastSbatch = '-t 30', lastFields, extra = '' }) {
  const times = 'EligibleTime: 2025-03-03T08:30, AccrueTime: 2025-03-03T08:30';
  const scenario = parse(`start: 2025-03-03T09:10
config: {PriorityType: priority/basic}
${setup}
nodes: {'c[1-2]': {CPUs: 8}}
partitions: {cpu: {Nodes: 'c[1-2]', Default: YES, OverSubscribe: EXCLUSIVE}}
jobs:
  - {id: 41, at: 2025-03-03T08:00, user: carol, runtime: 2h, sbatch: -N 2 -t 2:00:00}
  - {id: 42, at: 2025-03-03T08:30, user: bob, runtime: 1h, sbatch: ${sbatch}}
  - {id: 43, at: 2025-03-03T08:30, user: alice, runtime: 30m, sbatch: ${lastSbatch}}
snapshot:
  format: 1
  at: 2025-03-03T09:12
  ${extra}
  running:
    - {JobId: 41, StartTime: 2025-03-03T08:00, Partition: cpu, TimeLimit: 2:00:00, Nodes: ['c[1-2] CPU_IDs=0-7 Mem=0']}
  pending:
    - {JobId: 42, Priority: 20, Reason: Resources, ${times}, ${fields}}
    - {JobId: 43, ${times}, ${lastFields ?? 'Priority: 10, Reason: Priority'}}
`);
  return why(scenario, { jobs: ['43'] })[0];
}

const CURRENT_PLAN = 'last_backfill: 2025-03-03T09:12';
const NODE_RANGE = { sbatch: '-N 1-2 -t 60', fields: 'AlternativeSbatch: -N 1-2 --use-min-nodes -t 60' };
const expectStartAt = (time) => `Priority: 10, Reason: Priority, ExpectedStart: 2025-03-03T${time}`;

describe('an ambiguous request', () => {
  test('gives a caveat that names the job if it moves the start', () => {
    expect(explainLastJob(NODE_RANGE).caveats).toMatchObject([{ setting: 'job.NumNodes', jobs: [42] }]);
  });

  test('gives no caveat if the start is the same', () => {
    expect(explainLastJob({ ...NODE_RANGE, lastSbatch: '-N 2 -t 30' }).conclusive).toBe(true);
  });

  test("gives no caveat if Slurm's expected start refutes the alternative", () => {
    const lastFields = expectStartAt('11:00');
    expect(explainLastJob({ ...NODE_RANGE, lastFields, extra: CURRENT_PLAN }).conclusive).toBe(true);
  });

  test('gives a caveat to the fix for a held job, whose own result is conclusive', () => {
    const { conclusive, fixes } = explainLastJob({ ...NODE_RANGE, lastFields: 'Priority: 0, Reason: JobHeldUser' });
    expect(conclusive).toBe(true);
    expect(fixes[0].summary).toContain('Slurm may decide otherwise (job.NumNodes');
  });
});

describe("Slurm's expected start", () => {
  test.for([
    { time: '11:00', extra: CURRENT_PLAN, expected: [] },
    { time: '12:00', extra: CURRENT_PLAN, expected: ['squeue --start'] },
    { time: '12:00', extra: `last_backfill: 2025-03-03T09:11\n  last_job_end: 2025-03-03T09:12`, expected: [] },
  ])('of $time gives the caveats $expected with $extra', ({ time, extra, expected }) => {
    const { caveats } = explainLastJob({ sbatch: '-N 2 -t 60', lastFields: expectStartAt(time), extra });
    expect(caveats.map(({ setting }) => setting)).toEqual(expected);
  });

  test('is not compared if a job without one was submitted in the second of the cycle', () => {
    const options = { sbatch: '-N 2 -t 60', lastFields: expectStartAt('10:00'), extra: CURRENT_PLAN };
    expect(explainLastJob(options).conclusive).toBe(false);
    expect(explainLastJob({ ...options, fields: 'SubmitTime: 2025-03-03T09:12' }).conclusive).toBe(true);
  });

  test('overrides the verdict that no node can run the job', () => {
    const result = explainLastJob({ sbatch: '-t 60', lastSbatch: '-c 9 -t 30', lastFields: expectStartAt('11:00') });
    expect(result).toMatchObject({ verdict: 'waits', conclusive: false });
  });
});

describe("an administrator's fix", () => {
  const findAdminFix = ({ fixes }) => fixes.find(({ by }) => by === 'admin').summary;
  const overMaxWall = {
    setup:
      'qos: {normal: {MaxWall: 60}}\naccounts: {lab: {}}\nusers: {alice: {Account: lab}, bob: {Account: lab}, carol: {Account: lab}}',
    lastSbatch: '-t 90',
    lastFields: 'Priority: 10, Reason: QOSMaxWallDurationPerJobLimit',
  };

  test('names the jobs whose time limit may come from the MaxWall that it raises', () => {
    expect(findAdminFix(explainLastJob({ ...overMaxWall, sbatch: '-t 60' }))).toContain('time limit of job 42');
    expect(findAdminFix(explainLastJob({ ...overMaxWall, sbatch: '-t 50' }))).not.toContain('time limit of job');
  });

  test("names the jobs whose time limit an association's MaxWall replaces if root has set it", () => {
    const result = explainLastJob({
      setup: overMaxWall.setup
        .replace('MaxWall: 60', 'MaxTRESPerJob: node=1')
        .replace('lab: {}', 'lab: {MaxWall: 200}'),
      sbatch: '-t 50',
      lastSbatch: '-N 2 -t 30',
      lastFields: 'Priority: 10, Reason: QOSMaxNodePerJobLimit',
    });
    expect(findAdminFix(result)).toContain('time limit of jobs 42 and 43');
  });

  test('has the caveats on timing that a job which never starts does not have', () => {
    const setup = `${overMaxWall.setup}\ncaveats: {config.SlurmctldParameters: not seen}`;
    const result = explainLastJob({ ...overMaxWall, setup, sbatch: '-t 50' });
    expect(result.conclusive).toBe(true);
    expect(findAdminFix(result)).toContain('Slurm may decide otherwise (config.SlurmctldParameters');
  });
});

test('a fix lists the pending tasks of an array, since scontrol fails on its id if another task has ended', () => {
  const lastFields = 'Tasks: 2-3, Priority: 0, Reason: JobHeldUser';
  const { fixes } = explainLastJob({ sbatch: '-t 60', lastSbatch: '-t 30 -a 2-3', lastFields });
  expect(fixes[0].command).toMatch(/^scontrol release '?43_\[2-3]/);
});

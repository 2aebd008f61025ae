// sacct's output as a trace: sizes, time zones and caveats.
import { describe, expect, test } from 'vitest';
import { parse, run } from '../../src/index.ts';

const CLUSTER = `
start: 2025-01-06T00:00
config: {DefMemPerCPU: 100, SelectTypeParameters: "CR_Core_Memory,CR_ONE_TASK_PER_CORE"}
nodes:
  n[1-2]: {CPUs: 8, Sockets: 1, CoresPerSocket: 4, ThreadsPerCore: 2, RealMemory: 8000}
  g[1-2]: {CPUs: 4, RealMemory: 8000, Gres: "gpu:2"}
partitions:
  p: {Nodes: "n[1-2]", Default: YES}
  gpu: {Nodes: "g[1-2]", DefCpuPerGPU: 2}
accounts: {lab: {}}
users: {DEFAULT: {Account: lab}}
trace: sacct.txt
`;

const ROW = {
  JobID: '1',
  User: 'ann',
  Account: 'lab',
  Partition: 'p',
  Submit: '2025-01-06T00:00:00',
  Start: '2025-01-06T00:00:00',
  End: '2025-01-06T00:05:00',
  State: 'COMPLETED',
  Timelimit: '01:00:00',
  AllocTRES: 'cpu=2,mem=200M,node=1',
};

/** Replays ROW with `cells` applied. A column whose value is undefined is omitted. */
function runReplay(cells, timezone = 'UTC') {
  const row = Object.entries({ ...ROW, ...cells }).filter(([, value]) => value !== undefined);
  const read = () => [0, 1].map((index) => row.map((entry) => entry[index]).join('|')).join('\n');
  const { jobs, caveats } = run(parse(`${CLUSTER}timezone: ${timezone}`, { read }));
  return { job: jobs[0], caveats: caveats.map(({ message }) => message) };
}

// All rows except the last are from real sacct output.
test.for([
  { Partition: 'p', ReqTRES: 'cpu=2,mem=200M,node=1', AllocTRES: 'cpu=4,mem=400M,node=1' },
  { Partition: 'p', ReqTRES: 'cpu=4,mem=400M,node=1', AllocTRES: 'cpu=8,mem=800M,node=1' },
  { Partition: 'gpu', ReqTRES: 'cpu=6,gres/gpu=2,mem=600M,node=1', AllocTRES: 'cpu=6,gres/gpu=4,mem=600M,node=2' },
  { Partition: 'gpu', ReqTRES: 'cpu=1,gres/gpu=1,mem=100M,node=1', AllocTRES: 'cpu=4,gres/gpu=2,mem=400M,node=1' },
  { Partition: 'gpu', ReqTRES: 'cpu=1,gres/gpu=2,mem=100M,node=1', AllocTRES: 'cpu=1,gres/gpu=2,mem=100M,node=1' },
])(
  'in $Partition, a job that requested $ReqTRES is replayed with the recorded $AllocTRES',
  ({ Partition, ReqTRES, AllocTRES }) => {
    const { job, caveats } = runReplay({ Partition, ReqTRES, AllocTRES });
    const allocated = job.tres.split(',').filter((item) => !item.startsWith('billing'));
    expect(allocated.sort().join()).toBe(AllocTRES);
    expect(caveats).toEqual([]);
  },
);

test('account names are case-insensitive', () => {
  expect(runReplay({ Account: 'LAB' })).toMatchObject({ job: { state: 'COMPLETED' }, caveats: [] });
});

test.for([
  {
    cells: { AllocTRES: undefined, AllocCPUS: '2', ReqMem: '1G' },
    expectedMessage: 'there is no column AllocTRES, so no job requests a GPU',
  },
  { cells: { Timelimit: undefined }, expectedMessage: 'there is no column Timelimit' },
  { cells: { Partition: undefined }, expectedMessage: 'there is no column Partition' },
  { cells: { User: undefined }, expectedMessage: 'list no User' },
  { cells: { QOS: 'long' }, expectedMessage: 'without their QOS where the scenario does not have it: long' },
  { cells: { Partition: 'gpu2' }, expectedMessage: "jobs ran in the partition 'gpu2'" },
  { cells: { JobID: '1+0' }, expectedMessage: 'heterogeneous' },
  { cells: { Reservation: 'course' }, expectedMessage: 'ran in a reservation' },
  { cells: { Timelimit: '00:01:00' }, expectedMessage: 'completed after their time limit' },
  { cells: { End: '2025-01-05T23:55:00' }, expectedMessage: 'end before they start' },
])('a row with $cells produces a caveat', ({ cells, expectedMessage }) =>
  expect(runReplay(cells).caveats).toEqual([expect.stringContaining(expectedMessage)]),
);

test.for([
  { cells: { Timelimit: undefined, Timelimt: '5' }, expectedMessage: "sacct has no column 'timelimt'" },
  { cells: { Partition: 'GPU' }, expectedMessage: "there is no partition 'GPU'" },
  { cells: { JobID: '1001.0' }, expectedMessage: "the job ID '1001.0' has a decimal point" },
])('rejects a row with $cells', ({ cells, expectedMessage }) =>
  expect(() => runReplay(cells)).toThrow(expectedMessage),
);

describe('across a daylight saving time transition', () => {
  const createRun = (Start, End) => ({ Submit: Start, Start, End });
  const spring = createRun('2025-03-30T01:30:00', '2025-03-30T03:20:00');
  const autumn = createRun('2025-10-26T02:40:00', '2025-10-26T02:10:00');

  test.for([
    { cells: spring, minutes: 50 },
    { cells: autumn, minutes: 30 },
  ])(
    'a job from $cells.Start runs $minutes minutes with a time zone or ElapsedRaw, and is an error with neither',
    ({ cells, minutes }) => {
      for (const { job } of [runReplay(cells, 'Europe/Paris'), runReplay({ ...cells, ElapsedRaw: minutes * 60 })]) {
        expect(job.state).toBe('COMPLETED');
        expect(job.end - job.start).toBe(minutes * 60);
      }
      expect(runReplay({ ...cells, ElapsedRaw: minutes * 60 }).caveats).toEqual([
        expect.stringContaining('set `timezone`'),
      ]);
      expect(() => runReplay(cells)).toThrow('clocks may have changed');
    },
  );

  test('a time in the repeated hour produces a caveat, unless the other columns disambiguate it', () => {
    const cells = createRun('2025-10-26T02:30:00', '2025-10-26T03:10:00');
    expect(runReplay({ ...cells, Timelimit: '02:00:00' }, 'Europe/Paris').caveats).toEqual([
      expect.stringContaining('repeats'),
    ]);
    expect(runReplay({ ...cells, ElapsedRaw: 2400 }, 'Europe/Paris').caveats).toEqual([]);
  });

  test('a trace from before `start` is shifted, keeping its day of the week and local time', () => {
    const { job } = runReplay(createRun('2023-06-10T10:00:00', '2023-06-10T11:00:00'), 'Europe/Paris');
    expect(job.submit).toBe(5 * 86400 + 10 * 3600);
  });
});

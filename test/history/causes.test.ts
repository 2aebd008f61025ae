import { describe, expect, test } from 'vitest';
import { history, load } from '../../src/index.ts';
import { GPU_LIMIT, getMinutesByCause, LIMITED_JOBS, loadLog } from './support.ts';

const FULL_CLUSTER = ['g1', 'g2'].map((node) => ({ user: 'bob', gpus: 2, start: 0, end: 30, node }));
const DRAIN = { at: '0s', command: 'scontrol update NodeName=g[1-2] State=DRAIN Reason=repair' };
const RESUME = { at: '30m', command: 'scontrol update NodeName=g[1-2] State=RESUME' };
const MAINTENANCE = {
  at: '0s',
  command: 'scontrol create reservation ReservationName=m StartTime=now Duration=30 Nodes=ALL Users=root Flags=MAINT',
};
const LATE_JOB = { start: 30, end: 40 };

test.for([
  { name: 'a job that nothing blocks', jobs: [LATE_JOB], expected: { unexplained: 30 } },
  { name: 'a start by the next pass', jobs: [{ start: 1, end: 9 }], expected: { scheduler: 1 } },
  { name: 'a full cluster', jobs: [...FULL_CLUSTER, LATE_JOB, LATE_JOB], expected: { resources: 30, priority: 30 } },
  { name: 'a job that is cancelled while pending', jobs: [...FULL_CLUSTER, { end: 10 }], expected: { resources: 10 } },
  { name: 'tasks that are still pending', jobs: [...FULL_CLUSTER, { id: '7_[1-3]' }], expected: { resources: 90 } },
  { name: 'drained nodes', jobs: [LATE_JOB], events: [DRAIN, RESUME], expected: { 'node-state': 30 } },
  { name: 'a reservation', jobs: [LATE_JOB], events: [MAINTENANCE], expected: { reservation: 30 } },
  { name: 'a hold in Reason', jobs: [{ ...LATE_JOB, eligible: 30, reason: 'JobHeldUser' }], expected: { hold: 30 } },
  {
    name: 'a dependency in SubmitLine',
    jobs: [{ ...LATE_JOB, eligible: 30, submitLine: 'sbatch -d afterok:9 job.sh' }],
    expected: { dependency: 30 },
  },
  {
    name: "an excluded node in SubmitLine, but not the script's arguments",
    jobs: [FULL_CLUSTER[0], { ...LATE_JOB, submitLine: 'sbatch -x g2 job.sh --no-such-option' }],
    expected: { resources: 30 },
  },
  {
    name: 'a throttle that shows only in the eligible times',
    jobs: [
      { id: '7_1', start: 0, end: 30 },
      { id: '7_2', ...LATE_JOB, eligible: 30 },
    ],
    expected: { limit: 30 },
  },
  {
    name: 'a free node that backfill keeps for a job ahead',
    jobs: [
      { user: 'bob', start: 0, end: 30, timeLimit: 30 },
      { user: 'bob', gpus: 2, start: 30, end: 40, submitLine: 'sbatch -w g1 job.sh' },
      { start: 40, end: 50, submitLine: 'sbatch -w g1 job.sh' },
    ],
    expected: { resources: 40, priority: 30 },
  },
  {
    name: 'a limit that the recorded start exceeds',
    jobs: [{ ...LATE_JOB, gpus: 2 }],
    set: ['qos.normal.MaxTRESPerJob=gres/gpu=1'],
    expected: { unexplained: 30 },
  },
])('attributes the wait with $name', ({ jobs, expected, ...options }) => {
  expect(getMinutesByCause(history(loadLog(jobs, options)))).toEqual(expected);
});

describe('with a limit', () => {
  const scenario = loadLog([...LIMITED_JOBS, { user: 'bob', submit: 10, start: 20, end: 20, node: 'g2' }], {
    set: [GPU_LIMIT],
  });
  const result = history(scenario);

  test('gives its setting, and the GPU-hours that were free meanwhile', () => {
    expect(result.causes).toEqual([
      { kind: 'limit', setting: 'qos.normal.MaxTRESPerUser', waitSec: 12 * 3600, idleGpuHours: 6 },
    ]);
  });

  test('every breakdown adds up to the total', () => {
    for (const parts of [...Object.values(result.groups), result.timeline]) {
      const causes = parts.flatMap((part) => [...part.causes, { waitSec: part.unexplainedWaitSec }]);
      expect(causes.reduce((sum, { waitSec }) => sum + waitSec, 0)).toBe(12 * 3600 + 600);
    }
  });

  test.for([
    { options: { from: '30m', to: '90m' }, expected: { 'qos.normal.MaxTRESPerUser': 30 * 6 + 30 * 4 } },
    { options: { user: 'bob' }, expected: { unexplained: 10 } },
  ])('counts only the waiting within $options', ({ options, expected }) => {
    expect(getMinutesByCause(history(scenario, options))).toEqual(expected);
  });
});

test.for([
  { jobs: [{ submit: 10, start: 5, end: 20 }], expected: '1 of the rows start or end before they are submitted' },
  { jobs: [...FULL_CLUSTER, { start: 5, end: 9 }], expected: '1 of the recorded starts do not fit' },
  { jobs: Array(9).fill({ start: 0, end: 9 }), expected: '7 of the recorded starts do not fit' },
  { jobs: [{ ...LATE_JOB, node: 'x9' }], expected: '1 of the rows ran on nodes that the scenario does not have' },
  { jobs: [{ ...LATE_JOB, eligible: 30 }], expected: '1 of the jobs became eligible late' },
  { jobs: [{ ...LATE_JOB, reason: 'AssocGrpGRES' }], expected: 'the Reason AssocGrpGRES for 1 of the jobs' },
])('has the caveat "$expected"', ({ jobs, expected }) => {
  expect(history(loadLog(jobs)).caveats).toMatchObject([{ message: expect.stringContaining(expected) }]);
});

test('counts a job once if overlapping reports list it twice', () => {
  expect(history(loadLog([{ id: 1 }, { id: 1, ...LATE_JOB }])).totalWaitSec).toBe(1800);
});

test.for([
  { call: () => history(load('cfca/example-1')), expected: 'no job of the scenario has a recorded start' },
  { call: () => history(loadLog([LATE_JOB]), { from: '2d' }), expected: 'the period is outside the log' },
  { call: () => history(loadLog([LATE_JOB]), { user: 'anne' }), expected: "no job of the user 'anne'" },
])('throws "$expected"', ({ call, expected }) => {
  expect(call).toThrow(expected);
});

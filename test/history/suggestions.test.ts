import { expect, test } from 'vitest';
import { history } from '../../src/index.ts';
import { formatMinute, GPU_LIMIT, LIMITED_JOBS, loadLog } from './support.ts';

const shiftJobs = (jobs, minutes) =>
  jobs.map(({ submit = 0, start, end, ...job }) => ({
    ...job,
    submit: submit + minutes,
    start: start + minutes,
    end: end + minutes,
  }));
const UNLIMITED_JOBS = ['g1', 'g1', 'g2', 'g2'].map((node) => ({ start: 0, end: 30, node }));

test.for([
  { name: 'a limit', jobs: LIMITED_JOBS, expected: { set: [GPU_LIMIT], events: [] } },
  {
    name: 'the limit whose Reason Slurm recorded',
    jobs: LIMITED_JOBS.map((job) => ({ ...job, reason: job.start > 0 ? 'QOSGrpJobsLimit' : 'None' })),
    expected: { set: ['qos.normal.GrpJobs=2'] },
  },
  {
    name: 'a limit that began on a date',
    jobs: [...UNLIMITED_JOBS, ...shiftJobs(LIMITED_JOBS, 60)],
    expected: {
      set: [],
      events: [{ at: formatMinute(60), command: 'sacctmgr -i modify qos normal set MaxTRESPerUser=gres/gpu=2' }],
    },
  },
  {
    name: 'a limit that ended on a date',
    jobs: [...LIMITED_JOBS, ...shiftJobs(UNLIMITED_JOBS, 300)],
    expected: { events: [{ at: formatMinute(0) }, { at: formatMinute(300) }] },
  },
  {
    name: 'an outage',
    jobs: [
      { gpus: 2, start: 0, end: 100 },
      { user: 'bob', gpus: 2, submit: 10, start: 50, end: 100, node: 'g2' },
    ],
    expected: {
      events: [
        { at: formatMinute(10), command: 'scontrol update NodeName=g2 State=DRAIN Reason=inferred' },
        { at: formatMinute(50), command: 'scontrol update NodeName=g2 State=RESUME' },
      ],
    },
  },
])('suggests $name, and with it the model explains everything', ({ jobs, expected }) => {
  const { suggestions, totalWaitSec, unexplainedWaitSec } = history(loadLog(jobs));
  expect(unexplainedWaitSec).toBe(totalWaitSec);
  expect(suggestions[0]).toMatchObject({ ...expected, waitSec: totalWaitSec });
  for (const suggestion of suggestions)
    expect(history(loadLog(jobs, suggestion))).toMatchObject({ unexplainedWaitSec: 0, suggestions: [], caveats: [] });
});

test('suggests a lower value for a limit that the scenario has', () => {
  const { suggestions } = history(loadLog(LIMITED_JOBS, { set: ['qos.normal.MaxTRESPerUser=gres/gpu=3'] }));
  expect(suggestions[0].set).toEqual([GPU_LIMIT]);
});

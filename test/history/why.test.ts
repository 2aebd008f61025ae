import { expect, test } from 'vitest';
import { why } from '../../src/index.ts';
import { GPU_LIMIT, LIMITED_JOBS, loadLog } from './support.ts';

test('tells a recorded wait with the limit, the jobs that used it, and what would have started it sooner', () => {
  const [job] = why(loadLog(LIMITED_JOBS, { set: [GPU_LIMIT] }), { jobs: [3] });
  expect(job).toMatchObject({ recorded: true, start: 3600, conclusive: true, periods: [{ from: 0, to: 3600 }] });
  expect(job.blockers[0]).toMatchObject({ setting: 'qos.normal.MaxTRESPerUser', used: 2, heldBy: ['1', '2'] });
  expect(job.fixes[0]).toMatchObject({ by: 'admin', start: 0, summary: expect.stringContaining('had not applied') });
});

test('is inconclusive if the model would have started the job, and offers no fix', () => {
  const [job] = why(loadLog(LIMITED_JOBS), { jobs: [3] });
  expect(job).toMatchObject({ start: 3600, conclusive: false, periods: [{ unexplained: true }], fixes: [] });
});

test('finds that a time limit close to the run time would have let backfill start the job', () => {
  const submitLine = 'sbatch -w g1 job.sh';
  const scenario = loadLog([
    { user: 'bob', start: 0, end: 30, timeLimit: 30 },
    { user: 'bob', gpus: 2, start: 30, end: 40, submitLine },
    { start: 40, end: 50, submitLine },
  ]);
  expect(why(scenario, { jobs: [3] })[0].fixes[0]).toMatchObject({
    by: 'user',
    command: 'sbatch --time=00:11:00',
    start: 0,
  });
});

test('offers no other partition that the same limit covers', () => {
  const set = [GPU_LIMIT, 'partitions.other.Nodes=g2'];
  const [{ fixes }] = why(loadLog(LIMITED_JOBS, { set }), { jobs: [3] });
  expect(fixes.map(({ by }) => by)).toEqual(['admin', 'admin']);
});

test('without IDs, lists the jobs that waited, or those that were pending at a time', () => {
  const scenario = loadLog(LIMITED_JOBS, { set: [GPU_LIMIT] });
  expect(why(scenario).map(({ id }) => id)).toEqual(['3', '4', '5', '6', '7', '8']);
  expect(why(scenario, { at: '150m' }).map(({ id }) => id)).toEqual(['7', '8']);
});

test('rejects an ID that the log does not have', () => {
  expect(() => why(loadLog(LIMITED_JOBS), { jobs: [99] })).toThrow('there is no job 99');
});

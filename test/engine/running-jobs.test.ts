import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RunningJobs } from '../../src/engine/state/running-jobs.ts';
import { NEVER } from '../../src/model/units.ts';

test('running jobs stay sorted by expected end and list order while hundreds are added and removed', async () => {
  const endLists = fc.array(fc.nat(40), { minLength: 300, maxLength: 500 });
  await fc.assert(
    fc.property(endLists, (expectedEnds) => {
      const runningJobs = new RunningJobs();
      let expectedJobs = [];
      const expectSorted = () => {
        expectedJobs.sort((a, b) => a.expectedEnd - b.expectedEnd || a.listOrder - b.listOrder);
        expect(runningJobs.jobs.map((job) => job.listOrder).join()).toBe(
          expectedJobs.map((job) => job.listOrder).join(),
        );
        const [firstEnd, lastEnd] = [expectedJobs[0], expectedJobs.at(-1)].map((job) => job?.expectedEnd ?? NEVER);
        expect(runningJobs.size).toBe(expectedJobs.length);
        expect(runningJobs.firstEnd).toBe(firstEnd);
        expect(runningJobs.lastEnd).toBe(lastEnd);
      };
      const jobs = expectedEnds.map((expectedEnd, listOrder) => ({ expectedEnd, listOrder }));
      for (const job of jobs) {
        runningJobs.add(job);
        expectedJobs.push(job);
        expectSorted();
      }
      for (const job of jobs) {
        runningJobs.remove(job);
        expectedJobs = expectedJobs.filter((other) => other !== job);
        expectSorted();
      }
    }),
    { numRuns: 5, seed: 2411 },
  );
});

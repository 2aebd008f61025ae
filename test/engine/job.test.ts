import { expect, test } from 'vitest';
import { Job } from '../../src/engine/state/job.ts';

test('a copy of a job has every field of the original', () => {
  const job = new Job({ spec: { runtimeSec: 1 } }, {}, 0);
  for (const field of Object.keys(job)) if (field !== 'submission') job[field] = `the original's ${field}`;
  expect({ ...job.copy() }).toEqual({ ...job, observerData: undefined });
});

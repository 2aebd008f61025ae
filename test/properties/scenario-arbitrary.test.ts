import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { FIXED_SEED } from './random-scenario.ts';
import { ScenarioArbitrary } from './scenario-arbitrary.ts';

test('a failing scenario shrinks to the one job and the one setting that cause the failure', async () => {
  const failures = [];
  const property = fc.property(new ScenarioArbitrary({ maxJobCount: 20 }), (scenario) => {
    const isFailing =
      'PriorityMaxAge' in scenario.config && scenario.jobs.some(({ sbatch }) => /--gres=gpu/.test(sbatch));
    if (isFailing) failures.push(scenario);
    return !isFailing;
  });
  await expect(fc.assert(property, { seed: FIXED_SEED })).rejects.toThrow('Property failed');
  const [original, shrunk] = [failures[0], failures.at(-1)];
  expect(original.jobs).toHaveLength(20);
  expect(shrunk.jobs).toHaveLength(1);
  expect(Object.keys(shrunk.config)).toEqual(['SchedulerParameters', 'PriorityMaxAge']);
});

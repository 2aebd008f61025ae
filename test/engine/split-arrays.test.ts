import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { load } from '../support/load.ts';

test.each([{ name: 'requeued-tasks' }, { name: 'updated-task' }])(
  'both paths start the tasks of a split array at the same times: $name',
  ({ name }) => {
    const scenario = load(`test/engine/split-arrays/${name}.yaml`);
    const listStartTimes = (skipping) =>
      new Simulation(scenario, { skipping })
        .runUntil(4000)
        .outcome()
        .jobs.map(({ run }) => run?.start);
    expect(listStartTimes(true)).toEqual(listStartTimes(false));
  },
);

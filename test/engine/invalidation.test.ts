// Each case makes the fast path differ from the reference scheduler if one of its invalidations is removed. The random-*
// cases are generated scenarios on which the shadow mode has found a difference.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { load } from '../support/load.ts';

const SCENARIO_DIRECTORY = 'test/engine/invalidation';
const END_TIME = 5400;

test.each(readdirSync(SCENARIO_DIRECTORY))('both paths agree on %s', (fileName) => {
  const scenario = load(`${SCENARIO_DIRECTORY}/${fileName}`);
  // Each option disables some optimizations, and adds values to the comparison.
  for (const options of [{ reasons: false }, { reasons: true }, { estimates: true }])
    expect(() => runWithShadow(new Simulation(scenario, options), END_TIME)).not.toThrow();
});

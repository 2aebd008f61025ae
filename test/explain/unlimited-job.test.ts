import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, why } from '../../src/index.ts';

test('the search for fixes terminates when the fixed job runs for a year', () => {
  const scenario = parse(readFileSync(`${import.meta.dirname}/unlimited-job.yaml`, 'utf8'));
  const [{ fixes }] = why(scenario, { jobs: ['2'] });
  expect(fixes.map(({ command }) => command)).toContain('scontrol update NodeName=g5 State=RESUME');
});

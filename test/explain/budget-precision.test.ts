import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, why } from '../../src/index.ts';

const SNAPSHOT = readFileSync(`${import.meta.dirname}/budget-precision.yaml`, 'utf8');

test('a start is inconclusive if a budget runs out during the wait', () => {
  // Real Slurm started the job 10 minutes after the simulated start.
  const [result] = why(parse(SNAPSHOT), { jobs: ['61'] });
  expect(result.caveats.map(({ setting }) => setting)).toContain('scontrol show assoc_mgr');
});

test('a start is conclusive if the rounding of the usage moves it by under 1% of the wait', () => {
  const [result] = why(parse(SNAPSHOT.replace('GrpTRESMins: cpu=1230', 'GrpTRESMins: cpu=2000')), { jobs: ['61'] });
  expect(result).toMatchObject({ verdict: 'waits', conclusive: true });
});

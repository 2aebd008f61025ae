import { expect, test } from 'vitest';
import { parseSbatchTest } from '../../../src/scenario/live/sbatch-test.ts';

test.for([
  { message: 'Invalid time specified', expected: 'unplaced' },
  { message: 'Job can not start due to maintenance reservation.', expected: 'unplaced' },
  { message: 'Invalid qos specification', expected: 'rejected' },
])('sbatch --test-only failing with $message means $expected', ({ message, expected }) => {
  const result = { status: 1, stdout: '', stderr: `allocation failure: ${message}` };
  expect(parseSbatchTest(result, { epochSec: 0, timezone: 'UTC' }).status).toBe(expected);
});

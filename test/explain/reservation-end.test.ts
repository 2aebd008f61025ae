import { expect, test } from 'vitest';
import { why } from '../../src/index.ts';
import { loadText } from '../support/load.ts';

test.for([
  { flags: 'NO_HOLD_JOBS_AFTER_END', isNever: false },
  { flags: 'NO_HOLD_JOBS_AFTER_END,DAILY', isNever: true },
  { flags: 'IGNORE_JOBS', isNever: true },
])('a job too large for a reservation with $flags has the verdict never: $isNever', ({ flags, isNever }) => {
  const scenario = loadText(`
config: {DefMemPerCPU: 1}
nodes: {'n[1-2]': {CPUs: 4, RealMemory: 100}}
partitions: {main: {Nodes: ALL, Default: YES}}
jobs: [{at: 1m, user: alice, runtime: 1m, sbatch: -n 8 -t 5 --reservation=class}]
events:
  - at: 0
    command: scontrol create reservation ReservationName=class StartTime=now+600 Duration=20 Users=alice Nodes=n1 Flags=${flags}`);
  const [{ verdict }] = why(scenario, { at: 900, jobs: [1] });
  expect(verdict === 'never').toBe(isNever);
});

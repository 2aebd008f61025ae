import { expect, test } from 'vitest';
import { parse, why } from '../../src/index.ts';

const formatSnapshot = (timeLimit) => `start: 2025-03-03T09:00
nodes: {c1: {CPUs: 1}}
partitions: {cpu: {Nodes: c1, Default: YES, MaxTime: 240}}
qos: {normal: {MaxTRESRunMinsPerUser: cpu=900}}
jobs:
  - {id: 1, at: 2025-03-03T08:00, user: bob, runtime: unknown, sbatch: -t 120}
  - {id: 2, at: 2025-03-03T08:30, user: alice, runtime: unknown, sbatch: -t ${timeLimit}}
snapshot:
  format: 1
  at: 2025-03-03T09:02
  running: [{JobId: 1, StartTime: 2025-03-03T08:00, Partition: cpu, TimeLimit: 2:00:00, Nodes: [c1 CPU_IDs=0 Mem=0]}]
  pending: [{JobId: 2, Reason: MaxCpuRunMinsPerUser, AccrueTime: 2025-03-03T08:30}]
`;

test.for([
  { timeLimit: 240, conclusive: false },
  { timeLimit: 200, conclusive: true },
])('a limit on run minutes is believed if TimeLimit=$timeLimit may be the default', ({ timeLimit, conclusive }) => {
  expect(why(parse(formatSnapshot(timeLimit)), { jobs: ['2'] })[0]).toMatchObject({ conclusive });
});

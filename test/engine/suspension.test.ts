// Suspension outside the scheduler's decisions, which the recordings `suspend-*` cover.
import { expect, test } from 'vitest';
import { run, why } from '../../src/index.ts';
import { loadText } from '../support/load.ts';

const GANG_CLUSTER = `
config: {DefMemPerCPU: 1000, PreemptType: preempt/partition_prio, PreemptMode: "SUSPEND,GANG"}
nodes:
  n1: {CPUs: 8, RealMemory: 64000}
partitions:
  low: {Nodes: n1, Default: YES}
  high: {Nodes: n1, PriorityTier: 5}
jobs:
  - {at: 0, user: ana, runtime: 1h, sbatch: "-c 8 -t 90"}
  - {at: 10m, user: ben, runtime: 20m, sbatch: "-p high -c 8 -t 30"}
`;

test('a suspended job ends later by the time of its suspension', () => {
  expect(run(loadText(GANG_CLUSTER)).jobs).toMatchObject([{ end: 80 * 60 }, { start: 600 }]);
});

test('run and why report the state SUSPENDED', () => {
  const scenario = loadText(GANG_CLUSTER);
  expect(run(scenario, { until: '15m' }).jobs[0].state).toBe('SUSPENDED');
  expect(why(scenario, { jobs: [1], at: '15m' })).toMatchObject([{ state: 'SUSPENDED', conclusive: true }]);
});

test.for([
  { override: 'partitions.low.OverSubscribe=FORCE:1', caveatCount: 0 },
  { override: 'partitions.low.OverSubscribe=FORCE:2', caveatCount: 1 },
  { override: 'config.SelectType=select/linear', caveatCount: 1 },
])('GANG with $override has $caveatCount caveats', ({ override, caveatCount }) => {
  const { caveats } = loadText(GANG_CLUSTER, override);
  expect(caveats.filter(({ setting }) => setting === 'config.PreemptMode')).toHaveLength(caveatCount);
});

test('PreemptMode=SUSPEND without GANG is an error', () => {
  expect(() => loadText(GANG_CLUSTER, 'config.PreemptMode=SUSPEND')).toThrow('requires GANG');
});

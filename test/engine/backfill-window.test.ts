import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

// Job 3 could start when job 1 ends, at 47m. At first that is beyond bf_window, where job 2's plan does not conflict.
const scenario = loadText(`
config:
  DefMemPerCPU: 1000
  SchedulerParameters: bf_window=30
nodes:
  n[1-2]: {CPUs: 4, RealMemory: 8000}
partitions:
  all: {Nodes: ALL, Default: 'YES'}
qos:
  normal: {MaxTRESPerUser: mem=5G}
jobs:
  - {id: 1, user: bob, runtime: 47m, sbatch: -n 1 -t 47 -w n1}
  - {id: 4, user: dee, runtime: 37m, sbatch: -n 4 -t 37 -w n2}
  - {id: 2, at: 1m, user: cy, runtime: 1h, sbatch: -N 2 -t 60}
  - {id: 3, at: 2m, user: ann, runtime: 5m, sbatch: -N 2 -t 10 --exclusive}
`);

test('both paths agree when bf_window advances over a start that was beyond it', () => {
  const [fastPathJobs, referenceJobs] = [true, false].map(
    (skipping) => new Simulation(scenario, { skipping, reasons: true }).runUntil(3600).outcome().jobs,
  );
  expect(fastPathJobs).toEqual(referenceJobs);
});

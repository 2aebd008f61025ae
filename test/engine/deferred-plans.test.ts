import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

// At 29m, jobs 4 and 5 are planned for the very end of the window, so they reserve nothing. Job 8 is the fifth to be
// tested, one more than bf_max_job_test.
const scenario = loadText(`
config:
  DefMemPerCPU: 1000
  SchedulerParameters: bf_window=10,bf_max_job_test=4,bf_resolution=1
nodes:
  n1: {CPUs: 4, RealMemory: 8000}
  n2: {CPUs: 3, RealMemory: 8000, Gres: gpu:2}
partitions:
  all: {Nodes: ALL, Default: 'YES'}
qos:
  normal: {MaxTRESPerUser: cpu=3}
jobs:
  - {id: 1, at: 9m, user: bob, runtime: 40m, sbatch: -n 3 -t 30 -w n2}
  - {id: 4, at: 17m, user: cy, runtime: 20m, sbatch: --gres=gpu:1 -t 29}
  - {id: 5, at: 17m, user: cy, runtime: 20m, sbatch: --gres=gpu:1 -t 29}
  - {id: 6, at: 18m, user: bob, runtime: 9m, sbatch: -t 29}
  - {id: 7, at: 18m, user: bob, runtime: 9m, sbatch: -t 29}
  - {id: 8, at: 19m, user: cy, runtime: 1m, sbatch: -t 3}
`);

test.each([{ skipping: true }, { skipping: false }])(
  'a deferred plan counts towards bf_max_job_test (skipping: $skipping)',
  ({ skipping }) => {
    expect(new Simulation(scenario, { skipping }).run().outcome().jobs.at(-1).run.start).toBe(39 * 60);
  },
);

import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

test("running jobs count in a partition's new QOS after `set` replaces it, as after a reconfigure", () => {
  const scenario = loadText(`
nodes:
  n1: {CPUs: 8, RealMemory: 4000}
partitions:
  main: {Nodes: n1, Default: 'YES', QOS: old, DefMemPerCPU: 100}
  other: {Nodes: n1, QOS: old, DefMemPerCPU: 100}
qos:
  old: {MaxTRESPerUser: cpu=2}
  cap: {MaxTRESPerUser: cpu=2}
jobs:
  - {at: 0m, user: alice, runtime: 10m, sbatch: -c 2 -t 20}
  - {at: 2m, user: alice, runtime: 10m, sbatch: -c 2 -t 20}
  - {at: 2m, user: alice, runtime: 10m, sbatch: -c 2 -t 20 -p other}
events:
  - {at: 1m, set: partitions.main.QOS=cap}
`);
  const { jobs } = new Simulation(scenario).run().outcome();
  expect(jobs.map(({ run }) => run.start)).toEqual([0, 600, 120]);
});

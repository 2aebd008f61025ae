import { expect, test } from 'vitest';
import { parse, run, Simulation } from '../../src/index.ts';

test("run reports a caveat when a snapshot's pending job requests an unknown feature", () => {
  const scenario = parse(`
nodes: {n1: {CPUs: 1}}
partitions: {main: {Nodes: n1, Default: YES}}
jobs: [{id: 1, at: 0, user: alice, runtime: 1m, sbatch: -C removed}]
snapshot: {format: 1, at: 1m, pending: [{JobId: 1}]}`);
  expect(run(scenario).caveats).toMatchObject([{ setting: '--constraint', jobs: [1] }]);
  expect(run(new Simulation(scenario).scenario).caveats).toHaveLength(1);
});

import { expect, test } from 'vitest';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

const scenario = loadText(`
nodes:
  n1: {CPUs: 4, RealMemory: 4000}
partitions:
  all: {Nodes: n1, Default: 'YES'}
accounts:
  lab: {}
users:
  alice: {Account: lab}
jobs:
  - {id: 1, at: 0m, user: alice, runtime: 10m, sbatch: -c 4 -t 10}
  - {id: 2, at: 0m, user: alice, runtime: 30m, sbatch: -c 4 -t 30}
events:
  - {at: 20m, command: sacctmgr modify account lab set GrpTRESMins=cpu=100}
`);
const runWithoutBudget = () => new Simulation({ ...scenario, events: [] }).runUntil(15 * 60);
const listJobEnds = (simulation) =>
  simulation
    .run()
    .outcome()
    .jobs.map(({ state, end }) => ({ state, end }));

test('a budget that is added during a run counts the earlier usage of ended and running jobs', () => {
  const jobEnds = listJobEnds(runWithoutBudget().add({ events: scenario.events }));
  expect(jobEnds[1].state).toBe('TIMEOUT');
  expect(jobEnds).toEqual(listJobEnds(new Simulation(scenario)));
});

test('adding the first budget throws after `assumeRuntimes` has changed run times', () => {
  const simulation = runWithoutBudget().assumeRuntimes(() => 3600);
  expect(() => simulation.add({ events: scenario.events })).toThrow(RangeError);
});

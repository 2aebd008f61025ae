// The shadow mode and the invariants detect the faults that they exist for.
import { expect, test } from 'vitest';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { findInvariantViolations } from '../../src/engine/state/invariants.ts';
import { loadText } from '../support/load.ts';

const scenario = loadText(`
config: {Licenses: 'solver:2'}
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
accounts:
  physics: {}
users:
  alice: {Account: physics, MaxJobs: 1}
jobs:
  - {id: 1, at: 0, user: alice, runtime: 10m, sbatch: -t 10 -L solver}
  - {id: 2, at: 0, user: alice, runtime: 5m, sbatch: -t 5}
`);

const modifyJobUsage = (state, { run }) => state.modifyUsage(run.partitionRequest.limits.counterIds[0]);

// biome-ignore format: one case on each line
test.each([
  ['runningJobCount', (state, job) => modifyJobUsage(state, job).runningJobCount++],
  ['accruingJobCount', (state, job) => modifyJobUsage(state, job).accruingJobCount++],
  ['allocatedTres', (state, job) => modifyJobUsage(state, job).allocatedTres[0]++],
  ['nodeUsage', (state, job) => state.nodeUsage.release(job.run.allocation)],
  ['licensesInUse', (state, job) => state.addLicensesInUse(job.run.partitionRequest.licenses, -1)],
  ['unheldPendingCount', (state) => state.unheldPendingCount++],
])('findInvariantViolations reports a wrong %s', (fieldName, corruptState) => {
  const { state } = new Simulation(scenario).runUntil(60);
  expect([...findInvariantViolations(state)]).toEqual([]);
  corruptState(state, state.runningJobs.jobs[0]);
  expect([...findInvariantViolations(state)].map((message) => message.split(' ')[0])).toEqual([fieldName]);
});

test('runWithShadow throws if the fast path misses an invalidation', () => {
  const simulation = new Simulation(scenario);
  simulation.state.observer.onUsageChange = () => {};
  expect(() => runWithShadow(simulation, 3600)).toThrow(/of job 2 is .* in the fast path/);
});

test('runWithShadow throws if both paths violate an invariant', () => {
  const simulation = new Simulation(scenario).runUntil(60);
  modifyJobUsage(simulation.state, simulation.state.runningJobs.jobs[0]).allocatedTres[0]++;
  expect(() => runWithShadow(simulation, 3600)).toThrow(/allocatedTres of counter/);
});

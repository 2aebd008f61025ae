// The contract of State's mutators and of Clock. In a simulation, one of their invalidations often masks another.
import { expect, test } from 'vitest';
import { countMinutesUntil } from '../../src/engine/jobs/deadline.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

const scenario = loadText(`
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {at: 0, user: alice, runtime: 20m, sbatch: -n 4 -t 20 -J train}
  - {at: 0, user: alice, runtime: 5m, sbatch: -n 4 -t 5 -J train -d singleton}
events:
  - {at: 0, command: scontrol create reservation ReservationName=class StartTime=now+1day Duration=10 Users=root Nodes=n1}
`);

/** A state at second 60, whose observer adds the name of each method that is called to `notifications`. */
function createObservedState() {
  const { state } = new Simulation(scenario, { skipping: false }).runUntil(60);
  const notifications = new Set();
  state.observer = new Proxy({}, { get: (_, methodName) => () => notifications.add(methodName) });
  const [runningJob, pendingJob] = state.listLiveJobs();
  return { state, runningJob, pendingJob, notifications };
}

// biome-ignore format: one case on each line
test.each([
  ['modifyJob of a pending job', ({ state, pendingJob }) => state.modifyJob(pendingJob), ['beforeJobChange']],
  ['modifyJob of a running job', ({ state, runningJob }) => state.modifyJob(runningJob), ['onUsageChange']],
  ['modifySchedulingFields', ({ state, pendingJob }) => state.modifySchedulingFields(pendingJob), []],
  ['setHeld', ({ state, pendingJob }) => state.setHeld(pendingJob, true), ['beforeJobChange']],
  ['setRequest', ({ state, pendingJob }) => state.setRequest(pendingJob, { ...pendingJob.request, name: 'other' }), ['beforeJobChange', 'onNameGroupChange']],
  ['setSelectedNodeCount', ({ state, pendingJob }) => state.setSelectedNodeCount(pendingJob, 2), []],
  ['setListOrder', ({ state, pendingJob }) => state.setListOrder(pendingJob, 9), ['onListOrderChange']],
  ['setJobState', ({ state, pendingJob }) => state.setJobState(pendingJob, 'ENDED'), ['onSubmissionChange', 'onJobStateChange', 'onNameGroupChange']],
  ['modifySubmission', ({ state, pendingJob }) => state.modifySubmission(pendingJob.submission), ['onSubmissionChange']],
  ['addLicensesInUse', ({ state }) => state.addLicensesInUse(new Map([['solver', 1]]), 1), []],
  ['setExpectedEnd', ({ state, runningJob }) => state.setExpectedEnd(runningJob, 600), []],
  ['modifyUsage', ({ state }) => state.modifyUsage(0), ['onUsageChange']],
  ['setNodeState', ({ state }) => state.setNodeState(0, 'DRAIN'), []],
  ['setReservations', ({ state }) => state.setReservations([]), ['beforeFeatureChange']],
  ['setCluster', ({ state }) => state.setCluster(state.cluster, []), ['beforeConfigChange']],
])('%s increments the version and notifies the observer', (_, callMutator, expectedNotifications) => {
  const fixture = createObservedState();
  const previousVersion = fixture.state.version;
  callMutator(fixture);
  expect(fixture.state.version).toBeGreaterThan(previousVersion);
  expect([...fixture.notifications]).toEqual(expectedNotifications);
});

test('modifyUsage clears the cached sums of the counter', () => {
  const { state } = createObservedState();
  Object.assign(state.getUsage(0), { cachedNodes: state.availableNodes, cachedCommittedSec: [60] });
  const { cachedNodes, cachedCommittedSec } = state.modifyUsage(0);
  expect([cachedNodes, cachedCommittedSec]).toEqual([undefined, undefined]);
});

test('the result of a rule that reads the clock expires in the next second', () => {
  const { state } = createObservedState();
  state.clock.takeNextChangeTime();
  countMinutesUntil(state, 600);
  expect(state.clock.takeNextChangeTime()).toBe(61);
});

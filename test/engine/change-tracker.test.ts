// The invalidations of the fast path that a scenario file does not isolate: see invalidation.test.ts.
import { expect, test } from 'vitest';
import { LICENSES } from '../../src/engine/common/reasons.ts';
import { TrackedNodeSpaceMap } from '../../src/engine/fast-path/backfill/tracked-map.ts';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { loadText } from '../support/load.ts';

/** Job 1 fills the only node for 20 minutes. `extraYaml` continues the list of jobs. */
function createSimulation(extraYaml) {
  return new Simulation(
    loadText(`
nodes:
  n1: {CPUs: 4}
partitions:
  batch: {Nodes: n1, Default: 'YES'}
jobs:
  - {at: 0, user: alice, runtime: 20m, sbatch: -n 4 -t 20}
${extraYaml}`),
  );
}

const formatJob = (options = '', at = 0) =>
  `  - {at: ${at}s, user: alice, runtime: 5m, sbatch: -n 4 -t 5 ${options}}\n`;

test('a fork examines the jobs that are pending already', () => {
  const fork = createSimulation(formatJob()).runUntil(90).fork();
  expect(runWithShadow(fork, 3600).outcome().jobs[1].run.start).toBe(1200);
});

test.each([
  { name: 'before', isBuildFirst: false },
  { name: 'after', isBuildFirst: true },
])('a sweep $name the next queue build sees a deadline that a single write has set', ({ isBuildFirst }) => {
  const simulation = createSimulation(formatJob('-H')).runUntil(150);
  const [job] = simulation.state.listPendingJobs();
  simulation.state.modifyJob(job).deadline = 170;
  if (isBuildFirst) simulation.scheduler.buildQueue('main');
  expect(runWithShadow(simulation, 600).outcome().jobs[1].end).toBe(180);
});

test('the queue is sorted again after many classes have left it at once', () => {
  const cancelledJobs = Array.from({ length: 40 }, (_, index) => formatJob(`-J old --nice=${100 - index}`));
  const simulation = createSimulation(
    `${cancelledJobs.join('')}${formatJob('--nice=5', 60)}${formatJob('', 60)}
config: {PriorityWeightPartition: 1000}
events: [{at: 1m, command: scancel -n old}]`,
  );
  const { jobs } = runWithShadow(simulation, 3600).outcome();
  expect(jobs.slice(-2).map(({ run }) => run.start)).toEqual([1500, 1200]);
});

test.each([
  { name: 'a scheduler parameter', event: 'set: config.SchedulerParameters=partition_job_depth=1' },
  {
    name: 'a reservation',
    event:
      'command: scontrol create reservation ReservationName=class StartTime=now+1day Duration=10 Users=root Nodes=n1',
  },
])('adding $name disables an optimization that does not support it', ({ event }) => {
  const simulation = createSimulation(`events: [{at: 2m, ${event}}]`);
  const isEnabledAt = (time) => simulation.runUntil(time).state.observer.switches.global.mainPassPrediction;
  expect([isEnabledAt(60), isEnabledAt(180)]).toEqual([true, false]);
});

test('adding and removing the entries of a job each increment the version of the tracker', () => {
  const { state } = createSimulation(formatJob()).runUntil(90);
  const { observer: tracker } = state;
  const [job] = state.listPendingJobs();
  for (const methodName of ['remove', 'update']) {
    const previousVersion = tracker.version;
    tracker.queue[methodName](job);
    expect(tracker.version).toBeGreaterThan(previousVersion);
  }
});

test('a job that is not accruing is examined again after its list order changes', () => {
  const { state } = createSimulation(formatJob('-H')).runUntil(150);
  const [job] = state.listPendingJobs();
  expect(state.observer.changedJobs.size).toBe(0);
  state.setListOrder(job, 9);
  expect(state.observer.changedJobs.size).toBe(1);
});

test('a limit is unreported again after a member of the class has reported another Reason', () => {
  const simulation = createSimulation(`${formatJob()}qos: {normal: {GrpTRES: cpu=4}}`).runUntil(90);
  const { state } = simulation;
  const [job] = state.listPendingJobs();
  const [{ jobClass }] = state.observer.queue.getEntries(job);
  const limitReason = job.accountingReason;
  expect(jobClass.findFirstUnreported(limitReason)).toBe(jobClass.entries.length);
  state.setReason(job, LICENSES);
  simulation.scheduler.buildQueue('main');
  expect(jobClass.findFirstUnreported(limitReason)).toBe(jobClass.firstIndex);
});

test.each([
  { name: 'future', start: 600, expectedExpiry: 600 },
  { name: 'current', start: 60, expectedExpiry: 120 },
])('a map with a $name plan expires when its first slice moves', ({ start, expectedExpiry }) => {
  const { state } = createSimulation('').runUntil(90);
  const map = new TrackedNodeSpaceMap(state);
  map.reset();
  state.clock.takeNextChangeTime();
  map.reserve(state.availableNodes, start, 900, {});
  expect(state.clock.takeNextChangeTime()).toBe(expectedExpiry);
});

// The shadow mode. A fork runs the reference scheduler beside the fast path, and their states are compared after every
// pass. A pass that the fast path skips must leave the reference's state unchanged.

import type { Instant } from '../model/units.ts';
import type { Allocation } from './placement/nodes/allocation.ts';
import { getPriorityAtTick } from './priority/priority.ts';
import type { Simulation } from './simulation.ts';
import { findInvariantViolations } from './state/invariants.ts';
import type { Job } from './state/job.ts';
import type { ReadonlyState } from './state/readonly-state.ts';

const allocationKeys = new WeakMap<Allocation, string>();

/** What has to be equal for each live job. The fast path may omit a Reason, or a trial's size, that nothing reads. */
const JOB_VALUES: Record<string, (job: Job, state: ReadonlyState) => unknown> = {
  id: (job) => job.submission.spec.id,
  taskIndex: (job) => job.taskIndex,
  taskCount: (job) => job.taskCount,
  state: (job) => job.state,
  isHeld: (job) => job.isHeld,
  isDependent: (job) => job.isDependent,
  beginTime: (job) => job.beginTime,
  accrueTime: (job) => job.accrueTime,
  timeLimitMin: (job) => job.timeLimitMin,
  reason: (job, { options }) => (options.reasons && job.isPending ? job.reason.displayKey : undefined),
  estimate: (job, { options }) => (options.estimates && job.isPending ? job.estimate?.start : undefined),
  lastPreemptionTime: (job) => job.lastPreemptionTime,
  start: (job) => job.run?.start,
  backfilled: (job) => job.run?.backfilled,
  allocation: ({ run }) =>
    run && allocationKeys.getOrInsertComputed(run.allocation, ({ shares }) => JSON.stringify(shares)),
  endTime: (job) => job.endTime,
};
const JOB_VALUE_NAMES = Object.keys(JOB_VALUES);
const JOB_VALUE_GETTERS = Object.values(JOB_VALUES);

/** The values of all live jobs, one job after another. */
function listJobValues(state: ReadonlyState): unknown[] {
  const values: unknown[] = [];
  for (const job of state.listLiveJobs()) for (const getValue of JOB_VALUE_GETTERS) values.push(getValue(job, state));
  return values;
}

function compareJobValues(fast: readonly unknown[], reference: readonly unknown[], location: string): void {
  for (let index = 0; index < Math.max(fast.length, reference.length); index++) {
    if (fast[index] === reference[index]) continue;
    const offset = index % JOB_VALUE_NAMES.length;
    const id = reference[index - offset] ?? fast[index - offset];
    throwDifference(`${JOB_VALUE_NAMES[offset]} of job ${id}`, fast[index], reference[index], location);
  }
}

/** What changes even in a second that the fast path skips. */
const CLOCK_VALUES: Record<string, (simulation: Simulation) => unknown> = {
  'the time of the last backfill cycle': ({ scheduler }) => scheduler.lastCycleTime,
  'whether backfill is awake': ({ state, scheduler }) => state.lastUpdateTime >= scheduler.lastCycleTime,
  'the number of main passes': ({ scheduler: { passCounts } }) => passCounts.mainRun + passCounts.mainSkipped,
  'the number of backfill cycles': ({ scheduler: { passCounts } }) =>
    passCounts.backfillRun + passCounts.backfillSkipped,
  'the number of unpurged tasks': ({ state }) => state.unpurgedTaskCount,
  'the priorities': ({ state }) =>
    state
      .listPendingJobs()
      .flatMap((job) => job.partitionRequests.map((request) => getPriorityAtTick(state, job, request)))
      .join(),
};

function throwDifference(name: string, fast: unknown, reference: unknown, location: string): never {
  throw new Error(`${location}: ${name} is ${fast} in the fast path, and ${reference} in the reference scheduler`);
}

/** Advances `simulation` to `until`. Throws at the first difference from the reference, or violation of an invariant. */
export function runWithShadow(simulation: Simulation, until: Instant): Simulation {
  const reference = simulation.fork({ skipping: false });
  const valuesAfterPasses: unknown[][] = [];
  let valuesBeforeSecond = listJobValues(simulation.state);
  simulation.scheduler.onPass = () => valuesAfterPasses.push(listJobValues(simulation.state));
  reference.scheduler.onPass = (kind) => {
    const isSkipped = reference.now < simulation.now;
    const values = isSkipped ? valuesBeforeSecond : valuesAfterPasses.shift();
    const location = `Second ${reference.now}, after a ${isSkipped ? 'skipped ' : ''}${kind} pass`;
    if (values === undefined) throwDifference('this pass', 'missing', 'present', location);
    compareJobValues(values, listJobValues(reference.state), location);
  };
  while (simulation.advance(1, until)) {
    const location = `End of second ${simulation.now}`;
    reference.runUntil(simulation.now);
    valuesBeforeSecond = listJobValues(simulation.state);
    compareJobValues(valuesBeforeSecond, listJobValues(reference.state), location);
    for (const [name, getValue] of Object.entries(CLOCK_VALUES)) {
      const [fastValue, referenceValue] = [getValue(simulation), getValue(reference)];
      if (fastValue !== referenceValue) throwDifference(name, fastValue, referenceValue, location);
    }
    const [violation] = findInvariantViolations(simulation.state, simulation.scenario.snapshot?.externalLicenses);
    if (violation !== undefined) throw new Error(`${location}: ${violation}`);
  }
  simulation.scheduler.onPass = undefined;
  return simulation;
}

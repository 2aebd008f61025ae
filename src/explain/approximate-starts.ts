// Estimates the starts that an exact lookahead does not reach, by simulating the relevant jobs in growing time steps.

import { mean, median } from 'simple-statistics';
import {
  findJobRecord,
  findLiveJob,
  findRecordIndex,
  type ReadonlyState,
  type RunningJob,
  roundUp,
  type Simulation,
} from '../engine/query.ts';
import type { JobRecord } from '../model/outcome.ts';
import type { JobRef } from '../model/request.ts';
import { DAY, type Instant, MINUTE } from '../model/units.ts';
import { getJobKey } from './jobs.ts';
import { forkRelevantJobs } from './relevant-jobs.ts';
import type { WorkBudget } from './work-budget.ts';

/** A window is at most this fraction of the time since the approximation began, plus `WINDOW_OFFSET_SEC`. */
const WINDOW_FRACTION = 0.2;
const WINDOW_OFFSET_SEC = 30 * MINUTE;
const HORIZON_SEC = 30 * DAY;
/** Backfill cycles repeat for at most this long after a jump. */
const MAX_FILL_SEC = 10 * MINUTE;

export interface Approximation {
  /** By job key. */
  readonly records: ReadonlyMap<string, JobRecord>;
  readonly endTime: Instant;
}

/** Continues `lookahead` approximately, for the jobs in `refs` that are still pending. */
export function approximateStarts(
  lookahead: Simulation,
  refs: readonly JobRef[],
  workBudget: WorkBudget,
): Approximation {
  const pendingRefs = refs.filter((ref) => findLiveJob(lookahead.state, ref)?.isAwaitingStart);
  if (pendingRefs.length === 0) return { records: new Map(), endTime: lookahead.now };
  const simulation = forkRelevantJobs(lookahead, pendingRefs);
  const records = stepUntilStarted(simulation, pendingRefs, createStep(simulation, pendingRefs), workBudget);
  return {
    records: new Map(pendingRefs.map((ref, index) => [getJobKey(ref), records[index]])),
    endTime: simulation.now,
  };
}

/** Returns the records of `refs` once none is pending, or after `HORIZON_SEC`, or when `workBudget` is exhausted. */
export function stepUntilStarted(
  simulation: Simulation,
  refs: readonly JobRef[],
  step: () => void,
  workBudget: WorkBudget,
): JobRecord[] {
  const { state, now } = simulation;
  const recordIndices = refs.map((ref) => findRecordIndex(state, ref));
  for (const ref of refs)
    while (findLiveJob(state, ref)?.isAwaitingStart && state.now < now + HORIZON_SEC && !workBudget.isExhausted)
      workBudget.run(simulation, step);
  return refs.map((ref, index) => findJobRecord(state, ref, recordIndices[index]) as JobRecord);
}

/**
 * Returns a step that treats the ends of jobs within a window as simultaneous. It puts them at their mean time, which
 * preserves the throughput. `addArrivals` receives the latest time that the step can reach.
 */
export function createStep(
  simulation: Simulation,
  refs: readonly JobRef[],
  windowFraction = WINDOW_FRACTION,
  addArrivals?: (time: Instant) => void,
): () => void {
  const { state, now: startTime } = simulation;
  const users = new Set(refs.map((ref) => findLiveJob(state, ref)?.submission.spec.user));
  return () => {
    const { jobs } = state.runningJobs;
    // A longer window would slow down a series of short jobs, such as those that a user's limit serializes.
    const windowSec = Math.min(
      windowFraction * (state.now - startTime + WINDOW_OFFSET_SEC),
      computeMedianRuntime(jobs),
      computeMedianRuntime(jobs.filter(({ submission }) => users.has(submission.spec.user))),
    );
    const windowEnd = state.now + Math.ceil(windowSec);
    const endTimes = jobs.map(({ endTime }) => endTime).filter((time) => time <= windowEnd);
    // The periodic main pass, which tries the whole queue, runs on whole minutes.
    const nearestMinute = roundUp(Math.ceil(endTimes.length > 0 ? mean(endTimes) : windowEnd) - MINUTE / 2, MINUTE);
    const time = Math.max(nearestMinute, roundUp(state.now + 1, MINUTE));
    addArrivals?.(time + MAX_FILL_SEC);
    simulation.jumpTo(time, windowEnd - time);
    while (state.now < time + MAX_FILL_SEC && hasBackfilledMany(state)) simulation.jumpTo(state.now + MINUTE);
  };
}

function computeMedianRuntime(jobs: readonly RunningJob[]): number {
  return jobs.length === 0 ? Infinity : median(jobs.map(({ endTime, run }) => endTime - run.start));
}

/** One backfill cycle may not reach all the jobs that can start after a long step. */
function hasBackfilledMany({ runningJobs, now, cluster }: ReadonlyState): boolean {
  const backfilledJobs = runningJobs.jobs.filter(({ run }) => run.backfilled && run.start === now);
  return backfilledJobs.length > cluster.params.bf_max_job_test / 2;
}

// When a whole piece of work ends, what sets its pace, and what keeps it from finishing.

import { listFilterCaveats, QueryContext, type Simulation } from '../../engine/query.ts';
import type { Caveat } from '../../model/caveat.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { JobSpec } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { findRelevantCaveats } from '../caveats.ts';
import { findRejectionBlockers } from '../rejection.ts';
import { type EndForecast, getEndQuantile } from './end-forecast.ts';
import { computePace, type Pace } from './pace.ts';
import { findWorkBlocker, type WorkBlocker, type WorkRun } from './work-run.ts';

/** The first task that is rejected, never starts, never ends, or is stopped before its work is done. */
export interface WorkFailure {
  readonly record: JobRecord;
  /** Set for a task that is rejected or never starts. */
  readonly cause?: WorkBlocker;
  /** False if the task only lacks an end, or waits for a real job that has no time limit. */
  readonly isCertain: boolean;
}

export interface WorkEstimate extends WorkRun {
  /** The submissions, in order. */
  readonly specs: readonly JobSpec[];
  readonly failure?: WorkFailure;
  /** Absent without `end`. */
  readonly pace?: Pace;
  /** The time limit of each job, if the jobs are segments of checkpointed work. */
  readonly segmentSec?: number;
  /** Whether run times or arrivals are unknown. */
  readonly isUncertain?: boolean;
  /** Set if `isUncertain`, unless it costs too much. The other fields describe the scenario itself. */
  readonly forecast?: EndForecast;
  /** The caveats that can change the end. */
  readonly caveats: readonly Caveat[];
}

/** The median of the forecast, or else the end in the scenario itself. */
export function getExpectedEnd({ end, forecast }: Pick<WorkEstimate, 'end' | 'forecast'>): Instant | undefined {
  return forecast === undefined ? end : getEndQuantile(forecast, 0.5);
}

/**
 * `submitted` is a simulation in which all of `specs` have been submitted, and `finished` a fork of it that has
 * produced `run`. `isStopped` selects the ended tasks that count as a failure.
 */
export function createEstimate(
  submitted: Simulation,
  finished: Simulation,
  specs: readonly JobSpec[],
  run: WorkRun,
  isStopped: (record: JobRecord) => boolean = () => false,
): WorkEstimate {
  const record =
    run.records.find(({ refusal }) => refusal !== undefined) ??
    run.records.find((task) => task.end !== undefined && isStopped(task)) ??
    (run.notBy === undefined ? run.records.find(({ end }) => end === undefined) : undefined);
  const failure = record && createFailure(submitted, finished, record);
  const pace = run.end === undefined ? undefined : computePace(submitted, run.records);
  const cause = failure?.cause ?? pace?.cause;
  return { ...run, specs, failure, pace, caveats: findWorkCaveats(submitted, finished, run, cause) };
}

function createFailure(submitted: Simulation, finished: Simulation, record: JobRecord): WorkFailure {
  const cause = findFailureCause(submitted, finished, record);
  const mayStart = record.state === 'PENDING' && !cause?.blocker.lasting && submitted.scenario.snapshot !== undefined;
  return { record, cause, isCertain: record.state !== 'RUNNING' && !mayStart };
}

function findFailureCause(
  submitted: Simulation,
  finished: Simulation,
  { spec, task, refusal }: JobRecord,
): WorkBlocker | undefined {
  if (refusal === undefined) return findWorkBlocker(finished, spec, task);
  const [blocker] = findRejectionBlockers(new QueryContext(submitted), spec, refusal);
  return { blocker, spec, at: submitted.now };
}

/** Whatever competes with a task before the last one starts can move the end. */
function findWorkCaveats(
  submitted: Simulation,
  finished: Simulation,
  { records, end }: WorkRun,
  cause: WorkBlocker | undefined,
): Caveat[] {
  const caveats = [...submitted.scenario.caveats, ...listFilterCaveats(finished.state)];
  if (caveats.length === 0) return [];
  const context = new QueryContext(submitted);
  const start = end && records.reduce((latest, { run }) => Math.max(latest, run?.start ?? 0), 0);
  const blockers = cause === undefined ? [] : [cause.blocker];
  // Jobs with one request have the same caveats.
  const specs = new Map(records.map(({ spec }) => [spec.request, spec])).values();
  return mergeCaveats(
    ...specs.map((spec) => {
      const job = submitted.state.submissions.get(spec.id)?.members[0];
      return findRelevantCaveats(context, caveats, {
        spec,
        job,
        blockers,
        isFinal: cause?.blocker.lasting === true,
        start,
      });
    }),
  );
}

/** Keeps the first of the caveats with the same text. */
export function mergeCaveats(...lists: readonly (readonly Caveat[])[]): Caveat[] {
  const groups = Map.groupBy(lists.flat(), ({ setting, message }) => `${setting}\n${message}`);
  return Array.from(groups.values(), ([first]) => first);
}

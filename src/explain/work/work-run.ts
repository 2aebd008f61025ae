// One simulation of a piece of work (an array, or jobs that depend on each other) to its end.

import { findJobRecord, findLiveJob, QueryContext, type Simulation } from '../../engine/query.ts';
import { listComponentSpecs } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { Blocker } from '../blocker.ts';
import { findJobBlockers } from '../job-blockers.ts';
import type { WorkBudget } from '../work-budget.ts';
import type { Future } from './futures.ts';

/** The main blocker of one of the work's jobs, at the time `at`. */
export interface WorkBlocker {
  readonly blocker: Blocker;
  readonly spec: JobSpec;
  readonly at: Instant;
}

export interface WorkRun {
  /** One for each task. */
  readonly records: readonly JobRecord[];
  /** When the last task ends. Absent if one is rejected, or has not ended. */
  readonly end?: Instant;
  /** Set if the simulation was stopped at this time, before the end. */
  readonly notBy?: Instant;
}

/** A job with `afternotok` on one that has succeeded stays pending or is cancelled, and the work does not need it. */
function isUnneeded({ failedDependencies }: Pick<JobRecord, 'failedDependencies'>): boolean {
  return failedDependencies?.some(({ kind }) => kind === 'afternotok') === true;
}

/** The ids of the jobs whose failure another job waits for, and whose success none does. */
export function listExpectedFailures(requests: readonly Request[]): Set<number> {
  const terms = requests.flatMap(({ dependency }) => dependency?.terms ?? []);
  const listAwaitedIds = (...kinds: string[]): Set<number> =>
    new Set(terms.flatMap((term) => (term.kind !== 'singleton' && kinds.includes(term.kind) ? term.job.id : [])));
  return listAwaitedIds('afternotok').difference(listAwaitedIds('afterok', 'aftercorr'));
}

/**
 * Advances the future until the jobs in `specs` have ended or cannot end. Returns false if `workBudget` or `horizon`
 * stops it first.
 */
export function advanceUntilEnded(
  { simulation, addArrivals }: Future,
  specs: readonly JobSpec[],
  workBudget: WorkBudget,
  horizon: Instant = NEVER,
): boolean {
  for (const { id, at } of specs.flatMap(listComponentSpecs)) {
    while (simulation.now < at || simulation.state.submissions.get(id)?.members.some((job) => !isUnneeded(job))) {
      if (simulation.now >= at && (workBudget.isExhausted || simulation.now >= horizon)) return false;
      if (!workBudget.advance(simulation, addArrivals?.(simulation.now + 1))) return true;
    }
  }
  return true;
}

/** `isComplete` is the result of `advanceUntilEnded`. */
export function summarizeRun(simulation: Simulation, specs: readonly JobSpec[], isComplete: boolean): WorkRun {
  const { state } = simulation;
  const components = specs.flatMap(listComponentSpecs);
  const ids = new Set([...specs, ...components].map(({ id }) => id));
  const endedRecords = state.records.filter((record) => record !== undefined && ids.has(record.spec.id)) as JobRecord[];
  // One record stands for all tasks that are still pending together.
  const liveRecords = components.flatMap(({ id, request }) =>
    (state.submissions.get(id)?.members ?? []).flatMap(
      ({ taskIndices: [index] }) => findJobRecord(state, { id, task: request.array?.tasks[index] }) ?? [],
    ),
  );
  const records = [...endedRecords, ...liveRecords].filter((record) => !isUnneeded(record));
  const end = records.reduce((latest, record) => Math.max(latest, record.end ?? NEVER), -NEVER);
  if (records.length > 0 && end < NEVER) return { records, end };
  return { records, notBy: isComplete ? undefined : simulation.now };
}

export function countTasks(specs: readonly JobSpec[]): number {
  return specs.reduce((sum, { request }) => sum + (request.array?.tasks.length ?? 1), 0);
}

/** The main blocker of the first pending task of `spec`; undefined if none is pending. */
export function findWorkBlocker(simulation: Simulation, spec: JobSpec, task?: number): WorkBlocker | undefined {
  const { state, now } = simulation;
  const job =
    task === undefined
      ? state.submissions.get(spec.id)?.members.find(({ isPending }) => isPending)
      : findLiveJob(state, { id: spec.id, task });
  if (!job?.isPending) return undefined;
  return { blocker: findJobBlockers(new QueryContext(simulation), job).blockers[0], spec, at: now };
}

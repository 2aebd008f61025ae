// `why` at one simulated time.

import { listTaskRefs, QueryContext, Simulation } from '../engine/query.ts';
import { getMaxSchedulerIntervalSec } from '../model/config.ts';
import { isHeterogeneous, isNamedBy } from '../model/het-job.ts';
import type { JobRecord } from '../model/outcome.ts';
import type { JobRef } from '../model/request.ts';
import type { JobSpec, Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { FixFinder } from './fixes/fix-finder.ts';
import { addForecasts } from './forecast/add-forecasts.ts';
import { explainJob, type JobExplanation } from './job-explanation.ts';
import { compareRefs, getJobKey } from './jobs.ts';
import { createLookaheadBudget, OutcomeIndex, simulateAhead } from './lookahead.ts';
import { addWorkEstimates } from './work/queued-work.ts';

export interface WhyQuery {
  /** An array's id selects all of its tasks. If absent, every pending job is selected. */
  readonly jobs?: readonly JobRef[];
  /** If `jobs` is absent, selects only this user's jobs. */
  readonly user?: string;
  /** Fixes are searched for only if at most this many jobs are explained. */
  readonly maxFixSearchCount?: number;
  /**
   * Limits the lookahead in a very long queue, so a distant start is not found. It is always limited for a snapshot.
   */
  readonly isLookaheadLimited?: boolean;
  /** Recent jobs that have ended, for a forecast. */
  readonly history?: readonly JobSpec[];
}

/** In a longer list, only the first jobs get fixes. */
const MAX_FIX_SEARCH_COUNT = 50;
const LONG_HISTORY_JOB_COUNT = 2000;
const WARM_UP_ROUND_COUNT = 5;

/** Cached because a query may list every job of a long queue. */
const queriedTasksCache = new WeakMap<readonly JobRef[], ReturnType<typeof groupTasksById>>();

function groupTasksById(jobs: readonly JobRef[]): Map<number, Set<number | undefined>> {
  const byId = new Map<number, Set<number | undefined>>();
  for (const { id, task } of jobs) byId.getOrInsertComputed(id, () => new Set()).add(task);
  return byId;
}

export function matchesQuery({ jobs, user }: WhyQuery, { spec, task }: Pick<JobRecord, 'spec' | 'task'>): boolean {
  if (jobs === undefined) return user === undefined || spec.user === user;
  // A heterogeneous job matches any of its components, and a component matches its job.
  if (isHeterogeneous(spec)) return jobs.some(({ id }) => isNamedBy(spec.id, id) || isNamedBy(id, spec.id));
  const tasks = queriedTasksCache.getOrInsertComputed(jobs, () => groupTasksById(jobs)).get(spec.id);
  return tasks !== undefined && (task === undefined || tasks.has(undefined) || tasks.has(task));
}

/** The pending and CONFIGURING jobs that match `query`, with one reference for each task. */
export function listQueriedPendingTasks({ state }: Simulation, query: WhyQuery): JobRef[] {
  const jobs = state.listLiveJobs((job) => job.isAwaitingStart && matchesQuery(query, job.submission));
  return jobs.flatMap((job) =>
    listTaskRefs(job).filter(({ task }) => matchesQuery(query, { spec: job.submission.spec, task })),
  );
}

export function createFixFinder({ maxFixSearchCount = Infinity }: WhyQuery, jobCount: number): FixFinder {
  return new FixFinder(jobCount > maxFixSearchCount ? 0 : Math.min(MAX_FIX_SEARCH_COUNT, jobCount));
}

/**
 * Tracking Reasons needs extra passes, so a long history is simulated without them. Tracking begins
 * `WARM_UP_ROUND_COUNT` rounds before `from`, so that the Reasons are current by then.
 */
export function createSimulationWithReasons(scenario: Scenario, from: Instant): Simulation {
  const since = from - WARM_UP_ROUND_COUNT * getMaxSchedulerIntervalSec(scenario.config);
  const hasLongHistory =
    scenario.snapshot === undefined && (scenario.jobs[LONG_HISTORY_JOB_COUNT]?.at ?? Infinity) < since;
  return hasLongHistory
    ? new Simulation(scenario).runUntil(since).fork({ reasons: true })
    : new Simulation(scenario, { reasons: true });
}

/** Explains the state after the passes of second `at`. Jobs that are submitted later are omitted. */
export function explainAt(scenario: Scenario, at: Instant, query: WhyQuery = {}): JobExplanation[] {
  const rejections: JobExplanation[] = [];
  const namedSpecs =
    query.jobs === undefined ? [] : scenario.jobs.filter((spec) => spec.at <= at && matchesQuery(query, { spec }));
  const simulation = createSimulationWithReasons(scenario, namedSpecs[0]?.at ?? 0);
  const fixFinder = createFixFinder(query, namedSpecs.length);
  for (const spec of namedSpecs) {
    const record = simulation.runUntil(spec.at).state.records.findLast((candidate) => candidate?.spec === spec);
    if (record?.refusal !== undefined)
      rejections.push(fixFinder.addFixes(simulation, explainJob(new QueryContext(simulation), record)));
  }
  const explanations = addForecasts(simulation, explainNow(simulation.runUntil(at), query), query.history);
  return [...rejections, ...addWorkEstimates(simulation, explanations, query)].sort((a, b) =>
    compareRefs(a.job, b.job),
  );
}

/** Like `explainAt`, for the current state of a simulation that has the `reasons` option. Omits rejected jobs. */
export function explainNow(simulation: Simulation, query: WhyQuery): JobExplanation[] {
  const pending = listQueriedPendingTasks(simulation, query);
  const { lookahead, truncation } = simulateAhead(
    simulation,
    pending,
    createLookaheadBudget(simulation, query.isLookaheadLimited),
  );
  const pendingKeys = new Set(pending.map(getJobKey));
  const isSelected = (record: JobRecord): boolean =>
    query.jobs === undefined
      ? pendingKeys.has(getJobKey({ id: record.spec.id, task: record.task }))
      : record.spec.at <= simulation.now && record.refusal === undefined && matchesQuery(query, record);
  const context = new QueryContext(simulation);
  const fixFinder = createFixFinder(query, pending.length);
  const outcomes = new OutcomeIndex(lookahead.outcome(), truncation);
  return outcomes.records
    .filter(isSelected)
    .map((record) => explainJob(context, record, outcomes))
    .map((explanation) =>
      explanation.reasonStatus === 'unexplained' || explanation.state === 'CANCELLED'
        ? explanation
        : fixFinder.addFixes(simulation, explanation),
    );
}

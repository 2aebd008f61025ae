// The end of the arrays and chains that the jobs of a `why` query belong to.

import type { Simulation } from '../../engine/query.ts';
import { getSubmittedId, isHeterogeneous } from '../../model/het-job.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, MINUTE, UNLIMITED } from '../../model/units.ts';
import type { JobExplanation } from '../job-explanation.ts';
import { createLookaheadBudget } from '../lookahead.ts';
import { WorkBudget } from '../work-budget.ts';
import { DEFAULT_FUTURE_COUNT, forecastEnds, MIN_FUTURE_COUNT } from './end-forecast.ts';
import { createHistoryFutures } from './futures.ts';
import { createEstimate } from './work-estimate.ts';
import { advanceUntilEnded, countTasks, listExpectedFailures, summarizeRun } from './work-run.ts';

interface EstimateOptions {
  readonly history?: readonly JobSpec[];
  readonly isLookaheadLimited?: boolean;
}

/** A query that covers more arrays and chains than this gives none of their ends. */
const MAX_WORK_COUNT = 10;
const FORECAST_WORK_UNITS = 6_000_000;

/** Groups the jobs that are connected by dependencies. A singleton follows the user's previous job of that name. */
function groupConnectedJobs(specs: readonly JobSpec[]): Map<number, JobSpec[]> {
  const groupsById = new Map<number, JobSpec[]>();
  const lastIdsByName = new Map<string, number>();
  for (const spec of specs) {
    const nameKey = `${spec.user}\n${spec.request.name}`;
    let group = groupsById.getOrInsert(getSubmittedId(spec.id), []);
    group.push(spec);
    for (const term of spec.request.dependency?.terms ?? []) {
      const other = groupsById.get(
        getSubmittedId((term.kind === 'singleton' ? lastIdsByName.get(nameKey) : term.job.id) ?? 0),
      );
      if (other === undefined || other === group) continue;
      const [smaller, larger] = other.length < group.length ? [other, group] : [group, other];
      for (const member of smaller) groupsById.set(getSubmittedId(member.id), larger);
      for (const member of smaller) larger.push(member);
      group = larger;
    }
    lastIdsByName.set(nameKey, spec.id);
  }
  return groupsById;
}

/**
 * The arrays and chains of which `explanations` cover a part. They consist of jobs that slurmctld has now, and of those
 * that are submitted up to `until`. Those with a heterogeneous job are omitted.
 */
function listWorks(simulation: Simulation, explanations: readonly JobExplanation[], until: Instant): JobSpec[][] {
  const { state, scenario, now } = simulation;
  const laterJobs = until > now ? scenario.jobs.filter(({ at }) => at > now && at <= until) : [];
  const groupsById = groupConnectedJobs([...state.submissions.values().map(({ spec }) => spec), ...laterJobs]);
  const groups = new Set(explanations.map(({ spec }) => groupsById.get(getSubmittedId(spec.id)) ?? []));
  return [...groups]
    .filter((group) => countTasks(group) > 1 && !group.some(isHeterogeneous))
    .map((group) => group.sort((a, b) => a.id - b.id));
}

/** Sets `work` on the explanations of jobs in an array or a chain. `simulation` is not advanced. */
export function addWorkEstimates(
  simulation: Simulation,
  explanations: readonly JobExplanation[],
  { history = [], isLookaheadLimited }: EstimateOptions,
): readonly JobExplanation[] {
  let works = listWorks(simulation, explanations, simulation.now);
  if (works.length === 0 || works.length > MAX_WORK_COUNT) return explanations;
  const chainIds = new Set(works.flatMap((work) => (work.length > 1 ? work.map(({ id }) => id) : []))).difference(
    listExpectedFailures(works.flat().map(({ request }) => request)),
  );
  // A job of unknown run time would time out, which breaks an `afterok` chain, so it succeeds at its time limit.
  const submitted = simulation
    .fork({ reasons: false })
    .assumeRuntimes(({ submission, runtimeSec, timeLimitMin }) =>
      runtimeSec === UNLIMITED && chainIds.has(submission.spec.id) ? (timeLimitMin ?? UNLIMITED) * MINUTE : runtimeSec,
    );
  const finished = submitted.fork();
  const workBudget = createLookaheadBudget(simulation, isLookaheadLimited);
  let isComplete = true;
  // A job that is submitted while the work runs can extend the chain.
  for (let jobCount = 0; isComplete && works.flat().length > jobCount;) {
    jobCount = works.flat().length;
    isComplete = advanceUntilEnded({ simulation: finished }, works.flat(), workBudget);
    if (isComplete) works = listWorks(simulation, explanations, finished.now);
  }
  const estimates = works.map((work) =>
    createEstimate(submitted, finished, work, summarizeRun(finished, work, isComplete)),
  );
  const endingWorks = estimates.filter(({ end = simulation.now }) => end > simulation.now);
  const source = simulation.scenario.snapshot && endingWorks.length > 0 && createHistoryFutures(simulation, history);
  const forecasts = source
    ? forecastEnds(
        {
          source,
          maxFutureCount: DEFAULT_FUTURE_COUNT,
          minFutureCount: MIN_FUTURE_COUNT,
          workBudget: new WorkBudget(FORECAST_WORK_UNITS),
        },
        endingWorks.map((estimate) => estimate.specs),
        Math.max(...endingWorks.map(({ end }) => end as number)),
      )
    : [];
  const estimatesById = new Map(
    estimates.flatMap((estimate) => {
      const work = { ...estimate, isUncertain: Boolean(source), forecast: forecasts[endingWorks.indexOf(estimate)] };
      return estimate.specs.map(({ id }) => [id, work] as const);
    }),
  );
  // Where Slurm reports a Reason that the model does not account for, the model's end is not shown either.
  const unexplainedWorks = new Set(
    explanations.flatMap(({ spec, reasonStatus }) =>
      reasonStatus === 'unexplained' ? estimatesById.get(spec.id) : [],
    ),
  );
  return explanations.map((explanation) => {
    const work = estimatesById.get(explanation.spec.id);
    return work === undefined || unexplainedWorks.has(work) ? explanation : { ...explanation, work };
  });
}

/** Like `addWorkEstimates`, for whole waits. `before` is earlier than every job's submission, and is not advanced. */
export function addWorkEstimatesAtSubmission(
  before: Simulation,
  explanations: readonly JobExplanation[],
  options: EstimateOptions,
): readonly JobExplanation[] {
  const groups = [...Map.groupBy(explanations, ({ spec }) => spec.at)].sort(([a], [b]) => a - b);
  const hasWork = ({ request }: JobSpec): boolean => (request.array ?? request.dependency) !== undefined;
  if (groups.length > MAX_WORK_COUNT || !before.scenario.jobs.some(hasWork)) return explanations;
  const simulation = before.fork({ reasons: false });
  return groups
    .flatMap(([at, group]) => addWorkEstimates(simulation.runUntil(at), group, options))
    .sort((a, b) => a.at - b.at);
}

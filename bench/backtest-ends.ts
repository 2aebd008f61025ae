// Compares the range that `check` gives for the end of an array or a chain with the end in a replayed trace.
import { median } from 'simple-statistics';
import { createFutureSource } from '../src/api/check-plan.ts';
import { Simulation } from '../src/engine/simulation.ts';
import { type EndForecast, getEndQuantile } from '../src/explain/work/end-forecast.ts';
import { createHistoryFutures, type FutureSource } from '../src/explain/work/futures.ts';
import { type PlannedJob, WorkPlanner } from '../src/explain/work/planner.ts';
import { advanceUntilEnded, summarizeRun } from '../src/explain/work/work-run.ts';
import { WorkBudget } from '../src/explain/work-budget.ts';
import type { JobRecord } from '../src/model/outcome.ts';
import type { JobSpec, Scenario } from '../src/model/scenario.ts';
import { HOUR, type Instant, MINUTE, UNLIMITED } from '../src/model/units.ts';
import { formatPercent } from '../src/report/format.ts';

interface Trial {
  readonly at: Instant;
  readonly end: Instant;
  readonly forecast: EndForecast | undefined;
}

/** Returns the jobs that had ended by `now`, as sacct would report them. */
type HistoryLoader = (now: Instant, actualJobs: readonly JobRecord[]) => JobSpec[];

const [ARRAY_SIZE, CHAIN_LENGTH] = [20, 5];
const [MIN_RUNTIME_SEC, MAX_RUNTIME_SEC] = [10 * MINUTE, 12 * HOUR];
/** Above any id in a log, and below those of sampled arrivals. */
const FIRST_ID = 2 ** 31;
/** Far from the seeds of a forecast. */
const FIRST_HELD_OUT_INDEX = 10_000;

/** A systematic sample of the jobs whose request and run time the planned work copies. */
function sampleModelJobs(actualJobs: readonly JobRecord[], size: number): JobSpec[] {
  const specs = actualJobs.flatMap(({ spec, task, state }) => {
    const hasUsualRuntime = spec.runtimeSec >= MIN_RUNTIME_SEC && spec.runtimeSec <= MAX_RUNTIME_SEC;
    return task === undefined && state === 'COMPLETED' && hasUsualRuntime && !spec.request.dependency ? spec : [];
  });
  specs.sort((a, b) => a.at - b.at);
  const length = Math.min(size, specs.length);
  return Array.from({ length }, (_, index) => specs[Math.floor(((index + 0.5) * specs.length) / length)]);
}

function createWork({ request, runtimeSec }: JobSpec, isArray: boolean): PlannedJob[] {
  const tasks = Array.from({ length: ARRAY_SIZE }, (_, task) => task);
  if (isArray) return [{ request: { ...request, array: { tasks } }, runtimeSec }];
  const dependency = { needs: 'all', terms: [{ kind: 'singleton' }] } as const;
  return new Array(CHAIN_LENGTH).fill({ request: { ...request, name: 'backtest', dependency }, runtimeSec });
}

/** Arrays and chains alternate. For a generated workload, the true end is that with a seed that no forecast has. */
function runTrials(scenario: Scenario, sampleSize: number, loadHistory: HistoryLoader): Trial[] {
  const actualJobs = new Simulation(scenario).run().outcome().jobs;
  const actual = new Simulation(scenario);
  // `replay` receives each job only after its submit time, so that a forecast cannot use future submissions.
  const replay = new Simulation({ ...scenario, jobs: [] });
  const unlimited = new WorkBudget(Infinity);
  return sampleModelJobs(actualJobs, sampleSize).flatMap((model, index) => {
    const now = model.at;
    replay.add({ jobs: scenario.jobs.filter(({ at }) => at > replay.now && at <= now) }).runUntil(now);
    actual.runUntil(now);
    const before = scenario.workload ? actual : replay.fork().assumeRuntimes(() => UNLIMITED);
    const futures = scenario.workload
      ? createFutureSource(before)
      : createHistoryFutures(before, loadHistory(now, actualJobs));
    const template = { ...model, id: FIRST_ID, at: now + 1, recordedStart: undefined };
    const { specs, forecast } = new WorkPlanner(before, { template, futures }).estimateEnd(
      createWork(model, index % 2 === 0),
    );
    const truth = scenario.workload
      ? (futures as FutureSource).createFuture(FIRST_HELD_OUT_INDEX + index, unlimited)
      : { simulation: actual.fork() };
    if (truth === undefined) return [];
    advanceUntilEnded({ ...truth, simulation: truth.simulation.add({ jobs: specs }) }, specs, unlimited);
    const { end } = summarizeRun(truth.simulation, specs, true);
    return end === undefined ? [] : { at: now, end, forecast };
  });
}

/** Prints the coverage among the trials with a forecast, and among those whose range is not trivially narrow. */
export function backtestEnds(name: string, scenario: Scenario, sampleSize: number, loadHistory: HistoryLoader): void {
  const trials = runTrials(scenario, sampleSize, loadHistory);
  const results = trials.flatMap(({ at, end, forecast }) => {
    if (forecast === undefined) return [];
    const [p10, p50, p90] = [0.1, 0.5, 0.9].map((quantile) => getEndQuantile(forecast, quantile));
    const error = Math.abs(p50 - end) / (end - at);
    return { isEarly: end < p10, isLate: end > p90, isWide: p90 - p10 > MIN_RUNTIME_SEC, error };
  });
  console.log(`${name}: ${trials.length} arrays and chains, ${results.length} with a forecast`);
  for (const [label, group] of Object.entries({
    all: results,
    'over 10 minutes wide': results.filter(({ isWide }) => isWide),
  })) {
    if (group.length === 0) continue;
    const [earlyCount, lateCount] = [
      group.filter(({ isEarly }) => isEarly).length,
      group.filter(({ isLate }) => isLate).length,
    ];
    const coverage = formatPercent(1 - (earlyCount + lateCount) / group.length);
    const error = formatPercent(median(group.map((result) => result.error)));
    console.log(
      `  ${label}: ${coverage} of ${group.length} end within the range (${earlyCount} before, ${lateCount} after); median error ${error} of the duration`,
    );
  }
}

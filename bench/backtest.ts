// Compares the forecast and the estimate of `squeue --start` with the actual start times in a replayed trace.
import { resolve } from 'node:path';
import { Command } from 'commander';
import { median } from 'simple-statistics';
import { createIntegerParser } from '../src/cli/options.ts';
import { openScenario } from '../src/cli/scenario.ts';
import { Simulation } from '../src/engine/simulation.ts';
import { forecastStarts, type StartPercentiles } from '../src/explain/forecast/forecast.ts';
import type { JobRecord } from '../src/model/outcome.ts';
import type { JobSpec, Scenario } from '../src/model/scenario.ts';
import { DAY, type Instant, MINUTE, UNLIMITED } from '../src/model/units.ts';
import { formatPercent, formatRoundedDuration } from '../src/report/format.ts';
import { backtestApproximation } from './backtest-approximation.ts';
import { backtestEnds } from './backtest-ends.ts';

interface Options {
  readonly sample: number;
  readonly days: number;
  readonly approximation?: number;
  readonly ends?: boolean;
}

interface Trial {
  readonly start: Instant;
  readonly forecast: StartPercentiles | undefined;
  /** The start time from `squeue --start`, if any. */
  readonly estimate: Instant | undefined;
}

const MIN_WAIT_SEC = 10 * MINUTE;
/** The delay from submission to the query, by which backfill has computed its estimate. */
const QUERY_DELAY_SEC = MINUTE;
const MAX_ERROR_RATIO = 0.5;
const [MIN_COVERAGE, MAX_COVERAGE] = [0.7, 0.9];

/** A systematic sample of up to `size` jobs that waited longer than `MIN_WAIT_SEC`. */
function sampleWaitingJobs(actualJobs: readonly JobRecord[], size: number): JobRecord[] {
  const waited = actualJobs.filter(
    ({ run, spec, task }) => task === undefined && run && run.start - spec.at > MIN_WAIT_SEC,
  );
  const step = Math.max(1, waited.length / size);
  const length = Math.min(size, waited.length);
  return Array.from({ length }, (_, index) => waited[Math.floor((index + 0.5) * step)]).sort(
    (a, b) => a.spec.at - b.spec.at,
  );
}

/** The jobs that ended in the `days` before `now`, as sacct would report them. */
function listFinishedJobs(now: Instant, actualJobs: readonly JobRecord[], days: number): JobSpec[] {
  return actualJobs.flatMap(({ spec, run }) =>
    run?.end !== undefined && run.end <= now && run.end > now - days * DAY
      ? { ...spec, runtimeSec: run.end - run.start, recordedStart: run.start }
      : [],
  );
}

function computeSqueueEstimate(simulation: Simulation, id: number): Instant | undefined {
  const { state, scheduler } = simulation
    .fork({ estimates: true })
    .runUntil(simulation.now + simulation.state.cluster.params.bf_interval);
  const [job] = state.submissions.get(id)?.members ?? [];
  return job?.run?.start ?? (job?.estimate?.passNumber === scheduler.lastCyclePass ? job.estimate.start : undefined);
}

function runTrials(scenario: Scenario, { sample, days }: Options): Trial[] {
  const actualJobs = new Simulation(scenario).run().outcome().jobs;
  // `replay` receives each job only after its submit time, so that a forecast cannot use future submissions.
  const replay = new Simulation({ ...scenario, jobs: [] });
  return sampleWaitingJobs(actualJobs, sample).map(({ spec, run }) => {
    const now = spec.at + QUERY_DELAY_SEC;
    replay.add({ jobs: scenario.jobs.filter(({ at }) => at > replay.now && at <= now) }).runUntil(now);
    const simulation = replay.fork().assumeRuntimes(() => UNLIMITED);
    const [forecast] = forecastStarts(simulation, [{ id: spec.id }], listFinishedJobs(now, actualJobs, days));
    return { start: run?.start as Instant, forecast, estimate: computeSqueueEstimate(simulation, spec.id) };
  });
}

/** A job without a forecast has an infinite error. Errors are compared only for jobs with a squeue estimate. */
function printReport(name: string, trials: readonly Trial[]): void {
  const estimated = trials.filter(({ estimate }) => estimate !== undefined);
  if (estimated.length === 0) {
    console.log(`${name}: no sampled job has an estimate from squeue`);
    process.exitCode = 1;
    return;
  }
  const forecastErrorSec = median(
    estimated.map(({ start, forecast }) => Math.abs((forecast?.p50 ?? UNLIMITED) - start)),
  );
  const squeueErrorSec = median(estimated.map(({ start, estimate }) => Math.abs((estimate as Instant) - start)));
  const coverage =
    trials.filter(({ start, forecast }) => forecast && forecast.p10 <= start && start <= forecast.p90).length /
    trials.length;
  const isMet =
    forecastErrorSec <= squeueErrorSec * MAX_ERROR_RATIO && MIN_COVERAGE <= coverage && coverage <= MAX_COVERAGE;
  const forecastCount = trials.filter((trial) => trial.forecast !== undefined).length;
  console.log(
    `${name}: ${trials.length} jobs, ${forecastCount} with a forecast, ${estimated.length} with squeue's estimate`,
  );
  console.log(
    `  median error ${forecastErrorSec < UNLIMITED ? formatRoundedDuration(forecastErrorSec) : 'unbounded'}, squeue's ${formatRoundedDuration(squeueErrorSec)}, ratio ${(forecastErrorSec / squeueErrorSec).toFixed(2)}`,
  );
  console.log(`  ${formatPercent(coverage)} start within the 10-90% range${isMet ? '' : '\n  a target is missed'}`);
  if (!isMet) process.exitCode = 1;
}

new Command('npm run backtest --')
  .description('Forecasts the start of jobs that wait over 10 minutes. The exit status is 1 if a target is missed.')
  .argument('<scenarios...>', 'scenario files that replay a trace')
  .option('--sample <n>', 'number of jobs to forecast per scenario', createIntegerParser(1), 400)
  .option('--days <n>', 'days of job history available to each forecast', createIntegerParser(0), 7)
  .option('--ends', 'forecast the end of an added array or chain instead')
  .option(
    '--approximation <hours>',
    'compare approximate starts in a snapshot with this much exact simulation',
    createIntegerParser(2),
  )
  .action((paths: string[], options: Options) => {
    for (const path of paths) {
      const scenario = openScenario(resolve(process.env.INIT_CWD ?? '.', path), {});
      if (options.approximation) backtestApproximation(path, scenario, options.sample, options.approximation);
      else if (options.ends)
        backtestEnds(path, scenario, options.sample, (now, jobs) => listFinishedJobs(now, jobs, options.days));
      else printReport(path, runTrials(scenario, options));
    }
  })
  .parse();

import { Simulation } from '../engine/simulation.ts';
import { toCaveatData } from '../model/caveat.ts';
import type { Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import { createJobRow, type JobRow } from '../report/job-rows.ts';
import type { RunHeader } from '../report/run-data.ts';
import { formatCommandError } from '../slurm/error-messages.ts';
import { compareWithRecorded } from '../study/replay.ts';
import { listRunCaveats } from '../study/run-caveats.ts';
import { summariseRun } from '../study/run-summary.ts';
import { assertArgument, assertOptions, assertScenario, resolveTime, TIME_TYPE, type Time } from './arguments.ts';

export interface RunResult extends RunHeader {
  readonly jobs: readonly JobRow[];
}

export interface RunOptions {
  readonly until?: Time;
  /** Records each change of every pending job's Reason. */
  readonly reasons?: boolean;
  /** False runs every scheduling pass, which is slower and gives the same result. */
  readonly skipping?: boolean;
  readonly onProgress?: (submittedCount: number, jobCount: number) => void;
}

/** Few enough that a progress bar moves, and enough that reporting progress costs nothing. */
const STEPS_PER_SLICE = 500;

export function run(scenario: Scenario, options: RunOptions = {}): RunResult {
  return resultOf(computeRun(scenario, options));
}

/** `run` before it is made plain data. */
export function computeRun(scenario: Scenario, options: RunOptions): Simulation {
  assertScenario(scenario);
  assertOptions(options, {
    until: TIME_TYPE,
    reasons: 'true or false',
    skipping: 'true or false',
    onProgress: 'a function',
  });
  const { reasons, skipping, onProgress } = options;
  const until = options.until === undefined ? undefined : resolveTime(options.until, scenario);
  const simulation = new Simulation(scenario, { reasons, skipping });
  while (simulation.advance(STEPS_PER_SLICE, until))
    onProgress?.(simulation.progress.submitted, simulation.progress.total);
  return simulation;
}

/** The result up to `simulation.now`. The simulation can continue afterwards. */
export function resultOf(simulation: Simulation): RunResult {
  assertArgument('simulation', simulation, 'a Simulation');
  const { scenario } = simulation;
  const outcome = simulation.outcome();
  return {
    ...createRunHeader(scenario, outcome),
    jobs: outcome.jobs.map((job) => createJobRow(job, scenario, outcome)),
  };
}

export function createRunHeader(scenario: Scenario, outcome: Outcome): RunHeader {
  return {
    slurm: scenario.release,
    until: outcome.until,
    settled: outcome.settled,
    caveats: listRunCaveats(scenario, outcome).map(toCaveatData),
    refusedEvents: outcome.refusedEvents.map(({ at, event, refusal }) => ({
      at,
      command: event.text,
      error: formatCommandError(refusal),
    })),
    summary: summariseRun(scenario, outcome),
    replay: compareWithRecorded(outcome),
  };
}

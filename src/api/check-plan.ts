// How `check` plans a whole piece of work: the options, the time of the submission, and the futures.

import type { Simulation } from '../engine/simulation.ts';
import { type CheckRequest, checkJob, type PreparedSubmission, type SubmissionCheck } from '../explain/check.ts';
import { addChainEnds, addSegmentEnds, listSegmentPlans } from '../explain/work/check-work.ts';
import { createHistoryFutures, createSeedFutures, type FutureSource } from '../explain/work/futures.ts';
import { WorkPlanner } from '../explain/work/planner.ts';
import type { Request } from '../model/request.ts';
import type { JobSpec, Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { listOptionChanges } from '../report/why/fix-commands.ts';
import { ScenarioFormatter } from '../report/why/formatters.ts';
import { getEarliestTime } from '../scenario/time-bounds.ts';
import { createJobGenerator } from '../scenario/workload/generate.ts';
import { formatScenarioDuration, parseScenarioDuration } from '../slurm/scenario-time.ts';
import { checkSize } from '../slurm/size-limits.ts';
import { computeDefaultWarmUpSec } from '../study/design.ts';
import { BadValue } from '../util/bad-value.ts';
import { resolveTime, TIME_TYPE, type Time } from './arguments.ts';
import type { ParsedInputs } from './check-input.ts';

/** A duration is seconds, or a text such as `'2h'`. */
export interface PlanOptions {
  /** The run time of each task. For a chain, one for all jobs, or one for each: `'1h,20h,30m'`. */
  readonly runtime?: Time;
  /** The run time of checkpointed work, which is split into a chain of segments. */
  readonly totalRuntime?: Time;
  /** With `totalRuntime`: the time that each restart loses. */
  readonly restartCost?: Time;
  /** The time by which the work should have ended. */
  readonly by?: Time;
  /** The number of futures, where the future is uncertain. By default up to 19, as far as a fixed amount of work goes. */
  readonly seeds?: number;
}

export const PLAN_OPTION_TYPES = {
  runtime: TIME_TYPE,
  totalRuntime: TIME_TYPE,
  restartCost: TIME_TYPE,
  by: TIME_TYPE,
  seeds: 'a whole number',
} as const;

interface Plan {
  /** One for each job, or none. */
  readonly runtimesSec: readonly number[];
  readonly totalSec?: number;
  readonly restartSec: number;
  readonly deadline?: Instant;
  readonly futureCount?: number;
}

export const MAX_SEED_COUNT = 1000;
/** A scenario with fewer later jobs is a hand-written example, whose empty start is intended. */
const MIN_BUSY_JOB_COUNT = 20;

/** Names the option in the error of `parse`. */
function parseOption<Value>(option: string, parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    throw error instanceof BadValue ? new BadValue(`${option}: ${error.message}`, error.help) : error;
  }
}

function parseDuration(option: string, time: Time, minSec: number): number {
  return parseOption(option, () => {
    const seconds = typeof time === 'string' ? parseScenarioDuration(time.trim()) : time;
    checkSize('submitSec', seconds);
    if (seconds >= minSec) return seconds;
    throw new BadValue(`expected at least ${formatScenarioDuration(minSec)}, got ${formatScenarioDuration(seconds)}`);
  });
}

/** Undefined if only the start of one submission is to be checked. */
export function parsePlan(options: PlanOptions, jobCount: number, scenario: Scenario): Plan | undefined {
  const { runtime, totalRuntime, restartCost, by, seeds } = options;
  if (totalRuntime === undefined && restartCost !== undefined)
    throw new BadValue('--restart-cost requires --total-runtime');
  if (totalRuntime !== undefined && runtime !== undefined)
    throw new BadValue('expected --runtime or --total-runtime, got both', 'remove one of the two');
  if (totalRuntime !== undefined && jobCount > 1)
    throw new BadValue(`--total-runtime splits one script, got ${jobCount} jobs`, 'use --runtime for a chain');
  if (seeds !== undefined && (seeds < 1 || seeds > MAX_SEED_COUNT))
    throw new BadValue(`--seeds: expected 1 to ${MAX_SEED_COUNT}, got ${seeds}`);
  if ((runtime ?? totalRuntime ?? by ?? seeds) === undefined && jobCount === 1) return undefined;
  const runtimes = typeof runtime === 'string' ? runtime.split(',') : runtime === undefined ? [] : [runtime];
  if (runtimes.length > 1 && runtimes.length !== jobCount)
    throw new BadValue(`--runtime: expected one run time, or one for each job (${jobCount}), got ${runtimes.length}`);
  const runtimesSec = runtimes.map((time) => parseDuration('--runtime', time, 1));
  return {
    runtimesSec: runtimesSec.length === 1 ? new Array(jobCount).fill(runtimesSec[0]) : runtimesSec,
    totalSec: totalRuntime === undefined ? undefined : parseDuration('--total-runtime', totalRuntime, 1),
    restartSec: parseDuration('--restart-cost', restartCost ?? 0, 0),
    futureCount: seeds,
    deadline: by === undefined ? undefined : parseOption('--by', () => resolveTime(by, scenario)),
  };
}

export function checkDeadline(plan: Plan | undefined, at: Instant, scenario: Scenario): void {
  if (plan?.deadline === undefined || plan.deadline > at) return;
  const [deadline, submission] = [plan.deadline, at].map((time) =>
    new ScenarioFormatter(scenario, at).formatTime(time),
  );
  throw new BadValue(
    `--by: ${deadline} is not after the submission, at ${submission}`,
    "give a date, or a time from the scenario's start",
  );
}

/** The time of a submission without `at`. A plan begins once a generated workload has filled the cluster. */
export function getDefaultSubmitTime(scenario: Scenario, isPlan: boolean): Instant {
  const { workload, snapshot } = scenario;
  if (!isPlan || workload === undefined || snapshot !== undefined) return getEarliestTime(scenario);
  return workload.warmUpSec ?? computeDefaultWarmUpSec(workload.spanSec);
}

/** What the user has to know about the state of the cluster at the submission time `at`. */
export function describeSubmitTime(
  { snapshot, workload, jobs }: Scenario,
  at: Instant,
  isDefault: boolean,
): string | undefined {
  if (snapshot !== undefined || (workload === undefined && jobs.length < MIN_BUSY_JOB_COUNT)) return undefined;
  const time = formatScenarioDuration(at);
  const isBeforeMostJobs =
    jobs.length - jobs.findLastIndex((job) => job.at <= at) > Math.min(MIN_BUSY_JOB_COUNT, jobs.length);
  if (isBeforeMostJobs && at <= (jobs[0]?.at ?? 0))
    return `At ${time} the cluster is still empty: the scenario's jobs come later. Choose a busier time with --at.`;
  if (workload !== undefined && at > workload.spanSec)
    return `At ${time} the workload has ended, so the first job meets a cluster that has emptied. Choose a time up to ${formatScenarioDuration(workload.spanSec)} with --at.`;
  return isDefault && at > 0
    ? `The submission is at ${time}, after the workload's warm-up. --at chooses another time.`
    : undefined;
}

/** Undefined if the scenario determines the future. `before` is one second before the submission. */
export function createFutureSource(before: Simulation, history: readonly JobSpec[] = []): FutureSource | undefined {
  const { scenario, now } = before;
  if (scenario.snapshot !== undefined) return createHistoryFutures(before, history);
  return scenario.workload && createSeedFutures(scenario, now, createJobGenerator(scenario.workload, scenario));
}

/** `query` is for the first of `requests`. `readWithArgs` parses and tests that one again, with further options. */
export function checkPlan(
  scenario: Scenario,
  query: CheckRequest & { readonly prepared: PreparedSubmission },
  { runtimesSec, totalSec, restartSec, futureCount }: Plan,
  requests: readonly Request[],
  readWithArgs: (args: readonly string[]) => ParsedInputs,
): SubmissionCheck {
  const { request: original, prepared, history, isLookaheadLimited } = query;
  const { beforeSubmission: before, spec: template } = prepared;
  const futures = createFutureSource(before, history);
  const planner = new WorkPlanner(before, { template, futures, futureCount, isLookaheadLimited });
  if (totalSec === undefined) {
    const jobs = requests.map((request, index) => ({ request, runtimeSec: runtimesSec[index] }));
    return addChainEnds(planner, checkJob(scenario, query), jobs);
  }
  if (original.laterComponents !== undefined)
    throw new BadValue(
      '--total-runtime cannot split a heterogeneous job',
      'write the chain as sbatch commands, and use --runtime',
    );
  const plans = original.sbatchErrors ? [] : listSegmentPlans(planner, { request: original, totalSec, restartSec });
  if (plans.length === 0) return checkJob(scenario, query);
  const changes = listOptionChanges(original, plans[0].jobs[0].request, scenario);
  const {
    requests: [segment],
    sbatchTest,
  } = readWithArgs(changes.flatMap(({ to }) => to ?? []));
  // The options that the plan overrides need no note.
  const request = { ...segment, overridden: original.overridden };
  const rowRequests = new Map(plans.map(({ partition, jobs }) => [partition, jobs[0].request]));
  return addSegmentEnds(checkJob(scenario, { ...query, request, rowRequests, sbatchTest }), plans);
}

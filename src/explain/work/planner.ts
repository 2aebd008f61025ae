// Estimates the end of work that is not submitted yet.

import { createHypotheticalJob, type Simulation } from '../../engine/query.ts';
import { getSubmittedId } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, MINUTE, UNLIMITED } from '../../model/units.ts';
import { createLookaheadBudget } from '../lookahead.ts';
import { WorkBudget } from '../work-budget.ts';
import { DEFAULT_FUTURE_COUNT, forecastEnds, MIN_FUTURE_COUNT } from './end-forecast.ts';
import type { FutureSource } from './futures.ts';
import { createEstimate, type WorkEstimate } from './work-estimate.ts';
import { advanceUntilEnded, listExpectedFailures, summarizeRun, type WorkRun } from './work-run.ts';

export interface PlannedJob {
  /** A dependency refers to an earlier planned job by its id: that of the first, plus its index. */
  readonly request: Request;
  /** Absent if the job uses its whole time limit. */
  readonly runtimeSec?: number;
}

export interface PlannerOptions {
  /** The id, time and user of the first submission. */
  readonly template: JobSpec;
  /** Absent if the future is certain. */
  readonly futures?: FutureSource;
  /** If set, every forecast has this many futures, whatever they cost. */
  readonly futureCount?: number;
  readonly isLookaheadLimited?: boolean;
}

/** For the futures of one estimate. */
const FORECAST_WORK_UNITS = 20_000_000;
/** The number of futures by which alternatives are ranked. */
const RANKING_FUTURE_COUNT = 3;

export class WorkPlanner {
  /** One second before the submission. It is never advanced. */
  readonly before: Simulation;
  readonly options: PlannerOptions;

  constructor(before: Simulation, options: PlannerOptions) {
    this.before = before;
    this.options = options;
  }

  /** A fork in which `specs` have just been submitted. */
  submitJobs(specs: readonly JobSpec[]): Simulation {
    return this.before.fork({ reasons: false }).add({ jobs: specs }).runUntil(this.options.template.at);
  }

  /** The forecast gets `1 / shareCount` of the usual work budget. */
  estimateEnd(jobs: readonly PlannedJob[], shareCount = 1): WorkEstimate {
    const { futures: source, futureCount, isLookaheadLimited } = this.options;
    const specs = this.#createSpecs(jobs);
    const submitted = this.submitJobs(specs);
    const finished = submitted.fork();
    const run = runWork(finished, specs, createLookaheadBudget(submitted, isLookaheadLimited));
    const estimate = createEstimate(submitted, finished, specs, run, (record) => this.#isStopped(record, jobs));
    if (source === undefined || run.end === undefined || estimate.failure !== undefined) return estimate;
    const plan = {
      source,
      newJobs: specs,
      maxFutureCount: futureCount ?? DEFAULT_FUTURE_COUNT,
      minFutureCount: futureCount ?? MIN_FUTURE_COUNT,
      workBudget: new WorkBudget(futureCount === undefined ? FORECAST_WORK_UNITS / shareCount : Infinity),
    };
    return { ...estimate, isUncertain: true, forecast: forecastEnds(plan, [specs], run.end)[0] };
  }

  /**
   * A cheaper estimate, for ranking alternatives: the mean end over a few futures, or else the end in the scenario
   * itself. Infinity if the work fails, or if `workBudget` is exhausted first.
   */
  computeMeanEnd(jobs: readonly PlannedJob[], workBudget: WorkBudget, usesFutures: boolean): Instant {
    const { futures: source } = this.options;
    const specs = this.#createSpecs(jobs);
    const { end, records } = runWork(this.submitJobs(specs), specs, workBudget);
    if (end === undefined || records.some((record) => this.#isStopped(record, jobs))) return Infinity;
    if (source === undefined || !usesFutures) return end;
    const plan = {
      source,
      newJobs: specs,
      maxFutureCount: RANKING_FUTURE_COUNT,
      minFutureCount: RANKING_FUTURE_COUNT,
      workBudget,
    };
    const { ends = [Infinity] } = forecastEnds(plan, [specs], end)[0] ?? {};
    return ends.reduce((sum, futureEnd) => sum + futureEnd, 0) / ends.length;
  }

  #isStopped({ spec, state, run }: JobRecord, jobs: readonly PlannedJob[]): boolean {
    if (run === undefined) return true;
    const isTimeoutExpected = jobs[getSubmittedId(spec.id) - this.options.template.id].runtimeSec === undefined;
    const hasReachedLimit = (run.end ?? UNLIMITED) - run.start >= Math.min(spec.runtimeSec, run.timeLimitMin * MINUTE);
    return state !== 'COMPLETED' && !(state === 'TIMEOUT' && isTimeoutExpected && hasReachedLimit);
  }

  /** A job without a run time succeeds at its time limit, unless another waits for its failure. */
  #createSpecs(jobs: readonly PlannedJob[]): JobSpec[] {
    const { template } = this.options;
    const expectedFailures = listExpectedFailures(jobs.map(({ request }) => request));
    return jobs.map(({ request, runtimeSec }, index) => {
      const spec = {
        ...template,
        id: template.id + index,
        request,
        followsPasses: index === 0 && template.followsPasses,
      };
      const getFullRuntimeSec = (): number => this.#getTimeLimitMin(spec) * MINUTE;
      return { ...spec, runtimeSec: runtimeSec ?? getFullRuntimeSec() + (expectedFailures.has(spec.id) ? MINUTE : 0) };
    });
  }

  #getTimeLimitMin(spec: JobSpec): number {
    const { state } = this.before;
    const job = createHypotheticalJob(state, spec);
    if (job === undefined) return UNLIMITED;
    const [{ partition, limits }] = job.partitionRequests;
    const { DefaultTime, MaxTime } = state.cluster.setup.partitions[partition];
    return job.timeLimitMin ?? Math.min(DefaultTime ?? MaxTime, limits.maxWallMin);
  }
}

function runWork(simulation: Simulation, specs: readonly JobSpec[], workBudget: WorkBudget): WorkRun {
  return summarizeRun(simulation, specs, advanceUntilEnded({ simulation }, specs, workBudget));
}

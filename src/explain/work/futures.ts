// The possible futures over which the end of an array or a chain is estimated.

import { CompiledConfig, Simulation } from '../../engine/query.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import { DAY, type Instant, UNLIMITED } from '../../model/units.ts';
import { FutureSampler } from '../forecast/future-sampler.ts';
import type { WorkBudget } from '../work-budget.ts';

export interface Future {
  readonly simulation: Simulation;
  /** Adds other users' submissions up to at least `time`, and returns how far. Absent if the input is complete. */
  readonly addArrivals?: (time: Instant) => Instant;
}

export interface FutureSource {
  /** `seeds` of a generated workload, or run times and arrivals that are sampled from a cluster's `history`. */
  readonly kind: 'seeds' | 'history';
  /** The last second that every future has simulated already. */
  readonly startTime: Instant;
  /** For `history`: the number of ended jobs that it has. */
  readonly pastJobCount?: number;
  /** Deterministic for each `index`. Undefined if `workBudget` is exhausted first. */
  createFuture(index: number, workBudget: WorkBudget): Future | undefined;
}

/** Returns the jobs of a seed that are submitted before `until`. Raising `until` must not change the earlier ones. */
export type JobGenerator = (seed: number, until: Instant) => readonly JobSpec[];

/** Added to the ids of generated jobs, so that they differ from those of the planned jobs. */
const GENERATED_ID_OFFSET = 2 ** 32;

/** Undefined if the run time of every job in `simulation` is known, and nothing is known of further arrivals. */
export function createHistoryFutures(simulation: Simulation, history: readonly JobSpec[]): FutureSource | undefined {
  const hasUnknownRuntime = simulation.state.submissions
    .values()
    .some(({ spec, members }) => members.length > 0 && spec.runtimeSec === UNLIMITED);
  if (!hasUnknownRuntime && history.length === 0) return undefined;
  const sampler = new FutureSampler(simulation, history);
  return {
    kind: 'history',
    startTime: simulation.now,
    pastJobCount: history.length,
    // Leaps would delay each wave of tasks, and those delays add up.
    createFuture: (index) => sampler.sampleFuture(index, { exactStepCount: Infinity, leapFraction: 0 }),
  };
}

/** Each future begins at `now`, with a past of its own. Its arrivals continue beyond the workload's `span`. */
export function createSeedFutures(scenario: Scenario, now: Instant, generateJobs: JobGenerator): FutureSource {
  const cluster = new CompiledConfig(scenario);
  const listedJobs = scenario.jobs.filter(({ id }) => id < (scenario.workload?.firstId ?? Infinity));
  const seeds = new Map<number, { past: Simulation; jobs: readonly JobSpec[]; until: Instant }>();
  const generateUntil = (index: number, until: Instant): JobSpec[] =>
    generateJobs(scenario.seed + index, until).map((job) => ({ ...job, id: job.id + GENERATED_ID_OFFSET }));
  const createSeed = (index: number): { past: Simulation; jobs: JobSpec[]; until: Instant } => {
    const until = now + DAY;
    const jobs = generateUntil(index, until);
    const pastJobs = [...listedJobs, ...jobs.filter(({ at }) => at <= now)].sort((a, b) => a.at - b.at);
    return { past: new Simulation({ ...scenario, jobs: pastJobs }, {}, cluster), jobs, until };
  };
  const createFuture = (index: number, workBudget: WorkBudget): Future | undefined => {
    const seed = seeds.getOrInsertComputed(index, createSeed);
    while (seed.past.now < now) {
      if (workBudget.isExhausted) return undefined;
      workBudget.advance(seed.past, now);
    }
    const simulation = workBudget.fork(seed.past);
    let addedUntil = now;
    const addArrivals = (time: Instant): Instant => {
      if (time <= addedUntil) return addedUntil;
      if (time >= seed.until) {
        seed.until = 2 * time;
        seed.jobs = generateUntil(index, seed.until);
      }
      simulation.add({ jobs: seed.jobs.filter(({ at }) => at > addedUntil) });
      addedUntil = seed.until - 1;
      return addedUntil;
    };
    return { simulation, addArrivals };
  };
  return { kind: 'seeds', startTime: now, createFuture };
}

// A start that is predicted from a snapshot is conclusive only if every variant of that snapshot gives it too.

import { type CompiledConfig, findJobRecord, QueryContext, Simulation } from '../engine/query.ts';
import type { Caveat } from '../model/caveat.ts';
import { getMaxSchedulerIntervalSec } from '../model/config.ts';
import type { JobRef } from '../model/request.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { type Instant, MINUTE } from '../model/units.ts';
import { listVariants } from './ambiguities.ts';
import { WaitMonitor } from './lookahead.ts';
import { listMisplannedJobs } from './reported-starts.ts';
import type { WorkBudget } from './work-budget.ts';

/** Bounds the work of restoring the variants: the number of variants times the number of job records. */
const MAX_RESTORED_JOB_COUNT = 3000;

/** A difference below this fraction of the wait is lost in the rounding of the printed start. */
const MAX_RELATIVE_DIFFERENCE = 0.01;

interface VariantRun {
  readonly simulation: Simulation;
  readonly caveat: Caveat;
}

const restoredVariantsByConfig = new WeakMap<CompiledConfig, readonly VariantRun[]>();

/**
 * The variants that match Slurm's expected starts at least as well as the snapshot, at the time of the snapshot and without later jobs and
 * events. The caller must not advance them.
 */
function restoreVariants(scenario: Scenario, snapshot: Snapshot): VariantRun[] {
  const maxCount = Math.floor(MAX_RESTORED_JOB_COUNT / Math.max(1, snapshot.jobs.length));
  if (maxCount === 0) return [];
  const observed = { ...scenario, jobs: scenario.jobs.filter(({ at }) => at <= snapshot.at), events: [] };
  const original = new Simulation(observed);
  const { state } = original;
  const countMisplanned = (simulation: Simulation): number => listMisplannedJobs(new QueryContext(simulation)).length;
  const variants = listVariants(state, snapshot);
  const maxMisplannedCount = variants.length > 0 ? countMisplanned(original) : 0;
  return variants
    .slice(0, maxCount)
    .map(({ snapshot: variant, caveat }) => ({
      simulation: new Simulation({ ...observed, snapshot: variant }, {}, state.cluster),
      caveat,
    }))
    .filter(({ simulation }) => countMisplanned(simulation) <= maxMisplannedCount);
}

/** Simulates one scenario on each variant of its snapshot, as far as `workBudget` allows. */
export class SensitivityTest {
  readonly #runs: readonly VariantRun[] = [];
  readonly #workBudget: WorkBudget;
  readonly #context: QueryContext;

  /** `scenario` is that of `context`, optionally with further jobs and events. */
  constructor(context: QueryContext, scenario: Scenario, workBudget: WorkBudget) {
    this.#context = context;
    this.#workBudget = workBudget;
    const { snapshot, events } = scenario;
    if (snapshot === undefined) return;
    const jobs = scenario.jobs.filter(({ at }) => at > snapshot.at);
    this.#runs = restoredVariantsByConfig
      .getOrInsertComputed(context.state.cluster, () => restoreVariants(scenario, snapshot))
      .map(({ simulation, caveat }) => ({ simulation: workBudget.fork(simulation).add({ jobs, events }), caveat }));
  }

  /** One caveat for each ambiguity that moves the job's start away from `start`, which is Infinity if there is none. */
  findCaveats(ref: JobRef, start: Instant): Caveat[] {
    const { now, cluster } = this.#context.state;
    const relativeSec = start < Infinity ? MAX_RELATIVE_DIFFERENCE * (start - now) : 0;
    const toleranceSec = Math.max(getMaxSchedulerIntervalSec(cluster.config) + MINUTE, relativeSec);
    const caveats = this.#runs.flatMap(({ simulation, caveat }) => {
      const [earliest, latest] = this.#simulateStart(simulation, ref);
      return earliest > start + toleranceSec || latest < start - toleranceSec ? caveat : [];
    });
    return Array.from(Map.groupBy(caveats, ({ setting }) => setting).values(), (group) => ({
      ...group[0],
      jobs: group[0].jobs && group.flatMap(({ jobs = [] }) => jobs),
    }));
  }

  /** Returns bounds on the start, which are equal unless the work budget is exhausted. */
  #simulateStart(simulation: Simulation, ref: JobRef): [earliest: Instant, latest: Instant] {
    const submitTime = simulation.scenario.jobs.findLast(({ id }) => id === ref.id)?.at ?? 0;
    const monitor = new WaitMonitor(simulation, [ref]);
    const workBudget = this.#workBudget;
    while (simulation.now < submitTime || !monitor.isDone) {
      if (workBudget.isExhausted) return [findJobRecord(simulation.state, ref)?.run?.start ?? simulation.now, Infinity];
      if (!workBudget.advance(simulation)) break;
    }
    const start = findJobRecord(simulation.state, ref)?.run?.start ?? Infinity;
    return [start, start];
  }
}

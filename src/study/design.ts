// The parameters shared by all runs of a study: seeds, job source and measurement window.

import { Simulation } from '../engine/query.ts';
import { type Capacity, computeCapacity } from '../model/quantities.ts';
import type { Scenario } from '../model/scenario.ts';
import { DAY, type Instant } from '../model/units.ts';
import { formatScenarioDuration } from '../slurm/scenario-time.ts';
import { BadValue } from '../util/bad-value.ts';
import type { Aim } from './metrics.ts';
import { computeRunWindow } from './run-summary.ts';

export interface StudyOptions {
  /** The metric that determines the verdict. Default `mean-wait`. */
  readonly aim?: Aim;
  /**
   * The number of seeds, counted from the baseline's `seed`. Default 30 for a workload; a value above 1 resamples a
   * trace.
   */
  readonly seeds?: number;
  /**
   * Jobs submitted within this many seconds of the first are simulated but not measured. Default: a quarter of the
   * submission span, at most a week.
   */
  readonly warmUpSec?: number;
}

export interface Design {
  readonly jobs: 'drawn' | 'resampled' | 'listed';
  readonly firstSeed: number;
  readonly seeds: number;
  readonly warmUpSec: number;
  /** Jobs submitted at or after this time are measured. */
  readonly from: Instant;
  /** Undefined for a job list without warm-up, which is measured until its last job ends. */
  readonly until?: Instant;
  /** A job that never starts counts as waiting at least until this time: `until`, or the baseline's last job end. */
  readonly horizon: Instant;
  /** The baseline's capacity, so that a policy with different hardware gets the same generated jobs. */
  readonly capacity: Capacity;
}

const DEFAULT_SEED_COUNT = 30;
const MAX_DEFAULT_WARM_UP_SEC = 7 * DAY;
/** A smaller job list is treated as a hand-written example, not as a sample of a cluster's workload. */
const MIN_TRACE_SIZE = { jobCount: 200, spanSec: 2 * DAY };

export function computeDefaultWarmUpSec(spanSec: number): number {
  return Math.min(MAX_DEFAULT_WARM_UP_SEC, Math.floor(spanSec / 4));
}

export function designStudy(baseline: Scenario, options: StudyOptions = {}): Design {
  const { workload, jobs, snapshot } = baseline;
  if (workload === undefined && jobs.length === 0) {
    throw new BadValue(
      'a study requires jobs, but the baseline has no `jobs`, `trace` or `workload`',
      'add a `workload` or a trace, or start from cfca/month',
    );
  }
  const firstSubmitTime = workload ? 0 : Math.max(snapshot?.at ?? 0, jobs[0].at);
  const spanSec = workload?.spanSec ?? jobs[jobs.length - 1].at + 1 - firstSubmitTime;
  const isTrace = jobs.length >= MIN_TRACE_SIZE.jobCount && spanSec >= MIN_TRACE_SIZE.spanSec && snapshot === undefined;
  const kind = workload ? 'drawn' : isTrace && (options.seeds ?? 1) > 1 ? 'resampled' : 'listed';
  const defaultWarmUpSec = workload || isTrace ? computeDefaultWarmUpSec(spanSec) : 0;
  const warmUpSec = options.warmUpSec ?? workload?.warmUpSec ?? defaultWarmUpSec;
  if (warmUpSec > 0 && warmUpSec >= spanSec) {
    const message = `warm-up: expected less than the submission span, got ${formatScenarioDuration(warmUpSec)}`;
    throw new BadValue(message, `jobs are submitted over ${formatScenarioDuration(Math.max(0, spanSec))}`);
  }
  const start = kind === 'listed' ? firstSubmitTime : 0;
  const until = kind === 'listed' && warmUpSec === 0 ? undefined : start + spanSec;
  return {
    jobs: kind,
    firstSeed: baseline.seed,
    seeds: kind === 'listed' ? 1 : (options.seeds ?? DEFAULT_SEED_COUNT),
    warmUpSec,
    from: start + warmUpSec,
    until,
    horizon: until ?? computeLastEndTime(baseline),
    capacity: computeCapacity(baseline.nodes),
  };
}

export function computeLastEndTime(scenario: Scenario): Instant {
  return computeRunWindow(scenario, new Simulation(scenario).run().outcome()).until;
}

export function listSeeds({ firstSeed, seeds }: Design): number[] {
  return Array.from({ length: seeds }, (_, index) => firstSeed + index);
}

// Changes of the state for the approximate simulation of a long queue.

import type { Instant } from '../../model/units.ts';
import { CompiledConfig } from '../config/compiled-config.ts';
import { scheduleEnd } from '../jobs/lifecycle.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';

/** Plans take most of the time of a backfill cycle, and those far down the queue rarely hold until their start. */
const MAX_PLANS_PER_PARTITION = 10;

/** Moves the ends within `earlyEndSec` after `time` to `time`. */
export function endJobsEarly(state: State, time: Instant, earlyEndSec: number): void {
  for (const job of state.runningJobs.jobs) {
    if (job.endTime <= time || job.endTime > time + earlyEndSec) continue;
    state.modifyJob(job).runtimeSec = time - job.run.start;
    scheduleEnd(state, job);
  }
}

/** The configuration for the jobs with `ids`. Backfill reaches the same fraction of the queue, and makes few plans. */
export function createApproximateConfig(state: ReadonlyState, ids: ReadonlySet<number>): CompiledConfig {
  const { cluster, unheldPendingCount } = state;
  const { bf_max_job_test, bf_job_part_count_reserve } = cluster.params;
  const keptCount = state.listLiveJobs((job) => job.isPending && !job.isHeld && ids.has(job.submission.spec.id)).length;
  const keptFraction = unheldPendingCount > bf_max_job_test ? keptCount / unheldPendingCount : 1;
  return new CompiledConfig(cluster.setup, cluster, {
    ...cluster.params,
    bf_max_job_test: Math.max(1, Math.ceil(bf_max_job_test * keptFraction)),
    bf_job_part_count_reserve: Math.min(bf_job_part_count_reserve || Infinity, MAX_PLANS_PER_PARTITION),
  });
}

// time_min_as_soft_limit: backfill expects a running job to end by its --time-min.

import { type Instant, MINUTE } from '../../../model/units.ts';
import type { CompiledConfig } from '../../config/compiled-config.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';

/** Whether trial placements use soft limits too, and not only the map. */
export function hasSoftLimitTrials({ params, behaviours, hardware }: CompiledConfig): boolean {
  return params.time_min_as_soft_limit && behaviours.trialsUseSoftLimits && !hardware.isLinear;
}

export function getSoftLimit({ timeMinMin, run, expectedEnd }: RunningJob): Instant {
  return timeMinMin === undefined ? expectedEnd : run.start + timeMinMin * MINUTE;
}

/**
 * A job that is past its soft limit is expected to use half of its remaining time
 * (recording: backfill-soft-limit-trials).
 */
export function computeSoftEnd({ clock }: State, job: RunningJob): Instant {
  const limit = getSoftLimit(job);
  if (job.timeMinMin === undefined || !clock.hasReached(limit)) return limit;
  const now = clock.read();
  return now === limit ? limit : now + Math.trunc((job.expectedEnd - now) / 2);
}

import type { Instant } from '../../model/units.ts';

/** The interval at which slurmctld checks time limits. */
export const TIME_LIMIT_CHECK_INTERVAL_SEC = 30;

/** The interval at which slurmctld purges ended jobs, and tests deadlines and dependencies. */
export const PURGE_INTERVAL_SEC = 60;

export function roundDown(time: Instant, periodSec: number): Instant {
  return Math.floor(time / periodSec) * periodSec;
}

export function roundUp(time: Instant, periodSec: number): Instant {
  return roundDown(time + periodSec - 1, periodSec);
}

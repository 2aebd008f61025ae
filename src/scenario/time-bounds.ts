import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { formatDate } from '../slurm/calendar.ts';
import { formatScenarioDuration } from '../slurm/scenario-time.ts';
import { BadValue } from '../util/bad-value.ts';

/** The earliest time that a query may specify. */
export function getEarliestTime({ snapshot }: Scenario): Instant {
  return Math.max(0, snapshot?.at ?? 0);
}

/** The default time of a query; undefined if the scenario is not a snapshot. */
export function getSnapshotTime(scenario: Scenario): Instant | undefined {
  return scenario.snapshot && getEarliestTime(scenario);
}

/** Returns `at`, or throws `BadValue` if it is before `getEarliestTime`. */
export function validateQueryTime(at: Instant, scenario: Scenario): Instant {
  const earliestTime = getEarliestTime(scenario);
  if (at >= earliestTime) return at;
  const boundary = scenario.snapshot === undefined ? 'the scenario start' : 'the snapshot time';
  throw new BadValue(`${formatScenarioDuration(at)} is before ${boundary}, ${formatDate(earliestTime, scenario)}`);
}

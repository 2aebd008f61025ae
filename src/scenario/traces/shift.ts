import { DAY, type Instant } from '../../model/units.ts';
import { type Calendar, formatDate, fromWallTime, toWallTime } from '../../slurm/calendar.ts';
import type { AddCaveat } from './caveats.ts';

const WEEK = 7 * DAY;

/**
 * Returns the seconds to add to a trace's dates, so that `firstTime` is not before the scenario's start. It is a whole
 * number of weeks in local time, because policies and workloads depend on the day of the week and the hour.
 */
export function computeShiftSec(firstTime: Instant, calendar: Calendar, addCaveat: AddCaveat): number {
  if (firstTime >= 0) return 0;
  const wallTime = toWallTime(firstTime, calendar);
  const weekCount = Math.max(1, Math.ceil((toWallTime(0, calendar) - wallTime) / WEEK));
  const weekText = weekCount === 1 ? '1 week' : `${weekCount} weeks`;
  addCaveat(
    `the jobs are moved ${weekText} later, to follow \`start\`; the first date is ${formatDate(firstTime, calendar)}`,
    'none',
  );
  return Math.max(0, fromWallTime(wallTime + weekCount * WEEK, calendar)) - firstTime;
}

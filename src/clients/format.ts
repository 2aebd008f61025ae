// Formats values as Slurm's clients do.
import { DAY, HOUR, type Instant, MINUTE } from '../model/units.ts';
import { type Calendar, toWallTime } from '../slurm/calendar.ts';
import { formatDuration } from '../slurm/duration.ts';

/** What printf prints for a null string. */
export const NULL = '(null)';

/** C's `%.Nf`, which rounds an exact tie to the even digit. */
export function formatFixed(value: number, digits: number): string {
  const isTieAfterEven = /[02468]\.?50{30}$/.test(value.toFixed(digits + 31));
  return isTieAfterEven ? value.toFixed(digits + 1).replace(/\.?5$/, '') : value.toFixed(digits);
}

/** `5:00`, `2:00:00` or `1-00:00:00`, as squeue and sinfo print a duration. */
export function formatShortDuration(seconds: number): string {
  if (seconds < 0 || seconds > 365 * DAY) return 'INVALID';
  const full = formatDuration(seconds);
  return seconds >= DAY ? full : full.slice(seconds < HOUR ? 3 : 0).replace(/^0/, '');
}

export function formatShortMinutes(minutes: number, unlimited: string): string {
  return Number.isFinite(minutes) ? formatShortDuration(minutes * MINUTE) : unlimited;
}

/** `Mon Apr 01 00:20:00 2024`, the first line of a long listing. */
export function formatDateHeader(now: Instant, calendar: Calendar): string {
  const [weekday, day, month, year, time] = new Date(toWallTime(now, calendar) * 1000).toUTCString().split(/,? /);
  return `${weekday} ${month} ${day} ${time} ${year}`;
}

/** By bytes, as strcmp does. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

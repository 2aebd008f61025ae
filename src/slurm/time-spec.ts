// The times of `--begin`, `--deadline` and reservations: `now+1hour`, `16:00`, `tomorrow`, `2024-04-01T09:30`.
import { DAY, HOUR, type Instant, MINUTE, type TimeSpec } from '../model/units.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import type { WallTime } from './calendar.ts';
import { type Calendar, computeSecondOfDay, formatDate, fromWallTime, getStartOfDate, toWallTime } from './calendar.ts';
import { checkSize } from './size-limits.ts';

export interface Clock {
  readonly calendar: Calendar;
  /** The time at which the text is submitted. Called only for forms such as `16:00`, whose meaning depends on it. */
  now(): Instant;
}

/** An invalid time specification. Slurm's message includes `position`, the index at which parsing stopped. */
export class TimeSpecError extends BadValue {
  readonly position: number;

  constructor(text: string, position: number) {
    super(
      `expected a time in Slurm's format, got ${quoteInput(text)}`,
      'write it like 2024-04-01T09:30, 16:00 or now+90minutes',
    );
    this.position = position;
  }
}

const UNIT_SEC: Readonly<Record<string, number>> = { second: 1, minute: MINUTE, hour: HOUR, day: DAY, week: 7 * DAY };
const NAMED_HOURS: Readonly<Record<string, number>> = { midnight: 0, elevenses: 11, noon: 12, fika: 15, teatime: 16 };

const RELATIVE_TIME = /^now\s*(?:([+-])\s*(\d+)\s*(?:(second|minute|hour|day|week)s?)?)?/;
const DAY_PART = /^(?:(today|tomorrow)|(\d{4})-(\d\d)-(\d\d)|(\d\d)[/.]?(\d\d?)(?:[/.]?(\d\d))?(?![\d:]))/;
const TIME_PART = /^(?:(midnight|elevenses|noon|fika|teatime)|(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?)/;

export function parseTimeSpec(text: string, clock: Clock): TimeSpec {
  const lowerCase = text.toLowerCase();
  if (/^uts\d{7,11}$/.test(lowerCase)) return { at: Number(lowerCase.slice(3)) - clock.calendar.epochSec };
  const [relative, sign, amount = 0, unit = 'second'] = RELATIVE_TIME.exec(lowerCase) ?? [];
  if (relative === undefined) return { at: fromWallTime(parseWallTime(text, clock), clock.calendar) };
  if (relative.length < text.length) throw new TimeSpecError(text, relative.length - (sign === undefined ? 0 : 1));
  const seconds = Number(amount) * UNIT_SEC[unit];
  checkSize('durationSec', seconds);
  return { afterSec: sign === '-' ? -seconds : seconds };
}

/** Parses a date, a time of day, or both in either order. An omitted date or year resolves to the next occurrence. */
function parseWallTime(text: string, clock: Clock): WallTime {
  const getWallNow = (): WallTime => toWallTime(clock.now(), clock.calendar);
  let day: RegExpExecArray | null = null;
  let secondOfDay: number | undefined;
  let rest = text.toLowerCase();
  while (rest !== '') {
    const timePart = secondOfDay === undefined ? TIME_PART.exec(rest) : null;
    const part: RegExpExecArray | null = timePart ?? (day === null ? DAY_PART.exec(rest) : null);
    if (timePart === null) day = part;
    else secondOfDay = parseSecondOfDay(timePart);
    if (part === null || (timePart !== null && secondOfDay === undefined))
      throw new TimeSpecError(text, text.length - rest.length);
    rest = rest.slice(part[0].length).replace(/^(?:[\s-]|t(?=\d))+/, '');
  }
  if (day === null && secondOfDay === undefined) throw new TimeSpecError(text, 0);
  secondOfDay ??= 0;
  if (day === null) {
    const today = getStartOfDay(getWallNow()) + secondOfDay;
    return isPast(today, getWallNow()) ? today + DAY : today;
  }
  const midnight = parseDayStart(day, secondOfDay, getWallNow);
  if (midnight === undefined) throw new TimeSpecError(text, 0);
  return midnight + secondOfDay;
}

function parseSecondOfDay([, name, hour, minute, second, meridiem]: RegExpExecArray): number | undefined {
  if (name !== undefined) return NAMED_HOURS[name] * HOUR;
  return computeSecondOfDay(Number(hour), Number(minute), Number(second ?? 0), meridiem);
}

function parseDayStart(part: RegExpExecArray, secondOfDay: number, getWallNow: () => WallTime): WallTime | undefined {
  const [, name, year, month, day, shortMonth, shortDay, shortYear] = part;
  if (name !== undefined) return getStartOfDay(getWallNow()) + (name === 'today' ? 0 : DAY);
  if (year !== undefined) return getStartOfLenientDate(Number(year), Number(month), Number(day));
  const getDateInYear = (fullYear: number): WallTime | undefined =>
    getStartOfLenientDate(fullYear, Number(shortMonth), Number(shortDay));
  if (shortYear !== undefined) return getDateInYear(2000 + Number(shortYear));
  const thisYear = new Date(getWallNow() * 1000).getUTCFullYear();
  const midnight = getDateInYear(thisYear);
  return midnight === undefined || isPast(midnight + secondOfDay, getWallNow())
    ? getDateInYear(thisYear + 1)
    : midnight;
}

/** As in Slurm, a `day` past the end of a short month overflows into the next month. */
function getStartOfLenientDate(year: number, month: number, day: number): WallTime | undefined {
  const first = getStartOfDate(year, month, 1);
  return first === undefined || day < 1 || day > 31 ? undefined : first + (day - 1) * DAY;
}

function getStartOfDay(wallTime: WallTime): WallTime {
  return Math.floor(wallTime / DAY) * DAY;
}

/** Slurm compares whole minutes, and treats the current minute as past. */
function isPast(wallTime: WallTime, now: WallTime): boolean {
  return Math.floor(wallTime / MINUTE) <= Math.floor(now / MINUTE);
}

export function formatTimeSpec(timeSpec: TimeSpec, calendar: Calendar): string {
  if ('at' in timeSpec) return formatDate(timeSpec.at, calendar);
  return timeSpec.afterSec === 0 ? 'now' : `now${timeSpec.afterSec > 0 ? '+' : ''}${timeSpec.afterSec}`;
}

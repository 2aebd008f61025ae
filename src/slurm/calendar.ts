// Date parsing and formatting in a scenario's time zone.

import { tzOffset } from '@date-fns/tz/tzOffset';
import { UTCDateMini } from '@date-fns/utc/date/mini';
import { formatISO } from 'date-fns/formatISO';
import { parseISO } from 'date-fns/parseISO';
import { DAY, HOUR, type Instant, MINUTE } from '../model/units.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import { memoize } from '../util/memoize.ts';
import { checkSize } from './size-limits.ts';

/** The epoch and time zone that convert an `Instant` to a date. `Scenario` satisfies this interface. */
export interface Calendar {
  readonly epochSec: number;
  readonly timezone: string;
}

/** Returns a calendar whose instants are Unix times. */
export function createUnixCalendar(timezone = 'UTC'): Calendar {
  return { epochSec: 0, timezone };
}

/** A local date and time, encoded as the Unix time of the same date and time in UTC. */
export type WallTime = number;

function queryOffsetSec(unixSec: number, timezone: string): number {
  return Math.round(tzOffset(timezone, new Date(unixSec * 1000)) * MINUTE);
}

/**
 * Caches UTC offsets by time zone and by day since 1970. An uncached query dominates the cost of parsing a trace row.
 */
const getMidnightOffsetLookup = memoize((timezone: string) =>
  memoize((day: number) => queryOffsetSec(day * DAY, timezone)),
);

function getOffsetSec(unixSec: number, timezone: string): number {
  // Loading the time zone data takes longer than a small simulation.
  if (timezone === 'UTC') return 0;
  const [getMidnightOffsetSec, day] = [getMidnightOffsetLookup(timezone), Math.floor(unixSec / DAY)];
  return getMidnightOffsetSec(day) === getMidnightOffsetSec(day + 1)
    ? getMidnightOffsetSec(day)
    : queryOffsetSec(unixSec, timezone);
}

export function toWallTime(instant: Instant, { epochSec, timezone }: Calendar): WallTime {
  return epochSec + instant + getOffsetSec(epochSec + instant, timezone);
}

/**
 * A repeated local time resolves to its first occurrence. A skipped one uses the offset from before the clock change.
 */
export function fromWallTime(wallTime: WallTime, { epochSec, timezone }: Calendar): Instant {
  const offsetBeforeSec = getOffsetSec(wallTime - DAY, timezone);
  const offsetAfterSec = getOffsetSec(wallTime + DAY, timezone);
  const isAfterChange =
    offsetBeforeSec !== offsetAfterSec &&
    getOffsetSec(wallTime - offsetBeforeSec, timezone) !== offsetBeforeSec &&
    getOffsetSec(wallTime - offsetAfterSec, timezone) === offsetAfterSec;
  return wallTime - (isAfterChange ? offsetAfterSec : offsetBeforeSec) - epochSec;
}

/** Returns the Unix time of an ISO 8601 date with an offset, or undefined if the date is invalid. */
function parseIsoDate(text: string): number | undefined {
  const unixMs = parseISO(text).getTime();
  return Number.isNaN(unixMs) ? undefined : unixMs / 1000;
}

/** Cached, because many rows of a trace have the same date. */
const parseMidnight = memoize(parseIsoDate);

function formatMidnight(year: number | string, month: number | string, day: number | string, offset: string): string {
  return `${year}-${String(month).padStart(2, '0')}-${String(day).padStart(2, '0')}T00:00${offset}`;
}

/** `month` is 1-based. Returns undefined if the date is invalid. */
export function getStartOfDate(year: number, month: number, day: number): WallTime | undefined {
  return parseMidnight(formatMidnight(year, month, day, 'Z'));
}

/** `2024-04-01T`, by day since 1970. Cached, because a run prints three dates for each job. */
const formatDatePrefix = memoize(
  (day: number) => `${formatISO(new UTCDateMini(day * DAY * 1000), { representation: 'date' })}T`,
);

const TWO_DIGITS = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, '0'));

/** `2024-04-01T09:30:00`, as Slurm prints it. */
export function formatDate(instant: Instant, calendar: Calendar): string {
  const wallTime = Math.floor(toWallTime(instant, calendar));
  const day = Math.floor(wallTime / DAY);
  const second = wallTime - day * DAY;
  return `${formatDatePrefix(day)}${TWO_DIGITS[Math.floor(second / HOUR)]}:${TWO_DIGITS[Math.floor(second / MINUTE) % 60]}:${TWO_DIGITS[second % MINUTE]}`;
}

const DATE_PATTERN =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:T|\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([AP]M)?\s*(?:(Z|UTC)|([+-]\d\d(?::?\d\d)?):?)?)?$/i;

export function isDateLike(text: string): boolean {
  return /^(?:\d{1,4}[-/.]\d\d?[-/.]\d|\d\d?[- ][a-z]{3,9}[- ]\d|[a-z]{3,9} \d\d?,)/i.test(text);
}

/** `meridiem` is AM or PM. Returns undefined if a field is out of range. */
export function computeSecondOfDay(
  hour: number,
  minute: number,
  second: number,
  meridiem?: string,
): number | undefined {
  if (hour > (meridiem === undefined ? 23 : 12) || minute > 59 || second > 59) return undefined;
  const hours = meridiem === undefined ? hour : (hour % 12) + (meridiem.toUpperCase() === 'PM' ? 12 : 0);
  return (hours * 60 + minute) * MINUTE + second;
}

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** Rewrites `1 Apr 2024` and `April 1, 2024` as `2024-4-1`. A month name makes the field order unambiguous. */
function normalizeMonthName(text: string): string {
  return text.replace(
    /^(?:(\d\d?)[- ]([a-z]{3,9})|([a-z]{3,9}) (\d\d?)),?[- ](\d{4})/i,
    (_, day, month, monthFirst, dayAfter, year) =>
      `${year}-${MONTHS.indexOf((month ?? monthFirst).slice(0, 3).toLowerCase()) + 1}-${day ?? dayAfter}`,
  );
}

/** Parses a date that has the year first or a month name, with an optional time and UTC offset. */
export function parseDate(text: string, calendar: Calendar): Instant {
  const [, year, month, day, hour = 0, minute = 0, second = 0, meridiem, utc, offset] =
    DATE_PATTERN.exec(normalizeMonthName(text)) ?? [];
  const midnight = parseMidnight(formatMidnight(year, month, day, offset ?? 'Z'));
  const secondOfDay = computeSecondOfDay(Number(hour), Number(minute), Number(second), meridiem);
  if (midnight === undefined || secondOfDay === undefined) {
    const detail = /^\d\d?[-/.]\d\d?[-/.]\d/.test(text) ? ', which may have the day or the month first' : '';
    throw new BadValue(
      `expected a date, got ${quoteInput(text)}${detail}`,
      'write the year first, like 2024-04-01T09:30',
    );
  }
  const instant =
    (utc ?? offset) === undefined
      ? fromWallTime(midnight + secondOfDay, calendar)
      : midnight + secondOfDay - calendar.epochSec;
  checkSize('durationSec', Math.abs(instant));
  return instant;
}

/** Returns the canonical IANA name of the time zone. */
export function parseTimezone(text: string): string {
  if (text.toUpperCase() === 'UTC') return 'UTC';
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: text }).resolvedOptions();
    if (/^[A-Z]/.test(timeZone)) return timeZone;
  } catch {
    // Reported below, as is an offset such as +09:00, which is not an IANA name.
  }
  throw new BadValue(
    `expected an IANA time zone name, got ${quoteInput(text)}`,
    'write it like Asia/Tokyo or Europe/Paris',
  );
}

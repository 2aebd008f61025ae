// Parses the timestamps in sacct's output. A long history has millions of them.
import { DAY, HOUR, type Instant, MINUTE } from '../../model/units.ts';
import { type Calendar, parseDate, toWallTime } from '../calendar.ts';

const ISO_TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:[0-5]\d:[0-5]\d(?:[+-]\d{4})?$/;
const ZONE_INDEX = '2025-01-01T00:00:00'.length;
const ZERO_CHAR_CODE = '0'.charCodeAt(0);

function parseTwoDigits(text: string, index: number): number {
  return (text.charCodeAt(index) - ZERO_CHAR_CODE) * 10 + text.charCodeAt(index + 1) - ZERO_CHAR_CODE;
}

/** The parser accepts a date or a Unix time, and returns undefined for an unset time. */
export function createTimeParser(calendar: Calendar): (text: string) => Instant | undefined {
  // Parsing a date dominates the cost of a row. UTC offsets change only on the quarter hour, so each one is cached.
  const quarterHourCache = new Map<number, { readonly zone: string; readonly start: Instant }>();
  return (text) => {
    if (text === '' || text === 'Unknown' || text === 'None') return undefined;
    if (!ISO_TIMESTAMP.test(text))
      return /^\d{9,10}$/.test(text) ? Number(text) - calendar.epochSec : parseDate(text, calendar);
    const minute = parseTwoDigits(text, 14);
    const offsetSec = (minute % 15) * MINUTE + parseTwoDigits(text, 17);
    let key = Math.floor(minute / 15);
    for (const index of [0, 2, 5, 8, 11]) key = key * 100 + parseTwoDigits(text, index);
    const zone = text.slice(ZONE_INDEX);
    let quarterHour = quarterHourCache.get(key);
    if (quarterHour?.zone !== zone) {
      quarterHour = { zone, start: parseDate(text, calendar) - offsetSec };
      quarterHourCache.set(key, quarterHour);
    }
    return quarterHour.start + offsetSec;
  };
}

/** The second occurrence of a local time in the hour that is repeated when daylight saving ends; else `time` itself. */
export function getLaterOccurrence(time: Instant, calendar: Calendar): Instant {
  return toWallTime(time + HOUR, calendar) === toWallTime(time, calendar) ? time + HOUR : time;
}

/** Whether the text has neither a UTC offset nor the form of a Unix time. */
export function isLocalTime(text: string): boolean {
  return !/^\d+$|:\d\d\s*(?:Z|UTC|[+-]\d\d:?\d*)$/i.test(text);
}

/** March, April, September, October and November, 0-based. */
const CLOCK_CHANGE_MONTHS = [2, 3, 8, 9, 10];
const LATEST_CLOCK_CHANGE_SEC = 4 * HOUR;

/** Whether `first` to `last` includes early Sunday in CLOCK_CHANGE_MONTHS, when most time zones change their clocks. */
export function canIncludeClockChange(first: Instant, last: Instant, calendar: Calendar): boolean {
  const [from, to] = [toWallTime(first, calendar) - LATEST_CLOCK_CHANGE_SEC, toWallTime(last, calendar)];
  for (let midnight = Math.ceil(from / DAY) * DAY; midnight <= to; midnight += DAY) {
    const date = new Date(midnight * 1000);
    if (date.getUTCDay() === 0 && CLOCK_CHANGE_MONTHS.includes(date.getUTCMonth())) return true;
  }
  return false;
}

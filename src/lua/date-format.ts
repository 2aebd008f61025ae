// The conversions of `os.date`, as strftime makes them in the C locale.
import { DAY } from '../model/units.ts';
import type { WallTime } from '../slurm/calendar.ts';

const COMPOSITE_FORMATS: Readonly<Record<string, string>> = {
  c: '%a %b %e %T %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

const padNumber = (value: number, width = 2, padding = '0'): string => String(value).padStart(width, padding);
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(' ');

const CONVERSIONS: Readonly<Record<string, (date: Date) => string | number>> = {
  '%': () => '%',
  a: (date) => WEEKDAYS[date.getUTCDay()].slice(0, 3),
  A: (date) => WEEKDAYS[date.getUTCDay()],
  b: (date) => MONTHS[date.getUTCMonth()].slice(0, 3),
  B: (date) => MONTHS[date.getUTCMonth()],
  d: (date) => padNumber(date.getUTCDate()),
  e: (date) => padNumber(date.getUTCDate(), 2, ' '),
  H: (date) => padNumber(date.getUTCHours()),
  I: (date) => padNumber(date.getUTCHours() % 12 || 12),
  j: (date) => padNumber(Math.floor((date.getTime() - Date.UTC(date.getUTCFullYear(), 0, 0)) / (DAY * 1000)), 3),
  m: (date) => padNumber(date.getUTCMonth() + 1),
  M: (date) => padNumber(date.getUTCMinutes()),
  p: (date) => (date.getUTCHours() < 12 ? 'AM' : 'PM'),
  S: (date) => padNumber(date.getUTCSeconds()),
  u: (date) => date.getUTCDay() || 7,
  w: (date) => date.getUTCDay(),
  y: (date) => padNumber(date.getUTCFullYear() % 100),
  Y: (date) => date.getUTCFullYear(),
};

/** `formatOther` supplies a conversion that does not follow from `wallTime`, or that is not implemented. */
export function formatWallTime(pattern: string, wallTime: WallTime, formatOther: (letter: string) => string): string {
  const date = new Date(wallTime * 1000);
  return pattern.replace(/%(.)/g, (_, letter: string) =>
    letter in COMPOSITE_FORMATS
      ? formatWallTime(COMPOSITE_FORMATS[letter], wallTime, formatOther)
      : String(CONVERSIONS[letter]?.(date) ?? formatOther(letter)),
  );
}

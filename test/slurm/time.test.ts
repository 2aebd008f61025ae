import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatDate, parseDate } from '../../src/slurm/calendar.ts';
import { formatDuration, parseDuration, parseMinutes } from '../../src/slurm/duration.ts';
import { formatScenarioDuration, parseScenarioDuration, parseTime } from '../../src/slurm/scenario-time.ts';
import { parseTimeSpec } from '../../src/slurm/time-spec.ts';

const HOUR = 3600;
const DAY = 24 * HOUR;
const APRIL_CALENDAR = { epochSec: Date.UTC(2024, 3, 1) / 1000, timezone: 'UTC' };

test.for([
  { input: '90', expected: 90 },
  { input: '0:90', expected: 2 },
  { input: '1:00:01', expected: 61 },
  { input: '1-2', expected: 1560 },
  { input: '1-2:30', expected: 1590 },
  { input: '1-00:00:00', expected: 1440 },
  { input: 'unlimited', expected: Infinity },
  { input: '-1', expected: Infinity },
])('parseMinutes parses $input as $expected minutes', ({ input, expected }) => {
  expect(parseMinutes(input)).toBe(expected);
});

test.for([
  { input: '0', expected: 0 },
  { input: '90s', expected: 90 },
  { input: '1d2h30m', expected: DAY + 2.5 * HOUR },
  { input: '1H 30 min', expected: 1.5 * HOUR },
  { input: '1.5h', expected: 1.5 * HOUR },
  { input: '1-2:00:00', expected: DAY + 2 * HOUR },
  { input: '2024-04-02', expected: DAY },
  { input: '2024/04/01 1:30 PM', expected: 13.5 * HOUR },
  { input: '2024-04-01T09:00:00.5+09:00', expected: 0 },
  { input: '2 Apr 2024 01:00', expected: DAY + HOUR },
  { input: 'April 2, 2024', expected: DAY },
  { input: '-1h10m', expected: -4200 },
])('parseTime parses $input as $expected seconds from the start', ({ input, expected }) => {
  expect(parseTime(input, APRIL_CALENDAR)).toBe(expected);
});

test.for([
  { input: '3600', expectedMessage: 'may be seconds or', expectedHelp: 'write 3600s or 3600m' },
  { input: '01:30', expectedMessage: 'may be hours and minutes or', expectedHelp: 'write 1h30m or 1m30s' },
  { input: '01/02/2024', expectedMessage: 'may have the day or the month first', expectedHelp: 'year first' },
  { input: '2024-02-30', expectedMessage: 'expected a date', expectedHelp: 'year first' },
  { input: '2months', expectedMessage: 'expected a time', expectedHelp: '90s' },
])('parseTime rejects the ambiguous or invalid time $input', ({ input, expectedMessage, expectedHelp }) => {
  expect(() => parseTime(input, APRIL_CALENDAR)).toThrow(
    expect.objectContaining({
      message: expect.stringContaining(expectedMessage),
      help: expect.stringContaining(expectedHelp),
    }),
  );
});

test('each parser inverts its formatter for any number of seconds', async () => {
  const property = fc.property(fc.nat(2 ** 31), (seconds) => {
    expect(parseScenarioDuration(formatScenarioDuration(seconds))).toBe(seconds);
    expect(parseScenarioDuration(formatDuration(seconds))).toBe(seconds);
    expect(parseDuration(formatDuration(seconds))).toBe(seconds);
    expect(parseTime(formatDate(seconds, APRIL_CALENDAR), APRIL_CALENDAR)).toBe(seconds);
  });
  await fc.assert(property, { seed: 1 });
});

describe('in a time zone with daylight saving time', () => {
  const parisCalendar = { epochSec: Date.UTC(2024, 2, 29, 23) / 1000, timezone: 'Europe/Paris' };

  test('the day on which the clocks go forward has 23 hours', () => {
    expect(formatDate(0, parisCalendar)).toBe('2024-03-30T00:00:00');
    expect(parseDate('2024-04-01', parisCalendar)).toBe(47 * HOUR);
  });

  test('a skipped local time resolves to one hour later', () => {
    expect(formatDate(parseDate('2024-03-31T02:30', parisCalendar), parisCalendar)).toBe('2024-03-31T03:30:00');
  });

  test('a repeated local time resolves to its first occurrence', () => {
    expect(parseDate('2024-10-27T02:30', parisCalendar)).toBe(parseDate('2024-10-27T00:30Z', parisCalendar));
  });
});

test.for([
  { input: 'now', expected: { afterSec: 0 } },
  { input: 'now+90', expected: { afterSec: 90 } },
  { input: 'now+2hours', expected: { afterSec: 2 * HOUR } },
  { input: '16:00', expected: { at: 16 * HOUR } },
  { input: '04:00PM', expected: { at: 16 * HOUR } },
  { input: 'noon', expected: { at: DAY + 12 * HOUR } },
  { input: 'midnight', expected: { at: DAY } },
  { input: 'tomorrow', expected: { at: DAY } },
  { input: '0402', expected: { at: DAY } },
  { input: '03/31', expected: { at: 364 * DAY } },
  { input: '04/02/24-10:00', expected: { at: DAY + 10 * HOUR } },
  { input: '2024-04-01T01:00:00', expected: { at: HOUR } },
  { input: '2024-04-31', expected: { at: 30 * DAY } },
])('parseTimeSpec parses $input when the current time is noon', ({ input, expected }) => {
  expect(parseTimeSpec(input, { calendar: APRIL_CALENDAR, now: () => 12 * HOUR })).toEqual(expected);
});

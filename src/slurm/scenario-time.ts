// The time syntax of scenarios: `0`, `90s`, `1d2h30m`, `[D-]H:MM:SS` or a date. Ambiguous forms are rejected.
import { DAY, HOUR, type Instant, MINUTE, UNLIMITED } from '../model/units.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import { type Calendar, formatDate, isDateLike, parseDate } from './calendar.ts';
import { parseDuration } from './duration.ts';
import { checkSize } from './size-limits.ts';

const UNIT_SEC: Readonly<Record<string, number>> = { w: 7 * DAY, d: DAY, h: HOUR, m: MINUTE, s: 1 };
const UNIT_NAMES = 'w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?';
const TERM = new RegExp(`(\\d+(?:\\.\\d+)?) ?(${UNIT_NAMES})(?![a-z]) ?`, 'giy');
/** The fast path: a job list can have millions of these. */
const SINGLE_TERM = /^\d{1,9}[dhms]$/;

/** Returns seconds. */
export function parseScenarioDuration(text: string): number {
  const seconds = SINGLE_TERM.test(text)
    ? Number.parseInt(text, 10) * UNIT_SEC[text[text.length - 1]]
    : parseCompoundDuration(text);
  checkSize('durationSec', seconds);
  return seconds;
}

function parseCompoundDuration(text: string): number {
  if (/^0+$/.test(text)) return 0;
  if (/^(?:\d+-)?\d+:\d\d:\d\d$/.test(text)) return parseDuration(text);
  let seconds = 0;
  let matchedLength = 0;
  for (const [term, amount, unit] of text.matchAll(TERM)) {
    seconds += Number(amount) * UNIT_SEC[unit[0].toLowerCase()];
    matchedLength += term.length;
  }
  if (matchedLength === 0 || matchedLength < text.length) throw createDurationError(text);
  return Math.round(seconds);
}

function createDurationError(text: string): BadValue {
  if (/^\d+(?:\.\d+)?$/.test(text)) {
    return new BadValue(`${quoteInput(text)} may be seconds or, as in Slurm, minutes`, `write ${text}s or ${text}m`);
  }
  const [, first, second] = /^(\d+):(\d\d)$/.exec(text)?.map(Number) ?? [];
  if (first !== undefined) {
    const shorterSec = first * MINUTE + second;
    return new BadValue(
      `${quoteInput(text)} may be hours and minutes or, as in Slurm, minutes and seconds`,
      `write ${formatScenarioDuration(shorterSec * 60)} or ${formatScenarioDuration(shorterSec)}`,
    );
  }
  const expected = text.startsWith('-') ? 'a non-negative time' : 'a time';
  return new BadValue(`expected ${expected}, got ${quoteInput(text)}`, 'write it like 90s, 10m, 1d2h30m or 2:30:00');
}

/** Parses an offset from the scenario start, or a date. Negative offsets such as `-1h` occur in snapshots. */
export function parseTime(text: string, calendar: Calendar): Instant {
  if (SINGLE_TERM.test(text)) return parseScenarioDuration(text);
  if (isDateLike(text)) return parseDate(text, calendar);
  return /^-\d/.test(text) ? 0 - parseScenarioDuration(text.slice(1)) : parseScenarioDuration(text);
}

/** Like `parseTime`, but throws BadValue for a time before the scenario start. */
export function parseTimeSinceStart(text: string, calendar: Calendar): Instant {
  const instant = parseTime(text, calendar);
  if (instant >= 0) return instant;
  throw new BadValue(
    `${quoteInput(text)} is before the scenario start, ${formatDate(0, calendar)}`,
    'give a later time, or an earlier `start`',
  );
}

/** Formats `seconds` as `1d2h30m`, which `parseTime` accepts. */
export function formatScenarioDuration(seconds: number): string {
  if (seconds === UNLIMITED) return 'unlimited';
  if (seconds < 0) return `-${formatScenarioDuration(-seconds)}`;
  let remainingSec = Math.round(seconds);
  let text = '';
  for (const unit of 'dhms') {
    if (remainingSec >= UNIT_SEC[unit]) text += Math.floor(remainingSec / UNIT_SEC[unit]) + unit;
    remainingSec %= UNIT_SEC[unit];
  }
  return text || '0s';
}

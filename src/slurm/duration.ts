// Slurm's durations: M, M:S, H:M:S, D-, D-H, D-H:M and D-H:M:S.
import { DAY, HOUR, MINUTE, UNLIMITED } from '../model/units.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import { checkSize } from './size-limits.ts';

export function isUnlimitedKeyword(text: string): boolean {
  return /^(?:-1|infinite|unlimited)$/i.test(text);
}

/** Returns seconds, or UNLIMITED. */
export function parseDuration(text: string): number {
  if (isUnlimitedKeyword(text)) return UNLIMITED;
  const [, days, clock] = /^(?:(\d+)-)?(\d+(?::\d+){0,2})$/.exec(text.replace(/^\d+-$/, '$&0')) ?? [];
  if (clock === undefined) {
    throw new BadValue(
      `expected a duration in Slurm's format, got ${quoteInput(text)}`,
      'write minutes, MM:SS, HH:MM:SS, D-HH, D-HH:MM or D-HH:MM:SS',
    );
  }
  const fields = clock.split(':');
  const units = days !== undefined || fields.length === 3 ? [HOUR, MINUTE, 1] : [MINUTE, 1];
  const seconds = fields.reduce((sum, field, index) => sum + Number(field) * units[index], Number(days ?? 0) * DAY);
  checkSize('durationSec', seconds);
  return seconds;
}

/** Rounds up to whole minutes, as Slurm does for every time limit. */
export function parseMinutes(text: string): number {
  return Math.ceil(parseDuration(text) / MINUTE);
}

/** `02:00:00`, `1-00:00:00` or `UNLIMITED`, as scontrol and sacct print it. */
export function formatDuration(seconds: number): string {
  if (seconds === UNLIMITED) return 'UNLIMITED';
  const fields = [(seconds % DAY) / HOUR, (seconds % HOUR) / MINUTE, seconds % MINUTE];
  const clock = fields.map((field) => String(Math.floor(field)).padStart(2, '0')).join(':');
  return seconds >= DAY ? `${Math.floor(seconds / DAY)}-${clock}` : clock;
}

export function formatMinutes(minutes: number): string {
  return formatDuration(minutes * MINUTE);
}

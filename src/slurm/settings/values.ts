// The value types of settings: numbers, times and names.

import type { NodeIndex } from '../../model/cluster.ts';
import { type Instant, MINUTE, type TimeSpec, type TresMap, UNLIMITED } from '../../model/units.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { formatDate } from '../calendar.ts';
import { formatDuration, formatMinutes, parseDuration, parseMinutes } from '../duration.ts';
import { formatLicenses, parseLicenses } from '../gres.ts';
import { splitList } from '../lists.ts';
import { parseTime } from '../scenario-time.ts';
import { formatTimeSpec, parseTimeSpec } from '../time-spec.ts';
import { formatTresLimit, formatTresWeights, parseTres, parseTresWeights } from '../tres.ts';
import type { ValueType } from './table.ts';

/** The largest 32-bit count in Slurm. The two values above it mean "unset" and "unlimited". */
export const MAX_SLURM_UINT32 = 0xffff_fffd;

export const INT_MAX = 2 ** 31 - 1;

/** Thrown for a number that a spreadsheet's locale makes ambiguous. Slurm's clients never print one. */
export class AmbiguousNumberError extends BadValue {
  constructor(text: string) {
    const [asThousands, asDecimal] = [text.replace(/[.,]/, ''), Number(text.replace(',', '.'))];
    super(
      `${quoteInput(text)} is ambiguous: ${asThousands} with a thousands separator, or ${asDecimal} with decimals`,
      'write the number without a thousands separator',
    );
  }
}

export function parseInteger(text: string, min = 0, max = MAX_SLURM_UINT32): number {
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text)) throw new AmbiguousNumberError(text);
  const value = /^[+-]?\d+(?:\.0+)?$/.test(text) ? Number(text) : Number.NaN;
  if (value >= min && value <= max) return value;
  const range = max === MAX_SLURM_UINT32 && !(value > max) ? ` of at least ${min}` : ` from ${min} to ${max}`;
  throw new BadValue(`expected an integer${range}, got ${quoteInput(text)}`);
}

export function createIntegerType(min?: number, max?: number): ValueType<number> {
  return { parse: (text) => parseInteger(text, min, max), format: String };
}

/** Wraps `type` so that text that matches `unsetPattern` means "not set". */
export function createOptionalType<Value>(unsetPattern: RegExp, type: ValueType<Value>): ValueType<Value> {
  return { ...type, parse: (text, context) => (unsetPattern.test(text) ? undefined : type.parse(text, context)) };
}

/** Wraps `type` for an accounting limit, which sacctmgr's `-1` clears. */
export function createClearableType<Value>(type: ValueType<Value>): ValueType<Value> {
  return createOptionalType(/^(?:|-1|unlimited|infinite|none)$/i, type);
}

export const COUNT_TYPE = createIntegerType();

export const FACTOR_TYPE: ValueType<number> = {
  parse(text) {
    if (/^[1-9]\d{0,2},\d{3}$/.test(text)) throw new AmbiguousNumberError(text);
    if (/^(?:\d{1,15}(?:\.\d*|,\d+)?|\.\d+)$/.test(text)) return Number(text.replace(',', '.'));
    throw new BadValue(`expected a non-negative number, got ${quoteInput(text)}`, 'write it like 2 or 0.5');
  },
  format: String,
};

export const MINUTES_TYPE: ValueType<number> = { parse: parseMinutes, format: formatMinutes };

export const SECONDS_TYPE: ValueType<number> = { parse: parseDuration, format: formatDuration };

/** Slurm stores UNLIMITED minutes as -60 seconds in 32 unsigned bits. */
const UNLIMITED_PERIOD_SEC = 2 ** 32 - MINUTE;

/** A duration in seconds, which Slurm rounds up to whole minutes. */
export function createPeriodType(minSec: number): ValueType<number> {
  return {
    parse(text) {
      const value = parseMinutes(text) * MINUTE;
      if (value === UNLIMITED && minSec === 0) return UNLIMITED_PERIOD_SEC;
      if (value >= minSec && value !== UNLIMITED) return value;
      throw new BadValue(
        `expected a finite period of at least ${minSec} seconds, got ${quoteInput(text)}`,
        'write minutes, HH:MM:SS or D-HH',
      );
    },
    format: (value) => formatDuration(value === UNLIMITED_PERIOD_SEC ? UNLIMITED : value),
  };
}

export const TIME_TYPE: ValueType<Instant> = {
  parse: (text, { clock }) => parseTime(text, clock.calendar),
  format: (instant, { calendar }) => formatDate(instant, calendar),
};

export const TIME_SPEC_TYPE: ValueType<TimeSpec> = {
  parse: (text, { clock }) => parseTimeSpec(text, clock),
  format: (value, { calendar }) => formatTimeSpec(value, calendar),
};

export const BOOLEAN_TYPE: ValueType<boolean> = {
  parse(text) {
    if (/^(?:yes|y|true|on|up|1)$/i.test(text)) return true;
    if (/^(?:no|n|false|off|down|0)$/i.test(text)) return false;
    throw new BadValue(`expected YES or NO, got ${quoteInput(text)}`);
  },
  format: (value) => (value ? 'YES' : 'NO'),
  choices: ['YES', 'NO'],
};

export const FREE_TEXT_TYPE: ValueType<string> = { parse: (text) => text || undefined, format: String };

/** A name may use any writing system, but no character that would terminate it in a list or on a command line. */
export function parseName(text: string): string {
  // All invalid UTF-8 bytes decode to U+FFFD, which would make distinct names equal.
  if (text.includes('\ufffd')) throw new BadValue(`${quoteInput(text)} is not UTF-8 text`, 'save the file as UTF-8');
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern rejects control characters
  if (/^[^\s,|"'=\x00-\x1f\x7f-\x9f]{1,255}$/.test(text)) return text;
  throw new BadValue(
    `expected a name, got ${quoteInput(text)}`,
    'a name has 1 to 255 characters, and no whitespace, quote or , | =',
  );
}

/** slurmdbd keeps the names of accounts and QOSs in lower case. They may contain spaces between words. */
export function parseAccountingName(text: string): string {
  for (const word of text.split(/(?<=\S) +(?=\S)/)) parseName(word);
  return text.toLowerCase();
}

const UNSET_NAME = /^(?:|\(null\)|n\/a)$/i;

export const NAME_TYPE = createOptionalType<string>(UNSET_NAME, { parse: parseName, format: String });

export const ACCOUNTING_NAME_TYPE = createOptionalType<string>(UNSET_NAME, {
  parse: parseAccountingName,
  format: String,
});

export function createListType(parseItem: (text: string) => string): ValueType<readonly string[]> {
  return createOptionalType(UNSET_NAME, {
    parse: (text) => splitList(text).map(parseItem),
    format: (items) => items.join(','),
  });
}

export const NAME_LIST_TYPE = createListType(parseName);

export const ACCOUNTING_NAME_LIST_TYPE = createListType(parseAccountingName);

export const NODE_LIST_TYPE: ValueType<readonly NodeIndex[]> = createOptionalType(UNSET_NAME, {
  parse: (text, { nodes }) => nodes.parse(text),
  format: (indices, { nodes }) => nodes.format(indices),
});

export const TRES_LIMIT_TYPE = createClearableType<TresMap>({
  parse: parseTres,
  format: formatTresLimit,
  pairs: 'limit',
});

export const TRES_WEIGHTS_TYPE = createOptionalType<TresMap>(UNSET_NAME, {
  parse: parseTresWeights,
  format: formatTresWeights,
  pairs: 'amounts',
});

export const LICENSES_TYPE = createOptionalType<ReadonlyMap<string, number>>(UNSET_NAME, {
  parse: parseLicenses,
  format: formatLicenses,
  pairs: 'amounts',
});

/** Wraps `type` so that `pattern` is replaced with `replacement` before parsing. */
export function replaceBeforeParsing<Value>(
  pattern: RegExp,
  replacement: string,
  type: ValueType<Value>,
): ValueType<Value> {
  return { ...type, parse: (text, context) => type.parse(text.replace(pattern, replacement), context) };
}

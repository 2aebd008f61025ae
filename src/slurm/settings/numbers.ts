// Integer syntax as each of Slurm's parsers reads it, which is not always decimal.
import { UNLIMITED } from '../../model/units.ts';
import { quoteInput } from '../../util/bad-value.ts';
import { isUnlimitedKeyword } from '../duration.ts';
import { parseMemory } from '../size.ts';
import { DiscardedValueError, type ReadContext, type ValueType } from './table.ts';
import { createClearableType, MAX_SLURM_UINT32, parseInteger } from './values.ts';

export const UINT16_MAX = 0xffff;

/** slurm.conf takes C's notation (`010` is 8, `0x10` is 16), and `k` for 1024. Returns other text unchanged. */
function toDecimal(text: string, context: ReadContext): string {
  const [, digits, suffix] = /^(0x[\da-f]{1,16}|0[0-7]{0,22}|[1-9]\d{0,19})(k?)$/i.exec(text) ?? [];
  if (digits === undefined || context.origin === 'command') return text;
  const isOctal = /^0\d/.test(digits);
  const value = (isOctal ? Number.parseInt(digits, 8) : Number(digits)) * (suffix ? 1024 : 1);
  if (isOctal && Number(digits) > 7)
    context.reportNote(`Slurm reads ${text} as ${value}, since a leading 0 means octal`);
  return String(value);
}

/** An integer in slurm.conf, where UNLIMITED is the largest value. */
export function createConfIntegerType(min = 0, max = MAX_SLURM_UINT32): ValueType<number> {
  return {
    parse: (text, context) =>
      /^(?:unlimited|infinite)$/i.test(text) ? max : parseInteger(toDecimal(text, context), min, max),
    format: String,
  };
}

export const CONF_COUNT_TYPE = createConfIntegerType();

export const CONF_COUNT_OR_UNLIMITED_TYPE: ValueType<number> = {
  parse: (text, context) => (isUnlimitedKeyword(text) ? UNLIMITED : parseInteger(toDecimal(text, context))),
  format: (value) => (value === UNLIMITED ? 'UNLIMITED' : String(value)),
};

/** MiB, so `4k` is 4096 MiB. slurmsim also takes `4G`, which Slurm does not. */
export const CONF_MEMORY_TYPE: ValueType<number> = {
  parse: (text, context) => parseMemory(toDecimal(text, context)),
  format: String,
};

/** Wraps `type` for a setting that slurmctld clamps to the range from `min` to `max`. */
export function clampRange(type: ValueType<number>, min: number, max = MAX_SLURM_UINT32): ValueType<number> {
  return {
    ...type,
    parse(text, context) {
      const value = type.parse(text, context);
      if (value === undefined || (value >= min && value <= max)) return value;
      const clamped = value < min ? min : max;
      context.reportNote(`${text} is out of range, so it is read as ${clamped}`);
      return clamped;
    },
  };
}

/** Like C's atoi: the decimal digits at the start of `text`, or 0. */
export function parseLeadingInteger(text: string, context: ReadContext): number {
  const value = Number.parseInt(text, 10) || 0;
  if (!/^[+-]?\d+$/.test(text))
    context.reportNote(
      `Slurm reads ${quoteInput(text)} as ${value}, since it stops at the first character that is not a digit`,
    );
  return value;
}

/**
 * An integer in a parameter list. Slurm uses the default for a value outside `min` to `max`, unless it is `sentinel`.
 */
export function createParameterType(min: number, max: number, sentinel?: number): ValueType<number> {
  return {
    parse(text, context) {
      const value = parseLeadingInteger(text, context);
      if (value === sentinel || (value >= min && value <= max)) return value;
      context.reportNote(`${value} is not from ${min} to ${max}, so Slurm uses the default`);
      return undefined;
    },
    format: String,
  };
}

/** sacctmgr clears a limit for any negative number. */
export const SACCTMGR_COUNT_TYPE = createClearableType<number>({
  parse: (text) => (/^-\d+$/.test(text) ? undefined : parseInteger(text)),
  format: String,
});

/** sacctmgr prints a QOS's GraceTime as HH:MM:SS, but reads only seconds. */
export function parseSacctmgrSeconds(text: string, context: ReadContext): number {
  if (!/^\d+[:-]/.test(text)) return parseInteger(text);
  if (Number.parseInt(text, 10) > 0) return parseLeadingInteger(text, context);
  throw new DiscardedValueError(
    `sacctmgr rejects ${quoteInput(text)} and leaves the setting unchanged; it takes seconds`,
  );
}

// Amounts with a K, M, G, T or P suffix, in powers of 1024.
import { BadValue, quoteInput } from '../util/bad-value.ts';

const SUFFIXES = ['', 'K', 'M', 'G', 'T', 'P'];
const MEBI_EXPONENT = 2;

function parseScaled(text: string, baseExponent: number): number | undefined {
  const [, amount, suffix] = /^(\d+(?:\.\d+)?)(?:([KMGTP])(?:i?B)?)?$/i.exec(text) ?? [];
  const exponent = suffix === undefined ? baseExponent : SUFFIXES.indexOf(suffix.toUpperCase());
  const scaled = Math.ceil(Number(amount) * 1024 ** (exponent - baseExponent));
  return Number.isSafeInteger(scaled) ? scaled : undefined;
}

/** Returns MiB, rounded up. A number without a suffix is in MiB. */
export function parseMemory(text: string): number {
  const mebibytes = parseScaled(text, MEBI_EXPONENT);
  if (mebibytes !== undefined) return mebibytes;
  throw new BadValue(
    `expected an amount of memory, got ${quoteInput(text)}`,
    'write MiB, or a number with K, M, G or T',
  );
}

/** Parses a GRES or TRES count, where `2K` is 2048. */
export function parseCount(text: string): number {
  const count = /\.\d+$/.test(text) ? undefined : parseScaled(text, 0);
  if (count !== undefined) return count;
  throw new BadValue(`expected a count, got ${quoteInput(text)}`, 'write a non-negative integer');
}

/** Returns the power of 1024 that `suffix` represents, relative to the base unit: MiB if `isMemory`, else 1. */
export function getSuffixExponent(suffix: string, isMemory: boolean): number {
  return Math.max(0, SUFFIXES.indexOf(suffix.toUpperCase()) - (isMemory ? MEBI_EXPONENT : 0));
}

/** Formats as Slurm does, in the largest unit that gives a multiple of 0.5: `4000M`, but `62.50G`. */
export function formatMemory(mebibytes: number): string {
  if (mebibytes === 0) return '0';
  let amount = mebibytes;
  let exponent = MEBI_EXPONENT;
  for (; amount >= 1024 && Math.floor(amount) % 512 === 0 && exponent + 1 < SUFFIXES.length; exponent++) amount /= 1024;
  return (Number.isInteger(amount) ? amount : amount.toFixed(2)) + SUFFIXES[exponent];
}

/** Formats without a fraction, so that all of Slurm's parsers accept the result. */
export function formatWholeMemory(mebibytes: number): string {
  return mebibytes > 0 && mebibytes % 1024 === 0 ? `${mebibytes / 1024}G` : `${mebibytes}M`;
}

// Basic arbitraries for composing others. Each shrinks towards omitting a setting.
import * as fc from 'fast-check';

export const constantFrom = (...values) => fc.constantFrom(...values);
export const integerBetween = (min, max) => fc.integer({ min, max });
export const arrayOf = (item, minLength, maxLength) => fc.array(item, { minLength, maxLength, size: 'max' });

/** A value of `arbitrary` with probability 1/`n`, else undefined. */
export const optionalOneIn = (n, arbitrary) =>
  fc.oneof({ withCrossShrink: true }, { weight: n - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });

/** A record without its undefined fields. */
export const sparseRecord = (model) =>
  fc
    .record(model)
    .map((record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)));

/** A tagged template whose placeholders are arbitraries. */
export const stringTemplate = (strings, ...placeholders) =>
  fc.tuple(...placeholders).map((values) => String.raw({ raw: strings }, ...values));

/** Joins the non-empty `parts` with `separator`; undefined if all are empty. */
export const joinDefined = (separator, ...parts) =>
  fc.tuple(...parts).map((values) => values.filter(Boolean).join(separator) || undefined);

/** 0 to `max` seconds. Half of the values are whole minutes, which coincide with scheduling passes. */
export const secondsUpTo = (max) =>
  fc.oneof(
    integerBetween(0, Math.floor(max / 60)).map((minutes) => minutes * 60),
    integerBetween(0, max),
  );

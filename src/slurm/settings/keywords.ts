// Value types for a keyword or a list of keywords.
import { BadValue, findClosestMatch, quoteInput, suggestName } from '../../util/bad-value.ts';
import { splitList } from '../lists.ts';
import {
  type InertKeys,
  listInertKeys,
  type ReadContext,
  reportUnmodelled,
  type UnmodelledFeature,
  type ValueType,
} from './table.ts';

/** Further keywords that Slurm accepts for the same setting. */
export interface ExtraKeywords<Keyword> {
  readonly aliases?: Readonly<Record<string, Keyword>>;
  readonly inert?: InertKeys;
  /**
   * Maps a keyword that can affect scheduling to its feature. One that is also in `keywords` or `aliases` is partly
   * modelled.
   */
  readonly unmodelled?: Readonly<Record<string, UnmodelledFeature | string>>;
}

function listAcceptedKeywords<Keyword extends string>(
  keywords: readonly Keyword[],
  { aliases = {}, inert = {}, unmodelled = {} }: ExtraKeywords<Keyword>,
): string[] {
  return [...keywords, ...Object.keys(aliases), ...Object.keys(unmodelled), ...listInertKeys(inert)];
}

function readKeyword<Keyword extends string>(
  text: string,
  keywords: readonly Keyword[],
  extras: ExtraKeywords<Keyword>,
  context: ReadContext,
): Keyword | undefined {
  if (/^(?:|\(null\))$/.test(text)) return undefined;
  const { aliases = {}, unmodelled = {} } = extras;
  // Slurm accepts a plugin name without its type prefix: `backfill` for `sched/backfill`.
  const lowerCase = text.toLowerCase();
  const accepted = listAcceptedKeywords(keywords, extras).find(
    (keyword) => keyword.toLowerCase() === lowerCase || keyword.endsWith(`/${lowerCase}`),
  );
  if (accepted === undefined) {
    throw new BadValue(
      `expected one of this setting's keywords, got ${quoteInput(text)}`,
      suggestName(text, [...keywords, ...Object.keys(unmodelled)]),
    );
  }
  const feature = unmodelled[accepted];
  if (feature !== undefined) reportUnmodelled(typeof feature === 'string' ? { feature } : feature, accepted, context);
  return keywords.find((keyword) => keyword === accepted) ?? aliases[accepted];
}

export function createEnumType<const Keyword extends string>(
  keywords: readonly Keyword[],
  extras: ExtraKeywords<NoInfer<Keyword>> = {},
): ValueType<Keyword> {
  return { parse: (text, context) => readKeyword(text, keywords, extras, context), format: String, choices: keywords };
}

export function createFlagsType<const Keyword extends string>(
  keywords: readonly Keyword[],
  extras: ExtraKeywords<NoInfer<Keyword>> = {},
): ValueType<readonly Keyword[]> {
  return {
    parse: (text, context) => [
      ...new Set(splitList(text).flatMap((item) => readKeyword(item, keywords, extras, context) ?? [])),
    ],
    format: (items) => items.join(','),
    choices: keywords,
    split: splitList,
  };
}

/** Splits a list in which Slurm searches for substrings, so that any separator works. */
export function splitSearchedList(text: string): string[] {
  const items = text.split(/[\s,;]+/).join(',');
  return splitList(items.replace(/,?=,?/g, '=')).filter((item) => !/^(?:none|\(null\))$/i.test(item));
}

/**
 * Returns the longest of `acceptedKeywords` that `item` contains. Slurm ignores an item without one, but another
 * release may support it. Throws BadValue for a misspelling in a scenario.
 */
export function findKeywordInItem(
  item: string,
  acceptedKeywords: readonly string[],
  context: ReadContext,
): string | undefined {
  const lowerCase = item.toLowerCase();
  const matches = acceptedKeywords.filter((accepted) => lowerCase.includes(accepted.toLowerCase()));
  if (matches.length > 0) return matches.reduce((longest, other) => (other.length > longest.length ? other : longest));
  const [name] = item.split('=');
  const closestName = findClosestMatch(
    name,
    acceptedKeywords.map((accepted) => accepted.replace('=', '')),
  );
  if (closestName === undefined) {
    context.reportCaveat(`${quoteInput(name)} is not a parameter that slurmsim knows, and is ignored`, {
      affects: 'timing',
    });
    return undefined;
  }
  const isExact = closestName.toLowerCase() === name.toLowerCase();
  const help = isExact ? `write ${closestName}=VALUE` : `did you mean '${closestName}'?`;
  if (context.origin === undefined)
    throw new BadValue(isExact ? `${closestName} requires a value` : `unknown parameter ${quoteInput(name)}`, help);
  context.reportNote(`Slurm ignores ${quoteInput(item)}; ${help}`);
  return undefined;
}

export function reportEnabledFlag(item: string, flag: string, context: ReadContext): void {
  if (item.toLowerCase().replace(/=(?:yes|y|true|on|1)$/, '') === flag.toLowerCase()) return;
  context.reportNote(
    `${quoteInput(item)} turns ${flag} on, since Slurm only searches for that name; remove it to turn it off`,
  );
}

/** Like `createFlagsType`, for a list in which Slurm searches for substrings. */
export function createSearchedFlagsType<const Keyword extends string>(
  keywords: readonly Keyword[],
  extras: ExtraKeywords<NoInfer<Keyword>>,
): ValueType<readonly Keyword[]> {
  const readItem = (item: string, context: ReadContext): Keyword[] => {
    const accepted = findKeywordInItem(item, listAcceptedKeywords(keywords, extras), context);
    const keyword = readKeyword(accepted ?? '', keywords, extras, context);
    if (keyword === undefined) return [];
    reportEnabledFlag(item, accepted ?? keyword, context);
    return [keyword];
  };
  return {
    ...createFlagsType(keywords, extras),
    parse: (text, context) => [...new Set(splitSearchedList(text).flatMap((item) => readItem(item, context)))],
    split: splitSearchedList,
  };
}

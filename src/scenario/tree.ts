// The syntax tree of a scenario: scalars, lists and mappings, each with its source location.
import { BadValue, quoteInput, suggestName } from '../util/bad-value.ts';
import type { DiagnosticCollector } from './diagnostic-collector.ts';
import { copyLocation, type SourceSpan } from './source.ts';

/** Every scalar is text, because `YES`, `1:00:00` and `007` are parsed by Slurm's rules. An omitted value is ''. */
export interface TextValue extends SourceSpan {
  readonly kind: 'text';
  readonly text: string;
}

/** Remains in the tree after a merge, where it also unsets a value from DEFAULT or from an earlier node entry. */
export interface NullValue extends SourceSpan {
  readonly kind: 'null';
}

export interface ListValue extends SourceSpan {
  readonly kind: 'list';
  readonly items: readonly TreeValue[];
}

export interface Mapping extends SourceSpan {
  readonly kind: 'map';
  /** Indexed by the canonical spelling of the key. */
  readonly entries: ReadonlyMap<string, MappingEntry>;
}

/** The location is that of the key. */
export interface MappingEntry extends SourceSpan {
  readonly key: string;
  readonly value: TreeValue;
  /** True if it comes from YAML's `<<`, so an earlier entry overrides it under any spelling of the key. */
  readonly isMerged?: boolean;
}

export type TreeValue = TextValue | NullValue | ListValue | Mapping;

export function createText({ source, offset, length }: SourceSpan, text: string): TextValue {
  return { kind: 'text', text, source, offset, length };
}

export function createEntry({ source, offset, length }: SourceSpan, key: string, value: TreeValue): MappingEntry {
  return { key, value, source, offset, length };
}

export function createMapping(location: SourceSpan, entries: readonly MappingEntry[] = []): Mapping {
  return { kind: 'map', entries: new Map(entries.map((entry) => [entry.key, entry])), ...copyLocation(location) };
}

export function createNull(location: SourceSpan): NullValue {
  return { kind: 'null', ...copyLocation(location) };
}

/** A scenario's data without locations, as `import` and `snapshot` create it. */
export type PlainValue = string | readonly PlainValue[] | PlainMap;
export type PlainMap = ReadonlyMap<string, PlainValue>;

export function createTree(data: PlainValue, location: SourceSpan): TreeValue {
  if (typeof data === 'string') return createText(location, data);
  if (Array.isArray(data))
    return { kind: 'list', items: data.map((item) => createTree(item, location)), ...copyLocation(location) };
  const entries = new Map<string, MappingEntry>();
  for (const [key, value] of data as PlainMap)
    entries.set(key, createEntry(location, key, createTree(value, location)));
  return { kind: 'map', entries, ...copyLocation(location) };
}

export function isBlank(value: TreeValue): boolean {
  return value.kind === 'text' && value.text === '';
}

/** Returns undefined if `key` is absent or null. */
export function getValue(mapping: Mapping, key: string): TreeValue | undefined {
  const value = mapping.entries.get(key)?.value;
  return value?.kind === 'null' ? undefined : value;
}

export function listNonNullEntries(mapping: Mapping): MappingEntry[] {
  return [...mapping.entries.values()].filter(({ value }) => value.kind !== 'null');
}

export const KIND_DESCRIPTIONS = { text: 'a scalar', null: 'null', list: 'a list', map: 'a mapping' };

function createKindError(value: TreeValue, expectedKind: keyof typeof KIND_DESCRIPTIONS, help?: string): BadValue {
  const actual = value.kind === 'text' ? `the scalar ${quoteInput(value.text)}` : KIND_DESCRIPTIONS[value.kind];
  return new BadValue(`expected ${KIND_DESCRIPTIONS[expectedKind]}, got ${actual}`, help);
}

export function expectText(value: TreeValue): string {
  if (value.kind === 'text') return value.text;
  throw createKindError(value, 'text', 'put the value in quotes if it starts with [ or {');
}

/** Returns the text of a scalar, or the items of a list joined by `separator`. */
export function expectJoinedText(value: TreeValue, separator = ','): string {
  return value.kind === 'list' ? value.items.map(expectText).join(separator) : expectText(value);
}

/** An entry of each section that maps names to records. */
const SECTION_EXAMPLES = new Map([
  ['nodes', 'gpu[1-2]: {CPUs: 32, Gres: "gpu:4"}'],
  ['partitions', 'gpu: {Nodes: "gpu[1-2]"}'],
  ['qos', 'normal: {MaxTRESPerUser: gres/gpu=4}'],
  ['accounts', 'physics: {}'],
  ['users', 'alice: {Account: physics}'],
  ['rules', 'needs-time: {when: {missing: time}, reject: give --time}'],
  ['assertions', 'gpu-limit: {scope: user, max: gres/gpu=4}'],
]);

function getMappingHelp(value: TreeValue, key = ''): string {
  const example = SECTION_EXAMPLES.get(key);
  if (example !== undefined)
    return `write each entry under its name${value.kind === 'list' ? ', without a leading "- "' : ''}: ${example}`;
  return value.kind === 'list'
    ? 'write Key: value lines, without a leading "- "'
    : 'write Key: value, with a space after the colon';
}

/** Returns `value` if it is a mapping, and otherwise an empty one. Reports an error unless it is null or blank. */
export function expectMapping(value: TreeValue, diagnostics: DiagnosticCollector, key?: string): Mapping {
  if (value.kind === 'map') return value;
  if (value.kind !== 'null' && !isBlank(value))
    diagnostics.addThrownError(value, createKindError(value, 'map', getMappingHelp(value, key)), key);
  return createMapping(value);
}

/** Returns the items of `value` if it is a list, and otherwise none. Reports an error unless it is absent or blank. */
export function expectList(
  value: TreeValue | undefined,
  diagnostics: DiagnosticCollector,
  key?: string,
): readonly TreeValue[] {
  if (value?.kind === 'list') return value.items;
  if (value !== undefined && !isBlank(value))
    diagnostics.addThrownError(value, createKindError(value, 'list', 'start each entry with "- "'), key);
  return [];
}

/** Returns the items of a list, or any other value as a single item. */
export function toValueList(value: TreeValue | undefined): readonly TreeValue[] {
  return value === undefined ? [] : value.kind === 'list' ? value.items : [value];
}

/** Returns the mapping under `key`, such as `partitions`; empty if it is absent. */
export function getSection(root: Mapping, key: string, diagnostics: DiagnosticCollector): Mapping {
  return expectMapping(getValue(root, key) ?? createMapping(root), diagnostics, key);
}

/** Applies `read` to the value of `key`. Returns undefined if the value is absent or invalid. */
export function readValue<Result>(
  mapping: Mapping,
  key: string,
  diagnostics: DiagnosticCollector,
  read: (value: TreeValue) => Result,
): Result | undefined {
  const value = getValue(mapping, key);
  return value && diagnostics.tryRead(value, () => read(value), key);
}

/** Like `readValue`, for a scalar. */
export function readField<Result>(
  mapping: Mapping,
  key: string,
  diagnostics: DiagnosticCollector,
  parse: (text: string) => Result,
): Result | undefined {
  return readValue(mapping, key, diagnostics, (value) => parse(expectText(value)));
}

/** In `{Nodes: a,b}`, YAML ends the value at the comma, and parses `b` as a key without a value. */
export function getQuotingHelp({ value }: MappingEntry): string | undefined {
  return isBlank(value)
    ? 'inside { }, put quotes around a value that contains a comma, and a space after each colon'
    : undefined;
}

/** Reports each key that is not in `validKeys`. Returns true if there is none. */
export function checkKeys(
  mapping: Mapping,
  subject: string,
  validKeys: readonly string[],
  diagnostics: DiagnosticCollector,
  findHelp?: (entry: MappingEntry) => string | undefined,
): boolean {
  let isValid = true;
  for (const [key, entry] of mapping.entries) {
    if (validKeys.includes(key)) continue;
    diagnostics.addError(
      entry,
      `unknown key ${quoteInput(entry.key)} in ${subject}`,
      getQuotingHelp(entry) ?? findHelp?.(entry) ?? suggestName(key, validKeys),
    );
    isValid = false;
  }
  return isValid;
}

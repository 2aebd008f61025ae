// Parses YAML into a tree with source locations.

import {
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from 'js-yaml';
import { getPastedLineHelp } from '../slurm/files/lines.ts';
import { checkSize, SIZE_LIMITS } from '../slurm/size-limits.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import type { DiagnosticCollector } from './diagnostic-collector.ts';
import { findInvisibleSyntax } from './invisible-characters.ts';
import { getStartLocation, type Source, type SourceSpan } from './source.ts';
import {
  createEntry,
  createMapping,
  createNull,
  createText,
  expectMapping,
  KIND_DESCRIPTIONS,
  type MappingEntry,
  type TreeValue,
  toValueList,
} from './tree.ts';

const INVISIBLE_CHARACTER_MESSAGE = 'invalid YAML: expected an ASCII space, got an invisible character';

export function parseYaml(source: Source, diagnostics: DiagnosticCollector): TreeValue {
  try {
    checkSize('yamlLength', source.text.length);
    checkValueCount(source.text);
    const events = parseEvents(source.text, { maxDepth: SIZE_LIMITS.yamlDepth.max });
    return new TreeBuilder(source, events, diagnostics).readDocument();
  } catch (error) {
    if (error instanceof BadValue) diagnostics.abort(getStartLocation(source), error.message);
    if (!(error instanceof YAMLException)) throw error;
    // The parser treats an invisible character as text, and fails only on a later line.
    const invisibleOffset = findInvisibleSyntax(source.text);
    const offset = Math.min(error.mark?.position ?? 0, source.text.length);
    if (invisibleOffset !== undefined && source.getLineNumber(invisibleOffset) <= source.getLineNumber(offset))
      diagnostics.abort({ source, offset: invisibleOffset, length: 1 }, INVISIBLE_CHARACTER_MESSAGE);
    return diagnostics.abort(
      { source, offset, length: 1 },
      `invalid YAML: ${error.reason}`,
      getPastedLineHelp(source.getExcerpt(0).text) ?? getSyntaxHelp(source.getExcerpt(offset).text),
    );
  }
}

/** Parsing takes about 200 bytes per value, so a file within the length limit can still have too many values. */
function checkValueCount(text: string): void {
  if (text.length <= SIZE_LIMITS.yamlTokens.max) return;
  const separatorPattern = /\r\n?|[\n,[{]/g;
  for (let valueCount = 1; separatorPattern.test(text); valueCount++) checkSize('yamlTokens', valueCount);
}

function getSyntaxHelp(line: string): string | undefined {
  if (line.includes('\0')) return 'save the file as UTF-8 text';
  if (/^ *\t/.test(line)) return 'indent with spaces, not tabs';
  if (/^\s*\w+=/.test(line)) return 'convert a slurm.conf to a scenario with `slurmsim import`';
  return line.includes('{') && /\w\[/.test(line)
    ? 'inside { }, put quotes around a value that contains [ or a comma'
    : getPastedLineHelp(line);
}

class TreeBuilder {
  readonly #source: Source;
  /** In reverse order. Each event is dropped when it is read, because the events take as much memory as the tree. */
  readonly #events: Event[];
  readonly #diagnostics: DiagnosticCollector;
  /** `valueCount` is the number of values in the anchor with its aliases expanded. */
  readonly #anchors = new Map<string, { value: TreeValue; valueCount: number }>();
  #valueCount = 0;
  #aliasedValueCount = 0;
  /** An omitted value has no location, and uses that of its key. */
  #lastLocation: SourceSpan;

  constructor(source: Source, events: Event[], diagnostics: DiagnosticCollector) {
    this.#source = source;
    this.#events = events.reverse();
    this.#diagnostics = diagnostics;
    this.#lastLocation = getStartLocation(source);
  }

  readDocument(): TreeValue {
    const documents: TreeValue[] = [];
    // Each document is enclosed in a start event and an end event.
    for (; this.#events.pop() !== undefined; this.#events.pop()) documents.push(this.#readValue());
    const [first, second] = documents.filter((value) => value.kind !== 'text' || value.text !== '');
    if (second !== undefined)
      this.#diagnostics.addError(second, 'expected one YAML document, got a second one', 'remove the --- above');
    return first ?? createMapping(getStartLocation(this.#source));
  }

  #readValue(): TreeValue {
    const event = this.#events.pop() as Event;
    if (event.type === EVENT_ID.DOCUMENT || event.type === EVENT_ID.POP)
      throw new Error(`expected a YAML value, got the event type ${event.type}`);
    const anchor = event.anchorStart < 0 ? undefined : this.#source.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS)
      return this.#readAlias(anchor ?? '', this.#createLocation(event.anchorStart, event.anchorEnd));
    const initialValueCount = this.#valueCount++;
    let value: TreeValue;
    if (event.type === EVENT_ID.SCALAR) value = this.#readScalar(event);
    else if (event.type === EVENT_ID.MAPPING)
      value = this.#readMapping(this.#createLocation(event.start, event.start + 1));
    else value = this.#readList(this.#createLocation(event.start, event.start + 1));
    if (anchor !== undefined) this.#anchors.set(anchor, { value, valueCount: this.#valueCount - initialValueCount });
    return value;
  }

  #createLocation(start: number, end: number): SourceSpan {
    if (start >= 0) this.#lastLocation = { source: this.#source, offset: start, length: end - start };
    return this.#lastLocation;
  }

  #consumeCollectionEnd(): boolean {
    const isEnd = this.#events.at(-1)?.type === EVENT_ID.POP;
    if (isEnd) this.#events.pop();
    return isEnd;
  }

  #readAlias(name: string, location: SourceSpan): TreeValue {
    const anchor =
      this.#anchors.get(name) ??
      this.#diagnostics.abort(
        location,
        `undefined or recursive YAML alias ${quoteInput(name)}`,
        'put quotes around a value that starts with *',
      );
    this.#valueCount += anchor.valueCount;
    this.#aliasedValueCount += anchor.valueCount;
    checkSize('aliasedValues', this.#aliasedValueCount);
    return anchor.value;
  }

  #readScalar(event: ScalarEvent): TreeValue {
    const location = this.#createLocation(event.valueStart, event.valueEnd);
    const text = getScalarValue(this.#source.text, event);
    if (event.style === SCALAR_STYLE.PLAIN && /^\s/.test(text)) this.#checkIndentation(location);
    const isNull = event.style === SCALAR_STYLE.PLAIN && text.length <= 4 && /^(?:~|null|Null|NULL)$/.test(text);
    return isNull ? createNull(location) : createText(location, text.trim());
  }

  /** YAML treats indentation by no-break spaces as part of the key, which then belongs to another mapping. */
  #checkIndentation(location: SourceSpan): void {
    const { text, column } = this.#source.getExcerpt(location.offset);
    if (text.slice(0, column - 1).trim() === '')
      this.#diagnostics.abort({ ...location, length: 1 }, INVISIBLE_CHARACTER_MESSAGE);
  }

  #readList(location: SourceSpan): TreeValue {
    const items: TreeValue[] = [];
    while (!this.#consumeCollectionEnd()) items.push(this.#readValue());
    return { kind: 'list', items, ...location };
  }

  #readMapping({ source, offset, length }: SourceSpan): TreeValue {
    const entries = new Map<string, MappingEntry>();
    const mergeSources: TreeValue[] = [];
    while (!this.#consumeCollectionEnd()) {
      const key = this.#readValue();
      const value = this.#readValue();
      if (key.kind !== 'text')
        this.#diagnostics.addError(
          key,
          `expected a scalar key, got ${KIND_DESCRIPTIONS[key.kind]}`,
          'put the key in quotes',
        );
      else if (key.text === '<<') mergeSources.push(...toValueList(value));
      else if (entries.has(key.text)) this.#diagnostics.addError(key, `duplicate key ${quoteInput(key.text)}`);
      else entries.set(key.text, createEntry(key, key.text, value));
    }
    for (const mergeSource of mergeSources) {
      for (const [key, entry] of expectMapping(mergeSource, this.#diagnostics, '<<').entries)
        if (!entries.has(key)) entries.set(key, { ...entry, isMerged: true });
    }
    return { kind: 'map', entries, source, offset, length };
  }
}

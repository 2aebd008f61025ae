// The formats of squeue, sinfo and sprio: `%.9P` after -o, and `Partition:.9` after -O.
import { BadValue, quoteInput, suggestName } from '../util/bad-value.ts';
import { escapeUnprintable } from '../util/escape.ts';
import type { ClientArguments } from './client.ts';

export interface Field<Row> {
  /** The specifier after `%` in -o. */
  readonly letter?: string;
  /** The field name in -O. */
  readonly name?: string;
  readonly title: string;
  readonly format: (row: Row) => string | number;
  /** Whether `text` may exceed the column width; otherwise it is truncated. */
  readonly canOverflow?: (text: string) => boolean;
}

export interface Column<Row> {
  readonly field: Field<Row>;
  /** 0 means no padding and no truncation. */
  readonly width: number;
  readonly isRightAligned: boolean;
  readonly prefix: string;
  readonly suffix: string;
}

const MAX_WIDTH = 4096;
const DEFAULT_WIDTH = 20;

export function parseColumnWidth(digits: string): number {
  if (Math.abs(Number(digits)) > MAX_WIDTH)
    throw new BadValue(`column width: expected at most ${MAX_WIDTH}, got ${digits}`);
  return Number(digits);
}

export function createUnsupportedFieldError(
  command: string,
  name: string,
  supportedNames: readonly string[],
): BadValue {
  // All one-letter specifiers are within edit distance 1, so a suggestion would be arbitrary.
  const suggestion = name.startsWith('%') ? undefined : suggestName(name, supportedNames);
  return new BadValue(
    `show does not support ${command}'s field ${quoteInput(name)}`,
    suggestion ?? `supported fields: ${supportedNames.join(' ')}`,
  );
}

/** The columns of -O, else of -o, else of `defaultFormat`. */
export function selectColumns<Row>(
  args: ClientArguments,
  defaultFormat: string,
  fields: readonly Field<Row>[],
): Column<Row>[] {
  const longFormat = args.getValue('Format');
  return longFormat === undefined
    ? parseShortFormat(args.command, args.getValue('format') ?? defaultFormat, fields)
    : parseLongFormat(args.command, longFormat, fields);
}

function parseShortFormat<Row>(command: string, format: string, fields: readonly Field<Row>[]): Column<Row>[] {
  const [prefix, ...items] = format.split('%');
  if (items.length === 0)
    throw new BadValue(`${command} --format: expected at least one field, such as %i, got ${quoteInput(format)}`);
  return items.map((item, index) => {
    const [specifier, dot, digits, letter] = /^(\.?)(\d*)(all|.?)/s.exec(item) as RegExpExecArray;
    const field = fields.find((candidate) => candidate.letter === letter);
    if (field === undefined)
      throw createUnsupportedFieldError(
        command,
        `%${letter}`,
        fields.flatMap((candidate) => (candidate.letter ? `%${candidate.letter}` : [])),
      );
    const suffix = item.slice(specifier.length);
    return {
      field,
      width: parseColumnWidth(digits),
      isRightAligned: dot !== '',
      prefix: index === 0 ? prefix : '',
      suffix,
    };
  });
}

function parseLongFormat<Row>(command: string, format: string, fields: readonly Field<Row>[]): Column<Row>[] {
  return format.split(',').map((item) => {
    const [, name, dot, digits, suffix = ''] = /^([^:]*)(?::(\.?)(\d*)(.*))?$/s.exec(item) as RegExpExecArray;
    const field = fields.find((candidate) => candidate.name?.toLowerCase() === name.toLowerCase());
    if (field === undefined)
      throw createUnsupportedFieldError(
        command,
        name,
        fields.flatMap((candidate) => candidate.name ?? []),
      );
    const width = digits === undefined ? DEFAULT_WIDTH : parseColumnWidth(digits);
    return { field, width, isRightAligned: Boolean(dot), prefix: '', suffix };
  });
}

export function formatColumnLine<Row>(
  columns: readonly Column<Row>[],
  formatField: (field: Field<Row>) => string | number,
): string {
  let line = '';
  for (const { field, width, isRightAligned: right, prefix, suffix } of columns) {
    const fullText = escapeUnprintable(String(formatField(field)));
    const text = width === 0 || field.canOverflow?.(fullText) ? fullText : fullText.slice(0, width);
    line += prefix + (right ? text.padStart(width) : text.padEnd(width)) + suffix;
  }
  return line;
}

export function formatColumnLines<Row>(
  columns: readonly Column<Row>[],
  rows: readonly Row[],
  hasHeader: boolean,
): string[] {
  const lines = rows.map((row) => formatColumnLine(columns, (field) => field.format(row)));
  return hasHeader ? [formatColumnLine(columns, (field) => field.title), ...lines] : lines;
}

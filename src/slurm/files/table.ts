// Parses the tables that sacct and sacctmgr print: fixed-width, parsable, or re-saved by a spreadsheet.
import Papa from 'papaparse';
import { isCommandLine } from './lines.ts';

export interface Row {
  /** 1-based. */
  readonly line: number;
  /** Not trimmed, because indentation can encode a tree. The cell count may differ from the heading count. */
  readonly cells: string[];
}

export interface Table {
  /** The 1-based line number of the header, or 0 if there is none. */
  readonly line: number;
  /** In lower case, without whitespace. */
  readonly headings: readonly string[];
  /** Absent for a fixed-width table, in which Slurm truncates a long value and appends `+`. */
  readonly delimiter?: string;
  readRows(): Iterable<Row>;
}

type ColumnRange = readonly [start: number, end: number];

export const DELIMITERS = ['|', '\t', ';', ','];
const RULER = /^\s*-{2,}[- ]*$/;

function normalizeHeading(text: string): string {
  return text.replace(/%-?\d+$|[\s"_]/g, '').toLowerCase();
}

function detectDelimiter(line: string): string | undefined {
  return DELIMITERS.find((delimiter) => line.includes(delimiter));
}

function splitOnWhitespace(line: string): string[] {
  return line.trim().split(/\s+/);
}

function parseRuler(ruler: string | undefined): ColumnRange[] | undefined {
  if (ruler === undefined || !RULER.test(ruler)) return undefined;
  return Array.from(ruler.matchAll(/-+/g), ({ 0: dashes, index }) => [index, index + dashes.length]);
}

function parseHeadings(line: string, ranges: readonly ColumnRange[] | undefined): string[] {
  const delimiter = detectDelimiter(line);
  // sacctmgr has a few headings of two words.
  const cells = delimiter ? line.split(delimiter) : splitOnWhitespace(line.replace(/\b(Def|Par|P) (?=\w)/g, '$1'));
  const isFixedWidth = delimiter === undefined && ranges !== undefined && cells.length !== ranges.length;
  return (isFixedWidth ? ranges.map((range) => line.slice(...range)) : cells).map(normalizeHeading);
}

/** Returns the tables whose headings pass `isAccepted`. Each ends at the next header. Leading titles are skipped. */
export function findTables(lines: readonly string[], isAccepted: (headings: readonly string[]) => boolean): Table[] {
  // The digit test comes first, because it cheaply excludes nearly every row.
  const isHeader = (line: string, index: number): boolean =>
    !/\d/.test(line) && !isCommandLine(line) && isAccepted(parseHeadings(line, parseRuler(lines[index + 1])));
  const headerIndices = [];
  for (let index = 0; index < lines.length; index++) if (isHeader(lines[index], index)) headerIndices.push(index);
  return headerIndices.map((start, tableIndex, allIndices) => {
    const ranges = parseRuler(lines[start + 1]);
    const [first, end] = [start + (ranges ? 2 : 1), allIndices[tableIndex + 1] ?? lines.length];
    // Cells may be tab-separated under a fixed-width header.
    const delimiter = detectDelimiter(lines[start]) ?? (lines[first]?.includes('\t') ? '\t' : undefined);
    const rows = (): Iterable<Row> =>
      readRows(lines, first, end, createLineSplitter(delimiter, ranges, lines[start].includes('"')));
    return { line: start + 1, headings: parseHeadings(lines[start], ranges), delimiter, readRows: rows };
  });
}

export function createHeaderlessTable(lines: readonly string[], headings: readonly string[]): Table {
  const delimiter = detectDelimiter(lines.find((line) => /\d/.test(line) && !isCommandLine(line)) ?? '');
  const rows = (): Iterable<Row> => readRows(lines, 0, lines.length, createLineSplitter(delimiter, undefined));
  return { line: 0, headings: headings.map(normalizeHeading), delimiter, readRows: rows };
}

function* readRows(
  lines: readonly string[],
  first: number,
  end: number,
  split: (line: string) => string[],
): Generator<Row> {
  for (let index = first; index < end; index++) {
    const line = lines[index];
    const isRow = /^\d/.test(line) || !(/^[\s,;|]*$|^```\w*$/.test(line) || isCommandLine(line));
    if (isRow) yield { line: index + 1, cells: split(line) };
  }
}

function createLineSplitter(
  delimiter: string | undefined,
  ranges: readonly ColumnRange[] | undefined,
  isQuoted = false,
): (line: string) => string[] {
  if (delimiter === undefined)
    return ranges === undefined ? splitOnWhitespace : (line) => splitFixedWidth(line, ranges);
  // Slurm never quotes, so in `|`-separated rows a quote is literal, unless another program has also quoted the header.
  if (delimiter === '|' && !isQuoted) return (line) => line.split(delimiter);
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  return (line) => (line.includes('"') ? parser.parse(line, 0, false).data[0] : line.split(delimiter));
}

function splitFixedWidth(line: string, ranges: readonly ColumnRange[]): string[] {
  const isBlank = (text: string, [, end]: ColumnRange): boolean => (text[end] ?? ' ') === ' ';
  // Slurm pads by bytes, so each multi-byte character is temporarily padded with NULs to its UTF-8 length.
  const bytePadded = line.replace(/\P{ASCII}/gu, (character) =>
    character.padEnd(new TextEncoder().encode(character).length, '\0'),
  );
  const aligned = [bytePadded, line].find((text) => ranges.every((range) => isBlank(text, range)));
  if (aligned === undefined) return splitOnWhitespace(line);
  return ranges.map((range) => aligned.slice(...range).replaceAll('\0', ''));
}

export function isTruncatedCell(table: Table, cell: string): boolean {
  return table.delimiter === undefined && cell.endsWith('+');
}

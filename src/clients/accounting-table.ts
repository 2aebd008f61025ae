// The table format of sacct and sshare: fixed-width columns that mark truncation with `+`, or `|`-separated values.
import { escapeUnprintable } from '../util/escape.ts';
import type { ClientArguments } from './client.ts';
import { createUnsupportedFieldError, parseColumnWidth } from './columns.ts';
import { formatFixed } from './format.ts';

/** A number is never truncated, and a `fraction` that is too wide is printed in exponential notation. */
export type Cell = string | number | { readonly fraction: number } | undefined;

export interface TableField<Row> {
  readonly name: string;
  /** Negative for a left-aligned column. */
  readonly width: number;
  readonly getCell: (row: Row) => Cell;
}

export const TABLE_OPTIONS = ['o,format=', 'n,noheader', 'p,parsable', 'P,parsable2'];

/** `item` is `NAME[%WIDTH]`. An abbreviated name selects the first field with that prefix. */
function selectField<Row>(command: string, item: string, fields: readonly TableField<Row>[]): TableField<Row> {
  const [name, width] = item.split('%');
  const lowerCaseName = name.toLowerCase();
  const field =
    fields.find((candidate) => candidate.name.toLowerCase() === lowerCaseName) ??
    fields.find((candidate) => candidate.name.toLowerCase().startsWith(lowerCaseName));
  if (field !== undefined) return Number(width) ? { ...field, width: parseColumnWidth(width) } : field;
  throw createUnsupportedFieldError(
    command,
    name,
    fields.map((candidate) => candidate.name),
  );
}

function formatCell(cell: Cell): string {
  if (typeof cell !== 'object') return escapeUnprintable(String(cell ?? ''));
  return Number.isFinite(cell.fraction) ? formatFixed(cell.fraction, 6) : 'inf';
}

function formatCellToWidth(cell: Cell, width: number): string {
  const text = formatCell(cell);
  if (text.length <= width || typeof cell === 'number') return text;
  if (typeof cell !== 'object') return `${text.slice(0, width - 1)}+`;
  return cell.fraction.toExponential(Math.max(0, width - 6)).replace(/[+-](?=\d$)/, '$&0');
}

export function formatAccountingTable<Row>(
  fields: readonly TableField<Row>[],
  defaultFormat: string,
  rows: readonly Row[],
  args: ClientArguments,
): string[] {
  const columns = (args.getList('format') ?? defaultFormat.split(',')).map((item) =>
    selectField(args.command, item, fields),
  );
  const hasHeader = !args.has('noheader');
  if (args.has('parsable') || args.has('parsable2')) {
    const formatLine = (texts: string[]): string => texts.join('|') + (args.has('parsable2') ? '' : '|');
    const lines = rows.map((row) => formatLine(columns.map(({ getCell }) => formatCell(getCell(row)))));
    return hasHeader ? [formatLine(columns.map(({ name }) => name)), ...lines] : lines;
  }
  const formatLine = (formatColumn: (column: TableField<Row>, width: number) => string): string =>
    columns
      .map((column) => {
        const text = formatColumn(column, Math.abs(column.width));
        return `${column.width < 0 ? text.padEnd(-column.width) : text.padStart(column.width)} `;
      })
      .join('');
  const lines = rows.map((row) => formatLine(({ getCell }, width) => formatCellToWidth(getCell(row), width)));
  return hasHeader
    ? [formatLine(({ name }, width) => name.slice(0, width)), formatLine((_, width) => '-'.repeat(width)), ...lines]
    : lines;
}

// Borderless text tables. They are slow above a few hundred rows: summarise, or write CSV.
import Table from 'cli-table3';
import stringWidth from 'fast-string-width';
import { escapeUnprintable } from '../util/escape.ts';
import type { Block, Style, TextColor } from './style.ts';

export interface Column<Row> {
  readonly title: string;
  /** Returns plain text, which `renderTable` escapes. A column whose cells are all empty is omitted. */
  readonly formatCell: (row: Row) => string;
  readonly align?: 'right';
  readonly getColor?: (row: Row) => TextColor | undefined;
  /** If the table is too wide, columns with a `dropOrder` are removed, the highest first. */
  readonly dropOrder?: number;
}

const GAP = '  ';
const MIN_LAST_WIDTH = 18;
const EDGES =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const NO_BORDER = { ...Object.fromEntries(EDGES.split(' ').map((edge) => [edge, ''])), middle: GAP };

interface FormattedColumn<Row> extends Column<Row> {
  readonly texts: readonly string[];
  readonly width: number;
}

/** Returns lines without a trailing newline. The last column wraps if the table exceeds `style.width`. */
export function renderTable<Row>(rows: readonly Row[], columns: readonly Column<Row>[], style: Style): string {
  const formattedColumns = columns
    .map((column) => formatColumn(column, rows))
    .filter(({ texts }) => texts.some(Boolean));
  if (style.recordBlock) return style.recordBlock(createTableBlock(rows, formattedColumns));
  const visibleColumns = dropColumnsToFit(formattedColumns, style.width);
  const lastIndex = visibleColumns.length - 1;
  const lastColumnWidth = Math.max(MIN_LAST_WIDTH, style.width - computeLastColumnOffset(visibleColumns));
  const shouldWrap = lastIndex >= 0 && visibleColumns[lastIndex].width > lastColumnWidth;
  const table = new Table({
    chars: NO_BORDER,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
    colAligns: visibleColumns.map(({ align }) => align ?? 'left'),
    colWidths: visibleColumns.map((_, index) => (shouldWrap && index === lastIndex ? lastColumnWidth : null)),
    wordWrap: shouldWrap,
  });
  table.push(visibleColumns.map(({ title }) => style.colors.dim(title)));
  rows.forEach((row, index) => {
    table.push(visibleColumns.map(({ texts, getColor }) => applyColor(texts[index], getColor?.(row), style)));
  });
  return table.toString().replace(/ +$/gm, '');
}

function createTableBlock<Row>(rows: readonly Row[], columns: readonly FormattedColumn<Row>[]): Block {
  return {
    kind: 'table',
    columns: columns.map(({ title, align }) => ({ title, align })),
    rows: rows.map((row, index) =>
      columns.map(({ texts, getColor }) => ({ text: texts[index], color: getColor?.(row) })),
    ),
  };
}

function formatColumn<Row>(column: Column<Row>, rows: readonly Row[]): FormattedColumn<Row> {
  const texts = rows.map((row) => escapeUnprintable(column.formatCell(row)));
  return {
    ...column,
    texts,
    width: texts.reduce((maxWidth, text) => Math.max(maxWidth, stringWidth(text)), column.title.length),
  };
}

function computeLastColumnOffset<Row>(columns: readonly FormattedColumn<Row>[]): number {
  return columns.slice(0, -1).reduce((sum, { width }) => sum + width + GAP.length, 0);
}

function dropColumnsToFit<Row>(
  columns: readonly FormattedColumn<Row>[],
  width: number,
): readonly FormattedColumn<Row>[] {
  const requiredWidth = computeLastColumnOffset(columns) + Math.min(MIN_LAST_WIDTH, columns.at(-1)?.width ?? 0);
  const maxDropOrder = Math.max(0, ...columns.map(({ dropOrder }) => dropOrder ?? 0));
  if (requiredWidth <= width || maxDropOrder === 0) return columns;
  const remainingColumns = columns.filter(({ dropOrder }) => dropOrder !== maxDropOrder);
  return dropColumnsToFit(remainingColumns, width);
}

function applyColor(text: string, getColor: TextColor | undefined, style: Style): string {
  return getColor && text ? style.colors[getColor](text) : text;
}

// HTML tables. On a narrow screen the style sheet stacks each row, and labels its cells from `data-label`.
import { type Content, html, type Markup } from './markup.ts';

export interface Column<Row> {
  readonly title: string;
  readonly renderCell: (row: Row) => Content;
  /** `text` is left-aligned. `plot` and `status` have no label in a stacked row. */
  readonly className?: string;
}

/** A `tbody` with its own header row. The first column holds the row headers. */
export function renderRowGroup<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): Markup {
  const [firstColumn, ...otherColumns] = columns;
  const renderRow = (row: Row): Markup =>
    html`<tr><th scope="row">${firstColumn.renderCell(row)}</th>${otherColumns.map(
      ({ title, renderCell, className }) =>
        html`<td class="${className}" data-label="${title}">${renderCell(row)}</td>`,
    )}</tr>`;
  const headerCells = columns.map(({ title, className }) => html`<th scope="col" class="${className}">${title}</th>`);
  return html`<tbody><tr class="head">${headerCells}</tr>${rows.map(renderRow)}</tbody>`;
}

export function renderTable<Row>(rows: readonly Row[], columns: readonly Column<Row>[], className?: string): Markup {
  return html`<table class="${className}">${renderRowGroup(rows, columns)}</table>`;
}

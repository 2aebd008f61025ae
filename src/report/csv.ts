import Papa from 'papaparse';
import { escapeUnprintable } from '../util/escape.ts';
import { memoize } from '../util/memoize.ts';

export type CsvValue = string | number | boolean | undefined;

const ROWS_PER_CHUNK = 1000;

/** Matches text that needs no quoting and is not a formula. Most cells match, and bypass the slow papaparse call. */
const PLAIN_CELL_PATTERN = /^\w[\w.:/=[\]-]*$/;

function escapeCell(text: string): string {
  // A spreadsheet configured for semicolons starts a new cell after each `;`, even inside quotes.
  return Papa.unparse([[escapeUnprintable(text).replace(/;(?=[=+@-])/g, ";'")]], { escapeFormulae: true });
}

function formatChunk(rows: readonly (readonly CsvValue[])[]): string {
  const escapeCached = memoize(escapeCell);
  const formatCell = (value: CsvValue): CsvValue =>
    typeof value !== 'string' || PLAIN_CELL_PATTERN.test(value) ? value : escapeCached(value);
  return rows.map((row) => `${row.map(formatCell).join(',')}\n`).join('');
}

/** Lazily yields the header and one line per row, in chunks of `ROWS_PER_CHUNK`. */
export function* formatCsv(header: readonly string[], rows: Iterable<readonly CsvValue[]>): Generator<string> {
  let batch: (readonly CsvValue[])[] = [header];
  for (const row of rows) {
    if (batch.length === ROWS_PER_CHUNK) {
      yield formatChunk(batch);
      batch = [];
    }
    batch.push(row);
  }
  yield formatChunk(batch);
}

/**
 * Appends a `caveats` column. Caveats apply to the whole table, so only the first row (added if `rows` is empty) has
 * them.
 */
export function formatCsvWithCaveats(
  header: readonly string[],
  rows: Iterable<readonly CsvValue[]>,
  caveats: readonly string[],
): Generator<string> {
  function* appendCaveats(): Generator<readonly CsvValue[]> {
    let cell = caveats.join(' | ') || undefined;
    for (const row of rows) {
      yield [...row, cell];
      cell = undefined;
    }
    if (cell !== undefined) yield [...header.map(() => undefined), cell];
  }
  return formatCsv([...header, 'caveats'], appendCaveats());
}

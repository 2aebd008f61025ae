// Reads a job list: CSV with the keys of `jobs` as its columns.

import Papa from 'papaparse';
import { DELIMITERS } from '../../slurm/files/table.ts';
import { findClosestMatch, quoteInput } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import { JOB_KEYS, type JobInput, type JobKey, type JobList } from '../job-list.ts';
import type { Source, SourceSpan } from '../source.ts';
import { createCaveatWriter } from './caveats.ts';
import type { TraceFormat } from './trace.ts';

/** Rows are parsed in chunks of at least this many characters, so that a long list is never in memory twice. */
const MIN_CHUNK_LENGTH = 1 << 20;
/** After an unclosed quote, each chunk is parsed again from that quote, so the chunk count is bounded. */
const MAX_CHUNK_COUNT = 64;

function normalizeColumnName(cell: string): string {
  return cell
    .replaceAll('"', '')
    .trim()
    .toLowerCase()
    .replace(/^exit[ -]?code$/, 'exit_code');
}

interface Header {
  readonly offset: number;
  readonly length: number;
  readonly delimiter: string;
  readonly columns: readonly string[];
}

/** Finds the first line with at least two of JOB_KEYS. A title or a shell prompt may precede it. */
function findHeader(text: string): Header | undefined {
  for (const { 0: line, index: offset } of text.matchAll(/^.*\b(?:user|runtime|sbatch)\b.*$/gim)) {
    for (const delimiter of DELIMITERS) {
      const columns = line.split(delimiter).map(normalizeColumnName);
      const recognizedKeys = JOB_KEYS.filter((key) => columns.includes(key));
      if (recognizedKeys.length >= 2) return { offset, length: line.length, delimiter, columns };
    }
  }
  return undefined;
}

export const JOB_CSV_FORMAT: TraceFormat = {
  canRead: (head) => findHeader(head) !== undefined,
  read(source, jobs, diagnostics) {
    const header = findHeader(source.text);
    if (header !== undefined && checkHeader(header, source, diagnostics)) readRows(header, source, jobs, diagnostics);
  },
};

function checkHeader({ columns, offset, length }: Header, source: Source, diagnostics: DiagnosticCollector): boolean {
  const location = { source, offset, length };
  const initialErrorCount = diagnostics.errorCount;
  const absentKeys = JOB_KEYS.filter((key) => !columns.includes(key));
  for (const [index, column] of columns.entries()) {
    if (column === '') continue;
    const closestKey = findClosestMatch(column, absentKeys);
    if (JOB_KEYS.some((key) => key === column)) {
      if (columns.indexOf(column) < index) diagnostics.addError(location, `duplicate column ${quoteInput(column)}`);
    } else if (closestKey !== undefined)
      diagnostics.addError(
        location,
        `unknown column ${quoteInput(column)} in a job list`,
        `did you mean '${closestKey}'?`,
      );
  }
  const missingKeys = absentKeys.filter(
    (key) => key === 'at' || key === 'user' || key === 'runtime' || (key === 'sbatch' && absentKeys.includes('script')),
  );
  if (missingKeys.length > 0 && diagnostics.errorCount === initialErrorCount) {
    diagnostics.addError(
      location,
      `missing required column '${missingKeys.join("' and '")}' in a job list`,
      'the expected header is at,user,runtime,sbatch',
    );
  }
  return diagnostics.errorCount === initialErrorCount;
}

/** The current row. One instance is reused for all rows. */
class CsvRow implements JobInput {
  cells: readonly string[] = [];
  start = 0;
  end = 0;
  readonly #source: Source;
  readonly #columns: Readonly<Record<JobKey, number>>;

  constructor(source: Source, columns: readonly string[]) {
    this.#source = source;
    this.#columns = Object.fromEntries(JOB_KEYS.map((key) => [key, columns.indexOf(key)])) as Record<JobKey, number>;
  }

  getText(key: JobKey): string | undefined {
    const column = this.#columns[key];
    return column < 0 ? undefined : this.cells[column].trim();
  }

  getLocation(key?: JobKey): SourceSpan {
    const line = this.#source.text.slice(this.start, this.end).trimEnd();
    const column = key === undefined ? -1 : this.#columns[key];
    const cell = this.cells[column] ?? '';
    const cellOffset = cell === '' ? -1 : line.indexOf(cell, this.cells.slice(0, column).join(',').length);
    return {
      source: this.#source,
      offset: this.start + Math.max(0, cellOffset),
      length: cellOffset < 0 ? line.length : cell.length,
    };
  }
}

function readRows(
  { offset, delimiter, columns }: Header,
  source: Source,
  jobs: JobList,
  diagnostics: DiagnosticCollector,
): void {
  const row = new CsvRow(source, columns);
  const columnCount = columns.findLastIndex((column) => column !== '') + 1;
  const userColumn = columns.indexOf('user');
  // A first column without a name is a row index.
  const unreadIndexes = new Set(
    columns
      .keys()
      .filter((index) => !JOB_KEYS.some((key) => key === columns[index]) && (index > 0 || columns[0] !== '')),
  );
  const reportUnreadCells = (cells: readonly string[]): void => {
    for (const index of unreadIndexes) {
      if (!cells[index]?.trim()) continue;
      unreadIndexes.delete(index);
      const name = columns[index] === '' ? `${index + 1}` : quoteInput(columns[index]);
      createCaveatWriter(
        source,
        diagnostics,
      )(`column ${name} is not read; a job's request belongs in the column 'sbatch'`);
    }
  };
  row.end = offset;
  Papa.parse<string[]>(source.text.slice(offset), {
    delimiter,
    // Cells are trimmed, so '\n' also handles CRLF.
    newline: source.text.includes('\n') ? '\n' : '\r',
    chunkSize: Math.max(MIN_CHUNK_LENGTH, Math.ceil(source.text.length / MAX_CHUNK_COUNT)),
    step({ data: cells, errors, meta }: Papa.ParseStepResult<string[]>) {
      row.cells = cells;
      row.start = row.end;
      row.end = offset + meta.cursor;
      const filledCellCount = cells.findLastIndex((cell) => cell.trim() !== '') + 1;
      const isHeader =
        /^user$/i.test(cells[userColumn]?.trim()) &&
        cells.every((cell, index) => normalizeColumnName(cell) === columns[index]);
      if (filledCellCount === 0 || /^(?:#|```)/.test(cells[0]) || isHeader) return;
      if (errors.length > 0)
        diagnostics.addError(row.getLocation(), 'unbalanced quotes in the row', 'double each " inside a quoted cell');
      else if (filledCellCount > columnCount || cells.length < columnCount) {
        const help =
          filledCellCount > columnCount
            ? `put "double quotes" around a cell that contains a ${quoteInput(delimiter)}`
            : undefined;
        diagnostics.addError(
          row.getLocation(),
          `expected ${columnCount} cells as in the header, got ${cells.length}`,
          help,
        );
      } else {
        if (unreadIndexes.size > 0) reportUnreadCells(cells);
        jobs.addFromInput(row, jobs.nextId);
      }
    },
  } as Papa.ParseConfig<string[]>);
}

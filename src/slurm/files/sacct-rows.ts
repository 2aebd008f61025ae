// Repairs rows of sacct's output. sacct neither quotes nor escapes, so a `|` or a line break in a value splits a row.
import type { Row, Table } from './table.ts';

/** Value patterns of the columns that slurmsim reads, and of others that help to align the cells of a split row. */
const CELL_PATTERNS: readonly (readonly [headings: RegExp, cell: RegExp])[] = [
  [/^(?:jobid|jobidraw)$/, /^\d+(?:[_+.]\S*)?$/],
  [/^(?:submit|eligible|start|end)$/, /^(?:\d{4}[-/]\d.*|\d{9,}|Unknown|None|)$/],
  [/^(?:elapsed|timelimit|cputime)$/, /^(?:[\d-]*\d+:[\d:]+|UNLIMITED|INVALID|Partition_Limit|)$/],
  [/^(?:exitcode|derivedexitcode)$/, /^(?:\d+:\d+|)$/],
  [
    /^(?:(?:n|alloc|req)(?:cpus|nodes)|[ug]id|priority|dbindex|\w+raw|consumedenergy)$/,
    /^(?:[\d.]+[KMG]?|UNLIMITED|Partition_Limit|)$/,
  ],
  [/^(?:req|alloc)tres$/, /^(?:\w\S*=\S+|)$/],
  [/^state$/, /^[A-Z_]+(?: by \d+)?$/],
];

const FREE_TEXT_HEADING =
  /^(?:jobname|constraints|\w*comment|submitline|workdir|extra|std(?:in|out|err)|licenses|wckey)$/;

/** A row that exceeds either limit is reported as unreadable. */
const MAX_JOINED_LINES = 50;
const MAX_SEARCH_STEPS = 2000;

export interface RepairedRow {
  readonly line: number;
  /** One per heading. Absent if the row has no valid assignment of cells to columns, or has conflicting ones. */
  readonly cells?: readonly string[];
}

/** `isSignificant` selects the columns in which all candidate repairs of a row must be equal. */
export function* repairSplitRows(table: Table, isSignificant: (heading: string) => boolean): Generator<RepairedRow> {
  const columnCount = table.headings.length;
  const repairCells = createCellRepairer(table, isSignificant);
  let fragments: Row[] = [];
  let joinedCells: string[] = [];
  for (const row of table.readRows()) {
    // A trailing `|` in the header adds an empty last column.
    const isComplete =
      row.cells.length === columnCount ||
      (row.cells.length === columnCount - 1 && table.headings[columnCount - 1] === '');
    if (isComplete && fragments.length === 0) {
      yield row;
      continue;
    }
    const cells =
      fragments.length === 0
        ? row.cells
        : [...joinedCells.slice(0, -1), `${joinedCells.at(-1)}\n${row.cells[0]}`, ...row.cells.slice(1)];
    const repairedCells = cells.length >= columnCount ? repairCells(cells) : undefined;
    if (cells.length < columnCount && fragments.length < MAX_JOINED_LINES) {
      [fragments, joinedCells] = [[...fragments, row], cells];
      continue;
    }
    if (repairedCells !== undefined) yield { line: (fragments[0] ?? row).line, cells: repairedCells };
    else {
      if (fragments.length > 0) yield { line: fragments[0].line };
      yield isComplete ? row : { line: row.line, cells: repairCells(row.cells) };
    }
    fragments = [];
  }
  if (fragments.length > 0) yield { line: fragments[0].line };
}

/** Returns a function that merges surplus cells into free-text columns, so that all other cells match CELL_PATTERNS. */
function createCellRepairer(
  table: Table,
  isSignificant: (heading: string) => boolean,
): (cells: readonly string[]) => string[] | undefined {
  const { headings, delimiter = ' ' } = table;
  const cellPatterns = headings.map(
    (heading) => CELL_PATTERNS.find(([headingPattern]) => headingPattern.test(heading))?.[1],
  );
  const isFreeText = headings.map((heading) => FREE_TEXT_HEADING.test(heading));
  return (cells) => {
    const candidates: string[][] = [];
    let stepCount = 0;
    const extendCandidate = (candidate: string[], cellIndex: number): void => {
      const column = candidate.length;
      const surplusCount = cells.length - cellIndex - (headings.length - column);
      if (column === headings.length && surplusCount === 0) candidates.push(candidate);
      if (column === headings.length || surplusCount < 0 || ++stepCount > MAX_SEARCH_STEPS) return;
      for (
        let extraCount = 0;
        extraCount <= (isFreeText[column] ? surplusCount : 0) && stepCount <= MAX_SEARCH_STEPS;
        extraCount++
      ) {
        const cell = cells.slice(cellIndex, cellIndex + extraCount + 1).join(delimiter);
        const isValid = cellPatterns[column]?.test(cell.trim()) ?? (isFreeText[column] || !cell.includes('\n'));
        if (isValid) extendCandidate([...candidate, cell], cellIndex + extraCount + 1);
      }
    };
    extendCandidate([], 0);
    const isEquivalent = (other: string[]): boolean =>
      headings.every((heading, column) => !isSignificant(heading) || other[column] === candidates[0][column]);
    return stepCount <= MAX_SEARCH_STEPS && candidates.every(isEquivalent) ? candidates[0] : undefined;
  };
}

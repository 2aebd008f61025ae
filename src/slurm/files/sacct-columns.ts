// The columns of sacct's output that a replay reads.
import { quoteInput } from '../../util/bad-value.ts';
import { isMisspelling } from '../misspelling.ts';
import { LineError } from './lines.ts';
import { REQUEST_COLUMNS, SIZE_COLUMN } from './sacct-request.ts';
import type { Table } from './table.ts';

/** The recommended `sacct -o` value. ElapsedRaw gives the run time even across a clock change or a suspension. */
export const SACCT_FORMAT =
  'JobID,JobIDRaw,User,Account,Partition,QOS,Submit,Eligible,Start,End,ElapsedRaw,State,ExitCode,Timelimit,ReqTRES,AllocTRES';

/** Adds what a replay that is pinned to the log uses. Slurm has SubmitLine since 21.08. */
export const HISTORY_FORMAT = `${SACCT_FORMAT},Reason,NodeList,Reservation,Constraints,SubmitLine`;

export const SACCT_HELP = `run sacct -a -X -P -S 2025-01-01 -o ${SACCT_FORMAT}`;

const JOB_COLUMNS = 'jobid jobidraw user uid submit eligible start end elapsed elapsedraw state exitcode'.split(' ');
export const SACCT_COLUMNS = [...JOB_COLUMNS, ...REQUEST_COLUMNS];

/** In fixed-width output, sacct truncates a heading to the width of its column. */
export function expandHeading(heading: string): string {
  return (
    (heading.length >= 8 &&
      !SACCT_COLUMNS.includes(heading) &&
      SACCT_COLUMNS.find((name) => name.startsWith(heading))) ||
    heading
  );
}

export function isSacctTable(headings: readonly string[]): boolean {
  const knownHeadings = headings.map(expandHeading).filter((heading) => SACCT_COLUMNS.includes(heading));
  const isSqueue = headings.includes('st') || headings.includes('nodelist(reason)') || headings.includes('fairshare');
  return (
    !isSqueue &&
    knownHeadings.length >= 2 &&
    knownHeadings.some((heading) => /^(?:jobid|jobidraw|submit)$/.test(heading))
  );
}

/** Throws LineError for a misspelled heading or a missing required column. */
export function checkColumns({ headings, line }: Table): void {
  // UID is excluded, because the valid sacct field GID is one edit from it.
  const absentColumns = SACCT_COLUMNS.filter((name) => name !== 'uid' && !headings.includes(name));
  for (const heading of headings.filter((name) => !SACCT_COLUMNS.includes(name))) {
    const intendedColumn = absentColumns.find((name) => isMisspelling(heading, name));
    if (intendedColumn !== undefined)
      throw new LineError(
        Math.max(1, line),
        `sacct has no column ${quoteInput(heading)}`,
        `did you mean '${intendedColumn}'?`,
      );
  }
  const hasColumns = (...names: string[]): boolean => names.every((name) => headings.includes(name));
  const missing = [
    !hasColumns('submit') && !hasColumns('eligible') && 'Submit',
    !hasColumns('start', 'end') && !hasColumns('elapsed') && !hasColumns('elapsedraw') && 'Elapsed (or Start and End)',
    !headings.some((heading) => SIZE_COLUMN.test(heading)) && 'AllocTRES (or NCPUS or NNodes)',
  ].filter(Boolean);
  if (missing.length > 0)
    throw new LineError(line, `to replay these jobs, sacct must also list ${missing.join(', ')}`, SACCT_HELP);
}

/** Whether any of `tables` has none of `headings`. */
export function isColumnMissing(tables: readonly Table[], headings: readonly string[]): boolean {
  return tables.some((table) => !table.headings.some((heading) => headings.includes(expandHeading(heading))));
}

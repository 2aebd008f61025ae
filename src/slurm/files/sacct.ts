// Converts sacct's output to jobs for a replay.
import type { JobLogRow } from '../../model/job-log.ts';
import { HOUR, type Instant, MINUTE, NEVER, UNLIMITED } from '../../model/units.ts';
import { BadValue, catchBadValue, quoteInput } from '../../util/bad-value.ts';
import type { Calendar } from '../calendar.ts';
import { parseDuration } from '../duration.ts';
import { parseInteger } from '../settings/values.ts';
import { checkSize } from '../size-limits.ts';
import { attachLineNumber, LineError } from './lines.ts';
import { checkColumns, expandHeading, SACCT_COLUMNS, SACCT_HELP } from './sacct-columns.ts';
import { inferSacctOptions, type OptionValueFilter, REQUEST_COLUMNS } from './sacct-request.ts';
import { repairSplitRows } from './sacct-rows.ts';
import { canIncludeClockChange, createTimeParser, getLaterOccurrence, isLocalTime } from './sacct-times.ts';
import { isTruncatedCell, type Table } from './table.ts';

export { isSacctTable, SACCT_FORMAT } from './sacct-columns.ts';

const UNNAMED_USER = 'user';
/** Slurm tests time limits every 30 seconds, and then waits for KillWait. */
const TIME_LIMIT_TOLERANCE_SEC = 2 * MINUTE;

/** The ways in which a replay can differ from the file. Each message is printed after the number of affected rows. */
const DEVIATIONS = {
  unreadable: 'cannot be split into the columns; left out',
  backwards: 'end before they start; left out',
  unsized: 'list neither CPUs nor nodes; left out',
  unstarted: 'never started; left out',
  userless: `list no User; replayed as jobs of one user, called ${UNNAMED_USER}`,
  overrun: 'completed after their time limit; the replay enforces the limit',
  ambiguous: 'start or end in the hour that a clock change repeats; without ElapsedRaw, the run time may be wrong',
  unzoned: 'have an End − Start that is an hour from their elapsed time; set `timezone` to the zone in which sacct ran',
  heterogeneous: 'are components of heterogeneous jobs; replayed as independent jobs',
  reserved: 'ran in a reservation; replayed without it',
};

/** Whether `note` is about a row that only a free replay changes. A replay that is pinned to the log has it as recorded. */
export function isFreeReplayNote(note: string): boolean {
  return [DEVIATIONS.unstarted, DEVIATIONS.overrun, DEVIATIONS.reserved].some((text) => note.endsWith(text));
}

type Deviation = keyof typeof DEVIATIONS;

/** Shared by all jobs that have equal values in REQUEST_COLUMNS. */
export interface SacctRequest {
  readonly options: readonly string[];
  /** Whether the row has a CPU count or a node count. */
  readonly hasSize: boolean;
  readonly timeLimitSec: number;
  readonly account?: string;
  readonly qos?: string;
  readonly partition?: string;
}

export interface SacctJob {
  readonly line: number;
  /** Absent for an array task without a JobIDRaw, and for every run of a job after the first. */
  readonly id?: number;
  readonly user: string;
  readonly submit: Instant;
  /** The delay from a hold, a dependency or a begin time. sacct does not distinguish them. */
  readonly delaySec: number;
  readonly start?: Instant;
  /** UNLIMITED if it was still running. */
  readonly runtimeSec: number;
  readonly exitCode: number;
  readonly request: SacctRequest;
}

export interface SacctHistory {
  readonly jobs: readonly SacctJob[];
  /** The rows that record a wait, including those of jobs that never started. */
  readonly rows: readonly JobLogRow[];
  /** One message for each way in which `jobs` differs from the file. */
  readonly notes: readonly string[];
}

export function readSacct(tables: readonly Table[], calendar: Calendar, isAccepted: OptionValueFilter): SacctHistory {
  const reader = new SacctReader(calendar, isAccepted);
  for (const table of tables) reader.readTable({ ...table, headings: table.headings.map(expandHeading) });
  return reader.buildHistory(tables[0].line);
}

/** `text` is `code:signal`. */
function parseExitCode(text: string, hasFailed: boolean): number {
  const [code, signal] = text.split(':').map(Number);
  return code || (signal || hasFailed ? 1 : 0);
}

/** Returns the current row's cell under `heading`, or an empty string if there is no such column. */
type CellGetter = (heading: string) => string;

class SacctReader {
  readonly #parseTime: (text: string) => Instant | undefined;
  readonly #isAccepted: OptionValueFilter;
  readonly #jobs: SacctJob[] = [];
  readonly #rows: JobLogRow[] = [];
  /** The first run of each job, keyed by numeric job ID, or else by an ID such as `5_2`. */
  readonly #firstRuns = new Map<number | string, SacctJob>();
  readonly #calendar: Calendar;
  readonly #deviations = new Map<Deviation, { readonly firstLine: number; rowCount: number }>();
  #stepCount = 0;

  constructor(calendar: Calendar, isAccepted: OptionValueFilter) {
    this.#parseTime = createTimeParser(calendar);
    this.#calendar = calendar;
    this.#isAccepted = isAccepted;
  }

  #recordDeviation(deviation: Deviation, line: number): void {
    this.#deviations.getOrInsert(deviation, { firstLine: line, rowCount: 0 }).rowCount++;
  }

  readTable(table: Table): void {
    checkColumns(table);
    const columns = new Map(table.headings.map((heading, column) => [heading, column]));
    const requestHeadings = REQUEST_COLUMNS.filter((heading) => columns.has(heading));
    const requests = new Map<string, SacctRequest>();
    let cells: readonly string[] = [];
    const getRawCell = (heading: string): string => cells[columns.get(heading) ?? cells.length]?.trim() ?? '';
    const getCell = (heading: string): string => {
      const text = getRawCell(heading);
      if (isTruncatedCell(table, text))
        throw new BadValue(`the ${heading} value ${quoteInput(text)} is truncated`, SACCT_HELP);
      return text;
    };
    const getOptionalCell = (heading: string): string | undefined => {
      const text = getRawCell(heading);
      return columns.has(heading) && !isTruncatedCell(table, text) ? text : undefined;
    };
    const getRequest = (): SacctRequest => {
      const values = requestHeadings.map(getCell);
      const indexByHeading = (): Map<string, string> =>
        new Map(values.map((text, index) => [requestHeadings[index], text]));
      return requests.getOrInsertComputed(values.join('\0'), () => this.#parseRequest(indexByHeading()));
    };
    // A `|` is far more likely in Constraints than in the comment before it, so ambiguity in that column is ignored.
    for (const row of repairSplitRows(
      table,
      (heading) => SACCT_COLUMNS.includes(heading) && heading !== 'constraints',
    )) {
      cells = row.cells ?? [];
      try {
        const id = getRawCell('jobid') || getRawCell('jobidraw');
        if (row.cells === undefined) this.#recordDeviation('unreadable', row.line);
        else if (id.includes('.')) this.#skipStep(id, getRawCell('user'));
        // State is read raw: `CANCELLED by 1000` is always truncated in fixed-width output, after its first word.
        else if (this.#readJob(row.line, getCell, getOptionalCell, getRawCell('state').toUpperCase(), getRequest)) {
          if (id.includes('+')) this.#recordDeviation('heterogeneous', row.line);
          if (columns.has('reservation') && getRawCell('reservation') !== '')
            this.#recordDeviation('reserved', row.line);
        }
      } catch (error) {
        throw attachLineNumber(row.line, error);
      }
    }
  }

  /** sacct prints no User for a step. */
  #skipStep(id: string, user: string): void {
    if (user !== '' && /^\d+\.(?:0+|\d+e\+?\d+)$/i.test(id)) {
      const help =
        "a spreadsheet or pandas has saved the column as floating-point numbers; use sacct's own output, or save it as text";
      throw new BadValue(`the job ID ${quoteInput(id)} has a decimal point, but the row is a job and not a step`, help);
    }
    this.#stepCount++;
  }

  #parseRequest(cells: ReadonlyMap<string, string>): SacctRequest {
    const [account, qos, partition] = ['account', 'qos', 'partition'].map((heading) => cells.get(heading) || undefined);
    const options = inferSacctOptions(cells, this.#isAccepted);
    const timeLimit = options.includes('-t') ? options[options.indexOf('-t') + 1] : '';
    const timeLimitSec = catchBadValue(() => parseDuration(timeLimit)) || UNLIMITED;
    return {
      options,
      hasSize: options.includes('-n') || options.includes('-N'),
      timeLimitSec,
      account,
      qos,
      partition,
    };
  }

  /** Returns whether the row is replayed. */
  #readJob(
    line: number,
    getCell: CellGetter,
    getOptionalCell: (heading: string) => string | undefined,
    state: string,
    getRequest: () => SacctRequest,
  ): boolean {
    const eligible = this.#parseTime(getCell('eligible'));
    const submit = this.#parseTime(getCell('submit')) ?? eligible;
    const { start, end, elapsedSec } = this.#readRun(line, getCell, submit);
    const skipRow = (deviation: Deviation): false => {
      this.#recordDeviation(deviation, line);
      return false;
    };
    // Older releases set Start to the cancellation time for a job that was cancelled while pending.
    const hasNeverRun =
      (start === undefined && getCell('start') !== '') || (!elapsedSec && /^(?:CANC|PEND|DEAD|REVO)/.test(state));
    const readUser = (): string => getCell('user') || (getCell('uid') && `u${getCell('uid')}`);
    const addLogRow = (submitTime: Instant, { options }: SacctRequest, runStart?: Instant, rowEnd?: Instant): void => {
      this.#rows.push({
        jobId: getOptionalCell('jobid') ?? '',
        rawJobId: getOptionalCell('jobidraw') ?? '',
        user: readUser() || UNNAMED_USER,
        options,
        submit: submitTime,
        eligible: eligible ?? (getCell('eligible') === '' ? submitTime : NEVER),
        start: runStart,
        end: rowEnd,
        lastSeen: rowEnd ?? (runStart ?? submitTime) + (elapsedSec ?? 0),
        state,
        requestedTres: getOptionalCell('reqtres') ?? '',
        reservation: getOptionalCell('reservation') ?? '',
        reason: getOptionalCell('reason'),
        nodeList: getOptionalCell('nodelist') ?? '',
        submitLine: getOptionalCell('submitline') ?? '',
      });
    };
    if (hasNeverRun || (start === undefined && elapsedSec === undefined)) {
      const pendingRequest = submit !== undefined && getCell('start') !== '' ? catchBadValue(getRequest) : undefined;
      // The Start and End of a pending job are estimates, if they are set.
      const waitEnd = state.startsWith('PEND') ? undefined : (end ?? start);
      if (pendingRequest?.hasSize) addLogRow(submit as Instant, pendingRequest, undefined, waitEnd);
      return skipRow('unstarted');
    }
    if (submit === undefined) throw new BadValue('expected a Submit or Eligible time, got neither');
    if (elapsedSec !== undefined && elapsedSec < 0) {
      if (elapsedSec >= -HOUR) this.#checkTimezone(getCell, start, end, 'ends before it starts');
      return skipRow('backwards');
    }
    const request = getRequest();
    if (!request.hasSize) return skipRow('unsized');
    const overrunSec = (elapsedSec ?? 0) - request.timeLimitSec;
    if (overrunSec > TIME_LIMIT_TOLERANCE_SEC && state.startsWith('COMPLETED')) {
      if (overrunSec <= HOUR && this.#readElapsedSec(getCell) === undefined)
        this.#checkTimezone(getCell, start, end, 'completed after its time limit');
      this.#recordDeviation('overrun', line);
    }
    const user = readUser();
    if (user === '') this.#recordDeviation('userless', line);
    const idText = getCell('jobidraw') || getCell('jobid');
    const jobKey = /^(?:\d+[_+]\S+)?$/.test(idText) ? idText : parseInteger(idText, 1);
    const firstRun = this.#firstRuns.get(jobKey);
    const isRunning = state.startsWith('RUN') || (end === undefined && getCell('end') !== '');
    const runStart = elapsedSec === 0 && state === '' ? undefined : start;
    if (start !== undefined)
      addLogRow(submit, request, runStart, isRunning ? undefined : (end ?? start + (elapsedSec ?? 0)));
    // Reports for overlapping periods list the same job twice.
    if (jobKey !== '' && firstRun?.submit === submit && (firstRun.start ?? start) === start) return false;
    const job: SacctJob = {
      line,
      id: typeof jobKey === 'number' && firstRun === undefined ? jobKey : undefined,
      user: user || UNNAMED_USER,
      submit,
      delaySec: Math.max(0, Math.min(eligible ?? submit, start ?? UNLIMITED) - submit),
      start: runStart,
      runtimeSec: isRunning || elapsedSec === undefined ? UNLIMITED : Math.max(1, elapsedSec),
      exitCode: state.startsWith('FAIL') || state === '' ? parseExitCode(getCell('exitcode'), state !== '') : 0,
      request: request,
    };
    checkSize('jobs', this.#jobs.push(job));
    if (firstRun === undefined) this.#firstRuns.set(jobKey, job);
    return true;
  }

  /** A local time in a repeated hour is read as its first occurrence, unless the other columns contradict that. */
  #readRun(
    line: number,
    getCell: CellGetter,
    submit: Instant | undefined,
  ): { start?: Instant; end?: Instant; elapsedSec?: number } {
    const calendar = this.#calendar;
    let [start, end] = [this.#parseTime(getCell('start')), this.#parseTime(getCell('end'))];
    const elapsedSec = this.#readElapsedSec(getCell);
    if (start === undefined || end === undefined) return { start, end, elapsedSec };
    const excessSec = elapsedSec === undefined ? 0 : end - start - elapsedSec;
    if (calendar.timezone === 'UTC') {
      const isTimezoneMissing = Math.abs(excessSec) === HOUR && this.#isTimezoneSuspect(getCell, start, end);
      if (isTimezoneMissing) this.#recordDeviation('unzoned', line);
    } else {
      if (start < (submit ?? start) || excessSec === HOUR) start = getLaterOccurrence(start, calendar);
      if (end < start) end = getLaterOccurrence(end, calendar);
      else if (elapsedSec === undefined) {
        const isAmbiguous = getLaterOccurrence(end, calendar) !== end || getLaterOccurrence(start, calendar) !== start;
        if (isAmbiguous && isLocalTime(getCell('start'))) this.#recordDeviation('ambiguous', line);
      }
    }
    return { start, end, elapsedSec: elapsedSec ?? end - start };
  }

  #isTimezoneSuspect(getCell: CellGetter, start: Instant, end: Instant): boolean {
    const calendar = this.#calendar;
    return (
      calendar.timezone === 'UTC' &&
      isLocalTime(getCell('start')) &&
      canIncludeClockChange(Math.min(start, end), Math.max(start, end), calendar)
    );
  }

  /** Throws BadValue if a clock change in an unknown time zone would explain `symptom`. */
  #checkTimezone(getCell: CellGetter, start: Instant | undefined, end: Instant | undefined, symptom: string): void {
    if (start === undefined || end === undefined || !this.#isTimezoneSuspect(getCell, start, end)) return;
    throw new BadValue(
      `read in UTC, this job ${symptom}, on a night when clocks may have changed`,
      "give the time zone in which sacct ran (`timezone` in a scenario, --timezone for import), or add ElapsedRaw to sacct's columns",
    );
  }

  #readElapsedSec(getCell: CellGetter): number | undefined {
    if (getCell('elapsedraw') !== '') return parseInteger(getCell('elapsedraw'));
    return getCell('elapsed') === '' ? undefined : parseDuration(getCell('elapsed'));
  }

  buildHistory(headerLine: number): SacctHistory {
    const unreadable = this.#deviations.get('unreadable');
    if (this.#jobs.length === 0 && unreadable !== undefined)
      throw new LineError(unreadable.firstLine, 'no row can be split into the columns', SACCT_HELP);
    if (this.#jobs.length === 0 && this.#stepCount > 0 && !this.#deviations.has('unstarted'))
      throw new LineError(headerLine, 'expected job rows, got only job steps', SACCT_HELP);
    const notes = Array.from(
      this.#deviations,
      ([deviation, { rowCount, firstLine }]) =>
        `${rowCount} of the rows (first: line ${firstLine}) ${DEVIATIONS[deviation]}`,
    );
    return { jobs: this.#jobs, rows: this.#rows, notes };
  }
}

// Converts the output of `sacctmgr show event` and `sacctmgr show reservation` to the `events` of a scenario.
import type { JobLogRow } from '../../model/job-log.ts';
import type { Instant } from '../../model/units.ts';
import { type Calendar, formatDate } from '../../slurm/calendar.ts';
import { parseDuration } from '../../slurm/duration.ts';
import { attachLineNumber, splitLines } from '../../slurm/files/lines.ts';
import { createTimeParser } from '../../slurm/files/sacct-times.ts';
import { findTables, isTruncatedCell, type Table } from '../../slurm/files/table.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { expandHostlist, foldHostlist } from '../../slurm/hostlist.ts';
import { parseTres } from '../../slurm/tres.ts';
import { BadValue, catchBadValue, quoteInput } from '../../util/bad-value.ts';
import { createPlainMap } from '../import/plain.ts';
import type { PlainMap } from '../tree.ts';

export const EVENT_FORMAT = 'Cluster,NodeName,TimeStart,TimeEnd,State,Reason';
export const RESERVATION_FORMAT = 'Cluster,Name,TRES,TimeStart,TimeEnd,Flags,NodeName';

/** The times are in the calendar of `rows`. */
export interface PastEventContext {
  readonly calendar: Calendar;
  /** The scenario's start. Anything earlier is moved to it. */
  readonly start: Instant;
  readonly rows: readonly JobLogRow[];
  readonly cpuCountByNode: ReadonlyMap<string, number>;
  /** Rows of other clusters are skipped, if the tables have this one. */
  readonly clusterName: string | undefined;
}

interface Interval {
  from: Instant;
  to: Instant;
}

/** A node that is only powered down still takes jobs. */
const OUT_OF_SERVICE_STATE = /(?:^|\+)(?:DOWN|DRAIN|DRNG|FAIL|INVAL|BOOT|REBOOT|FUTR|FUTURE)/i;

export function isPastEventTable(headings: readonly string[]): boolean {
  const hasHeading = (...names: string[]): boolean => names.some((name) => headings.includes(name));
  return hasHeading('timestart') && hasHeading('timeend') && hasHeading('nodename', 'name');
}

export class PastEventReader {
  /** One message for each thing that the events lack. */
  readonly caveats: string[] = [];
  readonly #context: PastEventContext;
  readonly #parseTime: (text: string) => Instant | undefined;
  readonly #outagesByNode = new Map<string, (Interval & { state: string; reason: string })[]>();
  readonly #commands: { at: Instant; args: string[] }[] = [];
  readonly #reservationNames = new Set<string>();

  constructor(context: PastEventContext) {
    this.#context = context;
    this.#parseTime = createTimeParser(context.calendar);
  }

  /** Throws LineError for an invalid row. */
  readText(text: string): void {
    for (const table of findTables(splitLines(text), isPastEventTable)) this.#readTable(table);
  }

  #readTable(table: Table): void {
    const rows = [...table.readRows()].map(({ line, cells }) => ({
      line,
      getCell: (heading: string): string => cells[table.headings.indexOf(heading)]?.trim() ?? '',
    }));
    const ownRows = rows.filter(({ getCell }) => getCell('cluster') === this.#context.clusterName?.toLowerCase());
    for (const { line, getCell } of ownRows.length > 0 ? ownRows : rows) {
      try {
        const truncated = ['name', 'nodename'].map(getCell).find((cell) => isTruncatedCell(table, cell));
        if (truncated !== undefined)
          throw new BadValue(`${quoteInput(truncated)} is truncated`, 'run sacctmgr with -P');
        const from = Math.max(this.#context.start, this.#parseTime(getCell('timestart')) ?? Infinity);
        const to = this.#parseTime(getCell('timeend')) ?? Infinity;
        if (to <= from) continue;
        if (table.headings.includes('name')) this.#addReservation({ from, to }, getCell);
        else this.#addOutage({ from, to }, getCell);
      } catch (error) {
        throw attachLineNumber(line, error);
      }
    }
  }

  #addOutage(interval: Interval, getCell: (heading: string) => string): void {
    const [node, state] = [getCell('nodename'), getCell('state')];
    if (!this.#context.cpuCountByNode.has(node) || (state !== '' && !OUT_OF_SERVICE_STATE.test(state))) return;
    const outage = {
      ...interval,
      state: /^DOWN/i.test(state) ? 'DOWN' : 'DRAIN',
      reason: getCell('reason') || 'unknown',
    };
    this.#outagesByNode.getOrInsertComputed(node, () => []).push(outage);
  }

  /** sacctmgr prints the nodes only on request. Without them, only a reservation of all CPUs is known. */
  #findReservedNodes(getCell: (heading: string) => string): string[] {
    const { cpuCountByNode } = this.#context;
    if (getCell('nodename') !== '')
      return expandHostlist(getCell('nodename')).filter((node) => cpuCountByNode.has(node));
    const totalCpuCount = cpuCountByNode.values().reduce((sum, count) => sum + count, 0);
    const cpuCount = catchBadValue(() => parseTres(getCell('tres')).get('cpu')) ?? 0;
    return cpuCount >= totalCpuCount ? [...cpuCountByNode.keys()] : [];
  }

  #addReservation({ from, to }: Interval, getCell: (heading: string) => string): void {
    const { calendar, rows, cpuCountByNode } = this.#context;
    const recordedName = getCell('name');
    const nodes = this.#findReservedNodes(getCell);
    if (nodes.length === 0) {
      this.caveats.push(
        `the reservation ${recordedName} is left out, since its nodes are not listed; use format=${RESERVATION_FORMAT}`,
      );
      return;
    }
    // Each update or repetition of a reservation has a row of its own.
    const name = this.#reservationNames.has(recordedName) ? `${recordedName}_${this.#commands.length}` : recordedName;
    this.#reservationNames.add(name);
    const users = new Set(rows.filter(({ reservation }) => reservation === recordedName).map(({ user }) => user));
    const flags = ['IGNORE_JOBS', /\bMAINT\b/i.test(getCell('flags')) ? 'MAINT' : 'OVERLAP'];
    const settings = {
      ReservationName: name,
      StartTime: formatDate(from, calendar),
      ...(to < Infinity ? { EndTime: formatDate(to, calendar) } : { Duration: 'UNLIMITED' }),
      Nodes: nodes.length === cpuCountByNode.size ? 'ALL' : foldHostlist(nodes),
      Users: [...users].join() || 'root',
      Flags: flags.join(),
    };
    const args = ['scontrol', 'create', 'reservation', ...Object.entries(settings).map((pair) => pair.join('='))];
    this.#commands.push({ at: this.#inferCreationTime(recordedName, from, new Set(nodes)), args });
  }

  /** The database has no such time. It is after the last start of another job that could have run into the reservation. */
  #inferCreationTime(name: string, from: Instant, nodes: ReadonlySet<string>): Instant {
    let time = this.#context.start;
    for (const { start = Infinity, options, nodeList, reservation } of this.#context.rows) {
      if (start < time || start >= from || reservation === name || start + getTimeLimitSec(options) <= from) continue;
      const runNodes = catchBadValue(() => expandHostlist(nodeList)) ?? [];
      if (nodeList === '' || runNodes.some((node) => nodes.has(node))) time = start + 1;
    }
    return time;
  }

  /** In order of time. Nodes that change together share an event. */
  listEvents(): PlainMap[] {
    const changes = [...this.#outagesByNode].flatMap(([node, outages]) => {
      const sorted = outages.sort((a, b) => a.from - b.from);
      let end = -Infinity;
      return sorted.flatMap(({ from, to, state, reason }, index) => {
        end = Math.max(end, to);
        const isContinued = (sorted[index + 1]?.from ?? Infinity) <= end;
        const resumptions = isContinued ? [] : [{ node, at: end, args: ['State=RESUME'] }];
        return [{ node, at: from, args: [`State=${state}`, `Reason=${reason}`] }, ...resumptions];
      });
    });
    const nodeCommands = Array.from(Map.groupBy(changes, ({ at, args }) => `${at} ${args}`).values(), (group) => ({
      at: group[0].at,
      args: [
        'scontrol',
        'update',
        `NodeName=${foldHostlist([...new Set(group.map(({ node }) => node))])}`,
        ...group[0].args,
      ],
    }));
    return [...nodeCommands, ...this.#commands]
      .sort((a, b) => a.at - b.at)
      .map(({ at, args }) =>
        createPlainMap({ at: formatDate(at, this.#context.calendar), command: joinShellArgs(args) }),
      );
  }
}

function getTimeLimitSec(options: readonly string[]): number {
  const index = options.indexOf('-t');
  return (index < 0 ? undefined : catchBadValue(() => parseDuration(options[index + 1]))) ?? 0;
}

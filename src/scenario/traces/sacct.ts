// Reads sacct output as a trace.

import type { JobLogRow } from '../../model/job-log.ts';
import { countGpus } from '../../model/quantities.ts';
import type { Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import { LineError, splitLines } from '../../slurm/files/lines.ts';
import { isSacctTable, readSacct, type SacctJob, type SacctRequest } from '../../slurm/files/sacct.ts';
import { isColumnMissing } from '../../slurm/files/sacct-columns.ts';
import type { OptionValueFilter } from '../../slurm/files/sacct-request.ts';
import { createHeaderlessTable, findTables, type Table } from '../../slurm/files/table.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { splitList } from '../../slurm/lists.ts';
import { isMisspelling } from '../../slurm/misspelling.ts';
import { catchBadValue, quoteInput } from '../../util/bad-value.ts';
import { memoize } from '../../util/memoize.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { JobList } from '../job-list.ts';
import type { RequestCache } from '../request-cache.ts';
import type { Source } from '../source.ts';
import { type AddCaveat, createCaveatWriter } from './caveats.ts';
import { computeShiftSec } from './shift.ts';
import type { TraceFormat, TraceSetup } from './trace.ts';

/** `columns` is the list that was passed to sacct's `--format`, for output without a header. */
export function findSacctTables(text: string, columns?: string): Table[] {
  const lines = splitLines(text);
  const tables = findTables(lines, isSacctTable);
  return tables.length > 0 || columns === undefined ? tables : [createHeaderlessTable(lines, splitList(columns))];
}

/** Jobs with identical options share a request. A delay before eligibility is replayed as a begin time. */
export function createJobSpecFactory(
  requests: RequestCache,
  extraOptions: readonly string[] = [],
): (job: SacctJob, id: number) => JobSpec {
  const requestCache = new Map<SacctRequest, Request>();
  return ({ submit, user, runtimeSec, exitCode, start, delaySec, request: sacctRequest }, id) => {
    const baseRequest =
      requestCache.get(sacctRequest) ??
      requests.readSubmission(joinShellArgs([...sacctRequest.options, ...extraOptions]), submit).request;
    requestCache.set(sacctRequest, baseRequest);
    const request = delaySec > 0 ? { ...baseRequest, begin: { afterSec: delaySec } } : baseRequest;
    return { id, at: submit, user, runtimeSec, exitCode, request, recordedStart: start };
  };
}

export function createSacctFormat(setup: TraceSetup, columns?: string): TraceFormat {
  return {
    canRead: (head) => findSacctTables(head, columns).length > 0,
    read(source, jobs, diagnostics) {
      try {
        addJobs(source, findSacctTables(source.text, columns), setup, jobs, diagnostics);
      } catch (error) {
        if (!(error instanceof LineError)) throw error;
        diagnostics.addThrownError(source.getLineLocation(error.line), error);
      }
    },
  };
}

interface OptionalColumn {
  readonly name: string;
  /** The headings that give the same information. */
  readonly headings: readonly string[];
  /** Whether its absence can change a result on this cluster. */
  readonly isRelevant: (setup: TraceSetup) => boolean;
  readonly consequence: string;
}

const OPTIONAL_COLUMNS: readonly OptionalColumn[] = [
  {
    name: 'AllocTRES',
    headings: ['alloctres', 'reqtres', 'allocgres', 'reqgres'],
    isRelevant: ({ nodes }) => nodes.some(({ Gres }) => countGpus(Gres) > 0),
    consequence: 'no job requests a GPU',
  },
  {
    name: 'ReqMem',
    headings: ['alloctres', 'reqtres', 'reqmem'],
    isRelevant: ({ config }) => config.SelectTypeParameters.some((flag) => flag.endsWith('Memory')),
    consequence: 'every job gets the default memory',
  },
  {
    name: 'Timelimit',
    headings: ['timelimit', 'timelimitraw'],
    isRelevant: () => true,
    consequence: "every job gets its partition's time limit",
  },
  {
    name: 'Partition',
    headings: ['partition'],
    isRelevant: ({ partitions }) => partitions.length > 1,
    consequence: 'every job goes to the default partition',
  },
  {
    name: 'Account',
    headings: ['account'],
    isRelevant: ({ accounts }) => accounts.length > 2,
    consequence: "every job uses its user's default account",
  },
  {
    name: 'QOS',
    headings: ['qos'],
    isRelevant: ({ qos, partitions }) =>
      qos.some(({ name }) => name !== 'normal' && !partitions.some(({ QOS }) => QOS === name)),
    consequence: 'every job uses its default QOS',
  },
];

const MAX_LISTED_NAMES = 5;

/** Slurm accepted these jobs, so they must not be rejected for a name that the scenario omits. */
function createNameFilter(setup: TraceSetup): {
  isKnownValue: OptionValueFilter;
  reportUnknownNames: (addCaveat: AddCaveat) => void;
} {
  const namesByKind = {
    account: new Set(setup.accounts.map(({ name }) => name)),
    QOS: new Set(setup.qos.map(({ name }) => name)),
    constraint: new Set(setup.nodes.flatMap(({ Features }) => Features)),
  };
  const unknownByKind = new Map<string, Set<string>>();
  return {
    isKnownValue(kind, value) {
      const names = kind === 'constraint' ? value.split(/[&|,()[\]]|\*\d+/) : [value.toLowerCase()];
      const unknownNames = names.filter((name) => name !== '' && !namesByKind[kind].has(name));
      for (const name of unknownNames) unknownByKind.getOrInsert(kind, new Set()).add(name);
      return unknownNames.length === 0;
    },
    reportUnknownNames(addCaveat) {
      for (const [kind, names] of unknownByKind) {
        const examples =
          [...names].slice(0, MAX_LISTED_NAMES).join(', ') + (names.size > MAX_LISTED_NAMES ? ', …' : '');
        addCaveat(`jobs are replayed without their ${kind} where the scenario does not have it: ${examples}`);
      }
    },
  };
}

/** Each allocated CPU is replayed as a task. Under CR_ONE_TASK_PER_CORE, each would get a core of its own. */
function getThreadOptions({ config, nodes }: TraceSetup, tables: readonly Table[]): string[] {
  if (!config.SelectTypeParameters.includes('CR_ONE_TASK_PER_CORE')) return [];
  if (isColumnMissing(tables, ['alloctres', 'ncpus', 'alloccpus'])) return [];
  return [`--ntasks-per-core=${nodes.reduce((max, { ThreadsPerCore }) => Math.max(max, ThreadsPerCore), 1)}`];
}

/** Names that differ only in digits, and short names such as cpu and gpu, are distinct partitions, not misspellings. */
function isMisspelledPartition(recordedName: string, name: string): boolean {
  const stripDigits = (text: string): string => text.replace(/\d/g, '');
  if (recordedName.toLowerCase() === name.toLowerCase()) return true;
  return (
    recordedName.length > 3 &&
    stripDigits(recordedName) !== stripDigits(name) &&
    isMisspelling(recordedName, name.toLowerCase())
  );
}

/** Throws for a misspelled partition, and adds a caveat for any other unknown partition. */
function checkPartitions(jobs: readonly SacctJob[], { partitions }: TraceSetup, addCaveat: AddCaveat): void {
  const names = partitions.map(({ name }) => name);
  const checkedPartitions = new Set<string | undefined>([undefined, ...names]);
  for (const { line, request } of jobs) {
    if (checkedPartitions.has(request.partition)) continue;
    checkedPartitions.add(request.partition);
    for (const recordedName of splitList(request.partition ?? '').filter((name) => !names.includes(name))) {
      const closestName = names.find((name) => isMisspelledPartition(recordedName, name));
      if (closestName !== undefined)
        throw new LineError(
          line,
          `there is no partition ${quoteInput(recordedName)}`,
          `did you mean '${closestName}'? If not, add it to \`partitions\``,
        );
      addCaveat(
        `jobs ran in the partition ${quoteInput(recordedName)}; the replay rejects them unless an event creates it`,
      );
    }
  }
}

function addLogRows(rows: readonly JobLogRow[], shiftSec: number, extraOptions: string[], jobList: JobList): void {
  const getOptions = memoize((options: readonly string[]) => [...options, ...extraOptions]);
  const shiftTime = (time: Instant): Instant => Math.min(NEVER, time + shiftSec);
  const isUnchanged = shiftSec === 0 && extraOptions.length === 0;
  for (const row of rows) {
    if (catchBadValue(() => jobList.registerUser(row.user)) === undefined) continue;
    const { options, submit, eligible, start, end, lastSeen } = row;
    jobList.logRows.push(
      isUnchanged
        ? row
        : {
            ...row,
            options: getOptions(options),
            submit: shiftTime(submit),
            eligible: shiftTime(eligible),
            start: start === undefined ? undefined : shiftTime(start),
            end: end === undefined ? undefined : shiftTime(end),
            lastSeen: shiftTime(lastSeen),
          },
    );
  }
}

function addJobs(
  source: Source,
  tables: readonly Table[],
  setup: TraceSetup,
  jobList: JobList,
  diagnostics: DiagnosticCollector,
): void {
  const addCaveat = createCaveatWriter(source, diagnostics);
  const { isKnownValue, reportUnknownNames } = createNameFilter(setup);
  const { jobs, rows, notes } = readSacct(tables, jobList.calendar, isKnownValue);
  for (const { name, headings, isRelevant, consequence } of OPTIONAL_COLUMNS)
    if (isColumnMissing(tables, headings) && isRelevant(setup))
      addCaveat(`there is no column ${name}, so ${consequence}`);
  reportUnknownNames(addCaveat);
  checkPartitions(jobs, setup, addCaveat);
  for (const note of notes) addCaveat(note, 'timing');
  const firstSubmit = jobs.reduce((earliest, job) => Math.min(earliest, job.submit), 0);
  const shiftSec = computeShiftSec(firstSubmit, jobList.calendar, addCaveat);
  const threadOptions = getThreadOptions(setup, tables);
  const createJobSpec = createJobSpecFactory(jobList.requests, threadOptions);
  addLogRows(rows, shiftSec, threadOptions, jobList);
  let nextId = jobs.reduce((next, job) => Math.max(next, (job.id ?? 0) + 1), jobList.nextId);
  for (const job of jobs) {
    const start = job.start === undefined ? undefined : job.start + shiftSec;
    const id = job.id === undefined || jobList.hasId(job.id) ? nextId++ : job.id;
    try {
      jobList.add(
        createJobSpec({ ...job, user: jobList.registerUser(job.user), submit: job.submit + shiftSec, start }, id),
      );
    } catch (error) {
      diagnostics.addThrownError(source.getLineLocation(job.line), error);
    }
  }
}

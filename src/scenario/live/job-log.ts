// Creates a scenario of a live cluster's past: its present setup, with the jobs and events that slurmdbd has kept.
import type { Caveat } from '../../model/caveat.ts';
import { getWaitEnd, type JobLogRow } from '../../model/job-log.ts';
import type { JobRef } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { formatDate } from '../../slurm/calendar.ts';
import { readSacct } from '../../slurm/files/sacct.ts';
import { HISTORY_FORMAT } from '../../slurm/files/sacct-columns.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { parseTime } from '../../slurm/scenario-time.ts';
import { BadValue } from '../../util/bad-value.ts';
import { buildScenario, type LoadOptions } from '../build.ts';
import { createDocument } from '../document.ts';
import { EVENT_FORMAT, PastEventReader, RESERVATION_FORMAT } from '../job-log/past-events.ts';
import { findSacctTables } from '../traces/sacct.ts';
import type { PlainMap, PlainValue } from '../tree.ts';
import { type CommandResult, type CommandResults, describeFailure, wrapCalls } from './client-scripts.ts';

const SACCT_ARGS = ['--allusers', '--allocations', '--duplicates', '--parsable2', `--format=${HISTORY_FORMAT}`];
const TRACE_NAME = 'sacct';

export interface Period {
  readonly from: Instant;
  readonly to: Instant;
}

export function createJobLookupArgs(jobs: readonly JobRef[]): string[] {
  return ['sacct', ...SACCT_ARGS, `--jobs=${jobs.map(formatJobRef).join()}`];
}

function readRows(text: string, scenario: Scenario): readonly JobLogRow[] {
  const tables = findSacctTables(text);
  return tables.length === 0 ? [] : readSacct(tables, scenario, () => true).rows;
}

/** The period in which the jobs in the output of `createJobLookupArgs` waited. Undefined if it has none of them. */
export function findWaitPeriod(
  result: CommandResult | undefined,
  jobs: readonly JobRef[],
  scenario: Scenario,
): Period | undefined {
  const isQueried = ({ jobId, rawJobId }: JobLogRow): boolean =>
    jobs.some(({ id }) => id === Number.parseInt(jobId, 10) || id === Number(rawJobId));
  const rows = result?.status === 0 ? readRows(result.stdout, scenario).filter(isQueried) : [];
  if (rows.length === 0) return undefined;
  const now = scenario.snapshot?.at ?? 0;
  return {
    from: rows.reduce((min, { submit }) => Math.min(min, submit), now),
    to: Math.min(
      now,
      rows.reduce((max, row) => Math.max(max, getWaitEnd(row)), -Infinity),
    ),
  };
}

/** All the calls only read. The period is widened by a second, so that it includes the jobs at its ends. */
export function createJobLogScript(delimiter: string, { from, to }: Period, scenario: Scenario): string {
  const [start, end] = [formatDate(from - 1, scenario), formatDate(to + 1, scenario)];
  const show = (entity: string, ...args: string[]): string =>
    joinShellArgs(['sacctmgr', '--parsable2', 'show', entity, ...args]);
  const selection = [`Clusters=${scenario.config.ClusterName}`, `Start=${start}`];
  return wrapCalls(
    delimiter,
    `run_call jobs sacct $cluster ${joinShellArgs([...SACCT_ARGS, `--starttime=${start}`, `--endtime=${end}`])}
run_call events ${show('event', ...selection, `End=${end}`, 'Event=Node', `format=${EVENT_FORMAT}`)}
run_call reservations ${show('reservation', ...selection, `format=${RESERVATION_FORMAT}`)}
run_call database ${show('config')}
run_call caller ${show('user', `name=${scenario.snapshot?.user}`, 'format=AdminLevel')}`,
  );
}

/** What slurmdbd hides with each value of PrivateData, and the call that it affects. */
const HIDDEN_DATA = {
  jobs: "other people's jobs, so the nodes and shared limits that they used seem free, and a wait for those is unexplained",
  events: 'the outages of nodes, so a wait for those is unexplained',
  reservations: 'past reservations, so a wait for those is unexplained',
};

function listMissingDataCaveats(results: CommandResults, { snapshot, config, accounts, qos }: Scenario): Caveat[] {
  // sacctmgr prints slurm.conf's PrivateData first, and then slurmdbd.conf's.
  const privateDataLines = [...(results.get('database')?.stdout ?? '').matchAll(/^PrivateData *= *(\S*)/gm)];
  const privateData = privateDataLines.at(-1)?.[1].split(',') ?? [];
  const isPrivileged =
    snapshot?.user === 'root' || /^(?:Operator|Administrator)/m.test(results.get('caller')?.stdout ?? '');
  const caveats = Object.entries(HIDDEN_DATA).flatMap(([name, description]): Caveat | Caveat[] => {
    if (!isPrivileged && privateData.includes(name))
      return { setting: `PrivateData=${name}`, message: `the accounting database hides ${description}` };
    const hasFailed = describeFailure(results.get(name)) !== undefined;
    return hasFailed ? { setting: 'sacctmgr', message: `sacctmgr failed to show ${description}` } : [];
  });
  if (config.PriorityWeightFairshare > 0)
    caveats.push({
      setting: 'history',
      message: 'fair-share lacks the usage from before the period',
      affects: 'order',
    });
  if ([...accounts, ...qos].some(({ GrpTRESMins, GrpWall }) => (GrpTRESMins ?? GrpWall) !== undefined))
    caveats.push({ setting: 'history', message: 'budgets lack the usage from before the period' });
  return caveats;
}

/** The events have the past states of the nodes. */
function omitNodeStates(nodes: PlainValue | undefined): PlainMap {
  const omitState = (settings: PlainValue): PlainValue =>
    new Map([...(settings as PlainMap)].filter(([key]) => key !== 'State' && key !== 'Reason'));
  return new Map(Array.from(nodes as PlainMap, ([names, settings]) => [names, omitState(settings)]));
}

/** The caveats of a snapshot that are about its jobs or its time do not apply to the past. */
function isAboutSetup({ setting, jobs }: Caveat): boolean {
  return (
    jobs === undefined &&
    !/^(?:PrivateData=(?:jobs|reservations)|sdiag|scontrol show (?:job|reservation)|reservations\.)/.test(setting)
  );
}

/** `document` and `present` are the cluster's snapshot. Throws BadValue if sacct failed or listed no job. */
export function createPastScenario(
  document: PlainMap,
  present: Scenario,
  results: CommandResults,
  options: LoadOptions,
): Scenario {
  const failure = describeFailure(results.get('jobs'));
  if (failure !== undefined)
    throw new BadValue(`sacct failed: ${failure}`, 'a shorter period, with --from, may succeed');
  const text = results.get('jobs')?.stdout ?? '';
  const rows = readRows(text, present);
  if (rows.length === 0) throw new BadValue('sacct lists no job in this period', 'give an earlier --from');
  const startDate = `${
    formatDate(
      rows.reduce((min, { submit }) => Math.min(min, submit), Infinity),
      present,
    ).split('T')[0]
  }T00:00:00`;
  const reader = new PastEventReader({
    calendar: present,
    start: parseTime(startDate, present),
    rows,
    cpuCountByNode: new Map(present.nodes.map(({ name, CPUs }) => [name, CPUs])),
    clusterName: present.config.ClusterName,
  });
  for (const name of ['events', 'reservations'])
    if (describeFailure(results.get(name)) === undefined) reader.readText(results.get(name)?.stdout ?? '');
  const pastDocument = new Map<string, PlainValue>([
    ...[...document].filter(([key]) => !['snapshot', 'jobs', 'caveats', 'job_submit'].includes(key)),
    ['start', startDate],
    ['nodes', omitNodeStates(document.get('nodes'))],
    ['events', reader.listEvents()],
    ['trace', TRACE_NAME],
  ]);
  const files = { ...options, trace: undefined, read: () => text };
  const { scenario } = buildScenario(createDocument(pastDocument, 'the live cluster', files), files);
  const now = (present.snapshot?.at ?? 0) + present.epochSec - scenario.epochSec;
  const traceCaveats = scenario.caveats.filter(({ setting }) => setting === 'trace');
  return {
    ...scenario,
    // The document has no line numbers that a user could look up.
    sources: new Map(),
    logRows: scenario.logRows?.map((row) => (row.end === undefined ? { ...row, lastSeen: now } : row)),
    caveats: [...listMissingDataCaveats(results, present), ...present.caveats.filter(isAboutSetup), ...traceCaveats],
  };
}

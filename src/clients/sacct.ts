import type { Simulation } from '../engine/query.ts';
import { type Instant, resolveTimeSpec, type TimeInterval } from '../model/units.ts';
import { parseTimeSpec } from '../slurm/time-spec.ts';
import { BadValue } from '../util/bad-value.ts';
import { formatAccountingTable, TABLE_OPTIONS } from './accounting-table.ts';
import type { Client, ClientArguments } from './client.ts';
import { getAccountName } from './job-fields.ts';
import { parseJobStates } from './job-states.ts';
import { type JobView, listAccountingJobs } from './job-view.ts';
import { type AccountingRow, SACCT_FIELDS } from './sacct-fields.ts';

const UNBOUNDED_START = Number.NEGATIVE_INFINITY;

/**
 * By default the window starts at midnight. With --jobs it has no lower bound, and with --state it is a single instant.
 */
function getQueryWindow({ now, state: { calendar } }: Simulation, args: ClientArguments): TimeInterval {
  const parseTimeOption = (text: string | undefined): Instant | undefined => {
    // sacct resolves a time of day to today, whereas sbatch resolves it to its next occurrence.
    const dated = text && /^(?:\d\d?:|midnight|noon|fika|teatime)/i.test(text) ? `today ${text}` : text;
    return dated === undefined ? undefined : resolveTimeSpec(parseTimeSpec(dated, { calendar, now: () => now }), now);
  };
  const [start, end] = [parseTimeOption(args.getValue('starttime')), parseTimeOption(args.getValue('endtime'))];
  const from =
    start ?? (args.has('jobs') ? UNBOUNDED_START : args.has('state') ? now : (parseTimeOption('today') as Instant));
  return { from, until: end ?? (args.has('state') ? (start ?? now) : now) };
}

/** Whether the job had `state` at any time in the window. */
function wasInState(view: JobView, state: string, { from, until }: TimeInterval): boolean {
  const { beginTime, run } = view.job;
  const end = view.endedRun?.at ?? Number.POSITIVE_INFINITY;
  if (state === 'PENDING')
    return beginTime !== undefined && beginTime <= until && (run?.start ?? end) > from && run?.start !== beginTime;
  if (state === 'RUNNING') return run !== undefined && run.start <= until && end >= from;
  return view.state === state && from <= end && end <= until;
}

function createTimeFilter(simulation: Simulation, args: ClientArguments): (view: JobView) => boolean {
  const window = getQueryWindow(simulation, args);
  if (args.has('state')) {
    const states = parseJobStates(args.getList('state') ?? []);
    return (view) => states.some((state) => wasInState(view, state, window));
  }
  if (args.has('jobs') && !args.has('starttime') && !args.has('endtime')) return () => true;
  // sacct omits a job that has never been eligible.
  return ({ job, endedRun }) => {
    const eligible = job.beginTime;
    return eligible !== undefined && eligible <= window.until && (endedRun === undefined || endedRun.at >= window.from);
  };
}

/** Orders by submit time; within one second, non-array jobs precede arrays, and an array's meta record is last. */
function compareRecords(a: JobView, b: JobView): number {
  const getArrayRank = ({ tasks, job }: JobView): number =>
    tasks === undefined ? 0 : job.submission.firstRecordIndex + 1;
  return (
    a.job.submittedAt - b.job.submittedAt ||
    getArrayRank(a) - getArrayRank(b) ||
    a.job.taskIndex - b.job.taskIndex ||
    a.job.slurmJobId - b.job.slurmJobId
  );
}

function formatOutput(simulation: Simulation, args: ClientArguments): string[] {
  if (!simulation.state.cluster.hasAccounting)
    throw new BadValue('sacct requires slurmdbd, but this cluster has no accounting storage');
  const [matchesUser, matchesAccount, matchesPartition, matchesQos, matchesName] = [
    'user',
    'accounts',
    'partition',
    'qos',
    'name',
  ].map((option) => args.createFilter(option));
  const refs = args.getJobRefs();
  const isInWindow = createTimeFilter(simulation, args);
  const records = listAccountingJobs(simulation).filter(
    (view) =>
      isInWindow(view) &&
      (refs?.some((ref) => view.matchesRef(ref)) ?? true) &&
      matchesUser(view.job.submission.spec.user) &&
      matchesAccount(getAccountName(view)) &&
      matchesPartition(...view.partitions) &&
      matchesQos(view.partitionRequest.limits.qos.name) &&
      matchesName(view.job.request.name),
  );
  // A requeued job has one record per run; without --duplicates only the latest is printed.
  const views = args.has('duplicates')
    ? records
    : [...new Map(records.map((view) => [view.job.slurmJobId, view])).values()];
  const rows = views.sort(compareRecords).flatMap((view): AccountingRow[] => {
    const hasStep = view.job.run !== undefined && !args.has('allocations');
    return (hasStep ? [false, true] : [false]).map((isStep) => ({ view, isStep }));
  });
  const defaultFormat = args.has('brief')
    ? 'JobID,State,ExitCode'
    : 'JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode';
  return formatAccountingTable(SACCT_FIELDS, defaultFormat, rows, args);
}

// biome-ignore format: options grouped by purpose
export const sacct: Client = {
  options: [
    'u,user=', 'A,accounts=', 'r,partition=', 'q,qos=', 'name=', 'j,jobs=', 's,state=', 'S,starttime=', 'E,endtime=',
    'a,allusers', 'X,allocations', 'D,duplicates', 'b,brief', ...TABLE_OPTIONS,
  ],
  simulationOptions: {},
  formatOutput,
};

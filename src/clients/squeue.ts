import type { Simulation } from '../engine/query.ts';
import { findSubmission } from '../engine/query.ts';
import type { JobRef } from '../model/request.ts';
import { expandHostlist } from '../slurm/hostlist.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import type { Client, ClientArguments } from './client.ts';
import { formatColumnLines, selectColumns } from './columns.ts';
import { compareText, formatDateHeader } from './format.ts';
import { getAccountName } from './job-fields.ts';
import { parseJobStates } from './job-states.ts';
import { type JobView, listControllerJobs } from './job-view.ts';
import { getStateCode, SQUEUE_FIELDS } from './squeue-fields.ts';

const FORMATS = {
  default: '%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R',
  long: '%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R',
  start: '%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R',
};

/** Scales task indices into the fraction of the job ID sort key. An array's meta record sorts after its tasks. */
const TASKS_PER_ID = 2 ** 22;

const SORT_KEYS: Readonly<Record<string, (view: JobView) => string | number>> = {
  i: ({ job, tasks, isMetaRecord }) =>
    job.submission.spec.id + (isMetaRecord ? TASKS_PER_ID - 1 : (tasks?.[0] ?? 0)) / TASKS_PER_ID,
  j: ({ job }) => job.request.name,
  u: ({ job }) => job.submission.spec.user,
  P: (view) => view.partitions.join(),
  t: getStateCode,
  T: (view) => view.controllerState,
  p: (view) => view.priority,
  Q: (view) => view.priority,
  V: ({ job }) => job.submittedAt,
  e: (view) => view.end ?? Number.NEGATIVE_INFINITY,
  l: (view) => view.timeLimitMin,
  M: (view) => view.elapsedSec,
  D: (view) => view.nodeCount,
  C: (view) => view.cpuCount,
};

function sortByKey(views: readonly JobView[], getKey: (view: JobView) => string | number, sign: number): JobView[] {
  const keyed = views.map((view) => [getKey(view) as string, view] as const);
  return keyed.sort(([a], [b]) => sign * compareText(a, b)).map(([, view]) => view);
}

/** Jobs without a start time sort last for either `sign`, and each such sort reverses their order. */
function sortByStart(views: readonly JobView[], sign: number): JobView[] {
  const viewsWithStart = views.filter(({ start }) => start !== undefined);
  return [
    ...sortByKey(viewsWithStart, ({ start }) => start as number, sign),
    ...views.filter(({ start }) => start === undefined).reverse(),
  ];
}

function sortViews(views: readonly JobView[], order: string): JobView[] {
  return [...order.matchAll(/(-?)([^,+-])/g)].reduceRight(
    (list, [, minus, letter]) => {
      if (letter === 'S') return sortByStart(list, minus ? -1 : 1);
      if (letter in SORT_KEYS) return sortByKey(list, SORT_KEYS[letter], minus ? -1 : 1);
      const help = `supported sort keys: S ${Object.keys(SORT_KEYS).join(' ')}`;
      throw new BadValue(`show does not support sorting squeue by ${quoteInput(letter)}`, help);
    },
    sortByStart(views, -1),
  );
}

export function createUnknownJobError(id: string): BadValue {
  return new BadValue(
    `slurmctld has no job ${id} at that time`,
    'slurmctld purges a job MinJobAge after its end; use sacct for older jobs',
  );
}

/** Selects the views that match `refs`, and restricts a meta record to the referenced tasks. */
export function selectByRefs(views: readonly JobView[], refs: readonly JobRef[]): JobView[] {
  return views.flatMap((view) => {
    const matchingRefs = refs.filter((ref) => view.matchesRef(ref));
    if (matchingRefs.length === 0) return [];
    if (!view.isMetaRecord || matchingRefs.some(({ task }) => task === undefined)) return view;
    return view.withTasks([...new Set(matchingRefs.map(({ task }) => task as number))].sort((a, b) => a - b));
  });
}

function selectJobs(simulation: Simulation, args: ClientArguments): JobView[] {
  const [matchesUser, matchesAccount, matchesQos, matchesName, matchesPartition, matchesReservation] = [
    'user',
    'account',
    'qos',
    'name',
    'partition',
    'reservation',
  ].map((option) => args.createFilter(option));
  const states = parseJobStates(
    args.getList('states') ?? (args.has('start') ? ['PD'] : ['PD', 'R', 'RH', 'RD', 'CG', 'CF', 'S']),
  );
  const hosts = args.has('nodelist') ? new Set(expandHostlist(args.getValue('nodelist') as string)) : undefined;
  const { nodes } = simulation.state.cluster.setup;
  const views = listControllerJobs(simulation).filter(
    (view) =>
      states.includes(view.controllerState) &&
      matchesUser(view.job.submission.spec.user) &&
      matchesAccount(getAccountName(view)) &&
      matchesQos(view.partitionRequest.limits.qos.name) &&
      matchesName(view.job.request.name) &&
      matchesPartition(...view.partitions) &&
      matchesReservation(view.job.request.reservation) &&
      (hosts === undefined || view.nodes.some((node) => hosts.has(nodes[node].name))),
  );
  const refs = args.getJobRefs();
  if (refs?.length === 1 && findSubmission(simulation.state, { id: refs[0].id }) === undefined)
    throw createUnknownJobError(String(refs[0].id));
  return refs === undefined ? views : selectByRefs(views, refs);
}

/** Merges pending tasks that have split off into their array's meta record, and concatenates their Reasons. */
function mergePendingTasks(views: readonly JobView[]): JobView[] {
  const getGroupKey = ({ job, partitions }: JobView): string =>
    [job.submission.spec.id, job.request.name, partitions].join('\n');
  const pending = views.filter(({ state, tasks }) => state === 'PENDING' && tasks !== undefined);
  const arrays = new Map(pending.filter((view) => view.isMetaRecord).map((view) => [getGroupKey(view), [view]]));
  for (const view of pending) if (!view.isMetaRecord) arrays.get(getGroupKey(view))?.push(view);
  return views.flatMap((view) => {
    const group = view.state === 'PENDING' ? arrays.get(getGroupKey(view)) : undefined;
    if (group === undefined || group.length === 1) return view;
    if (view !== group[0]) return [];
    const merged = view.withTasks(group.flatMap(({ tasks }) => tasks ?? []).sort((a, b) => a - b));
    for (const { job } of group)
      if (!merged.reason.includes(job.reason.code) && job.reason.code !== view.job.reason.code)
        merged.reason += `,${job.reason.code}`;
    return merged;
  });
}

function formatOutput(simulation: Simulation, args: ClientArguments): string[] {
  const defaultFormat = FORMATS[args.has('start') ? 'start' : args.has('long') ? 'long' : 'default'];
  const columns = selectColumns(args, defaultFormat, SQUEUE_FIELDS);
  const order = args.getValue('sort') ?? (args.has('start') ? 'S' : 'P,t,-p');
  const views = selectJobs(simulation, args);
  const rows = args.has('array')
    ? sortViews(views, order).flatMap((view) =>
        view.isMetaRecord ? (view.tasks ?? []).map((task) => view.withTasks([task])) : view,
      )
    : sortViews(mergePendingTasks(views), order);
  const hasHeader = !args.has('noheader');
  const lines = formatColumnLines(columns, rows, hasHeader);
  return hasHeader && args.has('long')
    ? [formatDateHeader(simulation.now, simulation.state.calendar), ...lines]
    : lines;
}

// biome-ignore format: options grouped by purpose
export const squeue: Client = {
  options: [
    'u,user=', 'p,partition=', 'j,jobs=', 't,states=', 'A,account=', 'q,qos=', 'n,name=', 'w,nodelist=', 'R,reservation=',
    'o,format=', 'O,Format=', 'S,sort=', 'l,long', 'r,array', 'h,noheader', 'a,all', 'start',
  ],
  simulationOptions: { reasons: true, estimates: true },
  formatOutput,
};

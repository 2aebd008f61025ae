import { sumShareTres } from '../engine/query.ts';
import { CPU, MEM, NODE } from '../model/tres.ts';
import type { Instant } from '../model/units.ts';
import { formatDate } from '../slurm/calendar.ts';
import { formatDuration, formatMinutes } from '../slurm/duration.ts';
import { formatMemory } from '../slurm/size.ts';
import { formatTres } from '../slurm/tres.ts';
import type { Cell, TableField } from './accounting-table.ts';
import { compareText } from './format.ts';
import { getAccountName, getUid } from './job-fields.ts';
import { formatNodeIndices, type JobView } from './job-view.ts';

/** A job's allocation, or its batch step, which runs on the first allocated node. */
export interface AccountingRow {
  readonly view: JobView;
  readonly isStep: boolean;
}

function formatTime({ simulation }: JobView, time: Instant | undefined): string {
  return time === undefined ? 'Unknown' : formatDate(time, simulation.state.calendar);
}

/** sacct sorts the items as strings, so a typed GRES precedes the untyped one. */
function formatSortedTres({ simulation }: JobView, amounts: readonly number[]): string {
  const { names } = simulation.state.cluster.tres;
  return amounts
    .flatMap((amount, index) => (amount > 0 ? formatTres([[names[index], amount]]) : []))
    .sort(compareText)
    .join();
}

function getAllocatedTres({ view, isStep }: AccountingRow): readonly number[] {
  const allocation = view.job.run?.allocation;
  if (allocation === undefined) return [];
  return isStep ? sumShareTres(view.simulation.state.cluster, allocation.shares.slice(0, 1)) : allocation.tres;
}

const getAllocatedCpuCount = (row: AccountingRow): number => getAllocatedTres(row)[CPU] ?? 0;

function formatState({ view: { state, wasKilled, endedRun, simulation }, isStep }: AccountingRow): string {
  if (isStep) return wasKilled ? 'CANCELLED' : state;
  if (state !== 'CANCELLED' || endedRun?.cause === undefined) return state;
  const { setup, userIndex } = simulation.state.cluster;
  return `CANCELLED by ${setup.users[userIndex.get(endedRun.cause.event.user ?? 'root') ?? 0].uid}`;
}

/** The requested partitions in their original order, until the job starts in one. */
function formatPartitions({ job, partitions }: JobView): string {
  return ((job.run === undefined && job.request.partitions) || partitions).join();
}

function computePlannedSec({ job, endedRun, simulation }: JobView): number {
  return job.beginTime === undefined
    ? 0
    : Math.max(0, (job.run?.start ?? endedRun?.at ?? simulation.now) - job.beginTime);
}

function createJobOnlyGetter(getCell: (view: JobView) => Cell): (row: AccountingRow) => Cell {
  return ({ view, isStep }) => (isStep ? undefined : getCell(view));
}

/** A batch step's submit and eligible times are its job's start time. */
function createSubmitTimeGetter(getJobTime: (view: JobView) => Instant | undefined): (row: AccountingRow) => Cell {
  return ({ view, isStep }) => formatTime(view, isStep ? view.start : getJobTime(view));
}

const getNodeCount = (row: AccountingRow): number =>
  getAllocatedTres(row)[NODE] ?? row.view.partitionRequest.tres[NODE];

// biome-ignore format: one field per line
export const SACCT_FIELDS: readonly TableField<AccountingRow>[] = [
  { name: 'Account', width: 10, getCell: ({ view }) => getAccountName(view) },
  { name: 'AllocCPUS', width: 10, getCell: getAllocatedCpuCount },
  { name: 'AllocNodes', width: 10, getCell: (row) => getAllocatedTres(row)[NODE] ?? 0 },
  { name: 'AllocTRES', width: 10, getCell: (row) => formatSortedTres(row.view, getAllocatedTres(row)) },
  { name: 'Cluster', width: 10, getCell: ({ view }) => view.simulation.state.cluster.config.ClusterName },
  { name: 'CPUTime', width: 10, getCell: (row) => formatDuration(getAllocatedCpuCount(row) * row.view.elapsedSec) },
  { name: 'CPUTimeRAW', width: 10, getCell: (row) => getAllocatedCpuCount(row) * row.view.elapsedSec },
  { name: 'Elapsed', width: 10, getCell: ({ view }) => formatDuration(view.elapsedSec) },
  { name: 'ElapsedRaw', width: 10, getCell: ({ view }) => view.elapsedSec },
  { name: 'Eligible', width: 19, getCell: createSubmitTimeGetter(({ job }) => job.beginTime) },
  { name: 'End', width: 19, getCell: ({ view }) => formatTime(view, view.endedRun?.at) },
  { name: 'ExitCode', width: 8, getCell: ({ view, isStep }) => (isStep && view.wasKilled ? (view.state === 'NODE_FAIL' ? '' : '0:15') : `${view.exitStatus}:0`) },
  { name: 'JobID', width: -12, getCell: ({ view, isStep }) => (isStep ? `${view.id}.batch` : view.id) },
  { name: 'JobName', width: 10, getCell: ({ view, isStep }) => (isStep ? 'batch' : view.job.request.name) },
  { name: 'NCPUS', width: 10, getCell: getAllocatedCpuCount },
  { name: 'NNodes', width: 8, getCell: getNodeCount },
  { name: 'NodeList', width: 15, getCell: ({ view, isStep }) => formatNodeIndices(view.simulation.state, view.nodes.slice(0, isStep ? 1 : undefined)) || 'None assigned' },
  { name: 'NTasks', width: 8, getCell: ({ isStep }) => (isStep ? 1 : undefined) },
  { name: 'Partition', width: 10, getCell: createJobOnlyGetter(formatPartitions) },
  { name: 'Planned', width: 10, getCell: createJobOnlyGetter((view) => formatDuration(computePlannedSec(view))) },
  { name: 'QOS', width: 10, getCell: createJobOnlyGetter(({ partitionRequest }) => partitionRequest.limits.qos.name) },
  { name: 'ReqCPUS', width: 8, getCell: (row) => (row.isStep ? getAllocatedCpuCount(row) : row.view.partitionRequest.tres[CPU]) },
  { name: 'ReqMem', width: 10, getCell: createJobOnlyGetter(({ partitionRequest }) => formatMemory(partitionRequest.tres[MEM])) },
  { name: 'ReqNodes', width: 8, getCell: ({ view, isStep }) => (isStep ? 1 : view.partitionRequest.tres[NODE]) },
  { name: 'ReqTRES', width: 10, getCell: createJobOnlyGetter((view) => formatSortedTres(view, view.partitionRequest.tres)) },
  { name: 'Restarts', width: 8, getCell: createJobOnlyGetter(({ job }) => job.restartCount) },
  { name: 'Start', width: 19, getCell: ({ view }) => (view.endedRun && !view.job.run ? 'None' : formatTime(view, view.job.run?.start)) },
  { name: 'State', width: 10, getCell: formatState },
  { name: 'Submit', width: 19, getCell: createSubmitTimeGetter(({ job }) => job.submittedAt) },
  { name: 'Timelimit', width: 10, getCell: createJobOnlyGetter(({ job }) => (job.timeLimitMin === undefined ? 'Partition_Limit' : formatMinutes(job.timeLimitMin))) },
  { name: 'TimelimitRaw', width: 10, getCell: createJobOnlyGetter(({ job }) => (job.timeLimitMin === undefined ? 'Partition_Limit' : Number.isFinite(job.timeLimitMin) ? job.timeLimitMin : 'UNLIMITED')) },
  { name: 'UID', width: 6, getCell: createJobOnlyGetter(getUid) },
  { name: 'User', width: 9, getCell: createJobOnlyGetter(({ job }) => job.submission.spec.user) },
];

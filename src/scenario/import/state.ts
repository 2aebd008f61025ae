// Creates the scenario sections for a cluster's state at the snapshot time.

import { MINUTE } from '../../model/units.ts';
import { createUnixCalendar, parseDate } from '../../slurm/calendar.ts';
import { parseDuration, parseMinutes } from '../../slurm/duration.ts';
import { getJobField, type JobField, parseScontrolTasks, type ScontrolJob } from '../../slurm/files/scontrol-job.ts';
import { dropPlaceholder } from '../../slurm/files/scontrol-records.ts';
import { getExclusiveMode } from '../../slurm/files/scontrol-request.ts';
import { findUnexplainedCpuCount } from '../../slurm/files/scontrol-size.ts';
import { formatLicenses } from '../../slurm/gres.ts';
import { BadValue, catchBadValue } from '../../util/bad-value.ts';
import { SNAPSHOT_FORMAT } from '../snapshot/format.ts';
import type { PlainValue } from '../tree.ts';
import { addJobCaveat } from './caveats.ts';
import { PAIR_BY_EXCLUSIVE_VALUE } from './config.ts';
import type { ImportedCluster } from './imported-cluster.ts';
import { encodeName, renameInRecord } from './names.ts';
import { createPlainMap } from './plain.ts';
import { getSubmissionId, QueueWriter } from './queue-writer.ts';
import { ensureAssociation, ensurePartitionAccess } from './references.ts';
import { addMissingAllocations } from './resource-allocator.ts';

export interface SnapshotMetadata {
  /** Unix time of the snapshot. */
  readonly nowSec: number;
  readonly timezone: string;
  readonly user?: string;
  readonly lastBackfillSec?: number;
  readonly chosenCluster?: string;
  readonly hasRealNames?: boolean;
}

/** States of a job that holds no nodes and will not run again. STAGE_OUT only copies its files. */
const FINISHED_STATE =
  /^(?:BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|REVOKED|STAGE_OUT|TIMEOUT)$/;

/** States that the engine models. The last three are kinds of hold. */
const MODELLED_STATE = /^(?:RUNNING|PENDING|REQUEUE_HOLD|RESV_DEL_HOLD|SPECIAL_EXIT)$/;

const MESSAGE_BY_UNMODELLED_STATE: ReadonlyMap<string, string> = new Map([
  [
    'COMPLETING',
    'it has ended, but no other job starts on its nodes until they are cleaned up, which can take any time',
  ],
  ['CONFIGURING', 'it holds its nodes while they boot, and its time limit starts only when they are ready'],
  [
    'SUSPENDED',
    'it keeps its memory and GPUs, and it is not known when it resumes; it is simulated as staying suspended',
  ],
  ['STOPPED', 'it keeps its nodes, and it is not known when it continues; it is simulated as running'],
]);

export function isFinishedState(state: string): boolean {
  return FINISHED_STATE.test(state);
}

/** RUNNING for a job that holds nodes, PENDING for a queued one, and undefined for a finished one. */
function getSimulatedState(job: ScontrolJob): 'RUNNING' | 'PENDING' | undefined {
  if (isFinishedState(job.state)) return undefined;
  if (job.state === 'RUNNING') return 'RUNNING';
  if (MODELLED_STATE.test(job.state) || /^(?:REQUEUE|EXPEDITING)/.test(job.state)) return 'PENDING';
  if (getJobField(job, 'NodeList') !== undefined) return 'RUNNING';
  return job.state === 'COMPLETING' ? undefined : 'PENDING';
}

/** Adds `rawJob` if it is queued, holds nodes or is a failed task. Call this after reading the associations. */
export function addJob(cluster: ImportedCluster, rawJob: ScontrolJob): void {
  const state = getSimulatedState(rawJob);
  const end = getJobField(rawJob, 'EndTime');
  if (state === undefined) {
    if (end !== undefined && end > (cluster.lastJobEndDate ?? '')) cluster.lastJobEndDate = end;
    // One failed task decides every dependency on the success of its array.
    const hasFailed = rawJob.state !== 'COMPLETED' && catchBadValue(() => parseScontrolTasks(rawJob))?.length === 1;
    if (hasFailed) cluster.jobs.push({ ...rawJob, state: 'FAILED' });
    return;
  }
  // Validate first, so that an invalid record throws before `cluster` is mutated.
  parseScontrolTasks(rawJob);
  if (state === 'RUNNING' && (getJobField(rawJob, 'NodeList') && getJobField(rawJob, 'Partition')) === undefined)
    throw new BadValue(
      `job ${getSubmissionId(rawJob)}: expected NodeList and Partition in state ${rawJob.state}, but one is missing`,
    );
  const job = { ...rawJob, state, user: encodeName('user', rawJob.user) };
  renameInRecord(job.fields, encodeName);
  const getField = (key: JobField): string | undefined => getJobField(job, key);
  cluster.jobs.push(job);
  addUnmodelledJobCaveats(cluster, job, rawJob.state);
  ensureAssociation(cluster, job.user, getField('Account')?.toLowerCase(), getField('QOS')?.toLowerCase());
  if (!/not in group/.test(job.reason))
    ensurePartitionAccess(cluster, job.user, getField('Partition'), getField('GroupId')?.replace(/\(.*/, ''));
}

/** Whether only some of the job's partitions impose the exclusive mode that scontrol prints for it. */
function isExclusiveModeAmbiguous({ partitions }: ImportedCluster, job: ScontrolJob): boolean {
  const [key, value] = PAIR_BY_EXCLUSIVE_VALUE.get(getExclusiveMode((name) => getJobField(job, name)) ?? '') ?? [];
  if (key === undefined) return false;
  const partitionNames = getJobField(job, 'Partition')?.split(',') ?? [];
  return new Set(partitionNames.map((name) => partitions.get(name)?.get(key) === value)).size > 1;
}

function addUnmodelledJobCaveats(cluster: ImportedCluster, job: ScontrolJob, rawState: string): void {
  const id = getSubmissionId(job);
  // `scontrol suspend` sets the priority to 0. The gang scheduler does not, and resumes the job by itself.
  const isGangSuspended =
    rawState === 'SUSPENDED' &&
    getJobField(job, 'Priority') !== '0' &&
    /gang/i.test(cluster.config?.get('PreemptMode') ?? '');
  if (!MODELLED_STATE.test(rawState) && !isGangSuspended) {
    const detail = MESSAGE_BY_UNMODELLED_STATE.get(rawState) ?? `it is simulated as ${job.state.toLowerCase()}`;
    const caveat = { setting: `JobState=${rawState}`, message: `a job is ${rawState}: ${detail}` };
    addJobCaveat(cluster, { ...caveat, affects: 'timing' }, id);
  }
  if (findUnexplainedCpuCount(job) !== undefined) {
    const message =
      "the job's CPUs do not follow from its tasks, as under --overcommit or after an update, and are approximated";
    addJobCaveat(cluster, { setting: 'job.NumCPUs', message }, id);
  }
  if (job.state === 'PENDING' && isExclusiveModeAmbiguous(cluster, job)) {
    const message = 'scontrol does not show whether the job requests --exclusive, or one of its partitions imposes it';
    addJobCaveat(cluster, { setting: 'job.Exclusive', message }, id);
  }
  for (const { key, message } of job.unreadFields) {
    // The rest of a request has no effect once the job's allocation is observed.
    if (job.state === 'PENDING' || key.endsWith('Time') || key === 'TimeLimit')
      addJobCaveat(cluster, { setting: `job.${key}`, message }, id);
  }
}

/**
 * Returns the latest past timestamp in the input: the clients run sequentially, and saved output may lack the current
 * time.
 */
export function inferSnapshotTime(cluster: ImportedCluster, timezone: string): SnapshotMetadata {
  const parseUnixSec = (text: string | undefined): number =>
    dropPlaceholder(text) === undefined ? 0 : parseDate(text as string, createUnixCalendar(timezone));
  let nowSec = parseUnixSec(cluster.configDate);
  for (const { fields } of cluster.jobs) {
    // scontrol prints INVALID when its own clock is behind the controller's.
    const runTime = fields.get('RunTime')?.replace('INVALID', '0') ?? '0';
    const runningUntilSec =
      fields.get('JobState') === 'RUNNING' ? parseUnixSec(fields.get('StartTime')) + parseDuration(runTime) : 0;
    nowSec = Math.max(
      nowSec,
      runningUntilSec,
      parseUnixSec(fields.get('SubmitTime')),
      parseUnixSec(fields.get('LastSchedEval')),
    );
  }
  if (nowSec > 0) return { nowSec, timezone };
  const starts = Array.from(cluster.reservations.values(), (reservation) => parseUnixSec(reservation.get('StartTime')));
  return { nowSec: starts.reduce((a, b) => Math.min(a, b), starts[0] ?? 0), timezone };
}

/**
 * `start` is the time of the last priority update. No client reports it, so a multiple of PriorityCalcPeriod is
 * assumed.
 */
export function createStateSections(
  cluster: ImportedCluster,
  { nowSec, timezone, user, lastBackfillSec, chosenCluster, hasRealNames = true }: SnapshotMetadata,
): Record<string, PlainValue | undefined> {
  addMissingAllocations(cluster);
  const periodSec = parseMinutes(cluster.config?.get('PriorityCalcPeriod') ?? '5') * MINUTE;
  const calendar = { epochSec: nowSec - (nowSec % periodSec), timezone };
  const writer = new QueueWriter(cluster, calendar, nowSec - calendar.epochSec);
  const formatUnixSec = (unixSec: number): string => writer.formatInstant(unixSec - calendar.epochSec);
  const { jobs, running, pending, ended } = writer.createSections();
  for (const reservation of cluster.reservations.values()) {
    for (const key of ['StartTime', 'EndTime']) {
      reservation.set(key, writer.formatLocalDate(reservation.get(key) as string));
    }
  }
  const externalLicenses = [...cluster.licenseLoads].flatMap(([name, { external }]) =>
    external > 0 ? [[name, external] as const] : [],
  );
  return {
    start: nowSec > 0 ? formatUnixSec(calendar.epochSec) : undefined,
    timezone: timezone === 'UTC' ? undefined : timezone,
    jobs,
    snapshot: createPlainMap({
      format: String(SNAPSHOT_FORMAT),
      at: user === undefined && jobs.length === 0 ? undefined : formatUnixSec(nowSec),
      user,
      cluster: chosenCluster,
      real_names: hasRealNames ? 'YES' : undefined,
      last_backfill: lastBackfillSec ? formatUnixSec(Math.min(lastBackfillSec, nowSec)) : undefined,
      last_job_end: cluster.lastJobEndDate && writer.formatExactDate(cluster.lastJobEndDate),
      external_licenses: formatLicenses(new Map(externalLicenses)),
      running,
      pending,
      ended,
      reservations: cluster.reservations,
      usage: cluster.usage,
    }),
  };
}

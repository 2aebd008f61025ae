// Reads `scontrol show job`, and validates it against squeue's output: a line break in a job's name or comment can
// forge a record.

import { parseScontrolJob, type ScontrolJob } from '../../slurm/files/scontrol-job.ts';
import { type ScontrolRecord, splitRecords } from '../../slurm/files/scontrol-records.ts';
import { BadValue, catchBadValue } from '../../util/bad-value.ts';
import { addJobCaveat } from '../import/caveats.ts';
import type { ImportedCluster } from '../import/imported-cluster.ts';
import { addJob, isFinishedState } from '../import/state.ts';

interface SqueueRow {
  readonly user: string;
  readonly state: string;
  readonly reason: string;
  readonly name: string;
}

const FORGED_RECORD_CAVEAT = {
  setting: 'job.JobId',
  message: 'the job has several records, and all but one are forged',
};

/** With `-M`, squeue first prints the name of the cluster. */
function parseSqueueRows(text: string, delimiter: string): Map<string, SqueueRow> {
  const rows = text
    .replace(/^CLUSTER: .*\n/, '')
    .split(`|${delimiter}|\n`)
    .map((row) => row.split(`|${delimiter}|`));
  return new Map(
    rows
      .filter((row) => row.length === 5)
      .map(([id, user, state, reason, name]) => [id, { user, state, reason, name }]),
  );
}

function parseJobId(line: string): string | undefined {
  return /^JobId=(\d+) /.exec(line)?.[1];
}

function getRecordId({ lines }: ScontrolRecord): string {
  return parseJobId(lines[0]) as string;
}

/** Removes the continuation lines of multi-line job names, in JobName and SubmitLine. squeue gives each exact name. */
function removeNameContinuationLines(lines: readonly string[], squeueRows: ReadonlyMap<string, SqueueRow>): string[] {
  const keptLines: string[] = [];
  let nameLines: readonly string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index];
    const row = squeueRows.get(parseJobId(line) ?? '');
    if (row !== undefined) nameLines = row.name.split('\n');
    keptLines.push(line);
    if (nameLines.length < 2 || !(row !== undefined || line.startsWith('   SubmitLine='))) continue;
    if (
      line.endsWith(nameLines[0]) &&
      nameLines.every((part, offset) => offset === 0 || lines[index + offset]?.startsWith(part))
    ) {
      index += nameLines.length - 1;
    }
  }
  return keptLines;
}

function tryParseJob(record: ScontrolRecord): ScontrolJob | undefined {
  return catchBadValue(() => parseScontrolJob(record));
}

/** For each job in `squeueRows`, selects its only record, or else the first that matches its user, state and name. */
function selectGenuineRecords(
  cluster: ImportedCluster,
  records: readonly ScontrolRecord[],
  squeueRows: ReadonlyMap<string, SqueueRow>,
): Set<ScontrolRecord> {
  const recordsById = Map.groupBy(
    records.filter((record) => squeueRows.has(getRecordId(record))),
    getRecordId,
  );
  const genuineRecords = Array.from(recordsById, ([id, candidates]) => {
    if (candidates.length === 1) return candidates[0];
    const { user, state, name } = squeueRows.get(id) as SqueueRow;
    const matchingRecords = candidates.filter((record) => {
      const job = tryParseJob(record);
      return job?.user === user && job.state === state && name.startsWith(job.name);
    });
    if (matchingRecords.length > 1) addJobCaveat(cluster, FORGED_RECORD_CAVEAT, Number(id));
    return matchingRecords[0];
  });
  return new Set(genuineRecords.filter((record) => record !== undefined));
}

/**
 * Returns the ids of the jobs that hold nodes and whose records are invalid. Throws BadValue if only one of scontrol
 * and squeue lists jobs.
 */
export function readLiveJobs(
  cluster: ImportedCluster,
  scontrolOutput: string,
  squeueOutput: string,
  delimiter: string,
): string[] {
  const squeueRows = parseSqueueRows(squeueOutput, delimiter);
  const records = splitRecords(removeNameContinuationLines(scontrolOutput.split('\n'), squeueRows), /^(JobId)=\d+ /);
  if (
    squeueRows.size === 0 &&
    records.some(({ lines }) => lines.some((line) => /\sJobState=(?:PENDING|RUNNING) /.test(line)))
  )
    throw new BadValue(
      'squeue listed none of the jobs that scontrol showed',
      'check that squeue is not a wrapper script',
    );
  if (records.length === 0 && squeueRows.size > 0 && !scontrolOutput.includes('No jobs in the system'))
    throw new BadValue('scontrol show job printed none of the jobs that squeue listed');
  const genuineRecords = selectGenuineRecords(cluster, records, squeueRows);
  const mergedRecords: (ScontrolRecord & { lines: string[] })[] = [];
  for (const record of records) {
    // A record forged in a comment is followed by the rest of the enclosing record, so merge it into that one. A real
    // job that was purged before squeue ran has its own Command field.
    if (genuineRecords.has(record)) mergedRecords.push({ ...record, lines: [...record.lines] });
    else if (!record.lines.some((line) => line.startsWith('   Command=')))
      mergedRecords.at(-1)?.lines.push(...record.lines.slice(1));
  }
  // A job with a higher id was submitted between the two calls, and so after the snapshot.
  const maxId = records.reduce(
    (max, record) => Math.max(max, Number(getRecordId(record)) * Number(squeueRows.has(getRecordId(record)))),
    0,
  );
  const unreadRows = new Map(squeueRows.entries().filter(([id]) => Number(id) <= maxId));
  for (const record of mergedRecords) {
    const job = tryParseJob(record);
    const { user, name, state, reason } = squeueRows.get(getRecordId(record)) as SqueueRow;
    if (job?.user !== user) continue;
    catchBadValue(() => {
      addJob(cluster, { ...job, name, reason: job.state === state ? reason : job.reason });
      unreadRows.delete(getRecordId(record));
    });
  }
  for (const [id, row] of unreadRows) if (row.state === 'PENDING') addUnreadPendingJob(cluster, id, row);
  return [...unreadRows].flatMap(([id, { state }]) => (state === 'PENDING' || isFinishedState(state) ? [] : id));
}

/** Adds a queued job whose scontrol record is invalid, using only its squeue `row`. */
function addUnreadPendingJob(cluster: ImportedCluster, id: string, row: SqueueRow): void {
  const message = 'the record of the job could not be read, so its request is unknown';
  // The array is already represented by its other records.
  if (cluster.jobs.some((job) => job.fields.get('ArrayJobId') === id)) {
    addJobCaveat(cluster, { setting: 'job.JobId', message }, Number(id));
    return;
  }
  const fields = new Map([
    ['JobId', id],
    ['SubmitTime', cluster.configDate as string],
  ]);
  addJob(cluster, { ...row, fields, allocations: [], unreadFields: [{ key: 'JobId', message }] });
}

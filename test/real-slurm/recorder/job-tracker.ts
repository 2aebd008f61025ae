import { split } from 'shlex';
import type { JobRecord } from '../recording.ts';
import { type Job, seconds } from '../scenario.ts';
import type { Cluster, QueueRow } from './cluster.ts';

/** The id of a job that was rejected or is not submitted yet. */
const NO_SUCH_JOB = '999999';

/** Submits and ends the scenario's jobs, and records their states under the scenario's own ids. */
export class JobTracker {
  readonly #cluster: Cluster;
  readonly #epoch: number;
  readonly #realIds = new Map<string, string>();
  readonly #byRealId = new Map<string, Job>();
  /** By record id; a task has an id of its own. */
  readonly #slurmIds = new Map<string, string>();
  readonly #arrays = new Set<Job>();
  readonly #records = new Map<string, JobRecord>();
  readonly #suspensions = new Map<string, { totalSec: number; since: number | undefined }>();
  #running: { row: QueueRow; exitCode: string; endTime: number }[] = [];

  constructor(cluster: Cluster, epoch: number) {
    this.#cluster = cluster;
    this.#epoch = epoch;
  }

  get hasRunningJobs(): boolean {
    return this.#running.length > 0;
  }

  get hasPendingJobs(): boolean {
    return [...this.#records.values()].some(({ state }) => state === 'PENDING');
  }

  get records(): JobRecord[] {
    return [...this.#records.values()].sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
  }

  /** Splits a command or sbatch's options into arguments, with the job ids that Slurm assigned. */
  translateJobIds(text: string): string[] {
    const getRealId = (id: string): string => this.#realIds.get(id) ?? NO_SUCH_JOB;
    const dependencies = text.replace(/after\w*(:[\d_+]+)+/g, (term) => term.replace(/(?<=:)\d+/g, getRealId));
    return split(
      dependencies.replace(
        /(?<=jobid=|-d |dependency=|^scancel |hold |release |requeue |suspend |resume )\d+/gi,
        getRealId,
      ),
    );
  }

  submitJob(job: Job): void {
    const id = `${job.id}`;
    const args = ['sbatch', '--parsable', '-o', '/dev/null', ...this.translateJobIds(job.sbatch), 'job.sh'];
    const { status, stdout, stderr } = this.#cluster.sandbox.tryCommand(args, job.user);
    if (status === 0) {
      this.#realIds.set(id, stdout.trim());
      this.#byRealId.set(stdout.trim(), job);
    } else {
      const errors = stderr
        .trimEnd()
        .split('\n')
        .map((line) => line.replace(/^sbatch: error: (?:\/rig\/(?=\S+\.lua:))?/, ''));
      this.#records.set(id, { id, state: 'REJECTED', submit: seconds(job.at), errors });
    }
  }

  endDueJobs(now: number): void {
    const due = this.#running.filter(({ endTime }) => endTime <= now);
    if (due.length) this.#cluster.endJobs(due);
  }

  recordQueue(rows: QueueRow[], now: number): void {
    const listed = new Set<string>();
    this.#running = [];
    for (const row of rows) {
      const [jobId, offset] = row.JobArrayID.split('+');
      const [realId, task] = jobId.split('_');
      const job = this.#byRealId.get(realId);
      if (!job) continue; // Slurm keeps a record of some jobs that it rejects.
      // An array whose tasks are all cancelled is listed without a task index.
      if (task === undefined && this.#arrays.has(job)) continue;
      if (task !== undefined) this.#arrays.add(job);
      const id = `${job.id}${task === undefined ? '' : `_${task}`}${offset === undefined ? '' : `+${offset}`}`;
      listed.add(id);
      this.#slurmIds.set(id, row.JobID);
      const before = this.#records.get(id) ?? { id, state: 'PENDING', submit: seconds(job.at), reasons: [] };
      const record = this.#updateRecord(before, row, now);
      this.#records.set(id, record);
      const suspendedSec = this.#trackSuspension(`${id}:${row.RestartCnt}`, row, now);
      // Only the first component of a heterogeneous job runs the script.
      if (row.State !== 'RUNNING' || Number(offset) > 0) continue;
      this.#cluster.waitForLaunch(row);
      this.#running.push({
        row,
        exitCode: `${job.exit_code ?? 0}`,
        endTime: Number(record.start) + this.#cluster.lifecycle.prologSec + seconds(job.runtime) + suspendedSec,
      });
    }
    for (const record of this.#records.values()) {
      // slurmctld can purge a job in the step in which it stops COMPLETING.
      if (record.state === 'COMPLETING' && !listed.has(record.id))
        record.state = this.#cluster.readFinalState(this.#slurmIds.get(record.id) as string);
      // Array tasks that were cancelled before they had their own job record are not listed.
      if (record.state === 'PENDING' && !listed.has(record.id)) Object.assign(record, { state: 'CANCELLED', end: now });
    }
  }

  /** Returns the seconds for which the run has been suspended in all. */
  #trackSuspension(runKey: string, row: QueueRow, now: number): number {
    const { totalSec = 0, since = now } = this.#suspensions.get(runKey) ?? {};
    const suspension = { totalSec: totalSec + now - since, since: row.State === 'SUSPENDED' ? now : undefined };
    this.#suspensions.set(runKey, suspension);
    return suspension.totalSec;
  }

  #updateRecord(before: JobRecord, row: QueueRow, now: number): JobRecord {
    const toOffset = (date: string): number => Date.parse(`${date}Z`) / 1000 - this.#epoch;
    const record = { ...before, state: row.State, ...(row.RestartCnt !== '0' && { restarts: Number(row.RestartCnt) }) };
    if (row.State === 'PENDING') {
      const { id, state, submit, reasons = [], restarts } = record;
      if (reasons.at(-1)?.[1] !== row.Reason) reasons.push([now, row.Reason]);
      return { id, state, submit, reasons, ...(restarts && { restarts }) };
    }
    // A job that is requeued shows its new restart count while it is still COMPLETING.
    if (row.State === 'COMPLETING' && record.restarts !== before.restarts) {
      const { id, state, submit, reasons, restarts } = record;
      return { id, state, submit, reasons, restarts };
    }
    if (row.State === 'COMPLETING' && record.start === undefined) return record;
    // A job that is requeued and cancelled within one step is never seen pending, and has no last run.
    if (row.State === 'CANCELLED' && record.restarts !== before.restarts) {
      const { id, state, submit, reasons, restarts } = record;
      return { id, state, submit, reasons, restarts, end: toOffset(row.EndTime) };
    }
    // The start time is reset when the job's nodes have booted.
    if (before.state === 'CONFIGURING') record.start = toOffset(row.StartTime);
    if (!['RUNNING', 'CONFIGURING', 'SUSPENDED'].includes(row.State)) return { ...record, end: toOffset(row.EndTime) };
    if (record.start !== undefined) return record;
    const allocation = { partition: row.Partition, nodes: row.NodeList, tres: row['tres-alloc'] };
    return { ...record, start: toOffset(row.StartTime), ...allocation, ...this.#cluster.readDetails(row) };
  }
}

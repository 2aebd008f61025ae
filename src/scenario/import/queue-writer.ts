// Converts the running and pending jobs of `scontrol show job` to a scenario's `jobs` and `snapshot` sections.

import { getComponentId } from '../../model/het-job.ts';
import { RELEASES } from '../../model/release.ts';
import { type Instant, MINUTE, UNLIMITED } from '../../model/units.ts';
import { type Calendar, formatDate, parseDate } from '../../slurm/calendar.ts';
import { parseDuration, parseMinutes } from '../../slurm/duration.ts';
import {
  getJobField,
  type JobField,
  parseScontrolTasks,
  type ScontrolAllocation,
  type ScontrolJob,
} from '../../slurm/files/scontrol-job.ts';
import { inferSbatchOptions } from '../../slurm/files/scontrol-request.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { formatIndices } from '../../slurm/hostlist.ts';
import { formatArray } from '../../slurm/sbatch/array.ts';
import { formatJobRef } from '../../slurm/sbatch/dependency.ts';
import { memoize } from '../../util/memoize.ts';
import { formatAllocation } from '../snapshot/format.ts';
import type { PlainMap } from '../tree.ts';
import type { ImportedCluster } from './imported-cluster.ts';
import { createPlainMap } from './plain.ts';

/** Keeps dates within the maximum time that a scenario allows. */
const MAX_FUTURE_YEARS = 99;

/**
 * The fields that determine a running task's accounting. Apart from its allocation, nothing else in its request
 * matters.
 */
const CHARGED_FIELDS = ['Account', 'QOS', 'Reservation', 'Licenses'] as const;

export interface QueueSections {
  readonly jobs: readonly PlainMap[];
  readonly running: readonly PlainMap[];
  readonly pending: readonly PlainMap[];
  readonly ended: readonly PlainMap[];
}

export function getSubmissionId(job: ScontrolJob): number {
  const hetJobId = getJobField(job, 'HetJobId');
  if (hetJobId !== undefined) return getComponentId(Number(hetJobId), Number(getJobField(job, 'HetJobOffset') ?? 0));
  return Number(getJobField(job, 'ArrayJobId') ?? getJobField(job, 'JobId'));
}

/** A finished job or task that a queued job depends on. `referringJob` supplies its user, partition and account. */
interface EndedJob {
  readonly id: number;
  readonly task?: number;
  readonly state: 'COMPLETED' | 'FAILED';
  readonly referringJob: ScontrolJob;
}

/** The records with one submission id. An array has several. */
interface Submission {
  readonly records: ScontrolJob[];
  readonly ended: EndedJob[];
}

interface ParsedDate {
  readonly instant: Instant;
  readonly local: string;
  /** Equals `local`, unless that hour occurs twice: then it has the UTC offset. */
  readonly exact: string;
}

/** The record of the tasks that are not split off has the array's `id` and its original request. */
function findArrayRecord(id: number, records: readonly ScontrolJob[]): ScontrolJob | undefined {
  return records.find((record) => Number(getJobField(record, 'JobId')) === id) ?? records[0];
}

function findFailedDependencies(referringJob: ScontrolJob): EndedJob[] {
  const terms = (getJobField(referringJob, 'Dependency') ?? '').matchAll(/(after\w+):(\d+)(?:_(\d+)|_\*)?\(failed\)/g);
  return Array.from(terms, ([, kind, id, task]) => ({
    id: Number(id),
    task: task === undefined ? (kind === 'aftercorr' ? parseScontrolTasks(referringJob)[0] : undefined) : Number(task),
    state: kind === 'afternotok' ? 'COMPLETED' : 'FAILED',
    referringJob,
  }));
}

/** The failed tasks of arrays that are still in the queue and that some job depends on. */
function findFailedDependencyTasks(
  jobs: readonly ScontrolJob[],
  submissions: ReadonlyMap<number, Submission>,
): EndedJob[] {
  const terms = jobs.flatMap((job) => getJobField(job, 'Dependency')?.match(/(?<=after(?:ok|notok|corr):)\d+/g) ?? []);
  const dependencyIds = new Set(terms.map(Number));
  return jobs
    .filter(
      (job) =>
        job.state === 'FAILED' && dependencyIds.has(getSubmissionId(job)) && submissions.has(getSubmissionId(job)),
    )
    .map((job) => ({ id: getSubmissionId(job), task: parseScontrolTasks(job)[0], state: 'FAILED', referringJob: job }));
}

export class QueueWriter {
  readonly #cluster: ImportedCluster;
  readonly #calendar: Calendar;
  readonly #now: Instant;
  readonly #maxYear: number;
  /** By id, the record that supplies the options under `jobs`. */
  readonly #arrayRecords = new Map<number, ScontrolJob | undefined>();

  constructor(cluster: ImportedCluster, calendar: Calendar, now: Instant) {
    this.#cluster = cluster;
    this.#calendar = calendar;
    this.#now = now;
    this.#maxYear = new Date(calendar.epochSec * 1000).getUTCFullYear() + MAX_FUTURE_YEARS;
  }

  createSections(): QueueSections {
    const activeJobs = this.#cluster.jobs
      .filter(({ state }) => state !== 'FAILED')
      .sort((a, b) => getSubmissionId(a) - getSubmissionId(b));
    const submissions = new Map<number, Submission>();
    const getOrCreateSubmission = (id: number): Submission =>
      submissions.getOrInsertComputed(id, () => ({ records: [], ended: [] }));
    for (const job of activeJobs) getOrCreateSubmission(getSubmissionId(job)).records.push(job);
    for (const ended of [
      ...activeJobs.flatMap(findFailedDependencies),
      ...findFailedDependencyTasks(this.#cluster.jobs, submissions),
    ]) {
      const { records, ended: endedJobs } = getOrCreateSubmission(ended.id);
      const tasks = [...records.flatMap(parseScontrolTasks), ...endedJobs.flatMap(({ task }) => task ?? [])];
      const isWholeJob = ended.task === undefined || tasks.length === 0;
      const isListed = isWholeJob ? records.length + endedJobs.length > 0 : tasks.some((task) => task === ended.task);
      if (!isListed) endedJobs.push(ended);
    }
    const sortedSubmissions = [...submissions].sort(([a], [b]) => a - b);
    for (const [id, { records }] of sortedSubmissions) this.#arrayRecords.set(id, findArrayRecord(id, records));
    return {
      jobs: sortedSubmissions.map(([id, { records, ended }]) => this.#createJobEntry(id, records, ended)),
      running: activeJobs.filter((job) => job.state === 'RUNNING').map((job) => this.#createRunningEntry(job)),
      // Keeps scontrol's order, which is that of slurmctld's job list and breaks some ties.
      pending: this.#cluster.jobs.filter((job) => job.state === 'PENDING').map((job) => this.#createPendingEntry(job)),
      ended: sortedSubmissions
        .flatMap(([, { ended }]) => ended)
        .map(({ id, task, state }) =>
          createPlainMap({ JobId: formatJobRef({ id }), Tasks: task?.toString(), State: state }),
        ),
    };
  }

  formatExactDate(text: string): string {
    return this.#parseDate(text).exact;
  }

  /** The result has no UTC offset. */
  formatLocalDate(text: string): string {
    return this.#parseDate(text).local;
  }

  readonly #parseDate = memoize((rawDate: string): ParsedDate => {
    // Any user can defer a job to the year 2222. Clamp the year, so that queries about other jobs do not fail.
    const text = Number.parseInt(rawDate, 10) > this.#maxYear ? `${this.#maxYear}-12-31T00:00:00` : rawDate;
    const instant = parseDate(text, this.#calendar);
    const local = formatDate(instant, this.#calendar);
    return { instant, local, exact: parseDate(local, this.#calendar) === instant ? local : text };
  });

  #parseDateField(job: ScontrolJob, key: JobField): ParsedDate | undefined {
    const text = getJobField(job, key);
    return text === undefined ? undefined : this.#parseDate(text);
  }

  #formatDateField(job: ScontrolJob, key: JobField): string | undefined {
    return this.#parseDateField(job, key)?.exact;
  }

  formatInstant(instant: Instant): string {
    return this.formatExactDate(new Date((this.#calendar.epochSec + instant) * 1000).toISOString().replace('.000', ''));
  }

  #createJobEntry(id: number, records: readonly ScontrolJob[], ended: readonly EndedJob[]): PlainMap {
    const tasks = [...records.flatMap(parseScontrolTasks), ...ended.flatMap(({ task }) => task ?? [])].sort(
      (a, b) => a - b,
    );
    const job = this.#arrayRecords.get(id) ?? ended[0].referringJob;
    const throttle = Number(getJobField(job, 'ArrayTaskThrottle')) || undefined;
    const eligible = this.#parseDateField(job, 'EligibleTime');
    const isDeferred = records.length > 0 && eligible !== undefined && eligible.instant > this.#now;
    const options = [
      ...(records.length > 0
        ? this.#createSbatchOptions(job)
        : ['-p', getJobField(job, 'Partition') ?? '', '-A', getJobField(job, 'Account') ?? 'root']),
      ...(isDeferred ? [`--begin=${eligible.local}`] : []),
      ...(tasks.length > 0 ? ['-a', formatArray({ tasks, throttle })] : []),
    ];
    const at = this.#formatDateField(job, 'SubmitTime');
    return createPlainMap({
      id: formatJobRef({ id }),
      at,
      user: job.user,
      runtime: 'unknown',
      sbatch: joinShellArgs(options),
    });
  }

  #createSbatchOptions(job: ScontrolJob, isAlternative = false): string[] {
    const { config, partitions, release } = this.#cluster;
    const behaviours = release && RELEASES[release];
    const partition = partitions.get(getJobField(job, 'Partition')?.split(',')[0] ?? '');
    const hasPartitionMemoryDefault = partition?.has('DefMemPerCPU') || partition?.has('DefMemPerNode');
    const getDefault = (key: string): string | undefined =>
      partition?.get(key) ??
      (hasPartitionMemoryDefault && /^DefMemPer(?:CPU|Node)$/.test(key) ? undefined : config?.get(key));
    const deadline = this.#parseDateField(job, 'Deadline');
    return [
      ...inferSbatchOptions(job, { getDefault, behaviours, isAlternative }),
      ...(deadline ? [`--deadline=${deadline.local}`] : []),
      ...(job.name === '' ? [] : ['-J', job.name]),
    ];
  }

  /** The sbatch options of updated tasks; undefined if those of `arrayRecord` apply. */
  #findTaskOptions(job: ScontrolJob, arrayRecord: ScontrolJob): string | undefined {
    const hasSameChargedFields = CHARGED_FIELDS.every((key) => getJobField(job, key) === getJobField(arrayRecord, key));
    if (job === arrayRecord || (job.state === 'RUNNING' && hasSameChargedFields)) return undefined;
    const [taskOptions, arrayOptions] = [job, arrayRecord].map((record) =>
      joinShellArgs(this.#createSbatchOptions(record)),
    );
    return taskOptions === arrayOptions ? undefined : taskOptions;
  }

  #createCommonFields(job: ScontrolJob): Record<string, string | undefined> {
    const arrayRecord = this.#arrayRecords.get(getSubmissionId(job)) as ScontrolJob;
    const state = getJobField(job, 'JobState');
    const isResubmitted = getJobField(job, 'SubmitTime') !== getJobField(arrayRecord, 'SubmitTime');
    return {
      JobId: formatJobRef({ id: getSubmissionId(job) }),
      Tasks: formatIndices(parseScontrolTasks(job)),
      JobState: state === job.state ? undefined : state,
      Sbatch: this.#findTaskOptions(job, arrayRecord),
      AlternativeSbatch: this.#findAlternativeOptions(job),
      SubmitTime: isResubmitted ? this.#formatDateField(job, 'SubmitTime') : undefined,
      Restarts: /^[1-9]\d*$/.exec(getJobField(job, 'Restarts') ?? '')?.[0],
      Priority: /^\d+$/.exec(getJobField(job, 'Priority') ?? '')?.[0],
    };
  }

  /** The options of another request that scontrol would print in the same way; undefined if there is none. */
  #findAlternativeOptions(job: ScontrolJob): string | undefined {
    // The request of a running job matters only if preemption requeues it.
    const mayMatter =
      job.state === 'RUNNING'
        ? this.#cluster.config?.get('PreemptType')?.match(/qos|partition/)
        : getJobField(job, 'NumNodes')?.includes('-');
    if (!mayMatter) return undefined;
    const [options, alternative] = [false, true].map((isAlternative) =>
      joinShellArgs(this.#createSbatchOptions(job, isAlternative)),
    );
    return alternative === options ? undefined : alternative;
  }

  #createPendingEntry(job: ScontrolJob): PlainMap {
    return createPlainMap({
      ...this.#createCommonFields(job),
      Reason: job.reason,
      LastSchedEval: this.#formatDateField(job, 'LastSchedEval'),
      EligibleTime: this.#formatDateField(job, 'EligibleTime'),
      // Releases without accrual limits have no AccrueTime: age accrues from EligibleTime.
      AccrueTime: this.#formatDateField(job, job.fields.has('AccrueTime') ? 'AccrueTime' : 'EligibleTime'),
      ExpectedStart: this.#formatDateField(job, 'StartTime'),
    });
  }

  #createRunningEntry(job: ScontrolJob): PlainMap {
    // A job that is being requeued has no StartTime, but still holds its nodes.
    const start = Math.min(this.#now, this.#parseDateField(job, 'StartTime')?.instant ?? this.#now);
    const timeLimit = getJobField(job, 'TimeLimit')?.replace('Partition_Limit', 'UNLIMITED') ?? 'UNLIMITED';
    const limitSec = parseMinutes(timeLimit) * MINUTE;
    const end = this.#computeEnd(job, limitSec);
    const isEndImplied = end === undefined || end === UNLIMITED || Math.abs(end - start - limitSec) < MINUTE;
    const isCompleting = getJobField(job, 'JobState') === 'COMPLETING';
    const isInGrace = !isCompleting && getJobField(job, 'PreemptTime') !== undefined;
    return createPlainMap({
      ...this.#createCommonFields(job),
      StartTime: this.formatInstant(start),
      EndTime:
        end !== undefined && (isCompleting || !isEndImplied) ? this.formatInstant(Math.max(start, end)) : undefined,
      PreemptTime: isInGrace ? this.#formatDateField(job, 'PreemptTime') : undefined,
      Partition: getJobField(job, 'Partition')?.split(',')[0],
      TimeLimit: timeLimit,
      Nodes: this.#getAllocations(job).map(({ nodes, cpuIds, memoryMiB, gpus, gpuShares }) =>
        formatAllocation(nodes, cpuIds, memoryMiB, gpus, gpuShares),
      ),
    });
  }

  /** When the job is expected to release its nodes. Suspension moves that later, and preemption earlier. */
  #computeEnd(job: ScontrolJob, limitSec: number): Instant | undefined {
    const state = getJobField(job, 'JobState');
    const reportedEnd = this.#parseDateField(job, 'EndTime')?.instant;
    // A job that has been completing for long is stuck. Assume that the remaining time equals the elapsed time.
    if (state === 'COMPLETING') return this.#now + Math.max(MINUTE, Math.abs(this.#now - (reportedEnd ?? this.#now)));
    if (limitSec === UNLIMITED && getJobField(job, 'PreemptTime') === undefined) return undefined;
    if (state !== 'SUSPENDED') return reportedEnd;
    return this.#now + limitSec - parseDuration(getJobField(job, 'RunTime')?.replace('INVALID', '0') ?? '0');
  }

  #getAllocations(job: ScontrolJob): readonly ScontrolAllocation[] {
    if (getJobField(job, 'JobState') !== 'COMPLETING') return job.allocations;
    // NodeList has only the nodes that are still completing.
    const completingNodes = new Set(this.#cluster.expandHostlist(getJobField(job, 'NodeList') ?? ''));
    return job.allocations.flatMap((allocation) =>
      this.#cluster
        .expandHostlist(allocation.nodes)
        .flatMap((nodes) => (completingNodes.has(nodes) ? { ...allocation, nodes } : [])),
    );
  }
}

// A job record as slurmctld would send it to a client.

import {
  compareListOrder,
  type EndedRun,
  estimateNodeCount,
  findJobCompletion,
  getRecordedPriority,
  isPurged,
  isSuspended,
  type Job,
  type Journal,
  type PartitionRequest,
  type ReadonlyState,
  type Simulation,
} from '../engine/query.ts';
import type { NodeIndex } from '../model/cluster.ts';
import { getComponentOffset, getSubmittedId, isNamedBy } from '../model/het-job.ts';
import { computeActiveSec, getReportedEnd } from '../model/outcome.ts';
import type { JobRef } from '../model/request.ts';
import { findSnapshotJob } from '../model/snapshot.ts';
import { CPU } from '../model/tres.ts';
import { type Instant, MINUTE, NEVER, UNLIMITED } from '../model/units.ts';
import { foldHostlist, formatIndices } from '../slurm/hostlist.ts';
import { formatSqueueReason } from '../slurm/reasons.ts';
import { formatJobRef } from '../slurm/sbatch/dependency.ts';
import type { FLAG_STATE_CODES } from './job-states.ts';

/** The Reasons that slurmctld writes as it ends a job. */
const FINAL_REASONS: Partial<Record<EndedRun['state'], string>> = {
  FAILED: 'NonZeroExitCode',
  TIMEOUT: 'TimeLimit',
  DEADLINE: 'DeadLine',
  NODE_FAIL: 'NodeDown',
  REJECTED: 'BadConstraints',
};

const MAX_TASK_LIST_LENGTH = 63;

export function formatNodeIndices(state: ReadonlyState, nodes: Iterable<NodeIndex>): string {
  return foldHostlist(Array.from(nodes, (node) => state.cluster.setup.nodes[node].name));
}

export class JobView {
  readonly simulation: Simulation;
  readonly job: Job;
  readonly endedRun: EndedRun | undefined;
  /** The array task indices that this record represents; undefined for a non-array job. */
  tasks: readonly number[] | undefined;
  /** Whether this is an array's meta record, which is printed as a task list even if it has one task. */
  isMetaRecord: boolean;
  /** Set after squeue has selected or merged tasks, which drops the step and the throttle from `taskText`. */
  isRegrouped = false;
  reason: string;
  /** The expected start recorded in the snapshot; valid until the first backfill cycle. */
  readonly #snapshotExpectedStart: Instant | undefined;

  constructor(simulation: Simulation, job: Job, endedRun?: EndedRun) {
    this.simulation = simulation;
    this.job = job;
    this.endedRun = endedRun;
    const { array } = job.submission.spec.request;
    this.tasks = array && job.taskIndices.map((index) => array.tasks[index]);
    this.isMetaRecord = job.unsplitTaskIndices !== undefined;
    const { snapshot } = simulation.scenario;
    const isSnapshotEstimateValid = snapshot !== undefined && job.isPending && simulation.scheduler.lastCyclePass < 0;
    this.#snapshotExpectedStart = isSnapshotEstimateValid
      ? findSnapshotJob(snapshot, job.submission.spec.id, this.tasks?.[0])?.expectedStart
      : undefined;
    this.reason =
      FINAL_REASONS[endedRun?.state ?? 'PENDING'] ??
      formatSqueueReason(job.reason, simulation.state.cluster.setup.nodes);
  }

  get state(): Exclude<EndedRun['state'], 'REJECTED'> {
    // Slurm records a job that was rejected because no nodes could ever run it as FAILED.
    if (this.endedRun?.state === 'REJECTED') return 'FAILED';
    return this.endedRun?.state ?? (this.job.run === undefined ? 'PENDING' : 'RUNNING');
  }

  /** The state that squeue and scontrol print. sacct prints `state`. */
  get controllerState(): JobView['state'] | keyof typeof FLAG_STATE_CODES {
    const { code, note } = this.job.reason;
    if (findJobCompletion(this.simulation.state, this.job) !== undefined) return 'COMPLETING';
    if (this.state === 'RUNNING' && this.job.run?.isConfiguring) return 'CONFIGURING';
    if (this.state === 'RUNNING' && isSuspended(this.job)) return 'SUSPENDED';
    if (this.state !== 'PENDING') return this.state;
    if (note?.kind === 'requeue-limit') return 'REQUEUE_HOLD';
    return code === 'ReservationDeleted' ? 'RESV_DEL_HOLD' : 'PENDING';
  }

  /** Such as `4-9%2`; empty for a non-array job. */
  get taskText(): string {
    const { tasks = [], isRegrouped, job } = this;
    if (!this.isMetaRecord) return tasks.join();
    const [first, last, step] = [tasks[0], tasks[tasks.length - 1], tasks[1] - tasks[0]];
    const isLong = last - first > 10 && tasks.length > 5 && step > 1;
    const hasStep = isLong && !isRegrouped && tasks.every((task, index) => task === first + index * step);
    const list = hasStep ? `${first}-${last}:${step}` : formatIndices(tasks);
    const truncated = list.length > MAX_TASK_LIST_LENGTH - 2 ? `${list.slice(0, MAX_TASK_LIST_LENGTH - 3)}...` : list;
    return this.throttle === undefined || isRegrouped ? truncated : `${truncated}%${job.submission.maxRunningCount}`;
  }

  get throttle(): number | undefined {
    const { maxRunningCount } = this.job.submission;
    return maxRunningCount < NEVER ? maxRunningCount : undefined;
  }

  get id(): string {
    const { id } = this.job.submission.spec;
    if (this.tasks === undefined) return formatJobRef({ id });
    return this.isMetaRecord ? `${id}_[${this.taskText}]` : `${id}_${this.taskText}`;
  }

  /** The number that Slurm assigns: the components of a heterogeneous job follow their leader. */
  get numericId(): number {
    const { id } = this.job.submission.spec;
    return getSubmittedId(id) + Math.max(0, getComponentOffset(id));
  }

  /** Whether a reference such as `5` or `5_2` matches this job or one of its tasks. */
  matchesRef({ id, task }: JobRef): boolean {
    return isNamedBy(this.job.submission.spec.id, id) && (task === undefined || this.tasks?.includes(task) === true);
  }

  /** A copy of this view that represents `tasks`. */
  withTasks(tasks: readonly number[]): JobView {
    const copy = new JobView(this.simulation, this.job, this.endedRun);
    return Object.assign(copy, { tasks, isMetaRecord: tasks.length > 1, isRegrouped: true, reason: this.reason });
  }

  /** The request for the allocated partition, else for the first requested partition, which supplies the job's defaults. */
  get partitionRequest(): PartitionRequest {
    const { run, partitionRequests, firstListedPartition } = this.job;
    return (
      run?.partitionRequest ??
      partitionRequests.findLast(({ partition }) => partition === firstListedPartition) ??
      partitionRequests[0]
    );
  }

  /** A pending job shows its whole choice. */
  get qos(): string {
    const { qos = '' } = this.job.request;
    return this.state === 'PENDING' && qos.includes(',') ? qos : this.partitionRequest.limits.qos.name;
  }

  get partitions(): string[] {
    const { partitions } = this.simulation.state.cluster.setup;
    const partitionRequests = this.state === 'PENDING' ? this.job.partitionRequests : [this.partitionRequest];
    return [...new Set(partitionRequests.map(({ partition }) => partitions[partition].name))];
  }

  get priority(): number {
    const { job, simulation } = this;
    if (job.isHeld || job.run?.allocationToResume !== undefined) return 0;
    if (job.run !== undefined) return job.fixedPriority ?? job.run.priority;
    if (this.endedRun !== undefined) return this.endedRun.priority;
    return getRecordedPriority(simulation.state, job);
  }

  get timeLimitMin(): number {
    return (
      this.job.timeLimitMin ?? this.simulation.state.cluster.setup.partitions[this.partitionRequest.partition].MaxTime
    );
  }

  #hasEstimate(): boolean {
    return this.state === 'PENDING' && this.job.estimate?.passNumber === this.simulation.scheduler.lastCyclePass;
  }

  /** The actual or expected start time. A job that ended without running reports its end time. */
  get start(): Instant | undefined {
    const { job, endedRun, simulation } = this;
    if (this.state !== 'PENDING') return job.run?.start ?? endedRun?.at;
    const expected = this.#snapshotExpectedStart ?? (this.#hasEstimate() ? job.estimate?.start : undefined);
    if (expected !== undefined) return Math.max(expected, simulation.now);
    return job.beginTime !== undefined && job.beginTime > simulation.now ? job.beginTime : undefined;
  }

  /** The actual or expected end time; `UNLIMITED` if the job has no time limit. */
  get end(): Instant | undefined {
    const { start, endedRun, timeLimitMin } = this;
    if (endedRun !== undefined || start === undefined) return getReportedEnd(this.job.run, endedRun?.at);
    if (timeLimitMin === UNLIMITED) return UNLIMITED;
    return this.job.run === undefined ? start + timeLimitMin * MINUTE : this.job.expectedEnd;
  }

  /** The script's exit code, or 1 if Slurm failed the job. */
  get exitStatus(): number {
    if (this.endedRun?.state === 'FAILED') return this.job.submission.spec.exitCode;
    return Number(['FAILED', 'DEADLINE', 'NODE_FAIL'].includes(this.state));
  }

  /** Whether Slurm terminated the batch script with SIGTERM. */
  get wasKilled(): boolean {
    return this.job.run !== undefined && !['RUNNING', 'COMPLETED', 'FAILED'].includes(this.state);
  }

  get elapsedSec(): number {
    const { run } = this.job;
    return run === undefined ? 0 : computeActiveSec(run, run.start, this.endedRun?.at ?? this.simulation.now);
  }

  get nodes(): NodeIndex[] {
    return this.job.run?.allocation.shares.map(({ node }) => node) ?? [];
  }

  get nodeList(): string {
    return formatNodeIndices(this.simulation.state, this.nodes);
  }

  get plannedNodeList(): string | undefined {
    const expectedNodes = this.job.estimate?.nodes;
    return this.#hasEstimate() && expectedNodes ? formatNodeIndices(this.simulation.state, expectedNodes) : undefined;
  }

  /** For a job without an allocation, the node count of a trial placement. */
  get nodeCount(): number {
    const { job, partitionRequest } = this;
    if (job.run !== undefined) return job.run.allocation.shares.length;
    return job.estimate?.nodes?.length ?? estimateNodeCount(this.simulation.state, job, partitionRequest);
  }

  get cpuCount(): number {
    return this.job.run?.allocation.tres[CPU] ?? this.partitionRequest.selection.cpus;
  }
}

/** Every record that slurmdbd would have. A task that is cancelled before it splits from its array has none. */
export function listAccountingJobs(simulation: Simulation): JobView[] {
  const { endedRuns } = simulation.state.journal as Journal;
  const recorded = endedRuns.filter(({ job, cause }) => cause === undefined || job.slurmJobId < cause.firstJobId);
  return [
    ...recorded.map((endedRun) => new JobView(simulation, endedRun.job, endedRun)),
    ...simulation.state.listLiveJobs().map((job) => new JobView(simulation, job)),
  ];
}

/** The records that slurmctld has not purged yet, in the order of its job list. */
export function listControllerJobs(simulation: Simulation): JobView[] {
  const isRetained = ({ endedRun }: JobView): boolean =>
    endedRun === undefined || (endedRun.state !== 'REQUEUED' && !isPurged(simulation.state, endedRun.at));
  return listAccountingJobs(simulation)
    .filter(isRetained)
    .sort((a, b) => compareListOrder(a.job, b.job));
}

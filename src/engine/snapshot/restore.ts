// Restores the engine's state from a snapshot. Slurm has accepted its jobs, so they are not validated again.

import type { Caveat } from '../../model/caveat.ts';
import { isGangEnabled } from '../../model/config.ts';
import { getSubmittedId } from '../../model/het-job.ts';
import type { ReasonCode } from '../../model/reason.ts';
import type { DependencyTerm } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { findSnapshotJob, type Snapshot, type SnapshotJob, type SnapshotRun } from '../../model/snapshot.ts';
import { type Instant, resolveTimeSpec } from '../../model/units.ts';
import { startSwitchWait } from '../admission/switch-wait.ts';
import { NodeSet } from '../common/node-set.ts';
import { HELD_BY_ADMIN, NONE, toStoredReason } from '../common/reasons.ts';
import { roundDown } from '../common/time.ts';
import { addLicensesAndBilling } from '../config/partition-request.ts';
import { setAccrueTime } from '../jobs/accrual.ts';
import { findTaskIndex, splitTask } from '../jobs/arrays.ts';
import { updateHetJobs } from '../jobs/het-jobs.ts';
import { setHold } from '../jobs/holds.ts';
import { endPendingJob, moveExpectedEnd, startJob } from '../jobs/lifecycle.ts';
import { updateReasonHistories } from '../jobs/records.ts';
import { replacePartitionRequests, revalidateLimits } from '../jobs/request-refresh.ts';
import { suspendIndefinitely, suspendJob } from '../jobs/suspension.ts';
import { restoreAllocation } from '../placement/nodes/restore-allocation.ts';
import { createAllocationOwner } from '../placement/request/selection-request.ts';
import { recomputePriority, storeAllPriorities } from '../priority/priority.ts';
import { findReservation } from '../resources/reservations.ts';
import type { Scheduler } from '../scheduler/scheduler.ts';
import type { Job, RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { createJob, registerJob } from '../submission/submit.ts';
import { restorePriorities } from './priority.ts';
import { inferExemptions, type RestoredRequest, restoreRequest, UNCERTAIN_EXEMPTION } from './restored-request.ts';
import { restorePastUsage, restoreSurplusRunMinutes } from './usage.ts';

/**
 * `specs` are the jobs that were submitted by the snapshot's time. No pass is run, so the queue is as it was observed.
 * Returns the caveats on jobs that could not be restored exactly.
 */
export function restoreSnapshot(
  state: State,
  scheduler: Scheduler,
  snapshot: Snapshot,
  specs: readonly JobSpec[],
): Caveat[] {
  const { at, lastBackfill = at } = snapshot;
  state.setTime(at);
  state.lastJobActivityTime = at;
  state.setTick(roundDown(Math.max(0, at), state.decay.periodSec), -1);
  restorePastUsage(state, snapshot);
  const reservations = snapshot.reservations.map(({ StartTime, EndTime = StartTime, Nodes = [], Flags, ...rest }) => ({
    ...rest,
    start: resolveTimeSpec(StartTime, at),
    end: resolveTimeSpec(EndTime, at),
    nodes: NodeSet.of(
      state.cluster.hardware.nodeCount,
      Nodes === 'ALL' ? [...state.cluster.setup.nodes.keys()] : Nodes,
    ),
    flags: Flags,
  }));
  state.setReservations(reservations);
  state.addLicensesInUse(snapshot.externalLicenses, 1);
  // No client shows whether a partition has run a job since slurmctld started, but nearly every one has.
  state.nodeUsage.markPartitionsAsUsed();
  const caveats = new QueueRestorer(state, snapshot).restoreJobs(specs);
  caveats.push(...restoreSurplusRunMinutes(state, snapshot));
  if (!state.observer?.defersPriorities) storeAllPriorities(state);
  updateHetJobs(state);
  scheduler.buildQueue('main');
  if (state.options.reasons) updateReasonHistories(state);
  if (at < 0) return caveats;
  scheduler.lastCycleTime = lastBackfill;
  // If a cycle was due and has not run, there was no update since the last one.
  state.lastUpdateTime = lastBackfill + state.cluster.params.bf_interval <= at ? lastBackfill - 1 : at;
  return caveats;
}

const UNSEEN_SEGMENTS: Caveat = {
  setting: '--segment',
  message: 'this release of Slurm does not show whether the job has --segment',
};

function mayHaveUnseenSegments({ request, partitionRequests }: Job): boolean {
  return (
    request.resources.segmentSize === undefined &&
    partitionRequests.some(
      ({ selection: { blockLayout, minNodes, hardware } }) =>
        blockLayout !== undefined && minNodes > 1 && !hardware.behaviours.showsSegmentSize,
    )
  );
}

/** Restores the jobs of one snapshot. */
class QueueRestorer {
  readonly #state: State;
  readonly #snapshot: Snapshot;
  readonly #jobIds: ReadonlySet<number>;
  readonly #pendingJobs = new Map<SnapshotJob, Job>();
  readonly #priorities = new Map<Job, number>();
  /**
   * Jobs in a state other than RUNNING, whose cores Slurm may have reallocated. They are restored last, on the
   * remaining cores.
   */
  readonly #deferredRuns: (() => void)[] = [];
  /** By setting and message. */
  readonly #caveats = new Map<string, { caveat: Caveat; jobIds: Set<number> }>();

  constructor(state: State, snapshot: Snapshot) {
    this.#state = state;
    this.#snapshot = snapshot;
    this.#jobIds = new Set(snapshot.jobs.map(({ id }) => getSubmittedId(id)));
  }

  restoreJobs(specs: readonly JobSpec[]): Caveat[] {
    const recordsById = Map.groupBy(this.#snapshot.jobs, ({ id }) => id);
    // A requeued job has a new submit time, but keeps its position in slurmctld's job list.
    for (const spec of specs.toSorted((a, b) => a.id - b.id))
      this.#restoreSubmission(spec, recordsById.get(spec.id) ?? []);
    for (const restoreDeferredRun of this.#deferredRuns) restoreDeferredRun();
    this.#restoreListOrder();
    restorePriorities(this.#state, this.#priorities, this.#snapshot);
    return Array.from(this.#caveats.values(), ({ caveat, jobIds }) => ({ ...caveat, jobs: [...jobIds] }));
  }

  /** The snapshot has the pending jobs in the order of slurmctld's list, in which an array moves to the end as it splits. */
  #restoreListOrder(): void {
    const jobs = this.#snapshot.jobs.flatMap((record) => this.#pendingJobs.get(record) ?? []);
    const listOrders = jobs.map(({ listOrder }) => listOrder).sort((a, b) => a - b);
    for (const [index, job] of jobs.entries()) this.#state.setListOrder(job, listOrders[index]);
  }

  #restoreSubmission(spec: JobSpec, records: readonly SnapshotJob[]): void {
    const state = this.#state;
    const restored = restoreRequest(state.cluster, spec.user, spec.request);
    const { request, partitionRequests, firstListedPartition } = restored;
    const array = createJob(
      state,
      spec,
      request,
      {
        partitionRequests,
        firstListedPartition,
        timeLimitMin: request.timeLimitMin,
        timeLimitSource: 'user',
        timeMinMin: request.timeMinMin,
        deadline: request.deadline && resolveTimeSpec(request.deadline, state.now),
      },
      state.nextJobId++,
    );
    registerJob(state, array);
    // The tasks that are not split off come last, and keep the array's own record.
    const getSortKey = (record: SnapshotJob): number =>
      (record.tasks?.length ?? 1) - (record.run || record.ended ? 1 : 0);
    const sortedRecords = records.toSorted(
      (a, b) => getSortKey(a) - getSortKey(b) || (a.tasks?.[0] ?? 0) - (b.tasks?.[0] ?? 0),
    );
    const jobs = sortedRecords.map((record) => {
      const { tasks = [] } = record;
      const isSplitOff = array.unsplitTaskIndices !== undefined && tasks.length === 1;
      const job = isSplitOff ? splitTask(state, array, findTaskIndex(array.submission, tasks[0])) : array;
      return [job, record] as const;
    });
    for (const [job, record] of new Map(jobs)) {
      const taskRequest =
        record.request && restoreRequest(state.cluster, spec.user, { ...record.request, array: request.array });
      if (taskRequest !== undefined) replaceRequest(state, job, taskRequest);
      state.modifyJob(job).submittedAt = record.submit ?? job.submittedAt;
      state.modifyJob(job).restartCount = record.restartCount ?? 0;
      if (record.ended !== undefined) endPendingJob(state, job, record.ended);
      else if (record.run === undefined) this.#restorePendingJob(job, record, taskRequest ?? restored);
      else if (record.state === undefined) restoreRun(state, job, record);
      else this.#deferredRuns.push(() => restoreRun(state, job, record));
    }
  }

  #restorePendingJob(job: Job, record: SnapshotJob, restored: RestoredRequest): void {
    const state = this.#state;
    const { id, user } = job.submission.spec;
    const { isTimeSetByAdmin, exemptions, isUncertain } = inferExemptions(
      state.cluster,
      restored,
      record,
      this.#snapshot,
    );
    if (isTimeSetByAdmin) state.modifyJob(job).timeLimitSource = 'admin';
    if (exemptions !== 0)
      replacePartitionRequests(
        state,
        job,
        restoreRequest(state.cluster, user, job.request, exemptions).partitionRequests,
      );
    if (job.timeLimitMin === undefined) {
      state.modifyJob(job).timeLimitSource = 'limit';
      revalidateLimits(state, job);
    }
    restorePendingState(state, job, record);
    this.#pendingJobs.set(record, job);
    if (!job.isHeld && record.priority !== undefined) this.#priorities.set(job, record.priority);
    const caveats = [
      ...restored.caveats,
      ...this.#findUnseenReferences(job),
      ...(mayHaveUnseenSegments(job) ? [UNSEEN_SEGMENTS] : []),
      ...(isUncertain ? [UNCERTAIN_EXEMPTION] : []),
    ];
    for (const caveat of caveats) {
      const key = `${caveat.setting} ${caveat.message}`;
      this.#caveats.getOrInsertComputed(key, () => ({ caveat, jobIds: new Set() })).jobIds.add(id);
    }
  }

  /** The engine assumes that an unknown job has ended, and that an unknown reservation was deleted. */
  *#findUnseenReferences({ request, reason, isHeld }: Job): Generator<Caveat> {
    const isUnseen = (term: DependencyTerm): boolean => term.kind !== 'singleton' && !this.#jobIds.has(term.job.id);
    if (reason.code === 'Dependency' && request.dependency?.terms.some(isUnseen))
      yield { setting: '--dependency', message: 'the job depends on one that was not seen pending or running' };
    const isDelayedAfterArray = (term: DependencyTerm): boolean =>
      term.kind === 'after' &&
      Boolean(term.delayMin) &&
      findSnapshotJob(this.#snapshot, term.job.id)?.tasks !== undefined;
    if (request.dependency?.terms.some(isDelayedAfterArray)) {
      const message = "the delay counts from the start of the array's own record, which Slurm may no longer show";
      yield { setting: '--dependency', message, affects: 'timing' };
    }
    if (!isHeld && request.reservation !== undefined && findReservation(this.#state, request.reservation) === undefined)
      yield { setting: '--reservation', message: "the job's reservation was not seen" };
    if (request.licenses?.keys().some((name) => !this.#state.cluster.config.Licenses.has(name)))
      yield { setting: '--licenses', message: 'the job requests a license that was not seen' };
  }
}

/** Gives a task its own request in place of its array's. */
export function replaceRequest(
  state: State,
  job: Job,
  { request, partitionRequests, firstListedPartition }: RestoredRequest,
): void {
  replacePartitionRequests(state, job, partitionRequests);
  state.setRequest(job, request);
  state.modifyJob(job).firstListedPartition = firstListedPartition;
  state.modifyJob(job).timeLimitMin = request.timeLimitMin;
  state.modifyJob(job).timeMinMin = request.timeMinMin;
  state.modifyJob(job).deadline = request.deadline && resolveTimeSpec(request.deadline, state.now);
  state.modifyJob(job).unmetDependencies = request.dependency?.terms ?? [];
  state.modifyJob(job).isDependent = job.unmetDependencies.length > 0;
}

function restoreRun(state: State, job: Job, record: SnapshotJob): void {
  const run = record.run as SnapshotRun;
  const { start, timeLimitMin, shares, end, isInGrace = false } = run;
  const { cluster } = state;
  const { request, submission } = job;
  const partition = cluster.partitionIndex.get(run.partition) as number;
  const partitionRequest =
    job.partitionRequests.find((candidate) => candidate.partition === partition) ??
    restoreRequest(cluster, submission.spec.user, { ...request, partitions: [run.partition] }).partitionRequests[0];
  const owner = createAllocationOwner(partitionRequest.selection, partitionRequest.limits.user);
  const allocation = restoreAllocation(
    shares,
    request.resources.gres ?? [],
    owner,
    state.nodeUsage,
    partitionRequest.selection.sharesCores,
  );
  addLicensesAndBilling(cluster, partitionRequest, allocation.tres);
  state.modifyJob(job).beginTime = Math.min(start, submission.spec.at);
  // The script of a completing job has exited, whatever its time limit.
  const completionEnd = record.state === 'COMPLETING' ? end : undefined;
  if (completionEnd !== undefined)
    state.modifyJob(job).runtimeSec = completionEnd - start - cluster.config.PrologDuration;
  const runStart = { start, partitionRequest, allocation, backfilled: false, reservation: request.reservation };
  const runningJob = startJob(state, job, runStart, timeLimitMin);
  const fields = state.modifyJob(runningJob);
  fields.isInGraceTime = fields.hasHadGraceTime = isInGrace;
  if (end !== undefined) moveExpectedEnd(state, runningJob, end);
  // `scontrol suspend` sets the priority to 0.
  if (record.state === 'SUSPENDED' && isGangEnabled(cluster.config) && record.priority !== 0)
    suspendJob(state, runningJob);
  else if (record.state === 'SUSPENDED') suspendIndefinitely(state, runningJob);
  if (completionEnd !== undefined) restoreCompletion(state, runningJob, completionEnd);
}

/**
 * No client shows how a COMPLETING job has ended, so it counts as running until `until`, and no job starts on its nodes
 * meanwhile. `until` is as far ahead as its end is past.
 */
function restoreCompletion(state: State, { submission, taskIndex, run }: RunningJob, until: Instant): void {
  const { partition } = run.partitionRequest;
  const nodes = run.allocation.shares.map(({ node }) => node);
  const runEnd = state.now - (until - state.now);
  const completion = {
    id: submission.spec.id,
    taskIndex,
    partition,
    nodes,
    licenses: undefined,
    runEnd,
    until,
  };
  state.setCompletions([...state.completions, completion]);
}

/** Slurm skips a job with one of these Reasons until a command changes it, even if its priority is not 0. */
const HOLD_LIKE_CODES: readonly ReasonCode[] = ['InvalidAccount', 'JobHeldUser', 'JobHeldAdmin'];

function restorePendingState(
  state: State,
  job: Job,
  { storedReason = NONE, priority, eligible, accrue }: SnapshotJob,
): void {
  const reason = toStoredReason(storedReason);
  state.modifyJob(job).beginTime = eligible ?? job.beginTime;
  setAccrueTime(state, job, accrue);
  if (!job.isHeld) startSwitchWait(state, job, job.submittedAt);
  state.setReason(job, reason);
  state.modifySchedulingFields(job).accountingReason = reason;
  if (priority === 0 || HOLD_LIKE_CODES.includes(reason.code))
    setHold(state, job, reason === NONE ? HELD_BY_ADMIN : reason);
  else if (priority === undefined) recomputePriority(state, job);
}

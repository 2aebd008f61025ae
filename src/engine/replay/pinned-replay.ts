// A replay in which every job is submitted, becomes eligible, starts and ends when the log says. The schedulers only
// assess the queue, so an error of the model at one time has no effect on any other.

import type { Event } from '../../model/command.ts';
import { getMaxSchedulerIntervalSec } from '../../model/config.ts';
import {
  getWaitEnd,
  type JobLog,
  type RecordedAttempt,
  type RecordedRequest,
  type RecordedSubmission,
} from '../../model/job-log.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import { type Instant, NEVER, UNLIMITED } from '../../model/units.ts';
import { executeCommand } from '../commands/execute.ts';
import { createUsageResetRecurrence } from '../common/calendar.ts';
import { EventQueue } from '../common/event-queue.ts';
import { NodeSet } from '../common/node-set.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { InputEventQueue } from '../event-loop/input-event-queue.ts';
import { countFreeAccrueSlots, getAccrueLimit, setAccrueTime } from '../jobs/accrual.ts';
import { isThrottled, splitTask } from '../jobs/arrays.ts';
import { endPendingJob, endRunningJob, startJob } from '../jobs/lifecycle.ts';
import { requeueRunningJob } from '../jobs/requeue.ts';
import { computeChargedMinutes, computeTestedTres } from '../limits/limit-requests.ts';
import { findViolatedCheck } from '../limits/measures.ts';
import { recomputePriority } from '../priority/priority.ts';
import { Simulation } from '../simulation.ts';
import { replaceRequest } from '../snapshot/restore.ts';
import type { RestoredRequest } from '../snapshot/restored-request.ts';
import { isRunning, type Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { createJob, registerJob } from '../submission/submit.ts';
import { findNextReservationChange, runReservationTimers } from '../timers/reservation-timers.ts';
import { Timers } from '../timers/timers.ts';
import { UsageResets } from '../timers/usage-resets.ts';
import { EligibilityCauses } from './eligibility-causes.ts';
import { createVariantJob, type JobVariant } from './job-variant.ts';
import { PendingRecord } from './pending-record.ts';
import { type Assessment, QueueAssessor } from './queue-assessor.ts';
import { placeRecordedRun, type RecordedPlacement, selectPendingRequest } from './recorded-request.ts';
import type { RecordedWait, WaitCause } from './wait-cause.ts';

/** A recorded start, as the model places it. */
export interface PinnedRun extends RecordedPlacement {
  readonly attempt: RecordedAttempt;
  readonly timeLimitMin: number;
  /** The amounts that the limits test, by TRES index. */
  readonly testedTres: readonly number[];
  /** What should have prevented the start, according to the model. */
  readonly conflict: LimitCheck | 'capacity' | 'unavailable' | undefined;
}

/** A priority is calculated when the queue is sorted. */
class LazyTimers extends Timers {
  protected override calculatePriorities(): void {}
}

/** Within a second, in this order. */
interface Actions {
  /** For records that leave the queue in this second: they see the state in which they last waited. */
  readonly lastAssessments: EventQueue<() => void>;
  readonly ends: EventQueue<() => void>;
  readonly submissions: EventQueue<() => void>;
  readonly starts: EventQueue<() => void>;
}

/** A pass that is due may wait this long for slurmctld's locks. */
const PASS_DELAY_SEC = 3;

export class PinnedReplay {
  /** Has the state at the current time. It must not be advanced, but a fork of it may be. */
  readonly simulation: Simulation;
  readonly assessor: QueueAssessor;
  /** Counts its work apart, since that does not depend on how often the queue is assessed. */
  readonly singleJobAssessor: QueueAssessor;
  /** Complete after `finish`. */
  readonly waits: RecordedWait[] = [];
  readonly runs: PinnedRun[] = [];
  readonly pendingRecords = new Set<PendingRecord>();
  readonly #state: State;
  readonly #log: JobLog;
  readonly #timers: Timers;
  readonly #events = new InputEventQueue([]);
  readonly #actions: Actions = {
    lastAssessments: new EventQueue(),
    ends: new EventQueue(),
    submissions: new EventQueue(),
    starts: new EventQueue(),
  };
  readonly #eligibilityCauses: EligibilityCauses;
  readonly #nextAttempts = new Map<RecordedAttempt, RecordedAttempt>();
  readonly #requestCache = new WeakMap<CompiledConfig, Map<RecordedRequest, Map<string, RestoredRequest>>>();
  #submittedCount = 0;
  /** Whether the last assessment of the queue had a job that waits for nodes. */
  #isContended = false;

  /** The scenario's own jobs, and its commands for jobs, are ignored: the log has their effects. */
  constructor(scenario: Scenario, log: JobLog) {
    const events = scenario.events.filter(({ command }) => !('filter' in command)).map(toNonEvictingEvent);
    const cluster = { ...scenario, jobs: [], events, snapshot: undefined, jobSubmit: undefined };
    this.simulation = new Simulation(cluster, { skipping: false });
    const state = this.simulation.state as State;
    this.#state = state;
    this.#log = log;
    this.assessor = new QueueAssessor(state);
    this.singleJobAssessor = new QueueAssessor(state);
    this.#timers = new LazyTimers(state, new UsageResets(createUsageResetRecurrence(scenario.config, scenario)));
    this.#events.addEvents(events, state.calendar, state.now);
    this.#eligibilityCauses = new EligibilityCauses(log, scenario);
  }

  get #maxLatencySec(): number {
    return getMaxSchedulerIntervalSec(this.#state.cluster.config) + PASS_DELAY_SEC;
  }

  /** The time of the next change in the log or the scenario, or NEVER after the end of the log. */
  get nextChangeTime(): Instant {
    const { ends, submissions, starts } = this.#actions;
    const time = Math.min(
      ends.nextTime,
      submissions.nextTime,
      starts.nextTime,
      this.#log.submissions[this.#submittedCount]?.attempts[0].submit ?? NEVER,
      this.#events.nextEventTime,
      findNextReservationChange(this.#state, false),
    );
    return time > this.#log.end ? NEVER : time;
  }

  /** Applies the changes of second `time`, which must not be later than `nextChangeTime`. */
  advanceTo(time: Instant, beforeStarts?: () => void): void {
    const state = this.#state;
    const { ends, submissions, starts } = this.#actions;
    const runDueActions = (queue: EventQueue<() => void>): void => {
      while (queue.nextTime <= time) queue.pop()();
    };
    state.setTime(time);
    this.#timers.runBeforeJobEnds();
    runDueActions(this.#actions.lastAssessments);
    runDueActions(ends);
    if (state.reservations.length > 0) runReservationTimers(state);
    while (this.#events.nextEventTime <= time) executeCommand(state, this.#events.popEvent());
    while (this.#log.submissions[this.#submittedCount]?.attempts[0].submit <= time)
      this.#submitJob(this.#log.submissions[this.#submittedCount++]);
    runDueActions(submissions);
    if (starts.nextTime <= time) beforeStarts?.();
    // A run can end, and its job can be requeued, in the second in which it starts.
    while (Math.min(submissions.nextTime, starts.nextTime) <= time) {
      runDueActions(submissions);
      if (starts.nextTime <= time) starts.pop()();
      runDueActions(ends);
    }
  }

  /** Sets the cause of every pending record, and returns the assessments of the eligible ones. */
  assessQueue(): Map<PendingRecord, Assessment> {
    const { now } = this.#state;
    const eligibleRecords: PendingRecord[] = [];
    for (const record of this.pendingRecords) {
      const cause = this.#findEligibilityCause(record);
      if (cause === undefined) eligibleRecords.push(record);
      else record.setCause(cause, now);
    }
    for (const record of eligibleRecords) this.#startAccruing(record);
    const byJob = this.assessor.assessJobs(eligibleRecords.map(({ job }) => job));
    const assessments = new Map(eligibleRecords.map((record) => [record, byJob.get(record.job) as Assessment]));
    this.#isContended = false;
    for (const [record, { cause }] of assessments) {
      record.setCause(cause, now);
      this.#isContended ||= cause === 'busy';
    }
    return assessments;
  }

  /** Whether the model would start the job of `record` now, with `variant` if given, before any that competes with it. */
  wouldStart(record: PendingRecord, variant?: JobVariant): boolean {
    const job = variant === undefined ? record.job : createVariantJob(this.#state, record.job, variant);
    if (job.partitionRequests.length === 0 || this.#findEligibilityCause(record) !== undefined) return false;
    const jobs = [...this.pendingRecords].flatMap((other) => {
      if (other === record) return job;
      return this.#findEligibilityCause(other) === undefined ? other.job : [];
    });
    const assessments = this.assessor.assessJobs(jobs);
    const own = assessments.get(job) as Assessment;
    return own.start !== undefined && assessments.values().find((other) => isCompeting(other, own)) === own;
  }

  /** Ends the waits of the jobs that are still pending at `time`. */
  finish(time: Instant): void {
    for (const record of this.pendingRecords) {
      this.#assessIfNew(record, time);
      record.closePeriod(time);
      this.#finishRecord(record);
    }
  }

  #findEligibilityCause(record: PendingRecord): WaitCause | undefined {
    const { job, eligibleTime, submission, nextAttempt } = record;
    const isLate = eligibleTime > this.#state.now;
    if (isLate && nextAttempt.previous !== undefined) return this.#eligibilityCauses.find(submission, nextAttempt);
    if (isThrottled(job)) return 'throttle';
    if (isLate) return this.#eligibilityCauses.find(submission, nextAttempt);
    return job.isPending && !job.isHeld ? undefined : 'hold';
  }

  /** For a record that has waited only between two assessments of the queue. */
  #assessIfNew(record: PendingRecord, time: Instant): void {
    if (record.cause !== undefined || time <= record.accountedUntil) return;
    record.cause = this.#findEligibilityCause(record);
    if (time - record.accountedUntil <= this.#maxLatencySec) record.cause ??= 'latency';
    if (record.cause !== undefined) return;
    const cause = this.singleJobAssessor.assessJobs([record.job]).get(record.job)?.cause;
    record.cause = this.#isContended && (cause === 'unexplained' || cause === 'busy') ? 'priority' : cause;
  }

  /** The tasks of an array accrue together, so that they keep one record. */
  #startAccruing({ job, eligibleTime }: PendingRecord): void {
    const state = this.#state;
    if (job.accrueTime !== undefined) return;
    const limit = getAccrueLimit(job);
    if (state.cluster.weights.accruesAlways) setAccrueTime(state, job, job.submittedAt);
    else if (limit === undefined) setAccrueTime(state, job, eligibleTime);
    else if (countFreeAccrueSlots(state, limit) > 0) setAccrueTime(state, job, state.now);
  }

  #getPendingRequest(user: string, recorded: RecordedRequest): RestoredRequest {
    const { cluster } = this.#state;
    return this.#requestCache
      .getOrInsertComputed(cluster, () => new Map())
      .getOrInsertComputed(recorded, () => new Map())
      .getOrInsertComputed(user, () => selectPendingRequest(cluster, user, recorded));
  }

  #submitJob(submission: RecordedSubmission): void {
    const state = this.#state;
    const { id, user, throttle, attempts } = submission;
    const { now } = state;
    for (const attempt of attempts) if (attempt.previous) this.#nextAttempts.set(attempt.previous, attempt);
    const firstAttempts = attempts.filter(({ previous }) => previous === undefined);
    // Without `sacct -D`, a requeued task has only its last attempt, and so a later submit time.
    const lateAttempts = firstAttempts.filter(({ submit }) => submit > now);
    const ownAttempts = firstAttempts.filter(({ submit }) => submit <= now).sort(compareWaitEnds);
    const last = ownAttempts[ownAttempts.length - 1];
    const restored = this.#getPendingRequest(user, last.request);
    const tasks = [...lateAttempts, ...ownAttempts].map(({ job }) => job.task as number);
    const request =
      last.job.task === undefined ? restored.request : { ...restored.request, array: { tasks, throttle } };
    const spec: JobSpec = { id, at: now, user, runtimeSec: UNLIMITED, exitCode: 0, request };
    const { timeLimitMin, timeMinMin } = request;
    const validated = { ...restored, timeLimitMin, timeMinMin, timeLimitSource: 'user', deadline: undefined } as const;
    const job = createJob(state, spec, request, validated, state.nextJobId++);
    registerJob(state, job);
    if (!state.cluster.weights.isMultifactor) recomputePriority(state, job);
    for (const attempt of lateAttempts) this.#scheduleRequeue(submission, attempt, splitTask(state, job));
    this.#enqueueRecord(new PendingRecord(submission, ownAttempts, job));
  }

  #scheduleRequeue(submission: RecordedSubmission, attempt: RecordedAttempt, job: Job): void {
    const state = this.#state;
    state.modifyJob(job).beginTime = attempt.eligible;
    this.#actions.submissions.add(attempt.submit, () => {
      if (job.isPending) replaceRequest(state, job, this.#getPendingRequest(submission.user, attempt.request));
      state.modifyJob(job).submittedAt = attempt.submit;
      this.#enqueueRecord(new PendingRecord(submission, [attempt], job));
    });
  }

  #enqueueRecord(record: PendingRecord): void {
    const state = this.#state;
    const { lastAssessments, submissions, starts } = this.#actions;
    this.pendingRecords.add(record);
    state.modifyJob(record.job).beginTime = record.eligibleTime;
    record.cause = this.#findEligibilityCause(record);
    for (const attempt of record.attempts) {
      const waitEnd = getWaitEnd(attempt);
      if (waitEnd > state.now && waitEnd < NEVER)
        lastAssessments.add(waitEnd, () => this.#assessIfNew(record, waitEnd));
      if (waitEnd < NEVER) starts.add(waitEnd, () => this.#dequeueAttempt(record));
      if (attempt.eligible <= state.now || attempt.eligible > Math.min(waitEnd, NEVER - 1)) continue;
      submissions.add(attempt.eligible, () => record.setCause(this.#findEligibilityCause(record), state.now));
    }
  }

  /** Starts or cancels the record's next attempt. */
  #dequeueAttempt(record: PendingRecord): void {
    const state = this.#state;
    const { job, nextAttempt: attempt } = record;
    record.dequeueAttempt(state.now);
    // A command of the scenario may have ended the job.
    const task = job.isPending && job.unsplitTaskIndices !== undefined ? splitTask(state, job) : job;
    const run = attempt.start !== undefined && task.isPending ? this.#startRun(record, attempt, task) : undefined;
    const nextAttempt = this.#nextAttempts.get(attempt);
    if (run === undefined && nextAttempt !== undefined) this.#scheduleRequeue(record.submission, nextAttempt, task);
    else if (task.isPending) endPendingJob(state, task, 'CANCELLED');
    if (record.pendingCount > 0) return;
    const isNeverRunnable = record.cause === 'denied' || record.cause === 'impossible';
    this.#finishRecord(record, run && (isNeverRunnable ? record.cause : (run.conflict as WaitCause | undefined)));
  }

  #finishRecord(record: PendingRecord, contradictedCause?: WaitCause): void {
    record.finish(this.#maxLatencySec, contradictedCause);
    this.pendingRecords.delete(record);
    this.waits.push(record);
  }

  #startRun({ submission }: PendingRecord, attempt: RecordedAttempt, job: Job): PinnedRun {
    const state = this.#state;
    const { now, cluster } = state;
    const placement = placeRecordedRun(state, submission.user, attempt, job.partitionRequests);
    const { partitionRequest, allocation } = placement;
    const { MaxTime } = cluster.setup.partitions[partitionRequest.partition];
    const { timeLimitMin = MaxTime, reservation } = attempt.request.inferred;
    const testedTres = computeTestedTres(cluster, partitionRequest, allocation);
    const conflict = findConflict(state, placement, testedTres, timeLimitMin);
    const run = { partitionRequest, allocation, fits: placement.fits, attempt, timeLimitMin, testedTres, conflict };
    this.runs.push(run);
    state.modifyJob(job).runtimeSec = (attempt.end ?? UNLIMITED) - now;
    const runStart = { start: now, partitionRequest, allocation, backfilled: false, reservation };
    startJob(state, job, runStart, timeLimitMin);
    if (attempt.end !== undefined) this.#actions.ends.add(attempt.end, () => this.#endRun(submission, attempt, job));
    return run;
  }

  #endRun(submission: RecordedSubmission, attempt: RecordedAttempt, job: Job): void {
    if (!isRunning(job)) return;
    const nextAttempt = this.#nextAttempts.get(attempt);
    if (nextAttempt === undefined) endRunningJob(this.#state, job, 'COMPLETED');
    else this.#scheduleRequeue(submission, nextAttempt, requeueRunningJob(this.#state, job, true));
  }
}

/** Whether a start of `other` could take the nodes of `own`, or use up one of its limits. */
function isCompeting(other: Assessment, own: Assessment): boolean {
  if (other.start === undefined || own.start === undefined) return false;
  const { preSelectChecks, postSelectChecks } = own.partitionRequest.limits;
  const isShared = ({ limit, counterId }: LimitCheck): boolean =>
    limit.scope !== 'job' && other.partitionRequest.limits.counterIds.includes(counterId);
  return other.start.nodes.overlaps(own.start.nodes) || [...preSelectChecks, ...postSelectChecks].some(isShared);
}

function compareWaitEnds(a: RecordedAttempt, b: RecordedAttempt): number {
  return Math.min(getWaitEnd(a), NEVER) - Math.min(getWaitEnd(b), NEVER);
}

/** The log has the ends of the jobs on a node that went down. */
function toNonEvictingEvent(event: Event): Event {
  const { command } = event;
  const isDown = command.kind === 'update-nodes' && command.state === 'DOWN';
  return isDown ? { ...event, command: { ...command, state: 'DRAIN' } } : event;
}

function findConflict(
  state: State,
  { partitionRequest, allocation, fits }: RecordedPlacement,
  tres: readonly number[],
  timeLimitMin: number,
): PinnedRun['conflict'] {
  if (!fits) return 'capacity';
  if (allocation.shares.some(({ node }) => !state.availableNodes.has(node))) return 'unavailable';
  const { preSelectChecks, postSelectChecks } = partitionRequest.limits;
  if (preSelectChecks.length + postSelectChecks.length === 0) return undefined;
  return findViolatedCheck(state, [...preSelectChecks, ...postSelectChecks], {
    tres,
    timeMin: computeChargedMinutes(state, partitionRequest, timeLimitMin),
    nodes: NodeSet.of(
      state.cluster.hardware.nodeCount,
      allocation.shares.map(({ node }) => node),
    ),
  });
}

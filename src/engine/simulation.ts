// The event loop. It simulates only the seconds in which something is due. Within a second, the order is fixed.

import type { Caveat } from '../model/caveat.ts';
import type { Event } from '../model/command.ts';
import { computeActiveSec, type JobRecord, type Outcome } from '../model/outcome.ts';
import type { JobRef } from '../model/request.ts';
import type { JobSpec, Scenario } from '../model/scenario.ts';
import { type Instant, NEVER } from '../model/units.ts';
import { updateGangState } from './admission/gang.ts';
import { executeCommand } from './commands/execute.ts';
import { replaceSetup } from './commands/setup.ts';
import { createUsageResetRecurrence } from './common/calendar.ts';
import { CompiledConfig } from './config/compiled-config.ts';
import { type Additions, appendJobCaveats, checkAdditions, createMissingUsers } from './event-loop/additions.ts';
import { createApproximateConfig, endJobsEarly } from './event-loop/approximation.ts';
import { type Controller, createReferenceController } from './event-loop/controller.ts';
import { EndlessRunDetector } from './event-loop/endless-run-detector.ts';
import { InputEventQueue } from './event-loop/input-event-queue.ts';
import { RecordIndex } from './event-loop/record-index.ts';
import { computeReactionSec, StallDetector } from './event-loop/stall-deadline.ts';
import { createFastController } from './fast-path/fast-controller.ts';
import type { Optimization } from './fast-path/optimizations.ts';
import { endDueCompletions } from './jobs/completion.ts';
import { updateHetJobs } from './jobs/het-jobs.ts';
import { scheduleEnd } from './jobs/lifecycle.ts';
import { addTransientStates, updateReasonHistories, writeRecords } from './jobs/records.ts';
import { copyBudgetUsage, hasBudgetEvent } from './limits/charges.ts';
import type { Scheduler } from './scheduler/scheduler.ts';
import { restorePower } from './snapshot/power.ts';
import { restoreSnapshot } from './snapshot/restore.ts';
import { createFilterState, listFilterCaveats } from './state/filter-state.ts';
import { forkState, type Subset } from './state/fork.ts';
import { isRunning, type Job } from './state/job.ts';
import type { ReadonlyState } from './state/readonly-state.ts';
import { type EngineOptions, State } from './state/state.ts';
import { registerBootedNodes, scanNodePower } from './timers/power-save.ts';
import { findNextReservationChange, runReservationTimers } from './timers/reservation-timers.ts';
import { findNextJobEnd } from './timers/timers.ts';
import { UsageResets } from './timers/usage-resets.ts';

export type { Additions };

export interface SimulationOptions extends Partial<EngineOptions> {
  /** False runs the reference scheduler, which gives the same results much more slowly. The default is true. */
  readonly skipping?: boolean;
  /** For benchmarks and tests: the optimizations to leave out while `skipping`. */
  readonly disabledOptimizations?: readonly Optimization[];
}

const DEFAULT_OPTIONS: Required<SimulationOptions> = {
  reasons: false,
  estimates: false,
  journal: false,
  skipping: true,
  disabledOptimizations: [],
};

/** The library exports Simulation to JavaScript, which has no type checker. */
function compileScenario(scenario: Scenario): CompiledConfig {
  if (!Array.isArray(scenario?.nodes)) throw new TypeError('scenario must be a scenario from load or parse');
  return new CompiledConfig(scenario);
}

export class Simulation {
  readonly scheduler: Scheduler;
  readonly #state: State;
  readonly #options: Required<SimulationOptions>;
  readonly #controller: Controller;
  readonly #input: InputEventQueue;
  readonly #resets: UsageResets;
  #scenario: Scenario;
  #addedJobs: JobSpec[] = [];
  #addedCaveats: Caveat[] = [];
  #maxJobId: number | undefined = undefined;
  #refusedEvents: Outcome['refusedEvents'][number][] = [];
  #stallDetector = new StallDetector();
  #endlessRunDetector = new EndlessRunDetector();
  /** Whether simulating the scenario again would give the same past. */
  #isReproducible = true;
  /** What has yet to run in the current second: all due passes, or only the one that a later submission requests. */
  #remainingPasses: 'due' | 'requested' | undefined = undefined;
  #isPassRequestedByJobEnd = false;
  #endListener: ((record: JobRecord) => void) | undefined = undefined;
  #isInListener = false;
  #recordIndex: RecordIndex | undefined = undefined;

  /** `basis` is the simulation that `fork` copies, or the scenario's configuration if it is compiled already. */
  constructor(
    scenario: Scenario,
    options: SimulationOptions = {},
    basis: Simulation | CompiledConfig = compileScenario(scenario),
    subset?: Subset,
  ) {
    const source = basis instanceof CompiledConfig ? undefined : basis;
    const givenOptions = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
    this.#options = { ...(source === undefined ? DEFAULT_OPTIONS : source.#options), ...givenOptions };
    const { reasons, estimates, journal, skipping, disabledOptimizations } = this.#options;
    const engineOptions = { reasons, estimates, journal };
    this.#scenario = scenario;
    this.#state =
      basis instanceof CompiledConfig
        ? new State(basis, scenario, engineOptions)
        : forkState(basis.state, engineOptions, subset);
    this.#resets =
      source === undefined
        ? new UsageResets(createUsageResetRecurrence(scenario.config, scenario))
        : source.#resets.copy();
    this.#controller = skipping
      ? createFastController(this.#state, this.#resets, disabledOptimizations)
      : createReferenceController(this.#state, this.#resets);
    this.scheduler = this.#controller.scheduler;
    if (source === undefined) {
      this.#input = this.#loadScenario();
      this.#addEvents(scenario.events);
      return;
    }
    this.scheduler.continueFrom(source.scheduler);
    this.#input = source.#input.copy();
    this.#addedJobs = source.#addedJobs.slice();
    this.#addedCaveats = source.#addedCaveats.slice();
    this.#maxJobId = source.#maxJobId;
    this.#refusedEvents = source.#refusedEvents.slice();
    this.#stallDetector = source.#stallDetector.copy();
    this.#endlessRunDetector = source.#endlessRunDetector.copy();
    this.#isReproducible = source.#isReproducible;
    this.#remainingPasses = source.#remainingPasses;
    this.#isPassRequestedByJobEnd = source.#isPassRequestedByJobEnd;
    if (this.#remainingPasses !== undefined) this.#state.isPassRequested = source.#state.isPassRequested;
  }

  /** For queries. */
  get state(): ReadonlyState {
    return this.#state;
  }

  /** The last second that was simulated. */
  get now(): Instant {
    return this.#state.now;
  }

  /** Includes the jobs and events that were added or submitted since. */
  get scenario(): Scenario {
    if (this.#addedJobs.length > 0) {
      const jobs = [...this.#scenario.jobs, ...this.#addedJobs].sort((a, b) => a.at - b.at);
      this.#scenario = {
        ...this.#scenario,
        jobs,
        caveats: appendJobCaveats(this.#scenario.caveats, this.#addedCaveats),
      };
      this.#addedJobs = [];
      this.#addedCaveats = [];
    }
    return this.#scenario;
  }

  /** Whether a job that is submitted now misses the passes of this second. */
  get hasRunPasses(): boolean {
    return this.#remainingPasses !== 'due' && this.nextSubmitTime === this.now;
  }

  /** `now`, or the first second if none has been simulated yet. */
  get nextSubmitTime(): Instant {
    return Math.max(this.now, 0, (this.#scenario.snapshot?.at ?? -1) + 1);
  }

  /** One above the highest id of any job, including those that are not submitted yet. */
  get nextJobId(): number {
    this.#maxJobId ??= this.scenario.jobs.reduce((maxId, { id }) => Math.max(maxId, id), 0);
    return Math.floor(this.#maxJobId) + 1;
  }

  get progress(): { readonly submitted: number; readonly total: number } {
    return { submitted: this.#input.submittedCount, total: this.#input.totalCount };
  }

  get refusedEvents(): Outcome['refusedEvents'] {
    return this.#refusedEvents;
  }

  /** An independent copy, which continues as this simulation would. */
  fork(options: SimulationOptions = {}): Simulation {
    return new (this.constructor as typeof Simulation)(this.#scenario, options, this);
  }

  /** A fork for a long queue, which has only the jobs with `ids`, and a cheaper backfill. */
  forkApproximation(ids: ReadonlySet<number>): Simulation {
    const subset = { ids, cluster: createApproximateConfig(this.#state, ids) };
    const fork = new Simulation(this.#scenario, { reasons: false, estimates: false }, this, subset);
    fork.#isReproducible = false;
    return fork;
  }

  /** Appends jobs and events to the scenario. They must be later than `now`, and the jobs must have new ids. */
  add(additions: Additions): this {
    checkAdditions(additions);
    const { jobs = [], events = [] } = additions;
    if (jobs.length > 0) this.#checkIds(jobs);
    if ([...jobs, ...events].some((item) => 'at' in item && item.at <= this.now)) {
      throw new RangeError(`A simulation that has played second ${this.now} can only be given later jobs and events`);
    }
    // Budget usage is tracked only once there is a budget, so the first one needs the past to be simulated again.
    const needsBudgetUsage = !this.#state.tracksBudgets && hasBudgetEvent(events);
    if (needsBudgetUsage && !this.#isReproducible)
      throw new RangeError('A first budget must be added before a simulation is made approximate');
    this.#addMissingUsers(additions);
    this.#input.addJobs(jobs);
    this.#addEvents(events);
    for (const job of jobs) this.#appendJob(job);
    this.#scenario = { ...this.#scenario, events: [...this.#scenario.events, ...events] };
    if (needsBudgetUsage) copyBudgetUsage(this.#state, new Simulation(this.scenario).runUntil(this.now).state);
    return this;
  }

  /**
   * Submits a job at `nextSubmitTime`, and appends it to the scenario with its `caveats`. Its id must be new. The
   * scheduler sees the job when the simulation next advances.
   */
  protected submitSpec(spec: JobSpec, caveats: readonly Caveat[]): void {
    this.#checkIds([spec]);
    if (spec.at > this.now) {
      if (spec.at > this.now + 1) this.runUntil(spec.at - 1);
      this.#beginSecond(this.scheduler.advanceToNextPass(spec.at));
    }
    if (!this.#state.cluster.userIndex.has(spec.user)) this.#addMissingUsers({ jobs: [spec] });
    for (const caveat of caveats) this.#addedCaveats.push({ ...caveat, jobs: [spec.id] });
    const addedSpec = this.#remainingPasses === undefined ? { ...spec, followsPasses: true } : spec;
    this.#remainingPasses ??= 'requested';
    this.#appendJob(addedSpec);
    this.#input.submittedCount++;
    this.#submitJob(addedSpec);
    this.#resetRunEndDetectors();
  }

  /** `listener` is called in the second in which a job ends, and may call `submitSpec` or `add`. Forks omit it. */
  protected setEndListener(listener: (record: JobRecord) => void): void {
    this.#endListener = listener;
    this.#state.unreportedEnds ??= [];
  }

  /** Like `findJobRecord`, but in constant time. An array's id refers to its last task, as in Slurm. */
  protected getJobRecord(ref: JobRef): JobRecord | undefined {
    this.#recordIndex ??= new RecordIndex(this.#state);
    return this.#recordIndex.findRecord(ref);
  }

  /** Whether nothing more can happen. */
  protected get isSettled(): boolean {
    return this.#findNextOneTimeEvent() === NEVER && this.now >= this.#getStallDeadline();
  }

  /** Replaces the run times of the pending and running jobs. A job that has already run longer ends in the next second. */
  assumeRuntimes(getRuntimeSec: (job: Job) => number): this {
    const state = this.#state;
    this.#isReproducible = false;
    for (const job of state.listLiveJobs()) {
      state.modifyJob(job).runtimeSec = Math.max(
        getRuntimeSec(job),
        isRunning(job) && !job.run.isConfiguring ? computeActiveSec(job.run, job.run.scriptStart, state.now) + 1 : 1,
      );
      if (isRunning(job)) scheduleEnd(state, job);
    }
    return this;
  }

  /** Simulates until nothing more can happen. */
  run(): this {
    this.advance(Number.POSITIVE_INFINITY);
    return this;
  }

  /** Simulates up to and including the second `time`. */
  runUntil(time: Instant): this {
    if (typeof time !== 'number' || Number.isNaN(time))
      throw new TypeError("runUntil takes seconds; parseTime reads a time such as '20m'");
    this.advance(Number.POSITIVE_INFINITY, Math.floor(time));
    return this;
  }

  /** Simulates at most `stepCount` seconds in which something is due. Returns whether more is left. */
  advance(stepCount: number, until?: Instant): boolean {
    const state = this.#state;
    if (this.#isInListener) throw new RangeError('a listener cannot advance the simulation that has called it');
    this.#finishSecond();
    for (let step = 0; step < stepCount; step++) {
      const eventTime = this.#findNextOneTimeEvent();
      const endTime = Math.min(NEVER - 1, until ?? (eventTime < NEVER ? NEVER : this.#getStallDeadline()));
      if (state.now >= endTime || (until === undefined && this.#endlessRunDetector.isEndless)) return false;
      const periodicTime = Math.min(findNextReservationChange(state, false), this.#controller.timers.findNextTime());
      const dueTime = Math.min(eventTime, this.#input.nextEventTime, periodicTime, endTime);
      this.#simulateSecond(this.scheduler.advanceToNextPass(Math.max(state.now + 1, dueTime)));
      if (state.now >= eventTime) this.#stallDetector.lastEventTime = state.now;
    }
    return true;
  }

  /**
   * An approximation that jumps to `time`, or to the next change of a reservation. Everything that was due in between
   * happens late. To compensate, the jobs that would end within `earlyEndSec` after the jump end with it.
   */
  jumpTo(time: Instant, earlyEndSec = 0): void {
    const state = this.#state;
    const nextTime = Math.min(time, findNextReservationChange(state, false));
    this.#isReproducible = false;
    if (earlyEndSec > 0) endJobsEarly(state, nextTime, earlyEndSec);
    this.#simulateSecond(nextTime);
  }

  outcome(): Outcome {
    const state = this.#state;
    const settled = this.isSettled;
    const liveJobs = state.listLiveJobs();
    const records = liveJobs.length + state.completions.length === 0 ? state.records : state.records.slice();
    for (const job of liveJobs) writeRecords(state, job, job.isPending ? 'PENDING' : 'RUNNING', records);
    addTransientStates(state, records);
    if (settled && !state.options.reasons && liveJobs.some((job) => job.isPending)) this.#fillInReasons(records);
    const jobs = records as JobRecord[];
    const isSorted = jobs.every((job, index) => index === 0 || jobs[index - 1].spec.id <= job.spec.id);
    return {
      until: settled ? Math.max(state.lastJobActivityTime, 0) : state.now,
      settled,
      jobs: isSorted ? jobs.slice() : jobs.toSorted((a, b) => a.spec.id - b.spec.id),
      tresNames: state.cluster.tres.names,
      refusedEvents: this.#refusedEvents.slice(),
      caveats: listFilterCaveats(state),
      passes: { ...this.scheduler.passCounts },
    };
  }

  #simulateSecond(time: Instant): void {
    this.#beginSecond(time);
    this.#finishSecond();
  }

  /** In order: priorities, ends of jobs, reservations, commands, submissions. */
  #beginSecond(time: Instant): void {
    const state = this.#state;
    const { timers } = this.#controller;
    const input = this.#input;
    state.setTime(time);
    timers.runBeforeJobEnds();
    endDueCompletions(state);
    if (state.power !== undefined) registerBootedNodes(state, state.power);
    timers.endDueJobs();
    if (state.hetJobs.size > 0) updateHetJobs(state);
    updateGangState(state);
    this.#isPassRequestedByJobEnd = state.isPassRequested;
    state.isPassRequested = false;
    if (state.reservations.length > 0) runReservationTimers(state);
    timers.sweepPendingJobs();
    while (input.nextEventTime <= time) this.#executeEvent(input.popEvent());
    this.#remainingPasses = 'due';
    while (input.nextJobTime <= time) {
      const spec = input.popJob();
      if (spec.followsPasses) this.#runPasses();
      this.#remainingPasses ??= 'requested';
      this.#submitJob(spec);
    }
  }

  /** A pass can end a job, whose listener can submit another, which requests another pass. */
  #finishSecond(): void {
    const state = this.#state;
    for (;;) {
      if (state.unreportedEnds?.length) this.#reportEnds(state.unreportedEnds);
      if (this.#remainingPasses === undefined) break;
      this.#runPasses();
    }
    if (state.jobsWithNewReason.length > 0) updateReasonHistories(state);
  }

  /** The main scheduler, then backfill. */
  #runPasses(): void {
    const state = this.#state;
    if (this.#remainingPasses === 'due') {
      if (state.hetJobs.size > 0) updateHetJobs(state);
      const isTimerPass = state.isPassRequested;
      state.isPassRequested ||= this.#isPassRequestedByJobEnd;
      this.scheduler.runDuePasses(isTimerPass);
    } else this.scheduler.runRequestedPass();
    if (state.power !== undefined) {
      scanNodePower(state, state.power);
      // The scan can wake the schedulers, whose jobs can need more nodes.
      this.scheduler.runRequestedPass();
      this.scheduler.runDueCycle();
      scanNodePower(state, state.power);
    }
    this.#remainingPasses = undefined;
  }

  #submitJob(spec: JobSpec): void {
    this.#recordIndex?.addNextSubmission(spec);
    this.#controller.submitter.submit(spec);
  }

  /** If the listener throws, the remaining `records` are reported when the simulation next advances. */
  #reportEnds(records: JobRecord[]): void {
    let reportedCount = 0;
    this.#isInListener = true;
    try {
      while (reportedCount < records.length) this.#endListener?.(records[reportedCount++]);
    } finally {
      records.splice(0, reportedCount);
      this.#isInListener = false;
    }
  }

  #executeEvent(event: Event): void {
    const state = this.#state;
    state.journal?.beginCommand({ at: state.now, event, firstJobId: state.nextJobId });
    const refusal = executeCommand(state, event);
    if (state.hetJobs.size > 0) updateHetJobs(state);
    updateGangState(state);
    state.journal?.endCommand(refusal === undefined);
    if (refusal !== undefined) this.#refusedEvents.push({ at: state.now, event, refusal });
    if (this.#input.hasOnlyRecurringEvents) this.#endlessRunDetector.recordEvent(state);
  }

  /** Restores the snapshot, if there is one, and returns the jobs that are submitted after it. */
  #loadScenario(): InputEventQueue {
    const scenario = this.#scenario;
    const { snapshot, jobs, events } = scenario;
    const restoredCount = snapshot === undefined ? 0 : jobs.findLastIndex(({ at }) => at <= snapshot.at) + 1;
    // Usage has to be tracked before an event sets a budget on it.
    this.#state.tracksBudgets ||= hasBudgetEvent(events);
    this.#state.filter = createFilterState(scenario, this.#state.options.reasons);
    if (this.#state.cluster.hasPowerSaving) restorePower(this.#state, snapshot);
    const caveats = snapshot
      ? restoreSnapshot(this.#state, this.scheduler, snapshot, jobs.slice(0, restoredCount))
      : [];
    // `scenario` already has these caveats if it comes from another simulation.
    const knownKeys = new Set(caveats.length > 0 ? scenario.caveats.map((caveat) => JSON.stringify(caveat)) : []);
    const added = caveats.filter((caveat) => !knownKeys.has(JSON.stringify(caveat)));
    if (added.length > 0) this.#scenario = { ...scenario, caveats: [...scenario.caveats, ...added] };
    return new InputEventQueue(jobs, restoredCount);
  }

  /** Without `reasons`, those that no decision reads are not exact, so a fork runs a few passes that keep them. */
  #fillInReasons(records: (JobRecord | undefined)[]): void {
    const { state } = this.fork({ reasons: true }).runUntil(this.now + computeReactionSec(this.#state));
    for (const job of state.listPendingJobs()) {
      for (const taskIndex of job.taskIndices) {
        const index = job.submission.firstRecordIndex + taskIndex;
        records[index] = { ...(records[index] as JobRecord), reason: job.reason };
      }
    }
  }

  #addMissingUsers(additions: Additions): void {
    const { cluster } = this.#state;
    const users = createMissingUsers(cluster, this.#scenario.newcomer, additions);
    if (users.length === 0) return;
    replaceSetup(this.#state, { ...cluster.setup, users: [...cluster.setup.users, ...users] });
    this.#scenario = { ...this.#scenario, users: [...this.#scenario.users, ...users] };
  }

  #appendJob(job: JobSpec): void {
    this.#maxJobId = Math.max(this.nextJobId - 1, job.id);
    this.#addedJobs.push(job);
  }

  #checkIds(jobs: readonly JobSpec[]): void {
    const ids = new Set<number>();
    const areAllAboveMax = jobs.every(({ id }) => id >= this.nextJobId);
    const duplicate =
      jobs.find(({ id }) => ids.size === ids.add(id).size) ??
      (areAllAboveMax ? undefined : this.scenario.jobs.find(({ id }) => ids.has(id)));
    if (duplicate !== undefined) throw new RangeError(`Another job has the id ${duplicate.id}`);
  }

  #addEvents(events: readonly Event[]): void {
    this.#input.addEvents(events, this.#state.calendar, this.#state.now);
    this.#resetRunEndDetectors();
  }

  #resetRunEndDetectors(): void {
    this.#stallDetector = this.#stallDetector.copy();
    if (this.#endlessRunDetector.eventCount > 0) this.#endlessRunDetector = new EndlessRunDetector();
  }

  #findNextOneTimeEvent(): Instant {
    const state = this.#state;
    const input = this.#input;
    return Math.min(
      input.nextJobTime,
      input.nextOneTimeEventTime,
      findNextJobEnd(state),
      state.completions.length === 0 ? NEVER : state.completions[0].until,
      state.power?.nextTime ?? NEVER,
      findNextReservationChange(state, true),
    );
  }

  #getStallDeadline(): Instant {
    return this.#stallDetector.getDeadline(this.#state, this.#input, this.#resets.nextTime);
  }
}

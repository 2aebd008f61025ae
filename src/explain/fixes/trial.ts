// Simulates a fix candidate on a fork.

import { findJobRecord, findLiveJob, findSubmission, type ReadonlyState, type Simulation } from '../../engine/query.ts';
import { getMaxSchedulerIntervalSec } from '../../model/config.ts';
import { getSubmittedId } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import type { JobRef } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import { WaitMonitor } from '../lookahead.ts';
import type { WorkBudget } from '../work-budget.ts';
import type { FixCandidate, FixSteps } from './fix.ts';
import { createSteps } from './steps.ts';
import type { FixTarget } from './target.ts';

/** The number of trials that run even if the budget is exhausted. */
const MIN_TRIAL_COUNT = 2;

export function getNextJobId({ jobs }: Scenario): number {
  return getSubmittedId(jobs.reduce((maxId, { id }) => Math.max(maxId, id), 0)) + 1;
}

export interface Trial {
  readonly candidate: FixCandidate;
  readonly steps: FixSteps;
  /** The simulation at or after `start`. */
  readonly fork: Simulation;
  /** The queried job, under its new id if it was resubmitted. */
  readonly ref: JobRef;
  readonly record: JobRecord;
  readonly start: Instant;
}

function countPending(state: ReadonlyState, ref: JobRef): number {
  return ref.task === undefined
    ? (findSubmission(state, ref)?.pendingCount ?? 0)
    : Number(findLiveJob(state, ref)?.isPending ?? 0);
}

/** Runs the trials for one job. */
export class TrialRunner {
  readonly target: FixTarget;
  /** The time within which both schedulers react to a change. */
  readonly roundSec: number;
  /** The earliest time at which a trial was abandoned because the budget was exhausted. */
  searchedTo: Instant | undefined;

  readonly #newId: number;
  /** The simulation without a fix, one second before each key. */
  readonly #baselines: Map<Instant, Simulation>;
  #trialCount = 0;

  constructor(target: FixTarget) {
    const { simulation, state } = target.context;
    this.target = target;
    this.roundSec = getMaxSchedulerIntervalSec(state.cluster.config);
    this.#newId = getNextJobId(simulation.scenario);
    this.#baselines = new Map([[target.at, simulation]]);
  }

  /** The simulation without a fix, one second before `time`. The caller must not advance it. */
  getBaseline(time: Instant, workBudget: WorkBudget): Simulation {
    const nearest = Math.max(...this.#baselines.keys().filter((key) => key <= time));
    if (nearest < time) {
      const fork = workBudget.fork(this.#baselines.get(nearest) as Simulation);
      while (workBudget.advance(fork, time - 1));
      this.#baselines.set(time, fork);
    }
    return this.#baselines.get(time) as Simulation;
  }

  /** Like `simulate`, unless the root budget is exhausted. */
  run(candidate: FixCandidate, latestStart: Instant, workBudget: WorkBudget, at?: Instant): Trial | undefined {
    if (workBudget.isRootExhausted && this.#trialCount >= MIN_TRIAL_COUNT) return this.#abandon(this.target.at);
    return this.simulate(candidate, latestStart, workBudget, at);
  }

  /** Applies the candidate at `at`. Undefined unless Slurm accepts every command and the job starts by `latestStart`. */
  simulate(
    candidate: FixCandidate,
    latestStart: Instant,
    workBudget: WorkBudget,
    at = candidate.notBefore ?? this.target.at,
  ): Trial | undefined {
    const { target } = this;
    const steps = createSteps(target, candidate, at, this.#newId);
    if (steps === undefined) return undefined;
    const baseline = this.getBaseline(at, workBudget);
    if (!this.#hasSamePendingJobs(baseline.state, steps)) return undefined;
    this.#trialCount++;
    const { commands, submission } = steps;
    const user = candidate.by === 'user' ? target.spec.user : undefined;
    const events = commands.map((command) => ({ at, command, user, text: '' }));
    const fork = workBudget
      .fork(baseline)
      .add({ events, jobs: submission && [submission.spec] })
      .runUntil(at);
    if (fork.refusedEvents.some(({ event }) => events.some((fixEvent) => fixEvent === event))) return undefined;
    const tasks = submission?.spec.request.array?.tasks;
    const task = tasks?.find((index) => index === target.ref.task) ?? tasks?.[0];
    const ref = submission ? { id: submission.spec.id, task } : target.ref;
    const monitor = new WaitMonitor(fork, [ref]);
    while (!monitor.isDone) {
      const isPending = findLiveJob(fork.state, ref)?.isAwaitingStart;
      // One round of scheduler passes runs even if the budget is exhausted.
      if (workBudget.isExhausted && isPending && fork.now >= at + this.roundSec) return this.#abandon(fork.now);
      if (!workBudget.advance(fork, isPending && latestStart < Infinity ? latestStart : undefined)) break;
    }
    const record = findJobRecord(fork.state, ref);
    const start = findLiveJob(fork.state, ref)?.isAwaitingStart ? undefined : record?.run?.start;
    return record !== undefined && start !== undefined && start <= latestStart
      ? { candidate, steps, fork, ref, record, start }
      : undefined;
  }

  /** False if a job that the steps edit or cancel has started since they were written. */
  #hasSamePendingJobs(state: ReadonlyState, { commands, editedJobs }: FixSteps): boolean {
    const { context, job, ref } = this.target;
    const cancelled = commands.flatMap((command) => (command.kind === 'cancel' ? (command.filter.jobs ?? []) : []));
    const edited = editedJobs.length > 1 ? [{ id: editedJobs[0].id }] : editedJobs;
    return [...(job ? [ref] : []), ...edited, ...cancelled].every(
      (jobRef) => countPending(state, jobRef) === countPending(context.state, jobRef),
    );
  }

  #abandon(time: Instant): undefined {
    this.searchedTo = Math.min(this.searchedTo ?? time, time);
    return undefined;
  }
}

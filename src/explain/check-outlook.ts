// What follows the first start of a job that `check` considers: the other tasks of its array, and an early end.

import {
  computeReactionSec,
  findExhaustedBudget,
  findJobRecord,
  findLiveJob,
  QueryContext,
  type Simulation,
} from '../engine/query.ts';
import type { JobState } from '../model/outcome.ts';
import type { JobRef } from '../model/request.ts';
import { type Instant, MINUTE } from '../model/units.ts';
import type { Blocker } from './blocker.ts';
import { findJobBlockers } from './job-blockers.ts';
import type { JobExplanation } from './job-explanation.ts';
import { getLimitSettingPath } from './limit-owner.ts';
import type { WorkBudget } from './work-budget.ts';

/** Set if only some tasks of an array start together with the first. */
export interface PartialStart {
  readonly taskCount: number;
  readonly startedCount: number;
  /** The blockers, at `at`, of the first task that remains pending. */
  readonly blockers: readonly Blocker[];
  readonly at: Instant;
}

/** Set if Slurm stops the job before the time limit that it requests. */
export interface EarlyEnd {
  readonly afterSec: number;
  /** `PENDING` if it is requeued. */
  readonly state: JobState;
  /** Whether Slurm lowers its time limit as it starts, which `--time-min` and `--deadline` allow. */
  readonly isShortened: boolean;
  /** The limit on TRES minutes or wall time that it exhausts, in minutes. */
  readonly budget?: { readonly setting: string; readonly resource?: string; readonly limit: number };
}

export interface RunOutlook {
  readonly partialStart?: PartialStart;
  readonly earlyEnd?: EarlyEnd;
}

/** `submitted` is at the submission time. An early end is not detected once `workBudget` is exhausted. */
export function computeOutlook(
  submitted: Simulation,
  { job: ref, prediction, spec, effectiveRequest }: JobExplanation,
  workBudget: WorkBudget,
): RunOutlook {
  const start = prediction.interruptedStart ?? prediction.start;
  if (start === undefined || effectiveRequest === undefined) return {};
  const { state, scenario } = submitted;
  const { array, timeMinMin, deadline, reservation } = spec.request;
  const canEndEarly =
    state.tracksBudgets ||
    state.cluster.hasJobMinutesLimit ||
    state.cluster.hasPreemption ||
    scenario.events.length > 0 ||
    (timeMinMin ?? deadline ?? reservation) !== undefined;
  if (array === undefined && !canEndEarly) return {};
  const atStart = submitted.fork({ reasons: false }).runUntil(start);
  return {
    partialStart: array && findPartialStart(atStart.fork(), ref.id, array.tasks.length),
    earlyEnd: canEndEarly ? findEarlyEnd(atStart, ref, effectiveRequest.timeLimitMin, workBudget) : undefined,
  };
}

function findPartialStart(simulation: Simulation, id: number, taskCount: number): PartialStart | undefined {
  const { state } = simulation;
  // One pass starts a bounded number of tasks, so those that only wait for the next pass count as started.
  for (;;) {
    const pending = state.submissions.get(id)?.members.filter((job) => job.isPending) ?? [];
    if (pending.length === 0) return undefined;
    const pendingCount = pending.reduce((sum, job) => sum + job.taskCount, 0);
    const { blockers } = findJobBlockers(new QueryContext(simulation), pending[0]);
    const result = { taskCount, startedCount: taskCount - pendingCount, blockers, at: state.now };
    if (blockers[0].cause !== 'next-pass') return result;
    const previousRunningCount = state.submissions.get(id)?.runningCount;
    simulation.runUntil(state.now + computeReactionSec(state) / 2);
    if (state.submissions.get(id)?.runningCount === previousRunningCount) return result;
  }
}

function findEarlyEnd(
  simulation: Simulation,
  ref: JobRef,
  timeLimitMin: number,
  workBudget: WorkBudget,
): EarlyEnd | undefined {
  const { state } = simulation;
  const job = findLiveJob(state, ref);
  if (job?.run === undefined) return undefined;
  const currentRun = job.run;
  const limitEnd = currentRun.start + timeLimitMin * MINUTE;
  while (job.run === currentRun && findLiveJob(state, ref) === job && state.now < limitEnd)
    if (workBudget.isExhausted || !workBudget.advance(simulation)) return undefined;
  const record = findJobRecord(state, ref);
  const run = record?.requeuedRuns[0] ?? record?.run;
  if (record === undefined || run?.end === undefined || run.end >= limitEnd) return undefined;
  const afterSec = run.end - currentRun.start;
  const isShortened = run.timeLimitMin < timeLimitMin && afterSec >= run.timeLimitMin * MINUTE;
  const check =
    record.state === 'TIMEOUT' && !isShortened
      ? findExhaustedBudget(state, currentRun.partitionRequest, run.tres, afterSec)
      : undefined;
  return {
    afterSec,
    state: record.requeuedRuns.length > 0 ? 'PENDING' : record.state,
    isShortened,
    budget: check && {
      setting: getLimitSettingPath(check),
      resource: state.cluster.tres.names[check.tres],
      limit: check.max,
    },
  };
}

// Builds the periods of one job's wait from samples of its state.

import { computeReactionSec, findLiveJob, type QueryContext, type RunningJob } from '../engine/query.ts';
import type { JobRecord } from '../model/outcome.ts';
import { type Blocker, getCauseKey } from './blocker.ts';
import { findBootBlockers } from './blockers/node-lifecycle.ts';
import { findJobBlockers } from './job-blockers.ts';
import { explainJob, type JobExplanation, type WaitPeriod } from './job-explanation.ts';
import type { OutcomeIndex } from './lookahead.ts';

interface PeriodEntry {
  period: WaitPeriod;
  /** The explanation at the start of the period, or once Slurm's Reason matched one of its blockers. */
  explanation: JobExplanation;
  isReasonCurrent: boolean;
}

function getPeriodKey([mainBlocker]: readonly Blocker[]): string {
  return mainBlocker?.cause === 'dependency'
    ? `${getCauseKey(mainBlocker)} ${mainBlocker.chain[0]?.job.id}`
    : getCauseKey(mainBlocker);
}

function getWaitSec({ period: { from, to = Number.MAX_SAFE_INTEGER, blockers } }: PeriodEntry): number {
  return blockers.length === 0 ? 0 : to - from;
}

export class WaitHistory {
  readonly #entries: PeriodEntry[] = [];
  /** The explanation of a job that never waited. */
  #firstExplanation: JobExplanation | undefined;
  readonly record: JobRecord;
  readonly outcomes: OutcomeIndex;

  constructor(record: JobRecord, outcomes: OutcomeIndex) {
    this.record = record;
    this.outcomes = outcomes;
  }

  /** The explanation of the longest period, with all `periods`. Requires at least one call of `addSample`. */
  get explanation(): JobExplanation {
    const [longest] = this.#entries.toSorted((a, b) => getWaitSec(b) - getWaitSec(a));
    return {
      ...(longest?.explanation ?? (this.#firstExplanation as JobExplanation)),
      periods: this.#entries.map(({ period }) => period),
    };
  }

  /** `context` must be later than in the previous call. */
  addSample(context: QueryContext): void {
    const { record } = this;
    const { now } = context.state;
    const createExplanation = (): JobExplanation => explainJob(context, record, this.outcomes);
    const job = findLiveJob(context.state, { id: record.spec.id, task: record.task });
    const lastEntry = this.#entries.at(-1);
    if (job === undefined || (!job.isAwaitingStart && lastEntry === undefined && record.requeuedRuns.length === 0)) {
      this.#firstExplanation ??= createExplanation();
      return;
    }
    const blockers = job.isPending
      ? findJobBlockers(context, job).blockers
      : findBootBlockers(context, job as RunningJob);
    const reasons = job.isPending ? [job.reason] : [];
    const isReasonCurrent = blockers.some(({ reason }) => reason?.code === job.reason.code);
    if (lastEntry === undefined || getPeriodKey(lastEntry.period.blockers) !== getPeriodKey(blockers)) {
      if (lastEntry !== undefined) lastEntry.period = { ...lastEntry.period, to: now };
      const period = { from: now, to: record.run?.start ?? record.end, blockers, reasons };
      this.#entries.push({ period, explanation: createExplanation(), isReasonCurrent });
      return;
    }
    lastEntry.period = { ...lastEntry.period, reasons: [...new Set([...lastEntry.period.reasons, ...reasons])] };
    if (
      isReasonCurrent &&
      !lastEntry.isReasonCurrent &&
      now - lastEntry.period.from <= computeReactionSec(context.state)
    ) {
      [lastEntry.explanation, lastEntry.isReasonCurrent] = [createExplanation(), true];
    }
  }
}

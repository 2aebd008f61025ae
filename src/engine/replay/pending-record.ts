// A job record in the queue of a pinned replay, and the periods of its wait.

import type { RecordedAttempt, RecordedSubmission } from '../../model/job-log.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { Mutable } from '../common/mutable.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import type { Job } from '../state/job.ts';
import { type CausePeriod, isSameCause, type RecordedWait, type WaitCause } from './wait-cause.ts';

export class PendingRecord implements RecordedWait {
  readonly submission: RecordedSubmission;
  readonly attempts: readonly RecordedAttempt[];
  readonly periods: Mutable<CausePeriod>[] = [];
  readonly job: Job;
  readonly partitionRequests: readonly PartitionRequest[];
  /** The cause since the last period ended. Undefined until the record is assessed. */
  cause: WaitCause | undefined = undefined;
  /** For each index in `attempts`, the earliest eligible time from that index on. */
  readonly #eligibleTimes: Instant[];
  #dequeuedCount = 0;

  constructor(submission: RecordedSubmission, attempts: readonly RecordedAttempt[], job: Job) {
    this.submission = submission;
    this.attempts = attempts;
    this.job = job;
    this.partitionRequests = job.partitionRequests;
    const times = attempts.map(({ eligible }) => eligible);
    for (let index = times.length - 2; index >= 0; index--) times[index] = Math.min(times[index], times[index + 1]);
    this.#eligibleTimes = times;
  }

  get pendingCount(): number {
    return this.attempts.length - this.#dequeuedCount;
  }

  /** The attempt that leaves the queue next. */
  get nextAttempt(): RecordedAttempt {
    return this.attempts[this.#dequeuedCount];
  }

  /** When the first of the pending attempts becomes eligible. */
  get eligibleTime(): Instant {
    return this.#eligibleTimes[this.#dequeuedCount] ?? NEVER;
  }

  /** The end of the last period. */
  get accountedUntil(): Instant {
    return this.periods.at(-1)?.to ?? this.attempts[0].submit;
  }

  /** The first cause also applies to the time since the last period, in which the record was not assessed. */
  setCause(cause: WaitCause | undefined, now: Instant): void {
    if (isSameCause(cause, this.cause)) return;
    this.closePeriod(now);
    this.cause = cause;
  }

  closePeriod(to: Instant): void {
    const { cause, accountedUntil: from, pendingCount: jobCount } = this;
    if (cause !== undefined && to > from) this.periods.push({ from, to, cause, jobCount });
  }

  dequeueAttempt(now: Instant): void {
    this.closePeriod(now);
    this.#dequeuedCount++;
  }

  /** Applies what is known only afterwards. Slurm starts a job within `maxLatencySec` of its first chance. */
  finish(maxLatencySec: number, contradictedCause?: WaitCause): void {
    for (const period of this.periods) {
      if (period.cause === 'unexplained' && period.to - period.from <= maxLatencySec) period.cause = 'latency';
      else if (isSameCause(period.cause, contradictedCause)) period.cause = 'contradicted';
    }
  }
}

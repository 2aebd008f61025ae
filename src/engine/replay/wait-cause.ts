import type { EligibilityCause, RecordedAttempt, RecordedSubmission } from '../../model/job-log.ts';
import type { Instant } from '../../model/units.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import type { PartitionRequest } from '../config/partition-request.ts';

/**
 * Why a job is pending. A LimitCheck is the first limit that it violates.
 *
 * - `ineligible`: the log has a later eligible time, and does not show why.
 * - `busy`: other jobs use the nodes, and no job ahead of it waits for them.
 * - `priority`: a job ahead of it waits for the same nodes.
 * - `latency`: the model starts the job, and Slurm did so by its next pass, or lost the chance before then.
 * - `unexplained`: the model starts the job, and Slurm did not.
 * - `contradicted`: the model has a blocker that did not stop the job's recorded start.
 */
export type WaitCause =
  | EligibilityCause
  | LimitCheck
  | 'ineligible'
  | 'licenses'
  | 'busy'
  | 'priority'
  | 'unavailable'
  | 'reserved'
  | 'denied'
  | 'impossible'
  | 'latency'
  | 'unexplained'
  | 'contradicted';

export function isSameCause(a: WaitCause | undefined, b: WaitCause | undefined): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  return a.limit === b.limit && a.counterId === b.counterId && a.tres === b.tres && a.max === b.max;
}

/** An interval in which `jobCount` jobs wait for one cause. */
export interface CausePeriod {
  readonly from: Instant;
  readonly to: Instant;
  readonly cause: WaitCause;
  readonly jobCount: number;
}

/** The wait of a job, or of the tasks of an array that were submitted together and so share a job record. */
export interface RecordedWait {
  readonly submission: RecordedSubmission;
  readonly partitionRequests: readonly PartitionRequest[];
  /** In the order in which they left the queue. */
  readonly attempts: readonly RecordedAttempt[];
  /** Contiguous, from the submit time until the last attempt left the queue. */
  readonly periods: readonly CausePeriod[];
}

import type { StoredReason } from '../common/reasons.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { Job } from './job.ts';
import type { JobSubmission } from './job-submission.ts';
import type { NameGroup } from './name-index.ts';

/** Is notified by every mutator of State, so that it can invalidate its caches. The reference scheduler has none. */
export interface StateObserver {
  /** Whether priorities are computed when they are read, and not stored at each calculation. */
  readonly defersPriorities: boolean;
  /** Called before any field of a pending job changes, other than its Reason and its SchedulingFields. */
  beforeJobChange(job: Job): void;
  /** Called after a job is added, starts, ends or is requeued. */
  onJobStateChange(job: Job): void;
  onReasonChange(job: Job, previous: StoredReason): void;
  onListOrderChange(job: Job): void;
  onSubmissionChange(submission: JobSubmission): void;
  onNameGroupChange(group: NameGroup): void;
  onUsageChange(counterId: number): void;
  onAccruingJobsDecrease(): void;
  /** `affectedJobs` are the pending jobs whose partition requests differ under `cluster`. */
  beforeConfigChange(cluster: CompiledConfig, affectedJobs: readonly Job[]): void;
  /** Called before the reservations change, or whether a heterogeneous job is pending. */
  beforeFeatureChange(): void;
}

// Receives every change of the state, and invalidates what the fast path has derived from it.

import { NEVER } from '../../model/units.ts';
import type { Mutable } from '../common/mutable.ts';
import { NONE, type StoredReason } from '../common/reasons.ts';
import { PURGE_INTERVAL_SEC, roundUp } from '../common/time.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { findSubmission } from '../jobs/dependencies.ts';
import { updateFairShare } from '../priority/fair-share.ts';
import { getCalculation, storePriority } from '../priority/priority.ts';
import { hasUnreportedReason, needsCorrespondingTasks } from '../scheduler/queue-builder.ts';
import type { Job } from '../state/job.ts';
import type { JobSubmission } from '../state/job-submission.ts';
import type { NameGroup } from '../state/name-index.ts';
import type { StateObserver } from '../state/observer.ts';
import type { State } from '../state/state.ts';
import { AccrualWaiters } from './accrual-waiters.ts';
import { CachedLimitChecker } from './cached-limit-checker.ts';
import { JobWorklist } from './job-worklist.ts';
import { type Optimization, OptimizationSwitches } from './optimizations.ts';
import { ClassQueue } from './queue/class-queue.ts';
import { QueueComparator } from './queue/queue-comparator.ts';
import { getTrackedJob, releaseTrackedJob } from './tracked-job.ts';

/** The Reasons that only a pass writes, and that a queue build neither reads nor replaces while the job is queued. */
function isPassReason({ isLimit, code }: StoredReason): boolean {
  return isLimit || code === 'None' || code === 'Priority' || code === 'Resources' || code === 'Licenses';
}

export class ChangeTracker implements StateObserver {
  readonly switches: OptimizationSwitches;
  readonly queue: ClassQueue;
  readonly limits: CachedLimitChecker;
  /** The jobs that the next queue build, and the next sweep, have to visit. */
  readonly changedJobs: JobWorklist;
  readonly sweepJobs: JobWorklist;
  readonly accrualWaiters: AccrualWaiters;
  /** Counts the changes of a Reason that a later pass, or the output, reads. */
  reasonVersion = 0;
  /** Whether usage has changed since budgets were last checked. */
  hasUsageChanged = true;
  readonly #state: State;
  /** The jobs whose eligibility depends on each submission. */
  #subscribers: WeakMap<JobSubmission, Set<Job>> | undefined = undefined;
  /** A Reason that is cleared and written again has not changed, so the latest change is held back for a while. */
  #reasonJob: Job | undefined = undefined;
  #previousReason = NONE;

  constructor(state: State, disabled: readonly Optimization[]) {
    this.#state = state;
    const comparator = new QueueComparator(state);
    this.switches = new OptimizationSwitches(state, comparator, disabled);
    this.queue = new ClassQueue(state, this.switches, comparator);
    this.limits = new CachedLimitChecker(state, this.queue);
    this.changedJobs = new JobWorklist(state, 1);
    this.sweepJobs = new JobWorklist(state, 2);
    this.accrualWaiters = new AccrualWaiters(state, this.changedJobs);
    this.markAllChanged();
  }

  get defersPriorities(): boolean {
    return this.switches.global.lazyPriority;
  }

  /** Increments with every change that a pass could read, other than of the time or of a Reason. */
  get version(): number {
    return this.#state.version + this.queue.version;
  }

  beforeJobChange(job: Job): void {
    if (job.memberIndex < 0) return;
    const { age, size } = this.#state.cluster.weights;
    // A deferred priority has to be computed from the inputs that the job had at the last tick.
    if (age + size > 0) (job as Mutable<Job>).priorityCalculation = getCalculation(this.#state, job);
    this.queue.markStale(job);
    this.#markChanged(job);
  }

  onJobStateChange(job: Job): void {
    this.flushReasonChange();
    if (job.isPending) {
      this.#markChanged(job);
      return;
    }
    this.queue.remove(job);
    this.changedJobs.delete(job);
    this.sweepJobs.delete(job);
    this.accrualWaiters.delete(job);
    releaseTrackedJob(job);
  }

  onReasonChange(job: Job, previous: StoredReason): void {
    if (job === this.#reasonJob || !job.isPending || job.memberIndex < 0) return;
    this.flushReasonChange();
    this.#reasonJob = job;
    this.#previousReason = previous;
  }

  onListOrderChange(job: Job): void {
    this.accrualWaiters.delete(job);
    if (job.accrueTime === undefined) this.#markChanged(job);
  }

  onSubmissionChange(submission: JobSubmission): void {
    const jobs = this.#subscribers?.get(submission);
    if (jobs === undefined) return;
    for (const job of jobs) {
      if (job.isPending) this.#markChanged(job);
      else jobs.delete(job);
    }
  }

  /** Every job but the first still has an earlier job to wait for. */
  onNameGroupChange({ jobs: [first], runningCount }: NameGroup): void {
    if (runningCount === 0 && first?.isDependent) this.#markChanged(first);
  }

  onUsageChange(counterId: number): void {
    this.hasUsageChanged = true;
    this.limits.invalidate(counterId);
  }

  onAccruingJobsDecrease(): void {
    this.accrualWaiters.offerFreeSlots();
  }

  beforeConfigChange(cluster: CompiledConfig, affectedJobs: readonly Job[]): void {
    const state = this.#state;
    const isConfigChanged = cluster.config !== state.cluster.config;
    // Fair-share factors and priorities keep the previous configuration until the next tick.
    if (state.cluster.weights.fairShare > 0 && (isConfigChanged || cluster.associations.changesShares))
      updateFairShare(state);
    for (const job of affectedJobs) {
      if (this.defersPriorities && state.cluster.weights.isMultifactor && !job.isHeld) storePriority(state, job);
      this.beforeJobChange(job);
    }
    // A running job can exceed a new budget.
    this.hasUsageChanged = true;
    if (isConfigChanged) this.switches.invalidate();
  }

  beforeFeatureChange(): void {
    this.#invalidateClasses();
  }

  /** To be called before a queue build. */
  updateOrder(): void {
    if (this.queue.comparator.update(this.changedJobs.listJobs())) this.#invalidateClasses();
  }

  #invalidateClasses(): void {
    for (const job of this.#state.listPendingJobs()) {
      this.queue.markStale(job);
      this.#markChanged(job);
    }
    this.switches.invalidate();
  }

  markAllChanged(): void {
    for (const { members } of this.#state.submissions.values())
      for (const job of members) if (job.isPending) this.#markChanged(job);
  }

  /** To be called before anything that depends on Reasons is read from the queue or from this tracker. */
  flushReasonChange(): void {
    const job = this.#reasonJob;
    this.#reasonJob = undefined;
    if (job === undefined || job.reason === this.#previousReason) return;
    const entries = this.queue.getEntries(job);
    for (let index = 0; index < entries.length; index++) {
      const { jobClass } = entries[index];
      if (jobClass.updateForReason(this.#previousReason, job.reason)) this.queue.cancelJump(jobClass);
      if (jobClass.isReasonRead) this.reasonVersion++;
    }
    // A queue build replaces such a Reason, and a pass may then write it again.
    if (!isPassReason(this.#previousReason)) this.reasonVersion++;
    const isUnreported = hasUnreportedReason(job);
    if (isUnreported) for (const { jobClass } of entries) jobClass.forgetReported(job.reason);
    if (job.isPending && (isUnreported || entries.length === 0 || !isPassReason(job.reason))) this.#markChanged(job);
  }

  /** Makes sure that `job` is visited again when one of the jobs that its eligibility depends on changes. */
  subscribeToDependencies(job: Job): void {
    const state = this.#state;
    if (job.submission.maxRunningCount < NEVER || needsCorrespondingTasks(job)) this.#subscribe(job, job.submission);
    const { unmetDependencies, request } = job;
    if (unmetDependencies.length === 0) return;
    // Terms are only ever removed from one dependency, and a subscription lasts while the job is pending.
    const tracked = getTrackedJob(job);
    const isSubscribed = tracked.subscribedDependency === request.dependency;
    tracked.subscribedDependency = request.dependency;
    for (const term of unmetDependencies) {
      const mayOutlastJob = term.kind === 'after' || term.kind === 'aftercorr';
      const submission =
        term.kind === 'singleton' || (isSubscribed && !mayOutlastJob) ? undefined : findSubmission(state, term.job);
      if (submission === undefined) continue;
      this.#subscribe(job, submission);
      // A purge ends the wait too, and purges are not simulated one by one.
      const mayBePurged = submission.members.length === 0 && state.cluster.config.MinJobAge > 0;
      if (mayBePurged) state.clock.expireAt(roundUp(state.now + 1, PURGE_INTERVAL_SEC));
    }
  }

  /** A sweep does nothing to any other job. */
  scheduleSweep(job: Job): void {
    if (job.deadline !== undefined || (job.isHeld && (job.isDependent || job.unmetDependencies.length > 0)))
      this.sweepJobs.add(job);
  }

  #subscribe(job: Job, submission: JobSubmission): void {
    this.#subscribers ??= new WeakMap();
    this.#subscribers.getOrInsertComputed(submission, () => new Set()).add(job);
  }

  #markChanged(job: Job): void {
    this.changedJobs.add(job);
    this.scheduleSweep(job);
  }
}

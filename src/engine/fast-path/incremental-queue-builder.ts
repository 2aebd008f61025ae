import { NONE } from '../common/reasons.ts';
import { getPartitionReason } from '../config/partition-rules.ts';
import { hasUnreportedReason, type PassKind, QueueBuilder, updateQueueReason } from '../scheduler/queue-builder.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import type { ChangeTracker } from './change-tracker.ts';

/** Keeps the queue from one pass to the next, and examines only the jobs for which that could change something. */
export class IncrementalQueueBuilder extends QueueBuilder {
  readonly #tracker: ChangeTracker;

  constructor(state: State, tracker: ChangeTracker) {
    super(state);
    this.#tracker = tracker;
  }

  override get size(): number {
    return this.#tracker.queue.size;
  }

  override build(kind: PassKind): void {
    const tracker = this.#tracker;
    tracker.flushReasonChange();
    if (!tracker.switches.global.incrementalQueue) tracker.markAllChanged();
    tracker.changedJobs.addDueJobs();
    if (this.state.cluster.hasPreemption) tracker.updateOrder();
    if (tracker.changedJobs.size > 0) super.build(kind);
  }

  protected override forEachJob(visit: (state: State, job: Job) => void, minJobId?: number): void {
    this.#tracker.changedJobs.forEach(visit, minJobId);
    this.#tracker.flushReasonChange();
  }

  /** If this changes the job, the tracker adds it to the worklist again. */
  protected override examine(job: Job, kind: PassKind): void {
    const { state } = this;
    const tracker = this.#tracker;
    const { queue, changedJobs } = tracker;
    const { updateCount } = state;
    if (!hasUnreportedReason(job)) changedJobs.delete(job);
    const isEligible = updateQueueReason(state, job, kind);
    tracker.flushReasonChange();
    if (!job.isPending) return;
    // The priority of a job with a choice of QOSs changes one second after its submission, which is not a tick.
    if (job.request.qosChoice && job.submittedAt >= state.now) changedJobs.add(job);
    if (!isEligible || job.request.qosChoice) queue.remove(job);
    if (isEligible) queue.update(job);
    if (state.updateCount !== updateCount || (isEligible && this.#hasUnstableReason(job))) changedJobs.add(job);
    tracker.accrualWaiters.update(job);
    tracker.scheduleSweep(job);
    tracker.subscribeToDependencies(job);
    changedJobs.addWhenClockMatters(job);
  }

  /** Whether the next build could write a partition's Reason again: after a pass, or for the other scheduler. */
  #hasUnstableReason(job: Job): boolean {
    const { partitionRequests, timeLimitMin, timeMinMin } = job;
    if (partitionRequests.length === 1 && timeMinMin === undefined) return false;
    const { cluster } = this.state;
    const isQueued = this.#tracker.queue.getEntries(job).length > 0;
    return partitionRequests.some((request) => {
      const otherReason = isQueued ? NONE : getPartitionReason(cluster, job, request, timeMinMin ?? timeLimitMin);
      return getPartitionReason(cluster, job, request, timeLimitMin) !== otherReason;
    });
  }
}

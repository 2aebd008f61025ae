import type { StartAttempt } from '../admission/start-attempt.ts';
import type { NodeSet } from '../common/node-set.ts';
import { NONE, PRIORITY } from '../common/reasons.ts';
import { MainPass } from '../scheduler/main-pass.ts';
import type { State } from '../state/state.ts';
import type { ChangeTracker } from './change-tracker.ts';
import type { ClassEntry, JobClass } from './queue/job-class.ts';
import type { QueueIterator } from './queue/queue-iterator.ts';

/** Jumps over the jobs of a class for which a visit would only write the Reason that they already have. */
export class JumpingMainPass extends MainPass {
  readonly #tracker: ChangeTracker;
  readonly #iterator: QueueIterator;
  #isFull = false;
  #isCutShort = false;

  constructor(state: State, attempt: StartAttempt, tracker: ChangeTracker, iterator: QueueIterator) {
    super(state, tracker.limits, attempt);
    this.#tracker = tracker;
    this.#iterator = iterator;
  }

  /** Returns whether a full pass would have done the same. */
  runOnClasses(isFull: boolean): boolean {
    const iterator = this.#iterator.begin();
    this.begin(isFull);
    this.#isFull = isFull;
    this.#isCutShort = false;
    while (!this.isOver) {
      const entry = iterator.next();
      if (entry === undefined) break;
      if (!this.isCandidate(entry) || this.#jumpIfSettled(entry)) continue;
      // From here on it matters which array was tried last, so no array may be jumped over.
      if (entry.jobClass.hasSiblings) iterator.cancelAllJumps();
      let result = this.visit(entry);
      while (result === 'started' && entry.isQueued) result = this.visit(entry);
      this.#tracker.flushReasonChange();
      if (result === 'limit') this.#jumpAfterLimit(entry);
      else if (result === 'blocked') this.#jumpInBlockedPartition(entry);
    }
    return !this.#isCutShort;
  }

  /** The entries that were jumped over are counted only when they could reach the depth. */
  protected override takeDepth(): boolean {
    const iterator = this.#iterator;
    this.#isCutShort =
      !super.takeDepth() ||
      (this.remainingDepth < iterator.maxJumpedCount && this.remainingDepth < iterator.countJumped());
    return !this.#isCutShort;
  }

  protected override closeNodes(nodes: NodeSet): void {
    super.closeNodes(nodes);
    this.#iterator.cancelAllJumps();
  }

  /** Jumps without a visit if a limit still stops the class, and its jobs from `entry` on already show that limit. */
  #jumpIfSettled({ jobClass, partitionRequest, reservation, isStale }: ClassEntry): boolean {
    const { settledReason, settledEnd, preSelectReason } = jobClass;
    if (!jobClass.hasCachedLimits || settledReason === undefined || settledEnd < jobClass.cursor) return false;
    if (isStale || reservation !== undefined || this.remainingStarts === 0 || !this.#canJump(jobClass)) return false;
    if (this.blockedPartitions.includes(partitionRequest.partition)) return false;
    if (settledReason !== preSelectReason) {
      if (settledReason !== jobClass.postSelectReason || preSelectReason !== NONE) return false;
      if (partitionRequest.selection.requiredNodes || this.state.cluster.params.assoc_limit_stop) return false;
      if (!this.hasEnoughOpenNodes(partitionRequest)) return false;
    }
    if (--this.remainingDepth < 0) this.isOver = this.#isCutShort = true;
    this.#iterator.jump(jobClass, settledEnd);
    return true;
  }

  /** The rest of the class exceeds the same limit until usage changes or nodes are closed, which cancels the jump. */
  #jumpAfterLimit({ job: { reason }, jobClass, isStale }: ClassEntry): void {
    const settledEnd = jobClass.settle(reason);
    const isClassResult = reason === jobClass.preSelectReason || reason === jobClass.postSelectReason;
    if (isClassResult && jobClass.hasCachedLimits && !isStale && this.#canJump(jobClass))
      this.#iterator.jump(jobClass, settledEnd);
  }

  #jumpInBlockedPartition({ jobClass }: ClassEntry): void {
    const { switches, queue } = this.#tracker;
    const { reasonElision, mainPassJumps } = switches.base;
    const isAllBlocked = this.blockedPartitions.length === this.state.cluster.setup.partitions.length;
    // Without sibling tasks, all that is left is to write `Priority`. No decision tells that from `None` or `Resources`.
    if (isAllBlocked && reasonElision && mainPassJumps && !queue.hasHadSiblings) {
      this.end();
      return;
    }
    const end = jobClass.switches.reasonElision ? jobClass.entries.length : jobClass.settle(PRIORITY);
    if (this.#canJump(jobClass)) this.#iterator.jump(jobClass, end);
  }

  /** A task that repeats its array's failure does not count towards the depth, so arrays cannot be counted unvisited. */
  #canJump({ switches, hasSideEffects, hasArrays, hasSiblings }: JobClass): boolean {
    if (!switches.mainPassJumps || hasSideEffects) return false;
    const failedEntry = this.arrayFailure.entry as ClassEntry | undefined;
    return !hasArrays || (this.#isFull && !hasSiblings && !failedEntry?.jobClass.hasSiblings);
  }
}

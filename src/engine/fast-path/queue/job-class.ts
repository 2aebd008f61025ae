// A class is a run of equivalent queue entries whose order among themselves never changes. A pass merges the classes,
// so it pays for the entries that it visits and not for the length of the queue.

import { type Instant, YEAR_MIN } from '../../../model/units.ts';
import { QueueEntry } from '../../admission/queue-entry.ts';
import { isReplacedByPriority, NONE, PRIORITY, type StoredReason } from '../../common/reasons.ts';
import type { PartitionRequest } from '../../config/partition-request.ts';
import type { Job } from '../../state/job.ts';
import type { Reservation } from '../../state/reservation.ts';
import type { State } from '../../state/state.ts';
import type { Switches } from '../optimizations.ts';

export class ClassEntry extends QueueEntry {
  jobClass!: JobClass;
  /** Whether the job has changed since it was put in its class. The next queue build replaces the entry. */
  isStale = false;
  isRemoved = false;
  readonly initialTaskCount: number;
  private priority = 0;
  private priorityTick: Instant = -1;

  // An implicit constructor, or a `#` field, makes V8 construct a subclass several times more slowly.
  constructor(
    job: Job,
    requestIndex: number,
    reservation: Reservation | undefined,
    isBackfillOnly: boolean,
    index: number,
  ) {
    super(job, requestIndex, reservation, isBackfillOnly, index);
    this.initialTaskCount = job.taskCount;
  }

  override getPriority(state: State): number {
    if (this.priorityTick !== state.decay.tickAt) {
      this.priority = super.getPriority(state);
      this.priorityTick = state.decay.tickAt;
    }
    return this.priority;
  }
}

export interface ClassTraits {
  readonly switches: Switches;
  /** Whether the limits see the same TRES in every placement, so that they can be tested without one. */
  readonly hasFixedTres: boolean;
  /** Whether a later decision, or the output, reads its jobs' stored Reason. */
  readonly isReasonRead: boolean;
  /** Whether a failed attempt can write something to the job that a later decision reads. */
  readonly hasSideEffects: boolean;
  /** Whether a backfill search can write a Reason other than `postSelectReason`, or the nodes of its trial. */
  readonly hasUnpredictableSearch: boolean;
}

/** What the current pass has found out about one SelectionRequest. The classes with that request share it. */
export class NoFitCache {
  /** The last pass in which no job could start now if it needed `noRoomSec` or more. */
  noRoomPass = -1;
  noRoomSec = 0;
  /** The last pass whose plans left too few nodes at the end of the window. */
  windowFullPass = -1;
  /** The last passes in which all its candidate nodes were available, and in which they lacked the capacity. */
  allAvailablePass = -1;
  noCapacityPass = -1;
}

/** A longer class keeps its old `minTimeLimitMin` when jobs leave. A bound that is too low is only slower. */
const MAX_RESCAN_SIZE = 256;

export class JobClass implements ClassTraits {
  readonly switches: Switches;
  readonly hasFixedTres: boolean;
  isReasonRead: boolean;
  readonly hasSideEffects: boolean;
  readonly hasUnpredictableSearch: boolean;
  readonly partitionRequest: PartitionRequest;
  readonly noFitCache: NoFitCache;
  /** In queue order, from `firstIndex` on. */
  entries: ClassEntry[] = [];
  firstIndex = 0;
  removedCount = 0;
  hasArrays = false;
  /** Whether a member's array has been in the queue as several jobs, which copy Reasons from each other. */
  hasSiblings = false;
  /** A lower bound on the time limit, or `--time-min`, of every member. */
  minTimeLimitMin = YEAR_MIN;
  /** How many members have a limit as their Reason. */
  limitReasonCount = 0;

  /** See CachedLimitChecker. `postSelectReason` is NONE unless `hasFixedTres`. */
  hasCachedLimits = false;
  preSelectReason = NONE;
  postSelectReason = NONE;

  /** Writing `settledReason` to the members before index `settledEnd` would change nothing. */
  settledReason: StoredReason | undefined = undefined;
  settledEnd = 0;
  /** The members before index `#reportedEnd` have last reported `#reportedReason` to the accounting database. */
  #reportedReason = NONE;
  #reportedEnd = 0;

  /** See QueueIterator. */
  cursor = 0;
  lastVisitPass = -1;
  lastJumpPass = -1;
  jumpStart = 0;
  jumpEnd = 0;
  isJumpCounted = true;

  constructor(traits: ClassTraits, partitionRequest: PartitionRequest, noFitCache: NoFitCache) {
    this.switches = traits.switches;
    this.hasFixedTres = traits.hasFixedTres;
    this.isReasonRead = traits.isReasonRead;
    this.hasSideEffects = traits.hasSideEffects;
    this.hasUnpredictableSearch = traits.hasUnpredictableSearch;
    this.partitionRequest = partitionRequest;
    this.noFitCache = noFitCache;
  }

  get head(): ClassEntry {
    return this.entries[this.firstIndex];
  }

  get tail(): ClassEntry {
    return this.entries[this.entries.length - 1];
  }

  get size(): number {
    return this.entries.length - this.firstIndex;
  }

  /** A member that still represents the class. Jobs leave mostly from the front, so the search starts at the back. */
  findCurrentEntry(): ClassEntry | undefined {
    for (let index = this.entries.length - 1; index >= this.firstIndex; index--)
      if (!this.entries[index].isStale) return this.entries[index];
    return undefined;
  }

  append(entry: ClassEntry): void {
    entry.jobClass = this;
    this.entries.push(entry);
    this.hasArrays ||= entry.job.request.array !== undefined;
    this.minTimeLimitMin = Math.min(this.minTimeLimitMin, getMinTimeLimit(entry));
    if (entry.job.reason.isLimit) this.limitReasonCount++;
  }

  /** Records that the member just visited has `reason`. Returns the index up to which writing it would change nothing. */
  settle(reason: StoredReason): number {
    // `Priority` replaces only `None` and `Resources`, so members that are settled on any Reason are settled on it.
    if (reason === PRIORITY && this.settledReason !== undefined) this.settledReason = PRIORITY;
    if (this.settledReason !== reason) {
      this.settledReason = reason;
      this.settledEnd = this.firstIndex;
    }
    if (this.settledEnd === this.cursor - 1) this.settledEnd++;
    return Math.max(this.settledEnd, this.cursor);
  }

  /** To be called when a member's Reason changes. Returns whether the class is then no longer settled. */
  updateForReason(previous: StoredReason, next: StoredReason): boolean {
    this.limitReasonCount += Number(next.isLimit) - Number(previous.isLimit);
    const isUnsettled =
      this.settledReason === PRIORITY
        ? isReplacedByPriority(next) && !isReplacedByPriority(previous)
        : this.settledReason === previous;
    if (isUnsettled) this.settledReason = undefined;
    return isUnsettled;
  }

  /** The index of the first member for which `reason` would be new to the accounting database, or `entries.length`. */
  findFirstUnreported(reason: StoredReason): number {
    const { entries } = this;
    let index = reason === this.#reportedReason ? Math.max(this.#reportedEnd, this.firstIndex) : this.firstIndex;
    while (
      index < entries.length &&
      (entries[index].isRemoved || entries[index].job.accountingReason.code === reason.code)
    )
      index++;
    this.#reportedReason = reason;
    this.#reportedEnd = index;
    return index;
  }

  /** To be called when a member is about to report `reason`. */
  forgetReported(reason: StoredReason): void {
    if (reason.code !== this.#reportedReason.code) this.#reportedEnd = 0;
  }

  /** Drops the removed entries. They are mostly near the front, so the entries before them move back. */
  compact(): void {
    const { entries } = this;
    let lastRemovedIndex = this.firstIndex - 1;
    for (let foundCount = 0; foundCount < this.removedCount;) if (entries[++lastRemovedIndex].isRemoved) foundCount++;
    let targetIndex = lastRemovedIndex;
    let isMinRemoved = false;
    for (let index = lastRemovedIndex; index >= this.firstIndex; index--) {
      if (!entries[index].isRemoved) entries[targetIndex--] = entries[index];
      else isMinRemoved ||= getMinTimeLimit(entries[index]) <= this.minTimeLimitMin;
    }
    this.firstIndex = targetIndex + 1;
    this.settledEnd = Math.max(this.settledEnd, this.firstIndex);
    this.removedCount = 0;
    if (this.firstIndex > 32 && this.firstIndex > this.size) {
      this.entries = entries.slice(this.firstIndex);
      this.settledEnd -= this.firstIndex;
      this.#reportedEnd -= this.firstIndex;
      this.firstIndex = 0;
    }
    if (!isMinRemoved || this.size > MAX_RESCAN_SIZE) return;
    this.minTimeLimitMin = YEAR_MIN;
    for (let index = this.firstIndex; index < this.entries.length; index++)
      this.minTimeLimitMin = Math.min(this.minTimeLimitMin, getMinTimeLimit(this.entries[index]));
  }
}

function getMinTimeLimit({ job }: ClassEntry): number {
  return job.timeMinMin ?? job.timeLimitMin ?? YEAR_MIN;
}

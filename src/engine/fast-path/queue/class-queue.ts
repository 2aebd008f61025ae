// The queue as job classes, in the order of their heads.

import { type Instant, NEVER } from '../../../model/units.ts';
import { findPartitionPoint } from '../../../util/search.ts';
import { createEntries } from '../../admission/queue-entry.ts';
import { removeAt } from '../../common/lists.ts';
import type { PartitionRequest } from '../../config/partition-request.ts';
import type { SelectionRequest } from '../../placement/request/selection-request.ts';
import { updateFairShare } from '../../priority/fair-share.ts';
import { findStoredCalculation } from '../../priority/priority.ts';
import { hasHetRanks } from '../../scheduler/het-rank.ts';
import { sortEntries } from '../../scheduler/queue-order.ts';
import { isComponent } from '../../state/het-job.ts';
import type { Job } from '../../state/job.ts';
import type { JobSubmission } from '../../state/job-submission.ts';
import type { State } from '../../state/state.ts';
import type { OptimizationSwitches } from '../optimizations.ts';
import { getTrackedJob, NO_ENTRIES, type TrackedJob } from '../tracked-job.ts';
import { canAppend, computeTraits } from './equivalence.ts';
import { ClassEntry, type ClassTraits, JobClass, NoFitCache } from './job-class.ts';
import type { QueueComparator } from './queue-comparator.ts';

/** An entry that fits none of the latest classes of its request gets a new class. */
const MAX_CLASSES_TRIED = 16;
/** With more classes out of order than this, the library's sort is faster than insertion. */
const MAX_INSERTIONS = 32;

export class ClassQueue {
  /** The number of entries. */
  size = 0;
  /** An upper bound on the tests of a backfill cycle: each entry counts once for each task of its job. */
  maxTestCount = 0;
  /** Whether any array has been in the queue as several jobs. */
  hasHadSiblings = false;
  /** Increments when entries are added or removed. */
  version = 0;
  /** The last pass that depended on an order which the next tick can change. */
  lastOrderDependentPass = -1;
  /** The classes whose jump in the current pass is no longer valid. */
  readonly cancelledJumps: JobClass[] = [];
  /** The eligible jobs that none of their partitions admits. */
  readonly jobsWithoutEntries = new Set<Job>();
  readonly comparator: QueueComparator;
  readonly #state: State;
  readonly #switches: OptimizationSwitches;
  #classes: JobClass[] = [];
  /** The first `#sortedCount` classes were in order at the tick `#sortedTick`, and at the version `#sortedVersion`. */
  #sortedCount = 0;
  #sortedTick: Instant = -1;
  #sortedVersion = -1;
  /** The last tick at which a queued job had stored priorities, which the weights need not reproduce. */
  #storedPriorityTick: Instant = -NEVER;
  /** The classes that accept more members. */
  readonly #openClasses = new WeakMap<PartitionRequest, JobClass[]>();
  readonly #noFitCaches = new WeakMap<SelectionRequest, NoFitCache>();
  readonly #arraysWithSiblings = new WeakSet<JobSubmission>();
  /** The classes with removed entries. They are compacted between passes, so a pass can start jobs while it iterates. */
  readonly #shrunkClasses: JobClass[] = [];

  constructor(state: State, switches: OptimizationSwitches, comparator: QueueComparator) {
    this.comparator = comparator;
    this.#state = state;
    this.#switches = switches;
  }

  getEntries(job: Job): readonly ClassEntry[] {
    return (job.observerData as TrackedJob | undefined)?.entries ?? NO_ENTRIES;
  }

  markStale(job: Job): void {
    const entries = this.getEntries(job);
    for (let index = 0; index < entries.length; index++) entries[index].isStale = true;
  }

  /** Gives an eligible job its entries, unless it has current ones. Not to be called during a pass. */
  update(job: Job): void {
    const state = this.#state;
    const previousEntries = this.getEntries(job);
    if (previousEntries.length > 0 && !previousEntries[0].isStale) return;
    this.remove(job);
    const entries = createEntries(state, job, ClassEntry);
    if (entries.length === 0) {
      this.jobsWithoutEntries.add(job);
      return;
    }
    this.#compact();
    getTrackedJob(job).entries = entries;
    this.size += entries.length;
    this.maxTestCount += entries.length * entries[0].initialTaskCount;
    this.version++;
    if (findStoredCalculation(state, job)?.values !== undefined) this.#storedPriorityTick = state.decay.tickAt;
    const switches = this.#switches.getForRequest(job.request);
    const isArray = job.request.array !== undefined;
    const hasSiblings = isArray && this.#arraysWithSiblings.has(job.submission);
    for (const entry of entries)
      this.#findClass(entry, computeTraits(state, entry, entries, switches, hasSiblings)).append(entry);
    if (hasSiblings) this.#markSiblings([job]);
    else if (isArray && job.unsplitTaskIndices === undefined && job.submission.members.length > 1)
      this.#markSiblings(job.submission.members);
  }

  remove(job: Job): void {
    if (this.jobsWithoutEntries.size > 0) this.jobsWithoutEntries.delete(job);
    const entries = this.getEntries(job);
    if (entries.length === 0) return;
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index];
      const { jobClass } = entry;
      entry.isRemoved = entry.isStale = true;
      if (jobClass.removedCount++ === 0) this.#shrunkClasses.push(jobClass);
      if (job.reason.isLimit) jobClass.limitReasonCount--;
    }
    getTrackedJob(job).entries = NO_ENTRIES;
    this.size -= entries.length;
    this.maxTestCount -= entries.length * entries[0].initialTaskCount;
    this.version++;
  }

  /** Makes the current pass return to the members of `jobClass` that it has jumped over. */
  cancelJump(jobClass: JobClass): void {
    if (jobClass.lastJumpPass === this.#state.passNumber) this.cancelledJumps.push(jobClass);
  }

  /** In no particular order, so it reads no priority. Not to be called during a pass. */
  listClasses(): readonly JobClass[] {
    this.#compact();
    return this.#classes;
  }

  /** Not to be called during a pass. */
  listSortedClasses(): readonly JobClass[] {
    const state = this.#state;
    const { tickAt } = state.decay;
    const { changesOverTime } = state.cluster.weights;
    this.#compact();
    if ((changesOverTime || this.#storedPriorityTick === tickAt) && this.#classes.length > 1)
      this.lastOrderDependentPass = state.passNumber;
    if (this.#sortedTick !== tickAt && (changesOverTime || this.#storedPriorityTick >= this.#sortedTick))
      this.#sortedCount = 0;
    if (this.comparator.isTotal && !hasHetRanks(state)) {
      this.#sort();
    } else if (this.#sortedCount === 0 || hasHetRanks(state) || this.#sortedVersion !== state.version + this.version) {
      // Each class has one entry here.
      this.#classes = sortEntries(
        state,
        this.#classes.map(({ head }) => head),
      ).map(({ jobClass }) => jobClass);
    }
    this.#sortedCount = this.#classes.length;
    this.#sortedTick = tickAt;
    this.#sortedVersion = state.version + this.version;
    return this.#classes;
  }

  /** A number that stays the same from tick to tick for as long as every priority does, or -1 if that is not known. */
  getRankingId(): number {
    const state = this.#state;
    const { age, size, fairShare, isClassic } = state.cluster.weights;
    if (age + size > 0 || fairShare === 0 || isClassic || this.#storedPriorityTick === state.decay.tickAt) return -1;
    updateFairShare(state);
    return state.fairShare.changeCount;
  }

  /** An insertion sort, since few classes change their position at a time. */
  #sort(): void {
    const { compare } = this.comparator;
    const classes = this.#classes;
    let insertionCount = 0;
    for (let index = Math.max(1, this.#sortedCount); index < classes.length; index++) {
      const jobClass = classes[index];
      if (compare(classes[index - 1].head, jobClass.head) < 0) continue;
      if (insertionCount++ === MAX_INSERTIONS) {
        classes.sort((a, b) => compare(a.head, b.head));
        return;
      }
      const targetIndex = this.#findPosition(jobClass, index - 1);
      for (let movedIndex = index; movedIndex > targetIndex; movedIndex--)
        classes[movedIndex] = classes[movedIndex - 1];
      classes[targetIndex] = jobClass;
    }
  }

  #findPosition({ head }: JobClass, endIndex: number): number {
    return findPartitionPoint(endIndex, (index) => this.comparator.compare(this.#classes[index].head, head) >= 0);
  }

  #findClass(entry: ClassEntry, traits: ClassTraits): JobClass {
    const { partitionRequest } = entry;
    // Backfill must visit every component of a heterogeneous job, even one that a limit stops.
    const canShare =
      traits.switches.jobClasses && !traits.hasSideEffects && !entry.isBackfillOnly && !isComponent(entry.job);
    const openClasses = (canShare && this.#openClasses.get(partitionRequest)) || [];
    for (let index = openClasses.length - 1; index >= 0 && index >= openClasses.length - MAX_CLASSES_TRIED; index--)
      if (canAppend(this.#state, openClasses[index], entry, traits)) return openClasses[index];
    const jobClass = new JobClass(
      traits,
      partitionRequest,
      this.#noFitCaches.getOrInsertComputed(partitionRequest.selection, createNoFitCache),
    );
    this.#classes.push(jobClass);
    if (canShare && openClasses.push(jobClass) === 1) this.#openClasses.set(partitionRequest, openClasses);
    return jobClass;
  }

  /** A Reason that one task copies from another counts as an update, so those Reasons have to be exact. */
  #markSiblings(jobs: readonly Job[]): void {
    this.hasHadSiblings = true;
    this.#arraysWithSiblings.add(jobs[0].submission);
    for (const job of jobs)
      for (const { jobClass } of this.getEntries(job)) jobClass.hasSiblings = jobClass.isReasonRead = true;
  }

  /** A class that has lost its head moves to the end, among those that are not sorted yet. */
  #compact(): void {
    if (this.#shrunkClasses.length === 0) return;
    const needsFullSort = this.#shrunkClasses.length > MAX_INSERTIONS;
    if (needsFullSort) {
      this.#classes = this.#classes.filter((jobClass) => jobClass.removedCount < jobClass.size);
      this.#sortedCount = 0;
    }
    for (let jobClass = this.#shrunkClasses.pop(); jobClass !== undefined; jobClass = this.#shrunkClasses.pop()) {
      const isHeadRemoved = jobClass.head.isRemoved;
      jobClass.compact();
      if (jobClass.size === 0) this.#close(jobClass);
      if (!isHeadRemoved || needsFullSort) continue;
      const index = this.#classes.indexOf(jobClass);
      removeAt(this.#classes, index);
      if (index < this.#sortedCount) this.#sortedCount--;
      if (jobClass.size > 0) this.#classes.push(jobClass);
    }
  }

  #close(jobClass: JobClass): void {
    const openClasses = this.#openClasses.get(jobClass.partitionRequest);
    const index = openClasses?.indexOf(jobClass) ?? -1;
    if (openClasses === undefined || index < 0) return;
    removeAt(openClasses, index);
  }
}

function createNoFitCache(): NoFitCache {
  return new NoFitCache();
}

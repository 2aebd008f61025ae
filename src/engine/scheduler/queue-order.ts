// The order in which both schedulers try the queue.

import { canPreemptQos } from '../admission/preemption.ts';
import type { QueueEntry } from '../admission/queue-entry.ts';
import { compareListOrder } from '../common/lists.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';
import { getRank, hasHetRanks } from './het-rank.ts';

/** Breaks a tie in priority. */
export function compareSubmitOrder({ job: a }: QueueEntry, { job: b }: QueueEntry): number {
  return (
    a.submittedAt - b.submittedAt ||
    a.submission.firstRecordIndex - b.submission.firstRecordIndex ||
    a.taskIndex - b.taskIndex
  );
}

/**
 * Entries with the features of `--prefer` come first: for each task in turn, or for all tasks, by release
 * (recording: queue-array-prefers-together).
 */
function compareWithinSubmission({ cluster }: ReadonlyState, a: QueueEntry, b: QueueEntry): number {
  const byPreference = Number(b.partitionRequest.isPreferred) - Number(a.partitionRequest.isPreferred);
  if (byPreference !== 0 && a.job.submittedAt === b.job.submittedAt && !cluster.behaviours.prefersTaskByTask)
    return byPreference;
  return compareSubmitOrder(a, b) || byPreference || a.index - b.index;
}

function compareRanks(state: ReadonlyState, a: QueueEntry, b: QueueEntry): number {
  const [rankA, rankB] = [getRank(state, a, b), getRank(state, b, a)];
  return (
    Number(rankB.hasReservation) - Number(rankA.hasReservation) ||
    rankB.tier - rankA.tier ||
    rankB.priority - rankA.priority ||
    compareSubmitOrder(a, b)
  );
}

/** Negative if `a` comes first: by reservation, PriorityTier, priority, and then order of submission. */
export function compareEntries(state: ReadonlyState, a: QueueEntry, b: QueueEntry): number {
  if (hasHetRanks(state) && a.job.submission !== b.job.submission) return compareRanks(state, a, b);
  if ((a.reservation === undefined) !== (b.reservation === undefined)) return a.reservation === undefined ? 1 : -1;
  return (
    b.partitionRequest.tier - a.partitionRequest.tier ||
    b.getPriority(state) - a.getPriority(state) ||
    (a.job.submission === b.job.submission ? compareWithinSubmission(state, a, b) : compareSubmitOrder(a, b))
  );
}

/**
 * Whether preemption can contradict `compareEntries`. Between partitions it does so only because of a reservation
 * (recording: preempt-before-reservation).
 */
export function isOrderedByPreemption({ cluster, reservations }: State): boolean {
  return cluster.config.PreemptType === 'preempt/qos' || (cluster.hasPreemption && reservations.length > 0);
}

export function sortEntries<Entry extends QueueEntry>(state: State, entries: readonly Entry[]): Entry[] {
  if (!isOrderedByPreemption(state)) return entries.toSorted((a, b) => compareEntries(state, a, b));
  // `compareWithPreemption` may not be a total order, and then the result depends on the algorithm and on its input. These
  // are the C library's merge sort, and the order of the job list.
  return mergeSort(
    entries.toSorted((a, b) => compareListOrder(a.job, b.job) || a.index - b.index),
    (a, b) => compareWithPreemption(state, a, b) <= 0,
  );
}

/** An entry comes before one that it may preempt. */
export function compareWithPreemption(state: State, a: QueueEntry, b: QueueEntry): number {
  if (canPreemptEntry(state, a, b)) return -1;
  return canPreemptEntry(state, b, a) ? 1 : compareEntries(state, a, b);
}

function canPreemptEntry(state: State, preemptor: QueueEntry, other: QueueEntry): boolean {
  const { config, hardware } = state.cluster;
  const a = preemptor.partitionRequest;
  const b = other.partitionRequest;
  return config.PreemptType === 'preempt/qos'
    ? canPreemptQos(a.limits.qos, b.limits.qos, () => preemptor.getPriority(state) > other.getPriority(state))
    : a.tier > b.tier && hardware.partitionNodes[a.partition].overlaps(hardware.partitionNodes[b.partition]);
}

function mergeSort<Item>(items: Item[], isInOrder: (a: Item, b: Item) => boolean): Item[] {
  if (items.length < 2) return items;
  const left = mergeSort(items.slice(0, items.length >> 1), isInOrder);
  const right = mergeSort(items.slice(items.length >> 1), isInOrder);
  let leftIndex = 0;
  let rightIndex = 0;
  return items.map(() =>
    rightIndex === right.length || (leftIndex < left.length && isInOrder(left[leftIndex], right[rightIndex]))
      ? left[leftIndex++]
      : right[rightIndex++],
  );
}

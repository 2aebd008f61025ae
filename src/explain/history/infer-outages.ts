// Infers outages from nodes on which the model starts jobs, and on which no job started.

import type { PinnedRun } from '../../engine/query.ts';
import type { NodeIndex } from '../../model/cluster.ts';
import type { RecordedAttempt } from '../../model/job-log.ts';
import { type Instant, MINUTE, NEVER } from '../../model/units.ts';
import { findPartitionPoint } from '../../util/search.ts';
import type { OutageHypothesis } from './hypothesis.ts';
import { getReasonWeight, type MissedStart, sumWaitSec } from './missed-starts.ts';

/** The missed starts on one node between two recorded starts on it. */
interface Gap {
  readonly node: NodeIndex;
  readonly nextRun: RecordedAttempt | undefined;
  readonly missedStarts: MissedStart[];
  weightedWaitSec: number;
}

/** Bounds the work for wide jobs. */
const MAX_NODES_PER_START = 16;
/** A start by backfill depends on the requests and the order of all the jobs ahead, which a log has only in part. */
const BACKFILL_WEIGHT = 0.35;

const PLAUSIBILITY = {
  /** A node that returns to service takes a job that has waited for it, and nodes that return together do so at once. */
  release: 1.1,
  jointRelease: 1.5,
  /** A node that next takes a new job was probably there all along. */
  newJob: 0.7,
  /** That several nodes failed is less likely than a limit that kept jobs off all of them. */
  severalNodes: 0.7,
};
const MAX_RELEASE_DELAY_SEC = 2 * MINUTE;

function findNextRunIndex(runs: readonly RecordedAttempt[], time: Instant): number {
  return findPartitionPoint(runs.length, (index) => (runs[index].start as Instant) > time);
}

function isRelease({ eligible, start = NEVER }: RecordedAttempt, time: Instant): boolean {
  return eligible < start && start - time <= MAX_RELEASE_DELAY_SEC;
}

/** `nextRuns` has the first run of each node after the outage, which ends at `to`. */
function computePlausibility(
  nextRuns: readonly (RecordedAttempt | undefined)[],
  to: Instant,
  evidence: readonly MissedStart[],
): number {
  const releaseCount = nextRuns.filter((run) => run !== undefined && isRelease(run, to)).length;
  const getWeight = (missed: MissedStart): number =>
    getReasonWeight(missed) * (missed.start.isBackfilled && releaseCount === 0 ? BACKFILL_WEIGHT : 1);
  const weight = evidence.reduce((sum, missed) => sum + missed.waitSec * getWeight(missed), 0) / sumWaitSec(evidence);
  if (releaseCount > 1) return weight * PLAUSIBILITY.jointRelease;
  const sizeFactor = nextRuns.length > 1 ? PLAUSIBILITY.severalNodes : 1;
  if (releaseCount === 1) return weight * sizeFactor * PLAUSIBILITY.release;
  return (
    weight *
    sizeFactor *
    (nextRuns.some((run) => run !== undefined && run.eligible === run.start) ? PLAUSIBILITY.newJob : 1)
  );
}

function findLargestGap(
  runsByNode: ReadonlyMap<NodeIndex, readonly RecordedAttempt[]>,
  missedStarts: readonly MissedStart[],
): Gap | undefined {
  const gaps = new Map<string, Gap>();
  for (const missed of missedStarts) {
    for (const node of missed.start.nodes.toArray().slice(0, MAX_NODES_PER_START)) {
      const runs = runsByNode.get(node) ?? [];
      const nextIndex = findNextRunIndex(runs, missed.from);
      const gap = gaps.getOrInsertComputed(`${node} ${nextIndex}`, () => ({
        node,
        nextRun: runs[nextIndex],
        missedStarts: [],
        weightedWaitSec: 0,
      }));
      gap.weightedWaitSec += missed.waitSec * getReasonWeight(missed);
      gap.missedStarts.push(missed);
    }
  }
  return [...gaps.values()].sort((a, b) => b.weightedWaitSec - a.weightedWaitSec)[0];
}

/**
 * Returns an outage of the node with the most missed starts between two recorded ones. A second outage adds the nodes
 * that also had no start and were free, since the model would otherwise move the jobs to those.
 */
export function inferOutages(
  runs: readonly PinnedRun[],
  missedStarts: readonly MissedStart[],
  end: Instant,
): OutageHypothesis[] {
  const runsByNode = new Map<NodeIndex, RecordedAttempt[]>();
  for (const { allocation, attempt } of runs)
    for (const { node } of allocation.shares) runsByNode.getOrInsertComputed(node, () => []).push(attempt);
  const gap = findLargestGap(runsByNode, missedStarts);
  if (gap === undefined) return [];
  const [{ from }] = gap.missedStarts;
  const to = Math.min(gap.nextRun?.start ?? NEVER, gap.missedStarts[gap.missedStarts.length - 1].to);
  const findNextRun = (node: NodeIndex): RecordedAttempt | undefined => {
    const nodeRuns = runsByNode.get(node) ?? [];
    return nodeRuns[findNextRunIndex(nodeRuns, from)];
  };
  const createOutage = (nodes: NodeIndex[], evidence: readonly MissedStart[]): OutageHypothesis => ({
    kind: 'outage',
    nodes,
    // An event precedes the starts of its second.
    from: nodes.some((node) => runsByNode.get(node)?.some(({ start }) => start === from)) ? from + 1 : from,
    to: to < end ? to : undefined,
    estimatedWaitSec: sumWaitSec(evidence),
    plausibility: computePlausibility(nodes.map(findNextRun), to, evidence),
  });
  const concurrentStarts = missedStarts.filter((missed) => from <= missed.from && missed.from < to);
  const [candidates, selectedNodes] = [0, 1].map(() => concurrentStarts[0].start.nodes.clone());
  for (const { partitionRequest, start } of concurrentStarts) {
    candidates.addAll(partitionRequest.selection.candidates);
    selectedNodes.addAll(start.nodes);
  }
  const isIdleAtEnd = (node: NodeIndex): boolean =>
    !runsByNode.get(node)?.some(({ start = NEVER, end: runEnd = NEVER }) => start < to && runEnd >= to);
  const unusedNodes = candidates
    .toArray()
    .filter((node) => (findNextRun(node)?.start ?? NEVER) >= to && (selectedNodes.has(node) || isIdleAtEnd(node)));
  const singleOutage = createOutage([gap.node], gap.missedStarts);
  if (unusedNodes.length < 2 || !unusedNodes.includes(gap.node)) return [singleOutage];
  const unusedSet = selectedNodes.clear();
  for (const node of unusedNodes) unusedSet.add(node);
  return [
    singleOutage,
    createOutage(
      unusedNodes,
      concurrentStarts.filter(({ start }) => start.nodes.overlaps(unusedSet)),
    ),
  ];
}

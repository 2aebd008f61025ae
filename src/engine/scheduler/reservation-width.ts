// The main scheduler skips a reservation that has fewer nodes in the partition than were last selected for the job,
// wherever that was (recording: ops-reservation-too-narrow). Backfill has no such test.

import { UNLIMITED } from '../../model/units.ts';
import type { QueueEntry } from '../admission/queue-entry.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { Job } from '../state/job.ts';

export function countReservedNodes(
  { hardware }: CompiledConfig,
  { reservation, partitionRequest }: QueueEntry,
): number {
  if (reservation === undefined || reservation.flags.includes('FLEX')) return UNLIMITED;
  return reservation.nodes.countIntersection(hardware.partitionNodes[partitionRequest.partition]);
}

/** For a job from a snapshot, since no client shows the count. */
function estimateSelectedNodeCount({ partitionRequests }: Job): number {
  const request = partitionRequests.find(
    ({ accessDenial, maxNodeCount, selection }) =>
      accessDenial === undefined && maxNodeCount >= selection.nodeCountLowerBound,
  );
  if (request === undefined) return 0;
  const { nodeCountLowerBound, preferredNodeCount, candidates } = request.selection;
  return Math.max(nodeCountLowerBound, Math.min(preferredNodeCount, request.maxNodeCount, candidates.count()));
}

export function isTooWideForReservation(cluster: CompiledConfig, entry: QueueEntry): boolean {
  const { job, reservation } = entry;
  return (
    reservation !== undefined &&
    countReservedNodes(cluster, entry) < (job.lastSelectedNodeCount ?? estimateSelectedNodeCount(job))
  );
}

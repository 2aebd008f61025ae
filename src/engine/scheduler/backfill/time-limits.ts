// How long backfill plans a job for, and which time limit it starts the job with.

import { MINUTE, UNLIMITED, YEAR_MIN } from '../../../model/units.ts';
import type { QueueEntry } from '../../admission/queue-entry.ts';
import { NodeSet } from '../../common/node-set.ts';
import type { CompiledConfig } from '../../config/compiled-config.ts';
import type { PartitionRequest } from '../../config/partition-request.ts';
import { hasQosFlag } from '../../config/partition-rules.ts';
import { countMinutesUntil } from '../../jobs/deadline.ts';
import { setTimeLimit } from '../../jobs/lifecycle.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { NodeSpaceMap } from './node-space-map.ts';

/** A NoReserve job that can be preempted delays no other job, so Slurm plans it as if it took one minute. */
export function isPlannedForOneMinute(cluster: CompiledConfig, request: PartitionRequest): boolean {
  return cluster.config.PreemptMode !== 'OFF' && hasQosFlag(request, 'NoReserve');
}

/** The job's time limit, capped by the partition's. */
function getFullMinutes(cluster: CompiledConfig, { job, partitionRequest }: QueueEntry): number {
  const minutes = Math.min(job.timeLimitMin ?? UNLIMITED, cluster.setup.partitions[partitionRequest.partition].MaxTime);
  return minutes === UNLIMITED ? YEAR_MIN : minutes;
}

function usesTimeMin(cluster: CompiledConfig, entry: QueueEntry): boolean {
  const { timeMinMin, deadline } = entry.job;
  return timeMinMin !== undefined && deadline === undefined && timeMinMin < getFullMinutes(cluster, entry);
}

export function getPlannedMinutes(cluster: CompiledConfig, entry: QueueEntry): number {
  if (isPlannedForOneMinute(cluster, entry.partitionRequest)) return 1;
  return usesTimeMin(cluster, entry) ? (entry.job.timeMinMin as number) : getFullMinutes(cluster, entry);
}

/** The time limit that limits and reservations see at the first start time that is tried. */
export function getTestedMinutes(cluster: CompiledConfig, entry: QueueEntry): number | undefined {
  const isShortened = isPlannedForOneMinute(cluster, entry.partitionRequest) || usesTimeMin(cluster, entry);
  return isShortened ? getPlannedMinutes(cluster, entry) : entry.job.timeLimitMin;
}

export interface StartingLimit {
  readonly minutes: number;
  /** Whether it is then shortened to end before the next plan or reservation. */
  readonly isShortenedToFit: boolean;
}

/** To be called before the job starts. */
export function getStartingLimit(state: State, entry: QueueEntry): StartingLimit {
  const { cluster } = state;
  const { timeLimitMin, timeMinMin, deadline } = entry.job;
  let minutes = getFullMinutes(cluster, entry);
  if (deadline !== undefined) minutes = Math.min(minutes, countMinutesUntil(state, deadline) || minutes);
  else if (usesTimeMin(cluster, entry) && !cluster.behaviours.timeMinGrows) minutes = timeMinMin as number;
  const keepsOwnLimit =
    hasQosFlag(entry.partitionRequest, 'NoReserve') ||
    (timeMinMin !== undefined && cluster.params.time_min_as_soft_limit);
  const isShortenedToFit =
    !keepsOwnLimit && (timeMinMin !== undefined || (deadline !== undefined && timeLimitMin !== undefined));
  return { minutes: isShortenedToFit ? minutes : (timeLimitMin ?? minutes), isShortenedToFit };
}

/** Gives a job that backfill has just started its final time limit. */
export function applyStartingLimit(
  state: State,
  map: NodeSpaceMap,
  job: RunningJob,
  { minutes, isShortenedToFit }: StartingLimit,
): void {
  if (!isShortenedToFit && minutes > job.timeLimitMin) state.modifyJob(job).runMinutesCountdownEnd = job.expectedEnd;
  setTimeLimit(state, job, isShortenedToFit ? countMinutesUntilConflict(state, map, job, minutes) : minutes);
}

/** The whole minutes until the next plan or reservation on the job's nodes, between `--time-min` and `maxMinutes`. */
function countMinutesUntilConflict(state: State, map: NodeSpaceMap, job: RunningJob, maxMinutes: number): number {
  const { now, cluster } = state;
  const nodes = NodeSet.of(
    cluster.hardware.nodeCount,
    job.run.allocation.shares.map(({ node }) => node),
  );
  let conflictTime = map.findFirstConflict(nodes, now, now + maxMinutes * MINUTE);
  for (const { name, start, nodes: reservedNodes } of state.reservations)
    if (start > now && name !== job.run.reservation && nodes.overlaps(reservedNodes))
      conflictTime = Math.min(conflictTime, start);
  return Math.max(job.timeMinMin ?? 0, Math.min(maxMinutes, Math.floor((conflictTime - now) / MINUTE)));
}

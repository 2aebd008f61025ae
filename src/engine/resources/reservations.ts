// Which jobs may use an advance reservation, and which nodes reservations leave to a job.

import { type Instant, NEVER } from '../../model/units.ts';
import type { NodeSet } from '../common/node-set.ts';
import type { ApplicableLimits } from '../config/applicable-limits.ts';
import { listAncestry } from '../config/associations.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { listGroups } from '../config/partition-rules.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { Reservation } from '../state/reservation.ts';
import { listReservationsUntil } from './reservation-index.ts';

export function findReservation(state: ReadonlyState, name: string | undefined): Reservation | undefined {
  return name === undefined ? undefined : state.reservations.find((reservation) => reservation.name === name);
}

export function getJobReservation(state: ReadonlyState, job: Job): Reservation | undefined {
  return findReservation(state, job.request.reservation);
}

/** Whether the reservation's jobs may start now. */
export function isActive(state: ReadonlyState, reservation: Reservation): boolean {
  return (
    reservation.flags.includes('FLEX') || (state.clock.hasReached(reservation.start) && !hasEnded(state, reservation))
  );
}

export function hasEnded({ clock }: ReadonlyState, { flags, end }: Reservation): boolean {
  return !flags.includes('FLEX') && clock.hasReached(end + 1);
}

function isAllowedByList(list: readonly string[] | undefined, names: readonly string[]): boolean {
  if (list === undefined || list.length === 0) return true;
  const isDenyList = list[0].startsWith('-');
  return names.some((name) => list.includes(isDenyList ? `-${name}` : name)) !== isDenyList;
}

/** A job must pass every list that the reservation has, unless it belongs to root. */
export function canUseReservation(
  cluster: CompiledConfig,
  { Users, Accounts, Groups }: Reservation,
  { user, association }: ApplicableLimits,
): boolean {
  if (cluster.setup.users[user].uid === 0) return true;
  const accounts = listAncestry(association).map(({ account }) => account);
  return (
    isAllowedByList(Users, [cluster.setup.users[user].name]) &&
    isAllowedByList(Accounts, accounts) &&
    isAllowedByList(Groups, listGroups(cluster, user))
  );
}

/** Whether `time` is at or before `start`. If `start` is now, the result can change as time passes. */
function isReachedAt({ clock }: ReadonlyState, start: Instant, time: Instant): boolean {
  return start === clock.now ? clock.hasReached(time) : time <= start;
}

/** Whether a job that starts at `start` would run past `end`. */
export function isRunningPast(state: ReadonlyState, start: Instant, durationSec: number, end: Instant): boolean {
  return isReachedAt(state, start, end - durationSec + 1);
}

/** A job may end exactly when a reservation starts. */
export function overlapsInterval(
  state: ReadonlyState,
  reservation: Reservation,
  start: Instant,
  durationSec: number,
): boolean {
  return isRunningPast(state, start, durationSec, reservation.start) && !isReachedAt(state, start, reservation.end);
}

/**
 * Whether a reservation prevents the job from starting at all, and not only from using some nodes
 * (recording: ops-reserved-listed-node).
 */
export function getReservationBlock(
  cluster: CompiledConfig,
  { flags, nodes, PartitionName }: Reservation,
  { partition, selection }: PartitionRequest,
): 'partition' | 'required-node' | undefined {
  const coversPartition =
    flags.includes('ALL_NODES') ||
    (flags.includes('PART_NODES') && PartitionName === cluster.setup.partitions[partition].name) ||
    (flags.includes('MAINT') && nodes.includesAll(cluster.hardware.partitionNodes[partition]));
  if (coversPartition) return 'partition';
  const { requiredNodes, details } = selection;
  return details.resources.exclusive === 'node' && requiredNodes?.overlaps(nodes) ? 'required-node' : undefined;
}

export interface ReservationResult {
  /**
   * `partition` and `required-node` are from `getReservationBlock`. `not-started`: the job's own reservation starts
   * later. `outside`: it has ended, or lacks a node of `--nodelist`.
   */
  readonly status: 'allowed' | 'partition' | 'required-node' | 'not-started' | 'outside';
  /** Whether another reservation took nodes that the job could otherwise use. */
  readonly hasRemovedNodes: boolean;
  /** The end of the reservation that blocks the job, or NEVER. */
  readonly blockedUntil: Instant;
}

export const UNRESERVED: ReservationResult = { status: 'allowed', hasRemovedNodes: false, blockedUntil: NEVER };

/** Removes from `nodes` those that reservations keep from a job. It would run in `ownReservation`. */
export function applyReservations(
  state: ReadonlyState,
  request: PartitionRequest,
  ownReservation: Reservation | undefined,
  start: Instant,
  durationSec: number,
  nodes: NodeSet,
): ReservationResult {
  if (state.reservations.length === 0) return UNRESERVED;
  const { requiredNodes } = request.selection;
  if (ownReservation !== undefined && !ownReservation.flags.includes('FLEX')) {
    nodes.intersectWith(ownReservation.nodes);
    if (!isReachedAt(state, start, ownReservation.start)) return { ...UNRESERVED, status: 'not-started' };
    if (
      isReachedAt(state, start, ownReservation.end + 1) ||
      (requiredNodes && !ownReservation.nodes.includesAll(requiredNodes))
    )
      return { ...UNRESERVED, status: 'outside' };
  }
  const usableNodes = ownReservation === undefined ? state.cluster.hardware.partitionNodes[request.partition] : nodes;
  let hasRemovedNodes = false;
  for (const other of listReservationsUntil(state, start + durationSec)) {
    if (other === ownReservation || !overlapsInterval(state, other, start, durationSec)) continue;
    if (ownReservation !== undefined && canOverlap(ownReservation, other)) continue;
    const block = ownReservation === undefined ? getReservationBlock(state.cluster, other, request) : undefined;
    hasRemovedNodes ||= block === undefined && usableNodes.overlaps(other.nodes);
    nodes.deleteAll(other.nodes);
    if (block !== undefined) return { status: block, hasRemovedNodes, blockedUntil: other.end };
  }
  return { ...UNRESERVED, hasRemovedNodes };
}

function canOverlap(ownReservation: Reservation, other: Reservation): boolean {
  return (
    ownReservation.flags.includes('MAINT') ||
    (ownReservation.flags.includes('OVERLAP') && !other.flags.includes('MAINT'))
  );
}

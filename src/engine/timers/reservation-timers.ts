// What happens to a reservation after it is created: it starts, repeats, gets new nodes, and is replaced or deleted.

import { type Instant, NEVER } from '../../model/units.ts';
import { NodeSet } from '../common/node-set.ts';
import { getReason, HELD_BY_ADMIN, MAINTENANCE, NONE } from '../common/reasons.ts';
import { roundUp, TIME_LIMIT_CHECK_INTERVAL_SEC } from '../common/time.ts';
import { setHold } from '../jobs/holds.ts';
import { scheduleEnd } from '../jobs/lifecycle.ts';
import { listReservationsUntil } from '../resources/reservation-index.ts';
import { selectReservationNodes } from '../resources/reserved-nodes.ts';
import { getRepeatPeriodSec, hasFixedNodes, type Reservation } from '../state/reservation.ts';
import type { State } from '../state/state.ts';
import { RESERVATION_CHECK_INTERVAL_SEC } from './timers.ts';

/** `previous` is undefined to add a reservation, and `next` to delete one. */
export function replaceReservation(
  state: State,
  previous: Reservation | undefined,
  next: Reservation | undefined,
): void {
  const reservations =
    previous === undefined
      ? [...state.reservations, next]
      : state.reservations.map((other) => (other === previous ? next : other));
  state.setReservations(reservations.filter((reservation) => reservation !== undefined));
  for (const job of state.runningJobs.jobs) if (job.run.reservation !== undefined) scheduleEnd(state, job);
  state.markUpdated();
}

/**
 * Nodes that Slurm selected are replaced when they become unavailable: at once, or when others are free
 * (recording: ops-reservation-picked-nodes).
 */
function needsReplacementNodes({ availableNodes, now }: State, reservation: Reservation): boolean {
  return !hasFixedNodes(reservation) && now <= reservation.end && !availableNodes.includesAll(reservation.nodes);
}

export function replaceUnavailableNodes(state: State, reservation: Reservation): void {
  if (!needsReplacementNodes(state, reservation)) return;
  const { name, start, end, flags, nodes, PartitionName = '' } = reservation;
  const partition = state.cluster.partitionIndex.get(PartitionName);
  if (partition === undefined) return;
  const request = { name, start, end, Flags: flags, NodeCnt: nodes.count() };
  const newNodes = selectReservationNodes(state, request, partition, nodes.clone().intersectWith(state.availableNodes));
  if (newNodes instanceof NodeSet) replaceReservation(state, reservation, { ...reservation, nodes: newNodes });
}

/** The next time at which a reservation starts, ends or is deleted. `isOneTimeOnly` omits changes that can repeat for ever. */
export function findNextReservationChange(state: State, isOneTimeOnly: boolean): Instant {
  const { now } = state;
  const reservations = listReservationsUntil(state, now);
  let nextTime = NEVER;
  for (let index = 0; index < reservations.length; index++) {
    const reservation = reservations[index];
    if (isOneTimeOnly && getRepeatPeriodSec(reservation) > 0) continue;
    const { start, end } = reservation;
    const deleteTime = roundUp(Math.max(now, end) + 1, TIME_LIMIT_CHECK_INTERVAL_SEC);
    if (!isOneTimeOnly && needsReplacementNodes(state, reservation))
      nextTime = Math.min(nextTime, roundUp(now + 1, TIME_LIMIT_CHECK_INTERVAL_SEC));
    for (const time of [start, roundUp(start, RESERVATION_CHECK_INTERVAL_SEC), end, end + 1, deleteTime])
      if (time > now) nextTime = Math.min(nextTime, time);
  }
  return nextTime;
}

function advanceReservation(state: State, reservation: Reservation): void {
  const { start, end } = reservation;
  const periodSec = getRepeatPeriodSec(reservation);
  replaceReservation(state, reservation, { ...reservation, start: start + periodSec, end: end + periodSec });
}

/**
 * A scheduler that has a job to test advances a repeating reservation as soon as it has ended. That precedes the check
 * that would kill the reservation's jobs, so they continue to run (recording: ops-reservation-repeats). Returns whether
 * any reservation was advanced.
 */
export function advanceEndedReservations(state: State): boolean {
  if (state.reservations.length === 0) return false;
  const ended = listReservationsUntil(state, state.now).filter(
    (reservation) => state.clock.hasReached(reservation.end) && getRepeatPeriodSec(reservation) > 0,
  );
  for (const reservation of ended) advanceReservation(state, reservation);
  return ended.length > 0;
}

export function runReservationTimers(state: State): void {
  const { now } = state;
  for (const reservation of listReservationsUntil(state, now)) {
    const { name, start, end, flags } = reservation;
    if (now === roundUp(start, RESERVATION_CHECK_INTERVAL_SEC)) state.isPassRequested = true;
    if (now % TIME_LIMIT_CHECK_INTERVAL_SEC !== 0) continue;
    replaceUnavailableNodes(state, reservation);
    if (now <= end) continue;
    if (getRepeatPeriodSec(reservation) > 0) advanceReservation(state, reservation);
    else if (flags.includes('FLEX') || !state.runningJobs.jobs.some(({ run }) => run.reservation === name))
      removeReservation(state, reservation);
  }
}

/** The pending jobs that request it are held, unless it has the flag NO_HOLD_JOBS_AFTER_END. */
export function removeReservation(state: State, reservation: Reservation): void {
  const { name, flags } = reservation;
  replaceReservation(state, reservation, undefined);
  for (const job of state.listLiveJobs()) {
    if (job.reason === MAINTENANCE && flags.includes('MAINT')) state.setReason(job, NONE);
    if (job.request.reservation !== name) continue;
    state.setRequest(job, { ...job.request, reservation: undefined });
    if (job.isPending && !flags.includes('NO_HOLD_JOBS_AFTER_END') && job.reason !== HELD_BY_ADMIN)
      setHold(state, job, getReason('ReservationDeleted', { kind: 'reservation-deleted', reservation: name }));
  }
}

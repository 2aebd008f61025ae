// A site can have a year of reservations, and a rule needs only the few that begin by some time.

import { HOUR, type Instant } from '../../model/units.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { getRepeatPeriodSec, hasFixedNodes, type Reservation } from '../state/reservation.ts';

const BUCKET_SEC = 6 * HOUR;
/** A shorter list is faster to scan than to index. */
const MIN_INDEXED_COUNT = 4;

const bucketsByList = new WeakMap<readonly Reservation[], Map<number, readonly Reservation[]>>();

/**
 * In their original order: at least the reservations that start by `time`, those whose nodes Slurm may replace, and the
 * later ones that determine the time of the next change.
 */
export function listReservationsUntil({ reservations }: ReadonlyState, time: Instant): readonly Reservation[] {
  if (reservations.length < MIN_INDEXED_COUNT) return reservations;
  return bucketsByList
    .getOrInsertComputed(reservations, () => new Map())
    .getOrInsertComputed(Math.ceil(time / BUCKET_SEC), (bucket) =>
      selectReservations(reservations, bucket * BUCKET_SEC),
    );
}

function selectReservations(reservations: readonly Reservation[], time: Instant): Reservation[] {
  let [firstStart, firstOneTimeStart, firstEnd] = [Infinity, Infinity, Infinity];
  for (const reservation of reservations) {
    const { start, end } = reservation;
    if (start <= time) continue;
    firstStart = Math.min(firstStart, start);
    firstEnd = Math.min(firstEnd, end);
    if (start < firstOneTimeStart && getRepeatPeriodSec(reservation) === 0) firstOneTimeStart = start;
  }
  return reservations.filter(
    (reservation) =>
      reservation.start <= firstStart ||
      reservation.start === firstOneTimeStart ||
      reservation.end === firstEnd ||
      !hasFixedNodes(reservation),
  );
}

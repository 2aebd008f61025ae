import type { Request } from '../../model/request.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { LicenseCounts } from '../state/license-counts.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { Reservation } from '../state/reservation.ts';
import type { State } from '../state/state.ts';
import { overlapsInterval } from './reservations.ts';

export type LicenseRequest = Pick<Request, 'licenses' | 'licenseChoice'>;

/** The licenses that are not in use, and not in a reservation other than `ownReservation` while the job would run. */
export function countFreeLicenses(
  state: ReadonlyState,
  name: string,
  ownReservation: Reservation | undefined,
  start: Instant,
  durationSec: number,
  inUse: LicenseCounts = state.licensesInUse,
): number {
  const usedCount = (inUse.get(name) ?? 0) + (state.completingLicenses.get(name) ?? 0);
  let freeCount = (state.cluster.config.Licenses.get(name) ?? 0) - usedCount;
  for (const other of state.reservations) {
    if (other !== ownReservation && overlapsInterval(state, other, start, durationSec))
      freeCount -= other.Licenses?.get(name) ?? 0;
  }
  return freeCount;
}

/** Whether all requested licenses pass `isAvailable`, or any one of a choice. */
export function areLicensesAvailable(
  { licenses, licenseChoice = false }: LicenseRequest,
  isAvailable: (name: string, count: number) => boolean,
): boolean {
  if (licenses === undefined) return true;
  for (const [name, count] of licenses) if (isAvailable(name, count) === licenseChoice) return licenseChoice;
  return !licenseChoice;
}

/**
 * The licenses that a job is allocated: of a choice, the first that passes `isAvailable`
 * (recording: request-license-choice).
 */
export function selectLicenses(
  { licenses, licenseChoice }: LicenseRequest,
  isAvailable: (name: string, count: number) => boolean,
): LicenseCounts | undefined {
  if (licenses === undefined || !licenseChoice) return licenses;
  const entries = [...licenses];
  return new Map([entries.find(([name, count]) => isAvailable(name, count)) ?? entries[0]]);
}

/** Reduces a choice to the license that a job starting now is allocated, and removes the others from `tres`. */
export function allocateLicenseChoice<RequestType extends LicenseRequest>(
  state: State,
  partitionRequest: RequestType,
  ownReservation: Reservation | undefined,
  tres: number[],
): RequestType {
  const licenses = selectLicenses(
    partitionRequest,
    (name, count) => count <= countFreeLicenses(state, name, ownReservation, state.now, 1),
  );
  for (const name of partitionRequest.licenses?.keys() ?? []) {
    const index = state.cluster.tres.indexOf(`license/${name}`);
    if (index >= 0 && !licenses?.has(name)) tres[index] = 0;
  }
  return { ...partitionRequest, licenses, licenseChoice: false };
}

export function hasLicenses(
  state: ReadonlyState,
  request: LicenseRequest,
  ownReservation: Reservation | undefined,
  durationSec: number,
  inUse?: LicenseCounts,
): boolean {
  if (request.licenses === undefined) return true;
  return areLicensesAvailable(
    request,
    (name, count) => count <= countFreeLicenses(state, name, ownReservation, state.now, durationSec, inUse),
  );
}

/**
 * Returns `start` if the licenses are free then, assuming that running jobs keep theirs. Otherwise returns the end of
 * the first reservation that has some of them, or NEVER.
 */
export function findLicenseFreeTime(
  state: State,
  request: LicenseRequest,
  start: Instant,
  durationSec: number,
): Instant {
  const { licenses } = request;
  if (licenses === undefined) return start;
  if (
    areLicensesAvailable(
      request,
      (name, count) => count <= countFreeLicenses(state, name, undefined, start, durationSec),
    )
  )
    return start;
  const overlapping = state.reservations.filter(
    (reservation) =>
      overlapsInterval(state, reservation, start, durationSec) && haveCommonLicense(licenses, reservation.Licenses),
  );
  return Math.min(NEVER, ...overlapping.map(({ end }) => end));
}

export function haveCommonLicense(a: LicenseCounts | undefined, b: LicenseCounts | undefined): boolean {
  return a !== undefined && b !== undefined && [...a.keys()].some((name) => b.has(name));
}

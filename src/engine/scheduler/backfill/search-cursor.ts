import { type Instant, MINUTE, NEVER } from '../../../model/units.ts';
import { computeDurationSec } from '../../admission/candidate-nodes.ts';
import { exceedsMagneticReservation, type QueueEntry } from '../../admission/queue-entry.ts';
import { NodeSet } from '../../common/node-set.ts';
import { findLicenseFreeTime } from '../../resources/licenses.ts';
import { listReservationsUntil } from '../../resources/reservation-index.ts';
import { applyReservations } from '../../resources/reservations.ts';
import type { State } from '../../state/state.ts';
import { removeOtherUsersNodes } from './exclusive-user.ts';
import type { NodeSpaceMap } from './node-space-map.ts';
import { getPlannedMinutes, getTestedMinutes, isPlannedForOneMinute } from './time-limits.ts';

/** A search moves past at most this many advance reservations at one start time. */
const MAX_RESERVATION_MOVES = 10;

/** The start time that a search is trying, the nodes that reservations and plans leave from then, and the next time. */
export class SearchCursor {
  start: Instant = 0;
  /** How long the nodes must stay free. */
  durationSec = 0;
  retryTime: Instant = NEVER;
  readonly nodes: NodeSet;
  /** The time limit that limits and reservations see. */
  testedMin: number | undefined = undefined;
  /** Whether a job has had enough nodes for a trial placement at some start time, which bf_max_job_test counts. */
  isTested = false;
  #hasReservedNodes = false;
  readonly #state: State;
  readonly #map: NodeSpaceMap;

  constructor(state: State, map: NodeSpaceMap) {
    this.#state = state;
    this.#map = map;
    this.nodes = new NodeSet(state.cluster.hardware.nodeCount);
  }

  reset(entry: QueueEntry, start: Instant): void {
    const { cluster } = this.#state;
    this.start = start;
    this.durationSec = getPlannedMinutes(cluster, entry) * MINUTE;
    this.testedMin = getTestedMinutes(cluster, entry);
    this.isTested = false;
  }

  /** Sets `nodes` to those that advance reservations leave, and may move `start`. Returns false if the search is over. */
  applyReservations(entry: QueueEntry): boolean {
    this.nodes.assign(entry.partitionRequest.allowedNodes);
    this.#hasReservedNodes = false;
    if (this.#state.reservations.length > 0 && !this.#movePastReservations(entry)) return false;
    return this.#map.isInWindow(this.start);
  }

  /** Removes the nodes that plans have reserved, and sets `retryTime`. Returns what the job then lacks, if anything. */
  applyPlans({ partitionRequest }: QueueEntry): 'nodes' | 'licenses' | undefined {
    const state = this.#state;
    const map = this.#map;
    const { requiredNodes, backfillCandidates, minNodes } = partitionRequest.selection;
    const { start, durationSec } = this;
    const nodes = this.nodes.deleteAll(state.downNodes);
    if (state.power !== undefined) nodes.deleteAll(state.power.forcedNodes);
    const userConflict = removeOtherUsersNodes(state, partitionRequest, nodes, start);
    if (userConflict?.isBlocking) {
      this.retryTime = userConflict.endTime;
      return 'nodes';
    }
    const retryTime = map.findRetryTime(nodes, start, durationSec);
    map.keepFreeNodes(nodes, start, start + durationSec);
    const licenseTime = map.findLicenseShortageEnd(partitionRequest, start, start + durationSec);
    this.retryTime = licenseTime || retryTime;
    if (this.#hasReservedNodes) this.retryTime = Math.min(this.retryTime, this.#findTimeAfterReservation());
    if (userConflict !== undefined && this.retryTime === NEVER) this.retryTime = userConflict.endTime;
    if (licenseTime) return 'licenses';
    if (requiredNodes && !nodes.includesAll(requiredNodes)) return 'nodes';
    return nodes.intersectWith(backfillCandidates).hasIntersectionOfSize(nodes, minNodes) ? undefined : 'nodes';
  }

  /** Whether a run on `nodes` from `start`, rounded to bf_resolution, overlaps a plan. */
  conflictsWithPlans({ partitionRequest }: QueueEntry, nodes: NodeSet, start: Instant): boolean {
    const map = this.#map;
    const roundedStart = map.roundDown(start);
    const roundedEnd = map.roundPlanEnd(start + this.durationSec);
    if (!map.isInWindow(roundedStart + 1)) return false;
    // `applyPlans` has covered the time until `this.start + this.durationSec`.
    return (
      map.findFirstConflict(nodes, Math.max(roundedStart, this.start + this.durationSec), roundedEnd) < NEVER ||
      !!map.findLicenseShortageEnd(partitionRequest, roundedStart, roundedEnd - 1)
    );
  }

  #movePastReservations(entry: QueueEntry): boolean {
    const state = this.#state;
    const { cluster } = state;
    const { job, partitionRequest, reservation } = entry;
    const timeLimitMin = isPlannedForOneMinute(cluster, partitionRequest) ? job.timeLimitMin : this.testedMin;
    const durationSec = computeDurationSec(cluster, partitionRequest, timeLimitMin);
    if (exceedsMagneticReservation(state, entry, this.start, durationSec)) return false;
    for (let moveCount = 0; moveCount <= MAX_RESERVATION_MOVES; moveCount++) {
      const result = applyReservations(state, partitionRequest, reservation, this.start, durationSec, this.nodes);
      const isAllowed = result.status === 'allowed';
      this.#hasReservedNodes = result.hasRemovedNodes;
      if (reservation !== undefined) return isAllowed;
      // So if any reservation exists, not even bf_licenses plans a job whose licenses are in use
      // (recording: backfill-licences-with-reservation).
      const nextStart = isAllowed
        ? findLicenseFreeTime(state, partitionRequest, this.start, durationSec)
        : result.blockedUntil;
      if (nextStart === NEVER) return false;
      if (isAllowed && nextStart === this.start) return true;
      this.start = nextStart;
      this.nodes.assign(partitionRequest.allowedNodes);
    }
    return false;
  }

  #findTimeAfterReservation(): Instant {
    let firstEnd = NEVER;
    for (const { end } of listReservationsUntil(this.#state, this.start))
      if (end >= this.start) firstEnd = Math.min(firstEnd, end);
    const time = this.#map.roundUp(firstEnd) + 1;
    return this.#map.isInWindow(time + 1) ? time : NEVER;
  }
}

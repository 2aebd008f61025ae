import type { Instant } from '../../model/units.ts';
import { INVALID_QOS, NONE } from '../common/reasons.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { getPartitionReason } from '../config/partition-rules.ts';
import { isDependencyMet } from '../jobs/dependencies.ts';
import { isEligibleApartFromDependency } from '../jobs/eligibility.ts';
import { getPriorityAtTick } from '../priority/priority.ts';
import { canUseReservation, getJobReservation, isRunningPast } from '../resources/reservations.ts';
import { isComponent } from '../state/het-job.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { Reservation } from '../state/reservation.ts';
import type { State } from '../state/state.ts';

/** A pending job in one of its partitions, and optionally in a reservation. The schedulers try entries, not jobs. */
export class QueueEntry {
  readonly job: Job;
  partitionRequest: PartitionRequest;
  /** The job's own reservation, or a MAGNETIC one that attracts it. */
  readonly reservation: Reservation | undefined;
  /** Whether only its `--time-min` is within the partition's MaxTime. */
  readonly isBackfillOnly: boolean;
  /** The index among the job's entries. */
  readonly index: number;
  /** The index in `job.partitionRequests`. */
  readonly requestIndex: number;

  constructor(
    job: Job,
    requestIndex: number,
    reservation: Reservation | undefined,
    isBackfillOnly: boolean,
    index: number,
  ) {
    this.job = job;
    this.partitionRequest = job.partitionRequests[requestIndex];
    this.reservation = reservation;
    this.isBackfillOnly = isBackfillOnly;
    this.index = index;
    this.requestIndex = requestIndex;
  }

  /** False once the current pass has started, ended or held the job. */
  get isQueued(): boolean {
    return this.job.isPending && !this.job.isHeld && this.job.reason !== INVALID_QOS;
  }

  /** Whether a MAGNETIC reservation has attracted the job, which did not request it. */
  get isMagnetic(): boolean {
    return this.reservation !== undefined && this.job.request.reservation === undefined;
  }

  getPriority(state: ReadonlyState): number {
    return getPriorityAtTick(state, this.job, this.partitionRequest);
  }

  /**
   * The start of one task can change the request of the rest of its array, within a pass
   * (recording: request-array-inherits-whole-nodes).
   */
  refreshRequest(): void {
    this.partitionRequest = this.job.partitionRequests[this.requestIndex];
  }

  /** A copy for one trial placement that sees `partitionRequest` instead. */
  withRequest(partitionRequest: PartitionRequest): this {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, { partitionRequest });
  }
}

/**
 * Whether a job that a MAGNETIC reservation has attracted would run past its end, in a release that tests this
 * (recording: ops-magnetic).
 */
export function exceedsMagneticReservation(
  state: State,
  entry: QueueEntry,
  start: Instant,
  durationSec: number,
): boolean {
  const { reservation } = entry;
  if (reservation === undefined || !entry.isMagnetic || reservation.flags.includes('FLEX')) return false;
  return state.cluster.behaviours.magneticRequiresJobToFit && isRunningPast(state, start, durationSec, reservation.end);
}

/** The entries of an eligible job: one for each partition that admits it, followed by one for each MAGNETIC reservation. */
export function createEntries<Entry extends QueueEntry>(
  state: ReadonlyState,
  job: Job,
  EntryType: new (...args: ConstructorParameters<typeof QueueEntry>) => Entry,
): Entry[] {
  const { cluster, reservations } = state;
  const ownReservation = getJobReservation(state, job);
  const entries: Entry[] = [];
  for (let index = 0; index < job.partitionRequests.length; index++) {
    const request = job.partitionRequests[index];
    const isBackfillOnly = getPartitionReason(cluster, job, request, job.timeLimitMin) !== NONE;
    if (isBackfillOnly && getPartitionReason(cluster, job, request, job.timeMinMin ?? job.timeLimitMin) !== NONE)
      continue;
    entries.push(new EntryType(job, index, ownReservation, isBackfillOnly, entries.length));
    if (ownReservation !== undefined || isComponent(job)) continue;
    for (const reservation of reservations) {
      if (reservation.flags.includes('MAGNETIC') && canUseReservation(cluster, reservation, request.limits))
        entries.push(new EntryType(job, index, reservation, isBackfillOnly, entries.length));
    }
  }
  return entries;
}

/** The entries that a queue build would give `job` now. */
export function listEntries(state: ReadonlyState, job: Job): QueueEntry[] {
  const isEligible = job.isPending && isEligibleApartFromDependency(state, job) && isDependencyMet(state, job);
  return isEligible ? createEntries(state, job, QueueEntry) : [];
}

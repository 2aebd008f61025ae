// Preemption can make the queue order intransitive. Classes can be merged only as long as it does not.

import type { Qos } from '../../../model/accounting.ts';
import { canPreemptQos } from '../../admission/preemption.ts';
import type { QueueEntry } from '../../admission/queue-entry.ts';
import type { CompiledConfig } from '../../config/compiled-config.ts';
import { compareEntries, compareWithPreemption, isOrderedByPreemption } from '../../scheduler/queue-order.ts';
import type { Job } from '../../state/job.ts';
import type { Reservation } from '../../state/reservation.ts';
import type { State } from '../../state/state.ts';

/** Whether the QOSs form levels, each of which preempts all the lower ones and nothing else. */
function isWeakOrder(qosList: readonly Qos[]): boolean {
  const preempts = (a: Qos, b: Qos): boolean => canPreemptQos(a, b, () => true);
  const isConsistent = (a: Qos, b: Qos): boolean =>
    !preempts(a, b) || (!preempts(b, a) && qosList.every((other) => preempts(a, other) || preempts(other, b)));
  return qosList.every((a) => qosList.every((b) => isConsistent(a, b)));
}

export class QueueComparator {
  /** Whether `compare` is a total order on the entries of all the jobs so far. */
  isTotal = true;
  readonly #state: State;
  #usesPreemption = false;
  readonly #qosNames = new Set<string>();
  #hasReservationRequests = false;
  /** What `isTotal` was computed for. */
  #cluster: CompiledConfig | undefined = undefined;
  #reservations: readonly Reservation[] | undefined = undefined;

  constructor(state: State) {
    this.#state = state;
  }

  readonly compare = (a: QueueEntry, b: QueueEntry): number =>
    this.#usesPreemption ? compareWithPreemption(this.#state, a, b) : compareEntries(this.#state, a, b);

  /** To be called before a queue build, with the jobs that it may add. Returns whether `isTotal` has changed. */
  update(jobs: readonly Job[]): boolean {
    const { cluster, reservations } = this.#state;
    const previousCount = this.#qosNames.size + Number(this.#hasReservationRequests);
    for (const { partitionRequests, request } of jobs) {
      for (const { limits } of partitionRequests) this.#qosNames.add(limits.qos.name);
      this.#hasReservationRequests ||= request.reservation !== undefined;
    }
    const hasSameJobs = previousCount === this.#qosNames.size + Number(this.#hasReservationRequests);
    if (hasSameJobs && cluster === this.#cluster && reservations === this.#reservations) return false;
    this.#cluster = cluster;
    this.#reservations = reservations;
    this.#usesPreemption = cluster.config.PreemptType === 'preempt/qos';
    const wasTotal = this.isTotal;
    this.isTotal = !isOrderedByPreemption(this.#state) || this.#isPreemptionConsistent();
    return this.isTotal !== wasTotal;
  }

  /** Between partitions, preemption contradicts the order only for an entry in a reservation. */
  #isPreemptionConsistent(): boolean {
    const { cluster, reservations } = this.#state;
    if (this.#usesPreemption) return isWeakOrder([...this.#qosNames].flatMap((name) => cluster.qos.get(name) ?? []));
    return !this.#hasReservationRequests && !reservations.some(({ flags }) => flags.includes('MAGNETIC'));
  }
}

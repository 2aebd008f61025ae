import { compareListOrder } from '../common/lists.ts';
import {
  type AccrueLimit,
  countFreeAccrueSlots,
  countsAccruingJobs,
  getAccrueLimit,
  isReadyToAccrue,
} from '../jobs/accrual.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import type { JobWorklist } from './job-worklist.ts';

interface WaiterList {
  readonly limit: AccrueLimit;
  /** In the order of the job list. */
  jobs: Set<Job>;
  maxListOrder: number;
}

/** The jobs that wait for a slot to accrue age. When slots become free, only as many jobs have to be examined again. */
export class AccrualWaiters {
  readonly #state: State;
  readonly #changedJobs: JobWorklist;
  /** By counter id and maximum. */
  readonly #lists = new Map<string, WaiterList>();
  readonly #listByJob = new Map<Job, WaiterList>();

  constructor(state: State, changedJobs: JobWorklist) {
    this.#state = state;
    this.#changedJobs = changedJobs;
  }

  /** To be called after `job` has been examined. */
  update(job: Job): void {
    const state = this.#state;
    const isReady = job.accrueTime === undefined && countsAccruingJobs(state.cluster) && isReadyToAccrue(state, job);
    const limit = isReady ? getAccrueLimit(job) : undefined;
    const list =
      limit === undefined || countFreeAccrueSlots(state, limit) > 0
        ? undefined
        : this.#lists.getOrInsertComputed(`${limit.counterId}/${limit.max}`, () => ({
            limit,
            jobs: new Set(),
            maxListOrder: -1,
          }));
    if (list !== undefined && list === this.#listByJob.get(job)) return;
    this.delete(job);
    if (list === undefined) return;
    this.#listByJob.set(job, list);
    list.jobs.add(job);
    if (job.listOrder < list.maxListOrder) list.jobs = new Set([...list.jobs].sort(compareListOrder));
    list.maxListOrder = Math.max(list.maxListOrder, job.listOrder);
  }

  /** A slot that was offered to `job` goes to the next waiter. */
  delete(job: Job): void {
    const list = this.#listByJob.size > 0 ? this.#listByJob.get(job) : undefined;
    if (list === undefined) return;
    this.#listByJob.delete(job);
    list.jobs.delete(job);
    this.#offerSlots(list);
  }

  offerFreeSlots(): void {
    if (this.#listByJob.size > 0) for (const list of this.#lists.values()) this.#offerSlots(list);
  }

  #offerSlots({ limit, jobs }: WaiterList): void {
    let freeCount = countFreeAccrueSlots(this.#state, limit);
    for (const job of jobs) {
      if (freeCount-- <= 0) return;
      this.#changedJobs.add(job);
    }
  }
}

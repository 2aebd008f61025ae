import TinyQueue from 'tinyqueue';
import { type Instant, NEVER } from '../../model/units.ts';
import { EventQueue } from '../common/event-queue.ts';
import { compareListOrder } from '../common/lists.ts';
import type { Job } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { getTrackedJob, type TrackedJob } from './tracked-job.ts';
/** The pending jobs that a scan of slurmctld's job list has to visit. For all others, a visit would change nothing. */
export class JobWorklist {
  size = 0;
  readonly #state: State;
  readonly #bit: number;
  /** The members, and some former ones. */
  readonly #jobs: Job[] = [];
  readonly #wakeups = new EventQueue<Job>();
  /** During `forEach`: the added jobs that are still to be visited, and the range of list positions that it still reaches. */
  readonly #addedJobs = new TinyQueue<Job>([], compareListOrder);
  #position = NEVER;
  #endPosition = 0;

  /** `bit` is its bit in the masks of TrackedJob. */
  constructor(state: State, bit: number) {
    this.#state = state;
    this.#bit = bit;
  }

  /** The first time at which a visit could change something: 0 if it could now, and NEVER if no job waits for a time. */
  get dueTime(): Instant {
    return this.size > 0 ? 0 : this.#wakeups.nextTime;
  }

  /** In no particular order. The result is valid until the next call of `add` or `delete`. */
  listJobs(): readonly Job[] {
    const jobs = this.#jobs;
    let keptCount = 0;
    for (let index = 0; index < jobs.length; index++) {
      const tracked = getTrackedJob(jobs[index]);
      if ((tracked.memberMask & this.#bit) !== 0) jobs[keptCount++] = jobs[index];
      else tracked.listedMask &= ~this.#bit;
    }
    while (jobs.length > keptCount) jobs.pop();
    return jobs;
  }

  add(job: Job): void {
    const tracked = getTrackedJob(job);
    if ((tracked.memberMask & this.#bit) !== 0) return;
    if ((tracked.listedMask & this.#bit) === 0) this.#jobs.push(job);
    tracked.memberMask |= this.#bit;
    tracked.listedMask |= this.#bit;
    this.size++;
    if (job.listOrder > this.#position && job.listOrder < this.#endPosition) this.#addedJobs.push(job);
  }

  delete(job: Job): void {
    const tracked = job.observerData as TrackedJob | undefined;
    if (tracked === undefined || (tracked.memberMask & this.#bit) === 0) return;
    tracked.memberMask &= ~this.#bit;
    this.size--;
    // An array task that starts at once would otherwise stay in the array until the next `listJobs`.
    if (this.#jobs[this.#jobs.length - 1] !== job) return;
    this.#jobs.pop();
    tracked.listedMask &= ~this.#bit;
  }

  /** Schedules a visit for when one of the comparisons with the clock since the last call would change. */
  addWhenClockMatters(job: Job): void {
    const time = this.#state.clock.takeNextChangeTime();
    if (time < NEVER) this.#wakeups.add(time, job);
  }

  addDueJobs(): void {
    const { now, clock } = this.#state;
    clock.takeNextChangeTime();
    while (this.#wakeups.nextTime <= now) {
      const job = this.#wakeups.pop();
      if (job.isPending) this.add(job);
    }
  }

  /** Visits the jobs in list order. That includes those that a visit adds further down, as when a cancellation cascades. */
  forEach(visit: (state: State, job: Job) => void, minJobId = 0): void {
    const jobs = this.listJobs().slice();
    // The jobs are mostly in order already, and then the sort is linear.
    if (jobs.length > 1) jobs.sort(compareListOrder);
    const addedJobs = this.#addedJobs;
    this.#endPosition = this.#state.nextJobId;
    for (let index = 0; index < jobs.length || addedJobs.length > 0;) {
      const isAddedNext =
        addedJobs.length > 0 && (index === jobs.length || addedJobs.data[0].listOrder < jobs[index].listOrder);
      const job = isAddedNext ? (addedJobs.pop() as Job) : jobs[index++];
      this.#position = job.listOrder;
      if (job.slurmJobId >= minJobId) visit(this.#state, job);
    }
    this.#position = NEVER;
  }
}

// Samples future submissions: each interval repeats the same hours of one of the last `MAX_HISTORY_DAYS` days.

import type { Request } from '../../model/request.ts';
import type { JobSpec } from '../../model/scenario.ts';
import { DAY, HOUR, type Instant } from '../../model/units.ts';
import type { RandomStream } from '../../util/random.ts';
import { findPartitionPoint } from '../../util/search.ts';

export const ARRIVAL_INTERVAL_SEC = 6 * HOUR;
const MAX_HISTORY_DAYS = 7;

export class ArrivalModel {
  readonly #now: Instant;
  readonly #history: readonly JobSpec[];
  readonly #historyDayCount: number;
  readonly #detachedRequests = new Map<Request, Request>();

  /** `history` contains every job that is known to have been submitted, ended or not. */
  constructor(history: readonly JobSpec[], now: Instant) {
    this.#now = now;
    this.#history = history.filter(({ at }) => at > now - MAX_HISTORY_DAYS * DAY).sort((a, b) => a.at - b.at);
    this.#historyDayCount = Math.ceil((now - (this.#history[0]?.at ?? now)) / DAY);
  }

  /**
   * The submissions in the `ARRIVAL_INTERVAL_SEC` after `from`. They keep the ids and run times of the jobs that they
   * repeat.
   */
  sampleArrivals(from: Instant, random: RandomStream): JobSpec[] {
    const history = this.#history;
    const dayOffset = Math.floor((from - this.#now) / DAY);
    const shiftSec = (dayOffset + 1 + Math.floor(random() * this.#historyDayCount)) * DAY;
    const [first, last] = [from, from + ARRIVAL_INTERVAL_SEC].map((time) =>
      findPartitionPoint(history.length, (index) => history[index].at + shiftSec > time),
    );
    return history
      .slice(first, last)
      .map((job) => ({ ...job, at: job.at + shiftSec, request: this.#detachRequest(job.request) }));
  }

  /** Removes the options that are specific to the original submission time. */
  #detachRequest(request: Request): Request {
    const { dependency, begin, deadline, hold, ...detached } = request;
    return this.#detachedRequests.getOrInsertComputed(request, () =>
      (dependency ?? begin ?? deadline ?? hold) ? detached : request,
    );
  }
}

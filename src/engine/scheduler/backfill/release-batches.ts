// cons_tres does not try a job after the end of each running job, but after batches of ends. So a planned start can be
// later than the first time at which the job would fit.
//
// Only the jobs that end by the retry time, and that have nodes or licenses which the job could use, are relevant. The
// origin is the first multiple of 30 s after the first relevant end. A batch runs to the first relevant job whose
// successor, relevant or not, ends after origin + width. The width starts at 30 s. After each batch it doubles, or
// grows by bf_window_linear, until it covers the next job.

import { type Instant, NEVER } from '../../../model/units.ts';
import type { NodeSet } from '../../common/node-set.ts';
import { haveCommonLicense } from '../../resources/licenses.ts';
import { usesAnyNode } from '../../state/job.ts';
import type { LicenseCounts } from '../../state/license-counts.ts';
import type { State } from '../../state/state.ts';
import type { FutureUsage } from './future-usage.ts';

const FIRST_WIDTH_SEC = 30;
/** After this many relevant jobs, Slurm continues a batch only if another job on the same nodes follows. */
const JOBS_PER_SCAN = 202;

/** An iterator over the batch boundaries. One instance serves all trials, because a generator is too slow here. */
export class ReleaseBatches {
  readonly #state: State;
  readonly #future: FutureUsage;
  #nodes!: NodeSet;
  #licenses: LicenseCounts | undefined = undefined;
  /** The jobs before `#index` are released, and none from `#endIndex` on is. */
  #index = 0;
  #endIndex = 0;
  #origin: Instant = NEVER;
  #widthSec = 0;

  constructor(state: State, future: FutureUsage) {
    this.#state = state;
    this.#future = future;
  }

  reset(nodes: NodeSet, licenses: LicenseCounts | undefined, releasedCount: number, retryTime: Instant): void {
    this.#nodes = nodes;
    this.#licenses = licenses;
    this.#index = releasedCount;
    this.#endIndex = this.#future.countJobsEndingBefore(retryTime + 1);
    this.#origin = NEVER;
    this.#widthSec = FIRST_WIDTH_SEC;
  }

  /** How many jobs are released at the end of the next batch, or -1 if there is none. */
  findNextBoundary(): number {
    let boundary = this.#findAfterRelevantJob(this.#index);
    if (boundary < 0) return -1;
    const batchEnd = this.#computeBatchEnd(boundary);
    for (let jobCount = 1; this.#isEndingBy(boundary, batchEnd); jobCount++) {
      if (jobCount % JOBS_PER_SCAN === 0 && !this.#hasJobOnNodes(boundary)) break;
      const nextBoundary = this.#findAfterRelevantJob(boundary);
      if (nextBoundary < 0) break;
      boundary = nextBoundary;
    }
    this.#index = boundary;
    return boundary;
  }

  #computeBatchEnd(firstBoundary: number): Instant {
    const { cluster, calendar } = this.#state;
    if (this.#origin === NEVER) {
      const firstEnd = this.#future.getEnd(this.#future.jobs[firstBoundary - 1]);
      this.#origin = (firstEnd + FIRST_WIDTH_SEC - ((calendar.epochSec + firstEnd) % FIRST_WIDTH_SEC)) | 0;
    } else {
      do this.#widthSec += cluster.params.bf_window_linear || this.#widthSec;
      while (!this.#isEndingBy(this.#index, this.#origin + this.#widthSec));
    }
    return this.#origin + this.#widthSec;
  }

  #isEndingBy(index: number, time: Instant): boolean {
    const { jobs } = this.#future;
    return index < jobs.length && this.#future.getEnd(jobs[index]) <= time;
  }

  /** One more than the index of the first relevant job from `firstIndex` on, or -1. */
  #findAfterRelevantJob(firstIndex: number): number {
    const { jobs } = this.#future;
    for (let index = firstIndex; index < this.#endIndex; index++) {
      const job = jobs[index];
      if (usesAnyNode(job, this.#nodes) || haveCommonLicense(this.#licenses, job.run.partitionRequest.licenses))
        return index + 1;
    }
    return -1;
  }

  #hasJobOnNodes(firstIndex: number): boolean {
    return this.#future.jobs.slice(firstIndex, this.#endIndex).some((job) => usesAnyNode(job, this.#nodes));
  }
}

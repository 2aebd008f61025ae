import { type Instant, NEVER } from '../../model/units.ts';
import { findPartitionPoint } from '../../util/search.ts';
import { insertAt, removeAt } from '../common/lists.ts';
import type { RunningJob } from './job.ts';

/**
 * The list is split into pages, because shifting thousands of jobs in one array costs more than the rest of a start.
 */
const MAX_PAGE_SIZE = 64;

/** The sort key is the expected end, and then the position in slurmctld's job list. */
function isAtOrAfter(job: RunningJob, expectedEnd: Instant, listOrder: number): boolean {
  return (job.expectedEnd - expectedEnd || job.listOrder - listOrder) >= 0;
}

function findInsertionIndex(jobs: readonly RunningJob[], expectedEnd: Instant, listOrder: number): number {
  return findPartitionPoint(jobs.length, (index) => isAtOrAfter(jobs[index], expectedEnd, listOrder));
}

export function countEndingBefore(jobs: readonly RunningJob[], time: Instant): number {
  return findInsertionIndex(jobs, time, -1);
}

/** The running jobs, sorted by expected end. */
export class RunningJobs {
  size = 0;
  /** Incremented at every change, to invalidate what was derived from the list. */
  version = 0;
  /** No page is empty, unless it is the only one. */
  readonly #pages: RunningJob[][] = [[]];
  #cachedJobs: readonly RunningJob[] | undefined = undefined;

  /** Valid until the next change. */
  get jobs(): readonly RunningJob[] {
    if (this.#pages.length === 1) return this.#pages[0];
    this.#cachedJobs ??= ([] as RunningJob[]).concat(...this.#pages);
    return this.#cachedJobs;
  }

  /** NEVER if no job runs. */
  get firstEnd(): Instant {
    return this.size === 0 ? NEVER : this.#pages[0][0].expectedEnd;
  }

  get lastEnd(): Instant {
    return this.size === 0 ? NEVER : this.#getLastJob(this.#pages.length - 1).expectedEnd;
  }

  add(job: RunningJob): void {
    const index = this.#pages.length === 1 ? 0 : this.#findPageIndex(job);
    const page = this.#pages[index];
    insertAt(page, findInsertionIndex(page, job.expectedEnd, job.listOrder), job);
    if (page.length > MAX_PAGE_SIZE) insertAt(this.#pages, index + 1, page.splice(MAX_PAGE_SIZE / 2));
    this.#recordChange(1);
  }

  remove(job: RunningJob): void {
    const index = this.#pages.length === 1 ? 0 : this.#findPageIndex(job);
    const page = this.#pages[index];
    removeAt(page, findInsertionIndex(page, job.expectedEnd, job.listOrder));
    if (page.length === 0 && this.#pages.length > 1) removeAt(this.#pages, index);
    this.#recordChange(-1);
  }

  /** Whether a job has reached its time limit, so that backfill's plans treat it as ended. */
  hasOverdueJob(now: Instant): boolean {
    return this.firstEnd <= now;
  }

  #findPageIndex({ expectedEnd, listOrder }: RunningJob): number {
    return findPartitionPoint(this.#pages.length - 1, (index) =>
      isAtOrAfter(this.#getLastJob(index), expectedEnd, listOrder),
    );
  }

  #getLastJob(index: number): RunningJob {
    const page = this.#pages[index];
    return page[page.length - 1];
  }

  #recordChange(sizeChange: number): void {
    this.size += sizeChange;
    this.version++;
    this.#cachedJobs = undefined;
  }
}

import { type Instant, NEVER } from '../../../model/units.ts';
import { getPreemptMode } from '../../admission/preemption.ts';
import { compareListOrder } from '../../common/lists.ts';
import { omitCores } from '../../placement/nodes/allocation.ts';
import type { NodeUsage } from '../../placement/nodes/node-usage.ts';
import type { RunningJob } from '../../state/job.ts';
import { addLicenses, type LicenseCounts } from '../../state/license-counts.ts';
import { countEndingBefore } from '../../state/running-jobs.ts';
import type { State } from '../../state/state.ts';
import { computeSoftEnd, getSoftLimit, hasSoftLimitTrials } from './soft-limits.ts';

/** The usage of the nodes after the first running jobs have reached their expected ends. */
export class FutureUsage {
  /** In the order in which they are released. */
  jobs: readonly RunningJob[] = [];
  protected readonly state: State;
  #usesSoftLimits = false;
  #usage: NodeUsage;
  #releasedCount = 0;

  constructor(state: State) {
    this.state = state;
    this.#usage = state.nodeUsage;
  }

  /** Begins a trial for a start at `start`. `absentJobs` count as preempted already. */
  reset(absentJobs: readonly RunningJob[], start: Instant): void {
    const { nodeUsage, runningJobs, cluster } = this.state;
    const absentSet = absentJobs.length === 0 ? undefined : new Set(absentJobs);
    const jobs =
      absentSet === undefined ? runningJobs.jobs.slice() : runningJobs.jobs.filter((job) => !absentSet.has(job));
    this.#usesSoftLimits = hasSoftLimitTrials(cluster);
    if (this.#usesSoftLimits) {
      // Jobs that have not ended by `start` are in the order of their soft limits, even if they are past them.
      const getSortKey = (job: RunningJob): Instant => (this.getEnd(job) <= start ? -NEVER : getSoftLimit(job));
      jobs.sort((a, b) => getSortKey(a) - getSortKey(b) || compareListOrder(a, b));
    }
    this.jobs = jobs;
    this.#usage = this.copyUsage(nodeUsage);
    this.#releasedCount = 0;
    for (const job of absentJobs) {
      this.#usage.release(job.run.allocation);
      if (getPreemptMode(cluster, job) === 'SUSPEND') this.#usage.allocate(omitCores(job.run.allocation));
    }
  }

  getEnd(job: RunningJob): Instant {
    return this.#usesSoftLimits ? computeSoftEnd(this.state, job) : job.expectedEnd;
  }

  countJobsEndingBefore(time: Instant): number {
    if (!this.#usesSoftLimits) return countEndingBefore(this.jobs, time);
    const index = this.jobs.findIndex((job) => this.getEnd(job) >= time);
    return index < 0 ? this.jobs.length : index;
  }

  /** The usage without the first `releasedCount` of `jobs`. It is valid until the next call. */
  getUsageAfter(releasedCount: number): NodeUsage {
    const { jobs } = this;
    for (let index = this.#releasedCount; index < releasedCount; index++)
      this.#usage.release(jobs[index].run.allocation);
    for (let index = this.#releasedCount - 1; index >= releasedCount; index--)
      this.#usage.allocate(jobs[index].run.allocation);
    this.#releasedCount = releasedCount;
    return this.#usage;
  }

  getLicensesAfter(releasedCount: number): LicenseCounts {
    const licensesInUse = new Map<string, number>();
    for (const { run } of this.jobs.slice(releasedCount)) addLicenses(licensesInUse, run.partitionRequest.licenses, 1);
    return licensesInUse;
  }

  protected copyUsage(source: NodeUsage): NodeUsage {
    return source.cloneForTrial();
  }
}

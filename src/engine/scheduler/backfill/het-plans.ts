// Backfill plans the components of a heterogeneous job one by one, each no earlier than those before it. An earlier
// component keeps its own plan, so it can reserve nodes long before the job starts (recording: het-job-start).
import { type Instant, MINUTE, NEVER } from '../../../model/units.ts';
import type { QueueEntry } from '../../admission/queue-entry.ts';
import { NONE, RESOURCES } from '../../common/reasons.ts';
import { getHetJobId } from '../../state/het-job.ts';
import type { Job } from '../../state/job.ts';
import type { State } from '../../state/state.ts';

/** The earliest start that the cycle has found for one component, in any of its partitions. */
export interface ComponentPlan {
  readonly entry: QueueEntry;
  /** NEVER if it has found none. */
  readonly start: Instant;
  readonly nodeCount: number;
}

export interface HetPlan {
  /** In the order in which the cycle reached them. */
  readonly components: Map<Job, ComponentPlan>;
  /** The result of the last attempt to start the job, which under bf_hetjob_immediate precedes further plans. */
  earliestStart: Instant;
}

/** The latest of the plan's start times, without that of `excludedJob`. */
export function computeCommonStart({ earliestStart, components }: HetPlan, excludedJob?: Job): Instant {
  return Math.max(
    earliestStart,
    ...components.values().map(({ entry, start }) => (entry.job === excludedJob ? 0 : start)),
  );
}

/** The heterogeneous jobs of one cycle. */
export class HetPlanner {
  /** By the job's id, in the order in which the cycle reached them. */
  readonly plans = new Map<number, HetPlan>();
  readonly #state: State;
  /** By partition index and job id, the latest start for which a component would reserve nodes. */
  readonly #reservedStarts = new Map<number, Map<number, Instant>>();

  constructor(state: State) {
    this.#state = state;
  }

  reset(): void {
    if (this.plans.size === 0) return;
    this.plans.clear();
    this.#reservedStarts.clear();
  }

  getPlan(job: Job): HetPlan {
    return this.plans.getOrInsertComputed(getHetJobId(job), () => ({ components: new Map(), earliestStart: 0 }));
  }

  /** Adds a component that the cycle has reached. Returns whether the earlier ones can start within bf_window. */
  addComponent(entry: QueueEntry): boolean {
    const state = this.#state;
    const { job } = entry;
    this.recordStart(entry, NEVER, 0);
    if (job.reason === NONE) state.setReason(job, RESOURCES);
    return state.clock.hasReached(this.getEarliestStart(job) - state.cluster.params.bf_window * MINUTE);
  }

  getEarliestStart(job: Job): Instant {
    return computeCommonStart(this.getPlan(job), job);
  }

  recordStart(entry: QueueEntry, start: Instant, nodeCount: number): void {
    const { components } = this.getPlan(entry.job);
    if (start < (components.get(entry.job)?.start ?? Infinity)) components.set(entry.job, { entry, start, nodeCount });
  }

  /**
   * Returns whether the component may reserve nodes from `start`. It may not if two partitions would then have two jobs
   * in opposite orders, so that each would wait for the other.
   */
  tryToReserve({ job, partitionRequest }: QueueEntry, start: Instant): boolean {
    const hetJobId = getHetJobId(job);
    const ownStarts = this.#reservedStarts.getOrInsertComputed(partitionRequest.partition, () => new Map());
    const ownStart = Math.max(start, ownStarts.get(hetJobId) ?? 0);
    ownStarts.set(hetJobId, ownStart);
    const laterIds = [...ownStarts].flatMap(([id, otherStart]) => (otherStart > ownStart ? id : []));
    return !this.#reservedStarts
      .values()
      .some((starts) => starts.has(hetJobId) && laterIds.some((id) => (starts.get(id) ?? NEVER) < ownStart));
  }
}

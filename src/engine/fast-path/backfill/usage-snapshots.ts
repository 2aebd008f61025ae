import type { NodeSet } from '../../common/node-set.ts';
import type { NodeUsage } from '../../placement/nodes/node-usage.ts';
import { usesAnyNode } from '../../state/job.ts';
import { NO_JOBS } from './preemptee-cache.ts';

/** Copying this many nodes costs about as much as releasing a job from one. */
const NODES_PER_RELEASE = 16;
/** All snapshots together have at most this many nodes, if they are valid for the whole cluster. */
const MAX_CACHED_NODES = 1 << 19;

/** The usage after various numbers of releases, for one list of running jobs. */
export class UsageSnapshots {
  /** What the snapshots are of. `version` is that of the running jobs, or -1 if they serve one trial only. */
  version = -1;
  absentJobs = NO_JOBS;
  jobs = NO_JOBS;
  /** If set, the snapshots are valid only for these nodes, and jobs elsewhere are not released. */
  readonly #scope: NodeSet | undefined;
  readonly #maxCount: number;
  /** By the number of released jobs. */
  readonly #snapshots: (NodeUsage | undefined)[] = [];
  /** The following are by buffer: its snapshot's number of released jobs, and what moving it has cost, in nodes. */
  readonly #buffers: NodeUsage[] = [];
  readonly #releasedCounts: number[] = [];
  readonly #moveCosts: number[] = [];

  constructor(nodeCount: number, scope?: NodeSet) {
    this.#scope = scope;
    this.#maxCount = (MAX_CACHED_NODES / nodeCount) * ((scope?.count() ?? nodeCount) / nodeCount);
  }

  /** Drops all snapshots, and returns a copy of `usage` as the one without releases. */
  reset(usage: NodeUsage, maxReleasedCount: number): NodeUsage {
    while (this.#releasedCounts.length > 0) this.#snapshots[this.#releasedCounts.pop() as number] = undefined;
    while (this.#snapshots.length <= maxReleasedCount) this.#snapshots.push(undefined);
    return this.#copy(usage, 0);
  }

  getAfter(releasedCount: number): NodeUsage {
    return this.#snapshots[releasedCount] ?? this.#create(releasedCount);
  }

  #copy(source: NodeUsage, releasedCount: number): NodeUsage {
    const index = this.#releasedCounts.push(releasedCount) - 1;
    if (index < this.#buffers.length) this.#buffers[index].assign(source);
    else this.#buffers[index] = source.cloneForTrial();
    this.#moveCosts[index] = 0;
    this.#snapshots[releasedCount] = this.#buffers[index];
    return this.#buffers[index];
  }

  /** Starts from the nearest snapshot. That snapshot itself is moved, until moving it has cost as much as a copy. */
  #create(releasedCount: number): NodeUsage {
    const counts = this.#releasedCounts;
    const costs = this.#moveCosts;
    let nearest = 0;
    for (let index = 1; index < counts.length; index++)
      if (Math.abs(counts[index] - releasedCount) < Math.abs(counts[nearest] - releasedCount)) nearest = index;
    const nearestCount = counts[nearest];
    let usage = this.#buffers[nearest];
    const { nodeCount } = usage.hardware;
    const firstIndex = Math.min(nearestCount, releasedCount);
    const endIndex = Math.max(nearestCount, releasedCount);
    for (let index = firstIndex; index < endIndex && costs[nearest] < nodeCount; index++)
      costs[nearest] += this.jobs[index].run.allocation.shares.length * NODES_PER_RELEASE;
    if (nearest > 0 && (costs[nearest] < nodeCount || counts.length > this.#maxCount)) {
      this.#snapshots[nearestCount] = undefined;
      this.#snapshots[releasedCount] = usage;
      counts[nearest] = releasedCount;
    } else {
      usage = this.#copy(usage, releasedCount);
    }
    for (let index = firstIndex; index < endIndex; index++) {
      const job = this.jobs[index];
      if (this.#scope !== undefined && !usesAnyNode(job, this.#scope)) continue;
      if (releasedCount > nearestCount) usage.release(job.run.allocation);
      else usage.allocate(job.run.allocation);
    }
    return usage;
  }
}

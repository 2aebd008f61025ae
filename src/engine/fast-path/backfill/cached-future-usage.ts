import type { Hardware } from '../../placement/nodes/hardware.ts';
import type { NodeUsage } from '../../placement/nodes/node-usage.ts';
import { FutureUsage } from '../../scheduler/backfill/future-usage.ts';
import type { RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { OptimizationSwitches } from '../optimizations.ts';
import { NO_JOBS } from './preemptee-cache.ts';
import { UsageSnapshots } from './usage-snapshots.ts';

/** By partition. Those that overlap no other have their own, so that a trial in one releases no job of the others. */
function createSnapshots({ nodeCount, partitionNodes }: Hardware): UsageSnapshots[] {
  const common = new UsageSnapshots(nodeCount);
  return partitionNodes.map((nodes, partition) => {
    const isSeparate = partitionNodes.every((other, index) => index === partition || !other.overlaps(nodes));
    return isSeparate && partitionNodes.length > 1 ? new UsageSnapshots(nodeCount, nodes) : common;
  });
}

/** A cycle needs the usage after the same few releases many times, so each is kept while the running jobs are the same. */
export class CachedFutureUsage extends FutureUsage {
  /** To be set before `reset`. Only the usage of this partition's nodes is valid. */
  partition = 0;
  readonly #switches: OptimizationSwitches;
  #hardware: Hardware | undefined = undefined;
  #snapshotsByPartition: UsageSnapshots[] = [];
  #snapshots!: UsageSnapshots;
  #pastVersion = -1;
  #laterJobs = NO_JOBS;

  constructor(state: State, switches: OptimizationSwitches) {
    super(state);
    this.#switches = switches;
  }

  /** Makes trials see the running jobs of the earlier `version`, after which `laterJobs` have started. */
  rewind(version: number, laterJobs: readonly RunningJob[]): void {
    this.#pastVersion = version;
    this.#laterJobs = laterJobs;
  }

  cancelRewind(): void {
    this.rewind(-1, NO_JOBS);
  }

  override reset(absentJobs: readonly RunningJob[] = NO_JOBS, start = this.state.now): void {
    const { runningJobs, nodeUsage } = this.state;
    if (this.#hardware !== nodeUsage.hardware) this.#snapshotsByPartition = createSnapshots(nodeUsage.hardware);
    this.#hardware = nodeUsage.hardware;
    const snapshots = this.#snapshotsByPartition[this.partition];
    this.#snapshots = snapshots;
    const runningVersion = this.#pastVersion >= 0 ? this.#pastVersion : runningJobs.version;
    const version = this.#switches.global.futureUsageCache ? runningVersion : -1;
    if (version < 0 || version !== snapshots.version || absentJobs !== snapshots.absentJobs) {
      super.reset(this.#laterJobs.length > 0 ? [...absentJobs, ...this.#laterJobs] : absentJobs, start);
      snapshots.version = version;
      snapshots.absentJobs = absentJobs;
      snapshots.jobs = this.jobs;
    }
    this.jobs = snapshots.jobs;
  }

  override getUsageAfter(releasedCount: number): NodeUsage {
    return this.#snapshots.getAfter(releasedCount);
  }

  protected override copyUsage(source: NodeUsage): NodeUsage {
    return this.#snapshots.reset(source, this.jobs.length);
  }
}

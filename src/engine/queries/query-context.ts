// The state of a simulation at one time, with a cache of the results derived from it. Equivalent jobs share entries.

import { getSubmittedId } from '../../model/het-job.ts';
import type { JobRecord } from '../../model/outcome.ts';
import { listEntries, type QueueEntry } from '../admission/queue-entry.ts';
import { NodeUsage } from '../placement/nodes/node-usage.ts';
import type { Simulation } from '../simulation.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { type DryRun, simulateNextPasses } from './dry-run.ts';

/** Valid until `simulation` advances. */
export class QueryContext {
  readonly state: ReadonlyState;
  readonly #cache = new Map<unknown, Map<string, unknown>>();
  readonly #entriesByJob = new Map<Job, readonly QueueEntry[]>();
  readonly simulation: Simulation;

  constructor(simulation: Simulation) {
    this.simulation = simulation;
    this.state = simulation.state;
  }

  /** Calls `compute` once for each pair of `owner` and `key`. */
  memoize<Value>(owner: unknown, key: string, compute: () => Value): Value {
    const values = this.#cache.getOrInsertComputed(owner, () => new Map<string, unknown>());
    return values.getOrInsertComputed(key, compute) as Value;
  }

  /** The node usage of the cluster without any jobs. */
  get emptyNodeUsage(): NodeUsage {
    return this.memoize(this, 'empty', () => new NodeUsage(this.state.cluster.hardware));
  }

  get dryRun(): DryRun {
    return this.memoize(this, 'dry run', () => simulateNextPasses(this.simulation));
  }

  /** Empty if the job is not in the queue. */
  getEntries(job: Job): readonly QueueEntry[] {
    return this.#entriesByJob.getOrInsertComputed(job, () => (job.memberIndex < 0 ? [] : listEntries(this.state, job)));
  }

  /** The records of the ended tasks of job `id`. */
  getRecords(id: number): readonly JobRecord[] {
    const listEndedRecords = (): JobRecord[] => this.state.records.filter((record) => record !== undefined);
    return (
      this.memoize(this, 'records', () => Map.groupBy(listEndedRecords(), ({ spec }) => getSubmittedId(spec.id))).get(
        id,
      ) ?? []
    );
  }

  getPartitionName(index: number): string {
    return this.state.cluster.setup.partitions[index].name;
  }
}

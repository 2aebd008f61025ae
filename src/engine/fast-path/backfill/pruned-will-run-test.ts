import { NEVER } from '../../../model/units.ts';
import type { NodeSet } from '../../common/node-set.ts';
import type { NodeSelection } from '../../placement/node-selector.ts';
import type { SearchCursor } from '../../scheduler/backfill/search-cursor.ts';
import { type Trial, type TrialBounds, WillRunTest } from '../../scheduler/backfill/will-run-test.ts';
import { countAllocatedNodes, type RunningJob } from '../../state/job.ts';
import type { State } from '../../state/state.ts';
import type { ClassEntry } from '../queue/job-class.ts';
import type { CachedFutureUsage } from './cached-future-usage.ts';

interface SearchHooks {
  listPreemptees(entry: ClassEntry): readonly RunningJob[];
  /** Called if the job does not fit even after all releases until the retry time. */
  onNoCapacity(entry: ClassEntry): void;
}

/** Omits the trial placements that a count of free resources shows to fail. */
export class PrunedWillRunTest extends WillRunTest {
  declare protected readonly future: CachedFutureUsage;
  readonly #hooks: SearchHooks;
  /** No trial can succeed before this many more CPUs are released, counting each node of a job as its largest. */
  #missingCpuCount = 0;
  #isFirstBatch = true;

  constructor(state: State, future: CachedFutureUsage, hooks: SearchHooks) {
    super(state, future);
    this.#hooks = hooks;
  }

  override run(entry: ClassEntry, cursor: SearchCursor, isStartOnly: boolean): Trial | undefined {
    this.future.partition = entry.partitionRequest.partition;
    return super.run(entry, cursor, isStartOnly);
  }

  protected override listPreemptees(entry: ClassEntry): readonly RunningJob[] {
    return this.#hooks.listPreemptees(entry);
  }

  protected override releaseInBatches(
    entry: ClassEntry,
    nodes: NodeSet,
    cursor: TrialBounds,
    hasPreemptees: boolean,
  ): Trial | undefined {
    const { future } = this;
    if (entry.jobClass.switches.batchPruning && cursor.retryTime < NEVER) {
      const finalUsage = future.getUsageAfter(future.countJobsEndingBefore(cursor.retryTime + 1));
      if (!this.state.cluster.selector.mayFit(entry.partitionRequest.selection, finalUsage, nodes)) {
        this.#hooks.onNoCapacity(entry);
        return undefined;
      }
    }
    this.#isFirstBatch = true;
    return super.releaseInBatches(entry, nodes, cursor, hasPreemptees);
  }

  protected override selectAfterBatch(
    entry: ClassEntry,
    nodes: NodeSet,
    firstIndex: number,
    boundary: number,
  ): NodeSelection | undefined {
    if (!entry.jobClass.switches.batchPruning) return super.selectAfterBatch(entry, nodes, firstIndex, boundary);
    const { future } = this;
    const { selection } = entry.partitionRequest;
    if (this.#isFirstBatch)
      this.#missingCpuCount =
        selection.cpus -
        this.state.cluster.selector.computeFreeCpuBound(selection, future.getUsageAfter(firstIndex), nodes);
    this.#isFirstBatch = false;
    for (let index = firstIndex; index < boundary && this.#missingCpuCount > 0; index++) {
      const job = future.jobs[index];
      this.#missingCpuCount -=
        countAllocatedNodes(job, nodes) * job.run.allocation.maxCoresPerNode * selection.maxThreadsPerCore;
    }
    return this.#missingCpuCount > 0 ? undefined : super.selectAfterBatch(entry, nodes, firstIndex, boundary);
  }
}

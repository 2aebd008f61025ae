// When a job could start on given nodes, if running jobs end at their time limits: the select plugin's will-run test.

import { type Instant, MINUTE, NEVER, UNLIMITED, YEAR_MIN } from '../../../model/units.ts';
import { listPreemptableJobs } from '../../admission/preemption.ts';
import type { QueueEntry } from '../../admission/queue-entry.ts';
import { createSwitchLimit } from '../../admission/switch-wait.ts';
import type { NodeSet } from '../../common/node-set.ts';
import { getOverTimeLimit } from '../../jobs/lifecycle.ts';
import type { NodeSelection } from '../../placement/node-selector.ts';
import type { NodeUsage } from '../../placement/nodes/node-usage.ts';
import { createSelectionOptions } from '../../placement/request/selection-options.ts';
import type { SelectionRequest } from '../../placement/request/selection-request.ts';
import { readsPreviousTrialGpus } from '../../placement/selection/first-fit.ts';
import { hasLicenses } from '../../resources/licenses.ts';
import { type RunningJob, usesAnyNode } from '../../state/job.ts';
import type { LicenseCounts } from '../../state/license-counts.ts';
import type { State } from '../../state/state.ts';
import type { FutureUsage } from './future-usage.ts';
import { ReleaseBatches } from './release-batches.ts';
import type { SearchCursor } from './search-cursor.ts';

export interface Trial {
  /** It is now if the jobs that end by the cursor's start release enough. */
  readonly start: Instant;
  readonly selection: NodeSelection;
}

export type TrialBounds = Pick<SearchCursor, 'start' | 'retryTime'>;

export class WillRunTest {
  protected readonly state: State;
  protected readonly future: FutureUsage;
  protected readonly options = createSelectionOptions({ isBackfillTrial: true });
  readonly #batches: ReleaseBatches;

  constructor(state: State, future: FutureUsage) {
    this.state = state;
    this.future = future;
    this.#batches = new ReleaseBatches(state, future);
  }

  /** Only jobs that end by `cursor.retryTime` are released. */
  run(entry: QueueEntry, cursor: SearchCursor, isStartOnly: boolean): Trial | undefined {
    const { alternatives } = entry.partitionRequest.selection;
    if (alternatives.length === 1) return this.#runOnNodes(entry, cursor.nodes, cursor, isStartOnly);
    // Each alternative of `[a|b]` is tried by itself. The first of the earliest wins, and is repeated for its nodes.
    const runAlternative = (index: number): Trial | undefined => {
      this.options.alternative = index;
      const trial = this.#runOnNodes(
        entry,
        cursor.nodes.clone().intersectWith(alternatives[index]),
        cursor,
        isStartOnly,
      );
      this.options.alternative = undefined;
      return trial;
    };
    const starts = alternatives.map((_, index) => runAlternative(index)?.start ?? NEVER);
    const earliestStart = Math.min(NEVER, ...starts);
    return earliestStart === NEVER ? undefined : runAlternative(starts.indexOf(earliestStart));
  }

  #runOnNodes(entry: QueueEntry, nodes: NodeSet, cursor: SearchCursor, isStartOnly: boolean): Trial | undefined {
    const { state, options } = this;
    const { cluster, now } = state;
    const bounds = cluster.behaviours.boundsTrialsBySearch ? cursor : { start: 0, retryTime: NEVER };
    const { job, partitionRequest } = entry;
    options.user = partitionRequest.limits.user;
    options.maxNodes = partitionRequest.maxNodeCount;
    options.switchLimit = createSwitchLimit(state, job);
    options.poweredDownNodes = state.power?.poweredDownNodes;
    options.prefersBusyNodes = false;
    options.previousTrialGpus = undefined;
    if (bounds.start <= now || cluster.hardware.isLinear) {
      options.completingNodes =
        cluster.hasPreemption || state.completions.length > 0 ? state.completingNodes : undefined;
      const selection = this.#selectWithFirstVariant(entry, state.nodeUsage, nodes, state.licensesInUse);
      options.completingNodes = undefined;
      if (selection !== undefined) return { start: now, selection };
    }
    const preemptees = this.listPreemptees(entry);
    if (isStartOnly && preemptees.length === 0) return undefined;
    this.future.reset(preemptees, bounds.start);
    return cluster.hardware.isLinear
      ? this.#releaseOneByOne(entry, nodes)
      : this.releaseInBatches(entry, nodes, bounds, preemptees.length > 0);
  }

  protected listPreemptees({ job, partitionRequest }: QueueEntry): readonly RunningJob[] {
    return listPreemptableJobs(this.state, job, partitionRequest);
  }

  /** select/linear has no batches, and ignores the cursor's times. */
  #releaseOneByOne(entry: QueueEntry, nodes: NodeSet): Trial | undefined {
    const { cluster, clock, now } = this.state;
    const { jobs } = this.future;
    for (let releasedCount = cluster.hasPreemption ? 0 : 1; releasedCount <= jobs.length; releasedCount++) {
      const selection = this.#selectAfter(entry, releasedCount, nodes);
      if (selection === undefined) continue;
      if (releasedCount === 0) return { start: now, selection };
      const { expectedEnd } = jobs[releasedCount - 1];
      return { start: clock.hasReached(expectedEnd) ? clock.read() + 1 : expectedEnd, selection };
    }
    return undefined;
  }

  protected releaseInBatches(
    entry: QueueEntry,
    nodes: NodeSet,
    { start, retryTime }: TrialBounds,
    hasPreemptees: boolean,
  ): Trial | undefined {
    const { state, future, options } = this;
    const { cluster, now } = state;
    const { behaviours } = cluster;
    const endedCount = future.countJobsEndingBefore(behaviours.trialFreesJobsEndingAtItsStart ? start + 1 : start);
    // Slurm always makes this trial. It is omitted where it would repeat the one on the current usage.
    if (start > now || endedCount > 0 || hasPreemptees || state.nodeUsage.differsInTrials) {
      const usage = future.getUsageAfter(endedCount);
      const licensesInUse = this.#getLicensesAfter(entry, endedCount);
      const { selection: request } = entry.partitionRequest;
      const selection =
        (request.firstBackfillVariant &&
          this.#select(entry, request.firstBackfillVariant, usage, nodes, licensesInUse)) ??
        this.#select(entry, request, usage, nodes, licensesInUse);
      if (selection !== undefined) return { start: now, selection };
    }
    options.idleNodes = state.nodeUsage.idleNodes;
    options.prefersBusyNodes = cluster.params.bf_busy_nodes;
    const batches = this.#batches;
    batches.reset(
      nodes,
      behaviours.trialsLeaveLicensesToMap ? undefined : entry.partitionRequest.licenses,
      endedCount,
      retryTime,
    );
    for (
      let previous = endedCount, boundary = batches.findNextBoundary();
      boundary >= 0;
      previous = boundary, boundary = batches.findNextBoundary()
    ) {
      const selection = this.selectAfterBatch(entry, nodes, previous, boundary);
      if (selection !== undefined) return { start: this.#computeStart(selection, endedCount, boundary), selection };
    }
    return undefined;
  }

  /** The batch consists of the jobs from `firstIndex` to before `boundary`. */
  protected selectAfterBatch(
    entry: QueueEntry,
    nodes: NodeSet,
    firstIndex: number,
    boundary: number,
  ): NodeSelection | undefined {
    const { options } = this;
    const { selection } = entry.partitionRequest;
    if (readsPreviousTrialGpus(selection, options.maxNodes))
      options.previousTrialGpus = this.state.cluster.selector.getTrialGpus(
        selection,
        this.future.getUsageAfter(firstIndex),
        nodes,
      );
    return this.#selectAfter(entry, boundary, nodes);
  }

  /** The end of the last released job, or by release of the last one on the selected nodes. */
  #computeStart({ nodes }: NodeSelection, firstIndex: number, boundary: number): Instant {
    const { cluster, clock } = this.state;
    const { jobs } = this.future;
    let index = boundary - 1;
    if (cluster.behaviours.planWaitsOnlyForItsNodes)
      while (index > firstIndex && !usesAnyNode(jobs[index], nodes)) index--;
    const job = jobs[index];
    const end = this.future.getEnd(job);
    if (!clock.hasReached(end)) return end;
    // The job is overdue, so Slurm estimates its end.
    const overMin = getOverTimeLimit(cluster, job);
    if (overMin === UNLIMITED) return clock.read() + Math.min(job.timeLimitMin, YEAR_MIN) * MINUTE;
    return Math.max(clock.read() + 1, job.expectedEnd + cluster.config.KillWait + overMin * MINUTE);
  }

  /**
   * Slurm tries `firstBackfillVariant` first (recording: backfill-first-try-now). Most jobs fit neither way, and in
   * this order they cost one selection.
   */
  #selectWithFirstVariant(
    entry: QueueEntry,
    usage: NodeUsage,
    nodes: NodeSet,
    licensesInUse: LicenseCounts,
  ): NodeSelection | undefined {
    const request = entry.partitionRequest.selection;
    const selection = this.#select(entry, request, usage, nodes, licensesInUse);
    // Without `--oversubscribe`, a job fits beside other jobs than with it.
    if (request.firstBackfillVariant === undefined || (selection === undefined && !request.isOversubscribable))
      return selection;
    return (
      this.#select(entry, request.firstBackfillVariant, usage, nodes, licensesInUse) ??
      this.#select(entry, request, usage, nodes, licensesInUse)
    );
  }

  #selectAfter(entry: QueueEntry, releasedCount: number, nodes: NodeSet): NodeSelection | undefined {
    const usage = this.future.getUsageAfter(releasedCount);
    return this.#select(
      entry,
      entry.partitionRequest.selection,
      usage,
      nodes,
      this.#getLicensesAfter(entry, releasedCount),
    );
  }

  #getLicensesAfter({ partitionRequest }: QueueEntry, releasedCount: number): LicenseCounts | undefined {
    if (partitionRequest.licenses === undefined) return undefined;
    const { behaviours, hardware } = this.state.cluster;
    const ignoresRunningJobs = behaviours.trialsLeaveLicensesToMap && !hardware.isLinear;
    return this.future.getLicensesAfter(ignoresRunningJobs ? this.future.jobs.length : releasedCount);
  }

  #select(
    { partitionRequest, reservation }: QueueEntry,
    request: SelectionRequest,
    usage: NodeUsage,
    nodes: NodeSet,
    licensesInUse: LicenseCounts | undefined,
  ): NodeSelection | undefined {
    const { selector } = this.state.cluster;
    if (
      !selector.mayFit(request, usage, nodes) ||
      !hasLicenses(this.state, partitionRequest, reservation, 1, licensesInUse)
    )
      return undefined;
    return selector.selectNodes(request, usage, nodes, this.options);
  }
}

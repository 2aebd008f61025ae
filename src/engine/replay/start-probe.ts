// Runs the schedulers' own start attempts, and stops each just before it would start or preempt a job.

import { LimitChecker } from '../admission/limit-checker.ts';
import type { QueueEntry } from '../admission/queue-entry.ts';
import { type AttemptResult, StartAttempt } from '../admission/start-attempt.ts';
import { createFailure } from '../admission/start-failure.ts';
import type { NodeSet } from '../common/node-set.ts';
import { HELD_BY_ADMIN, NONE, type StoredReason } from '../common/reasons.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { computeTestedTres, createEstimatedRequest, type EstimatedPlacement } from '../limits/limit-requests.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import type { State } from '../state/state.ts';

export interface PossibleStart {
  readonly nodes: NodeSet;
  /** The amounts that the limits test, by TRES index. */
  readonly testedTres: readonly number[];
  readonly needsPreemption: boolean;
  readonly isBackfilled?: boolean;
}

interface ProbeResult {
  readonly result: AttemptResult;
  readonly start: PossibleStart | undefined;
}

/** Any Reason other than NONE ends an attempt. No limit has this one. */
const INTERCEPTED = HELD_BY_ADMIN;

/** The limits are the last test before a start or a preemption. This checker fails every placement that passes them. */
class InterceptingLimitChecker extends LimitChecker {
  intercepted: PossibleStart | undefined = undefined;

  override checkAllocation(
    entry: QueueEntry,
    allocation: Allocation,
    nodes: NodeSet,
    timeLimitMin?: number,
  ): StoredReason {
    const reason = super.checkAllocation(entry, allocation, nodes, timeLimitMin);
    if (reason !== NONE) return reason;
    const testedTres = computeTestedTres(this.state.cluster, entry.partitionRequest, allocation);
    this.intercepted = { nodes: nodes.clone(), testedTres, needsPreemption: false };
    return INTERCEPTED;
  }

  /** Within an attempt, only a preemption has `trialNodes`. */
  override checkEstimate(entry: QueueEntry, placement: EstimatedPlacement, timeLimitMin?: number): StoredReason {
    const reason = super.checkEstimate(entry, placement, timeLimitMin);
    if (reason !== NONE || placement.trialNodes === undefined) return reason;
    const { tres } = createEstimatedRequest(this.state, entry.job, entry.partitionRequest, placement);
    this.intercepted = { nodes: placement.trialNodes.clone(), testedTres: tres, needsPreemption: true };
    return INTERCEPTED;
  }
}

/** After this failure, neither scheduler keeps any nodes for the job. */
const NOT_STARTED = createFailure('reserved');

/** The cost of an attempt, in work units of about 1 µs. */
const WORK = { attempt: 8, perClusterNode: 0.03, perSelectedNode: 3 };

export class StartProbe extends StartAttempt {
  /** The entries that would have started. The caller clears it. */
  readonly possibleStarts = new Map<QueueEntry, PossibleStart>();
  workUnits = 0;
  /** Outside backfill, equal requests on equal nodes have equal results until the state changes. */
  readonly #cache = new Map<PartitionRequest, Map<string, ProbeResult>>();
  #openNodeCount = 0;
  readonly #checker: InterceptingLimitChecker;

  constructor(state: State) {
    const checker = new InterceptingLimitChecker(state);
    super(state, checker);
    this.#checker = checker;
  }

  /** To be called after the state has changed. */
  clearCache(): void {
    this.#cache.clear();
  }

  override run(
    entry: QueueEntry,
    timeLimitMin: number | undefined,
    openNodes: NodeSet,
    unplannedNodes?: NodeSet,
  ): AttemptResult {
    // A pass only removes nodes from `openNodes`, so their number identifies them.
    this.#openNodeCount = openNodes.count();
    return super.run(entry, timeLimitMin, openNodes, unplannedNodes);
  }

  protected override selectAndStart(
    entry: QueueEntry,
    timeLimitMin: number | undefined,
    isBackfill: boolean,
  ): AttemptResult {
    const runAttempt = (): ProbeResult => {
      this.#checker.intercepted = undefined;
      const result = super.selectAndStart(entry, timeLimitMin, isBackfill);
      const start = this.#checker.intercepted as PossibleStart | undefined;
      this.workUnits +=
        WORK.attempt + WORK.perClusterNode * this.#openNodeCount + WORK.perSelectedNode * (start?.nodes.count() ?? 0);
      return { result, start };
    };
    const { result, start } = isBackfill
      ? runAttempt()
      : this.#cache
          .getOrInsertComputed(entry.partitionRequest, () => new Map())
          .getOrInsertComputed(`${timeLimitMin} ${this.#openNodeCount} ${entry.reservation?.name}`, runAttempt);
    if (start === undefined) return result;
    this.possibleStarts.set(entry, isBackfill ? { ...start, isBackfilled: true } : start);
    return NOT_STARTED;
  }
}

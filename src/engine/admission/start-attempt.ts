// One attempt to start a job, by either scheduler: limits, partition access, nodes, preemption, and limits again.

import { CPU, MEM } from '../../model/tres.ts';
import type { NodeSet } from '../common/node-set.ts';
import { isClearedLimit, NONE, PARTITION_NODE_LIMIT, RESERVATION, RESOURCES } from '../common/reasons.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { addLicensesAndBilling, getTrialSize, type PartitionRequest } from '../config/partition-request.ts';
import { hasQosFlag } from '../config/partition-rules.ts';
import { startJob } from '../jobs/lifecycle.ts';
import { isPartlyExclusiveArray, makeExclusive, refreshPartitionRequests } from '../jobs/request-refresh.ts';
import type { EstimatedPlacement } from '../limits/limit-requests.ts';
import type { NodeSelection } from '../placement/node-selector.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import type { SelectionRequest } from '../placement/request/selection-request.ts';
import { countFreeLicenses, hasLicenses } from '../resources/licenses.ts';
import type { Job, RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { CandidateNodes, computeDurationSec } from './candidate-nodes.ts';
import { diagnoseFailure } from './failure-diagnosis.ts';
import { updateGangState } from './gang.ts';
import { applyStaleGpuMemory, recordGpuMemory } from './gpu-memory-default.ts';
import type { LimitChecker } from './limit-checker.ts';
import {
  canCoverDeficit,
  canPreempt,
  canPreemptForAlternative,
  canReclaimLicenses,
  type LicenseDeficit,
  type Preemption,
  preemptJobs,
  selectPreemptees,
} from './preemption.ts';
import { exceedsMagneticReservation, type QueueEntry } from './queue-entry.ts';
import { createFailure, type StartFailure } from './start-failure.ts';
import { createSwitchLimit } from './switch-wait.ts';
import { recordStaleTrialNodes, recordTrial, recordTrialSize } from './trial-effects.ts';

export type AttemptResult = StartFailure | { readonly kind: 'started'; readonly job: RunningJob };

export class StartAttempt {
  protected readonly state: State;
  readonly #limits: LimitChecker;
  readonly #candidates: CandidateNodes;

  constructor(state: State, limits: LimitChecker) {
    this.state = state;
    this.#limits = limits;
    this.#candidates = new CandidateNodes(state);
  }

  /**
   * Tries the job, or the next task of an array, on `openNodes`. Only backfill gives `unplannedNodes`, the nodes that
   * its plans leave. A failure is also written to the job as its Reason.
   */
  run(
    entry: QueueEntry,
    timeLimitMin: number | undefined,
    openNodes: NodeSet,
    unplannedNodes?: NodeSet,
  ): AttemptResult {
    const { job } = entry;
    this.state.trialCount++;
    const result =
      this.#checkBeforeSelection(entry, timeLimitMin, openNodes, unplannedNodes) ??
      this.selectAndStart(entry, timeLimitMin, unplannedNodes !== undefined);
    // The Reason of a limit that the job now passes is cleared, even on the rest of an array whose task has started
    // (recording: limit-stop-after-array-task).
    const reason = result.kind === 'started' ? undefined : result.reason;
    if (job.isPending)
      this.state.setReason(
        job,
        reason ?? (isClearedLimit(job.reason, this.state.cluster.behaviours) ? NONE : job.reason),
      );
    return result;
  }

  #checkBeforeSelection(
    entry: QueueEntry,
    timeLimitMin: number | undefined,
    openNodes: NodeSet,
    unplannedNodes: NodeSet | undefined,
  ): StartFailure | undefined {
    const { state } = this;
    const { partitionRequest, reservation } = entry;
    const limit = this.#limits.checkBeforeSelection(entry);
    if (limit !== NONE) return createFailure('limit', limit);
    const { accessDenial } = partitionRequest;
    if (accessDenial !== undefined) {
      if (accessDenial.reason !== undefined) state.markUpdated();
      return createFailure('denied', accessDenial.reason);
    }
    const durationSec = computeDurationSec(state.cluster, partitionRequest, timeLimitMin);
    if (exceedsMagneticReservation(state, entry, state.now, durationSec))
      return createFailure('impossible', RESERVATION);
    return this.#candidates.build(partitionRequest, reservation, durationSec, openNodes, unplannedNodes);
  }

  protected selectAndStart(entry: QueueEntry, timeLimitMin: number | undefined, isBackfill: boolean): AttemptResult {
    const { state } = this;
    const candidates = this.#candidates;
    const { job, partitionRequest, reservation } = entry;
    const { maxNodeCount, selection } = partitionRequest;
    if (maxNodeCount < selection.minNodes)
      return this.#preferLimit(entry, createFailure('denied', PARTITION_NODE_LIMIT), null, timeLimitMin);

    candidates.options.switchLimit = createSwitchLimit(state, job);
    const durationSec = computeDurationSec(state.cluster, partitionRequest, timeLimitMin);
    const hasFreeLicenses = hasLicenses(state, partitionRequest, reservation, durationSec);
    const deficit = hasFreeLicenses ? undefined : this.#findReclaimableLicenses(entry, durationSec);
    const isLicensed = hasFreeLicenses || deficit !== undefined;
    const trialEntry = applyStaleGpuMemory(entry);
    recordGpuMemory(state, job, partitionRequest);
    const result = isLicensed ? this.#startOrPreempt(trialEntry, timeLimitMin, isBackfill, deficit) : undefined;
    candidates.options.alternative = undefined;
    if (result !== undefined) return result;

    const { failure, size } = diagnoseFailure(state, candidates, job, partitionRequest, isLicensed);
    if (size !== null) recordTrial(state, job, partitionRequest, size);
    const finalFailure = this.#preferLimit(entry, failure, size, timeLimitMin);
    if (finalFailure.kind === 'unavailable') state.markUpdated();
    return finalFailure;
  }

  /** The licenses that the job lacks, if it can get them by preemption (recording: preempt-for-licenses). */
  #findReclaimableLicenses(
    { job, partitionRequest, reservation }: QueueEntry,
    durationSec: number,
  ): LicenseDeficit | undefined {
    const { state } = this;
    if (!canReclaimLicenses(state.cluster, partitionRequest)) return undefined;
    const deficit = new Map<string, number>();
    for (const [name, count] of partitionRequest.licenses ?? []) {
      const missingCount = count - countFreeLicenses(state, name, reservation, state.now, durationSec);
      if (missingCount > 0) deficit.set(name, missingCount);
    }
    return canCoverDeficit(state, job, partitionRequest, deficit) ? deficit : undefined;
  }

  /** Undefined if the job fits neither way. With preemption, each alternative of `[a|b]` is tried by itself. */
  #startOrPreempt(
    entry: QueueEntry,
    timeLimitMin: number | undefined,
    isBackfill: boolean,
    deficit: LicenseDeficit | undefined,
  ): AttemptResult | undefined {
    const { state } = this;
    const { cluster, nodeUsage } = state;
    const { job, partitionRequest } = entry;
    const request = partitionRequest.selection;
    const { options } = this.#candidates;
    const nodes = this.#candidates.getUnclaimedNodes(partitionRequest);
    const isPreemptor = canPreempt(cluster, partitionRequest);
    const mayFit = deficit === undefined && cluster.selector.mayFit(request, nodeUsage, nodes);
    for (let alternative = 0; alternative < (isPreemptor ? request.alternatives.length : 1); alternative++) {
      options.alternative = isPreemptor ? alternative : undefined;
      const selection = mayFit ? cluster.selector.selectNodes(request, nodeUsage, nodes, options) : undefined;
      if (selection !== undefined) {
        if (this.#isWithinMaxNodes(selection, request)) return this.#start(entry, selection, timeLimitMin, isBackfill);
      } else if (isPreemptor && canPreemptForAlternative(cluster, request, alternative)) {
        const preemption = selectPreemptees(state, job, partitionRequest, nodes, options, deficit);
        if (preemption !== undefined && this.#isWithinMaxNodes(preemption.selection, request))
          return this.#preempt(entry, preemption, timeLimitMin);
      }
    }
    return undefined;
  }

  /**
   * A selection among switches or blocks can exceed the job's maximum node count, and slurmctld then discards it
   * (recording: place-switches-exceed-max-nodes).
   */
  #isWithinMaxNodes({ nodes }: NodeSelection, request: SelectionRequest): boolean {
    const canExceed =
      (request.switchTree ?? request.blockLayout) !== undefined ||
      (request.isSpreadJob && request.hardware.behaviours.discardsOversizedSpread);
    return !canExceed || nodes.count() <= this.#candidates.options.maxNodes;
  }

  /** The job does not start: it has to wait for the preempted jobs to end, and has no claim on their nodes. */
  #preempt(entry: QueueEntry, { selection, preemptees }: Preemption, timeLimitMin: number | undefined): StartFailure {
    const { state } = this;
    const { job, partitionRequest } = entry;
    const size = getTrialSize(state.cluster, partitionRequest, selection);
    recordTrial(state, job, partitionRequest, size);
    let failure = createFailure('busy', RESOURCES);
    if (state.cluster.hardware.isLinear) {
      // select/linear makes the allocation before it preempts, and the limits see that allocation
      // (recording: preempt-linear-limits).
      const allocation = this.#allocate(entry, selection);
      const limit = this.#limits.checkAllocation(entry, allocation, selection.nodes, timeLimitMin);
      const memoryMiB = limit === NONE ? allocation.tres[MEM] : undefined;
      if (memoryMiB !== job.allocatedMemoryMiB) state.modifySchedulingFields(job).allocatedMemoryMiB = memoryMiB;
      if (limit !== NONE) failure = createFailure('limit', limit);
    } else {
      failure = this.#preferLimit(entry, failure, { ...size, trialNodes: selection.nodes }, timeLimitMin);
    }
    if (failure.kind === 'busy') preemptJobs(state, job, preemptees);
    return failure;
  }

  /** A job that exceeds a limit shows that limit, even if it also lacks nodes. */
  #preferLimit(
    entry: QueueEntry,
    failure: StartFailure,
    placement: EstimatedPlacement | null,
    timeLimitMin: number | undefined,
  ): StartFailure {
    const { selection, maxNodeCount } = entry.partitionRequest;
    const estimate = placement ?? {
      nodeCount: Math.max(selection.minNodes, Math.min(selection.preferredNodeCount, maxNodeCount)),
    };
    const limit = this.#limits.checkEstimate(entry, estimate, timeLimitMin);
    recordStaleTrialNodes(this.state, entry, undefined);
    return limit === NONE ? failure : createFailure('limit', limit);
  }

  #allocate(entry: QueueEntry, selection: NodeSelection): Allocation {
    const { state } = this;
    const allocation = selection.allocate();
    addLicensesAndBilling(state.cluster, entry.partitionRequest, allocation.tres);
    state.setSelectedNodeCount(entry.job, allocation.shares.length);
    recordStaleTrialNodes(state, entry, undefined);
    return allocation;
  }

  #start(
    entry: QueueEntry,
    selection: NodeSelection,
    timeLimitMin: number | undefined,
    isBackfill: boolean,
  ): AttemptResult {
    const { state } = this;
    const { job, partitionRequest, reservation } = entry;
    const allocation = this.#allocate(entry, selection);
    const limit = this.#limits.checkAllocation(entry, allocation, selection.nodes, timeLimitMin);
    // Whatever stays pending keeps this size: the job, or the rest of its array.
    if (limit !== NONE || job.taskCount > 1)
      recordTrialSize(state, job, partitionRequest, allocation.tres[CPU], allocation.shares.length);
    if (limit !== NONE) return createFailure('limit', limit);

    const finalLimitMin = getTimeLimitAtStart(state.cluster, job, partitionRequest, timeLimitMin);
    const makesArrayExclusive = partitionRequest.selection.isExclusive && isPartlyExclusiveArray(job);
    const runStart = {
      start: state.now,
      partitionRequest,
      allocation,
      backfilled: isBackfill,
      reservation: reservation?.name,
    };
    const startedJob = startJob(state, job, runStart, finalLimitMin);
    updateGangState(state);
    // The rest of an array inherits whole nodes from the task, and after the main scheduler also its time limit.
    if (job.isPending && makesArrayExclusive) {
      makeExclusive(state, job);
      refreshPartitionRequests(state, job);
    }
    if (job.isPending && !isBackfill && finalLimitMin !== job.timeLimitMin)
      state.modifyJob(job).timeLimitMin = finalLimitMin;
    return { kind: 'started', job: startedJob };
  }
}

function getTimeLimitAtStart(
  cluster: CompiledConfig,
  job: Job,
  request: PartitionRequest,
  timeLimitMin: number | undefined,
): number {
  const { DefaultTime, MaxTime } = cluster.setup.partitions[request.partition];
  const mayExceedMaxTime = job.timeLimitSource === 'admin' || hasQosFlag(request, 'PartitionTimeLimit');
  return timeLimitMin !== undefined && (timeLimitMin <= MaxTime || mayExceedMaxTime)
    ? timeLimitMin
    : (DefaultTime ?? MaxTime);
}

// The main scheduler. It tries the queue in order, and the first job that lacks nodes blocks its partition: no later
// job starts there in this pass.

import { UNLIMITED } from '../../model/units.ts';
import type { LimitChecker } from '../admission/limit-checker.ts';
import type { QueueEntry } from '../admission/queue-entry.ts';
import type { StartAttempt } from '../admission/start-attempt.ts';
import type { FailureKind } from '../admission/start-failure.ts';
import { NodeSet } from '../common/node-set.ts';
import {
  BAD_CONSTRAINTS,
  isReplacedByPriority,
  NODES_BLOCKED,
  NONE,
  PRIORITY,
  type StoredReason,
} from '../common/reasons.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { isThrottled } from '../jobs/arrays.ts';
import { listAwaitedCompletions } from '../jobs/completion.ts';
import { countMinutesUntil, hasMissedDeadline } from '../jobs/deadline.ts';
import { markThrottled } from '../jobs/eligibility.ts';
import { markQosInvalid, setHold } from '../jobs/holds.ts';
import { endPendingJob } from '../jobs/lifecycle.ts';
import { hasEnded } from '../resources/reservations.ts';
import { isComponent } from '../state/het-job.ts';
import { hasPartitionList, type Job } from '../state/job.ts';
import type { Reservation } from '../state/reservation.ts';
import type { State } from '../state/state.ts';
import { ArrayFailure } from './array-failure.ts';
import { isTooWideForReservation } from './reservation-width.ts';
import { canReserveNodes } from './reserve-thresholds.ts';

/** `limit`: a limit stopped the job. `blocked`: an earlier job has blocked its partition. */
export type VisitResult = 'started' | 'limit' | 'blocked' | 'other';

export class MainPass {
  protected readonly state: State;
  protected readonly arrayFailure = new ArrayFailure('main');
  /** The available nodes, without those that are kept for a job that could not start. */
  protected readonly openNodes: NodeSet;
  protected readonly blockedPartitions: number[] = [];
  /** default_queue_depth and sched_max_job_start. */
  protected remainingDepth = 0;
  protected remainingStarts = 0;
  protected isOver = false;
  readonly #limits: LimitChecker;
  readonly #attempt: StartAttempt;
  /** The blocked partitions whose reserved nodes are still open. */
  #partlyBlockedPartitions: readonly number[] = NO_ITEMS;
  #blockedReservations: readonly Reservation[] = NO_ITEMS;
  /** By partition index, for partition_job_depth. */
  #visitCounts: number[] = [];

  constructor(state: State, limits: LimitChecker, attempt: StartAttempt) {
    this.state = state;
    this.#limits = limits;
    this.#attempt = attempt;
    this.openNodes = new NodeSet(state.cluster.hardware.nodeCount);
  }

  /** Only the periodic pass is `isFull`. One that an event triggers stops at default_queue_depth. */
  run(queue: readonly QueueEntry[], isFull: boolean): void {
    this.begin(isFull);
    for (const entry of queue) {
      if (this.isOver) break;
      if (!this.isCandidate(entry)) continue;
      // An array continues with its next task.
      while (this.visit(entry) === 'started' && entry.isQueued);
    }
  }

  protected begin(isFull: boolean): void {
    const { params } = this.state.cluster;
    this.arrayFailure.clear();
    this.openNodes.assign(this.state.availableNodes);
    while (this.blockedPartitions.length > 0) this.blockedPartitions.pop();
    this.remainingDepth = isFull ? UNLIMITED : params.default_queue_depth + 1;
    this.remainingStarts = params.sched_max_job_start || UNLIMITED;
    this.isOver = false;
    this.#partlyBlockedPartitions = this.#blockedReservations = NO_ITEMS;
    if (params.partition_job_depth > 0) this.#visitCounts = [];
    if (params.reduce_completing_frag) this.#blockCompletingPartitions();
  }

  protected isCandidate(entry: QueueEntry): boolean {
    const { cluster, passNumber } = this.state;
    if (!entry.isQueued || entry.isBackfillOnly || entry.job.lastPreemptionPass === passNumber) return false;
    return !isTooWideForReservation(cluster, entry);
  }

  protected visit(entry: QueueEntry): VisitResult {
    const { state } = this;
    state.visitCount++;
    entry.refreshRequest();
    const { job, partitionRequest, reservation } = entry;
    const { partition, limits } = partitionRequest;
    if (state.hasPendingHetJobs && isComponent(job)) {
      // Only backfill starts a heterogeneous job (recording: het-job-start).
      this.#blockPartition(partition, false);
      return 'other';
    }
    if (this.remainingStarts === 0) return this.end();
    if (this.arrayFailure.matches(entry)) {
      this.arrayFailure.copyReason(state, job);
      return 'other';
    }
    this.arrayFailure.record(entry);

    if (isThrottled(job)) markThrottled(state, job);
    else if (this.#countInPartition(partition) > state.cluster.params.partition_job_depth) this.#skipForDepth(job);
    else if (!this.takeDepth()) this.end();
    else if (reservation !== undefined && this.#blockedReservations.includes(reservation))
      this.#updateReason(job, PRIORITY);
    else if (reservation === undefined && this.blockedPartitions.includes(partition))
      return this.#skipInBlockedPartition(entry);
    else if (!limits.isQosPermitted) markQosInvalid(state, job);
    else if (hasMissedDeadline(state, job)) endPendingJob(state, job, 'DEADLINE');
    else return this.#tryToStart(entry);
    return 'other';
  }

  /** Counts an entry towards default_queue_depth, and returns whether it is within that depth. */
  protected takeDepth(): boolean {
    return --this.remainingDepth >= 0;
  }

  protected end(): VisitResult {
    this.isOver = true;
    return 'other';
  }

  protected hasEnoughOpenNodes({ partition, selection }: PartitionRequest): boolean {
    return this.openNodes.hasIntersectionOfSize(
      this.state.cluster.hardware.partitionNodes[partition],
      selection.minNodes,
    );
  }

  protected closeNodes(nodes: NodeSet): void {
    this.openNodes.deleteAll(nodes);
  }

  #tryToStart(entry: QueueEntry): VisitResult {
    const { state, openNodes } = this;
    const { job, partitionRequest } = entry;
    const { requiredNodes } = partitionRequest.selection;
    // A job is skipped if the cause of its Reason remains. It then blocks nothing, even under assoc_limit_stop
    // (recording: limit-stop-after-array-task).
    const limit = job.reason.isLimit ? this.#limits.checkBeforeSelection(entry) : NONE;
    if (limit !== NONE) {
      state.setReason(job, limit);
      return 'limit';
    }
    if (job.reason.code === 'ReqNodeNotAvail' && requiredNodes && !openNodes.includesAll(requiredNodes)) return 'other';
    if (!this.hasEnoughOpenNodes(partitionRequest)) {
      this.#updateReason(job, NODES_BLOCKED);
      this.#blockPartition(partitionRequest.partition, false);
      return 'other';
    }
    const result = this.#attempt.run(entry, this.#getTimeLimit(entry), openNodes);
    if (result.kind !== 'started') return this.#handleFailure(entry, result.kind);
    this.remainingStarts--;
    this.arrayFailure.clear();
    return 'started';
  }

  /** A job with a deadline gets no more than the whole minutes until then. */
  #getTimeLimit({ job, partitionRequest }: QueueEntry): number | undefined {
    if (job.deadline === undefined) return job.timeLimitMin;
    const { DefaultTime, MaxTime } = this.state.cluster.setup.partitions[partitionRequest.partition];
    const fullLimitMin =
      [job.timeLimitMin, DefaultTime].find((minutes) => (minutes ?? UNLIMITED) < UNLIMITED) ?? MaxTime;
    return Math.min(fullLimitMin, countMinutesUntil(this.state, job.deadline)) || job.timeLimitMin;
  }

  /** Decides what is kept from later jobs for one that could not start. */
  #handleFailure(entry: QueueEntry, failure: FailureKind): VisitResult {
    const { state } = this;
    const { params, behaviours } = state.cluster;
    const { partitionRequest, reservation } = entry;
    const { requiredNodes, minNodes } = partitionRequest.selection;
    if (failure === 'limit' && requiredNodes === undefined && !params.assoc_limit_stop) return 'limit';
    if (failure === 'licenses' && params.bf_licenses) return this.end();
    if (failure === 'impossible') this.#holdImpossibleJob(entry);
    if (failure === 'reserved' && reservation !== undefined) this.closeNodes(reservation.nodes);

    const waitsForNodes =
      failure === 'busy'
        ? !(partitionRequest.isPreferred && behaviours.preferDoesNotBlockPartition)
        : failure === 'limit' && params.assoc_limit_stop;
    if (requiredNodes !== undefined && requiredNodes.count() >= minNodes) {
      // A job that names all its nodes keeps only those, whatever the failure.
      this.closeNodes(requiredNodes);
    } else if (waitsForNodes) {
      if (reservation !== undefined) this.#blockedReservations = [...this.#blockedReservations, reservation];
      const usesUnreservedNodes = reservation === undefined || reservation.flags.includes('FLEX');
      if (usesUnreservedNodes && canReserveNodes(state, entry))
        this.#blockPartition(partitionRequest.partition, reservation !== undefined);
    }
    return 'other';
  }

  #holdImpossibleJob({ job, reservation, partitionRequest }: QueueEntry): void {
    const { state } = this;
    if (partitionRequest.isPreferred && state.cluster.params.ignore_prefer_validation) return;
    if (reservation === undefined) {
      if (!hasPartitionList(job)) setHold(state, job, BAD_CONSTRAINTS);
    } else if (hasEnded(state, reservation) && !state.cluster.behaviours.magneticRequiresJobToFit) {
      // A MAGNETIC reservation that a running job keeps alive past its end still attracts jobs, and they are held
      // (recording: ops-magnetic-ended).
      setHold(state, job, job.reason);
    }
  }

  /** Under CompleteWait, blocks each partition that shares a node with the partition of a COMPLETING job. */
  #blockCompletingPartitions(): void {
    const { partitionNodes } = this.state.cluster.hardware;
    const completions = listAwaitedCompletions(this.state);
    for (const [index, nodes] of partitionNodes.entries())
      if (completions.some(({ partition }) => nodes.overlaps(partitionNodes[partition])))
        this.blockedPartitions.push(index);
  }

  #blockPartition(partition: number, keepsReservedNodesOpen: boolean): void {
    const { cluster, reservations } = this.state;
    if (this.blockedPartitions.includes(partition)) {
      if (cluster.behaviours.blockingPartitionTwiceEndsPass) this.end();
      return;
    }
    this.blockedPartitions.push(partition);
    let nodes = cluster.hardware.partitionNodes[partition];
    if (keepsReservedNodesOpen) {
      this.#partlyBlockedPartitions = [...this.#partlyBlockedPartitions, partition];
      nodes = reservations.reduce((remaining, reservation) => remaining.deleteAll(reservation.nodes), nodes.clone());
    }
    this.closeNodes(nodes);
  }

  #skipInBlockedPartition({ job, partitionRequest: { partition } }: QueueEntry): VisitResult {
    // Entries in a reservation come first, so none of them is left (recording: ops-flex-closes-partition).
    if (this.#partlyBlockedPartitions.includes(partition)) {
      this.#partlyBlockedPartitions = this.#partlyBlockedPartitions.filter((other) => other !== partition);
      this.closeNodes(this.state.cluster.hardware.partitionNodes[partition]);
    }
    this.#updateReason(job, isReplacedByPriority(job.reason) ? PRIORITY : job.reason);
    return 'blocked';
  }

  /** Returns how many entries of the partition have been visited, or 0 if there is no partition_job_depth. */
  #countInPartition(partition: number): number {
    if (this.state.cluster.params.partition_job_depth === 0) return 0;
    this.#visitCounts[partition] = (this.#visitCounts[partition] ?? 0) + 1;
    return this.#visitCounts[partition];
  }

  #skipForDepth(job: Job): void {
    if (job.reason === NONE) this.#updateReason(job, PRIORITY);
  }

  /**
   * This counts as an update even if the Reason stays the same, so it keeps backfill running
   * (recording: queue-depth-wakes-backfill).
   */
  #updateReason(job: Job, reason: StoredReason): void {
    this.state.setReason(job, reason);
    this.state.markUpdated();
  }
}

const NO_ITEMS: readonly never[] = [];

// The nodes that one start attempt may select from.

import { MINUTE, UNLIMITED, YEAR_MIN } from '../../model/units.ts';
import { NodeSet } from '../common/node-set.ts';
import { BAD_CONSTRAINTS, MAINTENANCE, RESERVATION, type StoredReason } from '../common/reasons.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { getTrialSize, type PartitionRequest, type TrialSize } from '../config/partition-request.ts';
import { getNodesWithoutActiveJobs } from '../jobs/suspension.ts';
import { listCountedNodes } from '../limits/measures.ts';
import { createSelectionOptions } from '../placement/request/selection-options.ts';
import { hasUserConflict } from '../placement/resources/user-conflict.ts';
import { applyReservations, UNRESERVED } from '../resources/reservations.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { Reservation } from '../state/reservation.ts';
import { createFailure, type StartFailure } from './start-failure.ts';

/** The run time that reservations assume. */
export function computeDurationSec(
  cluster: CompiledConfig,
  { partition }: PartitionRequest,
  timeLimitMin: number | undefined,
): number {
  const minutes = timeLimitMin ?? cluster.setup.partitions[partition].MaxTime;
  return (minutes === UNLIMITED ? YEAR_MIN : minutes) * MINUTE;
}

/** Its node sets are buffers: `build` fills them, and they are valid until the next `build`. */
export class CandidateNodes {
  readonly options = createSelectionOptions({});
  /** The nodes that could run the job at some time. */
  readonly eligibleNodes: NodeSet;
  /** Those of them that it may use now, busy or not. */
  readonly usableNodes: NodeSet;
  reservationResult = UNRESERVED;
  readonly #state: ReadonlyState;
  readonly #buffer: NodeSet;

  constructor(state: ReadonlyState) {
    const { nodeCount } = state.cluster.hardware;
    this.#state = state;
    this.eligibleNodes = new NodeSet(nodeCount);
    this.usableNodes = new NodeSet(nodeCount);
    this.#buffer = new NodeSet(nodeCount);
  }

  /**
   * Returns a failure if the attempt ends before node selection. `openNodes` are those that the scheduler still offers,
   * and `unplannedNodes` those that backfill's plans leave.
   */
  build(
    request: PartitionRequest,
    reservation: Reservation | undefined,
    durationSec: number,
    openNodes: NodeSet,
    unplannedNodes?: NodeSet,
  ): StartFailure | undefined {
    const state = this.#state;
    const { selection, limits } = request;
    const { eligibleNodes, usableNodes, options } = this;
    eligibleNodes.assign(selection.candidates);
    if (unplannedNodes !== undefined) eligibleNodes.intersectWith(unplannedNodes);
    const failure = reservation && this.#restrictToReservation(request, reservation, durationSec);
    if (failure !== undefined) return failure;
    usableNodes.assignIntersection(eligibleNodes, openNodes);
    if (reservation === undefined) {
      this.reservationResult = applyReservations(state, request, undefined, state.now, durationSec, usableNodes);
      if (this.reservationResult.status !== 'allowed') usableNodes.clear();
    }
    if (eligibleNodes.isEmpty()) return createFailure('impossible', BAD_CONSTRAINTS);
    if (selection.requiredNodes && !eligibleNodes.includesAll(selection.requiredNodes))
      return createFailure('impossible');

    options.user = limits.user;
    options.preferredNodes = reservation?.flags.includes('FLEX') ? reservation.nodes : undefined;
    options.poweredDownNodes = state.power?.poweredDownNodes;
    options.maxNodes = request.maxNodeCount;
    options.countedNodes = listCountedNodes(state, limits);
    options.eligibleNodes = eligibleNodes;
    const limit = findNodeCountViolation(request);
    return limit && createFailure('limit', limit);
  }

  /** The usable nodes that no exclusive job keeps from this one. With preemption, exclusive jobs are not considered. */
  getUnclaimedNodes({ selection, limits }: PartitionRequest): NodeSet {
    const { nodeUsage, completingNodes, cluster } = this.#state;
    const nodes = this.#buffer.assign(this.usableNodes).deleteAll(completingNodes);
    if (cluster.hasPreemption) return nodes;
    if (selection.excludesOtherJobs) return nodes.intersectWith(getNodesWithoutActiveJobs(this.#state));
    if (nodeUsage.dependsOnUsers(selection)) {
      for (const node of nodes.toArray())
        if (hasUserConflict(limits.user, selection, nodeUsage, node)) nodes.delete(node);
    }
    return nodes.deleteAll(nodeUsage.exclusiveNodes);
  }

  /** The size that the job would have on `nodes` if they were idle, or null if it would not fit. */
  findIdleSize(request: PartitionRequest, nodes: NodeSet): TrialSize | null {
    const { options } = this;
    const { cluster } = this.#state;
    const hasPreferences =
      (options.countedNodes ?? options.preferredNodes ?? options.poweredDownNodes ?? options.switchLimit) !== undefined;
    const dependsOnRequestOnly = !hasPreferences && nodes.equals(request.selection.candidates);
    let size = dependsOnRequestOnly ? request.idleTrialSizes.get(options.maxNodes) : undefined;
    if (size === undefined) {
      const selection = cluster.selector.selectTestOnly(request.selection, nodes, options);
      size = selection === undefined ? null : getTrialSize(cluster, request, selection);
      if (dependsOnRequestOnly) request.idleTrialSizes.set(options.maxNodes, size);
    }
    return size;
  }

  #restrictToReservation(
    request: PartitionRequest,
    reservation: Reservation,
    durationSec: number,
  ): StartFailure | undefined {
    const state = this.#state;
    const { requiredNodes } = request.selection;
    const nodes = this.#buffer.assign(state.cluster.hardware.partitionNodes[request.partition]);
    this.reservationResult = applyReservations(state, request, reservation, state.now, durationSec, nodes);
    const { status, hasRemovedNodes } = this.reservationResult;
    if (status === 'not-started') return createFailure('reserved', RESERVATION);
    if (status !== 'allowed') return createFailure('impossible', RESERVATION, 'Problem using reservation');
    if (requiredNodes && !nodes.includesAll(requiredNodes))
      return createFailure('impossible', RESERVATION, 'Required nodes outside of the reservation');
    if (hasRemovedNodes && nodes.isEmpty()) return createFailure('reserved', MAINTENANCE);
    this.eligibleNodes.intersectWith(nodes);
    return undefined;
  }
}

/** The Reason of a limit that allows fewer nodes than the job needs, whatever is in use. */
export function findNodeCountViolation({
  limits: { nodeCountCheck },
  selection,
}: PartitionRequest): StoredReason | undefined {
  return nodeCountCheck !== undefined && nodeCountCheck.max < selection.minNodes ? nodeCountCheck.reason : undefined;
}

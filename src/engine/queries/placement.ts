// The placement of a job now and on an idle cluster, computed by the scheduler's own node selection.

import { CandidateNodes } from '../admission/candidate-nodes.ts';
import type { NodeSet } from '../common/node-set.ts';
import { countsDistinctNodes } from '../config/applicable-limits.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { listCountedNodes } from '../limits/measures.ts';
import type { Allocation } from '../placement/nodes/allocation.ts';
import type { NodeUsage } from '../placement/nodes/node-usage.ts';
import { createSelectionOptions, type SelectionOptions } from '../placement/request/selection-options.ts';
import type { SelectionRequest } from '../placement/request/selection-request.ts';
import { applyReservations, getJobReservation } from '../resources/reservations.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { Reservation } from '../state/reservation.ts';
import { computeShortestDurationSec } from './jobs.ts';
import { omitTransitionalNodes } from './node-lifecycle.ts';
import type { QueryContext } from './query-context.ts';

export interface Placement {
  readonly allocation: Allocation;
  readonly nodes: NodeSet;
}

export class PlacementQuery {
  /**
   * The nodes that could ever run the job; the subset that is up; and the subset of those that no reservation excludes.
   */
  readonly suitableNodes: NodeSet;
  readonly upNodes: NodeSet;
  readonly usableNodes: NodeSet;
  /** The placement if the job were scheduled now. */
  readonly currentPlacement: Placement | undefined;
  readonly context: QueryContext;
  readonly partitionRequest: PartitionRequest;
  readonly options: SelectionOptions;
  readonly reservation: Reservation | undefined;
  readonly durationSec: number;

  constructor(
    context: QueryContext,
    partitionRequest: PartitionRequest,
    options: SelectionOptions,
    reservation: Reservation | undefined,
    durationSec: number,
  ) {
    this.context = context;
    this.partitionRequest = partitionRequest;
    this.options = options;
    this.reservation = reservation;
    this.durationSec = durationSec;
    const { state } = context;
    const isConfined = reservation !== undefined && !reservation.flags.includes('FLEX');
    this.suitableNodes = isConfined
      ? this.selection.candidates.clone().intersectWith(reservation.nodes)
      : this.selection.candidates;
    this.upNodes = this.suitableNodes.clone().deleteAll(state.downNodes).deleteAll(state.drainedNodes);
    this.usableNodes = this.upNodes.clone();
    const earliestStart = isConfined ? Math.max(state.now, reservation.start) : state.now;
    if (
      applyReservations(state, partitionRequest, reservation, earliestStart, durationSec, this.usableNodes).status !==
      'allowed'
    )
      this.usableNodes.clear();
    this.currentPlacement = this.findPlacement(omitTransitionalNodes(state, this.usableNodes), state.nodeUsage);
  }

  get selection(): SelectionRequest {
    return this.partitionRequest.selection;
  }

  /**
   * The placements on an idle cluster: on all `suitableNodes`, on each node kind alone, and both again with `minNodes`.
   */
  get idlePlacements(): readonly Placement[] {
    const { context, suitableNodes } = this;
    return context.memoize(this, 'idle', () => {
      const kinds = context.state.cluster.hardware.kinds.filter(({ nodes }) => nodes.overlaps(suitableNodes));
      const nodeSets = [
        suitableNodes,
        ...(kinds.length > 1 ? kinds.map(({ nodes }) => nodes.clone().intersectWith(suitableNodes)) : []),
      ];
      const minNodeOptions =
        this.selection.preferredNodeCount > this.selection.minNodes
          ? [{ ...this.options, maxNodes: this.selection.minNodes }]
          : [];
      return [this.options, ...minNodeOptions].flatMap((options) =>
        nodeSets.flatMap((nodes) => this.findPlacement(nodes, context.emptyNodeUsage, options) ?? []),
      );
    });
  }

  findPlacement(nodes: NodeSet, nodeUsage: NodeUsage, options = this.options): Placement | undefined {
    const { selector } = this.context.state.cluster;
    const sharableNodes = nodes.clone().deleteAll(nodeUsage.exclusiveNodes);
    const selected = selector.selectNodes(this.selection, nodeUsage, sharableNodes, options);
    return selected && { allocation: selected.allocate(), nodes: selected.nodes.clone() };
  }

  fitsNow(nodes: NodeSet, options = this.options): boolean {
    return this.findPlacement(nodes, this.context.state.nodeUsage, options) !== undefined;
  }

  fitsIfIdle(nodes: NodeSet, options = this.options): boolean {
    return this.findPlacement(nodes, this.context.emptyNodeUsage, options) !== undefined;
  }
}

export function requestsAllMemory({ memory, memoryPerGpu }: SelectionRequest): boolean {
  return memory.perCpu + memory.perNode + memoryPerGpu === 0;
}

export function getPlacementQuery(context: QueryContext, job: Job, partitionRequest: PartitionRequest): PlacementQuery {
  const { state } = context;
  const { selection, limits } = partitionRequest;
  const reservation = getJobReservation(state, job);
  const durationSec = computeShortestDurationSec(state.cluster, job, partitionRequest);
  // A `maxNodeCount` below `minNodes` is caused by a limit, which is reported separately from the hardware.
  const maxNodes = Math.max(partitionRequest.maxNodeCount, selection.minNodes);
  const isUserDependent = state.nodeUsage.dependsOnUsers(selection);
  const cacheKey = [
    maxNodes,
    limits.distinctNodeCheck && limits.postSelectChecks.filter(countsDistinctNodes).map(({ counterId }) => counterId),
    isUserDependent && limits.user,
    reservation?.name,
    state.reservations.length && durationSec,
  ];
  return context.memoize(selection, cacheKey.join(), () => {
    const countedNodes = listCountedNodes(state, limits);
    return new PlacementQuery(
      context,
      partitionRequest,
      createSelectionOptions({
        user: limits.user,
        maxNodes,
        countedNodes,
        poweredDownNodes: state.power?.poweredDownNodes,
      }),
      reservation,
      durationSec,
    );
  });
}

/** The node count that squeue shows for a job without an allocation or a plan: that of a trial on idle nodes. */
export function estimateNodeCount(state: ReadonlyState, job: Job, partitionRequest: PartitionRequest): number {
  const { candidates, minNodes, cpus, maxCpusPerNode } = partitionRequest.selection;
  if (!job.request.hold && partitionRequest.idleTrialSizes.size === 0) {
    const candidateNodes = new CandidateNodes(state);
    if (candidateNodes.build(partitionRequest, undefined, 0, candidates) === undefined)
      candidateNodes.findIdleSize(partitionRequest, candidates);
  }
  const [size] = job.request.hold ? [] : partitionRequest.idleTrialSizes.values();
  return size?.nodeCount ?? Math.max(minNodes, Math.ceil(cpus / maxCpusPerNode));
}

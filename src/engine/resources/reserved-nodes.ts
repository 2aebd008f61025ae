// The nodes of a reservation that is created or updated: those that it lists, or those that Slurm selects.

import type { ReservationSpec } from '../../model/command.ts';
import type { SlurmError } from '../../model/reason.ts';
import type { Instant } from '../../model/units.ts';
import { compareListOrder } from '../common/lists.ts';
import { NodeSet } from '../common/node-set.ts';
import { createJobDetails } from '../placement/request/job-details.ts';
import { createSelectionOptions } from '../placement/request/selection-options.ts';
import { createSelectionRequest } from '../placement/request/selection-request.ts';
import { type RunningJob, usesAnyNode } from '../state/job.ts';
import type { Reservation } from '../state/reservation.ts';
import type { State } from '../state/state.ts';
import { overlapsInterval } from './reservations.ts';

export interface ReservationRequest extends Pick<ReservationSpec, 'name' | 'Flags' | 'Nodes' | 'NodeCnt'> {
  readonly start: Instant;
  readonly end: Instant;
}

function allowsOverlap(flags: Reservation['flags']): boolean {
  return flags.includes('MAINT') || flags.includes('OVERLAP');
}

/** The nodes of the other reservations that pass `isRelevant` and overlap the requested interval. */
function findReservedNodes(
  state: State,
  { name, start, end }: ReservationRequest,
  isRelevant: (other: Reservation) => boolean,
): NodeSet {
  const nodes = new NodeSet(state.cluster.hardware.nodeCount);
  for (const other of state.reservations) {
    if (other.name !== name && isRelevant(other) && overlapsInterval(state, other, start, end - start))
      nodes.addAll(other.nodes);
  }
  return nodes;
}

export function resolveNamedNodes(
  state: State,
  request: ReservationRequest,
  partition: number | undefined,
): NodeSet | SlurmError {
  const { nodeCount, partitionNodes } = state.cluster.hardware;
  const { Nodes, Flags, start, name } = request;
  const nodes = NodeSet.of(nodeCount, Nodes === 'ALL' ? [] : (Nodes ?? []));
  if (Nodes === 'ALL' && partition !== undefined && Flags.includes('PART_NODES'))
    nodes.addAll(partitionNodes[partition]);
  else if (Nodes === 'ALL') nodes.addRange(0, nodeCount);
  if (
    !allowsOverlap(Flags) &&
    nodes.overlaps(findReservedNodes(state, request, ({ flags }) => !allowsOverlap(flags)))
  ) {
    return { code: 'reservation-overlap' };
  }
  const isConflicting = (job: RunningJob): boolean =>
    job.expectedEnd > start && job.run.reservation !== name && usesAnyNode(job, nodes);
  return !Flags.includes('IGNORE_JOBS') && state.runningJobs.jobs.some(isConflicting) ? { code: 'nodes-busy' } : nodes;
}

/**
 * Those of `nodes` that are idle at the first time when at least `count` are (recording: ops-reservation-prefers-idle).
 */
function findEarliestIdleNodes(state: State, nodes: NodeSet, count: number): NodeSet {
  const idleNodes = nodes.clone().intersectWith(state.nodeUsage.idleNodes);
  const futureUsage = state.nodeUsage.clone();
  for (const { run } of state.runningJobs.jobs) {
    if (idleNodes.count() >= count) break;
    futureUsage.release(run.allocation);
    idleNodes.assignIntersection(nodes, futureUsage.idleNodes);
  }
  return idleNodes;
}

/** The nodes that an exclusive job of `count` nodes would get. */
function selectWholeNodes(state: State, partition: number, nodes: NodeSet, count: number): NodeSet | undefined {
  const { hardware, selector, behaviours } = state.cluster;
  const idleNodes = behaviours.reservationsPreferIdleNodes ? findEarliestIdleNodes(state, nodes, count) : nodes;
  const details = createJobDetails({ minNodes: count, maxNodes: count, tasks: count, exclusive: 'node' }, hardware);
  if ('rejection' in details) return undefined;
  const options = createSelectionOptions({ maxNodes: count });
  const selection = selector.selectTestOnly(
    createSelectionRequest(details, { partition }, hardware),
    idleNodes,
    options,
  );
  return selection?.nodes.clone();
}

/**
 * Nodes that are idle at the reservation's start come first. With IGNORE_JOBS, those of running jobs follow, job by
 * job.
 */
function selectFromPool(
  state: State,
  request: ReservationRequest,
  partition: number,
  pool: NodeSet,
  count: number,
): NodeSet | undefined {
  const busyJobs = state.runningJobs.jobs.filter(({ expectedEnd }) => expectedEnd >= request.start);
  const nodes = pool.clone();
  for (const { run } of busyJobs) for (const { node } of run.allocation.shares) nodes.delete(node);
  const ignoresJobs = request.Flags.includes('IGNORE_JOBS');
  const ignoredJobs = ignoresJobs ? busyJobs.sort(compareListOrder) : [];
  for (const { run } of ignoredJobs) {
    if (nodes.count() < count) for (const { node } of run.allocation.shares) if (pool.has(node)) nodes.add(node);
  }
  const { behaviours, hardware } = state.cluster;
  return ignoresJobs && behaviours.ignoreJobsFlagSelectsFirstNodes
    ? NodeSet.of(hardware.nodeCount, nodes.toArray().slice(0, count))
    : selectWholeNodes(state, partition, nodes, count);
}

/**
 * A reservation that shrinks to `count` loses its idle nodes, from the first, and then other nodes, from the last
 * (recording: ops-reservation-resized).
 */
export function selectNodesToKeep(
  { nodeUsage, availableNodes, cluster }: State,
  nodes: NodeSet,
  count: number,
): NodeSet {
  const idleNodes = nodes.clone().intersectWith(nodeUsage.idleNodes).intersectWith(availableNodes).toArray();
  const keptNodes = nodes.clone();
  for (const node of idleNodes.slice(0, Math.max(0, nodes.count() - count))) keptNodes.delete(node);
  return NodeSet.of(cluster.hardware.nodeCount, keptNodes.toArray().slice(0, count));
}

/** Unreserved nodes come first, and then those of reservations that this one may overlap. */
export function selectReservationNodes(
  state: State,
  request: ReservationRequest,
  partition: number,
  keptNodes?: NodeSet,
): NodeSet | SlurmError {
  const { Flags, NodeCnt = 0 } = request;
  const upNodes = state.cluster.hardware.partitionNodes[partition].clone().intersectWith(state.availableNodes);
  const selectedNodes = keptNodes?.clone() ?? new NodeSet(state.cluster.hardware.nodeCount);
  for (const isExcluded of [() => true, ({ flags }: Reservation) => !allowsOverlap(flags) && !allowsOverlap(Flags)]) {
    const pool = upNodes
      .clone()
      .deleteAll(findReservedNodes(state, request, isExcluded))
      .deleteAll(selectedNodes);
    const count = Math.min(NodeCnt - selectedNodes.count(), pool.count());
    const nodes = count > 0 ? selectFromPool(state, request, partition, pool, count) : undefined;
    if (nodes !== undefined) selectedNodes.addAll(nodes);
  }
  return selectedNodes.count() === NodeCnt ? selectedNodes : { code: 'nodes-busy' };
}

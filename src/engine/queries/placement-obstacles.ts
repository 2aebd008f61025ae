// Why a job cannot get its nodes or licenses now. The scheduler reports one Reason; these queries return every cause.

import type { NodeMismatch } from '../../model/rejection.ts';
import { type Instant, NEVER } from '../../model/units.ts';
import type { NodeSet } from '../common/node-set.ts';
import {
  BAD_CONSTRAINTS,
  LICENSES,
  MAINTENANCE,
  MAYBE_RESERVED,
  NODES_BLOCKED,
  RESOURCES,
  type StoredReason,
} from '../common/reasons.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { findNodeMismatch } from '../placement/diagnosis/mismatch.ts';
import { countFreeLicenses, hasLicenses } from '../resources/licenses.ts';
import { getReservationBlock, overlapsInterval } from '../resources/reservations.ts';
import { type Job, type RunningJob, usesAnyNode } from '../state/job.ts';
import { getRepeatPeriodSec, type Reservation } from '../state/reservation.ts';
import { getNodeStatus } from './node-status.ts';
import type { PlacementQuery } from './placement.ts';

export type PlacementObstacle = {
  readonly reason: StoredReason;
  /** Whether it remains after all running jobs and all reservations that do not recur have ended. */
  readonly isPermanent: boolean;
} & (
  | { readonly kind: 'mismatch'; readonly mismatch: NodeMismatch }
  | { readonly kind: 'unavailable' | 'completing' | 'powering-down'; readonly nodes: NodeSet }
  | { readonly kind: 'reserved'; readonly reservation: Reservation; readonly nodes: NodeSet }
  | { readonly kind: 'busy'; readonly nodes: NodeSet; readonly jobs: readonly RunningJob[] }
);

export interface LicenseShortage {
  readonly reason: StoredReason;
  readonly name: string;
  readonly requestedCount: number;
  readonly freeCount: number;
  readonly totalCount: number;
}

/** The job fits, but waits until `until` for a placement under at most `count` leaf switches. */
export interface SwitchWait {
  readonly reason: StoredReason;
  readonly count: number;
  readonly until: Instant;
}

/** Empty if the job has a `currentPlacement`. */
export function listPlacementObstacles(query: PlacementQuery): PlacementObstacle[] {
  if (query.currentPlacement !== undefined) return [];
  if (!query.fitsIfIdle(query.suitableNodes)) return [diagnoseMismatch(query)];
  return [
    findUnavailableNodes(query),
    ...listReservedNodes(query),
    findBusyNodes(query),
    ...listTransitionalNodes(query),
  ].filter((obstacle) => obstacle !== undefined);
}

function diagnoseMismatch({
  context,
  selection,
  options,
  reservation,
  suitableNodes,
}: PlacementQuery): PlacementObstacle {
  const { selector } = context.state.cluster;
  const reservedNodes = reservation?.flags.includes('FLEX') ? undefined : reservation?.nodes;
  const mismatch = findNodeMismatch({ selector, request: selection, options, reservedNodes, isTestOnly: false });
  // With NO_HOLD_JOBS_AFTER_END, the job may use the whole partition once a reservation that does not recur has ended.
  const leavesReservation =
    reservation?.flags.includes('NO_HOLD_JOBS_AFTER_END') && getRepeatPeriodSec(reservation) === 0;
  const finalNodes = leavesReservation ? selection.candidates : suitableNodes;
  const isPermanent = !selector.selectTestOnly(selection, finalNodes, options);
  return { kind: 'mismatch', reason: BAD_CONSTRAINTS, isPermanent, mismatch };
}

function findUnavailableNodes(query: PlacementQuery): PlacementObstacle | undefined {
  const { suitableNodes, upNodes } = query;
  if (upNodes.equals(suitableNodes)) return undefined;
  const isPermanent = !query.fitsIfIdle(upNodes);
  if (!isPermanent && (query.fitsNow(upNodes) || !query.fitsNow(suitableNodes))) return undefined;
  const nodes = getNodeStatus(query).matchingNodes.clone().intersectWith(suitableNodes).deleteAll(upNodes);
  return { kind: 'unavailable', reason: NODES_BLOCKED, isPermanent, nodes };
}

/** Whether a job of `durationSec` never fits between two occurrences of `reservation`. */
function hasNoUsableGap(reservation: Reservation, durationSec: number): boolean {
  const { start, end, flags } = reservation;
  const periodSec = getRepeatPeriodSec(reservation);
  return !flags.includes('MAGNETIC') && (end >= NEVER || (periodSec > 0 && periodSec - (end - start) < durationSec));
}

function listReservedNodes(query: PlacementQuery): PlacementObstacle[] {
  const { state } = query.context;
  const { partitionRequest, upNodes, usableNodes, durationSec } = query;
  if (usableNodes.equals(upNodes)) return [];
  const isDecisive = query.fitsIfIdle(usableNodes) ? query.fitsNow(upNodes) : query.fitsIfIdle(upNodes);
  if (!isDecisive) return [];
  const reservedNodes = getNodeStatus(query).matchingNodes.clone().intersectWith(upNodes).deleteAll(usableNodes);
  return state.reservations.flatMap((reservation): PlacementObstacle[] => {
    if (reservation === query.reservation || !overlapsInterval(state, reservation, state.now, durationSec)) return [];
    const block = getReservationBlock(state.cluster, reservation, partitionRequest);
    const nodes = reservation.nodes.clone().intersectWith(reservedNodes);
    if (block === undefined && nodes.isEmpty()) return [];
    const isPermanent =
      hasNoUsableGap(reservation, durationSec) &&
      (block !== undefined || !query.fitsIfIdle(upNodes.clone().deleteAll(reservation.nodes)));
    const reason = block === 'partition' ? MAINTENANCE : MAYBE_RESERVED;
    return [{ kind: 'reserved', reason, isPermanent, reservation, nodes }];
  });
}

/** The nodes that would have room for the job, if they were not COMPLETING or powering down. */
function listTransitionalNodes(query: PlacementQuery): PlacementObstacle[] {
  const { state } = query.context;
  if (state.power === undefined && state.completions.length === 0) return [];
  if (!query.fitsNow(query.usableNodes)) return [];
  const { shortages } = getNodeStatus(query);
  return (['completing', 'powering-down'] as const).flatMap((kind) => {
    const nodes = query.usableNodes.clone();
    for (const node of nodes.toArray()) if (shortages.get(node) !== kind) nodes.delete(node);
    return nodes.isEmpty()
      ? []
      : { kind, reason: kind === 'completing' ? RESOURCES : NODES_BLOCKED, isPermanent: false, nodes };
  });
}

function findBusyNodes(query: PlacementQuery): PlacementObstacle | undefined {
  const sufficientNodes =
    [query.usableNodes, query.upNodes].find((nodes) => query.fitsIfIdle(nodes)) ?? query.suitableNodes;
  if (query.fitsNow(sufficientNodes)) return undefined;
  const nodes = getNodeStatus(query).matchingNodes.clone().intersectWith(sufficientNodes);
  const jobs = query.context.state.runningJobs.jobs.filter((job) => usesAnyNode(job, nodes));
  return { kind: 'busy', reason: RESOURCES, isPermanent: false, nodes, jobs };
}

export function findSwitchWait(query: PlacementQuery, { request, switchWaitEnd: until }: Job): SwitchWait | undefined {
  const count = request.resources.switches?.count;
  if (query.currentPlacement === undefined || count === undefined) return undefined;
  if (until === undefined || until <= query.context.state.now) return undefined;
  const options = { ...query.options, switchLimit: { maxLeafCount: count, isExceeded: false } };
  return query.fitsNow(query.usableNodes, options) ? undefined : { reason: RESOURCES, count, until };
}

/** Empty if the job can have its licenses now, or one of a choice. */
export function listLicenseShortages(
  { context: { state }, reservation, durationSec }: PlacementQuery,
  partitionRequest: PartitionRequest,
): LicenseShortage[] {
  if (hasLicenses(state, partitionRequest, reservation, durationSec)) return [];
  return Array.from(partitionRequest.licenses ?? [], ([name, requestedCount]) => ({
    reason: LICENSES,
    name,
    requestedCount,
    freeCount: countFreeLicenses(state, name, reservation, state.now, durationSec),
    totalCount: state.cluster.config.Licenses.get(name) ?? 0,
  })).filter(({ requestedCount, freeCount }) => requestedCount > freeCount);
}

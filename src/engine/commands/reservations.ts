// scontrol's commands that create, update and delete advance reservations.

import type { ListEdit, ReservationCommand, ReservationSpec } from '../../model/command.ts';
import type { SlurmError } from '../../model/reason.ts';
import { MINUTE, resolveTimeSpec, YEAR_MIN } from '../../model/units.ts';
import { NodeSet } from '../common/node-set.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { canUseReservation, findReservation } from '../resources/reservations.ts';
import { resolveNamedNodes, selectNodesToKeep, selectReservationNodes } from '../resources/reserved-nodes.ts';
import type { Job } from '../state/job.ts';
import type { Reservation } from '../state/reservation.ts';
import type { State } from '../state/state.ts';
import { removeReservation, replaceReservation } from '../timers/reservation-timers.ts';
import { applyChanges, applyListEdits } from './changes.ts';

/** How far in the past a new reservation may begin. */
const MAX_BACKDATING_SEC = 600;

const ACCESS_LISTS = ['Users', 'Accounts', 'Groups'] as const;

export function executeReservationCommand(state: State, command: ReservationCommand): SlurmError | undefined {
  const error = applyCommand(state, command);
  state.isPassRequested ||= error === undefined;
  return error;
}

function applyCommand(state: State, command: ReservationCommand): SlurmError | undefined {
  const name = command.kind === 'create-reservation' ? command.reservation.name : command.name;
  const existing = findReservation(state, name);
  if (command.kind === 'create-reservation') {
    return existing === undefined
      ? saveReservation(state, command.reservation)
      : { details: ['Duplicate reservation name'] };
  }
  if (existing === undefined) return { code: 'invalid-reservation' };
  if (command.kind === 'update-reservation') {
    if (command.changes.StartTime && existing.start <= state.now) return { code: 'reservation-started' };
    const changedSpec = applyChanges(toSpec(existing, command.changes), command.changes);
    const updatedSpec = (command.amendments ?? []).reduce(applyReservationEdit, changedSpec);
    if (ACCESS_LISTS.every((field) => !updatedSpec[field]?.length))
      return { details: ['Reservation request lacks users, groups or accounts'] };
    return saveReservation(state, updatedSpec, existing);
  }
  if (state.listLiveJobs((job) => (job.run?.reservation ?? job.request.reservation) === name).length > 0)
    return { code: 'reservation-busy' };
  removeReservation(state, existing);
  return undefined;
}

/**
 * A deny list has entries such as `-ann`. On it, `+=` removes an entry and `-=` adds one, as it does on an empty list
 * (recording: ops-access-list-updates).
 */
function applyReservationEdit(spec: ReservationSpec, edit: ListEdit): ReservationSpec {
  const field = ACCESS_LISTS.find((name) => name === edit.field);
  if (field === undefined) return applyListEdits(spec, [edit]);
  const entries = spec[field] ?? [];
  if (!(entries[0]?.startsWith('-') ?? edit.remove.length > 0)) return applyListEdits(spec, [edit]);
  const denials = new Set([...entries, ...edit.remove.map((name) => `-${name}`)]);
  return { ...spec, [field]: [...denials].filter((entry) => !edit.add.includes(entry.slice(1))) };
}

/** A new start keeps the duration, unless an end is given with it. */
function toSpec(
  reservation: Reservation,
  { EndTime, NodeCnt }: Partial<Record<keyof ReservationSpec, unknown>>,
): ReservationSpec {
  const { start, end, nodes, flags, ...commonFields } = reservation;
  const Duration = EndTime === undefined ? (end - start) / MINUTE : undefined;
  return {
    ...commonFields,
    StartTime: { at: start },
    Duration,
    Nodes: NodeCnt ? undefined : nodes.toArray(),
    Flags: flags,
  };
}

/** If a reservation lists both Users and Accounts, each of those users needs an association with each account. */
function hasMissingAssociation(
  { enforces, associations }: CompiledConfig,
  { Users = [], Accounts = [] }: ReservationSpec,
): boolean {
  const lacksAssociation = (user: string, account: string): boolean =>
    !user.startsWith('-') &&
    !account.startsWith('-') &&
    !associations.listForUser(user).some((association) => association.account === account);
  return enforces.associations && Users.some((user) => Accounts.some((account) => lacksAssociation(user, account)));
}

function saveReservation(state: State, spec: ReservationSpec, existing?: Reservation): SlurmError | undefined {
  const { StartTime, EndTime, Duration, Nodes, NodeCnt, Flags, ...commonFields } = spec;
  const { now, cluster } = state;
  const start = resolveTimeSpec(StartTime, now);
  const durationEnd = start + Math.min(Duration ?? YEAR_MIN, YEAR_MIN) * MINUTE;
  // An update that shortens a reservation by more than its remaining time ends it now.
  const end = EndTime ? resolveTimeSpec(EndTime, now) : Math.max(durationEnd, existing === undefined ? 0 : now);
  if (end <= start || (start !== existing?.start && start < now - MAX_BACKDATING_SEC)) return { code: 'invalid-time' };
  const isByNodeCount = Nodes === undefined && NodeCnt !== undefined;
  const PartitionName =
    commonFields.PartitionName ??
    (isByNodeCount ? cluster.setup.partitions[cluster.defaultPartition]?.name : undefined);
  const partition = cluster.partitionIndex.get(PartitionName ?? '');
  if (partition === undefined && (isByNodeCount || PartitionName !== undefined)) return { code: 'invalid-partition' };

  const resolvedSpec = { ...spec, start, end };
  const nodes = isByNodeCount
    ? selectReservationNodes(
        state,
        resolvedSpec,
        partition as number,
        existing && selectNodesToKeep(state, existing.nodes, NodeCnt),
      )
    : resolveNamedNodes(state, resolvedSpec, partition);
  if (!(nodes instanceof NodeSet)) return nodes;
  if (hasMissingAssociation(cluster, spec)) return { code: 'invalid-account' };
  const reservation = { ...commonFields, PartitionName, start, end, nodes, flags: computeFlags(spec, nodes, existing) };
  const losesAccess = ({ request, partitionRequests }: Job): boolean =>
    request.reservation === spec.name && !canUseReservation(cluster, reservation, partitionRequests[0].limits);
  if (state.listLiveJobs(losesAccess).length > 0) return { code: 'reservation-busy' };
  replaceReservation(state, existing, reservation);
  return undefined;
}

/** Adds SPEC_NODES, ALL_NODES and PART_NODES, which record how the nodes were specified. */
function computeFlags({ Nodes, Flags }: ReservationSpec, nodes: NodeSet, existing?: Reservation): Reservation['flags'] {
  if (existing?.nodes.equals(nodes) || Nodes === undefined) return Flags;
  const allNodesFlag = Flags.includes('PART_NODES') ? 'PART_NODES' : 'ALL_NODES';
  const otherFlags = Flags.filter((flag) => !flag.endsWith('_NODES'));
  return [...otherFlags, 'SPEC_NODES', ...(Nodes === 'ALL' ? ([allNodesFlag] as const) : [])];
}

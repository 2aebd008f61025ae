// `scontrol create reservation` and `scontrol update ReservationName=…`.

import type { Changes, Command, ReservationSpec } from '../../model/command.ts';
import { BadValue } from '../../util/bad-value.ts';
import { stripSign } from '../lists.ts';
import { RESERVATION_SETTINGS } from '../settings/reservation.ts';
import { parseName } from '../settings/values.ts';
import { type Assignment, type CommandContext, readAssignments, takeValue } from './context.ts';

export const RESERVATION_NAME_KEYS = ['reservationname', 'reservation', 'res', 'name'];

function checkNames({ Users, Accounts, PartitionName }: Changes<ReservationSpec>, context: CommandContext): void {
  for (const user of Users ?? []) context.declareUser(stripSign(user));
  for (const account of Accounts ?? []) context.requireName('account', stripSign(account));
  if (PartitionName) context.requireName('partition', PartitionName);
}

/** Scopes caveats to the reservation's nodes: an unmodelled feature affects only the jobs that can use them. */
function scopeToNodes(assignments: readonly Assignment[], context: CommandContext): CommandContext {
  const hostlist = takeValue([...assignments], 'nodes');
  if (!hostlist || hostlist.toUpperCase() === 'ALL') return context;
  const scope = { nodes: context.nodes.expand(hostlist) };
  return {
    ...context,
    reportCaveat: (message, applicability) =>
      context.reportCaveat(message, { ...applicability, scope: applicability?.scope ?? scope }),
  };
}

export function readNewReservation(assignments: Assignment[], context: CommandContext): Command {
  const explicitName = takeValue(assignments, ...RESERVATION_NAME_KEYS);
  const {
    StartTime,
    Flags = [],
    ...rest
  } = RESERVATION_SETTINGS.applyDefaults(
    readAssignments(RESERVATION_SETTINGS, assignments, scopeToNodes(assignments, context)).draft,
  );
  const owner = (rest.Accounts ?? rest.Users ?? rest.Groups)?.[0] ?? 'resv';
  const name = explicitName ?? `${stripSign(owner)}_${context.countNames('reservation') + 1}`;
  context.declareName('reservation', parseName(name));
  if (StartTime === undefined) throw new BadValue('a reservation requires StartTime', 'add StartTime=now, or a date');
  if ((rest.EndTime === undefined) === (rest.Duration === undefined)) {
    throw new BadValue('a reservation requires exactly one of EndTime and Duration');
  }
  if (!(rest.Users ?? rest.Accounts ?? rest.Groups)) {
    throw new BadValue('a reservation requires Users, Accounts or Groups', 'for maintenance, add Users=root');
  }
  checkNames(rest, context);
  const isWholePartition =
    rest.PartitionName !== undefined && (rest.Nodes ?? 'ALL') === 'ALL' && rest.NodeCnt === undefined;
  const reservation = { name, StartTime, Flags, ...rest };
  return {
    kind: 'create-reservation',
    reservation: isWholePartition
      ? { ...reservation, Nodes: 'ALL', Flags: [...new Set([...Flags, 'PART_NODES' as const])] }
      : reservation,
  };
}

/** In an update, `Flags=a` means `Flags+=a`, and `Users=-a,-b` means `Users-=a,b`. */
function normalizeUpdate(assignment: Assignment): Assignment {
  const { key, operator, value } = assignment;
  if (operator !== '=') return assignment;
  if (/^flags$/i.test(key)) return { ...assignment, operator: '+=' };
  return /^(?:users?|accounts?|groups?)$/i.test(key) && /^-[^,]*(?:,-[^,]*)*$/.test(value)
    ? { ...assignment, operator: '-=', value: value.replace(/(?<=^|,)-/g, '') }
    : assignment;
}

export function readReservationUpdate(assignments: Assignment[], context: CommandContext): Command {
  const name = context.requireName('reservation', takeValue(assignments, ...RESERVATION_NAME_KEYS) ?? '');
  const normalizedAssignments = assignments.map(normalizeUpdate);
  const { draft, amendments } = readAssignments(RESERVATION_SETTINGS, normalizedAssignments, context, [
    'Users',
    'Accounts',
    'Groups',
    'Flags',
  ]);
  checkNames(draft, context);
  for (const { field, add } of amendments) checkNames({ [field]: add }, context);
  return { kind: 'update-reservation', name, changes: draft, amendments };
}

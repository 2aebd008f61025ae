// An administrator's changes to the access lists of a partition or a reservation.

import { canUseReservation, findReservation, listAncestry } from '../../engine/query.ts';
import type { Partition } from '../../model/cluster.ts';
import type { Changes } from '../../model/command.ts';
import type { BlockerOf } from '../blocker.ts';
import type { FixCandidate } from './fix.ts';
import { createProbeJob, type FixTarget } from './target.ts';

/** The job's account and then its ancestors. An entry for any of them applies to the job. */
function listJobAccounts(target: FixTarget): string[] {
  const job = target.job ?? createProbeJob(target, target.request);
  return listAncestry(job?.partitionRequests[0].limits.association).map(({ account }) => account);
}

/** Returns undefined if `blocker` is not about an access list, or the list cannot be restated safely. */
export function createPartitionAccessChanges(
  target: FixTarget,
  { rule, allowed, value = '', partition }: BlockerOf<'partition-rule'>,
): Changes<Partition> | undefined {
  const { context, spec } = target;
  const { snapshot } = context.simulation.scenario;
  // scontrol replaces the whole list, so one with pseudonyms would lose the real names.
  if (snapshot !== undefined && !snapshot.hasRealNames) return undefined;
  const { DenyQos, DenyAccounts } = context.state.cluster.setup.partitions.find(({ name }) => name === partition) ?? {};
  switch (rule) {
    case 'QOS':
      return allowed ? { AllowQos: [...allowed, value] } : { DenyQos: DenyQos?.filter((qos) => qos !== value) };
    case 'account': {
      if (allowed) return { AllowAccounts: [...allowed, value] };
      const jobAccounts = listJobAccounts(target);
      return { DenyAccounts: DenyAccounts?.filter((account) => !jobAccounts.includes(account)) };
    }
    case 'group':
      // Only in a scenario is every user known to have a group of the same name.
      return allowed && snapshot === undefined ? { AllowGroups: [...allowed, spec.user] } : undefined;
    default:
      return undefined;
  }
}

/** Adds the user or the account to each list that denies the job. On a deny list, `+=` removes the entry. */
export function listReservationGrants(target: FixTarget): FixCandidate[] {
  const { context, spec, request, blockers } = target;
  if (blockers[0]?.rejection?.kind !== 'reservation-access') return [];
  const reservation = findReservation(context.state, request.reservation);
  const limits = createProbeJob(target, request)?.partitionRequests[0].limits;
  if (reservation === undefined || limits === undefined) return [];
  const jobAccounts = listJobAccounts(target);
  const deniedAccounts = jobAccounts.filter((account) => reservation.Accounts?.includes(`-${account}`));
  const additions = {
    Users: [spec.user],
    Accounts: deniedAccounts.length > 0 ? deniedAccounts : jobAccounts.slice(0, 1),
  };
  const unrestricted = { ...reservation, Users: undefined, Accounts: undefined, Groups: undefined };
  const amendments = (['Users', 'Accounts'] as const)
    .filter(
      (field) => !canUseReservation(context.state.cluster, { ...unrestricted, [field]: reservation[field] }, limits),
    )
    .map((field) => ({ field, add: additions[field], remove: [] }));
  if (amendments.length === 0) return [];
  const { name } = reservation;
  return [{ kind: 'grant', by: 'admin', commands: [{ kind: 'update-reservation', name, changes: {}, amendments }] }];
}

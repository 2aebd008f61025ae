// Resolves the names in a request to partitions, an association and a QOS.

import type { Qos } from '../../model/accounting.ts';
import type { Rejection, RejectionCause } from '../../model/rejection.ts';
import type { Request } from '../../model/request.ts';
import { getApplicableLimits } from './applicable-limits.ts';
import { type Association, getInherited } from './associations.ts';
import type { CompiledConfig } from './compiled-config.ts';
import { type CompiledRequest, getPartitionRequest, type PartitionRequest } from './partition-request.ts';

export type FilterResult = Request | Rejection;

export interface PartitionList {
  /** Highest PriorityTier first, except for Alternate partitions. */
  readonly partitions: readonly number[];
  readonly firstListedPartition: number;
}

export interface Resolution extends PartitionList {
  readonly user: number;
  readonly association: Association | undefined;
  /** Of a choice, the one with the highest Priority. It alone counts the job as submitted or accruing. */
  readonly qos: Qos;
  /** The rest of a choice, by descending Priority. */
  readonly otherQos?: readonly Qos[];
  /** A set of EXEMPT bits. */
  readonly exemptions: number;
}

function acceptsJobs(cluster: CompiledConfig, index: number): boolean {
  const { State } = cluster.setup.partitions[index];
  return State === 'UP' || State === 'DOWN';
}

/** The partition at `index` if it accepts jobs, or else the first along its chain of Alternates that does. */
function findAcceptingPartition(cluster: CompiledConfig, index: number): number | undefined {
  let partition: number | undefined = index;
  for (let hopCount = 0; partition !== undefined && !acceptsJobs(cluster, partition); hopCount++) {
    const { partitions } = cluster.setup;
    partition =
      hopCount < partitions.length ? cluster.partitionIndex.get(partitions[partition].Alternate ?? '') : undefined;
  }
  return partition;
}

/** The indices of `names`, in their order and without duplicates. */
function findPartitionIndices(cluster: CompiledConfig, names: readonly string[] | undefined): number[] | Rejection {
  if (names === undefined && cluster.defaultPartition < 0)
    return { code: 'no-default-partition', cause: { kind: 'no-default-partition' } };
  const indices: number[] = names === undefined ? [cluster.defaultPartition] : [];
  for (const name of names ?? []) {
    const index = cluster.partitionIndex.get(name);
    if (index === undefined) {
      const cause = { kind: 'unknown-name', entity: 'partition', names: [name], option: 'partition' } as const;
      return { code: 'invalid-partition', details: [`invalid partition specified: ${name}`], cause };
    }
    if (!indices.includes(index)) indices.push(index);
  }
  return indices;
}

function getDefaultQos(cluster: CompiledConfig, association: Association | undefined): string {
  const inheritedName = getInherited(association, (settings) => settings.DefaultQOS);
  if (inheritedName !== undefined) return inheritedName;
  return association?.qos.length === 1 ? association.qos[0] : (cluster.setup.accounts[0].DefaultQOS ?? 'normal');
}

function sortByTier({ setup }: CompiledConfig, partitions: number[]): number[] {
  return partitions.sort((a, b) => setup.partitions[b].PriorityTier - setup.partitions[a].PriorityTier);
}

export function resolvePartitions(
  cluster: CompiledConfig,
  names: readonly string[] | undefined,
): PartitionList | Rejection {
  const indices = findPartitionIndices(cluster, names);
  if (!Array.isArray(indices)) return indices;
  const [firstListedPartition] = indices;
  const sortedIndices = indices.length > 1 ? sortByTier(cluster, indices) : indices;
  if (sortedIndices.every((index) => acceptsJobs(cluster, index)))
    return { firstListedPartition, partitions: sortedIndices };
  // An Alternate takes its partition's position, whatever its own tier (recording: queue-alternate-keeps-place). If it is
  // listed already, the job is queued there twice (recording: submit-list-billing-and-alternate).
  const partitions = sortedIndices.flatMap((index) => findAcceptingPartition(cluster, index) ?? []);
  if (partitions.length > 0) return { firstListedPartition: partitions[0], partitions };
  const { name: partition, State: state } = cluster.setup.partitions[firstListedPartition];
  return {
    code: 'partition-not-available',
    cause: { kind: 'partition-closed', partition, state, setting: `partitions.${partition}.State` },
  };
}

/** Why `user` has no association for the account, which is their default if `requestedAccount` is undefined. */
function describeMissingAssociation(
  { associations, setup }: CompiledConfig,
  user: number,
  requestedAccount: string | undefined,
  partition: string,
): RejectionCause {
  const { name, DefaultAccount } = setup.users[user];
  const account = requestedAccount ?? DefaultAccount;
  const userAssociations = associations.listForUser(name);
  if (userAssociations.length === 0 || account === undefined)
    return { kind: 'no-association', setting: 'config.AccountingStorageEnforce' };
  const partitions = userAssociations.flatMap((association) =>
    association.account === account ? (association.partition ?? []) : [],
  );
  if (partitions.length > 0)
    return { kind: 'account-not-in-partition', account, partition, partitions, setting: `users.${name}.Partition` };
  if (!associations.findAccount(account))
    return { kind: 'unknown-name', entity: 'account', names: [account], option: 'account' };
  return {
    kind: 'account-not-granted',
    account,
    isDefault: requestedAccount === undefined,
    setting: `users.${name}.Account`,
  };
}

/** Returns the QOS, unless it does not exist or the association may not use it. */
function resolveQos(
  cluster: CompiledConfig,
  name: string,
  association: Association | undefined,
  isDefault = false,
): Qos | Rejection {
  const qos = cluster.qos.get(name);
  if (qos === undefined)
    return { code: 'invalid-qos', cause: { kind: 'unknown-name', entity: 'qos', names: [name], option: 'qos' } };
  if (!cluster.enforces.qos || association === undefined || association.qos.includes(qos.name)) return qos;
  const { account, user, qos: allowed } = association;
  return {
    code: 'invalid-qos',
    cause: { kind: 'qos-not-granted', qos: name, account, isDefault, allowed, setting: `users.${user}.QOS` },
  };
}

/** Resolves one name, or a choice of names (recording: request-qos-choice). */
export function resolveQosChoice(
  cluster: CompiledConfig,
  text: string,
  association: Association | undefined,
  isDefault = false,
): Pick<Resolution, 'qos' | 'otherQos'> | Rejection {
  const names = cluster.behaviours.acceptsQosChoice && text.includes(',') ? [...new Set(text.match(/[^,]+/g))] : [];
  const choices: Qos[] = [];
  // A list with one distinct name is invalid, like a name with a comma.
  for (const name of names.length > 1 ? names : [text]) {
    const qos = resolveQos(cluster, name, association, isDefault);
    if ('cause' in qos) return qos;
    choices.push(qos);
  }
  const [qos, ...otherQos] = choices.sort((a, b) => b.Priority - a.Priority);
  return { qos, otherQos: otherQos.length > 0 ? otherQos : undefined };
}

/** Those of `partitionRequests` that have the job's first QOS, which is all of them unless it has a choice. */
export function filterByFirstQos(partitionRequests: readonly PartitionRequest[]): readonly PartitionRequest[] {
  const { qos } = partitionRequests[0].limits;
  if (partitionRequests[partitionRequests.length - 1].limits.qos === qos) return partitionRequests;
  return partitionRequests.filter(({ limits }) => limits.qos === qos);
}

/** The first listed partition determines the association. Every other partition must yield the same one. */
export function findAssociation(
  cluster: CompiledConfig,
  user: number,
  account: string | undefined,
  { partitions, firstListedPartition }: PartitionList,
): Pick<Resolution, 'association'> | Rejection {
  const { setup, associations } = cluster;
  const { name, DefaultAccount } = setup.users[user];
  const partition = setup.partitions[firstListedPartition].name;
  let association = associations.find(name, account ?? DefaultAccount, partition);
  if (association === undefined && cluster.enforces.associations)
    return { code: 'invalid-account', cause: describeMissingAssociation(cluster, user, account, partition) };
  association ??= associations.find(name, DefaultAccount, partition);
  if (partitions.length === 1) return { association };
  for (const index of partitions) {
    const otherAssociation = associations.find(name, association?.account, setup.partitions[index].name);
    if (otherAssociation === association) continue;
    const partitionAssociation = association?.partition === undefined ? otherAssociation : association;
    const values = {
      account: partitionAssociation?.account as string,
      partition: partitionAssociation?.partition as string,
      setting: `users.${name}.Partition`,
    };
    return { code: 'partition-association', cause: { kind: 'partition-association', ...values } };
  }
  return { association };
}

/** `reservationPartition` is the partition of the job's reservation, which replaces the default partition. */
export function resolveNames(
  cluster: CompiledConfig,
  user: number,
  request: Request,
  reservationPartition?: string,
): Resolution | Rejection {
  const partitionList = resolvePartitions(
    cluster,
    request.partitions ?? (reservationPartition === undefined ? undefined : [reservationPartition]),
  );
  if (!('partitions' in partitionList)) return partitionList;
  const lookup = findAssociation(cluster, user, request.account, partitionList);
  if (!('association' in lookup)) return lookup;
  const { association } = lookup;
  const qosName = cluster.hasAccounting ? (request.qos ?? getDefaultQos(cluster, association)) : 'normal';
  const choice = resolveQosChoice(cluster, qosName, association, request.qos === undefined);
  if ('cause' in choice) return choice;
  return {
    user,
    partitions: partitionList.partitions,
    firstListedPartition: partitionList.firstListedPartition,
    association,
    qos: choice.qos,
    otherQos: choice.otherQos,
    exemptions: 0,
  };
}

/** The versions in `cluster` of the partitions, association and QOS that a job already has. */
export function getJobResolution(
  cluster: CompiledConfig,
  {
    partitionRequests,
    firstListedPartition,
  }: { readonly partitionRequests: readonly PartitionRequest[]; readonly firstListedPartition: number },
): Resolution {
  const { user, association, exemptions } = partitionRequests[0].limits;
  const [firstQos, ...otherQos] = Array.from(
    new Set(partitionRequests.map(({ limits }) => limits.qos)),
    (previous) => cluster.qos.get(previous.name) ?? previous,
  );
  const partitions = filterByFirstQos(partitionRequests).flatMap(({ partition, isPreferred }) =>
    isPreferred ? [] : partition,
  );
  const hasNewTier = partitionRequests.some(
    ({ partition, tier }) => tier !== cluster.setup.partitions[partition].PriorityTier,
  );
  return {
    user,
    partitions: hasNewTier ? sortByTier(cluster, partitions) : partitions,
    firstListedPartition,
    association: cluster.associations.findByCounterId(association?.counterId),
    qos: firstQos,
    otherQos,
    exemptions,
  };
}

export function getPartitionRequests(
  cluster: CompiledConfig,
  compiledRequest: CompiledRequest,
  request: Request,
  resolution: Resolution,
): PartitionRequest[] {
  const { user, firstListedPartition, association, exemptions } = resolution;
  const choices = [resolution.qos, ...(resolution.otherQos ?? [])];
  const { licenses, licenseChoice } = request;
  const partitionRequests: PartitionRequest[] = [];
  let firstPermittedPartition: number | undefined;
  for (const partition of resolution.partitions) {
    for (const qos of choices) {
      const limits = getApplicableLimits(cluster, user, association, qos, partition, exemptions);
      const firstTriedPartition = firstPermittedPartition ?? partition;
      const options = {
        partition,
        firstListedPartition,
        firstTriedPartition,
        limits,
        licenses,
        licenseChoice,
        isPreferred: false,
      };
      if (compiledRequest.preferred !== undefined)
        partitionRequests.push(
          getPartitionRequest(cluster, compiledRequest.preferred, { ...options, isPreferred: true }),
        );
      const partitionRequest = getPartitionRequest(cluster, compiledRequest, options);
      partitionRequests.push(partitionRequest);
      // A partition that denies access is never tried (recording: place-defaults-of-barred-partition).
      if (partitionRequest.accessDenial === undefined) firstPermittedPartition = firstTriedPartition;
    }
  }
  return partitionRequests;
}

/** The usage counters in which a pending job counts as submitted. */
export function listCounterIds(partitionRequests: readonly PartitionRequest[]): readonly number[] {
  return partitionRequests.length === 1
    ? partitionRequests[0].limits.counterIds
    : [
        ...new Set(
          filterByFirstQos(partitionRequests).flatMap((partitionRequest) => partitionRequest.limits.counterIds),
        ),
      ];
}

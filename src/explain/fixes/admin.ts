// Fixes that only an administrator can apply.

import type { AssociationLimits, QosLimits } from '../../model/accounting.ts';
import { getDefaultPartitionName, type NodeIndex, type Partition } from '../../model/cluster.ts';
import type { Changes, Command } from '../../model/command.ts';
import { isCumulativeLimit } from '../../model/measure.ts';
import { MINUTE } from '../../model/units.ts';
import type { Blocker, BlockerOf } from '../blocker.ts';
import { createPartitionAccessChanges, listReservationGrants } from './access-lists.ts';
import { createRelease } from './eligibility.ts';
import type { FixCandidate } from './fix.ts';
import { computeTargetRequest, createProbeJob, type FixTarget } from './target.ts';

const MAX_PRIORITY = 0xffff0001;

/** The Reasons that slurmctld sets when a node fails its registration or does not respond. */
const NODE_FAULT_REASON =
  /count (?:reported lower|too low)|Low (?:socket|CPUs|RealMemory|TmpDisk)|CoreSpec differ|Not responding|gres\/\S+ .*(?:core|type)/i;

/** Whether slurmctld takes a node out of service again after `State=RESUME`, until the fault is repaired. */
export function isNodeFault(reason: string): boolean {
  return NODE_FAULT_REASON.test(reason);
}

function roundUpToTwoDigits(amount: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(amount)) - 1);
  return Math.ceil(amount / unit) * unit;
}

type AssociationSelector = Pick<Extract<Command, { kind: 'modify-association' }>, 'users' | 'account' | 'partition'>;

type LimitSelector =
  | ({ readonly kind: 'modify-association' } & AssociationSelector)
  | { readonly kind: 'modify-qos' | 'modify-account'; readonly names: readonly string[] };

/** Without `partition`, sacctmgr would also change the user's associations for single partitions; '' excludes them. */
function selectAssociation({ context, spec }: FixTarget, account: string, partitionName: string): AssociationSelector {
  const partitions = context.state.cluster.associations
    .listForUser(spec.user)
    .flatMap((association) => (association.account === account ? (association.partition ?? []) : []));
  const partition = partitions.includes(partitionName) ? partitionName : partitions.length > 0 ? '' : undefined;
  return { users: [spec.user], account, partition };
}

/** The value that the limit must have for the job to start and to run to its time limit. */
function computeRequiredAmount(target: FixTarget, blocker: BlockerOf<'limit'>): number {
  const { context, at, request } = target;
  const { used = 0, requested = 0, resource, measure, isSafe, holders } = blocker;
  if (isCumulativeLimit(blocker) && !isSafe) {
    // Without `safe` a job starts on any remaining budget, and is killed when it and the running jobs have exhausted
    // it.
    const tres = (target.job ?? createProbeJob(target, request))?.partitionRequests[0].tres;
    const rate = resource === undefined ? 1 : (tres?.[context.state.cluster.tres.indexOf(resource)] ?? Infinity);
    const runningMin = holders.reduce(
      (sum, { amount, endsAt = Infinity }) => sum + (amount * (endsAt - at)) / MINUTE,
      0,
    );
    return roundUpToTwoDigits(used + runningMin + rate * (computeTargetRequest(target)?.timeLimitMin ?? Infinity) + 1);
  }
  if (measure.startsWith('minutes') || measure === 'wall-used') return roundUpToTwoDigits(used + requested);
  return resource === 'mem' && measure !== 'minimum' ? Math.ceil((used + requested) / 1024) * 1024 : used + requested;
}

/** The value in the database. `blocker.limit` differs from it by the QOS's LimitFactor. */
function getStoredAmount({ context, spec }: FixTarget, blocker: BlockerOf<'limit'>): number | undefined {
  const { owner, name, resource, partition = '' } = blocker;
  const { setup, qos, associations } = context.state.cluster;
  const limits: (QosLimits & AssociationLimits) | undefined = {
    qos: () => qos.get(owner.name),
    account: () => setup.accounts.find((account) => account.name === owner.name),
    user: () => associations.find(spec.user, owner.account, partition)?.settings,
  }[owner.kind]();
  const value = limits?.[name];
  return typeof value === 'object' ? value.get(resource ?? '') : value;
}

/** One command for each QOS or association, which only relaxes limits and only those of the TRES in question. */
function createLimitCommands(target: FixTarget, blockers: readonly BlockerOf<'limit'>[]): Command[] {
  const commands = new Map<
    string,
    { selection: LimitSelector; changes: Record<string, number | Map<string, number>> }
  >();
  for (const blocker of blockers) {
    const { name, owner, resource, limit = 0, account = '', partition = '' } = blocker;
    const stored = getStoredAmount(target, blocker) ?? limit;
    const amount = Math.ceil(computeRequiredAmount(target, blocker) * (limit > 0 ? stored / limit : 1));
    if (!Number.isFinite(amount) || (blocker.measure === 'minimum' ? amount >= stored : amount <= stored)) continue;
    // A Max limit of an account is a default for its users, so the user's own value is enough.
    const isOwn = owner.kind === 'user' || (owner.kind === 'account' && name.startsWith('Max'));
    const ownAccount =
      owner.account ?? createProbeJob(target, target.request)?.partitionRequests[0].limits.association?.account;
    const selection: LimitSelector = isOwn
      ? { kind: 'modify-association', ...selectAssociation(target, ownAccount ?? account, partition) }
      : { kind: owner.kind === 'qos' ? 'modify-qos' : 'modify-account', names: [owner.name] };
    const key = JSON.stringify(selection);
    const command = commands.getOrInsert(key, { selection, changes: {} });
    const previous = command.changes[name];
    if (resource === undefined) command.changes[name] = Math.max(amount, Number(previous ?? 0));
    else {
      const amounts = previous instanceof Map ? previous : new Map<string, number>();
      command.changes[name] = amounts.set(resource, Math.max(amount, amounts.get(resource) ?? 0));
    }
  }
  return [...commands.values()].map(({ selection, changes }) => ({ ...selection, changes }));
}

function createPartitionCommands(target: FixTarget, blocker: BlockerOf<'partition-rule'>): Command[] {
  const { rule, requested, partition = '' } = blocker;
  // The user can choose a QOS that the partition allows.
  if (blocker.grantedQos?.length) return [];
  const limitChanges: Partial<Record<typeof rule, Changes<Partition>>> = {
    MaxTime: { MaxTime: requested },
    MaxNodes: { MaxNodes: requested },
    MinNodes: { MinNodes: requested },
    State: { State: 'UP' },
  };
  const changes = limitChanges[rule] ?? createPartitionAccessChanges(target, blocker);
  return changes === undefined ? [] : [{ kind: 'update-partition', name: partition, changes }];
}

/** Sets of nodes to resume, doubling in size so that few more are resumed than the job needs. */
function listNodeSets({ context }: FixTarget, blockers: readonly Blocker[]): NodeIndex[][] {
  const nodes = blockers
    .flatMap((blocker) => (blocker.cause === 'nodes-unavailable' ? blocker.nodes : []))
    .filter((node) => !isNodeFault(context.state.nodeReasons.get(node) ?? ''));
  const sets: NodeIndex[][] = [];
  for (let count = 1; count < 2 * nodes.length; count *= 2) sets.push(nodes.slice(0, count));
  return sets;
}

/** Grants the account or QOS that the job requests, or a QOS that its partition allows. */
function listGrants(target: FixTarget): FixCandidate[] {
  const { context, spec, request, blockers } = target;
  const { setup, associations, enforces, qos: allQos } = context.state.cluster;
  const partition = request.partitions?.[0] ?? getDefaultPartitionName(setup.partitions);
  const account = request.account ?? setup.users.find(({ name }) => name === spec.user)?.DefaultAccount;
  if (account === undefined || !setup.accounts.some(({ name }) => name === account)) return [];
  const association = associations.find(spec.user, account, partition);
  if (association === undefined) {
    const isPerPartition = associations.listForUser(spec.user).some((other) => other.account === account);
    const added = { Account: account, Fairshare: 1, ...(isPerPartition && { Partition: partition }) };
    const commands: Command[] = [{ kind: 'add-association', user: spec.user, association: added }];
    return enforces.associations ? [{ kind: 'grant', by: 'admin', commands }] : [];
  }
  const current = target.job?.partitionRequests[0].limits.qos.name ?? request.qos;
  const allowed = blockers.flatMap((blocker) =>
    blocker.cause === 'partition-rule' && blocker.rule === 'QOS' ? (blocker.allowed ?? []) : [],
  );
  if (!enforces.qos || allowed.some((qos) => association.qos.includes(qos))) return [];
  return [...new Set([...(current === undefined ? [] : [current]), ...allowed])]
    .filter((qos) => allQos.has(qos) && !association.qos.includes(qos))
    .map((qos) => ({
      kind: 'grant',
      by: 'admin',
      edit: qos === current ? undefined : { request: { qos } },
      commands: [
        {
          kind: 'modify-association',
          ...selectAssociation(target, account, partition),
          changes: {},
          amendments: [{ field: 'QOS', add: [qos], remove: [] }],
        },
      ],
    }));
}

function listPriorityChanges({ ref, job }: FixTarget, blockers: readonly Blocker[]): FixCandidate[] {
  const priorities = blockers.flatMap((blocker) => ('precedingJob' in blocker ? [blocker.precedingJob.priority] : []));
  if (priorities.length === 0 || job === undefined) return [];
  // High enough that the other jobs do not age past it.
  const priority = Math.min(MAX_PRIORITY, 10 ** (1 + Math.ceil(Math.log10(Math.max(...priorities) + 1))));
  const commands: Command[] = [{ kind: 'update-job', filter: { jobs: [ref] }, changes: { priority } }];
  return [{ kind: 'priority', by: 'admin', commands }];
}

/** Each inner list holds alternatives. Removes the blockers in the job's best partition, or else raises its priority. */
export function listAdminCandidateGroups(target: FixTarget): FixCandidate[][] {
  const partition = target.blockers.find((blocker) => blocker.partition !== undefined)?.partition;
  const blockers = target.blockers.filter((blocker) => (blocker.partition ?? partition) === partition);
  const common = [
    ...createLimitCommands(
      target,
      blockers.filter((blocker) => blocker.cause === 'limit'),
    ),
    ...blockers.flatMap((blocker) => {
      if (blocker.cause === 'partition-rule') return createPartitionCommands(target, blocker);
      return blocker.cause === 'hold' && blocker.by === 'admin' ? [createRelease(target)] : [];
    }),
  ];
  const resumes = listNodeSets(target, blockers).map((nodes): Command[] => [
    { kind: 'update-nodes', nodes, state: 'RESUME', changes: {} },
  ]);
  const policies = [...(common.length > 0 ? [[]] : []), ...resumes].map((resume): FixCandidate => {
    const commands = [...common, ...resume];
    return { kind: 'policy', by: 'admin', commands, isCompound: commands.length > 1 };
  });
  return [
    listGrants(target),
    listReservationGrants(target),
    policies.length > 0 ? policies : listPriorityChanges(target, blockers),
  ];
}

// The limits of QOSs and associations that block a job.

import {
  findRejectedViolation,
  isQos,
  type Job,
  type LimitCheck,
  type LimitViolation,
  listChargedJobs,
  listLimitViolations,
  listSubmitCountViolations,
  type PartitionRequest,
  type PlacementQuery,
  type QueryContext,
  type ReadonlyState,
  type RunningJob,
} from '../../engine/query.ts';
import type { RejectionCauseOf } from '../../model/rejection.ts';
import { NODE } from '../../model/tres.ts';
import type { Instant } from '../../model/units.ts';
import type { Blocker, BlockerDetails, BlockerOf, ResourceHolder } from '../blocker.ts';
import { listHolderRefs, listHolders } from '../jobs.ts';
import { getLimitOwner, getLimitSettingPath } from '../limit-owner.ts';
import { findDefaultTime } from './partition.ts';

export function findLimitBlockers(query: PlacementQuery, job: Job, partitionRequest: PartitionRequest): Blocker[] {
  const { context } = query;
  return listLimitViolations(query, job, partitionRequest).map((violation) =>
    context.memoize(violation, 'blocker', () => createLimitBlocker(context, partitionRequest, violation)),
  );
}

/** The limits on the number of submitted jobs, which are tested only at submission. */
export function findSubmitLimitBlockers(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
): Blocker[] {
  return listSubmitCountViolations(context.state, job, partitionRequest).map((violation) => {
    const ids = new Set(violation.countedJobs.map(({ submission }) => submission.spec.id));
    return { ...createLimitBlocker(context, partitionRequest, violation), heldBy: [...ids].map((id) => ({ id })) };
  });
}

/** The limit that rejected a submission, with the amounts that the engine compared. */
export function createDenialBlocker(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
  cause: RejectionCauseOf<'accounting-limit'>,
  otherBlockers: readonly Blocker[],
): Blocker | undefined {
  const violation = findRejectedViolation(context.state, partitionRequest, cause);
  if (violation === undefined) return undefined;
  const { check } = violation;
  const { used, requested } = cause;
  const { measure } = check.limit;
  const blocker = { ...createLimitBlocker(context, partitionRequest, violation), used, requested };
  const pendingBlocker = otherBlockers.find(
    ({ setting, resource }) => setting === blocker.setting && resource === blocker.resource,
  );
  if (measure === 'submitted-jobs') return { ...blocker, heldBy: pendingBlocker?.heldBy ?? [] };
  if (check.tres < 0) return { ...blocker, derivation: findDefaultTime(context.state.cluster, job, requested) };
  return { ...blocker, isEstimate: !measure.startsWith('minutes') && pendingBlocker?.requested !== requested };
}

function createLimitBlocker(
  context: QueryContext,
  partitionRequest: PartitionRequest,
  { check, isPermanent, blocksWhenIdle, used, requested, derivation, recovery }: LimitViolation,
): BlockerOf<'limit'> {
  const { state } = context;
  const { limit, max, tres, reason } = check;
  const { holders, heldBy } = context.memoize(limit, `${check.counterId} ${tres}`, () => {
    const currentHolders =
      limit.scope === 'job'
        ? []
        : listHolders(listChargedJobs(state, check.counterId), (job) => getHeldAmount(check, job));
    return { holders: currentHolders, heldBy: listHolderRefs(currentHolders) };
  });
  const isReleasedAtJobEnd = limit.measure === 'running-jobs' || (limit.measure === 'held' && tres !== NODE);
  return {
    cause: 'limit',
    lasting: isPermanent,
    reason,
    partition: context.getPartitionName(partitionRequest.partition),
    setting: getLimitSettingPath(check),
    resource: state.cluster.tres.names[tres],
    limit: max,
    used,
    requested,
    derivation,
    heldBy: limit.scope === 'job' ? undefined : heldBy,
    name: limit.setting,
    measure: limit.measure,
    owner: getLimitOwner(check),
    ...getLimitScope(state, partitionRequest, check),
    holders,
    freeAt: isReleasedAtJobEnd && !isPermanent ? findReleaseTime(holders, used + requested - max) : undefined,
    recovery,
    isSafe: state.cluster.enforces.safe,
    ...(blocksWhenIdle !== undefined && { blocksWhenIdle }),
  };
}

function getHeldAmount({ tres }: LimitCheck, { run }: RunningJob): number {
  return tres < 0 ? 1 : run.allocation.tres[tres];
}

function findReleaseTime(holders: readonly ResourceHolder[], excess: number): Instant | undefined {
  let releasedAmount = 0;
  for (const { amount, endsAt } of holders) {
    releasedAmount += amount;
    if (releasedAmount >= excess) return endsAt;
  }
  return undefined;
}

function getLimitScope(
  { cluster }: ReadonlyState,
  { limits }: PartitionRequest,
  { limit, owner }: LimitCheck,
): Pick<BlockerDetails['limit'], 'scope' | 'account' | 'partitions'> {
  const scope = limit.scope === 'group' ? 'all-users' : limit.scope;
  if (isQos(owner)) {
    const attached = owner === limits.qos ? [] : cluster.setup.partitions.filter(({ QOS }) => QOS === owner.name);
    return { scope, account: limits.association?.account, partitions: attached.map(({ name }) => name) };
  }
  const partitions = owner.partition === undefined ? [] : [owner.partition];
  return {
    scope: scope !== 'all-users' ? scope : owner.user === undefined ? 'account' : 'user',
    account: owner.account,
    partitions,
  };
}

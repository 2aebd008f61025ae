// All blockers of a pending job, computed from the current state alone.

import {
  findAwaitedJob,
  getHetJobId,
  getPlacementQuery,
  isComponent,
  type Job,
  listLiveComponents,
  listPartitionRequests,
  type PartitionRequest,
  type QueryContext,
} from '../engine/query.ts';
import { type Blocker, isLasting } from './blocker.ts';
import { findEligibilityBlockers } from './blockers/eligibility.ts';
import { findHardwareBlockers, findLicenseBlockers, findSwitchBlockers } from './blockers/hardware.ts';
import { combineComponentBlockers } from './blockers/het-job.ts';
import { findLimitBlockers } from './blockers/limits.ts';
import { findCompleteWaitBlockers } from './blockers/node-lifecycle.ts';
import { findPartitionRuleBlockers } from './blockers/partition.ts';
import { findQueueBlockers, findQueueHead } from './blockers/queue.ts';

export interface JobBlockers {
  readonly verdict: 'waits' | 'never' | 'held';
  /** Never empty. In descending order of importance. */
  readonly blockers: readonly Blocker[];
}

const NEXT_PASS: Blocker = { cause: 'next-pass', lasting: false };
const SKIPPED: Blocker = { cause: 'skipped', lasting: false };

/** The blockers in one partition that apply even if the job is first in the queue. */
export function findBlockersInPartition(
  context: QueryContext,
  job: Job,
  partitionRequest: PartitionRequest,
): Blocker[] {
  const query = getPlacementQuery(context, job, partitionRequest);
  const ruleBlockers = findPartitionRuleBlockers(context.state.cluster, job, partitionRequest);
  const isTooLarge = ruleBlockers.some(({ setting }) => setting?.endsWith('.Nodes'));
  const hardwareBlockers = isTooLarge ? [] : [...findHardwareBlockers(query), ...findSwitchBlockers(query, job)];
  return [
    ...ruleBlockers,
    ...findLimitBlockers(query, job, partitionRequest),
    ...findLicenseBlockers(query, partitionRequest),
    ...hardwareBlockers,
    ...findCompleteWaitBlockers(context, partitionRequest.partition),
  ];
}

export function findJobBlockers(context: QueryContext, job: Job): JobBlockers {
  if (!isComponent(job)) return findOwnBlockers(context, job);
  const components = listLiveComponents(context.state, getHetJobId(job)).filter(({ isPending }) => isPending);
  return combineComponentBlockers(context, job, components, (component) => findOwnBlockers(context, component));
}

function findOwnBlockers(context: QueryContext, job: Job): JobBlockers {
  const cache = context.memoize(context, 'job blockers', () => new Map<Job, JobBlockers | undefined>());
  // Dependencies are computed first, without recursion: a long chain would overflow the call stack.
  const stack = [job];
  for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
    if (cache.has(top)) {
      cache.set(top, cache.get(top) ?? computeJobBlockers(context, top, cache));
      stack.pop();
      continue;
    }
    cache.set(top, undefined);
    for (const term of top.unmetDependencies) {
      const awaited = findAwaitedJob(context, top, term);
      if (awaited?.isPending && !cache.has(awaited)) stack.push(awaited);
    }
  }
  return cache.get(job) as JobBlockers;
}

function computeJobBlockers(
  context: QueryContext,
  job: Job,
  cache: ReadonlyMap<Job, JobBlockers | undefined>,
): JobBlockers {
  const eligibilityBlockers = findEligibilityBlockers(context, job, (awaited) => {
    // Undefined only if an update has created a dependency cycle.
    const { verdict = 'waits', blockers = [] } = cache.get(awaited) ?? {};
    // A deadline ends a job that cannot start, which may satisfy the dependency.
    return { blocker: blockers[0], isStuck: verdict !== 'waits' && awaited.deadline === undefined };
  });
  const byPartition = listPartitionRequests(job).map((partitionRequest) => {
    const partitionBlockers = findBlockersInPartition(context, job, partitionRequest);
    const isQueued = eligibilityBlockers.length === 0 && !partitionBlockers.some(isLasting);
    const isCompeting = !partitionBlockers.some(({ cause }) => cause === 'limit') || job.reason.code === 'Priority';
    if (!isQueued || !isCompeting) return partitionBlockers;
    const queueHead = partitionBlockers.length > 0 ? findQueueHead(context, job, partitionRequest) : undefined;
    return [
      ...partitionBlockers.map((blocker) =>
        queueHead && blocker.cause === 'busy' ? { ...blocker, queueHead } : blocker,
      ),
      ...findQueueBlockers(
        getPlacementQuery(context, job, partitionRequest),
        job,
        partitionRequest,
        partitionBlockers.length === 0,
      ),
    ];
  });
  const isBlockedEverywhere = byPartition.every((blockers) => blockers.some(isLasting));
  const isUnblocked = eligibilityBlockers.length === 0 && byPartition.some((blockers) => blockers.length === 0);
  const startsNextPass = isUnblocked && context.dryRun.getJobStatus(job) === 'starts';
  // A lasting blocker in one partition has low importance if another partition can run the job.
  const getImportance = (blocker: Blocker): number => {
    if (blocker.cause === 'hold') return blocker.by === 'scheduler' ? 1 : 3;
    if (blocker.partition === undefined) return blocker.lasting ? 2 : 0;
    if (isBlockedEverywhere) return blocker.lasting ? 2 : 0;
    return byPartition.some((blockers) => blockers.includes(blocker) && blockers.some(isLasting)) ? -1 : 0;
  };
  const blockers = [
    ...(startsNextPass ? [NEXT_PASS] : []),
    ...eligibilityBlockers,
    ...byPartition.flat(),
    ...(isUnblocked && !startsNextPass ? [SKIPPED] : []),
  ]
    .sort((a, b) => getImportance(b) - getImportance(a))
    // Each QOS of a choice finds the same busy nodes.
    .filter(
      (blocker, _, all) =>
        !job.request.qosChoice ||
        blocker.cause !== 'busy' ||
        blocker === all.find(({ cause, partition }) => cause === 'busy' && partition === blocker.partition),
    );
  const isHeld = eligibilityBlockers.some((blocker) => blocker.cause === 'hold' && blocker.by !== 'scheduler');
  return {
    verdict: isHeld ? 'held' : isBlockedEverywhere || eligibilityBlockers.some(isLasting) ? 'never' : 'waits',
    blockers,
  };
}

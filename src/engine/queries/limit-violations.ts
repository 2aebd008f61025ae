// The limits of QOSs and associations that a pending job violates, with the amounts that the scheduler compares.

import { isCumulativeLimit } from '../../model/measure.ts';
import type { Derivation } from '../../model/rejection.ts';
import { CPU, NODE } from '../../model/tres.ts';
import { copyWith } from '../../util/copy-with.ts';
import { findNodeCountViolation } from '../admission/candidate-nodes.ts';
import type { LimitCheck } from '../config/applicable-limits.ts';
import { addLicensesAndBilling, type PartitionRequest } from '../config/partition-request.ts';
import {
  computeChargedMinutes,
  computeTestedTres,
  createEstimatedRequest,
  createPreSelectRequest,
} from '../limits/limit-requests.ts';
import {
  getRequestedAmount,
  getUsedAmount,
  getUsedMinutes,
  isNoDecay,
  isViolated,
  type LimitRequest,
} from '../limits/measures.ts';
import { countUnits, findDerivation } from '../placement/diagnosis/derivation.ts';
import type { Job } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import { getShortestLimitMin } from './jobs.ts';
import type { Placement, PlacementQuery } from './placement.ts';

export interface LimitViolation {
  readonly check: LimitCheck;
  /** Whether every possible placement violates the limit, even if no other job runs. */
  readonly isPermanent: boolean;
  /** Whether the placement on an idle cluster violates it. Set only if the result depends on the placement. */
  readonly blocksWhenIdle?: boolean;
  readonly used: number;
  readonly requested: number;
  readonly derivation: Derivation | undefined;
  /** How the usage of a budget decreases. Undefined if it never does. */
  readonly recovery: 'reset' | 'decay' | undefined;
}

/** The TRES amounts that the limits are tested against, for a job with the given placement. */
export function computePlacedTres(
  { cluster }: ReadonlyState,
  partitionRequest: PartitionRequest,
  { allocation }: Placement,
): readonly number[] {
  return computeTestedTres(cluster, partitionRequest, {
    ...allocation,
    tres: addLicensesAndBilling(cluster, partitionRequest, allocation.tres.slice()),
  });
}

/** Every limit that blocks the pending `job` in one partition. The scheduler stops at the first. */
export function listLimitViolations(
  query: PlacementQuery,
  job: Job,
  partitionRequest: PartitionRequest,
): readonly LimitViolation[] {
  const violated = listViolatedChecks(query, job, partitionRequest);
  const { nodeCountCheck } = partitionRequest.limits;
  if (nodeCountCheck === undefined || findNodeCountViolation(partitionRequest) === undefined) return violated;
  if (violated.some(({ isPermanent, check }) => isPermanent && check.tres === NODE)) return violated;
  // This test precedes node selection, and applies even if LimitFactor or an administrator lifts the other limits.
  const { state } = query.context;
  const nodeCount = partitionRequest.selection.minNodes;
  return [
    measureViolation(
      state,
      partitionRequest,
      nodeCountCheck,
      createEstimatedRequest(state, job, partitionRequest, { nodeCount }),
      true,
    ),
    ...violated,
  ];
}

function listViolatedChecks(
  query: PlacementQuery,
  job: Job,
  partitionRequest: PartitionRequest,
): readonly LimitViolation[] {
  const { preSelectChecks, postSelectChecks } = partitionRequest.limits;
  if (preSelectChecks.length + postSelectChecks.length === 0) return [];
  const { context } = query;
  const { state } = context;
  // A job that a limit has blocked in spite of its `--time-min` is tested with its full time limit.
  const testedLimitMin =
    job.reason.isLimit && job.timeMinMin !== undefined && context.dryRun.getJobStatus(job) !== 'starts'
      ? job.timeLimitMin
      : getShortestLimitMin(state.cluster, job);
  const cacheKey = [
    job.timeLimitMin,
    job.timeMinMin,
    testedLimitMin,
    job.timeLimitSource,
    job.trialCpuCount,
    query.reservation?.name,
  ];
  return context.memoize(partitionRequest, `limits ${cacheKey}`, () => {
    const limitRequest = createPreSelectRequest(state, job, partitionRequest);
    const violatedChecks = preSelectChecks.filter((check) => isViolated(state, check, limitRequest));
    return [
      ...violatedChecks.map((check) =>
        measureViolation(state, partitionRequest, check, limitRequest, isViolatedWhenIdle(state, check, limitRequest)),
      ),
      ...(postSelectChecks.length === 0 ? [] : listPostSelectViolations(query, job, partitionRequest, testedLimitMin)),
    ];
  });
}

/** These limits are tested against the job's allocation, which can depend on its placement. */
function listPostSelectViolations(
  query: PlacementQuery,
  job: Job,
  partitionRequest: PartitionRequest,
  testedLimitMin: number | undefined,
): LimitViolation[] {
  const { state } = query.context;
  const timeMin = computeChargedMinutes(state, partitionRequest, testedLimitMin);
  const createLimitRequest = (placement: Placement): LimitRequest => ({
    tres: computePlacedTres(state, partitionRequest, placement),
    timeMin,
    nodes: placement.nodes,
  });
  const idleRequests = query.idlePlacements.map(createLimitRequest);
  const nodeCount = query.idlePlacements[0]?.nodes.count() ?? partitionRequest.selection.minNodes;
  const currentRequest =
    query.currentPlacement === undefined
      ? createEstimatedRequest(state, job, partitionRequest, { nodeCount }, testedLimitMin)
      : createLimitRequest(query.currentPlacement);
  const possibleRequests =
    query.currentPlacement === undefined && idleRequests.length > 0 ? idleRequests : [currentRequest, ...idleRequests];
  const shortestMin = computeChargedMinutes(state, partitionRequest, getShortestLimitMin(state.cluster, job));
  const nodeCounts =
    computeMaxNodeCount(query) > partitionRequest.selection.minNodes
      ? [partitionRequest.selection.minNodes, computeMaxNodeCount(query)]
      : [];
  const nodeRangeRequests = nodeCounts.map((count) =>
    createEstimatedRequest(state, job, partitionRequest, { nodeCount: count }, testedLimitMin),
  );
  return partitionRequest.limits.postSelectChecks.flatMap((check) => {
    const canGrow = check.limit.measure === 'minimum' && check.tres <= NODE && nodeRangeRequests.length > 0;
    const isPermanent =
      !canGrow &&
      [...possibleRequests, ...nodeRangeRequests].every((limitRequest) =>
        isViolatedWhenIdle(state, check, copyWith(limitRequest, { timeMin: shortestMin })),
      );
    if (isPermanent)
      return [measureViolation(state, partitionRequest, check, { ...possibleRequests[0], nodes: undefined }, true)];
    const likelyRequests =
      query.currentPlacement === undefined ? [currentRequest, ...idleRequests.slice(0, 1)] : [currentRequest];
    const limitRequest = likelyRequests.find((candidate) => isViolated(state, check, candidate));
    const blocksWhenIdle = idleRequests.length > 0 && isViolatedWhenIdle(state, check, idleRequests[0]);
    return limitRequest === undefined
      ? []
      : [copyWith(measureViolation(state, partitionRequest, check, limitRequest, false), { blocksWhenIdle })];
  });
}

/** A busy cluster may spread a job over more nodes than an idle one does. */
function computeMaxNodeCount({ selection, options, suitableNodes }: PlacementQuery): number {
  const unitCount = selection.details.tasks || Math.max(0, ...selection.gres.map(({ total }) => total));
  return Math.max(selection.minNodes, Math.min(unitCount, options.maxNodes, suitableNodes.count()));
}

/** Whether `limitRequest` would violate the limit even with no other job running. */
function isViolatedWhenIdle(state: ReadonlyState, check: LimitCheck, limitRequest: LimitRequest): boolean {
  const unrecoverableMin =
    isCumulativeLimit(check.limit) && getBudgetRecovery(state, check) === undefined ? getUsedMinutes(state, check) : 0;
  return isViolated(state, check, copyWith(limitRequest, { nodes: undefined }), unrecoverableMin);
}

export function measureViolation(
  state: ReadonlyState,
  partitionRequest: PartitionRequest,
  check: LimitCheck,
  limitRequest: LimitRequest,
  isPermanent: boolean,
): LimitViolation {
  return {
    check,
    isPermanent,
    used: getUsedAmount(state, check),
    requested: getRequestedAmount(state, check, limitRequest),
    derivation: deriveAmount(state, partitionRequest, check, limitRequest),
    recovery: isCumulativeLimit(check.limit) ? getBudgetRecovery(state, check) : undefined,
  };
}

function getBudgetRecovery({ cluster: { config } }: ReadonlyState, check: LimitCheck): LimitViolation['recovery'] {
  if (!['NONE', 'NOW'].includes(config.PriorityUsageResetPeriod)) return 'reset';
  return config.PriorityDecayHalfLife > 0 && !isNoDecay(check) ? 'decay' : undefined;
}

function deriveAmount(
  { cluster }: ReadonlyState,
  { selection }: PartitionRequest,
  { limit, tres }: LimitCheck,
  limitRequest: LimitRequest,
): Derivation | undefined {
  if (tres < 0 || limit.measure.startsWith('minutes')) return undefined;
  const counts = countUnits(selection, limitRequest.tres[NODE], limitRequest.tres[CPU]);
  const isPerNodeAmount = limit.measure === 'of-node' && counts.node > 1;
  return isPerNodeAmount
    ? undefined
    : findDerivation(selection, cluster.tres.names[tres], limitRequest.tres[tres], counts);
}

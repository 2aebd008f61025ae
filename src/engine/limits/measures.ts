// The used and requested amounts of each kind of limit. The scheduler stops at the first violated check; an explanation
// evaluates all of them.

import { NODE } from '../../model/tres.ts';
import { MINUTE } from '../../model/units.ts';
import { NodeSet } from '../common/node-set.ts';
import { type ApplicableLimits, countsDistinctNodes, isQos, type LimitCheck } from '../config/applicable-limits.ts';
import { isWallLimit } from '../config/limit-table.ts';
import type { RunningJob } from '../state/job.ts';
import type { ReadonlyState } from '../state/readonly-state.ts';
import type { State } from '../state/state.ts';

/** The amounts of a job that are tested against the limits. */
export interface LimitRequest {
  readonly tres: readonly number[];
  readonly timeMin: number;
  /**
   * A time limit that an administrator has set exempts the job from MaxWall and GrpWall
   * (recording: limit-time-set-by-root).
   */
  readonly isWallLimitWaived?: boolean;
  /** The nodes that the job would get, if known. A node limit counts distinct nodes (recording: limit-node-count). */
  readonly nodes: NodeSet | undefined;
  /**
   * Without `nodes`, those of an earlier trial. If any of them is counted already, they are taken as all of the job's
   * nodes (recording: limit-node-count-after-trial).
   */
  readonly staleTrialNodes?: NodeSet | undefined;
}

export function listChargedJobs(state: ReadonlyState, counterId: number): RunningJob[] {
  return state.runningJobs.jobs.filter((job) => job.run.partitionRequest.limits.counterIds.includes(counterId));
}

function getCountedNodes(state: ReadonlyState, counterId: number): NodeSet {
  const usage = state.getUsage(counterId);
  if (usage.cachedNodes === undefined) {
    const nodes = new NodeSet(state.cluster.hardware.nodeCount);
    for (const job of listChargedJobs(state, counterId))
      for (const { node } of job.run.allocation.shares) nodes.add(node);
    usage.cachedNodes = nodes;
  }
  return usage.cachedNodes;
}

/**
 * The nodes that are counted already in the job's node limits: the per-user and per-account limits, and the first group
 * limit under which a job has ever run (recording: limit-node-count-first-group).
 */
export function listCountedNodes(
  state: ReadonlyState,
  { distinctNodeCheck, postSelectChecks, maskedChecks }: ApplicableLimits,
): NodeSet | undefined {
  if (distinctNodeCheck === undefined) return undefined;
  const checks = postSelectChecks.filter(countsDistinctNodes);
  const groupCheck = [...checks, ...maskedChecks.filter(countsDistinctNodes)].find(
    ({ limit, counterId }) => limit.scope === 'group' && state.getUsage(counterId).hasRun,
  );
  const nodes = new NodeSet(state.cluster.hardware.nodeCount);
  if (groupCheck !== undefined) nodes.addAll(getCountedNodes(state, groupCheck.counterId));
  for (const { limit, counterId } of checks)
    if (limit.scope !== 'group') nodes.addAll(getCountedNodes(state, counterId));
  return nodes;
}

/** The seconds from the last priority calculation to the job's time limit, multiplied by its UsageFactor. */
export function computeRemainingSec(
  { cluster, decay }: ReadonlyState,
  job: RunningJob,
  until = job.run.isConfiguring ? job.run.start : job.runMinutesCountdownEnd,
): number {
  const { run, timeLimitMin } = job;
  const countedFrom = cluster.weights.isMultifactor ? Math.max(run.start, Math.min(until, decay.tickAt)) : run.start;
  const limitSec = Math.min(timeLimitMin, 2 ** 32 - 1) * MINUTE;
  return Math.floor(Math.max(0, run.start + limitSec - countedFrom) * run.partitionRequest.limits.qos.UsageFactor);
}

/**
 * By TRES index, the seconds that count against GrpTRESRunMins: those that running jobs have left, and the leaked ones.
 */
export function getCommittedSec(state: ReadonlyState, counterId: number): readonly number[] {
  const usage = state.getUsage(counterId);
  if (usage.cachedCommittedSec === undefined) {
    const committedSec = usage.allocatedTres.map((_, tresIndex) => usage.leakedRunSec?.[tresIndex] ?? 0);
    for (const job of listChargedJobs(state, counterId)) {
      const remainingSec = computeRemainingSec(state, job);
      job.run.allocation.tres.forEach((amount, tresIndex) => {
        committedSec[tresIndex] += amount * remainingSec;
      });
    }
    usage.cachedCommittedSec = committedSec;
  }
  return usage.cachedCommittedSec;
}

export function getCommittedMinutes(state: ReadonlyState, counterId: number, tresIndex: number): number {
  return Math.floor(getCommittedSec(state, counterId)[tresIndex] / MINUTE);
}

export function isNoDecay({ owner }: LimitCheck): boolean {
  return isQos(owner) && owner.Flags.includes('NoDecay');
}

export function getUsedMinutes(state: ReadonlyState, check: LimitCheck): number {
  const budgetUsage = state.getUsage(check.counterId).budgetUsage?.at(check.tres);
  const decay = isNoDecay(check) ? state.noDecay : state.decay;
  return budgetUsage === undefined ? 0 : Math.floor(budgetUsage.getCurrent(decay) / MINUTE);
}

/** The amount that counts against the limit already. */
export function getUsedAmount(state: ReadonlyState, check: LimitCheck): number {
  if (check.ignoresUsage) return 0;
  const usage = state.getUsage(check.counterId);
  switch (check.limit.measure) {
    case 'running-jobs':
      return usage.runningJobCount;
    case 'submitted-jobs':
      return usage.submittedJobCount;
    case 'held':
      return check.tres === NODE ? getCountedNodes(state, check.counterId).count() : usage.allocatedTres[check.tres];
    case 'wall-used':
      return getUsedMinutes(state, check);
    case 'minutes-spent':
      return (
        getUsedMinutes(state, check) +
        (state.cluster.enforces.safe ? getCommittedMinutes(state, check.counterId, check.tres) : 0)
      );
    case 'minutes-committed':
      return getCommittedMinutes(state, check.counterId, check.tres);
    default:
      return 0;
  }
}

function countAddedNodes(
  state: ReadonlyState,
  { counterId }: LimitCheck,
  { tres, nodes, staleTrialNodes }: LimitRequest,
): number {
  const overlapCount = (nodes ?? staleTrialNodes)?.countIntersection(getCountedNodes(state, counterId)) ?? 0;
  return (overlapCount > 0 && nodes === undefined ? (staleTrialNodes as NodeSet).count() : tres[NODE]) - overlapCount;
}

/**
 * The amount that `request` adds. Without `safe`, any remainder of a budget suffices (recording: limit-budget-unsafe).
 */
export function getRequestedAmount(state: ReadonlyState, check: LimitCheck, request: LimitRequest): number {
  if (request.isWallLimitWaived && isWallLimit(check.limit)) return 0;
  const amount = check.tres < 0 ? 1 : request.tres[check.tres];
  switch (check.limit.measure) {
    case 'time-limit':
    case 'minutes-committed':
    case 'minutes-of-job':
      return amount && amount * request.timeMin;
    case 'wall-used':
    case 'minutes-spent':
      return amount && (state.cluster.enforces.safe ? amount * request.timeMin : 1);
    case 'held':
      return check.tres === NODE ? countAddedNodes(state, check, request) : amount;
    case 'of-node':
      return Math.floor(amount / request.tres[NODE]);
    default:
      return amount;
  }
}

/** `used`, if given, replaces the current usage. */
export function isViolated(state: ReadonlyState, check: LimitCheck, request: LimitRequest, used?: number): boolean {
  const requested = getRequestedAmount(state, check, request);
  if (check.limit.measure === 'minimum') return requested < check.max;
  return requested > 0 && (used ?? getUsedAmount(state, check)) + requested > check.max;
}

export function findViolatedCheck(
  state: State,
  checks: readonly LimitCheck[],
  request: LimitRequest,
): LimitCheck | undefined {
  for (const check of checks) if (isViolated(state, check, request)) return check;
  return undefined;
}

/** Without `safe`, an exhausted budget ends the running jobs that use it. */
export function isBudgetExhausted(state: ReadonlyState, check: LimitCheck, tres: readonly number[]): boolean {
  const { measure } = check.limit;
  const usesBudget = measure === 'wall-used' || (measure === 'minutes-spent' && tres[check.tres] > 0);
  return usesBudget && getUsedMinutes(state, check) >= check.max;
}

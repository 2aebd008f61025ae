// The priorities that a snapshot observed. One that the factors do not reproduce is kept, unless the data shows that
// the next priority calculation will replace it.

import type { Snapshot } from '../../model/snapshot.ts';
import { BILLING } from '../../model/tres.ts';
import type { PartitionRequest } from '../config/partition-request.ts';
import { setFairShareFactor } from '../priority/fair-share.ts';
import { computeAgeTerm, computeFairShareTerm, getPriority, setPriorityValues } from '../priority/priority.ts';
import type { Job } from '../state/job.ts';
import { type State, TOP_PRIORITY } from '../state/state.ts';

/**
 * - `reproduced`: the factors give it.
 * - `stale`: it has the fair-share factor of an earlier usage, or the floor of INCR_ONLY.
 * - `unexplained`: some fair-share factor would give it, but not the one that the usage gives.
 * - `impossible`: no fair-share factor gives it.
 */
type PriorityMatch = 'reproduced' | 'stale' | 'unexplained' | 'impossible';

const PRIORITY_SETTING = /^(?:Priority(?!Tier)|Fairshare|Parent|TRESBillingWeights)/;

/** How far usage can move a fair-share factor between two calculations: as a fraction, or in Fair Tree's ranks. */
const MAX_FACTOR_DRIFT = 0.05;
const MAX_RANK_DRIFT = 8;

/** priority/basic counts down from TOP_PRIORITY, by one for each job. */
const MIN_BASIC_PRIORITY = TOP_PRIORITY - 2 ** 28;

/** `observed` has the priority of each pending job that is not held. */
export function restorePriorities(state: State, observed: ReadonlyMap<Job, number>, snapshot: Snapshot): void {
  if (!state.cluster.weights.isMultifactor) {
    restoreBasicPriorities(state, observed);
    return;
  }
  // A calculation that was stored while the job was restored predates its AccrueTime.
  for (const job of observed.keys()) state.modifyJob(job).priorityCalculation = undefined;
  if (!snapshot.changedSettings?.some((name) => PRIORITY_SETTING.test(name)))
    keepUnreproducedPriorities(state, observed, snapshot);
  for (const [job, priority] of observed) {
    // The observed value is valid until the next tick. For a job in several partitions, clients show only the highest.
    if (
      job.fixedPriority === undefined &&
      job.partitionRequests.every(({ partition }) => partition === job.firstListedPartition)
    )
      setPriorityValues(state, job, Object.assign([], { [job.firstListedPartition]: priority }));
  }
}

function restoreBasicPriorities(state: State, observed: ReadonlyMap<Job, number>): void {
  const addNice = ([job, priority]: [Job, number]): number => priority + (job.request.nice ?? 0);
  const isCounted = (entry: [Job, number]): boolean =>
    addNice(entry) > MIN_BASIC_PRIORITY && addNice(entry) <= TOP_PRIORITY;
  const hasCounted = observed.entries().some(isCounted);
  for (const entry of observed) {
    const [job, priority] = entry;
    state.modifyJob(job).fixedPriority = priority;
    state.modifyJob(job).isPrioritySetByAdmin = hasCounted && !isCounted(entry);
    if (!job.isPrioritySetByAdmin) state.lowestPriority = Math.min(state.lowestPriority, addNice(entry));
  }
}

function keepUnreproducedPriorities(state: State, observed: ReadonlyMap<Job, number>, snapshot: Snapshot): void {
  const { associations, weights } = state.cluster;
  // PrivateData hides the root account's usage along with that of other users.
  const isUsageSeen = snapshot.associationUsage.some(({ account, user }) => account === 'root' && user === undefined);
  const rankCount = isUsageSeen ? associations.all.filter(({ user }) => user !== undefined).length : undefined;
  const matches = new Map(
    observed.entries().map(([job, priority]) => [job, matchPriority(state, job, priority, rankCount)]),
  );
  const getAssociation = ({ partitionRequests }: Job): unknown => partitionRequests[0].limits.association;
  const reproducedAssociations = new Set(
    matches
      .keys()
      .filter((job) => matches.get(job) === 'reproduced')
      .map(getAssociation),
  );
  // Other jobs of the same association show what its fair-share factor is.
  const isSetByAdmin = (job: Job, match: PriorityMatch): boolean =>
    match === 'impossible'
      ? reproducedAssociations.size > 0
      : match !== 'reproduced' && !weights.isIncreaseOnly && reproducedAssociations.has(getAssociation(job));
  // If the usage is wrong, a priority can match only by chance.
  const isUsageWrong =
    !isUsageSeen && matches.entries().some(([job, match]) => match === 'unexplained' && !isSetByAdmin(job, match));
  for (const [job, match] of matches) {
    state.modifyJob(job).isPrioritySetByAdmin = isSetByAdmin(job, match);
    if (job.isPrioritySetByAdmin || isUsageWrong || match === 'unexplained' || match === 'impossible')
      state.modifyJob(job).fixedPriority = observed.get(job);
    else if (match === 'stale' && !weights.isIncreaseOnly)
      restoreFairShareFactor(state, job, observed.get(job) as number, rankCount as number);
  }
}

/** Usage has changed since the last calculation, whose factor also applies to the association's new jobs. */
function restoreFairShareFactor(state: State, job: Job, observed: number, rankCount: number): void {
  const { weights } = state.cluster;
  const partitionRequest = findHighestPriorityRequest(state, job);
  const { association } = partitionRequest.limits;
  if (association === undefined || weights.fairShare === 0) return;
  const factor =
    (computeFairShareTerm(state, partitionRequest) + observed - getPriority(state, job, partitionRequest)) /
    weights.fairShare;
  setFairShareFactor(state, association, weights.isClassic ? factor : Math.round(factor * rankCount) / rankCount);
}

function findHighestPriorityRequest(state: State, job: Job): PartitionRequest {
  return job.partitionRequests.reduce((a, b) => (getPriority(state, job, b) > getPriority(state, job, a) ? b : a));
}

/** `rankCount` is the number of Fair Tree's ranks, and undefined if usage was not seen. */
function matchPriority(state: State, job: Job, observed: number, rankCount: number | undefined): PriorityMatch {
  const { weights, config } = state.cluster;
  const partitionRequest = findHighestPriorityRequest(state, job);
  const residual = observed - getPriority(state, job, partitionRequest);
  const { minNodes, details, cpus } = partitionRequest.selection;
  const maxNodeCpus = Math.max(...state.cluster.hardware.kinds.map(({ node }) => node.CPUs));
  const tolerance = computeTolerance(state, Math.max(minNodes, details.maxNodes) * maxNodeCpus);
  // A trial placement can have whole nodes, but cannot lack more CPUs than the job requests.
  const impliesFewerCpus = config.PriorityFavorSmall ? residual > 0 : residual < 0;
  if (Math.abs(residual) <= (impliesFewerCpus ? computeTolerance(state, cpus) : tolerance)) return 'reproduced';
  const maxDrift = weights.fairShare * MAX_FACTOR_DRIFT;
  const agelessTolerance = Math.min(
    tolerance,
    1 + computeSizeTolerance(state, cpus) + (weights.isClassic ? maxDrift : 0),
  );
  // After an update of its partition, a job's priority has no age until the next calculation.
  if (Math.abs(residual + computeAgeTerm(state, job)) <= agelessTolerance) return 'reproduced';
  const impliedTerm = computeFairShareTerm(state, partitionRequest) + residual;
  const excess = impliedTerm - weights.fairShare;
  if (weights.isIncreaseOnly && residual > 0 && excess <= weights.age + weights.size + tolerance) return 'stale';
  if (impliedTerm < -tolerance || excess > tolerance) return 'impossible';
  if (rankCount === undefined) return 'unexplained';
  if (weights.isClassic) {
    const maxUsageDrift = weights.fairShare * computeRecentUsageFraction(state, partitionRequest);
    return Math.abs(residual) <= Math.max(maxDrift, maxUsageDrift) ? 'stale' : 'unexplained';
  }
  const rankStep = weights.fairShare / rankCount;
  const isRank = Math.abs(impliedTerm - Math.round(impliedTerm / rankStep) * rankStep) <= tolerance;
  return isRank && Math.abs(residual) <= Math.max(maxDrift, MAX_RANK_DRIFT * rankStep) ? 'stale' : 'unexplained';
}

/** The part of the association's usage that its running jobs add in one period. A classic factor can lag by that much. */
function computeRecentUsageFraction(state: State, { limits: { association } }: PartitionRequest): number {
  if (association === undefined) return 0;
  const { allocatedTres, fairShareUsage } = state.getUsage(association.counterId);
  return Math.min(1, (allocatedTres[BILLING] * state.decay.periodSec) / Math.max(1, fairShareUsage.atTick));
}

/** No client shows the time of the last calculation, nor the CPUs of the trial placement that its size factor used. */
function computeTolerance(state: State, cpuError: number): number {
  const { weights, config } = state.cluster;
  const ageFraction = Math.min(1, (2 * state.decay.periodSec) / config.PriorityMaxAge);
  return 1 + weights.age * ageFraction + computeSizeTolerance(state, cpuError);
}

function computeSizeTolerance({ cluster: { weights, hardware } }: State, cpuError: number): number {
  return weights.size * Math.min(1, cpuError / hardware.totalCpus);
}

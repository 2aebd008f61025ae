// Time series that an `Outcome` lacks, sampled from a second simulation: idle GPUs by cause, usage of each limit, and
// each user's fair-share factor. That simulation also records the outages.

import {
  type ApplicableLimits,
  getPlacementQuery,
  getUsedAmount,
  isQos,
  type LimitCheck,
  listCompiledLimits,
  listLimitViolations,
  listPartitionRequests,
  peekFairShareFactor,
  QueryContext,
  type ReadonlyState,
  Simulation,
} from '../engine/query.ts';
import { countIdleGpusByCause, type IdleCause } from '../explain/idle.ts';
import type { Measure } from '../model/measure.ts';
import type { Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant, TimeInterval } from '../model/units.ts';
import { listRuns } from './job-metrics.ts';
import { type Availability, OutageRecorder } from './outages.ts';

/** One user's or account's usage of one limit, per sample time. Both series are 0 until that holder first appears. */
export interface LimitUsageSeries {
  readonly used: number[];
  readonly limit: number[];
}

export interface RunHistory {
  readonly sampleTimes: readonly Instant[];
  readonly availability: Availability;
  /** Excludes the GPUs of `availability.outages`. */
  readonly idle: ReadonlyMap<IdleCause, readonly number[]>;
  /** Keyed by setting and TRES, then by user or account. */
  readonly limitUsage: ReadonlyMap<string, ReadonlyMap<string, LimitUsageSeries>>;
  /** The number of jobs that each limit blocks, keyed as `limitUsage`. */
  readonly blockedJobs: ReadonlyMap<string, readonly number[]>;
  /** Keyed by the requested `users`. Empty if the fair-share weight is 0. */
  readonly fairShare: ReadonlyMap<string, readonly number[]>;
}

const UNIFORM_SAMPLE_COUNT = 500;
/** Up to this many distinct submit, start and end times, each of them is sampled too, so that no change is missed. */
const MAX_EVENT_SAMPLE_COUNT = 3000;
const TRACKED_MEASURES: readonly Measure[] = [
  'held',
  'running-jobs',
  'minutes-spent',
  'minutes-committed',
  'wall-used',
];

function listSampleTimes({ jobs }: Outcome, { from, until }: TimeInterval): Instant[] {
  const uniformTimes = Array.from(
    { length: UNIFORM_SAMPLE_COUNT + 1 },
    (_, index) => from + Math.round(((until - from) * index) / UNIFORM_SAMPLE_COUNT),
  );
  const eventTimes = jobs.flatMap((job) => [
    job.spec.at,
    ...listRuns(job).flatMap(({ start, end = until }) => [start, end]),
  ]);
  const eventTimesInWindow = [...new Set(eventTimes)].filter((time) => time > from && time < until);
  return [
    ...new Set([...uniformTimes, ...(eventTimesInWindow.length <= MAX_EVENT_SAMPLE_COUNT ? eventTimesInWindow : [])]),
  ].sort((a, b) => a - b);
}

/** The limit's name, and the holder whose usage counts against it. Per-user and per-account limits share one name. */
function getLimitLabels(
  state: ReadonlyState,
  { owner, limit, tres }: LimitCheck,
  limits: ApplicableLimits,
): [limitName: string, holder: string] {
  const user = state.cluster.setup.users[limits.user].name;
  const setting = `${limit.setting}${tres < 0 ? '' : ` ${state.cluster.tres.names[tres]}`}`;
  if (isQos(owner)) {
    const holders = { user, job: user, account: limits.association?.account ?? '', group: 'all its jobs' };
    return [`qos.${owner.name}.${setting}`, holders[limit.scope]];
  }
  return owner.user === undefined && limit.scope === 'group'
    ? [`accounts: ${setting}`, owner.account]
    : [`users: ${setting}`, user];
}

/** Counts, by limit name, the eligible jobs that violate the limit and that a limit blocks in each of their partitions. */
function countBlockedJobs(simulation: Simulation): Map<string, number> {
  const context = new QueryContext(simulation);
  const { state } = context;
  const jobCounts = new Map<string, number>();
  for (const job of state.listPendingJobs()) {
    if (job.memberIndex < 0) continue;
    const namesByPartition = listPartitionRequests(job).map((request) =>
      context.memoize(request, `limit names ${job.timeLimitMin}`, () => {
        const { limits } = request;
        if (![...limits.preSelectChecks, ...limits.postSelectChecks].some(isTracked)) return [];
        const violations = listLimitViolations(getPlacementQuery(context, job, request), job, request);
        return violations.map(({ check }) => getLimitLabels(state, check, limits)[0]);
      }),
    );
    if (namesByPartition.some((names) => names.length === 0)) continue;
    for (const name of new Set(namesByPartition.flat()))
      jobCounts.set(name, (jobCounts.get(name) ?? 0) + job.taskIndices.length);
  }
  return jobCounts;
}

function isTracked({ limit }: LimitCheck): boolean {
  return TRACKED_MEASURES.includes(limit.measure);
}

export function computeRunHistory(
  scenario: Scenario,
  outcome: Outcome,
  window: TimeInterval,
  users: readonly string[],
): RunHistory {
  const sampleTimes = listSampleTimes(outcome, window);
  const createSeries = (): number[] => new Array(sampleTimes.length).fill(0);
  const idle = new Map<IdleCause, number[]>();
  const limitUsage = new Map<string, Map<string, LimitUsageSeries>>();
  const blockedJobs = new Map<string, number[]>();
  const fairShare = new Map<string, number[]>();
  const trackedChecks = new Map<LimitUsageSeries, LimitCheck>();
  const visitedLimits = new Set<ApplicableLimits>();
  let cluster: ReadonlyState['cluster'] | undefined;
  const simulation = new Simulation(scenario);
  const { state } = simulation;
  const recorder = new OutageRecorder(simulation);
  sampleTimes.forEach((time, index) => {
    recorder.runUntil(time);
    for (const [cause, gpuCount] of countIdleGpusByCause(simulation))
      if (cause !== 'node-state') idle.getOrInsertComputed(cause, createSeries)[index] = gpuCount;
    for (const [limitName, jobCount] of countBlockedJobs(simulation))
      blockedJobs.getOrInsertComputed(limitName, createSeries)[index] = jobCount;
    // A command that replaces `state.cluster` may have changed or removed any limit.
    if (cluster !== state.cluster) {
      trackedChecks.clear();
      visitedLimits.clear();
    }
    cluster = state.cluster;
    for (const limits of listCompiledLimits(cluster)) {
      if (visitedLimits.has(limits)) continue;
      visitedLimits.add(limits);
      for (const check of [...limits.preSelectChecks, ...limits.postSelectChecks].filter(isTracked)) {
        const [limitName, holder] = getLimitLabels(state, check, limits);
        const holders = limitUsage.getOrInsertComputed(limitName, () => new Map<string, LimitUsageSeries>());
        trackedChecks.set(
          holders.getOrInsertComputed(holder, () => ({ used: createSeries(), limit: createSeries() })),
          check,
        );
      }
    }
    for (const [{ used, limit }, check] of trackedChecks)
      [used[index], limit[index]] = [getUsedAmount(state, check), check.max];
    for (const user of state.cluster.weights.fairShare > 0 ? users : []) {
      const [association] = state.cluster.associations.listForUser(user);
      if (association)
        fairShare.getOrInsertComputed(user, createSeries)[index] = peekFairShareFactor(state, association);
    }
  });
  return { sampleTimes, availability: recorder.getAvailability(window), idle, limitUsage, blockedJobs, fairShare };
}

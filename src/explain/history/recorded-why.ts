// `why` for jobs in a log: the periods of each recorded wait, and the blockers at the start of the longest ones.

import {
  getPlacementQuery,
  isSameCause,
  type Job,
  type JobVariant,
  listPartitionRequests,
  PinnedReplay,
  QueryContext,
  type RecordedWait,
  type WaitCause,
} from '../../engine/query.ts';
import type { Caveat } from '../../model/caveat.ts';
import { getWaitEnd, type JobLog, type RecordedAttempt } from '../../model/job-log.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { Instant } from '../../model/units.ts';
import type { Blocker } from '../blocker.ts';
import { BLOCKER_DESCRIPTORS } from '../blocker-descriptors.ts';
import { findQueueBlockers } from '../blockers/queue.ts';
import { findRelevantCaveats } from '../caveats.ts';
import { findBlockersInPartition } from '../job-blockers.ts';
import { computeRequestDetails, type JobExplanation } from '../job-explanation.ts';
import { createCauseKeyCache, isUnexplained } from './cause-key.ts';
import { type EarlierStart, EarlierStartSearch } from './earlier-starts.ts';
import { listReasonCaveats, listSamplingCaveats } from './history.ts';
import { replayLog, type TimeRange } from './replay-log.ts';

/** The state of the queue at the start of a period. */
export interface PeriodDetails extends Pick<JobExplanation, 'spec' | 'effectiveRequest' | 'capacities'> {
  /** The period's cause, if a query finds it. It is then the first of `blockers`. */
  readonly mainBlocker: Blocker | undefined;
  readonly blockers: readonly Blocker[];
}

export interface RecordedPeriod extends TimeRange {
  /** Absent while the job ran before a requeue. */
  readonly cause?: WaitCause;
  /** Absent for a short period of a long wait, and for a cause that has no blocker. */
  details?: PeriodDetails;
}

export interface RecordedExplanation {
  /** Of one job or array task, in order. */
  readonly attempts: readonly RecordedAttempt[];
  readonly user: string;
  readonly periods: readonly RecordedPeriod[];
  /** The longest period of the cause with the most waiting, or the period at the queried time. */
  readonly mainPeriod: RecordedPeriod | undefined;
  readonly waitSec: number;
  readonly unexplainedWaitSec: number;
  readonly earlierStarts: readonly EarlierStart[];
  caveats: readonly Caveat[];
}

/** Each job is given by its last attempt. */
export interface RecordedQuery {
  readonly jobs: readonly RecordedAttempt[];
  readonly at?: Instant;
  readonly caveats: readonly Caveat[];
}

/** For all jobs together. The main period of each job has details in any case. */
const MAX_DETAILED_PERIODS = 60;
const MAX_SEARCHED_JOBS = 5;

/** With these, the job is not in the queue, or nothing blocks it. */
const CAUSES_WITHOUT_BLOCKERS: readonly WaitCause[] = [
  'hold',
  'dependency',
  'begin-time',
  'throttle',
  'ineligible',
  'latency',
];

export function listAttempts(last: RecordedAttempt): RecordedAttempt[] {
  const attempts = [last];
  while (attempts[0].previous !== undefined) attempts.unshift(attempts[0].previous);
  return attempts;
}

function getDurationSec({ from, to }: TimeRange): number {
  return to - from;
}

function sumDurationsSec(periods: readonly TimeRange[]): number {
  return periods.reduce((sum, period) => sum + getDurationSec(period), 0);
}

function listPeriods(
  attempts: readonly RecordedAttempt[],
  waits: ReadonlyMap<RecordedAttempt, RecordedWait>,
): RecordedPeriod[] {
  const periods: RecordedPeriod[] = [];
  for (const attempt of attempts) {
    const { start = 0, end = 0 } = attempt.previous ?? {};
    if (attempt.previous?.start !== undefined && end > start) periods.push({ from: start, to: end });
    for (const { from, to, cause } of waits.get(attempt)?.periods ?? []) {
      if (from >= getWaitEnd(attempt)) break;
      const last = periods.at(-1);
      const isContinuation = last?.to === from && isSameCause(last.cause, cause);
      periods.push({ from: isContinuation ? (periods.pop() as RecordedPeriod).from : from, to, cause });
    }
  }
  return periods;
}

const MAX_VARIANTS_PER_KIND = 2;
const VARIANT_ORDER: readonly JobVariant['kind'][] = ['time-limit', 'partition', 'exemption', 'top-priority'];

/** What the user can change comes first. Where the model is wrong about the job, it proves nothing about a variant. */
function rankEarlierStarts(earlierStarts: readonly EarlierStart[], periods: readonly RecordedPeriod[]): EarlierStart[] {
  const isExplainedAt = (time: Instant): boolean =>
    !periods.some(({ from, to, cause }) => cause === 'unexplained' && from <= time && time < to);
  return VARIANT_ORDER.flatMap((kind) =>
    earlierStarts
      .filter(({ variant, start }) => variant.kind === kind && isExplainedAt(start))
      .slice(0, MAX_VARIANTS_PER_KIND),
  );
}

function findMainPeriod(waits: readonly RecordedPeriod[]): RecordedPeriod | undefined {
  const getCauseKey = createCauseKeyCache();
  const byCause = Map.groupBy(waits, ({ cause }) => getCauseKey(cause as WaitCause));
  const [mainPeriods = []] = [...byCause.values()].sort((a, b) => sumDurationsSec(b) - sumDurationsSec(a));
  return mainPeriods.sort((a, b) => getDurationSec(b) - getDurationSec(a))[0];
}

function findPeriodDetails(context: QueryContext, job: Job, cause: WaitCause): PeriodDetails | undefined {
  const key = createCauseKeyCache()(cause);
  if (key === undefined || CAUSES_WITHOUT_BLOCKERS.includes(cause)) return undefined;
  const blockers = listPartitionRequests(job).flatMap((request) => {
    const ownBlockers = findBlockersInPartition(context, job, request);
    const query = getPlacementQuery(context, job, request);
    return [
      ...ownBlockers,
      ...(cause === 'priority' ? findQueueBlockers(query, job, request, ownBlockers.length === 0) : []),
    ];
  });
  const mainBlocker = blockers.find(
    (blocker) =>
      BLOCKER_DESCRIPTORS[blocker.cause].kind === key.kind &&
      (typeof cause === 'string' || blocker.setting === key.setting),
  );
  const sorted = blockers.toSorted((a, b) => Number(b === mainBlocker) - Number(a === mainBlocker));
  return { spec: job.submission.spec, mainBlocker, blockers: sorted, ...computeRequestDetails(context, job, sorted) };
}

/** Replays the log again, since only a finished replay has the periods. */
function addDetails(
  scenario: Scenario,
  log: JobLog,
  explanations: readonly RecordedExplanation[],
  caveats: readonly Caveat[],
): void {
  const maxPeriodCount = Math.floor(MAX_DETAILED_PERIODS / explanations.length);
  const stops = explanations.flatMap((explanation) => {
    const { periods, mainPeriod } = explanation;
    const longest = periods.toSorted((a, b) => getDurationSec(b) - getDurationSec(a)).slice(0, maxPeriodCount);
    return [...new Set([mainPeriod, ...longest])].flatMap((period) => (period?.cause ? { explanation, period } : []));
  });
  const replay = new PinnedReplay(scenario, log);
  let context: QueryContext | undefined;
  for (const { explanation, period } of stops.sort((a, b) => a.period.from - b.period.from)) {
    if (context === undefined || period.from > replay.simulation.now) {
      while (replay.nextChangeTime < period.from) replay.advanceTo(replay.nextChangeTime);
      replay.advanceTo(period.from);
      replay.assessQueue();
      context = new QueryContext(replay.simulation);
    }
    const attempt = explanation.attempts.findLast(({ submit }) => submit <= period.from) as RecordedAttempt;
    const job = replay.pendingRecords.values().find(({ attempts }) => attempts.includes(attempt))?.job;
    if (job === undefined) continue;
    period.details = findPeriodDetails(context, job, period.cause as WaitCause);
    if (period !== explanation.mainPeriod) continue;
    const query = { spec: job.submission.spec, job, blockers: period.details?.blockers ?? [], isFinal: false };
    const isOrderRelevant = period.cause === 'priority' || period.cause === 'unexplained';
    const possibleCaveats = caveats.filter(({ affects }) => affects !== 'order' || isOrderRelevant);
    explanation.caveats = [...findRelevantCaveats(context, possibleCaveats, query), ...explanation.caveats];
  }
}

export function explainRecordedWaits(
  scenario: Scenario,
  log: JobLog,
  { jobs, at, caveats }: RecordedQuery,
): RecordedExplanation[] {
  if (jobs.length === 0) return [];
  const attemptLists = jobs.map(listAttempts);
  const searches = jobs
    .slice(0, jobs.length > MAX_SEARCHED_JOBS ? 0 : undefined)
    .map((job) => new EarlierStartSearch(job));
  const testVariants = (current: PinnedReplay): void => {
    for (const search of searches) search.testVariants(current);
  };
  const { replay, assessedShare } = replayLog(scenario, log, {
    from: attemptLists.reduce((min, [first]) => Math.min(min, first.submit), Infinity),
    to: jobs.reduce((max, job) => Math.max(max, Math.min(getWaitEnd(job), log.end)), 0),
    beforeStarts: testVariants,
    onAssessment: (_, current) => testVariants(current),
  });
  const waits = new Map(replay.waits.flatMap((wait) => wait.attempts.map((attempt) => [attempt, wait] as const)));
  const explanations = attemptLists.map((attempts, index): RecordedExplanation => {
    const periods = listPeriods(attempts, waits);
    const waitPeriods = periods.filter(({ cause }) => cause !== undefined);
    const ownWaits = attempts.map((attempt) => ({ ...(waits.get(attempt) as RecordedWait), attempts: [attempt] }));
    const currentPeriod = at === undefined ? undefined : waitPeriods.find(({ from, to }) => from <= at && at < to);
    return {
      attempts,
      user: ownWaits[0].submission.user,
      periods,
      mainPeriod: currentPeriod ?? findMainPeriod(waitPeriods),
      waitSec: sumDurationsSec(waitPeriods),
      unexplainedWaitSec: sumDurationsSec(waitPeriods.filter(({ cause }) => isUnexplained(cause as WaitCause))),
      earlierStarts: rankEarlierStarts(searches[index]?.earlierStarts ?? [], periods),
      caveats:
        waitPeriods.length === 0
          ? []
          : [...listReasonCaveats(ownWaits, { from: 0, to: log.end }), ...listSamplingCaveats(assessedShare)],
    };
  });
  addDetails(scenario, log, explanations, caveats);
  return explanations;
}

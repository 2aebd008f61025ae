// Accounts for all the waiting that a job log records in a period.

import type { PartitionRequest, PinnedRun, RecordedWait } from '../../engine/query.ts';
import type { Caveat } from '../../model/caveat.ts';
import type { JobLog } from '../../model/job-log.ts';
import { isLimitReason } from '../../model/job-log.ts';
import type { Scenario } from '../../model/scenario.ts';
import { getLimitSettingPath } from '../limit-owner.ts';
import { createCauseKeyCache } from './cause-key.ts';
import { IdleGpuCounter } from './idle-gpus.ts';
import { computeOverlapSec, type TimeRange } from './replay-log.ts';
import { findSuggestions, fitModel, type Suggestion } from './suggestions.ts';
import { computeWaitBreakdown, type WaitBreakdown } from './wait-totals.ts';

export interface HistoryQuery extends TimeRange {
  readonly user?: string;
}

export interface History extends HistoryQuery, WaitBreakdown {
  /** By the setting of a limit. */
  readonly idleGpuSec: ReadonlyMap<string | undefined, number>;
  readonly suggestions: readonly Suggestion[];
  /** What the replay found, apart from the caveats of the scenario and the log. */
  readonly caveats: readonly Caveat[];
}

const CONFLICT_MESSAGES = {
  capacity: 'of the recorded starts do not fit the free resources of the nodes in the scenario',
  unavailable: 'of the recorded starts are on nodes that are out of service in the scenario',
  limit: 'of the recorded starts exceed this limit, so it was higher or did not apply to them',
};

/** One caveat for each way in which recorded starts contradict the model. */
function listConflictCaveats(runs: readonly PinnedRun[]): Caveat[] {
  const bySetting = Map.groupBy(
    runs.filter(({ conflict }) => conflict !== undefined),
    ({ conflict }) => (typeof conflict === 'object' ? getLimitSettingPath(conflict) : (conflict as string)),
  );
  return Array.from(bySetting, ([setting, group]) => {
    const [{ conflict = 'capacity' }] = group;
    return {
      setting: typeof conflict === 'object' ? setting : 'nodes',
      message: `${group.length} ${CONFLICT_MESSAGES[typeof conflict === 'object' ? 'limit' : conflict]}`,
      jobs: [...new Set(group.map(({ attempt }) => attempt.job.id))].slice(0, MAX_LISTED_JOBS),
    };
  });
}

const MAX_LISTED_JOBS = 3;

export const UNKNOWN_ELIGIBILITY_MESSAGE =
  'became eligible late, and the log does not show whether a hold, a dependency or a begin time was the cause';

function listEligibilityCaveats(waits: readonly RecordedWait[], range: TimeRange): Caveat[] {
  const jobCount = waits
    .map(({ periods }) =>
      periods.find((period) => period.cause === 'ineligible' && computeOverlapSec(period, range) > 0),
    )
    .reduce((count, period) => count + (period?.jobCount ?? 0), 0);
  const message = `${jobCount} of the jobs ${UNKNOWN_ELIGIBILITY_MESSAGE}; counted as a begin time`;
  return jobCount === 0 ? [] : [{ setting: 'trace', message }];
}

/** What Slurm recorded outranks the model, even where another blocker leaves no waiting unexplained. */
export function listReasonCaveats(waits: readonly RecordedWait[], range: TimeRange): Caveat[] {
  const hasLimit = ({ limits }: PartitionRequest, code: string): boolean =>
    [...limits.preSelectChecks, ...limits.postSelectChecks].some(({ reason }) => reason.code === code);
  const jobIdsByReason = new Map<string, Set<number>>();
  for (const { attempts, periods, partitionRequests } of waits) {
    if (!periods.some((period) => computeOverlapSec(period, range) > 0)) continue;
    for (const code of new Set(attempts.map(({ reason = '' }) => reason))) {
      if (isLimitReason(code) && !partitionRequests.some((request) => hasLimit(request, code)))
        jobIdsByReason.getOrInsert(code, new Set()).add(attempts[0].job.id);
    }
  }
  return Array.from(jobIdsByReason, ([code, ids]) => ({
    setting: 'trace',
    message: `Slurm recorded the Reason ${code} for ${ids.size} of the jobs, and the scenario gives them no such limit`,
    jobs: [...ids].slice(0, MAX_LISTED_JOBS),
  }));
}

export function listSamplingCaveats(assessedShare: number): Caveat[] {
  const percent = Math.max(1, Math.floor(100 * assessedShare));
  const message = `the queue is too long to assess after every change, so the causes are from ${percent}% of the changes, at even intervals`;
  return assessedShare < 1 ? [{ setting: 'history', message, affects: 'timing' }] : [];
}

const INCOMPLETE_SEARCH: Caveat = {
  setting: 'history',
  message:
    'the log is too long to test every possible suggestion; a shorter period, with --from and --to, may find more',
};

export function explainHistory(scenario: Scenario, log: JobLog, query: HistoryQuery): History {
  const getCauseKey = createCauseKeyCache();
  const idleGpus = new IdleGpuCounter(getCauseKey);
  const fit = fitModel(scenario, log, {
    ...query,
    onAssessment: (assessments, { simulation }) => idleGpus.addAssessments(assessments, simulation.state),
  });
  const { replay, assessedShare } = fit;
  const waits = replay.waits.filter(({ submission: { user } }) => user === (query.user ?? user));
  // Hidden jobs would be mistaken for outages.
  const areJobsHidden = scenario.caveats.some(({ setting }) => setting === 'PrivateData=jobs');
  const { suggestions, isComplete } = areJobsHidden
    ? { suggestions: [], isComplete: true }
    : findSuggestions(fit, log, query);
  return {
    ...query,
    ...computeWaitBreakdown(scenario, waits, query, getCauseKey),
    idleGpuSec: idleGpus.getGpuSeconds(query.to),
    suggestions,
    caveats: [
      ...listConflictCaveats(replay.runs.filter(({ attempt: { start = 0 } }) => start >= query.from)),
      ...listReasonCaveats(waits, query),
      ...listEligibilityCaveats(waits, query),
      ...listSamplingCaveats(assessedShare),
      ...(isComplete ? [] : [INCOMPLETE_SEARCH]),
    ],
  };
}

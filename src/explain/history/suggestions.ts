// Tests hypotheses by replaying the log with each, and keeps those that explain waiting and contradict no start.

import type { JobLog } from '../../model/job-log.ts';
import type { Scenario } from '../../model/scenario.ts';
import { isUnexplained } from './cause-key.ts';
import { applyHypothesis, compareHypotheses, type Hypothesis } from './hypothesis.ts';
import { inferLimits } from './infer-limits.ts';
import { inferOutages } from './infer-outages.ts';
import { type MissedStart, MissedStartCollector, sumWaitSec } from './missed-starts.ts';
import { computeOverlapSec, type ReplayOptions, type ReplayResult, replayLog } from './replay-log.ts';

export interface Suggestion {
  readonly hypothesis: Hypothesis;
  /** By how much it reduces the unexplained wait, after the suggestions before it. */
  readonly explainedWaitSec: number;
  /** Whether it explains the same waiting as the suggestion before it, in another way. */
  readonly isAlternative: boolean;
}

/** A replay, with what a search for suggestions needs of it. */
export interface ModelFit extends ReplayResult {
  readonly scenario: Scenario;
  readonly missedStarts: readonly MissedStart[];
  readonly totalWaitSec: number;
  readonly unexplainedWaitSec: number;
}

export interface FitOptions extends ReplayOptions {
  /** If set, only this user's waits count. */
  readonly user?: string;
}

const MAX_ROUND_COUNT = 4;
const MAX_LIMITS_PER_ROUND = 4;
const MAX_ALTERNATIVES = 2;
/** A hypothesis is tested if it may reach this share of the best one's score, and offered too if it reaches the second. */
const MIN_SCORE_RATIO = { tested: 0.5, alternative: 0.6 };
/**
 * The share of all waiting that a suggestion must explain, after weighting by its plausibility. Smaller shares occur
 * with a true model, because a log lacks some options and updates of its jobs.
 */
const MIN_SHARE_OF_TOTAL_WAIT = { withReason: 0.005, withoutReason: 0.03, outage: 0.06 };
const MIN_SHARE_OF_UNEXPLAINED_WAIT = 0.05;
const MIN_RELEASE_COUNT = 2;
/** A limit without a date that explains this share of the unexplained waiting needs no other evidence. */
const DOMINANT_SHARE = 0.75;
/** For all the replays, including the first. */
const SEARCH_WORK_UNITS = 10_000_000;

export function fitModel(scenario: Scenario, log: JobLog, options: FitOptions): ModelFit {
  const { user, to } = options;
  const collector = new MissedStartCollector();
  const result = replayLog(scenario, log, {
    ...options,
    onAssessment(assessments, replay) {
      const selected =
        user === undefined
          ? assessments
          : new Map([...assessments].filter(([{ submission }]) => submission.user === user));
      collector.addAssessments(selected, replay.simulation.now);
      options.onAssessment?.(selected, replay);
    },
  });
  let [totalWaitSec, unexplainedWaitSec] = [0, 0];
  for (const { submission, periods } of result.replay.waits) {
    if (submission.user !== (user ?? submission.user)) continue;
    for (const period of periods) {
      const waitSec = computeOverlapSec(period, options) * period.jobCount;
      totalWaitSec += waitSec;
      if (isUnexplained(period.cause)) unexplainedWaitSec += waitSec;
    }
  }
  return { ...result, scenario, totalWaitSec, unexplainedWaitSec, missedStarts: collector.listMissedStarts(to) };
}

function countConflicts({ replay }: ModelFit): number {
  return replay.runs.filter(({ conflict }) => conflict !== undefined).length;
}

export interface SuggestionSearch {
  readonly suggestions: readonly Suggestion[];
  /** False if the work budget ended the search. */
  readonly isComplete: boolean;
}

interface Trial {
  readonly hypothesis: Hypothesis;
  readonly fit: ModelFit;
  readonly explainedWaitSec: number;
}

function getScore({ hypothesis, explainedWaitSec }: Omit<Trial, 'fit'>): number {
  return hypothesis.plausibility * explainedWaitSec;
}

/** Among hundreds of possible limits, one often fits by chance, so explaining `waitSec` is not enough. */
function hasEnoughEvidence(
  hypothesis: Hypothesis,
  waitSec: number,
  { totalWaitSec, unexplainedWaitSec }: ModelFit,
): boolean {
  if (waitSec < MIN_SHARE_OF_UNEXPLAINED_WAIT * unexplainedWaitSec) return false;
  const weightedShare = (waitSec * Math.min(1, hypothesis.plausibility)) / totalWaitSec;
  if (hypothesis.kind === 'outage') return weightedShare > MIN_SHARE_OF_TOTAL_WAIT.outage;
  const { from, to, releaseCount, recordedReason } = hypothesis;
  const isDated = (from ?? to) !== undefined;
  if (recordedReason !== undefined)
    return waitSec > MIN_SHARE_OF_TOTAL_WAIT.withReason * totalWaitSec && (!isDated || releaseCount > 0);
  if (weightedShare <= MIN_SHARE_OF_TOTAL_WAIT.withoutReason) return false;
  return releaseCount >= MIN_RELEASE_COUNT || (!isDated && waitSec >= DOMINANT_SHARE * unexplainedWaitSec);
}

function listHypotheses({ replay, missedStarts }: ModelFit, log: JobLog): Hypothesis[] {
  const limits = inferLimits(replay.simulation.state.cluster, replay.runs, missedStarts).slice(0, MAX_LIMITS_PER_ROUND);
  return [...inferOutages(replay.runs, missedStarts, log.end), ...limits].sort(compareHypotheses);
}

/** Whether `trial` explains the waiting of `best` in another way, and is not merely an outage of more nodes. */
function isAlternative(trial: Trial, best: Trial): boolean {
  return (
    (trial.hypothesis.kind === 'limit' || best.hypothesis.kind === 'limit') &&
    trial.explainedWaitSec >= 0.9 * best.explainedWaitSec &&
    getScore(trial) >= MIN_SCORE_RATIO.alternative * getScore(best)
  );
}

/** Each round accepts the best hypothesis, and the next one looks at the waiting that remains unexplained. */
export function findSuggestions(initialFit: ModelFit, log: JobLog, { from, to, user }: FitOptions): SuggestionSearch {
  const isSignificant = (hypothesis: Hypothesis, waitSec: number): boolean =>
    hasEnoughEvidence(hypothesis, waitSec, initialFit);
  const fixedTimes = initialFit.assessedShare < 1 ? initialFit.assessmentTimes : undefined;
  const suggestions: Suggestion[] = [];
  // One hypothesis is tested however long the log is.
  let remainingWorkUnits = Math.max(initialFit.workUnits, SEARCH_WORK_UNITS - initialFit.workUnits);
  const minWaitSec = MIN_SHARE_OF_TOTAL_WAIT.withReason * initialFit.totalWaitSec;
  let isComplete = true;
  let fit = initialFit;
  for (let round = 0; round < MAX_ROUND_COUNT && sumWaitSec(fit.missedStarts) > minWaitSec; round++) {
    isComplete &&= remainingWorkUnits >= initialFit.workUnits;
    if (!isComplete) break;
    const trials: Trial[] = [];
    for (const hypothesis of listHypotheses(fit, log)) {
      const { estimatedWaitSec } = hypothesis;
      const minScore = MIN_SCORE_RATIO.tested * Math.max(0, ...trials.map(getScore));
      if (
        !isSignificant(hypothesis, estimatedWaitSec) ||
        getScore({ hypothesis, explainedWaitSec: estimatedWaitSec }) < minScore
      )
        continue;
      isComplete = remainingWorkUnits >= initialFit.workUnits;
      if (!isComplete) break;
      const trialFit = fitModel(applyHypothesis(fit.scenario, hypothesis), log, { from, to, user, fixedTimes });
      remainingWorkUnits -= trialFit.workUnits;
      const explainedWaitSec = fit.unexplainedWaitSec - trialFit.unexplainedWaitSec;
      if (isSignificant(hypothesis, explainedWaitSec) && countConflicts(trialFit) <= countConflicts(fit))
        trials.push({ hypothesis, fit: trialFit, explainedWaitSec });
    }
    const [best, ...others] = trials.sort((a, b) => Math.round(getScore(b) - getScore(a)));
    if (best === undefined) break;
    const alternatives = others.filter((trial) => isAlternative(trial, best)).slice(0, MAX_ALTERNATIVES);
    for (const { hypothesis, explainedWaitSec } of [best, ...alternatives])
      suggestions.push({ hypothesis, explainedWaitSec, isAlternative: hypothesis !== best.hypothesis });
    fit = best.fit;
  }
  return { suggestions, isComplete };
}

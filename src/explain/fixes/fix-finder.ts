// Finds the fixes for a job. Each is simulated on a fork, and kept only if the job then starts sooner.

import { findLiveJob, findSubmission, QueryContext, roundUp, type Simulation } from '../../engine/query.ts';
import { type Instant, MINUTE } from '../../model/units.ts';
import type { JobExplanation } from '../job-explanation.ts';
import { WorkBudget } from '../work-budget.ts';
import { listCandidateGroups } from './candidates.ts';
import { listAddedCaveats, listSensitivityCaveats, mayBeDenied } from './caveats.ts';
import { listQuantityChanges, listRequestCosts } from './changes.ts';
import { listImmediateCosts, listRunCosts } from './costs.ts';
import { findDeadline } from './deadline.ts';
import type { Fix, FixCandidate, FixSearchResult } from './fix.ts';
import { rankFixes } from './ranking.ts';
import { createQueuedTarget, type FixTarget } from './target.ts';
import { findFittingLimit } from './time-limit.ts';
import { findTimeLimitResets } from './time-limit-resets.ts';
import { type Trial, TrialRunner } from './trial.ts';

/** Cancelling another job must save at least this fraction of the wait. */
const MIN_CANCEL_GAIN = 0.1;

/** Divides one work budget among `jobCount` jobs. */
export class FixFinder {
  readonly #workBudget = new WorkBudget();
  #remainingCount: number;

  constructor(jobCount: number) {
    this.#remainingCount = jobCount;
  }

  get isDone(): boolean {
    return this.#remainingCount <= 0 || this.#workBudget.isExhausted;
  }

  /** `simulation` is at `explanation.at`; or, if `isUnsubmitted`, before that time and without the job. */
  addFixes(simulation: Simulation, explanation: JobExplanation, isUnsubmitted = false): JobExplanation {
    if (this.isDone || explanation.blockers.length === 0) return explanation;
    return {
      ...explanation,
      fixSearch: searchFixes(
        simulation,
        explanation,
        isUnsubmitted,
        this.#workBudget.createShare(this.#remainingCount--),
      ),
    };
  }
}

interface VerifiedFix {
  readonly trial: Trial;
  readonly fix: Fix;
}

function searchFixes(
  simulation: Simulation,
  explanation: JobExplanation,
  isUnsubmitted: boolean,
  workBudget: WorkBudget,
): FixSearchResult {
  const { spec, job: ref, effectiveRequest, prediction, blockers, caveats } = explanation;
  const at = roundUp(explanation.at + 1, MINUTE);
  const baselineStart = prediction.start ?? Infinity;
  const latestStart = baselineStart - MINUTE;
  if (latestStart < at || spec.request.sbatchErrors !== undefined) return { fixes: [] };
  const context = new QueryContext(workBudget.fork(simulation).runUntil(at - 1));
  const isQueued = !isUnsubmitted && explanation.verdict !== 'rejected';
  const job = isQueued ? findLiveJob(context.state, ref) : undefined;
  if (isQueued && !job?.isPending) return { fixes: [] };
  const target: FixTarget = job
    ? { ...createQueuedTarget(context, at, job, ref), caveats }
    : { context, at, ref, spec, job, request: spec.request, blockers, caveats };
  const runner = new TrialRunner(target);
  const candidateGroups = listCandidateGroups(target, workBudget.createShare(4));
  const timeLimitTrial =
    effectiveRequest && findFittingLimit(runner, effectiveRequest.timeLimitMin, latestStart, workBudget);
  const getLatestStart = ({ kind, isForConcurrency }: FixCandidate): Instant => {
    if (isForConcurrency) return baselineStart;
    if (kind !== 'cancel') return latestStart;
    return Math.min(latestStart, at + Math.floor((baselineStart - at) * (1 - MIN_CANCEL_GAIN)));
  };
  // Two shares remain for the deadlines and costs.
  let untriedCount = candidateGroups.flat().length + 2;
  const verified = candidateGroups.flatMap((candidateGroup) =>
    selectBestFix(target, candidateGroup, getLatestStart(candidateGroup[0]), (candidate, startBy) =>
      runner.run(candidate, startBy, workBudget.createShare(untriedCount--)),
    ),
  );
  const usefulFixes = verified.flatMap((verifiedFix) => addConcurrency(runner, verifiedFix, latestStart, workBudget));
  const ranked = rankFixes(
    timeLimitTrial === undefined ? usefulFixes : [...usefulFixes, describeTrial(target, timeLimitTrial)],
  );
  if (ranked.length === 0) return { fixes: [], searchedTo: runner.searchedTo };
  const baseline = workBudget.fork(context.simulation);
  const fixes = ranked.map(({ trial, fix }, index): Fix => {
    const shareCount = 2 * (ranked.length - index);
    const deadline = findDeadline(
      runner,
      trial,
      { latestStart: fix.isForConcurrency ? baselineStart : latestStart, isExpiring: trial === timeLimitTrial },
      workBudget.createShare(shareCount),
    );
    const runCosts = listRunCosts(target, trial, baseline, workBudget.createShare(shareCount));
    const caveats = [...fix.caveats, ...listSensitivityCaveats(target, trial, workBudget)];
    return { ...fix, deadline, costs: [...fix.costs, ...findTimeLimitResets(target, trial), ...runCosts], caveats };
  });
  return { fixes, searchedTo: runner.searchedTo };
}

function describeTrial(target: FixTarget, trial: Trial): VerifiedFix {
  const { candidate, steps, start } = trial;
  const costs = [...listRequestCosts(target, trial), ...listImmediateCosts(target, trial)];
  const caveats = listAddedCaveats(target, trial);
  return { trial, fix: { ...candidate, ...steps, start, changes: listQuantityChanges(target, trial), costs, caveats } };
}

/** Among the candidates with the fewest commands, the first with the earliest start. */
function selectBestFix(
  target: FixTarget,
  candidateGroup: readonly FixCandidate[],
  latestStart: Instant,
  runTrial: (candidate: FixCandidate, startBy: Instant) => Trial | undefined,
): VerifiedFix[] {
  const countCommands = ({ commands = [] }: FixCandidate): number => commands.length;
  const getEffects = ({ changes, costs, caveats }: Fix): string => JSON.stringify([changes, costs, caveats]);
  let best: VerifiedFix | undefined;
  for (const candidate of candidateGroup) {
    const { partitions, qos, account } = candidate.edit?.request ?? {};
    const name =
      candidate.isCompound || candidate.by === 'admin' ? undefined : (partitions?.[0] ?? qos ?? account ?? undefined);
    const isBestFinal =
      best && (best.fix.start <= best.fix.at || countCommands(candidate) > countCommands(best.trial.candidate));
    if (isBestFinal && name === undefined) break;
    const trial = runTrial(candidate, best?.fix.start ?? latestStart);
    if (trial === undefined) continue;
    const verified = describeTrial(target, trial);
    if (mayBeDenied(target, verified.fix)) continue;
    if (best === undefined || trial.start < best.fix.start) best = verified;
    else if (name !== undefined && getEffects(verified.fix) === getEffects(best.fix))
      best = { ...best, fix: { ...best.fix, alternatives: [...(best.fix.alternatives ?? []), name] } };
  }
  return best === undefined ? [] : [best];
}

/** Keeps an edit of all pending tasks if the queried task starts by `latestStart`, or if more tasks run at once. */
function addConcurrency(
  runner: TrialRunner,
  verified: VerifiedFix,
  latestStart: Instant,
  workBudget: WorkBudget,
): VerifiedFix[] {
  const { trial, fix } = verified;
  if (!fix.isForConcurrency) return [verified];
  const { ref } = runner.target;
  const time = Math.max(trial.fork.now, fix.start + runner.roundSec);
  const countRunning = ({ state }: Simulation): number =>
    [...new Set([ref.id, trial.ref.id])].reduce(
      (sum, id) => sum + (findSubmission(state, { id })?.runningCount ?? 0),
      0,
    );
  const from = countRunning(runner.getBaseline(time + 1, workBudget));
  const to = countRunning(trial.fork.runUntil(time));
  if (to > from) return [{ trial, fix: { ...fix, concurrency: { from, to } } }];
  return fix.start <= latestStart ? [verified] : [];
}

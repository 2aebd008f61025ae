// The time limit with which a job ends before its nodes are needed by a planned job or a reservation.
import { type Instant, MINUTE, YEAR_MIN } from '../../model/units.ts';
import { findPartitionPoint } from '../../util/search.ts';
import type { WorkBudget } from '../work-budget.ts';
import { VALIDITY_MIN } from './deadline.ts';
import type { FixTarget } from './target.ts';
import type { Trial, TrialRunner } from './trial.ts';

/** Round time limits are multiples of `stepMin` up to `maxMin`. */
const ROUND_LIMITS = [
  { maxMin: 30, stepMin: 5 },
  { maxMin: 12 * 60, stepMin: 15 },
  { maxMin: 7 * 24 * 60, stepMin: 60 },
  { maxMin: YEAR_MIN, stepMin: 24 * 60 },
];

/** Real nodes become free a little after their jobs end. */
const MARGIN_MIN = 5;

/** The round time limits from `minMin` to `maxMin`, in ascending order. */
export function listRoundLimits(minMin: number, maxMin: number): number[] {
  const limits: number[] = [];
  let limitMin = 0;
  for (const range of ROUND_LIMITS) {
    while (limitMin + range.stepMin <= Math.min(range.maxMin, maxMin)) {
      limitMin += range.stepMin;
      if (limitMin >= minMin) limits.push(limitMin);
    }
  }
  return limits;
}

/** The times at which a planned job or a reservation needs the job's nodes. */
export function listConflictTimes({ blockers }: FixTarget): Instant[] {
  return blockers.flatMap((blocker) =>
    blocker.cause === 'promised' || blocker.cause === 'reserved' ? [blocker.start] : [],
  );
}

/** The longest round limit below `currentMin` that works for `VALIDITY_MIN`, or else the longest that works now. */
export function findFittingLimit(
  runner: TrialRunner,
  currentMin: number,
  latestStart: Instant,
  workBudget: WorkBudget,
): Trial | undefined {
  const { target } = runner;
  const minMin = target.request.timeMinMin ?? 0;
  const lastConflict = Math.max(target.at, ...listConflictTimes(target));
  // Nodes that are busy now may become free before a reservation starts.
  const reservedAt = Math.min(
    ...target.blockers.map((blocker) => (blocker.cause === 'reserved' ? blocker.start : Infinity)),
  );
  const runTrial = (timeLimitMin: number, startBy: Instant, at: Instant): Trial | undefined =>
    runner.run({ kind: 'time', by: 'user', edit: { request: { timeLimitMin } } }, startBy, workBudget, at);
  const findLongestLimit = (at: Instant): Trial | undefined => {
    const maxMin = Math.min(currentMin - 1, (lastConflict - at) / MINUTE);
    const [shortestMin] = listRoundLimits(minMin, maxMin);
    if (shortestMin === undefined) return undefined;
    const startBy = Math.min(latestStart, Math.max(at + runner.roundSec, reservedAt < Infinity ? reservedAt : 0));
    let longest = runTrial(shortestMin, startBy, at);
    if (longest === undefined) return undefined;
    const sameStartBy = Math.min(latestStart, Math.max(longest.start, at + runner.roundSec));
    const isDeferred = longest.start > at + runner.roundSec;
    const intervalMin = isDeferred ? (reservedAt - longest.start) / MINUTE - MARGIN_MIN : Infinity;
    const limits = listRoundLimits(minMin, Math.min(maxMin, intervalMin));
    const isTooLong = (index: number): boolean => {
      const trial = runTrial(limits[index], sameStartBy, at);
      longest = trial ?? longest;
      return trial === undefined;
    };
    // The longest limit usually works, so it is tried before the binary search.
    if (limits.length > 1 && isTooLong(limits.length - 1))
      findPartitionPoint(limits.length - 2, (index) => isTooLong(index + 1));
    return longest;
  };
  const delayedTrial = findLongestLimit(target.at + VALIDITY_MIN * MINUTE);
  return (
    (delayedTrial && runner.simulate(delayedTrial.candidate, Math.min(latestStart, delayedTrial.start), workBudget)) ??
    findLongestLimit(target.at)
  );
}

// Verifies that a fix still works when it is applied late.

import { type Instant, MINUTE } from '../../model/units.ts';
import { findPartitionPoint } from '../../util/search.ts';
import { WorkBudget } from '../work-budget.ts';
import type { Trial, TrialRunner } from './trial.ts';

/** A fix without a deadline is valid for at least this long. */
export const VALIDITY_MIN = 15;

/** How far the deadline of a time limit is searched for, if the limit is chosen to fit an interval. */
const MAX_DEADLINE_MIN = 60;

/**
 * The last whole minute up to which the fix can be applied so that the job starts later by at most that delay and one
 * scheduler round, and still by `latestStart`. Undefined if that holds for `VALIDITY_MIN`, unless `isExpiring` is set.
 */
export function findDeadline(
  runner: TrialRunner,
  { candidate, steps: { at }, start }: Trial,
  { latestStart, isExpiring }: { readonly latestStart: Instant; readonly isExpiring: boolean },
  workBudget: WorkBudget,
): Instant | undefined {
  const isValid = (delayMin: number): boolean => {
    const time = at + delayMin * MINUTE;
    const startBy = Math.min(latestStart, start + delayMin * MINUTE + runner.roundSec);
    // `startBy` bounds the work. A truncated trial would give a false deadline.
    return runner.simulate(candidate, startBy, new WorkBudget(Infinity, workBudget), time) !== undefined;
  };
  const maxDelayMin = isExpiring ? MAX_DEADLINE_MIN : VALIDITY_MIN;
  let validMin = 0;
  for (const delayMin of listDelaysToTest(runner, at, maxDelayMin, workBudget)) {
    const isRequired = delayMin === VALIDITY_MIN;
    if (workBudget.isExhausted && !isRequired) continue;
    if (isValid(delayMin)) {
      validMin = delayMin;
      continue;
    }
    const extraMin = findPartitionPoint(
      delayMin - validMin - 1,
      (index) => workBudget.isExhausted || !isValid(validMin + index + 1),
    );
    return at + (validMin + extraMin) * MINUTE;
  }
  return isExpiring ? at + validMin * MINUTE : undefined;
}

/** Validity is not monotonic in the delay, so the minutes before and after each change of the cluster are tested too. */
function listDelaysToTest(runner: TrialRunner, at: Instant, maxDelayMin: number, workBudget: WorkBudget): number[] {
  const delays = new Set([VALIDITY_MIN, maxDelayMin]);
  if (workBudget.isExhausted) return [...delays];
  const fork = workBudget.fork(runner.getBaseline(at, workBudget));
  const getChangeKey = (): string =>
    `${fork.state.lastJobActivityTime} ${fork.state.runningJobs.size} ${fork.state.version}`;
  let key = getChangeKey();
  // A fix that is applied just after a priority calculation waits longest for the next one.
  if (fork.state.cluster.weights.isMultifactor) delays.add(Math.ceil((fork.state.nextTick - at) / MINUTE));
  while (!workBudget.isExhausted && workBudget.advance(fork, at + maxDelayMin * MINUTE)) {
    if (getChangeKey() === key) continue;
    key = getChangeKey();
    const delayMin = Math.floor((fork.now - at) / MINUTE);
    delays.add(delayMin).add(delayMin + 1);
  }
  return [...delays].filter((delayMin) => delayMin > 0 && delayMin <= maxDelayMin).sort((a, b) => a - b);
}

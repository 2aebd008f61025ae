import {
  type AssertionCheck,
  AssertionChecker,
  addBlockedJob,
  type GoalCheck,
  selectAssertions,
} from '../assertions/evaluate.ts';
import { findFix } from '../assertions/fix.ts';
import { shrinkTrial } from '../assertions/shrink.ts';
import { toCaveatData } from '../model/caveat.ts';
import type { Scenario } from '../model/scenario.ts';
import {
  type AssertionData,
  createAssertionData,
  type FailureDetails,
  type TestData,
} from '../report/assertions/test-data.ts';
import { formatJobRef } from '../slurm/sbatch/dependency.ts';
import { assertOptions, assertScenario } from './arguments.ts';
import { compareLimits, listPolicyCaveats } from './limits.ts';
import { why } from './why.ts';

export interface TestOptions {
  /** The seed of the random part of the search. The default is the scenario's. */
  readonly seed?: number;
  /** The approximate maximum number of submissions to simulate for each asserted amount. */
  readonly budget?: number;
  readonly onProgress?: (checkedCount: number, assertionCount: number) => void;
}

/** Checks the scenario's `assertions`. Throws BadValue if it has none. */
export function test(scenario: Scenario, options: TestOptions = {}): TestData {
  assertScenario(scenario);
  assertOptions(options, { seed: 'a whole number', budget: 'a whole number', onProgress: 'a function' });
  const { onProgress, ...searchOptions } = options;
  const checker = new AssertionChecker(scenario, searchOptions);
  const checks = selectAssertions(scenario).map((assertion, index, assertions) => {
    const check = checker.check(assertion);
    onProgress?.(index + 1, assertions.length);
    return check;
  });
  const results = checks.map(
    (check): AssertionData =>
      createAssertionData(check, check.passed ? {} : analyzeFailure(check, checker, checks), scenario),
  );
  const caveats = [...listPolicyCaveats([scenario]), ...checker.caveats.map(toCaveatData)];
  return { assertions: results, seed: checker.options.seed, caveats };
}

function analyzeFailure(
  check: AssertionCheck,
  checker: AssertionChecker,
  checks: readonly AssertionCheck[],
): FailureDetails {
  if (check.kind === 'outcome') return explainLastJob(check.example);
  if (check.kind === 'wait') {
    const { job } = check;
    return job === undefined ? {} : { jobId: formatJobRef({ id: job.spec.id, task: job.task }) };
  }
  const [goalCheck] = check.goals;
  if (check.assertion.kind === 'max') return analyzeViolation(goalCheck, check.assertion.name, checker, checks);
  const trial = goalCheck.best && addBlockedJob(goalCheck.best.search);
  return trial === undefined ? {} : explainLastJob(trial.simulation.scenario, trial.simulation.now);
}

function explainLastJob(example: Scenario, at?: number): FailureDetails {
  const [explanation] = why(example, { jobs: [example.jobs[example.jobs.length - 1].id], at });
  return { example, explanation };
}

function analyzeViolation(
  { goal, best }: GoalCheck,
  name: string,
  { scenario, options }: AssertionChecker,
  checks: readonly AssertionCheck[],
): FailureDetails {
  if (best === undefined) return {};
  const trial = shrinkTrial(best.search.runner, best.trial, goal.amount);
  const fix = findFix(scenario, goal, name, trial, options);
  const details = { example: trial.simulation.scenario, amount: trial.amount };
  if (fix === undefined) return details;
  const weakened = listWeakenedSettings(scenario, fix.scenario);
  const editedChecker = new AssertionChecker(fix.scenario, options);
  const breaks = checks
    .filter(({ passed, assertion }) => passed && (assertion.kind !== 'max' || weakened.length > 0))
    .filter(({ assertion }) => !editedChecker.check(assertion).passed)
    .map(({ assertion }) => assertion.name);
  return { ...details, fix: { set: fix.assignments, isComplete: fix.isComplete, weakened, breaks } };
}

/** A new limit may mask an old one, and a partition's new QOS replaces the limits of its old one. */
function listWeakenedSettings(before: Scenario, after: Scenario): string[] {
  const settings = compareLimits(before, after).changes.flatMap((change) =>
    change.kind === 'limit' && change.before && change.before.limit < (change.after?.limit ?? Infinity)
      ? change.before.setting
      : [],
  );
  return [...new Set(settings)];
}

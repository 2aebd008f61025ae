import { type Comparison, compareRuns, type Policy } from '../study/compare.ts';
import { computeHistoryMatch } from '../study/evidence.ts';
import { DEFAULT_AIM } from '../study/metrics.ts';
import { rankPolicies } from '../study/ranking.ts';
import { assertArgument, assertOptions, assertScenario } from './arguments.ts';
import { findIntroducedFindings } from './policy-findings.ts';
import { STUDY_OPTION_TYPES, Study, type StudyPlanOptions } from './study.ts';

/** The first policy is the baseline. */
export function compare(policies: readonly Policy[], options: StudyPlanOptions = {}): Comparison {
  const { study, summarize } = planComparison(policies, options);
  study.runTasks();
  return summarize();
}

/** `compare` before its runs. `summarize` requires the result of every task. */
export function planComparison(
  policies: readonly Policy[],
  options: StudyPlanOptions,
): { study: Study; summarize: () => Comparison } {
  assertArgument('policies', policies, 'a list of objects');
  if (policies.length < 2) throw new TypeError('policies must hold a baseline, and at least one more');
  for (const { name, title = '', scenario } of policies) {
    assertArgument("a policy's name", name, 'a string');
    assertArgument("a policy's title", title, 'a string');
    assertScenario(scenario);
  }
  assertOptions(options, STUDY_OPTION_TYPES);
  const study = new Study(
    policies.map(({ name }) => name),
    (index) => policies[index].scenario,
    options,
  );
  const summarize = (): Comparison => {
    const context = {
      design: study.design,
      aim: options.aim ?? DEFAULT_AIM,
      replay: computeHistoryMatch(study.baseline),
      faults: findIntroducedFindings(study.baseline, policies.slice(1)),
    };
    return { ...compareRuns(study.policies, context), ranking: rankPolicies(policies, study.policies, context) };
  };
  return { study, summarize };
}

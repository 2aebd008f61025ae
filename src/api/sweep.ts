import { AssertionChecker, selectAssertions } from '../assertions/evaluate.ts';
import type { Scenario } from '../model/scenario.ts';
import { computeHistoryMatch, type HistoryMatch } from '../study/evidence.ts';
import { countGridPoints, listGridPoints, listPointOverrides, listPointSettings, parseAxes } from '../study/grid.ts';
import { DEFAULT_AIM } from '../study/metrics.ts';
import { parseRequirement, type Requirement } from '../study/requirements.ts';
import { rankSweep, type Sweep } from '../study/sweep.ts';
import { BadValue } from '../util/bad-value.ts';
import { assertArgument, assertOptions } from './arguments.ts';
import { createScenarioSource, SCENARIO_OPTION_TYPES, type ScenarioOptions, type ScenarioSource } from './load.ts';
import { findIntroducedFindings } from './policy-findings.ts';
import { PolicyLoader } from './policy-loader.ts';
import { checkRunCount, STUDY_OPTION_TYPES, Study, type StudyPlanOptions } from './study.ts';

export interface SweepOptions extends ScenarioOptions, StudyPlanOptions {
  /** As `--vary`: `qos.ga-1gpu.MaxTRESPerUser=gres/gpu=2,3,4`. */
  readonly vary?: readonly string[];
  /** As `--require`: `group:p95-wait<=baseline`. */
  readonly require?: readonly string[];
}

export interface SweepPlan {
  readonly study: Study;
  /** Together with the code of slurmsim, a policy and a seed, these determine the result of a run. */
  readonly inputs: readonly string[];
  /** Requires the result of every task. */
  readonly summarize: () => Sweep;
}

/** `name` is as for `load`, since each point of the grid is loaded with its own settings. */
export function sweep(name: string, options: SweepOptions = {}): Sweep {
  const { study, summarize } = planSweep(name, options);
  study.runTasks();
  return summarize();
}

/** `sweep` before its runs. */
export function planSweep(name: string, options: SweepOptions, source?: ScenarioSource): SweepPlan {
  assertArgument('name', name, 'a string');
  assertOptions(options, {
    ...SCENARIO_OPTION_TYPES,
    ...STUDY_OPTION_TYPES,
    vary: 'a list of strings',
    require: 'a list of strings',
  });
  const { set = [], vary = [], aim = DEFAULT_AIM } = options;
  const axes = parseAxes(vary, set);
  const requirements = options.require?.map(parseRequirement) ?? [];
  checkRunCount(countGridPoints(axes));
  const loader = new PolicyLoader(name, options, source ?? createScenarioSource(options));
  const grid = listGridPoints(axes);
  const overrides = grid.map((point) => listPointOverrides(axes, point, set));
  const names = grid.map((point) => listPointSettings(axes, point).join(' ') || name);
  const study = new Study(names, (index) => loader.load(name, overrides[index].set, overrides[index].vary), options);
  for (const requirement of requirements) checkRequirement(requirement, study.baseline);
  const listFailedAssertions = (index: number, assertionNames: readonly string[] | undefined): string[] => {
    const checker = new AssertionChecker(study.getScenario(index));
    return selectAssertions(checker.scenario, assertionNames).flatMap((assertion) =>
      checker.check(assertion).passed ? [] : assertion.name,
    );
  };
  const { baseline, design } = study;
  const summarize = (): Sweep => {
    // Checking every point would cost too much, so the last one, which differs on every axis, stands for them.
    const lastIndex = names.length - 1;
    const faults = findIntroducedFindings(baseline, [
      { name: names[lastIndex], scenario: study.getScenario(lastIndex) },
    ]);
    const replay = matchHistory(baseline, () => loader.load(name, overrides[0].set));
    return rankSweep(
      study.policies,
      axes,
      { design, aim, replay, faults },
      requirements.length > 0 ? { requirements, listFailedAssertions } : undefined,
    );
  };
  // The number of seeds is left out, so that a sweep can be given more.
  const inputs = [JSON.stringify([overrides, { ...design, seeds: 0 }]), ...loader.listFileTexts()];
  return { study, inputs, summarize };
}

/** Rejects a requirement that would pass without testing anything. */
function checkRequirement(requirement: Requirement, baseline: Scenario): void {
  if (requirement.kind === 'assertions') selectAssertions(baseline, requirement.names);
  else if (requirement.by === 'group' && baseline.jobs.every(({ group }) => !group))
    throw new BadValue('--require: no job has a group, which only a workload gives', 'use account: or user: instead');
}

/** The first point should be the policy under which the trace was recorded; if it is not, the scenario itself may be. */
function matchHistory(baseline: Scenario, loadUnvaried: () => Scenario): HistoryMatch | undefined {
  const match = computeHistoryMatch(baseline);
  if (match?.isClose !== false) return match;
  const unvaried = computeHistoryMatch(loadUnvaried());
  return unvaried?.isClose ? unvaried : match;
}

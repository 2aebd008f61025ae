import { lintScenario } from '../explain/lint/lint.ts';
import { isMisreadSetting } from '../explain/lint/misread-settings.ts';
import { type CaveatData, toCaveatData } from '../model/caveat.ts';
import type { Scenario } from '../model/scenario.ts';
import { createLintData, type Fault } from '../report/lint/lint-data.ts';
import { parseLintCodes } from '../scenario/sections/lint.ts';
import { assertOptions, assertScenario } from './arguments.ts';

export interface LintOptions {
  /** The codes of the findings to leave out. */
  readonly ignore?: readonly string[];
}

export function lint(scenario: Scenario, options: LintOptions = {}): Fault[] {
  return computeLint(scenario, options).faults;
}

/** `caveats` is what lint could not check. One on some jobs says nothing of the policy, and a misread value is a finding. */
export function computeLint(scenario: Scenario, options: LintOptions): { faults: Fault[]; caveats: CaveatData[] } {
  assertScenario(scenario);
  assertOptions(options, { ignore: 'a list of strings' });
  const ignoredCodes = options.ignore?.flatMap(parseLintCodes) ?? [];
  const caveats = scenario.caveats.filter((caveat) => caveat.jobs === undefined && !isMisreadSetting(caveat));
  const findings = lintScenario(scenario, (caveat) => caveats.push(caveat)).filter(
    ({ code }) => !ignoredCodes.includes(code),
  );
  return { faults: createLintData(findings, scenario), caveats: caveats.map(toCaveatData) };
}

// Finds settings that close the gap which a counterexample shows.
import type { Scenario } from '../model/scenario.ts';
import { listFixCandidates } from './fix-candidates.ts';
import type { Goal } from './goal.ts';
import { RouteTable } from './routes.ts';
import { type SearchOptions, searchGoal } from './search.ts';
import type { SettingEdit } from './setting-edit.ts';
import { createEmptyScenario, type SearchLog, type Trial, TrialRunner } from './trial.ts';

export interface Fix {
  /** Each is `PATH=VALUE`, as `--set` takes it. */
  readonly assignments: readonly string[];
  /** The scenario with those settings. */
  readonly scenario: Scenario;
  /** True if a new search finds no counterexample; false if the settings stop only the ones that were found. */
  readonly isComplete: boolean;
}

/** A site may have several gaps, each of which needs a setting. */
const MAX_ROUND_COUNT = 4;
const MAX_SEARCHED_CANDIDATE_COUNT = 3;

function applyEdits(scenario: Scenario, edits: readonly SettingEdit[]): Scenario {
  return edits.reduce((edited, { apply }) => apply(edited), scenario);
}

/** Undefined if no candidate stops `counterexample`. */
export function findFix(
  scenario: Scenario,
  goal: Goal,
  name: string,
  counterexample: Trial,
  options: SearchOptions,
): Fix | undefined {
  const log: SearchLog = { submissionCount: 0, caveats: new Map() };
  const createTable = (edits: readonly SettingEdit[]): RouteTable =>
    new RouteTable(applyEdits(scenario, edits), goal.assertion.users ?? []);
  const createFix = (edits: readonly SettingEdit[], isComplete: boolean): Fix => ({
    assignments: [...new Set(edits.map(({ assignment }) => assignment))],
    scenario: applyEdits(scenario, edits),
    isComplete,
  });
  let [appliedEdits, trial]: [readonly SettingEdit[], Trial] = [[], counterexample];
  for (let round = 0; round < MAX_ROUND_COUNT; round++) {
    const { steps, simulation } = trial;
    const stopsTrial = (edits: readonly SettingEdit[]): boolean => {
      const runner = new TrialRunner(createEmptyScenario(applyEdits(simulation.scenario, edits)), goal, log);
      return (runner.replay(steps)?.amount ?? 0) < goal.amount;
    };
    const candidates = listFixCandidates(applyEdits(scenario, appliedEdits), trial, goal, name);
    let firstResult: [readonly SettingEdit[], Trial] | undefined;
    for (const edits of candidates.values().filter(stopsTrial).take(MAX_SEARCHED_CANDIDATE_COUNT)) {
      const allEdits = [...appliedEdits, ...edits];
      const { hasReachedGoal, best } = searchGoal(createTable(allEdits), goal, log, options);
      if (!hasReachedGoal || best === undefined) return createFix(allEdits, true);
      firstResult ??= [allEdits, best.trial];
    }
    if (firstResult === undefined) break;
    [appliedEdits, trial] = firstResult;
  }
  return appliedEdits.length === 0 ? undefined : createFix(appliedEdits, false);
}

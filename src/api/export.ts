import type { Scenario } from '../model/scenario.ts';
import { type Exported, exportScenario as exportFiles } from '../scenario/export/export.ts';
import { assertScenario } from './arguments.ts';

export function exportScenario(scenario: Scenario): Exported {
  assertScenario(scenario);
  return exportFiles(scenario);
}

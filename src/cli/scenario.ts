// Opens the scenario that a command names, with the command's options applied.

import { type ScenarioOptions as ApiScenarioOptions, loadFromSource, type ScenarioSource } from '../api/load.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { validateQueryTime } from '../scenario/time-bounds.ts';
import { parseTime } from '../slurm/scenario-time.ts';
import { BadValue } from '../util/bad-value.ts';
import { readText } from './input.ts';
import type { ScenarioOptions } from './options.ts';
import { resolveScenarioPath } from './scenario-name.ts';
import { printNote } from './terminal.ts';
import { UsageError } from './usage-error.ts';

/** Files, standard input and the bundled scenarios. */
export const FILE_SOURCE: ScenarioSource = { resolvePath: resolveScenarioPath, read: readText };

export function toApiOptions({ set, trace, seed }: ScenarioOptions): ApiScenarioOptions {
  return { set, trace, seed, onNote: printNote };
}

export function openScenario(name: string, options: ScenarioOptions): Scenario {
  return loadFromSource(name, toApiOptions(options), FILE_SOURCE);
}

/** The value of an option such as `--at`. */
export function parseTimeOption(option: string, text: string | undefined, scenario: Scenario): Instant | undefined {
  if (text === undefined) return undefined;
  try {
    return validateQueryTime(parseTime(text, scenario), scenario);
  } catch (error) {
    throw error instanceof BadValue ? new UsageError(`${option}: ${error.message}`, error.help) : error;
  }
}

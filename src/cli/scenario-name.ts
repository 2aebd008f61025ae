// Resolves a SCENARIO argument to a file, or else to a bundled scenario.

import { existsSync, statSync } from 'node:fs';
import { BUNDLED_SCENARIOS, type BundledScenario } from '../scenario/bundled.ts';
import { joinShellArgs } from '../slurm/getopt.ts';
import { findClosestMatch } from '../util/bad-value.ts';
import { STANDARD_STREAM } from './options.ts';
import { UsageError } from './usage-error.ts';

export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
  } catch {
    // `readText` reports the cause.
    return true;
  }
}

export function isScenarioName(name: string): boolean {
  return name === STANDARD_STREAM || isFile(name) || BUNDLED_SCENARIOS.some((scenario) => scenario.name === name);
}

/** Returns the path for `readText`. */
export function resolveScenarioPath(name: string): string {
  if (name === STANDARD_STREAM || isFile(name)) return name;
  if (!isScenarioName(name) && existsSync(name))
    throw new UsageError(
      `${name} is a directory, and not a scenario file`,
      `if it has Slurm's files, create a scenario with \`${joinShellArgs(['slurmsim', 'import', name])} -o cluster.yaml\``,
    );
  return findBundled(name, `${name} is neither a file nor a bundled scenario`).path;
}

export function findBundled(name: string, errorMessage: string): BundledScenario {
  const found = BUNDLED_SCENARIOS.find((scenario) => scenario.name === name);
  if (found) return found;
  const suggestion = findClosestMatch(
    name,
    BUNDLED_SCENARIOS.map((scenario) => scenario.name),
  );
  throw new UsageError(
    errorMessage,
    `${suggestion ? `did you mean '${suggestion}'? ` : ''}\`slurmsim examples\` lists the bundled ones`,
  );
}

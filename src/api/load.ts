// Loads scenarios. The caller supplies file access, since it may have no file system.

import type { Scenario } from '../model/scenario.ts';
import { findBundledPath, findBundledText } from '../scenario/bundled.ts';
import { type LoadOptions, loadScenario } from '../scenario/load.ts';
import { assertArgument, assertOptions, createCheckedReader } from './arguments.ts';

export interface ScenarioOptions {
  /** Returns the text of the scenario and of the files that it names. Without it, only bundled ones can be read. */
  readonly read?: (path: string) => string;
  /** As `--set`: `qos.ga-1gpu.MaxTRESPerUser=gres/gpu=4`. */
  readonly set?: readonly string[];
  /** The paths of YAML files that are merged into the scenario, as if each extended it. */
  readonly overlay?: readonly string[];
  readonly trace?: string;
  readonly seed?: number;
  /** Receives each note that the command would print. */
  readonly onNote?: (note: string) => void;
}

/** The file name, in diagnostics, of a scenario that is given as text. */
const TEXT_PATH = '<scenario>';

function rejectRead(path: string): never {
  throw new Error(`${path} is not a bundled scenario, and no read function was given`);
}

export const SCENARIO_OPTION_TYPES = {
  read: 'a function',
  set: 'a list of strings',
  overlay: 'a list of strings',
  trace: 'a string',
  seed: 'a whole number',
  onNote: 'a function',
} as const;

/** How scenarios are found and read. */
export interface ScenarioSource {
  /** Returns the path of the scenario `name`. */
  readonly resolvePath: (name: string) => string;
  readonly read: LoadOptions['read'];
}

/** Bundled scenarios, and other files through `read`. */
export function createScenarioSource({ read = rejectRead }: ScenarioOptions): ScenarioSource {
  const readText = createCheckedReader(read);
  return {
    resolvePath: (name) => findBundledPath(name) ?? name,
    read: (path) => findBundledText(path) ?? readText(path),
  };
}

export function createLoadOptions(
  { set, overlay, trace, seed }: ScenarioOptions,
  { read }: ScenarioSource,
): LoadOptions {
  return { set, overlay, trace, seed, read, resolve: findBundledPath };
}

export function loadFromSource(name: string, options: ScenarioOptions, source: ScenarioSource): Scenario {
  const { scenario, notes } = loadScenario(source.resolvePath(name), createLoadOptions(options, source));
  for (const note of notes) options.onNote?.(note);
  return scenario;
}

/** A bundled scenario, or a file through `read`. Throws ScenarioError if it is invalid. */
export function load(name: string, options: ScenarioOptions = {}): Scenario {
  assertArgument('name', name, 'a string');
  assertOptions(options, SCENARIO_OPTION_TYPES);
  return loadFromSource(name, options, createScenarioSource(options));
}

/** A scenario from YAML or JSON text. */
export function parse(text: string, options: ScenarioOptions = {}): Scenario {
  assertArgument('text', text, 'a string');
  assertOptions(options, SCENARIO_OPTION_TYPES);
  const { read = rejectRead } = options;
  return load(TEXT_PATH, { ...options, read: (path) => (path === TEXT_PATH ? text : read(path)) });
}

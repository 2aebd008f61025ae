import type { Scenario } from '../model/scenario.ts';
import type { InputOptions } from '../scenario/import/input-files.ts';
import { relocateSources } from '../scenario/import/source-lines.ts';
import { assertArgument, assertOptions } from './arguments.ts';
import { importScenario } from './import.ts';
import { load, SCENARIO_OPTION_TYPES, type ScenarioOptions } from './load.ts';

export interface SlurmFileOptions extends Omit<ScenarioOptions, 'read'>, Pick<InputOptions, 'listDirectory'> {
  readonly read: NonNullable<ScenarioOptions['read']>;
}

/** The file name, in diagnostics, of the scenario that the files give. */
const IMPORTED_PATH = '<imported>';

/** `importScenario` and `load` in one step. Results refer to the lines of Slurm's own files. */
export function loadSlurmFiles(paths: readonly string[], options: SlurmFileOptions): Scenario {
  assertOptions(options, { ...SCENARIO_OPTION_TYPES, listDirectory: 'a function' });
  assertArgument('read', options.read, 'a function');
  const { listDirectory, ...loadOptions } = options;
  const textByPath = new Map<string, string>();
  const read = (path: string): string => textByPath.getOrInsertComputed(path, options.read);
  const { text, notes } = importScenario(paths, { read, listDirectory });
  let caveatTexts: string[] = [];
  try {
    const readFile = (path: string): string => (path === IMPORTED_PATH ? text : options.read(path));
    const scenario = load(IMPORTED_PATH, { ...loadOptions, read: readFile });
    caveatTexts = scenario.caveats.map(({ setting, message }) => `${setting}: ${message}`);
    return { ...scenario, sources: relocateSources(scenario.sources, IMPORTED_PATH, textByPath) };
  } finally {
    // A result lists its caveats itself. After an error, the notes may say which file is missing.
    for (const note of notes) if (!caveatTexts.includes(note)) options.onNote?.(note);
  }
}

// The scenarios that ship with slurmsim: `cfca` is scenarios/cfca/cfca.yaml, and `cfca/mpi` scenarios/cfca/mpi.yaml.

/** The text of each file by its path under scenarios/. The build inlines it, so that the CLI is one file. */
declare const BUNDLED_FILES: Readonly<Record<string, string>>;

const PREFIX = 'bundled:';

export interface BundledScenario {
  readonly name: string;
  /** The argument of `findBundledText`, and the file name in messages. */
  readonly path: string;
  readonly text: string;
  /** The file's first line, which is a comment. */
  readonly summary: string;
}

/** Sorted by name, so each cluster precedes its scenarios. */
export const BUNDLED_SCENARIOS: readonly BundledScenario[] = Object.entries(BUNDLED_FILES)
  .map(([file, text]) => ({
    name: file.replace(/\.yaml$/, '').replace(/^(.+)\/\1$/, '$1'),
    path: PREFIX + file,
    text,
    summary: text.slice('# '.length, text.indexOf('\n')),
  }))
  .sort((a, b) => (a.name < b.name ? -1 : 1));

export function findBundledPath(name: string): string | undefined {
  return BUNDLED_SCENARIOS.find((scenario) => scenario.name === name)?.path;
}

export function findBundledText(path: string): string | undefined {
  return BUNDLED_SCENARIOS.find((scenario) => scenario.path === path)?.text;
}

// Reads and merges a scenario's files, without interpreting their values.

import { checkSize, type FileLimit } from '../slurm/size-limits.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import type { Diagnostic } from './diagnostic.ts';
import { DiagnosticCollector } from './diagnostic-collector.ts';
import { mergeMappings } from './merge.ts';
import { canonicalizeKeys } from './section-table.ts';
import { includeSnapshotJobs } from './snapshot/overlay.ts';
import { copyLocation, createArgumentLocation, getStartLocation, Source } from './source.ts';
import {
  createMapping,
  createTree,
  expectText,
  getValue,
  KIND_DESCRIPTIONS,
  type Mapping,
  type PlainValue,
  type TreeValue,
} from './tree.ts';
import { parseYaml } from './yaml.ts';

export interface FileAccess {
  /** Returns a file's text, and may stop reading far beyond `limit`. Its errors are shown to the user. */
  readonly read: (path: string, limit?: FileLimit) => string;
  /** Returns the path for `read` of a bundled scenario. Called if `extends` is not a readable file. */
  readonly resolve?: (name: string) => string | undefined;
  /** The paths of further YAML files. Each is merged into the scenario as if it extended it. */
  readonly overlay?: readonly string[];
}

export interface ScenarioDocument {
  readonly root: Mapping;
  /** The errors found so far. `buildScenario` reports them together with its own. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Throws `BadValue` if `read` fails, so that the error is reported where `path` is referenced. */
export function readFile(path: string, { read }: FileAccess, limit?: FileLimit): string {
  try {
    return read(path, limit);
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    throw new BadValue(cause.includes(path) ? cause : `cannot read ${path}: ${cause}`);
  }
}

function openYaml(path: string, files: FileAccess): Source {
  return new Source(path, readFile(path, files, 'yamlLength'));
}

export function readDocument(path: string, files: FileAccess): ScenarioDocument {
  const diagnostics = new DiagnosticCollector();
  const source = diagnostics.readOrAbort(createArgumentLocation(path, ''), () => openYaml(path, files));
  return mergeBaseScenarios(parseYaml(source, diagnostics), files, diagnostics);
}

/** Creates a document from the data of `import` or `snapshot`. `name` is the file name in messages. */
export function createDocument(data: PlainValue, name: string, files: FileAccess): ScenarioDocument {
  return mergeBaseScenarios(createTree(data, createArgumentLocation(name, '')), files, new DiagnosticCollector());
}

function mergeBaseScenarios(
  rootValue: TreeValue,
  files: FileAccess,
  diagnostics: DiagnosticCollector,
): ScenarioDocument {
  const layers = [expectScenarioMapping(rootValue, diagnostics)];
  const visitedPaths = [rootValue.source.file];
  for (let base = getValue(layers[0], 'extends'); base !== undefined; base = getValue(layers[0], 'extends')) {
    const source = diagnostics.readOrAbort(base, () => readBase(base, visitedPaths, files));
    visitedPaths.push(source.file);
    layers.unshift(expectScenarioMapping(parseYaml(source, diagnostics), diagnostics));
  }
  for (const path of files.overlay ?? []) {
    const source = diagnostics.readOrAbort(createArgumentLocation(path, ''), () => openYaml(path, files));
    const layer = expectScenarioMapping(parseYaml(source, diagnostics), diagnostics);
    const base = layer.entries.get('extends');
    if (base !== undefined)
      diagnostics.abort(
        base,
        'a file that adds to a policy cannot extend another',
        'name this file alone, or remove `extends`',
      );
    // An error in the scenario as a whole is reported in the scenario's own file.
    layers.push({ ...layer, ...copyLocation(rootValue) });
  }
  const root = layers.reduce(
    (base, overlay) => mergeMappings(base, includeSnapshotJobs(base, overlay)),
    createMapping(rootValue),
  );
  return { root, diagnostics: diagnostics.errors };
}

/** Patterns of the files that users pass instead of a scenario, each with its help text. */
const OTHER_FILE_TYPE_HINTS: readonly (readonly [RegExp, string])[] = [
  [/^[ \t]*(?:NodeName|PartitionName)=/im, 'convert a slurm.conf to a scenario with `slurmsim import`'],
  [/^#SBATCH/m, 'test a job script with `slurmsim check SCENARIO SCRIPT`'],
  [/^.*\b(?:runtime|JobID)\b/i, 'pass a list of jobs after the scenario, as --trace FILE'],
];

function expectScenarioMapping(value: TreeValue, diagnostics: DiagnosticCollector): Mapping {
  const root = canonicalizeKeys(value, diagnostics);
  if (root.kind === 'map') return root;
  const help =
    OTHER_FILE_TYPE_HINTS.find(([pattern]) => pattern.test(value.source.text))?.[1] ??
    'a scenario is a YAML mapping with keys such as nodes, partitions and jobs';
  return diagnostics.abort(
    getStartLocation(value.source),
    `not a scenario: expected a mapping, got ${KIND_DESCRIPTIONS[root.kind]}`,
    help,
  );
}

function readBase(value: TreeValue, visitedPaths: readonly string[], files: FileAccess): Source {
  const name = expectText(value);
  checkSize('extendsDepth', visitedPaths.length + 1);
  const relativePath = value.source.resolvePath(name);
  let source: Source;
  try {
    source = openYaml(relativePath, files);
  } catch (error) {
    const bundledPath = files.resolve?.(name);
    if (bundledPath === undefined)
      throw new BadValue((error as Error).message, 'specify a path, or a name from `slurmsim examples`');
    source = openYaml(bundledPath, files);
  }
  if (!visitedPaths.includes(source.file)) return source;
  throw new BadValue(
    `${quoteInput(name)} extends itself: ${[...visitedPaths.slice(visitedPaths.indexOf(source.file)), source.file].join(' → ')}`,
  );
}

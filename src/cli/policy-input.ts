// Opens what `limits`, `lint` and `test` examine: a scenario, Slurm's own files, or else the live cluster.
import { basename } from 'node:path';
import { loadFromSource } from '../api/load.ts';
import type { Scenario } from '../model/scenario.ts';
import { findBundledPath } from '../scenario/bundled.ts';
import { memoize } from '../util/memoize.ts';
import { listDirectory, readText } from './input.ts';
import { STANDARD_STREAM } from './options.ts';
import { checkWritable } from './output.ts';
import { checkNoClusterOption, openCluster, type QueryOptions } from './query-input.ts';
import { FILE_SOURCE, toApiOptions } from './scenario.ts';
import { isFile } from './scenario-name.ts';

export const POLICY_HELP =
  "a scenario; or Slurm's files, as `import` takes them, and YAML files that add to them (default: the live cluster)";

/** A pipe can be read only once. */
const readOnce = memoize((path: string) => readText(path, 'yamlLength'));

const SLURM_FILE_NAME = /^topology\.yaml|\.(?:conf|lua)(?:\.gz)?$/;
const YAML_FILE_NAME = /\.(?:ya?ml|json)(?:\.gz)?$/i;
/** In YAML's block or flow style, or in JSON. */
const SECTION_KEY_PATTERN = /(?:^|[{,\uFEFF]) *"?(?:extends|nodes|assertions)"? *:/im;

/** A file with a name of neither kind is a scenario if it has a section, and so is a name that is no file. */
function isScenario(path: string): boolean {
  if (SLURM_FILE_NAME.test(basename(path))) return false;
  if (YAML_FILE_NAME.test(path) || (findBundledPath(path) !== undefined && !isFile(path))) return true;
  if (listDirectory(path) !== undefined) return false;
  return (!isFile(path) && path !== STANDARD_STREAM) || SECTION_KEY_PATTERN.test(readOnce(path));
}

/** Divides `paths` into policies. Each scenario is one; a directory or a slurm.conf starts one. */
export function splitPolicies(paths: readonly string[]): string[][] {
  const isMainInput = (path: string): boolean =>
    isScenario(path) ||
    listDirectory(path) !== undefined ||
    /^slurm\.conf/.test(basename(path)) ||
    /^\s*(?:SlurmctldHost|ControlMachine|ClusterName)\s*=/im.test(readOnce(path));
  const startIndices = paths.flatMap((path, index) => (isMainInput(path) ? index : [])).slice(1);
  return [0, ...startIndices].map((start, index) => paths.slice(start, startIndices[index]));
}

/** `overlay` has further YAML files to merge into the policy. */
export async function openPolicy(
  paths: readonly string[],
  options: Omit<QueryOptions, 'format'>,
  overlay: readonly string[] = [],
): Promise<Scenario> {
  if (paths.length > 0) checkNoClusterOption(options);
  const scenario = await loadPolicy(paths, options, overlay);
  checkWritable(options.output);
  return scenario;
}

async function loadPolicy(
  paths: readonly string[],
  options: Omit<QueryOptions, 'format'>,
  overlay: readonly string[],
): Promise<Scenario> {
  if (paths.length === 0) return (await openCluster(options, overlay)).scenario;
  const { true: scenarioPaths = [], false: slurmPaths = [] } = Object.groupBy(paths, (path) => `${isScenario(path)}`);
  const read: typeof readText = (path, limit) => (paths.includes(path) ? readOnce(path) : readText(path, limit));
  if (slurmPaths.length === 0) {
    const [name, ...otherPaths] = scenarioPaths;
    return loadFromSource(
      name,
      { ...toApiOptions(options), overlay: [...otherPaths, ...overlay] },
      { ...FILE_SOURCE, read },
    );
  }
  const { loadSlurmFiles } = await import('../api/load-slurm-files.ts');
  return loadSlurmFiles(slurmPaths, {
    ...toApiOptions(options),
    overlay: [...scenarioPaths, ...overlay],
    read,
    listDirectory,
  });
}

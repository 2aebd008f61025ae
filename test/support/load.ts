import { loadFromSource } from '../../src/api/load.ts';
import { FILE_SOURCE } from '../../src/cli/scenario.ts';

/** Loads a file or a bundled scenario, with `--set` assignments. */
export function load(name, ...set) {
  return loadFromSource(name, { set }, FILE_SOURCE);
}

/** Loads a scenario from YAML text, which may extend a bundled one. */
export function loadText(yaml, ...set) {
  const read = (path) => (path === 'test.yaml' ? yaml : FILE_SOURCE.read(path));
  return loadFromSource('test.yaml', { set }, { resolvePath: (name) => name, read });
}

import { globSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { expect, test } from 'vitest';

// Lowest first. The files at the top of src/engine are in one layer with queries/. query.ts and its users are in the top one.
const LAYERS = `common placement config state priority limits resources jobs admission timers scheduler submission
  commands snapshot event-loop fast-path queries replay`.split(/\s+/);

const getDirectory = (path) => /^src\/engine\/([^/]+)\//.exec(path)?.[1];
const getLayerIndex = (path) =>
  LAYERS.indexOf(getDirectory(path) ?? (/^src\/engine\/(?!query.ts)/.test(path) ? 'queries' : 'replay'));

const files = globSync('src/**/*.ts').map((file) => file.replaceAll(sep, '/'));
const engineImports = files.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:from |import[ (])'(\.[^']+)'/g)]
    .map(([, specifier]) => ({ file, target: posix.join(file, '..', specifier) }))
    .filter(({ target }) => target.startsWith('src/engine/')),
);

test('every directory of the engine is a layer', () => {
  expect(new Set(files.flatMap((file) => getDirectory(file) ?? []))).toEqual(new Set(LAYERS));
});

test('no layer imports a value or a type from a higher layer', () => {
  expect(engineImports.filter(({ file, target }) => getLayerIndex(target) > getLayerIndex(file))).toEqual([]);
});

test('only simulation.ts imports the fast path', () => {
  const importers = engineImports
    .filter(({ file, target }) => getDirectory(target) === 'fast-path' && getDirectory(file) !== 'fast-path')
    .map(({ file }) => file);
  expect(new Set(importers)).toEqual(new Set(['src/engine/simulation.ts']));
});

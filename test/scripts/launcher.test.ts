import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { BUNDLE, createTestWorkspace } from '../support/command.ts';

test.for(['0.10.48', '12.22.9', '18.20.4', '24.1.0'])(
  'Node %s gets one line that names the required version',
  (version) => {
    const { sh } = createTestWorkspace({
      'version.cjs': `Object.defineProperty(process, 'versions', { value: { node: '${version}' } });
Object.defineProperty(process, 'version', { value: 'v${version}' });`,
    });
    expect(sh(`node --require ./version.cjs '${BUNDLE}' --version`)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: `slurmsim requires Node.js 26 or later, and this is v${version}\n`,
    });
  },
);

test('the launcher has no syntax newer than ES5', () => {
  const launcher = readFileSync(BUNDLE, 'utf8');
  const compile = (target) => transformSync(launcher, { target }).code;
  expect(compile('es5')).toBe(compile('esnext').replace('cachedData }', 'cachedData: cachedData }'));
});

test('a corrupt code cache is ignored', () => {
  const { sh, directory } = createTestWorkspace();
  const cache = readFileSync(join(dirname(BUNDLE), 'slurmsim.cache'));
  copyFileSync(BUNDLE, join(directory, 'slurmsim.cjs'));
  writeFileSync(join(directory, 'slurmsim.cache'), cache.fill(0xa5, 1000, 20_000));
  expect(sh('node slurmsim.cjs run cfca/example-1')).toMatchObject({
    status: 0,
    stdout: sh('slurmsim run cfca/example-1').stdout,
  });
});

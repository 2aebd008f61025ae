// Runs the built command as a user does. `npm test` builds it first.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BUNDLE = join(ROOT, 'dist/slurmsim.cjs');

/** A temporary directory that contains `files`, and a shell in it with `slurmsim` on its PATH. */
export function createTestWorkspace(files = {}) {
  const rootDirectory = mkdtempSync(join(tmpdir(), 'slurmsim-test-'));
  onTestFinished(() => rmSync(rootDirectory, { recursive: true }));
  const directory = join(rootDirectory, 'work');
  mkdirSync(directory);
  mkdirSync(join(rootDirectory, 'node_modules'));
  symlinkSync(ROOT, join(rootDirectory, 'node_modules/slurmsim'));
  symlinkSync(BUNDLE, join(rootDirectory, 'slurmsim'));
  const env = { ...process.env, PATH: `${rootDirectory}:${process.env.PATH}` };
  const write = (name, content) => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    directory,
    write,
    read: (name) => readFileSync(join(directory, name), 'utf8'),
    list: () => readdirSync(directory).sort(),
    sh: (line) =>
      spawnSync('bash', ['-o', 'pipefail', '-c', line], {
        cwd: directory,
        env,
        encoding: 'utf8',
        maxBuffer: 2 ** 28,
        timeout: 100_000,
      }),
  };
}

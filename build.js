import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { define } from './scripts/bundled-files.js';
import { writeCommand } from './scripts/command-file.js';

const COMMAND_PATH = 'dist/slurmsim.cjs';
const commonOptions = { bundle: true, target: 'node26', define, logLevel: 'warning' };

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');

await build({
  ...commonOptions,
  entryPoints: ['src/index.ts'],
  outfile: 'dist/index.js',
  platform: 'neutral',
  format: 'esm',
  packages: 'external',
});

const commandBuild = await build({
  ...commonOptions,
  entryPoints: ['src/cli/main.ts'],
  // The launcher provides these, so that a command that does not use them does not load them with the code cache.
  define: { ...define, LUA_MODULES: 'assets.luaModules', WEB_BUNDLES: 'assets.webBundles' },
  write: false,
  platform: 'node',
  mainFields: ['module', 'main'],
  format: 'cjs',
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  minifySyntax: true,
  // Short names start 4% sooner, but make a profile hard to read.
  minifyIdentifiers: !process.argv.includes('--keep-names'),
  lineLimit: 200,
});
await writeCommand(COMMAND_PATH, commandBuild.outputFiles[0].text, {
  luaModules: { json: define.LUA_MODULES, encoding: 'base64' },
  webBundles: { json: define.WEB_BUNDLES, encoding: 'utf8' },
});

execFileSync(process.execPath, [COMMAND_PATH, 'schema', '-o', 'dist/scenario.schema.json'], { stdio: 'inherit' });

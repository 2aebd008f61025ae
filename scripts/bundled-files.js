import { readdirSync, readFileSync } from 'node:fs';
import { readLuaModules } from './lua-interpreters.js';
import { pageScript, pageStyle } from './page.js';
import { webBundles } from './web-page.js';

const scenariosDirectory = new URL('../scenarios/', import.meta.url);
const files = readdirSync(scenariosDirectory, { recursive: true })
  .filter((file) => file.endsWith('.yaml'))
  .map((file) => file.replaceAll('\\', '/'))
  .sort();

/** For esbuild's and vitest's `define`: the constants that src/scenario/bundled.ts, src/lua and src/report/html declare. */
export const define = {
  BUNDLED_FILES: JSON.stringify(
    Object.fromEntries(files.map((file) => [file, readFileSync(new URL(file, scenariosDirectory), 'utf8')])),
  ),
  LUA_MODULES: await readLuaModules(),
  PAGE_SCRIPT: JSON.stringify(pageScript),
  PAGE_STYLE: JSON.stringify(pageStyle),
  WEB_BUNDLES: JSON.stringify(webBundles),
};

// The bundles that the page of `web` inlines.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** A comment that names each package in a bundle, with its licence. */
function formatLicenceComment({ inputs }) {
  const directories = new Set(
    Object.keys(inputs).flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
  );
  const packages = [...directories].map((directory) => {
    const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
    return `${name} ${version} (${license})`;
  });
  return packages.length === 0 ? '' : `/*! Includes ${packages.join(', ')} */\n`;
}

async function bundleFile(file, options = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints: [fileURLToPath(new URL(`../src/web/${file}`, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    target: 'es2024',
    charset: 'utf8',
    ...options,
  });
  return formatLicenceComment(metafile) + outputFiles[0].text;
}

const [app, worker, style] = await Promise.all([
  bundleFile('main.tsx'),
  bundleFile('worker.ts', {
    // The page has one scenario, and has the Lua interpreters only if that needs them.
    define: { BUNDLED_FILES: '{}', LUA_MODULES: 'globalThis.luaModules' },
    // The page lays out its own tables, and this library requires Node's modules.
    alias: { 'cli-table3': 'data:text/javascript,export default null' },
  }),
  bundleFile('style.css'),
]);

export const webBundles = { app, worker, style };

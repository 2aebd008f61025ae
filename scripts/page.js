// The script and the style sheet that HTML reports inline.
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

function bundleFile(file) {
  const entryPoints = [fileURLToPath(new URL(`../src/report/html/page/${file}`, import.meta.url))];
  return buildSync({ entryPoints, bundle: true, minify: true, write: false, target: 'es2024' }).outputFiles[0].text;
}

export const pageScript = `/*! Includes uPlot, (c) Leon Sorokin, MIT licence */\n${bundleFile('main.ts')}`;
export const pageStyle = bundleFile('style.css');

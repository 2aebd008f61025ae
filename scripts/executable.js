// Builds slurmsim as a single executable that needs no Node, from dist/ and the Node that runs this script.
// It writes a directory and its archive, and prints their paths; the last line is the path of the executable.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import manifest from '../package.json' with { type: 'json' };
import { addRunPath } from './elf-runpath.js';
import { formatLicences } from './licences.js';

const MAX_GLIBC_MINOR_VERSION = 28;
/** The libraries that every Linux distribution installs. */
const SYSTEM_LIBRARY = /^(?:linux-vdso|ld-linux[\w-]*|lib(?:c|m|dl|rt|pthread|gcc_s|stdc\+\+))\.so/;
const LIBATOMIC = 'libatomic.so.1';

/** Returns the path of libatomic if Node needs it. Throws if Node needs another library that a host may lack. */
function findLibatomic() {
  const paths = process.report.getReport().sharedObjects.filter((path) => !SYSTEM_LIBRARY.test(basename(path)));
  const otherNames = paths.map((path) => basename(path)).filter((name) => name !== LIBATOMIC);
  if (otherNames.length > 0)
    throw new Error(`${process.execPath} requires ${otherNames.join(', ')}; use a build of Node from nodejs.org`);
  return paths[0];
}

function checkGlibcVersion(path) {
  const versions = readFileSync(path, 'latin1').matchAll(/\0GLIBC_2\.(\d+)/g);
  const minorVersion = Math.max(...versions.map(([, minor]) => Number(minor)));
  if (minorVersion > MAX_GLIBC_MINOR_VERSION)
    throw new Error(
      `${path} requires glibc 2.${minorVersion}, and the executable must run on 2.${MAX_GLIBC_MINOR_VERSION}`,
    );
}

function buildExecutable(path) {
  const configPath = `${path}.json`;
  const config = {
    main: 'dist/slurmsim.cjs',
    output: path,
    disableExperimentalSEAWarning: true,
    useCodeCache: true,
    // Worker threads evaluate the script, so it is an asset too.
    assets: { 'slurmsim.cjs': 'dist/slurmsim.cjs', 'slurmsim.cache': 'dist/slurmsim.cache' },
  };
  writeFileSync(configPath, JSON.stringify(config));
  execFileSync(process.execPath, ['--build-sea', configPath], { stdio: ['ignore', 'ignore', 'inherit'] });
  rmSync(configPath);
}

function bundleLibatomic(libraryPath, directory, executablePath) {
  mkdirSync(join(directory, 'lib'));
  copyFileSync(libraryPath, join(directory, 'lib', LIBATOMIC));
  const bytes = readFileSync(executablePath);
  addRunPath(bytes, '$ORIGIN/lib');
  writeFileSync(executablePath, bytes);
}

if (process.platform !== 'linux') throw new Error(`the executable is built on Linux, and this is ${process.platform}`);
const { values: options } = parseArgs({
  options: { output: { type: 'string', default: 'release' }, archive: { type: 'boolean', default: true } },
  allowNegative: true,
});
const name = `slurmsim-${manifest.version}-linux-${process.arch}`;
const directory = resolve(options.output, name);
const executablePath = join(directory, 'slurmsim');
const libatomicPath = findLibatomic();
for (const path of [process.execPath, libatomicPath ?? []].flat()) checkGlibcVersion(path);

rmSync(directory, { recursive: true, force: true });
mkdirSync(directory, { recursive: true });
buildExecutable(executablePath);
if (libatomicPath !== undefined) bundleLibatomic(libatomicPath, directory, executablePath);
copyFileSync('LICENSE', join(directory, 'LICENSE'));
writeFileSync(join(directory, 'THIRD-PARTY-LICENSES'), formatLicences({ hasLibatomic: libatomicPath !== undefined }));
if (options.archive) {
  // Every login node has gzip, and many lack zstd.
  execFileSync('tar', ['--owner=0', '--group=0', '-czf', `${directory}.tar.gz`, '-C', options.output, name], {
    stdio: 'inherit',
  });
  console.log(`${directory}.tar.gz`);
}
console.log(executablePath);

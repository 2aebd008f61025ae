// The licence texts of everything that the executable bundles.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Their code is built into the web page and the Lua interpreters. */
const BUNDLED_DEV_DEPENDENCIES = ['preact', 'comlink', 'wasmoon', 'wasmoon-lua5.1'];

const LUA_NOTICE = `The interpreters in wasmoon and wasmoon-lua5.1 are Lua 5.4 and 5.1, Copyright (C) Lua.org, PUC-Rio. They are
compiled with Emscripten, Copyright (C) the Emscripten authors, which adds parts of musl, Copyright (C) Rich Felker et al.
All three are under the MIT licence, whose text is under wasmoon.`;

function formatSection(title, text) {
  return `${'='.repeat(80)}\n${title}\n${'='.repeat(80)}\n\n${text.trim()}\n\n`;
}

function readFirstExisting(subject, paths) {
  const path = paths.find(existsSync);
  if (path === undefined) throw new Error(`found no licence of ${subject} in ${paths.join(', ')}`);
  return readFileSync(path, 'utf8');
}

function readNodeLicence() {
  const ownPath = join(dirname(process.execPath), '../LICENSE');
  const systemPath = '/usr/share/doc/nodejs/LICENSE';
  const text = readFirstExisting('Node.js', [ownPath, systemPath]);
  if (existsSync(ownPath)) return text;
  console.error(`warning: ${ownPath} does not exist; using ${systemPath}, which may be of another release`);
  return `The licence of this exact release is at https://github.com/nodejs/node/blob/${process.version}/LICENSE\n\n${text}`;
}

function formatPackageSection(directory) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
  const readFiles = (pattern) =>
    readdirSync(directory)
      .filter((file) => pattern.test(file))
      .map((file) => readFileSync(join(directory, file), 'utf8'))
      .join('\n');
  // A package without a licence file has the text in its README.
  const text =
    readFiles(/^(?:licen[cs]e|copying|notice)/i) ||
    /^(?:#+ *)?licen[cs]e\b[\s\S]*/im.exec(readFiles(/^readme/i))?.[0] ||
    `By ${author?.name ?? author}, under the licence ${license}.`;
  return formatSection(`${name} ${version} (${license})`, text);
}

export function formatLicences({ hasLibatomic }) {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const directories = [
    ...Object.keys(packages).filter((path) => path !== '' && !packages[path].dev && existsSync(path)),
    ...BUNDLED_DEV_DEPENDENCIES.map((name) => `node_modules/${name}`),
  ];
  const libatomicTexts = () => [
    'An unmodified part of GCC, under the GPL 3 with the GCC Runtime Library Exception. Source: https://gcc.gnu.org/',
    readFirstExisting('libatomic', [
      '/usr/share/doc/libatomic1/copyright',
      '/usr/share/licenses/libgcc/COPYING.RUNTIME',
    ]),
    readFirstExisting('libatomic', ['/usr/share/common-licenses/GPL-3', '/usr/share/licenses/libgcc/COPYING3']),
  ];
  return [
    ...directories.map(formatPackageSection),
    formatSection('Lua', LUA_NOTICE),
    formatSection(`Node.js ${process.version}`, readNodeLicence()),
    hasLibatomic ? formatSection('lib/libatomic.so.1', libatomicTexts().join('\n\n')) : '',
  ].join('');
}

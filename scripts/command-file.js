// Writes the command as one file, and beside it V8's bytecode for the code that common commands run.
//
// Compilation is over half of a short run. The file therefore holds the program as a string, which Node scans quickly,
// and compiles it with that bytecode cache. Without the cache, or under another Node build, V8 compiles it normally.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { constants, crc32, zstdCompressSync } from 'node:zlib';

const CACHE_NAME = 'slurmsim.cache';
const { engines } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
const MIN_NODE_VERSION = Number(engines.node.replace('>=', ''));

const WARM_UP_COMMANDS = [
  'run cfca/example-1',
  'run cfca/backfill --format json',
  'run cfca/month --until 1d',
  'why cfca/example-1 3',
  'why cfca/backfill 4',
];

/**
 * Node scans the whole launcher on every run, so an asset is compressed, and unpacked on first use. `json` is an object
 * whose values are strings in `encoding`.
 */
function formatAssetGetter([name, { json, encoding }]) {
  const options = { params: { [constants.ZSTD_c_compressionLevel]: 12 } };
  const compress = (text) => zstdCompressSync(Buffer.from(text, encoding), options).toBase64();
  const parts = JSON.stringify(JSON.parse(json), (_, value) => (typeof value === 'string' ? compress(value) : value));
  return `get ${name}() { return unpackAsset('${name}', '${encoding}', ${parts}); }`;
}

/**
 * ES5, so that every Node can parse it and print the version error. V8 checks little more than the length of the
 * source, and crashes on corrupt bytecode, so `checksum` both ties the cache to this build and detects damage.
 */
function formatLauncher(source, checksum, assets) {
  return `#!/usr/bin/env node
if (parseInt(process.versions.node, 10) < ${MIN_NODE_VERSION}) {
  console.error('slurmsim requires Node.js ${MIN_NODE_VERSION} or later, and this is ' + process.version);
  process.exit(2);
}
var cachedData;
try {
  var sea = require('node:sea');
  var bytes = sea.isSea()
    ? new Uint8Array(sea.getRawAsset('${CACHE_NAME}'))
    : require('node:fs').readFileSync(require('node:path').join(__dirname, '${CACHE_NAME}'));
  if (require('node:zlib').crc32(bytes) === ${checksum}) cachedData = bytes;
} catch (error) {
  // The cache is optional.
}
var source = ${JSON.stringify(source)};
function unpackAsset(name, encoding, parts) {
  for (var key in parts)
    parts[key] = require('node:zlib').zstdDecompressSync(Buffer.from(parts[key], 'base64')).toString(encoding);
  return Object.defineProperty(assets, name, { value: parts })[name];
}
var assets = {
  ${Object.entries(assets).map(formatAssetGetter).join(',\n  ')}
};
var Script = require('node:vm').Script;
new Script(source, { filename: 'slurmsim', cachedData: cachedData }).runInThisContext()(require, assets);
`;
}

export async function writeCommand(path, bundle, assets) {
  const source = `(function (require, assets) {${bundle}\n})`;
  const script = new Script(source, { filename: 'slurmsim' });
  for (const args of WARM_UP_COMMANDS) {
    process.argv = [process.execPath, path, ...args.split(' '), '-o', devNull];
    script.runInThisContext()(createRequire(import.meta.url));
    await once(process, 'beforeExit');
  }
  const cachedData = script.createCachedData();
  writeFileSync(join(dirname(path), CACHE_NAME), cachedData);
  writeFileSync(path, formatLauncher(source, crc32(cachedData), assets), { mode: 0o755 });
}

// The Lua interpreters that src/lua/interpreter.ts runs: the WebAssembly builds of two packages, with a step counter.
//
// Lua's own instruction hook does not run in finalizers or in library functions such as string.find, and restarts in
// each coroutine. A counter in every loop of the interpreter itself has no such gaps.
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const BINARY_URLS = {
  5.1: import.meta.resolve('wasmoon-lua5.1/dist/liblua5.1.wasm'),
  5.4: import.meta.resolve('wasmoon/dist/glue.wasm'),
};
const CACHE_DIRECTORY = fileURLToPath(new URL('../node_modules/.cache/slurmsim/', import.meta.url));
const PAGE_BYTES = 65_536;

const formatCharge = (steps) => `
  (global.set $steps (i32.sub (global.get $steps) ${steps}))
  (if (i32.lt_s (global.get $steps) (i32.const 0)) (then unreachable))`;

/** A bulk memory instruction has its byte count on top of the stack, and costs one step for each 16 bytes. */
const BULK_CHARGE = `global.set $bytes ${formatCharge('(i32.shr_u (global.get $bytes) (i32.const 4))')} global.get $bytes`;

const ADDED_FIELDS = `
  (global $steps (export "steps") (mut i32) (i32.const 0))
  (global $bytes (mut i32) (i32.const 0))`;

/** The function table accepts only WebAssembly functions, so this module wraps the host's callbacks. */
const CALLBACK_MODULE = `(module
  (func (export "call") (import "host" "call") (param i32) (result i32))
  (func (export "hook") (import "host" "hook") (param i32 i32)))`;

function instrumentModule(text) {
  // The heap starts above the stack, whose pointer is global 0. It grows on demand, so that a copy of it is small.
  const stackBase = Number(/\(global \(;0;\) \(mut i32\) \(i32\.const (\d+)/.exec(text)[1]);
  return text
    .replace(/(?<=\(memory \(;0;\) )\d+/, Math.ceil(stackBase / PAGE_BYTES) + 1)
    .replace(/^ *loop\b.*$/gm, (line) => `${line}${formatCharge('(i32.const 1)')}`)
    .replace(/^ *memory\.(?:copy|fill)\b/gm, (instruction) => `${BULK_CHARGE}${instruction}`)
    .replace(/\)\s*$/, () => `${ADDED_FIELDS})`);
}

async function buildModules(binaries) {
  const wabt = await (await import('wabt')).default();
  const assemble = (text) => wabt.parseWat('lua.wat', text).toBinary({}).buffer.toBase64();
  const interpreters = binaries.map(([version, binary]) => [
    version,
    assemble(instrumentModule(wabt.readWasm(binary, {}).toText({}))),
  ]);
  return { ...Object.fromEntries(interpreters), callbacks: assemble(CALLBACK_MODULE) };
}

/** The modules in base64 by name, as JSON. They take a second to build, so they are cached. */
export async function readLuaModules() {
  const binaries = Object.entries(BINARY_URLS).map(([version, url]) => [version, readFileSync(new URL(url))]);
  const inputs = [readFileSync(import.meta.filename), ...binaries.map(([, binary]) => binary)];
  const cachePath = `${CACHE_DIRECTORY}lua-${hash('sha1', Buffer.concat(inputs))}.json`;
  if (!existsSync(cachePath)) {
    mkdirSync(CACHE_DIRECTORY, { recursive: true });
    writeFileSync(`${cachePath}.${process.pid}`, JSON.stringify(await buildModules(binaries)));
    renameSync(`${cachePath}.${process.pid}`, cachePath);
  }
  return readFileSync(cachePath, 'utf8');
}

// A Lua interpreter in WebAssembly. It imports no system call, so Lua code can reach only the host functions.
/*! Includes Lua, (c) Lua.org and PUC-Rio, as built by wasmoon and wasmoon-lua5.1; MIT licence */
import type { LuaVersion } from '../model/job-submit.ts';
import { memoize } from '../util/memoize.ts';

/** WebAssembly modules in base64, from scripts/lua-interpreters.js. */
declare const LUA_MODULES: Readonly<Record<LuaVersion | 'callbacks', string>>;

/** Undefined is nil. */
export type LuaValue = string | number | boolean | undefined;

/** Reads its arguments from the interpreter. */
export type HostFunction = () => LuaValue;

export interface StackFrame {
  /** The chunk's name: `@` and a file name, if it is from a file. */
  readonly source: string;
  readonly line: number;
  readonly functionLine: number;
}

/** For each call. A step is one iteration of a loop inside the interpreter: about one Lua instruction. */
const MAX_STEPS = 100_000_000;
const MAX_HEAP_MIB = 64;
const STEPS_PER_HOST_CALL = 100;
const STEPS_PER_HOST_BYTE = 20;
const STEPS_PER_ERROR = 1000;

/** The name in error messages of the code that `start` runs. */
export const PRELUDE_NAME = 'prelude';

/** Ends a call. Lua code cannot catch it, and it leaves the interpreter unusable. */
export class LuaLimitError extends Error {}

/** The parts of the C API that differ. `debug` has the offsets of fields in `lua_Debug`. */
const C_API = {
  '5.1': {
    suffixes: { lua_pcall: '', lua_tonumber: '', luaL_loadbuffer: '' },
    debug: { source: 16, line: 20, functionLine: 28 },
  },
  '5.4': {
    suffixes: { lua_pcall: 'k', lua_tonumber: 'x', luaL_loadbuffer: 'x' },
    debug: { source: 16, line: 24, functionLine: 28 },
  },
};

const PAGE_BYTES = 65_536;
const DEBUG_RECORD_BYTES = 256;
const LINE_HOOK_MASK = 4;
const LONG_JUMP = Symbol('longjmp');

type WasmFunction = (...args: number[]) => number;

/** A copy of the interpreter's memory between calls, without the C stack. */
export interface MemoryImage {
  readonly data: Uint8Array;
  readonly heap: Uint8Array;
}

const compileModule = memoize(
  (name: keyof typeof LUA_MODULES) => new WebAssembly.Module(Uint8Array.fromBase64(LUA_MODULES[name])),
);
const getCodec = memoize((_: undefined) => ({ encoder: new TextEncoder(), decoder: new TextDecoder() }));

export class LuaInterpreter {
  readonly version: LuaVersion;
  readonly #api: Record<string, WasmFunction>;
  readonly #debugOffsets: (typeof C_API)[LuaVersion]['debug'];
  readonly #memory: WebAssembly.Memory;
  readonly #table: WebAssembly.Table;
  readonly #steps: WebAssembly.Global;
  readonly #codec = getCodec(undefined);
  readonly #mainThread: number;
  readonly #stack: { readonly start: number; readonly end: number };
  /** Addresses: of a `lua_Debug`, of a string's length, and of the string `Sl`. */
  readonly #scratch: { readonly debug: number; readonly length: number; readonly infoOptions: number };
  readonly #hookIndex: number;
  #bytes: Uint8Array;
  #words: Int32Array;
  /** The coroutine that called the current host function. */
  #thread: number;
  /** The steps that host functions have used in this call. */
  #hostSteps = 0;
  #onLine: (frame: StackFrame) => void = () => {};

  constructor(version: LuaVersion) {
    this.version = version;
    const module = compileModule(version);
    const { exports } = new WebAssembly.Instance(module, this.#createImports(module));
    const { suffixes, debug } = C_API[version];
    const api = { ...exports } as Record<string, WasmFunction>;
    for (const [name, suffix] of Object.entries(suffixes)) api[name] = api[name + suffix];
    api.stackRestore ??= api._emscripten_stack_restore;
    this.#api = api;
    this.#debugOffsets = debug;
    this.#memory = exports.memory as WebAssembly.Memory;
    this.#table = exports.__indirect_function_table as WebAssembly.Table;
    this.#steps = exports.steps as WebAssembly.Global;
    this.#bytes = new Uint8Array(this.#memory.buffer);
    this.#words = new Int32Array(this.#memory.buffer);
    this.#steps.value = MAX_STEPS;
    api.emscripten_stack_init();
    api.__wasm_call_ctors();
    this.#stack = { start: api.emscripten_stack_get_end(), end: api.emscripten_stack_get_base() };
    const scratch = api.malloc(DEBUG_RECORD_BYTES + 8);
    this.#scratch = { debug: scratch + 8, length: scratch, infoOptions: scratch + 4 };
    this.#bytes.set(this.#codec.encoder.encode('Sl\0'), this.#scratch.infoOptions);
    this.#hookIndex = this.#addCallback('hook', (thread, record) => this.#onLine(this.#readFrame(thread, record)));
    this.#thread = this.#mainThread = api.luaL_newstate();
    api.luaL_openlibs(this.#mainThread);
  }

  #createImports(module: WebAssembly.Module): WebAssembly.Imports {
    const implemented: Record<string, (...args: number[]) => unknown> = {
      // Lua raises errors with longjmp, which Emscripten implements as a JavaScript exception.
      _emscripten_throw_longjmp: () => {
        this.#chargeSteps(STEPS_PER_ERROR);
        throw LONG_JUMP;
      },
      invoke_vii: (index, first, second) => {
        const stackPointer = this.#api.emscripten_stack_get_current();
        try {
          this.#table.get(index)(first, second);
        } catch (error) {
          if (error !== LONG_JUMP) throw error;
          this.#api.stackRestore(stackPointer);
          this.#api.setThrew(1, 0);
        }
      },
      emscripten_resize_heap: (byteCount) => this.#growMemory(byteCount >>> 0),
      // Lua seeds its string hashes with the time, and reads search paths from the environment.
      emscripten_date_now: () => 0,
      environ_sizes_get: () => 1,
    };
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const { module: moduleName, name } of WebAssembly.Module.imports(module)) {
      const deny = (): never => {
        throw new LuaLimitError(`makes the system call ${name}`);
      };
      imports[moduleName] = { ...imports[moduleName], [name]: implemented[name] ?? deny };
    }
    return imports;
  }

  #growMemory(byteCount: number): boolean {
    if (byteCount - this.#stack.end > MAX_HEAP_MIB * 2 ** 20)
      throw new LuaLimitError(`exceeds the limit of ${MAX_HEAP_MIB} MiB of memory`);
    this.#memory.grow(Math.ceil((byteCount - this.#bytes.length) / PAGE_BYTES));
    this.#bytes = new Uint8Array(this.#memory.buffer);
    this.#words = new Int32Array(this.#memory.buffer);
    return true;
  }

  /** Returns the C function pointer. */
  #addCallback(signature: 'call' | 'hook', callback: (first: number, second: number) => unknown): number {
    const { exports } = new WebAssembly.Instance(compileModule('callbacks'), {
      host: { call: callback, hook: callback },
    });
    return this.#table.grow(1, exports[signature]);
  }

  #chargeSteps(stepCount: number): void {
    this.#hostSteps += stepCount;
    if (this.#hostSteps > MAX_STEPS) throw createStepLimitError();
  }

  /** Runs `source` with a table of `hostFunctions` as its argument. It must return an error handler, and the function that `call` calls. */
  start(source: string, hostFunctions: Readonly<Record<string, HostFunction>>): void {
    const [api, thread] = [this.#api, this.#mainThread];
    this.#push(source);
    const address = api.lua_tolstring(thread, -1, this.#scratch.length);
    const byteCount = this.#words[this.#scratch.length >> 2];
    this.#push(`=${PRELUDE_NAME}`);
    api.luaL_loadbuffer(thread, address, byteCount, api.lua_tolstring(thread, -1, 0), 0);
    api.lua_createtable(thread, 0, 0);
    for (const [name, hostFunction] of Object.entries(hostFunctions)) {
      const callback = (caller: number): number => {
        this.#thread = caller;
        this.#chargeSteps(STEPS_PER_HOST_CALL);
        this.#push(hostFunction());
        return 1;
      };
      this.#push(name);
      api.lua_pushcclosure(thread, this.#addCallback('call', callback), 0);
      api.lua_rawset(thread, -3);
    }
    if (api.lua_pcall(thread, 1, 2, 0, 0, 0) !== 0) throw new Error(`Lua prelude: ${this.getString(-1)}`);
  }

  /** `result` is undefined unless it is numeric. Throws LuaLimitError. */
  call(args: readonly LuaValue[], onLine?: (frame: StackFrame) => void): { result?: number; error?: string } {
    const [api, thread] = [this.#api, this.#mainThread];
    this.#steps.value = MAX_STEPS;
    this.#hostSteps = 0;
    this.#thread = thread;
    if (onLine !== undefined) this.#onLine = onLine;
    api.lua_sethook(thread, this.#hookIndex, onLine === undefined ? 0 : LINE_HOOK_MASK, 0);
    try {
      const handlerIndex = api.lua_gettop(thread) - 1;
      api.lua_pushvalue(thread, -1);
      for (const value of args) this.#push(value);
      const hasFailed = api.lua_pcall(thread, args.length, 1, handlerIndex, 0, 0) !== 0;
      this.#thread = thread;
      const outcome = hasFailed ? { error: this.getString(-1) ?? '' } : { result: this.getNumber(-1) };
      api.lua_settop(thread, -2);
      return outcome;
    } catch (error) {
      if (error instanceof RangeError) throw new LuaLimitError('exceeds the size of the stack');
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      throw this.#steps.value < 0 ? createStepLimitError() : new LuaLimitError('crashes the interpreter');
    }
  }

  /** Ends the calls of `onLine` for the rest of the current call. */
  stopTracing(): void {
    this.#onLine = () => this.#chargeSteps(STEPS_PER_HOST_CALL);
    this.#api.lua_sethook(this.#mainThread, 0, 0, 0);
  }

  #push(value: LuaValue): void {
    const [api, thread] = [this.#api, this.#thread];
    if (value === undefined) api.lua_pushnil(thread);
    else if (typeof value === 'number') api.lua_pushnumber(thread, value);
    else if (typeof value === 'boolean') api.lua_pushboolean(thread, Number(value));
    else {
      // A UTF-16 code unit takes at most three bytes.
      const address = api.malloc(3 * value.length + 1);
      const { written } = this.#codec.encoder.encodeInto(value, this.#bytes.subarray(address));
      api.lua_pushlstring(thread, address, written);
      api.free(address);
    }
  }

  #decode(address: number, byteCount: number): string {
    this.#chargeSteps(byteCount * STEPS_PER_HOST_BYTE);
    return this.#codec.decoder.decode(this.#bytes.subarray(address, address + byteCount));
  }

  /** The host function's argument at `index`, from 1. Undefined unless it is a string or a number. */
  getString(index: number): string | undefined {
    const address = this.#api.lua_tolstring(this.#thread, index, this.#scratch.length);
    return address === 0 ? undefined : this.#decode(address, this.#words[this.#scratch.length >> 2]);
  }

  getNumber(index: number): number | undefined {
    return this.#api.lua_isnumber(this.#thread, index) ? this.#api.lua_tonumber(this.#thread, index, 0) : undefined;
  }

  /** Like `getString`, but raises Lua's error for an argument of another type. */
  checkString(index: number): string {
    const address = this.#api.luaL_checklstring(this.#thread, index, this.#scratch.length);
    return this.#decode(address, this.#words[this.#scratch.length >> 2]);
  }

  checkNumber(index: number): number {
    return this.#api.luaL_checknumber(this.#thread, index);
  }

  #readFrame(thread: number, record: number): StackFrame {
    this.#api.lua_getinfo(thread, this.#scratch.infoOptions, record);
    const readField = (offset: number): number => this.#words[(record + offset) >> 2];
    const { source, line, functionLine } = this.#debugOffsets;
    const address = readField(source);
    return {
      source: this.#decode(address, this.#bytes.indexOf(0, address) - address),
      line: readField(line),
      functionLine: readField(functionLine),
    };
  }

  /** The innermost active frame that satisfies `isMatch`. It is also available after a LuaLimitError. */
  findFrame(isMatch: (frame: StackFrame) => boolean, hasEnded = false): StackFrame | undefined {
    if (hasEnded) [this.#steps.value, this.#hostSteps, this.#thread] = [MAX_STEPS, 0, this.#mainThread];
    for (const thread of new Set([this.#thread, this.#mainThread])) {
      for (let level = 0; this.#api.lua_getstack(thread, level, this.#scratch.debug); level++) {
        const frame = this.#readFrame(thread, this.#scratch.debug);
        if (isMatch(frame)) return frame;
      }
    }
    return undefined;
  }

  saveMemory(): MemoryImage {
    return { data: this.#bytes.slice(0, this.#stack.start), heap: this.#bytes.slice(this.#stack.end) };
  }

  /** Also recovers from a LuaLimitError. */
  restoreMemory({ data, heap }: MemoryImage): void {
    this.#bytes.set(data);
    this.#bytes.set(heap, this.#stack.end);
    this.#api.stackRestore(this.#stack.end);
  }
}

function createStepLimitError(): LuaLimitError {
  return new LuaLimitError(`exceeds the limit of ${MAX_STEPS / 1e6} million instructions`);
}

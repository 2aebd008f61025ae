// A loaded filter with its variables. All copies of one filter share an interpreter, and swap its memory.
import { type FilterLine, formatFilterLine, type JobSubmitFilter, type LuaVersion } from '../model/job-submit.ts';
import type { Calendar } from '../slurm/calendar.ts';
import type { Controller, FilterSetup } from './controller.ts';
import { FilterCall, type FilterUnknown } from './filter-call.ts';
import { LuaInterpreter, LuaLimitError, type LuaValue, type MemoryImage } from './interpreter.ts';
import { PRELUDE } from './prelude.ts';

export interface CallResult {
  readonly call: FilterCall;
  /** Undefined unless the function returned a number. */
  readonly result?: number;
  /** The Lua error that ended the call. */
  readonly error?: string;
}

/** Why slurmctld would not start with a filter. */
export interface LoadError {
  readonly message: string;
  readonly location?: FilterLine;
}

class SharedInterpreter {
  readonly filter: JobSubmitFilter;
  readonly lua: LuaInterpreter;
  /** Whose variables are in the interpreter's memory: an instance's own, or those from loading. */
  owner: FilterInstance | 'initial' = 'initial';
  #call!: FilterCall;

  constructor(filter: JobSubmitFilter, version: LuaVersion) {
    this.filter = filter;
    this.lua = new LuaInterpreter(version);
    const hostFunctions = Object.entries(FilterCall.HOST_FUNCTIONS).map(([name, hostFunction]) => [
      name,
      () => hostFunction(this.#call, this.lua),
    ]);
    this.lua.start(PRELUDE, Object.fromEntries(hostFunctions));
  }

  /** A call that exceeds a limit has `hasStopped`, and leaves the interpreter's memory unusable. */
  run(call: FilterCall, args: readonly LuaValue[], tracesLines = false): CallResult & { hasStopped?: true } {
    this.#call = call;
    try {
      const { result, error } = this.lua.call(args, tracesLines ? (frame) => call.traceLine(frame) : undefined);
      return { call, result, error };
    } catch (error) {
      if (!(error instanceof LuaLimitError)) throw error;
      call.unknowns.push({ location: call.findCurrentLine(true), action: error.message, isExternal: true });
      return { call, hasStopped: true };
    }
  }
}

export class FilterInstance {
  readonly #shared: SharedInterpreter;
  /** Undefined while the interpreter's memory is newer. */
  #image: MemoryImage | undefined;
  #hasInitialVariables = true;
  /** The unknowns that apply to every further call, because the filter's variables may depend on them. */
  #lastingUnknowns: readonly FilterUnknown[] = [];
  #canRun = true;

  private constructor(shared: SharedInterpreter) {
    this.#shared = shared;
  }

  /** Runs the filter's main chunk. Lua 5.1 is the default, because Debian's Slurm has it. */
  static load(filter: JobSubmitFilter, controller: Controller): FilterInstance | LoadError {
    const createCall = ({ lua }: SharedInterpreter): FilterCall => new FilterCall(filter, lua, controller);
    const compileFiles = (version: LuaVersion): { shared: SharedInterpreter; errorCount: number } => {
      const shared = new SharedInterpreter(filter, version);
      const errors = [...filter.files.keys()].flatMap(
        (name) => shared.run(createCall(shared), ['compile', name]).error ?? [],
      );
      return { shared, errorCount: errors.length };
    };
    const older = compileFiles(filter.luaVersion ?? '5.1');
    const newer = older.errorCount > 0 && filter.luaVersion === undefined ? compileFiles('5.4') : older;
    const { shared } = newer.errorCount < older.errorCount ? newer : older;
    const { call, error, hasStopped } = shared.run(createCall(shared), ['load', filter.fileName]);
    if (error !== undefined && call.unknowns.length === 0) return parseLuaError(error);
    const instance = new FilterInstance(shared);
    instance.#lastingUnknowns = call.unknowns.map((unknown) => ({ ...unknown, isFromLoading: true }));
    instance.#canRun = error === undefined && !hasStopped;
    instance.#saveImage();
    return instance;
  }

  get lastingUnknowns(): readonly FilterUnknown[] {
    return this.#lastingUnknowns;
  }

  /** Whether no call has changed the filter's variables. */
  get hasInitialVariables(): boolean {
    return this.#hasInitialVariables;
  }

  /** A copy whose variables are independent from now on. */
  fork(): FilterInstance {
    const copy = new FilterInstance(this.#shared);
    copy.#image = this.#saveImage();
    copy.#lastingUnknowns = this.#lastingUnknowns;
    copy.#hasInitialVariables = this.#hasInitialVariables;
    copy.#canRun = this.#canRun;
    return copy;
  }

  #saveImage(): MemoryImage | undefined {
    if (this.#canRun) this.#image ??= this.#shared.lua.saveMemory();
    return this.#image;
  }

  createCall(controller: Controller): FilterCall {
    return new FilterCall(this.#shared.filter, this.#shared.lua, controller);
  }

  /** Calls slurm_job_submit or slurm_job_modify. */
  run(entryPoint: 'submit' | 'modify', call: FilterCall): CallResult {
    const [shared, { controller }] = [this.#shared, call];
    call.unknowns.push(...this.#lastingUnknowns);
    if (!this.#canRun) return { call };
    const owner = this.#hasInitialVariables ? 'initial' : this;
    if (shared.owner !== owner) {
      if (shared.owner !== 'initial') shared.owner.#saveImage();
      shared.lua.restoreMemory(this.#image as MemoryImage);
    }
    const partitionNames = controller.listPartitions().map(({ name }) => name);
    const args = [entryPoint, partitionNames.join(' '), controller.callerUid];
    const outcome = shared.run(call, args, controller.tracesLines);
    this.#hasInitialVariables &&= !outcome.hasStopped && shared.run(call, ['hasChanged']).result === 0;
    shared.owner = this.#hasInitialVariables ? 'initial' : this;
    if (this.#hasInitialVariables) return outcome;
    this.#image = undefined;
    if (outcome.hasStopped) {
      this.#canRun = false;
      this.#lastingUnknowns = call.unknowns.slice(-1);
    } else if (this.#lastingUnknowns.length === 0 && (call.unknowns.length > 0 || controller.isSnapshot))
      this.#checkState(call);
    return outcome;
  }

  /** If the filter has changed its variables, they carry the unknowns of `call` over to later calls. */
  #checkState(call: FilterCall): void {
    const [variable] = this.#shared.run(this.createCall(call.controller), ['findState']).call.messages;
    if (variable === '') return;
    if (call.controller.isSnapshot) {
      const action = `keeps the variable ${variable} between calls, and a snapshot does not have its value`;
      call.unknowns.push({ location: undefined, action, isExternal: false });
    }
    this.#lastingUnknowns = call.unknowns.map((unknown) => ({ ...unknown, isExternal: false }));
  }
}

const loadedFilters = new WeakMap<JobSubmitFilter, FilterInstance | LoadError>();

/** The filter as it is when slurmctld has started, at second 0. Fork it before a call. */
export function loadFilter(filter: JobSubmitFilter, setup: FilterSetup & Calendar): FilterInstance | LoadError {
  return loadedFilters.getOrInsertComputed(filter, () =>
    FilterInstance.load(filter, {
      setup,
      calendar: setup,
      now: 0,
      user: { name: 'root', uid: 0, Groups: [], associations: [] },
      callerUid: 0,
      tracesLines: false,
      isSnapshot: false,
      listPartitions: () => [],
      listJobs: () => new Map(),
      listReservations: () => new Map(),
      findAssociation: () => undefined,
    }),
  );
}

function parseLuaError(error: string): LoadError {
  const [, file, line, message] = /^([^:\s]+\.lua):(\d+): (.*)/s.exec(error) ?? [];
  return file === undefined ? { message: error } : { message, location: { file, line: Number(line) } };
}

export function formatUnknown({ location, action, argument }: FilterUnknown, { fileName }: JobSubmitFilter): string {
  return `${location === undefined ? fileName : formatFilterLine(location)} ${action}${argument ? ` (${argument})` : ''}`;
}

// One call into a filter: the host functions that it uses, and what they record.
import { type FilterLine, formatFilterLine, type JobSubmitFilter } from '../model/job-submit.ts';
import { fromWallTime, toWallTime } from '../slurm/calendar.ts';
import { parseMinutes } from '../slurm/duration.ts';
import { getBaseName } from '../slurm/files/paths.ts';
import { catchBadValue, quoteInput } from '../util/bad-value.ts';
import { CONSTANTS, findReturnCode, NO_VAL } from './constants.ts';
import type { Controller, FieldValue, JobView } from './controller.ts';
import { formatWallTime } from './date-format.ts';
import { DESCRIPTOR_FIELDS, type Descriptor, FIELD_ALIASES } from './descriptor-fields.ts';
import { FIELD_WRITERS, splitMemory } from './descriptor-writes.ts';
import { type LuaInterpreter, type LuaValue, PRELUDE_NAME, type StackFrame } from './interpreter.ts';
import { JOB_FIELDS, PARTITION_FIELDS, RESERVATION_FIELDS } from './record-fields.ts';

/** Something that the filter did and that slurmsim cannot reproduce. */
export interface FilterUnknown {
  readonly location: FilterLine | undefined;
  /** Completes a sentence whose subject is the filter. */
  readonly action: string;
  /** The command, path or value, which may differ from job to job. */
  readonly argument?: string;
  /** Whether the filter got no usable result, so that a rejection afterwards is not evidence of anything. */
  readonly isExternal: boolean;
  readonly isFromLoading?: boolean;
}

export interface Assignment {
  /** As the filter spelled it. */
  readonly field: string;
  readonly value: LuaValue;
  readonly location: FilterLine;
}

const MAX_UNKNOWN_COUNT = 5;
const MAX_TRACED_LINE_COUNT = 100_000;

/** A use of `script` that only distinguishes a batch job from an interactive one. */
const SCRIPT_PRESENCE_TEST =
  /script\W{0,2}\s*[=~]=\s*(?:nil|''|"")|\b(?:if|elseif|not|and|or)[\s(]+\w+\.script[\s)]+(?:then|and|or)\b/g;

/** Errors that Lua 5.3 and later do not raise: `%s` accepts nil there, and the libraries have more members. */
const LUA_51_ERROR =
  /to 'format' \(string expected|(?:field|global) '(?:type|move|ult|pack|maxinteger|utf8|rawlen)'|to 'load'/;

const isFilterFrame = ({ source }: StackFrame): boolean => source.startsWith('@');
const toFilterLine = ({ source, line, functionLine }: StackFrame): FilterLine => ({
  file: source.slice(1),
  // After a LuaLimitError, Lua 5.1 may not have saved the line.
  line: Math.max(line, functionLine, 1),
});

export class FilterCall {
  readonly messages: string[] = [];
  readonly unknowns: FilterUnknown[] = [];
  /** The last assignment to each field of `job_desc`, by its canonical name. */
  readonly assignments = new Map<string, Assignment>();
  readonly controller: Controller;
  descriptor: Descriptor | undefined;
  /** Whether the filter has read the clock, the jobs or the reservations. */
  hasReadState = false;
  modifiedJob: JobView | undefined;
  readonly #filter: JobSubmitFilter;
  readonly #interpreter: LuaInterpreter;
  readonly #assignedValues = new Map<string, LuaValue>();
  #jobs: ReadonlyMap<string, () => JobView> | undefined;
  /** The last line that ran, the last one in the entry point, and both as they were when each error code was read. */
  #trace: { last: StackFrame; entry: StackFrame } | undefined;
  #traceByReturnCode: Map<number, { last: StackFrame; entry: StackFrame }> | undefined;
  #tracedLineCount = 0;

  constructor(filter: JobSubmitFilter, interpreter: LuaInterpreter, controller: Controller) {
    this.#filter = filter;
    this.#interpreter = interpreter;
    this.controller = controller;
  }

  findCurrentLine(hasEnded = false): FilterLine | undefined {
    const frame = this.#interpreter.findFrame(isFilterFrame, hasEnded);
    return frame && toFilterLine(frame);
  }

  traceLine(frame: StackFrame): void {
    if (++this.#tracedLineCount > MAX_TRACED_LINE_COUNT) {
      this.#trace = undefined;
      this.#interpreter.stopTracing();
    } else if (isFilterFrame(frame)) {
      const entry = this.#trace?.entry ?? frame;
      const isInEntry = entry.functionLine === frame.functionLine && entry.source === frame.source;
      this.#trace = { last: frame, entry: isInEntry ? frame : entry };
    }
  }

  /** The line at which `returnCode` originated, and the line of the entry point that led there, if it is another. */
  findReturnLines(returnCode: number): { location?: FilterLine; caller?: FilterLine } {
    const trace = this.#traceByReturnCode?.get(returnCode) ?? this.#trace;
    if (trace === undefined) return {};
    return {
      location: toFilterLine(trace.last),
      ...(trace.entry !== trace.last && { caller: toFilterLine(trace.entry) }),
    };
  }

  addUnknown(action: string, isExternal = false, argument?: string, location = this.findCurrentLine()): void {
    const isListed = this.unknowns.some((unknown) => unknown.action === action && unknown.argument === argument);
    if (!isListed && (this.unknowns.length < MAX_UNKNOWN_COUNT || (isExternal && !this.hasExternalUnknown)))
      this.unknowns.push({ location, action, argument, isExternal });
  }

  get hasExternalUnknown(): boolean {
    return this.unknowns.some(({ isExternal }) => isExternal);
  }

  getOriginalField(name: string): FieldValue {
    return this.descriptor && DESCRIPTOR_FIELDS.get(name)?.(this.descriptor);
  }

  getField(name: string): FieldValue {
    return this.#assignedValues.has(name) ? this.#assignedValues.get(name) : this.getOriginalField(name);
  }

  #resolveValue(value: FieldValue, record: string, name: string): LuaValue {
    if (typeof value !== 'object') return value;
    this.addUnknown(`reads ${record}.${name}, which slurmsim does not have`);
    return value.substitute;
  }

  #isScriptPresenceTest(): boolean {
    const { file = '', line = 0 } = this.findCurrentLine() ?? {};
    return listScriptPresenceTests(this.#filter).has(formatFilterLine({ file, line }));
  }

  #readDescriptorField(name: string): LuaValue {
    this.hasReadState ||= name === 'begin_time';
    const value = this.getField(FIELD_ALIASES.get(name) ?? name);
    if (name === 'script' && typeof value === 'object' && this.#isScriptPresenceTest()) return value.substitute;
    return this.#resolveValue(value, 'job_desc', name);
  }

  #assignField(field: string): undefined {
    const name = FIELD_ALIASES.get(field) ?? field;
    const writer = FIELD_WRITERS.get(name);
    if (writer === undefined) return;
    let value: LuaValue;
    if (writer.bitCount === undefined) {
      value = this.#interpreter.checkString(3) || undefined;
      if (field === 'gres') value = value?.replace(/(^|,)(?:gres\/)?/g, '$1gres/');
    } else {
      const number = Math.trunc(this.#interpreter.checkNumber(3));
      value = writer.bitCount === 64 ? number : (number >>> 0) % 2 ** writer.bitCount;
    }
    const values = /^min_mem|_memory$/.test(name) ? splitMemory(name, value as number) : [[name, value] as const];
    for (const [assignedName, assignedValue] of values) this.#assignedValues.set(assignedName, assignedValue);
    if (writer.convert === undefined) return;
    const location = this.findCurrentLine() ?? { file: this.#filter.fileName, line: 1 };
    this.assignments.set(name, { field, value, location });
  }

  #readRecordField(kind: string, key: string, name: string): LuaValue {
    const { controller } = this;
    if (kind === 'partitions') {
      const record = controller.setup.partitions.find((partition) => partition.name === key);
      return this.#resolveValue(record && PARTITION_FIELDS.get(name)?.({ record, controller }), 'part_list[]', name);
    }
    this.hasReadState = true;
    if (kind === 'reservations') {
      const record = controller.listReservations().get(key);
      const value = record && RESERVATION_FIELDS.get(name)?.({ record, controller });
      return this.#resolveValue(value, 'slurm.reservations[]', name);
    }
    const record = kind === 'jobs' ? this.#getJobs().get(key)?.() : this.modifiedJob;
    const value = record && JOB_FIELDS.get(name)?.({ record, controller });
    return this.#resolveValue(value, kind === 'jobs' ? 'slurm.jobs[]' : 'job_rec', name);
  }

  #getJobs(): ReadonlyMap<string, () => JobView> {
    this.#jobs ??= this.controller.listJobs();
    return this.#jobs;
  }

  #readConstant(name: string): LuaValue {
    if (name === 'CLUSTER_NAME') return this.controller.setup.config.ClusterName;
    const returnCode = findReturnCode(name);
    if (returnCode !== undefined && this.#trace !== undefined) {
      this.#traceByReturnCode ??= new Map();
      this.#traceByReturnCode.set(returnCode, this.#trace);
    }
    // Slurm has many more error codes, and newer releases have further flags and functions.
    const mayExist = /^E?SLURM|_(?:json|yaml|SEGMENTS|REQUEUE)$/.test(name);
    return returnCode ?? (mayExist ? this.#resolveValue({ substitute: undefined }, 'slurm', name) : undefined);
  }

  #getUnixTime(): number {
    this.hasReadState = true;
    return this.controller.calendar.epochSec + this.controller.now;
  }

  #listKeys(kind: string): string {
    this.hasReadState = true;
    return [...(kind === 'jobs' ? this.#getJobs() : this.controller.listReservations()).keys()].join(' ');
  }

  #formatDate(pattern: string, unixTime: number | undefined): string {
    const { calendar } = this.controller;
    const now = this.#getUnixTime();
    const time = unixTime ?? now;
    const wallTime = pattern.startsWith('!') ? time : toWallTime(time - calendar.epochSec, calendar);
    return formatWallTime(pattern.replace(/^!/, ''), wallTime, (letter) => {
      if (letter === 's') return String(time);
      this.addUnknown(`uses %${letter} in os.date, which is not modelled`);
      return '';
    });
  }

  #reportUnknown(isExternal: boolean): undefined {
    const [action, argument] = [1, 2].map((index) => this.#interpreter.getString(index));
    this.addUnknown(`${action}`, isExternal, argument && quoteInput(argument));
  }

  /** What prelude.ts calls, by name. The functions read their arguments from `lua`. */
  static readonly HOST_FUNCTIONS: Readonly<Record<string, (call: FilterCall, lua: LuaInterpreter) => LuaValue>> = {
    addUserMessage: (call, lua) => void call.messages.push(lua.getString(-1) ?? '(null)'),
    convertDate: ({ controller: { calendar } }, lua) => {
      const [year, month, ...rest] = [1, 2, 3, 4, 5, 6].map((index) => lua.checkNumber(index));
      return calendar.epochSec + fromWallTime(Date.UTC(year, month - 1, ...rest) / 1000, calendar);
    },
    findFile: (call, lua) => {
      const name = getBaseName(lua.checkString(1));
      return call.#filter.files.has(name) ? name : undefined;
    },
    formatDate: (call, lua) => call.#formatDate(lua.checkString(1), lua.getNumber(2)),
    getConstant: (call, lua) => call.#readConstant(lua.getString(1) ?? ''),
    getField: (call, lua) => call.#readDescriptorField(lua.checkString(1)),
    getQosPriority: ({ controller }, lua) =>
      controller.setup.qos.find(({ name }) => name === lua.getString(-1)?.toLowerCase())?.Priority,
    getRecordField: (call, lua) => call.#readRecordField(lua.checkString(1), lua.checkString(2), lua.checkString(3)),
    getTime: (call) => call.#getUnixTime(),
    getVariable: (call, lua) =>
      call.getOriginalField('script') &&
      call.#resolveValue({ substitute: undefined }, 'job_desc.environment', lua.checkString(1)),
    handleError: (call, lua) => {
      const location = call.findCurrentLine();
      const message = lua.getString(1) ?? 'the error object is not a string';
      if (lua.version === '5.1' && call.#filter.luaVersion === undefined && LUA_51_ERROR.test(message))
        call.addUnknown("fails in Lua 5.1 and may not in 5.4; the scenario's key `lua` selects the site's version");
      const prefix = new RegExp(`^${PRELUDE_NAME}:\\d+`);
      return location === undefined ? message : message.replace(prefix, () => formatFilterLine(location));
    },
    listConstants: () =>
      Object.entries(CONSTANTS)
        .map(([name, value]) => `${name}=${value}`)
        .join(' '),
    listKeys: (call, lua) => call.#listKeys(lua.checkString(1)),
    parseMinutes: (_, lua) => {
      // Slurm returns these unsigned constants through a signed integer.
      const minutes = catchBadValue(() => parseMinutes(lua.getString(-1) ?? '')) ?? NO_VAL | 0;
      return Number.isFinite(minutes) ? minutes : -1;
    },
    readFile: (call, lua) => call.#filter.files.get(lua.checkString(1))?.replace(/^#/, '--'),
    reportExternal: (call) => call.#reportUnknown(true),
    reportUnknown: (call) => call.#reportUnknown(false),
    setField: (call, lua) => call.#assignField(lua.checkString(2)),
  };
}

const presenceTestCache = new WeakMap<JobSubmitFilter, Set<string>>();

/** The lines on which every use of `script` is a SCRIPT_PRESENCE_TEST. */
function listScriptPresenceTests(filter: JobSubmitFilter): ReadonlySet<string> {
  const isPresenceTest = (text: string): boolean => {
    const otherText = text.replace(SCRIPT_PRESENCE_TEST, '');
    return otherText !== text && !/[.'"]script\b/.test(otherText);
  };
  return presenceTestCache.getOrInsertComputed(filter, () => {
    const lines = [...filter.files].flatMap(([file, code]) =>
      code
        .split(/\r\n?|\n/)
        .flatMap((text, index) => (isPresenceTest(text) ? formatFilterLine({ file, line: index + 1 }) : [])),
    );
    return new Set(lines);
  });
}

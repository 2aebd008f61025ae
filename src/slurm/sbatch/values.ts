// Parsers for the values of sbatch's options. Each throws SbatchError, with the lines that sbatch prints.

import type { GresCount } from '../../model/cluster.ts';
import type { Resources } from '../../model/request.ts';
import { type TimeSpec, UNLIMITED } from '../../model/units.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { parseDuration, parseMinutes } from '../duration.ts';
import { parseGpus, parseGres } from '../gres.ts';
import { splitList } from '../lists.ts';
import { INT_MAX } from '../settings/values.ts';
import { formatWholeMemory, parseMemory } from '../size.ts';
import { type Clock, parseTimeSpec, TimeSpecError } from '../time-spec.ts';
import { createValueError, type SbatchError } from './sbatch-error.ts';

export const INVALID_TRES = 'Invalid Trackable RESource (TRES) specification';
export const INVALID_NODE_COUNT = 'Batch job submission failed: Node count specification invalid';

export function readInteger(text: string, option: string, min: number): number {
  const value = /^\s*\+?\d+$/.test(text) ? Number(text) : -1;
  const createError = (cause: string, line: string): SbatchError => createValueError(option, text, cause, line);
  if (value < min)
    throw createError(`is not an integer of at least ${min}`, `Invalid numeric value "${text}" for --${option}.`);
  if (value >= INT_MAX)
    throw createError(`exceeds ${INT_MAX - 1}`, `Numeric argument (${value}) too large for --${option}.`);
  return value;
}

export function readPositiveInteger(text: string, option: string): number {
  return readInteger(text, option, 1);
}

/** sbatch accepts no fraction, no P and no `iB`. */
export function readMemory(text: string, option: string): number {
  const amount = text.replace(/^\s*\+?/, '');
  const mebibytes = catchBadValue(() => parseMemory(amount));
  if (mebibytes !== undefined && /^\d+(?:[KMGT]B?)?$/i.test(amount)) return mebibytes;
  const help = mebibytes === undefined ? '' : `; write --${option}=${formatWholeMemory(mebibytes)}`;
  throw createValueError(option, text, `is not an integer with an optional K, M, G or T${help}`);
}

function readGresList(
  text: string,
  option: string,
  parse: (text: string) => GresCount[],
  expectedForm: string,
): GresCount[] {
  const createError = (line: string): SbatchError =>
    createValueError(option, text, `is not a list of ${expectedForm}`, line);
  if (/[:=](?:,|$)|=[^\d,][^=,]*(?:,|$)/.test(text)) throw createError(INVALID_TRES);
  // scontrol of older releases prints a `gres:` prefix, which sbatch reads as the name of a GRES.
  const isValid = !/(?:^|,)(?:\s|gres:)/.test(text);
  const counts = isValid ? catchBadValue(() => parse(text.replaceAll('=', ':'))) : undefined;
  if (counts === undefined) throw createError('Invalid generic resource (gres) specification');
  return counts;
}

export function readGres(text: string, option: string): GresCount[] {
  return readGresList(text, option, parseGres, 'name[:type][:count], such as gpu:2 or gpu:a100:2');
}

export function readGpus(text: string, option: string): GresCount[] {
  return readGresList(text, option, parseGpus, '[type:]count, such as 2 or a100:2');
}

/** Parses a list such as `cpu=4,gres/gpu:a100=1`. */
export function readTresPerTask(text: string, option: string): Pick<Resources, 'cpusPerTask' | 'gpusPerTask'> {
  const createError = (cause: string, line: string): SbatchError => createValueError(option, text, cause, line);
  const items = splitList(text).map((item) => item.replace(/^gres:/, 'gres/'));
  const unsupported = items.find((item) => !/^(?:cpu[=:]|gres\/)/i.test(item));
  if (unsupported !== undefined) {
    const type = /^(?:mem|energy|node|billing|fs|vmem|pages|bb)/i.exec(unsupported)?.[0].toLowerCase();
    const line = type
      ? `sbatch: fatal: Invalid TRES for --tres-per-task: ${type}`
      : `Batch job submission failed: ${INVALID_TRES}`;
    throw createError('is not a list of cpu=count and gres/name[:type]=count, such as gres/gpu=1', line);
  }
  const cpus = items.find((item) => /^cpu/i.test(item))?.slice('cpu='.length);
  const cpuCount = Number.parseInt(cpus ?? '', 10) || 0;
  if (cpus !== undefined && cpuCount <= 0)
    throw createError('requests less than 1 CPU', `sbatch: fatal: Invalid --tres-per-task=cpu=${cpuCount}`);
  const gres = items.filter((item) => item.startsWith('gres/')).join(',');
  return {
    ...(cpus !== undefined && { cpusPerTask: readPositiveInteger(cpus, option) }),
    ...(gres !== '' && { gpusPerTask: readGres(gres, option) }),
  };
}

/** A negative number of days wraps around to a limit of thousands of years. */
export function readTimeLimit(text: string, option: string): number {
  const minutes = /^-\d+$/.test(text) ? UNLIMITED : catchBadValue(() => parseMinutes(text));
  if (minutes !== undefined) return minutes || UNLIMITED;
  throw createValueError(option, text, 'is not in the form minutes, MM:SS, HH:MM:SS, D-HH, D-HH:MM or D-HH:MM:SS');
}

/** `count[@max-time]`. sbatch ignores an invalid time. */
/** 0 means no segments. */
export function readSegmentSize(text: string, option: string): number | undefined {
  if (!/^\s*\+?\d+$/.test(text) || Number(text) >= 0xfffe)
    throw createValueError(option, text, 'is not a node count below 65534', 'Invalid --segment specification');
  return Number(text) || undefined;
}

export function readSwitches(text: string, option: string): Resources['switches'] {
  const [count, wait = ''] = text.split(/@(.*)/);
  return { count: readPositiveInteger(count, option), waitSec: catchBadValue(() => parseDuration(wait)) };
}

export function readTimeSpec(text: string, option: string, clock: Clock): TimeSpec {
  try {
    return parseTimeSpec(text, clock);
  } catch (error) {
    if (!(error instanceof TimeSpecError)) throw error;
    const lines = text === '' ? [] : [`Invalid time specification (pos=${error.position}): ${text}`];
    const cause = 'is not a time such as 2024-04-01T09:30, 16:00 or now+90minutes';
    throw createValueError(option, text, cause, ...lines, `Invalid --${option} specification`);
  }
}

/** Like C's strtol, stops at the first non-digit character. */
export function readNice(text: string, option: string): number {
  const nice = Number.parseInt(text, 10) || 0;
  const max = INT_MAX - 2;
  if (Math.abs(nice) <= max) return nice;
  throw createValueError(option, text, `is outside ±${max}`, `Invalid --nice value, out of range (+/- ${max})`);
}

/** Whether a `--nodes` value lists the acceptable counts, as `1,2,4` and `2-8:2` do. */
export function isNodeCountList(text: string): boolean {
  return /[,:]/.test(text);
}

export function readNodeRange(text: string): Pick<Resources, 'minNodes' | 'maxNodes'> {
  const createError = (cause: string, line: string): SbatchError => createValueError('nodes', text, cause, line);
  const bounds = isNodeCountList(text)
    ? text.replace(/:\d+/g, '').split(/[,-]/)
    : (/^([^-]*)-(.*)$/.exec(text)?.slice(1) ?? [text]);
  const counts = bounds.map((bound) => {
    const [, digits, unit = ''] = /^\s*\+?(\d{1,9})([km]?)\s*$/i.exec(bound) ?? [];
    if (digits !== undefined) return Number(digits) * 1024 ** ['', 'k', 'm'].indexOf(unit.toLowerCase());
    if (bound === '' && bounds.length > 1) return -1;
    throw createError('is not a count such as 2 or a range such as 2-4', `"${bound}" is not a valid node count`);
  });
  if (isNodeCountList(text)) counts.sort((a, b) => a - b);
  const [min, max] = [counts[0], counts[counts.length - 1]];
  if (max !== 0 && max < min) {
    const cause = max < 0 ? 'has no maximum after the hyphen' : 'has a maximum below its minimum';
    throw createError(cause, `Maximum node count ${max} is less than minimum node count ${min}`);
  }
  if (min <= 0 && max <= 0) throw createError('requests no node', INVALID_NODE_COUNT);
  return { minNodes: min < 0 ? max : Math.max(1, min), maxNodes: max || undefined };
}

const GRES_FLAGS = ['enforce-binding', 'disable-binding', 'one-task-per-sharing', 'multiple-tasks-per-sharing'];

export function readGresFlags(text: string, option: string, { client }: { client?: string }): Resources['gresFlags'] {
  const createError = (cause: string, line: string): SbatchError => createValueError(option, text, cause, line);
  for (const flag of splitList(text)) {
    if (flag.toLowerCase() === 'allow-task-sharing') {
      if (client !== 'srun')
        throw createError('is for srun only', '--gres-flags=allow-task-sharing is only used with srun.');
    } else if (!GRES_FLAGS.includes(flag.toLowerCase()))
      throw createError(`is not a list of ${GRES_FLAGS.join(', ')}`, `Invalid --gres-flags specification: ${flag}`);
  }
  const bindings = (['enforce-binding', 'disable-binding'] as const).filter((flag) =>
    text.toLowerCase().includes(flag),
  );
  if (bindings.length < 2) return bindings[0];
  throw createError(
    'has two flags that are mutually exclusive',
    'Invalid --gres-flags combo: disable-binding and enforce-binding are mutually exclusive.',
  );
}

const HINTS = ['nomultithread', 'multithread', 'compute_bound', 'memory_bound'] as const;

export function readHint(text: string, option: string): Resources['hint'] {
  const hints = text.split(',').map((item) => {
    const hint = HINTS.find((candidate) => candidate === item.toLowerCase());
    if (hint !== undefined) return hint;
    const line = `unrecognized --hint argument "${item}", see --hint=help`;
    throw createValueError(option, text, `is not one of ${HINTS.join(', ')}`, line);
  });
  return hints.at(-1);
}

/** Looks `text` up in `choices`, ignoring case. */
export function readChoice<const Value>(text: string, option: string, choices: Record<string, Value>): Value {
  if (Object.hasOwn(choices, text.toLowerCase())) return choices[text.toLowerCase()];
  throw createValueError(option, text, `is not one of ${Object.keys(choices).join(', ')}`);
}

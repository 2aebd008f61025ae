// Validates the library's arguments: from JavaScript, a wrong one would fail far from its cause, or be ignored.
import { Simulation } from '../engine/simulation.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { validateQueryTime } from '../scenario/time-bounds.ts';
import { parseTime } from '../slurm/scenario-time.ts';
import { quoteInput, suggestName } from '../util/bad-value.ts';

/** Seconds from the start, or a time as `--at` takes it. */
export type Time = Instant | string;

const isString = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isRecord = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);
const createListCheck = (isValidItem: (item: unknown) => boolean) => (value: unknown) =>
  Array.isArray(value) && value.every(isValidItem);

const TYPE_CHECKS = {
  'a string': isString,
  'a list of strings': createListCheck(isString),
  'a whole number': isCount,
  'true or false': (value) => typeof value === 'boolean',
  'a function': (value) => typeof value === 'function',
  'an object': isRecord,
  'a string or a list of strings': (value) => isString(value) || createListCheck(isString)(value),
  'a list of objects': createListCheck(isRecord),
  'a list of job ids': createListCheck((id) => isString(id) || isCount(id)),
  "whole seconds, or a time such as '20m'": (value) => isString(value) || Number.isSafeInteger(value),
  'a scenario from load or parse': (value) => (value as Scenario | undefined)?.sources instanceof Map,
  'a job id': (id) => isString(id) || isCount(id),
  'a Simulation': (value) => value instanceof Simulation,
} satisfies Record<string, (value: unknown) => boolean>;

type ArgumentType = keyof typeof TYPE_CHECKS;

export const TIME_TYPE: ArgumentType = "whole seconds, or a time such as '20m'";

export function assertArgument(name: string, value: unknown, type: ArgumentType): void {
  if (!TYPE_CHECKS[type](value)) throw new TypeError(`${name} must be ${type}`);
}

export function assertScenario(scenario: Scenario): void {
  assertArgument('scenario', scenario, 'a scenario from load or parse');
}

/** Every option is optional. */
export function assertOptions<Options extends object>(
  options: Options,
  types: Record<keyof Options, ArgumentType>,
): void {
  const names = Object.keys(types);
  if (!isRecord(options)) throw new TypeError(`options must be an object such as {${names.join(', ')}}`);
  for (const [name, value] of Object.entries(options)) {
    if (!names.includes(name)) throw new TypeError(`unknown option ${quoteInput(name)}; ${suggestName(name, names)}`);
    if (value !== undefined) assertArgument(name, value, types[name as keyof Options]);
  }
}

/** Checks what a caller's `read` returns, since `readFileSync` returns bytes without an encoding. */
export function createCheckedReader(read: (path: string) => string): (path: string) => string {
  return (path) => {
    const text = read(path);
    assertArgument('what read returns', text, 'a string');
    return text;
  };
}

/** What a query is about: a scenario, or a simulation at its current time. */
export type QueryTarget = Scenario | Simulation;

/** A query simulates a simulation's scenario again, which gives the same state with exact Reasons. */
export function resolveTarget<At>(target: QueryTarget, at: At): { scenario: Scenario; at: At | Instant } {
  if (!(target instanceof Simulation)) return { scenario: target, at };
  return { scenario: target.scenario, at: at ?? Math.max(target.now, 0) };
}

export function resolveTime(time: Time, scenario: Scenario): Instant {
  assertArgument('a time', time, TIME_TYPE);
  return validateQueryTime(typeof time === 'string' ? parseTime(time, scenario) : time, scenario);
}

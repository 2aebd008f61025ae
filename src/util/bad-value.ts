import { findClosestMatch } from './closest-match.ts';

export { findClosestMatch };

/** Invalid input. The caller that knows its source location adds the file and the line. */
export class BadValue extends Error {
  /** A suggested correction. */
  readonly help: string | undefined;

  constructor(message: string, help?: string) {
    super(message);
    this.name = 'BadValue';
    this.help = help;
  }
}

/** Returns the result of `read`, or undefined if it throws `BadValue`. */
export function catchBadValue<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadValue) return undefined;
    throw error;
  }
}

const MAX_QUOTED_LENGTH = 80;

/** Quotes `text` for a message, truncated to MAX_QUOTED_LENGTH. */
export function quoteInput(text: string): string {
  return `'${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}'`;
}

const MAX_LISTED_NAMES = 14;

/** Returns help for an unknown name: the closest valid name, or else all of them, up to MAX_LISTED_NAMES. */
export function suggestName(input: string, validNames: Iterable<string>): string | undefined {
  const names = [...validNames];
  const closestName = findClosestMatch(input, names);
  if (closestName !== undefined) return `did you mean '${closestName}'?`;
  return names.length > 0 && names.length <= MAX_LISTED_NAMES ? `choose from ${names.join(', ')}` : undefined;
}

/** Creates the error for a reference to an entity, such as a partition or a QOS, that does not exist. */
export function createUnknownNameError(entityKind: string, input: string, validNames: Iterable<string>): BadValue {
  return new BadValue(`there is no ${entityKind} ${quoteInput(input)}`, suggestName(input, validNames));
}

/** Returns the one of `choices` that `input` names, ignoring case. `kind` names them in the error. */
export function parseChoice<Choice extends string>(kind: string, input: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === input.toLowerCase());
  if (choice === undefined) throw createUnknownNameError(kind, input, choices);
  return choice;
}

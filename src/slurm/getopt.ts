// Option parsing as in Slurm's clients (getopt_long): abbreviated long options, and clustered short options.
import { join, split } from 'shlex';
import { BadValue, findClosestMatch, quoteInput } from '../util/bad-value.ts';

export interface OptionSyntax {
  readonly name: string;
  readonly short?: string;
  /** An optional value must be attached: `--nice=5`, never `--nice 5`. */
  readonly value: 'none' | 'required' | 'optional';
}

/** A syntax error in a command line. The message is the C library's. */
export class OptionSyntaxError extends BadValue {}

export type Argument<Option> =
  | { readonly option: Option; readonly value: string | undefined }
  | { readonly option: undefined; readonly operand: string; readonly index: number };

/** The inverse of `splitShellArgs`: quotes `args` for a shell. */
export function joinShellArgs(args: readonly string[]): string {
  return join([...args]);
}

/** Splits `line` as a shell does, without any expansion. */
export function splitShellArgs(line: string): string[] {
  if (!/["'\\]/.test(line)) return line.match(/\S+/g) ?? [];
  try {
    return split(line);
  } catch {
    throw new BadValue(`${quoteInput(line)} has a quote that is not closed, or ends in a backslash`);
  }
}

export class OptionReader<Option extends OptionSyntax> {
  readonly #byLongName: ReadonlyMap<string, Option>;
  readonly #byShortName: ReadonlyMap<string | undefined, Option>;

  readonly #createUnknown: ((name: string) => Option | undefined) | undefined;

  /** `createUnknown` may accept a long option that is not in `options`. The next operand is then taken as its value. */
  constructor(options: readonly Option[], createUnknown?: (name: string) => Option | undefined) {
    this.#createUnknown = createUnknown;
    this.#byLongName = new Map(options.map((option) => [option.name, option]));
    this.#byShortName = new Map(options.map((option) => [option.short, option]));
  }

  *read(args: readonly string[]): Generator<Argument<Option>> {
    let argIndex = 0;
    let isPastOptions = false;
    const takeNextArg = (errorMessage: string): string => {
      if (argIndex === args.length) throw new OptionSyntaxError(errorMessage);
      return args[argIndex++];
    };
    while (argIndex < args.length) {
      const arg = args[argIndex++];
      if (isPastOptions || arg.length < 2 || arg[0] !== '-') {
        yield { option: undefined, operand: arg, index: argIndex - 1 };
      } else if (arg === '--') isPastOptions = true;
      else if (arg[1] === '-') {
        const { option, value } = this.#readLong(arg, takeNextArg);
        const isOperandValue =
          value === undefined && !this.#byLongName.has(option.name) && /^(?!-|:$)./s.test(args[argIndex] ?? '');
        yield { option, value: isOperandValue ? args[argIndex++] : value };
      } else yield* this.#readCluster(arg, takeNextArg);
    }
  }

  #readLong(arg: string, takeNextArg: (errorMessage: string) => string): { option: Option; value: string | undefined } {
    const equalsIndex = arg.indexOf('=');
    const option = this.#findLong(arg.slice(2, equalsIndex < 0 ? undefined : equalsIndex), arg);
    if (equalsIndex >= 0 && option.value === 'none')
      throw new OptionSyntaxError(`option '--${option.name}' doesn't allow an argument`);
    if (equalsIndex >= 0) return { option, value: arg.slice(equalsIndex + 1) };
    const value =
      option.value === 'required' ? takeNextArg(`option '--${option.name}' requires an argument`) : undefined;
    return { option, value };
  }

  #findLong(prefix: string, arg: string): Option {
    const exact = this.#byLongName.get(prefix);
    if (exact !== undefined) return exact;
    const [first, ...others] = [...this.#byLongName.values()].filter((option) => option.name.startsWith(prefix));
    if (first === undefined) {
      const unknown = this.#createUnknown?.(prefix);
      if (unknown !== undefined) return unknown;
      const closestName = findClosestMatch(prefix, this.#byLongName.keys());
      throw new OptionSyntaxError(`unrecognized option '${arg}'`, closestName && `did you mean '--${closestName}'?`);
    }
    if (others.length === 0) return first;
    const names = [first, ...others].map(({ name }) => `'--${name}'`).sort();
    throw new OptionSyntaxError(`option '${arg}' is ambiguous; possibilities: ${names.join(' ')}`);
  }

  *#readCluster(arg: string, takeNextArg: (errorMessage: string) => string): Generator<Argument<Option>> {
    for (let index = 1; index < arg.length; index++) {
      const option = this.#byShortName.get(arg[index]);
      if (option === undefined) throw new OptionSyntaxError(`invalid option -- '${arg[index]}'`);
      if (option.value === 'none') {
        yield { option, value: undefined };
        continue;
      }
      const attached = arg.slice(index + 1) || undefined;
      const isNextArgValue = attached === undefined && option.value === 'required';
      yield {
        option,
        value: isNextArgValue ? takeNextArg(`option requires an argument -- '${option.short}'`) : attached,
      };
      return;
    }
  }
}

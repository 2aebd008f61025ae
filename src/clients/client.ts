// The interface of an emulated Slurm client: its supported options and its output.
import type { Simulation, SimulationOptions } from '../engine/query.ts';
import type { JobRef } from '../model/request.ts';
import { OptionReader, type OptionSyntax, OptionSyntaxError } from '../slurm/getopt.ts';
import { splitList } from '../slurm/lists.ts';
import { parseJobRef } from '../slurm/sbatch/dependency.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';

export interface Client {
  /** `u,user=` declares an option with a value, and `start` a flag with no short form. */
  readonly options: readonly string[];
  readonly takesOperands?: boolean;
  /** The options that the simulation needs for this client, in addition to `journal`. */
  readonly simulationOptions: SimulationOptions;
  formatOutput(simulation: Simulation, args: ClientArguments): string[];
}

function parseOptionSyntax(option: string): OptionSyntax {
  const [, short, name, equals] = /^(?:(\w),)?([\w-]+)(=?)$/.exec(option) as RegExpExecArray;
  return { name, short, value: equals ? 'required' : 'none' };
}

/** A parsed command line, keyed by long option name. */
export class ClientArguments {
  readonly operands: string[] = [];
  readonly #values = new Map<string, string[]>();
  readonly command: string;

  constructor(command: string, client: Client, tokens: readonly string[]) {
    this.command = command;
    const options = client.options.map(parseOptionSyntax);
    try {
      for (const token of new OptionReader(options).read(tokens)) {
        if (token.option === undefined) this.operands.push(token.operand);
        else this.#values.set(token.option.name, [...(this.#values.get(token.option.name) ?? []), token.value ?? '']);
      }
    } catch (error) {
      if (!(error instanceof OptionSyntaxError)) throw error;
      const supportedOptions = options.map(({ name, short }) => (short ? `-${short}` : `--${name}`)).join(' ');
      const [, short, long] = /^invalid option -- '(.)'|^unrecognized option '([^=']*)/.exec(error.message) ?? [];
      const unknownOption = short ? `-${short}` : long;
      throw new BadValue(
        unknownOption
          ? `show does not support ${command}'s option ${quoteInput(unknownOption)}`
          : `${command}: ${error.message}`,
        error.help ?? `supported options: ${supportedOptions}`,
      );
    }
    if (this.operands.length > 0 && !client.takesOperands) {
      throw new BadValue(`${command}: expected only options, got the operand ${quoteInput(this.operands[0])}`);
    }
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  /** The last value of the option `name`. */
  getValue(name: string): string | undefined {
    return this.#values.get(name)?.at(-1);
  }

  /** The comma-separated items of all occurrences of the option `name`. */
  getList(name: string): string[] | undefined {
    return this.#values.get(name)?.flatMap(splitList);
  }

  getJobRefs(): JobRef[] | undefined {
    return this.getList('jobs')?.map(parseJobRef);
  }

  /**
   * Returns a predicate: whether the option `name` lists any of `values`, ignoring case. Always true if the option is
   * absent.
   */
  createFilter(name: string): (...values: (string | undefined)[]) => boolean {
    const selectedValues = this.getList(name)?.map((item) => item.toLowerCase());
    return (...values) =>
      selectedValues === undefined || values.some((value) => selectedValues.includes(value?.toLowerCase() ?? ''));
  }
}

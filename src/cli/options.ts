// Options and help that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';

export type Format = 'table' | 'json' | 'csv';

export interface ScenarioOptions {
  readonly set?: readonly string[];
  readonly trace?: string;
  readonly seed?: number;
}

export interface ClientOptions {
  readonly ssh?: string;
  readonly clusters?: string;
}

export interface OutputOptions {
  readonly output?: string;
}

export interface ResultOptions extends OutputOptions {
  readonly format: Format;
}

/** In place of a path, for standard input or standard output. */
export const STANDARD_STREAM = '-';

export const SCENARIO_HELP = 'a YAML file, or a bundled scenario such as cfca/example-1';

export const LIVE_SCENARIO_HELP = `${SCENARIO_HELP} (default: the live cluster)`;
export const TIME_HELP = '90s, 1d2h30m, 1:30:00 or a date';

export function addScenarioOptions(command: Command): Command {
  return command
    .option('--set <path=value>', 'override a setting; may be repeated', collectValues)
    .option('--trace <file>', "replace the scenario's trace with a CSV job list, an SWF log or sacct output")
    .option('--seed <n>', 'random seed of the generated workload', createIntegerParser(0));
}

/** The options of a command that can read the live cluster. */
export function addQueryOptions(command: Command, extraFormats: readonly string[] = []): Command {
  return addClientOptions(addScenarioOptions(command))
    .addOption(createFormatOption(extraFormats))
    .addOption(createOutputOption());
}

export function createFormatOption(extraFormats: readonly string[] = []): Option {
  return new Option('--format <format>', 'output format')
    .choices(['table', 'json', 'csv', ...extraFormats])
    .default('table');
}

/** `-o -` means standard output, and an extension `.csv`, `.json` or `.md` sets the default of `--format`. */
export function resolveOutputOptions(command: Command): void {
  if (command.opts().output === STANDARD_STREAM) command.setOptionValue('output', undefined);
  const extension =
    /\.(csv|json|md)$/i
      .exec(command.opts().output ?? '')?.[1]
      .toLowerCase()
      .replace('md', 'markdown') ?? '';
  const formats = command.options.find(({ long }) => long === '--format')?.argChoices;
  if (formats?.includes(extension) && command.getOptionValueSource('format') === 'default')
    command.setOptionValue('format', extension);
}

export function createOutputOption(): Option {
  return new Option('-o, --output <path>', 'write to this file instead of standard output');
}

/** The options that select a live cluster. */
export function addClientOptions(command: Command): Command {
  return command
    .option('--ssh <host>', "run Slurm's client commands on this host, through ssh")
    .option('-M, --clusters <name>', 'the cluster to read, where the clients reach several', parseClusterName);
}

/** Accepts a list, so that it gets the same error as a list in SLURM_CLUSTERS. */
function parseClusterName(text: string): string {
  if (/^\w[\w.,-]*$/.test(text)) return text;
  throw new InvalidArgumentError('Expected a cluster name from `sacctmgr show clusters`.');
}

export function createReportOption(): Option {
  return new Option('--report <file.html>', 'also write a self-contained HTML report');
}

/** Parses an option that may be repeated. */
export function collectValues(value: string, previous: readonly string[] = []): string[] {
  return [...previous, value];
}

export function createIntegerParser(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Expected a whole number ${range}.`);
  };
}

/** For `addHelpText('after', …)`. Each line is what follows `slurmsim`. */
export function formatExamplesHelp(...lines: readonly string[]): string {
  return `\nExamples:\n${lines.map((line) => `  slurmsim ${line}`).join('\n')}`;
}

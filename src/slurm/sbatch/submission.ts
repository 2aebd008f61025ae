// Converts sbatch's inputs (script, environment and arguments) to the request that slurmctld receives.

import type { Caveat } from '../../model/caveat.ts';
import type { Request } from '../../model/request.ts';
import type { RequestPatch } from '../../model/rule.ts';
import { BadValue, catchBadValue, quoteInput } from '../../util/bad-value.ts';
import { memoize } from '../../util/memoize.ts';
import { getBaseName } from '../files/paths.ts';
import { OptionReader, OptionSyntaxError } from '../getopt.ts';
import { checkComponentCount, splitComponentArgs } from './components.ts';
import { isFlagSet, readEnvironment } from './environment.ts';
import { readForeignDirectives } from './foreign-directives.ts';
import type { SbatchOption } from './option.ts';
import { getClientOptions, SBATCH_OPTIONS } from './options.ts';
import { createPluginOption, mayBePluginOption } from './plugin-options.ts';
import { RequestBuilder, type SubmitContext } from './request-builder.ts';
import { formatBadValue, SbatchError } from './sbatch-error.ts';
import {
  checkScript,
  type Directives,
  findDirectives,
  type Script,
  type ScriptLine,
  splitDirectiveArgs,
} from './script.ts';

export interface Submission {
  /** Has `sbatchErrors` if sbatch itself rejects the job. */
  readonly request: Request;
  readonly caveats: readonly Caveat[];
}

/** The name of a job that has no script and no `-J`. */
export const UNNAMED_SCRIPT = 'job.sh';

type Reader = OptionReader<SbatchOption>;

const getClientReader = memoize(
  (client: string): Reader =>
    new OptionReader(getClientOptions(client), (name) =>
      mayBePluginOption(name) ? createPluginOption(name) : undefined,
    ),
);

/**
 * `args` are the command-line options, optionally preceded by `sbatch`, `salloc` or `srun`. Throws BadValue if they
 * have a syntax error.
 */
export function readSubmission(
  args: readonly string[],
  script: Script | undefined,
  context: SubmitContext,
): Submission {
  const client = args[0] === 'salloc' || args[0] === 'srun' ? args[0] : undefined;
  const reader = context.acceptsUnknownOptions
    ? new OptionReader(getClientOptions(client ?? 'sbatch'), createPluginOption)
    : getClientReader(client ?? 'sbatch');
  const optionArgs = client !== undefined || args[0] === 'sbatch' ? args.slice(1) : args;
  const commandLines = splitComponentArgs(optionArgs, (arg) => takesValue(reader, arg)).map((componentArgs) =>
    parseCommandLine(componentArgs, reader, client !== undefined),
  );
  const directives = script && findDirectives(script.text);
  const componentCount = Math.max(commandLines.length, directives?.linesByComponent.length ?? 1);
  checkComponentCount(componentCount);
  const components: Submission[] = [];
  for (let offset = 0, previous: RequestBuilder | undefined; offset < componentCount; offset++) {
    const builder = new RequestBuilder(client === undefined ? context : { ...context, client });
    if (previous !== undefined) builder.inheritOptions(previous);
    previous = builder;
    // The last part of the command line also applies to the further components of the script.
    const commandLine = commandLines[Math.min(offset, commandLines.length - 1)];
    const defaults =
      offset === 0 && client === undefined ? commandLines.slice(1).flatMap(({ options }) => options) : [];
    const component = readComponent(
      { args, client, reader, script, directives, commandLine, defaults, offset },
      builder,
      context,
    );
    if (componentCount === 1 || component.request.sbatchErrors !== undefined) return component;
    components.push(component);
  }
  const [leader, ...laterComponents] = components.map(({ request }) => request);
  return { request: { ...leader, laterComponents }, caveats: components.flatMap(({ caveats }) => caveats) };
}

/** One component of a heterogeneous job, or the only one of any other job. */
interface ComponentInput {
  /** The whole command line. */
  readonly args: readonly string[];
  readonly client: Request['client'];
  readonly reader: Reader;
  readonly script: Script | undefined;
  readonly directives: Directives | undefined;
  readonly commandLine: CommandLine;
  /** sbatch first reads the whole command line, so the leader also inherits from the later components. */
  readonly defaults: CommandLine['options'];
  readonly offset: number;
}

function readComponent(input: ComponentInput, builder: RequestBuilder, context: SubmitContext): Submission {
  const { args, client, reader, script, directives, offset } = input;
  const { options, command } = input.commandLine;
  const hasOption = (name: string): boolean => options.some(({ option }) => option.name === name);
  const scriptName = hasOption('wrap') ? 'wrap' : getBaseName(script?.path ?? UNNAMED_SCRIPT);
  const request: { -readonly [Field in keyof Request]: Request[Field] } = {
    name: client === undefined ? scriptName : getBaseName(command ?? 'interactive'),
    resources: {},
  };
  let { caveats } = builder;
  try {
    if (script !== undefined && directives !== undefined) {
      const { linesByComponent, ignored } = directives;
      readScript(script, linesByComponent[offset] ?? [], client ? getClientReader('sbatch') : reader, builder);
      if (ignored.length > 0) request.ignoredDirectives = ignored;
      const isPbsIgnored =
        builder.getValue('ignore-pbs') !== undefined || isFlagSet(context.environment?.SBATCH_IGNORE_PBS);
      if (!isPbsIgnored && !hasOption('ignore-pbs')) readForeignDirectives(script, builder);
    }
    if (context.environment !== undefined && client === undefined) readEnvironment(context.environment, builder);
    for (const { option, value } of options) builder.addOption(option, value, 'command-line');
    for (const { option, value } of input.defaults.toReversed()) builder.addDefault(option, value);
    Object.assign(request, builder.build());
  } catch (error) {
    if (!(error instanceof SbatchError)) throw error;
    request.sbatchErrors = error.lines;
    request.parseErrors = { sbatch: error.parseError };
    caveats = error.caveat === undefined ? [] : [error.caveat];
  }
  const [environment, overridden] = [builder.listEnvironmentOptions(), builder.listOverriddenOptions()];
  if (environment.length > 0) request.environment = environment;
  if (overridden.length > 0) request.overridden = overridden;
  if (args.length > 0) request.args = args;
  if (script !== undefined) request.script = script.path;
  if (context.keepsText) request.optionValues = builder.listValues();
  if (context.keepsText && script !== undefined) request.scriptText = script.text;
  if (client !== undefined) request.client = client;
  return { request, caveats };
}

/** The index of the script among sbatch's arguments, or -1. Throws BadValue for a syntax error before it. */
export function findScriptIndex(args: readonly string[]): number {
  for (const argument of getClientReader('sbatch').read(args))
    if (argument.option === undefined && argument.operand !== ':') return argument.index;
  return -1;
}

/** Parses the options that a rule sets, without a script. Throws BadValue for anything that Slurm would reject. */
export function readRequestPatch(
  args: readonly string[],
  context: SubmitContext,
): { amendment: RequestPatch; caveats: readonly Caveat[] } {
  const builder = new RequestBuilder(context);
  const { options } = parseCommandLine(
    args.slice(Number(args[0] === 'sbatch')),
    new OptionReader(SBATCH_OPTIONS),
    false,
  );
  for (const { option, value } of options) builder.addOption(option, value, 'command-line');
  const amendment = builder.build();
  if (amendment.malformed !== undefined)
    throw new BadValue(`Slurm rejects the ${amendment.malformed[0]} value in these options`);
  return { amendment, caveats: builder.caveats };
}

function readScript(
  { path, text }: Script,
  lines: readonly ScriptLine[],
  reader: Reader,
  builder: RequestBuilder,
): void {
  checkScript(text);
  const argsByLine = lines.map((line) => splitDirectiveArgs(line, path));
  try {
    for (const argument of reader.read(argsByLine.flat())) {
      if (argument.option !== undefined) builder.addOption(argument.option, argument.value, 'script');
      else {
        const { operand } = argument;
        const { line } = lines[argsByLine.findIndex((lineArgs) => lineArgs.includes(operand))];
        const help = TYPOGRAPHIC.test(operand)
          ? TYPOGRAPHIC_HELP
          : 'quote a value that contains whitespace, and start a comment with #';
        const message = `line ${line} has ${quoteInput(operand)}, which is not an option; ${help}`;
        throw new SbatchError({ message }, `Invalid directive found in batch script: ${operand}`);
      }
    }
  } catch (error) {
    if (!(error instanceof OptionSyntaxError)) throw error;
    const message = `in an #SBATCH line: ${formatBadValue(error)}`;
    throw new SbatchError({ message }, `sbatch: ${error.message}`, 'Try "sbatch --help" for more information');
  }
}

interface CommandLine {
  readonly options: readonly { readonly option: SbatchOption; readonly value: string | undefined }[];
  /** The command that salloc or srun runs. */
  readonly command?: string;
}

function parseCommandLine(args: readonly string[], reader: Reader, isInteractive: boolean): CommandLine {
  const options: CommandLine['options'][number][] = [];
  let command: string | undefined;
  for (const argument of reader.read(args)) {
    if (argument.option !== undefined) options.push(argument);
    else if (isInteractive) {
      command = argument.operand;
      break;
    } else throw createOperandError(argument.operand);
  }
  return { options, command };
}

/** Whether `arg` is an option whose value is the next argument. */
function takesValue(reader: Reader, arg: string): boolean {
  const parsedArgs = arg.startsWith('-') ? catchBadValue(() => [...reader.read([arg, ':'])]) : undefined;
  return parsedArgs?.every(({ option }) => option !== undefined) ?? false;
}

/** The characters that a word processor substitutes for hyphens and quotes. */
const TYPOGRAPHIC = /[\u2010-\u2015\u2212\u2018-\u201f]/;
const TYPOGRAPHIC_HELP = 'it has a typographic dash or quote: type plain hyphens and quotes';

function createOperandError(operand: string): BadValue {
  const operandHelp = /^[\w./~-]*(?:\/|\.[a-z])[\w./-]*$/i.test(operand)
    ? `name the script apart from its options: in a job, write script: ${operand}`
    : 'a script is named on its own, and --nice or --exclusive takes its value after =';
  const help = TYPOGRAPHIC.test(operand) ? TYPOGRAPHIC_HELP : operandHelp;
  return new BadValue(`${quoteInput(operand)} is not an option of sbatch`, help);
}

// A fix as a shell command line.

import type { Fix } from '../../explain/fixes/fix.ts';
import type { JobExplanation } from '../../explain/job-explanation.ts';
import type { Request } from '../../model/request.ts';
import type { Scenario } from '../../model/scenario.ts';
import { formatCommandArgs } from '../../slurm/commands/format.ts';
import { joinShellArgs, OptionReader } from '../../slurm/getopt.ts';
import { NodeNames } from '../../slurm/node-names.ts';
import { formatRequest } from '../../slurm/sbatch/format.ts';
import { getClientOptions } from '../../slurm/sbatch/options.ts';
import { UNNAMED_SCRIPT } from '../../slurm/sbatch/submission.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { escapeUnprintable } from '../../util/escape.ts';

/** The shell rejects the whole line until this is replaced, so no job is cancelled without being resubmitted. */
const SCRIPT_PLACEHOLDER = '<your script>';

/** Quotes `args` for a shell. Control characters are escaped, because they cannot be copied from a terminal. */
export function formatShellCommand(args: readonly string[]): string {
  const quoteArg = (arg: string): string => {
    if (escapeUnprintable(arg) === arg) return joinShellArgs([arg]);
    return `$'${escapeUnprintable(arg.replace(/['\\]/g, '\\$&').replaceAll('\t', '\\t'))}'`;
  };
  return args.map(quoteArg).join(' ');
}

export function formatCommands({ commands }: Fix, scenario: Scenario): string[] {
  const context = {
    nodes: new NodeNames(scenario.nodes),
    calendar: scenario,
    clusterName: scenario.config.ClusterName,
    chosenCluster: scenario.snapshot?.chosenCluster,
  };
  return commands.map((command) => formatShellCommand(formatCommandArgs(command, context)));
}

/** An option that differs between two requests. Each side is the option with its value, and is absent if not given. */
export interface OptionChange {
  readonly name: string;
  readonly from?: string;
  readonly to?: string;
}

export function listOptionChanges(before: Request, after: Request, scenario: Scenario): OptionChange[] {
  const [from, to] = [formatRequest(before, scenario), formatRequest(after, scenario)];
  return [...new Set([...from.keys(), ...to.keys()])]
    .map((name) => ({ name, from: from.get(name), to: to.get(name) }))
    .filter((change) => change.from !== change.to);
}

/** One option with its value, or one cluster of short options. */
interface ArgumentGroup {
  readonly args: readonly string[];
  readonly options: readonly { readonly name: string; readonly value: string | undefined }[];
}

/** An argument that is not an option of the client, such as a plugin's option or its value, is a group without options. */
function groupArguments(args: readonly string[], client: string): ArgumentGroup[] {
  const reader = new OptionReader(getClientOptions(client));
  const readGroup = (slice: readonly string[]): ArgumentGroup | undefined =>
    catchBadValue(() => ({
      args: slice,
      options: [...reader.read(slice)].flatMap((arg) =>
        arg.option ? { name: arg.option.name, value: arg.value } : [],
      ),
    }));
  const groups: ArgumentGroup[] = [];
  for (let index = 0; index < args.length;) {
    const [single, pair] = [args.slice(index, index + 1), args.slice(index, index + 2)];
    const pairGroup = readGroup(pair);
    const group = readGroup(single) ?? (pairGroup?.options.length ? pairGroup : { args: single, options: [] });
    groups.push(group);
    index += group.args.length;
  }
  return groups;
}

export interface SubmissionCommand {
  readonly command: string;
  /** Options that the command cannot override, and that must be removed from the script first. */
  readonly scriptRemovals: readonly string[];
}

/** Returns the original command line with the changed options replaced. They override the script's directives. */
export function formatSubmission(original: Request, request: Request, scenario: Scenario): SubmissionCommand {
  const { args = [], client = 'sbatch', script, name } = original;
  const changes = listOptionChanges(original, request, scenario);
  const changedNames = new Set(changes.map((change) => change.name));
  const groups = groupArguments(args[0] === client ? args.slice(1) : args, client);
  // The options end at the program of srun or salloc, or at the second component of a heterogeneous job.
  const programIndex = groups.findIndex(
    ({ args: [arg] }) => arg === ':' || (client !== 'sbatch' && !arg.startsWith('-')),
  );
  const programArgs = programIndex < 0 ? [] : groups.splice(programIndex).flatMap((group) => group.args);
  const givenNames = new Set(groups.flatMap(({ options }) => options.map((option) => option.name)));
  const keptArgs = groups.flatMap(({ args: groupArgs, options }) => {
    const keptOptions = options.filter((option) => !changedNames.has(option.name));
    if (keptOptions.length === options.length) return groupArgs;
    return keptOptions.map((option) => `--${option.name}${option.value === undefined ? '' : `=${option.value}`}`);
  });
  const { chosenCluster } = scenario.snapshot ?? {};
  const clusterArgs = chosenCluster === undefined || givenNames.has('clusters') ? [] : ['-M', chosenCluster];
  const newArgs = changes.flatMap(({ to }) => to ?? []);
  // A job without a script or arguments was not created from a command line, as in a trace.
  const baseArgs =
    script === undefined && args.length === 0 ? listOptions(request, scenario) : [...keptArgs, ...newArgs];
  const needsScript = client === 'sbatch' && !givenNames.has('wrap');
  const path = script ?? (name === UNNAMED_SCRIPT && scenario.snapshot === undefined ? name : undefined);
  const scriptArgs = needsScript && path !== undefined ? [path.startsWith('-') ? `./${path}` : path] : [];
  // A variable overrides the script, so a removed option must not be set there either.
  const removedVariables = (original.environment ?? []).filter(({ option }) =>
    changes.some((change) => change.name === option && change.to === undefined),
  );
  const envArgs =
    removedVariables.length > 0 ? ['env', ...removedVariables.flatMap(({ variable }) => ['-u', variable])] : [];
  const command = formatShellCommand([...envArgs, client, ...clusterArgs, ...baseArgs, ...programArgs, ...scriptArgs]);
  // The arguments of a job in a snapshot are reconstructed, so the source of each option is unknown.
  const isReconstructed = script === undefined && scenario.snapshot !== undefined;
  const isInScript = ({ name: option }: OptionChange): boolean =>
    isReconstructed ||
    !givenNames.has(option) ||
    original.overridden?.some((override) => override.option === option) === true;
  return {
    command: needsScript && path === undefined ? `${command} ${SCRIPT_PLACEHOLDER}` : command,
    scriptRemovals: changes.flatMap((change) =>
      change.to === undefined && isInScript(change) ? (change.from ?? []) : [],
    ),
  };
}

/** Lists every option of `request`, omitting `--job-name` for a job without a script. */
export function listOptions(request: Request, scenario: Scenario): string[] {
  const options = formatRequest(request, scenario);
  if (request.name === UNNAMED_SCRIPT) options.delete('job-name');
  return [...options.values()];
}

/** Each command runs only if the previous one succeeded. A replacement is submitted before its original is cancelled. */
export function formatCommandLine(fix: Fix, { spec }: JobExplanation, scenario: Scenario): string {
  const commands = formatCommands(fix, scenario);
  if (fix.submission === undefined || fix.by === 'admin') return commands.join(' && ');
  const { command } = formatSubmission(spec.request, fix.submission.spec.request, scenario);
  return (fix.submission.isFirst ? [command, ...commands] : [...commands, command]).join(' && ');
}

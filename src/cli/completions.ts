import { readdirSync } from 'node:fs';
import type { Command } from 'commander';
import { BUNDLED_SCENARIOS } from '../scenario/bundled.ts';

/** The completions of the last of `args`. If there are none, the shell offers file names. */
export function listCompletions(program: Command, args: readonly string[]): string[] {
  const prefix = args.at(-1) ?? '';
  return listCandidates(program, args.slice(0, -1), prefix).filter((candidate) => candidate.startsWith(prefix));
}

function listCandidates(program: Command, precedingArgs: readonly string[], prefix: string): readonly string[] {
  const help = program.createHelp();
  const command =
    precedingArgs.length === 0
      ? program
      : program.commands.find((subcommand) => subcommand.name() === precedingArgs[0]);
  if (!command || precedingArgs.includes('--')) return [];
  const option = command.options.find(({ long, short }) => [long, short].includes(precedingArgs.at(-1) ?? ''));
  if (option?.required) return option.argChoices ?? [];
  if (prefix.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command === program) return help.visibleCommands(program).map((subcommand) => subcommand.name());
  const choices = command.registeredArguments[0]?.argChoices;
  // Bundled names must not hide a file that starts the same way.
  if (choices || readdirSync('.').some((file) => file.startsWith(prefix) && /\.ya?ml$/.test(file)))
    return choices ?? [];
  return BUNDLED_SCENARIOS.map(({ name }) => name);
}

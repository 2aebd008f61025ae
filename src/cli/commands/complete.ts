// What the scripts of `completion` call.
import type { Command } from 'commander';
import { listCompletions } from '../completions.ts';
import { printToStdout } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .argument('[args...]')
    .action((args: string[]) =>
      printToStdout(listCompletions(command.parent as Command, args).map((candidate) => `${candidate}\n`)),
    );
}

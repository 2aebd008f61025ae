import type { Command } from 'commander';
import { snapshot } from '../../api/snapshot.ts';
import { createConnection } from '../clients.ts';
import type { ClientOptions, OutputOptions } from '../options.ts';
import { addClientOptions, createOutputOption, formatExamplesHelp } from '../options.ts';
import { checkWritable, writeResult } from '../output.ts';
import { printNote } from '../terminal.ts';

export function defineCommand(command: Command): void {
  addClientOptions(command)
    .option('--keep-names', "keep other people's user, account and job names")
    .addOption(createOutputOption())
    .addHelpText(
      'after',
      formatExamplesHelp('snapshot -o now.yaml', 'snapshot --ssh login.example.org --keep-names -o now.yaml'),
    )
    .action(executeSnapshot);
}

async function executeSnapshot(options: OutputOptions & ClientOptions & { keepNames?: boolean }): Promise<void> {
  checkWritable(options.output);
  await writeResult(
    snapshot({ ...createConnection(options), keepNames: options.keepNames, onNote: printNote }),
    options,
  );
}

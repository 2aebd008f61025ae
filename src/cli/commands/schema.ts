import type { Command } from 'commander';
import { schema } from '../../api/schema.ts';
import { formatJsonDocument } from '../../report/json.ts';
import { createOutputOption, formatExamplesHelp, type OutputOptions } from '../options.ts';
import { writeResult } from '../output.ts';

export function defineCommand(command: Command): void {
  command
    .addOption(createOutputOption())
    .addHelpText('after', formatExamplesHelp('schema -o scenario.schema.json'))
    .addHelpText('after', '\nThen start a scenario with:\n  # yaml-language-server: $schema=scenario.schema.json')
    .action(executeSchema);
}

async function executeSchema(options: OutputOptions): Promise<void> {
  await writeResult(formatJsonDocument(schema()), options);
}

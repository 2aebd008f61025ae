import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { exportScenario } from '../../api/export.ts';
import { describeError } from '../input.ts';
import type { OutputOptions, ScenarioOptions } from '../options.ts';
import { addScenarioOptions, formatExamplesHelp, SCENARIO_HELP } from '../options.ts';
import { checkWritable, writeFileAtomically, writeResult } from '../output.ts';
import { openScenario } from '../scenario.ts';
import { printNote, printToStderr } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';

export function defineCommand(command: Command): void {
  addScenarioOptions(command)
    .argument('<scenario>', SCENARIO_HELP)
    .option('-o, --output <directory>', 'write the files to this directory instead of standard output')
    .addHelpText('after', formatExamplesHelp('export cfca -o etc'))
    .action(executeExport);
}

async function executeExport(name: string, options: ScenarioOptions & OutputOptions): Promise<void> {
  const { files, notes } = exportScenario(openScenario(name, options));
  for (const line of notes) printNote(line);
  const outputDirectory = options.output;
  if (outputDirectory === undefined)
    return writeResult(Array.from(files, ([file, text]) => `# ==> ${file} <==\n${text}`).join('\n'));
  try {
    mkdirSync(outputDirectory, { recursive: true });
  } catch (error) {
    throw new UsageError(`cannot create the directory ${outputDirectory}: ${describeError(error)}`);
  }
  for (const file of files.keys()) checkWritable(join(outputDirectory, file));
  for (const [file, text] of files) await writeFileAtomically(join(outputDirectory, file), text);
  printToStderr(`wrote ${[...files.keys()].join(', ')} in ${outputDirectory}`);
}

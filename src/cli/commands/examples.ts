import type { Command } from 'commander';
import { examples } from '../../api/examples.ts';
import { renderExamples } from '../../report/examples.ts';
import { createFormatOption, createOutputOption, formatExamplesHelp, type ResultOptions } from '../options.ts';
import { writeResult } from '../output.ts';
import { findBundled } from '../scenario-name.ts';
import { getStyle } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .argument('[name]', 'the scenario to print, or with -o to copy')
    .addOption(createFormatOption())
    .addOption(createOutputOption())
    .addHelpText('after', formatExamplesHelp('examples', 'examples cfca/example-1 -o mine.yaml'))
    .action(executeExamples);
}

async function executeExamples(name: string | undefined, options: ResultOptions): Promise<void> {
  if (name === undefined) {
    return writeResult(renderExamples(examples(), options.format, getStyle(options)), options);
  }
  const { text } = findBundled(name, `no bundled scenario is named ${name}`);
  await writeResult(text, options);
}

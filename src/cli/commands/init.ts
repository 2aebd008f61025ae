import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { init } from '../../api/init.ts';
import { joinShellArgs } from '../../slurm/getopt.ts';
import { formatExamplesHelp, type OutputOptions, STANDARD_STREAM } from '../options.ts';
import { writeResult } from '../output.ts';
import { printNote } from '../terminal.ts';
import { UsageError } from '../usage-error.ts';

export function defineCommand(command: Command): void {
  command
    .argument('[file]', 'the file to create (default: standard output)')
    .option('-o, --output <path>', 'the same as the argument `file`')
    .addHelpText('after', formatExamplesHelp('init cluster.yaml'))
    .action(executeInit);
}

async function executeInit(
  file: string | undefined,
  { output, force }: OutputOptions & { force?: boolean },
): Promise<void> {
  if (file !== undefined && output !== undefined)
    throw new UsageError(`expected one file, got ${file} and -o ${output}`, 'remove one of the two');
  const path = file ?? output;
  if (path === undefined || path === STANDARD_STREAM) return writeResult(init());
  if (!force && existsSync(path))
    throw new UsageError(`${path} exists already`, 'choose another name, or add --force to replace this file');
  await writeResult(init(), { output: path });
  printNote(`wrote ${path}; simulate it with \`${joinShellArgs(['slurmsim', 'run', path])}\``);
}

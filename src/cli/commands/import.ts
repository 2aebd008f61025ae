import { statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { importScenario } from '../../api/import.ts';
import { parseTimezone } from '../../slurm/calendar.ts';
import { BadValue } from '../../util/bad-value.ts';
import { listDirectory, readText } from '../input.ts';
import { createOutputOption, formatExamplesHelp, type OutputOptions, STANDARD_STREAM } from '../options.ts';
import { writeResult } from '../output.ts';
import { printNote } from '../terminal.ts';

export function defineCommand(command: Command): void {
  command
    .argument(
      '<file...>',
      'slurm.conf, gres.conf, topology.conf or their directory, and output of sacctmgr, scontrol show and sacct',
    )
    .option('--columns <list>', 'the columns of sacct output that has no header, as given to sacct --format')
    .option('--cluster <name>', 'the cluster whose associations to import, if sacctmgr lists several')
    .option('--timezone <zone>', "the IANA time zone of the dates in the files (default: this machine's)")
    .addOption(createOutputOption())
    .addHelpText(
      'after',
      formatExamplesHelp(
        'import slurm.conf gres.conf qos.txt dump.cfg -o ours.yaml',
        'import /etc/slurm -o ours.yaml',
        'import slurm.conf sacct.txt -o replay.yaml',
      ),
    )
    .action(executeImport);
}

interface ImportCommandOptions extends OutputOptions {
  readonly columns?: string;
  readonly cluster?: string;
  readonly timezone?: string;
}

async function executeImport(paths: readonly string[], options: ImportCommandOptions): Promise<void> {
  const { output, columns, cluster } = options;
  const timezone = parseTimezone(options.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  // Standard output may be saved in any directory, so it gets an absolute path.
  const tracePath = (path: string): string => {
    if (path === STANDARD_STREAM || !statSync(path).isFile())
      throw new BadValue("the scenario names sacct's output and does not copy it", 'save it in a file first');
    const fromOutput = output === undefined ? '..' : relative(dirname(output), path);
    return fromOutput.startsWith('..') ? resolve(path) : fromOutput;
  };
  // The longest of Slurm's files is sacct's output, which becomes a trace.
  const read = (path: string): string => readText(path, 'traceLines');
  const { text, notes } = importScenario(paths, { read, listDirectory, columns, cluster, timezone, tracePath });
  if (options.timezone === undefined && /^timezone:/m.test(text))
    printNote(
      `dates are read in ${timezone}, this machine's time zone; if Slurm printed them in another, use --timezone`,
    );
  for (const line of notes) printNote(line);
  await writeResult(text, options);
}

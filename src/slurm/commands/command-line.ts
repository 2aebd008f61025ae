// Parses an scontrol, scancel or sacctmgr command line.
import type { Command } from '../../model/command.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { splitShellArgs } from '../getopt.ts';
import type { CommandContext } from './context.ts';
import { readSacctmgr } from './sacctmgr.ts';
import { readScancel } from './scancel.ts';
import { readScontrol } from './scontrol.ts';

/** Never executes `line`. For an unmodelled command, reports a caveat to `context` and returns an empty array. */
export function readCommand(line: string, context: CommandContext): Command[] {
  const [program = '', ...args] = splitShellArgs(line);
  if (program === 'scontrol') return readScontrol(args, context);
  if (program === 'scancel') return readScancel(args, context);
  if (program === 'sacctmgr') return readSacctmgr(args, context);
  const help = program === 'sbatch' ? 'list the job under `jobs`' : undefined;
  throw new BadValue(`expected scontrol, scancel or sacctmgr, got ${quoteInput(program)}`, help);
}

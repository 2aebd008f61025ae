// `--force`, and what else decides whether the running command may replace a file. It is process-wide, so commands need not pass it on.
import type { Command } from 'commander';

export interface OverwritePolicy {
  readonly command: string;
  /** What `-o` holds; see output-kinds.ts. */
  readonly resultKind: string;
  readonly reportPath?: string;
  readonly force: boolean;
}

let policy: OverwritePolicy = { command: '', resultKind: '', force: false };

export function addForceOption(command: Command): void {
  if (command.options.some(({ long }) => long === '--output' || long === '--report'))
    command.option('--force', 'replace a file even if this command did not write it');
}

export function setOverwritePolicy(command: Command): void {
  const { force = false, report, sbatch } = command.opts();
  const name = command.name();
  const variant = sbatch !== undefined ? ' --sbatch' : name === 'examples' && command.args.length > 0 ? ' NAME' : '';
  policy = { command: name, resultKind: name + variant, reportPath: report, force };
}

export function getOverwritePolicy(): OverwritePolicy {
  return policy;
}

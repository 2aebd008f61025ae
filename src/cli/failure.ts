// Converts a thrown value to a message and an exit status.
import { CommanderError } from 'commander';
import { ScenarioError } from '../scenario/diagnostic.ts';
import { BadValue } from '../util/bad-value.ts';
import { printToStderr } from './terminal.ts';

export const EXIT_STATUS = { success: 0, checkFailed: 1, badInput: 2, internalError: 70 } as const;

export async function reportFailure(error: unknown): Promise<void> {
  const status = await printError(error);
  // Help that was requested succeeds unless printing it has failed.
  if (status !== EXIT_STATUS.success) process.exitCode = status;
}

async function printError(error: unknown): Promise<number> {
  // Commander has printed its own message, or the requested help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_STATUS.success : EXIT_STATUS.badInput;
  if (!(error instanceof Error)) return printError(new Error(String(error)));
  if (error instanceof ScenarioError) {
    const { renderDiagnostics } = await import('../report/diagnostics.ts');
    printToStderr(renderDiagnostics(error.diagnostics));
    return EXIT_STATUS.badInput;
  }
  if (error instanceof BadValue) {
    printToStderr(`error: ${error.message}${error.help ? `\nhelp: ${error.help}` : ''}`);
    return EXIT_STATUS.badInput;
  }
  // A system call failed, for example on a full disk.
  if ('syscall' in error) return printError(new BadValue(error.message));
  printToStderr(`error: slurmsim has a bug: ${error.message}`);
  printToStderr(
    process.env.SLURMSIM_DEBUG ? String(error.stack) : 'help: set SLURMSIM_DEBUG=1 for the details to report',
  );
  return EXIT_STATUS.internalError;
}

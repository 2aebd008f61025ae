// Line splitting, and errors that have a line number.
import { BadValue } from '../../util/bad-value.ts';

export function splitLines(text: string): string[] {
  return text.split(text.includes('\r') ? /\r\n?|\n/ : '\n');
}

export function countLines(text: string): number {
  let lineCount = 0;
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) lineCount++;
  return lineCount;
}

/** An error in one line of a file. The caller adds the file name. */
export class LineError extends BadValue {
  /** 1-based. */
  readonly line: number;

  constructor(line: number, message: string, help?: string) {
    super(message, help);
    this.line = line;
  }
}

/** Converts a BadValue that has no line number to a LineError. Returns any other `error` unchanged. */
export function attachLineNumber(line: number, error: unknown): unknown {
  return error instanceof BadValue && !(error instanceof LineError)
    ? new LineError(line, error.message, error.help)
    : error;
}

/** Whether `line` is a shell prompt or a Slurm command that was pasted with its output. */
export function isCommandLine(line: string): boolean {
  return /^(?:[^|]{0,200}[$#%>]\s*)?s(?:acct|acctmgr|control)\s|^[^|]{0,200}[$#%>]\s*$/.test(line);
}

/** Returns help for an invalid `line` that looks like a pasted code fence or shell prompt. */
export function getPastedLineHelp(line: string): string | undefined {
  if (line.startsWith('```')) return 'remove the ``` that was copied with the text';
  return /^(?:\[[^\]]{0,200}\]|\S{0,200}@\S{0,200})?[$%>](?:\s|$)/.test(line)
    ? "remove the shell's prompt that was copied with the text"
    : undefined;
}

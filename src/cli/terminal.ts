// Standard output and standard error.
import type { Caveat } from '../model/caveat.ts';
import { formatCaveat } from '../report/caveats.ts';
import { createStyle, type Style } from '../report/style.ts';
import { escapeUnprintable } from '../util/escape.ts';
import type { OutputOptions } from './options.ts';

/** Colour and a width apply to a terminal alone, so that a file or a pipe always gets the same bytes. */
export function getStyle({ output }: OutputOptions = {}): Style {
  if (output !== undefined || !process.stdout.isTTY) return createStyle();
  const color = !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  return createStyle({ color, width: process.stdout.columns || undefined });
}

/** For messages that are not part of the result. */
export function printToStderr(text: string): void {
  void writeToStream(process.stderr, `${text.trimEnd().split('\n').map(escapeUnprintable).join('\n')}\n`);
}

/** Resolves to the error of the write, if any. A stream that is closed or full must not end the command by itself. */
function writeToStream(stream: NodeJS.WriteStream, text: string): Promise<NodeJS.ErrnoException | null | undefined> {
  if (!stream.listeners('error').includes(ignoreError)) stream.on('error', ignoreError);
  return new Promise((resolve) => stream.write(text, resolve));
}

function ignoreError(): void {}

export function printNote(text: string): void {
  printToStderr(`note: ${text}`);
}

/** For an output format that cannot hold caveats. */
export function printCaveats(caveats: readonly Caveat[]): void {
  for (const caveat of caveats) printNote(`caveat: ${formatCaveat(caveat)}`);
}

/** Stops without an error on EPIPE: the reader has exited, as `head` does. */
export async function printToStdout(chunks: Iterable<string>): Promise<void> {
  for (const chunk of chunks) {
    const error = await writeToStream(process.stdout, chunk);
    if (error?.code === 'EPIPE') return;
    if (error) throw error;
  }
}

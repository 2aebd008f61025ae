// Writes results to standard output, or atomically to a file.
import {
  accessSync,
  closeSync,
  constants,
  openSync,
  readSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describeError, isInputFile } from './input.ts';
import { type OutputOptions, STANDARD_STREAM } from './options.ts';
import { isReportOf, isResultOf } from './output-kinds.ts';
import { getOverwritePolicy } from './overwrite-policy.ts';
import { printToStdout } from './terminal.ts';
import { UsageError } from './usage-error.ts';

/** A string, or chunks that are generated as they are written. */
export type OutputText = string | Iterable<string>;

const CHUNK_LENGTH = 2 ** 16;
const RECOGNITION_BYTES = 2 ** 18;
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function writeResult(text: OutputText, { output }: OutputOptions = {}): Promise<void> {
  await (output === undefined ? printToStdout(splitIntoChunks(text)) : writeFileAtomically(output, text));
}

/** Call it once the inputs are read and before a long computation, so that a bad path costs no work. */
export function checkWritable(path: string | undefined): void {
  if (path === undefined) return;
  try {
    if (path === STANDARD_STREAM) throw new Error('only -o can be standard output');
    const existing = statIfExists(path);
    if (existing?.isDirectory() || /(^|\/)$/.test(path)) throw new Error('it is a directory');
    if (existing?.isFile() && isInputFile(existing)) throw new Error('it is an input of this command');
    accessSync(existing ? path : dirname(path), constants.W_OK);
    if (existing?.isFile() && existing.size > 0) checkReplaceable(path);
  } catch (error) {
    throw error instanceof UsageError ? error : createWriteError(path, error);
  }
}

function checkReplaceable(path: string): void {
  const { command, resultKind, reportPath, force } = getOverwritePolicy();
  if (force) return;
  const fileStart = readFileStart(path);
  const isReport = path === reportPath;
  if (isReport ? isReportOf(command, fileStart) : isResultOf(resultKind, fileStart)) return;
  throw new UsageError(
    `${path} exists already, and may not be earlier output of \`slurmsim ${isReport ? `${command} --report` : resultKind}\``,
    `${isReport ? '--report' : '-o'} takes the path to write: choose another, or add --force to replace this file`,
  );
}

function readFileStart(path: string): string {
  const buffer = Buffer.allocUnsafe(RECOGNITION_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** `checkWritable` for a command that has both -o and --report. */
export function checkOutputs({ output, report }: { output?: string; report?: string }): void {
  checkWritable(output);
  checkWritable(report);
  if (output !== undefined && report !== undefined && resolveLinks(output) === resolveLinks(report)) {
    throw new UsageError(`-o and --report both name ${report}`);
  }
}

/** The directory of `path` must exist. */
function resolveLinks(path: string): string {
  return statIfExists(path)?.isFile() ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
}

export async function writeFileAtomically(path: string, text: OutputText): Promise<void> {
  checkWritable(path);
  const { rename, writeFile } = await import('node:fs/promises');
  const existing = statIfExists(path);
  // A rename would replace the device or pipe by a regular file.
  if (existing && !existing.isFile())
    return writeFile(path, splitIntoChunks(text)).catch(createWriteErrorHandler(path));
  const target = resolveLinks(path);
  const temporaryPath = join(dirname(target), `.${basename(target)}.${process.pid}.part`);
  await runAndRemoveFile(temporaryPath, async () => {
    await writeFile(temporaryPath, splitIntoChunks(text), { flag: 'wx', mode: existing?.mode });
    await rename(temporaryPath, target);
  }).catch(createWriteErrorHandler(path));
}

/** Removes `temporaryPath` after `work`, also on a signal or an exit. */
async function runAndRemoveFile(temporaryPath: string, work: () => Promise<void>): Promise<void> {
  const cleanUp = (): void => {
    for (const signal of INTERRUPTS) process.off(signal, handleSignal);
    process.off('exit', cleanUp);
    rmSync(temporaryPath, { force: true });
  };
  const handleSignal = (signal: NodeJS.Signals): void => {
    cleanUp();
    process.kill(process.pid, signal);
  };
  for (const signal of INTERRUPTS) process.on(signal, handleSignal);
  process.on('exit', cleanUp);
  await work().finally(cleanUp);
}

function* splitIntoChunks(text: OutputText): Generator<string> {
  let chunk = '';
  for (const piece of typeof text === 'string' ? [text] : text) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk) yield chunk;
}

function statIfExists(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

function createWriteError(path: string, error: unknown): UsageError {
  return new UsageError(`cannot write ${path}: ${describeError(error)}`);
}

/** A system error is the user's to fix; any other comes from generating the text. EPIPE means that the reader has exited. */
function createWriteErrorHandler(path: string): (error: NodeJS.ErrnoException) => void {
  return (error) => {
    if (error.code !== 'EPIPE') throw error.syscall ? createWriteError(path, error) : error;
  };
}

// Reads input files, and records them so that no output replaces one.

import { fstatSync, openSync, readdirSync, readFileSync, readSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { findBundledText } from '../scenario/bundled.ts';
import { countLines } from '../slurm/files/lines.ts';
import { checkSize, type FileLimit } from '../slurm/size-limits.ts';
import { BadValue } from '../util/bad-value.ts';
import { STANDARD_STREAM } from './options.ts';
import { UsageError } from './usage-error.ts';

/** Just under the longest string that JavaScript can hold. */
const MAX_FILE_MIB = 500;
const MAX_FILE_BYTES = MAX_FILE_MIB * 2 ** 20;
const MIN_UNPACK_LIMIT_BYTES = 128 * 2 ** 20;

/** UTF-8 bytes per UTF-16 code unit. */
const MAX_BYTES_PER_CHARACTER = 3;

const STDIN = 0;

const inputFileIds = new Set<string>();

function getFileId({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

export function isInputFile(file: Stats): boolean {
  return inputFileIds.has(getFileId(file));
}

/** The system's message for `error`, without Node's error code and path. */
export function describeError(error: unknown): string {
  const { errno, syscall, message } = error as NodeJS.ErrnoException;
  return (syscall && errno && getSystemErrorMap().get(errno)?.[1]) || message;
}

/** The text of a file, plain or gzipped, or of a bundled scenario's path. */
export function readText(path: string, limit?: FileLimit): string {
  try {
    // A byte-order mark is kept, since sbatch rejects a script that has one.
    return findBundledText(path) ?? readDecompressed(path, limit).toString('utf8');
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${describeError(error)}`);
  }
}

/** The names of the regular files in a directory; undefined if `path` is not one. */
export function listDirectory(path: string): string[] | undefined {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return undefined;
    return readdirSync(path)
      .filter((name) => statSync(join(path, name), { throwIfNoEntry: false })?.isFile())
      .sort();
  } catch (error) {
    throw new BadValue(`cannot read ${path}: ${describeError(error)}`);
  }
}

function readDecompressed(path: string, limit?: FileLimit): Buffer {
  const bytes = decompress(readBytes(path, limit));
  checkLength(bytes.length, limit);
  return bytes;
}

function readBytes(path: string, limit?: FileLimit): Buffer {
  const isStdin = path === STANDARD_STREAM;
  const file = isStdin ? fstatSync(STDIN) : statSync(path);
  if (file.isDirectory()) throw new Error('it is a directory');
  if (!isStdin && (file.isCharacterDevice() || file.isBlockDevice())) throw new Error('it is a device');
  checkLength(file.size, limit);
  inputFileIds.add(getFileId(file));
  return file.isFile() ? readFileSync(isStdin ? STDIN : path) : readPipe(isStdin ? STDIN : openSync(path, 'r'), limit);
}

function checkLength(bytes: number, limit?: FileLimit): void {
  if (limit !== undefined && limit !== 'traceLines') checkSize(limit, bytes / MAX_BYTES_PER_CHARACTER);
  if (bytes > MAX_FILE_BYTES) throw new Error(`it is over the limit of ${MAX_FILE_MIB} MiB`);
}

/** A pipe has no size and may be endless, so `limit` is tested after each chunk. */
function readPipe(descriptor: number, limit?: FileLimit): Buffer {
  const chunks: Buffer[] = [];
  const buffer = Buffer.alloc(2 ** 16);
  let byteCount = 0;
  let lineCount = 0;
  for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
    byteCount += length;
    checkLength(byteCount, limit);
    if (limit === 'traceLines') {
      lineCount += countLines(buffer.toString('latin1', 0, length));
      checkSize(limit, lineCount);
      if (lineCount === 0) checkSize('firstLineLength', byteCount);
    }
    chunks.push(Buffer.from(buffer.subarray(0, length)));
  }
  return Buffer.concat(chunks);
}

function decompress(bytes: Buffer): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  const limit = Math.min(MAX_FILE_BYTES, MIN_UNPACK_LIMIT_BYTES + 100 * bytes.length);
  // A gzip file ends with its uncompressed size, so an oversized one is rejected early.
  const isTooLarge = bytes.length > 4 && bytes.readUInt32LE(bytes.length - 4) > limit;
  try {
    return gunzipSync(bytes, { maxOutputLength: isTooLarge ? MIN_UNPACK_LIMIT_BYTES : limit });
  } catch (error) {
    if (error instanceof RangeError)
      throw new Error(`it is truncated, or decompresses to over 100 times its size or over ${MAX_FILE_MIB} MiB`);
    throw new Error(`its gzip data is corrupt or truncated (${describeError(error)})`);
  }
}

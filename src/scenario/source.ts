// Source texts and locations in them, for diagnostics.

import { resolveRelativePath } from '../slurm/files/paths.ts';
import { findPartitionPoint } from '../util/search.ts';

const HEAD_LENGTH = 65_536;

/** The text of a file, or of an argument such as `--set`. */
export class Source {
  readonly file: string;
  readonly text: string;
  readonly isFile: boolean;
  #cachedLineOffsets: number[] | undefined;

  constructor(file: string, text: string, isFile = true) {
    this.file = file;
    this.text = text.startsWith('\uFEFF') ? text.slice(1) : text;
    this.isFile = isFile;
  }

  get #lineOffsets(): readonly number[] {
    this.#cachedLineOffsets ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    return this.#cachedLineOffsets;
  }

  /** The first HEAD_LENGTH characters, for detecting the file format. */
  get head(): string {
    return this.text.slice(0, HEAD_LENGTH);
  }

  /** Returns the location of the whole of `line`, which is 1-based. */
  getLineLocation(line: number): SourceSpan {
    const offset = this.#lineOffsets[line - 1] ?? 0;
    return { source: this, offset, length: this.getExcerpt(offset).text.length };
  }

  /** Returns the 1-based number of the line that contains `offset`. */
  getLineNumber(offset: number): number {
    const lineOffsets = this.#lineOffsets;
    return 1 + findPartitionPoint(lineOffsets.length - 1, (line) => lineOffsets[line + 1] > offset);
  }

  /** Returns the line that contains `offset`, and the 1-based column of `offset`. */
  getExcerpt(offset: number): { text: string; column: number } {
    const line = this.getLineNumber(offset);
    const start = this.#lineOffsets[line - 1];
    const text = this.text.slice(start, this.#lineOffsets[line]).replace(/\r?\n?$/, '');
    return { text, column: offset - start + 1 };
  }

  /** Resolves `path` relative to the directory of this file. */
  resolvePath(path: string): string {
    return this.isFile ? resolveRelativePath(this.file, path) : path;
  }
}

export interface SourceSpan {
  readonly source: Source;
  readonly offset: number;
  readonly length: number;
}

export function getStartLocation(source: Source): SourceSpan {
  return { source, offset: 0, length: 0 };
}

export function createArgumentLocation(option: string, text: string): SourceSpan {
  return { source: new Source(option, text, false), offset: 0, length: text.length };
}

export function copyLocation({ source, offset, length }: SourceSpan): SourceSpan {
  return { source, offset, length };
}

import { describeInvisibleCharacter } from './invisible-characters.ts';
import type { SourceSpan } from './source.ts';

/** An error in a scenario, or in a file that it references. */
export interface Diagnostic {
  /** A path, or an option such as `--set`. */
  readonly file: string;
  /** 1-based; absent if `file` is an option. */
  readonly line?: number;
  readonly column: number;
  /** The source line. The error covers `length` characters from `column`. */
  readonly excerpt: string;
  readonly length: number;
  readonly message: string;
  readonly help?: string;
}

export function createDiagnostic({ source, offset, length }: SourceSpan, message: string, help?: string): Diagnostic {
  const { text, column } = source.getExcerpt(offset);
  const line = source.isFile ? source.getLineNumber(offset) : undefined;
  const invisibleCharacterHint = describeInvisibleCharacter(text);
  const hints = [invisibleCharacterHint && `the line contains ${invisibleCharacterHint}`, help].filter(Boolean);
  return { file: source.file, line, column, excerpt: text, length, message, help: hints.join('; ') || undefined };
}

/** Reading stops at this number of errors. */
export const MAX_DIAGNOSTICS = 50;

export class ScenarioError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(({ file, line, message }) => `${file}${line ? `:${line}` : ''}: ${message}`).join('\n'));
    this.name = 'ScenarioError';
    this.diagnostics = diagnostics;
  }
}

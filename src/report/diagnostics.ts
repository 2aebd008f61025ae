// Renders scenario errors, each with its source line, carets under the invalid text, and a help line.
import stringWidth from 'fast-string-width';
import { type Diagnostic, MAX_DIAGNOSTICS } from '../scenario/diagnostic.ts';
import { escapeUnprintable } from '../util/escape.ts';

const EXCERPT_WIDTH = 110;

export function renderDiagnostics(diagnostics: readonly Diagnostic[]): string {
  const blocks = diagnostics.map(renderDiagnostic);
  if (diagnostics.length >= MAX_DIAGNOSTICS) blocks.push(`Stopped after ${diagnostics.length} errors.`);
  else if (diagnostics.length > 1) blocks.push(`${diagnostics.length} errors.`);
  return blocks.join('\n\n');
}

function renderDiagnostic(diagnostic: Diagnostic): string {
  const { file, line, column, message, help } = diagnostic;
  const location = line === undefined ? file : `${file}:${line}:${column}`;
  const lines = [`${location}: error: ${message}`, ...formatExcerpt(diagnostic), ...(help ? [`help: ${help}`] : [])];
  return lines.map(escapeUnprintable).join('\n');
}

function formatExcerpt({ excerpt, line, column, length }: Diagnostic): string[] {
  if (excerpt.trim() === '') return [];
  const startOffset = column - 1 + Math.min(length, EXCERPT_WIDTH / 2) > EXCERPT_WIDTH ? column - EXCERPT_WIDTH / 2 : 0;
  const endOffset = startOffset + EXCERPT_WIDTH;
  const prefix = (startOffset > 0 ? '…' : '') + excerpt.slice(startOffset, column - 1);
  const suffix = excerpt.slice(column - 1, endOffset);
  const sourceLine = `  ${prefix}${suffix}${endOffset < excerpt.length ? '…' : ''}`;
  if (line === undefined) return [sourceLine];
  return [
    sourceLine,
    `  ${' '.repeat(measureWidth(prefix))}${'^'.repeat(Math.max(1, measureWidth(suffix.slice(0, length))))}`,
  ];
}

/** Returns the display width of `text` in terminal columns. */
function measureWidth(text: string): number {
  return stringWidth(escapeUnprintable(text));
}

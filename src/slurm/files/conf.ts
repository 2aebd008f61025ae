// The syntax that slurm.conf, gres.conf and topology.conf share.
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { getPastedLineHelp, splitLines } from './lines.ts';

export type ConfPair = readonly [key: string, text: string];

export interface ConfLine {
  /** The 1-based number of the first physical line. */
  readonly line: number;
  readonly text: string;
}

/** Returns the non-empty logical lines, with comments removed and backslash continuations joined. */
export function splitConfLines(text: string, comment = /(?<!\\)#.*/s): ConfLine[] {
  const lines: ConfLine[] = [];
  let pending: ConfLine | undefined;
  for (const [index, rawLine] of [...splitLines(text), ''].entries()) {
    const content = rawLine.replace(comment, '').trimEnd();
    const isContinued = content.endsWith('\\');
    pending = {
      line: pending?.line ?? index + 1,
      text: (pending?.text ?? '') + (isContinued ? content.slice(0, -1) : content),
    };
    if (isContinued) continue;
    if (pending.text.trim() !== '')
      lines.push({ line: pending.line, text: pending.text.trim().replaceAll('\\#', '#') });
    pending = undefined;
  }
  return lines;
}

/** Returns undefined if `line` is not an `Include` line. */
export function parseIncludePath(line: string): string | undefined {
  return /^include\s+([^\s=]+)$/i.exec(line)?.[1];
}

/** As in Slurm, whitespace may surround the `=`, and an operator before it is ignored. */
const PAIR_PATTERN = /([\w.]+)\s*[-+*/]?=\s*(?:"([^"]*)"(?=\s|$)|(\S*))\s*/y;

export function parseConfPairs(line: string): ConfPair[] {
  const pairs: ConfPair[] = [];
  for (let position = 0; position < line.length; position = PAIR_PATTERN.lastIndex) {
    PAIR_PATTERN.lastIndex = position;
    const [, key, quotedValue, unquotedValue] = PAIR_PATTERN.exec(line) ?? [];
    if (key === undefined) {
      throw new BadValue(
        `expected Key=Value, got ${quoteInput(line.slice(position))}`,
        getPastedLineHelp(line) ?? 'put a value that contains spaces in "quotes"',
      );
    }
    pairs.push([key, quotedValue ?? unquotedValue ?? '']);
  }
  return pairs;
}

export function formatConfLine(pairs: readonly ConfPair[]): string {
  const formatValue = (text: string): string => {
    const escaped = text.replace(/["\\\p{Cc}]/gu, ' ').replaceAll('#', '\\#');
    return /^$|\s/.test(escaped) ? `"${escaped}"` : escaped;
  };
  return pairs.map(([key, text]) => `${key}=${formatValue(text)}`).join(' ');
}

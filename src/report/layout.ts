// Text layout: paragraphs and labelled rows, wrapped at `MAX_TEXT_WIDTH`.

import { escapeUnprintable } from '../util/escape.ts';
import { wrapText } from './format.ts';
import type { Style } from './style.ts';

export interface LabeledRow {
  readonly label: string;
  readonly text: string;
  /** The source of the value: a setting with its file and line, or an option. */
  readonly location?: string;
}

const MAX_TEXT_WIDTH = 100;
export const LABEL_WIDTH = 13;
export const INDENT = ' '.repeat(LABEL_WIDTH);

/** Limits `style.width` to `MAX_TEXT_WIDTH`, so that tables are no wider than paragraphs. */
export function limitTextWidth(style: Style): Style {
  return { ...style, width: Math.min(style.width, MAX_TEXT_WIDTH) };
}

export function formatParagraph(text: string, style: Style, indent = ''): string {
  if (style.recordBlock) return text && style.recordBlock({ kind: 'paragraph', text: escapeUnprintable(text) });
  return (
    indent +
    wrapText(escapeUnprintable(text), limitTextWidth(style).width - indent.length).replaceAll('\n', `\n${indent}`)
  );
}

/** One row for each of `lines`, of which only the first has the label. */
export function createRows(label: string, lines: readonly string[]): LabeledRow[] {
  return lines.map((text, index) => ({ label: index === 0 ? label : '', text }));
}

export function renderRow({ label, text, location }: LabeledRow, style: Style): string {
  if (style.recordBlock)
    return style.recordBlock({
      kind: 'row',
      label,
      text: escapeUnprintable(text),
      location: location && escapeUnprintable(location),
    });
  const body = formatParagraph(text, style, INDENT);
  const locationText = location === undefined ? '' : `(${escapeUnprintable(location)})`;
  const isLocationInline =
    body.length - body.lastIndexOf('\n') + 2 + locationText.length <= limitTextWidth(style).width;
  return (
    style.colors.dim(label.padEnd(LABEL_WIDTH)) +
    body.slice(LABEL_WIDTH) +
    (locationText && (isLocationInline ? '   ' : `\n${INDENT}`) + style.colors.dim(locationText))
  );
}

/** Shell commands, which are indented and never wrapped. */
export function renderCommands(lines: readonly string[], style: Style): string {
  return style.recordBlock?.({ kind: 'commands', lines }) ?? lines.map((line) => `  ${line}`).join('\n');
}

/** Joins the non-empty `parts` with a blank line. */
export function joinSections(...parts: readonly (string | readonly string[])[]): string {
  return parts
    .map((part) => (typeof part === 'string' ? part : part.join('\n')))
    .filter(Boolean)
    .join('\n\n');
}

// Removes what mail programs and ticket systems add to pasted text.

import { splitLines } from '../files/lines.ts';

export interface MailLine {
  readonly text: string;
  /** The level of quoting. A deeper line is from an earlier message. */
  readonly depth: number;
}

const HTML_ENTITIES: Readonly<Record<string, string>> = {
  nbsp: ' ',
  gt: '>',
  lt: '<',
  amp: '&',
  quot: '"',
  '#39': "'",
};

/** scontrol's own output can look like an escape, as in `JobName=3Dsim`, so there its keys decide. */
function isQuotedPrintable(text: string): boolean {
  return /JobId=|JobState=/.test(text) ? /(?:JobId|JobState)=3D/.test(text) : /=3D|=C2=A0|[^=]=(?:20)?\r?\n/.test(text);
}

/** Only the escapes of ASCII characters matter, so any other byte becomes a space. */
function decodeQuotedPrintable(text: string): string {
  return text
    .replace(/=\r?\n/g, '')
    .replace(/=([0-9A-F]{2})/g, (_, hex) => (hex < '80' ? String.fromCharCode(Number.parseInt(hex, 16)) : ' '));
}

function removeMarkup(text: string): string {
  return (
    text
      .replace(/<(?:br|\/p|\/div|\/tr|\/pre)\s?\/?>/gi, '\n')
      .replace(/<\/?(?:p|div|span|pre|code|b|font|table|tr|td|blockquote)\b[^<>]{0,500}>/gi, ' ')
      .replace(/&(nbsp|gt|lt|amp|quot|#39);/g, (_, name) => HTML_ENTITIES[name])
      // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes
      .replace(/\x1b\[[\d;]{0,20}m|[\u00ad\u200b-\u200d\ufeff]|\\(?=[_[\]()*-])/g, '')
      .replace(/`|\*\*|\{(?:code|noformat)\}|[^\S\r\n]/g, ' ')
      .replaceAll('\u2011', '-')
  );
}

export function readMailLines(text: string): MailLine[] {
  const decoded = isQuotedPrintable(text) ? decodeQuotedPrintable(text) : text;
  return splitLines(removeMarkup(decoded)).map((line) => {
    const [prefix] = /^(?: {0,4}[>|]){1,20} ?|^/.exec(line) as RegExpExecArray;
    return { text: line.slice(prefix.length).trimEnd(), depth: prefix.replaceAll(' ', '').length };
  });
}

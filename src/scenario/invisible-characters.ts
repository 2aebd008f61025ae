// Zero-width and non-ASCII space characters, which are common in text copied from a web page or a document.

const INVISIBLE_CLASS = String.raw`[\u00a0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]`;
const INVISIBLE_PATTERN = new RegExp(INVISIBLE_CLASS);
/** Matches in indentation or after a YAML indicator, outside comments and quotes. */
const INVISIBLE_IN_SYNTAX_PATTERN = new RegExp(
  String.raw`(?<=^(?:[ \t-]{0,500}|[^#'"\n]{0,500}[:,]))${INVISIBLE_CLASS}`,
  'my',
);

/** Describes the first invisible character in `text`; returns undefined if there is none. */
export function describeInvisibleCharacter(text: string): string | undefined {
  const code = INVISIBLE_PATTERN.exec(text)?.[0].charCodeAt(0);
  if (code === undefined) return undefined;
  const codePoint = `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  return [0x200b, 0x2060, 0xfeff].includes(code)
    ? `a zero-width space (${codePoint}): delete it`
    : `a no-break or full-width space (${codePoint}): replace it with an ASCII space`;
}

/** Returns the offset of the first invisible character at a position where YAML requires an ASCII space. */
export function findInvisibleSyntax(text: string): number | undefined {
  for (const { index } of text.matchAll(new RegExp(INVISIBLE_CLASS, 'g'))) {
    INVISIBLE_IN_SYNTAX_PATTERN.lastIndex = index;
    if (INVISIBLE_IN_SYNTAX_PATTERN.test(text)) return index;
  }
  return undefined;
}

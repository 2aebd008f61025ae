/** Control characters, line separators and bidirectional formatting characters. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

export function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Makes user input safe to print on one terminal line. */
export function escapeUnprintable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\t' ? ' ' : escapeCharacter(character)));
}

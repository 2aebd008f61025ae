import { distance } from 'fastest-levenshtein';

function sortLetters(text: string): string {
  return [...text].sort().join('');
}

/**
 * Whether `input` is a typo for the lower-case `name`. Use it where an unknown name may also be valid. It is stricter
 * than `findClosestMatch`, which would match pyxis's `container-name` to `container-type`.
 */
export function isMisspelling(input: string, name: string): boolean {
  const normalized = input.toLowerCase().replaceAll('_', '-');
  const maxEditCount = name.length > 6 ? 2 : 1;
  return distance(normalized, name) <= maxEditCount || sortLetters(normalized) === sortLetters(name);
}

// Slurm's comma-separated lists.

export function splitList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter((item) => item !== '');
}

/** Splits at the first `=`. If there is none, the value is undefined. */
export function splitPair(text: string): [key: string, value: string | undefined] {
  const equalsIndex = text.indexOf('=');
  return equalsIndex < 0 ? [text, undefined] : [text.slice(0, equalsIndex).trim(), text.slice(equalsIndex + 1).trim()];
}

/** Removes a leading `+` (add to the inherited list) or `-` (remove or deny). */
export function stripSign(item: string): string {
  return item.replace(/^[+-]/, '');
}

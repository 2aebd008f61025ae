// Human-readable numbers, durations and lists. Intl is not used: it starts slowly, and its output depends on the
// machine.
import { DAY, HOUR, MINUTE } from '../model/units.ts';
import { formatScenarioDuration } from '../slurm/scenario-time.ts';

/** Rounds `value` and adds thousands separators: `28,481`. */
export function formatInteger(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 job`, `28,481 jobs`. */
export function formatCount(value: number, noun: string): string {
  return `${formatInteger(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** Formats `value` with one decimal if it is below 100, else as an integer. */
export function formatDecimal(value: number): string {
  return value < 100 ? value.toFixed(1) : formatInteger(value);
}

export function formatPercent(fraction: number): string {
  return fraction > 0 && fraction < 0.005 ? '<1%' : `${Math.round(fraction * 100)}%`;
}

/** Rounds `seconds` to its two largest units, for averages. */
export function formatRoundedDuration(seconds: number): string {
  const unit = seconds >= DAY ? HOUR : seconds >= HOUR ? MINUTE : 1;
  return formatScenarioDuration(Math.round(seconds / unit) * unit);
}

/** `a, b and c`. With more than `maxItems + 1` items, the list ends with the count of those omitted. */
export function formatList(items: readonly string[], conjunction = 'and', maxItems = 4): string {
  const visibleItems =
    items.length > maxItems + 1
      ? [...items.slice(0, maxItems), `${formatInteger(items.length - maxItems)} more`]
      : items;
  return visibleItems.length < 2
    ? visibleItems.join('')
    : `${visibleItems.slice(0, -1).join(', ')} ${conjunction} ${visibleItems.at(-1)}`;
}

export function selectIsOrAre(count: number): string {
  return count === 1 ? 'is' : 'are';
}

/** `job 1`, `jobs 1 and 2`. */
export function formatJobIds(ids: readonly string[]): string {
  return `job${ids.length === 1 ? '' : 's'} ${formatList(ids)}`;
}

/** Wraps plain `text` at spaces. Lines after the first start with `indent`. */
export function wrapText(text: string, width: number, indent = ''): string {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const lastIndex = lines.length - 1;
    if (lastIndex < 0) lines.push(word);
    else if (lines[lastIndex].length + 1 + word.length <= width) lines[lastIndex] += ` ${word}`;
    else lines.push(indent + word);
  }
  return lines.join('\n');
}

/**
 * The number of series colours in the style sheet. They are the Okabe-Ito palette, which is safe for colour-blind
 * readers.
 */
export const SERIES_COLOR_COUNT = 7;

/** Returns the CSS variable of series `index`. Indices from `SERIES_COLOR_COUNT` up share one grey. */
export function getColorVariable(index: number): string {
  return index < SERIES_COLOR_COUNT ? `--series-${index}` : '--other';
}

import type { Caveat } from '../model/caveat.ts';
import { escapeUnprintable } from '../util/escape.ts';
import { formatJobIds, wrapText } from './format.ts';
import type { Style } from './style.ts';

export function formatCaveat({ setting, message, jobs }: Caveat): string {
  return `${setting}: ${message}${jobs?.length ? ` (${formatJobIds(jobs.map(String))})` : ''}`;
}

/** Returns a titled list without a trailing newline, or '' if `caveats` is empty. */
export function renderCaveats(caveats: readonly Caveat[], style: Style): string {
  if (caveats.length === 0) return '';
  const title = 'Caveats: real Slurm may decide otherwise';
  const items = caveats.map((caveat) => escapeUnprintable(formatCaveat(caveat)));
  if (style.recordBlock) return style.recordBlock({ kind: 'caveats', title, items });
  return [style.colors.yellow(title), ...items.map((item) => wrapText(`- ${item}`, style.width, '  '))].join('\n');
}

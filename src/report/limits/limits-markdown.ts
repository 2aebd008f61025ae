// `limits` as GitHub-flavoured Markdown: a table for a site's guide, or the changes for a pull request.
import type { CaveatData } from '../../model/caveat.ts';
import { escapeUnprintable } from '../../util/escape.ts';
import { formatCaveat } from '../caveats.ts';
import { joinSections } from '../layout.ts';
import { CHANGE_COLUMNS, createChangeLines, formatChangeSummary } from './change-lines.ts';
import type { LimitChangesData, LimitsData } from './limits-data.ts';
import { createLimitsSummary } from './limits-summary.ts';

/** An underscore within a word, and brackets that no link target follows, are plain text already. */
const MARKUP_PATTERN = /[\\`*<>|&~$@]|(?<![a-z\d])_|_(?![a-z\d])|(?<=\])[([:]/gi;

function escapeMarkdown(text: string): string {
  return escapeUnprintable(text).replace(MARKUP_PATTERN, '\\$&');
}

/** Omits the columns whose cells are all empty. */
function formatTable(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const isColumnUsed = header.map((_, index) => rows.some((row) => row[index] !== ''));
  return [header, header.map(() => '---'), ...rows].map((cells) => {
    const usedCells = cells.filter((_, index) => isColumnUsed[index]);
    return `| ${usedCells.map(escapeMarkdown).join(' | ')} |`;
  });
}

function formatBullets(sentences: readonly string[], caveats: readonly CaveatData[]): string[] {
  return [...sentences, ...caveats.map((caveat) => `Caveat: ${formatCaveat(caveat)}`)].map(
    (sentence) => `- ${escapeMarkdown(sentence)}`,
  );
}

export function formatLimitsMarkdown(data: LimitsData, user: string | undefined): string {
  const { header, rows, sentences } = createLimitsSummary(data, user);
  const table = rows.length === 0 ? 'No partition is accessible.' : formatTable(header, rows);
  return `${joinSections(table, formatBullets(sentences, data.caveats))}\n`;
}

export function formatLimitChangesMarkdown({ changes, caveats }: LimitChangesData, user: string | undefined): string {
  const rows = createChangeLines(changes, user).map((line) => CHANGE_COLUMNS.map((name) => line[name]));
  return `${joinSections(
    formatChangeSummary(changes, rows.length),
    rows.length === 0 ? '' : formatTable(CHANGE_COLUMNS, rows),
    formatBullets([], caveats),
  )}\n`;
}

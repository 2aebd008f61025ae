// Compares simulated starts with a trace's recorded starts, as a measure of the model's accuracy.
import type { Replay } from '../study/replay.ts';
import type { WaitStatistics } from '../study/run-summary.ts';
import { formatCount, formatInteger, formatPercent, formatRoundedDuration, wrapText } from './format.ts';
import type { Style } from './style.ts';
import { renderTable } from './table.ts';

type WaitRow = readonly [name: string, waits: WaitStatistics];

const WAIT_COLUMNS = { MEAN: 'mean', MEDIAN: 'median', '95%': 'p95', LONGEST: 'max' } as const;

export function renderReplay(replay: Replay | undefined, style: Style): string {
  if (replay === undefined) return '';
  const { compared, unstarted, withinMinute, withinHour } = replay;
  const summary =
    `Against the trace: of ${formatCount(compared, 'start')}, ${formatPercent(withinMinute)} are within a minute of the real one ` +
    `and ${formatPercent(withinHour)} within an hour${unstarted > 0 ? `; ${formatInteger(unstarted)} more started only in reality` : ''}`;
  const rows: WaitRow[] = [
    ['Real wait', replay.recordedWait],
    ['Simulated wait', replay.simulatedWait],
    ['Error of start', replay.error],
  ];
  const columns = Object.entries(WAIT_COLUMNS).map(([title, statistic]) => ({
    title,
    formatCell: ([, waits]: WaitRow) => formatRoundedDuration(waits[statistic]),
    align: 'right' as const,
  }));
  const table = renderTable(rows, [{ title: '', formatCell: ([name]: WaitRow) => name }, ...columns], style);
  return `${style.colors.bold(wrapText(summary, style.width))}\n${table}`;
}

import { formatCsv } from './csv.ts';
import { formatJsonDocument } from './json.ts';
import type { Style } from './style.ts';
import { renderTable } from './table.ts';

export function renderExamples(
  examples: readonly { name: string; summary: string }[],
  format: 'table' | 'json' | 'csv',
  style: Style,
): Iterable<string> {
  if (format === 'json') return formatJsonDocument({ examples });
  if (format === 'csv') return formatCsv(['name', 'summary'], examples.map(Object.values));
  const table = renderTable(
    examples,
    [
      {
        title: 'NAME',
        formatCell: ({ name }) => name,
        getColor: ({ name }) => (name.includes('/') ? undefined : 'bold'),
      },
      { title: 'WHAT IT SHOWS', formatCell: ({ summary }) => summary },
    ],
    style,
  );
  return `${table}\n\nRun one:   slurmsim run NAME\nCopy one:  slurmsim examples NAME -o mine.yaml\n`;
}

// The text output of `why REASON`.

import { formatCsv } from '../csv.ts';
import { formatCount, formatJobIds, formatList } from '../format.ts';
import { createRows, formatParagraph, joinSections, type LabeledRow, limitTextWidth, renderRow } from '../layout.ts';
import type { Style } from '../style.ts';
import type { ReasonData } from './reason-lookup.ts';
import type { SiteValue } from './site-values.ts';

const MAX_VALUES = 12;

export function createValueRows(label: string, values: readonly SiteValue[]): LabeledRow[] {
  const rows = values.slice(0, MAX_VALUES).map(({ value, owner, partitions, location }, index) => ({
    label: index === 0 ? label : '',
    text: `${owner}: ${value}${partitions.length === 0 ? '' : `, in ${formatList(partitions)}`}`,
    location,
  }));
  const omittedCount = values.length - rows.length;
  return omittedCount === 0
    ? rows
    : [...rows, { label: '', text: `${formatCount(omittedCount, 'more value')}, which --format json lists` }];
}

/** Returns text without a trailing newline. */
export function renderReason(
  { summary, advice, limitName, values, jobIds = [] }: ReasonData,
  terminalStyle: Style,
): string {
  const style = limitTextWidth(terminalStyle);
  const isUnset = values?.length === 0 && limitName !== undefined;
  const rows = [
    { label: 'What to do', text: advice },
    ...createValueRows('This site', values ?? []),
    ...createRows('This site', isUnset ? [`has no such ${limitName}, as far as slurmsim can see.`] : []),
    ...createRows('Pending now', jobIds.length === 0 ? [] : [formatJobIds(jobIds)]),
  ];
  return joinSections(
    style.colors.bold(formatParagraph(summary, style)),
    rows.map((row) => renderRow(row, style)),
  );
}

/** One row for each value of the site, or one without any. */
export function formatReasonCsv({ reason, verdict, summary, values = [] }: ReasonData): Iterable<string> {
  return formatCsv(
    ['reason', 'verdict', 'summary', 'setting', 'value', 'partitions'],
    (values.length > 0 ? values : [undefined]).map((site) => [
      reason,
      verdict,
      summary,
      site?.setting,
      site?.value,
      site?.partitions.join(' '),
    ]),
  );
}

import { renderCaveats } from '../caveats.ts';
import { formatParagraph, joinSections } from '../layout.ts';
import type { Style } from '../style.ts';
import { type Column, renderTable } from '../table.ts';
import { CHANGE_COLUMNS, type ChangeLine, createChangeLines, formatChangeSummary } from './change-lines.ts';
import { formatAccess, formatMaskedLimits, groupLimits, type LimitLine } from './limit-groups.ts';
import { SCOPE_LABELS } from './limit-phrases.ts';
import type { LimitChangesData, LimitsData } from './limits-data.ts';

type Row = Partial<LimitLine> & { readonly partition: string };

const COLUMNS: readonly Column<Row>[] = [
  { title: 'PARTITION', formatCell: ({ partition }) => partition },
  { title: 'SCOPE', formatCell: ({ scope }) => (scope ? SCOPE_LABELS[scope] : '') },
  { title: 'LIMIT', formatCell: ({ value = '' }) => value },
  { title: 'USED', formatCell: ({ used = '' }) => used, align: 'right' },
  { title: 'FOR', formatCell: ({ audience = '' }) => audience },
  { title: 'SHARED WITH', formatCell: ({ sharedWith = '' }) => sharedWith },
  { title: 'SETTING', formatCell: ({ setting = '' }) => setting, getColor: () => 'dim' },
];

/** Joins the values of one setting, as in `28 CPUs, 4 GPUs`. */
function createRows(partition: string, lines: readonly Partial<LimitLine>[]): Row[] {
  const linesBySetting = Map.groupBy(lines, (line, index) =>
    line.used ? index : JSON.stringify({ ...line, value: undefined }),
  );
  return [...linesBySetting.values()].map((group, index) => ({
    ...group[0],
    partition: index === 0 ? partition : '',
    value: group.map(({ value }) => value).join(', '),
  }));
}

/** `user` is the one whose limits `data` has, if it is not for all users. */
export function renderLimits(data: LimitsData, user: string | undefined, style: Style): string {
  const { partitions, commonLines } = groupLimits(data, user !== undefined);
  const partitionRows = partitions.flatMap((partition) => {
    const { name, isDefault, access, lines } = partition;
    const audience = formatAccess(partition);
    const placeholder = access === undefined ? 'no access' : commonLines.length > 0 ? 'see (all)' : 'no limit';
    return createRows(isDefault ? `${name}*` : name, [
      ...(audience === '' ? [] : [{ value: 'access only', audience }]),
      ...(lines.length > 0 ? lines : [{ value: placeholder }]),
    ]);
  });
  const commonRows = createRows(
    '(all)',
    commonLines.map((line) => ({ ...line, sharedWith: line.scope === 'job' ? '' : 'all partitions' })),
  );
  return `${joinSections(
    renderTable([...partitionRows, ...commonRows], COLUMNS, style),
    [...formatMaskedLimits(data), ...data.notes].map((note) => formatParagraph(note, style)),
    renderCaveats(data.caveats, style),
  )}\n`;
}

export function renderLimitChanges(
  { changes, caveats }: LimitChangesData,
  user: string | undefined,
  style: Style,
): string {
  const lines = createChangeLines(changes, user);
  const columns = CHANGE_COLUMNS.map(
    (name): Column<ChangeLine> => ({ title: name.toUpperCase(), formatCell: (line) => line[name] }),
  );
  return `${joinSections(
    formatChangeSummary(changes, lines.length),
    lines.length === 0 ? '' : renderTable(lines, columns, style),
    renderCaveats(caveats, style),
  )}\n`;
}

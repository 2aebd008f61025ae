// The table of wait times and usage, by partition and by user.
import type { GroupSummary, RunSummary, WaitStatistics } from '../study/run-summary.ts';
import { formatCount, formatDecimal, formatInteger, formatPercent, formatRoundedDuration } from './format.ts';
import type { Style } from './style.ts';
import { type Column, renderTable } from './table.ts';

const MAX_GROUPS = 20;
const TRUNCATED_GROUP_COUNT = 10;

/** A string is a heading row. Partitions and users share one table, so that their columns align. */
type GroupRow = GroupSummary | string;

export function renderGroups({ all, partitions, users }: RunSummary, style: Style): string {
  if (all.jobs === 0) return '';
  const hasGpuUsage = all.gpuHours > 0;
  const getHours = (group: GroupSummary): number => (hasGpuUsage ? group.gpuHours : group.cpuHours);
  const createSectionRows = (noun: string, groups: readonly GroupSummary[]): GroupRow[] => {
    const visibleGroups =
      groups.length > MAX_GROUPS
        ? groups.toSorted((a, b) => getHours(b) - getHours(a)).slice(0, TRUNCATED_GROUP_COUNT)
        : groups;
    const rows = visibleGroups.map((group) => ({ ...group, name: `  ${group.name}` }));
    const omittedCount = groups.length - visibleGroups.length;
    return [
      `By ${noun}`,
      ...rows,
      ...(omittedCount > 0 ? [`  and ${formatCount(omittedCount, `smaller ${noun}`)}`] : []),
    ];
  };
  const createMetricColumn = (
    title: string,
    formatValue: (group: GroupSummary) => string,
    dropOrder?: number,
  ): Column<GroupRow> => ({
    title,
    formatCell: (row) => (typeof row === 'string' ? '' : formatValue(row)),
    align: 'right',
    dropOrder,
  });
  const createWaitColumn = (title: string, key: keyof WaitStatistics, dropOrder?: number): Column<GroupRow> =>
    createMetricColumn(title, (group) => (group.wait ? formatRoundedDuration(group.wait[key]) : '-'), dropOrder);
  const totalRow = { ...all, name: 'All jobs' };
  return renderTable<GroupRow>(
    [totalRow, ...createSectionRows('partition', partitions), ...createSectionRows('user', users)],
    [
      {
        title: '',
        formatCell: (row) => (typeof row === 'string' ? row : row.name),
        getColor: (row) => (row === totalRow ? 'bold' : typeof row === 'string' ? 'dim' : undefined),
      },
      createMetricColumn('JOBS', ({ jobs }) => formatInteger(jobs)),
      createMetricColumn('PENDING', ({ pending }) => (all.pending > 0 ? formatInteger(pending) : '')),
      createWaitColumn('MEAN WAIT', 'mean'),
      createWaitColumn('MEDIAN', 'median', 3),
      createWaitColumn('95%', 'p95', 4),
      createWaitColumn('LONGEST', 'max', 1),
      createMetricColumn(hasGpuUsage ? 'GPU-HOURS' : 'CPU-HOURS', (group) => formatDecimal(getHours(group)), 2),
      createMetricColumn(hasGpuUsage ? 'GPU USE' : 'CPU USE', (group) => {
        const utilisation = hasGpuUsage ? group.gpuUtilisation : group.cpuUtilisation;
        return utilisation === undefined ? '-' : formatPercent(utilisation);
      }),
    ],
    style,
  );
}

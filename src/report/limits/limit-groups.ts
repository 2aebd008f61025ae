// Arranges the rows of `limits` for reading: by partition, with the limits that all partitions have stated once.
import { getQuantityKey, type LimitScope } from '../../explain/limits/effective-limit.ts';
import type { PartitionLimit } from '../../explain/limits/list-limits.ts';
import { formatCount, formatList } from '../format.ts';
import { formatAudience, formatLimitValue, formatNames, formatSettingPath, formatUsedAmount } from './limit-phrases.ts';
import type { LimitsData, PartitionData } from './limits-data.ts';

/** One limit, or a summary of many similar ones, as plain text. Empty strings stand for absent values. */
export interface LimitLine {
  readonly scope: LimitScope;
  readonly isTimeLimit: boolean;
  readonly value: string;
  readonly used: string;
  readonly audience: string;
  /** The other partitions that count against the same counter. */
  readonly sharedWith: string;
  readonly setting: string;
}

export interface LimitGroups {
  readonly partitions: readonly (PartitionData & { readonly lines: readonly LimitLine[] })[];
  /** The limits whose counter covers every partition that has the resource. */
  readonly commonLines: readonly LimitLine[];
}

/** More limits than this on one quantity, for different users or accounts, are shown as a range. */
const MAX_VARIANT_COUNT = 4;

function createLine(row: PartitionLimit, sharedWith: string, isForOneUser: boolean): LimitLine {
  return {
    scope: row.scope,
    isTimeLimit: row.measure === 'time-limit',
    value: formatLimitValue(row),
    used: formatUsedAmount(row),
    audience: formatAudience(row),
    sharedWith,
    setting: formatSettingPath(row.setting, row, isForOneUser),
  };
}

function summarizeVariants(rows: readonly PartitionLimit[], line: LimitLine): LimitLine {
  const sortedRows = rows.toSorted((a, b) => a.limit - b.limit);
  const values = new Set([sortedRows[0], sortedRows[rows.length - 1]].map(formatLimitValue));
  const [section] = line.setting.split('.');
  return {
    ...line,
    value: [...values].join(' to '),
    audience: section === 'users' ? 'varies by user' : formatCount(rows.length, 'account'),
    setting: line.setting.replace(/\..*\./, '.*.'),
  };
}

function createLines(
  rows: readonly PartitionLimit[],
  formatSharing: (row: PartitionLimit) => string,
  isForOneUser: boolean,
): LimitLine[] {
  const getVariantKey = (row: PartitionLimit, index: number): unknown =>
    /^(?:users|accounts)\./.test(row.setting) && !isForOneUser ? `${row.setting[0]} ${getQuantityKey(row)}` : index;
  const toLine = (row: PartitionLimit): LimitLine => createLine(row, formatSharing(row), isForOneUser);
  return [...Map.groupBy(rows, getVariantKey).values()].flatMap((variants) =>
    variants.length > MAX_VARIANT_COUNT ? summarizeVariants(variants, toLine(variants[0])) : variants.map(toLine),
  );
}

/** The count of the `partitions` that have the resource of `row`. */
function countPartitions({ resource }: PartitionLimit, partitions: readonly PartitionData[]): number {
  return partitions.filter(({ gres }) => !resource?.startsWith('gres/') || gres.includes(resource)).length;
}

function getSettingKey({ setting, resource }: PartitionLimit): string {
  return `${setting.replace(/^users\..*\./, 'users.')} ${resource}`;
}

/** The limits that hold in all partitions. Each group starts with the row that describes the audience of all. */
function listCommonRows({ limits, maskedLimits, partitions }: LimitsData): PartitionLimit[][] {
  const accessiblePartitions = partitions.filter(({ access }) => access !== undefined);
  const unrestrictedNames = new Set(
    accessiblePartitions.filter((partition) => formatAccess(partition) === '').map(({ name }) => name),
  );
  const maskedKeys = new Set(maskedLimits.map(getSettingKey));
  const rowsByLimit = Map.groupBy(limits, (row) =>
    [getSettingKey(row), row.limit, row.used, row.scope === 'job' && formatAudience(row)].join(),
  );
  return [...rowsByLimit.values()].flatMap((rows) => {
    const [first] = rows;
    if (first.scope === 'job')
      return rows.length > 1 && rows.length === countPartitions(first, accessiblePartitions) ? [rows] : [];
    const unrestrictedRow = rows.find(({ partition }) => unrestrictedNames.has(partition));
    const isCommon = (row: PartitionLimit): boolean =>
      row.sharedPartitions.length === countPartitions(row, partitions) &&
      (!unrestrictedNames.has(row.partition) || formatAudience(row) === formatAudience(unrestrictedRow ?? {}));
    return unrestrictedRow && !maskedKeys.has(getSettingKey(first)) && rows.every(isCommon)
      ? [[unrestrictedRow, ...rows]]
      : [];
  });
}

export function groupLimits(data: LimitsData, isForOneUser: boolean): LimitGroups {
  const { limits, partitions } = data;
  const commonRows = listCommonRows(data);
  const isCommon = new Set(commonRows.flat());
  const rowsByPartition = Map.groupBy(limits, (row) => (isCommon.has(row) ? undefined : row.partition));
  const formatSharing = (row: PartitionLimit): string =>
    row.sharedPartitions.length > 2 && row.sharedPartitions.length === countPartitions(row, partitions)
      ? 'all partitions'
      : formatNames(row.sharedPartitions.filter((name) => name !== row.partition));
  return {
    partitions: partitions.map((partition) => ({
      ...partition,
      lines: createLines(rowsByPartition.get(partition.name) ?? [], formatSharing, isForOneUser),
    })),
    commonLines: createLines(
      commonRows.map(([row]) => row),
      () => '',
      isForOneUser,
    ),
  };
}

/** One sentence for each limit that is set and not in force. */
export function formatMaskedLimits({ maskedLimits }: LimitsData): string[] {
  const rowsBySetting = Map.groupBy(maskedLimits, ({ setting, resource }) =>
    [setting.replace(/^(users|accounts)\..*\./, '$1.'), resource].join(),
  );
  return [...rowsBySetting.values()].map((rows) => {
    const listDistinct = (getName: (row: PartitionLimit) => string): string[] => [...new Set(rows.map(getName))];
    const settings = listDistinct((row) => `${row.setting} (${formatLimitValue(row)})`);
    const qos = rows.every((row) => row.qos) ? [...new Set(rows.flatMap((row) => row.qos ?? []))] : undefined;
    const where = [formatNames(listDistinct(({ partition }) => partition)), formatAudience({ qos })].filter(Boolean);
    return `Not in force in ${where.join(', with ')}: ${formatNames(settings)}. Slurm tests ${formatNames(listDistinct(({ maskedBy }) => maskedBy as string))} instead.`;
  });
}

/** Who may use the partition; '' if everyone may, or nobody. */
export function formatAccess({ access = {} }: PartitionData): string {
  return [formatAudience(access), access.groups && `group ${formatList(access.groups, 'or')}`]
    .filter(Boolean)
    .join(', ');
}

// The changes between two policies as plain text. A change that several partitions have is stated once.
import type { EffectiveLimit } from '../../explain/limits/effective-limit.ts';
import type { LimitChange } from '../../explain/limits/limit-changes.ts';
import { formatCount, formatList } from '../format.ts';
import { formatAudience, formatLimitValue, formatNames, formatSettingPath, SCOPE_LABELS } from './limit-phrases.ts';

const MAX_LISTED_PARTITIONS = 6;

export const CHANGE_COLUMNS = ['Partitions', 'Scope', 'Before', 'After', 'For', 'Setting'] as const;

export type ChangeLine = Readonly<Record<(typeof CHANGE_COLUMNS)[number], string>>;

function describeChange(change: LimitChange, user: string | undefined): Omit<ChangeLine, 'Partitions'> {
  const For = [user, formatAudience(change)].filter(Boolean).join(', ') || 'everyone';
  if (change.kind === 'access') {
    const [Before, After] = change.isGranted ? ['no access', 'access'] : ['access', 'no access'];
    return { Scope: '', Before, After, For, Setting: '' };
  }
  const { before, after } = change;
  const sides = [before, after].filter((limit) => limit !== undefined);
  const showsSharing = sides.length === 2 && `${before?.sharedPartitions}` !== `${after?.sharedPartitions}`;
  const formatSide = (limit: EffectiveLimit | undefined): string => {
    if (limit === undefined) return 'no limit';
    const { sharedPartitions } = limit;
    const isShared = sharedPartitions.length > 0;
    const sharing = isShared ? ` over ${formatNames(sharedPartitions)}` : showsSharing ? ', not shared' : '';
    return formatLimitValue(limit) + (showsSharing ? sharing : isShared ? ', shared' : '');
  };
  const settings = new Set(sides.map(({ setting }) => formatSettingPath(setting, change, user !== undefined)));
  return {
    Scope: SCOPE_LABELS[sides[0].scope],
    Before: formatSide(before),
    After: formatSide(after),
    For,
    Setting: [...settings].join(' → '),
  };
}

export function createChangeLines(changes: readonly LimitChange[], user: string | undefined): ChangeLine[] {
  const lines = changes.map((change) => ({ partition: change.partition, cells: describeChange(change, user) }));
  return [...Map.groupBy(lines, ({ cells }) => JSON.stringify(cells)).values()].map((group) => ({
    Partitions: formatList([...new Set(group.map(({ partition }) => partition))], 'and', MAX_LISTED_PARTITIONS),
    ...group[0].cells,
  }));
}

export function formatChangeSummary(changes: readonly LimitChange[], lineCount: number): string {
  if (lineCount === 0) return 'No limit changes.';
  const partitionCount = new Set(changes.map(({ partition }) => partition)).size;
  return `${formatCount(lineCount, 'change')} of limits, in ${formatCount(partitionCount, 'partition')}.`;
}

// `limits` as a site's guide states them: one row for each partition, and sentences for what holds in all.
import { LIMIT_SCOPES } from '../../explain/limits/effective-limit.ts';
import { capitalize } from '../why/formatters.ts';
import { formatAccess, groupLimits, type LimitLine } from './limit-groups.ts';
import { SCOPE_LABELS } from './limit-phrases.ts';
import type { LimitsData } from './limits-data.ts';

interface LimitsSummary {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
  readonly sentences: readonly string[];
}

function formatLine({ value, used, audience, sharedWith }: LimitLine): string {
  const remarks = [audience, sharedWith && `shared with ${sharedWith}`, used && `${used} used`].filter(Boolean);
  return remarks.length === 0 ? value : `${value} (${remarks.join('; ')})`;
}

export function createLimitsSummary(data: LimitsData, user: string | undefined): LimitsSummary {
  const { partitions, commonLines } = groupLimits(data, user !== undefined);
  const formatCell = (lines: readonly LimitLine[]): string => lines.map(formatLine).join(', ');
  const rows = partitions
    .filter(({ access }) => access !== undefined)
    .map(({ lines, ...partition }) => [
      partition.isDefault ? `${partition.name} (default)` : partition.name,
      partition.nodes,
      formatAccess(partition),
      formatCell(lines.filter(({ isTimeLimit }) => isTimeLimit)),
      ...LIMIT_SCOPES.map((scope) => formatCell(lines.filter((line) => line.scope === scope && !line.isTimeLimit))),
    ]);
  const commonSentences = Map.groupBy(commonLines, ({ scope, audience }) => `${scope} ${audience}`)
    .values()
    .map((lines) => {
      const [{ scope, audience }] = lines;
      const where = scope === 'job' ? 'in every partition' : 'over all partitions together';
      const values = formatCell(lines.map((line) => ({ ...line, audience: '' })));
      return `${capitalize(SCOPE_LABELS[scope])}${audience && ` (${audience})`}, ${where}: ${values}.`;
    });
  const scopeTitles = LIMIT_SCOPES.map((scope) => capitalize(SCOPE_LABELS[scope]));
  const header = ['Partition', 'Nodes', 'Only for', 'Time limit', ...scopeTitles];
  return { header, rows, sentences: [...commonSentences, ...data.notes] };
}

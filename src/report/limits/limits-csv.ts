import type { Audience } from '../../explain/limits/audience.ts';
import { formatCaveat } from '../caveats.ts';
import { type CsvValue, formatCsvWithCaveats } from '../csv.ts';
import type { LimitChangesData, LimitsData } from './limits-data.ts';

const QUANTITY_HEADER = ['partition', 'scope', 'measure', 'resource'];
const AUDIENCE_HEADER = ['qos', 'accounts', 'users', 'except_users'];

function listAudienceCells({ qos, accounts, users, exceptUsers }: Audience): CsvValue[] {
  return [qos, accounts, users, exceptUsers].map((names) => names?.join(' '));
}

export function formatLimitsCsv({ limits, caveats }: LimitsData): Iterable<string> {
  return formatCsvWithCaveats(
    [...QUANTITY_HEADER, 'limit', 'used', 'setting', 'shared_partitions', ...AUDIENCE_HEADER],
    limits.map((row) => [
      ...[row.partition, row.scope, row.measure, row.resource, row.limit, row.used, row.setting],
      row.sharedPartitions.join(' '),
      ...listAudienceCells(row),
    ]),
    caveats.map(formatCaveat),
  );
}

/** A change of access has the measure `access`, and the values false and true. */
export function formatLimitChangesCsv({ changes, caveats }: LimitChangesData): Iterable<string> {
  const rows = changes.map((change): CsvValue[] => {
    if (change.kind === 'access') return [undefined, 'access', undefined, !change.isGranted, change.isGranted, '', ''];
    const { scope, measure, resource, setting } = change.after ?? change.before ?? {};
    const sharedPartitions = change.after?.sharedPartitions.join(' ');
    return [scope, measure, resource, change.before?.limit, change.after?.limit, setting, sharedPartitions];
  });
  return formatCsvWithCaveats(
    [...QUANTITY_HEADER, 'before', 'after', 'setting', 'shared_partitions', ...AUDIENCE_HEADER],
    changes.map((change, index) => [change.partition, ...rows[index], ...listAudienceCells(change)]),
    caveats.map(formatCaveat),
  );
}

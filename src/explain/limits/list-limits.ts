// The limits that are in force in each partition, and for whom.
import { type Audience, AudienceTable, UNLISTED_USER } from './audience.ts';
import type { EffectiveLimit } from './effective-limit.ts';
import type { LimitResolver } from './limit-resolver.ts';

export type PartitionLimit = { readonly partition: string } & EffectiveLimit & Audience;

export interface PartitionLimits {
  readonly partition: string;
  /** Who of the selected users may submit to it. Undefined if nobody may. */
  readonly access: Audience | undefined;
  readonly limits: readonly PartitionLimit[];
}

/** Everyone but root, unless there is nobody else. UNLISTED_USER is first, so that merged rows have its settings. */
export function listUserNames(...resolvers: readonly LimitResolver[]): string[] {
  const names = new Set(resolvers.flatMap(({ cluster }) => cluster.setup.users.map(({ name }) => name)));
  if (names.size > 1) names.delete('root');
  return names.delete(UNLISTED_USER) ? [UNLISTED_USER, ...names] : [...names];
}

const keysByLimit = new WeakMap<EffectiveLimit, string>();

/** Equal for the same limit on the associations of different users. */
export function getLimitKey(limit: EffectiveLimit): string {
  return keysByLimit.getOrInsertComputed(limit, () =>
    Object.values({ ...limit, setting: limit.setting.replace(/^users\..*\./, 'users.') }).join('\n'),
  );
}

export function listLimits(resolver: LimitResolver, userNames: readonly string[]): PartitionLimits[] {
  const classes = Map.groupBy(
    userNames.flatMap((name) => resolver.listSubmitters(name)),
    (submitter) => resolver.getEquivalenceKey(submitter),
  );
  return resolver.cluster.setup.partitions.map(({ name: partition }) => {
    const table = new AudienceTable(getLimitKey);
    const accessTable = new AudienceTable<object>(() => '', [...classes.values()]);
    for (const submitters of classes.values()) {
      for (const [qos, limits] of resolver.resolveLimits(submitters[0], partition)) {
        table.addItems(submitters, qos, limits);
        accessTable.addItems(submitters, qos, [{}]);
      }
    }
    return {
      partition,
      access: accessTable.listRows().at(0),
      limits: table.listRows().map((row) => ({ partition, ...row })),
    };
  });
}

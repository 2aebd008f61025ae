// What a table of limits cannot show, and a reader would otherwise assume.
import { type CompiledConfig, LIMITS } from '../../engine/query.ts';
import type { Scenario } from '../../model/scenario.ts';
import type { PartitionLimit } from './list-limits.ts';
import { findRuleLimit } from './partition-limits.ts';

export type LimitNote =
  | { readonly kind: 'not-enforced' | 'filter' | 'events' }
  /** `names` are TRES for `untracked` and `typed`, users for `several-accounts`, and rules for `rules`. */
  | { readonly kind: 'untracked' | 'typed' | 'several-accounts' | 'rules'; readonly names: readonly string[] };

const LIMIT_COMMAND_PATTERN = /partition|qos|account|association|reconfigure/;

/** `events` are those that `cluster` does not include yet. */
export function listLimitNotes(
  cluster: CompiledConfig,
  limits: readonly PartitionLimit[],
  userNames: readonly string[],
  events: Scenario['events'],
): LimitNote[] {
  const { setup, associations, enforces, tres } = cluster;
  const values = [...setup.qos, ...associations.all.map(({ settings }) => settings)]
    .flatMap((record) => LIMITS.map(({ setting }) => record[setting as keyof typeof record] as unknown))
    .filter((value) => value !== undefined);
  const limitedTres = new Set(values.flatMap((value): string[] => (value instanceof Map ? [...value.keys()] : [])));
  const hasAssociationCounter = limits.some(({ scope, setting }) => scope === 'user' && !setting.startsWith('qos.'));
  const hasSeveralAccounts = (user: string): boolean =>
    new Set(associations.listForUser(user).map(({ account }) => account)).size > 1;
  const typedLimits = limits.filter(({ resource, measure }) => resource?.includes(':') && measure !== 'minimum');
  const notes: (LimitNote | false)[] = [
    !enforces.limits && values.length > 0 && { kind: 'not-enforced' },
    enforces.limits && { kind: 'untracked', names: [...limitedTres].filter((name) => tres.indexOf(name) < 0) },
    { kind: 'typed', names: [...new Set(typedLimits.map(({ resource }) => resource as string))] },
    hasAssociationCounter && { kind: 'several-accounts', names: userNames.filter(hasSeveralAccounts) },
    { kind: 'rules', names: setup.rules.filter((rule) => !findRuleLimit(rule)).map(({ name }) => name) },
    setup.jobSubmit !== undefined && { kind: 'filter' },
    events.some(({ command }) => LIMIT_COMMAND_PATTERN.test(command.kind)) && { kind: 'events' },
  ];
  return notes.filter((note): note is LimitNote => note && !('names' in note && note.names.length === 0));
}

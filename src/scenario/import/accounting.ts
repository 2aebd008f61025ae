// Applies the settings of QOSs, accounts and users, from sacctmgr's commands or from its output.
import { UNLIMITED } from '../../model/units.ts';
import { type Assignment, resolveSettingName } from '../../slurm/commands/context.ts';
import { convertLegacyLimits } from '../../slurm/commands/sacctmgr-clauses.ts';
import { splitList, stripSign } from '../../slurm/lists.ts';
import { ACCOUNT_SETTINGS, QOS_SETTINGS, USER_SETTINGS } from '../../slurm/settings/accounting.ts';
import { parseAccountingName } from '../../slurm/settings/values.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { formatTresLimit, parseTres } from '../../slurm/tres.ts';
import { getOrCreateAssociation, getOrCreateSettings, type ImportedCluster } from './imported-cluster.ts';
import { applyFileSetting, createSettingsTarget, type SettingsTarget } from './normalize.ts';

export function createQosTarget(cluster: ImportedCluster, rawName: string): SettingsTarget {
  const name = parseAccountingName(rawName);
  return createSettingsTarget(cluster, QOS_SETTINGS, getOrCreateSettings(cluster.qos, name), `qos.${name}`);
}

export function createAccountTarget(cluster: ImportedCluster, rawName: string): SettingsTarget {
  const name = parseAccountingName(rawName);
  return createSettingsTarget(
    cluster,
    ACCOUNT_SETTINGS,
    getOrCreateSettings(cluster.accounts, name),
    `accounts.${name}`,
  );
}

export function createUserTarget(
  cluster: ImportedCluster,
  user: string,
  account: string,
  partition?: string,
): SettingsTarget {
  return createSettingsTarget(
    cluster,
    USER_SETTINGS,
    getOrCreateAssociation(cluster, user, parseAccountingName(account), partition),
    `users.${user}`,
  );
}

/**
 * The value of `rawKey` after assigning `text`. As in sacctmgr, a TRES limit merges with the current one, and a `sign`
 * of `+` or `-` adds or removes list items.
 */
export function computeUpdatedValue(
  { table, settings }: SettingsTarget,
  rawKey: string,
  sign: string,
  text: string,
): string {
  const key = table.findKey(rawKey);
  const currentValue = key === undefined ? undefined : settings.get(key.name);
  if (key?.kind === 'modelled' && key.setting.type.pairs === 'limit' && text.includes('=')) {
    const merged = new Map([...parseTres(currentValue ?? ''), ...parseTres(text)]);
    return formatTresLimit(new Map([...merged].filter(([, amount]) => amount !== UNLIMITED)));
  }
  if (sign === '') return text;
  const items = splitList(text);
  const isInItems = (item: string): boolean =>
    items.some((other) => normalizeListItem(other) === normalizeListItem(item));
  const remainingItems = splitList(currentValue ?? '').filter((item) => !isInItems(item));
  const isRelativeToParent = key?.name === 'QOS' && /^(?:$|[+-])/.test(currentValue ?? '');
  if (isRelativeToParent) return [...remainingItems, ...items.map((item) => sign + item)].join(',');
  return (sign === '+' ? [...remainingItems, ...items] : remainingItems).join(',');
}

function normalizeListItem(item: string): string {
  return stripSign(item).toLowerCase();
}

export function applyAssignments(target: SettingsTarget, assignments: readonly Assignment[]): void {
  for (const { key: rawKey, operator, value: text } of convertLegacyLimits(assignments)) {
    const key = resolveSettingName(target.table, rawKey);
    // root already has every privilege, and an import has no past usage for RawUsage to reset.
    if (/^rawusage$/i.test(key) || (key === 'AdminLevel' && target.path === 'users.root')) continue;
    applyFileSetting(target, key, computeUpdatedValue(target, key, operator.slice(0, -1), text));
  }
}

const INHERITED_KEY = /^(?:Max|MinPrio|QOS$|DefaultQOS$|Priority$)/;

/** Slurm prints inherited values on every association. Removes each value that equals the inherited one. */
export function removeInheritedSettings(cluster: ImportedCluster): void {
  const findInheritedValue = (key: string, parentName: string | undefined): string | undefined => {
    let name = parentName;
    for (let depth = 0; name !== undefined; depth++) {
      checkSize('accountDepth', depth);
      const account = cluster.accounts.get(name);
      if (account?.has(key)) return account.get(key);
      name = name === 'root' ? undefined : (account?.get('Parent') ?? 'root');
    }
    return key === 'QOS' ? 'normal' : undefined;
  };
  const associations = [
    ...Array.from(
      cluster.accounts,
      ([name, settings]) => [settings, name === 'root' ? undefined : (settings.get('Parent') ?? 'root')] as const,
    ),
    ...[...cluster.users.values()].flat().map((settings) => [settings, settings.get('Account')] as const),
  ];
  for (const [settings, parent] of associations) {
    for (const [key, text] of settings)
      if (INHERITED_KEY.test(key) && text === findInheritedValue(key, parent)) settings.delete(key);
  }
}

// Creates the `users` section of a scenario.

import { DEFAULT } from '../section-table.ts';
import type { PlainMap, PlainValue } from '../tree.ts';
import { addScopedCaveat } from './caveats.ts';
import type { ImportedCluster, Settings } from './imported-cluster.ts';

const MISSING_DEFAULT_ACCOUNT_CAVEAT = {
  setting: 'DefaultAccount',
  message: "a user's first account is assumed to be the default; `sacctmgr -P show user` lists them",
  affects: 'submission',
} as const;

export function createUsersSection(cluster: ImportedCluster): PlainMap {
  const users = new Map(
    Array.from(cluster.users, ([name, records]) => [name, createUserRecords(cluster, name, records)]),
  );
  // If sacctmgr listed no user, DEFAULT gives every user an association.
  const areAllInferred = [...cluster.users.values()].flat().every((record) => cluster.inferredAssociations.has(record));
  const defaults = users.get(DEFAULT) ?? (areAllInferred ? [new Map([['Account', 'root']])] : undefined);
  if (defaults === undefined)
    return new Map(Array.from(users, ([name, records]) => [name, unwrapSingleRecord(records)]));
  users.delete(DEFAULT);
  const userEntries = Array.from(users, ([name, records]): [string, PlainValue] => [
    name,
    unwrapSingleRecord(name === 'root' ? records : records.map((record) => diffFromDefaults(defaults[0], record))),
  ]).filter(([, records]) => !(areAllInferred && records instanceof Map && records.size === 0));
  return new Map(
    areAllInferred && userEntries.length === 0 ? [] : [[DEFAULT, unwrapSingleRecord(defaults)], ...userEntries],
  );
}

/** Sorts the record of the default account first, as a scenario requires, and adds the user's Groups to it. */
function createUserRecords(cluster: ImportedCluster, name: string, records: readonly Settings[]): Settings[] {
  const getDefaultRank = (record: Settings): number =>
    Number(record.get('Account') === cluster.defaultAccounts.get(name));
  const isAmbiguous =
    !cluster.defaultAccounts.has(name) &&
    records.some(
      (record) => !cluster.inferredAssociations.has(record) && record.get('Account') !== records[0].get('Account'),
    );
  if (isAmbiguous) addScopedCaveat(cluster, MISSING_DEFAULT_ACCOUNT_CAVEAT, 'users', [name]);
  const [first, ...rest] = records.toSorted((a, b) => getDefaultRank(b) - getDefaultRank(a));
  const groups = [...(cluster.groups.get(name) ?? [])];
  return [groups.length > 0 ? new Map([...first, ['Groups', groups.join(',')]]) : first, ...rest];
}

/** The settings of `record` that differ from `defaults`. An empty value unsets a setting. */
function diffFromDefaults(defaults: Settings, record: Settings): Settings {
  const unset = [...defaults.keys()].filter((key) => !record.has(key)).map((key) => [key, ''] as const);
  return new Map([...[...record].filter(([key, text]) => defaults.get(key) !== text), ...unset]);
}

function unwrapSingleRecord(records: readonly Settings[]): PlainValue {
  return records.length === 1 ? records[0] : records;
}

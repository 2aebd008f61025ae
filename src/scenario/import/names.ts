// Finds and replaces entity names in the values of settings and fields.
import { dropPlaceholder } from '../../slurm/files/scontrol-records.ts';

/** The keys whose values list names of each kind. */
const KEYS_BY_KIND = {
  user: ['User', 'Users'],
  account: ['Account', 'Accounts', 'Parent', 'ParentName', 'ParentAccount', 'AllowAccounts', 'DenyAccounts'],
  group: ['Groups', 'AllowGroups'],
  qos: ['QOS', 'DefaultQOS', 'DefQOS', 'AllowQos', 'DenyQos', 'Preempt'],
  partition: ['Partition', 'PartitionName', 'Alternate', 'SuspendExcParts'],
  reservation: ['Reservation', 'ReservationName'],
  feature: ['Features', 'AvailableFeatures', 'ActiveFeatures', 'Prefer'],
  license: ['Licenses', 'LicensesAlloc'],
  // The names of these kinds are written as hostlists.
  node: [],
  switch: [],
} as const;

export type NameKind = keyof typeof KEYS_BY_KIND;

export type Renamer = (kind: NameKind, name: string) => string;

const KIND_BY_KEY = new Map<string, NameKind>(
  Object.entries(KEYS_BY_KIND).flatMap(([kind, keys]) =>
    keys.flatMap((key) => [key, key.toLowerCase()]).map((key) => [key, kind as NameKind] as const),
  ),
).set('QoS', 'qos');

const LIST_ITEM_PATTERN = /(?<=^[+-]?|,[+-]?)[^,+-][^,]*/g;

/** Matches each name in a value whose syntax is not a plain list. */
const NAME_PATTERN_BY_KIND: Partial<Record<NameKind, RegExp>> = {
  feature: /(?<![^&,|([])[^&,|()[\]*]+/g,
  license: /(?<![^,;|])[^,;|:=]+/g,
};

/** Returns the names of `kind` that occur in `records`. */
export function findNames(records: Iterable<ReadonlyMap<string, string>>, kind: NameKind): string[] {
  const texts = new Set<string | undefined>();
  for (const record of records) for (const key of KEYS_BY_KIND[kind]) texts.add(dropPlaceholder(record.get(key)));
  return [...texts].flatMap((text) => text?.match(NAME_PATTERN_BY_KIND[kind] ?? LIST_ITEM_PATTERN) ?? []);
}

/** Mutates `record`, and returns it. */
export function renameInRecord(record: Map<string, string>, rename: Renamer): Map<string, string> {
  for (const [key, text] of record) {
    const kind = KIND_BY_KEY.get(key);
    if (kind === undefined || dropPlaceholder(text) === undefined) continue;
    // `User` is never a list, so its value may contain a comma.
    const isSingleName = key.toLowerCase() === 'user';
    record.set(
      key,
      isSingleName
        ? rename(kind, text)
        : text.replace(NAME_PATTERN_BY_KIND[kind] ?? LIST_ITEM_PATTERN, (name) => rename(kind, name)),
    );
  }
  return record;
}

/**
 * A directory service may allow user names that contain Slurm's delimiters, or the name DEFAULT. Replaces those with
 * `_`.
 */
export function sanitizeUserName(name: string): string {
  return name.replace(/[\s,|"'=\p{Cc}\ufffd]|(?<=^default)$/giu, '_');
}

/** The characters that a scenario does not allow in a name. */
const INVALID_CHARACTERS_BY_KIND: Partial<Record<NameKind, RegExp>> = {
  account: /[|"'=\p{Cc}\ufffd]/gu,
  qos: /[|"'=\p{Cc}\ufffd]/gu,
  feature: /[\s"'\p{Cc}\ufffd]/gu,
};

/**
 * Returns a name that is valid in a scenario. Invalid characters are percent-encoded, so that the result collides with
 * no other entity's name, and a command that uses it changes nothing.
 */
export function encodeName(kind: NameKind, name: string): string {
  if (kind === 'user') return sanitizeUserName(name);
  return name.replace(
    INVALID_CHARACTERS_BY_KIND[kind] ?? /[\s|"'=\p{Cc}\ufffd]/gu,
    (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

// Reads the `users` section, and adds every other user that the scenario references.
import type { User, UserAssociation } from '../../model/accounting.ts';
import type { Scenario } from '../../model/scenario.ts';
import { listLineAssociations, USER_SETTINGS, type UserLine } from '../../slurm/settings/accounting.ts';
import { checkSize } from '../../slurm/size-limits.ts';
import { quoteInput } from '../../util/bad-value.ts';
import { mergeMappings } from '../merge.ts';
import { isOverride } from '../override.ts';
import { DEFAULT } from '../section-table.ts';
import {
  createMapping,
  expectMapping,
  getSection,
  getValue,
  type Mapping,
  type TreeValue,
  toValueList,
} from '../tree.ts';
import { checkQosNames } from './accounting.ts';
import { listRecords, type NameRegistry } from './name-registry.ts';
import { type ParseContext, readSettings, recordSettingSources } from './settings.ts';

const FIRST_UID = 2000;

interface UserProfile {
  readonly records: readonly Mapping[];
  readonly user: Omit<User, 'name' | 'uid'>;
}

/** Must be called after the jobs and events have registered their users. */
export function readUsers(
  root: Mapping,
  names: NameRegistry,
  parseContext: ParseContext,
): Pick<Scenario, 'users' | 'newcomer'> {
  const { diagnostics } = parseContext;
  const usersSection = getSection(root, 'users', diagnostics);
  const entriesByName = new Map(listRecords(root, 'users', diagnostics));
  for (const [name, entry] of entriesByName) diagnostics.tryRead(entry, () => names.registerUser(name));
  // A `users` section that only an override creates does not deny the other users.
  const allowsUnlistedUsers = getValue(root, 'users') === undefined || isOverride(root.entries.get('users') ?? root);
  const defaults = getValue(usersSection, DEFAULT) ?? (allowsUnlistedUsers ? createMapping(usersSection) : undefined);
  const defaultRecords = toValueList(defaults).map((record) => expectMapping(record, diagnostics, 'an entry of users'));
  const defaultProfile = readProfile(defaultRecords, DEFAULT, names, parseContext);
  const applyDefaults = (value: TreeValue): Mapping[] =>
    toValueList(value).map((record) =>
      mergeMappings(
        defaultRecords[0] ?? createMapping(record),
        expectMapping(record, diagnostics, 'an entry of users'),
      ),
    );

  let totalAssociationCount = 0;
  const users = names.userNames
    .filter((name) => name !== 'root')
    .sort()
    .map((name, index): User => {
      const entry = entriesByName.get(name);
      const { records, user } =
        entry === undefined ? defaultProfile : readProfile(applyDefaults(entry.value), name, names, parseContext);
      if (entry !== undefined) diagnostics.recordSource(`users.${name}`, entry);
      for (const record of records.toReversed()) recordSettingSources(record, `users.${name}`, diagnostics);
      totalAssociationCount += user.associations.length;
      diagnostics.readOrAbort(entry ?? usersSection, () => checkSize('associations', totalAssociationCount));
      return { name, uid: FIRST_UID + index, ...user };
    });
  const rootRecords = toValueList(entriesByName.get('root')?.value ?? createMapping(usersSection)).map((record) =>
    expectMapping(record, diagnostics, 'an entry of users'),
  );
  const superuser = { name: 'root', uid: 0, ...readProfile(rootRecords, 'root', names, parseContext).user };
  return { users: [superuser, ...users], newcomer: defaultProfile.user };
}

function readProfile(
  records: readonly Mapping[],
  name: string,
  names: NameRegistry,
  parseContext: ParseContext,
): UserProfile {
  const { diagnostics } = parseContext;
  const associations = new Map<string, UserAssociation>();
  const lines = records.map((record) => {
    const line = readUserRecord(record, name, names, parseContext);
    const associationCount = (line.Account?.length ?? 1) * (line.Partition?.length ?? 1);
    diagnostics.readOrAbort(record, () => checkSize('associations', associations.size + associationCount));
    for (const association of listLineAssociations(line)) {
      const key = `${association.Account} ${association.Partition ?? ''}`.trim();
      if (associations.has(key)) diagnostics.addError(record, `${name} has the association ${quoteInput(key)} twice`);
      associations.set(key, association);
    }
    return line;
  });
  const associationList = [...associations.values()];
  const DefaultAccount = lines.findLast((line) => line.DefaultAccount)?.DefaultAccount ?? associationList[0]?.Account;
  if (DefaultAccount !== undefined && !associationList.some(({ Account }) => Account === DefaultAccount)) {
    diagnostics.addError(
      records[0],
      `${name} has no association with the default account ${quoteInput(DefaultAccount)}`,
      'add it to Account',
    );
  }
  const Groups = [...new Set(lines.flatMap((line) => line.Groups ?? []))];
  return { records, user: { Groups, ...(DefaultAccount && { DefaultAccount }), associations: associationList } };
}

function readUserRecord(record: Mapping, name: string, names: NameRegistry, parseContext: ParseContext): UserLine {
  const line = USER_SETTINGS.applyDefaults(readSettings(USER_SETTINGS, record, `users.${name}`, parseContext));
  names.checkSetting(
    'account',
    line.Account ?? line.DefaultAccount,
    record,
    line.Account ? 'Account' : 'DefaultAccount',
  );
  names.checkSetting('partition', line.Partition, record, 'Partition');
  checkQosNames(line, record, names);
  return line;
}

import type { Account, AssociationSettings, Qos } from '../../model/accounting.ts';
import type { Command, ListEdit } from '../../model/command.ts';
import { BadValue } from '../../util/bad-value.ts';
import { splitList, stripSign } from '../lists.ts';
import {
  ACCOUNT_SETTINGS,
  listLineAssociations,
  omitClearedLimits,
  QOS_SETTINGS,
  USER_SETTINGS,
  type UserLine,
} from '../settings/accounting.ts';
import { formatNotModelled, type SettingsDraft } from '../settings/table.ts';
import {
  type Assignment,
  type CommandContext,
  type ParsedAssignments,
  parseKeyword,
  readAssignments,
  takeValue,
} from './context.ts';
import {
  ACTION_BY_VERB,
  checkSelection,
  dropSacctmgrOptions,
  listNamedClusters,
  readSelectedNames,
  type SacctmgrClauses,
  splitClauses,
  takeUserCriteria,
  VERBS,
} from './sacctmgr-clauses.ts';

const ENTITIES = ['qos', 'account', 'accounts', 'acct', 'user', 'users'] as const;

export function readSacctmgr(args: readonly string[], context: CommandContext): Command[] {
  const [verbArg, entityArg, ...rest] = dropSacctmgrOptions(args);
  const action = ACTION_BY_VERB[parseKeyword(verbArg, VERBS, 'an sacctmgr command (add, modify or delete)')];
  const entity = parseKeyword(entityArg, ENTITIES, 'an sacctmgr entity (qos, account or user)');
  if (action === 'delete') {
    context.reportCaveat(formatNotModelled('deleting from the accounting database (MaxSubmitJobs=0 is)'));
    return [];
  }
  const clusters = listNamedClusters(rest).map((name) => name.toLowerCase());
  const { clusterName } = context;
  // A QOS is shared by all clusters.
  if (entity !== 'qos' && clusterName !== undefined && clusters.length > 0 && !clusters.includes(clusterName)) {
    context.reportNote(`the command changes nothing on ${clusterName}, since it names only ${clusters.join(', ')}`);
    return [];
  }
  const isAdd = action === 'add';
  const clauses = splitClauses(rest, isAdd);
  if (!isAdd && clauses.set.length === 0)
    throw new BadValue('sacctmgr modify requires a `set` clause', 'add: set Key=value');
  if (takeValue(clauses.set, 'rawusage') !== undefined) context.reportCaveat(formatNotModelled('setting RawUsage'));
  if (entity.startsWith('user')) return isAdd ? readAddUsers(clauses, context) : readModifyUsers(clauses, context);
  const names = readSelectedNames(clauses);
  if (entity === 'qos') {
    if (isAdd) for (const name of names) context.declareName('QOS', name);
    const parsed = readAssignments(QOS_SETTINGS, clauses.set, context, isAdd ? [] : ['Flags', 'Preempt']);
    const change = createQosChange(names, parsed, context);
    if (!isAdd) return [change];
    return names.map((name) => ({
      kind: 'add-qos',
      qos: { name, ...omitClearedLimits(QOS_SETTINGS.applyDefaults(parsed.draft)) },
    }));
  }
  if (!isAdd)
    return [createAccountChange(names, readAssignments(ACCOUNT_SETTINGS, clauses.set, context, ['QOS']), context)];
  const settings = omitClearedLimits(
    ACCOUNT_SETTINGS.applyDefaults(readAssignments(ACCOUNT_SETTINGS, convertQosOperators(clauses.set), context).draft),
  );
  checkQosNames(settings, [], context);
  const Parent = context.requireName('account', settings.Parent ?? 'root');
  return names.map((name) => ({
    kind: 'add-account',
    account: { name: context.declareName('account', name), ...settings, Parent },
  }));
}

/** On a new association, `QOS+=a` modifies the parent's list, so it is converted to the equivalent `QOS=+a`. */
function convertQosOperators(assignments: readonly Assignment[]): Assignment[] {
  return assignments.map(({ key, operator, value }) => {
    if (operator === '=' || !/^qos/i.test(key)) return { key, operator, value };
    const signedNames = splitList(value).map((name) => operator[0] + name);
    return { key, operator: '=', value: signedNames.join(',') };
  });
}

function checkQosNames(
  settings: SettingsDraft<AssociationSettings>,
  amendments: readonly ListEdit[],
  context: CommandContext,
): void {
  const added = amendments.flatMap(({ add }) => add);
  for (const name of [...(settings.QOS ?? []), ...added, settings.DefaultQOS ?? 'normal'])
    context.requireName('QOS', stripSign(name));
}

export function createQosChange(
  names: readonly string[],
  { draft, amendments }: ParsedAssignments<Omit<Qos, 'name'>>,
  context: CommandContext,
): Command {
  for (const name of [...names, ...(draft.Preempt ?? [])]) context.requireName('QOS', name);
  return { kind: 'modify-qos', names, changes: QOS_SETTINGS.toChanges(draft), amendments };
}

export function createAccountChange(
  names: readonly string[],
  { draft, amendments }: ParsedAssignments<Omit<Account, 'name'>>,
  context: CommandContext,
): Command {
  for (const name of [...names, draft.Parent ?? 'root']) context.requireName('account', name);
  checkQosNames(draft, amendments, context);
  return { kind: 'modify-account', names, changes: ACCOUNT_SETTINGS.toChanges(draft), amendments };
}

function readAddUsers({ names, where, set }: SacctmgrClauses, context: CommandContext): Command[] {
  checkSelection(names.length > 0, where);
  const line = USER_SETTINGS.applyDefaults(readAssignments(USER_SETTINGS, convertQosOperators(set), context).draft);
  if (line.Groups !== undefined)
    throw new BadValue('sacctmgr does not set Unix groups', 'give Groups in the `users` section');
  checkQosNames(line, [], context);
  const associations = listLineAssociations(line);
  for (const { Account, Partition } of associations) {
    context.requireName('account', Account);
    if (Partition !== undefined) context.requireName('partition', Partition);
  }
  const users = names.map((name) => context.declareUser(name));
  const added = users.flatMap((user) =>
    associations.map((association): Command => ({ kind: 'add-association', user, association })),
  );
  return line.DefaultAccount === undefined
    ? added
    : [...added, { kind: 'modify-association', users, changes: {}, defaultAccount: line.DefaultAccount }];
}

function readModifyUsers({ names, where, set }: SacctmgrClauses, context: CommandContext): Command[] {
  const { users, accounts, partitions } = takeUserCriteria(names, where);
  checkSelection(users.length > 0 || (accounts ?? partitions) !== undefined, where);
  const parsed = readAssignments(USER_SETTINGS, set, context, ['QOS']);
  // Literal quotes in the argument select the association that has no partition.
  const isEmptyString = partitions === '""' || partitions === "''";
  const partitionNames = partitions === undefined ? [undefined] : isEmptyString ? [''] : splitList(partitions);
  return (accounts ?? [undefined]).flatMap((account) =>
    partitionNames.map((partition) =>
      createUserChange({ users: users.length > 0 ? users : undefined, account, partition }, parsed, context),
    ),
  );
}

export interface UserSelection {
  readonly users?: readonly string[];
  readonly account?: string;
  readonly partition?: string;
}

export function createUserChange(
  { users, account, partition }: UserSelection,
  { draft, amendments }: ParsedAssignments<UserLine>,
  context: CommandContext,
): Command {
  const { Account, Partition, Groups, DefaultAccount, ...changes } = USER_SETTINGS.toChanges(draft);
  if (Account !== undefined || Partition !== undefined || Groups !== undefined) {
    throw new BadValue(
      "a user's Account, Partition and Groups cannot be changed",
      'add an association with sacctmgr add user',
    );
  }
  checkQosNames(changes, amendments, context);
  return {
    kind: 'modify-association',
    ...(users && { users: users.map((name) => context.declareUser(name)) }),
    ...(account && { account: context.requireName('account', account) }),
    ...(partition !== undefined && { partition: partition && context.requireName('partition', partition) }),
    ...(DefaultAccount && { defaultAccount: context.requireName('account', DefaultAccount) }),
    changes,
    amendments,
  };
}

// Reads sacctmgr commands, one per line, as sacctmgr's standard input or as a shell script.

import { expandAbbreviation, takeValue } from '../../slurm/commands/context.ts';
import {
  ACTION_BY_VERB,
  checkSelection,
  dropSacctmgrOptions,
  listNamedClusters,
  readSelectedNames,
  type SacctmgrAction,
  type SacctmgrClauses,
  splitClauses,
  takeUserCriteria,
  VERBS,
} from '../../slurm/commands/sacctmgr-clauses.ts';
import { splitConfLines } from '../../slurm/files/conf.ts';
import { splitShellArgs } from '../../slurm/getopt.ts';
import { splitList } from '../../slurm/lists.ts';
import { BadValue, createUnknownNameError, quoteInput } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import type { Source } from '../source.ts';
import { applyAssignments, createAccountTarget, createQosTarget, createUserTarget } from './accounting.ts';
import { deleteAssociations, type ImportedCluster, isSelectedCluster, type Settings } from './imported-cluster.ts';
import { collectLineErrors } from './line-errors.ts';

const ENTITIES = ['cluster', 'qos', 'account', 'user'] as const;
const PROGRAM_PREFIX = /^(?:sudo\s+)?(?:\S*\/)?sacctmgr:?\s+/;
/** As in a shell, `#` starts a comment only at the start of an argument and outside quotes. */
const COMMENT = /^\s*#.*|\s#[^#'"]*$/s;
/** Commands that change no association or QOS. */
const IGNORED_COMMAND =
  /^(?:usermod|list|show|exit|quit|set|echo|sleep|(?:add|create|delete|remove) (?:coord|wckey)\w*)\b/i;

/** Prefixes the commented-out commands that `export` writes for an administrator to run manually. */
export const MANUAL_COMMAND_PREFIX = '#>  ';

export function isScriptLine(line: string): boolean {
  return /^(?:-\S+\s+)*(?:add|create|modify|update|delete|remove)\s+\w/i.test(line.replace(PROGRAM_PREFIX, ''));
}

export function readSacctmgrScript(cluster: ImportedCluster, source: Source, diagnostics: DiagnosticCollector): void {
  for (const { line, text } of splitConfLines(source.text.replaceAll(`\n${MANUAL_COMMAND_PREFIX}`, '\n'), COMMENT)) {
    collectLineErrors(diagnostics, source, line, () => {
      const args = dropSacctmgrOptions(splitShellArgs(text.replace(PROGRAM_PREFIX, '')));
      if (args[0] === 'usermod' && args[1] === '-aG') cluster.groups.set(args[3], new Set(splitList(args[2] ?? '')));
      if (IGNORED_COMMAND.test(args.join(' '))) return;
      if (/\$[\w{(]|`/.test(text.replace(/'[^']*'/g, '')))
        throw new BadValue(
          `expected literal arguments, got a shell expansion in ${quoteInput(text)}`,
          'import the output of sacctmgr dump instead',
        );
      applyCommand(cluster, args);
    });
  }
}

function applyCommand(
  cluster: ImportedCluster,
  [rawVerb = '', rawEntity = '', ...clauseArgs]: readonly string[],
): void {
  const verb = expandAbbreviation(rawVerb, VERBS);
  const entity = expandAbbreviation(rawEntity.replace(/(?<!qo)s$/i, '').replace(/^acct$/i, 'account'), ENTITIES);
  if (verb === undefined || entity === undefined) {
    throw new BadValue(
      `expected a command that changes a cluster, QOS, account or user, got ${quoteInput(`${rawVerb} ${rawEntity}`)}`,
    );
  }
  const clusterNames = listNamedClusters(clauseArgs);
  if (clusterNames.length > 0 && !clusterNames.some((name) => isSelectedCluster(cluster, name))) return;
  const action = ACTION_BY_VERB[verb];
  const clauses = splitClauses(clauseArgs, action === 'add');
  if (entity === 'user') applyUserCommand(cluster, action, clauses);
  else if (entity !== 'cluster') applyQosOrAccountCommand(cluster, entity, action, clauses);
  else if (clauses.names.length === 0 || clauses.names.some((name) => isSelectedCluster(cluster, name))) {
    applyAssignments(createAccountTarget(cluster, 'root'), clauses.set);
  }
}

function applyQosOrAccountCommand(
  cluster: ImportedCluster,
  entity: 'qos' | 'account',
  action: SacctmgrAction,
  clauses: SacctmgrClauses,
): void {
  for (const name of readSelectedNames(clauses)) {
    if (action !== 'delete')
      applyAssignments((entity === 'qos' ? createQosTarget : createAccountTarget)(cluster, name), clauses.set);
    else if (entity === 'qos') cluster.qos.delete(name);
    else {
      cluster.accounts.delete(name);
      deleteAssociations(cluster, [...cluster.users.keys()], (association) => association.get('Account') === name);
    }
  }
}

function applyUserCommand(cluster: ImportedCluster, action: SacctmgrAction, clauses: SacctmgrClauses): void {
  const criteria = action === 'add' ? clauses.set : clauses.where;
  const { users, accounts = [], partitions: partitionList } = takeUserCriteria(clauses.names, criteria);
  // An empty partition name selects the association without a partition.
  const partitions = partitionList?.split(',') ?? [];
  const defaultAccount = takeValue(clauses.set, 'defaultaccount')?.toLowerCase();
  checkSelection(true, clauses.where);
  for (const user of users) if (defaultAccount !== undefined) cluster.defaultAccounts.set(user, defaultAccount);
  const applySettings = (user: string, account: string, partition: string | undefined): void =>
    applyAssignments(createUserTarget(cluster, user, account, partition), clauses.set);
  if (action === 'add') {
    if (accounts.length === 0 && defaultAccount === undefined)
      throw new BadValue('add user: expected Account or DefaultAccount, got neither');
    for (const user of users) {
      if (!cluster.defaultAccounts.has(user)) cluster.defaultAccounts.set(user, accounts[0]);
      for (const account of accounts.length > 0 ? accounts : [defaultAccount as string]) {
        for (const partition of partitions.length > 0 ? partitions : [''])
          applySettings(user, account, partition || undefined);
      }
    }
    return;
  }
  const matchesFilter = (names: readonly string[], name = ''): boolean => names.length === 0 || names.includes(name);
  const isSelected = (association: Settings): boolean =>
    matchesFilter(accounts, association.get('Account')) && matchesFilter(partitions, association.get('Partition'));
  const selectedUsers = users.length > 0 ? users : [...cluster.users.keys()];
  if (action === 'delete') {
    deleteAssociations(cluster, selectedUsers, isSelected);
    return;
  }
  for (const user of selectedUsers) {
    if (user === 'root') createUserTarget(cluster, user, 'root');
    const associations = cluster.users.get(user);
    if (associations === undefined) throw createUnknownNameError('user', user, cluster.users.keys());
    for (const association of associations.filter(isSelected))
      applySettings(user, association.get('Account') as string, association.get('Partition'));
  }
}

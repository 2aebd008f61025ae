// The Setup that results from a command of scontrol or sacctmgr. Whatever is unchanged keeps its identity.

import type { Account, User, UserAssociation } from '../../model/accounting.ts';
import type { Partition } from '../../model/cluster.ts';
import type { SetupCommand } from '../../model/command.ts';
import type { Setup } from '../../model/scenario.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import { applyChanges, applyListEdits } from './changes.ts';

export type SetupEdit = Exclude<SetupCommand, { kind: 'update-nodes' }>;

/** Replaces the items at `indices` with the results of `update`. Undefined if `indices` is empty. */
function updateItems<Item>(
  items: readonly Item[],
  indices: readonly number[],
  update: (item: Item) => Item,
): Item[] | undefined {
  if (indices.length === 0) return undefined;
  const updatedItems = items.slice();
  for (const index of indices) updatedItems[index] = update(items[index]);
  return updatedItems;
}

function findIndices(items: readonly { name: string }[], names: readonly string[]): number[] {
  return items.flatMap(({ name }, index) => (names.includes(name) ? index : []));
}

/** Undefined if the name of `item` is in use. */
function appendItem<Item extends { name: string }>(items: readonly Item[], item: Item): Item[] | undefined {
  return items.some(({ name }) => name === item.name) ? undefined : [...items, item];
}

function clearDefault(partitions: readonly Partition[]): Partition[] {
  return partitions.map((partition) => ({ ...partition, Default: false }));
}

/** Moves the subtrees of `names` to the end, so that they follow `newParent`. Undefined if they contain `newParent`. */
function moveSubtreesToEnd(
  accounts: readonly Account[],
  names: readonly string[],
  newParent: string,
): Account[] | undefined {
  const subtreeNames = new Set(names);
  for (const { name, Parent } of accounts) if (Parent !== undefined && subtreeNames.has(Parent)) subtreeNames.add(name);
  if (subtreeNames.has(newParent)) return undefined;
  return accounts.toSorted((a, b) => Number(subtreeNames.has(a.name)) - Number(subtreeNames.has(b.name)));
}

function modifyAccounts(
  { setup, associations }: CompiledConfig,
  { names, changes, amendments }: Extract<SetupEdit, { kind: 'modify-account' }>,
): Account[] | undefined {
  const accounts = changes.Parent ? moveSubtreesToEnd(setup.accounts, names, changes.Parent) : setup.accounts;
  const modifyAccount = (account: Account): Account =>
    applyListEdits(applyChanges(account, changes), amendments, associations.findAccount(account.name)?.parent?.qos);
  return accounts && updateItems(accounts, findIndices(accounts, names), modifyAccount);
}

function modifyUser(
  cluster: CompiledConfig,
  user: User,
  command: Extract<SetupEdit, { kind: 'modify-association' }>,
): User {
  const { account, partition, changes, amendments, defaultAccount } = command;
  const associations = user.associations.map((association) => {
    const isSelected =
      (account ?? association.Account) === association.Account &&
      (partition === undefined || partition === (association.Partition ?? ''));
    if (!isSelected) return association;
    const inheritedQos = cluster.associations.findAccount(association.Account)?.qos;
    return applyListEdits(applyChanges<UserAssociation>(association, changes), amendments, inheritedQos);
  });
  return { ...user, associations, DefaultAccount: defaultAccount ?? user.DefaultAccount };
}

/** The fields of the Setup that change. One is undefined if `command` names nothing that exists, or adds a duplicate. */
export function applySetupEdit(cluster: CompiledConfig, command: SetupEdit): Partial<Setup> {
  const { config, partitions, qos, accounts, users } = cluster.setup;
  const findUsers = (names: readonly string[]): number[] => names.flatMap((name) => cluster.userIndex.get(name) ?? []);
  switch (command.kind) {
    case 'reconfigure':
      return { config: applyChanges(config, command.changes) };
    case 'create-partition': {
      const { partition } = command;
      return { partitions: appendItem(partition.Default ? clearDefault(partitions) : partitions, partition) };
    }
    case 'update-partition': {
      const { name, changes, isReconfigure } = command;
      // scontrol replaces the whole TRES list, whereas sacctmgr merges one into a limit.
      const clearedFields = changes.TRESBillingWeights && !isReconfigure ? { TRESBillingWeights: null } : {};
      const updatePartition = (partition: Partition): Partition =>
        applyChanges(applyChanges(partition, clearedFields), changes);
      const indices = findIndices(partitions, [name]);
      return {
        partitions: updateItems(changes.Default ? clearDefault(partitions) : partitions, indices, updatePartition),
      };
    }
    case 'add-qos':
      return { qos: appendItem(qos, command.qos) };
    case 'modify-qos': {
      const { names, changes, amendments } = command;
      return {
        qos: updateItems(qos, findIndices(qos, names), (item) =>
          applyListEdits(applyChanges(item, changes), amendments),
        ),
      };
    }
    case 'add-account':
      return { accounts: appendItem(accounts, command.account) };
    case 'modify-account':
      return { accounts: modifyAccounts(cluster, command) };
    case 'add-association': {
      const { association } = command;
      if (cluster.associations.findAccount(association.Account) === undefined) return { users: undefined };
      const isExisting = cluster.associations
        .listForUser(command.user)
        .some(({ account, partition }) => account === association.Account && partition === association.Partition);
      if (isExisting) return { users: undefined };
      const addAssociation = (user: User): User => ({
        ...user,
        associations: [...user.associations, association],
        DefaultAccount: user.DefaultAccount ?? association.Account,
      });
      return { users: updateItems(users, findUsers([command.user]), addAssociation) };
    }
    case 'modify-association': {
      const indices = command.users === undefined ? [...users.keys()] : findUsers(command.users);
      return { users: updateItems(users, indices, (user) => modifyUser(cluster, user, command)) };
    }
  }
}

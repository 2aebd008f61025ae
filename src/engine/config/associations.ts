// The account tree, with users at its leaves.

import type { AssociationSettings, User } from '../../model/accounting.ts';
import type { Setup } from '../../model/scenario.ts';

/** Immutable. It refers to no child, so a job that keeps an outdated association keeps only its ancestors. */
export interface Association {
  /** Counts the associations in the order of their creation. No command changes it. */
  readonly index: number;
  readonly counterId: number;
  readonly account: string;
  readonly user: string | undefined;
  readonly partition: string | undefined;
  readonly settings: AssociationSettings;
  readonly parent: Association | undefined;
  /** The QOS that its jobs may use. */
  readonly qos: readonly string[];
}

type AssociationDefinition = Omit<Association, 'index' | 'counterId' | 'qos'>;

/** The association itself, or its nearest ancestor, for which `getValue` is defined. */
export function findNearestWith(
  association: Association | undefined,
  getValue: (settings: AssociationSettings) => unknown,
): Association | undefined {
  let level = association;
  while (level !== undefined && getValue(level.settings) === undefined) level = level.parent;
  return level;
}

export function getInherited<Value>(
  association: Association | undefined,
  getValue: (settings: AssociationSettings) => Value | undefined,
): Value | undefined {
  const source = findNearestWith(association, getValue);
  return source === undefined ? undefined : getValue(source.settings);
}

/** From `association` up to the root. */
export function listAncestry(association: Association | undefined): Association[] {
  const levels: Association[] = [];
  for (let level = association; level !== undefined; level = level.parent) levels.push(level);
  return levels;
}

/** Applies sacctmgr's list syntax: plain `entries` replace `list`, `+name` adds to it, and `-name` removes from it. */
export function applyListEdit(list: readonly string[], entries: readonly string[]): readonly string[] {
  const plainNames = entries.filter((entry) => !/^[+-]/.test(entry));
  const names = new Set(plainNames.length > 0 || entries.length === 0 ? plainNames : list);
  for (const entry of entries) {
    if (entry[0] === '+') names.add(entry.slice(1));
    if (entry[0] === '-') names.delete(entry.slice(1));
  }
  return [...names];
}

export class AssociationTree {
  /** The settings that differ, in some association, from the tree that this one was derived from. */
  readonly changedSettings = new Set<string>();
  /** Whether the accounts, the user associations or their shares can differ from that tree. */
  readonly changesShares: boolean;
  #size: number;
  /** By setting, how many associations define it. */
  readonly #settingCounts: Map<string, number>;
  readonly #users: readonly User[];
  readonly #userIndex: ReadonlyMap<string, number>;
  readonly #accountSettings: Setup['accounts'];
  readonly #accounts: ReadonlyMap<string, Association>;
  readonly #byUser: (readonly Association[])[];
  readonly #byCounterId: (Association | undefined)[];
  readonly #getCounterId: (key: string) => number;
  #all: readonly Association[] | undefined = undefined;
  #childrenByParent: ReadonlyMap<Association | undefined, readonly Association[]> | undefined = undefined;

  /** Shares each association of `previous` whose settings and ancestors are unchanged. Commands remove none. */
  constructor(
    { accounts, users }: Setup,
    userIndex: ReadonlyMap<string, number>,
    getCounterId: (key: string) => number,
    previous?: AssociationTree,
  ) {
    this.#users = users;
    this.#userIndex = userIndex;
    this.#accountSettings = accounts;
    this.#getCounterId = getCounterId;
    this.#size = previous?.size ?? 0;
    this.#settingCounts = new Map(previous ? previous.#settingCounts : []);
    this.#byUser = previous ? previous.#byUser.slice() : [];
    this.#byCounterId = previous ? previous.#byCounterId.slice() : [];
    const hasSameAccounts = previous !== undefined && previous.#accountSettings === accounts;
    this.#accounts = hasSameAccounts ? previous.#accounts : this.#compileAccounts(previous);
    const previousUsers = previous ? previous.#users : [];
    for (let user = 0; user < users.length; user++) {
      const isUnchanged = users[user] === previousUsers[user] && (hasSameAccounts || this.#hasCurrentParents(user));
      if (!isUnchanged) this.#byUser[user] = this.#compileUser(user);
    }
    this.changesShares = !hasSameAccounts || this.changedSettings.has('Fairshare');
  }

  get size(): number {
    return this.#size;
  }

  /** Parents come before their children, so the root is first. */
  get all(): readonly Association[] {
    this.#all ??= [...this.#accounts.values(), ...this.#byUser.flat()];
    return this.#all;
  }

  /** Whether any association defines `setting`. */
  hasSetting(setting: string): boolean {
    return (this.#settingCounts.get(setting) ?? 0) > 0;
  }

  listChildren(association: Association): readonly Association[] {
    this.#childrenByParent ??= Map.groupBy(this.all, ({ parent }) => parent);
    return this.#childrenByParent.get(association) ?? [];
  }

  listForUser(name: string): readonly Association[] {
    const user = this.#userIndex.get(name);
    return user === undefined ? [] : this.#byUser[user];
  }

  /** An object that is replaced whenever `user` or one of their associations changes. No job refers to it. */
  getUserKey(user: number): object {
    return this.#byUser[user];
  }

  findAccount(name: string): Association | undefined {
    return this.#accounts.get(name);
  }

  /** The current version of an association, which keeps its `counterId` through every change. */
  findByCounterId(counterId: number | undefined): Association | undefined {
    return counterId === undefined ? undefined : this.#byCounterId[counterId];
  }

  /** An association for `partition` has precedence over one for the whole account. */
  find(user: string, account: string | undefined, partition: string): Association | undefined {
    let accountWide: Association | undefined;
    for (const association of this.listForUser(user)) {
      if (association.account !== account) continue;
      if (association.partition === partition) return association;
      if (association.partition === undefined) accountWide = association;
    }
    return accountWide;
  }

  #compileAccounts(previous: AssociationTree | undefined): Map<string, Association> {
    const accounts = new Map<string, Association>();
    for (const settings of this.#accountSettings) {
      const { name: account, Parent } = settings;
      const parent = Parent === undefined ? undefined : accounts.get(Parent);
      const definition = { account, user: undefined, partition: undefined, settings, parent };
      accounts.set(account, this.#compileAssociation(definition, previous?.findAccount(account)));
    }
    return accounts;
  }

  #compileUser(user: number): Association[] {
    const { name, associations } = this.#users[user];
    return associations.map((settings, index) => {
      const { Account: account, Partition: partition } = settings;
      const definition = { account, user: name, partition, settings, parent: this.#accounts.get(account) };
      return this.#compileAssociation(definition, this.#byUser[user]?.[index]);
    });
  }

  #compileAssociation(definition: AssociationDefinition, previous: Association | undefined): Association {
    const { account, user, partition, settings, parent } = definition;
    if (previous?.settings === settings && previous.parent === parent) return previous;
    this.#recordChanges(previous?.settings ?? {}, settings);
    const index = previous?.index ?? this.#size++;
    const counterId = this.#getCounterId(`association\n${account}\n${user ?? ''}\n${partition ?? ''}`);
    const parentQos = parent?.qos ?? ['normal'];
    const qos = settings.QOS === undefined ? parentQos : applyListEdit(parentQos, settings.QOS);
    this.#byCounterId[counterId] = { index, counterId, account, user, partition, settings, parent, qos };
    return this.#byCounterId[counterId];
  }

  #recordChanges(before: Partial<AssociationSettings>, after: AssociationSettings): void {
    for (const setting of Object.keys({ ...before, ...after }) as (keyof AssociationSettings)[]) {
      if (before[setting] === after[setting]) continue;
      const countChange = Number(after[setting] !== undefined) - Number(before[setting] !== undefined);
      this.#settingCounts.set(setting, (this.#settingCounts.get(setting) ?? 0) + countChange);
      this.changedSettings.add(setting);
    }
  }

  #hasCurrentParents(user: number): boolean {
    return this.#byUser[user].every(({ parent }) => parent === this.findByCounterId(parent?.counterId));
  }
}

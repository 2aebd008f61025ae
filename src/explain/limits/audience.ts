// Merges what holds for single users and QOSs into rows, each with the shortest description of whom it applies to.
import type { Submitter } from './limit-resolver.ts';

/** Stands for every user whom the scenario does not list. */
export const UNLISTED_USER = 'DEFAULT';

/** An absent field means no restriction. */
export interface Audience {
  /** The job QOSs. */
  readonly qos?: readonly string[];
  readonly accounts?: readonly string[];
  readonly users?: readonly string[];
  readonly exceptUsers?: readonly string[];
}

/** Submitters who have the same limits. */
export type SubmitterClass = readonly Submitter[];

interface Coverage<Item> {
  readonly item: Item;
  readonly classes: Set<SubmitterClass>;
  readonly qos: Set<string>;
}

/** Collects the items of one partition. */
export class AudienceTable<Item> {
  readonly #qosByClass = new Map<SubmitterClass, Set<string>>();
  readonly #allQos = new Set<string>();
  readonly #coverageByKey = new Map<string, Coverage<Item>>();
  readonly #getKey: (item: Item) => string;
  readonly #allClasses: readonly SubmitterClass[] | undefined;

  /**
   * Items with the same `getKey` become one row. Its audience is described as a subset of `allClasses`, by default of
   * those who may use its QOSs in the partition.
   */
  constructor(getKey: (item: Item) => string, allClasses?: readonly SubmitterClass[]) {
    this.#getKey = getKey;
    this.#allClasses = allClasses;
  }

  /** Call it for each QOS that `submitters` may use, even if `items` is empty. */
  addItems(submitters: SubmitterClass, qos: string, items: readonly Item[]): void {
    this.#qosByClass.getOrInsertComputed(submitters, () => new Set()).add(qos);
    this.#allQos.add(qos);
    for (const item of items) {
      const coverage = this.#coverageByKey.getOrInsertComputed(this.#getKey(item), () => ({
        item,
        classes: new Set(),
        qos: new Set(),
      }));
      coverage.classes.add(submitters);
      coverage.qos.add(qos);
    }
  }

  listRows(): (Item & Audience)[] {
    const candidates = this.#allClasses ?? [...this.#qosByClass.keys()];
    const classesByAccount = Map.groupBy(candidates, ([{ account }]) => account);
    const getQos = (submitters: SubmitterClass): Set<string> => this.#qosByClass.get(submitters) as Set<string>;
    return [...this.#coverageByKey.values()].map(({ item, classes, qos }) => {
      const isExcluded = (other: SubmitterClass): boolean =>
        !classes.has(other) && (this.#allClasses !== undefined || !getQos(other).isDisjointFrom(qos));
      const isForAll = !candidates.some(isExcluded);
      const hasAllQos = isForAll
        ? qos.size === this.#allQos.size
        : classes.values().every((member) => getQos(member).isSubsetOf(qos));
      return {
        ...item,
        ...(!hasAllQos && { qos: [...qos] }),
        ...(!isForAll && describeSubmitters([...classes], classesByAccount, isExcluded)),
      };
    });
  }
}

function describeSubmitters(
  classes: readonly SubmitterClass[],
  classesByAccount: ReadonlyMap<string | undefined, readonly SubmitterClass[]>,
  isExcluded: (submitters: SubmitterClass) => boolean,
): Audience {
  const allAccounts = [...new Set(classes.map(([{ account }]) => account))];
  const accounts = allAccounts.filter((account) => account !== undefined);
  const excludedClasses = allAccounts.flatMap((account) => classesByAccount.get(account) ?? []).filter(isExcluded);
  if (excludedClasses.length === 0 && accounts.length === allAccounts.length) return { accounts };
  const [users, exceptUsers] = [classes, excludedClasses].map((group) => [
    ...new Set(group.flat().map(({ user }) => user)),
  ]);
  const isComplementShorter = exceptUsers.length < users.length && !exceptUsers.includes(UNLISTED_USER);
  if (exceptUsers.length > 0 && (isComplementShorter || users.includes(UNLISTED_USER)))
    return allAccounts.length === classesByAccount.size ? { exceptUsers } : { accounts, exceptUsers };
  return classes.flat().some(({ hasSeveralAccounts }) => hasSeveralAccounts) ? { accounts, users } : { users };
}

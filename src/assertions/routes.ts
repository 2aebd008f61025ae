// Who can submit where, in the order in which a search should try them. The limits only rank the candidates: whether a
// job starts is always decided by simulating it.
import { CompiledConfig, listGroups } from '../engine/query.ts';
import { admitUsers, DEFAULT_USER_NAME } from '../explain/hypothetical-job.ts';
import type { EffectiveLimit } from '../explain/limits/effective-limit.ts';
import { LimitResolver, type Submitter } from '../explain/limits/limit-resolver.ts';
import { isListed, isUserSelected, JOB_COUNT, TIME_LIMIT } from '../model/assertion.ts';
import { listFilterWords } from '../model/job-submit.ts';
import { listRuleUserNames } from '../model/rule.ts';
import type { Scenario } from '../model/scenario.ts';
import { memoize } from '../util/memoize.ts';
import { findSelectedAccount, type Goal } from './goal.ts';
import { NodePool } from './node-pool.ts';

/** A partition and a QOS, with the limits that one user and account have there. */
interface Destination {
  readonly partition: string;
  /** Absent if the partition admits none of the user's QOSs. A filter may still let the job in. */
  readonly qos?: string;
  readonly limits: readonly EffectiveLimit[];
}

export interface Route extends Destination {
  /** Users whom the policy treats alike. */
  readonly users: readonly string[];
  readonly account: string | undefined;
  /** Whether the assertion selects the jobs that run here. */
  readonly isCounted: boolean;
  readonly pool: NodePool;
}

/** The users whose jobs are added up: one user, the users of one account, or all. */
export interface Subject {
  readonly userNames: ReadonlySet<string>;
  /** How many users of the scenario it stands for. */
  readonly representedCount: number;
  /** In descending order of the amount that the limits seem to allow. */
  readonly listRoutes: () => Route[];
}

/** Submitters with the same account and the same limits. */
interface SubmitterClass extends Omit<Submitter, 'user'> {
  readonly users: readonly string[];
  readonly key: string;
}

/** The maximum number of unlisted users that a search adds to an account. */
const MAX_NEWCOMER_COUNT = 256;

export class RouteTable {
  /** With the unlisted users that a search may use. */
  readonly scenario: Scenario;
  readonly #resolver: LimitResolver;
  readonly #newcomerNames: readonly string[];
  /** Names of users and groups that partitions, rules or the filter may treat specially. */
  readonly #referencedNames: ReadonlySet<string>;
  readonly #destinationsByKey = new Map<string, Destination[]>();

  /** `namedUsers` are added if the scenario admits unlisted users. */
  constructor(base: Scenario, namedUsers: readonly string[]) {
    this.#newcomerNames = Array.from({ length: MAX_NEWCOMER_COUNT }, (_, index) =>
      index === 0 ? DEFAULT_USER_NAME : `${DEFAULT_USER_NAME}${index + 1}`,
    );
    const { partitions, rules, jobSubmit } = base;
    this.scenario = admitUsers(base, [...namedUsers, ...this.#newcomerNames, ...listRuleUserNames(rules, ['user'])]);
    this.#resolver = new LimitResolver(new CompiledConfig(this.scenario), true);
    this.#referencedNames = new Set([
      ...partitions.flatMap(({ AllowGroups = [] }) => AllowGroups),
      ...listRuleUserNames(rules),
      ...listFilterWords(jobSubmit),
    ]);
  }

  /** Those that seem able to reach `goal` come first, and then one of each kind. */
  listSubjects(goal: Goal): Subject[] {
    const getPool = memoize((partition: string) => new NodePool(this.scenario, partition, goal.resource));
    const candidates = this.#groupSubmitters(goal).map(({ classes, representedCount }) => {
      const routes = classes.flatMap(({ users, account, key }) =>
        this.#listDestinations({ user: users[0], account }, key).map((destination): Route => {
          const { partition, qos } = destination;
          const association = this.#resolver.cluster.associations.find(users[0], account, partition);
          const isCounted =
            isListed(goal.assertion.partitions, partition) &&
            (qos === undefined || isListed(goal.assertion.qos, qos)) &&
            findSelectedAccount(goal.assertion, association) !== undefined;
          return { partition, qos, limits: destination.limits, users, account, isCounted, pool: getPool(partition) };
        }),
      );
      const userNames = new Set(classes.flatMap(({ users }) => users));
      const kind = [
        ...[...userNames].flatMap((user) => this.#listReferencedNames(user)),
        ...new Set(routes.filter(({ isCounted }) => isCounted).map(({ partition, qos }) => `${partition} ${qos}`)),
      ].join();
      const listRoutes = (): Route[] => sortDescending(routes, (route) => estimateAmount([route], goal));
      return { subject: { userNames, representedCount, listRoutes }, kind, estimate: estimateAmount(routes, goal) };
    });
    const sorted = sortDescending(candidates, ({ estimate }) => estimate);
    const firstOfEachKind = [...Map.groupBy(sorted, ({ kind }) => kind).values()].map(([first]) => first);
    const isNamed = ({ subject }: (typeof sorted)[number]): boolean =>
      subject.userNames.values().some((user) => this.#listReferencedNames(user).length > 0);
    const likeliest = sorted.slice(0, 3).filter(({ estimate }) => estimate >= goal.amount);
    const ordered = new Set([...likeliest, ...firstOfEachKind.filter(isNamed), ...firstOfEachKind, ...sorted]);
    return [...ordered].map(({ subject }) => subject);
  }

  #listReferencedNames(user: string): string[] {
    const { cluster } = this.#resolver;
    return listGroups(cluster, cluster.userIndex.get(user) as number).filter((name) => this.#referencedNames.has(name));
  }

  readonly #listClasses = memoize((user: string): SubmitterClass[] =>
    this.#resolver.listSubmitters(user).map((submitter) => ({
      account: submitter.account,
      users: [user],
      key: `${this.#resolver.getEquivalenceKey(submitter)} ${this.#listReferencedNames(user)}`,
    })),
  );

  /** The classes of each subject. */
  #groupSubmitters({ assertion }: Goal): { classes: SubmitterClass[]; representedCount: number }[] {
    const { scope } = assertion;
    const isForOneUser = scope === 'job' || scope === 'user';
    const newcomers = new Set(this.#newcomerNames);
    const countListed = (users: readonly string[]): number => users.filter((user) => !newcomers.has(user)).length;
    // Unlisted users come first, since they need no explanation in a counterexample.
    const users = [...newcomers.union(new Set(this.scenario.users.map(({ name }) => name)))].filter(
      (user) => isUserSelected(assertion, user) && (user !== 'root' || assertion.users !== undefined),
    );
    const activeUsers = users.filter((user) => this.#listClasses(user).length > 0);
    if (isForOneUser) {
      const usersByKey = Map.groupBy(activeUsers, (user) =>
        this.#listClasses(user)
          .map(({ key }) => key)
          .join(),
      );
      return [...usersByKey.values()].map((group) => ({
        classes: this.#listClasses(group[0]),
        representedCount: countListed(group),
      }));
    }
    const classesByKey = Map.groupBy(activeUsers.flatMap(this.#listClasses), ({ key }) => key);
    const classes = [...classesByKey.values()].map((group) => ({
      ...group[0],
      users: group.flatMap((member) => member.users),
    }));
    const classesByHolder = Map.groupBy(classes, ({ account }) => {
      const holder = findSelectedAccount(assertion, this.#resolver.cluster.associations.findAccount(account ?? ''));
      return scope === 'cluster' && holder !== undefined ? '' : holder;
    });
    classesByHolder.delete(undefined);
    return [...classesByHolder.values()].map((group) => ({
      classes: group,
      representedCount: countListed([...new Set(group.flatMap((member) => member.users))]),
    }));
  }

  #listDestinations(submitter: Submitter, key: string): Destination[] {
    return this.#destinationsByKey.getOrInsertComputed(key, () =>
      this.scenario.partitions.flatMap(({ name: partition }): Destination[] => {
        const limitsByQos = this.#resolver.resolveLimits(submitter, partition);
        if (limitsByQos.size === 0) return [{ partition, limits: [] }];
        return [...limitsByQos].map(([qos, limits]) => ({ partition, qos, limits }));
      }),
    );
  }
}

function sortDescending<Item>(items: readonly Item[], getValue: (item: Item) => number): Item[] {
  return items
    .map((item) => ({ item, value: getValue(item) }))
    .sort((a, b) => (a.value === b.value ? 0 : b.value - a.value))
    .map(({ item }) => item);
}

/** The largest amount of `resource` that the limits of a route allow one job. */
export function getJobLimit({ limits }: Route, resource: string): number {
  const isBound = (limit: EffectiveLimit): boolean =>
    resource === TIME_LIMIT
      ? limit.measure === 'time-limit'
      : limit.resource === resource && (limit.measure === 'of-job' || limit.measure === 'held');
  let amount = Infinity;
  for (const limit of limits)
    if (limit.maskedBy === undefined && isBound(limit)) amount = Math.min(amount, limit.limit);
  return amount;
}

/** What the limits seem to allow in total, if each of `routes` is filled in turn. */
function estimateAmount(routes: readonly Route[], { assertion, resource }: Goal): number {
  const usedByCounter = new Map<string, number>();
  let total = 0;
  for (const route of routes) {
    if (!route.isCounted || route.qos === undefined) continue;
    const jobAmount = Math.min(route.pool.jobCapacity, getJobLimit(route, resource));
    if (assertion.scope === 'job') {
      total = Math.max(total, jobAmount);
      continue;
    }
    const counters: [key: string, limit: number][] = [[route.partition, route.pool.totalCapacity]];
    for (const { scope, measure, resource: limitedResource, limit, setting, maskedBy } of route.limits) {
      const isJobCount = measure === 'running-jobs' || measure === 'submitted-jobs';
      if (maskedBy !== undefined || !(isJobCount || (measure === 'held' && limitedResource === resource))) continue;
      const amount = limit * (isJobCount && resource !== JOB_COUNT ? jobAmount : 1);
      const isPerAccount = scope !== 'all' && (scope === 'account' || !setting.startsWith('qos.'));
      const key = `${setting} ${isPerAccount && route.account} ${scope === 'user' && route.users[0]}`;
      counters.push([key, scope === 'user' ? amount * route.users.length : amount]);
    }
    const amount = Math.min(...counters.map(([key, limit]) => Math.max(0, limit - (usedByCounter.get(key) ?? 0))));
    for (const [key] of counters) usedByCounter.set(key, (usedByCounter.get(key) ?? 0) + amount);
    total += amount;
  }
  return total;
}

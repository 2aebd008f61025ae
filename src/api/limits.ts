import { CompiledConfig } from '../engine/query.ts';
import { Simulation } from '../engine/simulation.ts';
import { admitUsers } from '../explain/hypothetical-job.ts';
import { UNLISTED_USER } from '../explain/limits/audience.ts';
import { listLimitChanges } from '../explain/limits/limit-changes.ts';
import { listLimitNotes } from '../explain/limits/limit-notes.ts';
import { LimitResolver } from '../explain/limits/limit-resolver.ts';
import { listLimits, listUserNames } from '../explain/limits/list-limits.ts';
import { type CaveatData, toCaveatData } from '../model/caveat.ts';
import type { Scenario } from '../model/scenario.ts';
import { createLimitsData, type LimitChangesData, type LimitsData } from '../report/limits/limits-data.ts';
import { getSnapshotTime } from '../scenario/time-bounds.ts';
import { BadValue, quoteInput, suggestName } from '../util/bad-value.ts';
import { assertOptions, assertScenario, resolveTime, TIME_TYPE, type Time } from './arguments.ts';

export interface LimitsOptions {
  /** Only the limits of this user, with their usage if `at` is given or the scenario is a snapshot. */
  readonly user?: string;
  /** The limits after the scenario's events up to this time. By default, before all events. */
  readonly at?: Time;
}

const OPTION_TYPES = { user: 'a string', at: TIME_TYPE } as const;

/** The limits that Slurm enforces in each partition. */
export function limits(scenario: Scenario, options: LimitsOptions = {}): LimitsData {
  assertScenario(scenario);
  assertOptions(options, OPTION_TYPES);
  const { user, at } = options;
  const resolver = createResolver(scenario, [user ?? UNLISTED_USER], options, user !== undefined);
  const userNames = selectUsers([resolver], user);
  const partitions = listLimits(resolver, userNames);
  const rows = partitions.flatMap((partition) => partition.limits);
  const notes = listLimitNotes(resolver.cluster, rows, userNames, at === undefined ? scenario.events : []);
  return createLimitsData(partitions, notes, listPolicyCaveats([scenario], user), resolver.cluster.setup);
}

/** What changes from the limits of `before` to those of `after`, and for whom. */
export function compareLimits(before: Scenario, after: Scenario, options: LimitsOptions = {}): LimitChangesData {
  const scenarios = [before, after];
  scenarios.forEach(assertScenario);
  assertOptions(options, OPTION_TYPES);
  const names = [options.user ?? UNLISTED_USER, ...scenarios.flatMap(({ users }) => users.map(({ name }) => name))];
  const [oldResolver, newResolver] = scenarios.map((scenario) => createResolver(scenario, names, options, false));
  const userNames = selectUsers([oldResolver, newResolver], options.user);
  return {
    changes: listLimitChanges(oldResolver, newResolver, userNames),
    caveats: listPolicyCaveats(scenarios, options.user),
  };
}

function createResolver(
  base: Scenario,
  userNames: readonly string[],
  { user, at }: LimitsOptions,
  hasUsage: boolean,
): LimitResolver {
  const scenario = admitUsers(base, userNames);
  // A live cluster reports only the groups of the user who reads it.
  const knowsGroups = user !== undefined && (base.snapshot === undefined || base.snapshot.user === user);
  const time = at ?? (hasUsage ? getSnapshotTime(scenario) : undefined);
  if (time === undefined) return new LimitResolver(new CompiledConfig(scenario), knowsGroups);
  const { state } = new Simulation(scenario).runUntil(resolveTime(time, scenario));
  return new LimitResolver(state.cluster, knowsGroups, hasUsage ? state : undefined);
}

function selectUsers(resolvers: readonly LimitResolver[], user: string | undefined): string[] {
  const allNames = listUserNames(...resolvers);
  if (user === undefined) return allNames;
  if (resolvers.some((resolver) => resolver.listSubmitters(user).length > 0)) return [user];
  throw new BadValue(
    `user ${quoteInput(user)} has no association, and so cannot submit jobs`,
    suggestName(user, allNames),
  );
}

/** The caveats that can hide or change a limit, or the usage of `user`. */
export function listPolicyCaveats(scenarios: readonly Scenario[], user?: string): CaveatData[] {
  const caveats = scenarios
    .flatMap((scenario) => scenario.caveats)
    .filter(({ jobs, affects = 'submission' }) => jobs === undefined && affects === 'submission')
    .filter(({ scope }) => user === undefined || (scope?.users?.includes(user) ?? true));
  return [...new Map(caveats.map((caveat) => [caveat.setting + caveat.message, toCaveatData(caveat)])).values()];
}

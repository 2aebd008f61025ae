// Jobs and events that are given to a simulation after it was created.

import type { User } from '../../model/accounting.ts';
import type { Caveat } from '../../model/caveat.ts';
import type { Event } from '../../model/command.ts';
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';

export interface Additions {
  readonly jobs?: readonly JobSpec[];
  readonly events?: readonly Event[];
}

function isJobSpec(job: JobSpec): boolean {
  return (
    typeof job?.request?.resources === 'object' &&
    typeof job.user === 'string' &&
    [job.id, job.at, job.exitCode].every(Number.isSafeInteger) &&
    typeof job.runtimeSec === 'number'
  );
}

function isEvent(event: Event): boolean {
  return (
    typeof event?.command?.kind === 'string' &&
    ('at' in event ? Number.isSafeInteger(event.at) : typeof event.cron === 'string')
  );
}

function checkList<Item>(name: string, items: readonly Item[], isValid: (item: Item) => boolean, fields: string): void {
  if (!Array.isArray(items)) throw new TypeError(`${name} must be a list`);
  const index = items.findIndex((item) => !isValid(item));
  if (index >= 0)
    throw new TypeError(
      `${name}[${index}] must be one of the ${name} of a scenario from load or parse, with ${fields}`,
    );
}

/** Validates the argument of `add`, because JavaScript callers have no type checker. */
export function checkAdditions(additions: Additions): void {
  if (typeof additions !== 'object' || additions === null || Array.isArray(additions))
    throw new TypeError('add takes {jobs, events}, an object with a list for each key');
  const unknownKey = Object.keys(additions).find((key) => key !== 'jobs' && key !== 'events');
  if (unknownKey !== undefined) throw new TypeError(`add takes {jobs, events}, got the unknown key '${unknownKey}'`);
  checkList('jobs', additions.jobs ?? [], isJobSpec, 'id, at, user, runtimeSec, exitCode and request');
  checkList('events', additions.events ?? [], isEvent, 'at or cron, and a parsed command');
}

/** Each of `added` is on one job. Those with the same text become one caveat, as in a scenario that lists the jobs. */
export function appendJobCaveats(caveats: readonly Caveat[], added: readonly Caveat[]): readonly Caveat[] {
  if (added.length === 0) return caveats;
  const groups = Map.groupBy([...caveats, ...added], (caveat) =>
    caveat.jobs === undefined ? caveat : `${caveat.setting}\n${caveat.message}`,
  );
  return Array.from(groups.values(), (group) =>
    group.length === 1 ? group[0] : { ...group[0], jobs: group.flatMap(({ jobs = [] }) => jobs) },
  );
}

/** The users that `additions` name and `cluster` lacks, with the defaults that a scenario gives to undeclared users. */
export function createMissingUsers(
  cluster: CompiledConfig,
  newcomer: Scenario['newcomer'],
  additions: Additions,
): User[] {
  const { jobs = [], events = [] } = additions;
  // A job that is rejected for a missing association needs no user.
  const admitsNewUsers = newcomer.associations.length > 0 || !cluster.enforces.associations;
  const userNames = [
    ...(admitsNewUsers ? jobs.map(({ user }) => user) : []),
    ...events.flatMap(({ user, command }) =>
      [user ?? [], command.kind === 'add-association' ? command.user : []].flat(),
    ),
  ];
  const missingNames = [...new Set(userNames)].filter((name) => !cluster.userIndex.has(name));
  if (missingNames.length === 0) return [];
  const maxUid = cluster.setup.users.reduce((max, { uid }) => Math.max(max, uid), 0);
  return missingNames.map((name, index) => ({ ...newcomer, name, uid: maxUid + 1 + index }));
}

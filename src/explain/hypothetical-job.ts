// The user of a hypothetical job, who may be missing from the scenario.

import { CompiledConfig } from '../engine/query.ts';
import type { Scenario } from '../model/scenario.ts';

/** The user who submits if none is specified. This user has no jobs and no past usage. */
export const DEFAULT_USER_NAME = 'newcomer';

/** Adds the user `name` if it is missing and the scenario allows unlisted users. */
export function ensureUser(scenario: Scenario, name: string): Scenario {
  return scenario.newcomer.associations.length === 0 ? scenario : addMissingUsers(scenario, [name]);
}

/** Like `ensureUser`, but also adds users without an association, if Slurm accepts their jobs. */
export function admitUsers(scenario: Scenario, names: readonly string[]): Scenario {
  const isAdmitted = scenario.newcomer.associations.length > 0 || !new CompiledConfig(scenario).enforces.associations;
  return isAdmitted ? addMissingUsers(scenario, names) : scenario;
}

function addMissingUsers(scenario: Scenario, names: readonly string[]): Scenario {
  const { users, newcomer } = scenario;
  const missingNames = new Set(names).difference(new Set(users.map(({ name }) => name)));
  if (missingNames.size === 0) return scenario;
  const firstUid = users.reduce((maxUid, user) => Math.max(maxUid, user.uid), 0) + 1;
  const addedUsers = [...missingNames].map((name, index) => ({ ...newcomer, name, uid: firstUid + index }));
  return { ...scenario, users: [...users, ...addedUsers] };
}

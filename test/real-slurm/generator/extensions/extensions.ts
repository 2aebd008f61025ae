// The features that `hunt --with` adds to a generated scenario. To add one, extend EXTENSIONS.

import type { Scenario } from '../../scenario.ts';
import { SeededRandom } from '../seeded-random.ts';
import { addBlocks } from './blocks.ts';
import { addHetJobs } from './het-jobs.ts';
import { addLuaFilter } from './lua-filter.ts';
import { addJobScripts, addPowerSaving } from './node-lifecycle.ts';
import { addOversubscription } from './oversubscribe.ts';
import { addSharedGres } from './shared-gres.ts';
import { addSocketOptions } from './sockets.ts';
import { addSubmitPolicy } from './submit-policy.ts';
import { addGangSuspension, addLicensePreemption, addSuspendCommands } from './suspension.ts';
import { addTopologies } from './topologies.ts';

/** Modifies `scenario` in place. Times that it adds must be multiples of 60 s, or times that `scenario` already has. */
type Extension = (scenario: Scenario, random: SeededRandom) => void;

/** Applied in this order. */
export const EXTENSIONS: Readonly<Record<string, Extension>> = {
  blocks: addBlocks,
  shards: addSharedGres,
  oversubscribe: addOversubscription,
  het: addHetJobs,
  topologies: addTopologies,
  sockets: addSocketOptions,
  'submit-policy': addSubmitPolicy,
  lua: addLuaFilter,
  power: addPowerSaving,
  epilog: addJobScripts,
  reclaim: addLicensePreemption,
  gang: addGangSuspension,
  suspend: addSuspendCommands,
};

/**
 * Applies the extensions in `names`, and returns the features that they enabled. Each has its own random stream, so
 * the rest of the scenario is the same with and without it.
 */
export function applyExtensions(scenario: Scenario, seed: number, names: readonly string[]): string[] {
  return Object.entries(EXTENSIONS)
    .filter(([name]) => names.includes(name))
    .flatMap(([name, extend]) => {
      const random = new SeededRandom(`${name}-${seed}`);
      extend(scenario, random);
      return random.enabledFeatures;
    });
}

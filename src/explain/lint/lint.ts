// Finds errors in a policy. Each is suspected from the settings, and reported only if simulated jobs confirm it.
import type { Caveat } from '../../model/caveat.ts';
import type { Scenario } from '../../model/scenario.ts';
import { createTestbed, listRoutes } from './find-routes.ts';
import type { Finding } from './finding.ts';
import { findInactiveSettings } from './inactive-settings.ts';
import { findIneffectiveLimits } from './ineffective-limits.ts';
import { findMisreadSettings } from './misread-settings.ts';
import { findNeverStartingJobs } from './never-starting-jobs.ts';
import { findUnattachedQos } from './unattached-qos.ts';
import { findImplausibleUnits } from './units.ts';
import { findUnusableGpus } from './unusable-gpus.ts';
import {
  findMissingMemoryDefault,
  findShortBackfillWindow,
  findUnbilledGpus,
  findWholeNodeAllocation,
} from './wasteful-defaults.ts';

/** In descending order of severity. */
const FINDERS = [
  findMisreadSettings,
  findIneffectiveLimits,
  findUnattachedQos,
  findImplausibleUnits,
  findUnusableGpus,
  findInactiveSettings,
  findWholeNodeAllocation,
  findMissingMemoryDefault,
  findUnbilledGpus,
  findShortBackfillWindow,
  findNeverStartingJobs,
];

/** Checks the initial policy. The scenario's own jobs and events are not simulated. `onCaveat` gets the caveats that arise in its tests. */
export function lintScenario(scenario: Scenario, onCaveat?: (caveat: Caveat) => void): Finding[] {
  return runFinders(scenario, FINDERS, onCaveat);
}

/** Only the findings that leave a limit, a priority or a GPU without effect. */
export function findIneffectiveSettings(scenario: Scenario): Finding[] {
  return runFinders(scenario, [findIneffectiveLimits, findUnattachedQos, findUnusableGpus, findInactiveSettings]);
}

function runFinders(scenario: Scenario, finders: typeof FINDERS, onCaveat?: (caveat: Caveat) => void): Finding[] {
  const testbed = createTestbed(scenario);
  const routes = listRoutes(testbed);
  const findings = finders.flatMap((finder) => finder(testbed, routes));
  for (const caveat of testbed.filterCaveats.values()) onCaveat?.(caveat);
  return findings;
}

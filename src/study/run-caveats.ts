import type { Caveat } from '../model/caveat.ts';
import type { Outcome } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';

const UNKNOWN_RUNTIMES: Caveat = {
  setting: 'runtime',
  message: 'a snapshot cannot know run times, so a job with `runtime: unknown` runs to its time limit',
  affects: 'timing',
};

/**
 * The caveats of a result that simulates every job to its end. Pass a simulation's own `scenario`, which also has the
 * caveats from restoring its snapshot.
 */
export function listRunCaveats({ caveats, snapshot, jobs }: Scenario, outcome?: Outcome): readonly Caveat[] {
  const hasUnknownRuntime = snapshot !== undefined && jobs.some(({ runtimeSec }) => !Number.isFinite(runtimeSec));
  return [...caveats, ...(outcome?.caveats ?? []), ...(hasUnknownRuntime ? [UNKNOWN_RUNTIMES] : [])];
}

import { printScenario, type Scenario, seconds } from '../scenario.ts';
import { generateEvents } from './events.ts';
import { applyExtensions } from './extensions/extensions.ts';
import { generateJobs } from './jobs.ts';
import { SeededRandom } from './seeded-random.ts';
import { generateSetup } from './setup.ts';
import { generateJobBursts, generateUnalignedStep, generateUnalignedTimes } from './simulator-only.ts';

/** A finer step gets a shorter scenario, so that each takes about as long to record. */
const MINUTES_BY_STEP: Record<number, number> = { 60: 90, 30: 60, 10: 25 };

interface GeneratorOptions {
  /** Enables the features that the recorder cannot run. */
  isSimulatorOnly?: boolean;
  /** Keeps only this many of the earliest jobs. */
  maxJobCount?: number;
}

/** A random cluster and its workload, with the second at which to stop running it. */
export function generateScenario(
  random: SeededRandom,
  release: string,
  { isSimulatorOnly, maxJobCount }: GeneratorOptions = {},
): { scenario: Scenario; until: number } {
  const step = isSimulatorOnly ? generateUnalignedStep(random) : random.pick([60, 60, 60, 60, 60, 60, 60, 30, 30, 10]);
  // The second start is just before a day, a month and a quarter end, when usage may be reset.
  const start = random.hasFeature('usage-reset', 0.06) ? '2024-03-31T23:40' : '2024-04-01T00:00';
  const minutes = MINUTES_BY_STEP[isSimulatorOnly ? 60 : step];
  const { cluster, setup, reservations } = generateSetup({ random, start, step, minutes }, release, {
    hasReservations: true,
  });
  const scenario: Scenario = { ...setup, jobs: generateJobs(cluster).slice(0, maxJobCount) };
  if (isSimulatorOnly) {
    scenario.jobs = generateJobBursts(cluster, scenario.jobs);
    generateUnalignedTimes(cluster, scenario);
  }
  scenario.events = [...reservations, ...generateEvents(cluster, scenario)].sort(
    (a, b) => seconds(a.at) - seconds(b.at),
  );
  return { scenario, until: minutes * 60 };
}

/** The scenario of `seed` for the differential test, as YAML text whose first line lists its features. */
export function generateSmall(
  seed: number,
  release: string,
  extensions: readonly string[] = [],
): { text: string; until: number } {
  const random = new SeededRandom(seed);
  const { scenario, until } = generateScenario(random, release);
  const features = [...random.enabledFeatures, ...applyExtensions(scenario, seed, extensions)];
  return { text: printScenario(scenario, `Seed ${seed}: ${features.join(' ')}`), until };
}

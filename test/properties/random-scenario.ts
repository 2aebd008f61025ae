// Random scenarios as YAML documents, and helpers that assert a property over them.
import * as fc from 'fast-check';
import { loadText } from '../support/load.ts';
import { ScenarioArbitrary, toYaml } from './scenario-arbitrary.ts';

/** YAML text. Features are more frequent than in the differential test, which runs many more scenarios. */
export const randomScenario = new ScenarioArbitrary({ maxJobCount: 16, oddsFactor: 1.5 }).map(toYaml);

/** YAML text of plain jobs in a queue that is deeper than bf_max_job_test, many with a time limit above bf_window. */
export const deepQueue = new ScenarioArbitrary({
  maxJobCount: 16,
  oddsFactor: 0,
  featureOdds: {
    'job-bursts': 1,
    bf_max_job_test: 1,
    bf_window: 1,
    bf_resolution: 0.5,
    'unaligned-bf_resolution': 0.3,
    bf_max_job_user: 0.1,
    bf_min_age_reserve: 0.1,
    bf_node_space_size: 0.1,
    default_queue_depth: 0.1,
    gpus: 0.5,
    exclusive: 0.3,
    'several-partitions': 0.3,
    'drained-from-start': 0.5,
    'weight-Age': 0.5,
    'weight-Fairshare': 0.5,
    MaxJobsPerUser: 0.4,
    MaxTRESPerUser: 0.4,
  },
}).map(toYaml);

const yamlByScenario = new WeakMap();

function loadAndRememberYaml(yaml) {
  const scenario = loadText(yaml);
  yamlByScenario.set(scenario, yaml);
  return scenario;
}

/** The YAML source of a `scenario` that `forAll` passed to a property. */
export const getScenarioYaml = (scenario) => yamlByScenario.get(scenario);

export const FIXED_SEED = 2411;
const SEED = Number(process.env.PROPERTY_SEED ?? FIXED_SEED);

/**
 * Asserts `check(scenario, ...values)` for `runCount` samples of `scenarios` and `arbitraries`. A failure prints the
 * shrunk scenario as YAML. PROPERTY_SEED and PROPERTY_RUNS override the seed and `runCount`.
 */
export async function forAll(scenarios, runCount, check, ...arbitraries) {
  const property = fc.property(
    scenarios,
    ...arbitraries,
    (yaml, ...values) => void check(loadAndRememberYaml(yaml), ...values),
  );
  await fc.assert(property, {
    seed: SEED,
    numRuns: Number(process.env.PROPERTY_RUNS ?? runCount),
    noDefaultPlugins: true,
    plugins: [fc.unbiased(), () => ({ onAllRunsComplete: throwOnFailure })],
  });
}

function throwOnFailure(result) {
  if (!result.failed) return;
  if (result.counterexample === null) throw new Error('Too few scenarios met the precondition');
  const [yaml, ...values] = result.counterexample;
  const inputs = values.length > 0 ? ` with ${JSON.stringify(values)}` : '';
  throw new Error(`PROPERTY_SEED=${SEED} fails${inputs} on\n${yaml}`, { cause: result.errorInstance });
}

export const forAllScenarios = async (...rest) => forAll(randomScenario, ...rest);

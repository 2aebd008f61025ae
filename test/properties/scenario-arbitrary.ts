// The differential test's scenario generator and shrinking cuts, as a fast-check arbitrary.
import * as fc from 'fast-check';
import { dump } from 'js-yaml';
import { listSettingCuts, listWorkloadCuts } from '../real-slurm/cuts.ts';
import { generateScenario } from '../real-slurm/generator/generate.ts';
import { SeededRandom } from '../real-slurm/generator/seeded-random.ts';
import { loadText } from '../support/load.ts';

export const toYaml = (scenario) => dump(JSON.parse(JSON.stringify(scenario)), { flowLevel: 2, lineWidth: -1 });

class WeightedRandom extends SeededRandom {
  #featureOdds;
  #oddsFactor;

  constructor(seed, { featureOdds = {}, oddsFactor = 1 }) {
    super(seed);
    this.#featureOdds = featureOdds;
    this.#oddsFactor = oddsFactor;
  }

  hasFeature(feature, probability = 0.12) {
    return super.hasFeature(feature, this.#featureOdds[feature] ?? probability * this.#oddsFactor);
  }
}

/** A cut may leave an invalid scenario, such as PreemptType without PreemptMode, which is no counterexample. */
function isLoadable(scenario) {
  try {
    loadText(toYaml(scenario));
    return true;
  } catch {
    return false;
  }
}

/** Copies of `scenario` with a chunk of its jobs, events or settings removed, largest chunks first. */
function* listSmallerScenarios(scenario) {
  for (const cuts of [[...listWorkloadCuts(scenario)], [...listSettingCuts(scenario)]]) {
    for (let chunkSize = cuts.length; chunkSize > 0; chunkSize >>= 1) {
      for (let index = 0; index < cuts.length; index += chunkSize) {
        const candidate = structuredClone(scenario);
        for (const cut of cuts.slice(index, index + chunkSize)) cut(candidate);
        yield candidate;
      }
    }
  }
}

/**
 * Scenario documents. `maxJobCount` keeps only the earliest jobs, `featureOdds` sets the probability of the features
 * that it names, and `oddsFactor` multiplies that of all others.
 */
export class ScenarioArbitrary extends fc.Arbitrary {
  #options;

  constructor(options) {
    super();
    this.#options = options;
  }

  generate(random) {
    const weightedRandom = new WeightedRandom(random.nextInt(0, 2 ** 31 - 1), this.#options);
    const { maxJobCount } = this.#options;
    const { scenario } = generateScenario(weightedRandom, weightedRandom.pick(['24.11', '26.05']), {
      isSimulatorOnly: true,
      maxJobCount,
    });
    return new fc.Value(scenario, undefined);
  }

  canShrinkWithoutContext() {
    return false;
  }

  shrink(scenario) {
    return listSmallerScenarios(scenario)
      .filter(isLoadable)
      .map((candidate) => new fc.Value(candidate, undefined));
  }
}

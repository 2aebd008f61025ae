import { test } from 'vitest';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { applyExtensions } from '../real-slurm/generator/extensions/extensions.ts';
import { generateScenario } from '../real-slurm/generator/generate.ts';
import { SeededRandom } from '../real-slurm/generator/seeded-random.ts';
import { loadText } from '../support/load.ts';
import { toYaml } from './scenario-arbitrary.ts';

const SEED_COUNT = Number(process.env.PROPERTY_RUNS ?? 3);
const FIRST_SEED = Number(process.env.PROPERTY_SEED ?? 1);

/** Values that the recorder cannot run, because they are not on its step or use the real clock. */
const UNALIGNED_VALUES = {
  BootDuration: ['0', '47s'],
  EpilogDuration: ['7s', '100s'],
  CompleteWait: [5, 32],
  SuspendTime: [0, 100],
  SuspendTimeout: [0, 45],
  ResumeRate: [1, 300],
  SuspendRate: [2, 60],
};

function createScenario(seed, extensions) {
  const random = new SeededRandom(seed);
  const { scenario } = generateScenario(random, seed % 4 ? '24.11' : '26.05', {
    isSimulatorOnly: true,
    maxJobCount: 16,
  });
  applyExtensions(scenario, seed, extensions);
  for (const [key, values] of Object.entries(UNALIGNED_VALUES))
    if (key in scenario.config && random.nextBoolean(0.5)) scenario.config[key] = random.pick(values);
  return loadText(toYaml(scenario));
}

test.for(
  [['power'], ['epilog'], ['power', 'epilog'], ['gang'], ['suspend'], ['reclaim'], ['gang', 'power', 'epilog']].flatMap(
    (extensions, index) =>
      Array.from({ length: SEED_COUNT }, (_, offset) => ({
        extensions,
        seed: FIRST_SEED + index * SEED_COUNT + offset,
      })),
  ),
)('the fast path agrees with the reference with $extensions on seed $seed', ({ extensions, seed }) => {
  const scenario = createScenario(seed, extensions);
  for (const reasons of [true, false]) runWithShadow(new Simulation(scenario, { reasons }), 4 * 3600);
});

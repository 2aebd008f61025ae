import { test } from 'vitest';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { applyExtensions } from '../real-slurm/generator/extensions/extensions.ts';
import { generateScenario } from '../real-slurm/generator/generate.ts';
import { SeededRandom } from '../real-slurm/generator/seeded-random.ts';
import { loadText } from '../support/load.ts';
import { toYaml } from './scenario-arbitrary.ts';

const SEED_COUNT = Number(process.env.PROPERTY_RUNS ?? 2);
const FIRST_SEED = Number(process.env.PROPERTY_SEED ?? 1);

test.for(
  [
    { release: '22.05', extensions: [] },
    { release: '23.11', extensions: [] },
    { release: '24.11', extensions: ['submit-policy'] },
    { release: '25.05', extensions: ['sockets'] },
    { release: '25.11', extensions: ['topologies'] },
  ].flatMap((row, index) =>
    Array.from({ length: SEED_COUNT }, (_, offset) => ({ ...row, seed: FIRST_SEED + index * SEED_COUNT + offset })),
  ),
)('the fast path agrees with the reference in $release with $extensions on seed $seed', (row) => {
  const random = new SeededRandom(row.seed);
  const { scenario } = generateScenario(random, row.release, { isSimulatorOnly: true, maxJobCount: 24 });
  applyExtensions(scenario, row.seed, row.extensions);
  const loadedScenario = loadText(toYaml(scenario));
  for (const reasons of [true, false]) runWithShadow(new Simulation(loadedScenario, { reasons }), 4 * 3600);
});

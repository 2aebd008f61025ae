import { expect, test } from 'vitest';
import { runWithShadow } from '../../src/engine/shadow.ts';
import { Simulation } from '../../src/engine/simulation.ts';
import { getSubmittedId, isComponentId } from '../../src/model/het-job.ts';
import { generateSmall } from '../real-slurm/generator/generate.ts';
import { loadText } from '../support/load.ts';

const SEED_COUNT = Number(process.env.PROPERTY_RUNS ?? 6);

function* runSeeds(extensions) {
  for (let seed = 1; seed <= SEED_COUNT; seed++) {
    const { text, until } = generateSmall(seed, seed % 2 ? '24.11' : '26.05', extensions);
    yield runWithShadow(new Simulation(loadText(text), { reasons: seed % 3 === 0 }), until).outcome();
  }
}

test('the fast path agrees with the reference under topology/block', () => {
  const jobs = runSeeds(['blocks']).flatMap((outcome) => outcome.jobs);
  expect(jobs.filter(({ spec, run }) => run && spec.request.resources.segmentSize).toArray()).not.toEqual([]);
});

test('the fast path agrees with the reference on heterogeneous jobs, whose components start on separate nodes', () => {
  let startedCount = 0;
  for (const { jobs } of runSeeds(['het'])) {
    const components = jobs.filter(({ spec, run, restarts }) => isComponentId(spec.id) && run && restarts === 0);
    for (const records of Map.groupBy(components, ({ spec }) => getSubmittedId(spec.id)).values()) {
      const nodes = records.flatMap(({ run }) => run.shares.map(({ node }) => node));
      expect(new Set(nodes).size).toBe(nodes.length);
      expect(new Set(records.map(({ run }) => run.start)).size).toBe(1);
      startedCount++;
    }
  }
  expect(startedCount).toBeGreaterThan(0);
});

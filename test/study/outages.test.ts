import { expect, test } from 'vitest';
import { compare, parse } from '../../src/index.ts';

const SCENARIO = `nodes: {n1: {CPUs: 4, Gres: "gpu:4"}}
partitions: {p: {Nodes: n1, Default: YES, DefMemPerCPU: 0}}
config: {SelectTypeParameters: CR_Core}
jobs: [&job {at: 1m, user: alice, runtime: 1h, sbatch: --gres=gpu:3}, *job]`;

test('a study does not count a removed GPU as idle', () => {
  const yaml = `${SCENARIO}\nevents: [{at: 1s, set: {nodes: {n1: {Gres: "gpu:3"}}}}]`;
  const { contrasts } = compare([SCENARIO, yaml].map((text, index) => ({ name: `${index}`, scenario: parse(text) })));
  expect(contrasts[0].overall.idleGpuHours).toMatchObject({ baseline: expect.closeTo(1, 1), value: 0 });
});

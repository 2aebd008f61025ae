import { expect, test } from 'vitest';
import { createCluster, listCaveatSettings, readCluster } from '../../live/support.ts';

test('a live cluster has its blocks, and no caveat for them or for heterogeneous jobs', async () => {
  const scenario = await readCluster('blocks');
  expect(scenario.blockTopology?.blocks.map(({ name }) => name)).toEqual(['b1', 'b2']);
  expect(listCaveatSettings(scenario)).toEqual([]);
});

test('why explains a fragmented block and a waiting component from a saved snapshot', () => {
  const { sh } = createCluster('blocks');
  const { stdout } = sh('slurmsim snapshot > saved.yaml && slurmsim why saved.yaml 3 && slurmsim why saved.yaml 4+0');
  expect(stdout).toContain('Job 3 waits for 4 nodes to come free in one block.');
  expect(stdout).toContain('Job 4+0 waits for component +1, which waits for GPUs to come free.');
});

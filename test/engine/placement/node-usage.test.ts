import { expect, test } from 'vitest';
import { createTestCluster, NODE } from './cluster.ts';

test.each([
  { resource: 'a GPU', sbatch: '--gres=gpu:1', message: 'allocated a GPU that is not free on node n1' },
  { resource: 'a core', sbatch: '-c 9', message: 'allocated cores that are not free on node n1' },
])('allocating $resource twice throws', ({ sbatch, message }) => {
  const { usage, allocate } = createTestCluster();
  const allocation = allocate(sbatch);
  usage.allocate(allocation);
  expect(() => usage.allocate(allocation)).toThrow(message);
});

test.each([
  { resource: 'a GPU', sbatch: '-w n1 --gres=gpu:1', message: 'released a GPU that is not allocated on node n1' },
  { resource: 'a core', sbatch: '-w n1 -c 3', message: 'released cores that are not allocated on node n1' },
])('releasing $resource that is free throws', ({ sbatch, message }) => {
  const { usage, allocate, startJob } = createTestCluster();
  startJob('-w n1 -c 2');
  expect(() => usage.release(allocate(sbatch))).toThrow(message);
});

test('a job may hold cores that its node no longer has, but no further job may', () => {
  const original = createTestCluster({ nodes: { n1: NODE } });
  const [large, small] = ['-c 16', '-c 1'].map((sbatch) => original.allocate(sbatch));
  const { hardware } = createTestCluster({ nodes: { n1: { ...NODE, CPUs: 8, CoresPerSocket: 4 } } });
  const usage = original.usage.cloneForHardware(hardware, [large], false).clone();
  usage.release(large);
  usage.allocate(large);
  expect(() => usage.allocate(small)).toThrow('allocated cores that are not free');
});

test.each([
  { difference: 'cores', sbatch: '-c 2 --mem=1000' },
  { difference: 'memory', sbatch: '--mem=2000' },
  { difference: 'GPUs', sbatch: '--gres=gpu:1' },
  { difference: 'counted GRES', sbatch: '--gres=mic:1' },
  { difference: 'user exclusivity', sbatch: '--exclusive=user' },
])('equals is false for usage that differs only in $difference', ({ sbatch }) => {
  const { usage, allocate } = createTestCluster({ nodes: { n1: { ...NODE, Gres: 'gpu:2,mic:2' } } });
  const createUsage = (options) => {
    const copy = usage.clone();
    copy.allocate(allocate(options));
    return copy;
  };
  expect(createUsage(sbatch).equals(createUsage(sbatch))).toBe(true);
  expect(createUsage(sbatch).equals(createUsage('-c 1'))).toBe(false);
});

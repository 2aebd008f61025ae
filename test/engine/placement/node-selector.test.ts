import { expect, test } from 'vitest';
import { NodeSet } from '../../../src/engine/common/node-set.ts';
import { findNodeObstacle } from '../../../src/engine/placement/diagnosis/shortage.ts';
import { NodeUsage } from '../../../src/engine/placement/nodes/node-usage.ts';
import { createOptions, createTestCluster, NODE } from './cluster.ts';

/** Free CPUs are 12, 0, 6 and 16, so the ranges are n1 and n3 to n4. */
function createMixedCluster(options?) {
  const cluster = createTestCluster(options);
  for (const sbatch of ['-w n1 -c 4 --gres=gpu:1', '-w n2 -c 16', '-w n3 -c 10 --gres=gpu:2']) cluster.startJob(sbatch);
  return cluster;
}

test.each([
  { title: 'selects the smallest range, and not the fullest node', sbatch: '-c 2', expected: 'n1:2' },
  { title: 'skips a range with too few nodes', sbatch: '-N 2', expected: 'n3:1 n4:1' },
  { title: 'fills the first nodes of a range', sbatch: '-n 20', expected: 'n3:6 n4:14' },
  { title: '--gpus prefers a node that has all its GPUs', sbatch: '--gpus=4', expected: 'n4:1:0,1,2,3' },
  { title: '--gpus spans nodes if no node has enough', sbatch: '--gpus=6', expected: 'n1:1:1,2 n4:1:0,1,2,3' },
  { title: '--exclusive takes an idle node with its GPUs', sbatch: '--exclusive', expected: 'n4:16:0,1,2,3' },
  { title: 'a task cannot combine the free CPUs of several nodes', sbatch: '-N 2 -c 13', expected: 'pending' },
])('$title', ({ sbatch, expected }) => {
  expect(createMixedCluster().startJob(sbatch)).toBe(expected);
});

test('a one-node job takes the best fit in 24.11, and the first in 26.05', () => {
  const startIn = (slurm) => {
    const { startJob } = createTestCluster({ slurm });
    startJob('-w n3 -c 10');
    return startJob('-N 1 -c 2');
  };
  expect([startIn('24.11'), startIn('26.05')]).toEqual(['n3:2', 'n1:2']);
});

test('a limit on distinct nodes prefers the nodes that it has counted', () => {
  const { startJob } = createTestCluster();
  expect(startJob('-n 1', { ...createOptions(), countedNodes: NodeSet.of(4, [2]) })).toBe('n3:1');
});

test('bf_busy_nodes selects the busy nodes and one idle node', () => {
  const { startJob, usage } = createTestCluster();
  startJob('-w n3');
  expect(startJob('-n 2', { ...createOptions(), prefersBusyNodes: true, idleNodes: usage.idleNodes })).toMatch(
    /^n1:\d n3:\d$/,
  );
});

test('a node of 1,024 cores and 64 GPUs allocates its highest indices', () => {
  const { startJob, usage } = createTestCluster({
    nodes: { big: { CPUs: 1024, Sockets: 8, CoresPerSocket: 128, RealMemory: 2_000_000, Gres: 'gpu:slice:64' } },
  });
  startJob('--gres=gpu:31 -c 500');
  expect(startJob('--gres=gpu:2 -c 500')).toBe('big:500:31,32');
  startJob('--gres=gpu:30');
  expect([usage.countFreeGpus(0), usage.countFreeCpus(0)]).toEqual([1, 23]);
  expect([startJob('--gres=gpu:2'), startJob('--gres=gpu:1 -c 23')]).toEqual(['pending', 'big:23:63']);
});

test('a GRES count above 32 bits is tracked exactly', () => {
  const { startJob } = createTestCluster({ nodes: { n1: { ...NODE, Gres: 'scratch:10G' } } });
  expect(['6G', '6G', '4G'].map((size) => startJob(`--gres=scratch:${size}`))).toEqual(['n1:1', 'pending', 'n1:1']);
});

test('an exclusive job may request a GRES count above 32 bits', () => {
  const { startJob } = createTestCluster({ slurm: '24.11', nodes: { n1: { ...NODE, Gres: 'scratch:10G' } } });
  expect(startJob('--exclusive --gres=scratch:6G')).toBe('n1:16');
});

test('a GPU removed from its node stays unavailable after its job ends', () => {
  const before = createTestCluster({ nodes: { n1: NODE } });
  const allocation = before.allocate('--gres=gpu:3');
  const { hardware } = createTestCluster({ nodes: { n1: { ...NODE, Gres: 'gpu:a100:2' } } });
  const usage = before.usage.cloneForHardware(hardware, [allocation], false);
  expect(usage.countFreeGpus(0)).toBe(0);
  usage.release(allocation);
  expect(usage.countFreeGpus(0)).toBe(2);
});

test.each([
  { sbatch: '--gres=gpu:v100:1', runningJob: '-n 1', expected: 'kind' },
  { sbatch: '-n 1', runningJob: '--exclusive', expected: 'exclusive' },
  { sbatch: '-n 1', runningJob: '--exclusive=user', expected: 'other-user' },
  { sbatch: '--exclusive=user', runningJob: '-n 1', expected: 'other-user' },
  { sbatch: '--exclusive', runningJob: '-n 1', expected: 'not-idle' },
  { sbatch: '--gres=gpu:2', runningJob: '--gres=gpu:3', expected: 'gres' },
  { sbatch: '-N 1 --gpus=2', runningJob: '--gres=gpu:3', expected: 'gres' },
  { sbatch: '--gres=gpu:1 -c 4', runningJob: '-c 13', expected: 'cpus' },
  { sbatch: '--mem=5G', runningJob: '--mem=60G', expected: 'memory' },
  { sbatch: '-N 1 -n 4 --mem-per-cpu=10G', runningJob: '--mem=30G', expected: 'memory' },
  { sbatch: '--gres=gpu:1 -c 3', runningJob: '-c 13', expected: undefined },
])('the obstacle for $sbatch is $expected when another user runs $runningJob', ({ sbatch, runningJob, expected }) => {
  const { startJob, getRequest, usage, hardware } = createTestCluster({ nodes: { n1: NODE } });
  startJob(runningJob, createOptions(2));
  expect(findNodeObstacle(getRequest(sbatch), 1, 0, usage, new NodeUsage(hardware))).toBe(expected);
});

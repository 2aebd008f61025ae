import { expect, test } from 'vitest';
import { findNodeMismatch } from '../../../src/engine/placement/diagnosis/mismatch.ts';
import { createOptions, createTestCluster } from './cluster.ts';

const SMALL_NODE = { Sockets: 2, CoresPerSocket: 3, RealMemory: 16000, Gres: 'gpu:a:4' };

test.each([
  {
    condition: '--ntasks-per-gpu overrides DefCpuPerGPU',
    sbatch: '--gpus=4 --ntasks-per-gpu=1',
    partition: { DefCpuPerGPU: 4 },
  },
  {
    condition: 'the CPUs of its GPUs span two sockets under enforce-binding',
    sbatch: '--gres=gpu:2 --cpus-per-gpu=2 --gres-flags=enforce-binding',
    node: { GpuCores: ['0-2', '0-2', '3-5', '3-5'] },
  },
  {
    condition: 'the cores for its GPUs have spare threads',
    sbatch: '-N 2 -n 4 --gres=gpu:1 --cpus-per-gpu=1',
    node: { ThreadsPerCore: 2 },
  },
  {
    condition: 'the memory suffices for each GPU type separately',
    sbatch: '--gres=gpu:a:2,gpu:b:2 --mem-per-gpu=7000',
    node: { Gres: 'gpu:a:2,gpu:b:2' },
  },
])('no amount is reported as insufficient for a placeable job when $condition', ({ sbatch, node, partition }) => {
  const { selector, getRequest } = createTestCluster({ nodes: { 'n[1-2]': { ...SMALL_NODE, ...node } }, partition });
  const request = getRequest(sbatch);
  const options = createOptions();
  expect(selector.selectOnIdleCluster(request, options)).toBeDefined();
  const query = { selector, request, options, reservedNodes: undefined, isTestOnly: false };
  expect(findNodeMismatch(query).kind).toBe('layout');
});

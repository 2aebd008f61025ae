import { expect, test } from 'vitest';
import { findCandidates } from '../../../src/engine/placement/request/candidates.ts';
import { computePartitionSizing } from '../../../src/engine/placement/request/memory-rules.ts';
import { CPU, MEM, NODE } from '../../../src/model/tres.ts';
import { createTestCluster } from './cluster.ts';

const { getDetails, getRequest, hardware } = createTestCluster();

test.each([
  { sbatch: '-t 1', expected: { minNodes: 1, maxNodes: 0, tasks: 0, cpus: 1 } },
  { sbatch: '-N 3 -c 2', expected: { minNodes: 3, maxNodes: 3, tasks: 0, cpus: 6, minCpusPerNode: 2 } },
  { sbatch: '-N 2-4 -n 3', expected: { minNodes: 2, maxNodes: 3, tasks: 3 } },
  { sbatch: '-N 4 -n 2', expected: { minNodes: 2, maxNodes: 2 } },
  { sbatch: '-n 7 --ntasks-per-node=3', expected: { minNodes: 3, maxNodes: 0, minCpusPerNode: 3 } },
  { sbatch: '-N 2 --ntasks-per-node=4', expected: { tasks: 8, isTaskCountSent: false, cpus: 8 } },
  { sbatch: '-N 2 --hint=nomultithread', expected: { tasks: 2, threadsPerCore: 1 } },
  { sbatch: '-w n[1-2]', expected: { minNodes: 2, maxNodes: 0 } },
  { sbatch: '-N 1 -w n[1-2]', expected: { minNodes: 1, requiredNodes: undefined } },
  { sbatch: '-N 1-4 --gpus=2', expected: { maxNodes: 2 } },
  { sbatch: '--gpus=4 --gpus-per-node=2', expected: { minNodes: 2, maxNodes: 2 } },
  { sbatch: '--gpus=4 --gpus-per-task=2', expected: { tasks: 2, gres: [{ total: 4 }] } },
  { sbatch: '--gpus=2 --ntasks-per-gpu=4', expected: { tasks: 8, cpus: 8 } },
  { sbatch: '-n 6 --ntasks-per-gpu=3', expected: { gres: [{ name: 'gpu', total: 2 }] } },
  { sbatch: '--gpus=4 --cpus-per-gpu=3', expected: { cpus: 12 } },
  { sbatch: '--gres=gpu:0', expected: { gres: [] } },
])('derives node, task and CPU counts from $sbatch', ({ sbatch, expected }) => {
  expect(getDetails(sbatch)).toMatchObject(expected);
});

test.each([
  { sbatch: '--gres=fpga:1', message: /^Invalid generic resource/ },
  { sbatch: '--gpus=1 -N 2', message: /--gpus < -N$/ },
  { sbatch: '--gpus=3 --gpus-per-node=2', message: /is not multiple of/ },
  { sbatch: '--gpus=2 --gpus-per-node=3', message: /^Failed to ensure --gpus >= --gres/ },
  {
    sbatch: '--gpus=8 --gpus-per-node=2 -N 2',
    message: /required nodes \(4\) doesn't fall between min_nodes \(2\) and max_nodes \(2\)/,
  },
  { sbatch: '--gpus-per-task=1', message: /without either --gpus or -n/ },
  { sbatch: '--gpus=4 --gpus-per-task=2 -n 3', message: /number of requested tasks differ/ },
  { sbatch: '--mem-per-gpu=1G', message: /^Requested mem_per_tres=gres\/gpu:1024 but did not/ },
  { sbatch: '--gres=gpu:1,gpu:a100:1', message: /with and without type/ },
])('sbatch rejects $sbatch before slurmctld sees it', ({ sbatch, message }) => {
  const { rejection } = getDetails(sbatch);
  expect(rejection.code).toBeUndefined();
  expect(rejection.details[0]).toMatch(message);
});

test.each([
  { sbatch: '-C arm', code: 'invalid-feature' },
  { sbatch: '-w n9', code: 'invalid-node-name' },
])('slurmctld rejects $sbatch with $code', ({ sbatch, code }) => {
  expect(getDetails(sbatch)).toMatchObject({ rejection: { code, cause: { kind: 'unknown-name' } } });
});

test.each([
  { sbatch: '--mem-per-cpu=4000', expected: { cpusPerTask: 1, memory: { perCpu: 4000 } } },
  { sbatch: '--mem-per-cpu=10000', expected: { cpusPerTask: 3, memory: { perCpu: 3334 } } },
  { sbatch: '--mem=18000', expected: { minCpusPerNode: 5, cpus: 5 } },
])('MaxMemPerCPU=4000 sets the CPUs of $sbatch to cover its memory', ({ sbatch, expected }) => {
  expect(createTestCluster({ partition: { MaxMemPerCPU: 4000 } }).getRequest(sbatch)).toMatchObject(expected);
});

test('MaxMemPerNode is exceeded by explicit, whole-node and default memory above it', () => {
  const cluster = createTestCluster({ partition: { MaxMemPerNode: 8000 } });
  const exceedsLimit = ['--mem=8000', '--mem=8001', '--mem=0', '-c 9'].map(
    (sbatch) => cluster.getRequest(sbatch).exceedsMemoryLimit,
  );
  expect(exceedsLimit).toEqual([false, true, true, true]);
});

test('a request counts as its typed and its untyped TRES', () => {
  const { requestedTres, hardware } = getRequest('-N 2 -c 3 --gres=gpu:a100:2');
  const gpus = ['gres/gpu', 'gres/gpu:a100'].map((name) => hardware.tres.indexOf(name));
  expect([CPU, MEM, NODE, ...gpus].map((index) => requestedTres[index])).toEqual([6, 6000, 2, 4, 4]);
});

test('the error names the resource when no node is large enough', () => {
  const getErrors = (sbatch) =>
    findCandidates(getDetails(sbatch), computePartitionSizing(getDetails(sbatch), 0, hardware), 0, hardware)
      .errorMessages;
  expect(getErrors('-c 17')).toEqual(['CPU count per node can not be satisfied']);
  expect(getErrors('--mem=65G')).toEqual(['Memory specification can not be satisfied']);
  expect(getErrors('-c 16')).toEqual([]);
});

test.each(['-n 1', '--gres=gpu:2 -c 6', '-N 2 --ntasks-per-node=4'])(
  '%s has fixed TRES and memory in every placement',
  (sbatch) => {
    expect(getRequest(sbatch)).toMatchObject({ hasFixedTres: true, hasFixedMemory: true });
  },
);

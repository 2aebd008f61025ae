// The properties that the engine's optimisations rely on, for random hardware, requests and usage.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findNodeShortage } from '../../../src/engine/placement/diagnosis/shortage.ts';
import { NodeUsage } from '../../../src/engine/placement/nodes/node-usage.ts';
import { createJobDetails } from '../../../src/engine/placement/request/job-details.ts';
import { createSelectionRequest, estimateTres } from '../../../src/engine/placement/request/selection-request.ts';
import { CPU, MEM } from '../../../src/model/tres.ts';
import { createOptions, createTestCluster } from './cluster.ts';

const integerUpTo = (max) => fc.integer({ min: 1, max });
const optional = (arbitrary, inverseProbability = 4) =>
  fc.oneof({ arbitrary: fc.constant({}), weight: inverseProbability - 1 }, { arbitrary, weight: 1 });
const mergeRecords = (...parts) => fc.tuple(...parts).map((records) => Object.assign({}, ...records));
const gpuCounts = (max) => integerUpTo(max).map((count) => [{ name: 'gpu', count }]);

const formatSocketCores = (socket, coreCount) => `${socket * coreCount}-${(socket + 1) * coreCount - 1}`;

const nodeConfigs = fc
  .tuple(
    integerUpTo(3),
    integerUpTo(6),
    integerUpTo(2),
    integerUpTo(2),
    fc.constantFrom('gpu:a100:4', 'gpu:4'),
    fc.boolean(),
  )
  .map(([Sockets, CoresPerSocket, ThreadsPerCore, Weight, Gres, hasAffinity]) => ({
    ...{ Sockets, CoresPerSocket, ThreadsPerCore, Weight, Gres, RealMemory: 32000 },
    ...(hasAffinity && { GpuCores: [0, 0, 1, 2].map((socket) => formatSocketCores(socket % Sockets, CoresPerSocket)) }),
  }));

const clusters = mergeRecords(
  fc.record({
    slurm: fc.constantFrom('24.11', '26.05'),
    nodes: fc.record({ 'a[1-3]': nodeConfigs, 'b[1-3]': nodeConfigs }),
    config: fc.record({
      SelectTypeParameters: fc.constantFrom(
        ...['CR_Core_Memory', 'CR_Core', 'CR_CPU_Memory', 'CR_Socket_Memory', 'CR_Core_Memory,CR_ONE_TASK_PER_CORE'],
      ),
    }),
    partition: mergeRecords(
      ...[{ LLN: 'YES' }, { MaxCPUsPerNode: 5 }, { DefCpuPerGPU: 2 }, { MaxMemPerCPU: 3000 }].map((setting) =>
        optional(fc.constant(setting), 6),
      ),
    ),
  }),
  optional(fc.constant({ switches: { s: { Nodes: 'a[1-3],b1' }, t: { Nodes: 'b[2-3]' }, top: { Switches: 's,t' } } })),
);

const requests = mergeRecords(
  optional(
    fc
      .tuple(integerUpTo(3), fc.nat(1))
      .map(([minNodes, extraCount]) => ({ minNodes, maxNodes: minNodes + extraCount })),
    2,
  ),
  ...[{ tasks: integerUpTo(9) }, { cpusPerTask: integerUpTo(4) }].map((option) => optional(fc.record(option), 2)),
  optional(
    fc.oneof(
      ...[{ gres: gpuCounts(3) }, { gpus: gpuCounts(5) }, { gpusPerTask: gpuCounts(2) }].map((option) =>
        fc.record(option),
      ),
    ),
    2,
  ),
  optional(fc.record({ gres: gpuCounts(3), cpusPerGpu: integerUpTo(4) })),
  optional(fc.oneof(fc.record({ memoryPerNode: integerUpTo(20000) }), fc.record({ memoryPerCpu: integerUpTo(6000) }))),
  ...[{ tasksPerNode: integerUpTo(3) }, { minCpusPerNode: integerUpTo(4) }].map((option) =>
    optional(fc.record(option), 6),
  ),
  ...[{ exclusive: 'node' }, { exclusive: 'user' }, { threadsPerCore: 1 }, { gresFlags: 'enforce-binding' }].map(
    (option) => optional(fc.constant(option), 12),
  ),
);

/** Selects nodes for each request in turn, and calls `check` before it allocates them. */
async function forEachSelection(check, checkFinalState?) {
  let placedCount = 0;
  const property = fc.property(clusters, fc.array(requests, { minLength: 10, maxLength: 20 }), (options, jobs) => {
    const cluster = createTestCluster(options);
    const { hardware, usage, selector, allNodes } = cluster;
    const running = [];
    for (const [index, resources] of jobs.entries()) {
      const details = createJobDetails(resources, hardware);
      if ('rejection' in details) continue;
      const request = createSelectionRequest(details, { partition: 0 }, hardware);
      const selection = selector.selectNodes(request, usage, allNodes, createOptions(index % 2));
      const cpus = selection?.countCpus();
      const allocation = selection?.allocate();
      check({ ...cluster, request, cpus, allocation });
      if (!selection) continue;
      usage.allocate(allocation);
      running.push(allocation);
      placedCount++;
    }
    checkFinalState?.(cluster, running);
  });
  await fc.assert(property, {
    numRuns: Number(process.env.RUNS ?? 150),
    seed: Number(process.env.PROPERTY_SEED ?? 1004137273),
  });
  expect(placedCount).toBeGreaterThan(300);
}

test('mayFit is true for every job that fits, and stays true on an idle cluster', async () => {
  await forEachSelection(({ selector, request, usage, allNodes, hardware, allocation }) => {
    const mayFit = selector.mayFit(request, usage, allNodes);
    if (allocation) expect(mayFit).toBe(true);
    if (mayFit) expect(selector.mayFit(request, new NodeUsage(hardware), allNodes)).toBe(true);
  });
});

test('an allocation has only free resources, on nodes without a shortage', async () => {
  await forEachSelection(({ request, usage, allocation }) => {
    for (const { node, coresBySocket, memoryMiB, gpus } of allocation?.shares ?? []) {
      expect(coresBySocket.every((cores, socket) => cores <= usage.countFreeCoresOnSocket(node, socket))).toBe(true);
      expect(memoryMiB).toBeLessThanOrEqual(usage.getFreeMemoryMiB(node));
      expect(gpus.length).toBeLessThanOrEqual(usage.countFreeGpus(node));
      if (!request.hasGresTotal) expect(findNodeShortage(request, usage, node)).toBeUndefined();
    }
  });
});

test('every allocation matches the placement invariants of its request', async () => {
  await forEachSelection(({ request, hardware, cpus, allocation }) => {
    if (!allocation) return;
    expect(allocation.tres[CPU]).toBe(cpus);
    expect(cpus).toBe(request.fixedCpuCount || cpus);
    if (!request.hasFixedTres) return;
    const estimate = hardware.tres.createZeros();
    estimateTres(request, request.minNodes, cpus, estimate);
    expect(allocation.shares).toHaveLength(request.minNodes);
    if (request.hasFixedMemory) expect(allocation.tres[MEM]).toBe(estimate[MEM]);
  });
});

test('releasing all allocations restores the usage of an idle cluster', async () => {
  await forEachSelection(
    () => {},
    ({ usage, hardware }, running) => {
      const copy = usage.clone();
      for (const allocation of running) copy.release(allocation);
      expect(copy.equals(new NodeUsage(hardware))).toBe(true);
      expect(copy.equals(usage)).toBe(running.length === 0);
      expect(usage.idleNodes.count() < hardware.nodeCount).toBe(running.length > 0);
    },
  );
});

// Shards, MPS and MIG slices outside the scheduler's decisions, which the recordings `shard-*` cover.
import { describe, expect, test } from 'vitest';
import { exportScenario, idle, importScenario, run, show, why } from '../../src/index.ts';
import { readCluster } from '../live/support.ts';
import { loadText } from '../support/load.ts';

const createScenario = (node, ...requests) =>
  loadText(`
start: 2024-04-01T00:00
config: {DefMemPerCPU: 100}
nodes:
  g1: {CPUs: 16, RealMemory: 64000, ${node}}
partitions:
  gpu: {Nodes: g1, Default: YES}
jobs: [${requests.map((request) => `{user: ana, runtime: 1h, sbatch: "-t 60 ${request}"}`)}]
`);

const importFiles = (files) => loadText(importScenario([...files.keys()], { read: (path) => files.get(path) }).text);

describe('why', () => {
  test('names the job whose shard excludes a whole-GPU job', () => {
    const scenario = createScenario('Gres: "gpu:1,shard:4"', '--gres=shard:1', '', '--gres=gpu:1');
    const [result] = why(scenario, { jobs: [3], at: '1m' });
    expect(result).toMatchObject({
      conclusive: true,
      start: 3600,
      blockers: [{ resource: 'gres/gpu', heldBy: ['1'] }],
    });
  });

  test('finds that a job with more shards than one GPU has never starts, and reduces the count', () => {
    const [result] = why(createScenario('Gres: "gpu:2,shard:8"', '--gres=shard:6'), { jobs: [1], at: '1m' });
    expect(result).toMatchObject({ verdict: 'never', blockers: [{ resource: 'gres/shard', limit: 4, requested: 6 }] });
    expect(result.fixes[0].command).toContain('shard:4');
  });
});

test('a GPU with a shard in use is not idle, and sinfo lists the shards of each GPU', () => {
  const scenario = createScenario('Gres: "gpu:2,shard:9"', '--gres=shard:5');
  expect(idle(scenario, '1m')).toMatchObject({ free: 1, total: 2 });
  expect(show(scenario, '1m', ['sinfo', '-h', '-O', 'GresUsed:50'])).toContain('shard:5(0/4,5/5)');
});

test.for([
  { gres: 'gpu:2,shard:8', request: '--gres=shard:1', gpuHours: 1 / 4 },
  { gres: 'gpu:a100:1,gpu:1g.10gb:7', request: '--gres=gpu:a100:1', gpuHours: 1 },
  { gres: 'gpu:a100:1,gpu:1g.10gb:7', request: '--gres=gpu:1g.10gb:2', gpuHours: 2 / 7 },
])('counts $request as its fraction of 2 whole GPUs in $gres', ({ gres, request, gpuHours }) => {
  const { all } = run(createScenario(`Gres: "${gres}"`, request)).summary;
  expect(all.gpuHours).toBeCloseTo(gpuHours);
  expect(all.gpuUtilisation).toBeCloseTo(gpuHours / 2);
});

test('rejects GpuShares whose sum differs from Gres', () => {
  expect(() => createScenario('Gres: "gpu:t4:2,shard:8", GpuShares: [4, 2]')).toThrow(/sum to shard:8 of Gres, got 6/);
});

describe('gres.conf', () => {
  const files = new Map([
    ['slurm.conf', 'NodeName=g1 CPUs=4 Gres=gpu:t4:3,mps:300\nPartitionName=gpu Nodes=g1 Default=YES\n'],
    [
      'gres.conf',
      `Name=gpu Type=t4 File=/dev/nvidia[0-2]
Name=mps Count=300 File=/dev/nvidia[1-2] Flags=all_sharing\n`,
    ],
  ]);
  const expected = { caveats: [], config: { OneSharingGres: ['none'] }, nodes: [{ GpuShares: [0, 150, 150] }] };

  test('gives the count of each GPU and the sharing flag', () => {
    expect(importFiles(files)).toMatchObject(expected);
  });

  test('is exported with both', () => {
    expect(importFiles(exportScenario(importFiles(files)).files)).toMatchObject(expected);
  });
});

test('a live cluster gives the shards that each job holds on each GPU', async () => {
  const scenario = await readCluster('24.11', {
    'scontrol-show-node.txt': (text) =>
      text
        .replaceAll(/^ +Gres=gpu.*/gm, '$&,shard:a100:8(S:0),shard:v100:6(S:1)')
        .replaceAll(/GresUsed=gpu.*/g, '$&,shard:a100:0(0/4,0/4),shard:v100:0(0/2,0/4)'),
    'scontrol-show-job.txt': (text) =>
      text.replace(' GRES=gpu:a100:2(IDX:0-1)', ' GRES=shard:a100:3(0/4,3/4,0/2,0/4),shard:v100:0(0/4,0/4,0/2,0/4)'),
  });
  expect(scenario.nodes.find(({ name }) => name === 'g2').GpuShares).toEqual([4, 4, 2, 4]);
  expect(show(scenario, undefined, ['sinfo', '-h', '-n', 'g2', '-O', 'GresUsed:150'])).toContain(
    'shard:a100:3(0/4,3/4)',
  );
});

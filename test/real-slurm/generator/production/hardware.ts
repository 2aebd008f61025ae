import type { NodeSettings, Settings } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';
import { countGpus, listNodeNames, type NodeGroup, type ProductionCluster } from './model.ts';

interface NodeModel {
  name: string;
  feature: string;
  coresPerSocket: number[];
  memoryMiB: number[];
  gpuCounts?: Record<string, number>[];
}

const CPU_MODELS: NodeModel[] = [
  { name: 'cn', feature: 'cascade', coresPerSocket: [14, 16, 20, 24], memoryMiB: [191000, 246000] },
  { name: 'amd', feature: 'milan', coresPerSocket: [32, 48, 64], memoryMiB: [256000, 512000] },
];
const HIGH_MEMORY_MODEL: NodeModel = { name: 'hm', feature: 'bigmem', coresPerSocket: [24, 32], memoryMiB: [1500000] };
const GPU_MODELS: NodeModel[] = [
  {
    name: 'gv',
    feature: 'volta',
    coresPerSocket: [16, 20],
    memoryMiB: [376000],
    gpuCounts: [{ v100: 2 }, { v100: 4 }],
  },
  {
    name: 'ga',
    feature: 'ampere',
    coresPerSocket: [24, 32],
    memoryMiB: [512000],
    gpuCounts: [{ a100: 4 }, { a100: 8 }],
  },
  {
    name: 'gh',
    feature: 'hopper',
    coresPerSocket: [48, 56],
    memoryMiB: [2000000],
    gpuCounts: [{ h100: 4 }, { h100: 8 }],
  },
  { name: 'gl', feature: 'ada', coresPerSocket: [16, 32], memoryMiB: [256000], gpuCounts: [{ l40s: 3 }, { l40s: 4 }] },
];
const MIG_MODEL: NodeModel = {
  name: 'mig',
  feature: 'sliced',
  coresPerSocket: [24, 32],
  memoryMiB: [512000],
  gpuCounts: [{ '1g.10gb': 4, '2g.20gb': 2, '3g.40gb': 2 }, { a100: 2, '3g.40gb': 4 }, { '1g.10gb': 14 }],
};
const SOCKET_COUNT = 2;

function createGroup(random: SeededRandom, model: NodeModel, nodeCount: number): NodeGroup {
  const nodeNames = Array.from({ length: nodeCount }, (_, index) => model.name + `${index + 1}`.padStart(2, '0'));
  const threadsPerCore = random.hasFeature('threads', 0.3) && random.nextBoolean(0.8) ? 2 : 1;
  return {
    name: model.name,
    hostlist: nodeCount > 1 ? `${model.name}[01-${nodeNames[nodeCount - 1].slice(-2)}]` : nodeNames[0],
    nodeNames,
    cpuCount: SOCKET_COUNT * random.pick(model.coresPerSocket) * threadsPerCore,
    threadsPerCore,
    memoryMiB: random.pick(model.memoryMiB),
    gpuCounts: random.pick(model.gpuCounts ?? [{}]),
    feature: model.feature,
    hasScratch: random.hasFeature('scratch', 0.2),
  };
}

/** Generates 12 to 48 nodes. Small clusters are more likely, because each node costs the recorder a slurmd. */
export function generateGroups(random: SeededRandom): NodeGroup[] {
  const nodeCount = Math.min(random.nextInt(12, 48), random.nextInt(12, 48), random.nextInt(12, 60));
  const largeModels = [
    ...CPU_MODELS.slice(0, random.nextInt(1, 2)),
    ...random.sample(GPU_MODELS, random.pick([0, 1, 2, 2, 3, 3])),
  ];
  const smallModels = [
    ...(random.hasFeature('high-memory', 0.4) ? [HIGH_MEMORY_MODEL] : []),
    ...(random.hasFeature('mig', 0.35) ? [MIG_MODEL] : []),
  ];
  const smallGroups = smallModels.map((model) => createGroup(random, model, random.nextInt(1, 2)));
  const nodeCounts = largeModels.map(() => 1);
  const extraCount = nodeCount - listNodeNames(smallGroups).length - largeModels.length;
  for (let index = 0; index < extraCount; index++) {
    nodeCounts[random.nextBoolean(0.2) ? 0 : random.nextInt(0, largeModels.length - 1)]++;
  }
  return [...largeModels.map((model, index) => createGroup(random, model, nodeCounts[index])), ...smallGroups];
}

function generateNodeSettings(random: SeededRandom, group: NodeGroup, groupIndex: number): NodeSettings {
  const coresPerSocket = group.cpuCount / group.threadsPerCore / SOCKET_COUNT;
  const gpuIndices = Array.from({ length: countGpus(group) }, (_, index) => index);
  const gres = Object.entries(group.gpuCounts).map(([type, count]) => `gpu:${type}:${count}`);
  if (group.hasScratch) gres.push('lscratch:800');
  const settings: NodeSettings = {
    CPUs: group.cpuCount,
    Sockets: SOCKET_COUNT,
    CoresPerSocket: coresPerSocket,
    ThreadsPerCore: group.threadsPerCore,
    RealMemory: group.memoryMiB,
    Features: group.feature,
  };
  if (gres.length) settings.Gres = gres.join();
  if (gpuIndices.length && random.hasFeature('gpu-sockets', 0.4)) {
    settings.GpuCores = gpuIndices.map((index) => {
      const firstCore = Math.floor((index * SOCKET_COUNT) / gpuIndices.length) * coresPerSocket;
      return `${firstCore}-${firstCore + coresPerSocket - 1}`;
    });
  }
  if (random.hasFeature('weights', 0.5)) settings.Weight = 10 * (groupIndex + 1);
  if (random.hasFeature('mem-spec', 0.1)) settings.MemSpecLimit = 4096;
  if (random.hasFeature('core-spec', 0.05)) settings.CoreSpecCount = 2;
  return settings;
}

export function generateNodes({ random, groups }: ProductionCluster): Record<string, NodeSettings> {
  return Object.fromEntries(groups.map((group, index) => [group.hostlist, generateNodeSettings(random, group, index)]));
}

export function generateSwitches({ random, groups }: ProductionCluster): Record<string, Settings> {
  if (!random.hasFeature('topology', 0.2)) return {};
  const nodeNames = listNodeNames(groups);
  const leafSize = random.pick([4, 6, 8]);
  const leaves: Record<string, Settings> = {};
  for (let index = 1; nodeNames.length; index++)
    leaves[`leaf${index}`] = { Nodes: nodeNames.splice(0, leafSize).join() };
  return { ...leaves, spine: { Switches: Object.keys(leaves).join() } };
}

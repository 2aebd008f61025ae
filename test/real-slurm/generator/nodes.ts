import type { NodeSettings, Settings } from '../scenario.ts';
import { type GeneratedCluster, listNodeNames, type NodeGroup } from './cluster.ts';
import type { SeededRandom } from './seeded-random.ts';

const MODELS = [
  { prefix: 'g', gpuType: 'a100', feature: 'milan' },
  { prefix: 'c', gpuType: undefined, feature: 'skylake' },
  { prefix: 'v', gpuType: 'v100', feature: 'cascade' },
];

function generateGpuSettings(random: SeededRandom, group: NodeGroup, sockets: number, cores: number): NodeSettings {
  const gpus = Array.from({ length: group.gpus }, (_, index) => index);
  const countPerType = group.gpus / Math.max(1, group.gpuTypes.length);
  const settings: NodeSettings = {
    Gres: group.gpuTypes.map((type) => `gpu:${type}:${countPerType}`).join() || `gpu:${countPerType}`,
  };
  if (random.hasFeature('gpu-sockets') && sockets > 1) {
    const getFirstCore = (gpu: number): number => Math.floor((gpu * sockets) / group.gpus) * cores;
    settings.GpuCores = gpus.map((gpu) => `${getFirstCore(gpu)}-${getFirstCore(gpu) + cores - 1}`);
  }
  if (random.hasFeature('gpu-links', 0.08)) {
    settings.GpuLinks = gpus.map((a) => gpus.map((b) => (a === b ? -1 : a >> 1 === b >> 1 ? 2 : 0)).join());
  }
  return settings;
}

function generateGroup(random: SeededRandom, model: (typeof MODELS)[number], count: number): [NodeGroup, NodeSettings] {
  const sockets = random.pick([1, 2, 2, 2]);
  const cores = random.pick([4, 6, 8, 8, 12, 16]);
  const threads = random.hasFeature('threads', 0.25) && random.nextBoolean(0.8) ? 2 : 1;
  const gpuType = random.hasFeature('gpus', 0.85) ? model.gpuType : undefined;
  const group: NodeGroup = {
    hostlist: count > 1 ? `${model.prefix}[1-${count}]` : `${model.prefix}1`,
    names: Array.from({ length: count }, (_, index) => `${model.prefix}${index + 1}`),
    cpus: sockets * cores * threads,
    memoryMiB: sockets * cores * random.pick([4000, 4000, 8000, 16000]),
    gpus: gpuType ? random.pick([2, 4, 4, 4, 8]) : 0,
    gpuTypes:
      gpuType && random.hasFeature('gpu-types', 0.7)
        ? [gpuType, ...(random.usesFeature('mixed-gpus', 0.6) ? ['t4'] : [])]
        : [],
    features: random.hasFeature('features', 0.2) ? [model.feature, ...(random.nextBoolean(0.6) ? ['ib'] : [])] : [],
    hasMic: !gpuType && random.hasFeature('other-gres'),
  };
  const settings: NodeSettings = {
    CPUs: group.cpus,
    Sockets: sockets,
    CoresPerSocket: cores,
    ThreadsPerCore: threads,
    RealMemory: group.memoryMiB,
    ...(group.gpus ? generateGpuSettings(random, group, sockets, cores) : {}),
  };
  if (group.hasMic) settings.Gres = 'mic:2';
  if (group.features.length) settings.Features = group.features.join();
  if (random.hasFeature('weights', 0.25)) settings.Weight = random.pick([1, 10, 20, 50]);
  if (random.hasFeature('core-spec', 0.05)) settings.CoreSpecCount = random.pick([1, 2]);
  if (model.prefix === 'v' && random.hasFeature('drained-from-start', 0.1)) settings.State = 'DRAIN';
  if (random.hasFeature('mem-spec', 0.05)) settings.MemSpecLimit = random.pick([1000, 4000]);
  return [group, settings];
}

export function generateNodes(cluster: GeneratedCluster): Record<string, NodeSettings> {
  const { random } = cluster;
  const models = MODELS.slice(0, random.pick([1, 1, 2, 2, 3]));
  const maxCount = Math.floor((random.hasFeature('topology') ? 9 : 6) / models.length);
  const generated = models.map((model) =>
    generateGroup(random, model, random.nextInt(Math.ceil(maxCount / 2), maxCount)),
  );
  cluster.groups = generated.map(([group]) => group);
  return Object.fromEntries(generated.map(([group, settings]) => [group.hostlist, settings]));
}

export function generateSwitches(cluster: GeneratedCluster): Record<string, Settings> {
  if (!cluster.random.hasFeature('topology')) return {};
  const unassigned = listNodeNames(cluster);
  const switches: Record<string, Settings> = {};
  for (let leaf = 1; unassigned.length; leaf++) {
    switches[`leaf${leaf}`] = { Nodes: unassigned.splice(0, cluster.random.nextInt(2, 4)).join() };
  }
  return { ...switches, spine: { Switches: Object.keys(switches).join() } };
}

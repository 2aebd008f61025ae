// Shards or MPS on the GPU nodes, with jobs, limits and billing weights that use them.
import type { NodeSettings, Scenario } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

const GPU_OPTIONS = / ?--(?:gres=gpu|gpus|cpus-per-gpu|mem-per-gpu|ntasks-per-gpu)\S*/g;

/** `unitsPerGpu` is the largest count of one GPU. */
function addSharedGresToNode(node: NodeSettings, name: string, unitsPerGpu: number, random: SeededRandom): void {
  const entries = [...`${node.Gres}`.matchAll(/gpu(:[a-z]\w*)?:(\d+)/g)];
  const gpuCount = entries.reduce((sum, [, , count]) => sum + Number(count), 0);
  if (random.hasFeature('unequal-shares', 0.25)) {
    const counts = Array.from({ length: gpuCount }, (_, gpu) => unitsPerGpu * (gpu ? random.pick([0, 0.5, 1]) : 1));
    node.GpuShares = counts.map(String);
    node.Gres += `,${name}:${counts.reduce((sum, count) => sum + count)}`;
  } else if (random.hasFeature('typed-shares', 0.4))
    for (const [, type = '', count] of entries) node.Gres += `,${name}${type}:${Number(count) * unitsPerGpu}`;
  else node.Gres += `,${name}:${gpuCount * unitsPerGpu - random.pick([0, 0, 1])}`;
}

function addSharedGresPolicy(scenario: Scenario, name: string, unitsPerGpu: number, random: SeededRandom): void {
  scenario.config ??= {};
  const { config } = scenario;
  const append = (list: unknown, item: string): string => (list ? `${list},${item}` : item);
  if (config.AccountingStorageTRES) config.AccountingStorageTRES += `,gres/${name}`;
  for (const flag of ['LL_SHARED_GRES', 'MULTIPLE_SHARING_GRES_PJ'].filter((flag) => random.hasFeature(flag, 0.25)))
    config.SelectTypeParameters = append(config.SelectTypeParameters ?? 'CR_Core_Memory', flag);
  if (random.hasFeature('sharing-flag', 0.15)) config.OneSharingGres = 'shard';
  for (const partition of Object.values(scenario.partitions)) {
    if (!random.hasFeature('shared-billing', 0.3)) continue;
    partition.TRESBillingWeights = append(partition.TRESBillingWeights ?? 'CPU=1', `GRES/${name}=${8 / unitsPerGpu}`);
  }
  if (!random.hasFeature('shared-limit', 0.35)) return;
  scenario.qos = { normal: {}, ...scenario.qos };
  const qos = random.pick(Object.values(scenario.qos));
  const limit = random.pick(['MaxTRESPerUser', 'GrpTRES', 'MaxTRESPerJob']);
  qos[limit] = append(qos[limit], `gres/${name}=${unitsPerGpu * random.nextInt(1, 3)}`);
}

export function addSharedGres(scenario: Scenario, random: SeededRandom): void {
  const gpuNodes = Object.values(scenario.nodes).filter(({ Gres }) => `${Gres}`.startsWith('gpu'));
  if (gpuNodes.length === 0 || scenario.config?.SelectType === 'select/linear') return;
  const name = random.hasFeature('mps', 0.3) ? 'mps' : 'shard';
  const unitsPerGpu = name === 'mps' ? 100 : random.pick([4, 8]);
  for (const [index, node] of gpuNodes.entries())
    if (index === 0 || random.nextBoolean(0.6)) addSharedGresToNode(node, name, unitsPerGpu, random);
  addSharedGresPolicy(scenario, name, unitsPerGpu, random);
  for (const job of scenario.jobs) {
    if (!job.sbatch.match(GPU_OPTIONS) || random.nextBoolean(0.4)) continue;
    const type = job.sbatch.match(/[=:]([a-z]+\d+):\d/)?.[1];
    const fraction = random.usesFeature('multi-gpu-shares', 0.2) ? 1.5 : random.pick([0.25, 0.25, 0.5, 0.75, 1]);
    const gres = `${name}${type ? `:${type}` : ''}`;
    const option = job.sbatch.includes('--gpus-per-task')
      ? `--tres-per-task=gres/${gres}=${unitsPerGpu / 4}`
      : `--gres=${gres}:${unitsPerGpu * fraction}`;
    job.sbatch = `${job.sbatch.replace(GPU_OPTIONS, '')} ${option}`.trim();
  }
}

// topology/block. Adds nodes, so that there are several blocks, and jobs that span them.
import { DEFAULT_RELEASE, type Scenario } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';

const BLOCK_NODE_CPUS = 8;

/** The hostlists of the generators are names and single ranges, such as `g[1-4]` or `c[01-12]`. */
function expandHostlist(hostlist: string): string[] {
  const [, prefix, first, last] = /^(.*)\[(\d+)-(\d+)\]$/.exec(hostlist) ?? [];
  if (prefix === undefined) return [hostlist];
  const formatName = (offset: number): string => prefix + `${Number(first) + offset}`.padStart(first.length, '0');
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, offset) => formatName(offset));
}

function generateSegmentOptions(random: SeededRandom, nodeCount: number, release: string): string[] {
  if (!random.hasFeature('segments', 0.8) || random.nextBoolean(0.5)) return [];
  const sizes = Array.from({ length: nodeCount + 1 }, (_, index) => index + 1);
  const size = random.pick(random.nextBoolean(0.9) ? sizes.filter((divisor) => nodeCount % divisor === 0) : sizes);
  const flags = release >= '25.11' ? ['--spread-segments', '--consolidate-segments'] : [];
  return [`--segment=${size}`, ...flags.filter(() => random.nextBoolean(0.25))];
}

function generateRackRequest(random: SeededRandom, names: readonly string[], release: string): string {
  const nodeCount = random.nextInt(1, random.pick([2, 4, Math.ceil(names.length * 0.7)]));
  const taskCount = random.pick([2, 4, BLOCK_NODE_CPUS]);
  const size = random.pick([
    `-N ${nodeCount} --exclusive`,
    `-N ${nodeCount} --gres=gpu:4`,
    `-N ${nodeCount} --gpus-per-node=2 -c ${taskCount}`,
    `-N ${nodeCount} --ntasks-per-node=${taskCount}`,
    `-N ${nodeCount} -n ${nodeCount * taskCount}`,
    `-N ${nodeCount} --gpus=${nodeCount * random.pick([2, 4])}`,
    `-N ${nodeCount}-${nodeCount + 2} --exclusive`,
    `-n ${nodeCount * taskCount}`,
  ]);
  const nodeList = random.usesFeature('block-nodelist', 0.3)
    ? [`-w ${random.sample(names, random.nextInt(1, nodeCount)).join()}`]
    : [];
  return ['-p rack --mem=1G', size, ...nodeList, ...generateSegmentOptions(random, nodeCount, release)].join(' ');
}

export function addBlocks(scenario: Scenario, random: SeededRandom): void {
  random.hasFeature('blocks', 1);
  const baseSize = random.nextInt(2, 4);
  const otherNames = [...new Set(Object.keys(scenario.nodes).flatMap(expandHostlist))];
  const rackCount = baseSize * random.nextInt(2, baseSize === 2 ? 7 : 4);
  const rackNames = expandHostlist(`r[1-${rackCount}]`);
  const hardware = { CPUs: BLOCK_NODE_CPUS, RealMemory: 32000, Gres: 'gpu:4' };
  const lightCount = random.hasFeature('block-weights', 0.25) ? random.nextInt(2, rackCount - 2) : rackCount;
  scenario.nodes[`r[1-${lightCount}]`] = hardware;
  if (lightCount < rackCount) scenario.nodes[`r[${lightCount + 1}-${rackCount}]`] = { ...hardware, Weight: 5 };
  scenario.partitions.rack = { Nodes: `r[1-${rackCount}]` };

  const names = [...(random.hasFeature('nodes-outside-blocks', 0.3) ? [] : otherNames), ...rackNames];
  const unassigned = random.hasFeature('shuffled-blocks', 0.2) ? random.sample(names, names.length) : names;
  scenario.switches = undefined;
  scenario.blocks = {};
  for (let index = 1; unassigned.length > 0; index++) {
    const size = unassigned.length < 2 * baseSize ? unassigned.length : baseSize;
    scenario.blocks[`block${index}`] = { Nodes: unassigned.splice(0, size).join() };
  }
  if (random.hasFeature('block-sizes', 0.7))
    scenario.block_sizes = [1, 2, 4, 8]
      .filter((width) => width === 1 || random.nextBoolean(0.5))
      .map((width) => width * baseSize)
      .join();

  // A job of the rack partition keeps the options that do not select nodes.
  const keptOption = /(?:-[tAqJ] |--(?:time|time-min|account|qos|array|dependency|nice|begin)=)\S+/g;
  for (const job of scenario.jobs.filter(() => random.nextBoolean(0.6))) {
    const request = generateRackRequest(random, rackNames, scenario.slurm ?? DEFAULT_RELEASE);
    job.sbatch = [request, ...(job.sbatch.match(keptOption) ?? [])].join(' ');
  }
}

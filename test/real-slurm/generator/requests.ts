// A job's resource request, in the many forms that sbatch accepts.
import type { GeneratedCluster, NodeGroup, Partition } from './cluster.ts';

/** The intended size of a job, before it is formatted as options. */
interface Size {
  group: NodeGroup;
  nodes: number;
  cpusPerNode: number;
  gpusPerNode: number;
}

function generateCpuOptions({ random }: GeneratedCluster, { nodes, cpusPerNode }: Size): string {
  const perTask = random.pick([2, 4].filter((count) => cpusPerNode % count === 0).concat(1));
  const tasksPerNode = cpusPerNode / perTask;
  const threaded = perTask > 1 ? ` -c ${perTask}` : '';
  if (random.usesFeature('node-ranges'))
    return `-N ${nodes}-${nodes + random.nextInt(1, 2)} ${random.pick([`-n ${nodes * cpusPerNode}`, `--ntasks-per-node=${cpusPerNode}`])}`;
  if (random.usesFeature('mincpus', 0.1)) return `-N ${nodes} --mincpus=${cpusPerNode}`;
  return random.pick([
    `-n ${nodes * tasksPerNode}${threaded}`,
    `-N ${nodes} -n ${nodes * tasksPerNode}${threaded}`,
    `-N ${nodes} --ntasks-per-node=${tasksPerNode}${threaded}`,
    nodes > 1 ? `-n ${nodes * tasksPerNode} --ntasks-per-node=${tasksPerNode}${threaded}` : `-n 1 -c ${cpusPerNode}`,
    nodes > 1 ? `-N ${nodes} -c ${cpusPerNode}` : `-c ${cpusPerNode}`,
  ]);
}

function generateGpuOptions(cluster: GeneratedCluster, size: Size): string {
  const { random } = cluster;
  const { group, nodes, gpusPerNode } = size;
  const type =
    group.gpuTypes.length && random.hasFeature('typed-requests', 0.4) && random.nextBoolean(0.5)
      ? `${random.pick(group.gpuTypes)}:`
      : '';
  const total = nodes * gpusPerNode;
  const perGpu = Math.max(1, Math.floor(size.cpusPerNode / gpusPerNode / random.pick([1, 2])));
  const nodeOption = nodes > 1 || random.nextBoolean(0.3) ? `-N ${nodes} ` : '';
  if (random.hasFeature('gpus-total', 0.25) && random.nextBoolean(0.4)) {
    return `${random.pick(['', nodeOption])}--gpus=${type}${total}${random.pick(['', ` -n ${total} -c ${perGpu}`, ` --cpus-per-gpu=${perGpu}`])}`;
  }
  if (random.usesFeature('gpus-per-task', 0.4))
    return `${random.pick(['', nodeOption])}-n ${total} --gpus-per-task=${type}1 -c ${perGpu}`;
  if (random.usesFeature('ntasks-per-gpu', 0.15))
    return `--gpus=${type}${total} --ntasks-per-gpu=${random.nextInt(1, 2)}`;
  const gpus = random.usesFeature('gpus-per-node', 0.5)
    ? `--gpus-per-node=${type}${gpusPerNode}`
    : `--gres=gpu:${type}${gpusPerNode}`;
  if (random.usesFeature('cpus-per-gpu', 0.4)) return `${nodeOption}${gpus} --cpus-per-gpu=${perGpu}`;
  return random.pick([
    `${nodeOption}${gpus}`,
    `${nodeOption}${gpus} -c ${perGpu * gpusPerNode}`,
    `-N ${nodes} --ntasks-per-node=${gpusPerNode} -c ${perGpu} ${gpus}`,
    `${generateCpuOptions(cluster, size)} ${gpus}`,
  ]);
}

function generateMemoryOption({ random }: GeneratedCluster, { group, cpusPerNode, gpusPerNode }: Size): string {
  const perCpu = Math.floor((group.memoryMiB / group.cpus) * random.pick([0.25, 0.5, 0.5, 1, 1, 2]));
  if (gpusPerNode && random.usesFeature('mem-per-gpu', 0.6))
    return `--mem-per-gpu=${Math.floor(group.memoryMiB / group.gpus / random.pick([1, 2]))}`;
  if (random.usesFeature('all-memory', 0.15)) return '--mem=0';
  if (random.nextBoolean(0.4) && perCpu * cpusPerNode <= group.memoryMiB) return `--mem-per-cpu=${perCpu}`;
  return `--mem=${Math.ceil(Math.min(group.memoryMiB * 0.85, perCpu * cpusPerNode) / 1024)}G`;
}

function* generatePlacementOptions(
  { random, groups }: GeneratedCluster,
  partition: Partition,
  { group, nodes, gpusPerNode }: Size,
): Generator<string> {
  const names = group.names.filter((name) => partition.nodeNames.includes(name));
  if (random.hasFeature('exclusive', 0.3) && random.nextBoolean(0.2)) yield '--exclusive';
  else if (random.hasFeature('exclusive-user') && random.nextBoolean(0.3)) yield '--exclusive=user';
  if (random.usesFeature('nodelist')) yield `-w ${random.sample(names, random.nextInt(1, nodes)).sort().join()}`;
  else if (random.usesFeature('exclude')) yield `-x ${random.pick(partition.nodeNames)}`;
  if (group.features.length && random.nextBoolean(0.35)) {
    const [own, other] = [group.features[0], random.pick(groups).features[0]];
    const constraint = random.pick([
      own,
      own,
      group.features.join('&'),
      `${own}|${other}`,
      own === other ? own : `[${own}|${other}]`,
    ]);
    yield random.hasFeature('prefer', 0.3) && random.nextBoolean(0.5) ? `--prefer=${own}` : `-C '${constraint}'`;
  }
  if (random.hasFeature('threads') && random.hasFeature('nomultithread', 0.4) && random.nextBoolean(0.25))
    yield random.pick(['--hint=nomultithread', '--threads-per-core=1']);
  if (gpusPerNode && random.hasFeature('gpu-sockets') && random.nextBoolean(0.15)) yield '--gres-flags=enforce-binding';
  if (nodes > 1 && random.hasFeature('contiguous', 0.04) && random.nextBoolean(0.4)) yield '--contiguous';
  if (nodes > 1 && random.hasFeature('spread', 0.04) && random.nextBoolean(0.4)) yield '--spread-job';
  if (nodes > 1 && random.hasFeature('topology') && random.hasFeature('switches', 0.25) && random.nextBoolean(0.5))
    yield `--switches=1@${random.nextInt(2, 5)}:00`;
  if (random.hasFeature('node-ranges') && random.nextBoolean(0.05)) yield '--use-min-nodes';
  if (random.hasFeature('threads') && random.hasFeature('ntasks-per-core', 0.1) && random.nextBoolean(0.2))
    yield '--ntasks-per-core=1';
  if (group.hasMic && random.nextBoolean(0.4)) yield `--gres=mic:${random.nextInt(1, 2)}`;
}

export function generateResources(cluster: GeneratedCluster, partition: Partition): string[] {
  const { random } = cluster;
  const group = random.pick(partition.groups);
  const available = group.names.filter((name) => partition.nodeNames.includes(name)).length;
  const excessCount = random.usesFeature('impossible', 0.1) ? 2 : 0;
  const nodes = random.nextBoolean(0.7) ? 1 : random.nextInt(Math.min(2, available), available + excessCount);
  const nodeFraction = random.pick([0.125, 0.25, 0.25, 0.5, 0.5, 0.75, 1, 1]);
  const size: Size = {
    group,
    nodes,
    cpusPerNode:
      Math.ceil(group.cpus * nodeFraction) +
      (random.usesFeature('odd-cpus', 0.4) && nodeFraction < 1 ? 1 : excessCount),
    gpusPerNode: random.nextBoolean(0.75) ? Math.ceil(group.gpus * nodeFraction) : 0,
  };
  const amounts = size.gpusPerNode ? generateGpuOptions(cluster, size) : generateCpuOptions(cluster, size);
  // slurmctld 24.11 crashes on a total of GPUs that is to be spread.
  const isSafe = (option: string): boolean => option !== '--spread-job' || !/--gpus(=|-per-task)/.test(amounts);
  return [
    amounts,
    ...(random.hasFeature('memory-requests', 0.6) && random.nextBoolean(0.6)
      ? [generateMemoryOption(cluster, size)]
      : []),
    ...[...generatePlacementOptions(cluster, partition, size)].filter(isSafe),
  ];
}

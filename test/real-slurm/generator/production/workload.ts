// Users resubmit a few scripts: singly, in bursts, as dependency chains and as arrays.
import { duration, type Job } from '../../scenario.ts';
import type { SeededRandom } from '../seeded-random.ts';
import { countGpus, listNodeNames, type ProductionCluster, type SubmitTarget } from './model.ts';

interface JobScript {
  user: string;
  options: string;
  timeLimitMin: number;
  /** The approximate size of the allocation, in nodes. */
  nodeEquivalent: number;
}

type ResourceRequest = Pick<JobScript, 'options' | 'nodeEquivalent'>;

const TIME_LIMITS_MIN = [15, 30, 60, 120, 240, 480, 720, 1440, 2880, 10080];

function generateGpuRequest(random: SeededRandom, { group, maxNodeCount }: SubmitTarget): ResourceRequest {
  const [type, typeCount] = random.pick(Object.entries(group.gpuCounts));
  const isTyped = group.name === 'mig' || random.nextBoolean(0.5);
  const prefix = isTyped ? `${type}:` : '';
  const nodeCount = maxNodeCount > 1 && random.nextBoolean(0.25) ? random.nextInt(2, Math.min(4, maxNodeCount)) : 1;
  const gpusPerNode = nodeCount > 1 ? typeCount : Math.min(typeCount, random.pick([1, 1, 2, 2, 4, 8]));
  const fraction = gpusPerNode / countGpus(group);
  const cpusPerGpu = Math.max(1, Math.floor(group.cpuCount / countGpus(group) / random.pick([1, 1, 2, 4])));
  const gpuCount = nodeCount * gpusPerNode;
  const options = [
    random.pick([
      `-N ${nodeCount} --gres=gpu:${prefix}${gpusPerNode} -c ${cpusPerGpu * gpusPerNode}`,
      `-N ${nodeCount} --gres=gpu:${prefix}${gpusPerNode} --ntasks-per-node=${gpusPerNode} -c ${cpusPerGpu}`,
      `-N ${nodeCount} --gpus-per-node=${prefix}${gpusPerNode} --cpus-per-gpu=${cpusPerGpu}`,
      `${nodeCount > 1 ? `-N ${nodeCount} ` : ''}--gres=gpu:${prefix}${gpusPerNode}`,
      `--gpus=${prefix}${gpuCount}${random.pick(['', ` --cpus-per-gpu=${cpusPerGpu}`])}`,
      `-n ${gpuCount} --gpus-per-task=${prefix}1 -c ${cpusPerGpu}`,
    ]),
  ];
  const memoryGiB = Math.floor((group.memoryMiB * fraction * random.pick([0.25, 0.5, 0.9])) / 1024);
  if (random.nextBoolean(0.6)) options.push(`--mem=${memoryGiB}G`);
  else if (random.nextBoolean(0.25)) options.push(`--mem-per-gpu=${Math.floor(memoryGiB / gpusPerNode)}G`);
  if (!isTyped && random.nextBoolean(0.3)) options.push(`-C ${group.feature}`);
  if (nodeCount > 1 && random.nextBoolean(0.3)) options.push('--exclusive');
  if (random.hasFeature('gpu-sockets') && random.nextBoolean(0.08)) options.push('--gres-flags=enforce-binding');
  return { options: options.join(' '), nodeEquivalent: nodeCount * fraction };
}

function generateMpiRequest(random: SeededRandom, { group, maxNodeCount }: SubmitTarget): ResourceRequest {
  const nodeCount = random.nextInt(2, Math.max(2, Math.ceil(maxNodeCount * 0.6)));
  const coreCount = group.cpuCount / group.threadsPerCore;
  const options = random.pick([
    `-N ${nodeCount} --ntasks-per-node=${coreCount}`,
    `-N ${nodeCount} --ntasks-per-node=2 -c ${group.cpuCount / 2}`,
    `-N ${nodeCount} -n ${nodeCount * coreCount}`,
    `-N ${nodeCount} --exclusive${random.pick(['', ' --mem=0'])}`,
    `-n ${nodeCount * coreCount}${random.pick(['', ' --mem-per-cpu=1G'])}`,
  ]);
  const constraint = random.nextBoolean(0.3) ? ` -C ${group.feature}` : '';
  return { options: options + constraint, nodeEquivalent: nodeCount };
}

function generateSingleNodeRequest(random: SeededRandom, { group }: SubmitTarget): ResourceRequest {
  const cpuCount = Math.min(group.cpuCount, random.pick([1, 4, 8, 16, 16, 24, 32, 32, 64]));
  const memoryFraction = random.pick(cpuCount < 16 ? [0.24, 0.45, 0.6] : [0.05, 0.12, 0.24, 0.45, 0.9]);
  const memoryGiB = Math.floor((group.memoryMiB * memoryFraction) / 1024);
  const options = [
    random.pick([`-c ${cpuCount}`, `-c ${cpuCount}`, `-N 1 -n ${cpuCount}`]),
    random.nextBoolean(0.75) ? `--mem=${memoryGiB}G` : `--mem-per-cpu=${Math.floor((memoryGiB * 512) / cpuCount)}`,
  ];
  if (group.hasScratch && random.nextBoolean(0.5)) options.push(`--gres=lscratch:${random.pick([200, 400])}`);
  if (random.hasFeature('licenses') && random.nextBoolean(0.3)) options.push(`-L matlab:${random.nextInt(1, 2)}`);
  if (options[1].startsWith('--mem=') && random.nextBoolean(0.1)) options.push('--exclusive');
  if (group.threadsPerCore > 1 && cpuCount <= 24 && random.nextBoolean(0.1)) options.push('--hint=nomultithread');
  return { options: options.join(' '), nodeEquivalent: Math.max(memoryFraction, cpuCount / group.cpuCount) };
}

function generateScript({ random, accountByUser }: ProductionCluster, target: SubmitTarget): JobScript {
  const users = [...accountByUser].filter(([, account]) => (target.account ?? account) === account);
  const [user] = random.pick(users);
  const isGpuJob = countGpus(target.group) > 0 && (target.partitions[0].startsWith('gpu') || random.nextBoolean(0.85));
  const isMpiJob = !isGpuJob && target.maxNodeCount > 1 && random.nextBoolean(0.4);
  const generateCpuRequest = isMpiJob ? generateMpiRequest : generateSingleNodeRequest;
  const request = (isGpuJob ? generateGpuRequest : generateCpuRequest)(random, target);
  const timeLimitMin = random.pick(TIME_LIMITS_MIN.filter((limit) => limit <= target.maxTimeMin));
  const options = [`-p ${target.partitions.join()}`, request.options];
  if (target.qos) options.push(`-q ${target.qos}`);
  if (random.nextBoolean(0.9)) options.push(`-t ${timeLimitMin}`);
  if (isMpiJob && random.hasFeature('topology') && random.nextBoolean(0.2)) options.push('--switches=1@5:00');
  if (random.usesFeature('no-requeue', 0.3)) options.push('--no-requeue');
  if (random.usesFeature('time-min', 0.2)) options.push('--time-min=10');
  if (random.usesFeature('exclude', 0.2)) options.push(`-x ${random.pick(target.group.nodeNames)}`);
  if (random.usesFeature('singleton', 0.1)) options.push('-J train -d singleton');
  if (random.usesFeature('nice', 0.2)) options.push('--nice=1000');
  return { user, options: options.join(' '), timeLimitMin, nodeEquivalent: request.nodeEquivalent };
}

function generateArrayOption(random: SeededRandom, { nodeEquivalent }: JobScript): string {
  const taskCount = random.pick([6, 12, 20, 50, 100, 400]);
  // The recorder pays for each task that starts, so a large array of small tasks is always throttled.
  const isThrottled = random.nextBoolean(0.3) || (taskCount > 12 && nodeEquivalent < 0.4);
  return ` --array=1-${taskCount}${isThrottled ? `%${random.pick([2, 4, 8])}` : ''}`;
}

/** Appends one submission pattern to `jobs`, and returns its approximate size in nodes. */
function appendSubmissions(random: SeededRandom, jobs: Job[], script: JobScript, submitMin: number): number {
  const appendJob = (extraOptions = '', minRuntimeMin = 3): void => {
    const hasFailed = minRuntimeMin <= 3 && random.nextBoolean(0.1);
    const maxRuntimeMin = Math.min(70, Math.ceil(script.timeLimitMin * 1.1));
    const runtimeMin = hasFailed ? random.nextInt(1, 3) : random.nextInt(minRuntimeMin, maxRuntimeMin);
    jobs.push({
      id: jobs.length + 1,
      at: duration(submitMin * 60),
      user: script.user,
      runtime: duration(runtimeMin * 60),
      sbatch: script.options + extraOptions,
      ...(hasFailed && { exit_code: 1 }),
    });
  };
  const pattern = random.pick(['single', 'single', 'single', 'single', 'burst', 'burst', 'chain', 'array']);
  if (pattern === 'array' && script.nodeEquivalent <= 1) {
    appendJob(generateArrayOption(random, script), 15);
    if (random.nextBoolean(0.3)) appendJob(` -d ${random.pick(['afterok', 'afterany'])}:${jobs.length}`);
    return 6 * script.nodeEquivalent;
  }
  appendJob();
  const extraCount = pattern === 'single' ? 0 : random.nextInt(1, 3);
  for (let index = 0; index < extraCount; index++) {
    appendJob(pattern === 'chain' ? ` -d ${random.pick(['afterok', 'afterany'])}:${jobs.length}` : '');
  }
  return script.nodeEquivalent * (pattern === 'chain' ? 1 : 1 + extraCount);
}

/** Favours targets with more nodes, so that the load follows the capacity. */
function pickTarget(random: SeededRandom, targets: SubmitTarget[]): SubmitTarget {
  const [first, second] = [random.pick(targets), random.pick(targets)];
  return random.nextBoolean(0.6) && second.maxNodeCount > first.maxNodeCount ? second : first;
}

export function generateJobs(cluster: ProductionCluster): Job[] {
  const { random, targets, durationMin } = cluster;
  const preemptibleTargets = targets.filter(
    ({ partitions, qos }) => partitions[0] === 'scavenge' || qos === 'scavenger',
  );
  const scripts = Array.from({ length: random.nextInt(16, 28) }, () =>
    generateScript(cluster, pickTarget(random, targets)),
  );
  const preemptibleScripts = preemptibleTargets.map(() =>
    generateScript(cluster, pickTarget(random, preemptibleTargets)),
  );
  const jobs: Job[] = [];
  // A production cluster is never empty, so the first minute fills it, largely with preemptible jobs.
  let freeNodeCount = listNodeNames(cluster.groups).length;
  while (freeNodeCount > 0 && jobs.length < 40) {
    const script = random.pick(preemptibleScripts.length && random.nextBoolean(0.6) ? preemptibleScripts : scripts);
    freeNodeCount -= appendSubmissions(random, jobs, script, 0);
  }
  const submitTimesMin = Array.from({ length: random.nextInt(22, 32) }, () => random.nextInt(1, durationMin - 10));
  for (const submitMin of submitTimesMin.sort((a, b) => a - b)) {
    appendSubmissions(random, jobs, random.pick(scripts), submitMin);
  }
  return jobs;
}

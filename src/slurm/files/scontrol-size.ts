// Infers the options for a job's nodes, tasks, CPUs and GPUs from its `scontrol show job` record.
import { getJobField, type JobField, type ScontrolJob } from './scontrol-job.ts';
import {
  dropValues,
  type InferenceContext,
  type OptionEntries,
  splitGresItems,
  toGpuOptionValue,
} from './scontrol-options.ts';
import { dropPlaceholder } from './scontrol-records.ts';

function getCount(job: ScontrolJob, key: JobField): number {
  return Number(getJobField(job, key)) || 1;
}

/** Before ReqTRES existed, TRES had the request of a pending job. */
function getRequestedCount(job: ScontrolJob, name: 'cpu' | 'node'): number | undefined {
  const tres =
    getJobField(job, 'ReqTRES') ?? (getJobField(job, 'JobState') === 'PENDING' ? getJobField(job, 'TRES') : '');
  return Number(new RegExp(`(?:^|,)${name}=(\\d+)`).exec(tres ?? '')?.[1]) || undefined;
}

function getTaskCounts(job: ScontrolJob): { perNode?: number; perCore?: number } {
  const [perNode, , , perCore] = (getJobField(job, 'NtasksPerN:B:S:C') ?? '')
    .split(':')
    .map((count) => Number(count) || undefined);
  return { perNode, perCore };
}

/** The `-c` of the submission. CPUs/Task can be higher, since Slurm adds CPUs to satisfy MaxMemPerCPU. */
function findCpusPerTask(job: ScontrolJob): number | undefined {
  const item = splitGresItems(getJobField(job, 'TresPerTask')).find((text) => text.startsWith('cpu:'));
  if (item !== undefined) return Number(item.slice('cpu:'.length));
  if (getJobField(job, 'CpusPerTres') !== undefined) return undefined;
  const isUnset = getCount(job, 'CPUs/Task') === 1 || getRequestedCount(job, 'cpu') === getCount(job, 'NumTasks');
  return isUnset ? undefined : getCount(job, 'CPUs/Task');
}

/** The factor by which MaxMemPerCPU has changed the CPUs of each task. */
export function getCpuMultiplier(job: ScontrolJob): number {
  if (getJobField(job, 'CpusPerTres') !== undefined) return 1;
  return getCount(job, 'CPUs/Task') / (findCpusPerTask(job) ?? 1);
}

/**
 * The CPUs that a pending job requests, if its tasks do not account for them: there are fewer under `--overcommit`, and
 * more once NumCPUs has been updated. Before ReqTRES, scontrol printed the CPUs of the last trial placement instead.
 */
export function findUnexplainedCpuCount(job: ScontrolJob): number | undefined {
  const isSizedByGpus = getJobField(job, 'CpusPerTres') ?? dropValues(getJobField(job, 'NtasksPerTRES'), '0');
  const [cpus, nodes] = [getRequestedCount(job, 'cpu'), getRequestedCount(job, 'node')];
  if (job.state !== 'PENDING' || isSizedByGpus !== undefined || cpus === undefined || nodes === undefined)
    return undefined;
  const tasks = getCount(job, 'NumTasks');
  const maxCpus = Math.max(
    tasks * Math.max(getCount(job, 'CPUs/Task'), findCpusPerTask(job) ?? 1),
    nodes * getCount(job, 'MinCPUsNode'),
  );
  const hasFewerCpus = tasks > nodes && cpus < tasks * (findCpusPerTask(job) ?? 1);
  const hasMoreCpus = getJobField(job, 'ReqTRES') !== undefined && cpus > maxCpus;
  return hasFewerCpus || hasMoreCpus ? cpus : undefined;
}

interface NodeRange {
  readonly min: number;
  /** Absent if the job was submitted without `-N`. */
  readonly max?: number;
  readonly usesMin?: boolean;
}

/**
 * NumNodes runs from the size of Slurm's latest trial placement to the job's maximum. It shows neither
 * `--use-min-nodes`, nor whether that maximum comes from `-N`.
 */
function inferNodeRange(job: ScontrolJob, { behaviours, isAlternative }: InferenceContext): NodeRange {
  // Such a release prints the task count as the maximum of a job without `-N`.
  const hasImplicitMaxNodes = behaviours?.taskCountLimitsNodeCount === true;
  const [trialCount, max] = (getJobField(job, 'NumNodes') ?? '1').split('-').map(Number);
  const min = getRequestedCount(job, 'node') ?? trialCount;
  const { perNode, perCore } = getTaskCounts(job);
  const tasks = getCount(job, 'NumTasks');
  const nodesForTasks = Math.ceil(tasks / (perNode ?? 1));
  const canSpread = tasks > 1 || getJobField(job, 'TresPerJob') !== undefined;
  // A running job shows only its allocation, although its maximum applies again after a requeue.
  if (job.state === 'RUNNING' && isAlternative && canSpread) return { min, max: min };
  // With `-w`, the requested count is that of the list, although `--ntasks-per-node` may need more nodes.
  if (max === undefined) return { min: Math.max(min, perNode === undefined ? 0 : nodesForTasks) };
  if (max > min) {
    const mayBeImplicit = hasImplicitMaxNodes && max === nodesForTasks;
    // A job that prefers its maximum gets it in a trial placement, if the partition has that many usable nodes.
    if (trialCount < max) return mayBeImplicit ? { min } : { min, max, usesMin: isAlternative };
    return { min, max, usesMin: isAlternative && mayBeImplicit };
  }
  // Until its first trial placement, a job with the default task layout shows its minimum as its maximum too.
  const mayLackMax =
    min === 1 &&
    job.reason !== 'Resources' &&
    (perNode ?? perCore) === undefined &&
    getCount(job, 'CPUs/Task') === 1 &&
    canSpread &&
    !(tasks > 1 && hasImplicitMaxNodes);
  return isAlternative && mayLackMax ? { min } : { min, max: min };
}

/** `-w`, `--ntasks-per-node` or MinNodes can give a job a minimum node count and no maximum, which `-N` cannot state. */
function formatNodeOptions(
  job: ScontrolJob,
  range: NodeRange,
  tasks: number,
  context: InferenceContext,
): OptionEntries {
  const { perNode } = getTaskCounts(job);
  const { min } = range;
  const isPending = job.state === 'PENDING';
  const isMinImplied =
    min === 1 ||
    (isPending &&
      perNode !== undefined &&
      min === Math.ceil(tasks / perNode) &&
      getJobField(job, 'ReqNodeList') === undefined);
  if (range.max === undefined && isMinImplied) return [];
  const usableCount = Math.min(Math.ceil(tasks / (perNode ?? 1)), Number(context.getDefault('MaxNodes')) || Infinity);
  const { max = isPending ? usableCount : min, usesMin = range.max === undefined } = range;
  return [
    ['-N', max > min ? `${min}-${max}` : String(min)],
    ['--use-min-nodes', max > min && usesMin],
  ];
}

/** An unexplained CPU count takes precedence over NumTasks, and is approximated with fewer tasks or `--mincpus`. */
export function inferSizeOptions(job: ScontrolJob, context: InferenceContext): OptionEntries {
  const getField = (key: JobField): string | undefined => getJobField(job, key);
  const cpuCount = findUnexplainedCpuCount(job);
  const range = inferNodeRange(job, context);
  const { perNode, perCore } = getTaskCounts(job);
  const cpusPerTask = findCpusPerTask(job);
  const maxTasks = Math.max(range.min, Math.floor((cpuCount ?? Infinity) / (cpusPerTask ?? 1)));
  // A partition's MinNodes can give a job more nodes than tasks, which sbatch would reduce again.
  const tasks = Math.max(range.min, Math.min(maxTasks, getCount(job, 'NumTasks')));
  const nodeOptions = formatNodeOptions(job, range, tasks, context);
  const perGpu = dropValues(getField('NtasksPerTRES'), '0');
  const gpusPerTask = toGpuOptionValue(getField('TresPerTask'));
  const isTaskCountImplied =
    perGpu !== undefined || tasks === (nodeOptions.length > 0 ? range.min : 1) * (perNode ?? 1);
  // A partition default is printed without the `gres` prefix, and a running job's CPUs/Task is computed from it.
  const isDefault = context.getDefault('DefCpuPerGPU') !== undefined && !getField('CpusPerTres')?.startsWith('gres');
  const cpusPerGpu = isDefault ? undefined : toGpuOptionValue(getField('CpusPerTres'));
  const isRaised = cpuCount !== undefined && tasks < maxTasks;
  const minCpus = isRaised ? Math.ceil(cpuCount / range.min) : getCount(job, 'MinCPUsNode');
  // To satisfy MaxMemPerCPU, Slurm changes CPUs/Task, or requires each node to have its share of the tasks.
  const isSetByMemoryLimit =
    getCpuMultiplier(job) !== 1 ||
    (Number(context.getDefault('MaxMemPerCPU')) > 0 &&
      minCpus === Math.floor((getCount(job, 'CPUs/Task') * tasks) / range.min));
  const hasMinCpus = minCpus > getCount(job, 'CPUs/Task') * (perNode ?? 1) && (isRaised || !isSetByMemoryLimit);
  return [
    ...nodeOptions,
    ['-n', (!isTaskCountImplied || gpusPerTask !== undefined) && String(tasks)],
    ['--ntasks-per-node', perNode !== undefined && perNode <= maxTasks && String(perNode)],
    ['--ntasks-per-core', perCore?.toString()],
    ['--ntasks-per-gpu', perGpu],
    ['-c', cpusPerTask?.toString()],
    ['--cpus-per-gpu', cpusPerTask === undefined && cpusPerGpu],
    ['--mincpus', hasMinCpus && String(minCpus)],
    ['--threads-per-core', dropValues(dropPlaceholder(getField('ReqB:S:C:T')?.split(':')[3]), '0')],
    ['--gres', splitGresItems(getField('TresPerNode') ?? getField('Gres')).join(',') || undefined],
    ['--gpus', toGpuOptionValue(getField('TresPerJob'))],
    ['--gpus-per-task', gpusPerTask],
  ];
}

// Infers a job's sbatch options from its `scontrol show job` record.
import { formatWholeMemory, parseMemory } from '../size.ts';
import { parseTres } from '../tres.ts';
import { getJobField, type JobField, type ScontrolJob } from './scontrol-job.ts';
import {
  type DefaultSettingLookup,
  dropValues,
  type FieldGetter,
  type InferenceContext,
  type OptionEntries,
  splitGresItems,
  toGpuOptionValue,
} from './scontrol-options.ts';
import { dropPlaceholder } from './scontrol-records.ts';
import { getCpuMultiplier, inferSizeOptions } from './scontrol-size.ts';

/** Omits the job name, the array and the dates, which the caller formats. */
export function inferSbatchOptions(job: ScontrolJob, context: InferenceContext): string[] {
  const { getDefault } = context;
  const getField: FieldGetter = (key) => getJobField(job, key);
  // Without `--time`, scontrol prints the MaxTime of one partition, which the others need not allow.
  const hasPartitionList = getField('Partition')?.includes(',');
  const options: OptionEntries = [
    ['-p', getField('Partition')],
    ['-A', getField('Account')],
    ['-q', getField('QOS')],
    ...inferSizeOptions(job, context),
    ...(hasErasedDefaultMemory(getField, context)
      ? []
      : inferMemoryOptions(getField, getDefault, Math.max(1, getCpuMultiplier(job)))),
    ...inferPlacementOptions(getField),
    ...(job.state === 'PENDING' ? inferNodeLayoutOptions(getField, getDefault) : []),
    ['-t', dropValues(getField('TimeLimit'), 'Partition_Limit', hasPartitionList ? 'UNLIMITED' : undefined)],
    ['--time-min', getField('TimeMin')],
    ['--reservation', getField('Reservation')],
    ['-L', getField('LicensesAlloc') ?? getField('Licenses')],
    ['-d', getField('Dependency')?.replace(/\(\w+\)|_\*/g, '')],
    ['--nice', dropValues(getField('Nice'), '0')],
    [
      getField('Requeue') === '0' ? '--no-requeue' : '--requeue',
      (getField('Requeue') ?? '1') !== (getDefault('JobRequeue') ?? '1'),
    ],
    [
      '--kill-on-invalid-dep',
      (getField('KillOnInvalidDependent') ?? getField('KillOInInvalidDependent'))?.toLowerCase(),
    ],
  ];
  return options.flatMap(([option, value]) => {
    if (typeof value !== 'string') return value ? [option] : [];
    return option.startsWith('--') ? [`${option}=${value}`] : [option, value];
  });
}

/**
 * Whether a job without a memory option has had a trial placement under DefMemPerGPU, in any of its partitions. scontrol
 * then prints that amount, or 0, but the requested total is still that of DefMemPerCPU or DefMemPerNode.
 */
function hasErasedDefaultMemory(getField: FieldGetter, { getDefault, behaviours }: InferenceContext): boolean {
  const perGpu = getField('MemPerTres');
  // A default is printed without the `gres` prefix.
  if (perGpu === undefined ? getField('MinMemoryNode') !== '0' : perGpu.startsWith('gres')) return false;
  if (behaviours?.requestCountsDefaultGpuMemory && getDefault('DefMemPerGPU') !== undefined) return false;
  const requested = parseTres(getField('ReqTRES') ?? '');
  const defaultTotals = [
    Number(getDefault('DefMemPerCPU')) * Number(requested.get('cpu')),
    Number(getDefault('DefMemPerNode')) * Number(requested.get('node')),
  ];
  const hasGpus = [getField('TresPerNode'), getField('TresPerJob'), getField('TresPerTask')].some(toGpuOptionValue);
  return hasGpus && defaultTotals.some((totalMiB) => totalMiB === requested.get('mem'));
}

/** Omits an amount that equals the default, so that a job moved to another partition gets that partition's default. */
function inferMemoryOptions(
  getField: FieldGetter,
  getDefault: DefaultSettingLookup,
  cpuMultiplier: number,
): OptionEntries {
  const formatUnlessDefault = (text: string | undefined, defaultValue: string | undefined): string | undefined =>
    text === undefined || parseMemory(text) === Number(defaultValue) ? undefined : formatWholeMemory(parseMemory(text));
  const perGpu = toGpuOptionValue(getField('MemPerTres'))?.split(':').at(-1);
  if (perGpu !== undefined) {
    const explicitPerGpu = formatUnlessDefault(perGpu, getDefault('DefMemPerGPU'));
    return explicitPerGpu === undefined
      ? inferHiddenMemory(getField, parseMemory(perGpu))
      : [['--mem-per-gpu', explicitPerGpu]];
  }
  const perCpu = getField('MinMemoryCPU');
  // MaxMemPerCPU divides the amount by the factor that it multiplies the CPUs by.
  const requestedPerCpu = perCpu && String(Math.round(parseMemory(perCpu) * cpuMultiplier));
  const implicitDefault = getDefault('DefMemPerCPU') === undefined ? '0' : undefined;
  return [
    ['--mem-per-cpu', formatUnlessDefault(requestedPerCpu, getDefault('DefMemPerCPU'))],
    ['--mem', formatUnlessDefault(getField('MinMemoryNode'), getDefault('DefMemPerNode') ?? implicitDefault)],
  ];
}

/**
 * scontrol prints DefMemPerGPU for every GPU job, even in place of the `--mem` or `--mem-per-cpu` that overrides it.
 * The requested total still shows that there is one.
 */
function inferHiddenMemory(getField: FieldGetter, defaultPerGpuMiB: number): OptionEntries {
  const requested = parseTres(getField('ReqTRES') ?? getField('TRES') ?? '');
  const [memoryMiB = 0, cpus = 1, nodes = 1] = ['mem', 'cpu', 'node'].map((name) => requested.get(name));
  const gpuCount = requested.get('gres/gpu');
  // A cluster may not track GPUs, and MinNodes raises the node count after the total has been computed.
  const isDefault =
    gpuCount === undefined
      ? memoryMiB % defaultPerGpuMiB === 0
      : [0, gpuCount, gpuCount / nodes].includes(memoryMiB / defaultPerGpuMiB);
  if (isDefault) return [];
  const canAddNodes = Number(getField('NumNodes')?.split('-')[1]) > nodes;
  return canAddNodes && memoryMiB % cpus === 0
    ? [['--mem-per-cpu', formatWholeMemory(memoryMiB / cpus)]]
    : [['--mem', formatWholeMemory(Math.ceil(memoryMiB / nodes))]];
}

/** Some of these options are caveats. A running job's allocation is observed, and needs none of them. */
function inferNodeLayoutOptions(getField: FieldGetter, getDefault: DefaultSettingLookup): OptionEntries {
  const getCount = (key: JobField, index = 0): string | undefined =>
    dropValues(dropPlaceholder(getField(key)?.split(':')[index]), '0');
  const otherGres = splitGresItems(getField('TresPerTask')).filter((item) => !/^(?:cpu|gpu)(?::|$)/.test(item));
  return [
    ['--tmp', getCount('MinTmpDiskNode')],
    ['--sockets-per-node', getCount('Socks/Node')],
    ['--cores-per-socket', getCount('ReqB:S:C:T', 2)],
    ['--ntasks-per-socket', getCount('NtasksPerN:B:S:C', 2)],
    ['--gpus-per-socket', toGpuOptionValue(getField('TresPerSocket'))],
    // The text may be private, and only the option's presence is a caveat.
    ['--extra', getDefault('SchedulerParameters')?.includes('extra_constraints') && getField('Extra') && 'hidden'],
    ['--core-spec', getCount('CoreSpec')],
    ['--thread-spec', getCount('ThreadSpec')],
    ['--tres-per-task', otherGres.map((item) => `gres/${item}`).join(',') || undefined],
  ];
}

/** Maps the Exclusive field to `--exclusive`. Releases without that field print the value in OverSubscribe. */
const EXCLUSIVE_VALUES: Readonly<Record<string, string | boolean>> = {
  NODE: true,
  USER: 'user',
  MCS: 'mcs',
  TOPO: 'topo',
};

/** Returns a mode such as NODE or USER. For a job that requests none, scontrol prints the partition's. */
export function getExclusiveMode(getField: FieldGetter): string | undefined {
  return getField('Exclusive') ?? (getField('OverSubscribe') ?? getField('Shared'))?.replace(/^(?:NO|0)$/, 'NODE');
}

function inferPlacementOptions(getField: FieldGetter): OptionEntries {
  const exclusive = getExclusiveMode(getField);
  const binding = getField('GresEnforceBind');
  return [
    ['--exclusive', Object.hasOwn(EXCLUSIVE_VALUES, exclusive ?? '') && EXCLUSIVE_VALUES[exclusive as string]],
    ['--oversubscribe', getField('OverSubscribe') === 'YES' && !Object.hasOwn(EXCLUSIVE_VALUES, exclusive ?? '')],
    ['-C', getField('Features')],
    ['--prefer', getField('Prefer')],
    ['-w', getField('ReqNodeList')],
    ['-x', getField('ExcNodeList')],
    ['--contiguous', getField('Contiguous') === '1'],
    ['--spread-job', getField('SpreadJob') === 'Yes'],
    ['--gres-flags', binding && (binding === 'Yes' ? 'enforce-binding' : 'disable-binding')],
    ['--switches', getField('Switches')],
    ['--segment', getField('SegmentSize')],
    ['--spread-segments', getField('SpreadSegments') === 'Yes'],
    ['--consolidate-segments', getField('ConsolidateSegments') === 'Yes'],
  ];
}

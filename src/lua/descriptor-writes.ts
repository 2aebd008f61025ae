// What an assignment to a field of `job_desc` does to the request.
import type { Resources, SentSize } from '../model/request.ts';
import { NEVER, UNLIMITED } from '../model/units.ts';
import type { RequestFields } from '../slurm/sbatch/option.ts';
import { getSbatchOption } from '../slurm/sbatch/options.ts';
import { catchBadValue } from '../util/bad-value.ts';
import { INFINITE, JOB_FLAGS, MEM_PER_CPU, NICE_OFFSET, NO_VAL, NO_VAL16, NO_VAL64, SHARING } from './constants.ts';
import type { Descriptor } from './descriptor-fields.ts';
import { createOptionContext } from './option-text.ts';

/** Returns the fields to set, where undefined unsets one. Returns undefined if the value is not modelled. */
type Converter<Value> = (value: Value, descriptor: Descriptor) => RequestFields | undefined;

export type FieldWriter =
  /** The empty string is stored as nil. */
  | { readonly bitCount?: undefined; readonly convert?: Converter<string | undefined> }
  | { readonly bitCount: 16 | 32 | 64; readonly convert?: Converter<number> };

const rejectConversion = (): undefined => undefined;

function readOption(name: string, text: string, { controller }: Descriptor): RequestFields | undefined {
  const [option, context] = [getSbatchOption(name), createOptionContext(controller)];
  return option.getCaveat?.(text, context) ? undefined : catchBadValue(() => option.read?.(text, context));
}

/** `toOptionText` returns undefined for a text that has no equivalent in the option. */
function createOptionWriter(
  option: string,
  unsetFields: RequestFields,
  toOptionText: (text: string) => string | undefined = String,
): FieldWriter {
  const convert: Converter<string | undefined> = (text, descriptor) => {
    if (text === undefined) return unsetFields;
    const optionText = toOptionText(text);
    const fields = optionText === undefined ? undefined : readOption(option, optionText, descriptor);
    return fields && { ...unsetFields, ...fields };
  };
  return { convert };
}

/** Removes `prefix` from every item of a TRES list, if each has it. */
const createPrefixRemover =
  (prefix: RegExp) =>
  (list: string): string | undefined =>
    list.split(',').every((item) => prefix.test(item))
      ? list
          .split(',')
          .map((item) => item.replace(prefix, '').replace('=', ':') || '1')
          .join()
      : undefined;
const removeGpuPrefix = createPrefixRemover(/^gres\/gpu(?:[:=]|$)/);

/** A count of 0 has a meaning of its own in Slurm, which is not modelled. */
function createCountWriter(bitCount: 16 | 32, field: keyof Resources): FieldWriter {
  const unsetValue = bitCount === 16 ? NO_VAL16 : NO_VAL;
  const convert: Converter<number> = (count) => {
    if (count === unsetValue) return { [field]: undefined };
    return count > 0 && count < unsetValue ? { [field]: count } : undefined;
  };
  return { bitCount, convert };
}

function createMinutesWriter(field: 'timeLimitMin' | 'timeMinMin'): FieldWriter {
  const convert: Converter<number> = (minutes) => {
    if (minutes === 0 && field === 'timeLimitMin') return undefined;
    return { [field]: minutes === INFINITE ? UNLIMITED : minutes % NO_VAL || undefined };
  };
  return { bitCount: 32, convert };
}

/** Slurm keeps the memory per CPU and per node in one field. */
function convertMemory(_: number, descriptor: Descriptor): RequestFields | undefined {
  const [memoryPerCpu, memoryPerNode] = ['min_mem_per_cpu', 'min_mem_per_node'].map(
    (name) => descriptor.getField(name) as number | undefined,
  );
  const amountMiB = memoryPerCpu ?? memoryPerNode ?? -1;
  return amountMiB >= 0 && Number.isSafeInteger(amountMiB) ? { memoryPerCpu, memoryPerNode } : undefined;
}

/** The values of all three memory fields after an assignment to `name`. */
export function splitMemory(name: string, value: number): [name: string, value: number | undefined][] {
  const encoded = name === 'min_mem_per_cpu' ? MEM_PER_CPU + value : value;
  const perCpu = name === 'min_mem_per_cpu' ? value : value - MEM_PER_CPU;
  const isPerCpu = encoded >= MEM_PER_CPU;
  return [
    ['pn_min_memory', encoded],
    ['min_mem_per_cpu', isPerCpu && encoded < NO_VAL64 ? perCpu : undefined],
    ['min_mem_per_node', isPerCpu ? undefined : value],
  ];
}

/** Only a change of the throttle is modelled: a job's tasks are fixed before it is submitted. */
function convertArray(text: string | undefined, descriptor: Descriptor): RequestFields | undefined {
  const fields = text === undefined ? undefined : readOption('array', text, descriptor);
  return fields?.array && `${fields.array.tasks}` === `${descriptor.request.array?.tasks}` ? fields : undefined;
}

function convertBeginTime(unixTime: number, { controller }: Descriptor): RequestFields | undefined {
  const at = unixTime - controller.calendar.epochSec;
  if (unixTime === 0) return { begin: undefined };
  return at < NEVER ? { begin: { at } } : undefined;
}

function convertFlags(flags: number): RequestFields {
  const hasFlag = (flag: number): true | undefined => Math.floor(flags / flag) % 2 === 1 || undefined;
  return {
    killOnInvalidDependency: hasFlag(JOB_FLAGS.KILL_INV_DEP) ?? (hasFlag(JOB_FLAGS.NO_KILL_INV_DEP) && false),
    gresFlags:
      (hasFlag(JOB_FLAGS.GRES_ENFORCE_BIND) && 'enforce-binding') ??
      (hasFlag(JOB_FLAGS.GRES_DISABLE_BIND) && 'disable-binding'),
    spreadJob: hasFlag(JOB_FLAGS.SPREAD_JOB),
    useMinNodes: hasFlag(JOB_FLAGS.USE_MIN_NODES),
  };
}

function convertSharing(sharing: number): RequestFields | undefined {
  const unset = { exclusive: undefined, oversubscribe: undefined };
  if (sharing === SHARING.JOB_SHARED_NONE) return { ...unset, exclusive: 'node' };
  if (sharing === SHARING.JOB_SHARED_USER) return { ...unset, exclusive: 'user' };
  if (sharing === SHARING.JOB_SHARED_OK) return { ...unset, oversubscribe: true };
  return sharing === NO_VAL16 ? unset : undefined;
}

function convertSwitches(_: number, descriptor: Descriptor): RequestFields {
  const [count, waitSec] = ['req_switch', 'wait4switch'].map((name) => descriptor.getField(name) as number);
  return { switches: count % NO_VAL === 0 ? undefined : { count, waitSec: waitSec === NO_VAL ? undefined : waitSec } };
}

/** A writer without `convert` cannot affect scheduling. Slurm ignores an assignment to a field that is absent. */
const WRITERS: Readonly<Record<string, FieldWriter>> = {
  account: createOptionWriter('account', { account: undefined }),
  array_inx: { convert: convertArray },
  begin_time: { bitCount: 64, convert: convertBeginTime },
  bitflags: { bitCount: 64, convert: convertFlags },
  contiguous: { bitCount: 16, convert: (value) => ({ contiguous: value % NO_VAL16 !== 0 || undefined }) },
  cores_per_socket: createCountWriter(16, 'coresPerSocket'),
  cpus_per_task: createCountWriter(16, 'cpusPerTask'),
  cpus_per_tres: createOptionWriter('cpus-per-gpu', { cpusPerGpu: undefined }, removeGpuPrefix),
  dependency: createOptionWriter('dependency', { dependency: undefined }),
  exc_nodes: createOptionWriter('exclude', { excludedNodes: undefined }),
  features: createOptionWriter('constraint', { constraint: undefined }),
  licenses: createOptionWriter('licenses', { licenses: undefined, licenseChoice: undefined }),
  max_nodes: createCountWriter(32, 'maxNodes'),
  mem_per_tres: createOptionWriter('mem-per-gpu', { memoryPerGpu: undefined }, removeGpuPrefix),
  // See `readFilteredSize`.
  min_cpus: { bitCount: 32, convert: (count, { isUpdate }) => (isUpdate || count % NO_VAL === 0 ? undefined : {}) },
  'min_mem_per_cpu min_mem_per_node pn_min_memory': { bitCount: 64, convert: convertMemory },
  min_nodes: createCountWriter(32, 'minNodes'),
  name: { convert: (name) => (name === undefined ? undefined : { name }) },
  nice: { bitCount: 32, convert: (nice) => ({ nice: nice === NO_VAL ? undefined : nice - NICE_OFFSET }) },
  ntasks_per_node: createCountWriter(16, 'tasksPerNode'),
  ntasks_per_socket: createCountWriter(16, 'tasksPerSocket'),
  ntasks_per_tres: createCountWriter(16, 'tasksPerGpu'),
  num_tasks: createCountWriter(32, 'tasks'),
  partition: createOptionWriter('partition', { partitions: undefined }),
  pn_min_cpus: createCountWriter(16, 'minCpusPerNode'),
  pn_min_tmp_disk: { bitCount: 32, convert: (sizeMiB) => ({ tmpDiskPerNode: sizeMiB % NO_VAL || undefined }) },
  prefer: createOptionWriter('prefer', { prefer: undefined }),
  priority: {
    bitCount: 32,
    convert: (priority, { isUpdate }) =>
      isUpdate ? {} : priority % NO_VAL === 0 ? { hold: priority === 0 || undefined } : undefined,
  },
  qos: createOptionWriter('qos', { qos: undefined }),
  req_nodes: createOptionWriter('nodelist', { nodeList: undefined }),
  'req_switch wait4switch': { bitCount: 32, convert: convertSwitches },
  requeue: { bitCount: 16, convert: (value) => ({ requeue: value === NO_VAL16 ? undefined : value !== 0 }) },
  reservation: createOptionWriter('reservation', { reservation: undefined }),
  segment_size: { bitCount: 16, convert: (value) => ({ segmentSize: value % NO_VAL16 || undefined }) },
  shared: { bitCount: 16, convert: convertSharing },
  sockets_per_node: createCountWriter(16, 'socketsPerNode'),
  threads_per_core: createCountWriter(16, 'threadsPerCore'),
  time_limit: createMinutesWriter('timeLimitMin'),
  time_min: createMinutesWriter('timeMinMin'),
  tres_per_job: createOptionWriter('gpus', { gpus: undefined }, removeGpuPrefix),
  tres_per_node: createOptionWriter(
    'gres',
    { gres: undefined, gpusPerNode: undefined },
    createPrefixRemover(/^gres\//),
  ),
  tres_per_task: createOptionWriter('tres-per-task', { gpusPerTask: undefined }),
  [`acctg_freq admin_comment comment container extra mail_user mcs_label script selinux_context std_err std_in std_out
  tres_bind tres_freq wckey work_dir`]: {},
  'cpu_freq_gov cpu_freq_max cpu_freq_min delay_boot mail_type': { bitCount: 32 },
  'batch_features burst_buffer clusters tres_per_socket': { convert: rejectConversion },
  'core_spec end_time immediate max_cpus reboot site_factor thread_spec': { bitCount: 64, convert: rejectConversion },
};

export const FIELD_WRITERS: ReadonlyMap<string, FieldWriter> = new Map(
  Object.entries(WRITERS).flatMap(([names, writer]) => names.split(/\s+/).map((name) => [name, writer] as const)),
);

/** The fields from which sbatch derives counts. */
const SIZE_FIELD =
  /^(?:(?:min|max)_nodes|num_tasks|ntasks_per_|cpus_per_|min_cpus|req_nodes|(?:sockets|cores|threads)_per_|(?:tres|mem)_per_)/;

/** The counts that slurmctld gets, if they may differ from those that sbatch derives from the changed options. */
export function readFilteredSize(
  descriptor: Descriptor,
  changedFields: readonly string[],
  nodeList?: readonly string[],
): SentSize | undefined {
  if (descriptor.isUpdate || !changedFields.some((name) => SIZE_FIELD.test(name))) return undefined;
  const getCount = (name: string, unsetValue: number): number | undefined =>
    (descriptor.getField(name) as number) % unsetValue || undefined;
  return {
    minNodes: getCount('min_nodes', NO_VAL) ?? nodeList?.length,
    maxNodes: getCount('max_nodes', NO_VAL),
    tasks: getCount('num_tasks', NO_VAL),
    tasksPerNode: getCount('ntasks_per_node', NO_VAL16),
    cpusPerTask: getCount('cpus_per_task', NO_VAL16),
    cpus: getCount('min_cpus', NO_VAL) ?? 0,
  };
}

// The fields of `job_desc`: a request as sbatch sends it, or an update as scontrol sends it.
import type { SentSize } from '../model/request.ts';
import type { RequestPatch } from '../model/rule.ts';
import { resolveTimeSpec, UNLIMITED } from '../model/units.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import { getSbatchOption } from '../slurm/sbatch/options.ts';
import {
  CONSTANTS,
  INFINITE,
  JOB_FLAGS,
  MEM_PER_CPU,
  NICE_OFFSET,
  NO_VAL,
  NO_VAL16,
  NO_VAL64,
  SHARING,
} from './constants.ts';
import { type Controller, createFieldTable, type FieldValue } from './controller.ts';
import type { LuaValue } from './interpreter.ts';
import { getOptionText, type TextOption } from './option-text.ts';

export interface Descriptor {
  readonly request: RequestPatch;
  readonly size: Partial<SentSize>;
  /** The fields that an update clears, which scontrol sends as empty text. */
  readonly clearedFields?: ReadonlySet<string>;
  readonly priority: number | undefined;
  readonly isUpdate: boolean;
  readonly controller: Controller;
  /** The current value of a field, which the filter may have assigned. */
  getField(name: string): FieldValue;
}

type Accessor = (descriptor: Descriptor) => FieldValue;

const isBatchJob = ({ request, isUpdate }: Descriptor): boolean => !isUpdate && request.client === undefined;

/** The value of an option that has no field in `Request`. */
const getValue = ({ request }: Descriptor, option: string): string | undefined => request.optionValues?.get(option);

const createTextField =
  (option: TextOption): Accessor =>
  ({ request, controller, clearedFields }) =>
    clearedFields?.has(getSbatchOption(option).field as string) ? '' : getOptionText(request, option, controller);

const createValueField =
  (option: string): Accessor =>
  (descriptor) =>
    getValue(descriptor, option);

const createCountField =
  (option: string, unsetValue: number | undefined): Accessor =>
  (descriptor) =>
    Number(getValue(descriptor, option) ?? Number.NaN) || unsetValue;

/** For a field that is known only if none of `options` is given. */
const createUnsetField =
  (unsetValue: LuaValue, ...options: string[]): Accessor =>
  (descriptor) =>
    options.some((option) => getValue(descriptor, option) !== undefined) ? { substitute: unsetValue } : unsetValue;

/** sbatch makes a relative path absolute, and its working directory is unknown without `--chdir`. */
function getPath(descriptor: Descriptor, option: string, defaultPath?: string): FieldValue {
  const path = getValue(descriptor, option) ?? (isBatchJob(descriptor) ? defaultPath : undefined);
  if (path === undefined || path.startsWith('/')) return path;
  const directory = getValue(descriptor, 'chdir');
  if (directory?.startsWith('/')) return `${directory}/${path}`;
  return { substitute: `/home/${descriptor.controller.user.name}/${path}` };
}

function formatTresList(prefix: string, list: string | undefined): string | undefined {
  return list?.replace(/(^|,)(?:gres\/)?/g, `$1${prefix}`);
}

export function formatTresPerNode(request: RequestPatch, controller: Controller): string | undefined {
  const gpus = formatTresList('gres/gpu:', getOptionText(request, 'gpus-per-node', controller));
  const gres = formatTresList('gres/', getOptionText(request, 'gres', controller));
  return gpus && gres ? `${gpus},${gres}` : (gpus ?? gres);
}

export function formatTresPerJob(request: RequestPatch, controller: Controller): string | undefined {
  return formatTresList('gres/gpu:', getOptionText(request, 'gpus', controller));
}

export function formatTresPerTask({ resources: { cpusPerTask, gpusPerTask } }: RequestPatch): string | undefined {
  const gres = (gpusPerTask ?? []).map(({ name, type, count }) => `gres/${name}${type ? `:${type}` : ''}=${count}`);
  return [...(cpusPerTask ? [`cpu=${cpusPerTask}`] : []), ...gres].join() || undefined;
}

export const formatPerGpu = (amount: number | undefined): string | undefined =>
  amount == null ? undefined : `gres/gpu:${amount}`;

export const encodeMinutes = (minutes: number | undefined): number =>
  minutes === UNLIMITED ? INFINITE : (minutes ?? NO_VAL);

/** The bits of `bitflags` that have no name in Lua. */
const INTERNAL_FLAGS = {
  hasTaskCount: 2 ** 14,
  hasCpusPerTask: 2 ** 15,
  defaultAccount: 2 ** 25,
  defaultPartition: 2 ** 26,
  defaultQos: 2 ** 27,
  defaultWckey: 2 ** 28,
};

function encodeFlags(descriptor: Descriptor): number {
  const { request, isUpdate } = descriptor;
  const { resources, killOnInvalidDependency } = request;
  const isTaskCountImplied = descriptor.size.tasks !== undefined && !resources.gpusPerTask && !resources.tasksPerGpu;
  const flags: [number, unknown][] = [
    [JOB_FLAGS.KILL_INV_DEP, killOnInvalidDependency],
    [JOB_FLAGS.NO_KILL_INV_DEP, killOnInvalidDependency === false],
    [JOB_FLAGS.GRES_ENFORCE_BIND, resources.gresFlags === 'enforce-binding'],
    [JOB_FLAGS.GRES_DISABLE_BIND, resources.gresFlags === 'disable-binding'],
    [JOB_FLAGS.SPREAD_JOB, resources.spreadJob],
    [JOB_FLAGS.USE_MIN_NODES, resources.useMinNodes],
    [INTERNAL_FLAGS.hasTaskCount, !isUpdate && (resources.tasks || isTaskCountImplied)],
    [INTERNAL_FLAGS.hasCpusPerTask, !isUpdate && resources.cpusPerTask],
    [INTERNAL_FLAGS.defaultAccount, request.account === undefined],
    [INTERNAL_FLAGS.defaultPartition, request.partitions === undefined],
    [INTERNAL_FLAGS.defaultQos, request.qos === undefined],
    [INTERNAL_FLAGS.defaultWckey, getValue(descriptor, 'wckey') === undefined],
  ];
  return flags.reduce((sum, [flag, isSet]) => (isSet ? sum + flag : sum), 0);
}

/** With `--cpus-per-task`, sbatch multiplies out the tasks of a fixed number of nodes. */
function getTaskCount({ size, isUpdate }: Descriptor): number {
  const { tasks, minNodes, maxNodes, tasksPerNode, cpusPerTask } = size;
  const isDerived = !isUpdate && cpusPerTask && tasksPerNode && minNodes && minNodes === maxNodes;
  return tasks ?? (isDerived ? minNodes * tasksPerNode : NO_VAL);
}

function encodeSharing({ request: { resources } }: Descriptor): number {
  if (resources.exclusive) return resources.exclusive === 'user' ? SHARING.JOB_SHARED_USER : SHARING.JOB_SHARED_NONE;
  return resources.oversubscribe ? SHARING.JOB_SHARED_OK : NO_VAL16;
}

function encodeMailType(descriptor: Descriptor): FieldValue {
  const events = getValue(descriptor, 'mail-type')?.toUpperCase().split(',');
  if (events === undefined) return descriptor.isUpdate ? NO_VAL16 : 0;
  const flags = [...new Set(events)].map((event) => (event === 'NONE' ? 0 : CONSTANTS[`MAIL_JOB_${event}`]));
  const sum = flags.reduce((total, flag) => total + flag, 0);
  return Number.isNaN(sum) ? { substitute: CONSTANTS.MAIL_JOB_END } : sum;
}

function getScript(descriptor: Descriptor): FieldValue {
  if (!isBatchJob(descriptor)) return undefined;
  const command = getValue(descriptor, 'wrap');
  if (command !== undefined) return `#!/bin/sh\n# This script was created by sbatch --wrap.\n\n${command}\n`;
  return descriptor.request.scriptText ?? { substitute: '#!/bin/sh\n' };
}

function findAssociation(descriptor: Descriptor): ReturnType<Controller['findAssociation']> {
  const [account, partition] = ['account', 'partition'].map((name) => descriptor.getField(name) as string | undefined);
  return descriptor.controller.findAssociation(account?.toLowerCase(), partition);
}

export const DESCRIPTOR_FIELDS = createFieldTable<Descriptor>({
  account: createTextField('account'),
  acctg_freq: createValueField('acctg-freq'),
  alloc_node: { substitute: 'login' },
  argc: (descriptor) => (descriptor.isUpdate ? 0 : { substitute: 1 }),
  argv: ({ request }) => ({ substitute: request.name }),
  array_inx: createTextField('array'),
  assoc_comment: { substitute: undefined },
  assoc_qos: (descriptor) => findAssociation(descriptor)?.qosNames.toSorted().join(),
  batch_features: createValueField('batch'),
  begin_time: ({ request: { begin }, controller }) =>
    begin ? controller.calendar.epochSec + resolveTimeSpec(begin, controller.now) : 0,
  bitflags: encodeFlags,
  'boards_per_node end_time ntasks_per_board sockets_per_board spank_job_env_size': 0,
  burst_buffer: createUnsetField(undefined, 'bb', 'bbf'),
  clusters: createValueField('clusters'),
  comment: createValueField('comment'),
  container: createValueField('container'),
  contiguous: ({ request: { resources }, isUpdate }) => Number(resources.contiguous ?? (isUpdate ? NO_VAL16 : 0)),
  cores_per_socket: ({ request: { resources } }) =>
    resources.hint === 'memory_bound' ? 1 : (resources.coresPerSocket ?? NO_VAL16),
  'cpu_freq_gov cpu_freq_max cpu_freq_min': createUnsetField(NO_VAL, 'cpu-freq'),
  cpus_per_task: ({ size }) => size.cpusPerTask ?? NO_VAL16,
  cpus_per_tres: ({ request }) => formatPerGpu(request.resources.cpusPerGpu),
  cron_job: false,
  default_account: ({ controller }) => controller.user.DefaultAccount,
  default_qos: (descriptor) => findAssociation(descriptor)?.defaultQos,
  delay_boot: createUnsetField(NO_VAL, 'delay-boot'),
  dependency: createTextField('dependency'),
  exc_nodes: createTextField('exclude'),
  extra: createValueField('extra'),
  features: createTextField('constraint'),
  group_id: ({ controller }) => ({ substitute: controller.user.uid }),
  'het_job_offset pack_job_offset': ({ isUpdate }) => (isUpdate ? 0 : NO_VAL),
  immediate: createUnsetField(0, 'immediate'),
  licenses: createTextField('licenses'),
  mail_type: encodeMailType,
  mail_user: createValueField('mail-user'),
  'max_cpus site_factor': NO_VAL,
  max_nodes: ({ size }) => size.maxNodes ?? NO_VAL,
  mcs_label: createValueField('mcs-label'),
  mem_per_tres: ({ request }) => formatPerGpu(request.resources.memoryPerGpu),
  min_cpus: ({ size }) => size.cpus ?? NO_VAL,
  min_mem_per_cpu: ({ request }) => request.resources.memoryPerCpu,
  min_mem_per_node: ({ request }) => request.resources.memoryPerNode,
  min_nodes: ({ size }) => size.minNodes ?? NO_VAL,
  name: ({ request }) => request.name,
  network: createValueField('network'),
  nice: ({ request: { nice } }) => (nice === undefined ? NO_VAL : NICE_OFFSET + nice),
  ntasks_per_core: ({ request: { resources } }) =>
    resources.tasksPerCore ?? (resources.hint === 'multithread' ? NO_VAL16 + 1 : NO_VAL16),
  ntasks_per_node: ({ size }) => size.tasksPerNode ?? NO_VAL16,
  ntasks_per_socket: ({ request }) => request.resources.tasksPerSocket ?? NO_VAL16,
  ntasks_per_tres: ({ request }) => request.resources.tasksPerGpu ?? NO_VAL16,
  num_tasks: getTaskCount,
  partition: ({ request }) => request.partitions?.join(),
  pn_min_cpus: ({ request: { resources }, isUpdate }) =>
    Math.max(resources.minCpusPerNode ?? 0, (!isUpdate && resources.cpusPerTask) || 0) || NO_VAL16,
  pn_min_memory: ({ request: { resources } }) =>
    resources.memoryPerCpu === undefined ? (resources.memoryPerNode ?? NO_VAL64) : MEM_PER_CPU + resources.memoryPerCpu,
  pn_min_tmp_disk: ({ request }) => request.resources.tmpDiskPerNode ?? NO_VAL,
  prefer: createTextField('prefer'),
  priority: ({ priority }) => priority ?? NO_VAL,
  qos: createTextField('qos'),
  reboot: (descriptor) => (getValue(descriptor, 'reboot') === undefined ? NO_VAL16 : 1),
  req_context: createValueField('context'),
  req_nodes: ({ request: { resources } }) => resources.nodeList && foldHostlist(resources.nodeList),
  req_switch: ({ request }) => request.resources.switches?.count ?? NO_VAL,
  requeue: ({ request }) => Number(request.requeue ?? NO_VAL16),
  reservation: createTextField('reservation'),
  script: getScript,
  'core_spec thread_spec': createUnsetField(undefined, 'core-spec', 'thread-spec'),
  segment_size: (descriptor) =>
    createCountField('segment', descriptor.controller.setup.release < '25' ? undefined : 0)(descriptor),
  shared: encodeSharing,
  sockets_per_node: ({ request }) => request.resources.socketsPerNode ?? NO_VAL16,
  std_err: (descriptor) => getPath(descriptor, 'error'),
  std_in: (descriptor) => getPath(descriptor, 'input', '/dev/null'),
  std_out: (descriptor) => getPath(descriptor, 'output'),
  threads_per_core: ({ request: { resources } }) =>
    resources.threadsPerCore ?? ((resources.hint ?? 'multithread') === 'multithread' ? NO_VAL16 : 1),
  time_limit: ({ request }) => encodeMinutes(request.timeLimitMin),
  time_min: ({ request }) => encodeMinutes(request.timeMinMin),
  tres_bind: createUnsetField(undefined, 'tres-bind', 'gpu-bind', 'gpus-per-task', 'tres-per-task'),
  tres_freq: createUnsetField(undefined, 'gpu-freq'),
  tres_per_job: ({ request, controller }) => formatTresPerJob(request, controller),
  tres_per_node: ({ request, controller }) => formatTresPerNode(request, controller),
  tres_per_socket: (descriptor) => formatTresList('gres/gpu:', getValue(descriptor, 'gpus-per-socket')),
  tres_per_task: ({ request, isUpdate }) =>
    isUpdate && !request.resources.gpusPerTask ? undefined : formatTresPerTask(request),
  user_id: ({ controller }) => controller.user.uid,
  user_name: ({ controller }) => controller.user.name,
  wait4switch: ({ request }) => request.resources.switches?.waitSec ?? NO_VAL,
  wckey: createValueField('wckey'),
  work_dir: (descriptor) =>
    descriptor.isUpdate || getValue(descriptor, 'chdir') !== undefined
      ? getPath(descriptor, 'chdir')
      : { substitute: `/home/${descriptor.controller.user.name}` },
});

/** Other names of a field. */
export const FIELD_ALIASES: ReadonlyMap<string, string> = new Map([
  ['gres', 'tres_per_node'],
  ['ntasks_per_gpu', 'ntasks_per_tres'],
  ['oversubscribe', 'shared'],
]);

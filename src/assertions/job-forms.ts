// The ways to request one amount of a resource. A site's limits or filter may test some of them and miss others.
import { JOB_COUNT, TIME_LIMIT } from '../model/assertion.ts';
import type { GresCount } from '../model/cluster.ts';
import { formatMinutes } from '../slurm/duration.ts';
import { foldHostlist } from '../slurm/hostlist.ts';
import type { NodePool } from './node-pool.ts';

/** sbatch's options by long name. '' is a flag, and undefined removes an option that an earlier source sets. */
export type Options = Readonly<Record<string, string | number | undefined>>;

export interface JobSize {
  readonly resource: string;
  readonly total: number;
  readonly nodeCount: number;
  readonly perNode: number;
  /** For a GRES: its name, and the type that the request names, if any. */
  readonly device: Omit<GresCount, 'count'> | undefined;
  readonly pool: NodePool;
}

export interface JobForm {
  readonly getOptions: (size: JobSize) => Options;
  /** Whether the job may be allocated more than it requests. */
  readonly mayOvershoot?: boolean;
}

export function formatGresOption(device: JobSize['device'], count?: number): string {
  return [device?.name, device?.type, count].filter((part) => part !== undefined).join(':');
}

function formatGpuCount({ device }: JobSize, count: number): string {
  return device?.type === undefined ? `${count}` : `${device.type}:${count}`;
}

function getMaxCapacity({ pool }: JobSize, resource: string): number {
  return pool.listCapacities(resource)[0] || 1;
}

function toForm(getOptions: JobForm['getOptions']): JobForm {
  return { getOptions };
}

function toOvershootingForm(getOptions: JobForm['getOptions']): JobForm {
  return { getOptions, mayOvershoot: true };
}

const NO_MEMORY_OPTION = { mem: undefined };
const NO_CPU_OPTION = { 'cpus-per-task': undefined };

/** A form for any resource of a node: whole nodes, with the least that selects them. */
const EXCLUSIVE_FORM = toOvershootingForm(({ device }) => ({
  exclusive: '',
  ...(device && { gres: formatGresOption(device, 1) }),
}));

const GRES_FORMS: readonly JobForm[] = [
  toOvershootingForm(({ device, perNode }) => ({ gres: formatGresOption(device, perNode) })),
  toForm(({ device }) => ({ gres: formatGresOption(device) })),
  toForm(({ device, total }) => ({ ntasks: total, 'tres-per-task': `gres/${formatGresOption(device)}=1` })),
  // One entry for each type: a filter may read only the first.
  toForm(({ device, perNode, pool }) => {
    const models = pool.nodes[0]?.Gres.filter(({ name }) => name === device?.name) ?? [];
    const getCount = ({ count }: GresCount): number => Math.min(count, Math.ceil(perNode / models.length));
    return { gres: models.map((model) => formatGresOption(model, getCount(model))).join() };
  }),
  EXCLUSIVE_FORM,
  toOvershootingForm(() => ({ exclusive: '' })),
  // Another device, such as a shard, may bring this one with it.
  toOvershootingForm(({ device, pool }) => {
    const other = pool.devices.find(({ name }) => name !== device?.name) ?? device;
    return { exclusive: '', gres: formatGresOption(other, 1) };
  }),
];

const GPU_FORMS: readonly JobForm[] = [
  ...GRES_FORMS,
  toForm((size) => ({ gpus: formatGpuCount(size, size.total) })),
  toForm((size) => ({ gpus: formatGpuCount(size, size.total), nodes: undefined })),
  toForm((size) => ({ 'gpus-per-node': formatGpuCount(size, size.perNode) })),
  toForm((size) => ({ ntasks: size.total, 'gpus-per-task': formatGpuCount(size, 1) })),
  toForm((size) => ({ ntasks: size.nodeCount, 'gpus-per-task': formatGpuCount(size, size.perNode) })),
  toForm(({ total }) => ({ ntasks: total, 'ntasks-per-gpu': 1 })),
  toOvershootingForm((size) => ({ exclusive: '', gpus: formatGpuCount(size, size.nodeCount) })),
];

const CPU_FORMS: readonly JobForm[] = [
  toOvershootingForm(({ total }) => ({ ntasks: total })),
  toForm(({ total }) => ({ ntasks: total, nodes: undefined })),
  toForm(({ perNode }) => ({ 'cpus-per-task': perNode })),
  toForm(({ perNode }) => ({ 'ntasks-per-node': perNode })),
  toForm(({ perNode }) => ({ mincpus: perNode })),
  toForm(({ perNode }) => ({ gres: 'gpu:1', 'cpus-per-gpu': perNode, ...NO_CPU_OPTION })),
  toOvershootingForm(({ total }) => ({ ntasks: Math.ceil(total / 2), 'threads-per-core': 1 })),
  // DefCpuPerGPU and MaxMemPerCPU add CPUs.
  toOvershootingForm((size) => ({ gres: `gpu:${getMaxCapacity(size, 'gres/gpu')}`, ...NO_CPU_OPTION })),
  toOvershootingForm((size) => ({
    mem: `${Math.floor((getMaxCapacity(size, 'mem') * size.perNode) / getMaxCapacity(size, 'cpu'))}M`,
  })),
  EXCLUSIVE_FORM,
];

const MEMORY_FORMS: readonly JobForm[] = [
  toForm(({ perNode }) => ({ mem: `${perNode}M` })),
  toForm(({ perNode }) => ({ 'mem-per-cpu': `${perNode}M`, ...NO_MEMORY_OPTION })),
  toForm(({ perNode }) => ({ gres: 'gpu:1', 'mem-per-gpu': `${perNode}M`, ...NO_MEMORY_OPTION })),
  toOvershootingForm(() => ({ mem: 0 })),
  toOvershootingForm(() => NO_MEMORY_OPTION),
  toOvershootingForm((size) => ({ 'cpus-per-task': getMaxCapacity(size, 'cpu'), ...NO_MEMORY_OPTION })),
  toOvershootingForm(({ perNode }) => ({ exclusive: '', 'mem-per-cpu': `${perNode}M`, ...NO_MEMORY_OPTION })),
];

const TIME_FORMS: readonly JobForm[] = [
  toForm(({ total }) => ({ time: formatMinutes(total) })),
  toForm(() => ({ time: undefined })),
  toForm(() => ({ time: 0 })),
  toForm(({ total }) => ({ time: formatMinutes(total), 'time-min': 1 })),
];

const NODE_FORMS: readonly JobForm[] = [
  toForm(() => ({})),
  toForm((size) => ({ ntasks: (size.total - 1) * getMaxCapacity(size, 'cpu') + 1, nodes: undefined })),
  toForm((size) => ({ gpus: (size.total - 1) * getMaxCapacity(size, 'gres/gpu') + 1, nodes: undefined })),
];

const BILLING_FORMS: readonly JobForm[] = [
  ...CPU_FORMS,
  toOvershootingForm(() => ({ mem: 0 })),
  toOvershootingForm(({ total }) => ({ gpus: total })),
];

const LICENSE_FORM = toForm(({ resource, total }) => ({ licenses: `${resource.slice('license/'.length)}:${total}` }));

const FORMS_BY_RESOURCE: Readonly<Record<string, readonly JobForm[]>> = {
  'gres/gpu': GPU_FORMS,
  gres: GRES_FORMS,
  license: [LICENSE_FORM],
  cpu: CPU_FORMS,
  mem: MEMORY_FORMS,
  node: NODE_FORMS,
  billing: BILLING_FORMS,
  [TIME_LIMIT]: TIME_FORMS,
  [JOB_COUNT]: [NODE_FORMS[0]],
};

/** The first is the most common. */
export function listForms(resource: string): readonly JobForm[] {
  return FORMS_BY_RESOURCE[resource.split(':')[0]] ?? FORMS_BY_RESOURCE[resource.split('/')[0]];
}

/** Whether an amount of `resource` is divided among the nodes of a job. */
export function isNodeResource(resource: string): boolean {
  return resource !== TIME_LIMIT && resource !== JOB_COUNT && !resource.startsWith('license/');
}

/** The ways to get `nodeCount` nodes. The first is the most common. */
export const NODE_LAYOUTS: readonly JobForm['getOptions'][] = [
  ({ nodeCount }) => (nodeCount > 1 ? { nodes: nodeCount } : {}),
  ({ nodeCount }) => ({ nodes: `1-${nodeCount}` }),
  ({ nodeCount }) => ({ ntasks: nodeCount, 'ntasks-per-node': 1 }),
  ({ nodeCount }) => ({ ntasks: nodeCount, 'spread-job': '' }),
  (size) => ({ ntasks: size.nodeCount, 'cpus-per-task': Math.floor(getMaxCapacity(size, 'cpu') / 2) + 1 }),
  ({ nodeCount, pool }) => ({ nodelist: foldHostlist(pool.nodes.slice(0, nodeCount).map(({ name }) => name)) }),
  ({ nodeCount, pool }) => ({ nodelist: foldHostlist(pool.nodes.slice(-nodeCount).map(({ name }) => name)) }),
];

// Combines a route, a form of request and some modifiers into one submission.
import { TIME_LIMIT } from '../model/assertion.ts';
import type { GresCount } from '../model/cluster.ts';
import { listGresTresNames } from '../model/gres-names.ts';
import { formatMinutes } from '../slurm/duration.ts';
import type { Goal } from './goal.ts';
import {
  formatGresOption,
  isNodeResource,
  type JobForm,
  type JobSize,
  listForms,
  NODE_LAYOUTS,
  type Options,
} from './job-forms.ts';
import { getJobLimit, type Route } from './routes.ts';
import type { Step } from './trial.ts';

type Device = Omit<GresCount, 'count'>;

/** How a job differs from the most common request on its route. */
export interface Variant {
  readonly form?: JobForm;
  readonly layout?: JobForm['getOptions'];
  /** Spreads the amount over more nodes than it needs: twice as many, or as many as possible. */
  readonly nodeFactor?: number;
  readonly device?: Device;
  /** They replace all other options. */
  readonly options?: Options;
  readonly client?: 'srun' | 'salloc';
  readonly isArray?: boolean;
  /** Submits the smallest job, and then changes its size with `scontrol update`. */
  readonly isResized?: boolean;
  /** Submits the job on this route, and then moves it with `scontrol update`. */
  readonly origin?: Route;
}

export interface JobPlan extends Variant {
  readonly route: Route;
  /** The options that the site requires of any job on the route. */
  readonly baseOptions: Options;
  /** The smallest amount that starts on the route. */
  readonly minAmount: number;
}

const DEFAULT_TIME_MIN = 60;
const SMALL_MEMORY_MIB = 100;

/** scontrol's key and value for each option that it can change. */
const UPDATE_FORMATTERS: Readonly<Record<string, (value: string) => string>> = {
  partition: (value) => `Partition=${value}`,
  account: (value) => `Account=${value}`,
  qos: (value) => `QOS=${value}`,
  time: (value) => `TimeLimit=${value === '0' ? 'UNLIMITED' : value}`,
  nodes: (value) => `NumNodes=${value}`,
  nodelist: (value) => `ReqNodeList=${value}`,
  ntasks: (value) => `NumTasks=${value}`,
  'ntasks-per-node': (value) => `TasksPerNode=${value}`,
  'cpus-per-task': (value) => `CPUsPerTask=${value}`,
  mincpus: (value) => `MinCPUsNode=${value}`,
  mem: (value) => `MinMemoryNode=${Number.parseInt(value, 10)}`,
  'mem-per-cpu': (value) => `MinMemoryCPU=${Number.parseInt(value, 10)}`,
  gres: (value) => `Gres=${value}`,
  gpus: (value) => `TresPerJob=gres/gpu:${value}`,
  licenses: (value) => `Licenses=${value}`,
};

/** How a request can name the GRES `resource`: without a type, and with each type that counts. */
export function listDevices({ pool }: Route, resource: string): Device[] {
  const typedDevices = pool.devices.filter((device) => listGresTresNames(device).includes(resource));
  const untypedDevice = { name: typedDevices[0]?.name ?? resource.split(/[/:]/)[1] };
  const devices = typedDevices.filter(({ type }) => type !== undefined);
  if (!resource.startsWith('gres/')) return [];
  return resource.includes(':') ? [...devices, untypedDevice] : [untypedDevice, ...devices];
}

/** The candidates for the plainest job that starts on `route`, the likeliest first. */
export function* generateBasePlans(route: Route, { resource }: Goal): Generator<JobPlan> {
  const { limits, pool } = route;
  const maxTimeMin = Math.min(DEFAULT_TIME_MIN, getJobLimit(route, TIME_LIMIT));
  const memory = pool.nodes.reduce((min, { RealMemory }) => Math.min(min, RealMemory), SMALL_MEMORY_MIB);
  const minimums = limits.filter(({ measure, maskedBy }) => measure === 'minimum' && maskedBy === undefined);
  const minAmount = minimums.find((limit) => limit.resource === resource)?.limit ?? 1;
  const minimumOptions = minimums
    .filter((limit) => limit.resource !== resource)
    .map(({ resource: name = '', limit }) => getAmountOptions(route, name, limit, {}));
  const common = Object.assign({ time: formatMinutes(Math.max(1, maxTimeMin)) }, ...minimumOptions);
  const sizes = { mem: `${memory}M`, 'cpus-per-task': 1 };
  const optionSets: Options[] = [
    { ...sizes, ...common },
    { ...sizes, ...common, account: undefined, qos: undefined },
    common,
    { nodes: 1, ntasks: 1, ...sizes, ...common },
  ];
  const devices = listDevices(route, resource);
  // A job in a GPU partition may have to request a GPU, and a filter may admit only whole nodes.
  const otherDevices = pool.devices.flatMap((device) => [{ name: device.name }, device]);
  const extras: Partial<JobPlan>[] =
    devices.length > 0
      ? devices.map((device) => ({ device }))
      : [{}, ...otherDevices.map((device) => ({ baseOptions: { gres: formatGresOption(device, 1) } }))];
  const nodeAmount = pool.nodes.length > 0 ? Math.floor(pool.jobCapacity / pool.nodes.length) : 0;
  const amounts = [minAmount, 2, nodeAmount].filter((amount) => amount >= minAmount && amount < Infinity);
  for (const amount of new Set(amounts))
    for (const options of optionSets)
      for (const extra of extras)
        yield { route, minAmount: amount, ...extra, baseOptions: { ...options, ...extra.baseOptions } };
}

/** The options for `total` of `resource`, on at least `minNodeCount` nodes. */
function getAmountOptions(route: Route, resource: string, total: number, variant: Variant, minNodeCount = 1): Options {
  const { pool } = route;
  const { form = listForms(resource)[0], layout = NODE_LAYOUTS[0], nodeFactor = 1 } = variant;
  const neededCount = isNodeResource(resource) ? pool.countNodesFor(resource, total) : 1;
  const spreadCount = isNodeResource(resource) ? Math.min(neededCount * nodeFactor, total, pool.nodes.length) : 1;
  const nodeCount = Math.max(minNodeCount, neededCount, spreadCount);
  const device = variant.device ?? listDevices(route, resource).at(0);
  const size: JobSize = { resource, total, nodeCount, perNode: Math.ceil(total / nodeCount), device, pool };
  return { ...layout(size), ...form.getOptions(size) };
}

function getRouteOptions({ partition, account, qos }: Route): Options {
  return { partition, account, qos };
}

function getOptions(plan: JobPlan, amount: number, { resource, otherAmounts }: Goal): Options {
  const { route } = plan;
  const nodeCount = [[resource, amount] as const, ...otherAmounts].reduce(
    (max, [name, total]) => Math.max(max, isNodeResource(name) ? route.pool.countNodesFor(name, total) : 1),
    1,
  );
  return Object.assign(
    { ...getRouteOptions(route), ...plan.baseOptions },
    ...[...otherAmounts].map(([name, total]) => getAmountOptions(route, name, total, {}, nodeCount)),
    getAmountOptions(route, resource, amount, plan, nodeCount),
    plan.options,
  );
}

export function createStep(plan: JobPlan, goal: Goal, user: string, amount: number, taskCount = 1): Step {
  const { origin, isResized, isArray, client, route, baseOptions, minAmount } = plan;
  const finalOptions = getOptions(plan, amount, goal);
  const submitted: Options = {
    ...(isResized ? getOptions({ route, baseOptions, minAmount, device: plan.device }, minAmount, goal) : finalOptions),
    ...(origin && getRouteOptions(origin)),
    array: isArray || taskCount > 1 ? `1-${taskCount}` : undefined,
  };
  const update = Object.entries(finalOptions).flatMap(([name, value]) =>
    value === undefined || value === submitted[name] ? [] : (UPDATE_FORMATTERS[name]?.(`${value}`) ?? []),
  );
  const args = Object.entries(submitted).flatMap(([name, value]) =>
    value === undefined ? [] : value === '' ? `--${name}` : `--${name}=${value}`,
  );
  return { user, args: client === undefined ? args : [client, ...args], update };
}

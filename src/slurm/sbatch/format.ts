// Formats a request as sbatch options.
import type { Request, RequestOrigin } from '../../model/request.ts';
import { UNLIMITED } from '../../model/units.ts';
import type { Calendar } from '../calendar.ts';
import { formatDuration, formatMinutes } from '../duration.ts';
import { formatGpus, formatGres, formatLicenses } from '../gres.ts';
import { foldHostlist } from '../hostlist.ts';
import { formatWholeMemory } from '../size.ts';
import { formatTimeSpec } from '../time-spec.ts';
import { formatArray } from './array.ts';
import { formatConstraint } from './constraint.ts';
import { formatDependency } from './dependency.ts';
import type { RequestFields } from './options.ts';

type Field = Exclude<
  keyof RequestFields,
  | keyof RequestOrigin
  | 'maxNodes'
  | 'filteredSize'
  | 'qosChoice'
  | 'licenseChoice'
  | 'client'
  | 'laterComponents'
  | 'malformed'
  | 'sbatchErrors'
>;
type OptionFormat<Value> = readonly [
  option: string,
  formatValue?: (value: Value, calendar: Calendar, fields: RequestFields) => string | boolean,
];

const formatTimeLimit = (minutes: number): string => (minutes === UNLIMITED ? '0' : formatMinutes(minutes));

/** A formatter returns `true` for an option without a value, and `false` to omit the option. */
const OPTION_FORMATS: { readonly [Name in Field]: OptionFormat<NonNullable<RequestFields[Name]>> } = {
  name: ['job-name'],
  partitions: ['partition'],
  account: ['account'],
  qos: ['qos'],
  reservation: ['reservation'],
  minNodes: [
    'nodes',
    (minNodes, _, { maxNodes = minNodes }) => (maxNodes === minNodes ? `${minNodes}` : `${minNodes}-${maxNodes}`),
  ],
  useMinNodes: ['use-min-nodes', Boolean],
  tasks: ['ntasks'],
  tasksPerNode: ['ntasks-per-node'],
  tasksPerSocket: ['ntasks-per-socket'],
  tasksPerCore: ['ntasks-per-core'],
  tasksPerGpu: ['ntasks-per-gpu'],
  cpusPerTask: ['cpus-per-task'],
  cpusPerGpu: ['cpus-per-gpu'],
  minCpusPerNode: ['mincpus'],
  hasExtraNodeInfo: [
    'extra-node-info',
    (_, __, { socketsPerNode = '*', coresPerSocket = '*', threadsPerCore = '*' }) =>
      `${socketsPerNode}:${coresPerSocket}:${threadsPerCore}`,
  ],
  socketsPerNode: ['sockets-per-node'],
  coresPerSocket: ['cores-per-socket'],
  threadsPerCore: ['threads-per-core'],
  socketDistribution: ['distribution', (method) => `block:${method}`],
  planeSize: ['distribution', (size) => `plane=${size}`],
  tmpDiskPerNode: ['tmp', formatWholeMemory],
  hint: ['hint'],
  memoryPerNode: ['mem', formatWholeMemory],
  memoryPerCpu: ['mem-per-cpu', formatWholeMemory],
  memoryPerGpu: ['mem-per-gpu', formatWholeMemory],
  gres: ['gres', formatGres],
  gpus: ['gpus', formatGpus],
  gpusPerNode: ['gpus-per-node', formatGpus],
  gpusPerTask: ['gpus-per-task', formatGpus],
  gresFlags: ['gres-flags'],
  exclusive: ['exclusive', (scope) => scope === 'node' || scope],
  contiguous: ['contiguous', Boolean],
  spreadJob: ['spread-job', Boolean],
  segmentSize: ['segment'],
  spreadSegments: ['spread-segments', Boolean],
  consolidateSegments: ['consolidate-segments', Boolean],
  switches: [
    'switches',
    ({ count, waitSec }) => (waitSec === undefined ? `${count}` : `${count}@${formatDuration(waitSec)}`),
  ],
  constraint: ['constraint', formatConstraint],
  prefer: ['prefer', formatConstraint],
  nodeList: ['nodelist', foldHostlist],
  excludedNodes: ['exclude', foldHostlist],
  timeLimitMin: ['time', formatTimeLimit],
  timeMinMin: ['time-min', formatTimeLimit],
  begin: ['begin', formatTimeSpec],
  deadline: ['deadline', formatTimeSpec],
  hold: ['hold', Boolean],
  nice: ['nice'],
  dependency: ['dependency', formatDependency],
  killOnInvalidDependency: ['kill-on-invalid-dep', (shouldKill) => (shouldKill ? 'yes' : 'no')],
  array: ['array', formatArray],
  licenses: [
    'licenses',
    (counts, _, { licenseChoice }) => formatLicenses(counts).replaceAll(',', licenseChoice ? '|' : ','),
  ],
  oversubscribe: ['oversubscribe', Boolean],
  requeue: ['requeue', () => true],
  noKill: ['no-kill', Boolean],
};

/** Maps the name of each option that `fields` sets to its command-line argument. */
export function formatOptions(fields: RequestFields, calendar: Calendar): Map<string, string> {
  const args = new Map<string, string>();
  for (const [field, [option, formatValue = String]] of Object.entries(OPTION_FORMATS) as [
    Field,
    OptionFormat<unknown>,
  ][]) {
    const value = fields[field];
    const text = value !== undefined && formatValue(value, calendar, fields);
    const name = field === 'requeue' && !value ? 'no-requeue' : option;
    if (text !== false) args.set(option, text === true ? `--${name}` : `--${name}=${text}`);
  }
  return args;
}

export function formatRequest({ resources, ...rest }: Request, calendar: Calendar): Map<string, string> {
  return formatOptions({ ...rest, ...resources }, calendar);
}

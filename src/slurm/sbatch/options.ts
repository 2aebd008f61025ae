// The options that slurmsim models. The rest are in unmodelled-options.ts.
import { RELEASES } from '../../model/release.ts';
import type { Resources } from '../../model/request.ts';
import type { RequestField } from '../../model/rule.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { parseLicenses } from '../gres.ts';
import { splitList } from '../lists.ts';
import { formatNotModelled } from '../settings/table.ts';
import { parseArray } from './array.ts';
import { hasNodeCount, parseConstraint } from './constraint.ts';
import { parseDependency } from './dependency.ts';
import { readDistribution, readExtraNodeInfo } from './layout.ts';
import { getNodeFileCaveat, readNodeFile, readNodeList } from './node-list.ts';
import { type OptionContext, parseOptionSpec, type RequestFields, type SbatchOption } from './option.ts';
import { SbatchError } from './sbatch-error.ts';
import { CAVEAT_OPTIONS, INERT_OPTIONS } from './unmodelled-options.ts';
import * as read from './values.ts';

export type { RequestFields };

function createFieldOption<Field extends RequestField>(
  spec: string,
  field: Field,
  parse: (value: string, option: string, context: OptionContext) => RequestFields[Field],
  overrides?: Partial<SbatchOption>,
): SbatchOption {
  const option = parseOptionSpec(spec);
  const name = overrides?.aliasOf ?? option.name;
  const readField = (value: string, context: OptionContext): RequestFields => {
    // V8 builds a literal with a computed key several times more slowly.
    const fields: RequestFields = {};
    fields[field] = parse(value, name, context);
    return fields;
  };
  return { ...option, field, read: readField, ...overrides };
}

/** For an option that is modelled except for the values that match `pattern`. */
function createCaveatTest(pattern: RegExp, feature: string): Pick<SbatchOption, 'getCaveat'> {
  return { getCaveat: (value) => pattern.test(value) && formatNotModelled(feature) };
}

const returnTrue = (): true => true;
const readFeatures = (value: string): Resources['constraint'] => (value === '' ? undefined : parseConstraint(value));

function readSegmentFlag(_: string, option: string, { release }: OptionContext): true {
  if (RELEASES[release].segmentsMayExceedBaseBlock) return true;
  throw new SbatchError(
    { option: `--${option}`, message: `Slurm ${release} has no option --${option}` },
    `sbatch: unrecognized option '--${option}'`,
    'Try "sbatch --help" for more information',
  );
}

const FEATURE_LIST_PROPERTIES: Partial<SbatchOption> = {
  malformed: 'constraint',
  getCaveat: (value) => hasNodeCount(value) && formatNotModelled('a count of nodes with a feature'),
};

const NODE_LIST_PROPERTIES: Partial<SbatchOption> = {
  malformed: 'nodeList',
  getCaveat: (value, context) => value.includes('/') && getNodeFileCaveat(value, context),
};

function readExclusive(value: string, { release }: OptionContext): RequestFields {
  const exclusive = read.readChoice(value, 'exclusive', {
    exclusive: 'node',
    user: 'user',
    topo: 'node',
    mcs: undefined,
    oversubscribe: undefined,
    ...(RELEASES[release].acceptsExclusiveAllocation && { allocation: 'node' as const }),
  });
  return { exclusive, oversubscribe: /^oversubscribe$/i.test(value) || undefined };
}

function readPartitions(value: string, _: string, { release }: OptionContext): string[] | undefined {
  if (value === '' && RELEASES[release].ignoresEmptyPartition) return undefined;
  return value.match(/[^,]+/g) ?? ['(null)'];
}

function readDependency(value: string, _: string, { release }: OptionContext): RequestFields['dependency'] {
  if (RELEASES[release].rejectsMixedDependencies && value.includes(',') && value.includes('?'))
    throw new BadValue(`${quoteInput(value)} mixes the separators , and ?`, 'use , for all of the terms or ? for any');
  return parseDependency(value);
}

function readQos(value: string): RequestFields {
  const qos = value.toLowerCase();
  return qos.includes(',') ? { qos, qosChoice: true } : { qos };
}

function readLicenses(value: string, { release }: OptionContext): RequestFields {
  const isChoice = value.includes('|');
  if (/\s/.test(value)) throw new BadValue(`${quoteInput(value)} contains whitespace`);
  if (isChoice && !RELEASES[release].acceptsLicenseChoice)
    throw new BadValue(`${quoteInput(value)} is a choice of licenses, which Slurm ${release} does not support`);
  if (isChoice && /[,;]/.test(value)) throw new BadValue(`${quoteInput(value)} mixes the separators , and |`);
  if (RELEASES[release].rejectsEmptyLicenseCount && /[:=](?:[,;|]|$)/.test(value))
    throw new BadValue(`${quoteInput(value)} has an empty count`, 'write it like matlab:10,ansys:2');
  const licenses = parseLicenses(value.replaceAll('|', ','));
  if (RELEASES[release].ignoresZeroLicenseCount)
    for (const [name, count] of licenses) if (count === 0) licenses.delete(name);
  return licenses.size === 0 ? { licenses: undefined } : { licenses, licenseChoice: isChoice || undefined };
}

const MODELLED_OPTIONS: readonly SbatchOption[] = [
  createFieldOption('A|account=', 'account', (value) => value.toLowerCase()),
  createFieldOption('a|array=@sbatch', 'array', (value) => (/[^,]/.test(value) ? parseArray(value) : undefined), {
    malformed: 'array',
  }),
  createFieldOption('b|begin=', 'begin', read.readTimeSpec),
  createFieldOption('C|constraint=', 'constraint', readFeatures, FEATURE_LIST_PROPERTIES),
  createFieldOption('consolidate-segments', 'consolidateSegments', readSegmentFlag),
  createFieldOption('contiguous', 'contiguous', returnTrue),
  createFieldOption('cores-per-socket=', 'coresPerSocket', read.readPositiveInteger),
  createFieldOption('cpus-per-gpu=', 'cpusPerGpu', read.readPositiveInteger),
  createFieldOption('c|cpus-per-task=', 'cpusPerTask', read.readPositiveInteger),
  createFieldOption('deadline=', 'deadline', read.readTimeSpec),
  createFieldOption('d|dependency=', 'dependency', readDependency, { malformed: 'dependency' }),
  {
    ...parseOptionSpec('m|distribution='),
    read: readDistribution,
    ...createCaveatTest(/^(?:arbitrary|hostfile)/i, 'an arbitrary distribution of tasks'),
  },
  { ...parseOptionSpec('B|extra-node-info='), read: (value) => readExtraNodeInfo(value, 'extra-node-info') },
  createFieldOption('x|exclude=', 'excludedNodes', readNodeList, NODE_LIST_PROPERTIES),
  {
    ...parseOptionSpec('exclusive[=]'),
    field: 'exclusive',
    read: readExclusive,
    implicitValue: 'exclusive',
    ...createCaveatTest(/^(?:mcs|topo)$/i, 'this kind of exclusive use'),
  },
  createFieldOption('G|gpus=', 'gpus', read.readGpus),
  createFieldOption('gpus-per-node=', 'gpusPerNode', read.readGpus),
  createFieldOption('gpus-per-task=', 'gpusPerTask', read.readGpus),
  createFieldOption(
    'gres=',
    'gres',
    (value, option) => (/^none$/i.test(value) ? undefined : read.readGres(value, option)),
    {
      isDeferred: true,
    },
  ),
  createFieldOption(
    'gres-flags=',
    'gresFlags',
    read.readGresFlags,
    createCaveatTest(/one-task/i, 'one-task-per-sharing'),
  ),
  createFieldOption('hint=', 'hint', read.readHint, { isDeferred: true }),
  createFieldOption('H|hold', 'hold', returnTrue),
  createFieldOption('J|job-name=', 'name', String),
  createFieldOption('kill-on-invalid-dep=@sbatch', 'killOnInvalidDependency', (value, option) =>
    read.readChoice(value, option, { yes: true, no: false }),
  ),
  { ...parseOptionSpec('L|licenses='), field: 'licenses', read: readLicenses, malformed: 'licenses' },
  createFieldOption('mem=', 'memoryPerNode', read.readMemory),
  createFieldOption('mem-per-cpu=', 'memoryPerCpu', read.readMemory),
  createFieldOption('mem-per-gpu=', 'memoryPerGpu', read.readMemory),
  createFieldOption('mincpus=', 'minCpusPerNode', read.readPositiveInteger),
  createFieldOption('nice[=]', 'nice', read.readNice, { implicitValue: '100' }),
  createFieldOption(
    'k|no-kill[=]',
    'noKill',
    (value, option) => read.readChoice(value, option, { set: true, off: false, no: false }),
    { implicitValue: 'set' },
  ),
  createFieldOption('no-requeue@sbatch', 'requeue', () => false),
  createFieldOption('w|nodelist=', 'nodeList', readNodeList, NODE_LIST_PROPERTIES),
  createFieldOption('F|nodefile=', 'nodeList', readNodeFile, { malformed: 'nodeList', getCaveat: getNodeFileCaveat }),
  {
    ...parseOptionSpec('N|nodes='),
    field: 'minNodes',
    read: read.readNodeRange,
    // With a minimum of 0, Slurm reports one CPU, but starts no other job on the node.
    getCaveat: (value) =>
      (read.isNodeCountList(value) && formatNotModelled('a list of node counts')) ||
      (/^0+-/.test(value) && formatNotModelled('a minimum of 0 nodes')),
  },
  createFieldOption('n|ntasks=', 'tasks', read.readPositiveInteger),
  createFieldOption('ntasks-per-core=', 'tasksPerCore', read.readPositiveInteger),
  createFieldOption('ntasks-per-gpu=', 'tasksPerGpu', read.readPositiveInteger),
  createFieldOption('ntasks-per-node=', 'tasksPerNode', read.readPositiveInteger),
  createFieldOption('ntasks-per-socket=', 'tasksPerSocket', read.readPositiveInteger),
  createFieldOption('ntasks-per-tres=', 'tasksPerGpu', read.readPositiveInteger),
  createFieldOption('s|oversubscribe', 'oversubscribe', returnTrue),
  createFieldOption('p|partition=', 'partitions', readPartitions),
  createFieldOption('prefer=', 'prefer', readFeatures, FEATURE_LIST_PROPERTIES),
  { ...parseOptionSpec('q|qos='), field: 'qos', read: readQos },
  createFieldOption(
    'requeue[=]@sbatch',
    'requeue',
    (value, option) => value === '' || read.readChoice(value, option, { expedite: true }),
    createCaveatTest(/./, 'an expedited requeue'),
  ),
  createFieldOption(
    'reservation=',
    'reservation',
    (value) => splitList(value)[0],
    createCaveatTest(/,/, 'a choice of several reservations'),
  ),
  createFieldOption('segment=', 'segmentSize', read.readSegmentSize),
  createFieldOption('sockets-per-node=', 'socketsPerNode', read.readPositiveInteger),
  createFieldOption('spread-job', 'spreadJob', returnTrue),
  createFieldOption('spread-segments', 'spreadSegments', readSegmentFlag),
  createFieldOption('switches=', 'switches', read.readSwitches),
  createFieldOption('tasks-per-node=', 'tasksPerNode', read.readPositiveInteger, { aliasOf: 'ntasks-per-node' }),
  createFieldOption('threads-per-core=', 'threadsPerCore', read.readPositiveInteger),
  createFieldOption('t|time=', 'timeLimitMin', read.readTimeLimit),
  createFieldOption('time-min=', 'timeMinMin', read.readTimeLimit),
  createFieldOption('tmp=', 'tmpDiskPerNode', read.readMemory),
  { ...parseOptionSpec('tres-per-task='), read: (value) => read.readTresPerTask(value, 'tres-per-task') },
  createFieldOption('use-min-nodes', 'useMinNodes', returnTrue),
];

export const ALL_OPTIONS: readonly SbatchOption[] = [...MODELLED_OPTIONS, ...CAVEAT_OPTIONS, ...INERT_OPTIONS];

export function getClientOptions(client: string): SbatchOption[] {
  return ALL_OPTIONS.filter(({ clients }) => clients?.includes(client) ?? true);
}

export const SBATCH_OPTIONS: readonly SbatchOption[] = getClientOptions('sbatch');

export function getSbatchOption(longName: string): SbatchOption {
  return SBATCH_OPTIONS.find(({ name }) => name === longName) as SbatchOption;
}

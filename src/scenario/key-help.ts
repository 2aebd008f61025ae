// Help for a key that is a natural guess: it says what to write instead, where the closest name would mislead.

import { SBATCH_OPTIONS } from '../slurm/sbatch/options.ts';
import { ACCOUNT_SETTINGS, QOS_SETTINGS, USER_SETTINGS } from '../slurm/settings/accounting.ts';
import { CONFIG_SETTINGS } from '../slurm/settings/config.ts';
import { NODE_SETTINGS } from '../slurm/settings/node.ts';
import { PARTITION_SETTINGS } from '../slurm/settings/partition.ts';
import type { SettingTable } from '../slurm/settings/table.ts';
import type { MappingEntry } from './tree.ts';

type Table = SettingTable<unknown>;

/** `value` is the text that the user gave the key. */
type KeyHint = readonly [pattern: RegExp, formatHelp: (value: string) => string];

const GPU_KEY_PATTERN = /^(?:n|num)?(?:gpus?|gpucount|gputype|gpuspernode)$/;

function formatGresHelp(value: string): string {
  return `GPUs are a generic resource: write Gres: "gpu:${/^\d+$|:\d+$/.test(value) ? value : `${value}:4`}"`;
}

const MAX_TIME_HINT: KeyHint = [/^(?:max)?(?:time|wall|walltime|timelimit)$/, (value) => `write MaxTime: ${value}`];
const MAX_WALL_HINT: KeyHint = [MAX_TIME_HINT[0], (value) => `write MaxWall: ${value}`];

/** Patterns match a key in lower case, without `_` and `-`. */
const HINTS_BY_TABLE = new Map<Table, readonly KeyHint[]>([
  [
    NODE_SETTINGS as Table,
    [
      [GPU_KEY_PATTERN, formatGresHelp],
      [/^(?:mem|memory|ram)(?:mb|gb)?$/, () => 'write RealMemory, in MB: RealMemory: 256000'],
      [/^(?:n|num)?(?:cores|cpucount)$/, (value) => `write CPUs: ${value}`],
      [/^partitions?$/, (value) => `list the node in its partition: partitions: {${value}: {Nodes: NODE}}`],
      [/^(?:count|name|nodename)$/, () => 'the key of an entry names its nodes: gpu[1-4]: {CPUs: 32}'],
    ],
  ],
  [
    PARTITION_SETTINGS as Table,
    [MAX_TIME_HINT, [GPU_KEY_PATTERN, () => 'a partition has the GPUs of its Nodes: set Gres on those']],
  ],
  [
    QOS_SETTINGS as Table,
    [MAX_WALL_HINT, [/^partitions?$/, (value) => `name the QOS in the partition: partitions: {${value}: {QOS: NAME}}`]],
  ],
  [
    ACCOUNT_SETTINGS as Table,
    [MAX_WALL_HINT, [/^users?$/, () => 'name the account in each user: users: {alice: {Account: NAME}}']],
  ],
  [USER_SETTINGS as Table, [MAX_WALL_HINT]],
]);

const SECTION_BY_TABLE = new Map<Table, string>([
  [QOS_SETTINGS as Table, 'qos'],
  [PARTITION_SETTINGS as Table, 'partitions'],
  [CONFIG_SETTINGS as Table, 'config'],
  [NODE_SETTINGS as Table, 'nodes'],
  [USER_SETTINGS as Table, 'users'],
]);

const TRES_BY_WORD: Readonly<Record<string, string>> = {
  gpu: 'gres/gpu',
  gres: 'gres/gpu',
  cpu: 'cpu',
  core: 'cpu',
  node: 'node',
  mem: 'mem',
  memory: 'mem',
};
const TRES_LIMIT_PATTERN =
  /^(max|min|grp)?(gpu|gres|cpu|core|node|mem|memory)s?(runmins|mins)?(?:limit)?(per(?:job|node|user|account))?$/;

/** `MaxGPUsPerUser: 4` as `MaxTRESPerUser` and `gres/gpu=4`. Undefined if `key` is no limit on a TRES. */
function toTresLimit(key: string, value: string): [name: string, value: string] | undefined {
  const [, bound, word, minutes = '', scope] = TRES_LIMIT_PATTERN.exec(key) ?? [];
  if (word === undefined) return undefined;
  const setting = QOS_SETTINGS.findKey(`${bound ?? 'max'}tres${minutes}${scope ?? ''}`);
  return setting && [setting.name, `${TRES_BY_WORD[word]}=${value.replace(/^.*[:=]/, '')}`];
}

/** The association limits that stand for a limit which only a QOS has. */
const ASSOCIATION_LIMITS: Readonly<Record<string, readonly [name: string, section: string]>> = {
  MaxTRESPerUser: ['GrpTRES', 'users'],
  MaxTRESPerAccount: ['GrpTRES', 'accounts'],
  MaxJobsPerUser: ['MaxJobs', 'users'],
  MaxJobsPerAccount: ['GrpJobs', 'accounts'],
  MaxSubmitJobsPerUser: ['MaxSubmitJobs', 'users'],
  MaxSubmitJobsPerAccount: ['GrpSubmitJobs', 'accounts'],
};

/** Where the setting `name` belongs, if it is given in a record of `table`, or at the top level. */
function formatPlacementHelp(table: Table | undefined, name: string, value: string): string | undefined {
  const quotedValue = /[,[]/.test(value) ? `"${value}"` : value;
  if (table?.findKey(name)) return `write ${name}: ${quotedValue}`;
  const owner = [...SECTION_BY_TABLE.keys()].find((other) => other.findKey(name)?.kind === 'modelled');
  if (owner === undefined) return undefined;
  const { name: canonicalName } = owner.requireKey(name);
  const pair = `${canonicalName}: ${quotedValue}`;
  if (owner === CONFIG_SETTINGS || (table === undefined && CONFIG_SETTINGS.findKey(name)))
    return `it is a setting of slurm.conf: write config: {${pair}}`;
  // At the top level, `partition` and `account` are more likely the names of sections.
  if (table === undefined && owner !== QOS_SETTINGS) return undefined;
  if (owner !== QOS_SETTINGS)
    return `it is a setting of ${owner.displayName}: write it in an entry of ${SECTION_BY_TABLE.get(owner)}`;
  if (table === PARTITION_SETTINGS)
    return `a partition has such limits through a QOS: write QOS: NAME here, and add qos: {NAME: {${pair}}}`;
  const [associationName, section] = ASSOCIATION_LIMITS[canonicalName] ?? [];
  if (section === undefined || (table !== USER_SETTINGS && table !== ACCOUNT_SETTINGS))
    return `it is a setting of a QOS: for all jobs, write qos: {normal: {${pair}}}`;
  return `only a QOS has ${canonicalName}: write ${associationName}: ${quotedValue} in an entry of ${section}${section === 'users' ? ', or in users.DEFAULT for everyone' : ''}`;
}

function normalizeKey(key: string): string {
  return key.toLowerCase().replace(/[_ -]/g, '');
}

function getValueText({ value }: MappingEntry): string {
  return value.kind === 'text' && value.text !== '' && value.text.length <= 40 ? value.text : '…';
}

/** For a key that `table` lacks. Without `table`, for a key at the top level of a scenario. */
export function findSettingHelp(entry: MappingEntry, table?: Table): string | undefined {
  const [key, value] = [normalizeKey(entry.key), getValueText(entry)];
  const hint = table && HINTS_BY_TABLE.get(table)?.find(([pattern]) => pattern.test(key));
  if (hint !== undefined) return hint[1](value);
  const isLimit = table !== NODE_SETTINGS && (/^(?:max|min|grp)|per|limit/.test(key) || table === QOS_SETTINGS);
  const ownKey = table?.findKey(key) ?? (key === 'maxnodesperjob' ? table?.findKey('MaxNodes') : undefined);
  const [name, text] = (!ownKey && isLimit && toTresLimit(key, value)) || [ownKey?.name ?? key, value];
  return formatPlacementHelp(table, name, text);
}

/** For a key that a job lacks. */
export function findJobKeyHelp(entry: MappingEntry): string | undefined {
  const [key, value] = [normalizeKey(entry.key), getValueText(entry)];
  if (/^(?:duration|elapsed)$/.test(key)) return `write runtime: ${value}`;
  if (/^submit(?:time)?$/.test(key)) return `write at: ${value}`;
  const aliases: Record<string, string> = {
    gpu: 'gpus',
    cpus: 'cpuspertask',
    memory: 'mem',
    timelimit: 'time',
    name: 'jobname',
  };
  const option = SBATCH_OPTIONS.find(
    ({ name }) => normalizeKey(name) === (Object.hasOwn(aliases, key) ? aliases[key] : key),
  );
  return option && `it is an option of sbatch: write sbatch: "--${option.name}=${value}"`;
}

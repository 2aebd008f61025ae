// `scontrol update JobId=…`. Most of its keys are sbatch's options under another name.
import type { Command, JobChanges, JobFilter } from '../../model/command.ts';
import { BadValue, quoteInput, suggestName } from '../../util/bad-value.ts';
import { parseMinutes } from '../duration.ts';
import { splitList } from '../lists.ts';
import type { OptionContext } from '../sbatch/option.ts';
import { getSbatchOption, type RequestFields } from '../sbatch/options.ts';
import { nestFields } from '../sbatch/request-builder.ts';
import { formatNotModelled } from '../settings/table.ts';
import { BOOLEAN_TYPE, parseInteger } from '../settings/values.ts';
import { parseMemory } from '../size.ts';
import { type Assignment, type CommandContext, expandAbbreviation, takeValue } from './context.ts';
import { parseJobList } from './scancel.ts';

const SBATCH_OPTION_BY_KEY: Readonly<Record<string, string>> = {
  Account: 'account',
  CPUsPerTask: 'cpus-per-task',
  Deadline: 'deadline',
  Dependency: 'dependency',
  EligibleTime: 'begin',
  ExcNodeList: 'exclude',
  Features: 'constraint',
  Gres: 'gres',
  JobName: 'job-name',
  Licenses: 'licenses',
  MinCPUsNode: 'mincpus',
  MinMemoryCPU: 'mem-per-cpu',
  MinMemoryNode: 'mem',
  Name: 'job-name',
  MinTmpDiskNode: 'tmp',
  Nice: 'nice',
  NumNodes: 'nodes',
  NumTasks: 'ntasks',
  Partition: 'partition',
  Prefer: 'prefer',
  QOS: 'qos',
  ReqNodeList: 'nodelist',
  ReqNodes: 'nodes',
  ReqProcs: 'ntasks',
  ReservationName: 'reservation',
  StartTime: 'begin',
  TasksPerNode: 'ntasks-per-node',
  TimeLimit: 'time',
  TimeMin: 'time-min',
  TresPerNode: 'gres',
  TresPerTask: 'tres-per-task',
};

/** The values of these keys have a `gres/gpu:` prefix, which the sbatch option lacks. */
const GPU_OPTION_BY_KEY: Readonly<Record<string, string>> = {
  CpusPerTres: 'cpus-per-gpu',
  MemPerTres: 'mem-per-gpu',
  TresPerJob: 'gpus',
};

/** The inert keys that a job_submit.lua can read. */
const INERT_OPTION_BY_KEY: Readonly<Record<string, string>> = {
  Comment: 'comment',
  Extra: 'extra',
  MailType: 'mail-type',
  MailUser: 'mail-user',
  StdErr: 'error',
  StdIn: 'input',
  StdOut: 'output',
  WCKey: 'wckey',
  WorkDir: 'chdir',
};

const SCONTROL_ONLY_KEYS = ['ArrayTaskThrottle', 'Contiguous', 'Priority', 'Requeue'];
/** These affect only accounting, reporting or the setup of job steps. For DelayBoot, see INERT_OPTIONS. */
const INERT_KEYS = `AdminComment Comment DelayBoot Extra MailType MailUser StdErr StdIn StdOut TresBind TresFreq WCKey
  WorkDir`.split(/\s+/);
const UNMODELLED_KEYS = `BurstBuffer ClusterFeatures Clusters CoreSpec EndTime MCSLabel NodeList NumCPUs
  OverSubscribe Reboot ReqCores ReqSockets ReqThreads ResetAccrueTime Shared SiteFactor Switches ThreadSpec
  TresPerSocket`.split(/\s+/);
const JOB_KEYS = [
  ...Object.keys(SBATCH_OPTION_BY_KEY),
  ...Object.keys(GPU_OPTION_BY_KEY),
  ...SCONTROL_ONLY_KEYS,
  ...INERT_KEYS,
  ...UNMODELLED_KEYS,
];

export function readJobUpdate(assignments: Assignment[], context: CommandContext): Command[] {
  const filter = takeFilter(assignments, context);
  let fields: RequestFields = {};
  let changes: JobChanges = {};
  for (const { key: inputKey, operator, value } of assignments) {
    const key = expandAbbreviation(inputKey, JOB_KEYS);
    if (key === undefined)
      throw new BadValue(`a job has no setting ${quoteInput(inputKey)}`, suggestName(inputKey, JOB_KEYS));
    if (key.startsWith('MinMemory') && /^\d+[KMGT]B?$/i.test(value)) {
      context.reportCaveat(
        `scontrol rejects ${key}=${value}, so the command has no effect; write ${key}=${parseMemory(value)}`,
      );
      return [];
    }
    const [, sign, amount] = /^([+-]?)(.*)$/s.exec(operator.slice(0, -1) + value) ?? [];
    if (key === 'TimeLimit' && sign !== '' && value !== '-1') {
      changes = { ...changes, addTimeMin: Number(`${sign}1`) * parseMinutes(amount) };
    } else if (operator !== '=') throw new BadValue(`${key}: expected the operator =, got ${operator}`);
    else if (key === 'Priority') changes = { ...changes, priority: parseInteger(value) };
    else if (key === 'ArrayTaskThrottle') changes = { ...changes, arrayThrottle: parseInteger(value) };
    else if (key === 'Requeue') fields = { ...fields, requeue: BOOLEAN_TYPE.parse(value, context) };
    else if (key === 'Contiguous') fields = { ...fields, contiguous: BOOLEAN_TYPE.parse(value, context) };
    else if (key === 'Extra' && context.clock.hasExtraConstraints) readAsOption('extra', value, context);
    else if (key in INERT_OPTION_BY_KEY)
      changes = { ...changes, optionValues: new Map(changes.optionValues).set(INERT_OPTION_BY_KEY[key], value) };
    else if (UNMODELLED_KEYS.includes(key)) context.reportCaveat(formatNotModelled(`changing a job's ${key}`));
    else if (SBATCH_OPTION_BY_KEY[key] === 'nodes' && /^(?:0|all)$/i.test(value))
      context.reportCaveat(formatNotModelled('moving nodes from one job to another'));
    else if (key in SBATCH_OPTION_BY_KEY)
      fields = { ...fields, ...readAsOption(SBATCH_OPTION_BY_KEY[key], value, context) };
    else if (key in GPU_OPTION_BY_KEY)
      fields = { ...fields, ...readAsOption(GPU_OPTION_BY_KEY[key], stripGpuPrefix(key, value), context) };
  }
  const { resources, ...request } = nestFields(fields, null);
  if (Object.keys(request).length > 0) changes = { ...changes, request };
  if (Object.keys(resources).length > 0) changes = { ...changes, resources };
  return [{ kind: 'update-job', filter, changes }];
}

function takeFilter(assignments: Assignment[], context: CommandContext): JobFilter {
  const ids = takeValue(assignments, 'jobid', 'job');
  const user = takeValue(assignments, 'userid');
  const jobs = ids === undefined ? { name: takeValue(assignments, 'jobname') } : { jobs: parseJobList(ids) };
  return user === undefined ? jobs : { ...jobs, user: context.declareUser(user) };
}

function stripGpuPrefix(key: string, value: string): string {
  const items = splitList(value).map((item) => /^gres\/gpu[:=](.+)$/.exec(item)?.[1]);
  if (items.length === 0 || items.includes(undefined))
    throw new BadValue(
      `${key}: expected a gres/gpu amount, got ${quoteInput(value)}`,
      `write it like ${key}=gres/gpu:2`,
    );
  return items.join(',').replaceAll('=', ':');
}

function readAsOption(optionName: string, value: string, context: CommandContext): RequestFields {
  const option = getSbatchOption(optionName);
  const optionContext: OptionContext = { release: '24.11', ...context.clock };
  const message = option.getCaveat?.(value, optionContext);
  if (message) context.reportCaveat(message);
  // Unlike sbatch, scontrol reads an empty account as the default, and accepts a `gres:` prefix.
  if (optionName === 'account' && value === '') return { account: undefined };
  const text = optionName === 'gres' ? value.replace(/(?<=^|,)gres:/g, '') : value;
  // A job has only one kind of memory request, so setting one clears the others.
  const clearedMemory = optionName.startsWith('mem') && {
    memoryPerNode: undefined,
    memoryPerCpu: undefined,
    memoryPerGpu: undefined,
  };
  return { ...clearedMemory, ...option.read?.(text, optionContext) };
}

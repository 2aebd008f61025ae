// The options of sbatch, salloc and srun that set no field. Each is a caveat, or inert with its reason.
import { catchBadValue, quoteInput } from '../../util/bad-value.ts';
import { parseDuration } from '../duration.ts';
import { formatNotModelled } from '../settings/table.ts';
import { parseOptionSpec, type SbatchOption } from './option.ts';
import { createValueError } from './sbatch-error.ts';
import { INVALID_TRES, readInteger, readPositiveInteger } from './values.ts';

/** Throws SbatchError for an invalid value. */
type Validator = (value: string, option: string) => unknown;

/** `formatLines` gives sbatch's message, where that is not its generic one. */
function createValidator(pattern: RegExp, expectedForm: string, formatLines?: (value: string) => string[]): Validator {
  return (value, option) => {
    if (!pattern.test(value))
      throw createValueError(option, value, `is not ${expectedForm}`, ...(formatLines?.(value) ?? []));
  };
}

/** Matches a list of `item`, ignoring case. */
function createListPattern(item: string, separator = ','): RegExp {
  return new RegExp(`^(?:(?:${item})(?:${separator}|$))*$`, 'i');
}

const SIGNALS = 'HUP|INT|QUIT|ABRT|KILL|ALRM|TERM|CHLD|USR[12]|PIPE|URG|CONT|STOP|TSTP|TTIN|TTOU|XCPU';
const GPU_BINDING =
  '(?:verbose,)?(?:(?:closest|none|per_task:|single:)[^+]*|map(?:_gpu)?:[\\d*,]*|mask(?:_gpu)?:[\\da-fx*,]*)';
const CPU_FREQUENCY = '(?:[1-9]\\d*|lo\\w*|med\\w*|hi\\w*)';
const GOVERNOR = '(?:co|on|perf|pow|sche|user)\\w*';

const validateSignal: Validator = (value, option) => {
  const [match, delaySec = 0] =
    new RegExp(`^R?B?R?:?(?:0*[1-9]\\d*|(?:SIG)?(?:${SIGNALS}))(?:@(\\d*))?$`, 'i').exec(value) ?? [];
  if (match === undefined || Number(delaySec) > 0xffff)
    throw createValueError(option, value, 'is not in the form [B:]signal[@seconds], with at most 65535 seconds');
};

const VALIDATORS: Readonly<Record<string, Validator | undefined>> = {
  'acctg-freq': createValidator(
    createListPattern('\\d+|(?:task|energy|network|filesystem)=\\d+'),
    'a list of type=seconds, such as task=30',
    (value) => [`Invalid --acctg-freq specification: ${value}`],
  ),
  'core-spec': (value, option) => readInteger(value, option, 0),
  'cpu-freq': createValidator(
    new RegExp(`^(?:${GOVERNOR}|${CPU_FREQUENCY}(?:-${CPU_FREQUENCY}:${GOVERNOR})?)$`, 'i'),
    'a frequency, a governor or min-max:governor',
    (value) => [`unrecognized --cpu-freq argument "${value}"`, 'Invalid --cpu-freq argument'],
  ),
  'delay-boot': (value, option) => {
    if (catchBadValue(() => parseDuration(value)) === undefined)
      throw createValueError(option, value, 'is not a duration');
  },
  'get-user-env': createValidator(/^\d*(?:[sl]|$)/i, 'a timeout with an optional S or L'),
  'gpu-bind': createValidator(
    new RegExp(`^${GPU_BINDING}$`, 'i'),
    'a binding such as closest, none, single:1 or map_gpu:0,1',
    (value) => [`Invalid --gpu-bind argument: ${value}`],
  ),
  'gpu-freq': createValidator(
    createListPattern('verbose|(?:memory=)?(?:\\d+|low|medium|high|highm1)'),
    'a frequency such as high or memory=low',
    (value) => [`Invalid --gpu-freq argument: gpu:${value}`],
  ),
  'mail-type': createValidator(
    /(?:^|,)(?:none|begin|end|fail|requeue|all|invalid_depend|stage_out|time_limit(?:_[589]0)?|array_tasks)(?:,|$)/i,
    'a list of events such as BEGIN, END, FAIL or ALL',
  ),
  'mem-bind': createValidator(
    createListPattern(
      'p|prefer|q|quiet|v|verbose|no|none|(?:no)?sort|rank|local|(?:map|mask)_?mem[:=][\\da-fx*]+|[\\da-fx*]+',
    ),
    'a binding such as local, none or map_mem:0,1',
    (value) => [`unrecognized --mem-bind argument "${value}"`],
  ),
  'oom-kill-step': createValidator(/^[01]?$/, '0 or 1'),
  'open-mode': createValidator(/^[at]/i, 'append or truncate'),
  priority: createValidator(/^(?!\s*-0*[1-9])/, 'TOP or an integer of at least 0', () => ['Priority must be >= 0']),
  profile: createValidator(
    /none|all|energy|task|lustre|network/i,
    'none, all, or a list of energy, task, lustre and network',
    (value) => [`invalid --profile=${value} option`],
  ),
  propagate: createValidator(
    createListPattern('ALL|NONE|(?:RLIMIT_)?(?:AS|CORE|CPU|DATA|FSIZE|MEMLOCK|NOFILE|NPROC|RSS|STACK)'),
    'a list of resource limits such as STACK or MEMLOCK',
    (value) => [`Bad rlimit name: ${value}`, `--propagate=${value} is not valid.`],
  ),
  signal: validateSignal,
  'thread-spec': readPositiveInteger,
  'tres-bind': createValidator(
    createListPattern(`gres/[^:]+:${GPU_BINDING}`, '\\+'),
    'a binding such as gres/gpu:closest',
    () => [`Batch job submission failed: ${INVALID_TRES}`],
  ),
  'wait-all-nodes': (value, option) => {
    if (readInteger(value, option, 0) > 1) throw createValueError(option, value, 'is not 0 or 1');
  },
};

/** `specs` are separated by whitespace. */
function createOptions(specs: string, properties: Partial<SbatchOption>): SbatchOption[] {
  return specs.split(/\s+/).map((spec) => {
    const option = parseOptionSpec(spec);
    const read = (value: string): object => {
      VALIDATORS[option.name]?.(value, option.name);
      return {};
    };
    return { ...option, read, ...properties };
  });
}

/** A value that matches `inertValues` gives no caveat. */
function createCaveatOptions(specs: string, feature: string, inertValues?: RegExp): SbatchOption[] {
  return createOptions(specs, { getCaveat: (value) => !inertValues?.test(value) && formatNotModelled(feature) });
}

function createInertOptions(specs: string, inertReason: string): SbatchOption[] {
  return createOptions(specs, { inertReason });
}

export const CAVEAT_OPTIONS: readonly SbatchOption[] = [
  createCaveatOptions('batch=@sbatch', 'choosing the first node by feature'),
  createCaveatOptions('bb= bbf=', 'staging through burst buffers'),
  createCaveatOptions('cluster= cluster-constraint= M|clusters=', 'submitting to another cluster'),
  createCaveatOptions('S|core-spec=', "a job's own specialised cores"),
  createCaveatOptions('thread-spec=', "a job's own specialised threads"),
  createCaveatOptions('gpus-per-socket=', 'a GPU count for each socket'),
  createOptions('export-file=@sbatch', {
    affects: 'submission',
    getCaveat: (path, { readFile }) =>
      readFile?.(path) === undefined &&
      `the file ${quoteInput(path)} was not read, and sbatch rejects the job if it cannot open that file`,
  }),
  createOptions('extra=', {
    getCaveat: (_, { hasExtraConstraints = false }) =>
      hasExtraConstraints && formatNotModelled('selecting nodes by their Extra'),
  }),
  createCaveatOptions('external@sbatch', 'a job on external nodes'),
  createCaveatOptions('gid=@sbatch', 'submitting as another group'),
  createCaveatOptions('uid=@sbatch', 'submitting as another user'),
  createCaveatOptions('I|immediate[=]@salloc,srun', 'canceling a job that does not start in time'),
  createCaveatOptions('mem-update=', "changing a job's memory as it runs"),
  createCaveatOptions('O|overcommit', 'running several tasks on one CPU'),
  createCaveatOptions('priority=', 'a priority given at submission'),
  createCaveatOptions('reboot', 'rebooting nodes'),
  createCaveatOptions('resources=', 'asking for hierarchical resources'),
  createCaveatOptions('resv-ports[=]', 'reserving ports'),
  // Without `R`, the signal can only end the job early, and the job's `runtime` already sets its end.
  createCaveatOptions('signal=', 'overlapping a reservation that has MaxStartDelay', /^(?!B?R)/i),
  createCaveatOptions(
    `autocomplete= h|help usage V|version test-only@sbatch,srun jobid=@srun Z|no-allocate@srun`,
    'a command that submits no job',
  ),
].flat();

export const INERT_OPTIONS: readonly SbatchOption[] = [
  createInertOptions(
    `D|chdir= container= container-id= container-type= context= e|error=@sbatch,srun export=@sbatch,srun
    get-user-env[=]@sbatch i|input=@sbatch,srun open-mode=@sbatch,srun o|output=@sbatch,srun
    propagate[=]@sbatch,srun wrap=@sbatch x11[=]@salloc,srun`,
    "sets up the job's process after it has started",
  ),
  createInertOptions(
    'cpu-freq= gpu-bind= gpu-freq= mem-bind= network= oom-kill-step[=] stepmgr tres-bind=',
    'configures job steps inside the allocation',
  ),
  createInertOptions(
    `accel-bind=@srun async@srun bcast[=]@srun bcast-exclude=@srun compress[=]@srun cpu-bind=@srun cpu_bind=@srun
    debugger-test@srun X|disable-status@srun epilog=@srun exact@srun external-launcher[=]@srun het-group=@srun
    ignore-signals=@srun interactive@srun K|kill-on-bad-exit[=]@srun l|label@srun mpi=@srun msg-timeout=@srun
    multi-prog@srun overlap[=]@srun pack-group=@srun E|preserve-env@srun prolog=@srun pty[=]@srun
    quit-on-interrupt@srun r|relative=@srun send-libs[=]@srun slurmd-debug=@srun task-epilog=@srun task-prolog=@srun
    T|threads=@srun treewidth=@srun u|unbuffered@srun W|wait=@srun wait-for-children@srun whole@srun`,
    "configures srun's job step, not the allocation",
  ),
  createInertOptions(
    `bell@salloc K|kill-command[=]@salloc no-bell@salloc no-shell@salloc parsable@sbatch,srun Q|quiet v|verbose
    W|wait@sbatch`,
    'changes only what the client command does',
  ),
  createInertOptions(
    'acctg-freq= comment= mail-type= mail-user= profile=',
    'changes only what is recorded or reported',
  ),
  createInertOptions('ignore-pbs@sbatch', 'selects the directives that are read, and has no other effect'),
  createInertOptions(
    'delay-boot= mcs-label= wait-all-nodes=@sbatch,salloc wckey=',
    'acts only with a slurm.conf setting that is a caveat itself: node features, MCS, power saving, wckeys',
  ),
].flat();

// `#PBS` and `#BSUB` lines. sbatch translates them to its own options, and they override `#SBATCH` lines.
import { quoteInput } from '../../util/bad-value.ts';
import { OptionReader, OptionSyntaxError } from '../getopt.ts';
import { parseOptionSpec } from './option.ts';
import { getSbatchOption } from './options.ts';
import type { RequestBuilder } from './request-builder.ts';
import { formatBadValue, SbatchError } from './sbatch-error.ts';
import { type Script, type ScriptLine, splitDirectiveArgs } from './script.ts';

/** The long name of an sbatch option, and its value. */
type Translation = readonly [name: string, value?: string];
type Translator = (value: string, builder: RequestBuilder) => Translation[];

interface Dialect {
  readonly prefix: '#BSUB' | '#PBS';
  readonly source: 'bsub' | 'pbs';
  /** Keyed by option spec. A string is the name of the sbatch option that takes the same value. */
  readonly translations: Readonly<Record<string, string | Translator>>;
  /** The specs of options that sbatch accepts, and that cannot affect scheduling. */
  readonly inertOptions: string;
}

const BSUB: Dialect = {
  prefix: '#BSUB',
  source: 'bsub',
  translations: {
    'J|job_name=': 'job-name',
    'm|hostname=': (hosts) => [['nodelist', hosts.replaceAll(' ', ',')]],
    'M|memory_limit=': (amount) => [['mem-per-cpu', amount.replace(/\d$/, '$&K')]],
    // sbatch uses only the maximum of `min,max`.
    'n|n=': (range) => [['ntasks', range.slice(range.indexOf(',') + 1)]],
    'q|queue_name=': 'partition',
    'W|time=': 'time',
    'x|exclusive': 'exclusive',
  },
  inertOptions: 'c|cwd= e|error_file= o|output_file=',
};

const PBS: Dialect = {
  prefix: '#PBS',
  source: 'pbs',
  translations: {
    'a|start_time=': 'begin',
    'A|account=': 'account',
    'h|hold': 'hold',
    'J|job_array=': 'array',
    'l|resource_list=': translateResourceList,
    'N|job_name=': 'job-name',
    'p|priority=': 'nice',
    'q|destination=': 'partition',
    't|array=': 'array',
    'W|attributes=': (value) => (/^depend=/i.test(value) ? [['dependency', value.slice('depend='.length)]] : []),
  },
  inertOptions: `c|checkpoint= C|working_dir= d|d= e|error= I|interactive j|join= k|keep= m|mail_options=
    M|mail_user_list= o|out= r|rerunable= S|script_path= u|running_user= v|variable_list= V|all_env w|w= z|no_std`,
};

const RESOURCE_OPTIONS: Readonly<Record<string, string | undefined>> = {
  cput: 'time',
  pcput: 'time',
  walltime: 'time',
  file: 'tmp',
  mem: 'mem',
  nice: 'nice',
  select: 'nodes',
  ncpus: 'mincpus',
  mpiprocs: 'ntasks-per-node',
};

/** A PBS Pro chunk resource's value ends at a colon, and any other at a comma. sbatch skips unknown resources. */
const RESOURCE =
  /(select|ncpus|mpiprocs)=([^:]*)|(accelerator)=(true)?|(naccelerators|p?cput|walltime|file|p?v?mem|nice|nodes|proc|arch|host|opsys|other|software)=([^,]*)/g;

function translateResourceList(list: string, builder: RequestBuilder): Translation[] {
  const resources = Array.from(list.matchAll(RESOURCE), (match) =>
    match.slice(1).filter((group) => group !== undefined),
  );
  const translations = resources.flatMap(([key, value]): Translation[] => {
    if (key === 'nodes') return translateNodeSpec(value);
    if (key === 'proc') return [['constraint', [value, builder.getValue('constraint')].filter(Boolean).join(',')]];
    const name = RESOURCE_OPTIONS[key];
    return name === undefined ? [] : [[name, name === 'mem' || name === 'tmp' ? value.replace(/b$/i, '') : value]];
  });
  const { select, ncpus, mpiprocs, accelerator, naccelerators = accelerator && '1' } = Object.fromEntries(resources);
  if (select !== undefined && Number(ncpus) > Number(mpiprocs))
    translations.push(['cpus-per-task', String(Math.floor(ncpus / mpiprocs))]);
  if (naccelerators !== undefined)
    translations.push(['gres', [builder.getValue('gres'), `gpu:${naccelerators}`].filter(Boolean).join(',')]);
  return translations;
}

/** Torque's `nodes=2:ppn=8:gpus=1` and `nodes=n1+n2`. sbatch reads any other word, even a property, as a host name. */
function translateNodeSpec(spec: string): Translation[] {
  const parts = spec.split(/[:+]/);
  const sumMatches = (pattern: RegExp): number =>
    parts.reduce((total, part) => total + Number(pattern.exec(part)?.[1] ?? 0), 0);
  const nodeCount = sumMatches(/^(\d+)/);
  const values = {
    'gpus-per-node': parts.findLast((part) => part.startsWith('gpus='))?.slice('gpus='.length),
    nodes: nodeCount,
    ntasks: sumMatches(/^ppn=(\d+)/) * (nodeCount || 1),
    nodelist: parts.filter((part) => /^(?!ppn=|gpus=)[a-z]/i.test(part)).join(','),
  };
  return Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)] as const] : []));
}

/**
 * Unlike `#SBATCH` lines, these are also read after the first command, until the non-comment line count exceeds this.
 */
const MAX_COMMAND_LINES = 100;

function findDirectiveLines(text: string, prefix: string): ScriptLine[] {
  const lines: ScriptLine[] = [];
  let commandLineCount = 0;
  for (const [index, line] of text.split('\n').entries()) {
    if (line.startsWith(prefix)) lines.push({ line: index + 1, text: line });
    else if (!line.startsWith('#') && ++commandLineCount > MAX_COMMAND_LINES) break;
  }
  return lines;
}

/** Reads the `#BSUB` lines, or the `#PBS` lines if there are none. */
export function readForeignDirectives({ path, text }: Script, builder: RequestBuilder): void {
  for (const dialect of [BSUB, PBS]) {
    const lines = text.includes(dialect.prefix) ? findDirectiveLines(text, dialect.prefix) : [];
    if (lines.length === 0) continue;
    const args = lines.flatMap((line) => splitDirectiveArgs(line, path));
    // sbatch recognizes `-cwd` only at an even index, where an option is if every option before it has a value.
    const isCwd = (arg: string, index: number): boolean => dialect === BSUB && arg === '-cwd' && index % 2 === 0;
    translateArgs(
      args.map((arg, index) => (isCwd(arg, index) ? '-c' : arg)),
      dialect,
      builder,
    );
    return;
  }
}

function translateArgs(args: readonly string[], dialect: Dialect, builder: RequestBuilder): void {
  const { prefix, source, translations, inertOptions } = dialect;
  const specs = [...Object.keys(translations), ...inertOptions.split(/\s+/)];
  const reader = new OptionReader(specs.map((spec) => ({ ...parseOptionSpec(spec), translation: translations[spec] })));
  const help = `sbatch reads ${prefix} lines unless it is given --ignore-pbs`;
  try {
    for (const argument of reader.read(args)) {
      if (argument.option === undefined) {
        const message = `a ${prefix} line has ${quoteInput(argument.operand)}, which is not an option; ${help}`;
        throw new SbatchError({ message }, `Invalid argument: ${argument.operand}`);
      }
      const { translation = () => [] } = argument.option;
      const options: Translation[] =
        typeof translation === 'string' ? [[translation, argument.value]] : translation(argument.value ?? '', builder);
      for (const [name, value] of options) builder.addOption(getSbatchOption(name), value, source);
    }
  } catch (error) {
    if (error instanceof SbatchError && error.parseError.option !== undefined)
      error.parseError = { ...error.parseError, message: `${error.parseError.message} (from a ${prefix} line)` };
    if (!(error instanceof OptionSyntaxError)) throw error;
    const message = `in a ${prefix} line: ${formatBadValue(error)}; ${help}`;
    throw new SbatchError({ message }, `sbatch: ${error.message}`, 'Unrecognized command line parameter ?');
  }
}

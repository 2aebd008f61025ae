// Combinations of options that sbatch rejects.
import { RELEASES } from '../../model/release.ts';
import { resolveTimeSpec } from '../../model/units.ts';
import type { OptionContext, RequestFields } from './option.ts';
import type { GivenOption } from './request-builder.ts';
import { createValueError, formatOption, SbatchError } from './sbatch-error.ts';
import { INVALID_NODE_COUNT } from './values.ts';

/** Keyed by long option name. */
type GivenOptions = ReadonlyMap<string, GivenOption>;

interface Conflict {
  readonly options: readonly [string, string];
  /** The error line that sbatch prints. */
  readonly line: string;
  /** Absent if all values conflict. */
  readonly isConflict?: (first: RequestFields, second: RequestFields, context: OptionContext) => boolean;
  /** If exactly one option is from an environment variable, there is no error: this one is discarded. */
  readonly discards?: 'variable' | 'lower-precedence';
}

const FATAL_PREFIX = 'sbatch: fatal:';
const MEMORY_CONFLICT = {
  line: `${FATAL_PREFIX} --mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.`,
  discards: 'variable',
} as const;
const CPU_CONFLICT = {
  line: `${FATAL_PREFIX} --cpus-per-task, --tres-per-task=cpu:#, and --cpus-per-gpu are mutually exclusive`,
  isConflict: ({ cpusPerTask }: RequestFields) => cpusPerTask !== undefined,
  discards: 'variable',
} as const;

/** In the order that sbatch tests them. */
const CONFLICTS: readonly Conflict[] = [
  {
    options: ['gres', 'gpus-per-node'],
    line: `${FATAL_PREFIX} --gpus-per-node and --gres=gpu are mutually exclusive.`,
    isConflict: ({ gres = [] }, _, { release }) =>
      RELEASES[release].gresExcludesGpusPerNode && gres.some(({ name }) => name === 'gpu'),
  },
  ...['ntasks-per-gpu', 'ntasks-per-tres'].flatMap((tasksOption) =>
    ['tres-per-task', 'gpus-per-task', 'gpus-per-socket', 'ntasks-per-node'].map(
      (name): Conflict => ({
        options: [name, tasksOption],
        line: `${FATAL_PREFIX} --${name} is mutually exclusive with --ntasks-per-gpu and SLURM_NTASKS_PER_GPU`,
      }),
    ),
  ),
  {
    options: ['core-spec', 'thread-spec'],
    line: `${FATAL_PREFIX} -S/--core-spec and --thred-spec options are mutually exclusive`,
    discards: 'variable',
  },
  { options: ['mem', 'mem-per-cpu'], ...MEMORY_CONFLICT },
  { options: ['mem', 'mem-per-gpu'], ...MEMORY_CONFLICT },
  { options: ['mem-per-cpu', 'mem-per-gpu'], ...MEMORY_CONFLICT },
  {
    options: ['exclusive', 'oversubscribe'],
    line: `${FATAL_PREFIX} --exclusive and --oversubscribe options are mutually exclusive`,
    discards: 'lower-precedence',
  },
  {
    options: ['tres-per-task', 'gpus-per-task'],
    line: `${FATAL_PREFIX} You can not have --tres-per-task=gres/gpu= and --gpus-per-task please use one or the other`,
    isConflict: ({ gpusPerTask = [] }) => gpusPerTask.some(({ name }) => name === 'gpu'),
    discards: 'variable',
  },
  {
    ...CPU_CONFLICT,
    options: ['tres-per-task', 'cpus-per-task'],
    line: `${FATAL_PREFIX} You can not have --tres-per-task=cpu= and --cpus-per-task please use one or the other`,
  },
  { options: ['cpus-per-task', 'cpus-per-gpu'], ...CPU_CONFLICT },
  { options: ['tres-per-task', 'cpus-per-gpu'], ...CPU_CONFLICT },
  { options: ['verbose', 'quiet'], line: "don't specify both --verbose (-v) and --quiet (-Q)" },
  { options: ['bb', 'bbf'], line: 'Cannot specify both --burst-buffer and --bbf' },
];

/**
 * Tested for every distinct job of a trace. Uniform tuples are faster to read than the polymorphic CONFLICTS entries.
 */
const OPTION_PAIRS = CONFLICTS.map(({ options }) => options);

function formatGivenOption({ option, value, variable }: GivenOption): string {
  return (
    formatOption(option.name, value === option.implicitValue ? '' : value) + (variable ? ` (from ${variable})` : '')
  );
}

/** Returns the names of the options that sbatch discards. Throws SbatchError for a fatal conflict. */
export function resolveConflicts(given: GivenOptions, context: OptionContext): string[] {
  const discarded: string[] = [];
  for (let index = 0; index < OPTION_PAIRS.length; index++) {
    const options = OPTION_PAIRS[index];
    const first = given.get(options[0]);
    const second = first && given.get(options[1]);
    if (!first || !second) continue;
    const { line, isConflict, discards } = CONFLICTS[index];
    if (isConflict?.(first.fields, second.fields, context) === false) continue;
    if (discarded.includes(options[0]) || discarded.includes(options[1])) continue;
    if (discards !== undefined && !first.variable !== !second.variable) {
      const [fromVariable, other] = first.variable ? [first, second] : [second, first];
      const isVariableKept = discards === 'lower-precedence' && other.source !== 'command-line';
      discarded.push((isVariableKept ? other : fromVariable).option.name);
      continue;
    }
    const message = `${formatGivenOption(first)} and ${formatGivenOption(second)} are mutually exclusive`;
    throw new SbatchError({ option: `--${options[0]}`, value: first.value, message }, line);
  }
  return discarded;
}

/**
 * Returns the options to discard: `--hint`, or the options that conflict with it if only they are from the environment.
 */
export function resolveHint(given: GivenOptions): string[] {
  const hint = given.get('hint');
  if (hint === undefined) return [];
  const others = ['ntasks-per-core', 'threads-per-core', 'extra-node-info'].filter((name) => given.has(name));
  if (others.length === 0) return [];
  return !hint.variable && others.every((name) => given.get(name)?.variable) ? others : ['hint'];
}

/** Throws SbatchError for values that contradict each other, and for an option that requires another. */
export function checkConsistency(given: GivenOptions, fields: RequestFields, context: OptionContext): void {
  const createError = (name: string, cause: string, ...lines: string[]): SbatchError =>
    createValueError(name, given.get(name)?.value ?? '', cause, ...lines);
  const { tasksPerCore = 0, threadsPerCore, begin, deadline } = fields;
  const perGpu = given.get('ntasks-per-gpu')?.fields.tasksPerGpu;
  const perTres = given.get('ntasks-per-tres')?.fields.tasksPerGpu;
  if (perGpu && perTres && perGpu !== perTres) {
    const line = `${FATAL_PREFIX} Inconsistent values set to --ntasks-per-gpu=${perGpu} and --ntasks-per-tres=${perTres}`;
    throw createError('ntasks-per-gpu', `differs from its synonym --ntasks-per-tres=${perTres}`, line);
  }
  if (given.has('resv-ports') && !given.has('stepmgr') && context.client !== 'srun') {
    const error = new SbatchError(
      { option: '--resv-ports', message: '--resv-ports requires --stepmgr' },
      'Slurmstepd step management must be enabled to use --resv-ports for job allocations',
    );
    const message = 'SlurmctldParameters=enable_stepmgr, under which sbatch accepts this option, is not read';
    error.caveat = { setting: '--resv-ports', message };
    throw error;
  }
  const { planeSize, tasks = 1, minNodes: nodeCount = fields.nodeList?.length ?? 1 } = fields;
  if (planeSize !== undefined && (nodeCount - 1) * planeSize >= tasks) {
    const line = 'Too few processes for the requested {plane,node} distribution';
    throw createError('distribution', `leaves one of the ${nodeCount} nodes without any of the ${tasks} tasks`, line);
  }
  if (threadsPerCore !== undefined && threadsPerCore < tasksPerCore) {
    const line = `--ntasks-per-core (${tasksPerCore}) can not be bigger than --threads-per-core (${threadsPerCore})`;
    throw createError('ntasks-per-core', `exceeds --threads-per-core=${threadsPerCore}`, line);
  }
  const { segmentSize = Infinity, minNodes = 0 } = fields;
  if (minNodes > segmentSize && minNodes % segmentSize !== 0 && RELEASES[context.release].ignoresOversizedSegment) {
    const line = `${FATAL_PREFIX} --segment=${segmentSize} does not fit the job size (${minNodes}): node count must be evenly divisible by segment size`;
    throw createError('segment', `does not divide --nodes=${minNodes}`, line);
  }
  if (begin && deadline && resolveTimeSpec(deadline, context.now()) < resolveTimeSpec(begin, context.now())) {
    const cause = `is before --begin=${given.get('begin')?.value}`;
    throw createError('deadline', cause, 'Incompatible begin and deadline time specification');
  }
  // Without `--nodes`, the node count is the length of the list.
  if (given.get('nodelist')?.value === '' && !given.has('nodes')) throw createError('nodelist', '', INVALID_NODE_COUNT);
}

// Formatters for options, settings, and the arithmetic that leads from them to a requested amount.
import type { Derivation, ValueSource, WholeNodeSource } from '../../model/rejection.ts';
import { UNLIMITED } from '../../model/units.ts';
import type { Calendar } from '../../slurm/calendar.ts';
import { formatMinutes } from '../../slurm/duration.ts';
import { formatOptions } from '../../slurm/sbatch/format.ts';
import type { RequestFields } from '../../slurm/sbatch/options.ts';
import { formatCount, formatInteger } from '../format.ts';
import { formatMemorySize, formatQuantity } from './formatters.ts';

/** The part of a `MessageContext` that is needed to format options. */
interface OptionContext {
  readonly formatter: { readonly scenario: Calendar };
}

const WHOLE_NODE_SOURCES: Record<WholeNodeSource, string> = {
  option: '--exclusive',
  OverSubscribe: "the partition's OverSubscribe=EXCLUSIVE",
  SelectType: 'SelectType=select/linear',
};

/** `--mem=4G --exclusive`. */
export function formatOptionList(options: RequestFields, { formatter }: OptionContext): string {
  return [...formatOptions(options, formatter.scenario).values()].join(' ');
}

/** `MaxTime` for `partitions.gpu.MaxTime`. */
export function getSettingKey(path: string): string {
  return path.slice(path.lastIndexOf('.') + 1);
}

/** `MaxTime=10:00:00`. */
export function formatTimeSetting(path: string, minutes: number): string {
  return `${getSettingKey(path)}=${minutes === UNLIMITED ? 'UNLIMITED' : formatMinutes(minutes)}`;
}

/** Formats two amounts that are compared. Memory is in MB if rounding to GB would make them equal. */
export function formatComparedAmounts(resource: string, ...amounts: [requested: number, limit: number]): string[] {
  const isAmbiguous = resource === 'mem' && formatMemorySize(amounts[0]) === formatMemorySize(amounts[1]);
  return amounts.map((amount) =>
    isAmbiguous ? `${formatInteger(amount)} MB of memory` : formatQuantity(resource, amount),
  );
}

function formatSource(source: ValueSource, context: OptionContext): string {
  return 'options' in source
    ? formatOptionList(source.options, context)
    : `${getSettingKey(source.setting)}=${source.value}`;
}

function formatArithmetic(derivation: Derivation, context: OptionContext): string {
  switch (derivation.kind) {
    case 'product': {
      const { source, unit, roundedTo } = derivation;
      const rounding = roundedTo === undefined ? '' : `, as it is allocated whole ${roundedTo}s`;
      const isRateImplicit = 'options' in source && (source.options.gres ?? source.options.memoryPerNode) !== undefined;
      return `${formatSource(source, context)}${isRateImplicit ? ' per node' : ''} × ${formatQuantity(unit, derivation.count)}${rounding}`;
    }
    case 'tasks-to-nodes':
      return `${formatCount(derivation.taskCount, 'task')} at ${derivation.tasksPerNode} per node`;
    case 'memory-to-cpus': {
      const { memory: source, memoryMiB, maxPerCpu, cpuCount, unit } = derivation;
      const dividend = source ? formatSource(source, context) : `a whole node's ${formatMemorySize(memoryMiB)}`;
      const unitText = unit === 'cpu' ? 'for each CPU requested' : 'per node';
      return `${dividend} ÷ ${formatSource(maxPerCpu, context)} makes ${formatCount(cpuCount, 'CPU')} ${unitText}`;
    }
    case 'all-memory':
      return derivation.isExplicit
        ? "--mem=0 means all of a node's memory"
        : "without --mem it takes all of a node's memory";
    case 'whole-nodes':
      return `${WHOLE_NODE_SOURCES[derivation.source]} allocates whole nodes`;
    case 'default-time':
      return `${formatTimeSetting(derivation.setting, derivation.minutes)}, since it has no --time`;
  }
}

/** ` (DefMemPerGPU=200000 × 6 GPUs)`, to follow the amount; '' if `derivation` is undefined. */
export function formatDerivation(derivation: Derivation | undefined, context: OptionContext): string {
  return derivation === undefined ? '' : ` (${formatArithmetic(derivation, context)})`;
}

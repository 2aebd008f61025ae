// The conditions under which a site's rule rejects a job, with the job's values.
import type { EvaluatedCondition, RejectionCauseOf } from '../../model/rejection.ts';
import type { Quantity, RequestField } from '../../model/rule.ts';
import { SBATCH_OPTIONS } from '../../slurm/sbatch/options.ts';
import { formatCount, formatList } from '../format.ts';
import { formatQuantity, formatTimeLimitMin } from './formatters.ts';

const AMOUNTS: Record<Quantity, (amount: number) => string> = {
  time: (amount) => `${formatTimeLimitMin(amount)} of --time`,
  nodes: (amount) => formatCount(amount, 'node'),
  tasks: (amount) => formatCount(amount, 'task'),
  cpus: (amount) => formatCount(amount, 'CPU'),
  gpus: (amount) => formatCount(amount, 'GPU'),
  'cpus-per-gpu': (amount) => `${Number(amount.toFixed(2))} CPU${amount === 1 ? '' : 's'} per GPU`,
  mem: (amount) => `${formatQuantity('mem', amount)} per node`,
  'array-tasks': (amount) => formatCount(amount, 'array task'),
};

/** An exclusive bound is stored as a fractional value next to the integer. */
function formatRange(min: number, max: number, formatAmount: (amount: number) => string): string {
  if (min === max) return formatAmount(min);
  if (max === Number.POSITIVE_INFINITY)
    return `${Number.isInteger(min) ? 'at least' : 'more than'} ${formatAmount(Math.floor(min))}`;
  if (max >= Number.MAX_SAFE_INTEGER) return `less than ${formatAmount(Number.POSITIVE_INFINITY)}`;
  if (min === 0) return `${Number.isInteger(max) ? 'at most' : 'less than'} ${formatAmount(Math.ceil(max))}`;
  return `between ${formatAmount(min)} and ${formatAmount(max)}`;
}

function formatField(field: RequestField): string {
  const option = SBATCH_OPTIONS.find((candidate) => candidate.field === field);
  return option === undefined ? 'salloc/srun' : `--${option.name}`;
}

/** Follows "a job". */
function formatCondition({ condition, amount, names = [] }: EvaluatedCondition): string {
  if (condition.kind === 'range') {
    const formatAmount = AMOUNTS[condition.quantity];
    const isStated = amount === undefined || (condition.min === amount && condition.max === amount);
    return `with ${formatRange(condition.min, condition.max, formatAmount)}${isStated ? '' : ` (this one has ${formatAmount(amount)})`}`;
  }
  if (condition.kind === 'label') {
    const matching = condition.anyOf.filter((name) => names.includes(name));
    return `with ${condition.label} ${(matching.length > 0 ? matching : condition.anyOf).join(',')}`;
  }
  const fields = condition.fields.map(formatField);
  const options = fields.length > 1 ? `any of ${fields.join(', ')}` : fields[0];
  return `${condition.kind === 'given' ? 'with' : 'without'} ${options}`;
}

/** Follows "rejects". */
export function formatRuleConditions({ conditions, unmetExemption }: RejectionCauseOf<'site-rule'>): string {
  const jobs =
    conditions.length === 0 ? 'every job' : `a job ${formatList(conditions.map(formatCondition), 'and', 12)}`;
  return unmetExemption === undefined ? jobs : `${jobs}, except one ${formatCondition(unmetExemption)}`;
}

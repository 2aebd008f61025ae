// Parsers for the values of a workload: shares, weights and distributions.
import type { Distribution, WeightedChoice } from '../../model/workload.ts';
import { splitList } from '../../slurm/lists.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import type { DiagnosticCollector } from '../diagnostic-collector.ts';
import {
  checkKeys,
  expectJoinedText,
  expectText,
  getValue,
  listNonNullEntries,
  type TreeValue,
  toValueList,
} from '../tree.ts';

export const DISTRIBUTION_KEYS = ['median', 'p95', 'mean', 'min', 'max'];

/** Parses a non-negative number or percentage, such as `0.25` or `25%`. */
export function parseAmount(text: string): number {
  const [, digits, percent] = /^(\d{1,12}(?:\.\d*)?|\.\d+) ?(%?)$/.exec(text) ?? [];
  if (digits !== undefined) return Number(digits) / (percent ? 100 : 1);
  throw new BadValue(`expected a non-negative number, got ${quoteInput(text)}`, 'for example, 2, 0.5 or 50%');
}

export function parseShare(text: string): number {
  const share = parseAmount(text);
  if (share <= 1) return share;
  throw new BadValue(`expected a share of at most 100%, got ${quoteInput(text)}`, 'for example, 25% or 0.25');
}

function checkPositiveWeight(weights: readonly number[]): void {
  if (!weights.some((weight) => weight > 0)) throw new BadValue('expected at least one weight above 0, got none');
}

/** Reads the weights of the intervals of a day or a week. */
export function readPeriodicWeights(value: TreeValue, validCounts: readonly number[]): number[] {
  const weights = splitList(expectJoinedText(value)).map(parseAmount);
  if (!validCounts.includes(weights.length)) {
    throw new BadValue(`expected ${validCounts.join(' or ')} weights, got ${weights.length}`);
  }
  checkPositiveWeight(weights);
  return weights;
}

/** Reads one value, a list of equally likely values, or a mapping from each value to its weight. */
export function readChoices(value: TreeValue): WeightedChoice<string>[] {
  const choices =
    value.kind === 'map'
      ? listNonNullEntries(value).map((entry) => ({ value: entry.key, weight: parseAmount(expectText(entry.value)) }))
      : toValueList(value).map((item) => ({ value: expectText(item), weight: 1 }));
  checkPositiveWeight(choices.map(({ weight }) => weight));
  return choices.filter(({ weight }) => weight > 0);
}

export function createConstantDistribution(value: number): Distribution {
  return { kind: 'uniform', min: value, max: value };
}

/** Samples of the result never exceed `maxValue`. */
export function readDistribution(
  value: TreeValue,
  parse: (text: string) => number,
  maxValue: number,
  diagnostics: DiagnosticCollector,
): Distribution {
  if (value.kind !== 'map') return createConstantDistribution(Math.min(maxValue, parse(expectText(value))));
  if (!checkKeys(value, 'a distribution', DISTRIBUTION_KEYS, diagnostics)) return createConstantDistribution(1);
  const [median, p95, mean, min, max] = DISTRIBUTION_KEYS.map((key) => {
    const field = getValue(value, key);
    return field && parse(expectText(field));
  });
  const bounds = { min: min ?? 0, max: Math.min(maxValue, max ?? maxValue) };
  if (bounds.min > bounds.max) throw new BadValue(`expected min <= max, got min=${bounds.min} and max=${bounds.max}`);
  if (median !== undefined && p95 !== undefined && mean === undefined) {
    if (median > 0 && p95 >= median) return { kind: 'lognormal', median, p95, ...bounds };
    throw new BadValue(`expected 0 < median <= p95, got median=${median} and p95=${p95}`);
  }
  if (median === undefined && p95 === undefined) {
    if (mean !== undefined) return { kind: 'exponential', mean, ...bounds };
    if (min !== undefined && max !== undefined) return { kind: 'uniform', ...bounds };
  }
  throw new BadValue(
    `expected the keys of a distribution, got {${[...value.entries.keys()].join(', ')}}`,
    'specify median and p95 (log-normal), mean (exponential), or min and max alone (uniform)',
  );
}

// The conditions that a point of a sweep must meet in order to be ranked.
import { splitList } from '../slurm/lists.ts';
import { parseScenarioDuration } from '../slurm/scenario-time.ts';
import { BadValue, parseChoice, quoteInput } from '../util/bad-value.ts';
import { computeContrast, type StudyTest } from './compare.ts';
import {
  AIMS,
  type Aim,
  DIMENSIONS,
  type Dimension,
  METRICS,
  type MetricName,
  SLICE_METRICS,
  type SliceMetricName,
  toCost,
} from './metrics.ts';
import type { PolicyRuns } from './policy-summary.ts';
import { type Estimate, estimateMean } from './statistics.ts';

export interface MetricRequirement {
  readonly kind: 'metric';
  readonly metric: MetricName;
  /** If set, each slice of this dimension must meet it. */
  readonly by?: Dimension;
  /** The worst value that is allowed. Absent if the metric must not be significantly worse than at the first point. */
  readonly bound?: number;
}

export type Requirement = { readonly text: string } & (
  | MetricRequirement
  /** Without `names`, all of the scenario's. */
  | { readonly kind: 'assertions'; readonly names?: readonly string[] }
);

export interface RequirementCheck {
  /** The text of the requirement. */
  readonly requirement: string;
  readonly isMet: boolean;
  /** The slices or the assertions that fail. */
  readonly failedNames: readonly string[];
  /** For a bound: the metric, or that of the worst slice. */
  readonly estimate?: Estimate;
}

const SYNTAX_HELP = "write it like 'p95-wait<=2d', 'group:p95-wait<=baseline', 'utilisation>=50%' or 'assertions'";

/** `assertions[=NAME,…]`, or `[DIMENSION:]AIM<=VALUE`, where VALUE may be `baseline`. */
export function parseRequirement(text: string): Requirement {
  const assertions = /^assertions(?:=(.+))?$/.exec(text);
  if (assertions) return { text, kind: 'assertions', names: assertions[1] ? splitList(assertions[1]) : undefined };
  const [, dimension, aim, operator, value] = /^(?:(\w+):)?\s*([\w-]+)\s*([<>])=?\s*(\S+)$/.exec(text) ?? [];
  if (aim === undefined) throw new BadValue(`--require: cannot read ${quoteInput(text)}`, SYNTAX_HELP);
  const metric = AIMS[parseChoice('metric', aim, Object.keys(AIMS) as Aim[])];
  const by = dimension === undefined ? undefined : parseChoice('dimension', dimension, DIMENSIONS);
  const expectedOperator = METRICS[metric].better === 'lower' ? '<' : '>';
  if (operator !== expectedOperator)
    throw new BadValue(`--require: ${aim} takes ${expectedOperator}=, got ${quoteInput(text)}`);
  if (by !== undefined && !Object.hasOwn(SLICE_METRICS, metric))
    throw new BadValue(`--require: ${aim} is measured only for the whole cluster, and not by ${by}`);
  return { text, kind: 'metric', metric, by, bound: value === 'baseline' ? undefined : parseBound(value, metric) };
}

function parseBound(text: string, metric: MetricName): number {
  const { unit } = METRICS[metric];
  if (unit === 'seconds') return parseScenarioDuration(text);
  const [, digits, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  const bound = Number(digits) / (percent ? 100 : 1);
  if (Number.isNaN(bound) || (unit === 'share' && bound > 1))
    throw new BadValue(
      `--require: expected ${unit === 'share' ? 'a share such as 50%' : 'a number'}, got ${quoteInput(text)}`,
    );
  return bound;
}

/** By slice, or under '' for all jobs. */
function estimateMetric({ runs }: PolicyRuns, { metric, by }: MetricRequirement): [name: string, Estimate][] {
  if (by === undefined) return [['', estimateMean(runs.map(({ overall }) => overall[metric]))]];
  const slicesByName = Map.groupBy(
    runs.flatMap(({ slices }) => slices[by]),
    ([name]) => name,
  );
  return [...slicesByName].map(([name, slices]) => [
    name,
    estimateMean(slices.map(([, metrics]) => metrics[metric as SliceMetricName])),
  ]);
}

export function checkMetricRequirement(
  requirement: Requirement & MetricRequirement,
  baseline: PolicyRuns,
  point: PolicyRuns,
  test: StudyTest,
): RequirementCheck {
  const { text, metric, by, bound } = requirement;
  const createCheck = (failedNames: readonly string[], estimate?: Estimate): RequirementCheck => ({
    requirement: text,
    isMet: failedNames.length === 0,
    failedNames: failedNames.filter((name) => name !== ''),
    estimate,
  });
  if (bound !== undefined) {
    const estimates = estimateMetric(point, requirement).sort(([, a], [, b]) => toCost(metric, b.mean - a.mean));
    const failed = estimates.filter(([, { mean }]) => toCost(metric, mean - bound) > 0);
    return createCheck(
      failed.map(([name]) => name),
      estimates.at(0)?.[1],
    );
  }
  // A correction for the number of points would let more harm pass as noise in a larger grid.
  const { overall, slices } = computeContrast(baseline, point, { ...test, comparisonCount: 1 });
  if (by === undefined) return createCheck(overall[metric].verdict === 'worse' ? [''] : []);
  const failed = slices.filter(
    (slice) => slice.by === by && slice.changes[metric as SliceMetricName].verdict === 'worse',
  );
  return createCheck(failed.map(({ name }) => name));
}

// Where a metric crosses a required bound, along the only axis of a sweep.
import type { Axis } from './grid.ts';
import type { RequirementCheck } from './requirements.ts';
import type { Estimate } from './statistics.ts';

export interface Threshold {
  readonly requirement: string;
  /** The neighbouring values of the axis on the two sides of the crossing. */
  readonly metValue: string;
  readonly failedValue: string;
  /**
   * For an axis of numbers, the linear interpolation of the crossing. `low` and `high` are where the ends of the
   * metric's interval cross, and are absent if either lies outside the axis.
   */
  readonly crossing?: Estimate;
}

/** The number in `1.2` or in `gres/gpu=4`; NaN for any other value. */
function parseAxisNumber(value: string): number {
  return Number(/^(?:[^,]*=)?(\d*\.?\d+)$/.exec(value)?.[1]);
}

/** The first x at which the line through `samples` has the value `bound`. */
function interpolateCrossing(samples: readonly (readonly [x: number, y: number])[], bound: number): number | undefined {
  const index = samples.findIndex(([, y], index) => index > 0 && (y - bound) * (samples[index - 1][1] - bound) <= 0);
  if (index < 0) return undefined;
  const [[x0, y0], [x1, y1]] = samples.slice(index - 1);
  return y0 === y1 ? x0 : x0 + ((x1 - x0) * (bound - y0)) / (y1 - y0);
}

/** `checks` has one entry for each value of `axis`. Undefined unless the result changes exactly once along it. */
export function findThreshold(axis: Axis, checks: readonly RequirementCheck[], bound: number): Threshold | undefined {
  const points = axis.values.map((value, index) => ({ value, x: parseAxisNumber(value), ...checks[index] }));
  const isNumeric = points.every(({ x }) => !Number.isNaN(x));
  if (isNumeric) points.sort((a, b) => a.x - b.x);
  const changeIndices = points.flatMap(({ isMet }, index) =>
    index > 0 && isMet !== points[index - 1].isMet ? index : [],
  );
  if (changeIndices.length !== 1) return undefined;
  const neighbours = points.slice(changeIndices[0] - 1, changeIndices[0] + 1);
  const [met, failed] = neighbours[0].isMet ? neighbours : neighbours.toReversed();
  const findCrossing = (field: keyof Estimate): number | undefined =>
    isNumeric
      ? interpolateCrossing(
          points.map(({ x, estimate }) => [x, estimate?.[field] ?? Number.NaN]),
          bound,
        )
      : undefined;
  const [mean, ...ends] = (['mean', 'low', 'high'] as const).map(findCrossing);
  const [low, high] = ends.every((end) => end !== undefined) ? ends.sort((a, b) => a - b) : [];
  const crossing = mean === undefined ? undefined : { mean, low, high };
  return { requirement: met.requirement, metValue: met.value, failedValue: failed.value, crossing };
}

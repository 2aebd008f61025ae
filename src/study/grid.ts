// The parameter grid of a sweep.
import { listOverriddenPaths } from '../scenario/overridden-paths.ts';
import type { Overrides } from '../scenario/override.ts';
import { splitPair } from '../slurm/lists.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';

export interface Axis {
  /** A setting path, in the syntax of `--set`, or a variable such as `{day}`. */
  readonly path: string;
  readonly values: readonly string[];
}

/** Completes each bare number with the `key=` of the other values, which must agree on it. */
function expandValues(rawValues: readonly string[], isCommaSeparated: boolean, text: string): string[] {
  const isBare = (value: string): boolean => /^\d[^=]*$/.test(value);
  const getPrefix = (value: string): string => value.slice(0, value.lastIndexOf('=') + 1);
  const keyedValues = rawValues.filter((value) => !isBare(value) && value !== 'null');
  const hasSeveralKeys = new Set(keyedValues.map((value) => getPrefix(value).toLowerCase())).size > 1;
  if (hasSeveralKeys && (isCommaSeparated || rawValues.some(isBare))) {
    throw new BadValue(
      `--vary ${quoteInput(text)} is ambiguous: its values have different keys`,
      "write each value in full, with ; between them, as in 'cpu=8,gres/gpu=2;cpu=8,gres/gpu=4'",
    );
  }
  if (isCommaSeparated && rawValues.slice(1).some((value) => /^0\d\d$/.test(value)))
    throw new BadValue(`--vary ${quoteInput(text)} is ambiguous: a comma separates values`, 'write 1000 for 1,000');
  return rawValues.map((value) => (isBare(value) ? getPrefix(keyedValues[0] ?? '') + value : value));
}

/** `PATH=a,b,c`, or `PATH=a;b;c` where a value holds commas. `gres/gpu=4,6` is `gres/gpu=4` and `gres/gpu=6`. */
function parseAxis(text: string): Axis {
  const [path, list = ''] = splitPair(text);
  const isCommaSeparated = !list.includes(';');
  const rawValues = list.split(isCommaSeparated ? ',' : ';').map((value) => value.trim());
  if (path === '' || rawValues.includes('')) {
    throw new BadValue(`--vary: expected PATH=VALUE,VALUE,..., got ${quoteInput(text)}`);
  }
  const values = expandValues(rawValues, isCommaSeparated, text);
  const duplicate = values.find((value, index) => values.indexOf(value) !== index);
  if (duplicate !== undefined)
    throw new BadValue(`--vary ${path}: expected distinct values, got ${quoteInput(duplicate)} twice`);
  return { path, values };
}

/** Maps each path that a study fixes for all grid points, and so cannot vary, to the option that sets it. */
const FIXED_PATHS = new Map([
  ['seed', '--seeds'],
  ['workload.warm_up', '--warm-up'],
]);

function isVariable({ path }: Axis): boolean {
  return /^\{\w+\}$/.test(path);
}

/** `set` has the arguments of `--set`, in which the variables are used. */
export function parseAxes(texts: readonly string[], set: readonly string[] = []): Axis[] {
  const axes = texts.map(parseAxis);
  const unusedAxis = axes.find((axis) => isVariable(axis) && !set.some((text) => text.includes(axis.path)));
  if (unusedAxis !== undefined)
    throw new BadValue(
      `--vary: no --set uses the variable ${unusedAxis.path}`,
      `add one such as --set 'qos.normal.MaxJobsPerUser=${unusedAxis.path}'`,
    );
  const overriddenPaths = axes.map(({ path, values }) => [
    ...new Set(
      values.flatMap((value) => listOverriddenPaths('--vary', `${path}=${value}`).map((keys) => keys.join('.'))),
    ),
  ]);
  const isOverlapping = (a: string, b: string): boolean => `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
  for (const [index, { path }] of axes.entries()) {
    const option = overriddenPaths[index].map((overriddenPath) => FIXED_PATHS.get(overriddenPath)).find(Boolean);
    if (option !== undefined)
      throw new BadValue(`--vary: ${path} is fixed for all points of a sweep and cannot be varied`, `use ${option}`);
    const conflictingAxis = axes
      .slice(0, index)
      .find(
        (other, otherIndex) =>
          other.path === path ||
          overriddenPaths[otherIndex].some((a) => overriddenPaths[index].some((b) => isOverlapping(a, b))),
      );
    if (conflictingAxis === undefined) continue;
    const alias = conflictingAxis.path === path ? '' : `, also as ${conflictingAxis.path}, which is ambiguous`;
    throw new BadValue(`--vary: ${path} is varied twice${alias}`, 'list all its values in one --vary');
  }
  return axes;
}

export function countGridPoints(axes: readonly Axis[]): number {
  return axes.reduce((size, { values }) => size * values.length, 1);
}

/** The Cartesian product of the axes' values. The last axis varies fastest. */
export function listGridPoints(axes: readonly Axis[]): string[][] {
  return axes.reduce<string[][]>(
    (points, { values }) => points.flatMap((point) => values.map((value) => [...point, value])),
    [[]],
  );
}

/** `PATH=VALUE` for each axis. */
export function listPointSettings(axes: readonly Axis[], point: readonly string[]): string[] {
  return axes.map(({ path }, index) => `${path}=${point[index]}`);
}

/** The overrides of `point`. A variable is replaced in `set`, and its value `null` omits each item that uses it. */
export function listPointOverrides(
  axes: readonly Axis[],
  point: readonly string[],
  set: readonly string[],
): Required<Overrides> {
  const substitute = (texts: readonly string[], axis: Axis, index: number): readonly string[] =>
    point[index] === 'null'
      ? texts.filter((text) => !text.includes(axis.path))
      : texts.map((text) => text.split(axis.path).join(point[index]));
  return {
    set: axes.reduce((texts, axis, index) => (isVariable(axis) ? substitute(texts, axis, index) : texts), set),
    vary: listPointSettings(axes, point).filter((_, index) => !isVariable(axes[index])),
  };
}

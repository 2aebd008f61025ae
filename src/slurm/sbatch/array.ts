// `--array`: `0-15`, `1,3,5`, `0-15:4` and `0-99%8`.
import type { JobArray } from '../../model/request.ts';
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { formatIndices } from '../hostlist.ts';

/** Slurm's upper bound for MaxArraySize. */
export const MAX_ARRAY_SIZE = 4_000_001;

/** Slurm allows brackets and leading whitespace, reads a missing index as 0, and ignores whatever follows a `%`. */
const RANGE = /^\[?(?:\s*\+?(\d+))?\]?(?:(-)(?:\s*\+?(\d+))?\]?(?::\s*\+?(\d+)\]?)?)?(?:%|$)/;

function parseRange(range: string, text: string): { first: number; last: number; step: number; count: number } {
  const [match, from = 0, dash, to = dash ? 0 : from, by = 1] = RANGE.exec(range) ?? [];
  const [first, last, step] = [from, to, by].map(Number);
  if (match === undefined) throw new BadValue(`${quoteInput(text)} is not a list of tasks`, 'write it like 0-15:4%2');
  if (last < first)
    throw new BadValue(`the range ${quoteInput(range)} ends before it starts`, 'write it like 0-15:4%2');
  if (step === 0) throw new BadValue(`the range ${quoteInput(range)} has a step of 0`, 'write it like 0-15:4%2');
  if (last >= MAX_ARRAY_SIZE)
    throw new BadValue(`${quoteInput(text)} is past the last task that an array can have, ${MAX_ARRAY_SIZE - 1}`);
  return { first, last, step: Math.min(step, Number.MAX_SAFE_INTEGER), count: Math.floor((last - first) / step) + 1 };
}

export function parseArray(text: string): JobArray {
  const throttle = /^[^%]*%\s*(\d{1,9})/.exec(text)?.[1];
  const ranges = (text.match(/[^,]+/g) ?? []).map((range) => parseRange(range, text));
  if (ranges.length === 0) throw new BadValue(`${quoteInput(text)} lists no task`, 'write it like 0-15:4%2');
  const taskCount = ranges.reduce((sum, { count }) => sum + count, 0);
  if (taskCount > MAX_ARRAY_SIZE) throw new BadValue(`${quoteInput(text)} lists more tasks than an array can have`);
  // Preallocated, because growing an array to millions of elements creates twice its size in garbage.
  const indices = new Array<number>(taskCount);
  let filledCount = 0;
  for (const { first, step, count } of ranges)
    for (let index = 0; index < count; index++) indices[filledCount++] = first + index * step;
  const isAscending = indices.every((task, index) => index === 0 || task > indices[index - 1]);
  const tasks = isAscending
    ? indices
    : indices.sort((a, b) => a - b).filter((task, index) => task !== indices[index - 1]);
  const maxIndex = ranges.reduce((max, { last }) => Math.max(max, last), 0);
  const maxStep = ranges.reduce((max, { step }) => Math.max(max, step), 1);
  const exceedsLastTask = Math.max(maxIndex, maxStep) > Math.max(1, tasks.at(-1) as number);
  return {
    tasks,
    ...(Number(throttle) > 0 && { throttle: Number(throttle) }),
    ...(exceedsLastTask && { ranges: { text: text.replace(/%[^,]*/g, ''), maxIndex, maxStep } }),
  };
}

export function formatArray({ tasks, throttle, ranges }: JobArray): string {
  return (ranges?.text ?? formatIndices(tasks)) + (throttle === undefined ? '' : `%${throttle}`);
}

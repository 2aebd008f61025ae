// Counts of generic resources and licences: `gpu:a100:4,mic:2` and `matlab:10`.
import type { GresCount } from '../model/cluster.ts';
import { BadValue, quoteInput } from '../util/bad-value.ts';
import { splitList } from './lists.ts';
import { parseCount } from './size.ts';

/** Parses `name[:type][:count]`. The count defaults to 1, and a numeric last field is always the count. */
function parseGresCount(text: string): GresCount {
  const fields = text.split(':');
  const count = fields.length > 1 && /^\d+[KMGTP]?$/i.test(fields[fields.length - 1]) ? fields.pop() : undefined;
  const [name, type, ...rest] = fields;
  if (rest.length > 0 || fields.some((field) => !/^[^\s=()-][^\s=()]*$/.test(field))) {
    throw new BadValue(`${quoteInput(text)} is not a GRES`, 'write name[:type][:count], like gpu:2 or gpu:a100:2');
  }
  const amount = count === undefined ? 1 : parseCount(count);
  return type === undefined ? { name, count: amount } : { name, type, count: amount };
}

export function parseGres(text: string): GresCount[] {
  return splitList(text).map((item) => parseGresCount(item.replace(/^gres[/:]/, '')));
}

/** Parses a node's Gres, ignoring `no_consume` and the socket lists that scontrol appends in parentheses. */
export function parseNodeGres(text = ''): GresCount[] {
  return parseGres(text.replace(/\([^()]*\)|:no_consume/g, ''));
}

/** Parses a list of `[type:]count`, the syntax of the `--gpus` options. */
export function parseGpus(text: string): GresCount[] {
  return splitList(text).map((item) => parseGresCount(`gpu:${item}`));
}

export function formatGres(counts: readonly GresCount[]): string {
  return counts.map(({ name, type, count }) => `${name}:${type === undefined ? '' : `${type}:`}${count}`).join(',');
}

export function formatGpus(counts: readonly GresCount[]): string {
  return counts.map(({ type, count }) => (type === undefined ? count : `${type}:${count}`)).join(',');
}

/** Parses a list of `name[:count]`. The counts of a repeated name are summed, and an empty count is 0. */
export function parseLicenses(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of splitList(text.replaceAll(';', ','))) {
    const [, name, count = 1] = /^([^\s:=|]+)(?:[:=](\+?0*\d{1,9}|-0+|))?$/.exec(item) ?? [];
    if (name === undefined)
      throw new BadValue(`${quoteInput(item)} is not a licence`, 'write it like matlab:10,ansys:2');
    counts.set(name, (counts.get(name) ?? 0) + Number(count));
  }
  return counts;
}

export function formatLicenses(counts: ReadonlyMap<string, number>): string {
  return Array.from(counts, ([name, count]) => `${name}:${count}`).join(',');
}

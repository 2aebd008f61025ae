// Lists of trackable resources: `cpu=8,mem=32G,gres/gpu=2`.
import { type TresMap, UNLIMITED } from '../model/units.ts';
import { BadValue, quoteInput, suggestName } from '../util/bad-value.ts';
import { isUnlimitedKeyword } from './duration.ts';
import { splitList, splitPair } from './lists.ts';
import { formatMemory, formatWholeMemory, getSuffixExponent, parseCount, parseMemory } from './size.ts';

const PLAIN_TRES = ['cpu', 'mem', 'node', 'billing', 'energy', 'vmem', 'pages'];

export function parseTresName(text: string): string {
  const name = text.toLowerCase();
  if (PLAIN_TRES.includes(name) || /^(?:gres|license|bb|fs|ic)\/[^\s=]+$/.test(name)) return name;
  const help = /^(?:gres.)?gpu/.test(name)
    ? `did you mean 'gres/gpu${/:.*/.exec(name.replace(/^gres./, ''))?.[0] ?? ''}'?`
    : suggestName(name === 'memory' ? 'mem' : name, [...PLAIN_TRES, 'gres/NAME', 'license/NAME']);
  throw new BadValue(`unknown TRES ${quoteInput(text)}`, help);
}

function isMemory(name: string): boolean {
  return name === 'mem' || name.startsWith('bb/');
}

function parsePairs(text: string, parseAmount: (amount: string, name: string) => number): Map<string, number> {
  const amounts = new Map<string, number>();
  for (const item of splitList(text)) {
    const [nameText, amount] = splitPair(item);
    if (amount === undefined) {
      throw new BadValue(`expected TRES=amount, got ${quoteInput(item)}`, 'write it like cpu=8,mem=32G,gres/gpu=2');
    }
    const name = parseTresName(nameText);
    amounts.set(name, parseAmount(amount, name));
  }
  return amounts;
}

/** Returns memory in MiB, and sacctmgr's `-1` as UNLIMITED. */
export function parseTres(text: string): Map<string, number> {
  return parsePairs(text, (amount, name) => {
    if (isUnlimitedKeyword(amount)) return UNLIMITED;
    return isMemory(name) ? parseMemory(amount) : parseCount(amount);
  });
}

/** Formats `amounts` as squeue and scontrol do. */
export function formatTres(amounts: Iterable<readonly [string, number]>): string {
  return Array.from(amounts, ([name, amount]) => formatAmount(name, amount)).join(',');
}

function formatAmount(name: string, amount: number): string {
  return `${name}=${isMemory(name) ? formatMemory(amount) : amount}`;
}

/** Formats squeue's tres-alloc field, which omits zero amounts. */
export function formatAllocatedTres(names: readonly string[], amounts: readonly number[]): string {
  const parts: string[] = [];
  for (let index = 0; index < names.length; index++)
    if (amounts[index] > 0) parts.push(formatAmount(names[index], amounts[index]));
  return parts.join(',');
}

/** Formats `limit` in sacctmgr's input syntax. */
export function formatTresLimit(limit: TresMap): string {
  const formatLimit = (name: string, amount: number): string | number => {
    if (amount === UNLIMITED) return -1;
    return isMemory(name) ? formatWholeMemory(amount) : amount;
  };
  return Array.from(limit, ([name, amount]) => `${name}=${formatLimit(name, amount)}`).join(',');
}

/** Parses `CPU=1.0,Mem=0.25G`. A suffix is the unit that the weight applies to. Memory weights are returned per MiB. */
export function parseTresWeights(text: string): Map<string, number> {
  return parsePairs(text, (amount, name) => {
    const [, digits, suffix = ''] =
      /^(-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d\d?)?)(?:([KMGTP])(?:i?B)?)?$/i.exec(amount) ?? [];
    if (!Number.isFinite(Number(digits))) {
      throw new BadValue(
        `${name}: expected a numeric weight, got ${quoteInput(amount)}`,
        'write it like CPU=1.0,Mem=0.25G,GRES/gpu=8',
      );
    }
    return Number(digits) / 1024 ** getSuffixExponent(suffix, isMemory(name));
  });
}

export function formatTresWeights(weights: TresMap): string {
  const formatWeight = (name: string, weight: number): string =>
    isMemory(name) ? `${weight * 1024}G` : String(weight);
  return Array.from(weights, ([name, weight]) => `${name}=${formatWeight(name, weight)}`).join(',');
}

// Slurm's node lists: `gxa[1-2],ga[1001,1003-1004]`.
import { BadValue, catchBadValue, quoteInput } from '../util/bad-value.ts';
import { checkSize, LimitCounter } from './size-limits.ts';

/** Numbers from `first` to `last`, padded with zeros to `width`. */
interface Range {
  readonly first: number;
  readonly last: number;
  readonly width: number;
}

/** `r[1-2]n[1-8]b` is the stem `r`, and two brackets, each with the text after it. */
interface Expression {
  readonly stem: string;
  readonly brackets: readonly { readonly ranges: readonly Range[]; readonly suffix: string }[];
}

/** Preserves order and duplicates. */
export function expandHostlist(text: string): string[] {
  const lists = parseHostlist(text).map(({ stem, brackets }) =>
    brackets.reduce((stems, { ranges, suffix }) => appendNumbers(stems, ranges, suffix), [stem]),
  );
  return lists.length === 1 ? lists[0] : lists.flat();
}

/** Returns an `expandHostlist` that limits the total name count across calls: a short list can expand to many names. */
export function createLimitedExpander(): (text: string) => string[] {
  const nameCounter = new LimitCounter('listedNodeNames');
  return (text) => {
    const names = expandHostlist(text);
    nameCounter.add(names.length);
    return names;
  };
}

/** Counts the names without expanding the list. Returns 0 if `text` is invalid. */
export function countHostlist(text: string): number {
  return countNames(catchBadValue(() => parseHostlist(text)) ?? []);
}

function countNames(expressions: readonly Expression[]): number {
  const countExpression = ({ brackets }: Expression): number =>
    brackets.reduce((product, { ranges }) => product * countNumbers(ranges), 1);
  return expressions.reduce((sum, expression) => sum + countExpression(expression), 0);
}

function countNumbers(ranges: readonly Range[]): number {
  return ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);
}

function appendNumbers(stems: readonly string[], ranges: readonly Range[], suffix: string): string[] {
  const names = new Array<string>(stems.length * countNumbers(ranges));
  let filledCount = 0;
  for (const stem of stems) {
    for (const { first, last, width } of ranges) {
      for (let number = first; number <= last; number++)
        names[filledCount++] = stem + String(number).padStart(width, '0') + suffix;
    }
  }
  return names;
}

function parseHostlist(text: string): Expression[] {
  const expressions = splitHostlist(text).map((expression) => {
    const [stem, ...rest] = expression.split('[');
    const brackets = rest
      .map((part) => part.split(']'))
      .map(([rangesText, suffix]) => ({ ranges: parseRanges(rangesText, text), suffix }));
    const length = brackets.reduce((sum, { ranges, suffix }) => sum + ranges[0].width + suffix.length, stem.length);
    checkSize('nodeNameLength', length);
    return { stem, brackets };
  });
  checkSize('nodes', countNames(expressions));
  return expressions;
}

/** Splits at commas and whitespace outside brackets. */
function splitHostlist(text: string): string[] {
  const expressions: string[] = [];
  let isInBrackets = false;
  let start = 0;
  for (let index = 0; index <= text.length; index++) {
    const character = text[index] ?? ',';
    if (character === '[' || character === ']') {
      if (isInBrackets === (character === '[')) throw createHostlistError(text, 'its brackets do not match');
      isInBrackets = !isInBrackets;
    } else if (!isInBrackets && ', \t\n'.includes(character)) {
      if (index > start) expressions.push(text.slice(start, index));
      start = index + 1;
    }
  }
  if (isInBrackets) throw createHostlistError(text, 'its brackets do not match');
  return expressions;
}

function parseRanges(text: string, hostlist: string): Range[] {
  return text.split(',').map((range) => {
    const [, first, last = first] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(range.trim()) ?? [];
    if (first === undefined || Number(last) < Number(first)) {
      throw createHostlistError(hostlist, `${quoteInput(range)} is not a number or an ascending range`);
    }
    return { first: Number(first), last: Number(last), width: first.length };
  });
}

function createHostlistError(hostlist: string, cause: string): BadValue {
  return new BadValue(`${quoteInput(hostlist)} is not a list of nodes: ${cause}`, 'write it like n[01-04,07],gpu1');
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

function readDigits(name: string, start: number): string {
  let end = start;
  while (isDigit(name.charCodeAt(end))) end++;
  return name.slice(start, end);
}

/** Slurm's node order: `n2` comes before `n10`, and numbers with a leading zero compare digit by digit. */
export function compareHostnames(a: string, b: string): number {
  for (let index = 0; index < a.length && index < b.length; index++) {
    const left = a.charCodeAt(index);
    const right = b.charCodeAt(index);
    if (isDigit(left) && isDigit(right)) {
      const [leftDigits, rightDigits] = [readDigits(a, index), readDigits(b, index)];
      if (leftDigits.length !== rightDigits.length && leftDigits[0] !== '0' && rightDigits[0] !== '0')
        return leftDigits.length - rightDigits.length;
      if (leftDigits !== rightDigits) return leftDigits < rightDigits ? -1 : 1;
      index += leftDigits.length - 1;
    } else if (left !== right) return left - right;
  }
  return a.length - b.length;
}

interface Host {
  readonly prefix: string;
  readonly digits: string;
  readonly number: number;
}

function splitHost(name: string): Host {
  let end = name.length;
  while (isDigit(name.charCodeAt(end - 1))) end--;
  const digits = name.slice(end);
  return { prefix: name.slice(0, end), digits, number: Number(digits) };
}

function compareHosts(a: Host, b: Host): number {
  if (a.prefix !== b.prefix) return compareHostnames(a.prefix, b.prefix);
  return a.digits.length - b.digits.length || a.number - b.number;
}

/** Formats `names` as Slurm prints a NodeList: sorted, with numeric suffixes folded into ranges. */
export function foldHostlist(names: readonly string[]): string {
  return names.length === 1 ? names[0] : foldHosts(names.map(splitHost).sort(compareHosts));
}

/** Returns a faster `foldHostlist` for subsets of `names`, each given as ascending `indices`. */
export function createHostlistFormatter(names: readonly string[]): (indices: readonly number[]) => string {
  const allHosts = names.map(splitHost);
  const isSorted = allHosts.every((host, index) => index === 0 || compareHosts(allHosts[index - 1], host) < 0);
  return (indices) => {
    const hosts = indices.map((index) => allHosts[index]);
    return foldHosts(isSorted ? hosts : hosts.sort(compareHosts));
  };
}

function foldHosts(hosts: readonly Host[]): string {
  const groups: string[] = [];
  for (let start = 0, end = 1; start < hosts.length; start = end++) {
    const { prefix, digits } = hosts[start];
    while (digits !== '' && hosts[end]?.prefix === prefix) end++;
    groups.push(end - start === 1 ? prefix + digits : `${prefix}[${foldNumbers(hosts.slice(start, end))}]`);
  }
  return groups.join(',');
}

function foldNumbers(hosts: readonly Host[]): string {
  const ranges: string[] = [];
  for (let start = 0, end = 1; start < hosts.length; start = end++) {
    const first = hosts[start].digits;
    while (end < hosts.length && isSuccessor(hosts[end - 1], hosts[end])) end++;
    ranges.push(end - start === 1 ? first : `${first}-${hosts[end - 1].digits}`);
  }
  return ranges.join(',');
}

/** `10` is the successor of `9`, but `09` is not the successor of `8`. */
function isSuccessor(previous: Host, next: Host): boolean {
  return (
    next.number === previous.number + 1 && (next.digits.length === previous.digits.length || next.digits[0] !== '0')
  );
}

/** Parses `0-3,8`, Slurm's syntax for the cores or GPUs of a node. */
export function parseIndices(text: string): number[] {
  if (!/^[\d,\s-]*$/.test(text))
    throw new BadValue(`expected a list of indices, got ${quoteInput(text)}`, 'write it like 0-7,16');
  const ranges = text.trim() === '' ? [] : parseRanges(text, text);
  checkSize('cpusPerNode', countNumbers(ranges));
  const indices: number[] = [];
  for (const { first, last } of ranges) for (let index = first; index <= last; index++) indices.push(index);
  return indices;
}

/** Formats ascending `indices` as `0-3,8`. */
export function formatIndices(indices: readonly number[]): string {
  if (indices.length === 1) return `${indices[0]}`;
  return foldNumbers(indices.map((number) => ({ prefix: '', digits: String(number), number })));
}

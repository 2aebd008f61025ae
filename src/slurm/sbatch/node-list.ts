// The values of `--nodelist`, `--exclude` and `--nodefile`.
import { BadValue, quoteInput } from '../../util/bad-value.ts';
import { expandHostlist } from '../hostlist.ts';
import type { OptionContext } from './option.ts';

export function expandDistinctHosts(hostlist: string): string[] {
  const names = expandHostlist(hostlist);
  // A single range has no duplicates, and building a Set costs more than the expansion.
  return /^[^\s,[]*\[[\d-]+\]$/.test(hostlist) ? names : [...new Set(names)];
}

/** A value that contains a slash is the path of a node file. */
export function readNodeList(value: string, option: string, context: OptionContext): readonly string[] | undefined {
  if (value.includes('/')) return readNodeFile(value, option, context);
  return value === '' ? undefined : (context.expandHosts ?? expandDistinctHosts)(value);
}

/** Returns undefined if the file cannot be read. It may have `#` comments, and a task count after a name: `n1*4`. */
export function readNodeFile(path: string, _: string, context: OptionContext): readonly string[] | undefined {
  const text = context.readFile?.(path);
  if (text === undefined) return undefined;
  const hostlist = text.replace(/#.*|\*\d+/g, '').match(/\S+/g);
  if (hostlist === null) throw new BadValue(`the file ${quoteInput(path)} lists no node`);
  return (context.expandHosts ?? expandDistinctHosts)(hostlist.join(','));
}

/** An unreadable file is a caveat and not a rejection, because it may exist in the directory where sbatch runs. */
export function getNodeFileCaveat(path: string, context: OptionContext): string | false {
  return (
    context.readFile?.(path) === undefined && `the node file ${quoteInput(path)} was not read, so the option is ignored`
  );
}

// How the options of a heterogeneous job are divided among its components.
import { MAX_COMPONENT_COUNT } from '../../model/het-job.ts';
import { BadValue } from '../../util/bad-value.ts';
import type { SbatchOption } from './option.ts';

/** The options that apply to one component only. The value of any other carries over to the later components. */
const COMPONENT_OPTIONS: ReadonlySet<string> = new Set(
  `bb consolidate-segments constraint contiguous core-spec cores-per-socket cpus-per-gpu cpus-per-task distribution
  exclusive extra-node-info gpus gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint licenses mem-per-cpu
  mem-per-gpu mincpus nodefile nodelist nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket
  ntasks-per-tres overcommit oversubscribe partition resv-ports segment sockets-per-node spread-job spread-segments
  switches thread-spec threads-per-core tmp tres-per-task use-min-nodes`.split(/\s+/),
);

export function isInherited(option: SbatchOption): boolean {
  return !COMPONENT_OPTIONS.has(option.aliasOf ?? option.name);
}

/** Splits `args` at each `:`, unless `takesValue` is true for the argument before it. */
export function splitComponentArgs(
  args: readonly string[],
  takesValue: (arg: string) => boolean,
): (readonly string[])[] {
  if (!args.includes(':')) return [args];
  const groups: string[][] = [[]];
  for (const [index, arg] of args.entries()) {
    if (arg === ':' && !(index > 0 && takesValue(args[index - 1]))) groups.push([]);
    else groups[groups.length - 1].push(arg);
  }
  return groups;
}

export function checkComponentCount(count: number): void {
  if (count > MAX_COMPONENT_COUNT)
    throw new BadValue(`a heterogeneous job can have at most ${MAX_COMPONENT_COUNT} components, got ${count}`);
}

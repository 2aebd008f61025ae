import { runClient as showClient } from '../clients/show.ts';
import type { Caveat } from '../model/caveat.ts';
import type { Scenario } from '../model/scenario.ts';
import { getSnapshotTime } from '../scenario/time-bounds.ts';
import { splitShellArgs } from '../slurm/getopt.ts';
import { BadValue } from '../util/bad-value.ts';
import {
  assertArgument,
  assertScenario,
  type QueryTarget,
  resolveTarget,
  resolveTime,
  type Time,
} from './arguments.ts';

/** `args` is a client's command line, such as `['squeue', '-u', 'alice']`. Without `time`, that of the snapshot or the simulation. */
export function show(target: QueryTarget, time: Time | undefined, args: readonly string[]): string {
  const { scenario, at } = resolveTarget(target, time);
  return computeShow(scenario, at, args).output;
}

export function computeShow(
  scenario: Scenario,
  time: Time | undefined,
  args: readonly string[],
): { output: string; caveats: Caveat[] } {
  assertScenario(scenario);
  assertArgument('words', args, 'a list of strings');
  const at = time ?? getSnapshotTime(scenario);
  if (at === undefined)
    throw new BadValue('show requires --at unless the scenario is a snapshot', 'give a time, like --at 20m');
  // The whole command line may have been given in quotes.
  const tokens = args.length === 1 ? splitShellArgs(args[0]) : args;
  const caveats = [...scenario.caveats];
  const output = showClient(scenario, resolveTime(at, scenario), tokens, (caveat) => caveats.push(caveat));
  return { output, caveats };
}

import { joinShellArgs } from '../slurm/getopt.ts';

/** The command line of this process, quoted for a POSIX shell. */
export function formatInvocation(): string {
  return joinShellArgs(['slurmsim', ...process.argv.slice(2)]);
}

/** By long name. `true` is an option without a value. */
export type GivenOptions = Readonly<Record<string, string | number | true | readonly string[] | undefined>>;

/** The arguments that set these options to their values. */
export function formatOptionArgs(options: GivenOptions): string[] {
  return Object.entries(options).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((item) => (item === true ? [`--${name}`] : [`--${name}`, `${item}`])),
  );
}

// Options that a site's SPANK plugin adds, such as pyxis's `--container-image`. slurmsim cannot list them.
import { isMisspelling } from '../misspelling.ts';
import type { SbatchOption } from './option.ts';
import { ALL_OPTIONS } from './options.ts';

/** Whether `name` is a valid option name and not a misspelling of an sbatch, salloc or srun option. */
export function mayBePluginOption(name: string): boolean {
  return /^[a-z][\w.-]{0,74}$/i.test(name) && !ALL_OPTIONS.some((option) => isMisspelling(name, option.name));
}

export function createPluginOption(name: string): SbatchOption {
  const message =
    'this is not an option of Slurm itself. It is taken for an option of a site plugin, whose effect is not modelled; without that plugin, the job is rejected';
  return { name, value: 'optional', getCaveat: () => message };
}

// The Slurm that `--slurm` names: a release, a Debian suite, or the `--prefix` directory of a Slurm built from source.
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { DEFAULT_RELEASE } from '../scenario.ts';
import { SUITES } from './install.ts';

const NEWEST_RELEASE = '26.05';

/** Every conformance case is recorded on these releases. */
export const REFERENCE_RELEASES = [DEFAULT_RELEASE, NEWEST_RELEASE];

/** Passes the prefix to the isolated child process. */
export const PREFIX_VARIABLE = 'REAL_SLURM_PREFIX';

export const getPrefix = (slurm: string): string | undefined => (slurm.includes('/') ? resolve(slurm) : undefined);

/** A Slurm built from source uses the MariaDB and the libraries of the default release's suite. */
export function getSuite(slurm: string): string {
  if (getPrefix(slurm) !== undefined) return SUITES[DEFAULT_RELEASE];
  if (slurm in SUITES || !/^\d/.test(slurm)) return SUITES[slurm] ?? slurm;
  throw new Error(`no Debian suite has Slurm ${slurm}; pass the directory of an installed one to --slurm`);
}

/** Reads the output of `slurmd -V`. */
export const parseRelease = (version: string): string => version.replace(/^\D*(\d+\.\d+).*/s, '$1');

/** The modelled release to compare with. An unlisted Debian suite is compared with the newest. */
export function getRelease(slurm: string): string {
  const prefix = getPrefix(slurm);
  if (prefix !== undefined) return parseRelease(execFileSync(`${prefix}/sbin/slurmd`, ['-V'], { encoding: 'utf8' }));
  return Object.keys(SUITES).find((release) => [release, SUITES[release]].includes(slurm)) ?? NEWEST_RELEASE;
}

/** The modelled release of a random scenario. Unless `slurm` is given, every fourth seed gets the newest. */
export function selectRelease(seed: number, slurm?: string): string {
  if (slurm) return getRelease(slurm);
  return seed % 4 ? DEFAULT_RELEASE : NEWEST_RELEASE;
}

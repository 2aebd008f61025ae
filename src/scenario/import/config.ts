// Configuration handling that the readers of slurm.conf and of `scontrol show` share.
import { RELEASES, type Release } from '../../model/release.ts';
import type { ConfPair } from '../../slurm/files/conf.ts';
import { splitList, splitPair } from '../../slurm/lists.ts';
import { SLURM_MAX_JOB_COUNT } from '../../slurm/settings/config.ts';
import type { ImportedCluster, Settings } from './imported-cluster.ts';

/** A new `config` starts with those of Slurm's defaults that differ from a scenario's. */
export function getOrCreateConfig(cluster: ImportedCluster): Settings {
  cluster.config ??= new Map([
    ['AccountingStorageType', 'accounting_storage/none'],
    ['AccountingStorageEnforce', ''],
    ['AccountingStorageTRES', ''],
    ['MaxJobCount', String(SLURM_MAX_JOB_COUNT)],
  ]);
  return cluster.config;
}

/** Sets `cluster.release` to the modelled release nearest to `version`, and adds a caveat if they differ. */
export function selectNearestRelease(cluster: ImportedCluster, version: string): void {
  const countMonths = (release: string): number => Number(release.slice(0, 2)) * 12 + Number(release.slice(3, 5));
  if (!/^\d\d\.\d\d/.test(version)) return;
  const computeDistance = (release: string): number => Math.abs(countMonths(release) - countMonths(version));
  [cluster.release] = (Object.keys(RELEASES) as Release[]).sort(
    (a, b) => computeDistance(a) - computeDistance(b) || b.localeCompare(a),
  );
  if (computeDistance(cluster.release) === 0) return;
  cluster.caveats.set(
    'slurm',
    `the cluster runs Slurm ${version}; this behaves as ${cluster.release}, the nearest modelled`,
  );
}

export const PAIR_BY_EXCLUSIVE_VALUE: ReadonlyMap<string, ConfPair> = new Map([
  ['NODE', ['OverSubscribe', 'EXCLUSIVE']],
  ['USER', ['ExclusiveUser', 'YES']],
]);

/** Converts `Exclusive` and `JobDefaults` to the equivalent keys of the settings tables. */
export function normalizePairs(pairs: Iterable<ConfPair>): ConfPair[] {
  const renamedPairs: ConfPair[] = [];
  const unchangedPairs = [...pairs].filter(([key, text]) => {
    const exclusivePair = /^exclusive$/i.test(key) ? PAIR_BY_EXCLUSIVE_VALUE.get(text.toUpperCase()) : undefined;
    if (exclusivePair !== undefined) renamedPairs.push(exclusivePair);
    else if (key !== 'JobDefaults') return true;
    else for (const [name, amount = ''] of splitList(text).map(splitPair)) renamedPairs.push([name, amount]);
    return false;
  });
  return [...unchangedPairs, ...renamedPairs];
}

// Adds caveats about client output. Those with equal `setting` and `message` are merged into one.

import type { Caveat, ScopeKind } from '../../model/caveat.ts';
import { getSubmittedId } from '../../model/het-job.ts';
import { TotalLimitError } from '../../slurm/size-limits.ts';
import { BadValue } from '../../util/bad-value.ts';
import type { ImportedCluster } from './imported-cluster.ts';

type UnscopedCaveat = Omit<Caveat, 'jobs' | 'scope'>;

function findCaveats({ scopedCaveats }: ImportedCluster, { setting, message }: UnscopedCaveat): Caveat[] {
  return scopedCaveats.filter((caveat) => caveat.setting === setting && caveat.message === message);
}

/** Adds `caveat` for the job `id`. */
export function addJobCaveat(cluster: ImportedCluster, caveat: UnscopedCaveat, jobId: number): void {
  const id = getSubmittedId(jobId);
  const jobs = findCaveats(cluster, caveat).find((existing) => existing.jobs)?.jobs as number[] | undefined;
  if (jobs === undefined) cluster.scopedCaveats.push({ ...caveat, jobs: [id] });
  else if (!jobs.includes(id)) jobs.push(id);
}

/** Adds `caveat` for the jobs that can use any of `names`. */
export function addScopedCaveat(
  cluster: ImportedCluster,
  caveat: UnscopedCaveat,
  kind: ScopeKind,
  names: readonly string[],
): void {
  const scopeNames = findCaveats(cluster, caveat).find(({ scope }) => scope?.[kind])?.scope?.[kind] as
    | string[]
    | undefined;
  if (scopeNames !== undefined) for (const name of names) scopeNames.push(name);
  else if (names.length > 0) cluster.scopedCaveats.push({ ...caveat, scope: { [kind]: [...names] } });
}

/**
 * Calls `read` for one record of `kind`. An invalid record becomes a caveat, so that the other records are still read.
 */
export function readOrAddCaveat(cluster: ImportedCluster, kind: string, read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof BadValue) || error instanceof TotalLimitError) throw error;
    cluster.caveats.set(kind, 'a record of this kind could not be read, and is left out');
  }
}

/** Whether `config` uses slurmdbd. That is a scenario's default, so AccountingStorageType is then omitted. */
export function hasAccounting({ config }: ImportedCluster): boolean {
  return config !== undefined && !config.has('AccountingStorageType');
}

/**
 * Without past usage, fair-share starts from zero, as does each GrpTRESMins or GrpWall limit without a usage record.
 */
export function addMissingUsageCaveats(cluster: ImportedCluster, setting: string, cause: string): void {
  cluster.scopedCaveats.push({ setting, message: `${cause}, so fair-share may rank jobs otherwise`, affects: 'order' });
  const budgetMessage = `${cause}, so it is not known how much of GrpTRESMins or GrpWall is left`;
  for (const [kind, key] of [
    ['accounts', 'Account'],
    ['qos', 'QOS'],
  ] as const) {
    const namesWithUsage = new Set(
      cluster.usage.filter((usage) => !usage.has('User') && hasBudget(usage)).map((usage) => usage.get(key)),
    );
    const namesWithBudget = [...cluster[kind]]
      .filter(([name, settings]) => !namesWithUsage.has(name) && hasBudget(settings))
      .map(([name]) => name);
    addScopedCaveat(cluster, { setting, message: budgetMessage }, kind, namesWithBudget);
  }
  const usersWithUsage = new Set(cluster.usage.map((usage) => usage.get('User')));
  const users = [...cluster.users].filter(([name, records]) => !usersWithUsage.has(name) && records.some(hasBudget));
  addScopedCaveat(
    cluster,
    { setting, message: budgetMessage },
    'users',
    users.map(([name]) => name),
  );
}

function hasBudget(settings: ReadonlyMap<string, string>): boolean {
  return settings.has('GrpTRESMins') || settings.has('GrpWall');
}

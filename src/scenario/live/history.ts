// Parses a live cluster's recent jobs, for a forecast.
import type { JobSpec, Scenario } from '../../model/scenario.ts';
import { UNLIMITED } from '../../model/units.ts';
import { readSacct } from '../../slurm/files/sacct.ts';
import { catchBadValue } from '../../util/bad-value.ts';
import { sanitizeUserName } from '../import/names.ts';
import { RequestCache } from '../request-cache.ts';
import { createJobSpecFactory, findSacctTables } from '../traces/sacct.ts';
import type { CommandResult } from './client-scripts.ts';

/** Returns the finished jobs in order of submission, or none if sacct failed or its output is invalid. */
export function parseJobHistory(result: CommandResult | undefined, scenario: Scenario): JobSpec[] {
  const tables = result?.status === 0 ? findSacctTables(result.stdout) : [];
  if (tables.length === 0) return [];
  const createJobSpec = createJobSpecFactory(
    new RequestCache({ calendar: scenario, release: scenario.release }, { read: () => '' }),
  );
  const parseJobs = (): JobSpec[] =>
    readSacct(tables, scenario, () => true)
      .jobs.filter(({ runtimeSec }) => runtimeSec !== UNLIMITED)
      .map((job) => createJobSpec({ ...job, user: sanitizeUserName(job.user) }, job.id ?? 0));
  return catchBadValue(parseJobs)?.sort((a, b) => a.at - b.at) ?? [];
}

// What `why` and `check` can request from a live cluster, beyond its snapshot.

import type { JobRef, Request } from '../model/request.ts';
import type { SbatchTestResult } from '../model/sbatch-test.ts';
import type { JobSpec, Scenario } from '../model/scenario.ts';
import type { Instant } from '../model/units.ts';
import { BadValue } from '../util/bad-value.ts';

/** The host has none of Slurm's clients. */
export class NoSlurmError extends BadValue {}

export interface LiveCluster {
  /** With its `snapshot`, and everyone's real names. */
  readonly scenario: Scenario;
  /** The jobs that ended in the last week in the partitions of `requests`; none if they allow no forecast. */
  loadHistory(requests: readonly Request[]): readonly JobSpec[];
  /** The present setup, with the jobs and events that the accounting database has from `from` to `to`. */
  loadLog(from: Instant, to: Instant): Scenario;
  /** `loadLog` for the period in which `jobs` waited. Undefined if sacct lists none of them. */
  loadLogOfJobs(jobs: readonly JobRef[]): Scenario | undefined;
  /** Runs `sbatch --test-only`. `environment` has the `SBATCH_*` variables that it ran with. */
  testSubmission(
    args: readonly string[],
    script: string,
  ): { readonly result: SbatchTestResult; readonly environment: Readonly<Record<string, string>> };
}

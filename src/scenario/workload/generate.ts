// Generates jobs from a workload and a seed.
import type { JobSpec } from '../../model/scenario.ts';
import { DAY, type Instant } from '../../model/units.ts';
import type { Workload, WorkloadGroup } from '../../model/workload.ts';
import { type Calendar, toWallTime } from '../../slurm/calendar.ts';
import { computeResampledJobsPerDay, createResampledGenerator } from './resample.ts';
import { computeJobsPerDay, createSyntheticGenerator } from './synthetic.ts';

/** Returns the jobs for `seed`, sorted by submit time. Raising `until` does not change the earlier jobs. */
export type JobGenerator = (seed: number, until?: Instant) => JobSpec[];

export function createJobGenerator(workload: Workload, calendar: Calendar): JobGenerator {
  const startWallTime = toWallTime(0, calendar);
  const generators = workload.groups.map((group) =>
    group.kind === 'synthetic' ? createSyntheticGenerator(group, workload.capacity) : createResampledGenerator(group),
  );
  return (seed, until = workload.spanSec) =>
    generators
      .flatMap((generateJobs) => generateJobs(seed, { startWallTime, until }))
      .sort((a, b) => a.at - b.at)
      .map(({ at, user, runtimeSec, exitCode, request, group }, index) => {
        return { id: workload.firstId + index, at, user, runtimeSec, exitCode, request, group };
      });
}

/** At equal submit times, `listedJobs` come first. */
export function mergeBySubmitTime(
  listedJobs: readonly JobSpec[],
  generatedJobs: readonly JobSpec[],
): readonly JobSpec[] {
  return listedJobs.length === 0 ? generatedJobs : [...listedJobs, ...generatedJobs].sort((a, b) => a.at - b.at);
}

export function computeExpectedJobCount(group: WorkloadGroup, { capacity, spanSec }: Omit<Workload, 'groups'>): number {
  return (
    ((group.kind === 'synthetic' ? computeJobsPerDay(group, capacity) : computeResampledJobsPerDay(group)) * spanSec) /
    DAY
  );
}

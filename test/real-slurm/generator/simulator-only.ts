// Features that only the property tests enable. The recorder advances in whole steps and pays for each step and each
// job, so it cannot run them.
import type { Job, Scenario } from '../scenario.ts';
import type { GeneratedCluster } from './cluster.ts';
import type { SeededRandom } from './seeded-random.ts';

/** With a step of 7 seconds, most submissions and job ends fall between two periodic scheduling passes. */
export const generateUnalignedStep = (random: SeededRandom): number => random.pick([60, 60, 20, 7]);

/** Replaces some jobs with several identical ones, so that the queue gets deeper than bf_max_job_test. */
export function generateJobBursts({ random }: GeneratedCluster, jobs: Job[]): Job[] {
  if (!random.hasFeature('job-bursts', 0)) return jobs;
  return jobs
    .flatMap((job) => Array<Job>(random.pick([1, 1, 4, 12])).fill(job))
    .map((job, index) => ({ ...job, id: index + 1 }));
}

/** Moves the start time and the scheduler's periods off the recorder's step, in place. */
export function generateUnalignedTimes({ random }: GeneratedCluster, scenario: Scenario): void {
  const config = scenario.config ?? {};
  const setParameter = (name: string, value: number): void => {
    const others = `${config.SchedulerParameters}`.split(',').filter((entry) => !entry.startsWith(`${name}=`));
    config.SchedulerParameters = [...others, `${name}=${value}`].join();
  };
  if (random.hasFeature('unaligned-start', 0.4)) scenario.start += ':17';
  if (random.hasFeature('unaligned-bf_interval', 0.4)) setParameter('bf_interval', random.pick([7, 45, 200]));
  if (random.hasFeature('unaligned-sched_interval')) setParameter('sched_interval', 25);
  if (random.hasFeature('unaligned-bf_resolution')) setParameter('bf_resolution', 1);
  if (random.hasFeature('no-decay', 0.2)) {
    config.PriorityDecayHalfLife = 0;
    config.PriorityUsageResetPeriod ??= 'NONE';
  }
}

// Compares the starts that Slurm's backfill reported with the model's plan for the same queue. A difference shows that
// something about the cluster was misread or not seen.

import type { QueryContext } from '../engine/query.ts';

import type { Caveat } from '../model/caveat.ts';
import { getMaxSchedulerIntervalSec } from '../model/config.ts';
import type { Scenario } from '../model/scenario.ts';
import { findSnapshotJob, type Snapshot } from '../model/snapshot.ts';
import { getFirstTask } from './jobs.ts';

/** Whether the last backfill cycle saw the jobs and the priorities that the snapshot has. */
function isPlanCurrent({ jobs }: Scenario, snapshot: Snapshot): boolean {
  const { at, lastBackfill, lastJobEnd, changedSettings = [] } = snapshot;
  if (lastBackfill === undefined || changedSettings.length > 0) return false;
  const isAfterCycle = (time = -Infinity): boolean => time > lastBackfill && time <= at;
  const lastPriorityUpdate = 0;
  return !(
    [lastPriorityUpdate, lastJobEnd].some(isAfterCycle) ||
    jobs.some((spec) => isAfterCycle(spec.at)) ||
    snapshot.jobs.some(({ submit, eligible, run }) => [submit, eligible, run?.start].some(isAfterCycle))
  );
}

/** The ids of the jobs that Slurm and the model plan for different times. `context` is at the time of its snapshot. */
export function listMisplannedJobs(context: QueryContext): number[] {
  const { scenario } = context.simulation;
  const { snapshot } = scenario;
  if (snapshot === undefined || !isPlanCurrent(scenario, snapshot)) return [];
  const { config, params } = context.state.cluster;
  const toleranceSec = getMaxSchedulerIntervalSec(config) + params.bf_resolution;
  // A job has one plan for each partition, and an array one for each task.
  const planned = Array.from(
    Map.groupBy(context.dryRun.plans, ({ job }) => job),
    ([job, plans]) => {
      const { id } = job.submission.spec;
      return { id, job, plans, expectedStart: findSnapshotJob(snapshot, id, getFirstTask(job))?.expectedStart };
    },
  );
  // Times do not show whether a job was submitted before or after a cycle in the same second.
  if (
    planned.some(({ job, expectedStart }) => job.submittedAt === snapshot.lastBackfill && expectedStart === undefined)
  )
    return [];
  const misplanned = planned.filter(
    ({ plans, expectedStart = -Infinity }) =>
      expectedStart > snapshot.at && plans.every(({ start }) => Math.abs(start - expectedStart) > toleranceSec),
  );
  return [...new Set(misplanned.map(({ id }) => id))];
}

export function findPlanCaveats(context: QueryContext): Caveat[] {
  const jobs = listMisplannedJobs(context);
  const message = "Slurm's backfill expects another start than slurmsim's does, and nothing that was seen explains it";
  return jobs.length === 0 ? [] : [{ setting: 'squeue --start', message, affects: 'timing', jobs }];
}

// What holds in every State. These checks take time proportional to the cluster, so only the shadow mode runs them.
// NodeUsage itself asserts, in every run, that no core or GPU is allocated twice.

import type { ApplicableLimits } from '../config/applicable-limits.ts';
import { listAncestry } from '../config/associations.ts';
import { isRunning, type Job, type RunningJob } from './job.ts';
import { addLicenses, type LicenseCounts } from './license-counts.ts';
import type { ReadonlyState } from './readonly-state.ts';

/** `externalLicenses` are in use by jobs that a snapshot does not contain. */
export function* findInvariantViolations(
  state: ReadonlyState,
  externalLicenses: LicenseCounts | undefined,
): Generator<string> {
  const jobs = state.listLiveJobs();
  const runningJobs = jobs.filter(isRunning);
  if (runningJobs.length !== state.runningJobs.size || !state.runningJobs.jobs.every(isRunning))
    yield 'runningJobs does not consist of the jobs in the state RUNNING';
  if (jobs.filter((job) => job.isPending && !job.isHeld).length !== state.unheldPendingCount)
    yield `unheldPendingCount is ${state.unheldPendingCount}, which is not the number of such jobs`;
  for (const { spec, members, pendingCount, runningCount } of state.submissions.values()) {
    const countTasks = (jobState: Job['state']): number =>
      members.reduce((sum, job) => sum + (job.state === jobState ? job.taskCount : 0), 0);
    if (countTasks('PENDING') !== pendingCount || countTasks('RUNNING') !== runningCount)
      yield `the task counts of job ${spec.id} differ from its members`;
  }

  const allocations = runningJobs.map(({ run }) => run.allocation);
  if (!state.nodeUsage.cloneForHardware(state.cluster.hardware, allocations, false).equals(state.nodeUsage))
    yield 'nodeUsage differs from the sum of the allocations';
  const licenses = new Map(externalLicenses);
  for (const { run } of runningJobs) addLicenses(licenses, run.partitionRequest.licenses, 1);
  for (const name of new Set([...licenses.keys(), ...state.licensesInUse.keys()])) {
    const count = licenses.get(name) ?? 0;
    if (count !== (state.licensesInUse.get(name) ?? 0))
      yield `licensesInUse differs from the sum over the jobs for ${name}`;
    const isJustAllocated = runningJobs.some(
      ({ run }) => run.start === state.now && run.partitionRequest.licenses?.has(name),
    );
    // A reconfigure can remove licenses that are in use, so an excess is an error only when it is allocated.
    if (isJustAllocated && count > (state.cluster.config.Licenses.get(name) ?? 0))
      yield `${count} licenses of ${name} are allocated`;
  }
  yield* findCounterViolations(state, jobs, runningJobs);
}

/** `submittedJobCount` is not checked: Slurm lets it drift for requeued jobs, and so does the engine. */
function* findCounterViolations(
  state: ReadonlyState,
  jobs: readonly Job[],
  runningJobs: readonly RunningJob[],
): Generator<string> {
  const listAccrualIds = ({ qosCounterIds, association }: ApplicableLimits): number[] => [
    ...Object.values(qosCounterIds),
    ...listAncestry(association).map(({ counterId }) => counterId),
  ];
  const accruingIds = jobs.map(({ accrualLimits }) =>
    accrualLimits === undefined ? [] : listAccrualIds(accrualLimits),
  );
  for (const [id, usage] of state.usageCounters.entries()) {
    if (usage === undefined) continue;
    const accruingCount = jobs.reduce(
      (sum, job, index) => sum + (accruingIds[index].includes(id) ? job.taskCount : 0),
      0,
    );
    if (usage.accruingJobCount !== accruingCount)
      yield `accruingJobCount of counter ${id} is ${usage.accruingJobCount}, expected ${accruingCount}`;
    // Slurm has subtracted jobs from counters that they were not added to.
    if (state.hasMiscountedUsage) continue;
    const runs = runningJobs
      .map(({ run }) => run)
      .filter(({ partitionRequest }) => partitionRequest.limits.counterIds.includes(id));
    if (usage.runningJobCount !== runs.length)
      yield `runningJobCount of counter ${id} is ${usage.runningJobCount}, expected ${runs.length}`;
    if (
      usage.allocatedTres.some(
        (amount, index) => amount !== runs.reduce((sum, { allocation }) => sum + allocation.tres[index], 0),
      )
    )
      yield `allocatedTres of counter ${id} differs from the sum over its jobs`;
  }
}

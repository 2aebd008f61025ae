// Per-job metrics: runs, wait time and loss category.
import { getDefaultPartitionName } from '../model/cluster.ts';
import type { JobRecord, JobState, Run } from '../model/outcome.ts';
import type { Scenario } from '../model/scenario.ts';
import type { Instant, TimeInterval } from '../model/units.ts';
import type { LOSSES } from './metrics.ts';

export type Loss = (typeof LOSSES)[number];

const LOSS_BY_STATE: Partial<Record<JobState, Loss>> = {
  REJECTED: 'refused',
  PENDING: 'stuck',
  DEADLINE: 'stuck',
  TIMEOUT: 'killed',
  PREEMPTED: 'killed',
  NODE_FAIL: 'killed',
};

export function getLoss({ state, spec }: JobRecord): Loss | undefined {
  // A job with an unknown `runtimeSec` is simulated up to its time limit, so its TIMEOUT is not a loss.
  return state === 'TIMEOUT' && !Number.isFinite(spec.runtimeSec) ? undefined : LOSS_BY_STATE[state];
}

export function listRuns({ run, requeuedRuns }: JobRecord): readonly Run[] {
  return run === undefined ? requeuedRuns : requeuedRuns.length === 0 ? [run] : [...requeuedRuns, run];
}

export function countRunGpus({ shares }: Run): number {
  let gpuCount = 0;
  for (const share of shares) gpuCount += share.gpus.length;
  return gpuCount;
}

/** The partition in which `job` ran, else the first requested one, else the default. */
export function getJobPartition(job: JobRecord, { partitions }: Scenario): string {
  return job.run?.partition ?? job.spec.request.partitions?.[0] ?? getDefaultPartitionName(partitions);
}

export function computeOverlapSec(from: Instant, until: Instant, window: TimeInterval): number {
  return Math.max(0, Math.min(until, window.until) - Math.max(from, window.from));
}

/** The total time that `job` has been pending up to `now`, including after requeues. */
export function computeWaitSec(job: JobRecord, now: Instant): number {
  const waitSec = (job.run?.start ?? job.end ?? now) - job.spec.at;
  if (job.requeuedRuns.length === 0) return waitSec;
  return job.requeuedRuns.reduce((remainingSec, run) => remainingSec - ((run.end ?? now) - run.start), waitSec);
}

/** When the job first became eligible: no longer blocked by a dependency, a hold or its begin time. */
export function getEligibleTime({ spec, eligible, requeuedRuns }: JobRecord): Instant | undefined {
  if (requeuedRuns.length === 0) return eligible === undefined ? undefined : Math.max(spec.at, eligible);
  // A requeue resets the eligible time.
  const { dependency, hold, begin } = spec.request;
  return (dependency ?? hold ?? begin) ? requeuedRuns[0].start : spec.at;
}

/** The wait since the job became eligible, which is the part that a policy determines. */
export function computeEligibleWaitSec(job: JobRecord, now: Instant): number {
  const eligibleTime = getEligibleTime(job);
  return eligibleTime === undefined ? 0 : Math.max(0, computeWaitSec(job, now) - (eligibleTime - job.spec.at));
}

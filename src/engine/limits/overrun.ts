// Without `safe`, limits on TRES minutes and GrpWall end jobs that are running.

import { NODE } from '../../model/tres.ts';
import { type Instant, MINUTE, NEVER } from '../../model/units.ts';
import { isQos, type LimitCheck } from '../config/applicable-limits.ts';
import { listAncestry } from '../config/associations.ts';
import type { CompiledConfig } from '../config/compiled-config.ts';
import type { RunningJob } from '../state/job.ts';
import type { State } from '../state/state.ts';
import { getCurrentLimits } from './charges.ts';
import { isBudgetExhausted } from './measures.ts';

export function hasExhaustedBudget(state: State, job: RunningJob): boolean {
  const { preSelectChecks, postSelectChecks } = getCurrentLimits(state.cluster, job.run.partitionRequest, 0);
  return [...preSelectChecks, ...postSelectChecks].some((check) =>
    isBudgetExhausted(state, check, job.run.allocation.tres),
  );
}

/**
 * For a running job, the values of all the association's ancestors apply too, but no value for nodes does
 * (recording: limit-job-minutes-and-factor).
 */
function getMaxJobMinutes(cluster: CompiledConfig, { owner, tres, max }: LimitCheck): number {
  if (isQos(owner)) return max;
  if (tres === NODE) return NEVER;
  const name = cluster.tres.names[tres];
  return Math.min(...listAncestry(owner).map(({ settings }) => settings.MaxTRESMinsPerJob?.get(name) ?? NEVER));
}

/** When the job reaches MaxTRESMinsPerJob, in whole minutes. UsageFactor does not apply. */
export function computeJobMinutesEnd(cluster: CompiledConfig, job: RunningJob): Instant {
  if (!cluster.hasJobMinutesLimit || cluster.enforces.safe) return NEVER;
  const { start, allocation } = job.run;
  const minutes = getCurrentLimits(cluster, job.run.partitionRequest, 0)
    .postSelectChecks.filter(({ limit, tres }) => limit.measure === 'minutes-of-job' && allocation.tres[tres] > 0)
    .map((check) => Math.ceil(getMaxJobMinutes(cluster, check) / allocation.tres[check.tres]));
  return Math.min(NEVER, start + Math.min(...minutes) * MINUTE);
}
